--- Keeps cursors, the selection, marks, signs and folds on their text while a buffer is spliced.
---
--- Neovim moves most of them by lines. It does not move marks within a line, and it takes a line
--- that has moved for one that was deleted.
local api, fn = vim.api, vim.fn

local M = {}

local CTRL_G, CTRL_S, CTRL_V = '\7', '\19', '\22'

--- The old rows from `from` up to `to` now start at row `at`.
---@alias hashline.Move { from: integer, to: integer, at: integer }

--- A position, from 0.
---@class hashline.Place
---@field row integer
---@field column integer
---@field stays_left? boolean Whether text inserted just here goes after it.
---@field move? hashline.Move The move that took its line along.
---@field gone? boolean Whether its line was deleted.

---@alias hashline.Follow fun(place: hashline.Place): hashline.Place
---@alias hashline.Restore fun()

---@param place hashline.Place Changed in place.
---@param step hashline.Step
local function cross(place, step)
  if step.whole then
    if place.row >= step.end_row then
      place.row = place.row + #step.lines - (step.end_row - step.row)
    elseif place.row >= step.row then
      place.row, place.gone = step.row, true
    end
    return
  end

  local last_row = step.row + #step.lines - 1
  local last_column = #step.lines[#step.lines] + (#step.lines == 1 and step.column or 0)
  local at_start = place.row == step.row and place.column == step.column
  if place.row < step.row or place.row == step.row and place.column < step.column then
    return
  elseif at_start and place.stays_left then
    return
  elseif place.row > step.end_row then
    place.row = place.row + last_row - step.end_row
  elseif place.row == step.end_row and place.column >= step.end_column then
    place.row, place.column = last_row, last_column + place.column - step.end_column
  elseif place.row >= last_row then
    place.row, place.column = last_row, math.min(place.column, last_column)
  end
end

---@param steps hashline.Step[]
---@param moves hashline.Move[]
---@return hashline.Follow
local function follower(steps, moves)
  return function(place)
    for _, move in ipairs(moves) do
      if place.row >= move.from and place.row < move.to then
        return { row = move.at + place.row - move.from, column = place.column, move = move }
      end
    end
    local moved = { row = place.row, column = place.column, stays_left = place.stays_left }
    for i = #steps, 1, -1 do
      cross(moved, steps[i])
    end
    return moved
  end
end

---@param buf integer
---@param place hashline.Place
---@return [integer, integer]
local function as_cursor(buf, place)
  return { math.min(place.row + 1, api.nvim_buf_line_count(buf)), place.column }
end

---@param win integer
---@param follow hashline.Follow
---@return hashline.Restore
local function cursor_keeper(win, follow)
  local buf = api.nvim_win_get_buf(win)
  local _, line, column, _, wanted_column = unpack(fn.getcurpos(win))
  -- Typing goes on after the text that it followed, but moves along with new indentation.
  local typing = win == api.nvim_get_current_win() and fn.mode():find('[iR]')
  local after_text = typing and api.nvim_get_current_line():sub(1, column - 1):find('%S') ~= nil
  local place = follow({ row = line - 1, column = column - 1, stays_left = after_text })
  return function()
    local cursor = as_cursor(buf, place)
    if not api.nvim_win_is_valid(win) or vim.deep_equal(cursor, api.nvim_win_get_cursor(win)) then
      return
    end
    api.nvim_win_set_cursor(win, cursor)
    if wanted_column >= vim.v.maxcol then
      api.nvim_win_call(win, function()
        fn.winrestview({ curswant = vim.v.maxcol }) -- As after `$`.
      end)
    end
  end
end

--- The first line that a window shows. One at the top of the file stays there.
---@param win integer
---@param follow hashline.Follow
---@return hashline.Restore
local function view_keeper(win, follow)
  local top = api.nvim_win_call(win, fn.winsaveview).topline
  local line = top == 1 and 1 or follow({ row = top - 1, column = 0 }).row + 1
  return function()
    api.nvim_win_call(win, function()
      fn.winrestview({ topline = line })
    end)
  end
end

--- The end of the selection that the cursor is not at.
---@param buf integer
---@param follow hashline.Follow
---@return hashline.Restore?
local function selection_keeper(buf, follow)
  local mode = buf == api.nvim_get_current_buf() and fn.mode() or ''
  local is_select_mode = mode == 's' or mode == 'S' or mode == CTRL_S
  if not (is_select_mode or mode == 'v' or mode == 'V' or mode == CTRL_V) then
    return
  end
  local _, line, column = unpack(fn.getpos('v'))
  local place = follow({ row = line - 1, column = column - 1 })
  return function()
    -- In Select mode `o` would be typed over the selection.
    local toggle = is_select_mode and CTRL_G or ''
    local view = fn.winsaveview()
    vim.cmd('noautocmd normal! ' .. toggle .. 'o')
    api.nvim_win_set_cursor(0, as_cursor(buf, place))
    vim.cmd('noautocmd normal! o' .. toggle)
    fn.winrestview(view)
  end
