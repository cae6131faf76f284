--- The lines that the server has, as a gap buffer: an edit costs its distance from the last one,
--- whatever the size of the file.
---@class hashline.Mirror
---@field private above string[] The lines before the gap.
---@field private below string[] The lines after it, last first.
local Mirror = {}
Mirror.__index = Mirror

---@param lines string[]
---@return hashline.Mirror
function Mirror.new(lines)
  local below = {}
  for i = #lines, 1, -1 do
    below[#lines - i + 1] = lines[i]
  end
  return setmetatable({ above = {}, below = below }, Mirror)
end

---@return integer
function Mirror:count()
  return #self.above + #self.below
end

---@return string
function Mirror:last()
  return self.below[1] or self.above[#self.above]
end

--- Replaces rows `first` (from 0) up to but not including `last`.
---@param first integer
---@param last integer
---@param lines string[]
---@return string[] removed
function Mirror:splice(first, last, lines)
  local above, below = self.above, self.below
  for _ = first + 1, #above do
    table.insert(below, table.remove(above))
  end
  for _ = #above + 1, first do
    table.insert(above, table.remove(below))
  end
  local removed = {}
  for i = 1, last - first do
    removed[i] = table.remove(below)
  end
  vim.list_extend(above, lines)
  return removed
end

---@param lines string[]
---@return boolean
function Mirror:equals(lines)
  if #lines ~= self:count() then
    return false
  end
  for i, line in ipairs(lines) do
    if line ~= (self.above[i] or self.below[#lines - i + 1]) then
      return false
    end
  end
  return true
end

return Mirror
