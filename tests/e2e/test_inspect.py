"""`culens inspect`, against ptxas, nvlink and cuobjdump on the same code."""

import json
import re
import resource
import shutil
import struct
import subprocess

import pytest
from harness import CULENS, NVCC_12, SANITIZED, TOOLS, hungry, kernel

CUOBJDUMP = TOOLS / "test/bin/cuobjdump"
KERNELS = """
__constant__ float table[100];
__device__ int counter[7];
__device__ __noinline__ float pick(float* data, int at) {
  float copy[64];
  for (int i = 0; i < 64; ++i) copy[i] = data[i];
  return copy[at] * table[at];
}
__global__ void __launch_bounds__(128) tile(float* data, int at) {
  __shared__ float shared[300];
  shared[threadIdx.x] = data[at];
  __syncthreads();
  asm volatile("bar.sync 2;");
  data[0] = shared[at] + pick(data, at) + counter[at];
}
__global__ void dynamic(float* data) { extern __shared__ float pool[]; data[0] = pool[3]; }
__global__ void guarded(int* data) { if (data[0] < 0) __trap(); data[1] = 1; }
__global__ void trapping(int* data) { __trap(); }
__global__ void idle() {}
""" + hungry("spilling", "__launch_bounds__(1024)", 64)
TEMPLATE = """
template <int N> __global__ void scale(float* data) { data[threadIdx.x] *= N; }
static __global__ void own(float* data) { for (int i = 0; i < OWN; ++i) data[i] += data[i + 64]; }
void LAUNCH(float* data) { scale<2><<<1, 32>>>(data); own<<<1, 32>>>(data); }
"""
ARCHS = {"13": ["sm_75", "sm_80", "sm_90", "sm_90a", "sm_100", "sm_120"], "12": ["sm_60", "sm_80", "sm_90a"]}


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    project.write("kernels.cu", KERNELS)
    project.write("template.cu", TEMPLATE)
    project.write("main.cpp", "int main() {}")
    project.run("nvcc", "-ptx", "-arch=compute_75", "kernels.cu", "-o", "13.ptx")
    project.run(NVCC_12, "-ptx", "-arch=compute_60", "kernels.cu", "-o", "12.ptx")
    targets = ["-gencode=arch=compute_80,code=[sm_80,compute_80]", "-gencode=arch=compute_90,code=sm_90"]
    for name, size in (("first", 1), ("second", 30)):
        flags = [f"-DOWN={size}", f"-DLAUNCH={name}", "-Xcompiler=-fPIC", *targets]
        project.run("nvcc", "-c", "template.cu", "-o", f"{name}.o", *flags)
    project.run("g++", "-c", "main.cpp")
    project.run("ar", "rc", "libboth.a", "first.o", "main.o", "second.o")
    project.run("nvcc", "-shared", "first.o", "second.o", "-o", "libboth.so", *targets)
    project.run("nvcc", "main.o", "first.o", "second.o", "-o", "program", *targets)
    project.run("nvcc", "-cubin", "-arch=sm_90", "13.ptx", "-o", "kernels.cubin")
    project.run("nvcc", "-fatbin", "-Xfatbin=-compress-all", "13.ptx", "-o", "zstd.fatbin", *targets)
    project.run(NVCC_12, "-fatbin", "-Xfatbin=-compress-all", "12.ptx", "-o", "lz4.fatbin", *targets)
    return project


def number(pattern, text):
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def figures(result):
    return [result[key] for key in ("registers", "stack_bytes", "shared_bytes", "barriers")]


