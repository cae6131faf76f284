--- Turns the server's text edits, or a file's new lines, into the smallest changes to a buffer.
---
--- Neovim drops the marks, signs and folds of lines that are replaced whole. So a line that lives
--- on in another form is edited in place, and only the others are inserted or deleted.
local change = require('hashline.change')

local api = vim.api

local M = {}

--- One change to a buffer. Rows and byte columns count from 0, in the text before any step.
---@class hashline.Step
---@field row integer
---@field column integer
---@field end_row integer
---@field end_column integer
---@field lines string[] What replaces the range.
---@field whole? boolean Whether it inserts or deletes whole lines; the columns are then 0.

---@class hashline.Splice
---@field steps hashline.Step[] In the order of the text.
---@field endofline? boolean Whether the last line then has an ending; nil if that stays.

--- An edit in a text whose every line has an ending.
---@class hashline.Edit
---@field from lsp.Position
---@field to lsp.Position
---@field text string Its line breaks are LF.

local MAX_DIFF_LINES = 20000 -- Beyond this a diff can take seconds, and Neovim would freeze.
local DIFF_OPTIONS = { result_type = 'indices', ignore_whitespace = true, linematch = 40 }

---@diagnostic disable-next-line: deprecated
local diff = vim.text.diff or vim.diff -- Neovim 0.12 renamed it.

---@param steps hashline.Step[]
---@param row integer
---@param from integer
---@param to integer
---@param text string
local function add_in_line(steps, row, from, to, text)
  if from < to or text ~= '' then
    table.insert(
      steps,
      { row = row, column = from, end_row = row, end_column = to, lines = { text } }
    )
  end
end

