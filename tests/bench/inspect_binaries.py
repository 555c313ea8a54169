"""`culens inspect` against `cuobjdump -res-usage` on any libraries: the figures, the time and the memory."""

import argparse
import json
import re
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import CULENS, CUOBJDUMP, show, timed

RESERVED_SHARED_BYTES = 1024
Figures = tuple[str | int | None, ...]  # Symbol, architecture, registers, stack, shared and constant bytes.


def listed_by_cuobjdump(listing: str) -> Counter[Figures]:
    found: Counter[Figures] = Counter()
    arch = ""
    for match in re.finditer(r"^arch = (\w+)$|^ Function (\S+):\n(.*)$", listing, re.MULTILINE):
        arch = match[1] or arch
        usage = dict(re.findall(r"(\S+):(\d+)", match[3] or ""))
        # It lists device functions too, which have no bank of parameters.
        if "CONSTANT[0]" not in usage:
            continue
        shared = int(usage["SHARED"])
        if int(re.sub(r"\D", "", arch)) >= 90 and shared >= RESERVED_SHARED_BYTES:
            shared -= RESERVED_SHARED_BYTES
        stack = int(usage["STACK"]) if "STACK" in usage else None
        constant = sum(int(size) for bank, size in usage.items() if bank.startswith("CONSTANT"))
        found[match[2], arch.rstrip("f"), int(usage["REG"]), stack, shared, constant] += 1
    return found


def listed_by_culens(report: str) -> Counter[Figures]:
    return Counter(
        (
            k["mangled"],
            k["arch"].rstrip("f"),
            k["registers"],
            k["cumulative_stack_bytes"],
            k["shared_bytes"],
            k["constant_bytes"],
        )
        for k in json.loads(report)["kernels"]
        if k["registers"] is not None
    )


def measure(words: list[object], folder: Path) -> tuple[float, float]:
    """Seconds and MiB, into an empty database. GNU time is small, so its child's peak is the child's own."""
    for old in folder.glob("culens.db*"):
        old.unlink()
    seconds, result = timed(["sh", "-c", 'exec time -f %M "$@" >listing', "sh", *words], folder)
    return seconds, int(result.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, nargs="+")
    parser.add_argument("--cuobjdump", type=Path, default=CUOBJDUMP)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    equal = True
    for library in arguments.libraries:
        baseline = [arguments.cuobjdump.absolute(), "-res-usage", library.absolute()]
        inspect = [CULENS, "inspect", library.absolute(), "--db", "culens.db"]
        commands = {
            "cuobjdump -res-usage": baseline,
            "inspect": inspect,
            "inspect --format csv": [*inspect, "--format", "csv"],
            "inspect --format json": [*inspect, "--format", "json"],
        }
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            theirs = listed_by_cuobjdump(timed(baseline)[1].stdout)
            ours = listed_by_culens(timed([*inspect, "--format", "json"], folder)[1].stdout)
            print(
                f"{library.name}, {library.stat().st_size / 2**20:.0f} MiB: {(ours & theirs).total()} equal "
                f"of cuobjdump's {theirs.total()} kernel results and culens's {ours.total()}"
            )
            for figures in [*(theirs - ours)][:3] + [*(ours - theirs)][:3]:
                print("  differs:", figures)
            equal = equal and ours == theirs
            rounds = [[measure(words, folder) for words in commands.values()] for _ in range(arguments.repeats)]
        for index, unit in enumerate(("s", "MiB")):
            medians = [
                statistics.median(sample[index] for sample in column) for column in zip(*rounds, strict=True)
            ]
            for label, median in zip(commands, medians, strict=False):
                show(f"  {label}", median, unit, medians[0])
    sys.exit(0 if equal else 1)


if __name__ == "__main__":
    main()
