--- Shows the other language servers a file that is not loaded, for a while.
---
--- They are told directly. To load a buffer would run the person's autocommands, make a swap file,
--- and turn the file into an open one for agents.
local utf8 = require('hashline.utf8')

local api = vim.api

local M = {}

local LOAN_MS = 30 * 1000
--- The servers' copy hides the disk from them, so a lent file is read again this often.
local POLL_MS = 1000

---@class hashline.Loan
---@field buf integer An unloaded buffer, in which Neovim keeps the file's diagnostics.
---@field made_buffer boolean
---@field filetype string
---@field clients vim.lsp.Client[]
---@field text? string What the clients have been sent.
---@field timer uv.uv_timer_t

local loans = {} ---@type table<string, hashline.Loan>

---@param client vim.lsp.Client
---@return boolean
local function is_other(client)
  return client.name ~= 'hashline' and not client:is_stopped()
end

--- The other servers of a loaded buffer.
---@param buf integer
---@return vim.lsp.Client[]
function M.attached(buf)
  return vim.tbl_filter(is_other, vim.lsp.get_clients({ bufnr = buf }))
end

--- The running servers that have a file in their workspace.
---@param path string
---@return vim.lsp.Client[]
local function servers_around(path)
  return vim.tbl_filter(function(client)
    return is_other(client)
      and vim.iter(client.workspace_folders or {}):any(function(folder)
        return vim.fs.relpath(vim.uri_to_fname(folder.uri), path) ~= nil
      end)
  end, vim.lsp.get_clients())
end

---@param client vim.lsp.Client
---@param filetype string
---@return boolean
local function takes(client, filetype)
  ---@diagnostic disable-next-line: undefined-field
  return vim.list_contains(client.config.filetypes or {}, filetype)
    or vim.iter(vim.tbl_keys(client.attached_buffers)):any(function(buf)
      return api.nvim_buf_is_valid(buf) and vim.bo[buf].filetype == filetype
    end)
end

--- Makes the servers' copy of a lent file the given text, or withdraws it.
---@param uri string
---@param loan hashline.Loan
---@param text? string
local function show(uri, loan, text)
  if text == loan.text then
    return
  end
  for _, client in ipairs(loan.clients) do
    -- A server that has been attached to the buffer meanwhile has Neovim's copy.
    if not client.attached_buffers[loan.buf] then
      if loan.text then
        client.rpc.notify('textDocument/didClose', { textDocument = { uri = uri } })
      end
      if text then
        local language = client.get_language_id(loan.buf, loan.filetype)
        client.rpc.notify('textDocument/didOpen', {
          textDocument = { uri = uri, languageId = language, version = 0, text = text },
        })
      end
    end
  end
  loan.text = text
end

---@param uri string
---@return hashline.Loan?
local function take_back(uri)
  local loan = loans[uri]
  if loan then
    loans[uri] = nil
    loan.timer:close()
    show(uri, loan, nil)
  end
  return loan
end

---@param uri string
local function expire(uri)
  local loan = take_back(uri)
  if not (loan and loan.made_buffer and api.nvim_buf_is_valid(loan.buf)) then
    return
  end
  -- Problems that a server reports for closed files stay, as they would have without the loan.
  local in_use = api.nvim_buf_is_loaded(loan.buf) or vim.fn.buflisted(loan.buf) == 1
  if not in_use and #vim.diagnostic.get(loan.buf) == 0 then
    api.nvim_buf_delete(loan.buf, {})
  end
end

---@param uri string
---@return string?
local function read(uri)
  local file = io.open(vim.uri_to_fname(uri), 'rb')
  if file then
    local text = file:read('*a')
    file:close()
    return text and utf8.mask((text:gsub('^\239\187\191', '')))
  end
end

---@param uri string
---@return hashline.Loan?
local function lend(uri)
  local path = vim.uri_to_fname(uri)
  local servers = servers_around(path)
  local filetype = #servers > 0 and vim.filetype.match({ filename = path })
  local clients = vim.tbl_filter(function(client)
    return filetype and takes(client, filetype) or false
  end, servers)
  if filetype and #clients > 0 then
    local made_buffer = vim.fn.bufexists(path) == 0
    loans[uri] = {
      buf = vim.fn.bufadd(path),
      made_buffer = made_buffer,
      filetype = filetype,
      clients = clients,
      timer = assert(vim.uv.new_timer()),
    }
  end
  return loans[uri]
end

--- Returns the servers that know a file's present text, and its buffer if there are any.
---@param uri string
---@param changed? boolean Whether the file has just been changed on disk.
---@return vim.lsp.Client[]
---@return integer?
---@return boolean? pending Whether the servers have only now been shown that text.
function M.open(uri, changed)
  local path = vim.uri_to_fname(uri)
  if vim.fn.bufloaded(path) == 1 then
    local buf = vim.fn.bufadd(path)
    local clients = M.attached(buf)
    return clients, #clients > 0 and buf or nil
  end
  -- On Linux, Neovim does not watch files for its servers unless it is told to.
  for _, client in ipairs(changed and servers_around(path) or {}) do
    local kind = vim.lsp.protocol.FileChangeType[vim.uv.fs_stat(path) and 'Changed' or 'Deleted']
    client.rpc.notify(
      'workspace/didChangeWatchedFiles',
      { changes = { { uri = uri, type = kind } } }
    )
  end
  local loan = loans[uri] or lend(uri)
  if not loan then
    return {}
  end
  local text = read(uri)
  local pending = text ~= loan.text
  show(uri, loan, text)
  local due = vim.uv.now() + LOAN_MS
  loan.timer:start(
    POLL_MS,
    POLL_MS,
    vim.schedule_wrap(function()
      if loans[uri] == loan and vim.uv.now() < due then
        show(uri, loan, read(uri))
      elseif loans[uri] == loan then
        expire(uri)
      end
    end)
  )
  return loan.clients, loan.buf, pending
end

--- Sends the servers any lent file that has changed on disk.
---@param except string[] Those that the caller is about to open.
function M.refresh(except)
  for uri, loan in pairs(loans) do
    if not vim.list_contains(except, uri) then
      show(uri, loan, read(uri))
    end
  end
end

api.nvim_create_autocmd({ 'BufReadPre', 'BufNewFile', 'BufWipeout' }, {
  group = api.nvim_create_augroup('hashline.loan', {}),
  callback = function(event)
    for uri, loan in pairs(loans) do
      if loan.buf == event.buf then
        take_back(uri)
      end
    end
  end,
})

return M
