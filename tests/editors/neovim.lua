-- Sets cbc up as docs/editors.md says, verifies, and prints what Neovim then has to show.
vim.lsp.config("cbc", { cmd = { vim.env.CBC, "lsp" }, root_markers = { ".git" } })
vim.lsp.enable("cbc")
vim.cmd.edit("test/shapes.test.js")

local function soon(condition)
  assert(vim.wait(120000, condition, 50), "it never happened")
end

soon(function()
  return #vim.lsp.get_clients({ name = "cbc" }) > 0
end)
local client = vim.lsp.get_clients({ name = "cbc" })[1]
client:exec_cmd({ title = "Verify", command = "cbc.verify" })
soon(function()
  return #vim.diagnostic.get(0) > 0
end)
io.stdout:write(vim.json.encode(vim.diagnostic.get(0)))

client:stop()
soon(function()
  return #vim.lsp.get_clients() == 0
end)
