--- Decides whether Neovim asks before it writes over a file that has changed.
---
--- Neovim asks if the file's time is not the one that it noted at the last load or write. No
--- function sets that note, but a `:write` that a `BufWriteCmd` takes over renews it.
local api, uv = vim.api, vim.uv

local M = {}

--- A state of a file. A missing one has the size -1.
---@class hashline.Stamp
---@field size integer
---@field modified integer In Unix milliseconds, as the server gives it.
---@field mtime? { sec: integer, nsec: integer }
---@field ctime? { sec: integer, nsec: integer } No program can set this one back.

---@class hashline.Noted
---@field stamp hashline.Stamp The state whose time Neovim has noted.
---@field unchecked? boolean Whether the file in that state may hold text that the buffer lacks.

---@type table<integer, hashline.Noted>
local noted = {}

local group = api.nvim_create_augroup('hashline.timestamp', {})

---@param buf integer
---@return hashline.Stamp
function M.of(buf)
  local stat = uv.fs_stat(api.nvim_buf_get_name(buf))
  if not stat then
    return { size = -1, modified = 0 }
  end
  local modified = stat.mtime.sec * 1000 + math.floor(stat.mtime.nsec / 1e6)
  return { size = stat.size, modified = modified, mtime = stat.mtime, ctime = stat.ctime }
end

--- Whether a state is the one that the server means.
---@param stamp hashline.Stamp
---@param expected hashline.Stamp
---@return boolean
function M.matches(stamp, expected)
  return stamp.size == expected.size and stamp.modified == expected.modified
end

--- Records that Neovim has loaded or written the file.
---@param buf integer
---@param stamp? hashline.Stamp The present state if not given.
function M.note(buf, stamp)
  noted[buf] = { stamp = stamp or M.of(buf) }
end

--- Whether the file is as it was when the buffer last held all of it.
---@param buf integer
---@return boolean
function M.is_unchanged(buf)
  local known = noted[buf]
  return known ~= nil and not known.unchecked and vim.deep_equal(known.stamp, M.of(buf))
end

--- Whether the file is known to have changed since Neovim began to load it.
---@param buf integer
---@return boolean
function M.is_overtaken(buf)
  return noted[buf] ~= nil and not M.is_unchanged(buf)
end

--- Whether another program has created the file since the buffer was opened.
---@param buf integer
---@return boolean
function M.has_appeared(buf)
  return noted[buf] ~= nil and noted[buf].stamp.size < 0 and M.of(buf).size >= 0
end

--- Whether another plugin writes this buffer, and would do so during `renew`.
---@param buf integer
---@return boolean
local function has_own_writer(buf)
  local path = api.nvim_buf_get_name(buf)
  for _, autocmd in ipairs(api.nvim_get_autocmds({ event = 'BufWriteCmd' })) do
    local pattern = autocmd.pattern or ''
    local name = pattern:find('/') and path or vim.fs.basename(path)
    local applies = pattern == ('<buffer=%d>'):format(buf)
      or not autocmd.buflocal and vim.regex(vim.fn.glob2regpat(pattern)):match_str(name)
    if applies then
      return true
    end
  end
  return false
end

--- Has Neovim note the file's present time, and writes nothing.
---@param buf integer
---@param saved boolean Whether the buffer is to count as saved too.
---@return boolean renewed
local function renew(buf, saved)
  if has_own_writer(buf) then
    return false
  end
  -- The autocommand starts the write itself. So where autocommands are blocked or ignored, and
  -- `:write!` would reach the disk, there is no write.
  local started, renewed = false, false
  local autocmd = api.nvim_create_autocmd('BufWriteCmd', {
    group = group,
    buffer = buf,
    nested = true,
    callback = function()
      if started then
        renewed = true
        vim.bo[buf].modified = vim.bo[buf].modified and not saved
      else
        started = true
        vim.cmd('silent! keepalt lockmarks write!')
      end
    end,
  })
  api.nvim_buf_call(buf, function()
    api.nvim_exec_autocmds('BufWriteCmd', { group = group, buffer = buf, modeline = false })
  end)
  api.nvim_del_autocmd(autocmd)
  return renewed
end

--- Lets the next write go ahead unasked, if the file is in a state that the buffer holds all of.
---@param buf integer
---@param expected hashline.Stamp
---@param saved? boolean Whether the buffer is exactly that text, and is to count as saved.
---@return boolean accepted
function M.accept(buf, expected, saved)
  local stamp = M.of(buf)
  if not M.matches(stamp, expected) then
    return false
  elseif not saved and M.is_unchanged(buf) then
    return true
  elseif not renew(buf, saved == true) then
    return false
  end
  -- A write may have come in between.
  local present = M.of(buf)
  noted[buf] = { stamp = present, unchecked = not vim.deep_equal(stamp, present) }
  return not noted[buf].unchecked
end

--- Makes Neovim treat the file as the buffer's own, without vouching for its text. Neovim would
--- otherwise refuse to write a file that is new to it (E13), before the server can be asked.
---@param buf integer
function M.adopt(buf)
  renew(buf, false)
  noted[buf] = { stamp = M.of(buf), unchecked = true }
end

--- Makes sure that the next `:write` asks, where the file's time would not tell Neovim to.
---@param buf integer
---@param changed boolean Whether the file is known to hold text that the buffer lacks.
function M.doubt(buf, changed)
  local known, stamp = noted[buf], M.of(buf)
  local goes_unasked = known and stamp.mtime and vim.deep_equal(known.stamp.mtime, stamp.mtime)
  if goes_unasked and (changed or known.unchecked) then
    -- Two seconds are the coarsest step of any file system's clock.
    local time = math.max(os.time(), stamp.mtime.sec + 2)
    uv.fs_utime(api.nvim_buf_get_name(buf), time, time)
  end
end

api.nvim_create_autocmd('BufWipeout', {
  group = group,
  callback = function(event)
    noted[event.buf] = nil
  end,
})

return M
