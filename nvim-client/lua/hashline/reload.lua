--- Answers `hashline/sync`, and brings a buffer with no unsaved changes up to date with its file.
local disk = require('hashline.disk')
local languages = require('hashline.languages')
local server = require('hashline.server')
local splice = require('hashline.splice')
local sync = require('hashline.sync')
local timestamp = require('hashline.timestamp')
local typist = require('hashline.typist')
local utf8 = require('hashline.utf8')

local M = {}

--- The file's lines, if Neovim would read it with the options that the buffer has now.
---@param document hashline.Document
---@param text string?
---@param has_bom boolean?
---@return string[]? lines
---@return boolean? endofline
local function plain_lines(document, text, has_bom)
  local options = vim.bo[document.buf]
  if not text or has_bom ~= options.bomb or text:find('%z') or utf8.mask(text) ~= text then
    return
  elseif disk.encoding(document.buf) ~= 'utf-8' or options.fileformat == 'mac' then
    return -- Any bytes pass for Latin-1, so only Neovim can tell whether the encoding has changed.
  end
  local _, breaks = text:gsub('\n', '')
  local _, dos_breaks = text:gsub('\r\n', '')
  if breaks > 0 and (breaks == dos_breaks) ~= (options.fileformat == 'dos') then
    return
  end
  local lines = vim.split(text, document.ending, { plain = true })
  local endofline = lines[#lines] == ''
  if endofline then
    table.remove(lines)
  end
  return lines, endofline
end

--- Edits the buffer into its file's text. Unlike `:edit`, that keeps everything on its line.
---@param document hashline.Document
---@param changes hashline.Splice
---@param stamp hashline.Stamp The state in which the file was read.
local function reload_by_edits(document, changes, stamp)
  local buf = document.buf
  -- The server is to align the two texts by its own rules, and not take our guesses for fact.
  sync.resend(document)
  document.pushed = nil
  typist.interrupt(buf, changes, {})
  if not timestamp.accept(buf, stamp, true) then
    -- The file has changed again, and the server will ask again.
    vim.bo[buf].modified = false
  end
end

---@param document hashline.Document
---@param complete? hashline.Stamp The state in which the server has found the file complete.
---@return string? problem
local function reload(document, complete)
  local buf = document.buf
  local stamp = complete or timestamp.of(buf)
  local text, has_bom = disk.text(buf)
  if not timestamp.matches(timestamp.of(buf), stamp) then
    return -- It is being written again, and half a file would take the cursor off its line.
  elseif vim.fn.filereadable(document.name) == 0 then
    return
  elseif text == sync.text(buf) and has_bom == vim.bo[buf].bomb then
    timestamp.accept(buf, stamp)
    return
  end
  local obstacle = typist.obstacle(buf)
  if obstacle then
    return obstacle
  end
  local lines, endofline = plain_lines(document, text, has_bom)
  local changes = lines and splice.of_lines(buf, lines, endofline == true)
  if changes and vim.bo[buf].modifiable and not vim.bo[buf].readonly then
    reload_by_edits(document, changes, stamp)
    return
  end
  -- The flag stops the question about another Neovim's swap file.
  return disk.run(buf, { shortmess = vim.o.shortmess .. 'A' }, 'silent keepalt keepjumps edit')
end

--- Whether a buffer is not known to be its file's text.
---@param document hashline.Document
---@return boolean
local function is_dirty(document)
  return vim.bo[document.buf].modified or document.renamed == true
end

--- Answers `hashline/sync`.
---@async
---@param params { uri: string, reload?: boolean, file?: hashline.Stamp }
---@return table?
---@return lsp.ResponseError?
function M.sync(params)
  sync.flush()
  local document, problem = sync.find(params.uri), nil
  if document and params.reload == true and not is_dirty(document) then
    typist.wait(document.buf)
    document = sync.find(params.uri)
    problem = document and not is_dirty(document) and reload(document, params.file)
  end
  sync.flush()
  document = sync.find(params.uri)
  if problem or not document then
    -- A version would tell the server that the buffer is up to date.
    local code = vim.lsp.protocol.ErrorCodes.RequestFailed
    return nil, { code = code, message = problem or 'the file is not open in Neovim' }
  end
  if server.merges() and timestamp.has_appeared(document.buf) then
    timestamp.adopt(document.buf) -- The server merges it, so W13 and E13 would be false alarms.
  end
  return {
    version = document.version,
    dirty = is_dirty(document),
    encoding = disk.encoding(document.buf),
    languages = languages.watches(document.buf),
  }
end

return M
