"""Holds the GPU matrix and an exported cubin to a real GPU.

`prepare FOLDER` builds one program in many ways and notes what culens expects; it needs nvcc and no GPU.
`verify FOLDER` runs them; it needs the GPU and no culens.
"""

import argparse
import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from common import CULENS, timed

SOURCE = Path(__file__).resolve().with_suffix(".cu")
KERNELS = ["anywhere", "from_hopper", "hopper_only", "roomy", "greedy"]
BUILDS = [
    "90:sm_90",
    "90a:sm_90a",
    "90:sm_90 90a:sm_90a",
    "90a:sm_90a 90:sm_90",
    "80:sm_90 90:compute_90",
    "80:sm_80 80:compute_80",
    "75:compute_75 90:compute_90",
    "90a:compute_90a",
    "90:compute_90 90a:compute_90a",
    "90a:compute_90a 90:compute_90",
    "80:sm_80",
    "89:sm_89 100:sm_100",
    "100:compute_100",
    "-rdc=true 90:sm_90",
    "-rdc=true 80:sm_80 80:compute_80",
    "-rdc=true 80:sm_80",
]
# The driver's function attributes, by the figure that each has to equal.
ATTRIBUTES = {"max_threads": 0, "shared_bytes": 1, "registers": 4}


def culens(folder: Path, command: str, *words: object) -> Any:
    _, result = timed([CULENS, command, "--db", "culens.db", "--format", "json", *words], folder)
    return json.loads(result.stdout)


def flags_of(build: str) -> list[str]:
    return [w if w.startswith("-") else "-gencode=arch=compute_" + w.replace(":", ",code=") for w in build.split()]


def prepare(folder: Path, gpu: str) -> None:
    def column(subject: str) -> dict[str, str]:
        matrix = culens(folder, "gpus", subject, "--gpu", gpu)
        return {kernel["name"]: kernel["cells"][0]["support"] for kernel in matrix["kernels"]}

    folder.mkdir(parents=True, exist_ok=True)
    programs = []
    for index, build in enumerate(BUILDS):
        program = f"./program{index}"
        timed(["nvcc", SOURCE, "-o", program, *flags_of(build)], folder)
        culens(folder, "analyze", SOURCE, "--", *flags_of(build))
        programs.append({"file": program, "build": build, "source": column("latest"), "binary": column(program)})

    (target,) = culens(folder, "gpus", "--gpu", gpu)["gpus"]
    reports = [culens(folder, "analyze", SOURCE, "--arch", target["arch"])]
    timed([CULENS, "export", "reverse", "--what", "cubin", "--db", "culens.db", "-o", "reverse.cubin"], folder)
    reports.append(culens(folder, "inspect", "reverse.cubin"))
    figures = [kernel for report in reports for kernel in report["kernels"] if kernel["name"] == "reverse"]
    (folder / "expected.json").write_text(json.dumps({"programs": programs, "figures": figures}, indent=1))


def observe(folder: Path, program: str, kernel: int) -> str:
    def launch(**environment: str) -> str:
        env = {**os.environ, "CUDA_CACHE_DISABLE": "1", **environment}
        return subprocess.check_output([program, str(kernel)], cwd=folder, env=env, text=True).split()[0]

    error = launch()
    if error == "cudaSuccess":
        return "native" if launch(CUDA_DISABLE_PTX_JIT="1") == "cudaSuccess" else "jit"
    return {
        "cudaErrorNoKernelImageForDevice": "no-image",
        "cudaErrorSymbolNotFound": "no-image",  # After a device link.
        "cudaErrorLaunchFailure": "stub",
        "cudaErrorInvalidValue": "cannot-launch",
    }.get(error, error)


def verify_matrix(folder: Path, programs: list[Any]) -> list[bool]:
    agreed = []
    for program in programs:
        for index, kernel in enumerate(KERNELS):
            seen = observe(folder, program["file"], index)
            # A binary does not say how its kernels are launched.
            expected = [program["source"][kernel], *([program["binary"][kernel]] if kernel != "greedy" else [])]
            agreed += [cell == seen for cell in expected]
            print(f"{program['build']:<36}{kernel:<14}GPU: {seen:<16}culens: {', '.join(expected)}")
    return agreed


def verify_cubin(cubin: Path, figures: list[Any]) -> list[bool]:
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if code := getattr(driver, name)(*arguments):
            sys.exit(f"{name} failed with {code}")

    context, module, kernel, memory = (ctypes.c_void_p() for _ in range(4))
    data = (ctypes.c_int * 128)(*range(128))
    size = ctypes.c_size_t(ctypes.sizeof(data))
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoad", ctypes.byref(module), bytes(cubin))
    call("cuModuleGetFunction", ctypes.byref(kernel), module, b"reverse")
    call("cuMemAlloc_v2", ctypes.byref(memory), size)
    call("cuMemcpyHtoD_v2", memory, data, size)
    call("cuLaunchKernel", kernel, 1, 1, 1, 128, 1, 1, 0, None, ctypes.pointer(ctypes.pointer(memory)), None)
    call("cuMemcpyDtoH_v2", data, memory, size)
    agreed = [list(data) == list(reversed(range(128)))]
    print(f"the exported cubin reverses its input: {agreed[0]}")

    for figure, attribute in ATTRIBUTES.items():
        value = ctypes.c_int()
        call("cuFuncGetAttribute", ctypes.byref(value), attribute, kernel)
        expected = [result[figure] for result in figures]
        agreed += [stated == value.value for stated in expected]
        print(f"{figure:<14}driver: {value.value:<8}analyze and inspect: {expected}")
    return agreed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["prepare", "verify"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gpu", default="H100")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if arguments.step == "prepare":
        prepare(folder, arguments.gpu)
        return
    expected = json.loads((folder / "expected.json").read_text())
    cubin = verify_cubin(folder / "reverse.cubin", expected["figures"])
    matrix = verify_matrix(folder, expected["programs"])
    print(f"agreed: {sum(matrix)} of {len(matrix)} cells, {sum(cubin)} of {len(cubin)} checks of the cubin")
    sys.exit(0 if all(matrix + cubin) else 1)


if __name__ == "__main__":
    main()
