--- Draws a buffer's pending hunks as extmarks, which Neovim then moves with the typing.
local config = require('hashline.config')
local message = require('hashline.message')

local api = vim.api

local M = {}

local PRIORITY = 5 -- Below git's signs and diagnostics, and below the colours of syntax.
local MAX_VIRTUAL_LINES = 12
local MAX_LABEL_WIDTH = 60
local MAX_LINE_BYTES = 1000

local namespace = api.nvim_create_namespace('hashline.review')

---@class hashline.HunkStyle
---@field sign string
---@field sign_group string
---@field line_group string
---@field other_group string For the lines that are not in the buffer.

---@type hashline.HunkStyle
local CHANGE = {
  sign = '▎',
  sign_group = 'HashlineSign',
  line_group = 'HashlineAdded',
  other_group = 'HashlineRemoved',
}
---@type hashline.HunkStyle
local CONFLICT = {
  sign = '!',
  sign_group = 'HashlineConflictSign',
  line_group = 'HashlineConflict',
  other_group = 'HashlineTheirs',
}

--- Who made a hunk, and why.
---@param hunk hashline.Hunk
---@return string
function M.label(hunk)
  if hunk.kind == 'conflict' then
    return 'conflict with the disk'
  end
  local label = hunk.file and ('%s %s this file'):format(hunk.author, hunk.file) or hunk.author
  return hunk.why and hunk.why ~= '' and ('%s: %s'):format(label, hunk.why) or label
end

---@param lines string[]
---@param group string
---@return [string, string][][]
local function virtual_lines(lines, group)
  local shown = #lines > MAX_VIRTUAL_LINES and MAX_VIRTUAL_LINES - 1 or #lines
  local filler = { (' '):rep(vim.o.columns), group }
  local result = {}
  for i = 1, shown do
    result[i] = { { lines[i]:sub(1, MAX_LINE_BYTES), group }, filler }
  end
  if shown < #lines then
    local more = ('… %d more lines (:Hashline diff)'):format(#lines - shown)
    table.insert(result, { { more, group }, filler })
  end
  return result
end

--- Shows lines that are not in the buffer just before a row, or after the last one.
---@param buf integer
---@param row integer
---@param lines [string, string][][]
local function show_before(buf, row, lines)
  local last = api.nvim_buf_line_count(buf) - 1
  api.nvim_buf_set_extmark(buf, namespace, math.min(row, last), 0, {
    virt_lines = lines,
    virt_lines_above = row <= last,
    virt_lines_overflow = 'scroll',
  })
end

---@param buf integer
---@param from integer
---@param to integer
---@param style hashline.HunkStyle
---@param inline boolean
local function mark_lines(buf, from, to, style, inline)
  api.nvim_buf_set_extmark(buf, namespace, from, 0, {
    end_row = to - 1,
    sign_text = style.sign,
    sign_hl_group = style.sign_group,
    -- This still shows where another sign has taken the column.
    number_hl_group = style.sign_group,
    priority = PRIORITY,
    strict = false,
  })
  if inline then
    api.nvim_buf_set_extmark(buf, namespace, from, 0, {
      end_row = to,
      hl_group = style.line_group,
      hl_eol = true,
      priority = PRIORITY,
      strict = false,
    })
  end
end

---@param buf integer
---@param hunk hashline.Hunk
---@param inline boolean Whether to draw more than signs.
---@param labelled boolean
local function draw_hunk(buf, hunk, inline, labelled)
  local is_conflict = hunk.kind == 'conflict'
  local style = is_conflict and CONFLICT or CHANGE
  local row = math.min(hunk.from, api.nvim_buf_line_count(buf) - 1)
  local ranges = is_conflict and hunk.from < hunk.to and { { hunk.from, hunk.to } } or hunk.lines
  for _, range in ipairs(ranges) do
    mark_lines(buf, range[1], range[2], style, inline)
  end
  if #ranges == 0 then
    api.nvim_buf_set_extmark(buf, namespace, row, 0, {
      sign_text = is_conflict and style.sign or row == hunk.from and '▔' or '▁',
      sign_hl_group = style.sign_group,
      priority = PRIORITY,
    })
  end

  if is_conflict then
    local lines = virtual_lines(hunk.added, style.other_group)
    local heading = #lines > 0 and 'On disk' or 'Deleted on disk'
    local help = ' (:Hashline keep takes that, revert drops it)'
    table.insert(lines, 1, { { heading, style.sign_group }, { help, 'HashlineLabel' } })
    show_before(buf, hunk.to, lines)
  elseif inline then
    if #hunk.removed > 0 then
      show_before(buf, hunk.from, virtual_lines(hunk.removed, style.other_group))
    end
    if labelled then
      api.nvim_buf_set_extmark(buf, namespace, row, 0, {
        virt_text = { { ' ' .. message.clip(M.label(hunk), MAX_LABEL_WIDTH), 'HashlineLabel' } },
        virt_text_pos = 'eol_right_align',
        hl_mode = 'combine',
      })
    end
  end
end

--- Neovim does not show virtual lines above the first line until the window is scrolled up.
---@param buf integer
local function reveal_top(buf)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    api.nvim_win_call(win, function()
      if vim.fn.line('w0') == 1 then
        local fill = api.nvim_win_text_height(win, { start_row = 0, end_row = 0 }).fill
        vim.fn.winrestview({ topfill = fill })
      end
    end)
  end
end

--- Whether the cursor's line, or one beside it, is marked.
---@return boolean
function M.is_near_cursor()
  local row = vim.fn.line('.') - 1
  local options = { overlap = true, limit = 1 }
  return #api.nvim_buf_get_extmarks(
    0,
    namespace,
    { math.max(row - 1, 0), 0 },
    { row + 1, -1 },
    options
  ) > 0
end

--- Replaces a buffer's marks.
---@param buf integer
---@param hunks hashline.Hunk[] For the buffer's present text.
function M.draw(buf, hunks)
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  if config.options.review == 'off' then
    return
  end
  -- A diff has colours of its own, and virtual lines would put its two sides out of line.
  local in_diff = vim.iter(vim.fn.win_findbuf(buf)):any(function(win)
    return vim.wo[win].diff
  end)
  local inline = config.options.review == 'inline' and not in_diff
  local last_label
  for _, hunk in ipairs(hunks) do
    -- A run of hunks with one author and reason says so once.
    local label = M.label(hunk)
    draw_hunk(buf, hunk, inline, label ~= last_label)
    last_label = label
  end
  if hunks[1] and hunks[1].from == 0 then
    reveal_top(buf)
  end
end

return M
