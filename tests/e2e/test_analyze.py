import csv
import io
import json
import re
import sqlite3

import pytest
from harness import FILL, NVCC_12, REPOSITORY, hungry, kernel, validate
from plain_figures import figures_in_log, figures_in_report

SAMPLE = REPOSITORY / "tests/recordings/sample.cu"
QUICK = ("--device-only", "--figures-only")


@pytest.fixture(scope="module")
def analyzed(shared_project):
    shared_project.write("sample.cu", SAMPLE.read_text())
    shared_project.commit()
    return shared_project, shared_project.json(
        "analyze", "sample.cu", "--arch", "8.0,SM_90", "--label", "first", "--trace"
    )


def plain_figures(project, nvcc, *flags):
    return figures_in_log(
        project.run(nvcc, "-fatbin", "-Xptxas", "-v", "-o", project.temporary.parent / "out", *flags).stderr
    )


def test_figures_equal_those_of_a_plain_compile(analyzed):
    project, report = analyzed
    targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in (80, 90)]
    assert figures_in_report(report["kernels"]) == plain_figures(project, "nvcc", "sample.cu", *targets)
    assert len(report["kernels"]) == 4


def test_cuda_12_gives_its_own_figures(project):
    report = project.json("analyze", SAMPLE, "--compiler", NVCC_12, "--arch", "70")
    assert figures_in_report(report["kernels"]) == plain_figures(project, NVCC_12, SAMPLE, "-arch=sm_70")
    assert report["units"][0]["toolkit_version"].startswith("12.6.")
    assert kernel(report, "tight")["located_by"] == "ast"


def test_the_report_has_the_whole_trajectory(analyzed):
    project, report = analyzed
    validate(report, "report")
    phases = {(phase["phase"], phase["arch"]) for phase in report["phases"]}
    assert phases >= {
        ("cudafe", None),
        ("cicc", "sm_80"),
        ("ptxas", "sm_90"),
        ("fatbinary", None),
        ("host-compile", None),
    }
    assert all(phase["wall_ms"] > 0 and phase["peak_rss_bytes"] > 0 for phase in report["phases"])
    assert (report["run"]["branch"], report["run"]["dirty"], report["run"]["complete"]) == ("main", False, True)
    assert {function["name"] for function in report["units"][0]["functions"]} == {"helper(float const*, int)"}
    assert project.run("git", "status", "--porcelain").stdout == ""
    assert not list(project.temporary.iterdir())


def test_a_run_is_found_by_every_kind_of_name(analyzed):
    project, report = analyzed
    saved = project.temporary.parent / "saved.json"
    project.culens("report", "--format", "json", "-o", saved)
    for name in ("1", "first", "HEAD", "main", "latest", saved):
        assert project.json("report", name) == report
    assert "culens runs" in project.refusal("report", "nowhere")


def test_filters_csv_and_views_agree(analyzed):
    project, report = analyzed
    rows = list(
        csv.DictReader(
            io.StringIO(project.culens("report", "--format", "csv", "--where", "shared_bytes>0").stdout)
        )
    )
    assert {row["name"] for row in rows} == {"tiled<256>(float*, int)"}
    database = sqlite3.connect(project.root / ".culens/culens.db")
    stored = set(database.execute("SELECT kernel, arch, registers FROM kernel_results"))
    assert stored == {(k["id"], k["arch"], k["registers"]) for k in report["kernels"]}


def test_tables_fit_the_terminal_and_put_the_worst_first(analyzed):
    text = analyzed[0].culens("report", env={"COLUMNS": "60"}).stdout
    table = text.split("Findings")[0].splitlines()
    assert max(map(len, table)) <= 60 and table[1].startswith("tight") and "\x1b" not in text


def test_lines_carry_their_spills_and_live_registers(analyzed):
    (shown,) = analyzed[0].json("show", "tight", "--arch", "90", "--lines")["kernels"]
    lines = shown["listing"]["lines"]
    stores = [i["opcode"] for i in shown["listing"]["sass"] if i["spill"] == "store"]
    assert sum(8 if ".64" in opcode else 4 for opcode in stores) == shown["spill_stores"]
    assert sum(line["spill_stores"] for line in lines) == len(stores)
    assert [line["loop_depth"] for line in lines if "live[i] =" in line["text"]] == [0, 1]
    assert any(line["spill_loads"] and line["loop_depth"] for line in lines)
    assert 24 < max(line["live_registers"] or 0 for line in lines) <= 32


def test_without_nvdisasm_the_rest_works(analyzed):
    missing = {"CULENS_NVDISASM": "/nowhere/nvdisasm"}
    (shown,) = analyzed[0].json("show", "tight", "--arch", "90", "--lines", env=missing)["kernels"]
    assert shown["listing"]["ptx"] and "nvdisasm" in shown["listing"]["sass_note"]
    checks = {check["name"]: check["status"] for check in analyzed[0].json("doctor", env=missing)["checks"]}
    assert (checks["nvdisasm"], checks["trial compile"], checks["launch sites"]) == ("limited", "ok", "ok")


