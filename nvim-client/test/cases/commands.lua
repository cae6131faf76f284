local kit = require('kit')
local test, equal, contains = kit.test, kit.equal, kit.contains

-- A clipboard that is a variable.
local CLIPBOARD = [[
  vim.g.loaded_clipboard_provider = nil
  _G.clipboard = { { '' }, 'v' }
  local function copy(lines, kind) _G.clipboard = { lines, kind } end
  local function paste() return clipboard end
  vim.g.clipboard = { copy = { ['+'] = copy, ['*'] = copy }, paste = { ['+'] = paste, ['*'] = paste } }
]]

local function preview(editor, patch)
  editor:lua('vim.fn.setreg("+", ...)', patch)
  editor:type(':Hashline apply<CR>')
  editor:expect('diff', 'return vim.bo.filetype')
end

test('completes subcommands, and names them after a wrong one', function()
  local editor = kit.start()
  local complete = 'return vim.fn.getcompletion(..., "cmdline")'
  equal({ 'restart', 'revert' }, editor:lua(complete, 'Hashline! re'))
  equal({ 'copy' }, editor:lua(complete, '1Hashline co'))
  equal({}, editor:lua(complete, 'Hashline goto '))
  editor:type(':Hashline nonsense<CR>')
  contains(editor:messages(), 'apply, changes, copy')
end)

test('copies the selection with its anchors', function()
  local editor = kit.editing('a.txt', 'one\n100% two\n\nfour\n', { init = CLIPBOARD })
  local anchors = editor:anchors()
  editor:type('jVj:Hashline copy<CR>')
  editor:expect(('%s|100%% two\n%s|\n'):format(anchors[2], anchors[3]), 'return vim.fn.getreg("+")')
  editor:type('G:Hashline copy a<CR>')
  editor:expect(anchors[4] .. '|four\n', 'return vim.fn.getreg("a")')
end)

test('goes to an anchor whose line has moved, and not to a wrong one', function()
  local editor = kit.editing('a.txt', kit.numbered(50))
  local anchors = editor:anchors()
  editor:type('Onew<Esc>:Hashline goto ' .. anchors[40] .. '<CR>')
  editor:expect('line 40', 'return vim.fn.getline(".")')
  editor:type('dd<C-o>:Hashline goto ' .. anchors[40] .. '<CR>')
  editor:expect(1, 'return #messages')
  contains(editor:messages(), 'E_STALE_ANCHOR')
  equal('new', editor:lua('return vim.fn.getline(".")'))
end)

test('applies a patch from the clipboard after a preview, or does not', function()
  local editor = kit.editing('a.txt', 'one\ntwo\n', { init = CLIPBOARD })
  kit.expect_row(editor, 2, '2%l%l two')
  local anchor = editor:screen(2)[2]:match('2%l%l')
  local patch = ('@@ a.txt\n= %s..%s\n~TWO\n'):format(anchor, anchor)
  preview(editor, patch)
  contains(table.concat(editor:lines(), '\n'), '\n-two\n+TWO')
  editor:type('q')
  equal({ 'one', 'two' }, editor:lines())
  preview(editor, patch)
  editor:type('<CR>')
  editor:expect({ 'one', 'TWO' }, 'return vim.fn.getline(1, "$")')
  equal('', editor:messages())
end)

test('a copied anchor works in a patch after more typing', function()
  local editor = kit.editing('a.txt', 'one\ntwo\n', { init = CLIPBOARD })
  editor:type('G:Hashline copy<CR>')
  editor:expect(1, 'return #messages')
  local anchor = editor:lua('return vim.fn.getreg("+")'):match('2%l%l')
  editor:type('ggOzero<Esc>')
  preview(editor, vim.json.encode(kit.replace(anchor, 'TWO')))
  editor:type('<CR>')
  editor:expect({ 'zero', 'one', 'TWO' }, 'return vim.fn.getline(1, "$")')
end)

