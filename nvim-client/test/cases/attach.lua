local kit = require('kit')
local test, equal, contains = kit.test, kit.equal, kit.contains

local function server_id(editor)
  return editor:lua([[
    -- After a restart, the old client stays on the list until its server has ended.
    for _, client in ipairs(vim.lsp.get_clients({ name = 'hashline' })) do
      if not client:is_stopped() then
        return client.id
      end
    end
    return 0]])
end

local function health(editor)
  editor:lua('vim.cmd("silent checkhealth hashline")')
  editor:expect('checkhealth', 'return vim.bo.filetype')
  return table.concat(editor:lines(), '\n')
end

test('attaches with no setup to a new file that has no filetype', function()
  local editor = kit.start({ args = { 'NOTES' } })
  editor:type('ihello<Esc>')
  kit.expect_row(editor, 1, '^ +1%l%l hello$')
  contains(select(2, editor:agent_read('NOTES')).text, '|hello')
  equal('', editor:messages())
end)

test('loads nothing until there is a file, and attaches when a buffer is named', function()
  local editor = kit.start()
  editor:type('ihello<Esc>')
  equal(nil, editor:lua('return package.loaded["hashline.attach"]'))
  contains(select(2, editor:try('read')).message, 'not a file')
  editor:type(':write named.txt<CR>oworld<Esc>')
  kit.in_step(editor)
end)

test('attaches to open files when it is loaded late', function()
  local editor = kit.start({ plugin = false, args = { 'a.txt' } })
  editor:type('ihello<Esc>')
  editor:lua(
    'vim.opt.runtimepath:prepend(...) vim.cmd.runtime("plugin/hashline.lua")',
    require('editor').plugin
  )
  kit.expect_row(editor, 1, '^ +1%l%l hello$')
end)

test('leaves help, binary, large and filtered buffers alone', function()
  local editor = kit.editing('a.txt', 'text\n', {
    init = [[vim.g.hashline = {
      max_file_size = 100,
      filter = function(buf) return not vim.api.nvim_buf_get_name(buf):find('secret') end,
    }]],
  })
  editor:write('binary', 'a\0b\n')
  editor:write('large', kit.numbered(100))
  editor:write('secret', 'text\n')
  for command, reason in pairs({
    ['edit binary'] = 'it is binary',
    ['edit large'] = 'max_file_size',
    ['edit secret'] = 'filter',
    ['tab help'] = 'not a file',
  }) do
    editor:type(':tabnew | silent ' .. command .. '<CR>')
    contains(select(2, editor:try('read')).message, reason)
    editor:expect('', 'return vim.wo.statuscolumn')
  end
end)

test('a missing server gets one message that says what to do', function()
  local editor = kit.start({ init = 'vim.g.hashline = { cmd = { "./no-such-server" } }' })
  editor:type(':edit a.txt<CR>')
  editor:type(':edit b.txt<CR>')
  contains(select(2, editor:try('read')).message, 'cannot run `./no-such-server`')
  equal(1, editor:lua('return #messages'))
  contains(editor:messages(), 'hashline-cmd')
  equal('', editor:lua('return vim.wo.statuscolumn'))
  contains(health(editor), 'cannot run `./no-such-server`')

  editor:lua('require("hashline").setup({ cmd = { "hashline-ls" } })')
  editor:open('c.txt', 'mended\n')
  kit.in_step(editor)
end)

test('bad options are named and the good ones taken', function()
  local editor = kit.editing('a.txt', 'a\n', {
    init = 'vim.g.hashline = { dispaly = 1, display = "x", flash = "1", server = { scheme = "window" } }',
  })
  contains(editor:messages(), 'no option `dispaly`')
  contains(editor:messages(), "'overlay' or 'inlay'")
  contains(editor:messages(), '`flash` must be a number')
  contains(editor:anchors()[1], '1#')
end)

