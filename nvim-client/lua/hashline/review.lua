--- Follows the server's pending hunks: keeps their marks current, and counts them.
local config = require('hashline.config')
local message = require('hashline.message')
local server = require('hashline.server')
local signs = require('hashline.signs')
local sync = require('hashline.sync')

local api = vim.api

local M = {}

local PAUSE_MS = 300 -- Typing must pause for this long before the marks are fetched again.
local MAX_SINGLE_FILES = 16 -- For more files than this, one request asks for the workspace.

--- A pending hunk, as docs/editor-protocol.md describes it.
---@class hashline.Hunk
---@field id integer|string
---@field path string
---@field uri string
---@field kind 'patch'|'merge'|'conflict'
---@field author string
---@field why? string
---@field time string
---@field version? integer
---@field from integer
---@field to integer
---@field lines [integer, integer][]
---@field removed string[]
---@field added string[]
---@field file? 'created'|'deleted'|'renamed'

---@class hashline.Count
---@field changes integer
---@field conflicts integer

---@type table<string, hashline.Count> By the file's path. An entry stays when it falls to none.
local counts = {}
--- The buffers to fetch at the next pause, and whether their marks are known to be out of date.
local typed_in = {} ---@type table<integer, boolean>
local pause = assert(vim.uv.new_timer())

---@param uri string
---@return string
local function path_of(uri)
  return vim.fs.normalize(vim.uri_to_fname(uri), { expand_env = false })
end

--- The hunks in an answer to `hashline/changes`, with JSON's nulls and absent lists put right.
---@param result table
---@return hashline.Hunk[]
function M.hunks_of(result)
  local hunks = type(result.changes) == 'table' and result.changes or {}
  for _, hunk in ipairs(hunks) do
    for name, value in pairs(hunk) do
      hunk[name] = value ~= vim.NIL and value or nil
    end
    hunk.lines, hunk.removed, hunk.added = hunk.lines or {}, hunk.removed or {}, hunk.added or {}
  end
  return hunks
end

---@param document hashline.Document?
---@return boolean
local function is_on_screen(document)
  return document ~= nil and vim.fn.bufwinid(document.buf) ~= -1
end

