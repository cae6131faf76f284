--- The highlight groups. Each is a default, so a colour scheme or the person can set it.
local api = vim.api

local M = {}

local LINKS = {
  HashlineAnchor = 'LineNr',
  HashlineFlash = 'DiffAdd',
  HashlineSign = 'DiagnosticInfo',
  HashlineConflictSign = 'DiagnosticWarn',
  HashlineLabel = 'Comment',
}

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

function M.define()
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
    api.nvim_set_hl(0, name, vim.tbl_extend('error', style, { default = true }))
  end
end

return M
