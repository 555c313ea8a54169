"""One editing session on a project with a header, in an awkward folder, against the real nvcc.

The tests share the session.
"""

import re
import urllib.request
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlparse

import pytest
from editing import compiled, start, write_commands
from harness import hungry

HEADER = """#pragma once
__device__ inline float twice(float x) { return x * 2.5f; }

template <int N>
__global__ void scale(float* out) {
  __shared__ float tile[N * 32];
  tile[threadIdx.x % 32] = twice(out[threadIdx.x]);
  __syncthreads();
  out[threadIdx.x] = tile[(N - threadIdx.x) % 32];
}
"""
MAIN = f"""#include "scale.cuh"
/* é😀 */ {hungry(values=64)}
void run(float* data) {{
  /* é😀 */ hungry<<<1, 128>>>(data, 3);
  hungry<<<1, 256>>>(data, 3);
  scale<1><<<1, 64>>>(data);
}}
""".replace("\n", "\r\n")
OTHER = """#include <scale.cuh>
template <int N> void all(float* data) {
  scale<N><<<1, 64>>>(data);
  if constexpr (N > 2) all<N - 1>(data);
}
template void all<15>(float*);
__global__ void hungry(float*, int);
void elsewhere(float* data) { hungry<<<1, 96>>>(data, 1); }
"""
TWO_TARGETS = ["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90"]
TIGHT = "__launch_bounds__(1024) hungry("


def tree_of(folder):
    return {
        file: file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file() and file.suffix not in (".db-shm", ".db-wal")
    }


@pytest.fixture(scope="module")
def session(shared_project):
    project = shared_project
    project.root = project.root.rename(project.root.with_name("my prójéct"))
    project.write("include/scale.cuh", HEADER)
    project.write("src/main.cu", "\ufeff" + MAIN)
    project.write("src/other.cu", OTHER)
    write_commands(
        project, {"src/main.cu": ["-Iinclude", *TWO_TARGETS], "src/other.cu": ["-Iinclude", TWO_TARGETS[0]]}
    )
    report = project.json("analyze", "--device-only", "--label", "base")
    link = project.root.with_name("link")
    link.symlink_to(project.root)
    before = tree_of(project.root)
    with start(
        project, {"headerUnits": 1, "previews": False}, root=link, choose=lambda q: q["actions"][0]
    ) as client:
        client.open(link / "src/main.cu")
        yield SimpleNamespace(
            project=project,
            report=report,
            client=client,
            main=link / "src/main.cu",
            header=link / "include/scale.cuh",
        )
        assert client.shut_down() == 0
    assert tree_of(project.root) == before
    assert not list(project.temporary.iterdir())


@pytest.fixture(autouse=True)
def restore_buffers(session):
    yield
    for path in set(session.client.texts) - {session.main}:
        session.client.close(path)
    session.client.replace(session.main, MAIN)
    session.client.settle()


def recorded(session, family, arch):
    return next(k for k in session.report["kernels"] if k["family"] == family and k["arch"] == arch)


def table_of(hover):
    """The rows of the hover's last table."""
    table = [block for block in hover.replace("\xa0", " ").split("\n\n") if block.startswith("|")][-1]
    heading, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    return [dict(zip(heading, row, strict=True)) for row in rows]


def titles(client, path):
    return [lens["command"]["title"] for lens in client.lenses(path)]


def test_the_history_answers_at_once_and_nothing_is_compiled(session):
    client, main = session.client, session.main
    answer = client.request("textDocument/hover", client.at(main, "hungry("))
    assert client.text_of(main, answer["range"]) == "hungry"
    rows = table_of(answer["contents"]["value"])
    assert [row["Arch"] for row in rows] == ["sm_80", "sm_90"]
    for row in rows:
        kernel = recorded(session, "hungry", row["Arch"])
        assert row["Regs"] == str(kernel["registers"])
        assert row["Occupancy"] == f"{kernel['occupancy']['fraction']:.0%}" and row["Limit"] == "regs"
        assert re.fullmatch(r"-\d+ regs → \d+%", row["Nearest cliff"])
    assert client.settle()["state"] == "idle" and client.all("$/progress") == []
    assert titles(client, main)[0].startswith(f"sm_80: {rows[0]['Regs']} regs")


