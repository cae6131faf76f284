--- Keeps an edit from disturbing what the person is in the middle of.
---
--- Several unfinished commands hold on to plain line numbers, and would change the wrong lines
--- after an edit.
local places = require('hashline.places')
local server = require('hashline.server')
local splice = require('hashline.splice')

local api, fn = vim.api, vim.fn

local M = {}

local CTRL_V = '\22'
local BUSY = 'the user is in the middle of a command in Neovim'
local PATIENCE_MS = 1000 -- Enough to finish a command like `:w`.
local POLL_MS = 10

--- Why a buffer cannot be changed just now.
---@param buf? integer Nil stands for any buffer but the current one.
---@return string?
function M.obstacle(buf)
  local mode, command_line = fn.mode(1), fn.getcmdtype()
  if vim.startswith(mode, 'r') then
    return 'Neovim is waiting for an answer to a prompt'
  elseif fn.getcmdwintype() ~= '' or command_line == ':' and fn.getcmdline() ~= '' then
    -- Also, Neovim reports no change to any server during the preview of 'inccommand'.
    return BUSY
  elseif fn.state('x') ~= '' and not server.is_awaited() then
    -- An autocommand is waiting, as a formatter does for its edits.
    return BUSY
  elseif buf ~= api.nvim_get_current_buf() then
    return
  elseif command_line ~= '' and command_line ~= ':' or vim.startswith(mode, 'no') then
    -- A search goes back to its line number when it is cancelled, and `input()` to its caller's.
    return BUSY
  end
  -- `state()` also reports an operator throughout the typing after `cw`, which is safe.
  local in_block = mode:find('^i') and fn.visualmode() == CTRL_V and fn.line('.') == fn.line("'<")
  if in_block and fn.state('o') ~= '' then
    return BUSY
  end
end

--- Gives the person a moment to finish a command. Neovim goes on meanwhile, since it runs the
--- answer to each of the server's requests in a coroutine.
---@async
---@param buf? integer
function M.wait(buf)
  local thread, give_up = coroutine.running(), vim.uv.now() + PATIENCE_MS
  while M.obstacle(buf) and vim.uv.now() < give_up do
    vim.defer_fn(function()
      assert(coroutine.resume(thread))
    end, POLL_MS)
    coroutine.yield()
  end
end

--- Setting 'undolevels' ends the undo step, even in Insert mode (:help undo-break).
---@param buf integer
local function break_undo(buf)
  api.nvim_buf_call(buf, function()
    vim.cmd('noautocmd let &l:undolevels = &l:undolevels')
  end)
end

--- Changes a buffer as an undo step of its own, and leaves the person on their text.
---@param buf integer
---@param changes hashline.Splice
---@param moves hashline.Move[]
function M.interrupt(buf, changes, moves)
  local completing = buf == api.nvim_get_current_buf() and fn.complete_info({ 'mode' }).mode ~= ''
  local cursor = api.nvim_win_get_cursor(0)
  local restore = places.keep(buf, changes.steps, moves)
  break_undo(buf)
  splice.apply(buf, changes)
  restore()
  if completing and not vim.deep_equal(cursor, api.nvim_win_get_cursor(0)) then
    -- Its next step would delete back to its old position, so it ends here and keeps its text.
    fn.complete(fn.col('.'), {})
  end
  break_undo(buf)
end

return M
