"""How much culens knows of the launches in any project, and whether that is what a GPU ran.

A compile database is read with Clang alone, which needs `cmake --build build --target read_launches`. A report of
`culens analyze --format json` has the compiled kernels, and so their launch bounds and registers too.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from common import CULENS, timed

Record = dict[str, Any]


def reports(inputs: list[Path], root: Path, pattern: str) -> Iterator[Record]:
    for path in inputs:
        if path.is_dir() or path.name == "compile_commands.json":
            yield json.loads(timed([CULENS.with_name("read_launches"), root, path, pattern])[1].stdout)
        else:
            yield json.loads(path.read_text())


def kernels_of(report: Record) -> Iterator[Record]:
    """Gives each kernel the launches of its own unit, and those of units that have no kernel of its name."""
    defined = {(kernel["unit"], kernel["name"]) for kernel in report["kernels"]}
    launches: defaultdict[tuple[str | None, str], list[Record]] = defaultdict(list)
    for unit in report["units"]:
        for launch in unit["launches"]:
            key = (unit["file"], launch["kernel_name"])
            launches[key if key in defined else (None, key[1])].append(launch)
    for kernel in report["kernels"]:
        yield kernel | {"launches": launches[kernel["unit"], kernel["name"]] + launches[None, kernel["name"]]}


def extent(launch: Record, name: str) -> list[int | None]:
    return [launch[f"{name}_{axis}"] for axis in "xyz"]


def has_block(launch: Record) -> bool:
    return None not in extent(launch, "block")


def has_shape(launch: Record) -> bool:
    return has_block(launch) and None not in extent(launch, "cluster") and launch["dynamic_shared"] is not None


def show_share(what: str, kernels: list[Record], is_known: Callable[[list[Record]], bool]) -> None:
    known = sum(bool(kernel["launches"]) and is_known(kernel["launches"]) for kernel in kernels)
    print(f"{what:<60}{known:6} of {len(kernels):<6}{known / max(len(kernels), 1):7.1%}")


def show_gaps(kernels: list[Record], is_known: Callable[[Record], bool]) -> None:
    gaps: Counter[tuple[str, str]] = Counter()
    for kernel in kernels:
        unknown = [launch for launch in kernel["launches"] if not is_known(launch)]
        if unknown:
            first = unknown[0]
            gaps[
                kernel["family"], f"{first['file']}:{first['line']} {first['block_text'] or first['shared_text']}"
            ] += 1
        elif not kernel["launches"]:
            gaps[kernel["family"], f"{kernel['file']}:{kernel['line']} no launch found"] += 1
    for (family, reason), count in gaps.most_common():
        print(f"{count:6} {family}: {reason}")


def symbol(record: Record) -> str:
    """Clang marks the name of a static function in a namespace with an L, and nvcc does not."""
    return re.sub(r"L(?=\d)", "", record["mangled"])


def disagreements(kernels: list[Record], logs: list[Path]) -> list[str]:
    """Holds each kernel that ran to having its shape among the launches that culens found."""
    by_symbol: dict[str, list[Record]] = {}
    for kernel in kernels:
        by_symbol.setdefault(symbol(kernel), []).extend(kernel["launches"])
    outcomes: Counter[str] = Counter()
    wrong = []
    for line in sorted({line for log in logs for line in log.read_text().splitlines()}):
        ran = json.loads(line)
        launches = by_symbol.get(symbol(ran))
        if launches is None:
            outcomes["not among the kernels"] += 1
        elif any(
            (extent(launch, "block"), extent(launch, "cluster"), launch["dynamic_shared"])
            == (ran["block"], ran["cluster"], ran["shared"])
            for launch in launches
        ):
            outcomes["equal"] += 1
        elif launches and all(map(has_shape, launches)):
            outcomes["wrong"] += 1
            wrong.append(line)
        else:
            outcomes["not known"] += 1
    print("Shapes that the GPU ran:", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, help="compile databases, their folders, or JSON reports")
    parser.add_argument("--root", type=Path, default=Path(), help="the project's root")
    parser.add_argument("--files", default="", help="a regular expression for the files of a database")
    parser.add_argument("--ran", nargs="+", type=Path, default=[], help="what launch_shapes.cpp printed")
    parser.add_argument("--gaps", choices=["block", "shape"], help="list the kernels of which this is not known")
    options = parser.parse_args()

    read = list(reports(options.inputs, options.root, options.files))
    kernels = list({kernel["id"]: kernel for report in read for kernel in kernels_of(report)}.values())
    units = [unit for report in read for unit in report["units"]]
    print(f"{len(units)} units, of which Clang could not read all of {sum(bool(u['source_note']) for u in units)}")
    show_share("Kernels with a launch", kernels, lambda _: True)
    show_share("The block of some launch is known", kernels, lambda found: any(map(has_block, found)))
    show_share("The block of every launch is known", kernels, lambda found: all(map(has_block, found)))
    show_share(
        "So are the cluster and the dynamic shared memory", kernels, lambda found: all(map(has_shape, found))
    )
    families = {(kernel["family"], kernel["file"]): kernel for kernel in kernels}
    for kernel in kernels:
        if not kernel["launches"] or not all(map(has_block, kernel["launches"])):
            families[kernel["family"], kernel["file"]] = kernel
    show_share(
        "Every block is known, counting a template once",
        list(families.values()),
        lambda found: all(map(has_block, found)),
    )
    if options.gaps:
        show_gaps(kernels, has_block if options.gaps == "block" else has_shape)
    failures = [f for report in read for f in report["findings"] if f["rule"] == "launch-will-fail"]
    print(f"{len(failures)} findings of launch-will-fail")
    for finding in failures:
        print(f"  {finding['file']}:{finding['line']}: {finding['severity']}: {finding['message']}")
    if options.ran and (wrong := disagreements(kernels, options.ran)):
        sys.exit("\n".join(wrong))


if __name__ == "__main__":
    main()
