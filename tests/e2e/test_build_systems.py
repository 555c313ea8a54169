"""Compile databases as real generators write them, and as people save them."""

import json

import pytest
from harness import Project, kernel
from plain_figures import figures_in_log, figures_in_report

SOURCE = """#include "size.h"
__global__ void k(float* p) {
  __shared__ float s[SIZE * FACTOR]; s[threadIdx.x] = *p; __syncthreads(); *p = s[1];
}
"""
CMAKE = """cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_COMPILER_WORKS ON)
project(p CUDA)
add_library(p OBJECT k.cu)
set_target_properties(p PROPERTIES CUDA_ARCHITECTURES 86-real)
target_include_directories(p PRIVATE "in clude")
target_compile_definitions(p PRIVATE FACTOR=3 "NAME=\\"a b\\"")
"""
FLAGS = ["-Iin clude", "-DFACTOR=3", "-arch=sm_86"]


@pytest.fixture
def sources(project):
    project.write("k.cu", SOURCE)
    project.write("in clude/size.h", "#define SIZE 100\n")
    return project


def expect_the_flags_were_used(project, *words):
    report = project.json("analyze", "--device-only", *words)
    found = kernel(report, "k")
    assert (found["arch"], found["shared_bytes"], found["line"]) == ("sm_86", 1200, 2)
    assert len(report["units"]) == 1


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake(sources, generator):
    sources.write("CMakeLists.txt", CMAKE)
    sources.run(
        "cmake",
        "-B",
        "build",
        "-G",
        generator,
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        "-DCMAKE_CUDA_ABI_COMPILED=ON",
    )
    before = sorted((sources.root / "build").rglob("*"))
    expect_the_flags_were_used(sources)
    assert sorted((sources.root / "build").rglob("*")) == before


def test_bear(sources):
    sources.run("bear", "--", "nvcc", "-c", "k.cu", *FLAGS)
    expect_the_flags_were_used(sources, "-p", "compile_commands.json")


def test_meson(sources):
    library = (
        "shared_library('p', 'k.cu', include_directories: 'in clude', cuda_args: ['-DFACTOR=3', '-arch=sm_86'])"
    )
    sources.write("meson.build", f"project('p', 'cuda')\n{library}\n")
    sources.run("meson", "setup", "builddir", "--buildtype=release")
    expect_the_flags_were_used(sources, "-p", "builddir")


def test_files_as_people_save_them(project):
    folder = "dé jà 'vu' $HOME"
    saved = lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()  # noqa: E731
    project.write(f"{folder}/K.CU", saved(SOURCE) + b"// caf\xe9\r\n")
    project.write(f"{folder}/in clude/size.h", saved("#define SIZE 100\n"))
    project.write("culens.toml", saved('[analyze]\nflags = ["-DFACTOR=3"]\n'))
    entry = {
        "directory": str(project.root / folder),
        "file": "K.CU",
        "arguments": ["ccache", "nvcc", "-x", "cu", "-c", "K.CU", FLAGS[0], FLAGS[2]],
        "target": {"of": "another generator"},
    }
    project.write("compile_commands.json", saved(json.dumps([entry, entry], indent=1, ensure_ascii=False)))
    expect_the_flags_were_used(project)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[" * 100_000, "nests more than"),
        ("[{", "not valid JSON"),
        ("{}", "list of commands"),
        ('[{"file": "a"}]', "entry 1"),
        ("[]", "no command"),
    ],
    ids=range(5),
)
def test_a_bad_database_names_its_fault(project, content, cause):
    project.write("compile_commands.json", content)
    assert cause in project.refusal("analyze")


def test_init_writes_settings_that_work(sources):
    sources.write(
        "build/compile_commands.json",
        json.dumps([{"directory": "..", "file": "k.cu", "arguments": ["nvcc", "-c", "k.cu", *FLAGS]}]),
    )
    sources.culens("init")
    assert '\ncompile_commands = "build/compile_commands.json"' in (sources.root / "culens.toml").read_text()
    expect_the_flags_were_used(sources)
    assert "already" in sources.refusal("init")