--- Takes one file's hunks.
---@param uri string
---@param hunks hashline.Hunk[]
---@param announce boolean Whether to tell of new ones that the person cannot see.
---@return boolean recounted
local function take(uri, hunks, announce)
  local path, document = path_of(uri), sync.find(uri)
  if document and (#hunks == 0 or hunks[1].version == document.version) then
    signs.draw(document.buf, hunks)
  elseif document then
    typed_in[document.buf] = true
    M.refresh_after_pause(document.buf)
  end

  local before, count =
    counts[path] or { changes = 0, conflicts = 0 }, { changes = 0, conflicts = 0 }
  local newest ---@type hashline.Hunk?
  for _, hunk in ipairs(hunks) do
    local kind = hunk.kind == 'conflict' and 'conflicts' or 'changes'
    count[kind] = count[kind] + 1
    newest = (not newest or hunk.time > newest.time) and hunk or newest
  end
  if vim.deep_equal(before, count) then
    return false
  end
  counts[path] = count
  local is_news = announce and count.changes > before.changes and config.options.review ~= 'off'
  if is_news and newest and newest.kind == 'patch' and not is_on_screen(document) then
    message.notice(('%s %s %s'):format(newest.author, newest.file or 'changed', newest.path))
  end
  return true
end

local function recounted()
  vim.cmd.redrawstatus({ bang = true })
  api.nvim_exec_autocmds('User', { pattern = 'HashlineChanged', modeline = false })
end

--- Fetches the hunks of one file.
---@param uri string
---@param announce? boolean
function M.refresh_file(uri, announce)
  sync.flush()
  server.request('hashline/changes', { textDocument = { uri = uri } }, function(err, result)
    if not err and take(uri, M.hunks_of(result), announce == true) then
      recounted()
    end
  end)
end

--- Fetches the hunks of every file.
---@param announce? boolean
function M.refresh_all(announce)
  sync.flush()
  server.request('hashline/changes', vim.empty_dict(), function(err, result)
    if err then
      return
    end
    local by_path = vim.tbl_map(function()
      return {}
    end, counts)
    for _, hunk in ipairs(M.hunks_of(result)) do
      local path = path_of(hunk.uri)
      by_path[path] = by_path[path] or {}
      table.insert(by_path[path], hunk)
    end
    for path, hunks in pairs(by_path) do
      take(vim.uri_from_fname(path), hunks, announce == true)
    end
    recounted()
  end)
end

local refresh_typed_in = vim.schedule_wrap(function()
  local bufs = typed_in
  typed_in = {}
  for buf, outdated in pairs(bufs) do
    local document = sync.documents[buf]
    local inserting = buf == api.nvim_get_current_buf() and vim.fn.mode() == 'i'
    if inserting and not outdated and not signs.is_near_cursor() then
      typed_in[buf] = false -- Typing far from every hunk can wait for the end of Insert mode.
    elseif document and (outdated or counts[path_of(document.uri)]) then
      M.refresh_file(document.uri) -- A file that has had hunks may get one back, by a redo.
    end
  end
end)

--- This runs for every keystroke, so it only sets a timer.
---@param buf integer
function M.refresh_after_pause(buf)
  typed_in[buf] = typed_in[buf] or false
  pause:start(PAUSE_MS, 0, refresh_typed_in)
end

--- Hears `hashline/changed`.
---@param params { uris: string[] }
function M.changed(params)
  if #params.uris > MAX_SINGLE_FILES then
    return M.refresh_all(true)
  end
  for _, uri in ipairs(params.uris) do
    M.refresh_file(uri, true)
  end
end

--- Takes every mark away, for a server that has stopped.
function M.clear()
  for buf in pairs(sync.documents) do
    signs.draw(buf, {})
  end
  counts = {}
  recounted()
end

--- How many hunks are pending in a buffer, and how many in other files.
---@param buf integer
---@return { changes: integer, conflicts: integer, elsewhere: integer }
function M.count(buf)
  local name = vim.fs.normalize(api.nvim_buf_get_name(buf), { expand_env = false })
  local total = { changes = 0, conflicts = 0, elsewhere = 0 }
  for path, count in pairs(counts) do
    if path == name then
      total.changes, total.conflicts = count.changes, count.conflicts
    else
      total.elsewhere = total.elsewhere + count.changes + count.conflicts
    end
  end
  return total
end

--- The same in words; empty if nothing is pending.
---@param buf integer
---@return string
function M.status(buf)
  local count, parts = M.count(buf), {}
  for _, part in ipairs({
    { count.conflicts, message.counted(count.conflicts, 'conflict') },
    { count.changes, message.counted(count.changes, 'change') },
    { count.elsewhere, message.counted(count.elsewhere, 'change') .. ' elsewhere' },
  }) do
    if part[1] > 0 then
      table.insert(parts, part[2])
    end
  end
  return table.concat(parts, ', ')
end

local group = api.nvim_create_augroup('hashline.review', {})
-- The marks differ while a buffer is part of a diff.
api.nvim_create_autocmd('OptionSet', {
  group = group,
  pattern = 'diff',
  callback = function()
    M.refresh_after_pause(api.nvim_get_current_buf())
  end,
})
api.nvim_create_autocmd('WinClosed', {
  group = group,
  callback = function(event)
    local win = tonumber(event.match) or 0
    if api.nvim_win_is_valid(win) and vim.wo[win].diff then
      M.refresh_after_pause(event.buf)
    end
  end,
})
api.nvim_create_autocmd('ModeChanged', {
  group = group,
  pattern = 'i:n',
  callback = function()
    pause:start(PAUSE_MS, 0, refresh_typed_in)
  end,
})

return M
