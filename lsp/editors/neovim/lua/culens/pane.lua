-- A window with the PTX or SASS of the kernel under the cursor, in which the cursor's line is marked.

local M = {}

local marks = vim.api.nvim_create_namespace("culens.pane")
local pane = {}

local function window()
  local id = pane.buffer and vim.fn.bufwinid(pane.buffer) or -1
  return id ~= -1 and id or nil
end

local function show(code)
  vim.api.nvim_buf_clear_namespace(pane.buffer, marks, 0, -1)
  if not code then
    return
  end
  if code.text then
    vim.bo[pane.buffer].modifiable = true
    vim.api.nvim_buf_set_lines(pane.buffer, 0, -1, false, vim.split(code.text, "\n", { trimempty = true }))
    vim.bo[pane.buffer].modifiable = false
  end
  pane.digest = code.digest
  local title = ("%s %s %s%s"):format(pane.what:upper(), code.arch, code.label, code.stale and " (stale)" or "")
  vim.wo[window()][0].winbar = title:gsub("%%", "%%%%")
  for _, line in ipairs(code.highlighted) do
    vim.api.nvim_buf_set_extmark(pane.buffer, marks, line, 0, { line_hl_group = "LspReferenceText" })
  end
  if code.highlighted[1] and vim.api.nvim_get_current_win() ~= window() then
    vim.api.nvim_win_set_cursor(window(), { code.highlighted[1] + 1, 0 })
  end
end

local function update(arch)
  if pane.request then
    pane.client:cancel_request(pane.request)
  end
  local params = {
    textDocument = { uri = pane.uri },
    position = { line = pane.line, character = 0 },
    what = pane.what,
    arch = arch,
    known = pane.digest,
  }
  local _, request = pane.client:request("culens/code", params, function(failure, code, context)
    if context.request_id == pane.request then
      pane.request = nil
      if not failure and window() then
        show(code)
      end
    end
  end)
  pane.request = request
end

local function create()
  pane = { buffer = vim.api.nvim_create_buf(false, true) }
  vim.bo[pane.buffer].bufhidden = "wipe"
  vim.bo[pane.buffer].syntax = "asm"
  vim.wo[vim.api.nvim_open_win(pane.buffer, false, { split = "right" })][0].wrap = false
  local group = vim.api.nvim_create_augroup("culens.pane", {})
  -- A callback that returns true is removed.
  vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI" }, {
    group = group,
    callback = function(event)
      if window() and pane.client.attached_buffers[event.buf] then
        pane.uri, pane.line = vim.uri_from_bufnr(event.buf), vim.fn.line(".") - 1
        update()
      end
      return not vim.api.nvim_buf_is_valid(pane.buffer)
    end,
  })
  vim.api.nvim_create_autocmd("User", {
    group = group,
    pattern = "CulensStatus",
    callback = function()
      if window() then
        update()
      end
    end,
  })
end

---@param client vim.lsp.Client
---@param what "ptx"|"sass"
---@param subject {uri: string, line: integer, arch: string?}
function M.open(client, what, subject)
  if not window() then
    create()
  end
  pane.client, pane.what, pane.uri, pane.line = client, what, subject.uri, subject.line
  update(subject.arch)
end

return M
