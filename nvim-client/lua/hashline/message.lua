--- Messages for the person.
local M = {}

local PREFIX = 'hashline: '
local GATHER_MS = 100 -- Notices that come within this time are shown as one.

---@type { text: string, is_warning: boolean }[]
local notices = {}

---@param text string
function M.info(text)
  vim.notify(PREFIX .. text, vim.log.levels.INFO)
end

--- Refusals are routine, so they are warnings too: an error would abort a running macro.
---@param text string
function M.warn(text)
  vim.notify(PREFIX .. text, vim.log.levels.WARN)
end

--- A number with its noun, as in "1 line" and "2 lines".
---@param count integer
---@param noun string
---@return string
function M.counted(count, noun)
  return ('%d %s%s'):format(count, noun, count == 1 and '' or 's')
end

--- Neovim's own words in an error that a command has raised.
---@param problem any
---@return string
function M.of_error(problem)
  return tostring(problem):match('E%d+:[^\n]*') or tostring(problem)
end

--- Makes one printable line of a text, no wider than given.
---@param text string
---@param width integer
---@return string
function M.clip(text, width)
  local line = vim.fn.strtrans((text:gsub('[%z%s]+', ' ')))
  if vim.fn.strdisplaywidth(line) <= width then
    return line
  end
  line = vim.fn.strcharpart(line, 0, width)
  while line ~= '' and vim.fn.strdisplaywidth(line) >= width do
    line = vim.fn.strcharpart(line, 0, vim.fn.strchars(line) - 1)
  end
  return line .. '…'
end

--- Says something in one line. A longer message, or two in a row, would wait for Enter.
---@param text string
---@param is_warning? boolean
---@param suffix? string Kept when the text is cut.
function M.line(text, is_warning, suffix)
  suffix = suffix or ''
  vim.cmd.redraw()
  local say = is_warning and M.warn or M.info
  say(M.clip(text, vim.v.echospace - #PREFIX - #suffix) .. suffix)
end

local function show_notices()
  local mode = vim.fn.mode()
  if mode:find('[cr]') or vim.o.showmode and mode ~= 'n' and mode ~= 't' then
    -- It would overwrite the command line, or be overwritten by the name of the mode.
    vim.api.nvim_create_autocmd('ModeChanged', {
      once = true,
      callback = function()
        vim.defer_fn(show_notices, GATHER_MS)
      end,
    })
    return
  end
  local shown = notices[#notices]
  for _, notice in ipairs(notices) do
    shown = notice.is_warning and notice or shown
  end
  local others = #notices - 1
  notices = {}
  M.line(shown.text, shown.is_warning, others > 0 and (' (+%d more)'):format(others) or nil)
end

--- Tells of something that the person did not ask for, without interrupting them.
---@param text string
---@param is_warning? boolean
function M.notice(text, is_warning)
  if #notices == 0 then
    vim.defer_fn(show_notices, GATHER_MS)
  end
  notices = vim.tbl_filter(function(notice)
    return notice.text ~= text
  end, notices)
  table.insert(notices, { text = text, is_warning = is_warning == true })
end

return M
