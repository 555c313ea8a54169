"""Runs the real program in a folder of its own."""

import json
import os
import subprocess
import time
from pathlib import Path

import jsonschema

REPOSITORY = Path(__file__).resolve().parent.parent
CULENS = Path(os.environ.get("CULENS", REPOSITORY / "build/bin/culens"))
TOOLS = REPOSITORY / ".tools"
NVCC_12 = TOOLS / "cuda-12/bin/nvcc"
NVCC_13_2 = TOOLS / "cuda-13/bin/nvcc"
# A sanitizer's shadow memory is over any cap on memory.
SANITIZED = "CULENS_SANITIZED" in os.environ

FILL = "__global__ void fill(float* out, float value) { out[threadIdx.x] = value; }\n"


def hungry(name="hungry", bounds="", values=96):
    """A kernel that keeps so many floats live. It spills under bounds such as `__launch_bounds__(1024)`."""
    return f"""__global__ void {bounds} {name}(float* data, int steps) {{
  float live[{values}];
#pragma unroll
  for (int i = 0; i < {values}; ++i) live[i] = data[threadIdx.x + i * 1024];
#pragma unroll 1
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < {values}; ++i) live[i] = live[i] * live[(i + 7) % {values}] + 1.0f;
#pragma unroll
  for (int i = 0; i < {values}; ++i) data[threadIdx.x + i * 1024] = live[i];
}}
"""


def validate(document, schema):
    jsonschema.validate(document, json.loads((REPOSITORY / "schema" / f"{schema}.schema.json").read_text()))


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Project:
    def __init__(self, base):
        self.root = base / "project"
        self.temporary = base / "tmp"
        self.root.mkdir(parents=True)
        self.temporary.mkdir()
        identity = {"NAME": "test", "EMAIL": "test@example.invalid"}
        self.environment = {
            **os.environ,
            **{f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()},
            "TMPDIR": str(self.temporary),
            "XDG_CONFIG_HOME": str(base / "config"),
            "XDG_STATE_HOME": str(base / "state"),
            "COLUMNS": "200",
        }

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def run(self, *words, code=0, env=None, cwd=".", timeout=300):
        """Any program. Fails the test at another exit code, unless `code` is None."""
        result = subprocess.run(
            [str(word) for word in words],
            cwd=self.root / cwd,
            env={**self.environment, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert code is None or result.returncode == code, (
            f"exit {result.returncode}\n{result.stdout}{result.stderr}"
        )
        return result

    def culens(self, *words, **options):
        return self.run(CULENS, *words, **options)

    def start(self, *words, **options):
        """Starts culens and does not wait for it."""
        command = [str(word) for word in (CULENS, *words)]
        return subprocess.Popen(command, cwd=self.root, env=self.environment, **options)

    def json(self, command, *words, **options):
        return json.loads(self.culens(command, "--format", "json", *words, **options).stdout)

    def refusal(self, *words, **options):
        """The one line with which culens declines."""
        result = self.culens(*words, code=2, **options)
        assert result.stdout == "" and len(result.stderr.splitlines()) == 1, result.stdout + result.stderr
        return result.stderr

    def commit(self, message="change"):
        if not (self.root / ".git").exists():
            self.run("git", "init", "--quiet", "--initial-branch=main")
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", message)
        return self.run("git", "rev-parse", "HEAD").stdout.strip()


def kernel(report, family, arch=None):
    """The one result of that kernel."""
    (found,) = [k for k in report["kernels"] if k["family"] == family and arch in (None, k["arch"])]
    return found


def facts(report):
    """What has to repeat exactly: a report without its times, and without what came from the cache."""

    def without(record, *keys):
        return {key: value for key, value in record.items() if key not in keys}

    units = [without(unit, "cached", "reason", "front_end") for unit in report["units"]]
    return units, [without(result, "ptxas_ms") for result in report["kernels"]], report["findings"]
