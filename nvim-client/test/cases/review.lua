local kit = require('kit')
local test, equal, contains, replace = kit.test, kit.equal, kit.contains, kit.replace

local QUIET = 'vim.g.hashline = { visible = false, flash = 0 }'
local NINE = vim.split(kit.numbered(9), '\n', { trimempty = true })

-- Nine lines with three hunks: a changed line, a removed one and two added ones.
local function patched(options)
  local editor = kit.editing('a.txt', kit.numbered(9), options or { init = QUIET })
  local anchors = editor:agent_read('a.txt')
  editor:agent_apply('a.txt', {
    why = 'tidy %{1} up',
    edits = {
      { op = 'replace', anchor = anchors[2], lines = { 'two' } },
      { op = 'delete', anchor = anchors[5] },
      { op = 'insert_after', anchor = anchors[8], lines = { 'new 1', 'new 2' } },
    },
  })
  return editor
end

local function expect_status(editor, status)
  editor:expect(status, 'return require("hashline").status()')
end

local function patch_closed_file(editor)
  editor:write('b.txt', 'one\ntwo\n')
  editor:agent_apply('b.txt', replace(editor:agent_read('b.txt')[2], 'TWO'))
end

test('shows signs, removed lines and the reason, and follows typing', function()
  local editor = patched()
  kit.expect_row(editor, 3, '^▎ two +.*: tidy %%{1} up$')
  local rows =
    { '  line 4', '  line 5', '▔ line 6', '  line 7', '  line 8', '▎ new 1', '▎ new 2' }
  equal({ '  line 1', '  line 2' }, editor:screen(2))
  equal(rows, vim.list_slice(editor:screen(11), 5))
  editor:type('8Gomine<Esc>')
  kit.expect_row(editor, 11, '^  mine$')
  kit.expect_row(editor, 12, '^▎ new 2$')
  expect_status(editor, '3 changes')
  editor:type('uu')
  editor:expect_screen(NINE)
  expect_status(editor, '')
end)

test("gives way to git's sign, and `review` chooses how much is drawn", function()
  local editor = patched()
  editor:lua([[vim.api.nvim_buf_set_extmark(0, vim.api.nvim_create_namespace('git'), 1, 0,
    { sign_text = '~', priority = 6 })
    require('hashline').setup({ review = 'signs' })]])
  editor:expect_screen({ '  line 1', '~ two', '  line 3', '  line 4', '▔ line 6' })
  editor:lua('require("hashline").setup({ review = "off" })')
  editor:expect_screen({ '  line 1', '~ two', '  line 3', '  line 4', '  line 6' })
end)

test('lines removed at either end of the file are shown, and can be reverted', function()
  local editor = kit.editing('a.txt', 'first\na\nb\nlast\n', { init = QUIET })
  local anchors = editor:agent_read('a.txt')
  editor:agent_apply('a.txt', {
    { op = 'delete', anchor = anchors[1] },
    { op = 'delete', anchor = anchors[4] },
  })
  kit.expect_row(editor, 1, '^  first$')
  kit.expect_row(editor, 4, '^  last$')
  editor:type('G:Hashline revert<CR>')
  editor:expect_lines({ 'a', 'b', 'last' })
  editor:type('gg:Hashline revert<CR>')
  editor:expect_lines({ 'first', 'a', 'b', 'last' })
end)

test('keeps and reverts the hunk at the cursor, and the author hears why', function()
  local editor = patched()
  editor:type('2G:Hashline keep<CR>')
  expect_status(editor, '2 changes')
  editor:type('5G:Hashline revert "five" | stays!<CR>')
  expect_status(editor, '1 change')
  equal({ 'line 1', 'two', 'line 3', 'line 4', 'line 5' }, vim.list_slice(editor:lines(), 1, 5))
  local reply = editor:agent({ 'read', 'a.txt' })
  contains(reply.stdout .. reply.stderr, '| stays!')
  editor:type('gg:Hashline revert<CR>')
  contains(editor:messages(), 'no change is pending here')
end)

test('takes a range, a selection or the file', function()
  for keys, status in pairs({
    [':1,5Hashline revert<CR>'] = '1 change, 1 change elsewhere',
    ['GVkk<Plug>(hashline-keep)'] = '2 changes, 1 change elsewhere',
    [':Hashline! keep<CR>'] = '1 change elsewhere',
    [':Hashline revert! no<CR>'] = '1 change elsewhere',
    ['<Plug>(hashline-revert-file)'] = '1 change elsewhere',
  }) do
    local editor = patched()
    patch_closed_file(editor)
    editor:type(keys)
    expect_status(editor, status)
  end
end)

