--- Sends a `hashline/*` request about a buffer, once the server has all that was typed.
local attach = require('hashline.attach')
local server = require('hashline.server')
local sync = require('hashline.sync')

local M = {}

local TIMEOUT_MS = 30 * 1000

---@class hashline.Target
---@field buf? integer The buffer; the current one unless other files are named.
---@field version? integer Refuse unless the buffer is at this version.
---@field path? string A file, absolute or relative to the workspace, open or not.
---@field [string] any The request's other parameters.

---@param method string
---@param params table
---@param callback hashline.Callback
function M.workspace(method, params, callback)
  attach.start()
  server.after_start(function()
    sync.flush()
    server.request(method, next(params) and params or vim.empty_dict(), callback)
  end)
end

---@param method string
---@param params hashline.Target
---@param callback hashline.Callback
function M.document(method, params, callback)
  if params.path or params.files or params.glob or params.undo or params.textDocument then
    return M.workspace(method, params, callback)
  end
  local buf = params.buf
  if not buf or buf == 0 then
    buf = vim.api.nvim_get_current_buf()
  end
  if not sync.documents[buf] then
    attach.buffer(buf)
  end
  local document = sync.documents[buf]
  if not document then
    return callback({ message = 'this buffer has no anchors: ' .. attach.reason_to_skip(buf) })
  end

  attach.start(document.name)
  local sent = vim.tbl_extend('force', params, {
    textDocument = { uri = vim.uri_from_bufnr(buf), version = params.version },
  })
  sent.buf, sent.version = nil, nil
  M.workspace(method, sent, callback)
end

--- Sends a request with `M.workspace` or `M.document`, and waits for the answer.
---@param send fun(method: string, params: table, callback: hashline.Callback)
---@param method string
---@param params table
---@return table? result
---@return hashline.Error? err
function M.wait(send, method, params)
  return server.wait(TIMEOUT_MS, function(callback)
    send(method, params, callback)
  end)
end

return M
