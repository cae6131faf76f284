--- `:Hashline` and its subcommands. Each waits for its answer, so they work in mappings and macros.
local attach = require('hashline.attach')
local config = require('hashline.config')
local hashline = require('hashline')
local hunks = require('hashline.hunks')
local message = require('hashline.message')
local request = require('hashline.request')
local sync = require('hashline.sync')

local api = vim.api

local M = {}

---@alias hashline.Command vim.api.keyset.create_user_command.command_args

--- The register named, else the clipboard where there is one.
---@param name string
---@return string?
local function register(name)
  if name == '' then
    return vim.fn.has('clipboard') == 1 and '+' or '"'
  elseif name:find('^[%w"+*]$') then
    return name
  end
  message.warn(('`%s` is not a register'):format(name))
end

---@type table<string, fun(argument: string, command: hashline.Command)>
local subcommands = {}

function subcommands.toggle()
  hashline.setup({ visible = not config.options.visible })
end

function subcommands.restart()
  attach.restart()
end

subcommands.changes = hunks.changes
subcommands.diff = hunks.diff

function subcommands.next()
  hunks.jump(1)
end

function subcommands.previous()
  hunks.jump(-1)
end

function subcommands.keep(_, command)
  hunks.decide('hashline/keep', command)
end

function subcommands.revert(reason, command)
  hunks.decide('hashline/revert', command, reason ~= '' and reason or nil)
end

function subcommands.copy(argument, command)
  local target = register(argument)
  if not target then
    return
  end
  local count = command.line2 - command.line1 + 1
  local result, err = hashline.read({ offset = command.line1, limit = count })
  if not result then
    return message.warn(assert(err).message)
  elseif result.totalLines == 0 then
    return message.warn('an empty file has no anchors')
  end
  vim.fn.setreg(target, vim.split(result.text, '\n', { trimempty = true }), 'l')
  message.info(('copied %s with anchors'):format(message.counted(count, 'line')))
end

subcommands['goto'] = function(anchor)
  if anchor == '' then
    return message.warn('name an anchor, as in :Hashline goto 42sr')
  end
  local result, err = request.wait(request.document, 'hashline/locate', { anchor = anchor })
  if not result then
    return message.warn(assert(err).message)
  end
  vim.cmd(('normal! %dG^zv'):format(result.line + 1))
end

function subcommands.apply(argument)
  local source = register(argument)
  if not source then
    return
  end
  local patch = vim.fn.getreg(source) --[[@as string]]
  if vim.trim(patch) == '' then
    return message.warn(('register %s holds no patch'):format(source))
  end

  -- The pinned version makes sure that what lands is what was previewed.
  local buf = api.nvim_get_current_buf()
  local document = sync.documents[buf]
  if document then
    sync.verify(document)
  end
  local params = { buf = buf, version = document and document.version, patch = patch }
  local result, err = hashline.apply(vim.tbl_extend('force', params, { dryRun = true }))
  if not result then
    return message.warn(assert(err).message)
  elseif type(result.diff) ~= 'string' or result.diff == '' then
    return message.info('the patch changes nothing')
  end

  local warnings = vim.tbl_map(function(warning)
    return ('# %s: %s'):format(warning.code, warning.message)
  end, type(result.warnings) == 'table' and result.warnings or {})
  require('hashline.preview').open(result.diff, warnings, function()
    local _, refusal = hashline.apply(params)
    if refusal then
      message.warn(refusal.message)
    end
  end)
end

---@param lead string
---@return string[]
local function names(lead)
  local found = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(subcommands))
  table.sort(found)
  return found
end

---@param command hashline.Command
function M.run(command)
  -- The `!` may follow either word.
  local name, bang, argument = command.args:match('^%s*([^%s!]*)(!?)%s*(.*)')
  command.bang = command.bang or bang ~= ''
  local subcommand = subcommands[name == '' and 'toggle' or name]
  if subcommand then
    subcommand(vim.trim(argument), command)
  else
    message.warn(('no command `%s`; use %s'):format(name, table.concat(names(''), ', ')))
  end
end

---@param lead string
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  return line:find('H%a*!?%s+%S*$') and names(lead) or {}
end

return M