def test_exports(analyzed):
    project, _ = analyzed
    ptx = project.culens("export", "tight", "--arch", "90", "--what", "ptx").stdout
    assert re.findall(r"\.entry (\w+)", ptx) == ["_Z5tightPfi"]
    for what, magic in (("cubin", b"\x7fELF"), ("fatbin", b"\x50\xed\x55\xba")):
        project.culens("export", "sample.cu", "--arch", "90", "--what", what, "-o", project.root.parent / what)
        assert (project.root.parent / what).read_bytes().startswith(magic)
    assert "--arch" in project.refusal("export", "tight", "--what", "ptx")


def test_build_cost_reconciles(analyzed):
    project, report = analyzed
    build = project.json("report", "--build", "--memory", "4G")["build"]
    total = pytest.approx(sum(phase["wall_ms"] for phase in report["phases"]))
    assert all(sum(row["wall_ms"] for row in build[view]) == total for view in ("by_file", "by_phase"))
    assert build["critical_path"][-1]["phase"] == "host-compile" and build["safe_jobs"] > 1
    assert "any -j is safe" in project.culens("report", "--build", "--memory", "400G").stdout
    assert any(cost["name"].endswith("cuda_runtime.h") for cost in build["front_end"])
    events = json.loads(project.culens("report", "--format", "trace").stdout)["traceEvents"]
    assert sum(event["ph"] == "X" for event in events) == len(report["phases"])


@pytest.mark.parametrize(
    ("flags", "measured", "unmeasured"),
    [
        (["-arch=compute_80", "-code=sm_80,sm_86"], ["sm_80", "sm_86"], []),
        (["-gencode", "arch=compute_80,code=compute_80"], [], ["compute_80"]),
        (["-arch=sm_90a"], ["sm_90a"], []),
        (["-gencode=arch=compute_100f,code=sm_100f"], ["sm_100f"], []),
        (["-arch=all-major"], ["sm_75", "sm_80", "sm_90", "sm_100", "sm_110", "sm_120"], []),
        (["-arch=native"], None, []),
    ],
)
def test_target_notations(project, flags, measured, unmeasured):
    kernels = project.json("analyze", project.write("a.cu", FILL), *QUICK, "--", *flags)["kernels"]
    found = {k["arch"] for k in kernels if k["registers"]}
    assert found and found == set(measured or found) if measured != [] else not found
    assert [k["arch"] for k in kernels if k["registers"] is None and k["occupancy"] is None] == unmeasured


def test_a_failure_keeps_the_other_results(project):
    project.write("half.cu", "#if __CUDA_ARCH__ == 800\n#error not here\n#endif\n" + FILL)
    project.write("wrong.cu", "__global__ void k() {\n  missing();\n}\n")
    report = project.json("analyze", ".", "--arch", "80,90", *QUICK, code=1)
    assert [unit["status"] for unit in report["units"]] == ["failed", "failed"]
    assert [(k["unit"], k["arch"]) for k in report["kernels"]] == [("half.cu", "sm_90")]
    assert {(d["file"], d["line"]) for unit in report["units"] for d in unit["diagnostics"]} == {
        ("half.cu", 2),
        ("wrong.cu", 2),
    }


def test_an_unknown_plan_falls_back_to_nvcc(project):
    announce = 'case "$* $NVCC_APPEND_FLAGS" in *--dryrun*) echo "#$ newtool x" >&2;; esac'
    wrapper = project.script("nvcc-next", f'{announce}\nexec nvcc "$@"')
    project.write("a.cu", hungry(bounds="__launch_bounds__(1024)"))
    report = project.json("analyze", "a.cu", "--compiler", wrapper, "--arch", "90")
    assert "newtool" in report["units"][0]["fallback"] and "not understood" in project.culens("report").stdout
    assert figures_in_report(report["kernels"]) == plain_figures(project, "nvcc", "a.cu", "-arch=sm_90")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.cu"], "no file missing.cu"),
        (["a.cu", "--compiler", "/nowhere/nvcc"], "cannot find the compiler"),
        (["a.cu", "--arch", "hopper"], "no architecture"),
        (["a.cu", "--arch", "42"], "--list-gpu-code"),
        (["a.cu", "-O3"], "after `--`"),
        (["a.cu", "--", "--no-such-flag"], "no-such-flag"),
        (["a.cu", "--shard", "3/2"], "I/N"),
        (["-p", "."], "CMAKE_EXPORT_COMPILE_COMMANDS"),
    ],
)
def test_mistakes_get_one_line(project, words, cause):
    project.write("a.cu", FILL)
    assert cause in project.refusal("analyze", *words)


def test_the_calculator(project):
    occupancy = project.json("occupancy", "--arch", "9.0", "--registers", "44", "--block", "256")
    assert (occupancy["blocks_per_sm"], occupancy["limiters"]) == (5, ["registers"])
    assert {"resource": "registers", "change": -4, "blocks_per_sm": 6} in occupancy["cliffs"]
    assert (
        "opt"
        in project.culens(
            "occupancy", "--arch", "90", "--registers", "32", "--block", "64", "--dynamic-shared", "64K"
        ).stdout
    )
