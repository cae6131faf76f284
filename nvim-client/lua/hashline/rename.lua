--- Answers `hashline/rename`: a buffer follows its file to a new name.
local message = require('hashline.message')
local sync = require('hashline.sync')
local timestamp = require('hashline.timestamp')

local api = vim.api

local M = {}

--- `bufnr()` would take the name as a pattern.
---@param path string
---@return integer?
local function buffer_named(path)
  return vim.iter(api.nvim_list_bufs()):find(function(buf)
    return api.nvim_buf_get_name(buf) == path
  end)
end

---@param buf integer
---@param path string
---@return string? problem
local function set_name(buf, path)
  local old_path = api.nvim_buf_get_name(buf)
  local ok, problem = pcall(api.nvim_buf_call, buf, function()
    vim.cmd.file({
      vim.fn.fnamemodify(path, ':.'),
      magic = { file = false },
      mods = { silent = true, keepalt = true },
    })
  end)
  if not ok then
    return message.of_error(problem)
  end
  local left_over = buffer_named(old_path) -- Neovim makes one for the old name.
  if left_over and left_over ~= buf then
    api.nvim_buf_delete(left_over, {})
  end
end

---@param document hashline.Document
---@param path string
---@return string? problem
local function rename(document, path)
  local buf, other = document.buf, buffer_named(path)
  if other and api.nvim_buf_is_loaded(other) then
    return 'another buffer in Neovim has the new name'
  end

  -- Neovim tells no language server of a new name, so they leave and come back.
  local clients = vim.lsp.get_clients({ bufnr = buf })
  for _, client in ipairs(clients) do
    vim.lsp.buf_detach_client(buf, client.id)
  end
  local old_filetype = vim.filetype.match({ buf = buf })
  local problem = set_name(buf, path)
  if not problem then
    document.renamed = nil
    timestamp.adopt(buf)
  end
  local filetype = vim.filetype.match({ buf = buf })
  if filetype and filetype ~= old_filetype then
    vim.bo[buf].filetype = filetype
  else
    for _, client in ipairs(clients) do
      vim.lsp.buf_attach_client(buf, client.id)
    end
  end
  return problem
end

---@param params { uri: string, newUri: string }
---@return { renamed: boolean, reason?: string }
function M.rename(params)
  sync.flush()
  local document = sync.find(params.uri)
  local problem = not document and 'the file is not open in Neovim' or nil
  if document then
    problem = rename(document, vim.uri_to_fname(params.newUri))
  end
  sync.flush()
  return { renamed = not problem, reason = problem }
end

return M
