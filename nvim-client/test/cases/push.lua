local kit = require('kit')
local test, equal, contains, replace = kit.test, kit.equal, kit.contains, kit.replace

local function version(editor)
  return editor:call('read').version
end

-- Hands the plugin a push that puts a line at the top of each file, as the server would word it.
local function push(editor, files, deadline)
  local changes = {}
  for i, file in ipairs(files) do
    local start = { line = 0, character = 0 }
    changes[i] = {
      textDocument = { uri = vim.uri_from_fname(editor.root .. '/' .. file[1]), version = file[2] },
      edits = { { range = { start = start, ['end'] = start }, newText = 'pushed\n' } },
    }
  end
  return editor:lua(
    [[local handler = vim.lsp.get_clients({ name = 'hashline' })[1].handlers['workspace/applyEdit']
      local params, answer = ..., nil
      coroutine.wrap(function() answer = handler(nil, params) end)()
      vim.wait(30000, function() return answer ~= nil end, 1)
      return answer]],
    { edit = { documentChanges = changes }, deadline = deadline }
  )
end

test('an agent outside reads and patches unsaved text, and one undo takes it back', function()
  local editor = kit.editing('a.txt', 'one\ntwo\nthree\n')
  editor:type('Ounsaved<Esc>')
  local anchors, read = editor:agent_read('a.txt')
  contains(read.text, '|unsaved')
  editor:type('Olater<Esc>')
  local result = editor:agent_apply('a.txt', {
    { op = 'replace', anchor = anchors[2], lines = { 'ONE' } },
    { op = 'insert_after', anchor = anchors[4], lines = { 'four' } },
  })
  equal('editor', result.source)
  equal({ 'later', 'unsaved', 'ONE', 'two', 'three', 'four' }, editor:lines())
  equal('ONE\ntwo\nthree\nfour\n', editor:disk('a.txt'))
  equal('', editor:messages() .. editor:lua('return vim.fn.execute("messages")'))
  editor:type('u')
  equal({ 'later', 'unsaved', 'one', 'two', 'three' }, editor:lines())
end)

test('in Insert mode a patch is an undo step between two of typing', function()
  local editor = kit.editing('a.txt', 'one\ntwo\nthree\n')
  local anchors = editor:agent_read('a.txt')
  editor:type('GA before')
  editor:agent_apply('a.txt', replace(anchors[1], 'ONE', 'AND A HALF'))
  editor:type(' after<Esc>')
  equal({ 'ONE', 'AND A HALF', 'two', 'three before after' }, editor:lines())
  editor:type('u')
  equal({ 'ONE', 'AND A HALF', 'two', 'three before' }, editor:lines())
  editor:type('u')
  equal({ 'one', 'two', 'three before' }, editor:lines())
  editor:type('u')
  equal({ 'one', 'two', 'three' }, editor:lines())
end)

test('the cursor, the view, marks and a selection stay on their text', function()
  local editor = kit.editing('a.txt', kit.numbered(100))
  local anchors = editor:agent_read('a.txt')
  editor:type('50Gzzwma')
  local where =
    'return { vim.fn.getline("."), vim.fn.col("."), vim.fn.winline(), vim.fn.getline("\'a") }'
  local before = editor:lua(where)
  editor:agent_apply('a.txt', replace(anchors[3], 'a', 'b', 'c'))
  equal(before, editor:lua(where))

  editor:type('Vj')
  editor:agent_apply('a.txt', replace(anchors[10], 'd', 'e', 'f'))
  editor:agent_apply('a.txt', { { op = 'delete', anchor = anchors[20] } })
  editor:type('y')
  equal('line 50\nline 51\n', editor:lua('return vim.fn.getreg("")'))
end)

test('a selection in Select mode, and a block to the ends of its lines, stay too', function()
  local editor = kit.editing('a.txt', 'top\nmiddle\none two\nthree or four\nend\n')
  local anchors = editor:agent_read('a.txt')
  editor:type('3Gwve<C-g>')
  editor:agent_apply('a.txt', replace(anchors[1], 'a', 'b'))
  editor:type('2<Esc>0l<C-v>j$')
  editor:agent_apply('a.txt', replace(anchors[2], 'c', 'd'))
  editor:type('y')
  equal('ne 2\nhree or four', editor:lua('return vim.fn.getreg("")'))
end)

test('typing at the end of the file stays on its line when lines are appended', function()
  local editor = kit.editing('a.txt', 'one\n')
  editor:type('A be')
  editor:agent_apply('a.txt', { { op = 'insert_after', anchor = 'EOF', lines = { 'two' } } })
  editor:type('fore<Esc>')
  equal({ 'one before', 'two' }, editor:lines())
end)

