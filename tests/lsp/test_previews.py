"""Previews come first, say what they are, and give way to the whole unit."""

from editing import compiled, start
from harness import FILL, hungry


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
