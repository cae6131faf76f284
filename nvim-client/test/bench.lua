-- What a keystroke costs in a 100,000-line file: without the plugin, with it, and with 1,000 hunks
-- pending.
-- Usage: nvim --clean -l nvim-client/test/bench.lua
--
-- Keys come at a fast typist's pace, so each pays for a request for hints and their redraw too.
-- The cost is the processor time of Neovim's process, which other work on the machine disturbs
-- least. The editors take turns, and the median round is reported.
package.path = vim.fs.dirname(vim.fs.abspath(arg[0])) .. '/?.lua;' .. package.path

local Editor = require('editor')
local kit = require('kit')

local LINES = 100000
local HUNKS = 1000
local ROUNDS = 7
local KEYS_A_ROUND = 20
local PAUSE_MS = 50
local LONG_PAUSE_MS = 400 -- After a full stop. Long enough for hunks to be fetched again.
local BUDGET_MS = 1

local function start(plugin, prepare)
  local editor = Editor.start({ plugin = plugin, width = 120, height = 50 })
  editor:write('big.txt', kit.numbered(LINES))
  editor:type(':set number<CR>:silent edit big.txt<CR>50000Gzz')
  kit.expect_row(editor, 1, plugin and '%d%l%l line' or '%d line')
  if prepare then
    prepare(editor)
  end
  editor:type('o')
  return editor
end

-- Spreads the hunks over the file, so that one of them is on screen.
local function add_hunks(editor)
  local anchors, edits = editor:anchors(), {}
  for i = 1, HUNKS do
    local line = i * LINES / HUNKS - 5
    edits[i] = kit.replace(anchors[line], 'changed ' .. line)[1]
  end
  editor:call('apply', { edits = edits })
  editor:expect(HUNKS .. ' changes', 'return require("hashline").status()')
end

local function processor_ms(editor)
  local usage = editor:lua('return vim.uv.getrusage()')
  return (usage.utime.sec + usage.stime.sec) * 1e3 + (usage.utime.usec + usage.stime.usec) / 1e3
end

local function round(editor, keys)
  local before = processor_ms(editor)
  for i = 1, KEYS_A_ROUND do
    editor:keys(keys[(i - 1) % #keys + 1])
    vim.wait(keys[(i - 1) % #keys + 1] == '.' and LONG_PAUSE_MS or PAUSE_MS)
  end
  return (processor_ms(editor) - before) / KEYS_A_ROUND
end

local function median(values)
  table.sort(values)
  return values[math.ceil(#values / 2)]
end

local function measure()
  local bare, ours, reviewing = start(false), start(true), start(true, add_hunks)
  io.write(
    ('Neovim %s, %d lines, ms a keystroke (budget: %d more)\n'):format(
      vim.version(),
      LINES,
      BUDGET_MS
    ),
    ('%-16s %10s %10s %10s %10s %10s\n'):format(
      '',
      'no plugin',
      'overlay',
      'added',
      'hunks',
      'ratio'
    )
  )
  for _, case in ipairs({
    { 'letters', { 'a', 'b', 'c', '<BS>' } },
    { 'lines of text', vim.list_extend(vim.split('the quick brown fox', ''), { '<CR>' }) },
    { 'with pauses', vim.split('some text.', '') },
    { 'Enter, Backspace', { '<CR>', '<BS>' } },
  }) do
    local without, with, pending = {}, {}, {}
    for i = 1, ROUNDS do
      without[i], with[i] = round(bare, case[2]), round(ours, case[2])
      pending[i] = round(reviewing, case[2])
    end
    local a, b, c = median(without), median(with), median(pending)
    io.write(('%-16s %10.2f %10.2f %10.2f %10.2f %10.2f\n'):format(case[1], a, b, b - a, c, c / b))
  end
  kit.equal(bare:lines(), ours:lines())
  Editor.check_all()
end

local ok, problem = pcall(measure)
Editor.stop_all()
assert(ok, problem)
