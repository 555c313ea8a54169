"""Makes a long history of one really compiled unit. Kernels get other names and figures, and keep its code."""

import random
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from hashlib import blake2s
from pathlib import Path

Row = dict[str, object]
KERNELS_PER_UNIT = 25


class Generator:
    def __init__(self, database: Path) -> None:
        self.db = sqlite3.connect(database)
        self.db.row_factory = sqlite3.Row
        self.random = random.Random(1)
        tables = ("results", "steps", "targets", "sources", "kernels", "launches", "runs", "units", "samples")
        self.seed = {table: [dict(row) for row in self.db.execute(f"SELECT * FROM {table}")] for table in tables}
        self.db.executescript("PRAGMA foreign_keys = ON; DELETE FROM runs; DELETE FROM sqlite_sequence")

    def insert(self, table: str, rows: Iterable[Row]) -> int:
        """The id of the last row."""
        listed = list(rows)
        columns = ", ".join(f'"{name}"' for name in listed[0])
        values = ", ".join(f":{name}" for name in listed[0])
        self.db.executemany(f"INSERT INTO {table} ({columns}) VALUES ({values})", listed)
        return int(self.db.execute("SELECT last_insert_rowid()").fetchone()[0])

    def kernel(self, unit: int, number: int, target: Row, version: int) -> Row:
        # A new version of a unit changes about a fifth of its kernels.
        figures = random.Random(f"{unit} {number} {target['arch']} {(version + number) // 5}")
        model = next(row for row in self.seed["kernels"] if row["arch"] == target["arch"])
        family = f"operator_{unit}_{number // 5}"
        name = f"{family}<float, {16 << number % 5}, true>(float const*, float const*, float*, int)"
        spills = figures.randrange(4, 400, 4) if figures.random() < 0.03 else 0
        return model | {
            "id": blake2s(name.encode(), digest_size=6).hexdigest(),
            "name": name,
            "family": family,
            "registers": figures.randint(16, 168),
            "spill_stores": spills,
            "spill_loads": spills,
            "stack_bytes": spills,
            "cumulative_stack_bytes": spills,
            "shared_bytes": figures.choice([0, 0, 1024, 8192, 32768]),
            "code_bytes": figures.randrange(512, 40_000, 128),
        }

    def result(self, unit: int, version: int) -> tuple[int, list[Row]]:
        numbers = range(KERNELS_PER_UNIT)
        kernels = [
            self.kernel(unit, number, target, version) for target in self.seed["targets"] for number in numbers
        ]
        header = {"id": None, "digest": f"{unit} {version}", "kernel_count": len(kernels)}
        result = self.insert("results", [self.seed["results"][0] | header])
        launches = [self.seed["launches"][0] | {"kernel_name": kernels[number]["name"]} for number in numbers]
        copied = {table: self.seed[table] for table in ("steps", "targets", "sources")}
        for table, rows in (copied | {"kernels": kernels, "launches": launches}).items():
            self.insert(table, (row | {"result": result, "position": at} for at, row in enumerate(rows)))
        return result, kernels

    def add_samples(self, slot: int, start_ms: float, kernels: list[Row]) -> None:
        self.insert(
            "samples",
            (row | {"unit": slot, "start_ms": start_ms + row["start_ms"]} for row in self.seed["samples"]),
        )
        times = [
            {"kernel": row["id"], "target": row["target"], "ptxas_ms": self.random.uniform(2, 90)}
            for row in kernels
        ]
        self.insert("kernel_times", (row | {"unit": slot, "position": at} for at, row in enumerate(times)))

    def history(self, runs: int, units: int, changed: float) -> None:
        """Each run compiles the share `changed` of the units anew, and has the others from the cache."""
        results, versions = [0] * units, [0] * units
        for number in range(runs):
            start = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=8 * number)
            header = {
                "id": None,
                "commit": blake2s(bytes(number), digest_size=20).hexdigest(),
                "branch": "topic" if number % 7 == 3 else "main",
                "dirty": 0,
                "started_at": f"{start:%Y-%m-%dT%H:%M:%SZ}",
            }
            run = self.insert("runs", [self.seed["runs"][0] | header])
            compiled = self.random.sample(range(units), units if number == 0 else round(units * changed))
            for unit in range(units):
                kernels: list[Row] = []
                if unit in compiled:
                    versions[unit] += 1
                    results[unit], kernels = self.result(unit, versions[unit])
                row = {
                    "id": None,
                    "run": run,
                    "file": f"src/unit_{unit}.cu",
                    "result": results[unit],
                    "cached": not kernels,
                }
                slot = self.insert("units", [self.seed["units"][0] | row])
                if kernels:
                    self.add_samples(slot, 1000.0 * compiled.index(unit), kernels)
        self.db.commit()
        self.db.close()
