-- nvim --clean --headless -l neovim_session.lua CONFIGURATION FILE
-- Edits the file as a user would, and prints what Neovim showed at each step as JSON.

vim.opt.runtimepath:append(arg[1])
vim.lsp.enable("culens")
vim.cmd.filetype("on")
vim.cmd.edit(vim.fn.fnameescape(arg[2]))

local function await(what, look)
  local found
  local came = vim.wait(120000, function()
    found = look()
    return found ~= nil and found ~= false
  end, 20)
  assert(came, "gave up waiting for " .. what)
  return found
end

local function spill()
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == "register-spill"
  end)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local seen = {}
seen.lens = await("a lens", function()
  local first = vim.lsp.codelens.get({ bufnr = 0 })[1]
  return first and first.lens.command.title
end)
seen.spills_at_first = spill() ~= nil

vim.fn.search("hungry(")
vim.cmd.normal("K")
local popup = await("the hover", function()
  return vim.b.lsp_floating_preview
end)
seen.hover = text_of(vim.api.nvim_win_get_buf(popup))
vim.api.nvim_win_close(popup, true)

vim.cmd.normal("i__launch_bounds__(1024) ")
local diagnostic = await("the spill", function()
  local found = spill()
  return found and not found.message:find("preview") and not found.message:find("stale") and found
end)
seen.spill = { message = diagnostic.message, line = vim.fn.getline(diagnostic.lnum + 1) }

vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, 0 })
vim.cmd.CulensSass()
seen.marked = await("the pane", function()
  local pane = vim.fn.winbufnr(2)
  local lines = vim.tbl_map(function(mark)
    return vim.fn.getbufoneline(pane, mark[2] + 1)
  end, vim.api.nvim_buf_get_extmarks(pane, -1, 0, -1, {}))
  return not vim.wo[vim.fn.win_getid(2)].winbar:find("stale") and #lines > 0 and lines
end)

vim.cmd.undo()
seen.gone_after_undo = await("the spill to go", function()
  return not spill()
end)

local client = vim.lsp.get_clients()[1]
client:stop()
await("the server's end", function()
  return #vim.lsp.get_clients() == 0
end)
io.stdout:write(vim.json.encode(seen))
