-- The other language servers: real gopls, and a scripted one for what gopls does not do.
local kit = require('kit')

local test, equal, contains = kit.test, kit.equal, kit.contains

local GREET =
  'package p\n\nfunc Greet(name string) string {\n\treturn name\n}\n\nvar old int = "old"\n'
local ONE = 'package p\n\nfunc One() string {\n\treturn Greet("one")\n}\n'
local TWO = 'package p\n\nvar two = "é😀" + Greet("two")\n'

-- Runs the command line, and returns all that it printed and its exit status.
local function agent(editor, args, input)
  local done = editor:agent(args, input)
  return done.stdout .. done.stderr, done.code
end

local function patch(editor, name, edits)
  local reply, status = agent(editor, { 'apply', name }, edits)
  equal(0, status, reply)
  return reply
end

-- Adds the session's later replies to one, until they hold a text.
local function with_late(editor, reply, text)
  kit.eventually(true, function()
    reply = reply .. (reply:find(text, 1, true) and '' or agent(editor, { 'read', 'empty' }))
    return reply:find(text, 1, true) ~= nil or reply
  end)
  return reply
end

local function lacks(text, part)
  assert(not text:find(part, 1, true), ('did not expect %q in %q'):format(part, text))
end

local function buffers(editor)
  return editor:lua(
    [[return vim.tbl_map(function(info) return vim.fs.basename(info.name) end,
    vim.list_extend(vim.fn.getbufinfo({ buflisted = 1 }), vim.fn.getbufinfo({ bufloaded = 1 })))]]
  )
end

-- Starts Neovim on a Go module with one file open, and waits until gopls has checked it.
local function with_gopls(name, files)
  assert(vim.fn.executable('gopls') == 1, 'gopls is not on PATH')
  local editor = kit.start({
    init = [[vim.lsp.config('gopls', { cmd = { 'gopls' }, filetypes = { 'go' }, root_markers = { 'go.mod' } })
      vim.lsp.enable('gopls')]],
  })
  local module = {
    ['go.mod'] = 'module p\n\ngo 1.21\n',
    ['greet.go'] = GREET,
    ['one.go'] = ONE,
    ['two.go'] = TWO,
    empty = '',
  }
  for file, text in pairs(vim.tbl_extend('force', module, files or {})) do
    editor:write(file, text)
  end
  editor:open(name)
  editor:expect(true, 'return #vim.diagnostic.get() > 0')
  return editor
end

local function rename(anchor, old, new)
  return { { op = 'rename_symbol', anchor = anchor, oldText = old, newText = new } }
end

for _, open in ipairs({ 'greet.go', 'one.go' }) do
  test('gopls: a patch hears of the callers that it broke, with ' .. open .. ' open', function()
    local editor = with_gopls(open)
    local before = buffers(editor)
    local header = editor:agent_read('greet.go')[3]
    local reply = patch(
      editor,
      'greet.go',
      kit.replace(header, '// Moved.', 'func Greet(name string, n int) string {')
    )
    reply = with_late(editor, with_late(editor, reply, '\none.go\n'), '\ntwo.go\n')
    contains(reply, 'not enough arguments')
    lacks(reply, 'cannot use "old"')

    -- The row is enough for the next patch, and what has been told is not told again.
    local anchor = reply:match('\none%.go\n(%d+%l%l)|')
    reply = patch(editor, 'one.go', kit.replace(anchor, '\treturn Greet("one", 1)'))
    lacks(reply, 'not enough arguments')
    equal(before, buffers(editor))
  end)
end