--- Changes the indentation apart from the rest, so that the text between the two stays.
---@param steps hashline.Step[]
---@param row integer
---@param old string
---@param new string
local function edit_line(steps, row, old, new)
  local offset = 0
  for _, part in ipairs({ '^%s*', '%S.*' }) do
    local before, after = old:match(part) or '', new:match(part) or ''
    local head, tail = change.common_ends(before, after)
    add_in_line(
      steps,
      row,
      offset + head,
      offset + #before - tail,
      after:sub(head + 1, #after - tail)
    )
    offset = #before
  end
end

---@param lines string[]
---@return string
local function joined(lines)
  return table.concat(lines, '\n') .. '\n'
end

--- Pairs old lines with the new ones that resemble them, and adds the steps between the two.
---@param steps hashline.Step[]
---@param row integer Where the old lines start.
---@param old string[]
---@param new string[]
local function replace_lines(steps, row, old, new)
  local old_done, new_done = 0, 0

  --- Goes on to the given counts: in pairs as far as both sides last, and then by whole lines.
  ---@param old_end integer
  ---@param new_end integer
  local function advance(old_end, new_end)
    while old_done < old_end and new_done < new_end do
      if old[old_done + 1] ~= new[new_done + 1] then
        edit_line(steps, row + old_done, old[old_done + 1], new[new_done + 1])
      end
      old_done, new_done = old_done + 1, new_done + 1
    end
    if old_done < old_end or new_done < new_end then
      table.insert(steps, {
        row = row + old_done,
        column = 0,
        end_row = row + old_end,
        end_column = 0,
        lines = vim.list_slice(new, new_done + 1, new_end),
        whole = true,
      })
    end
    old_done, new_done = old_end, new_end
  end

  if #old > 0 and #new > 0 and math.max(#old, #new) <= MAX_DIFF_LINES then
    local hunks = diff(joined(old), joined(new), DIFF_OPTIONS) --[[@as integer[][] ]]
    for _, hunk in ipairs(hunks) do
      -- A side with no lines is named by the line before it.
      local old_end = hunk[1] + math.max(hunk[2] - 1, 0)
      local new_end = hunk[3] + math.max(hunk[4] - 1, 0)
      advance(old_end, new_end)
    end
  end
  advance(#old, #new)
end

---@param steps hashline.Step[]
---@param buf integer
---@param edit hashline.Edit
local function add_edit(steps, buf, edit)
  local from, to, pieces = edit.from, edit.to, vim.split(edit.text, '\n', { plain = true })
  local old = api.nvim_buf_get_lines(buf, from.line, to.line + 1, false)
  local old_count = to.line - from.line + 1
  old[old_count] = old[old_count] or '' -- The place after the last line.
  local column = math.min(from.character, #old[1])
  local end_column = math.min(to.character, #old[old_count])
  if #old == 1 and #pieces == 1 then
    return add_in_line(steps, from.line, column, end_column, pieces[1])
  end

  local prefix, suffix = old[1]:sub(1, column), old[#old]:sub(end_column + 1)
  if (#old == 1 or #pieces == 1) and prefix:find('%S') and suffix:find('%S') then
    -- A line is split, or two are joined.
    table.insert(steps, {
      row = from.line,
      column = column,
      end_row = to.line,
      end_column = end_column,
      lines = pieces,
    })
    return
  end

  -- A line that the edit only borders on is left out, so it is not confused with a like new one.
  local borders_last = end_column == 0 and pieces[#pieces] == '' and (#pieces > 1 or column == 0)
  local borders_first = column == #old[1] and pieces[1] == '' and (#pieces > 1 or suffix == '')
  local row, new = from.line, vim.list_slice(pieces)
  new[1] = prefix .. new[1]
  new[#new] = new[#new] .. suffix
  if borders_last then
    old[#old], new[#new] = nil, nil
  elseif borders_first then
    row, old, new = row + 1, vim.list_slice(old, 2), vim.list_slice(new, 2)
  end
  replace_lines(steps, row, old, new)
end

---@param document hashline.Document
---@param position lsp.Position
---@return boolean
local function is_end(document, position)
  local count = api.nvim_buf_line_count(document.buf)
  if document.final_ending or position.line ~= count - 1 then
    return position.line >= count
  end
  return position.character >= #api.nvim_buf_get_lines(document.buf, -2, -1, true)[1]
end

--- Whether the text after an edit goes on at the start of a line.
---@param edit hashline.Edit
---@return boolean
local function ends_a_line(edit)
  return vim.endswith(edit.text, '\n') or edit.text == '' and edit.from.character == 0
end

--- Whether two edits, in order, must be made as one: they share a line, and one of them could
--- replace that line whole.
---@param first hashline.Edit
---@param second hashline.Edit
---@return boolean
local function are_entangled(first, second)
  if first.to.line ~= second.from.line or first.to.character == 0 and ends_a_line(first) then
    return false
  end
  return first.from.line ~= second.to.line or (first.text .. second.text):find('\n') ~= nil
end

---@param edits hashline.Edit[]
---@param buf integer
---@param edit hashline.Edit
local function append_edit(edits, buf, edit)
  while #edits > 0 and are_entangled(edits[#edits], edit) do
    local first = table.remove(edits)
    local line = api.nvim_buf_get_lines(buf, first.to.line, first.to.line + 1, true)[1]
    local between = line:sub(first.to.character + 1, edit.from.character)
    edit = { from = first.from, to = edit.to, text = first.text .. between .. edit.text }
  end
  table.insert(edits, edit)
end

--- The splice that makes the server's edits, which must be for the buffer's present text.
---@param document hashline.Document
---@param text_edits lsp.TextEdit[] They never touch each other.
---@return hashline.Splice
function M.of_edits(document, text_edits)
  table.sort(text_edits, function(a, b)
    local left, right = a.range.start, b.range.start
    return left.line < right.line or left.line == right.line and left.character < right.character
  end)
  local edits, endofline = {}, nil
  for _, text_edit in ipairs(text_edits) do
    local edit =
      { from = text_edit.range.start, to = text_edit.range['end'], text = text_edit.newText }
    if document.ending == '\r\n' then
      edit.text = edit.text:gsub('\r\n', '\n') -- Outside a DOS file, a CR is text.
    end
    if is_end(document, edit.to) then
      -- The last line's ending is not in the buffer but in 'endofline'.
      endofline = ends_a_line(edit)
      edit.to = { line = api.nvim_buf_line_count(document.buf), character = 0 }
      edit.text = endofline and edit.text or edit.text .. '\n'
    end
    append_edit(edits, document.buf, edit)
  end

  local steps = {}
  for _, edit in ipairs(edits) do
    add_edit(steps, document.buf, edit)
  end
  return { steps = steps, endofline = endofline }
end

--- The splice that gives a buffer these lines.
---@param buf integer
---@param lines string[]
---@param endofline boolean
---@return hashline.Splice? splice Nil if too many lines lie between the first and last change.
function M.of_lines(buf, lines, endofline)
  local old = api.nvim_buf_get_lines(buf, 0, -1, true)
  local first, old_last, new_last = 1, #old, #lines
  while first <= old_last and old[first] == lines[first] do
    first = first + 1
  end
  while first <= math.min(old_last, new_last) and old[old_last] == lines[new_last] do
    old_last, new_last = old_last - 1, new_last - 1
  end
  if math.max(old_last, new_last) - first >= MAX_DIFF_LINES then
    return
  end
  local steps = {}
  replace_lines(
    steps,
    first - 1,
    vim.list_slice(old, first, old_last),
    vim.list_slice(lines, first, new_last)
  )
  return { steps = steps, endofline = endofline }
end

--- Changes the text, and nothing else.
---@param buf integer
---@param splice hashline.Splice
function M.apply(buf, splice)
  -- Last first, so that the positions hold.
  for i = #splice.steps, 1, -1 do
    local step = splice.steps[i]
    if step.whole and step.row == step.end_row then
      -- `nvim_buf_set_lines` would put the lines into a fold that starts below them.
      ---@diagnostic disable-next-line: param-type-mismatch
      assert(vim.fn.appendbufline(buf, step.row, step.lines) == 0, 'cannot insert lines')
    elseif step.whole then
      api.nvim_buf_set_lines(buf, step.row, step.end_row, true, step.lines)
    else
      api.nvim_buf_set_text(buf, step.row, step.column, step.end_row, step.end_column, step.lines)
    end
  end
  if splice.endofline == nil then
    return
  elseif #splice.steps == 0 and api.nvim_buf_line_count(buf) == 1 then
    -- An empty buffer and a blank line look alike, and differ only in having been written to.
    api.nvim_buf_set_text(buf, 0, 0, 0, 0, { '' })
  end
  vim.bo[buf].endofline = splice.endofline
  vim.bo[buf].modified = true
end

return M