@pytest.mark.parametrize(("toolkit", "arch"), [(name, arch) for name in ARCHS for arch in ARCHS[name]])
def test_a_cubin_has_the_figures_that_ptxas_printed(built, toolkit, arch):
    compiler = NVCC_12 if toolkit == "12" else "nvcc"
    log = built.run(compiler, "-cubin", f"-arch={arch}", "-Xptxas=-v", f"{toolkit}.ptx", "-o", "one.cubin").stderr
    patterns = (r"Used (\d+) reg", r"(\d+) bytes stack frame", r"(\d+) bytes smem", r"used (\d+) barriers")
    expected = {
        part.split("'")[0]: [number(pattern, part) for pattern in patterns]
        for part in log.split("Compiling entry function '")[1:]
    }
    report = built.json("inspect", "one.cubin")
    assert {k["mangled"]: figures(k) for k in report["kernels"]} == expected
    assert {k["arch"] for k in report["kernels"]} == {arch}
    assert kernel(report, "tile")["max_threads"] == kernel(report, "tile")["occupancy"]["block"] == 128
    (target,) = report["units"][0]["targets"]
    assert target["virtual_arch"] == ("compute_60" if toolkit == "12" else "compute_75")
    assert (target["global_bytes"], target["constant_bytes"], target["device_debug"]) == (28, 400, False)
    assert report["units"][0]["toolkit_version"].startswith(toolkit)

    assert number(r"([1-9]\d*) bytes spill stores", log) > 0
    assert {(k["spill_stores"], k["spill_loads"]) for k in report["kernels"]} == {(None, None)}
    stubs = {k["family"]: e["kind"] for k in report["kernels"] for e in k["evidence"]}
    assert stubs == ({} if arch == "sm_60" else {"trapping": "trap-only", "idle": "empty"})


def test_relocatable_code_is_provisional_and_linked_code_has_the_figures_of_nvlink(built):
    built.run("nvcc", "-cubin", "-rdc=true", "-arch=sm_90", "13.ptx", "-o", "relocatable.cubin")
    link = ["nvcc", "-dlink", "-cubin", "-arch=sm_90", "-Xnvlink=-v", "relocatable.cubin", "-o", "linked.cubin"]
    log = built.run(*link).stderr.split("_Z4tilePfi")[1]
    before = kernel(built.json("inspect", "relocatable.cubin"), "tile")
    report = built.json("inspect", "linked.cubin")
    after = kernel(report, "tile")
    assert (before["provisional"], after["provisional"]) == (True, False)
    assert figures(after) == [number(r"used (\d+) reg", log), number(r"(\d+) stack", log), 1200, 3]
    assert before["shared_bytes"] == 1200 and before["registers"] < after["registers"]
    assert [function["name"] for function in report["units"][0]["functions"]] == ["pick(float*, int)"]


@pytest.mark.parametrize("file", ["zstd.fatbin", "lz4.fatbin", "first.o", "libboth.a", "libboth.so", "program"])
def test_every_container_lists_what_cuobjdump_lists_with_no_toolkit(built, file):
    listing = built.run(CUOBJDUMP, "-res-usage", file).stdout
    expected = [
        (part.split()[0], name, int(registers), int(stack), int(constant))
        for part in listing.split("arch = ")[1:]
        for name, registers, stack, constant in re.findall(
            r"Function (\S+):\s+REG:(\d+) STACK:(\d+) .*CONSTANT\[0\]:(\d+)", part
        )
    ]
    report = built.json("inspect", file, env={"PATH": "/nowhere", "CUDA_HOME": "/nowhere"})
    keys = ("arch", "mangled", "registers", "stack_bytes", "constant_bytes")
    measured = [k for k in report["kernels"] if k["arch"].startswith("sm_")]
    assert sorted(tuple(k[key] for key in keys) for k in measured) == sorted(expected) != []
    assert built.json("report") == report


def test_both_kinds_of_compression_are_really_in_the_test(built):
    flags = [
        struct.unpack_from("<Q", (built.root / f"{kind}.fatbin").read_bytes(), 56)[0] for kind in ("lz4", "zstd")
    ]
    assert [flag & 0xF000 for flag in flags] == [0x2000, 0x8000]


@pytest.mark.parametrize("mode", ["none", "speed", "size"])
def test_every_compression_mode_and_suffix_is_read(built, mode):
    targets = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in ("90a", "100f")]
    built.write("empty.ptx", ".version 8.8\n.target sm_75\n.address_size 64\n.visible .entry empty() { ret; }\n")
    flags = [] if mode == "none" else ["-Xfatbin=-compress-all"]
    built.run("nvcc", "-fatbin", f"--compress-mode={mode}", *flags, *targets, "empty.ptx", "-o", "mode.fatbin")
    assert sorted(k["arch"] for k in built.json("inspect", "mode.fatbin")["kernels"]) == ["sm_100f", "sm_90a"]


