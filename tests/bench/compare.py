"""Times `culens diff` on two large runs.

The runs are made from a real one: its units are copied under other names until there are enough results. In the
head, a tenth of the units were compiled again, and in those the kernels' registers and code sizes changed and a
third were renamed. The baseline is Python loading the two JSON reports and joining them by id.
"""

import argparse
import json
import math
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from common import CULENS, show, timed

FACT_TABLES = ("steps", "targets", "kernels", "functions", "evidence", "launches", "opt_ins", "sources")


def copy_rows(db: sqlite3.Connection, table: str, where: str, **changed: str) -> int:
    """`changed` has an SQL expression for each column that is not copied as it is."""
    columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
    values = ", ".join(changed.get(column, f"`{column}`") for column in columns)
    return db.execute(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {where}").lastrowid or 0


def copy_unit(db: sqlite3.Connection, unit: int, result: int, run: int, copy: int, edited: bool) -> None:
    new = copy_rows(db, "results", f"id = {result}", id="NULL", digest=f"digest || '{run}/{copy}'")
    scope, file = f"'copy{copy}::' || ", f"'copy{copy}/' || file"
    renamed = f"iif({int(edited)} AND unicode(id) % 3 = 0, 'new_', '') || "
    changes = {
        "kernels": {
            "id": f"id || {copy}",
            "name": f"{scope}{renamed}name",
            "family": f"{scope}{renamed}family",
            "registers": f"min(registers + {9 * edited}, 255)",
            "code_bytes": f"code_bytes + {128 * edited}",
        },
        "functions": {"kernel": f"kernel || {copy}"},
        "evidence": {"kernel": f"kernel || {copy}"},
        "launches": {"kernel_name": f"{scope}kernel_name"},
    }
    for table in FACT_TABLES:
        copy_rows(db, table, f"result = {result}", result=str(new), file=file, **changes.get(table, {}))
    slot = copy_rows(db, "units", f"id = {unit}", id="NULL", run=str(run), result=str(new), file=file)
    copy_rows(db, "samples", f"unit = {unit}", unit=str(slot), wall_ms=f"wall_ms + {int(edited)}")
    copy_rows(db, "kernel_times", f"unit = {unit}", unit=str(slot), kernel=f"kernel || {copy}")


def make_runs(database: Path, results: int) -> list[int]:
    with sqlite3.connect(database) as db:
        (seed,) = db.execute("SELECT max(id) FROM runs WHERE complete").fetchone()
        units = db.execute(
            "SELECT u.id, r.id, kernel_count FROM units u JOIN results r ON r.id = result"
            " WHERE run = ? AND status = 'ok'",
            (seed,),
        ).fetchall()
        copies = math.ceil(results / sum(count for _, _, count in units))
        runs = [copy_rows(db, "runs", f"id = {seed}", id="NULL") for _ in range(2)]
        for run in runs:
            for copy in range(copies):
                for unit, result, _ in units:
                    copy_unit(db, unit, result, run, copy, run == runs[1] and copy % 10 == 0)
    db.close()
    return runs


def join_in_python(files: list[Path]) -> float:
    start = time.perf_counter()
    base, head = ({(k["id"], k["arch"]): k for k in json.loads(file.read_bytes())["kernels"]} for file in files)
    changed = sum(base[key]["registers"] != kernel["registers"] for key, kernel in head.items())
    print(f"{len(head)} results in each run, {changed} with other registers")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("-p", type=Path, help="a compile database to analyze for the real run")
    source.add_argument("--db", type=Path, help="a culens database whose latest run is the real one")
    parser.add_argument("--results", type=int, default=50_000)
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        database = folder / "culens.db"
        if arguments.db:
            sqlite3.connect(arguments.db).backup(sqlite3.connect(database))
        else:
            timed([CULENS, "analyze", "-p", arguments.p, "--device-only", "--db", database])
        runs = make_runs(database, arguments.results)
        reports = [folder / f"{run}.json" for run in runs]
        for run, report in zip(runs, reports, strict=True):
            timed([CULENS, "report", run, "--db", database, "--format", "json", "-o", report])
        timed([CULENS, "baseline", runs[0], "--db", database, "-o", folder / "baseline.json"])

        baseline = join_in_python(reports)
        show("Python: load two reports, join by id", baseline, "s")
        cases: list[tuple[str, Sequence[object], str]] = [
            ("two stored runs, to JSON", runs, "json"),
            ("two stored runs, to Markdown", runs, "markdown"),
            ("two reports, to JSON", reports, "json"),
            ("a baseline file and a stored run, to JSON", [folder / "baseline.json", runs[1]], "json"),
        ]
        for what, sides, form in cases:
            command = [CULENS, "diff", *sides, "--db", database, "--format", form, "-o", folder / form]
            show(what, min(timed(command, folder)[0] for _ in range(arguments.repeat)), "s", baseline)
            if form == "json":
                print("   ", json.loads((folder / form).read_text())["counts"])


if __name__ == "__main__":
    main()
