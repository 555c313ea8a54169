"""A cache that Triton 3.6 wrote, from tests/recordings/triton, against its metadata and what ptxas printed."""

import json
import re
import shutil

import pytest
from harness import REPOSITORY, kernel

RECORDED = REPOSITORY / "tests/recordings/triton"
SOURCE = (RECORDED / "kernels.py").read_text()


def line_of(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


def copy_cache(project, to="cache"):
    project.write("kernels.py", SOURCE)
    return shutil.copytree(RECORDED / "cache", project.root / to, copy_function=shutil.copy)


def keep_only_the_sum(cache):
    for metadata in list(cache.glob("*/matmul.json")):
        shutil.rmtree(metadata.parent)
    return next(cache.iterdir())


@pytest.fixture(scope="module")
def inspected(shared_project):
    # TorchInductor keeps Triton's cache in such a folder of its own.
    copy_cache(shared_project, "torchinductor/triton/0")
    shared_project.report = shared_project.json("inspect", "torchinductor")
    return shared_project


def test_each_variant_has_the_launch_of_its_metadata_and_the_figures_of_ptxas(inspected):
    expected = []
    for folder in (RECORDED / "cache").iterdir():
        metadata = json.loads(next(folder.glob("*.json")).read_text())
        log = (folder / "ptxas.txt").read_text()
        figures = [int(re.search(rf"(\d+) {what}", log)[1]) for what in ("reg", "bytes spill s", "bytes spill l")]
        expected.append((metadata["name"], 32 * metadata["num_warps"], metadata["shared"], *figures))
    found = [
        (k["family"], k["occupancy"]["block"], k["occupancy"]["dynamic_shared"])
        + (k["registers"], k["spill_stores"], k["spill_loads"])
        for k in inspected.report["kernels"]
    ]
    assert sorted(found) == sorted(expected)
    assert all(k["occupancy"]["blocks_per_sm"] > 0 for k in inspected.report["kernels"])
    assert {k["name"] for k in inspected.report["kernels"] if k["family"] == "matmul"} == {
        "matmul<tile=64x64x32, warps=4, stages=3>",
        "matmul<tile=256x256x32, warps=8, stages=2>",
    }


def test_findings_and_predictions_stand_at_python_lines(inspected):
    places = {(f["rule"], f["file"], f["line"]) for f in inspected.report["findings"]}
    assert ("uncoalesced-access", "kernels.py", line_of("values = tl.load")) in places
    (spill,) = [line for rule, file, line in places if (rule, file) == ("register-spill", "kernels.py")]
    assert line_of("def matmul") <= spill < line_of("def column_sum")
    assert "values = tl.load(" in inspected.culens("predict", "column_sum", "--grid", "1024").stdout
    (given,) = inspected.json("predict", "tile=64x64", "--grid", "2,2", "--arg", "k=64")["kernels"]
    assert given["assumptions"] == [] and given["block"] == [128, 1, 1]


def test_inlined_code_counts_for_the_users_line_until_it_is_unfolded(inspected):
    def lines(flag):
        return kernel(inspected.json("show", "column_sum", flag), "column_sum")["listing"]["lines"]

    folded, unfolded = lines("--lines"), lines("--unfold")
    assert {line["file"] for line in folded} == {"kernels.py"}
    assert any(line["file"].endswith("standard.py") for line in unfolded)
    assert sum(line["sass_instructions"] for line in folded) == sum(line["sass_instructions"] for line in unfolded)

    def shared_accesses(*flags):
        (predicted,) = inspected.json("predict", "column_sum", *flags)["kernels"]
        return {(a["file"].split("/")[-1], a["line"]) for a in predicted["accesses"] if a["space"] == "shared"}

    assert shared_accesses() == {("kernels.py", line_of("tl.sum("))}
    assert {file for file, _ in shared_accesses("--unfold")} == {"standard.py"}


def test_an_id_outlasts_the_folder_and_twins_are_told_apart(project, inspected):
    project.write("culens.toml", '[analyze]\npredictions = "none"\n')
    folder = keep_only_the_sum(copy_cache(project))
    folder = folder.rename(folder.with_name("EDITED"))
    (moved,) = project.json("inspect", "cache")["kernels"]
    assert moved["id"] == kernel(inspected.report, "column_sum")["id"]
    shutil.copytree(folder, folder.with_name("SECOND"))
    text = project.culens("inspect", "cache").stdout
    assert "EDITED" in text and "SECOND" in text
    ir = folder / "column_sum.ttir"
    ir.write_text(ir.read_text().replace("ptr<f32>", "ptr<i32>"))
    names = {k["name"].rpartition(", ")[2] for k in project.json("inspect", "cache")["kernels"]}
    assert names == {"types=f32>", "types=i32>"}


def test_a_launch_in_the_settings_can_be_for_the_kernels_of_one_file(project):
    cubin = next(RECORDED.glob("cache/*/column_sum.cubin")).read_bytes()
    for name in ("large/k.cubin", "small/k.cubin", "other.cubin"):
        project.write(name, cubin)
    project.write(
        "culens.toml",
        '[[launch]]\nfile = "large"\ndynamic_shared = 131072\n'
        '[[launch]]\nfile = "*/k.cubin"\nkernel = "absent"\ndynamic_shared = 1\n'
        '[[launch]]\nfile = "small/*.cubin"\nkernel = "column_sum"\ndynamic_shared = 64\n',
    )
    shared = {k["unit"]: k["occupancy"]["dynamic_shared"] for k in project.json("inspect", ".")["kernels"]}
    assert shared == {"large/k.cubin": 131072, "small/k.cubin": 64, "other.cubin": 0}


def test_damaged_metadata_leaves_a_plain_cubin(project):
    (keep_only_the_sum(copy_cache(project)) / "column_sum.json").write_text('{"name": "column_sum", "shared": -')
    (plain,) = project.json("inspect", "cache")["kernels"]
    assert plain["name"] == "column_sum" and plain["occupancy"]["dynamic_shared_source"] == "assumed"


def test_analyze_reads_the_metadata_beside_the_ptx_and_sees_it_change(project):
    project.write("culens.toml", '[analyze]\npredictions = "none"\n')
    folder = keep_only_the_sum(copy_cache(project))
    # The toolkit of the tests is older than Triton's.
    ptx = folder / "column_sum.ptx"
    ptx.write_text(re.sub(r"\.version \S+", ".version 8.8", ptx.read_text()))
    metadata = json.loads((folder / "column_sum.json").read_text())
    for shared, blocks in ((metadata["shared"], 16), (131072, 1)):
        (folder / "column_sum.json").write_text(json.dumps({**metadata, "shared": shared}))
        occupancy = kernel(project.json("analyze", "cache"), "column_sum")["occupancy"]
        assert (occupancy["dynamic_shared"], occupancy["blocks_per_sm"]) == (shared, blocks)
