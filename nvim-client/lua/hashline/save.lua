--- Saves buffers for the server, and lets the person save over what the server has merged.
local disk = require('hashline.disk')
local server = require('hashline.server')
local sync = require('hashline.sync')
local timestamp = require('hashline.timestamp')

local api = vim.api

local M = {}

-- How long a save waits for the server. After that, Neovim decides by itself whether to ask.
local MERGE_TIMEOUT_MS = 5000
local UNCHANGED_TIMEOUT_MS = 300

local BACKUP_SUFFIX = '.hashline~'
local MAX_TRIES = 5 -- For a file that changes again while the server answers.

local group = api.nvim_create_augroup('hashline.save', {})

--- The writes by the person that are under way, with the state before each.
---@type table<hashline.Document, { modified: boolean, stamp: hashline.Stamp }>
local writing = {}

---@param document hashline.Document
local function note_saved(document)
  document.renamed, document.pushed = nil, nil
  timestamp.note(document.buf)
  sync.flush()
  server.notify('textDocument/didSave', { textDocument = { uri = document.uri } })
end

--- The other servers would hear of a save through the autocommands that we skip.
---@param buf integer
local function tell_other_servers(buf)
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buf })) do
    local wanted = vim.tbl_get(client.server_capabilities, 'textDocumentSync', 'save')
    if wanted then
      client:notify('textDocument/didSave', {
        textDocument = { uri = vim.uri_from_bufnr(buf) },
        text = type(wanted) == 'table' and wanted.includeText and sync.text(buf) or nil,
      })
    end
  end
end

--- Writes with a backup, which Neovim puts back if the write fails. Without `!`, it does not
--- begin unless it has that backup.
---@param buf integer
---@return string? problem
local function write_safely(buf)
  local path, before = api.nvim_buf_get_name(buf), disk.bytes(buf)
  local is_new = not vim.uv.fs_stat(path)
  local problem = disk.run(buf, {
    fixendofline = false,
    writebackup = true,
    backup = false,
    backupskip = '',
    backupext = BACKUP_SUFFIX,
    backupdir = '.,' .. vim.o.backupdir,
  }, 'silent noautocmd keepalt lockmarks write ++p')
  if not problem and not vim.bo[buf].modified then
    return
  end

  problem = problem or 'Neovim could not write the file'
  if is_new and problem:find('^E514') then
    os.remove(path) -- The write has failed midway, and a new file has no backup.
  elseif disk.bytes(buf) ~= before then
    return problem .. '; the file on disk is damaged, and only the buffer has all the text'
  else
    os.remove(path .. BACKUP_SUFFIX) -- Neovim leaves a backup that it has copied back.
    timestamp.accept(buf, timestamp.of(buf)) -- Putting the backup back may have changed its time.
  end
  return problem
end

---@param document hashline.Document
---@param overwrite? hashline.Stamp
---@return string? problem
local function write(document, overwrite)
  local buf = document.buf
  local exists = vim.uv.fs_stat(document.name) ~= nil
  if exists and document.renamed then
    return 'the buffer was given the name of a file that it has not loaded'
  elseif not vim.bo[buf].modified and timestamp.is_unchanged(buf) and exists then
    return
  elseif vim.bo[buf].readonly or exists and not vim.uv.fs_access(document.name, 'W') then
    return 'the file is read-only'
  elseif not disk.can_encode(buf) then
    return ('the text cannot be written in %s'):format(disk.encoding(buf))
  elseif not exists and vim.uv.fs_lstat(document.name) then
    return 'the file is a link to nothing'
  elseif type(overwrite) ~= 'table' or not timestamp.accept(buf, overwrite) then
    return 'the file has changed on disk since Neovim loaded it'
  end
  local problem = write_safely(buf)
  if not problem then
    note_saved(document)
    tell_other_servers(buf)
  end
  return problem
end

--- Answers `hashline/save`.
---@param params { uri: string, version?: integer, overwrite?: hashline.Stamp }
---@return { saved: boolean, reason?: string }
function M.save(params)
  sync.flush()
  local document = sync.find(params.uri)
  local problem
  if not document then
    problem = 'the file is not open in Neovim'
  elseif type(params.version) == 'number' and params.version ~= document.version then
    problem = 'the buffer has changed since the edit'
  else
    problem = write(document, params.overwrite)
  end
  return { saved = not problem, reason = problem }
end