test('a bad server option is named with the allowed values, at the start and later', function()
  local editor = kit.start({ init = 'vim.g.hashline = { server = { scheme = "nonsense" } }' })
  editor:type(':edit a.txt<CR>')
  contains(select(2, editor:try('read')).message, 'compact, bigram')
  editor:type(':edit b.txt<CR>')
  contains(select(2, editor:try('read')).message, 'compact, bigram')
  equal(1, editor:lua('return #messages'))
  contains(editor:messages(), 'compact, bigram')
  editor:expect(0, 'return #vim.api.nvim_get_proc_children(vim.fn.getpid())')
  contains(health(editor), 'compact, bigram')

  editor:lua('require("hashline").setup({ server = { scheme = "compact" } })')
  editor:open('c.txt', 'mended\n')
  editor:lua('require("hashline").setup({ server = { save = "sometimes" } })')
  editor:expect(2, 'return #messages')
  contains(editor:messages(), 'clean, always, never')
  kit.in_step(editor)
end)

test("the server's `secrets` option is passed on, at the start and later", function()
  local init = 'vim.g.hashline = { server = { secrets = { "*.txt" }, diagnostics = false } }'
  local editor = kit.editing('a.md', 'a\n', { init = init })
  editor:write('b.txt', 'b\n')
  editor:type(':silent edit b.txt<CR>')
  editor:call('read', { path = 'a.md' })
  contains(editor:agent({ 'read', 'b.txt' }).stderr, 'E_SECRET')
  editor:lua('require("hashline").setup({ server = { secrets = {} } })')
  kit.eventually(0, function()
    return editor:agent({ 'read', 'b.txt' }).code
  end)
end)

test('one server takes files of two projects', function()
  local editor = kit.editing('a.txt', 'a\n')
  local first = server_id(editor)
  vim.fn.mkdir(editor.home .. '/second/.git', 'p')
  editor:open('../second/b.txt', 'b\n')
  editor:type('Aunsaved<Esc>')
  kit.in_step(editor)
  equal(first, server_id(editor))
  editor.root = editor.home .. '/second'
  contains(select(2, editor:agent_read('b.txt')).text, '|bunsaved')
end)

test('unsaved text reaches a restarted server, and one that crashed', function()
  local editor = kit.editing('a.txt', 'a\n')
  local first = server_id(editor)
  editor:type('Ab<Esc>:Hashline restart<CR>')
  kit.in_step(editor)
  local second = server_id(editor)
  assert(second > first, 'the server is the same')

  editor:lua([[
    local function signal(name)
      for _, pid in ipairs(vim.api.nvim_get_proc_children(vim.fn.getpid())) do
        vim.uv.kill(pid, name)
      end
    end
    signal('sigstop')
    require('hashline').read({}, function(err) _G.unanswered = err.message end)
    signal('sigkill')]])
  editor:expect('the server stopped before it answered', 'return unanswered')
  kit.eventually(true, function()
    return server_id(editor) > second
  end)
  editor:type('Ac<Esc>')
  kit.in_step(editor)
  editor:agent_apply('a.txt', kit.replace(editor:agent_read('a.txt')[1], 'patched'))
  equal({ 'patched' }, editor:lines())
end)

test('a server that cannot start is given up', function()
  local editor = kit.start({ init = 'vim.g.hashline = { cmd = { "hashline-ls", "--nonsense" } }' })
  editor:type(':edit a.txt<CR>')
  kit.eventually(true, function()
    return editor:messages():find('keeps stopping') ~= nil
  end)
  contains(health(editor), 'The server is not running')
end)

test('the health report is clean, and the help has its tags', function()
  local editor = kit.editing('a.txt', 'a\n')
  local report = health(editor)
  contains(report, 'OK hashline-ls ')
  contains(report, 'The server is running, with 1 buffer')
  assert(not report:find('ERROR') and not report:find('WARNING'), report)

  local doc = require('editor').plugin .. '/doc'
  vim.fn.mkdir(editor.root .. '/doc')
  vim.uv.fs_copyfile(doc .. '/hashline.txt', editor.root .. '/doc/hashline.txt')
  editor:lua('vim.cmd.helptags("doc")')
  equal(vim.fn.readfile(editor.root .. '/doc/tags'), vim.fn.readfile(doc .. '/tags'))
  editor:type(':help hashline<CR>')
  equal('hashline.txt', editor:lua('return vim.fn.expand("%:t")'))
end)
