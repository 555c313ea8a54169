"""What the language server's tests share."""

import json
from pathlib import Path

from harness import CULENS
from lsp_client import Client

# No pause ends by itself, so each test says when the whole unit is compiled.
# Predictions would start nvdisasm after every compile.
PATIENT = {"pauseMs": 3_600_000, "fallbackDelayMs": 0, "predictions": False}


def start(project, options=(), *, words=("--trust",), root=None, **more):
    options = options if options is None else {**PATIENT, **dict(options)}
    return Client(
        [CULENS, "lsp", *words],
        root or project.root,
        options,
        environment=project.environment,
        timeout=120,
        **more,
    )


def write_commands(project, commands, name="build/compile_commands.json", compiler="nvcc"):
    """`commands` has the flags of each file."""
    entries = [
        {"directory": str(project.root), "file": file, "arguments": [str(compiler), *flags, "-c", file]}
        for file, flags in commands.items()
    ]
    project.write(name, json.dumps(entries))


def compiled(client, path):
    """Has the whole unit compiled, and returns its figures."""
    client.save(path)
    client.settle()
    figures = [r.message["params"] for r in client.received if r.message["method"] == "culens/figures"]
    return next(f for f in reversed(figures) if f["stage"] == "whole")


def descendants(pid):
    children = [
        int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in read(file).split()
    ]
    return children + [later for child in children for later in descendants(child)]


def read(file):
    """Empty for a process or thread that has ended."""
    try:
        return file.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""
