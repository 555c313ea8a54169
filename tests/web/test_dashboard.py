"""The API and the pages, on a project that is really compiled. Figures are held to the command line's."""

import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
from harness import CULENS, Project, hungry, kernel
from serving import Server

MARKUP = "<img src=x onerror=alert(1)>"
ODD_FILE = "src/tiles é&#%<i>.cu"
# Saved as on Windows, with markup wherever a user's text can have it.
TILES = f"""\ufeff// {MARKUP}</script>
struct img {{ static constexpr int size = 4096; }};
struct script {{ static constexpr int size = 1024; }};
template <class Shape> __global__ void tile(float* data) {{
  __shared__ float part[Shape::size];
  part[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = part[Shape::size - 1 - threadIdx.x];
}}
__global__ void staged(float* data) {{
  extern __shared__ float stage[];
  data[threadIdx.x] = stage[threadIdx.x];
}}
__global__ void hungry(float* data, int steps);
void run(float* data) {{
  tile<img><<<1, 128>>>(data);
  tile<script><<<1, 128>>>(data);
  staged<<<1, 256, 65536>>>(data);
  hungry<<<1, 160>>>(data, 3);
}}
""".replace("\n", "\r\n")


@pytest.fixture(scope="module")
def analyzed(shared_project):
    """Run 1 is clean, run 2 makes `hungry` spill, and run 3 is that again from the cache, on another branch."""
    project = shared_project
    project.write(ODD_FILE, TILES)
    for message, bounds in (("Add kernels", ""), (f"Bound it {MARKUP}", "__launch_bounds__(1024)")):
        project.write("src/hungry.cu", hungry(bounds=bounds))
        project.commit(message)
        project.culens("analyze", "src", "--arch", "sm_80,sm_90")
    project.run("git", "switch", "--quiet", "--create", "topic")
    project.culens("analyze", "src", "--arch", "sm_80,sm_90", "--label", MARKUP)
    return project


@pytest.fixture(scope="module")
def server(analyzed):
    with Server(analyzed) as started:
        yield started


@pytest.fixture(scope="module")
def report(analyzed):
    return analyzed.json("report", "2")


@pytest.fixture
def copy(analyzed, tmp_path):
    """The same project, for a test that changes it."""
    made = Project(tmp_path)
    shutil.copytree(analyzed.root, made.root, dirs_exist_ok=True)
    return made


def by_identity(kernels):
    return sorted(kernels, key=lambda each: (each["id"], each["arch"]))


def test_runs_are_the_command_lines_with_their_commits(analyzed, server):
    listed = server.get("runs")["items"]
    for mine, theirs in zip(listed, analyzed.json("runs")["runs"], strict=True):
        assert mine.items() >= theirs.items()
    assert [run["commit_subject"] for run in listed] == [f"Bound it {MARKUP}"] * 2 + ["Add kernels"]
    assert [run["id"] for run in server.get("runs", branch="main")["items"]] == [2, 1]
    names = {"latest": 3, "2": 2, "main~1": 1, quote(MARKUP): 3}
    assert {name: server.get(f"runs/{name}")["run"]["id"] for name in names} == names
    assert [(server.get(f"runs/{run}")["previous"] or {}).get("id") for run in (1, 2, 3)] == [None, 1, 1]
    assert "'99'" in server.refusal("runs/99", 404)


def test_kernels_and_findings_are_the_reports(server, report):
    pages = [server.get("runs/2/kernels", offset=offset, limit=3) for offset in (0, 3, 6, 9)]
    assert [(page["total"], len(page["items"])) for page in pages] == [(8, 3), (8, 3), (8, 2), (8, 0)]
    printed = [{key: value for key, value in each.items() if key != "prediction"} for each in report["kernels"]]
    assert by_identity(each for page in pages for each in page["items"]) == by_identity(printed)
    assert server.get("runs/2/findings")["items"] == report["findings"] != []
    assert [each["rule"] for each in server.get("runs/2/findings", severity="error")["items"]] == [
        "launch-will-fail"
    ]


