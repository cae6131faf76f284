-- A real Neovim in a terminal, with a workspace and a state folder of its own.
local Editor = {}
Editor.__index = Editor

local PATIENCE_MS = (tonumber(vim.env.HASHLINE_PATIENCE) or 30) * 1000 -- Only a failing test waits this long.

Editor.plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2))))

-- Neovim waits for these when it starts and when it leaves.
local TERMINAL_ANSWERS = { ['\27[5n'] = '\27[0n', ['\27[c'] = '\27[?62c' }

local running = {}

-- Polls until `probe` returns `expected`.
function Editor.eventually(expected, probe)
  local last
  -- `vim.wait` loses count of the time while events come in quick succession.
  local give_up = vim.uv.hrtime() + PATIENCE_MS * 1e6
  vim.wait(PATIENCE_MS, function()
    last = probe()
    return vim.deep_equal(last, expected) or vim.uv.hrtime() > give_up
  end, 5)
  if not vim.deep_equal(last, expected) then
    error(('expected %s\nbut still have %s'):format(vim.inspect(expected), vim.inspect(last)), 2)
  end
end

-- Options: `plugin = false` for stock Neovim; `init`, Lua that runs before plugins; `args`;
-- `wrapper`, a command that runs Neovim.
function Editor.start(options)
  options = options or {}
  -- Short, because a socket's path is limited to about 100 bytes.
  local home = vim.uv.fs_realpath(assert(vim.uv.fs_mkdtemp('/tmp/hl-XXXXXX')))
  local self = setmetatable({ home = home, root = home .. '/work' }, Editor)
  table.insert(running, self)
  vim.fn.mkdir(self.root .. '/.git', 'p')
  self.env = {
    HASHLINE_STATE_DIR = home .. '/state',
    HOME = home,
    XDG_STATE_HOME = home .. '/xdg',
    NVIM_LOG_FILE = home .. '/log',
    TERM = 'xterm-256color',
  }

  local init = {
    'vim.o.swapfile = false',
    'vim.g.loaded_clipboard_provider = 0',
    '_G.messages = {}',
    'vim.notify = function(text) table.insert(messages, text) end',
    options.plugin == false and '' or ('vim.opt.runtimepath:prepend(%q)'):format(Editor.plugin),
    options.init or '',
  }
  self:write('../init.lua', table.concat(init, '\n'))
  local socket = home .. '/nvim'
  local command = { vim.v.progpath, '--clean', '--listen', socket, '-u', home .. '/init.lua' }
  command = vim.list_extend(vim.deepcopy(options.wrapper or {}), command)
  self.job = vim.fn.jobstart(vim.list_extend(command, options.args or {}), {
    pty = true,
    width = options.width or 80,
    height = options.height or 24,
    cwd = self.root,
    env = self.env,
    on_stdout = function(job, output)
      for question, answer in pairs(TERMINAL_ANSWERS) do
        if table.concat(output):find(question, 1, true) then
          pcall(vim.fn.chansend, job, answer)
        end
      end
    end,
  })
  Editor.eventually(true, function()
    local connected, channel = pcall(vim.fn.sockconnect, 'pipe', socket, { rpc = true })
    self.channel = connected and channel > 0 and channel or nil
    return self.channel ~= nil
  end)
  -- The job is only the terminal interface. The editor is its child.
  self.pid = vim.api.nvim_get_proc_children(vim.fn.jobpid(self.job))[1]
  self:expect(1, 'return vim.v.vim_did_enter')
  return self
end

function Editor.stop_all()
  for _, editor in ipairs(running) do
    if editor.channel then
      pcall(editor.keys, editor, '<Esc><C-\\><C-n>:qa!<CR>')
    end
    if vim.fn.jobwait({ editor.job }, 3000)[1] == -1 then
      pcall(vim.uv.kill, editor.pid, 'sigkill')
      vim.fn.jobstop(editor.job)
    end
    vim.fn.delete(editor.home, 'rf')
  end
  running = {}
end

-- Fails if any editor has shown an error, as one raised in a callback would.
function Editor.check_all()
  for _, editor in ipairs(running) do
    local problem = editor:lua('return vim.v.errmsg')
    assert(problem == '', problem)
  end
end

-- A request has no time limit of its own, so an editor that hangs is killed.
function Editor:request(method, ...)
  local watchdog, hung = vim.uv.new_timer(), false
  watchdog:start(PATIENCE_MS, 0, function()
    hung = true
    vim.uv.kill(self.pid, 'sigkill')
  end)
  local ok, result = pcall(vim.rpcrequest, self.channel, method, ...)
  watchdog:close()
  assert(ok, hung and 'Neovim has hung' or result)
  return result
end

function Editor:mode()
  return self:request('nvim_get_mode')
end

