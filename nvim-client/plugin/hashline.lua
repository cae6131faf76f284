if vim.g.loaded_hashline then
  return
end
vim.g.loaded_hashline = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('hashline: Neovim 0.11 or later is needed', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Hashline', function(command)
  require('hashline.commands').run(command)
end, {
  desc = 'Anchors for coding agents, and review of their changes',
  nargs = '*',
  range = true,
  bang = true,
  complete = function(lead, line, column)
    return require('hashline.commands').complete(lead, line:sub(1, column))
  end,
})

for _, name in ipairs({ 'changes', 'next', 'previous', 'keep', 'revert', 'diff' }) do
  vim.keymap.set('n', ('<Plug>(hashline-%s)'):format(name), ('<Cmd>Hashline %s<CR>'):format(name))
end
for _, name in ipairs({ 'keep', 'revert' }) do
  local plug = '<Plug>(hashline-' .. name
  vim.keymap.set('x', plug .. ')', (':Hashline %s<CR>'):format(name), { silent = true })
  vim.keymap.set('n', plug .. '-file)', ('<Cmd>Hashline! %s<CR>'):format(name))
end

-- The last two are how a buffer gets a name, or another one.
local events = { 'BufReadPre', 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost' }
vim.api.nvim_create_autocmd(events, {
  group = vim.api.nvim_create_augroup('hashline', {}),
  callback = function(event)
    require('hashline.attach').on_event(event)
  end,
})

-- A plugin manager may load this after files were opened.
for _, buf in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) ~= '' then
    vim.schedule(function()
      require('hashline.attach').buffer(buf)
    end)
  end
end
