"""Times a compile database's commands under `culens record` beside the same commands run plainly."""

import argparse
import tempfile
from pathlib import Path

from common import CULENS, read_entries, show, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("--files", default="", help="a regular expression for the files to take")
    options = parser.parse_args()
    plain = recorded = 0.0
    with tempfile.TemporaryDirectory() as name:
        launcher = [CULENS, "record", "--db", Path(name, "culens.db")]
        # In turns, so that a change in the machine's load reaches both.
        for index, entry in enumerate(read_entries(options.database, options.files)):
            command = entry.command(Path(name, f"{index}.o"))
            plain += timed(command, entry.directory)[0]
            seconds, result = timed([*launcher, *command], entry.directory)
            if "not recorded" in result.stderr:
                raise SystemExit(result.stderr)
            recorded += seconds
    show("plain nvcc", plain, "s")
    show("under culens record", recorded, "s", plain)


if __name__ == "__main__":
    main()
