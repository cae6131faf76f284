--- Describes replaced lines as an LSP change. The server follows lines by these ranges, so a
--- range claims only what is known.
local utf8 = require('hashline.utf8')

local M = {}

---@param start_row integer
---@param start_column integer
---@param end_row integer
---@param end_column integer
---@return lsp.Range
function M.range(start_row, start_column, end_row, end_column)
  return {
    start = { line = start_row, character = start_column },
    ['end'] = { line = end_row, character = end_column },
  }
end

--- How many bytes at the start and at the end of `old` are still there in `new`.
---@param old string
---@param new string
---@return integer head
---@return integer tail
function M.common_ends(old, new)
  local most = math.min(#old, #new)
  local head, tail = 0, 0
  while head < most and old:byte(head + 1) == new:byte(head + 1) do
    head = head + 1
  end
  while not utf8.is_boundary(old, head) do
    head = head - 1
  end
  while tail < most - head and old:byte(-tail - 1) == new:byte(-tail - 1) do
    tail = tail + 1
  end
  while not utf8.is_boundary(old, #old - tail) do
    tail = tail - 1
  end
  return head, tail
end

---@param row integer Where the lines start, from 0.
---@param removed string[]
---@param added string[]
---@param ending string
---@return lsp.TextDocumentContentChangeEvent
function M.describe(row, removed, added, ending)
  local new = utf8.mask(table.concat(added, ending))
  if #removed ~= 1 or #added == 0 then
    -- Of several replaced lines, nothing says which became which: the server aligns them.
    return {
      range = M.range(row, 0, row + #removed, 0),
      text = #added > 0 and new .. ending or '',
    }
  end

  local old = utf8.mask(removed[1])
  local head, tail
  if #added > 1 and added[#added] == removed[1] and added[1] ~= removed[1] then
    head, tail = 0, #old -- Pushed down whole, even if the line above starts alike.
  else
    head, tail = M.common_ends(old, new)
    -- A CR in the text is not the CR of a line ending.
    head = math.min(head, #added[1])
    tail = math.min(tail, #added[#added])
  end
  if tail == 0 and vim.endswith(old, '\r') then
    -- To the server that CR is part of the line's ending, in which no position can lie.
    head = math.min(head, #old - 1)
    return { range = M.range(row, head, row + 1, 0), text = new:sub(head + 1) .. ending }
  end
  return { range = M.range(row, head, row, #old - tail), text = new:sub(head + 1, #new - tail) }
end

--- Gives the last line an ending, or takes it away.
---@param row integer
---@param line string
---@param ending string Empty to take it away.
---@return lsp.TextDocumentContentChangeEvent
function M.end_last_line(row, line, ending)
  if ending ~= '' then
    return { range = M.range(row, #line, row, #line), text = ending }
  end
  local cr = line:match('\r?$')
  return { range = M.range(row, #line - #cr, row + 1, 0), text = cr }
end

return M