test(
  'a patch that moves the line being completed ends the completion, and no text is lost',
  function()
    local editor = kit.editing('a.txt', 'top\nalpha\nalpine\nend\n')
    local anchors = editor:agent_read('a.txt')
    editor:type('Goal<C-n>')
    editor:expect(1, 'return vim.fn.pumvisible()')
    editor:agent_apply('a.txt', replace(anchors[4], 'END'))
    editor:type('<C-n>')
    equal({ 'top', 'alpha', 'alpine', 'END', 'alpine' }, editor:lines())
    editor:agent_apply('a.txt', replace(anchors[1], 'one', 'two'))
    equal(0, editor:lua('return vim.fn.pumvisible()'))
    editor:type('<C-n>! alph<C-n><Esc>')
    equal({ 'one', 'two', 'alpha', 'alpine', 'END', 'alpine! alpha' }, editor:lines())
  end
)

test('a patch waits for a half-typed command, which then acts on the right lines', function()
  local editor = kit.start()
  for i, case in ipairs({
    { 'd', 'w', { 'bb', 'cc dd' } },
    { 'd/b', '<CR>', { 'bb', 'cc dd' } },
    { '<C-v>jIx', 'y<Esc>', { 'xyaa bb', 'xycc dd' } },
    { '<C-v>jcx', 'y<Esc>', { 'xya bb', 'xyc dd' } },
  }) do
    local name = i .. '.txt'
    editor:open(name, 'top\nmiddle\naa bb\ncc dd\n')
    local edits = replace(editor:agent_read(name)[1], 'one', 'two')
    editor:type('3G' .. case[1])
    contains(push(editor, { { name, version(editor) } }).failureReason, 'middle of a command')
    local finish = editor:start_agent({ 'apply', name }, edits)
    editor:type(case[2])
    equal(0, finish().code)
    equal({ 'one', 'two', 'middle', unpack(case[3]) }, editor:lines())
  end
end)

test('a patch lands during the typing after an operator', function()
  local editor = kit.editing('a.txt', 'top\naa bb\n')
  local anchors = editor:agent_read('a.txt')
  editor:type('Gcwx')
  editor:agent_apply('a.txt', replace(anchors[1], 'one', 'two'))
  editor:type('y<Esc>')
  equal({ 'one', 'two', 'xy bb' }, editor:lines())
end)

test('changed lines flash, then stop', function()
  local editor =
    kit.editing('a.txt', kit.numbered(5), { init = 'vim.g.hashline = { flash = 300 }' })
  editor:lua([[
    function _G.flashes()
      local marks = vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('hashline.flash'), 0, -1, { details = true })
      return vim.tbl_map(function(mark) return { mark[2], mark[4].end_row, mark[4].hl_group } end, marks)
    end
    vim.api.nvim_set_decoration_provider(vim.api.nvim_create_namespace('watch'), {
      on_start = function() _G.drawn = drawn or flashes()[1] end,
    })]])
  editor:agent_apply('a.txt', replace(editor:agent_read('a.txt')[2], 'a', 'b'))
  editor:expect({ 1, 3, 'HashlineFlash' }, 'return drawn')
  editor:expect({}, 'return flashes()')
end)

test('any version but the present one is refused, and truthfully', function()
  local editor = kit.editing('a.txt', 'one\n')
  local unedited = version(editor)
  editor:type('Ax<Esc>')
  local present = version(editor)
  for _, wrong in ipairs({ unedited, 0, present + 1, vim.NIL }) do
    equal(false, push(editor, { { 'a.txt', wrong } }).applied)
  end
  equal(false, push(editor, { { 'a.txt' } }).applied)
  equal({ 'onex' }, editor:lines())
  equal({ applied = true }, push(editor, { { 'a.txt', present } }))
  equal({ 'pushed', 'onex' }, editor:lines())
end)

test('a version from before a reload is refused', function()
  local editor = kit.editing('a.txt', 'one\n')
  for _, command in ipairs({ 'edit!', 'checktime' }) do
    local before = version(editor)
    editor:write('a.txt', command .. '\n')
    editor:type(':silent ' .. command .. '<CR>')
    equal(false, push(editor, { { 'a.txt', before } }).applied)
    equal({ command }, editor:lines())
  end
end)

test('one stale or unloaded file refuses the whole push', function()
  local editor = kit.editing('b.txt', 'b\n')
  local stale = version(editor)
  editor:type('Ax<Esc>')
  editor:open('a.txt', 'a\n')
  editor:write('c.txt', 'c\n')
  for _, second in ipairs({ { 'b.txt', stale }, { 'c.txt', 0 } }) do
    equal(false, push(editor, { { 'a.txt', version(editor) }, second }).applied)
  end
  equal({ 'a' }, editor:lines())
  equal(0, editor:lua('return vim.fn.bufexists("c.txt")'))
end)

