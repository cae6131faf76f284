-- What the person has put on the text stays on it.
local kit = require('kit')
local test, equal, contains, replace = kit.test, kit.equal, kit.contains, kit.replace

local BODY = 'top\ndef f():\n    one()\n    two()\n    three()\nend\na\nb\nc\nd\ne\n'
local FLAT = BODY:gsub('    ', '')

local function range(anchors, first, last, ...)
  return { { op = 'replace', anchor = anchors[first], ['end'] = anchors[last], lines = { ... } } }
end

-- Each changes the text around `two()`.
local PATCHES = {
  indented = function(anchors)
    return range(anchors, 3, 5, '        one()', '        two()', '        three()')
  end,
  outdented = function(anchors)
    return range(anchors, 3, 5, '  one()', '  two()', '  three()')
  end,
  wrapped = function(anchors)
    local inside = { '      one()', '      two()', '      three()' }
    return range(anchors, 3, 5, '    try:', inside[1], inside[2], inside[3], '    finally: x()')
  end,
  ['wrapped alone'] = function(anchors)
    return range(anchors, 4, 4, '    if x:', '        two()', '    fi')
  end,
  ['given a prefix'] = function(anchors)
    return range(anchors, 4, 4, '    x = two()')
  end,
  ['moved down'] = function(anchors)
    return { { op = 'move', anchor = anchors[3], ['end'] = anchors[5], to = 'EOF' } }
  end,
  ['moved up'] = function(anchors)
    return { { op = 'move', anchor = anchors[4], to = 'BOF' } }
  end,
  ['passed by a moved line'] = function(anchors)
    return { { op = 'move', anchor = anchors[1], to = anchors[7] } }
  end,
}

local PLACE = [[
  vim.fn.search('two()', 'cw')
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.cmd('normal! mamA')
  _G.space = vim.api.nvim_create_namespace('test')
  _G.mark = vim.api.nvim_buf_set_extmark(0, space, row - 1, column, { end_col = column + 3, hl_group = 'Error' })
  vim.fn.sign_define('stop', { text = 'B' })
  vim.fn.sign_place(7, 'test', 'stop', '%', { lnum = row })
  vim.cmd('tab split')
  _G.other = vim.api.nvim_get_current_win()
  vim.cmd('tabprevious')
]]

-- The text from each place to the end of its line.
local FIND = [[
  local function from(position)
    return vim.fn.getline(position[1]):sub(position[2] + 1)
  end
  local extmark = vim.api.nvim_buf_get_extmark_by_id(0, space, mark, {})
  local sign = vim.fn.sign_getplaced('%', { group = 'test' })[1].signs[1]
  return {
    mark = from(vim.api.nvim_buf_get_mark(0, 'a')),
    global = from(vim.api.nvim_buf_get_mark(0, 'A')),
    extmark = from({ extmark[1] + 1, extmark[2] }),
    tab = from(vim.api.nvim_win_get_cursor(other)),
    sign = sign and vim.fn.getline(sign.lnum):match('two.*'),
  }
]]

for name, patch in vim.spairs(PATCHES) do
  test('typing, marks, signs and other windows stay on a line that is ' .. name, function()
    for _, text in ipairs({ BODY, FLAT }) do
      local editor = kit.editing('a.txt', text)
      editor:lua(PLACE)
      editor:type('A')
      editor:agent_apply('a.txt', patch((editor:agent_read('a.txt'))))
      editor:type(' # note<Esc>')
      local line = 'two() # note'
      equal(
        { mark = line, global = line, extmark = line, tab = line, sign = line },
        editor:lua(FIND),
        table.concat(editor:lines(), '\n')
      )
    end
  end)

  test('a selection stays on a line that is ' .. name, function()
    local editor = kit.editing('a.txt', BODY)
    editor:type('4G^ve')
    editor:agent_apply('a.txt', patch((editor:agent_read('a.txt'))))
    editor:type('y')
    equal('two', editor:lua('return vim.fn.getreg("")'))
  end)
end

test('a closed fold stays on its lines', function()
  for _, name in ipairs({ 'indented', 'wrapped', 'moved down', 'passed by a moved line' }) do
    local editor = kit.editing('a.txt', BODY)
    editor:type(':3,5fold<CR>gg:tabnew<CR>')
    editor:agent_apply('a.txt', PATCHES[name]((editor:agent_read('a.txt'))))
    editor:type('gt')
    local folded = editor:lua(
      [[
      local line = vim.fn.search('two()', 'n')
      return vim.tbl_map(vim.trim, vim.fn.getline(vim.fn.foldclosed(line), vim.fn.foldclosedend(line)))]]
    )
    equal({ 'one()', 'two()', 'three()' }, folded, name)
  end
end)

