--- Keeps the server's copy of each buffer in step.
---
--- Neovim's own tracking is not used. It copies the list of all lines on each keystroke, shares
--- its delay and its state with the other servers, and reuses version numbers after a reload.
--- Here no version is used twice, so a version names one text.
local Mirror = require('hashline.mirror')
local change = require('hashline.change')
local disk = require('hashline.disk')
local server = require('hashline.server')
local timestamp = require('hashline.timestamp')
local utf8 = require('hashline.utf8')

local api = vim.api

local M = {}

---@class hashline.Document
---@field buf integer
---@field name string
---@field uri string
---@field ending string
---@field final_ending boolean Whether the server's copy of the last line has an ending.
---@field version integer
---@field mirror hashline.Mirror
---@field changes lsp.TextDocumentContentChangeEvent[] Not yet sent.
---@field open boolean Whether the server has it.
---@field was_open? boolean Whether any server has had it.
---@field pushed? boolean Whether a server has edited it since it was loaded or saved.
---@field resend? boolean Whether the whole text is to be sent, in place of the changes.
---@field detached? boolean Whether Neovim has dropped the text, as it does before `:edit`.
---@field renamed? boolean Whether the person has named it after a file that it has not loaded.

---@class hashline.SyncListener
---@field edited fun(buf: integer, last: integer, new_last: integer) As in `on_lines`.
---@field opened fun(document: hashline.Document)
---@field sent fun(buf: integer) The server has a buffer's text, or was told that it is closed.

---@type table<integer, hashline.Document>
M.documents = {}

local listener ---@type hashline.SyncListener
local last_version = 0
local unsent = {} ---@type table<hashline.Document, true>
local closed = {} ---@type { buf: integer, uri: string }[]
local flush_scheduled = false

--- Sending waits for the main loop, so that `:global` makes one message and the buffers that
--- `:vimgrep` loads and drops make none.
local function flush_soon()
  if not flush_scheduled then
    flush_scheduled = true
    vim.schedule(function()
      flush_scheduled = false
      M.flush()
    end)
  end
end

---@param document hashline.Document
local function renumber(document)
  last_version = last_version + 1
  document.version = last_version
end

---@param document hashline.Document
local function touch(document)
  renumber(document)
  unsent[document] = true
  flush_soon()
end

---@param buf integer
---@return string
local function ending_of(buf)
  return vim.bo[buf].fileformat == 'dos' and '\r\n' or '\n'
end

--- Whether a write would end the last line, 'fixendofline' aside. An emptied buffer shows one
--- line but writes none.
---@param buf integer
---@return boolean
local function has_final_ending(buf)
  local looks_empty = api.nvim_buf_line_count(buf) == 1 and vim.fn.getbufoneline(buf, 1) == ''
  return vim.bo[buf].endofline
    and not (looks_empty and api.nvim_buf_call(buf, vim.fn.wordcount).bytes == 0)
end

--- The buffer's text as its file would hold it.
---@param buf integer
---@param lines? string[] The buffer's lines, if they are at hand.
---@return string
function M.text(buf, lines)
  local ending = ending_of(buf)
  return table.concat(lines or api.nvim_buf_get_lines(buf, 0, -1, true), ending)
    .. (has_final_ending(buf) and ending or '')
end

---@param document hashline.Document
local function close(document)
  if document.open then
    document.open = false
    table.insert(closed, { buf = document.buf, uri = document.uri })
    flush_soon()
  end
end

--- Has the whole text sent with the next flush.
---@param document hashline.Document
function M.resend(document)
  document.resend = true
  touch(document)
end

--- Starts the mirror afresh.
---@param document hashline.Document
---@return string text
local function take_text(document)
  local buf = document.buf
  local lines = api.nvim_buf_get_lines(buf, 0, -1, true)
  document.ending, document.final_ending = ending_of(buf), has_final_ending(buf)
  document.mirror = Mirror.new(lines)
  document.changes, document.resend = {}, false
  return utf8.mask(M.text(buf, lines))
end

---@param document hashline.Document
---@param final_ending boolean
local function set_final_ending(document, final_ending)
  if document.final_ending ~= final_ending then
    document.final_ending = final_ending
    local mirror, ending = document.mirror, final_ending and document.ending or ''
    table.insert(document.changes, change.end_last_line(mirror:count() - 1, mirror:last(), ending))
  end
end

---@param document hashline.Document
local function send_changes(document)
  local changes = document.changes
  if document.resend then
    changes = { { text = take_text(document) } }
  else
    set_final_ending(document, has_final_ending(document.buf))
  end
  document.changes = {}
  server.notify('textDocument/didChange', {
    textDocument = { uri = document.uri, version = document.version },
    contentChanges = changes,
  })
end

--- The text that a buffer was loaded with, if it has been edited before the server could see it,
--- as by `:cdo`. The server needs that text to merge.
---@param document hashline.Document
---@return string?
local function loaded_text(document)
  local buf = document.buf
  if document.was_open or not vim.bo[buf].modified then
    return
  end
  local text = disk.text(buf)
  return text and timestamp.is_unchanged(buf) and utf8.mask(text) or nil
end

