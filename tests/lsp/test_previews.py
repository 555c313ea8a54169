"""Previews come first, say what they are, and give way to the whole unit."""

from editing import compiled, start, write_commands
from harness import FILL, hungry, kernel


def states(figures):
    return {(kernel["family"], kernel["arch"]): kernel["freshness"] for kernel in figures["kernels"]}


def numbers(figures):
    return [
        {key: kernel[key] for key in ("id", "arch", "registers", "spill_stores")} for kernel in figures["kernels"]
    ]


def test_an_edit_is_previewed_replaced_and_undone(project):
    original = FILL + hungry(values=64)
    source = project.write("a.cu", original)
    options = {"architectures": ["sm_80", "sm_90"], "fallbackDelayMs": 3_600_000}
    with start(project, options) as client:
        client.open(source)
        client.settle()
        client.request("culens/code", {**client.at(source, "live[i]"), "what": "ptx", "arch": "sm_90"})

        client.substitute(source, "hungry(", "__launch_bounds__(1024) hungry(")
        first = states(client.figures(source))
        assert first.pop(("hungry", "sm_90")) == "preview" and set(first.values()) == {"stale"}
        preview = client.figures(source, lambda figures: figures["done"])
        assert [state for (family, _), state in states(preview).items() if family == "hungry"] == ["preview"] * 2
        assert "preview]" in client.diagnostics(source, "register-spill")[0]["message"]
        assert "preview" in client.hover(source, "hungry(") and "preview" not in client.hover(source, "fill(")
        assert client.all("$/progress") == []

        # Half-typed code falls back without a word, and leaves the last figures.
        client.substitute(source, "int steps", "int steps,")
        assert client.figures(source, lambda figures: figures["done"])["fallback"]
        assert {item["source"] for item in client.diagnostics(source)} == {"culens"}
        assert "stale]" in client.diagnostics(source, "register-spill")[0]["message"]
        client.substitute(source, "int steps,", "int steps")
        client.figures(source, lambda figures: figures["done"])

        whole = compiled(client, source)
        assert set(states(whole).values()) == {"current"} and numbers(whole) == numbers(preview)
        counts = client.settle()["previews"]
        assert counts["compared"] >= 2 and counts["disagreements"] == 0 and counts["fallbacks"] == 1

        client.notify("workspace/didChangeConfiguration", {"settings": {"culens": {"pauseMs": 10}}})
        client.replace(source, original)
        client.figures(source, lambda figures: figures["stage"] == "whole" and figures["done"])
        assert client.diagnostics(source, "register-spill") == []


TEMPLATE = """template <int N>
__global__ void stage(float* data) {
  __shared__ float row[N];
  row[threadIdx.x] = data[0];
  __syncthreads();
  data[threadIdx.x] = row[threadIdx.x ^ 1];
}
template <class T> __global__ void unused(T* data) { *data = 0; }
template <int N> struct Stager { void operator()(float* data) { stage<2 * N><<<1, N>>>(data); } };
using Chosen = Stager<32>;
void run(float* data) { Chosen()(data); }
"""


def test_a_tile_size_changed_in_an_alias_is_previewed_beside_the_old_one(project):
    source = project.write("a.cu", TEMPLATE)
    with start(project, {"architectures": ["sm_86"], "lineHover": False}) as client:
        client.open(source)
        client.settle()
        notes = [lens for lens in client.lenses(source) if "not instantiated" in lens["command"]["title"]]
        assert [lens["range"]["start"]["line"] for lens in notes] == [7]

        client.substitute(source, "Stager<32>", "Stager<64>")
        preview = client.figures(source, lambda figures: figures["done"])
        assert [(k["name"], k["shared_bytes"], k["freshness"]) for k in preview["kernels"]] == [
            ("stage<128>(float*)", 512, "preview")
        ]
        hover = client.hover(source, "stage(")
        assert "`<128>` takes the place of `<64>`" in hover and "256 B of shared memory" in hover
        assert numbers(compiled(client, source)) == numbers(preview)
        counts = client.settle()["previews"]
        assert (counts["compared"], counts["disagreements"]) == (1, 0)
        assert "`<128>` takes the place of `<64>`" in client.hover(source, "stage(")

        remedy = notes[0]["command"]["title"].partition("add ")[2].replace("…", "int")
        client.replace(source, TEMPLATE + remedy)
        assert "unused<int>(int*)" in [kernel["name"] for kernel in compiled(client, source)["kernels"]]


def test_relocatable_code_is_linked_with_the_other_units_of_the_last_run(project):
    project.write("heavy.cu", hungry(values=64).replace("__global__", "__device__"))
    caller = "__device__ void hungry(float*, int);\n__global__ void outer(float* p, int n) { hungry(p, n); }\n"
    source = project.write("outer.cu", caller)
    write_commands(project, {file: ["-rdc=true", "-arch=sm_86"] for file in ("heavy.cu", "outer.cu")})
    linked = kernel(project.json("analyze", "--device-only"), "outer")
    assert linked["registers"] > linked["unlinked_registers"]
    with start(project, {"lineHover": False}) as client:
        client.open(source, caller.replace("(p, n)", "(p, n + 1)"))
        (edited,) = compiled(client, source)["kernels"]
        assert (edited["registers"], edited["provisional"]) == (linked["registers"], False)
