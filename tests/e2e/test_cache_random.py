"""Random changes to a small project, after each of which the cached result has to be that of --no-cache.

For a longer run: CULENS_SEEDS=1-20 CULENS_ROUNDS=25 pytest -s tests/e2e/test_cache_random.py
"""

import json
import os
import random
import shutil

import pytest
from harness import facts

FIRST, _, LAST = os.environ.get("CULENS_SEEDS", "1").partition("-")
ROUNDS = int(os.environ.get("CULENS_ROUNDS", "7"))

# Each way to reach a header adds a term to the kernel's shared memory or sets its launch.
SOURCE = """#include "quoted.h"
#include <angled.h>
#define COMPUTED <sub/computed.h>
#include COMPUTED
#if __has_include(<optional.h>)
#include <optional.h>
#else
#define OPTIONAL 0
#endif
#ifndef FLAG
#define FLAG 0
#endif
__global__ void k(float* p) {
  __shared__ char s[QUOTED + 4 * ANGLED + 16 * COMPUTED_VALUE + 64 * OPTIONAL + 256 * FORCED + 1024 * FLAG + 1];
  s[threadIdx.x] = p[0] / p[2];
  __syncthreads();
  p[1] = s[threadIdx.x ^ 1] * FACTOR;
}
#ifndef __CUDA_ARCH__
#include "host.h"
void launch(float* p) { k<<<1, 32 * (HOST + 1)>>>(p); }
#endif
"""
HEADERS = {
    "quoted.h": "QUOTED",
    "angled.h": "ANGLED",
    "sub/computed.h": "COMPUTED_VALUE",
    "optional.h": "OPTIONAL",
    "forced.h": "FORCED",
    "host.h": "HOST",
}
FOLDERS = (".", "src", "first", "second", "v1", "v2", "from_variable", "passed_through")
VARIABLES = {
    "NVCC_APPEND_FLAGS": ("-DFLAG=3", "-fmad=false"),
    "NVCC_PREPEND_FLAGS": ("-Iv2", "-use_fast_math"),
    "OCG_FLAGS": ("-O0",),
    "PTXAS_FLAGS": ("-O1",),
    "NVVM_FLAGS": ("-O0",),
    "CPATH": ("from_variable",),
    "CPLUS_INCLUDE_PATH": ("from_variable",),
    "WRAPPED_FLAGS": ("-Iv1", "-ftz=true"),
    "HOST_FLAGS": ("-Ifrom_variable",),
}