test('gopls: references and a rename reach three files, one of them unsaved', function()
  local editor = with_gopls(
    'one.go',
    { ['greet.go'] = GREET:gsub('var old.*', ''), ['one.go'] = ONE .. 'func f() { _ = len(1) }\n' }
  )
  editor:type('Gccvar mine = Greet("mine")<Esc>')
  editor:expect(0, 'return #vim.diagnostic.get()')
  local before, anchor = buffers(editor), editor:agent_read('two.go')[3]

  local found =
    agent(editor, { 'lookup', 'references', 'two.go', '--anchor', anchor, '--name', 'Greet' })
  equal({
    'func Greet(name string) string {',
    '\treturn Greet("one")',
    'var mine = Greet("mine")',
    'var two = "é😀" + Greet("two")',
  }, kit.texts(found), found)
  found = agent(editor, { 'lookup', 'definition', 'two.go', '--anchor', anchor, '--name', 'Greet' })
  equal({ 'func Greet(name string) string {' }, kit.texts(found), found)

  local refusal, status = agent(editor, { 'apply', 'two.go' }, rename(anchor, 'Greet', 'One'))
  contains(refusal, 'E_CANNOT_RENAME')
  equal({ 1, TWO }, { status, editor:disk('two.go') })

  contains(patch(editor, 'two.go', rename(anchor, 'Greet', 'Welcome')), 'on 4 lines in 3 files')
  equal((TWO:gsub('Greet', 'Welcome')), editor:disk('two.go'))
  contains(editor:disk('greet.go'), 'func Welcome(')
  equal('var mine = Welcome("mine")', editor:lines()[6])
  lacks(editor:disk('one.go'), 'mine')
  equal(before, buffers(editor))
  equal(4, #vim.json.decode(editor:agent({ 'changes', '--json' }).stdout).changes)
end)

test('gopls: a rename is made for the text on disk, which gopls had not seen', function()
  local editor = with_gopls(
    'one.go',
    { ['greet.go'] = GREET:gsub('var old.*', ''), ['one.go'] = ONE .. 'func f() { _ = len(1) }\n' }
  )
  editor:type('Gdd')
  editor:expect(0, 'return #vim.diagnostic.get()')
  local moved = TWO:gsub('var', '// From the shell.\nvar')
  editor:write('two.go', moved)
  patch(editor, 'one.go', rename(editor:agent_read('one.go')[4], 'Greet', 'Welcome'))
  equal((moved:gsub('Greet', 'Welcome')), editor:disk('two.go'))
end)

-- Attaches a server that objects to lines with BAD in the files that it is shown, and gives `_G.answer` to any request.
local function with_linter(files)
  local editor = kit.editing('a.txt', 'one\nBAD old\nthree\nfour\nfive\nsix\n')
  for name, text in pairs(vim.tbl_extend('force', { empty = '' }, files or {})) do
    editor:write(name, text)
  end
  editor:lua([[
    _G.delay, _G.shown = 0, {}
    vim.lsp.start({ name = 'linter', root_dir = vim.fn.getcwd(), cmd = function(dispatchers)
      local capabilities = { textDocumentSync = 1, referencesProvider = true, renameProvider = true }
      return {
        request = function(method, _, callback)
          callback(nil, method == 'initialize' and { capabilities = capabilities } or _G.answer)
          return true, 1
        end,
        notify = function(method, params)
          local document = params and params.textDocument
          local text = document and (document.text or params.contentChanges and params.contentChanges[1].text)
          if method == 'textDocument/didOpen' or method == 'textDocument/didClose' then
            table.insert(shown, method:match('did(.*)') .. ' ' .. vim.fs.basename(document.uri))
          end
          local found = {}
          for number, line in ipairs(vim.split(text or '', '\n')) do
            local at = { line = number - 1, character = 0 }
            found[#found + 1] = line:find('BAD') and { range = { start = at, ['end'] = at }, message = 'dislikes ' .. line } or nil
          end
          if text then
            vim.defer_fn(function()
              dispatchers.notification('textDocument/publishDiagnostics', { uri = document.uri, diagnostics = found })
            end, _G.delay)
          end
          return true
        end,
        is_closing = function() return false end,
        terminate = function() dispatchers.on_exit(0, 0) end,
      }
    end })]])
  editor:expect(1, 'return #vim.diagnostic.get()')
  return editor
end

test('a slow server is not waited for, and the line being typed is not blamed', function()
  local editor = with_linter()
  editor:lua('_G.delay = 2000')
  local anchors = editor:agent_read('a.txt')
  editor:type('GA BAD typed')
  local reply = patch(editor, 'a.txt', kit.replace(anchors[1], 'first', 'BAD new'))
  contains(reply, 'Not checked')
  reply = with_late(editor, reply, 'dislikes BAD new')
  editor:expect(3, 'return #vim.diagnostic.get()')
  reply = reply .. agent(editor, { 'read', 'empty' })
  equal(1, select(2, reply:gsub('dislikes', '')), reply)
end)

test('a closed file is lent until the person opens it, and its old problems are not new', function()
  local editor = with_linter({ ['b.txt'] = 'BAD before\nfine\n' })
  contains(agent(editor, { 'lookup', 'problems', 'b.txt' }), 'dislikes BAD before')
  local reply =
    patch(editor, 'b.txt', { { op = 'insert_after', anchor = 'BOF', lines = { 'BAD new' } } })
  lacks(with_late(editor, reply, 'dislikes BAD new'), 'dislikes BAD before')
  editor:open('b.txt')
  equal('Close b.txt', editor:lua('return shown[#shown]'))
end)

test('answers stay inside the workspace and out of secrets', function()
  local editor = with_linter({ ['.env'] = 'one=hidden\n', ['../outside'] = 'one hidden\n' })
  local anchor = editor:agent_read('a.txt')[1]
  local range = { start = { line = 0, character = 0 }, ['end'] = { line = 0, character = 3 } }
  local places = {}
  for i, path in ipairs({
    editor.root .. '/a.txt',
    editor.root .. '/.env',
    editor.home .. '/outside',
  }) do
    places[i] = { uri = vim.uri_from_fname(path), range = range }
  end
  editor:lua('_G.answer = ...', places)
  local found =
    agent(editor, { 'lookup', 'references', 'a.txt', '--anchor', anchor, '--name', 'one' })
  equal({ 'one' }, kit.texts(found), found)
  contains(found, 'Left out: 2')

  for i = 2, 3 do
    local edit = { { range = range, newText = 'uno' } }
    editor:lua('_G.answer = ...', { changes = { [places[1].uri] = edit, [places[i].uri] = edit } })
    contains(agent(editor, { 'apply', 'a.txt' }, rename(anchor, 'one', 'uno')), 'E_CANNOT_RENAME')
  end
  equal({ 'one', 'one=hidden\n' }, { editor:lines()[1], editor:disk('.env') })

  editor:lua([[vim.diagnostic.set(vim.api.nvim_create_namespace('other'), vim.fn.bufadd('.env'),
    { { lnum = 0, col = 0, end_lnum = 0, end_col = 0, message = 'hidden' } })]])
  found = agent(editor, { 'lookup', 'problems' })
  contains(found, 'dislikes BAD old')
  lacks(found, 'hidden')
end)

test('with no server a patch says nothing of problems, and a lookup points to search', function()
  local editor = kit.editing('a.txt', 'one\n')
  local anchor = editor:agent_read('a.txt')[1]
  local refusal =
    agent(editor, { 'lookup', 'references', 'a.txt', '--anchor', anchor, '--name', 'one' })
  contains(refusal, 'E_NO_LANGUAGE_SERVER')
  contains(refusal, 'grep')
  lacks(patch(editor, 'a.txt', kit.replace(anchor, 'BAD')), 'problems')
end)

test('with no editor a lookup and a rename point to search', function()
  local editor = with_linter({ ['b.txt'] = 'one\n' })
  editor.env.HASHLINE_STATE_DIR = editor.home .. '/elsewhere'
  local anchor = editor:agent_read('b.txt')[1]
  contains(agent(editor, { 'lookup', 'problems' }), 'E_NO_LANGUAGE_SERVER: No editor')
  contains(agent(editor, { 'apply', 'b.txt' }, rename(anchor, 'one', 'uno')), 'grep')
end)

test('a suspended editor does not stop a patch to a closed file', function()
  local editor = with_linter({ ['b.txt'] = 'one\n', ['c.txt'] = 'one\n' })
  local insert = { { op = 'insert_after', anchor = 'BOF', lines = { 'BAD' } } }
  vim.uv.kill(editor.pid, 'sigstop')
  local checked = agent(editor, { 'apply', 'b.txt' }, insert)
  local unchecked = agent(editor, { 'apply', 'c.txt', '--diagnostics=false' }, insert)
  vim.uv.kill(editor.pid, 'sigcont')
  contains(checked, 'Not checked')
  lacks(unchecked, 'Not checked')
  equal({ 'BAD\none\n', 'BAD\none\n' }, { editor:disk('b.txt'), editor:disk('c.txt') })
end)

test('gopls renames uses that were written behind its back', function()
  local editor = with_gopls('one.go', {
    ['greet.go'] = GREET:gsub('var old.*', ''),
    ['one.go'] = ONE .. 'func f() { _ = len(1) }\n',
  })
  editor:type('Gdd')
  editor:expect(0, 'return #vim.diagnostic.get()')
  editor:write('two.go', TWO .. 'var three = Greet("3")\n')
  editor:write('four.go', 'package p\n\nvar four = Greet("4")\n')
  patch(editor, 'one.go', rename(editor:agent_read('one.go')[4], 'Greet', 'Welcome'))
  equal(nil, (editor:disk('two.go') .. editor:disk('four.go')):find('Greet'))
end)
