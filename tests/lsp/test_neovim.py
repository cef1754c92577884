"""A real Neovim, set up with the lines of the manual."""

import json
import re
import shutil

import pytest

from tests.support.repos import PROJECT, PUSH, decision, ruled

SESSION = """
local function until_(condition) assert(vim.wait(60000, condition, 20), 'it never came') end
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, vim.lsp.get_clients()[1].offset_encoding)
  return select(2, next(vim.lsp.buf_request_sync(0, method, params, 60000))).result
end
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:find(title) end })
end
local seen = {}
vim.cmd('filetype on | edit src/queue.py')
local code = vim.api.nvim_get_current_buf()
until_(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
vim.cmd([[%s/pop(0)/pop()/]])
vim.fn.append(0, 'import redis  # é😋')
until_(function() return #vim.diagnostic.get(0) == 2 end)
seen.diagnostics = vim.tbl_map(
  function(d) return { d.code, d.lnum + 1, d.end_col, d.severity } end, vim.diagnostic.get(0))
vim.fn.cursor(10, 13)
seen.hover = ask('textDocument/hover').contents.value
seen.goes_to_in_code = vim.lsp.get_clients()[1]:supports_method('textDocument/definition', code)

vim.cmd('write')
act('Reaffirm')
until_(function() return vim.fn.bufname():find('draft') end)
vim.cmd([[%s/^note: /note: Order does not matter/ | write]])
until_(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
act('Write the draft')
until_(function() return #vim.diagnostic.get(code) == 1 end)

vim.cmd('edit .journal/default/d-oldest.yaml')
until_(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
vim.fn.search('ref: ')
seen.line = ask('textDocument/definition')[1].range.start.line + 1
vim.fn.writefile({ vim.json.encode(seen) }, '../seen.json')
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="there is no nvim on PATH")
def test_alarms_hover_reaffirm_and_go_to(project, tmp_path):
    version = re.search(r"v(\d+)\.(\d+)", project.call("nvim", "--version").stdout)
    if tuple(map(int, version.groups())) < (0, 11):
        pytest.skip("the manual's set-up needs Neovim 0.11")
    project.add(decision("d-oldest", PUSH), ruled("c-core", "no import redis in src"))
    project.commit()
    (setup,) = re.findall(r"(?s)```lua\n(.*?)```", (PROJECT / "docs/editor.md").read_text())
    (tmp_path / "session.lua").write_text(setup + SESSION)
    project.call("nvim", "--clean", "--headless", "-n", "-l", tmp_path / "session.lua")
    seen = json.loads((tmp_path / "seen.json").read_text())
    width = len("import redis  # é😋".encode())
    assert sorted(seen["diagnostics"]) == [["c-core", 1, width, 1], ["d-oldest", 8, 25, 3]]
    assert "chosen: A ring buffer" in seen["hover"]
    assert (seen["goes_to_in_code"], seen["line"]) == (False, 8)
    assert project.entry("d-oldest")["acts"][0]["note"] == "Order does not matter"
