"""Uses the dashboard in Chromium, on one project with an eventful history. The tests are in `browser/`."""

import shutil
from pathlib import Path

from harness import CULENS, hungry
from serving import Server

HERE = Path(__file__).parent
BOUNDS = "__launch_bounds__(1024)"
# The kernel lies far down in its file, where a code pane has to scroll to it.
PREAMBLE = "// A line of a long licence.\n" * 120
CALLER = hungry("callee").replace("__global__", "__device__ __noinline__") + (
    f"__global__ void {BOUNDS} caller(float* data, int steps) {{ callee(data, steps); }}\n"
)
DOUBLES = "".join(f"__global__ void halve_{at}(float* data) {{ *data = *data * 0.3 + 1; }}\n" for at in range(24))


def make_history(project):
    """The runs that `browser/runs.js` names."""

    def analyze(*words, code=0):
        project.culens("analyze", *(words or ("src", "--arch", "sm_80,sm_90")), "--device-only", code=code)

    def edit(name, old, new):
        project.write(name, (project.root / name).read_text().replace(old, new))

    shutil.copytree(HERE / "workshop", project.root / "src")
    project.write("src/hungry.cu", PREAMBLE + hungry())
    project.write("src/caller.cu", CALLER)
    project.commit("Add kernels")
    analyze()  # 1

    project.write("src/hungry.cu", PREAMBLE + hungry(bounds=BOUNDS))
    project.write("src/doubles.cu", DOUBLES)
    edit("src/scores.cu", "= 256", "= 512")
    edit("src/memory.cu", "[33]", "[32]")
    project.commit("Make it all worse")
    analyze()  # 2

    broken = [project.write(f"src/broken_{at}.cu", f"#error broken file {at}\n") for at in range(6)]
    edit("src/scores.cu", "constexpr", "#error broken scores\nconstexpr")
    analyze(code=1)  # 3
    for file in broken:
        file.unlink()
    project.run("git", "checkout", ".")
    project.write("src/more.cu", hungry("more", BOUNDS))
    project.run("git", "add", "src")
    analyze()  # 4: mended, with a new spill
    project.commit("Add a spill")
    analyze()  # 5: the same, committed

    edit("src/scores.cu", "= 512", "= 256")
    analyze()  # 6: an experiment
    project.run("git", "checkout", ".")
    analyze()  # 7: without it
    (project.root / "src/more.cu").unlink()
    analyze()  # 8: another edit
    analyze("src/scores.cu", "--arch", "sm_80,sm_90")  # 9: one file
    analyze("src", "--arch", "sm_90")  # 10: one target


def test_as_a_user(shared_project):
    make_history(shared_project)
    with Server(shared_project) as server:
        settings = {"DASHBOARD": server.printed, "CULENS": str(CULENS)}
        shared_project.run("node", "--test-reporter=spec", HERE / "browser/workshop.js", env=settings, timeout=700)
