"""Finding a file's command, and following what changes on disk."""

import http.client
from urllib.parse import parse_qs, urlsplit

from editing import compiled, start, write_commands
from harness import FILL

SIZED = """__global__ void sized(int* out) {
  __shared__ int a[SIZE];
  a[*out] = 1;
  __syncthreads();
  *out = a[1];
}
"""


def next_shared_bytes(client, path):
    figures = client.figures(path, lambda figures: figures["stage"] == "whole" and figures["done"])
    client.forget()
    (kernel,) = figures["kernels"]
    return kernel["arch"], kernel["shared_bytes"]


def test_a_lone_file_that_was_never_saved_needs_nothing(project):
    """The client has no Markdown and no lenses, and counts bytes."""
    source, header = project.root / "new.cu", project.root / "new.h"
    capabilities = {"general": {"positionEncodings": ["utf-8", "utf-16"]}}
    with start(project, words=(), capabilities=capabilities) as client:
        client.open(header, "#define THREADS 48\n", "cpp")
        client.open(source, f'#include "new.h"\n/* é😀 */ {FILL}void run() {{ fill<<<1, THREADS>>>(0, 0); }}\n')
        compiled(client, source)
        assert client.encoding == "utf-8"
        (finding,) = client.diagnostics(source)
        assert finding["code"] == "partial-warp" and "48 threads" in finding["message"]
        answer = client.request("textDocument/hover", client.at(source, "fill("))
        assert client.text_of(source, answer["range"]) == "fill"
        assert answer["contents"]["kind"] == "plaintext" and not set("|*`") & set(answer["contents"]["value"])
        assert "regs" in client.hints(source)[0]["label"]
    assert not list(project.root.iterdir())


def test_it_follows_the_commands_the_settings_and_closed_headers(project):
    source = project.write("src/a.cu", '#include "size.h"\n' + SIZED)
    project.write("src/size.h", "#define SIZE (FACTOR * 10)\n")
    write_commands(project, {"src/a.cu": ["-DFACTOR=1", "-arch=sm_80"]})
    with start(project, {"previews": False}) as client:
        client.open(source)
        assert next_shared_bytes(client, source) == ("sm_80", 40)
        write_commands(project, {"src/a.cu": ["-DFACTOR=2", "-arch=sm_80"]})
        assert next_shared_bytes(client, source) == ("sm_80", 80)
        project.write("src/size.h", "#define SIZE (FACTOR * 20)\n")
        assert next_shared_bytes(client, source) == ("sm_80", 160)
        project.write("culens.toml", '[analyze]\narch = ["sm_90"]\n')
        assert next_shared_bytes(client, source) == ("sm_90", 160)


def test_a_header_and_a_new_file_borrow_a_command(project):
    project.write("src/unrelated.cu", FILL)
    project.write("src/deep/user.cu", '#include "between.h"\n')
    project.write("include/between.h", '#include "../linked/sized.cuh"\n')
    header = project.write("kernels/sized.cuh", SIZED)
    (project.root / "linked").symlink_to("kernels")
    write_commands(project, {"src/unrelated.cu": ["-DSIZE=5"], "src/deep/user.cu": ["-DSIZE=7", "-Iinclude"]})
    with start(project) as client:
        client.open(header, SIZED.replace("SIZE", "2 * SIZE"))
        assert next_shared_bytes(client, header)[1] == 56
        client.close(header)
        source = project.write("src/deep/new.cu", SIZED)
        client.open(source)
        assert next_shared_bytes(client, source)[1] == 28


def test_a_compiler_that_cannot_see_unsaved_text_is_not_believed(project):
    source = project.write("a.cu", FILL)
    compiler = project.write("bin/gcc", '#!/bin/sh\nunset LD_PRELOAD\nexec gcc "$@"\n')
    compiler.chmod(0o755)
    write_commands(project, {"a.cu": ["-ccbin", str(compiler)]})
    with start(project) as client:
        client.open(source, FILL.replace("fill", "other"))
        assert compiled(client, source)["kernels"] == []
        assert (
            "cannot be shown the unsaved text of a.cu"
            in client.diagnostics(source, "cannot-analyze")[0]["message"]
        )


def test_a_header_that_nothing_includes_is_compiled_alone(project):
    header = project.write("a.cuh", "#pragma once\nconstexpr int unused = 1;\n" + FILL)
    with start(project) as client:
        client.open(header)
        assert [kernel["family"] for kernel in compiled(client, header)["kernels"]] == ["fill"]
        assert client.diagnostics(header) == []


def test_the_dashboard_that_an_editor_starts_keeps_the_users_token(project):
    source = project.write("a.cu", FILL)
    project.culens("analyze", source, "--device-only")
    project.environment["CULENS_TOKEN"] = token = "a-token-of-enough-length"
    with start(project) as client:
        client.open(source)
        client.settle()
        client.command("culens.openDashboard", {"uri": source.as_uri(), "line": 0})
        address = urlsplit(client.wait("window/showDocument")["uri"])
        assert parse_qs(address.query)["token"] == [token]
        connection = http.client.HTTPConnection(address.netloc)
        connection.request("GET", "/api/v1/status")
        assert connection.getresponse().status == 401
        assert client.shut_down() == 0
