from harness import CULENS, FILL, TOOLS, hungry, kernel, validate
from plain_figures import figures_in_log, figures_in_report

CMAKE = """cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_COMPILER_WORKS ON)
project(p CUDA)
add_library(p STATIC a.cu b.cu)
set_target_properties(p PROPERTIES CUDA_ARCHITECTURES 90)
"""
WARNED = "__global__ void warned() { int unused; }\n"


def device_code(project, file):
    listing = project.run(
        TOOLS / "test/bin/cuobjdump",
        "-sass",
        "-ptx",
        file,
        env={"NVDISASM_PATH": str(CULENS.parent.parent / "libexec/culens")},
    ).stdout
    return listing[listing.index("Fatbin") :]


def test_a_cmake_build_is_one_run(project):
    project.write("CMakeLists.txt", CMAKE)
    project.write("a.cu", hungry(bounds="__launch_bounds__(1024)"))
    project.write("b.cu", FILL)
    project.commit()
    project.run(
        "cmake",
        "-B",
        "build",
        "-G",
        "Ninja",
        "-DCMAKE_CUDA_ABI_COMPILED=ON",
        f"-DCMAKE_CUDA_COMPILER_LAUNCHER={CULENS};record",
    )
    assert "ptxas" not in project.run("cmake", "--build", "build", "-j", "2").stdout
    report = project.json("report")
    validate(report, "report")
    assert report["run"]["complete"] and len(project.json("runs")["runs"]) == 1
    plain = project.run("nvcc", "-arch=sm_90", "-Xptxas", "-v", "-c", "a.cu", "b.cu").stderr
    assert figures_in_report(report["kernels"]) == figures_in_log(plain)
    assert {"cicc", "ptxas", "host-compile"} <= {phase["phase"] for phase in report["phases"]}

    project.write("b.cu", FILL.replace("fill", "refill"))
    project.run("cmake", "--build", "build")
    later = project.json("report")
    assert later["run"]["id"] == 2 and {u["file"]: u["cached"] for u in later["units"]} == {
        "a.cu": True,
        "b.cu": False,
    }
    assert {k["family"] for k in later["kernels"]} == {"hungry", "refill"}


def test_the_build_sees_what_it_would_without(project):
    project.write("a.cu", FILL + WARNED + "void host() { fill<<<1, 96>>>(nullptr, 0); }\n")
    words = ("nvcc", "-arch=sm_80", "-MD", "-MF", "a.d", "-c", "a.cu", "-o", "a.o")

    def seen(result):
        return result.stdout, result.stderr, device_code(project, "a.o"), (project.root / "a.d").read_text()

    plain = seen(project.run(*words))
    assert (
        seen(project.culens("record", "--label", "mine", "--read-source", *words)) == plain
        and "unused" in plain[1]
    )
    assert kernel(project.json("report", "mine"), "fill")["occupancy"]["block"] == 96
    assert not list(project.temporary.iterdir())


def test_a_failed_compile_keeps_its_messages_and_code(project):
    project.write("a.cu", "mistake\n")
    plain = project.run("nvcc", "-c", "a.cu", code=None)
    assert project.culens("record", "nvcc", "-c", "a.cu", code=plain.returncode).stderr == plain.stderr
    assert project.json("report")["units"][0]["status"] == "failed"


def test_a_fault_of_culens_does_not_fail_the_build(project):
    project.write("a.cu", FILL)
    project.write("damaged.db", "no database at all, " * 100)
    assert "not recorded" in project.culens("record", "--db", "damaged.db", "nvcc", "-cubin", "a.cu").stderr
    assert (project.root / "a.cubin").exists()
    assert project.culens("record", "sh", "-c", "echo other; exit 7", code=7).stdout == "other\n"


def test_targets_compiled_side_by_side_keep_their_figures(project):
    project.write(
        "a.cu", "#if __CUDA_ARCH__ == 800\n" + hungry(values=200) + "#else\n" + hungry(values=8) + "#endif\n"
    )
    words = ("nvcc", "--threads=2", *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in (80, 90)), "-c", "a.cu")
    project.culens("record", *words)
    assert figures_in_report(project.json("report")["kernels"]) == figures_in_log(
        project.run(*words, "-Xptxas=-v").stderr
    )


def test_a_command_that_also_links_is_recorded(project):
    project.write("k.cu", FILL + "int main() {}\n")
    assert project.culens("record", "nvcc", "-arch=sm_90", "k.cu", "-o", "k").stderr == ""
    project.run("./k")
    assert kernel(project.json("report"), "fill")["registers"] > 0


def test_relocatable_code_is_known_however_it_is_asked_for(project):
    project.write("k.cu", FILL)
    project.write("flags", "-rdc=true")
    variable = {"NVCC_APPEND_FLAGS": "-optf flags"}
    assert project.culens("record", "nvcc", "-cubin", "k.cu", env=variable).stderr == ""
    assert kernel(project.json("report"), "fill")["provisional"]
