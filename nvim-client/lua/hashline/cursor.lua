--- Answers `hashline/cursor`: where the person is.
local change = require('hashline.change')
local sync = require('hashline.sync')

local api, fn = vim.api, vim.fn

local M = {}

--- The current window, or the last one with a file: the agent may run in a `:terminal`.
---@return integer?
local function file_window()
  local windows = { api.nvim_get_current_win(), fn.win_getid(fn.winnr('#')) }
  return vim.iter(vim.list_extend(windows, api.nvim_tabpage_list_wins(0))):find(function(win)
    return win ~= 0 and sync.documents[api.nvim_win_get_buf(win)] ~= nil
  end)
end

---@return lsp.Range?
local function selection()
  local mode = fn.mode():gsub('[sS\19]', { s = 'v', S = 'V', ['\19'] = '\22' })
  if not mode:find('[vV\22]') then
    return
  end
  local rows = fn.getregionpos(fn.getpos('v'), fn.getpos('.'), { type = mode })
  local first, last = rows[1][1], rows[#rows][2]
  return change.range(first[2] - 1, math.max(first[3] - 1, 0), last[2] - 1, last[3])
end

---@return { uri: string, selection: lsp.Range }|vim.NIL
function M.cursor()
  sync.flush()
  local win = file_window()
  if not win then
    return vim.NIL
  end
  local line, column = unpack(api.nvim_win_get_cursor(win))
  return {
    uri = sync.documents[api.nvim_win_get_buf(win)].uri,
    selection = win == api.nvim_get_current_win() and selection()
      or change.range(line - 1, column, line - 1, column),
  }
end

return M
