-- Other programs write to a file while it has unsaved work.
local kit = require('kit')
local test, equal, contains, replace = kit.test, kit.equal, kit.contains, kit.replace

local TEXT = 'a\nb\nc\nd\n'

-- Opens a file, and types on its first line.
local function typed(options)
  local editor = kit.editing('a.txt', TEXT, options)
  editor:type('A mine<Esc>')
  return editor
end

local function merged(options)
  local editor = typed(options)
  editor:write('a.txt', 'a\nb\nc\ntheirs\n')
  editor:expect_lines({ 'a mine', 'b', 'c', 'theirs' })
  return editor
end

local function expect_question(editor, keys, answer)
  editor:keys(keys)
  kit.eventually('r?', function()
    return editor:mode().mode
  end)
  editor:type(answer .. '<CR>')
end

local function signal_server(editor, name)
  for _, pid in ipairs(vim.api.nvim_get_proc_children(editor.pid)) do
    vim.uv.kill(pid, name)
  end
end

test('a write arrives unasked as one undo step, with a notice', function()
  local editor = merged()
  equal(
    { true, 'a\nb\nc\ntheirs\n' },
    { editor:lua('return vim.bo.modified'), editor:disk('a.txt') }
  )
  editor:expect(1, 'return #messages')
  editor:type('u')
  equal({ 'a mine', 'b', 'c', 'd' }, editor:lines())
end)

test('a merge leaves a selection, a completion and the `.` command as they were', function()
  local editor = kit.editing('a.txt', 'alpha\nalpine\n\n1\n')
  local function write(text)
    editor:write('a.txt', 'alpha\nalpine\n\n' .. text .. '\n')
    editor:expect(text, 'return vim.fn.getline("$")')
    editor:expect(true, 'return require("hashline.timestamp").is_unchanged(vim.fn.bufnr())')
  end
  editor:type('A!<Esc>0vl')
  write('2')
  editor:type('yj.')
  editor:type('oal<C-n>')
  write('3')
  equal(1, editor:lua('return vim.fn.pumvisible()'))
  editor:type('<C-n> <C-r>0<Esc>')
  equal({ 'alpha!', 'alpine!', 'alpine al', '', '3' }, editor:lines())
end)

test('a file behind a link is merged into and saved, and the link stays', function()
  local editor = kit.start()
  editor:write('real.txt', TEXT)
  editor:shell('ln -s real.txt a.txt')
  editor:open('a.txt')
  editor:agent_apply('real.txt', replace(editor:agent_read('real.txt')[2], 'agent'))
  editor:type('A mine<Esc>')
  editor:shell('sed s/d/theirs/ real.txt > draft && mv draft real.txt')
  editor:expect_lines({ 'a mine', 'agent', 'c', 'theirs' })
  editor:type(':silent write<CR>')
  editor:expect_disk('real.txt', 'a mine\nagent\nc\ntheirs\n')
  equal('real.txt', vim.uv.fs_readlink(editor.root .. '/a.txt'))
end)

test('a merge keeps line endings, a byte order mark and the encoding', function()
  local editor = kit.start()
  for i, shape in ipairs({
    '%s\r\nb\r\n%s\r\n',
    '%s\nb\r\n%s',
    '\239\187\191%s\nb\n%s\n',
    '%s\nb\n%s\233\n',
  }) do
    local name = i .. '.txt'
    editor:open(name, shape:format('a', 'c'))
    editor:type(':setlocal nofixendofline<CR>A mine<Esc>')
    editor:write(name, shape:format('a', 'theirs'))
    editor:expect('theirs', 'return vim.fn.getline("$"):sub(1, 6)')
    editor:type(':silent write<CR>')
    editor:expect_disk(name, shape:format('a mine', 'theirs'))
  end
end)

test('a file that another plugin writes is not written twice', function()
  local editor = typed()
  editor:type(':let g:writes = 0 | autocmd BufWriteCmd *.txt let g:writes += 1<CR>')
  editor:write('a.txt', 'a\nb\nc\ntheirs\n')
  editor:expect_lines({ 'a mine', 'b', 'c', 'theirs' })
  editor:lua('vim.cmd("doautocmd BufWritePre a.txt")')
  equal({ 0, 'a\nb\nc\ntheirs\n' }, { editor:lua('return vim.g.writes'), editor:disk('a.txt') })
end)