def test_each_launch_has_its_own_occupancy(session):
    client, main = session.client, session.main
    hints = [hint["label"] for hint in client.hints(main)]
    assert [hint.split(":")[0] for hint in hints] == ["128 threads", "256 threads", "64 threads"]
    registers = recorded(session, "hungry", "sm_80")["registers"]
    for block in (128, 256):
        expected = session.project.json("occupancy", "--arch", "sm_80", "--registers", registers, "--block", block)
        hover = client.hover(main, f"hungry<<<1, {block}")
        assert f"blocks of {block} threads" in hover
        assert table_of(hover)[0]["Occupancy"] == f"{expected['fraction']:.0%}"


def test_a_line_shows_the_code_that_it_became(session):
    client, main = session.client, session.main
    hover = client.hover(main, "live[i] * live")
    assert "FFMA" in hover and "fma.rn.f32" in hover and "LDG" not in hover and "registers live" in hover
    assert client.hover(main, "void run") is None

    page = client.request("culens/code", {**client.at(main, "live[i] * live"), "what": "sass", "arch": "sm_90"})
    lines = page["text"].splitlines()
    assert page["arch"] == "sm_90" and sum("FFMA" in lines[number] for number in page["highlighted"]) == 64
    assert {page["sourceLines"][number] for number in page["highlighted"]} == {
        client.at(main, "live[i] * live")["position"]["line"]
    }

    client.command(
        "culens.showPtx",
        {"uri": main.as_uri(), "line": page["sourceLines"][page["highlighted"][0]], "arch": "sm_80"},
    )
    shown = client.wait("window/showDocument")
    assert (
        "fma.rn.f32"
        in Path(unquote(urlparse(shown["uri"]).path)).read_text().splitlines()[shown["selection"]["start"]["line"]]
    )


def test_an_unsaved_edit_spills_is_tuned_silenced_and_undone(session):
    client, main = session.client, session.main
    client.substitute(main, "hungry(", TIGHT)
    assert "stale" in titles(client, main)
    first = client.figures(main, lambda figures: figures["stage"] == "whole")
    assert not first["done"] and {k["freshness"] for k in first["kernels"]} == {"current", "stale"}
    client.settle()
    assert re.fullmatch("begin(report)+end", "".join(item["value"]["kind"] for item in client.all("$/progress")))
    (spill,) = client.diagnostics(main, "register-spill")
    assert "[sm_80, sm_90" in spill["message"] and spill["severity"] == 2
    assert "live[i]" in client.text_of(main, spill["range"])
    assert spill["relatedInformation"][0]["location"]["uri"] == main.as_uri()
    assert any("spills in a loop on sm_80, sm_90" in hint["label"] for hint in client.hints(main))
    hover = client.hover(main, "hungry(")
    assert table_of(hover)[0]["Regs"] == f"64 ({64 - recorded(session, 'hungry', 'sm_80')['registers']})"
    assert "since `run 1 (base)" in hover

    actions = {action["title"]: action for action in client.actions(main, spill["range"])}
    command = actions["Tune the launch bounds"]["command"]
    client.command(command["command"], *command["arguments"])
    applied = client.wait("workspace/applyEdit")
    offer = next(
        a for a in client.actions(main, spill["range"]) if a["title"].startswith("Apply " + applied["label"])
    )
    assert offer["edit"] == applied["edit"] and "no spills" in offer["title"]
    spilling = client.texts[main]
    client.apply(main, offer["edit"])
    assert client.texts[main] == MAIN.replace("hungry(", applied["label"] + " hungry(")
    tuned = next(k for k in compiled(client, main)["kernels"] if k["family"] == "hungry" and k["arch"] == "sm_80")
    assert f": {tuned['registers']} regs" in offer["title"] and tuned["spill_stores"] == 0
    assert not any(action["title"].startswith("Apply") for action in client.actions(main, spill["range"]))

    client.replace(main, spilling)
    client.apply(main, actions["Silence register-spill in this kernel"]["edit"])
    assert any(k["spill_stores"] for k in compiled(client, main)["kernels"])
    assert client.diagnostics(main, "register-spill") == []