class Changes:
    def __init__(self, project, seed):
        self.project, self.choose = project, random.Random(seed)
        self.environment, self.compiler, self.host = {}, "nvcc", []
        self.search = [["-Ifirst"], ["-Isecond"], ["-isystem", str(project.root / "current")]]
        self.search += [["-Xcompiler", r"-Wp\,-Ipassed_through"], ["-optf", "flags.rsp"]]
        project.write(".gitignore", "*.db*\ncompile_commands.json\n")
        project.write("flags.rsp", "")
        project.script("wrapper", 'exec nvcc $WRAPPED_FLAGS "$@"')
        project.script("host-g++", 'exec g++ $HOST_FLAGS "$@"')
        for name in HEADERS.keys() - {"optional.h"}:
            self.write_header("last", name)
        self.write_header("v1", "angled.h")
        self.write_header("v2", "angled.h")
        self.move_link()
        self.edit_source()
        self.commits = [project.commit()]

    def write_header(self, folder=None, name=None):
        name = name or self.choose.choice(list(HEADERS))
        path = self.project.root / (folder or self.choose.choice(FOLDERS)) / name
        path.unlink(missing_ok=True)
        self.project.write(path, f"#define {HEADERS[name]} {self.choose.randrange(4)}\n")

    def headers(self):
        return sorted(p for p in self.project.root.rglob("*.h") if not {"last", "current"} & set(p.parts[-3:-1]))

    def remove_header(self):
        for path in self.choose.sample(self.headers(), min(2, len(self.headers()))):
            path.unlink()

    def edit_keeping_size_and_time(self):
        path = self.project.root / "last" / self.choose.choice(sorted(HEADERS.keys() - {"optional.h"}))
        before = path.stat()
        path.write_text(f"{path.read_text()[:-2]}{self.choose.randrange(4)}\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def link_header(self):
        name = self.choose.choice(list(HEADERS))
        store = f"store{self.choose.randrange(3)}"
        self.write_header(store, name)
        path = self.project.root / self.choose.choice(FOLDERS) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(self.project.root / store / name)

    def move_link(self):
        link = self.project.root / "current"
        link.unlink(missing_ok=True)
        link.symlink_to(self.choose.choice(("v1", "v2")))

    def remove_folder(self):
        shutil.rmtree(self.project.root / self.choose.choice(FOLDERS[2:]), ignore_errors=True)

    def edit_source(self):
        factor = self.choose.choice(("2.0f", "0.1", "0.1 /* culens: ignore */"))
        text = "\n" * self.choose.randrange(2) + SOURCE.replace("FACTOR", factor)
        self.project.write("src/k.cu", text.ljust(2 * len(SOURCE)))

    def reorder_search(self):
        self.choose.shuffle(self.search)

    def edit_options_file(self):
        self.project.write("flags.rsp", self.choose.choice(("", "-Iv1", "-prec-div=false")))

    def toggle_variable(self):
        name = self.choose.choice(list(VARIABLES))
        if self.environment.pop(name, None) is None:
            self.environment[name] = self.choose.choice(VARIABLES[name])

    def change_compilers(self):
        self.compiler = self.choose.choice(("nvcc", "./wrapper"))
        self.host = self.choose.choice(([], ["-ccbin", str(self.project.root / "host-g++")]))

    def move_in_git(self):
        self.commits.append(self.project.commit())
        self.project.run("git", "checkout", "--quiet", "--detach", self.choose.choice(self.commits))

    def change_nothing_that_counts(self):
        self.project.write("first/unrelated.txt", str(self.choose.random()))

    def analyze(self, *more):
        flags = [word for words in self.search for word in words]
        command = [self.compiler, "-arch=sm_80", *self.host, *flags, "-isystem", "last", "-include", "forced.h"]
        entry = {"directory": ".", "file": "src/k.cu", "arguments": [*command, "-c", "src/k.cu"]}
        self.project.write("compile_commands.json", json.dumps([entry]))
        # A cubin's line table holds the source's time and size. With both fixed, even the digests have to agree.
        os.utime(self.project.root / "src/k.cu", (1e9, 1e9))
        return self.project.json("analyze", "--device-only", *more, env=self.environment, code=None)


KINDS = [
    *[Changes.write_header] * 4,
    *[Changes.toggle_variable] * 3,
    Changes.remove_header,
    Changes.edit_keeping_size_and_time,
    Changes.link_header,
    Changes.move_link,
    Changes.remove_folder,
    Changes.edit_source,
    Changes.reorder_search,
    Changes.edit_options_file,
    Changes.change_compilers,
    Changes.move_in_git,
]


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_cached_equals_uncached(project, seed):
    changes = Changes(project, seed)
    results, hits = [facts(changes.analyze())], 0
    for number in range(ROUNDS):
        change = changes.choose.choice(KINDS)
        change(changes)
        cached = changes.analyze()
        fresh = changes.analyze("--no-cache", "--db", "fresh.db")
        assert facts(cached) == facts(fresh), f"round {number}, {change.__name__}"
        assert fresh["units"][0]["status"] == "ok", f"{change.__name__}: {fresh['units'][0]['diagnostics']}"
        hits += cached["units"][0]["cached"]
        results += [facts(fresh)] if facts(fresh) != results[-1] else []
    print(f"seed {seed}: {ROUNDS} changes, {len(results) - 1} changed the result, {hits} were cache hits")
    # The two would also agree if no change mattered, or if nothing were ever cached.
    assert len(results) > 1
    changes.change_nothing_that_counts()
    changes.analyze()
    assert changes.analyze()["units"][0]["cached"]
