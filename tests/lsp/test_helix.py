"""The documented set-up for Helix, with a client that asks for inlay hints as Helix does."""

import re
import tomllib

from editing import start
from harness import REPOSITORY

# Helix has no lenses, and cannot be told to ask for hints again.
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-8", "utf-32", "utf-16"]},
    "textDocument": {"inlayHint": {"dynamicRegistration": False}, "hover": {"contentFormat": ["markdown"]}},
    "workspace": {"inlayHint": {"refreshSupport": False}},
}

SOURCE = """__global__ void stage(float* data) {
  __shared__ float row[64];
  row[threadIdx.x] = data[0];
  __syncthreads();
  data[threadIdx.x] = row[threadIdx.x ^ 1];
}
void run(float* data) { stage<<<1, 64>>>(data); }
"""


def documented_settings():
    section = (REPOSITORY / "docs/editors.md").read_text().split("### Helix")[1].split("###")[0]
    languages, config = (tomllib.loads(block) for block in re.findall(r"```toml\n(.*?)```", section, re.DOTALL))
    return languages, config


def server_for(language, feature):
    """Helix asks the first server of the list that has the feature. clangd offers every one that culens does."""
    servers = [{"name": entry} if isinstance(entry, str) else entry for entry in language["language-servers"]]
    return next(
        server["name"]
        for server in servers
        if feature in server.get("only-features", [feature]) and feature not in server.get("except-features", [])
    )


class HelixView:
    """Asks when the text has changed since the last answer came, whichever request that answer was for."""

    def __init__(self, client, path):
        self.client, self.path = client, path
        self.outdated = True
        self.requests = []
        self.labels = ""

    def type(self, old, new):
        self.client.substitute(self.path, old, new)
        self.outdated = True

    def pause(self):
        if self.outdated:
            end = self.client.position(self.path, len(self.client.texts[self.path]))
            span = {"start": {"line": 0, "character": 0}, "end": end}
            params = {"textDocument": {"uri": self.path.as_uri()}, "range": span}
            self.requests.append(self.client.start_request("textDocument/inlayHint", params))

    def shown(self):
        while self.requests:
            self.labels = " | ".join(hint["label"] for hint in self.client.response(self.requests.pop(0)))
            self.outdated = False
        return self.labels


def test_helix_gets_the_hints_of_the_text_that_it_has(project):
    languages, config = documented_settings()
    (language,) = languages["language"]
    assert config["editor"]["lsp"]["display-inlay-hints"]
    assert (server_for(language, "inlay-hints"), server_for(language, "goto-definition")) == ("culens", "clangd")
    server = languages["language-server"]["culens"]
    assert [server["command"], *server["args"]] == ["culens", "lsp"]

    source = project.write("a.cu", SOURCE)
    with start(project, {"architectures": ["sm_86"], "pauseMs": 10}, capabilities=CAPABILITIES) as client:
        client.open(source, language="cpp")
        view = HelixView(client, source)
        view.pause()
        assert "64 threads: 67% occupancy" in view.shown()

        view.type("row[64]", "row[6400]")
        view.pause()
        assert "12% occ." in view.shown() and "stale" not in view.shown()

        # Helix would take an early answer to the first request for one about the second edit.
        view.type("row[6400]", "row[64]")
        view.pause()
        view.type("<<<1, 64", "<<<1, 128")
        assert "128 threads: 100% occupancy" in view.shown() and "stale" not in view.shown()
