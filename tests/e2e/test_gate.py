"""Seeded rounds of a regression, or of no change, under every way of making the run and its baseline.

CULENS_GATE_SEEDS=100-300 runs other rounds than the quick ones.
"""

import itertools
import os
import random
from typing import Any

import pytest
from harness import Project, hungry

FIRST, LAST = map(int, os.environ.get("CULENS_GATE_SEEDS", "0-15").split("-"))
# In this round a baseline file or a report that is written late could hide a larger launch in the settings.
LATE_BASELINE_FILE = 28
# In this one a bank conflict is in a recording of relocatable code, which is neither linked nor predicted.
UNLINKED_CONFLICT = 123

CONFIGURE = """#!/bin/sh
mkdir -p build
while read -r file flags; do
  printf '{"directory": "%s", "file": "%s", "command": "nvcc %s -c %s"},' "$PWD" "$file" "$flags" "$file"
done < units | sed '1s/^/[/; $s/,$/]/' > build/compile_commands.json
"""
BUDGET = """budget = [
  { kernel = "caller", forbid_ptx = ["*.f64"] },
  { kernel = "staged", max_shared_bytes = 4096 },
]
check.fail_on = "access-worse"
"""
START = {
    "bounded_values": 8,
    "free_values": 8,
    "callee_values": 4,
    "callee_type": "float",
    "shared_floats": 1024,
    "stride": 1,
    "stated_shared": 0,
    "block": 256,
    "dynamic_shared": 0,
    "most_registers": 64,
    "target": "-arch=sm_80",
    "built": True,
    "tail": "",
}
# What each does to the project, and the check that has to name it.
REGRESSIONS = {
    "spill": ({"bounded_values": 72}, "spills-grew"),
    "spill in a callee": ({"callee_values": 80}, "spills-grew"),
    "spill by a flag": ({"most_registers": 24}, "spills-grew"),
    "more registers": ({"free_values": 44}, "occupancy-dropped"),
    "more dynamic shared memory": ({"dynamic_shared": 40960}, "occupancy-dropped"),
    "block too large": ({"block": 2048}, "launch-will-fail"),
    "target lost": ({"target": "-arch=sm_86"}, "architecture-lost"),
    "PTX only": ({"target": "-gencode arch=compute_80,code=compute_80"}, "architecture-lost"),
    "file left out": ({"built": False}, "kernel-unmeasured"),
    "syntax error": ({"tail": "oops"}, "compile-failed"),
    "limit exceeded": ({"shared_floats": 2048}, "over-budget"),
    "bank conflict": ({"stride": 32}, "access-worse"),
    "larger launch in the settings": ({"stated_shared": 40960}, "occupancy-dropped"),
    "forbidden instruction in a callee": ({"callee_type": "double"}, "over-budget"),
}
CHANGES = [*REGRESSIONS, "nothing", "a comment"]
WAYS = ["analysis", "figures only", "recording", "shards", "history", "history with today's commands"]
# These read the source and run the device link with the commit's own commands, so nothing is an excuse.
THOROUGH = {"analysis", "shards", "history"}
ANALYZE = ("analyze", "-p", "build", "--device-only", "--jobs", 1)


def write_sources(project: Project, relocatable: bool, state: dict[str, Any]) -> None:
    values = state["callee_values"]
    callee = f"""__device__ __noinline__ void work(float* data, int steps) {{
  float live[{values}];
#pragma unroll
  for (int i = 0; i < {values}; ++i) live[i] = data[threadIdx.x + i * 1024];
#pragma unroll 1
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < {values}; ++i) live[i] = live[i] * live[(i + 1) % {values}] + 1.0f;
#pragma unroll
  for (int i = 0; i < {values}; ++i) data[threadIdx.x + i * 1024] = live[i];
  data[0] = data[1] * ({state["callee_type"]})1.000000123 + data[2];
}}
"""
    project.write(
        "a.cu",
        ("extern __device__ void work(float*, int);\n" if relocatable else callee)
        + "__global__ void caller(float* data, int steps) { work(data, steps); }\n"
        + hungry("middling", values=32),
    )
    project.write(
        "b.cu",
        hungry("bounded", "__launch_bounds__(1024)", state["bounded_values"])
        + hungry("launched", values=state["free_values"])
        + f"""__global__ void staged(float* data) {{
  __shared__ float stage[{state["shared_floats"]}];
  stage[threadIdx.x * {state["stride"]} % 1024] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = stage[threadIdx.x ^ 1];
}}
void go(float* data) {{ launched<<<1, {state["block"]}, {state["dynamic_shared"]}>>>(data, 1); }}
{state["tail"]}
""",
    )
    launch = f'launch = [{{ kernel = "middling", dynamic_shared = {state["stated_shared"]} }}]\n'
    project.write("culens.toml", launch + BUDGET)
    flags = f"-maxrregcount={state['most_registers']}" + " -rdc=true" * relocatable
    units = [f"a.cu -arch=sm_80 {flags}"] + [f"b.cu {state['target']} {flags}"] * state["built"]
    project.write("callee.cu", callee)
    if relocatable:
        units.append(f"callee.cu -arch=sm_80 {flags}")
    project.write("units", "\n".join(units) + "\n")
    project.run("./configure")