@pytest.mark.parametrize(
    ("search", "families"),
    [
        ("TILE<img>", {"tile"}),
        ("tiles é", {"tile", "staged"}),
        ("spills > 0", {"hungry"}),
        ("tile< shared_bytes>=16384 occupancy<100%", {"tile"}),
        ("shared>48KiB", {"staged"}),
        ("h*ry", {"hungry"}),
        ("tile spills>0", set()),
    ],
)
def test_search(server, search, families):
    assert {each["family"] for each in server.get("runs/2/kernels", search=search)["items"]} == families


def test_order_and_faulty_filters(server, report):
    registers = sorted(each["registers"] for each in report["kernels"] if each["arch"] == "sm_90")
    for reverse, expected in (("true", registers), ("false", registers[::-1])):
        page = server.get("runs/2/kernels", sort="registers", reverse=reverse, arch="9.0")
        assert [each["registers"] for each in page["items"]] == expected
    assert "no condition" in server.refusal("runs/2/kernels", 400, search="registers>many")
    assert "no figure" in server.refusal("runs/2/table", 400, sort="speed")


def test_the_table_folds_templates(server):
    folded = server.get("runs/2/table", sort="name", rows="kernels", metric="shared_bytes")
    assert [(row["family"], row["kernels"]) for row in folded["items"]] == [
        ("hungry", 1),
        ("staged", 1),
        ("tile", 2),
    ]
    tile = folded["items"][2]
    assert tile["figures"]["shared_bytes"] == [4096, 16384] and folded["range"] == [0, 65536]
    assert [cell["value"] for cell in tile["cells"]] == [16384, 16384]
    opened = server.get("runs/2/table", sort="name", open=tile["key"])
    assert [row["nested"] for row in opened["items"]] == [False] * 3 + [True] * 4
    assert server.get("runs/2/table", fold="false")["total"] == 8


def test_the_calculator_gives_each_kernels_own_occupancy(server, report):
    for each in report["kernels"]:
        (result,) = [r for r in server.get(f"runs/2/kernels/{each['id']}")["results"] if r["arch"] == each["arch"]]
        inputs = {name: str(value).lower() for name, value in result["calculator"].items() if value is not None}
        calculated = server.get("occupancy", arch=each["arch"], **inputs)["occupancy"]
        for key in ("blocks_per_sm", "fraction", "limiters"):
            assert calculated[key] == each["occupancy"][key]
    assert kernel(report, "staged", "sm_90")["occupancy"]["blocks_per_sm"] == 0


def test_a_kernel_is_found_by_name_unless_that_is_ambiguous(server):
    assert server.get("runs/2/kernels/" + quote("tile<img>"))["results"][0]["shared_bytes"] == 16384
    assert "names 2 kernels" in server.refusal("runs/2/kernels/tile", 400)
    assert "no kernel 'nothing'" in server.refusal("runs/2/kernels/nothing", 404)
    assert "other architectures" in server.refusal("runs/2/kernels/hungry/code", 404, arch="sm_75")


def test_source_is_what_was_compiled_and_nothing_else(server):
    assert server.get("runs/1/kernels/hungry/source") == {"file": "src/hungry.cu", "text": hungry()}
    assert server.get("runs/1/kernels/staged/source")["text"] == TILES[1:]
    assert "is stored" in server.refusal("runs/1/kernels/hungry/source", 404, file=".git/HEAD")


def test_code_is_what_show_lists(analyzed, server):
    (shown,) = analyzed.json("show", "hungry", "--arch", "sm_80", "--code")["kernels"]
    code = server.get("runs/3/kernels/hungry/code", arch="sm_80")
    assert code.items() >= shown["listing"].items()
    for position, line in enumerate(code["lines"]):
        counted = [code["counts_for"][form].count(position) for form in ("ptx", "sass")]
        assert counted == [line["ptx_instructions"], line["sass_instructions"]]
    assert any(each["spill"] == "store" and each["live_registers"] for each in code["sass"])