test('works in the same breath as the patch, before anything is drawn', function()
  local editor = kit.editing('a.txt', kit.numbered(9))
  editor:lua(
    [[require('hashline').apply({ edits = ... })
      vim.cmd('call append(0, "mine") | Hashline next')
      vim.cmd('Hashline revert')]],
    replace(editor:anchors()[5], 'five')
  )
  equal({ 'mine', unpack(NINE) }, editor:lines())
end)

test('next and previous go through every file, and wrap around', function()
  local editor = patched()
  patch_closed_file(editor)
  for _, step in ipairs({
    { 'next', 'two' },
    { 'next', 'line 6' },
    { 'next', 'new 1' },
    { 'next', 'TWO' },
    { 'next', 'two' },
    { 'previous', 'TWO' },
    { 'previous', 'new 1' },
    { 'previous', 'line 6' },
  }) do
    editor:type(('<Plug>(hashline-%s)'):format(step[1]))
    editor:expect(step[2], 'return vim.fn.getline(".")')
  end
end)

test('the quickfix list has every hunk, and stays current', function()
  local editor = patched()
  patch_closed_file(editor)
  local places = [[return vim.tbl_map(function(item)
    return vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ':t') .. ':' .. item.lnum
  end, vim.fn.getqflist())]]
  editor:type(':Hashline changes<CR>')
  editor:expect({ 'a.txt:2', 'a.txt:5', 'a.txt:8', 'b.txt:2' }, places)
  contains(editor:lines()[1], 'tidy %{1} up')
  editor:type('j<CR>:Hashline revert<CR>')
  editor:expect({ 'a.txt:2', 'a.txt:9', 'b.txt:2' }, places)
end)

test('a change to a file that is not on screen gets a notice', function()
  local editor = patched()
  patch_closed_file(editor)
  editor:expect(1, 'return #messages')
  contains(editor:messages(), 'changed b.txt')
end)

test('a conflict shows the version on disk, to take or to drop', function()
  for command, line in pairs({ keep = 'theirs', revert = 'b mine' }) do
    local editor = kit.editing('a.txt', 'a\nb\nc\n', { init = QUIET })
    editor:type('jA mine<Esc>')
    editor:write('a.txt', 'a\ntheirs\nc\n')
    kit.expect_row(editor, 3, '^  On disk')
    equal({ '! b mine', '  theirs' }, { editor:screen(2)[2], editor:screen(4)[4] })
    expect_status(editor, '1 conflict')
    editor:type(':write<CR>n<CR>2G')
    editor:type((':Hashline %s<CR>:silent write<CR>'):format(command))
    editor:expect_disk('a.txt', ('a\n%s\nc\n'):format(line))
  end
end)

test('hunks are there again after the file is reopened, and after a restart', function()
  local editor = patched()
  for _, command in ipairs({ 'bwipeout | silent edit a.txt', 'Hashline restart', 'silent edit' }) do
    editor:type(':' .. command .. '<CR>')
    kit.expect_row(editor, 3, '^▎ two')
  end
end)

test('the diff has the text without the pending hunks', function()
  local editor = patched()
  editor:type(':Hashline diff<CR>')
  editor:expect(2, 'return vim.fn.tabpagenr()')
  equal(NINE, editor:lua('return vim.fn.getbufline(vim.fn.winbufnr(1), 1, "$")'))
  kit.expect_row(editor, 3, 'line 2 +│ +▎ two$')
  editor:type(':tabclose<CR>')
  equal(false, editor:lua('return vim.wo.diff'))
  kit.expect_row(editor, 3, '^▎ two')
end)

test('the API lists, keeps and reverts hunks', function()
  local editor = patched()
  local changes = editor:call('changes').changes
  equal(3, #changes)
  editor:call('keep', { ids = { changes[1].id } })
  equal(2, #editor:call('changes', { buf = 0 }).changes)
  editor:call('revert', { all = true })
  equal((kit.numbered(9):gsub('line 2', 'two')), editor:disk('a.txt'))
end)

test("the tints follow the background, and leave the person's own alone", function()
  local editor =
    patched({ init = 'vim.o.background = "dark" vim.cmd("hi HashlineRemoved guibg=#123456")' })
  local colour = 'return vim.api.nvim_get_hl(0, { name = ... }).bg'
  assert(editor:lua(colour, 'HashlineAdded') < 0x404040, 'not dark')
  editor:type(':set background=light<CR>')
  assert(editor:lua(colour, 'HashlineAdded') > 0xb00000, 'not light')
  equal(0x123456, editor:lua(colour, 'HashlineRemoved'))
end)