test('no way of saving asks anything after a merge, and neither does :checktime', function()
  for _, keys in ipairs({
    ':write<CR>',
    ':checktime | update<CR>',
    ':doautocmd FocusGained | checktime<CR>:new<CR>:wall<CR>',
    ':split<CR>:wq<CR>',
    ':split<CR>ZZ',
    ':1,$write<CR>',
    ':write ./a.txt<CR>',
    'i<C-o>:write<CR><Esc>',
  }) do
    local editor = merged()
    editor:type(keys)
    editor:expect_disk('a.txt', 'a mine\nb\nc\ntheirs\n')
    equal(false, editor:mode().blocking, keys)
  end
end)

test('a save that runs no autocommands asks nothing after a merge or a patch', function()
  local editor =
    typed({ init = 'vim.cmd("autocmd InsertLeave * if @a == 1 | silent update | endif")' })
  local function expect_settled()
    editor:expect(true, 'return require("hashline.timestamp").is_unchanged(vim.fn.bufnr())')
  end
  editor:type(':let @a = 1<CR>A')
  editor:write('a.txt', 'a\nb\nc\ntheirs\n')
  editor:expect_lines({ 'a mine', 'b', 'c', 'theirs' })
  expect_settled()
  editor:type('!<Esc>')
  editor:expect_disk('a.txt', 'a mine!\nb\nc\ntheirs\n')

  editor:type('A!')
  editor:agent_apply('a.txt', replace(editor:agent_read('a.txt')[3], 'agent'))
  equal('a mine!\nb\nagent\ntheirs\n', editor:disk('a.txt'))
  expect_settled()
  editor:type('<Esc>')
  editor:expect_disk('a.txt', 'a mine!!\nb\nagent\ntheirs\n')
end)

test('a write a moment before the save is merged first, even if it keeps size and time', function()
  local editor = typed()
  editor:lua([[
    vim.cmd('silent write')
    vim.fn.setline(2, 'B')
    vim.fn.system('touch -r a.txt time; printf "a mine\\nb\\nc\\nD\\n" > a.txt; touch -r time a.txt')
    vim.cmd('silent write')]])
  equal('a mine\nB\nc\nD\n', editor:disk('a.txt'))
end)

test('a formatter runs once, and a save that it stops writes nothing', function()
  local editor = merged()
  editor:type(':autocmd BufWritePre * ++once throw "no"<CR>:try | write | catch | endtry<CR>')
  equal('a\nb\nc\ntheirs\n', editor:disk('a.txt'))
  editor:type(':autocmd BufWritePre * call append("$", "formatted")<CR>:silent write<CR>')
  editor:expect_disk('a.txt', 'a mine\nb\nc\ntheirs\nformatted\n')
end)

test('writing a copy or a range leaves the file and the buffer alone', function()
  local editor = merged()
  editor:type(':silent write copy | silent 1,2write part | silent write >> part<CR>')
  equal('a mine\nb\nc\ntheirs\n', editor:disk('copy'))
  equal('a mine\nb\na mine\nb\nc\ntheirs\n', editor:disk('part'))
  equal(
    { true, 'a\nb\nc\ntheirs\n' },
    { editor:lua('return vim.bo.modified'), editor:disk('a.txt') }
  )
end)

test('the question stays during a conflict, whatever the time of the file', function()
  for _, keeps_time in ipairs({ false, true }) do
    local editor = typed()
    local write = 'printf "A\\\\nb\\\\nc\\\\nD\\\\n" > a.txt'
    editor:shell(keeps_time and ('touch -r a.txt t; %s; touch -r t a.txt'):format(write) or write)
    editor:expect_lines({ 'a mine', 'b', 'c', 'D' })
    editor:type(':checktime<CR>')
    expect_question(editor, ':write<CR>', 'n')
    equal('A\nb\nc\nD\n', editor:disk('a.txt'))
    editor:type(':silent write!<CR>')
    editor:expect_disk('a.txt', 'a mine\nb\nc\nD\n')
  end
end)

test('with `merge` off, Neovim warns and asks as ever', function()
  for _, options in ipairs({
    'server = { merge = false }',
    'cmd = { "hashline-ls", "--merge=false" }',
  }) do
    local editor = typed({ init = ('vim.g.hashline = { %s }'):format(options) })
    editor:write('a.txt', 'a\nb\nc\ntheirs\n')
    expect_question(editor, ':checktime<CR>', 'o')
    contains(editor:lua('return vim.v.warningmsg'), 'W12')
    expect_question(editor, ':write<CR>', 'n')
    equal({ 'a mine', 'b', 'c', 'd' }, editor:lines())
  end
end)

test('with no server, Neovim warns as ever', function()
  local editor = typed()
  editor:lua('vim.lsp.get_clients()[1]:stop()')
  editor:expect(0, 'return #vim.lsp.get_clients()')
  editor:write('a.txt', 'a\nb\nc\ntheirs\n')
  expect_question(editor, ':checktime<CR>', 'o')
  contains(editor:lua('return vim.v.warningmsg'), 'W12')
end)

