--- The one server process that serves every buffer.
---
--- Messages go through `client.rpc`, because `Client:notify` and `Client:request` raise
--- autocommands on which Neovim asks the other servers for hints and diagnostics again.
local config = require('hashline.config')
local message = require('hashline.message')

local M = {}

---@class hashline.Error
---@field message string
---@field code? integer
---@field data? { code: string }
---@field stopped? boolean Whether the server ended while the request was under way.

---@alias hashline.Callback fun(err: hashline.Error?, result: any)

---@class hashline.ServerHooks
---@field handlers table<string, lsp.Handler> Answers to the server's requests.
---@field started fun()
---@field stopped fun()

local CAPABILITIES = {
  safeApply = true,
  buffers = true,
  merge = true,
  review = true,
  languages = true,
  exactText = true,
}

local MAX_CRASHES = 3
local CRASH_MEMORY_MS = 60 * 1000

--- Set once the server has answered `initialize`.
---@type vim.lsp.Client?
M.client = nil

local client_id ---@type integer?
local folders = {} ---@type table<string, true>
local waiting = {} ---@type fun()[]
local unanswered = {} ---@type table<hashline.Callback, true>
local crashes = {} ---@type integer[]
local waits = 0 -- How many calls of `wait` are under way.
local last_warning ---@type string?
local rejection ---@type string? Why the server would not start with the present options.

local MISSING = 'cannot run `%s`. Run `go install ./cmd/hashline-ls` in the clone and put it on '
  .. 'PATH, or set `cmd` (:help hashline-cmd).'

M.OUTDATED = '`hashline-ls` is older than this plugin'

--- Says what to do when the server cannot be started.
---@return string?
function M.problem()
  local program = config.options.cmd[1]
  return vim.fn.executable(program) == 0 and MISSING:format(program) or rejection
end

--- Says each problem once, however many files are opened.
---@param problem string
local function warn_once(problem)
  if problem ~= last_warning then
    last_warning = problem
    message.warn(problem)
  end
end

local function release_waiting()
  local callbacks = waiting
  waiting = {}
  for _, callback in ipairs(callbacks) do
    callback()
  end
end

---@param hooks hashline.ServerHooks
local function forget_client(hooks)
  M.client, client_id = nil, nil
  hooks.stopped()
  for _, answer in ipairs(vim.tbl_keys(unanswered)) do
    answer({ message = 'the server stopped before it answered', stopped = true })
  end
end

---@return boolean
local function keeps_crashing()
  local now = vim.uv.now()
  crashes = vim.tbl_filter(function(time)
    return now - time < CRASH_MEMORY_MS
  end, crashes)
  table.insert(crashes, now)
  return #crashes >= MAX_CRASHES
end

---@class hashline.Process
---@field refused fun(text: string) Called if the server refuses `initialize`.
---@field stopping? boolean Whether Neovim has asked the server to end.

--- Runs the server, and keeps Neovim from reporting its failures. It would show a refusal of
--- `initialize` as a stack trace, and a crash as a message that waits for Enter.
---@param dispatchers vim.lsp.rpc.Dispatchers
---@param process hashline.Process
---@return vim.lsp.rpc.PublicClient
local function spawn(dispatchers, process)
  local rpc = vim.lsp.rpc.start(
    config.options.cmd,
    vim.tbl_extend('force', dispatchers, {
      on_exit = function()
        dispatchers.on_exit(0, 0)
      end,
    })
  )
  local request, terminate = rpc.request, rpc.terminate
  rpc.terminate = function()
    process.stopping = true
    terminate()
  end
  rpc.request = function(method, params, callback, ...)
    process.stopping = process.stopping or method == 'shutdown'
    if method ~= 'initialize' then
      return request(method, params, callback, ...)
    end
    return request(method, params, function(err, ...)
      if err then
        process.refused(err.message)
        rpc.terminate()
      else
        callback(err, ...)
      end
    end)
  end
  return rpc
end

