--- The public API (:help hashline-api).
local M = {}

--- Sends a request, and waits for the answer unless there is a callback.
---@param scope 'document'|'workspace'
---@param method string
---@param params table
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
local function call(scope, method, params, callback)
  local request = require('hashline.request')
  if not callback then
    return request.wait(request[scope], method, params)
  end
  request[scope](method, params, vim.schedule_wrap(callback))
end

--- For a request that is about the whole workspace unless it names a file.
---@param params hashline.Target
---@param anchor? string An anchor with no file is one of the current buffer.
---@return 'document'|'workspace'
local function scope_of(params, anchor)
  return (params.buf or anchor) and 'document' or 'workspace'
end

--- Changes options, at any time. The plugin works without this call.
---@param options? hashline.Options
function M.setup(options)
  require('hashline.config').merge(options or {})
  if package.loaded['hashline.attach'] then
    require('hashline.attach').reconfigure(options or {})
  end
end

--- Reads lines with their anchors.
---@param params? hashline.Target
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.read(params, callback)
  return call('document', 'hashline/read', params or {}, callback)
end

--- Searches the workspace, unsaved text included.
---@param params { pattern: string, [string]: any }
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.grep(params, callback)
  return call('workspace', 'hashline/grep', params, callback)
end

--- Lists the workspace's files, and says which are open or unsaved.
---@param params? { path?: string, glob?: string, [string]: any }
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.files(params, callback)
  return call('workspace', 'hashline/files', params or {}, callback)
end

--- Asks the other language servers for a definition, references or problems.
---@param params hashline.Target
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.lookup(params, callback)
  return call(scope_of(params, params.anchor), 'hashline/lookup', params, callback)
end

--- Lists the pending hunks of a file, or of the workspace.
---@param params? hashline.Target
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.changes(params, callback)
  params = params or {}
  return call(scope_of(params), 'hashline/changes', params, callback)
end

--- Keeps pending hunks: `ids`, or `all` of a file or of the workspace.
---@param params hashline.Target
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.keep(params, callback)
  return call(scope_of(params), 'hashline/keep', params, callback)
end

--- Reverts pending hunks, chosen as for `keep`. Their authors are told the `reason`.
---@param params hashline.Target
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.revert(params, callback)
  return call(scope_of(params), 'hashline/revert', params, callback)
end

--- What is pending, for a status line. It asks the server nothing.
---@param buf? integer The current buffer if not given.
---@return string text Empty if nothing is pending.
function M.status(buf)
  local review = package.loaded['hashline.review']
  return review and review.status(buf or 0) or ''
end

--- Applies `edits` or a `patch`, all or nothing.
---@param params hashline.Target
---@param callback? hashline.Callback
---@return table? result
---@return hashline.Error? err
function M.apply(params, callback)
  local pushed = vim.tbl_extend('force', params, { push = not params.dryRun })
  return call('document', 'hashline/apply', pushed, callback)
end

return M
