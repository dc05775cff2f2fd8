-- Edits a case in Neovim, with the settings that docs/writing/previewing-and-editors.md gives for its version. neovim.sh runs this.

local PATIENCE_MS = 30000
local LINE = 3

local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function expect_part(text, part)
  assert(text:find(part, 1, true), part .. " is not in " .. text)
end

local function wait_until(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 10), "gave up waiting for " .. what)
end

local function apply_documented_settings()
  local manual = table.concat(vim.fn.readfile(vim.env.REPOSITORY .. "/docs/writing/previewing-and-editors.md"), "\n")
  local newer, older = manual:match("```lua\n(.-)```.-```lua\n(.-)```")
  assert(loadstring(vim.fn.has("nvim-0.11") == 1 and newer or older))()
end

local function client()
  return (vim.lsp.get_clients or vim.lsp.get_active_clients)()[1]
end

local function line()
  return vim.api.nvim_buf_get_lines(0, LINE, LINE + 1, true)[1]
end

local function type_line(text)
  vim.api.nvim_buf_set_lines(0, LINE, LINE + 1, true, { text })
end

local function diagnostics(count)
  wait_until(count .. " diagnostics", function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

-- Puts the cursor on the first character of `words`, and has Neovim work out the position.
local function ask(method, words)
  vim.api.nvim_win_set_cursor(0, { LINE + 1, line():find(words, 1, true) - 1 })
  local params = vim.lsp.util.make_position_params(0, client().offset_encoding)
  params.range = { start = params.position, ["end"] = params.position }
  params.context = method == "codeAction" and { diagnostics = {} } or nil
  return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, PATIENCE_MS)[client().id].result
end

local function run()
  apply_documented_settings()
  vim.cmd("edit content/cases/a.md")
  wait_until("the server", function()
    return client() and client().initialized and vim.lsp.buf_is_attached(0, client().id)
  end)
  local buffer, encoding = vim.api.nvim_get_current_buf(), client().offset_encoding

  type_line("🔥 é See [msg 9].")
  local problem = diagnostics(1)[1]
  expect({ problem.lnum, line():sub(problem.col + 1, problem.end_col) }, { LINE, "[msg 9]" })
  expect_part(problem.message, "has no message 9")

  type_line("🔥 é See [msg page fault].")
  local edit = ask("completion", "]").items[1].textEdit
  vim.lsp.util.apply_text_edits({ edit }, buffer, encoding)
  expect(line(), "🔥 é See [msg 2].")
  diagnostics(0)
  expect_part(ask("hover", "2").contents.value, "There is a page fault in the driver.")

  type_line('🔥 It read "the training job hangs" [msg 2].')
  diagnostics(1)
  vim.lsp.util.apply_workspace_edit(ask("codeAction", "job")[1].edit, encoding)
  expect(line(), '🔥 It read "the training job hangs" [msg 1].')
  diagnostics(0)
  expect(#ask("references", "1"), 1)

  vim.cmd("set hidden")
  vim.lsp.buf.definition()
  wait_until("the definition", function()
    return vim.api.nvim_get_current_buf() ~= buffer
  end)
  expect(vim.api.nvim_buf_get_lines(0, 0, 2, true), { "[msg gpu:1] user", "  The training job hangs after an hour." })
end

local has_passed, failure = xpcall(run, debug.traceback)
local version = vim.version()
io.stdout:write(("\nNeovim %d.%d: %s\n"):format(version.major, version.minor, has_passed and "ok" or failure))
vim.cmd(has_passed and "qall!" or "cquit!")
