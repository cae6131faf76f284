local kit = require('kit')
local test, equal, contains, replace = kit.test, kit.equal, kit.contains, kit.replace

local function patch_line(editor, name, line, text, ...)
  return editor:agent_apply(name, replace(editor:agent_read(name)[line], text), ...)
end

local function modified(editor)
  return editor:lua('return vim.bo.modified')
end

test('a saved buffer is saved after a patch, with every other byte as it was', function()
  local editor = kit.start()
  for i, case in ipairs({
    { 'a\nb\nc\n', 'a\nnew\nc\n' },
    { 'a\r\nb\r\nc\r\n', 'a\r\nnew\r\nc\r\n' },
    { 'a\r\nb\r\nc\n', 'a\r\nnew\r\nc\n' },
    { 'a\nb', 'a\nnew' },
    { 'a\r\nb', 'a\r\nnew' },
    { 'a\rz\nb\n', 'a\rz\nnew\n' },
    { '\239\187\191a\nb\n', '\239\187\191a\nnew\n' },
    { 'caf\233\nb\n', 'caf\233\nnew\n' },
    { '😀\n😀b😀\n', '😀\nnew\n' },
  }) do
    local name = ('%d %%#|+[x] é.txt'):format(i)
    editor:open(name, case[1])
    equal('editor', patch_line(editor, name, 2, 'new').source)
    equal(case[2], editor:disk(name))
    equal({ false, true }, editor:lua('return { vim.bo.modified, vim.bo.fixendofline }'))
  end
end)

test('the ends of a file come out right', function()
  local editor = kit.start()
  local function append(...)
    local lines = { ... }
    return function()
      return { { op = 'insert_after', anchor = 'EOF', lines = lines } }
    end
  end
  local function delete(first, last)
    return function(anchors)
      return { { op = 'delete', anchor = anchors[first], ['end'] = anchors[last] } }
    end
  end
  for i, case in ipairs({
    { 'a\nb\n', append('c'), 'a\nb\nc\n' },
    { 'a\nb', append('c'), 'a\nb\nc' },
    { 'a\nb', append(''), 'a\nb\n\n' },
    { 'a\nb\r\n', append('c'), 'a\nb\r\nc\r\n' },
    { '', append('x'), 'x\n' },
    { 'a\nb\n', delete(2, 2), 'a\n' },
    { 'a\nb', delete(2, 2), 'a' },
    { 'a\nb\n', delete(1, 2), '' },
    { 'a\r\nb\r\n', delete(1, 2), '' },
    { 'a\nb\r\n', delete(1, 2), '' },
  }) do
    local name = i .. '.txt'
    editor:open(name, case[1])
    editor:agent_apply(name, case[2]((editor:agent_read(name))))
    equal(case[3], editor:disk(name), vim.inspect(case[1]))
  end
end)

test('a patch can add the final newline and take it away', function()
  for _, option in ipairs({ 'fixendofline', 'nofixendofline' }) do
    local editor = kit.editing('a.txt', 'a\nb', { init = ('vim.cmd("set %s")'):format(option) })
    for _, step in ipairs({ { 'b', 'b\n' }, { 'b\n', 'b' }, { 'b', 'c' }, { 'c', 'c\nd\n' } }) do
      editor:agent_read('a.txt')
      editor:agent_apply(
        'a.txt',
        { { op = 'replace_text', oldText = step[1], newText = step[2] } },
        '--save'
      )
      equal({ 'a\n' .. step[2], false }, { editor:disk('a.txt'), modified(editor) })
    end
  end
end)

test('a buffer is saved into a folder that does not exist yet', function()
  local editor = kit.editing('new/deep/a.txt')
  editor:agent_apply('new/deep/a.txt', { { op = 'insert_after', anchor = 'EOF', lines = { 'x' } } })
  equal('x\n', editor:disk('new/deep/a.txt'))
end)

test('a save that runs out of room leaves the file whole, and says so', function()
  -- Past this limit of 50 KB a write fails, as on a full disk.
  local wrapper = { 'sh', '-c', 'ulimit -f 100; exec "$@"', 'sh' }
  for _, options in ipairs({ 'writebackup', 'nowritebackup', 'backupcopy=yes' }) do
    local text = kit.numbered(2000)
    local editor = kit.editing('a.txt', text, { wrapper = wrapper, args = { '+set ' .. options } })
    editor:lua('vim.uv.new_signal():start("sigxfsz", function() end)')
    editor:lua('vim.fn.setline(1, ("x"):rep(100000))')
    local done = editor:agent({ 'apply', 'a.txt', '--save' })
    contains(done.stdout .. done.stderr, 'E514')
    equal({ text, true }, { editor:disk('a.txt'), modified(editor) })
    equal({ '.git', 'a.txt' }, vim.fn.readdir(editor.root))
    editor:lua('vim.fn.setline(1, "short")')
    editor:agent_apply('a.txt', nil, '--save')
    equal('short', editor:disk('a.txt'):sub(1, 5))
  end
end)

