"""Reads Nsight Compute's counters from a folder that tests/predictions/record.sh wrote."""

import csv
from dataclasses import dataclass
from pathlib import Path

COLUMNS = {
    "shared": ("L1 Wavefronts Shared", "L1 Wavefronts Shared Ideal"),
    "global": ("L2 Theoretical Sectors Global", "L2 Theoretical Sectors Global Ideal"),
}
INSTRUCTION_BYTES = 16


@dataclass
class Counters:
    rows: list[dict[str, str]]  # One for each instruction.
    cycles: int

    def measured(self, column: str, addresses: list[int] | None = None) -> int:
        rows = self.rows if addresses is None else [self.rows[at // INSTRUCTION_BYTES] for at in addresses]
        return sum(int(row.get(column, "0")) for row in rows)

    def opcode(self, address: int) -> str:
        words = self.rows[address // INSTRUCTION_BYTES]["Source"].split()
        return words[1] if words[0].startswith("@") else words[0]


def read_counters(folder: Path) -> dict[str, Counters]:
    """By the kernels' mangled names."""
    with (folder / "raw.csv").open() as raw:
        cycles = {row["Kernel Name"]: row["gpc__cycles_elapsed.max"] for row in csv.DictReader(raw)}
    counted: dict[str, Counters] = {}
    with (folder / "source.csv").open() as source:
        lines = csv.reader(source)
        for line in lines:
            if line[0] == "Kernel Name":
                counters = counted[line[1]] = Counters([], int(cycles[line[1]].replace(",", "")))
                heading = next(lines)
            else:
                counters.rows.append(dict(zip(heading, line, strict=False)))
    return counted