---@param document hashline.Document
local function send_open(document)
  local loaded = loaded_text(document)
  document.open, document.was_open = true, true
  server.add_folder(server.root_of(document.name))
  server.notify('textDocument/didOpen', {
    textDocument = {
      uri = document.uri,
      languageId = vim.bo[document.buf].filetype,
      version = document.version,
      text = loaded or take_text(document),
    },
  })
  if loaded then
    renumber(document)
    document.resend = true
    send_changes(document)
  end
end

--- Takes note of what Neovim reports no change for: a new name, or other line endings.
---@param document hashline.Document
local function refresh(document)
  local buf = document.buf
  local name = api.nvim_buf_get_name(buf)
  if document.name ~= name then
    close(document)
    document.name, document.uri = name, vim.uri_from_fname(name)
    touch(document)
  elseif not document.open then
    return
  elseif
    document.ending ~= ending_of(buf) or document.mirror:count() ~= api.nvim_buf_line_count(buf)
  then
    M.resend(document)
  elseif not unsent[document] and document.final_ending ~= has_final_ending(buf) then
    touch(document)
  end
end

---@param callbacks hashline.SyncListener
function M.listen(callbacks)
  listener = callbacks
end

--- Sends everything that is held back.
function M.flush()
  for document in pairs(unsent) do
    if document.detached then
      M.untrack(document.buf)
    else
      refresh(document)
    end
  end
  if not server.client then
    return
  end

  local closing, sending, opened = closed, unsent, {}
  closed, unsent = {}, {}
  for _, document in ipairs(closing) do
    server.notify('textDocument/didClose', { textDocument = { uri = document.uri } })
  end
  for document in pairs(sending) do
    if document.open then
      send_changes(document)
    else
      send_open(document)
      table.insert(opened, document)
    end
  end

  for _, document in ipairs(opened) do
    listener.opened(document)
  end
  for _, document in ipairs(closing) do
    listener.sent(document.buf)
  end
  for document in pairs(sending) do
    listener.sent(document.buf)
  end
end

---@param document hashline.Document
---@param first integer
---@param last integer
---@param new_last integer
local function record(document, first, last, new_last)
  touch(document)
  if not document.open or document.resend then
    return
  end
  local count = document.mirror:count()
  local added = api.nvim_buf_get_lines(document.buf, first, new_last, false)
  if last > count or #added ~= new_last - first then
    document.resend = true
    return
  end
  if #added == 0 and last - first == count then
    added = { '' } -- An emptied buffer keeps one line.
  end
  if last == count then
    set_final_ending(document, true) -- Changes are described as if every line had an ending.
  end
  local removed = document.mirror:splice(first, last, added)
  table.insert(document.changes, change.describe(first, removed, added, document.ending))
end

---@param buf integer
function M.untrack(buf)
  local document = M.documents[buf]
  if document then
    M.documents[buf], unsent[document] = nil, nil
    close(document)
  end
end

---@param document hashline.Document
local function subscribe(document)
  local buf = document.buf
  document.detached = false
  api.nvim_buf_attach(buf, false, {
    on_lines = function(_, _, _, first, last, new_last)
      if M.documents[buf] ~= document then
        return true
      end
      record(document, first, last, new_last)
      listener.edited(buf, last, new_last)
    end,
    on_reload = function()
      if M.documents[buf] == document then
        M.resend(document)
      end
    end,
    on_detach = function()
      if M.documents[buf] == document then
        -- It is closed at the next flush, unless the file has been loaded again by then.
        document.detached = true
        M.resend(document)
      end
    end,
  })
end

--- Starts to follow a buffer, or takes note of its new name or line endings.
---@param buf integer
---@return hashline.Document
function M.track(buf)
  local document = M.documents[buf]
    or {
      buf = buf,
      name = '',
      uri = '',
      ending = '\n',
      final_ending = true,
      version = 0,
      mirror = Mirror.new({}),
      changes = {},
      open = false,
      detached = true,
    }
  M.documents[buf] = document
  if document.detached then
    subscribe(document)
  end
  refresh(document)
  return document
end

--- Flushes, after comparing the whole buffer with what the server was told. An edit is placed by
--- position, so it must not rest on Neovim having reported every change rightly.
---@param document hashline.Document
function M.verify(document)
  refresh(document)
  local lines = api.nvim_buf_get_lines(document.buf, 0, -1, true)
  if document.open and not document.mirror:equals(lines) then
    M.resend(document)
  end
  M.flush()
end

--- Starts afresh, for a server that knows nothing.
function M.reset()
  closed = {}
  for _, document in pairs(M.documents) do
    document.open = false
    touch(document)
  end
end

--- The current buffer's document.
---@return hashline.Document?
function M.current()
  return M.documents[api.nvim_get_current_buf()]
end

--- Compares paths, because the server may escape a URI differently.
---@param uri string
---@return hashline.Document?
function M.find(uri)
  local name = vim.fs.normalize(vim.uri_to_fname(uri), { expand_env = false })
  for _, document in pairs(M.documents) do
    if
      not document.detached and vim.fs.normalize(document.name, { expand_env = false }) == name
    then
      return document
    end
  end
end

return M
