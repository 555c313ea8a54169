"""Reads `ptxas -v` independently of culens, for the tests and benchmarks that check culens against it."""

import re
from typing import Any

Figures = dict[tuple[str, str], tuple[int, ...]]
KEYS = ("registers", "spill_stores", "spill_loads", "stack_bytes", "shared_bytes", "barriers")


def stable(symbol: str) -> str:
    """Without the parts that nvcc makes anew for each compile of some files."""
    return re.sub(r"\d+_(GLOBAL__N_|INTERNAL)_\w+?_cu_[0-9a-f]{8}(_\d+?(?=\d\d[a-zA-Z_]))?", "", symbol)


def figures_in_log(log: str) -> Figures:
    figures: Figures = {}
    for block in log.split("Compiling entry function ")[1:]:
        symbol, arch = re.findall(r"'(.+?)'", block)[:2]
        frame, usage = re.findall(rf"properties for {re.escape(symbol)}\n(.*)\n(?:.*\n)*?.*(Used .*)", block)[0]
        units = (
            "registers",
            "bytes spill stores",
            "bytes spill loads",
            "bytes stack frame",
            "bytes smem",
            "barriers",
        )
        figures[stable(symbol), arch] = tuple(
            sum(map(int, re.findall(rf"(\d+) {unit}", frame + usage))) for unit in units
        )
    return figures


def figures_in_report(kernels: list[dict[str, Any]]) -> Figures:
    """What ptxas said, which for linked code is from before the link."""
    return {
        (stable(kernel["mangled"]), kernel["arch"]): tuple(
            kernel[key] if kernel.get(f"unlinked_{key}") is None else kernel[f"unlinked_{key}"] for key in KEYS
        )
        for kernel in kernels
        if kernel["registers"] is not None
    }