def test_a_folder_with_only_a_ninja_file(sources):
    """As PyTorch's extension builder writes it, with its quotes."""
    sources.write(
        "extension/build.ninja",
        f"""ninja_required_version = 1.3
nvcc = nvcc
cuda_cflags = '-I{sources.root}/in clude' -DFACTOR=3 '-DTYPE="_gcc"' --compiler-options ''"'"'-fPIC'"'"'' $
  -gencode=arch=compute_86,code=sm_86 -c

rule cuda_compile
  depfile = $out.d
  deps = gcc
  command = $nvcc --generate-dependencies-with-compile --dependency-output $out.d $cuda_cflags -c $in -o $out
rule link
  command = c++ $in -shared -o $out

build k.cuda.o: cuda_compile {sources.root}/k.cu
build k.so: link k.cuda.o
default k.so
""",
    )
    expect_the_flags_were_used(sources, "-p", "extension")
    assert [file.name for file in (sources.root / "extension").iterdir()] == ["build.ninja"]
    sources.write("extension/build.ninja", "build")
    assert "build.ninja:1" in sources.refusal("analyze", "-p", "extension")


def test_a_wrapper_that_hands_unknown_flags_to_the_host_compiler(sources):
    """Kokkos's works so. It also compiles every C++ file as CUDA, and has a target of its own."""
    sources.script(
        "nvcc_wrapper",
        """arch=-arch=sm_75
while [ $# -gt 0 ]; do
  case $1 in
    -arch=*|-gencode=*) arch=$1 ;;
    --version) exit 1 ;;
    -o) own="$own $1 $2"; shift ;;
    -c|-D*|*.cpp) own="$own $1" ;;
    *) own="$own -Xcompiler $1" ;;
  esac
  shift
done
exec nvcc $arch -I 'in clude' -x cu $own""",
    )
    (sources.root / "k.cu").rename(sources.root / "k.cpp")
    entries = [
        {"directory": ".", "file": "k.cpp", "command": "./nvcc_wrapper -fPIC -DFACTOR=3 -c k.cpp -o k.o"},
        {"directory": ".", "file": "other.cpp", "command": "c++ -arch=sm_86 -c other.cpp"},
    ]
    sources.write("compile_commands.json", json.dumps(entries))
    expect_the_flags_were_used(sources, "--arch", "86")
    assert sources.json("report")["units"][0]["toolkit_version"].startswith("13.")
    assert "left out other.cpp" in sources.culens("analyze", "--device-only", "--arch", "86").stderr


def test_quotes_in_the_flag_variables_mean_what_they_do_to_nvcc(project: Project) -> None:
    macros = {"A": '"a b"', "C": "'c'", "D": r'"\"d  e\""', "E": r"e\,f"}
    kernels = (
        f"__global__ void k{name}(char* p) {{ __shared__ char s[sizeof(TEXT({name}))]; s[*p] = 1; p[1] = *s; }}\n"
        for name in macros
    )
    project.write("k.cu", "#define QUOTE(...) #__VA_ARGS__\n#define TEXT(name) QUOTE(name)\n" + "".join(kernels))
    flags = [f"-D{name}={value}" for name, value in macros.items()]
    variables = {"NVCC_PREPEND_FLAGS": " ".join(flags[:2]), "NVCC_APPEND_FLAGS": "  ".join(flags[2:])}
    plain = project.run("nvcc", "-cubin", "-Xptxas=-v", "k.cu", env=variables).stderr
    report = project.json("analyze", "k.cu", "--device-only", "--figures-only", env=variables)
    assert figures_in_report(report["kernels"]) == figures_in_log(plain)
    assert len({result["shared_bytes"] for result in report["kernels"]}) > 2


def test_lists_of_targets_as_cmake_and_pytorch_write_them(project):
    project.write("k.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }\n")
    for archs in ("80;86", "8.0 8.6+PTX", "80-real;86;"):
        assert [k["arch"] for k in project.json("analyze", "k.ptx", "--arch", archs)["kernels"]] == [
            "sm_80",
            "sm_86",
        ]
    assert "'nine' is no architecture" in project.refusal("analyze", "k.ptx", "--arch", "80;nine")
    project.write("k.ptx", "")
    assert "/k.ptx has no .target" in project.refusal("analyze", "k.ptx", "--arch", "80")