--- Starts the server unless it runs.
---@param root string The first workspace folder.
---@param hooks hashline.ServerHooks
function M.start(root, hooks)
  if client_id then
    return
  end
  local problem = M.problem()
  if problem then
    return warn_once(problem)
  end

  ---@type hashline.Process
  local process = {
    refused = function(text)
      rejection = ('the server did not start: %s (:help hashline-server)'):format(text)
      warn_once(rejection)
    end,
  }
  client_id = vim.lsp.start({
    name = 'hashline',
    cmd = function(dispatchers)
      return spawn(dispatchers, process)
    end,
    root_dir = root,
    init_options = config.options.server,
    capabilities = {
      general = { positionEncodings = { 'utf-8' } },
      experimental = { hashline = CAPABILITIES },
    },
    handlers = hooks.handlers,
    on_init = function(client)
      -- hashline.sync sends the text, so Neovim must not.
      client.server_capabilities.textDocumentSync = { openClose = false, change = 0 }
      if client.id ~= client_id then
        return -- Stopped while its answer was on the way.
      end
      M.client = client
      folders = { [root] = true }
      hooks.started()
      release_waiting()
    end,
    on_exit = vim.schedule_wrap(function(_, _, id)
      if id ~= client_id or vim.v.exiting ~= vim.NIL then
        return
      end
      forget_client(hooks)
      if not process.stopping and keeps_crashing() then
        message.notice('the server keeps stopping; see :checkhealth hashline', true)
      elseif not process.stopping then
        M.start(root, hooks)
      end
      if not client_id then
        release_waiting()
      end
    end),
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
end

--- Stops the server, and forgets its earlier failures.
---@param hooks hashline.ServerHooks
function M.stop(hooks)
  crashes, last_warning, rejection = {}, nil, nil
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  if client then
    client:stop()
    forget_client(hooks)
    release_waiting()
  end
end

--- Calls back once the server is ready or has failed, if it is starting or has just crashed.
--- Otherwise calls back at once.
---@param callback fun()
function M.after_start(callback)
  if client_id and (not M.client or M.client.rpc.is_closing()) then
    table.insert(waiting, callback)
  else
    callback()
  end
end

---@param method string
---@param params table
function M.notify(method, params)
  if M.client then
    M.client.rpc.notify(method, params)
  end
end

--- Calls back exactly once, even if the server dies.
---@param method string
---@param params table
---@param callback hashline.Callback
function M.request(method, params, callback)
  local function answer(err, result)
    if unanswered[answer] then
      unanswered[answer] = nil
      callback(err, result)
    end
  end
  unanswered[answer] = true
  if not (M.client and M.client.rpc.request(method, params, answer)) then
    answer({ message = M.problem() or 'the server is not running. Try :Hashline restart.' })
  end
end

--- Sends a request with `send`, and waits for the answer. The server is answered meanwhile.
---@param timeout_ms integer
---@param send fun(callback: hashline.Callback)
---@return any result
---@return hashline.Error? err
function M.wait(timeout_ms, send)
  local answer
  send(function(err, result)
    answer = { err = err, result = result }
  end)
  waits = waits + 1
  -- `vim.wait` loses count of the time while events come in quick succession.
  local give_up = vim.uv.hrtime() + timeout_ms * 1e6
  pcall(vim.wait, timeout_ms, function()
    return answer ~= nil or vim.uv.hrtime() > give_up
  end, 10)
  waits = waits - 1
  if not answer then
    return nil, { message = 'the server has not answered, so the outcome is unknown' }
  end
  return answer.result, answer.err
end

--- Whether Neovim is waiting for the server, which may first need an edit made.
---@return boolean
function M.is_awaited()
  return waits > 0
end

--- Whether the running server is from before this plugin, and would misread its text.
---@return boolean
function M.is_outdated()
  return M.client ~= nil
    and vim.tbl_get(M.client.server_capabilities, 'experimental', 'hashline') == nil
end

--- Whether a running server merges what other programs write.
---@return boolean
function M.merges()
  local merge = config.options.server.merge
  if M.client and merge == nil then
    merge = vim.tbl_get(M.client.server_capabilities, 'experimental', 'hashline', 'merge')
  end
  return M.client ~= nil and merge == true
end

--- The folder that agents working on this file are confined to.
---@param path string
---@return string
function M.root_of(path)
  local cwd = vim.fn.getcwd()
  return vim.fs.root(path, '.git') or (vim.fs.relpath(cwd, path) and cwd) or vim.fs.dirname(path)
end

---@param root string
function M.add_folder(root)
  if M.client and not folders[root] then
    folders[root] = true
    M.notify('workspace/didChangeWorkspaceFolders', {
      event = { added = { { uri = vim.uri_from_fname(root), name = root } }, removed = {} },
    })
  end
end

---@return string[]
function M.folders()
  local names = vim.tbl_keys(folders)
  table.sort(names)
  return names
end

--- Sends the server its options again.
function M.configure()
  M.notify('workspace/didChangeConfiguration', { settings = { hashline = config.options.server } })
end

return M