test('a computed fold stays closed when it is moved, and the others stay open', function()
  local editor = kit.editing('a.txt', BODY .. 'g\n    x\n    y\n')
  editor:type(':set foldmethod=indent shiftwidth=4<CR>zR3Gzcgg')
  local anchors = editor:agent_read('a.txt')
  editor:agent_apply(
    'a.txt',
    { { op = 'move', anchor = anchors[2], ['end'] = anchors[5], to = anchors[11] } }
  )
  editor:expect({ 9, -1 }, 'return { vim.fn.foldclosed(10), vim.fn.foldclosed(13) }')
end)

test('typing stays before text that is added at the cursor', function()
  local editor = kit.editing('a.txt', BODY)
  editor:type('4GA')
  editor:agent_apply('a.txt', replace(editor:agent_read('a.txt')[4], '    two() // agent'))
  editor:type(';<Esc>')
  equal('    two(); // agent', editor:lines()[4])
end)

test('everything stays on its line when a saved buffer follows its file', function()
  local editor = kit.editing('a.txt', BODY)
  editor:lua(PLACE)
  editor:type('A')
  editor:write('a.txt', 'new\nlines\n' .. BODY:gsub('    ', '\t'))
  editor:expect('new', 'return vim.fn.getline(1)')
  equal(false, editor:lua('return vim.bo.modified'))
  editor:type(' # note<Esc>')
  local line = 'two() # note'
  equal({ mark = line, global = line, extmark = line, tab = line, sign = line }, editor:lua(FIND))
end)

test('a command in the command-line window acts on the lines that it was typed for', function()
  local editor = kit.editing('a.txt', kit.numbered(12))
  local edits = replace(editor:agent_read('a.txt')[1], 'one', 'two')
  editor:type('q:i10,11d')
  local refused = editor:agent({ 'apply', 'a.txt' }, edits)
  contains(refused.stdout .. refused.stderr, 'middle of a command')
  editor:type('<CR>')
  editor:agent_apply('a.txt', edits)
  equal({ 'line 9', 'line 12' }, vim.list_slice(editor:lines(), 10))
end)

test('a patch waits for a search, and for a formatter that is waiting for its edits', function()
  local editor = kit.editing('a.txt', 'top\nmiddle\nend\n')
  local anchors = editor:agent_read('a.txt')
  editor:type('G/mid')
  equal(1, editor:agent({ 'apply', 'a.txt' }, replace(anchors[1], 'one', 'two')).code)
  editor:type('<Esc>')
  editor:lua([[vim.api.nvim_create_autocmd('User', { pattern = 'Format', callback = function()
    vim.wait(30000, function() return _G.answered end, 1)
    vim.fn.setline(2, 'MIDDLE')
  end })]])
  editor:type(':doautocmd User Format<CR>')
  equal(1, editor:agent({ 'apply', 'a.txt' }, replace(anchors[1], 'one', 'two')).code)
  editor:lua('_G.answered = true')
  editor:agent_apply('a.txt', replace(anchors[1], 'one', 'two'))
  equal({ 'one', 'two', 'MIDDLE', 'end' }, editor:lines())
  equal('end', editor:lua('return vim.fn.getline(".")'))
end)

test('random edits give the text that they describe', function()
  local editor = kit.editing('a.txt', 'a\n')
  local failure = editor:lua(
    [[math.randomseed(...)
    local splice, sync = require('hashline.splice'), require('hashline.sync')
    local buf = vim.api.nvim_get_current_buf()
    local function random_text(most)
      local parts = {}
      for i = 1, math.random(0, most) do
        parts[i] = ({ 'a', 'b', ' ', '\n', '\n' })[math.random(5)]
      end
      return table.concat(parts)
    end
    local function position(text, offset)
      local before = text:sub(1, offset)
      return { line = select(2, before:gsub('\n', '')), character = #before:match('[^\n]*$') }
    end
    for _ = 1, 5000 do
      local text, edits, expected, offset = sync.text(buf), {}, '', 0
      local from = math.random(0, 6)
      while from <= #text do
        local to, new = math.min(from + math.random(0, 8), #text), random_text(6)
        if from < to or new ~= '' then
          table.insert(edits, { range = { start = position(text, from), ['end'] = position(text, to) }, newText = new })
          expected, offset = expected .. text:sub(offset + 1, from) .. new, to
        end
        from = to + math.random(6)
      end
      expected = expected .. text:sub(offset + 1)
      splice.apply(buf, splice.of_edits(sync.current(), edits))
      sync.track(buf)
      sync.flush()
      if sync.text(buf) ~= expected then
        return vim.inspect({ text = text, edits = edits, expected = expected, got = sync.text(buf) })
      end
    end]],
    tonumber(vim.env.HASHLINE_SEED) or 1
  )
  equal(nil, failure)
  kit.in_step(editor)
end)
