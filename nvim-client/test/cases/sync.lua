local kit = require('kit')
local test, equal = kit.test, kit.equal

local STEPS = tonumber(vim.env.HASHLINE_STEPS) or 150
local SEED = tonumber(vim.env.HASHLINE_SEED) or 1

local FILES = {
  { 'LF', 'aa\nba\n\ncc\naa\n' },
  { 'CRLF', 'aa\r\nba\r\n\r\ncc\r\n' },
  { 'mixed endings', 'aa\r\nba\n\r\ncc\r\ndd\n' },
  { 'no final newline', 'aa\nba\ncc' },
  { 'CRLF and no final newline', 'aa\r\nba\r\ncc' },
  { 'an empty file', '' },
  { 'emoji', '😀a😁\né👨‍👩‍👧 x\n日本語\n' },
}

-- stylua: ignore
local KEYS = {
  'ia<Esc>', 'A😀<Esc>', 'a😁é<Esc>', 'i<CR><Esc>', 'A<CR>b<Esc>', 'I<BS><Esc>', 'A<Del><Esc>',
  'oaa<Esc>', 'O<Esc>', 'x', 'dd', '2dd', 'D', 'J', 'yyp', 'yyP', 'yjGp', 'ddp', 'ccb<Esc>', 'r😂',
  '>>', 'vjd', '<C-v>jIz<Esc>', 'ggdG', 'Gdd', 'u', 'u', 'uu', '<C-r>', '<C-r>', 'g-',
  'Ré<CR>x<BS><BS><Esc>', 'Vjc😀<CR><Esc>', 'gqj', 'g~~', 'vjy$p', 'Vjp', ':silent %!cat<CR>',
  ':%s/a/Z/ge<CR>', ':%s/b/\\r/e<CR>', ':s/\\n//e<CR>', ':$move 0<CR>',
  ':silent g/^$/d<CR>', ':sort<CR>', ':silent 0read a.txt<CR>', ':silent edit!<CR>',
}

-- Pushes a patch, and checks the buffer against the same change made to a list.
local function patch(editor, step)
  -- A blank last line with no ending is no line to an agent, which the list here cannot show.
  editor:lua('vim.bo.endofline = vim.bo.endofline or vim.fn.getline("$"):find("^\\r?$") ~= nil')
  local anchors = editor:anchors() or {}
  local lines = #anchors > 0 and kit.without_cr(editor:lines()) or {}
  local new = { 'p' .. step .. '😀', 'aa' }
  local kind = #anchors == 0 and 'append'
    or ({ 'first', 'last', 'middle', 'append', 'prepend', 'delete', 'delete all' })[math.random(7)]
  local edit
  if kind == 'append' then
    edit = { op = 'insert_after', anchor = 'EOF', lines = new }
    vim.list_extend(lines, new)
  elseif kind == 'prepend' then
    edit = { op = 'insert_before', anchor = 'BOF', lines = new }
    lines = { new[1], new[2], unpack(lines) }
  elseif kind == 'delete all' then
    edit = { op = 'delete', anchor = anchors[1], ['end'] = anchors[#anchors] }
    lines = {}
  else
    local row = ({ first = 1, last = #lines })[kind] or math.random(#lines)
    edit = { op = 'delete', anchor = anchors[row] }
    table.remove(lines, row)
    if kind ~= 'delete' then
      edit.op, edit.lines = 'replace', new
      table.insert(lines, row, new[2])
      table.insert(lines, row, new[1])
    end
  end
  -- A session a step, so that an edit that happens to repeat is not taken for a duplicate.
  local session = 'step ' .. step
  editor:call('read', { session = session })
  editor:call('apply', { edits = { edit }, session = session })
  equal(#lines > 0 and lines or { '' }, kit.without_cr(editor:lines()), vim.inspect(edit))
end

for index, file in ipairs(FILES) do
  test('random editing stays in step: ' .. file[1], function()
    math.randomseed(SEED * 100 + index)
    local editor =
      kit.editing('a.txt', file[2], { init = 'vim.o.report = 10000 vim.fn.setreg("", "a")' })
    for step = 1, STEPS do
      local before, roll, action = editor:lines(), math.random(20), 'a patch'
      local ok, problem = pcall(function()
        if roll <= 4 then
          patch(editor, step)
        elseif roll == 5 then
          action = 'autoread'
          editor:type(':silent edit!<CR>')
          editor:write('a.txt', file[2]:rep(step % 3 + 1))
          editor:type(':silent checktime<CR>')
        else
          local row = math.random(#before)
          editor:lua('vim.fn.setcursorcharpos(...)', row, math.random(4))
          action = KEYS[math.random(#KEYS)]
          editor:type(action .. '<Esc>')
          action = ('%s on line %d'):format(action, row)
        end
        kit.in_step(editor)
      end)
      local context = 'seed %d, step %d: %s, after %s\n%s'
      assert(ok, context:format(SEED, step, action, vim.inspect(before), problem))
    end
  end)
end

test('stays in step through a new name and a new line ending', function()
  local editor = kit.editing('a.txt', 'one\ntwo\n')
  for _, command in ipairs({ 'set ff=dos', 'saveas b.txt', 'file c.txt', 'noautocmd set ff=unix' }) do
    editor:type(':silent ' .. command .. '<CR>ggox<CR>y<Esc>')
    kit.in_step(editor, command)
    editor:call('apply', { edits = kit.replace(editor:anchors()[1], command, 'z') })
    equal({ command, 'z' }, vim.list_slice(editor:lines(), 1, 2))
  end
  equal('disk', select(2, editor:agent_read('a.txt')).source)
end)

test('a line that is opened after the last one is sent, though that had no ending', function()
  local editor = kit.editing('a.txt', 'one')
  editor:type('o<Esc>:Hashline restart<CR>')
  kit.in_step(editor)
  editor:type('itwo<Esc>')
  equal({ 'one', 'two' }, kit.texts(editor:call('read').text))
end)

test('a closed buffer is left to the disk', function()
  local editor = kit.editing('a.txt', 'one\n')
  editor:type('Ax<Esc>:bdelete!<CR>')
  kit.eventually('disk', function()
    return select(2, editor:agent_read('a.txt')).source
  end)
end)

test('an anchor stays with its line among twins, and goes with it', function()
  local editor = kit.editing('a.txt', ('same\n'):rep(5))
  local anchors = editor:anchors()
  editor:type('3GI<CR><Esc>ggyyP2Gyyp:%s/^$/blank/<CR>Gdd')
  editor:call('apply', { edits = kit.replace(anchors[3], 'third') })
  equal({ 'same', 'same', 'same', 'same', 'blank', 'third', 'same' }, editor:lines())
  local _, err = editor:try('apply', { edits = kit.replace(anchors[5], 'fifth') })
  equal('E_STALE_ANCHOR', err.data.code)
end)
