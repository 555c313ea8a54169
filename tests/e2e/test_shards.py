import random
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest
from harness import facts

WORDS = ("--arch", "80,90")


def ptx(name, stores):
    body = "".join(f"  st.global.u32 [%a+{4 * index}], {index};\n" for index in range(stores))
    head = f".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry {name}(.param .u64 p)"
    return head + f" {{\n  .reg .u64 %a;\n  ld.param.u64 %a, [p];\n{body}  ret;\n}}\n"


@pytest.fixture
def files(project):
    """PTX, which compiles in milliseconds."""
    names = [project.write(f"k{index}.ptx", ptx(f"k{index}", 10 * index + 1)).name for index in range(6)]
    project.commit()
    return names


def analyze_shards(project, files, count, *more):
    return [
        project.json("analyze", *files, *WORDS, "--shard", f"{i}/{count}", "--db", f"{i}.db", *more)
        for i in range(1, count + 1)
    ]


def test_merged_shards_equal_one_run(project, files):
    whole = project.json("analyze", *files, *WORDS)
    shards = analyze_shards(project, files, 3)
    assert [len(shard["units"]) for shard in shards] == [2, 2, 2] and not any(s["run"]["complete"] for s in shards)
    merge = ("merge", "--db", "all.db")
    assert "incomplete" in project.culens(*merge, "3.db", "1.db").stderr
    assert project.json("report", "--db", "all.db")["run"]["shard"] == "1/3, 3/3"
    for _ in range(2):
        (run,) = project.json(*merge, "1.db", "2.db", "3.db")["runs"]
        merged = project.json("report", "--db", "all.db")
        assert run["complete"] and facts(merged) == facts(whole) and len(merged["phases"]) == len(whole["phases"])
    assert ".entry k3" in project.culens("export", "k3", "--what", "ptx", "--db", "all.db").stdout
    assert len(project.json("merge", "all.db", ".culens/culens.db", "--db", "history.db")["runs"]) == 2
    assert "no database" in project.refusal(*merge, "4.db")


@pytest.mark.parametrize("attempts", [("failed.db", "1.db"), ("1.db", "failed.db")])
def test_a_shard_that_is_tried_again_mends_its_failures(project, files, attempts):
    first, _ = analyze_shards(project, files, 2)
    broken = project.root / first["units"][0]["file"]
    broken.write_text(broken.read_text().replace("ret;", "rat;"))
    project.culens("analyze", *files, *WORDS, "--shard", "1/2", "--db", "failed.db", code=1)
    (run,) = project.json("merge", *attempts, "2.db")["runs"]
    assert run["complete"] and run["failed_units"] == 0


def test_shards_of_different_analyses_stay_apart(project, files):
    analyze_shards(project, files, 2)
    project.culens("analyze", *files, *WORDS, "--shard", "2/2", "--db", "other.db", "--figures-only")
    assert [run["complete"] for run in project.json("merge", "1.db", "other.db")["runs"]] == [False, False]


def test_a_revision_is_its_widest_run(project, files):
    project.culens("analyze", *files, *WORDS)
    project.culens("analyze", files[0], *WORDS)
    assert project.json("report", "main")["run"]["id"] == 1


def test_shards_follow_names_and_history_but_not_the_folder(project, files):
    def first_shard(*more, **options):
        return [
            u["file"]
            for u in project.json("analyze", *WORDS, "--shard", "1/2", "--db", "s.db", *more, **options)["units"]
        ]

    shutil.copytree(project.root, project.root.parent / "other checkout")
    assert sorted(first_shard(*reversed(files), cwd="../other checkout")) == first_shard(*files)
    project.culens("analyze", *files, *WORDS, "--db", "history.db")
    with sqlite3.connect(project.root / "history.db") as history:
        history.execute(
            "UPDATE samples SET wall_ms = 1e6 WHERE unit = (SELECT id FROM units WHERE file = 'k0.ptx')"
        )
    assert first_shard(*files, "--shard-history", "history.db") == ["k0.ptx"]


def test_prune_keeps_labelled_runs_and_what_they_need(project, files):
    for run in range(4):
        project.write("k0.ptx", ptx("k0", 500 + run))
        project.culens("analyze", *files, *WORDS, *(["--label", "baseline"] if run == 0 else []))
    database = sqlite3.connect(project.root / ".culens/culens.db", isolation_level=None)
    database.execute("UPDATE runs SET started_at = '2001-01-01T00:00:00Z' WHERE id <= 2")
    assert project.json("prune", "--max-size", "1K", "--dry-run")["dropped_runs"] == [2, 3]
    pruned = project.json("prune", "--max-age", "30d")
    assert pruned["dropped_runs"] == [2] and pruned["bytes_after"] < pruned["bytes_before"]
    assert "never dropped" in project.culens("prune", "--max-size", "1K").stderr
    assert [run["id"] for run in project.json("runs")["runs"]] == [4, 1]
    assert project.culens("export", "k0", "--run", "baseline", "--what", "ptx").stdout.count("st.global") == 500
    assert project.json("analyze", *files, *WORDS)["phases"] == []


def kill_during(project, words, seconds):
    with project.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        time.sleep(seconds)
        process.kill()
    for leftover in project.temporary.iterdir():
        shutil.rmtree(leftover, ignore_errors=True)
    return process.returncode == -signal.SIGKILL


@pytest.mark.parametrize("command", ["analyze", "merge"])
def test_kill_at_seeded_points(project, files, command):
    # Else nearly every kill would come while nvdisasm starts, and none while the database is written.
    project.write("culens.toml", '[analyze]\npredictions = "none"\n')
    project.culens("analyze", files[0], "--db", "earlier.db")
    earlier = project.json("report", "--db", "earlier.db")
    analyze_shards(project, files, 2)
    arguments = [*files, *WORDS] if command == "analyze" else ["1.db", "2.db"]
    start = time.perf_counter()
    project.culens(command, *arguments, "--db", "reference.db")
    duration = time.perf_counter() - start
    expected = facts(project.json("report", "--db", "reference.db"))
    choose = random.Random(5)
    killed = 0
    for point in range(35):
        store = ("--db", f"killed{point}.db")
        # Every third starts from nothing, so that the schema is being written.
        if point % 3:
            shutil.copy(project.root / "earlier.db", project.root / store[1])
        if kill_during(project, [command, *arguments, *store], duration * choose.uniform(0.3, 1)):
            killed += 1
        else:
            duration *= 0.8  # It had ended, as the machine is less busy than it was.
        database = sqlite3.connect(project.root / store[1])
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        database.close()
        if point % 3:
            assert project.json("report", "1", *store) == earlier
        project.culens(command, *arguments, *store)
        report = project.json("report", *store)
        assert report["run"]["complete"] and facts(report) == expected
    assert killed >= 15


def test_merge_links_only_what_was_sharded(project):
    project.write("k.cu", "__device__ void f(float*);\n__global__ void k(float* p) { f(p); }\n")
    project.write("f.cu", "__device__ void f(float* p) { *p = 1; }\n")
    project.culens("record", "--db", "both.db", "nvcc", "-dc", "k.cu", "f.cu")
    project.culens("analyze", "f.cu", "--device-only", "--figures-only", "--shard", "1/1", "--db", "both.db")
    project.culens("merge", "both.db")
    recorded = project.json("report", "1", "--db", "both.db")
    assert len(recorded["units"]) == 2 and recorded["kernels"][0]["provisional"]
    assert facts(project.json("report", "1")) == facts(recorded)