test('a server that hangs holds up no save for good, and the question stays', function()
  local editor = typed()
  signal_server(editor, 'sigstop')
  editor:type(':silent write<CR>')
  editor:expect_disk('a.txt', 'a mine\nb\nc\nd\n')
  editor:write('a.txt', 'theirs\n')
  expect_question(editor, 'A more<Esc>:write<CR>', 'n')
  equal('theirs\n', editor:disk('a.txt'))
  signal_server(editor, 'sigkill')
end)

test('a server that is killed comes back, and merges what it has missed', function()
  for _, name in ipairs({ 'sigterm', 'sigkill' }) do
    local editor = typed()
    editor:agent_read('a.txt')
    signal_server(editor, 'sigstop')
    editor:write('a.txt', 'a\nb\nc\ntheirs\n')
    signal_server(editor, name)
    signal_server(editor, 'sigcont')
    editor:expect(2, 'return (vim.lsp.get_clients()[1] or {}).id')
    editor:expect_lines({ 'a mine', 'b', 'c', 'theirs' })
    editor:type(':silent write<CR>')
    editor:expect_disk('a.txt', 'a mine\nb\nc\ntheirs\n')
  end
end)

test('a save right after a crash waits for the new server', function()
  local editor = merged()
  editor:lua([[
    vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], 'sigkill')
    vim.cmd('silent write')]])
  equal('a mine\nb\nc\ntheirs\n', editor:disk('a.txt'))
end)

test('a write during a half-typed command is merged after it', function()
  local editor = typed()
  editor:type(':2delete')
  editor:write('a.txt', 'top\n' .. TEXT)
  vim.wait(1500)
  editor:type('<CR>')
  editor:expect_lines({ 'top', 'a mine', 'c', 'd' })
end)

test('a buffer that is edited as soon as it is loaded takes merges too', function()
  local editor = kit.start()
  editor:write('a.txt', TEXT)
  editor:type(':silent edit a.txt | normal! A mine<CR>')
  kit.in_step(editor)
  editor:write('a.txt', 'a\nb\nc\ntheirs\n')
  editor:expect_lines({ 'a mine', 'b', 'c', 'theirs' })
end)

test('a file that is created under a new buffer is merged', function()
  local editor = kit.editing('a.txt')
  editor:type('imine<Esc>')
  editor:write('a.txt', 'mine\n')
  editor:agent_read('a.txt')
  editor:type('omore<Esc>:checktime<CR>:silent write<CR>')
  editor:expect_disk('a.txt', 'mine\nmore\n')
end)

test('a buffer follows its file to a new name, with its other servers', function()
  local editor = typed()
  kit.other_server(editor)
  editor:shell('mv a.txt "b %#.txt"')
  editor:expect('b %#.txt', 'return vim.fn.bufname()')
  equal(
    { 1, 2 },
    editor:lua(
      [[return { other.heard['textDocument/didClose'], other.heard['textDocument/didOpen'] }]]
    )
  )
  equal(1, editor:lua('return #vim.api.nvim_list_bufs()'))
  equal(TEXT, editor:disk('b %#.txt'))
  editor:write('b %#.txt', 'a\nb\nc\ntheirs\n')
  editor:type(':checktime<CR>:silent write<CR>')
  editor:expect_disk('b %#.txt', 'a mine\nb\nc\ntheirs\n')
  equal(nil, vim.uv.fs_stat(editor.root .. '/a.txt'))
end)

test('a deleted file is reported, and a save makes it again', function()
  local editor = typed()
  editor:shell('rm a.txt')
  editor:expect(1, 'return #messages')
  contains(editor:messages(), 'deleted')
  editor:type(':checktime<CR>:silent write<CR>')
  editor:expect_disk('a.txt', 'a mine\nb\nc\nd\n')
end)

test("an agent's patch reaches the disk without the person's work", function()
  local editor = typed()
  editor:agent_apply('a.txt', replace(editor:agent_read('a.txt')[4], 'agent'))
  equal('a\nb\nc\nagent\n', editor:disk('a.txt'))
  editor:type(':checktime<CR>:silent write<CR>')
  editor:expect_disk('a.txt', 'a mine\nb\nc\nagent\n')
end)

test('undoing everything after a merge leaves a buffer that differs from its file', function()
  local editor = merged()
  editor:type('uu')
  editor:agent_read('a.txt')
  equal({ 'a', 'b', 'c', 'd' }, editor:lines())
  editor:expect(true, 'return vim.bo.modified')
  editor:type('<C-r><C-r>')
  equal({ 'a mine', 'b', 'c', 'theirs' }, editor:lines())
end)

