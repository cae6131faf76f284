--- The highlight groups. What a colour scheme or the person has set stays.
local api = vim.api

local M = {}

local LINKS = {
  HashlineAnchor = 'LineNr',
  HashlineFlash = 'DiffAdd',
  HashlineSign = 'DiagnosticInfo',
  HashlineConflictSign = 'DiagnosticWarn',
  HashlineLabel = 'Comment',
}

--- The tints as we last defined them, to tell them from the person's own.
---@type table<string, table>
local defined = {}

local TINT = 0.15 -- How much of a colour goes into the background. Code must stay easy to read.

---@param group string
---@param part 'fg'|'bg'
---@return integer?
local function colour(group, part)
  return api.nvim_get_hl(0, { name = group, link = false })[part]
end

--- The background, with a little of a group's text colour in it.
---@param group string
---@return integer?
local function tint(group)
  local base = colour('Normal', 'bg') or (vim.o.background == 'dark' and 0 or 0xffffff)
  local added, mixed = colour(group, 'fg'), 0
  if not added then
    return
  end
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local from, to = math.floor(base / unit) % 256, math.floor(added / unit) % 256
    mixed = mixed + math.floor(from + (to - from) * TINT + 0.5) * unit
  end
  return mixed
end

local function define()
  for name, link in pairs(LINKS) do
    api.nvim_set_hl(0, name, { default = true, link = link })
  end
  -- The groups for diffs are too loud for lines that stay marked while the person works.
  local dim = colour('Comment', 'fg')
  for name, style in pairs({
    HashlineAdded = { bg = tint('Added') },
    HashlineRemoved = { bg = tint('Removed'), fg = dim, ctermfg = 'Red' },
    HashlineConflict = { bg = tint('DiagnosticWarn') },
    HashlineTheirs = { bg = tint('DiagnosticWarn'), fg = dim, ctermfg = 'Brown' },
  }) do
    local present = api.nvim_get_hl(0, { name = name })
    if vim.tbl_isempty(present) or vim.deep_equal(present, defined[name]) then
      api.nvim_set_hl(0, name, style)
      defined[name] = api.nvim_get_hl(0, { name = name })
    end
  end
end

--- Defines the groups, and again whenever the colours change.
function M.setup()
  define()
  local group = api.nvim_create_augroup('hashline.highlights', {})
  api.nvim_create_autocmd({ 'ColorScheme', 'VimEnter' }, { group = group, callback = define })
  api.nvim_create_autocmd('OptionSet', { group = group, pattern = 'background', callback = define })
end

return M