end

---@param buf integer
---@param follow hashline.Follow
---@return hashline.Restore
local function mark_keeper(buf, follow)
  local places = {} ---@type table<string, hashline.Place>
  for _, mark in ipairs(vim.list_extend(fn.getmarklist(buf), fn.getmarklist())) do
    local name, column = mark.mark:match("^'([%a<>])$"), mark.pos[3] - 1
    if name and mark.pos[1] == buf then
      -- The end of a linewise selection is past every column.
      local at_end = column < 0 or column >= vim.v.maxcol - 1
      places[name] = follow({ row = mark.pos[2] - 1, column = at_end and 0 or column })
    end
  end
  return function()
    for name, place in pairs(places) do
      local position = as_cursor(buf, place)
      if not place.gone and not vim.deep_equal(position, api.nvim_buf_get_mark(buf, name)) then
        api.nvim_buf_set_mark(buf, name, position[1], position[2], {})
      end
    end
  end
end

--- The extmarks and signs, of any plugin, that lie within moved lines.
---@param buf integer
---@param move hashline.Move
---@return hashline.Restore
local function extmark_keeper(buf, move)
  local shift = move.at - move.from
  local marks = api.nvim_buf_get_extmarks(buf, -1, { move.from, 0 }, { move.to - 1, -1 }, {
    details = true,
  })
  local signs = vim.tbl_filter(function(sign)
    return sign.name ~= '' and sign.lnum > move.from and sign.lnum <= move.to
  end, fn.sign_getplaced(buf, { group = '*' })[1].signs)

  return function()
    for _, mark in ipairs(marks) do
      local options = mark[4] --[[@as table]]
      local namespace, end_row = options.ns_id, options.end_row
      local inside = not end_row or end_row < move.to or end_row == move.to and options.end_col == 0
      if inside and not options.sign_name and not options.invalid then
        options.ns_id, options.id, options.end_row = nil, mark[1], end_row and end_row + shift
        -- Not all that describes an extmark can be set, and such a one is left to its owner.
        pcall(api.nvim_buf_set_extmark, buf, namespace, mark[2] + shift, mark[3], options)
      end
    end
    for _, sign in ipairs(signs) do
      local options = { lnum = sign.lnum + shift, priority = sign.priority }
      pcall(fn.sign_place, sign.id, sign.group, sign.name, buf, options)
    end
  end
end

--- The closed folds of the current window that the steps touch, as their first and last rows.
---@param steps hashline.Step[]
---@return table<integer, integer>
local function touched_folds(steps)
  local folds = {}
  for _, step in ipairs(steps) do
    local line = step.row + 1
    while line <= step.end_row + 1 do
      local last = fn.foldclosedend(line)
      if last ~= -1 then
        folds[fn.foldclosed(line) - 1] = last - 1
      end
      line = math.max(line, last) + 1
    end
  end
  return folds
end

--- Closes again the folds that moved, or that Neovim drops when a line in them is edited.
---@param win integer
---@param steps hashline.Step[]
---@param follow hashline.Follow
---@return hashline.Restore
local function fold_keeper(win, steps, follow)
  local folds = {}
  for first, last in
    pairs(api.nvim_win_call(win, function()
      return touched_folds(steps)
    end))
  do
    local from, to = follow({ row = first, column = 0 }), follow({ row = last, column = 0 })
    -- Where a move has torn a fold apart, there is nothing to close.
    if not (from.gone or to.gone) and from.row < to.row and from.move == to.move then
      table.insert(folds, { from.row + 1, to.row + 1 })
    end
  end
  return function()
    api.nvim_win_call(win, function()
      for _, fold in ipairs(folds) do
        local closed_to = fn.foldclosedend(fold[1])
        if vim.wo.foldmethod == 'manual' and closed_to < fold[2] then
          vim.cmd(('silent! %d,%dfold'):format(fold[1], fold[2]))
        elseif closed_to == -1 then
          vim.cmd(('silent! %dfoldclose'):format(fold[1]))
        end
      end
    end)
  end
end

--- Notes what lies where in a buffer. Call the result once the steps have been made.
---@param buf integer
---@param steps hashline.Step[]
---@param moves hashline.Move[]
---@return hashline.Restore
function M.keep(buf, steps, moves)
  local follow = follower(steps, moves)
  local restorers = { mark_keeper(buf, follow) }
  for _, move in ipairs(moves) do
    table.insert(restorers, extmark_keeper(buf, move))
  end
  for _, win in ipairs(fn.win_findbuf(buf)) do
    table.insert(restorers, fold_keeper(win, steps, follow))
    table.insert(restorers, view_keeper(win, follower(steps, {})))
    table.insert(restorers, cursor_keeper(win, follow))
  end
  restorers[#restorers + 1] = selection_keeper(buf, follow)
  return function()
    for _, restore in ipairs(restorers) do
      restore()
    end
  end
end

return M
