--- Decides which buffers the server sees, and wires the other modules together.
local config = require('hashline.config')
local cursor = require('hashline.cursor')
local disk = require('hashline.disk')
local edit = require('hashline.edit')
local highlights = require('hashline.highlights')
local inlay = require('hashline.inlay')
local languages = require('hashline.languages')
local message = require('hashline.message')
local overlay = require('hashline.overlay')
local reload = require('hashline.reload')
local rename = require('hashline.rename')
local review = require('hashline.review')
local save = require('hashline.save')
local server = require('hashline.server')
local signs = require('hashline.signs')
local sync = require('hashline.sync')
local timestamp = require('hashline.timestamp')

local api = vim.api

local M = {}

local SNIFFED_LINES = 100

--- The buffers that have been loaded, but not yet compared with their files.
---@type table<integer, true>
local just_loaded = {}

--- Brings every buffer into line with the options, and with whether the server runs.
local function update_all()
  overlay.invalidate()
  for buf in pairs(sync.documents) do
    inlay.update(buf)
    save.update_warnings(buf)
  end
end

---@param params { kind: string, message: string }
local function notice(params)
  message.notice(params.message, params.kind ~= 'merged' and params.kind ~= 'renamed')
end

---@param answer fun(params: any): any, lsp.ResponseError?
---@return lsp.Handler
local function handler(answer)
  return function(_, params)
    return answer(params)
  end
end

---@type hashline.ServerHooks
local hooks = {
  handlers = {
    ['workspace/applyEdit'] = handler(edit.push),
    ['hashline/sync'] = handler(reload.sync),
    ['hashline/save'] = handler(save.save),
    ['hashline/rename'] = handler(rename.rename),
    ['hashline/cursor'] = handler(cursor.cursor),
    ['hashline/problems'] = handler(languages.problems),
    ['hashline/symbol'] = handler(languages.symbol),
    ['hashline/notice'] = handler(notice),
    ['hashline/changed'] = handler(review.changed),
    ['window/showMessage'] = handler(function(params)
      message.warn((params.message:gsub('^hashline%-ls: ', '')))
    end),
    ['workspace/inlayHint/refresh'] = handler(function()
      update_all()
      return vim.NIL
    end),
  },
  started = function()
    sync.reset()
    sync.flush()
    update_all()
    review.refresh_all()
    if server.is_outdated() then
      message.notice(server.OUTDATED .. '; update it', true)
    end
  end,
  stopped = function()
    update_all()
    review.clear()
  end,
}

--- Why the server is not shown a buffer.
---@param buf integer
---@return string?
function M.reason_to_skip(buf)
  local name = api.nvim_buf_is_loaded(buf) and api.nvim_buf_get_name(buf) or ''
  local stat = vim.uv.fs_stat(name)
  if name == '' or name:find('^%a[%w+.-]+://') or vim.bo[buf].buftype ~= '' then
    return 'it is not a file'
  elseif stat and stat.type ~= 'file' then
    return 'it is not a regular file'
  elseif
    api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) > config.options.max_file_size
  then
    return 'it is larger than `max_file_size`'
  elseif table.concat(api.nvim_buf_get_lines(buf, 0, SNIFFED_LINES, false)):find('\0', 1, true) then
    return 'it is binary'
  elseif vim.b[buf].hashline_decoded then
    -- Its text may be a secret, and nothing could be merged into its file or saved to it.
    return 'autocommands decode its file'
  elseif not config.options.filter(buf) then
    return '`filter` leaves it out'
  end
end

--- Starts the server unless it runs.
---@param path? string A file whose project is the first workspace folder.
function M.start(path)
  local cwd = vim.fn.getcwd()
  server.start(path and server.root_of(path) or vim.fs.root(cwd, '.git') or cwd, hooks)
end

