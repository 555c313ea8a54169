"""Prints what Nsight Compute counted for each source line, from folders that tests/predictions/record.sh wrote.

That is how tests/predictions/h100.json is made. No prediction has a part in it.
"""

import argparse
import json
import re
from pathlib import Path

from recorded_counters import COLUMNS, Counters, read_counters


def lines_of(listing: str, mangled: str) -> list[int]:
    """For each instruction of the kernel, the innermost line of a .cu file in its chain of inlined calls."""
    lines: list[int] = []
    line = 0
    chain = ""
    for text in listing.split(f"\n.text.{mangled}:")[1].split("//-----")[0].splitlines():
        if "//## File" in text:
            chain += text
        elif re.match(r"\s*/\*[0-9a-f]+\*/", text):
            if innermost := re.search(r'\.cu", line (\d+)', chain):
                line = int(innermost[1])
            chain = ""
            lines.append(line)
    return lines


def summary(counters: Counters, lines: list[int]) -> dict[str, object]:
    costs: dict[str, int] = {}
    for row, line in zip(counters.rows, lines, strict=True):
        for space, (column, _) in COLUMNS.items():
            if cost := int(row.get(column, "0")):
                costs[f"{line} {space}"] = costs.get(f"{line} {space}", 0) + cost
    return {"warp_instructions": counters.measured("Instructions Executed"), "cycles": counters.cycles, **costs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    rows = []
    for folder in parser.parse_args().folders:
        listing = "".join(file.read_text() for file in folder.glob("*.sass"))
        for mangled, counters in read_counters(folder).items():
            rows.append(f'  "{mangled}": {json.dumps(summary(counters, lines_of(listing, mangled)))}')
    print("{\n" + ",\n".join(rows) + "\n}")


if __name__ == "__main__":
    main()
