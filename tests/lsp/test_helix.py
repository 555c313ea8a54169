"""The real Helix, with the set-up of docs/editors.md, in a terminal whose screen the test reads."""

import os
import re
import time
from collections.abc import Iterator

import pytest
from harness import CULENS, REPOSITORY, TOOLS, Project, eventually

SOURCE = """__global__ void stage(float* data) {
  __shared__ float row[6400];
  row[threadIdx.x] = data[0];
  __syncthreads();
  data[threadIdx.x] = row[threadIdx.x ^ 1];
}
void run(float* data) { stage<<<1, 64>>>(data); }
"""


class Terminal:
    def __init__(self, project: Project) -> None:
        self.project = project

    def tmux(self, *words: object) -> str:
        path = f"{self.project.root / 'bin'}:{CULENS.parent}:{os.environ['PATH']}"
        environment = {"PATH": path, "XDG_CACHE_HOME": str(self.project.temporary), "LC_ALL": "C.UTF-8"}
        return self.project.run("tmux", "-f", os.devnull, "-S", "terminal", *words, env=environment).stdout

    def await_text(self, text: str) -> str:
        def screen() -> str:
            time.sleep(0.2)
            return self.tmux("capture-pane", "-p")

        eventually(lambda: text in screen())
        return screen()

    def substitute(self, old: str, new: str) -> None:
        """Stays in insert mode, so that no later key makes Helix ask for hints again."""
        self.tmux("send-keys", "%s" + old, "Enter", "c" + new)


@pytest.fixture
def helix(project: Project) -> Iterator[Terminal]:
    section = (REPOSITORY / "docs/editors.md").read_text().split("### Helix")[1].split("###")[0]
    languages, config = re.findall(r"```toml\n(.*?)```", section, re.DOTALL)
    project.write("../config/helix/languages.toml", languages)
    project.write("../config/helix/config.toml", config)
    # Like clangd, this server offers inlay hints. They are for another architecture, so they can be told apart.
    project.script("bin/clangd", "exec culens lsp --arch sm_75")
    project.write("culens.toml", '[analyze]\narch = ["sm_86"]\npredictions = "none"\n')
    project.write("a.cu", SOURCE)
    terminal = Terminal(project)
    terminal.tmux("new-session", "-d", "-x", 160, "-y", 20, TOOLS / "test/bin/hx", "a.cu")
    yield terminal
    terminal.tmux("kill-server")
    eventually(lambda: not list(project.temporary.glob("culens-*")))


def test_helix_shows_the_hints_of_the_text_that_it_has(helix: Terminal) -> None:
    # Helix asks for hints when it goes idle after a key. A finding's mark shows that the servers have started.
    helix.await_text("●")
    helix.tmux("send-keys", "l")
    screen = helix.await_text("64 threads: 12% occupancy")
    assert "sm_86: " in screen and "sm_75" not in screen

    helix.substitute("6400", "64")
    assert "stale" not in helix.await_text("67% occ.")
    assert (helix.project.root / "a.cu").read_text() == SOURCE
