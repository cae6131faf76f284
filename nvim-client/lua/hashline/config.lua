--- The options: defaults, `vim.g.hashline`, then each call of `setup`.
local message = require('hashline.message')

local M = {}

---@class hashline.Options
---@field cmd? string[] The command that starts the server.
---@field display? 'overlay'|'inlay' How anchors are drawn.
---@field visible? boolean Whether they are drawn.
---@field review? 'inline'|'signs'|'off' How pending hunks are drawn.
---@field flash? integer Milliseconds for which an agent's lines are highlighted.
---@field max_file_size? integer Larger buffers, in bytes, are left alone.
---@field filter? fun(buf: integer): boolean Returns false to leave a buffer alone.
---@field server? table<string, any> The server's own options.

M.options = {
  cmd = { 'hashline-ls', '--stdio' },
  display = 'overlay',
  visible = true,
  review = 'inline',
  flash = 800,
  max_file_size = 32 * 1024 * 1024,
  ---@type fun(buf: integer): boolean
  filter = function()
    return true
  end,
  server = vim.empty_dict(),
}

--- What was wrong with the options given, for the health report.
---@type string[]
M.problems = {}

---@param name string
---@param value any
---@return string? problem
local function check(name, value)
  local default = M.options[name]
  if default == nil then
    local names = vim.tbl_keys(M.options)
    table.sort(names)
    return ('there is no option `%s`; the options are %s'):format(name, table.concat(names, ', '))
  elseif name == 'cmd' and (type(value) ~= 'table' or type(value[1]) ~= 'string') then
    return "`cmd` must be a list, such as { 'hashline-ls', '--stdio' }"
  elseif name == 'display' and value ~= 'overlay' and value ~= 'inlay' then
    return "`display` must be 'overlay' or 'inlay'"
  elseif name == 'review' and value ~= 'inline' and value ~= 'signs' and value ~= 'off' then
    return "`review` must be 'inline', 'signs' or 'off'"
  elseif type(value) ~= type(default) then
    return ('`%s` must be a %s'):format(name, type(default))
  end
end

--- Takes the good options and reports the others.
---@param options hashline.Options
function M.merge(options)
  vim.validate('hashline options', options, 'table')
  for name, value in pairs(options) do
    local problem = check(name, value)
    if problem then
      table.insert(M.problems, problem)
      message.warn(problem)
    elseif name == 'server' then
      M.options.server = vim.tbl_extend('force', M.options.server, value)
    else
      M.options[name] = value
    end
  end
end

M.merge(vim.g.hashline or {})

return M
