"""Sets predictions beside what Nsight Compute counted, in folders that tests/predictions/record.sh wrote."""

import argparse
import json
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import CULENS, timed
from recorded_counters import COLUMNS, INSTRUCTION_BYTES, Counters, read_counters


@dataclass
class Kernel(Counters):
    name: str
    predicted: dict[str, Any]


def read_kernels(folder: Path) -> Iterator[Kernel]:
    counted = read_counters(folder)
    for text in timed([CULENS.parent / "predict_launches", folder])[1].stdout.splitlines():
        predicted = json.loads(text)
        name = predicted["mangled"]
        yield Kernel(counted[name].rows, counted[name].cycles, f"{folder.name}/{name[:48]}", predicted)


def is_near(predicted: float, measured: float) -> bool:
    return abs(predicted - measured) <= 0.05 * measured


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / max(whole, 1):.1f}%)"


def compare_accesses(kernels: list[Kernel]) -> None:
    priced = near = near_cost = false_alarms = missed = 0
    for kernel in kernels:
        listed = set()
        for access in kernel.predicted["accesses"]:
            addresses = access["instructions"]
            listed |= {(access["space"], at) for at in addresses}
            cost, ideal = (kernel.measured(column, addresses) for column in COLUMNS[access["space"]])
            where = f"{kernel.name}:{access['line']} {access['space']} {kernel.opcode(addresses[0])}"
            if access["basis"] == "data" and cost:
                print(f"  data: {where}")
            if access["basis"] != "launch":
                continue
            priced += 1
            ratio, measured = access["cost"] / max(access["ideal"], 1), cost / max(ideal, 1)
            near += is_near(ratio, measured)
            near_cost += is_near(access["cost"], cost)
            false_alarms += access["fault"] or (ratio >= 1.5 and measured < 1.2)
            if not is_near(ratio, measured) or not is_near(access["cost"], cost) or access["fault"]:
                print(f"  off: {where}: predicted {access['cost']}/{access['ideal']}, measured {cost}/{ideal}")
        for space, (column, _) in COLUMNS.items():
            for index, row in enumerate(kernel.rows):
                if int(row.get(column, "0")) and (space, index * INSTRUCTION_BYTES) not in listed:
                    missed += 1
                    print(f"  not listed: {kernel.name} {space} {row['Source'].strip()}")
    data = sum(access["basis"] == "data" for kernel in kernels for access in kernel.predicted["accesses"])
    print(f"Accesses with a number: {priced}. Said to depend on data: {data}. Instructions not listed: {missed}.")
    print(f"Ratio to the ideal within 5%: {share(near, priced)}. Cost within 5%: {share(near_cost, priced)}.")
    print(f"Costly or faulty by the prediction, and fine on the GPU: {false_alarms}.")


def compare_instructions(kernels: list[Kernel]) -> None:
    near: dict[bool, list[bool]] = {False: [], True: []}
    for kernel in kernels:
        predicted, measured = kernel.predicted["warp_instructions"], kernel.measured("Instructions Executed")
        on_data = any("depends on data" in note for note in kernel.predicted["notes"])
        near[on_data].append(is_near(predicted, measured))
        if not near[on_data][-1]:
            print(f"  off: {kernel.name}: {predicted} instructions for {measured} {kernel.predicted['notes']}")
    for on_data, title in ((False, "with no branch on data"), (True, "with branches on data")):
        print(f"Warp instructions within 5%, {title}: {share(sum(near[on_data]), len(near[on_data]))}.")


def ranks(values: list[float]) -> list[float]:
    return [sum(other < value for other in values) + (values.count(value) - 1) / 2 for value in values]


def compare_bounds(kernels: list[Kernel], verbose: bool) -> None:
    shares = [kernel.predicted["bound"] / kernel.cycles for kernel in kernels]
    for kernel, part in zip(kernels, shares, strict=True):
        if verbose or part > 1:
            print(f"  bound: {kernel.name}: {part:.0%} of {kernel.cycles:.0f} cycles, {kernel.predicted['unit']}")
    long = [part for kernel, part in zip(kernels, shares, strict=True) if kernel.cycles >= 100_000]
    print(f"Bound above the measured cycles: {share(sum(part > 1 for part in shares), len(shares))}.")
    print(f"Median share of the measured cycles: {statistics.median(shares):.0%}.")
    if long:
        print(f"The same for the {len(long)} launches of 100,000 cycles or more: {statistics.median(long):.0%}.")
    order = statistics.correlation(
        ranks([kernel.predicted["bound"] for kernel in kernels]), ranks([kernel.cycles for kernel in kernels])
    )
    print(f"Rank correlation of bound and cycles: {order:.3f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--bounds", action="store_true", help="print every kernel's bound")
    options = parser.parse_args()
    kernels = [kernel for folder in options.folders for kernel in read_kernels(folder)]
    print(f"{len(kernels)} kernels")
    compare_accesses(kernels)
    compare_instructions(kernels)
    compare_bounds(kernels, options.bounds)
    times = [kernel.predicted["seconds"] * 1000 for kernel in kernels]
    print(f"Processor time for a kernel: median {statistics.median(times):.1f} ms, at most {max(times):.1f} ms.")


if __name__ == "__main__":
    main()
