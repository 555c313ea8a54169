-- For Neovim 0.12. Put this folder on 'runtimepath' and call vim.lsp.enable("culens").

local function at_cursor()
  return { uri = vim.uri_from_bufnr(0), line = vim.fn.line(".") - 1 }
end

local function show_code(what)
  return function(command, context)
    require("culens.pane").open(assert(vim.lsp.get_client_by_id(context.client_id)), what, command.arguments[1])
  end
end

local function add_commands(client, buffer)
  local function add(name, command, options, argument)
    vim.api.nvim_buf_create_user_command(buffer, name, function(call)
      client:exec_cmd({ title = name, command = command, arguments = { (argument or at_cursor)(call) } })
    end, options)
  end
  local function with_arch(call)
    return vim.tbl_extend("error", at_cursor(), { arch = call.fargs[1] })
  end
  add("CulensSass", "culens.showSass", { nargs = "?", desc = "Show the SASS beside the source" }, with_arch)
  add("CulensPtx", "culens.showPtx", { nargs = "?", desc = "Show the PTX beside the source" }, with_arch)
  add("CulensTune", "culens.tune", { nargs = "?", desc = "Try launch bounds on this kernel" }, with_arch)
  add("CulensDashboard", "culens.openDashboard", { desc = "Open this kernel in the dashboard" })
  add("CulensTrust", "culens.trust", { desc = "Decide again whether to trust this project" })
  add("CulensArchs", "culens.chooseArchitectures", { nargs = "*", desc = "Compile for these" }, function(call)
    return { architectures = call.fargs }
  end)
end

---@type vim.lsp.Config
return {
  cmd = { "culens", "lsp" },
  -- A kernel may be in a header that Neovim takes for C++. Files without device code cost nothing.
  filetypes = { "cuda", "cpp" },
  root_markers = { "culens.toml", "compile_commands.json", ".git" },
  init_options = { notifyStatus = true },
  commands = { ["culens.showSass"] = show_code("sass"), ["culens.showPtx"] = show_code("ptx") },
  handlers = {
    ["culens/status"] = function(_, status)
      vim.g.culens_status = status
      vim.api.nvim_exec_autocmds("User", { pattern = "CulensStatus" })
    end,
  },
  on_attach = function(client, buffer)
    add_commands(client, buffer)
    if vim.bo[buffer].filetype == "cuda" then
      vim.lsp.codelens.enable(true, { bufnr = buffer })
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    end
  end,
}