test('a push past its deadline is dropped', function()
  local editor = kit.editing('a.txt', 'one\n')
  local files = { { 'a.txt', version(editor) } }
  contains(push(editor, files, (os.time() - 1) * 1000).failureReason, 'deadline')
  equal({ 'one' }, editor:lines())
  equal(true, push(editor, files, (os.time() + 600) * 1000).applied)
end)

test('the agent is told why a read-only buffer takes no patch', function()
  local editor = kit.editing('a.txt', 'one\n')
  editor:type(':set nomodifiable<CR>')
  local done = editor:agent({ 'apply', 'a.txt' }, replace(editor:agent_read('a.txt')[1], 'x'))
  equal(1, done.code)
  contains(done.stdout .. done.stderr, 'read-only in Neovim')
  equal({ 'one' }, editor:lines())
  equal('one\n', editor:disk('a.txt'))
end)

test('no patch lands in the middle of a confirmed :substitute', function()
  local editor = kit.editing('a.txt', 'a\na\n')
  local files = { { 'a.txt', version(editor) } }
  editor:keys(':%s/a/b/c<CR>')
  kit.eventually('r?', function()
    return editor:mode().mode
  end)
  -- Where the prompt blocks, no push is handled until it is over.
  if not editor:mode().blocking then
    contains(push(editor, files).failureReason, 'prompt')
  end
  editor:type('yy')
  equal({ 'b', 'b' }, editor:lines())
end)

test('the preview of a :substitute is not shown to agents, and a patch waits for it', function()
  local editor = kit.editing('a.txt', 'top\naaa\n')
  editor:type(':%s/aaa/bbb')
  kit.expect_row(editor, 2, 'bbb')
  local anchors, read = editor:agent_read('a.txt')
  equal({ 'top', 'aaa' }, kit.texts(read.text))
  contains(push(editor, { { 'a.txt', read.version } }).failureReason, 'middle of a command')
  local finish = editor:start_agent({ 'apply', 'a.txt' }, replace(anchors[1], 'one', 'two'))
  editor:type('b<CR>')
  equal(0, finish().code)
  equal({ 'one', 'two', 'bbbb' }, editor:lines())
  kit.in_step(editor)
end)

test('a patch to two files lands in both, one of them hidden', function()
  local editor = kit.editing('a.txt', 'a\n')
  editor:open('b.txt', 'b\n')
  local patch = ('@@ a.txt\n+ %s\n~A\n@@ b.txt\n+ %s\n~B\n'):format(
    editor:call('read', { path = 'a.txt', anchors = true }).anchors[1],
    editor:anchors()[1]
  )
  editor:call('apply', { patch = patch })
  equal({ 'b', 'B' }, editor:lines())
  equal({ 'a\nA\n', 'b\nB\n' }, { editor:disk('a.txt'), editor:disk('b.txt') })
  editor:type(':buffer a.txt<CR>u')
  equal({ 'a' }, editor:lines())
end)

test('500 patches land while Enter is pressed 20 times a second above them', function()
  local count = 500
  -- Twins, so that a patch that is one line off still finds the text it expects.
  local editor = kit.editing('a.txt', 'top\n' .. ('twin\n'):rep(count * 4))
  local anchors = editor:agent_read('a.txt', '--limit', tostring(count * 4 + 1))
  editor:type('A')

  local presses, typist = 0, vim.uv.new_timer()
  local function press()
    if typist:is_active() then
      presses = presses + 1
      editor:keys('<CR>')
    end
  end
  typist:start(0, 50, vim.schedule_wrap(press))
  local refusals = {}
  -- Upwards, so that no reply shows another twin under the name of a later target.
  for i = count, 1, -1 do
    local done = editor:agent({ 'apply', 'a.txt' }, replace(anchors[i * 4 - 2], 'patch ' .. i))
    if done.code ~= 0 then
      table.insert(refusals, done.stdout .. done.stderr)
      break
    end
  end
  typist:close()
  editor:type('<Esc>')
  equal({}, refusals)

  local expected = { 'top' }
  for _ = 1, presses do
    table.insert(expected, '')
  end
  for i = 1, count do
    vim.list_extend(expected, { 'patch ' .. i, 'twin', 'twin', 'twin' })
  end
  equal(expected, editor:lines())
  kit.in_step(editor)
  return ('%d patches among %d presses of Enter'):format(count, presses)
end)
