--- The subcommands of review. Each asks the server where the hunks are now, and never goes by
--- the marks, which may not have been drawn yet.
local message = require('hashline.message')
local request = require('hashline.request')
local review = require('hashline.review')
local server = require('hashline.server')
local signs = require('hashline.signs')
local sync = require('hashline.sync')

local api, fn = vim.api, vim.fn

local M = {}

local LIST_TITLE = 'Hashline changes'
local NONE_PENDING = 'no changes are pending'

--- Sends a request and waits. If it fails, says why and returns nil.
---@param scope 'document'|'workspace'
---@param method string
---@param params table
---@return table?
local function ask(scope, method, params)
  local result, err = request.wait(request[scope], method, params)
  if err then
    message.warn(err.message)
  end
  return result
end

---@param scope 'document'|'workspace'
---@return hashline.Hunk[]?
local function pending(scope)
  local result = ask(scope, 'hashline/changes', {})
  return result and review.hunks_of(result)
end

--- The lines, from 1, on which the cursor counts as at a hunk of the current buffer. For lines
--- that were only removed, that is the line with the sign.
---@param hunk hashline.Hunk
---@return integer first
---@return integer last
local function lines_of(hunk)
  local first = math.min(hunk.from + 1, api.nvim_buf_line_count(0))
  return first, math.max(hunk.to, first)
end

---@param hunks hashline.Hunk[]
---@return table What `setqflist()` takes.
local function as_list(hunks)
  local items = vim.tbl_map(function(hunk)
    local size = ('+%d -%d'):format(#hunk.added, #hunk.removed)
    local sample = vim.trim(hunk.added[1] or hunk.removed[1] or '')
    return {
      filename = vim.uri_to_fname(hunk.uri),
      lnum = hunk.from + 1,
      type = hunk.kind == 'conflict' and 'W' or nil,
      text = message.clip(('%s [%s] %s'):format(size, signs.label(hunk), sample), 200),
    }
  end, hunks)
  return { title = LIST_TITLE, items = items }
end

--- Keeps our quickfix list current for as long as it is the one in use.
local function update_list()
  local id = fn.getqflist({ id = 0 }).id
  if fn.getqflist({ title = 0 }).title ~= LIST_TITLE then
    return
  end
  server.request('hashline/changes', vim.empty_dict(), function(err, result)
    if not err then
      local list = as_list(review.hunks_of(result))
      list.id, list.idx = id, math.min(fn.getqflist({ id = id, idx = 0 }).idx, #list.items)
      fn.setqflist({}, 'r', list)
    end
  end)
end

function M.changes()
  local hunks = pending('workspace')
  if not hunks then
    return
  elseif #hunks == 0 then
    return message.info(NONE_PENDING)
  end
  fn.setqflist({}, fn.getqflist({ title = 0 }).title == LIST_TITLE and 'r' or ' ', as_list(hunks))
  api.nvim_create_autocmd('User', {
    group = api.nvim_create_augroup('hashline.hunks', {}),
    pattern = 'HashlineChanged',
    callback = update_list,
  })
  vim.cmd('botright copen')
end

---@param hunks hashline.Hunk[]
---@param index integer
local function go_to(hunks, index)
  local hunk = hunks[index]
  if sync.find(hunk.uri) ~= sync.current() or not sync.current() then
    local buf = fn.bufadd(vim.uri_to_fname(hunk.uri))
    vim.bo[buf].buflisted = true
    local ok, problem = pcall(api.nvim_command, 'silent buffer ' .. buf)
    if not ok then
      return message.warn(message.of_error(problem))
    end
  end
  vim.cmd(('normal! %dG^zv'):format((lines_of(hunk))))
  message.line(signs.label(hunk))
end

--- Goes to the next hunk in a direction: in this file, else in the next one that has any.
---@param direction 1|-1
function M.jump(direction)
  local document, line = sync.current(), fn.line('.')
  local hunks = document and pending('document') or {}
  for i = direction > 0 and 1 or #hunks, direction > 0 and #hunks or 1, direction do
    if (lines_of(hunks[i]) - line) * direction > 0 then
      return go_to(hunks, i)
    end
  end

  local all = pending('workspace')
  if not all then
    return
  end
  hunks = vim.tbl_filter(function(hunk)
    return hunk.file ~= 'deleted'
  end, all)
  if #hunks == 0 then
    return message.info(#all == 0 and NONE_PENDING or 'files were deleted; see :Hashline changes')
  end
  local index = direction > 0 and 0 or #hunks + 1
  for i = direction > 0 and 1 or #hunks, direction > 0 and #hunks or 1, direction do
    index = document and sync.find(hunks[i].uri) == document and i or index
  end
  go_to(hunks, (index + direction - 1) % #hunks + 1)
end

--- Of hunks that share a line, the cursor means a conflict, else the one that wrote the line,
--- else the smallest.
---@param hunks hashline.Hunk[]
---@param line integer
---@return hashline.Hunk?
local function closest(hunks, line)
  local best, best_rank = nil, math.huge
  for _, hunk in ipairs(hunks) do
    local wrote = vim.iter(hunk.lines):any(function(range)
      return range[1] < line and line <= range[2]
    end)
    local rank = hunk.kind == 'conflict' and -1 or wrote and 0 or hunk.to - hunk.from + 1
    if rank <= best_rank then
      best, best_rank = hunk, rank
    end
  end
  return best
end

--- The ids of the hunks that a command names by the cursor or its range.
---@param command hashline.Command
---@return (integer|string)[]?
local function chosen(command)
  local hunks = pending('document')
  if not hunks then
    return
  end
  hunks = vim.tbl_filter(function(hunk)
    local first, last = lines_of(hunk)
    return first <= command.line2 and command.line1 <= last
  end, hunks)
  if #hunks == 0 then
    message.warn('no change is pending here')
    return
  elseif command.range == 0 and command.line1 == command.line2 then
    hunks = { closest(hunks, command.line1) }
  end
  return vim.tbl_map(function(hunk)
    return hunk.id
  end, hunks)
end

--- Keeps or reverts the hunk at the cursor, those in a range, or with `!` the file's.
---@param method 'hashline/keep'|'hashline/revert'
---@param command hashline.Command
---@param reason? string
function M.decide(method, command, reason)
  local result
  if command.bang then
    result = ask('document', method, { all = true, reason = reason })
  else
    local ids = chosen(command)
    result = ids and ask('workspace', method, { ids = ids, reason = reason })
  end
  if result then
    message.line(vim.trim(result.text))
  end
end

--- Shows the buffer beside its text without the pending hunks, in a tab page of its own.
function M.diff()
  local result = ask('document', 'hashline/original', {})
  if not result then
    return
  end
  local filetype, ending = vim.bo.filetype, vim.bo.fileformat == 'dos' and '\r?\n' or '\n'
  local original = api.nvim_create_buf(false, true)
  api.nvim_buf_set_lines(
    original,
    0,
    -1,
    true,
    vim.split(result.text:gsub(ending .. '$', ''), ending)
  )
  vim.bo[original].modifiable = false
  vim.bo[original].modeline = false
  vim.bo[original].bufhidden = 'wipe'
  vim.bo[original].filetype = filetype
  vim.cmd('tab split | diffthis')
  api.nvim_win_call(api.nvim_open_win(original, false, { split = 'left' }), vim.cmd.diffthis)
end

return M
