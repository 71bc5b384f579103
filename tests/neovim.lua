-- Goes from a breaking save to the diagnostic, and from the fix to none. `editors.rs` starts it.

local function wait_for(what, holds)
  assert(vim.wait(180000, holds, 20), 'it never happened that ' .. what)
end

local function save(old, new)
  vim.cmd(('%%s#%s#%s#'):format(old, new))
  vim.cmd.write()
end

local function lens_titles()
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  local _, reply = next(vim.lsp.buf_request_sync(0, 'textDocument/codeLens', params, 10000) or {})
  return vim.tbl_map(function(lens) return lens.command.title end, reply and reply.result or {})
end

local test = vim.fn.bufadd('src/test/java/shop/PriceTest.java')
vim.cmd.edit('src/main/java/shop/Price.java')
wait_for('the server was attached', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
wait_for('a lens counted a test', function() return vim.tbl_contains(lens_titles(), '1 test') end)

save('cents \\* 2', 'cents * 7')
wait_for('both files had a diagnostic', function() return #vim.diagnostic.get() == 2 end)
local failure = vim.diagnostic.get(test)[1]
vim.fn.bufload(test)
io.write(failure.message, '\n', vim.api.nvim_buf_get_text(test, failure.lnum, failure.col, failure.end_lnum, failure.end_col, {})[1], '\n')

save('cents \\* 7', 'cents * 2')
wait_for('the diagnostics went', function() return #vim.diagnostic.get() == 0 end)