test('a reload is a change to the open document, and anchors outlive it', function()
  local editor = typed()
  local anchors = editor:agent_read('a.txt')
  editor:lua([[
    local rpc = vim.lsp.get_clients({ name = 'hashline' })[1].rpc
    local notify = rpc.notify
    _G.heard = {}
    rpc.notify = function(method, ...)
      heard[method] = true
      return notify(method, ...)
    end
    vim.fn.writefile({ 'top', 'a', 'b', 'c', 'd' }, 'a.txt')
    vim.cmd('silent edit!')]])
  editor:agent_apply('a.txt', replace(anchors[3], 'C'))
  equal('top\na\nb\nC\nd\n', editor:disk('a.txt'))
  equal(nil, editor:lua('return heard["textDocument/didClose"]'))
end)

test(
  'a saved buffer follows its file through every kind of text, and can be saved again',
  function()
    local editor = kit.editing('a.txt', TEXT)
    for _, bytes in ipairs({
      'a\nb',
      'a\nb\n',
      'a\r\nc\r\n',
      'a\r\nd\n',
      '',
      '\n',
      '\239\187\191a\n',
      'caf\233\n',
      'caf\195\169!\n',
      kit.numbered(30000),
      TEXT,
    }) do
      editor:write('a.txt', bytes)
      editor:agent_read('a.txt', '--limit=1')
      equal(false, editor:lua('return vim.bo.modified'))
      editor:type(':set nofixendofline | silent write<CR>')
      equal({ false, bytes }, { editor:mode().blocking, editor:disk('a.txt') })
    end
  end
)

test('a file that is being written again is not reloaded', function()
  local editor = kit.editing('a.txt', TEXT)
  equal(
    4,
    editor:lua([[
    local sync = vim.lsp.get_clients()[1].handlers['hashline/sync']
    local complete = require('hashline.timestamp').of(0)
    vim.fn.writefile({}, 'a.txt')
    sync(nil, { uri = vim.uri_from_bufnr(0), reload = true, file = complete })
    return vim.fn.line('$')]])
  )
end)

test('notices are one line of plain text, and wait for the command line', function()
  local editor =
    typed({ init = 'vim.notify = function(text) vim.api.nvim_echo({ { text } }, true, {}) end' })
  editor:type(':echo')
  editor:lua([[
    local notice = vim.lsp.get_clients({ name = 'hashline' })[1].handlers['hashline/notice']
    for i, kind in ipairs({ 'merged', 'conflict', 'merged' }) do
      notice(nil, { uri = 'file:///' .. i, kind = kind, message = i .. ' %s\n\27[1m' .. ('長'):rep(99) })
    end]])
  vim.wait(300)
  equal(':echo', editor:screen(24)[24])
  editor:type('<Esc>')
  kit.expect_row(editor, 24, '^hashline: 2 %%s %^%[%[1m長.*… %(%+2 more%)')
  equal(false, editor:mode().blocking)
end)

test('500 writes race with fast typing and saves, and nothing is lost', function()
  local count = 500
  local editor = kit.editing('a.txt', 'typed:\n\n' .. kit.numbered(count))
  editor:lua(
    'vim.keymap.set("i", "<F2>", "<Cmd>silent write | let g:saves += 1<CR>") vim.g.saves = 0'
  )
  editor:type('A')

  local keys, typist = {}, vim.uv.new_timer()
  local function press()
    if typist:is_active() then
      local key = #keys % 30 == 29 and '\n' or string.char(97 + #keys % 26)
      table.insert(keys, key)
      editor:keys(key == '\n' and '<CR>' or key)
    end
  end
  typist:start(0, 10, vim.schedule_wrap(press))
  local ok, problem = pcall(function()
    local saves = 0
    for i = 1, count do
      local text, found =
        editor:disk('a.txt'):gsub(('\nline %d\n'):format(i), ('\nwrite %d\n'):format(i))
      equal(1, found)
      editor:write(i % 2 == 0 and 'a.txt' or 'draft', text)
      os.rename(editor.root .. '/draft', editor.root .. '/a.txt')
      vim.wait(({ 0, 5, 20, 80 })[math.random(4)])
      if i % 7 == 0 or i == count then
        saves = saves + 1
        editor:keys('<F2>')
        editor:expect(saves, 'return vim.g.saves')
      end
    end
  end)
  typist:close()
  assert(ok, problem)
  editor:type('<Esc>:silent write<CR>')
  local writes = kit.numbered(count):gsub('line', 'write')
  editor:expect_disk('a.txt', 'typed:' .. table.concat(keys) .. '\n\n' .. writes)
  return ('%d writes among %d keystrokes'):format(count, #keys)
end)