@pytest.mark.parametrize("arch", ["sm_80", "sm_90"])
def test_a_prediction_is_what_predict_prints(copy, arch):
    """The run has predicted sm_90, and the server predicts sm_80 when it is asked."""
    route = "runs/3/kernels/hungry/prediction"
    with Server(copy) as server:
        answer = server.get(route, arch=arch)
        gpu = answer["gpus"][-1]
        bound = server.get(route, arch=arch, gpu=gpu.lower())["prediction"]["bound"]
        assert gpu in server.refusal(route, 400, arch=arch, gpu="T4")
    (printed,) = copy.json("predict", "hungry", "--arch", arch, "--gpu", gpu)["kernels"]
    assert bound.items() >= printed["bound"].items() and bound != answer["prediction"]["bound"]
    assert answer["prediction"]["instructions"] == printed["instructions"] != []
    for mine, theirs in zip(answer["prediction"]["accesses"], printed["accesses"], strict=True):
        assert mine.items() >= theirs.items()


def test_a_kernels_history_has_each_runs_figures(server, report):
    """`hungry` is launched from another unit, which its history has to find too."""
    for family in ("hungry", "staged"):
        identity = kernel(report, family, "sm_80")["id"]
        history = server.get(f"kernels/{identity}/history")["items"]
        assert [step["run"]["id"] for step in history] == [3, 2, 1]
        for step in history:
            results = server.get(f"runs/{step['run']['id']}/kernels/{identity}")["results"]
            untimed = [{**each["figures"], "ptxas_ms": None} for each in results]
            assert [each["figures"] for each in step["results"]] == untimed
    assert kernel(report, "hungry", "sm_80")["occupancy"]["block"] == 160


def test_build_routes_add_up(server, report):
    build = server.get("runs/2/build")
    steps = [step for unit in server.get("runs/2/timeline")["items"] for step in unit["steps"]]
    assert sorted(step["wall_ms"] for step in steps) == sorted(phase["wall_ms"] for phase in report["phases"])
    assert build["earlier_runs"] == [1] and server.get("runs/3/timeline")["total"] == 0

    first = [step for unit in server.get("runs/1/timeline")["items"] for step in unit["steps"]]
    path = server.get("runs/1/build")["critical_path"]
    assert (
        sorted(step["wall_ms"] for step in first if step["critical"]) == sorted(s["wall_ms"] for s in path) != []
    )

    unit = server.get("runs/3/units/" + quote(ODD_FILE, safe=""))
    assert unit["cached"] and unit["timed_in_run"] == 1
    assert {"cicc", "ptxas", "host-compile"} <= {step["phase"] for step in unit["steps"] if step["sample"]}
    sizes = [
        family["code_bytes"] for each in server.get("runs/2/code-size")["items"] for family in each["families"]
    ]
    assert len(sizes) == 3 and sum(sizes) == sum(each["code_bytes"] for each in report["kernels"])


def test_compare_is_what_diff_prints(analyzed, server):
    printed = analyzed.json("diff", "1", "2")
    thorough = server.get("compare", base=1, head=2, thorough="true")
    for item, change in zip(thorough["items"], printed["changes"], strict=True):
        for side in ("base", "head"):
            item[side] = {key: item[side][key] for key in change[side]}
    assert thorough["items"] == printed["changes"] and thorough["verdict"] == "fail"
    assert thorough["counts"].items() >= printed["counts"].items()
    quick = server.get("compare", head=2)
    assert (quick["counts"], quick["verdict"]) == (thorough["counts"], None)
    assert (quick["counts"]["worse"], quick["counts"]["unchanged"]) == (2, 6)
    assert server.get("compare", head=2, effect="better")["total"] == 0
    assert "name one as base" in server.refusal("compare", 404, head=1)
    assert "it has sm_80, sm_90" in server.refusal("compare", 404, base_arch="75", head_arch="90")

    diff = server.get("compare/code", base=1, head=2, head_kernel="hungry")
    assert diff["code"] == "changed" and any("STL" in (line["head"] or "") for line in diff["lines"])


def test_an_edited_launch_table_is_a_change_as_in_diff(copy: Project) -> None:
    copy.write("free.cu", "__global__ void free_kernel(int* data) { *data = 1; }\n")
    for block in (256, 32):
        copy.write("culens.toml", f'[[launch]]\nkernel = "free_kernel"\nblock = {block}\n')
        copy.culens("analyze", "free.cu", "--arch", "sm_80", "--device-only", "--figures-only")
    with Server(copy) as server:
        counts = server.get("compare", base=4, head=5)["counts"]
    assert counts.items() >= copy.json("diff", "4", "5")["counts"].items() and counts["worse"] == 1