--- Shows a buffer to the server if it is a text file, and withdraws it if it no longer is.
---@param buf integer
function M.buffer(buf)
  if M.reason_to_skip(buf) then
    if sync.documents[buf] then
      sync.untrack(buf)
      save.update_warnings(buf)
      signs.draw(buf, {})
    end
    return
  end
  sync.track(buf)
  inlay.update(buf)
  if not server.client then
    local path = api.nvim_buf_get_name(buf)
    -- Later, so that a `setup` call further down the person's configuration counts.
    vim.schedule(function()
      M.start(path)
    end)
  end
end

--- Runs once the autocommands that follow a load have had their turn.
---@param buf integer
local function check_decoding(buf)
  local is_as_loaded = just_loaded[buf] and api.nvim_buf_is_loaded(buf) and not vim.bo[buf].modified
  just_loaded[buf] = nil
  if is_as_loaded and (vim.b[buf].hashline_decoded or not M.reason_to_skip(buf)) then
    local decoded = disk.is_decoded(buf)
    -- A file that has been written meanwhile differs for that reason.
    if not decoded or not timestamp.is_overtaken(buf) then
      vim.b[buf].hashline_decoded = decoded or nil
      M.buffer(buf)
    end
  end
end

--- The document, if an event is about writing it to its own file.
---@param event vim.api.keyset.create_autocmd.callback_args
---@return hashline.Document?
local function written_document(event)
  local document = sync.documents[event.buf]
  if document and (event.match == document.name or event.file == vim.fn.bufname(event.buf)) then
    return document
  end
end

--- Handles the events by which a buffer comes to stand for a file.
---@param event vim.api.keyset.create_autocmd.callback_args
function M.on_event(event)
  local buf, name = event.buf, event.event
  if name == 'BufReadPre' then
    return timestamp.note(buf)
  elseif name == 'BufNewFile' then
    timestamp.note(buf)
  elseif name == 'BufReadPost' then
    just_loaded[buf] = true
    vim.schedule(function()
      check_decoding(buf)
    end)
  end

  local old_name = sync.documents[buf] and sync.documents[buf].name
  M.buffer(buf)
  local document = sync.documents[buf]
  if not document then
    return
  elseif name == 'BufFilePost' then
    document.renamed = document.renamed or document.name ~= old_name
  elseif name ~= 'BufWritePost' then
    document.renamed, document.pushed = nil, nil
  elseif written_document(event) then
    save.after_write(document)
  end
end

function M.restart()
  server.stop(hooks)
  local document = sync.current()
  M.start(document and document.name)
end

--- Acts on changed options.
---@param options hashline.Options Those that changed.
function M.reconfigure(options)
  if options.server and server.client and not options.cmd then
    server.configure()
  elseif (options.cmd or options.server) and next(sync.documents) then
    M.restart()
  end
  if options.filter or options.max_file_size then
    vim.tbl_map(M.buffer, api.nvim_list_bufs())
  end
  if options.review then
    review.refresh_all()
  end
  update_all()
end

sync.listen({
  edited = overlay.shift,
  opened = function(document)
    save.update_warnings(document.buf)
    review.refresh_file(document.uri)
  end,
  sent = function(buf)
    overlay.update_soon()
    inlay.update(buf)
    save.mend_modified(buf)
    review.refresh_after_pause(buf)
  end,
})

highlights.setup()

local group = api.nvim_create_augroup('hashline.attach', {})
api.nvim_create_autocmd('BufWinEnter', {
  group = group,
  callback = function(event)
    check_decoding(event.buf)
  end,
})
api.nvim_create_autocmd('BufWritePre', {
  group = group,
  nested = true, -- What is merged meanwhile is to raise events like any other change.
  callback = function(event)
    local document = written_document(event)
    if document then
      save.before_write(document)
    end
  end,
})
api.nvim_create_autocmd('OptionSet', {
  group = group,
  pattern = { 'fileformat', 'endofline', 'buftype' },
  callback = function()
    local buf = api.nvim_get_current_buf()
    if sync.documents[buf] then
      M.buffer(buf)
    end
  end,
})

return M
