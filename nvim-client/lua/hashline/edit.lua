--- Applies the server's pushed edits: to the exact version, all or none, as one undo step.
---
--- `vim.lsp.util.apply_workspace_edit` does not do: it lets some stale versions through, reports
--- dropped edits as applied, and turns every CR into a line break.
local config = require('hashline.config')
local save = require('hashline.save')
local server = require('hashline.server')
local splice = require('hashline.splice')
local sync = require('hashline.sync')
local typist = require('hashline.typist')
local utf8 = require('hashline.utf8')

local api = vim.api

local M = {}

local flash_namespace = api.nvim_create_namespace('hashline.flash')

---@class hashline.Changed
---@field uri string
---@field lines? [integer, integer][]
---@field moved? hashline.Move[]

---@class hashline.Push
---@field edit lsp.WorkspaceEdit
---@field deadline? number Unix time in milliseconds.
---@field changed? hashline.Changed[]

---@return number
local function now_ms()
  local seconds, microseconds = vim.uv.gettimeofday()
  return seconds * 1000 + microseconds / 1000
end

---@param document hashline.Document
---@param entry lsp.TextDocumentEdit
---@return string? problem
local function check(document, entry)
  local buf = document.buf
  sync.verify(document)
  if entry.textDocument.version ~= document.version then
    return 'the buffer has changed'
  elseif not vim.bo[buf].modifiable or vim.bo[buf].readonly then
    return 'the buffer is read-only in Neovim'
  end
  for _, edit in ipairs(entry.edits) do
    local from, to = edit.range.start, edit.range['end']
    if to.line > api.nvim_buf_line_count(buf) then
      return 'the edit reaches past the end of the buffer'
    end
    -- The server has `?` for such bytes, and would write that back if it moved them.
    local last = to.character == 0 and to.line or to.line + 1
    local text = table.concat(api.nvim_buf_get_lines(buf, from.line, last, false), '\n')
    if utf8.mask(text) ~= text then
      return 'the lines hold bytes that are not UTF-8'
    end
  end
end

---@param buf integer
---@param from integer
---@param to integer
local function flash(buf, from, to)
  to = math.min(to, api.nvim_buf_line_count(buf))
  if config.options.flash <= 0 or from >= to then
    return
  end
  local mark = api.nvim_buf_set_extmark(buf, flash_namespace, from, 0, {
    end_row = to,
    hl_group = 'HashlineFlash',
    hl_eol = true,
    strict = false,
  })
  vim.defer_fn(function()
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_del_extmark(buf, flash_namespace, mark)
    end
  end, config.options.flash)
end

--- JSON's `null` is not Lua's nil.
---@generic T
---@param list T[]?
---@return T[]
local function or_empty(list)
  return type(list) == 'table' and list or {}
end

---@param document hashline.Document
---@param edits lsp.TextEdit[]
---@param push hashline.Push
local function apply_edits(document, edits, push)
  local changed = vim.iter(or_empty(push.changed)):find(function(file)
    return sync.find(file.uri) == document
  end) or {}
  if vim.bo[document.buf].modified and server.merges() then
    vim.schedule(function()
      save.clear_the_way(document)
    end)
  end
  typist.interrupt(document.buf, splice.of_edits(document, edits), or_empty(changed.moved))
  document.pushed = true
  sync.track(document.buf) -- 'endofline' may have changed.
  for _, lines in ipairs(or_empty(changed.lines)) do
    flash(document.buf, lines[1], lines[2])
  end
end

---@async
---@param push hashline.Push
---@return string? problem
local function apply(push)
  local entries = push.edit.documentChanges --[[@as lsp.TextDocumentEdit[]?]]
  if not entries then
    return 'the edit names no versions'
  end

  local client = server.client
  local shown = vim.iter(entries):find(function(entry)
    return entry.textDocument and sync.find(entry.textDocument.uri) == sync.current()
  end)
  typist.wait(shown and api.nvim_get_current_buf())
  if server.client ~= client then
    return 'the server has stopped'
  end

  local documents = {} ---@type hashline.Document[]
  for i, entry in ipairs(entries) do
    local document = entry.textDocument and sync.find(entry.textDocument.uri)
    if not document then
      return 'the file is not open in Neovim'
    end
    local problem = typist.obstacle(document.buf) or check(document, entry)
    if problem then
      return problem
    end
    documents[i] = document
  end
  if type(push.deadline) == 'number' and now_ms() > push.deadline then
    return 'Neovim was busy until after the deadline'
  end

  for i, entry in ipairs(entries) do
    apply_edits(documents[i], entry.edits, push)
  end
end

--- Answers `workspace/applyEdit`.
---@async
---@param push hashline.Push
---@return lsp.ApplyWorkspaceEditResult
function M.push(push)
  local problem = apply(push)
  -- Either way the server now waits for a change: ours, or the one that got in first.
  sync.flush()
  return { applied = not problem, failureReason = problem }
end

return M
