"""The real Neovim, with the configuration in lsp/editors, drives the real server and nvcc."""

import json
import os
import re
from pathlib import Path

from harness import CULENS, REPOSITORY, TOOLS, hungry


def test_an_unsaved_edit_spills_and_its_undo_does_not(project):
    text = ("/* é😀 */ " + hungry(values=64)).replace("\n", "\r\n")
    source = project.write("my kérnels/a.cu", text)
    plain = project.run("nvcc", "-cubin", "-Xptxas=-v", source, "-o", project.temporary / "a.cubin")
    (registers,) = re.findall(r"Used (\d+) registers", plain.stderr)

    script = Path(__file__).with_name("neovim_session.lua")
    words = [
        TOOLS / "test/bin/nvim",
        "--clean",
        "--headless",
        "-l",
        script,
        REPOSITORY / "lsp/editors/neovim",
        source,
    ]
    seen = json.loads(project.run(*words, env={"PATH": f"{CULENS.parent}:{os.environ['PATH']}"}).stdout)

    assert f": {registers} regs" in seen["lens"] and re.search(rf"\| {registers}\s+\|", seen["hover"])
    assert not seen["spills_at_first"]
    assert "hungry spills" in seen["spill"]["message"] and "live[i]" in seen["spill"]["line"]
    assert any(line.endswith("// spill") for line in seen["marked"])
    assert seen["gone_after_undo"]
    assert source.read_bytes() == text.encode()
