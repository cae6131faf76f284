--- Reads a buffer's file the way the buffer was read.
local message = require('hashline.message')

local api = vim.api

local M = {}

local BOM = '\239\187\191'

---@param buf integer
---@return string
function M.encoding(buf)
  local encoding = vim.bo[buf].fileencoding
  return encoding == '' and 'utf-8' or encoding
end

---@param text string
---@param from string
---@param to string
---@return string?
local function convert(text, from, to)
  return from == to and text or vim.iconv(text, from, to)
end

--- Whether the file's encoding can hold the buffer's text.
---@param buf integer
---@return boolean
function M.can_encode(buf)
  local encoding = M.encoding(buf)
  if encoding == 'utf-8' then
    return true
  end
  local text = table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), '\n')
  local encoded = convert(text, 'utf-8', encoding)
  return encoded ~= nil and convert(encoded, encoding, 'utf-8') == text
end

---@param buf integer
---@return string? bytes Nil if the file cannot be read.
function M.bytes(buf)
  local file = io.open(api.nvim_buf_get_name(buf), 'rb')
  if file then
    local bytes = file:read('*a')
    file:close()
    return bytes
  end
end

---@param buf integer
---@return string? text In UTF-8, without a byte order mark. Nil if the file cannot be read.
---@return boolean? has_bom
function M.text(buf)
  local bytes = M.bytes(buf)
  local text = bytes and convert(bytes, M.encoding(buf), 'utf-8')
  if text and vim.startswith(text, BOM) then
    return text:sub(#BOM + 1), true
  end
  return text, false
end

--- Whether a buffer that has just been loaded holds something else than its file does, because
--- autocommands decode the file (gzip, gpg). Only letters and digits count, so that line endings,
--- illegal bytes and tidied white space make no difference.
---@param buf integer
---@return boolean
function M.is_decoded(buf)
  local on_disk = M.text(buf)
  local text = table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), '\n')
  if not on_disk or on_disk == text .. '\n' then
    return false
  end
  return on_disk:gsub('[^0-9A-Za-z]+', '') ~= text:gsub('[^0-9A-Za-z]+', '')
end

--- Runs an Ex command in a buffer with some options set, and puts them back.
---@param buf integer
---@param options table<string, any>
---@param command string
---@return string? problem
function M.run(buf, options, command)
  local before = {}
  local ok, problem = pcall(api.nvim_buf_call, buf, function()
    for name, value in pairs(options) do
      before[name] = vim.o[name]
      api.nvim_set_option_value(name, value, { scope = 'local' })
    end
    local done, failure = pcall(api.nvim_command, command)
    for name, value in pairs(before) do
      api.nvim_set_option_value(name, value, { scope = 'local' })
    end
    assert(done, failure)
  end)
  return not ok and message.of_error(problem) or nil
end

return M
