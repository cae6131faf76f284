-- What test files share.
local Editor = require('editor')

local M = { tests = {}, start = Editor.start, eventually = Editor.eventually }

function M.test(name, body)
  table.insert(M.tests, { name = name, body = body })
end

function M.equal(expected, actual, context)
  if not vim.deep_equal(expected, actual) then
    local text = ('expected %s\nbut got %s'):format(vim.inspect(expected), vim.inspect(actual))
    error(context and context .. '\n' .. text or text, 2)
  end
end

function M.contains(text, part)
  if not text:find(part, 1, true) then
    error(('expected %q in %q'):format(part, text), 2)
  end
end

-- Starts Neovim with the plugin on one file.
function M.editing(name, bytes, options)
  local editor = Editor.start(options)
  editor:open(name, bytes)
  return editor
end

function M.numbered(count)
  local lines = {}
  for i = 1, count do
    lines[i] = 'line ' .. i
  end
  return table.concat(lines, '\n') .. '\n'
end

function M.replace(anchor, ...)
  return { { op = 'replace', anchor = anchor, lines = { ... } } }
end

-- The text of each row of a read.
function M.texts(rows)
  local texts = {}
  for text in ('\n' .. rows):gmatch('\n%d+%l%l|([^\n]*)') do
    table.insert(texts, text)
  end
  return #texts > 0 and texts or { '' }
end

-- In a file with mixed endings a buffer's line ends in the CR that a row leaves out.
function M.without_cr(lines)
  return vim.tbl_map(function(line)
    return (line:gsub('\r$', ''))
  end, lines)
end

-- Checks that the server's copy is the buffer's text.
function M.in_step(editor, context)
  local result = editor:call('read', { limit = 1000000, session = 'compare' })
  M.equal('editor', result.source)
  local dos = editor:lua('return vim.bo.fileformat') == 'dos'
  local lines, last = editor:lines(), nil
  if not editor:lua('return vim.bo.endofline') then
    last = table.remove(lines) -- With no ending after it, its CR is text, and a blank is no line.
  end
  lines = dos and lines or M.without_cr(lines)
  lines[#lines + 1] = (last ~= '' or #lines == 0) and last or nil
  M.equal(lines, M.texts(result.text), context)
end

-- Waits until a row of the screen matches a pattern.
function M.expect_row(editor, row, pattern)
  M.eventually(pattern, function()
    local text = editor:screen(row)[row]
    return text:find(pattern) and pattern or text
  end)
end

-- Attaches a slow UTF-16 server that hints `: int` after each `x`, and keeps what it is told.
function M.other_server(editor)
  editor:lua([[
    _G.other = { heard = {} }
    local buf = vim.api.nvim_get_current_buf()
    local function answer(method)
      if method == 'initialize' then
        local text_sync = { openClose = true, change = 2, save = true }
        return { capabilities = { inlayHintProvider = true, textDocumentSync = text_sync } }
      end
      local hints = {}
      for row, line in ipairs(vim.api.nvim_buf_get_lines(buf, 0, -1, false)) do
        local column = line:find('x')
        if column then
          table.insert(hints, { position = { line = row - 1, character = column }, label = ': int' })
        end
      end
      return hints
    end
    other.id = vim.lsp.start({
      name = 'other',
      cmd = function(dispatchers)
        local id, closing = 0, false
        return {
          request = function(method, _, callback)
            id = id + 1
            local result = answer(method)
            vim.defer_fn(function() callback(nil, result) end, 100)
            return true, id
          end,
          notify = function(method)
            other.heard[method] = (other.heard[method] or 0) + 1
            return true
          end,
          is_closing = function() return closing end,
          terminate = function()
            closing = true
            dispatchers.on_exit(0, 0)
          end,
        }
      end,
    })
    vim.lsp.inlay_hint.enable(true, { bufnr = buf })
  ]])
  editor:expect(1, 'return other.heard["textDocument/didOpen"]')
end

return M
