"""The dashboard on a generated store: each route, the first page, a long table, and clients beside a writer."""

import argparse
import http.client
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from common import CULENS, memory_bytes, percentile, show, timed
from generated_store import Generator

REPOSITORY = Path(__file__).resolve().parents[2]
ANALYZE = [CULENS, "analyze", "--arch", "sm_80,sm_90"]
FLAGS = ["--", "-Iinclude"]
ROUTES = [
    "status",
    "runs",
    "runs/{run}",
    "runs/{run}/findings",
    "runs/{run}/kernels?sort=registers",
    "runs/{run}/table?search=float&metric=occupancy",
    "runs/{run}/gpus",
    "runs/{run}/kernels/{kernel}",
    "runs/{run}/kernels/{kernel}/source",
    "runs/{run}/kernels/{kernel}/code",
    "runs/{run}/units",
    "runs/{run}/units/src%2Funit_7.cu",
    "runs/{run}/build",
    "runs/{run}/timeline",
    "runs/{run}/code-size",
    "compare?head={run}",
    "compare/code?head={run}&head_kernel={kernel}",
    "kernels/{kernel}/history?limit=200",
    "occupancy?arch=sm_90&block=256&registers={run}",
    "history?limit=200",
]


class Client:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)

    def ask(self, route: str, coding: str = "gzip") -> tuple[float, bytes]:
        """Milliseconds, and the body. Any answer but 200 is an error."""
        start = time.perf_counter()
        self.connection.request("GET", f"/api/v1/{route}", headers={"Accept-Encoding": coding})
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise http.client.HTTPException(f"{route}: {response.status} {body!r}")
        return (time.perf_counter() - start) * 1000, body

    def kernels(self) -> list[str]:
        return [item["id"] for item in json.loads(self.ask("runs/1/kernels?limit=1000", "identity")[1])["items"]]


@contextmanager
def serving(project: Path, database: Path) -> Iterator[tuple[str, int]]:
    """The address and process id of a server with nothing in memory."""
    command = [str(CULENS), "serve", "--port", "0", "--db", str(database)]
    with subprocess.Popen(
        command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()


def processor_ms(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) * 1000 / os.sysconf("SC_CLK_TCK")


def prepare(folder: Path, runs: int, changed: float) -> None:
    shutil.copytree(REPOSITORY / "examples", folder / "project")
    timed([*ANALYZE, "--db", folder / "seed.db", "src/gemm.cu", *FLAGS], cwd=folder / "project")
    for name, size in (("history.db", (runs, 100)), ("wide.db", (2, 1000))):
        Generator(shutil.copy(folder / "seed.db", folder / name)).history(*size, changed)


def measure_routes(project: Path, database: Path, runs: int, samples: int) -> None:
    baseline = (
        min(timed([CULENS, "report", "--db", database, "--format", "json"], project)[0] for _ in range(3)) * 1000
    )
    show("baseline: culens report --format json", baseline, "ms")
    with serving(project, database) as (address, pid):
        client = Client(address)
        show("the first run that a new server reads", client.ask("runs/1/kernels")[0], "ms", baseline)
        kernels = client.kernels()
        show(
            "the first disassembly of a kernel", client.ask(f"runs/1/kernels/{kernels[0]}/code")[0], "ms", baseline
        )
        first_diff = client.ask(f"compare/code?head=2&head_kernel={kernels[0]}")[0]
        show("the first diff of a kernel's SASS", first_diff, "ms", baseline)
        # A run's assessment has long left memory by the time that it comes round again.
        visits = itertools.cycle(random.sample(range(2, runs + 1), runs - 1))
        print("95th percentile, for a run that has to be read first, and for the same request again:")
        for route in ROUTES:
            asked = [route.format(run=next(visits), kernel=random.choice(kernels)) for _ in range(samples)]
            used_ms = processor_ms(pid)
            first, again = zip(*[(client.ask(each)[0], client.ask(each)[0]) for each in asked], strict=True)
            show(route.partition("?")[0], percentile(first, 0.95), "ms", baseline)
            show("  again", percentile(again, 0.95), "ms", baseline)
            show("  the server's mean processor time for both", (processor_ms(pid) - used_ms) / samples, "ms")
        start = time.perf_counter()
        while json.loads(client.ask("history?limit=1000", "identity")[1])["pending"]:
            time.sleep(0.2)
        show("then, until the trends of all runs are summed", time.perf_counter() - start, "s")
        show("the server's peak memory", memory_bytes(pid, "VmHWM") / 2**20, "MiB")


def in_browser(project: Path, database: Path, what: str, page: str) -> list[float]:
    with serving(project, database) as (address, _):
        output = timed(["node", REPOSITORY / "tests/web/timing.js", what, address + page])[1].stdout
    return [float(line) for line in output.split()]


def measure_clients(project: Path, database: Path, runs: int, clients: int) -> int:
    """Each client looks at the run being written and at the ten before it. Returns the number of errors."""
    with serving(project, database) as (address, _):
        kernels = Client(address).kernels()
        command = [
            str(word)
            for word in (*ANALYZE, "--db", database, "--no-cache", "src/gemm.cu", "src/stencil.cu", *FLAGS)
        ]
        analysis = subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times: list[float] = []
        errors: list[Exception] = []

        def browse(_: int) -> None:
            client = Client(address)
            while analysis.poll() is None:
                route = random.choice(ROUTES)
                of_latest = route.startswith("runs/") and "{kernel}" not in route and "unit_" not in route
                run = "latest" if of_latest and random.random() < 0.5 else random.randint(runs - 9, runs)
                try:
                    times.append(client.ask(route.format(run=run, kernel=random.choice(kernels)))[0])
                except (OSError, http.client.HTTPException) as error:
                    errors.append(error)
                time.sleep(random.uniform(0, 1))

        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(browse, range(clients)))
    print(f"{clients} clients beside an analysis: {len(times)} answers, {len(errors)} errors {errors[:1] or ''}")
    show("  median", percentile(times, 0.5), "ms")
    show("  95th percentile", percentile(times, 0.95), "ms")
    return len(errors) + analysis.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="each has 100 units and 5,000 kernel results")
    parser.add_argument(
        "--changed", type=float, default=0.1, help="the share of units that each run compiles anew"
    )
    parser.add_argument("--samples", type=int, default=40, help="for each route")
    parser.add_argument("--clients", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder to generate the stores in, or to take them from")
    options = parser.parse_args()
    random.seed(1)
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        project = folder / "project"
        if not project.exists():
            prepare(folder, options.runs, options.changed)
        history = shutil.copy(folder / "history.db", Path(temporary, "written.db"))

        measure_routes(project, history, options.runs, options.samples)
        first_pages = [in_browser(project, history, "first", "")[0] for _ in range(3)]
        show("overview from a new server and browser, worst of 3", max(first_pages), "ms")
        opening, *jumps = in_browser(project, folder / "wide.db", "scroll", "kernels?fold=false")
        show("a table of 50,000 rows, from a new server", opening, "ms")
        show("  a jump within it, 95th percentile", percentile(jumps, 0.95), "ms")
        return min(measure_clients(project, history, options.runs, options.clients), 1)


if __name__ == "__main__":
    sys.exit(main())
