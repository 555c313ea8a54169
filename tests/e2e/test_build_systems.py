"""Compile databases as real generators write them, and as people save them."""

import json

import pytest
from harness import kernel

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
