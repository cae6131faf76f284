--- Relays the problems, definitions, references and renames of the other language servers.
local loan = require('hashline.loan')
local server = require('hashline.server')
local sync = require('hashline.sync')

local api = vim.api

local M = {}

---@class hashline.Problem
---@field line integer
---@field severity integer
---@field message string
---@field source? string

--- Whether another language server looks at a buffer.
---@param buf integer
---@return boolean
function M.watches(buf)
  return #loan.attached(buf) > 0
end

--- Sends a request, and suspends the handler until it is answered or its time is up.
---@param client vim.lsp.Client
---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@param params table
---@param buf integer
---@param deadline number By `vim.uv.now`.
---@return any result
---@return string? problem
local function ask(client, method, params, buf, deadline)
  local handler, waiting = coroutine.running(), true
  -- Scheduled, because a server inside Neovim may answer before the handler has been suspended.
  local resume = vim.schedule_wrap(function(err, result)
    if waiting then
      waiting = false
      local resumed, failure = coroutine.resume(handler, result, err and err.message)
      assert(resumed, failure)
    end
  end)
  local _, id = client:request(method, params, resume, buf)
  vim.defer_fn(function()
    if waiting and id then
      client:cancel_request(id)
    end
    resume({ message = client.name .. ' has not answered in time' })
  end, math.max(deadline - vim.uv.now(), 0))
  return coroutine.yield()
end

--- Asks for the problems of a lent file, since Neovim does so only for the buffers that it has loaded.
---@param clients vim.lsp.Client[]
---@param uri string
---@param buf integer
---@param deadline number
---@return lsp.Diagnostic[]? # Nil if no server has answered.
local function pull(clients, uri, buf, deadline)
  local method, items = 'textDocument/diagnostic', nil
  for _, client in ipairs(clients) do
    local report = client:supports_method(method)
      and ask(client, method, { textDocument = { uri = uri } }, buf, deadline)
    if report and report.items then
      items = vim.list_extend(items or {}, report.items)
    end
  end
  return items
end

--- Answers `hashline/problems`.
---@param params { uris: string[], changed?: boolean, wait: integer }
---@return { files: table[], watched: string[], current: string[], pending: string[] }
function M.problems(params)
  local deadline = vim.uv.now() + params.wait
  local answer = { files = {}, watched = {}, current = {}, pending = {} }
  local files = {} ---@type table<integer, hashline.Problem[]>

  ---@param buf integer
  ---@param line integer
  ---@param found vim.Diagnostic|lsp.Diagnostic
  local function add(buf, line, found)
    local severity = found.severity or vim.diagnostic.severity.ERROR
    if severity <= vim.diagnostic.severity.WARN then
      files[buf] = files[buf] or {}
      table.insert(
        files[buf],
        { line = line, severity = severity, message = found.message, source = found.source }
      )
    end
  end

  loan.refresh(params.uris)
  for _, uri in ipairs(params.uris) do
    local clients, buf, pending = loan.open(uri, params.changed)
    if buf then
      table.insert(answer.watched, uri)
    end
    if buf and not api.nvim_buf_is_loaded(buf) then
      files[buf] = {}
      local items = pull(clients, uri, buf, deadline)
      for _, item in ipairs(items or {}) do
        add(buf, item.range.start.line, item)
      end
      if items or pending then
        table.insert(items and answer.current or answer.pending, uri)
      end
    end
  end
  for _, found in ipairs(vim.diagnostic.get()) do
    add(found.bufnr --[[@as integer]], found.lnum, found)
  end
  for buf, problems in pairs(files) do
    if api.nvim_buf_is_valid(buf) then
      table.insert(answer.files, { uri = vim.uri_from_bufnr(buf), problems = problems })
    end
  end
  sync.flush()
  return answer
end

--- Answers `hashline/symbol`, from the first server that has an answer.
---@param params { uri: string, what: string, line: integer, columns: table<string, integer>, newName?: string, wait: integer }
---@return { served: boolean, encoding?: string, result?: any, reason?: string }
function M.symbol(params)
  local deadline = vim.uv.now() + params.wait
  loan.refresh({})
  local method = 'textDocument/' .. params.what
  local clients, buf = loan.open(params.uri)
  local answer = { served = false }
  for _, client in ipairs(clients) do
    if buf and client:supports_method(method, buf) then
      local result, problem = ask(client, method, {
        textDocument = { uri = params.uri },
        position = { line = params.line, character = params.columns[client.offset_encoding] },
        context = params.what == 'references' and { includeDeclaration = true } or nil,
        newName = params.newName,
      }, buf, deadline)
      answer =
        { served = true, encoding = client.offset_encoding, result = result, reason = problem }
      if result and next(result) then
        break
      end
    end
  end
  sync.flush()
  return answer
end

local reported = {} ---@type table<string, true>

api.nvim_create_autocmd('DiagnosticChanged', {
  group = api.nvim_create_augroup('hashline.languages', {}),
  callback = function(event)
    if not next(reported) then
      vim.schedule(function()
        local uris = vim.tbl_keys(reported)
        reported = {}
        sync.flush()
        server.notify('hashline/problemsChanged', { uris = uris })
      end)
    end
    reported[vim.uri_from_bufnr(event.buf)] = true
  end,
})

return M