def make_run(project: Project, way: str, commit: str | None) -> Any:
    """Returns the id of the run."""
    before = run_ids(project)
    if way == "recording":
        project.run("rm", "-rf", "build/objects")
        (project.root / "build/objects").mkdir()
        for line in (project.root / "units").read_text().splitlines():
            file, *flags = line.split()
            words = ("nvcc", *flags, "-c", file, "-o", f"build/objects/{file}.o")
            project.culens("record", *words, env={"CULENS_BUILD_ID": f"build {len(before)}"}, code=None)
    elif way == "shards":
        databases = [project.root.parent / f"shard-{index}.db" for index in (1, 2)]
        for index, database in enumerate(databases, 1):
            project.culens(*ANALYZE, "--shard", f"{index}/2", "--db", database, code=None)
        project.culens("merge", *databases)
    elif way.startswith("history"):
        configure = ("--configure", "./configure") if way == "history" else ()
        return project.json("history", commit, "-n", 1, *ANALYZE[1:], *configure)["commits"][0]["run"]
    else:
        project.culens(*ANALYZE, *(["--figures-only"] if way == "figures only" else []), code=None)
    (made,) = run_ids(project) - before
    return made


def run_ids(project: Project) -> set[int]:
    has_runs = (project.root / ".culens/culens.db").exists()
    return {run["id"] for run in project.json("runs")["runs"]} if has_runs else set()


def distract(project: Project, kind: str | None) -> None:
    """Makes a run of the checked-out commit that must not be taken for it."""
    if kind == "experiment":
        project.culens(*ANALYZE, "--", "-maxrregcount=24")
    elif kind == "experiment by the environment":
        project.culens(*ANALYZE, env={"NVCC_APPEND_FLAGS": "-maxrregcount=24"})
    elif kind == "one file":
        project.culens(*ANALYZE, "a.cu")
    elif kind == "other target":
        project.culens(*ANALYZE, "--arch", "86")
    elif kind == "inspection":
        if not (project.root / "build/old.cubin").exists():
            project.run("nvcc", "-arch=sm_80", "-maxrregcount=24", "-cubin", "b.cu", "-o", "build/old.cubin")
        project.culens("inspect", "build/old.cubin")


DISTRACTIONS = ["experiment", "experiment by the environment", "one file", "other target", "inspection"]


@pytest.mark.parametrize("seed", sorted({*range(FIRST, LAST + 1), LATE_BASELINE_FILE, UNLINKED_CONFLICT}))
def test_a_regression_is_named_and_no_change_passes(shared_project: Project, seed: int) -> None:
    # The rounds share a database, so most compiles come from its cache and earlier runs are in the way.
    project = shared_project
    chance = random.Random(seed)
    change = CHANGES[seed % len(CHANGES)]
    base_way, head_way = chance.choice(WAYS), chance.choice(WAYS)
    relocatable, distraction = chance.random() < 0.4, chance.choice([*DISTRACTIONS, None])
    story = f"{change}; base: {base_way}, {distraction}; head: {head_way}; rdc: {relocatable}"

    project.write(".gitignore", "build\n*.json\n")
    project.write("configure", CONFIGURE).chmod(0o755)
    write_sources(project, relocatable, START)
    first = project.commit(f"round {seed}")
    distract_first = chance.random() < 0.5
    distract(project, distraction if distract_first else None)
    base = None if base_way.startswith("history") else make_run(project, base_way, first)
    distract(project, None if distract_first else distraction)

    edits, expected = REGRESSIONS.get(change, ({"tail": "// A comment." * (change == "a comment")}, None))
    write_sources(project, relocatable, START | edits)
    committed = head_way.startswith("history") or chance.random() < 0.7
    second = project.commit() if committed else None
    base = base or make_run(project, base_way, first)
    head = make_run(project, head_way, second)

    project.culens("baseline", base, "-o", "baseline.json")
    for run, file in ((base, "base.json"), (head, "head.json")):
        project.culens("report", run, "--format", "json", "-o", file)
    for baseline, checked in itertools.product((first, base, "baseline.json", "base.json"), (head, "head.json")):
        verdict = project.json("check", checked, "--baseline", baseline, code=None)
        results = {entry["check"]: entry["result"] for entry in verdict["checks"]}
        parts = (
            story,
            f"{checked} against {baseline}",
            results,
            *map(verdict.get, ("breaches", "not_run", "base")),
        )
        told = "\n".join(map(str, parts))
        if expected is None:
            assert verdict["verdict"] == "pass", told
        elif {base_way, head_way} <= THOROUGH:
            assert results[expected] == "failed" and verdict["verdict"] == "fail", told
        else:
            assert verdict["verdict"] == "fail" or results[expected] == "not-run", told