test("a final newline added by the person's :write stays", function()
  local editor = kit.editing('a.txt', 'a\nb')
  editor:type(':silent write<CR>')
  patch_line(editor, 'a.txt', 1, 'new')
  equal('new\nb\n', editor:disk('a.txt'))
end)

test('unsaved work is saved only on request', function()
  local editor = kit.editing('a.txt', 'a\nb\n')
  editor:type('Ax<Esc>')
  patch_line(editor, 'a.txt', 2, 'first')
  equal({ 'a\nfirst\n', true }, { editor:disk('a.txt'), modified(editor) })
  patch_line(editor, 'a.txt', 2, 'second', '--save')
  equal({ 'ax\nsecond\n', false }, { editor:disk('a.txt'), modified(editor) })
end)

test('a save runs no formatter, and other servers hear of it', function()
  local editor = kit.editing('a.txt', 'a\nb\n')
  kit.other_server(editor)
  editor:type(':autocmd BufWritePre,BufWritePost * call setline(1, "formatted")<CR>')
  patch_line(editor, 'a.txt', 2, 'new')
  equal({ 'a', 'new' }, editor:lines())
  equal('a\nnew\n', editor:disk('a.txt'))
  equal(1, editor:lua('return other.heard["textDocument/didSave"]'))
end)

test('a file changed on disk is not overwritten, but one only touched is', function()
  local editor = kit.editing('a.txt', 'a\nb\n')
  editor:type('Ax<Esc>')
  editor:write('a.txt', 'A\nB\n')
  contains(editor:agent({ 'apply', 'a.txt', '--save' }).stderr, 'E_NOT_SAVED')
  equal('A\nB\n', editor:disk('a.txt'))

  editor:write('a.txt', 'a\nb\n')
  vim.uv.fs_utime(editor.root .. '/a.txt', os.time() + 60, os.time() + 60)
  patch_line(editor, 'a.txt', 2, 'second', '--save')
  equal('ax\nsecond\n', editor:disk('a.txt'))
end)

test('the text that autocommands decode from a file is kept from agents', function()
  local editor =
    kit.start({ init = 'vim.cmd("au BufReadPost *.enc exe \'normal! g??\' | set nomodified")' })
  editor:write('a.enc', 'nop\n')
  editor:type(':silent edit a.enc<CR>ounsaved<Esc>')
  equal({ 'abc', 'unsaved' }, editor:lines())
  contains(select(2, editor:try('read')).message, 'autocommands decode')
  equal({ 'nop' }, kit.texts(select(2, editor:agent_read('a.enc')).text))
end)

test('a compressed file is written as ever', function()
  local editor = kit.editing('a.txt', 'a\n')
  editor:shell('echo packed | gzip > b.gz')
  editor:type(':silent edit b.gz<CR>Ax<Esc>:silent write<CR>Ay<Esc>:silent write<CR>')
  contains(select(2, editor:try('read')).message, 'autocommands decode')
  editor:lua('vim.v.errmsg = ""') -- Neovim's gzip plugin leaves one behind.
  editor:shell('test "$(gzip -dc b.gz)" = packedxy')
end)

test("text that the file's encoding cannot hold is not saved", function()
  local editor = kit.editing('a.txt', 'caf\233\nb\n')
  contains(patch_line(editor, 'a.txt', 2, '😀').text, 'latin1')
  equal('caf\233\nb\n', editor:disk('a.txt'))
  equal({ 'café', '😀' }, editor:lines())
end)

test('bytes that are not UTF-8 survive in the buffer', function()
  local editor = kit.start()
  editor:write('a.txt', 'a\255\254 z\nb\n')
  editor:type(':silent edit ++enc=utf-8 ++bad=keep a.txt | set noreadonly<CR>A!<Esc>')
  contains(editor:call('read').text, '|a?? z!')
  local anchors = editor:anchors()
  local _, err =
    editor:try('apply', { edits = { { op = 'move', anchor = anchors[1], to = 'EOF' } } })
  assert(err or editor:lines()[2] == 'a\255\254 z!', 'the move changed the bytes')
  editor:call('apply', { edits = replace(anchors[2], 'new') })
  editor:type(':silent write<CR>')
  editor:expect(false, 'return vim.bo.modified')
  contains(editor:disk('a.txt'), 'a\255\254 z!\n')
end)