function Editor:lua(code, ...)
  -- A request would hang for as long as a prompt is up.
  local free = vim.wait(PATIENCE_MS, function()
    return not self:mode().blocking
  end, 5)
  if not free then
    self:keys('<C-c>')
    error('blocked at a prompt: ' .. self:request('nvim_eval', 'execute("messages")'), 2)
  end
  local result = self:request('nvim_exec_lua', code, { ... })
  if result ~= vim.NIL then
    return result
  end
end

-- Polls until the code returns `expected`.
function Editor:expect(expected, code)
  Editor.eventually(expected, function()
    return self:lua(code)
  end)
end

function Editor:keys(keys)
  self:request('nvim_input', keys)
end

-- Types, and returns when Neovim has acted on the keys: it takes input before requests, except
-- while it waits for the server, as it does in a save.
function Editor:type(keys)
  self:keys(keys)
  self:expect(
    false,
    [[
    local server = package.loaded['hashline.server']
    return server ~= nil and server.is_awaited()]]
  )
end

function Editor:write(name, bytes)
  local file = assert(io.open(vim.fs.joinpath(self.root, name), 'wb'))
  file:write(bytes)
  file:close()
end

function Editor:disk(name)
  local file = assert(io.open(vim.fs.joinpath(self.root, name), 'rb'))
  local bytes = file:read('*a')
  file:close()
  return bytes
end

-- Edits a file, and returns once the server has it.
function Editor:open(name, bytes)
  if bytes then
    self:write(name, bytes)
  end
  self:lua('vim.cmd("silent edit " .. vim.fn.fnameescape(...))', name)
  assert(self:call('read', { limit = 1, session = 'open' }).source == 'editor', 'not open')
end

function Editor:lines()
  return self:lua('return vim.api.nvim_buf_get_lines(0, 0, -1, true)')
end

function Editor:expect_lines(lines)
  self:expect(lines, 'return vim.api.nvim_buf_get_lines(0, 0, -1, true)')
end

function Editor:expect_disk(name, bytes)
  Editor.eventually(bytes, function()
    return select(2, pcall(self.disk, self, name)) -- A save takes the file away for a moment.
  end)
end

-- Runs a command beside the editor.
function Editor:shell(command)
  local done = vim.system({ 'sh', '-c', command }, { cwd = self.root, env = self.env }):wait()
  assert(done.code == 0, done.stderr)
end

function Editor:messages()
  return self:lua('return table.concat(messages, "\\n")')
end

-- Calls the plugin's API. Returns the result and the refusal.
function Editor:try(name, params)
  local answer = self:lua(
    [[local name, params = ...
      local result, err = require('hashline')[name](params)
      return { result = result, err = err }]],
    name,
    params or {}
  )
  return answer.result, answer.err
end

function Editor:call(name, params)
  local result, err = self:try(name, params)
  return result or error(err.message, 2)
end

function Editor:anchors()
  return self:call('read', { anchors = true, limit = 1000000 }).anchors
end

-- Starts hashline-ls from outside, as an agent does. Returns a function that waits for its end.
function Editor:start_agent(args, input)
  local done
  local process = vim.system({ 'hashline-ls', unpack(args) }, {
    cwd = self.root,
    env = self.env,
    stdin = input and vim.json.encode(input),
  }, function(result)
    done = result
  end)
  return function()
    -- `process:wait` alone would hold up the timers that type meanwhile.
    vim.wait(PATIENCE_MS, function()
      return done ~= nil
    end, 1)
    return done or process:wait(0)
  end
end

function Editor:agent(args, input)
  return self:start_agent(args, input)()
end

-- Reads from outside. Returns the anchors and the whole result.
function Editor:agent_read(name, ...)
  local done = self:agent({ 'read', name, '--json', ... })
  assert(done.code == 0, done.stdout .. done.stderr)
  local result, anchors = vim.json.decode(done.stdout), {}
  for anchor in ('\n' .. result.text):gmatch('\n(%d+%l%l)|') do
    table.insert(anchors, anchor)
  end
  return anchors, result
end

-- Patches from outside, and returns the result.
function Editor:agent_apply(name, edits, ...)
  local done = self:agent({ 'apply', name, '--json', ... }, edits)
  assert(done.code == 0, done.stdout .. done.stderr)
  return vim.json.decode(done.stdout)
end

-- The first rows of the screen as they are, without asking for a redraw.
function Editor:screen(count)
  return self:lua(
    [[local rows = {}
      for row = 1, ... do
        local cells = {}
        for column = 1, vim.o.columns do
          cells[column] = vim.fn.screenstring(row, column)
        end
        rows[row] = table.concat(cells):gsub(' +$', '')
      end
      return rows]],
    count
  )
end

function Editor:expect_screen(rows)
  Editor.eventually(rows, function()
    return self:screen(#rows)
  end)
end

return Editor