def test_gpus_follow_the_targets(server):
    matrix = server.get("runs/2/gpus", search="hungry")
    (row,) = matrix["items"]
    support = {gpu["name"]: cell["support"] for gpu, cell in zip(matrix["gpus"], row["cells"], strict=True)}
    assert (support["T4"], support["A100"], support["H100"]) == ("no-image", "native", "native")


def test_trends_sum_each_run(server, report):
    deadline = time.monotonic() + 60
    while (history := server.get("history", arch="sm_90"))["pending"] and time.monotonic() < deadline:
        time.sleep(0.05)
    assert history["branches"] == ["topic", "main"] and history["archs"] == ["sm_80", "sm_90"]
    spilling = kernel(report, "hungry", "sm_90")
    spills = spilling["spill_stores"] + spilling["spill_loads"]
    assert [item["totals"]["spill_bytes"] for item in history["items"]] == [spills, spills, 0]


def test_it_follows_settings_and_a_replaced_database(copy):
    with Server(copy) as server:
        before = server.get("status")["revision"]
        assert server.get("runs/2/findings", rule="register-spill")["total"] == 1
        copy.write("culens.toml", '[rules]\nregister-spill = "off"\n')
        assert server.get("runs/2/findings", rule="register-spill")["total"] == 0
        assert server.get("status")["revision"] != before

        shutil.rmtree(copy.root / ".culens")
        assert server.get("status")["runs"] == 0
        copy.write("broken.cu", "__global__ void broken() { undeclared(); }\n")
        copy.culens("analyze", "broken.cu", "--arch", "sm_80", "--device-only", code=1)
        (unit,) = server.get("runs/1/units", failed="true")["items"]
        assert unit["name"] == "broken.cu" and "undeclared" in unit["first_error"]["message"]


def test_clients_get_no_error_while_an_analysis_writes(copy):
    with Server(copy) as server:
        analysis = copy.start(
            "analyze", "src", "--arch", "sm_86", "--device-only", "-j1", stdout=subprocess.DEVNULL
        )

        def watch(route):
            seen = set()
            while analysis.poll() is None:
                seen.add(server.get(route)["total"])
                time.sleep(0.05)
            return seen

        routes = ["runs/latest/kernels", "runs/latest/timeline", "runs/latest/gpus", "history", "compare"]
        with ThreadPoolExecutor(len(routes)) as pool:
            kernels_seen, *_ = pool.map(watch, routes)
        assert analysis.returncode == 0 and 0 in kernels_seen
        assert server.get("runs/latest/kernels")["total"] == 4


def test_reading_changes_nothing(analyzed, server):
    with closing(sqlite3.connect(analyzed.root / ".culens/culens.db")) as database:
        before = list(database.iterdump())
        for route in (
            "runs/1/build",
            "runs/1/kernels/staged/code",
            "runs/1/kernels/staged/prediction",
            "compare",
            "history",
        ):
            server.get(route)
        assert list(database.iterdump()) == before


def test_pages_in_a_browser(copy):
    with Server(copy) as server:
        settings = {"DASHBOARD": server.printed, "CULENS": str(CULENS), "MARKUP": MARKUP}
        copy.run("node", "--test-reporter=spec", Path(__file__).parent / "browser/pages.js", env=settings)


def test_the_history_asks_git_for_all_ancestors_at_once(project):
    project.write("a.cu", hungry(values=4))
    for number in range(8):
        project.write("README.md", str(number))
        project.commit()
        project.culens("analyze", "a.cu", "--arch", "sm_90", "--device-only", "--figures-only")
    log = project.root.parent / "git.log"
    spy = project.script("spy/git", f'echo "$@" >>"{log}"\nexec {shutil.which("git")} "$@"')
    with Server(project, env={"PATH": f"{spy.parent}:{project.environment['PATH']}"}) as server:
        items = server.get("history")["items"]
    assert sorted((item["run"]["id"], item["previous"]) for item in items) == [
        (1, None),
        *((n + 1, n) for n in range(1, 8)),
    ]
    assert 1 <= log.read_text().count("rev-list --parents") <= 2