test('a clean buffer is reloaded before a read, whatever the time and autoread say', function()
  local editor = kit.editing('a.txt', 'old\nend\n')
  local path = editor.root .. '/a.txt'
  for i, prepare in ipairs({ '', 'i', '<Esc>:set noautoread<CR>' }) do
    editor:type(prepare)
    editor:write('a.txt', 'v.' .. i .. '\nend\n')
    vim.uv.fs_utime(path, 1e9, 1e9)
    contains(select(2, editor:agent_read('a.txt')).text, '|v.' .. i)
    equal({ 'v.' .. i, 'end' }, editor:lines())
  end
  patch_line(editor, 'a.txt', 2, 'new')
  equal('v.3\nnew\n', editor:disk('a.txt'))
end)

test('a hidden buffer is reloaded, and unsaved work never', function()
  local editor = kit.editing('hidden.txt', 'old\n')
  editor:open('a.txt', 'old\n')
  editor:type('Ax<Esc>')
  editor:write('hidden.txt', 'from git\n')
  editor:write('a.txt', 'from git\n')
  contains(select(2, editor:agent_read('hidden.txt')).text, '|from git')
  equal({ 'from git' }, editor:lua('return vim.fn.getbufline("hidden.txt", 1, "$")'))
  contains(select(2, editor:agent_read('a.txt')).text, '|oldx')
  equal({ 'oldx' }, editor:lines())
end)

test('typing after a save is not taken for a change on disk', function()
  local editor = kit.editing('a.txt', 'a\nb\n')
  local function note()
    return select(2, editor:agent_read('a.txt')).note
  end
  editor:type('Ax<Esc>')
  local unsaved = note()
  editor:type(':silent write<CR>Ay<Esc>')
  equal(unsaved, note())
  patch_line(editor, 'a.txt', 2, 'new', '--save')
  editor:type('Az<Esc>')
  equal(unsaved, note())
end)

test('a clean buffer is reloaded before a grep and a patch', function()
  local editor = kit.editing('a.txt', 'old\nend\n')
  local anchors = editor:agent_read('a.txt')
  editor:write('a.txt', 'needle\nold\nend\n')
  contains(editor:agent({ 'grep', 'needle' }).stdout, '|needle')
  editor:write('a.txt', 'from git\nneedle\nold\nend\n')
  editor:agent_apply('a.txt', replace(anchors[2], 'new'))
  equal('from git\nneedle\nold\nnew\n', editor:disk('a.txt'))
  equal({ 'from git', 'needle', 'old', 'new' }, editor:lines())
end)

test('a buffer that cannot be reloaded just now takes no patch', function()
  local editor = kit.editing('a.txt', 'old\nend\n')
  local edits = replace(editor:agent_read('a.txt')[2], 'new')
  editor:type('q:')
  editor:write('a.txt', 'from git\nend\n')
  equal(1, editor:agent({ 'apply', 'a.txt' }, edits).code)
  equal('from git\nend\n', editor:disk('a.txt'))
  editor:type(':quit<CR>')
  editor:agent_apply('a.txt', edits)
  equal('from git\nnew\n', editor:disk('a.txt'))
end)

test('the `save` option is followed', function()
  local editor =
    kit.editing('a.txt', 'a\nb\n', { init = 'vim.g.hashline = { server = { save = "never" } }' })
  patch_line(editor, 'a.txt', 2, 'first')
  equal({ 'a\nb\n', true }, { editor:disk('a.txt'), modified(editor) })
  editor:lua('require("hashline").setup({ server = { save = "always" } })')
  editor:type('Ax<Esc>')
  patch_line(editor, 'a.txt', 2, 'second')
  equal({ 'ax\nsecond\n', false }, { editor:disk('a.txt'), modified(editor) })
end)

test('an anchor holds while the file is opened and closed', function()
  local editor = kit.editing('other.txt', 'x\n')
  editor:write('a.txt', 'a\nb\nc\n')
  local anchors = editor:agent_read('a.txt')
  editor:open('a.txt')
  editor:type('Otyped<Esc>')
  equal('editor', editor:agent_apply('a.txt', replace(anchors[1], 'A')).source)
  editor:type('ggOmore<Esc>:silent write | bdelete<CR>')
  kit.eventually('disk', function()
    return editor:call('read', { path = 'a.txt' }).source
  end)
  equal('disk', editor:agent_apply('a.txt', replace(anchors[3], 'C')).source)
  equal('more\ntyped\nA\nb\nC\n', editor:disk('a.txt'))
end)