test('a buffer that changes during the preview refuses the patch', function()
  local editor = kit.editing('a.txt', 'one\ntwo\n', { init = CLIPBOARD })
  preview(editor, vim.json.encode(kit.replace(editor:anchors()[2], 'TWO')))
  editor:lua('vim.fn.setbufline("a.txt", 1, "changed")')
  editor:type('<CR>')
  editor:expect(1, 'return #messages')
  contains(editor:messages(), 'E_STALE_VERSION')
  equal({ 'changed', 'two' }, editor:lines())
end)

test('an empty or bad clipboard gets a message', function()
  local editor = kit.editing('a.txt', 'one\n')
  editor:type(':Hashline apply<CR>')
  contains(editor:messages(), 'holds no patch')
  editor:type('yy:Hashline apply<CR>')
  editor:expect(2, 'return #messages')
  contains(editor:messages(), 'E_INVALID_PATCH')
end)

test('the API greps unsaved text and calls back', function()
  local editor = kit.editing('a.txt', 'one\n')
  editor:write('b.txt', 'needle on disk\n')
  editor:type('oneedle unsaved<Esc>')
  editor:lua(
    'require("hashline").grep({ pattern = "needle" }, function(_, r) _G.found = r.text end)'
  )
  editor:expect(true, 'return found ~= nil')
  contains(editor:lua('return found'), 'needle unsaved')
  contains(editor:lua('return found'), 'needle on disk')
end)

test('the API reads a block, lists files, and patches many at once', function()
  local editor = kit.editing('a.go', 'package p\n\nfunc A() {\n\twrap()\n}\n\nfunc B() {}\n')
  editor:write('b.go', 'package p\n\nvar _ = wrap\n')
  editor:type('Go// wrap<Esc>4G^ve')
  local outline = editor:call('read', { outline = true }).text
  assert(outline:find('func B') and not outline:find('wrap%('), outline)
  local block = editor:call('read', { anchor = editor:anchors()[3] }).text
  equal({ 'func A() {', '\twrap()', '}' }, kit.texts(block))
  assert(editor:call('files').text:find('a%.go[^\n]*unsaved'), 'not marked')
  contains(editor:call('grep', { pattern = 'var', filesOnly = true }).text, 'b.go')

  local edits = { { op = 'replace_text', oldText = 'wrap', newText = 'fold', all = true } }
  editor:call('apply', { glob = '*.go', edits = edits, why = 'a better name' })
  equal({ '// fold', 'package p\n\nvar _ = fold\n' }, { editor:lines()[8], editor:disk('b.go') })
  editor:call('apply', { undo = true })
  equal({ '// wrap', 'package p\n\nvar _ = wrap\n' }, { editor:lines()[8], editor:disk('b.go') })
end)

test('the API looks up problems, in the workspace and in a buffer', function()
  local editor = kit.editing('a.txt', 'one\ntwo\n')
  editor:lua([[vim.diagnostic.set(vim.api.nvim_create_namespace('lint'), 0,
    { { lnum = 1, col = 0, message = 'too short' } })]])
  contains(editor:call('lookup', { what = 'problems' }).text, 'too short')
  contains(editor:call('lookup', { what = 'problems', buf = 0 }).text, 'too short')
end)

test('the server is told where the person is, also from a terminal beside the file', function()
  local editor = kit.editing('a.txt', 'one\né two\n\nfour\n')
  for _, case in ipairs({
    { 'jw', { 1, 3, 1, 3 } },
    { 'vb', { 1, 0, 1, 4 } },
    { '<Esc>Vjj', { 1, 0, 3, 4 } },
    { '<Esc>gg:new | terminal<CR>', { 0, 0, 0, 0 } },
  }) do
    editor:type(case[1])
    local answer = editor:lua('return vim.lsp.get_clients()[1].handlers["hashline/cursor"]()')
    local from, to = answer.selection.start, answer.selection['end']
    equal(case[2], { from.line, from.character, to.line, to.character }, case[1])
    contains(answer.uri, '/a.txt')
  end
end)

test('the example in the help works', function()
  local help = table.concat(vim.fn.readfile(require('editor').plugin .. '/doc/hashline.txt'), '\n')
  local editor = kit.editing('a.txt', 'one\ntwo\n')
  editor:lua(help:match('%*hashline%-example%*.->lua\n(.-)\n<'))
  equal({ '-- Checked.', 'one', 'two' }, editor:lines())
end)