def test_errors_name_their_architectures_and_old_figures_follow_the_edit(session):
    client, main = session.client, session.main
    (line,) = {lens["range"]["start"]["line"] for lens in client.lenses(main)}
    broken = "__device__ int f() { /* é😀 */ return everywhere; }\r\n"
    broken += "#if __CUDA_ARCH__ == 900\r\nint x = on_hopper;\r\n#endif\r\n"
    client.edit(main, 1, 0, broken)
    assert compiled(client, main)["failed"]
    errors = {
        client.text_of(main, item["range"]): item for item in client.diagnostics(main) if item["severity"] == 1
    }
    assert errors["everywhere"]["message"] == 'identifier "everywhere" is undefined [sm_80, sm_90]'
    assert errors["on_hopper"]["message"].endswith("[sm_90]") and len(errors) == 2
    assert {lens["range"]["start"]["line"] for lens in client.lenses(main)} == {line + 4}
    assert "stale" in client.hover(main, "hungry(") and "stale" in client.hover(main, "live[i] * live")


def test_a_header_shows_all_its_instantiations_and_reaches_its_users_unsaved(session):
    client, main, header = session.client, session.main, session.header
    client.open(header)
    hover = client.hover(header, "scale(")
    assert "15 instantiations" in hover and "The worst 8 of 16" in hover and len(hover.splitlines()) < 30

    client.substitute(header, "N * 32", "N * 64")
    assert "stale" in titles(client, main)
    kernels = compiled(client, header)["kernels"]
    assert {k["shared_bytes"] for k in kernels if k["family"] == "scale"} == {256}
    assert "FMUL" in client.hover(header, "x * 2.5f")

    client.substitute(header, "__syncthreads();", "static_assert(N > 1);")
    compiled(client, header)
    (error,) = [item for item in client.diagnostics(header) if item["severity"] == 1]
    assert client.text_of(header, error["range"]) == "static_assert(N > 1);"
    assert error["relatedInformation"][0]["location"]["uri"] == main.as_uri()
    (echo,) = [item for item in client.diagnostics(main) if item["severity"] == 1]
    assert echo["message"].startswith("in scale.cuh:8: ") and "scale<1>" in client.text_of(main, echo["range"])


def test_a_launch_finds_its_kernel_in_another_unit(session):
    client, other = session.client, session.main.with_name("other.cu")
    client.open(other)
    hover = client.hover(other, "hungry<<<")
    assert "recorded" in hover and table_of(hover)[0]["Regs"] == str(
        recorded(session, "hungry", "sm_80")["registers"]
    )


def test_the_dashboard_is_started_for_a_kernel(session):
    client = session.client
    client.command("culens.openDashboard", {"uri": session.main.as_uri(), "line": 2, "arch": "sm_90"})
    url = client.wait("window/showDocument")["uri"]
    assert re.fullmatch(
        rf"http://127.0.0.1:\d+/kernels/{recorded(session, 'hungry', 'sm_90')['id']}\?arch=sm_90&run=1", url
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
        assert page.status == 200


def test_architectures_can_be_chosen(session):
    client = session.client
    client.command("culens.chooseArchitectures", {"architectures": ["8.6"]})
    assert client.settle()["architectures"] == ["sm_86"]
    assert [title.split(":")[0] for title in titles(client, session.main)] == ["sm_86"]
    assert [run["label"] for run in session.project.json("runs")["runs"]] == ["base"]