--- Sends `hashline/willSave`, and waits. A server that is being restarted is waited for too.
---@param document hashline.Document
---@return { overwrite?: hashline.Stamp, changed?: boolean }?
---@return hashline.Error?
local function ask(document)
  local timeout = timestamp.is_unchanged(document.buf) and UNCHANGED_TIMEOUT_MS or MERGE_TIMEOUT_MS
  local in_time = true
  local answer, err = server.wait(timeout, function(callback)
    server.after_start(function()
      if not (in_time and server.merges()) then
        return callback()
      end
      sync.flush()
      server.request('hashline/willSave', { uri = document.uri }, callback)
    end)
  end)
  in_time = false
  return answer, err
end

--- Has the server merge what is new in the file, and sets up Neovim to ask its question only if
--- something would still be lost.
---@param document hashline.Document
local function merge_first(document)
  local buf = document.buf
  local changed = false
  for _ = 1, document.renamed and 0 or MAX_TRIES do
    local answer, err = ask(document)
    if err and err.stopped then
      answer = ask(document)
    end
    if type(answer) ~= 'table' or type(answer.overwrite) ~= 'table' then
      changed = type(answer) == 'table' and answer.changed == true
      break
    elseif timestamp.accept(buf, answer.overwrite) then
      return
    end
    changed = true
  end
  if vim.v.cmdbang == 0 then
    timestamp.doubt(buf, changed)
  end
end

--- Lets the server go on, if a write that it was told of has not happened.
---@param document hashline.Document
local function call_off(document)
  if writing[document] then
    writing[document] = nil
    server.notify('hashline/didNotSave', { uri = document.uri })
  end
end

--- Runs before the person writes a buffer to its own file.
---@param document hashline.Document
function M.before_write(document)
  local buf = document.buf
  if vim.bo[buf].fixendofline and not vim.bo[buf].binary then
    vim.bo[buf].endofline = true -- The write adds it, but would leave the option as it is.
    sync.track(buf)
  end
  merge_first(document)
  writing[document] = { modified = vim.bo[buf].modified, stamp = timestamp.of(buf) }
  -- No event follows if an autocommand stops the write.
  api.nvim_create_autocmd('SafeState', {
    once = true,
    callback = function()
      call_off(document)
    end,
  })
end

--- Runs on `BufWritePost`, which also follows a write that has failed or been declined.
---@param document hashline.Document
function M.after_write(document)
  local buf, before = document.buf, writing[document]
  local untouched = before
    and not before.modified
    and vim.deep_equal(before.stamp, timestamp.of(buf))
  if vim.bo[buf].modified or untouched then
    return call_off(document)
  end
  writing[document] = nil
  note_saved(document)
end

--- Settles the question ahead of time, for saves that raise no `BufWritePre`: `:noautocmd write`,
--- and most auto-saves. Call it when an edit has been merged, or may be made to the file too.
---@param document hashline.Document
function M.clear_the_way(document)
  local params = { uri = document.uri, peek = true }
  server.request('hashline/willSave', params, function(_, answer)
    local is_open = sync.find(params.uri) == document and not document.renamed
    if is_open and type(answer) == 'table' and type(answer.overwrite) == 'table' then
      timestamp.accept(document.buf, answer.overwrite)
    end
  end)
end

--- Neovim takes a buffer for saved when everything since its last write has been undone. That is
--- wrong once a merge or a patch has been in the file too.
---@param buf integer
function M.mend_modified(buf)
  local document = sync.documents[buf]
  if document and document.pushed and not vim.bo[buf].modified then
    local on_disk = disk.text(buf)
    vim.bo[buf].modified = on_disk ~= nil and on_disk ~= sync.text(buf)
  end
end

--- Silences Neovim's warnings about a changed file (W11, W12, E211) if the server deals with that
--- for this buffer. The mere presence of this autocommand does so.
---@param buf integer
function M.update_warnings(buf)
  if not api.nvim_buf_is_valid(buf) then
    return
  end
  api.nvim_clear_autocmds({ group = group, buffer = buf })
  if server.merges() and sync.documents[buf] then
    api.nvim_create_autocmd('FileChangedShell', {
      group = group,
      buffer = buf,
      callback = function()
        if vim.v.fcs_reason == 'mode' and vim.v.fcs_choice == '' then
          vim.v.fcs_choice = 'ask'
        end
      end,
    })
  end
end

return M
