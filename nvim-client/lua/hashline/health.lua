--- `:checkhealth hashline`.
local config = require('hashline.config')
local message = require('hashline.message')
local server = require('hashline.server')
local sync = require('hashline.sync')

local health = vim.health

local M = {}

local VERSION_TIMEOUT_MS = 5000

local function check_program()
  local problem = server.problem()
  if problem then
    return health.error(problem)
  end
  local path = vim.fn.exepath(config.options.cmd[1])
  local ran, result = pcall(function()
    return vim.system({ path, '--version' }, { text = true }):wait(VERSION_TIMEOUT_MS)
  end)
  if ran and result.code == 0 and vim.startswith(result.stdout, 'hashline-ls ') then
    health.ok(('%s (%s)'):format(vim.trim(result.stdout), path))
  else
    health.error(
      ('`%s --version` does not answer as hashline-ls'):format(path),
      'Point `cmd` at the server (:help hashline-cmd).'
    )
  end
end

local function check_server()
  local count = vim.tbl_count(sync.documents)
  if server.client then
    health.ok(('The server is running, with %s'):format(message.counted(count, 'buffer')))
    if server.is_outdated() then
      health.error(server.OUTDATED, 'Build it from the same clone as the plugin.')
    elseif server.merges() then
      health.ok('Writes by other programs are merged into unsaved buffers')
    else
      health.info('Writes by other programs are not merged (:help hashline-merge)')
    end
    local pending = require('hashline.review').count(0)
    local total = pending.changes + pending.conflicts + pending.elsewhere
    health.info(message.counted(total, 'hunk') .. ' pending (:Hashline changes)')
    for _, folder in ipairs(server.folders()) do
      health.info('Workspace folder: ' .. folder)
    end
  elseif count == 0 then
    health.info('The server starts with the first file')
  else
    health.error('The server is not running', 'Run :Hashline restart.')
  end
  health.info('Log: ' .. vim.lsp.log.get_filename())

  for _, client in ipairs(vim.lsp.get_clients()) do
    if client ~= server.client and vim.tbl_get(client, 'server_info', 'name') == 'hashline-ls' then
      health.warn(
        ('The LSP configuration `%s` starts a second server'):format(client.name),
        'Remove it: the plugin starts its own.'
      )
    end
  end
end

function M.check()
  health.start('hashline')
  check_program()
  for _, problem in ipairs(config.problems) do
    health.warn(problem, 'See :help hashline-options.')
  end
  check_server()
end

return M
