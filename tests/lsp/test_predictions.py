"""Predictions in the editor: they follow each edit, and a conflict comes with a padding that was compiled."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from editing import compiled, start
from harness import Project
from lsp_client import Client, Json

Editor = tuple[Client, Path]

SOURCE = """__global__ void turn(const float* from, float* to) {
  /* é */ __shared__ float tile[32][32];
  const int x = blockIdx.x * 32, y = blockIdx.y * 32;
  tile[threadIdx.y][threadIdx.x] = from[(y + threadIdx.y) * 1024 + x + threadIdx.x];
  __syncthreads();
  const float turned = tile[threadIdx.x][threadIdx.y];
  to[(x + threadIdx.y) * 1024 + y + threadIdx.x] = turned;
}
void run(const float* from, float* to) { turn<<<dim3(32, 32), dim3(32, 32)>>>(from, to); }
"""
READ = 5  # The line that reads a column.


@pytest.fixture(scope="module")
def editor(shared_project: Project) -> Iterator[Editor]:
    source = shared_project.write("a.cu", "\ufeff" + SOURCE.replace("\n", "\r\n"))
    with start(shared_project, {"architectures": ["sm_90"], "predictions": True}) as client:
        client.open(source)
        client.settle()
        yield client, source


def predicted(client: Client, source: Path) -> Json:
    """The first prediction of the present text that is not stale."""

    def is_new(message: Json) -> object:
        is_fresh = all(kernel["freshness"] != "stale" for kernel in message["kernels"])
        return message["versions"][source.as_uri()] == client.versions[source] and message["kernels"] and is_fresh

    (kernel,) = client.wait("culens/predictions", is_new)["kernels"]
    return kernel


def hints_by_line(client: Client, source: Path) -> dict[int, str]:
    return {hint["position"]["line"]: hint["label"] for hint in client.hints(source)}


def test_a_conflict_has_a_diagnostic_a_hint_and_a_picture(editor: Editor) -> None:
    client, source = editor
    (conflict,) = client.diagnostics(source, "bank-conflict")
    assert conflict["range"]["start"]["line"] == READ
    assert hints_by_line(client, source)[READ] == "shared load 32× the wavefronts"
    hover = client.hover(source, "const float turned")
    assert "```text" in hover and "`tile[32][33]` takes 1,048,576 wavefronts to 32,768" in hover
    assert "For a block of 32×32 and a grid of 32×32." in hover
    assert "cycles" in client.hover(source, "turn(")


def test_the_quick_fix_removes_the_conflict_in_the_preview_and_in_the_unit(editor: Editor) -> None:
    client, source = editor
    original = client.texts[source]
    (conflict,) = client.diagnostics(source, "bank-conflict")
    (fix,) = [action for action in client.actions(source, conflict["range"]) if "Pad" in action["title"]]
    assert fix["title"].endswith("takes 1,048,576 wavefronts to 32,768, at the same occupancy.")
    client.apply(source, fix["edit"])
    assert client.texts[source] == original.replace("[32][32]", "[32][33]")

    preview = predicted(client, source)
    assert preview["freshness"] == "preview" and client.diagnostics(source, "bank-conflict") == []
    (figures, *_) = client.all("culens/figures")
    assert figures["stage"] == "preview" and figures["kernels"][0]["shared_bytes"] == 32 * 33 * 4
    compiled(client, source)
    assert client.all("culens/predictions")[-1]["kernels"] == [preview | {"freshness": "current"}]


def test_a_new_slow_access_is_marked_as_a_preview_on_its_present_line(editor: Editor) -> None:
    client, source = editor
    strided = client.texts[source].replace("(x + threadIdx.y) * 1024 + y + threadIdx.x", "threadIdx.x * 1024 + y")
    client.replace(source, "\r\n\r\n" + strided)
    predicted(client, source)
    (finding,) = client.diagnostics(source, "uncoalesced-access")
    assert finding["range"]["start"]["line"] == READ + 3 and "preview" in finding["message"]
    assert hints_by_line(client, source)[READ + 3] == "global store 8× the sectors (preview)"