def test_a_debug_build_is_a_finding(built):
    built.run("nvcc", "-cubin", "-G", "-DOWN=1", "-DLAUNCH=launch", "template.cu", "-o", "debug.cubin")
    assert [finding["rule"] for finding in built.json("inspect", "debug.cubin")["findings"]] == ["debug-build"]


def test_sizes_add_up_and_name_the_duplicates(built):
    kernels = built.json("inspect", "libboth.so")["kernels"]
    sizes = built.json("inspect", "libboth.so", "--sizes")["sizes"]
    by_arch = {row["arch"]: row["code_bytes"] for row in sizes["by_arch"]}
    assert by_arch.pop("compute_80") is None
    assert by_arch == {a: sum(k["code_bytes"] for k in kernels if k["arch"] == a) for a in ("sm_80", "sm_90")}
    for rows in (sizes["by_kernel"], sizes["by_family"]):
        assert sum(row["code_bytes"] for row in rows) == sum(by_arch.values())
    # The two kernels named `own` differ, and are no duplicates.
    copies = [k["code_bytes"] for k in kernels if k["family"] == "scale"]
    assert sizes["duplicates"] == [
        {"name": "scale<2>(float*)", "copies": 2, "extra_code_bytes": sum(copies) // 2, "units": ["libboth.so"]}
    ]
    assert len({k["id"] for k in kernels}) == 4
    assert "Duplicated: 1 kernel" in built.culens("inspect", "libboth.so").stdout

    packed = built.json("inspect", "zstd.fatbin", "--sizes")["sizes"]["by_arch"]
    assert sum(row["packed_bytes"] for row in packed) + 16 == (built.root / "zstd.fatbin").stat().st_size
    assert all(row["packed_bytes"] < row["image_bytes"] for row in packed)


def test_an_object_is_no_duplicate_of_the_library_that_was_linked_from_it(built, project):
    for name in ("first.o", "second.o", "libboth.so"):
        project.write(f"build/{name}", (built.root / name).read_bytes())
    result = project.culens("inspect", "build", "--sizes", "--format", "json")
    assert "left out 2 objects whose device code is in libboth.so" in result.stderr
    assert [row["copies"] for row in json.loads(result.stdout)["sizes"]["duplicates"]] == [2]
    (project.root / "build/libboth.so").unlink()
    assert [unit["file"] for unit in project.json("inspect", "build")["units"]] == [
        "build/first.o",
        "build/second.o",
    ]


def test_a_ptx_file_has_the_figures_of_ptxas_and_is_predicted_at_its_own_lines(built):
    log = built.run("nvcc", "-cubin", "-arch=sm_75", "-Xptxas=-v", "13.ptx", "-o", "one.cubin").stderr
    spilling = kernel(built.json("inspect", "13.ptx"), "spilling")
    assert spilling["spill_stores"] == number(r"([1-9]\d*) bytes spill stores", log) > 0
    (predicted,) = built.json("predict", "dynamic", "--binary", "13.ptx", "--block", "32")["kernels"]
    lines = (built.root / "13.ptx").read_text().splitlines()
    assert [lines[access["line"] - 1].split()[0] for access in predicted["accesses"]] == [
        "ld.shared.f32",
        "st.global.f32",
    ]

    built.write("future.ptx", ".version 99.0\n.target sm_75\n.entry idle() { ret; }\n")
    result = built.culens("inspect", "future.ptx")
    assert "idle" in result.stdout and "listed without figures; ptxas says" in result.stderr


def test_an_archives_members_are_units_even_with_one_name(built):
    built.run("ar", "qc", "twice.a", "first.o", "main.o", "first.o")
    units = built.json("inspect", "twice.a")["units"]
    assert [(unit["file"], unit["variant"]) for unit in units] == [
        ("twice.a", "first.o"),
        ("twice.a", "first.o #2"),
    ]


def test_kept_code_is_exported_as_it_was(built):
    built.culens("inspect", "kernels.cubin")
    assert "--keep-code" in built.refusal("export", "tile", "--what", "cubin", "-o", "out.cubin")
    built.culens("inspect", "zstd.fatbin", "--keep-code")
    built.culens("export", "tile", "--what", "cubin", "--arch", "sm_90", "-o", "out.cubin")
    built.run(CUOBJDUMP, "-xelf", "sm_90", "zstd.fatbin")
    (extracted,) = built.root.glob("zstd.*sm_90.cubin")
    assert (built.root / "out.cubin").read_bytes() == extracted.read_bytes()


def test_a_folder_gives_each_binary_once_and_a_damaged_one_fails(built, project):
    folder = project.root / "lib dir é"
    project.write(folder / "notes.txt", "no binary")
    for name, copy in (("libboth.so", "libboth.so.1"), ("main.o", "main.o"), ("kernels.cubin", "deep/K.CUBIN")):
        project.write(folder / copy, (built.root / name).read_bytes())
    project.write(folder / ".cache/hidden.o", (built.root / "first.o").read_bytes())
    (folder / "libboth.so").symlink_to("libboth.so.1")
    (folder / "loop").symlink_to(".")
    names = ["lib dir é/deep/K.CUBIN", "lib dir é/libboth.so.1"]
    assert [unit["file"] for unit in project.json("inspect", folder.name)["units"]] == names

    project.write(folder / "torn.o", (built.root / "first.o").read_bytes()[:3000])
    assert "torn.o: it is cut short" in project.culens("inspect", folder.name, code=2).stderr
    assert [unit["status"] for unit in project.json("report")["units"]] == ["ok", "ok", "failed"]
    shutil.rmtree(folder)
    project.write(folder / "notes.txt", "no binary")
    assert "holds CUDA device code" in project.refusal("inspect", folder.name)


@pytest.mark.parametrize("file", ["kernels.cubin", "zstd.fatbin", "first.o", "libboth.a", "libboth.so"])
def test_a_file_that_is_cut_short_is_refused_and_not_recorded(built, project, file):
    whole = (built.root / file).read_bytes()
    for size in (12, 100, len(whole) // 2, len(whole) - 9):
        project.write("torn", whole[:size])
        assert "cannot inspect torn: it is cut short" in project.refusal("inspect", built.root / "first.o", "torn")
    assert not (project.root / ".culens").exists()


def test_foreign_files_are_refused_with_the_cause(built, project):
    project.run("ar", "rcT", "thin.a", built.root / "first.o")
    project.write("empty.so", "")
    project.write("kernel.cu", KERNELS)
    project.write("windows.dll", b"MZ\x90\0" + bytes(200))
    for file, cause in {
        "thin.a": "thin archive",
        "empty.so": "it is empty",
        "kernel.cu": "no cubin, fatbin or archive",
        "windows.dll": "for 64-bit Linux",
        "missing.so": "no such file",
        built.root / "main.o": "holds no CUDA device code",
    }.items():
        assert cause in project.refusal("inspect", file)


@pytest.mark.parametrize("file", ["zstd.fatbin", "lz4.fatbin"])
def test_an_image_that_lies_about_its_size_is_refused_under_a_memory_cap(built, project, file):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))

    fatbin = bytearray((built.root / file).read_bytes())
    (size,) = struct.unpack_from("<Q", fatbin, 72)
    for claim, cause in ((2**30 + 1, "limit of 1.0 GiB"), (2**64 - 1, "limit"), (size + 1, "does not decompress")):
        struct.pack_into("<Q", fatbin, 72, claim)
        path = project.write("liar.fatbin", bytes(fatbin))
        result = subprocess.run(
            [CULENS, "inspect", path], cwd=project.root, capture_output=True, preexec_fn=None if SANITIZED else cap
        )
        assert result.returncode == 2 and cause in result.stderr.decode() and b"of fatbin 1" in result.stderr


def test_a_symbol_that_would_overwhelm_the_demangler_stays_as_it_is(project):
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    doubling = "_Z1f1aIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
    deep = ["_Z1f" + "P" * depth + "i" for depth in (16_000, 400_000)]
    entries = "".join(f".entry {symbol}() {{ ret; }}\n" for symbol in (doubling, *deep))
    project.write("names.ptx", f".version 8.0\n.target sm_80\n{entries}")
    names = [row["name"] for row in project.json("gpus", "names.ptx")["kernels"]]
    assert names == [doubling, f"f(int{'*' * 16_000})", deep[1]]
