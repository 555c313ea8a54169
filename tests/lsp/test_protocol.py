"""The life of a connection, and trust. Nothing here needs a real compile to end."""

import signal
import subprocess
from pathlib import Path

import pytest
from editing import descendants, read, start, write_commands
from harness import FILL, eventually
from lsp_client import CAPABILITIES, ResponseError, framed


def error_code(call, *arguments):
    with pytest.raises(ResponseError) as failure:
        call(*arguments)
    return failure.value.code


def start_endless_compile(project, client):
    """Returns the source and the processes of its compile."""
    source = project.write("a.cu", FILL)
    write_commands(project, {"a.cu": []}, compiler=project.script("nvcc", "sleep 600"))
    client.open(source)
    eventually(lambda: any(read(Path(f"/proc/{pid}/comm")) == "sleep\n" for pid in descendants(client.pid)))
    return source, descendants(client.pid)


def are_gone(processes):
    return all(read(Path(f"/proc/{pid}/stat")).rpartition(") ")[2][:1] in ("", "Z") for pid in processes)


def test_requests_before_and_after_its_life_are_refused(project):
    with start(project, None) as client:
        client.open(project.write("a.cu", FILL))
        assert error_code(client.request, "textDocument/hover", {}) == -32002
        assert error_code(client.request, "initialize", {}) == -32602
        answer = client.request("initialize", {"capabilities": {}, "processId": None, "rootUri": None})
        assert answer["capabilities"]["positionEncoding"] == "utf-16"
        assert not {"completionProvider", "definitionProvider"} & set(answer["capabilities"])
        assert error_code(client.request, "initialize", {"capabilities": {}}) == -32600
        assert client.request("shutdown") is None
        assert error_code(client.request, "culens/status") == -32600
        client.notify("exit")
        assert client.process.wait(60) == 0
        assert client.received == []


def test_it_answers_bad_messages_and_goes_on(project):
    with start(project) as client:
        for message, code in [
            (framed(b"{nonsense"), -32700),
            (framed(b"[" * 100_000), -32700),
            (framed([1, 2]), -32600),
            (b"Content-Length: two\r\n\r\n{}", -32700),
        ]:
            client.write(message)
            assert error_code(client.response, None) == code
        assert error_code(client.request, "textDocument/rename", {}) == -32601
        assert error_code(client.request, "$/unknown") == -32601
        place = {"textDocument": {"uri": "file:///closed.cu"}, "position": {"line": 1, "character": 0}}
        assert error_code(client.request, "textDocument/hover", {**place, "position": {"line": -1}}) == -32602
        assert error_code(client.command, "culens.unknown") == -32602
        assert error_code(client.command, "culens.showSass") == -32803
        for method in ("$/unknown", "textDocument/didOpen", "textDocument/didChange", "$/cancelRequest"):
            client.notify(method, 7)
        client.send({"id": 999, "result": 1})
        assert client.request("textDocument/hover", place) is None
        client.notify("workspace/didChangeConfiguration", {"settings": {"culens": {"pauseMs": "soon"}}})
        assert "pauseMs is ignored" in client.wait("window/showMessage")["message"]
        assert client.responses == []
        assert client.shut_down() == 0


def test_a_waiting_request_can_be_cancelled(project):
    source = project.write("a.cu", FILL)
    item = {"uri": source.as_uri(), "languageId": "cuda", "version": 1, "text": FILL}
    messages = [
        {"method": "textDocument/didOpen", "params": {"textDocument": item}},
        {"id": "x", "method": "textDocument/codeLens", "params": {"textDocument": item}},
        {"method": "$/cancelRequest", "params": {"id": "x"}},
    ]
    with start(project) as client:
        # In one piece, so that the history cannot have been read in between.
        client.write(b"".join(framed({"jsonrpc": "2.0", **message}) for message in messages))
        assert error_code(client.response, "x") == -32800
        assert client.shut_down() == 0 and client.responses == []


@pytest.mark.parametrize("ending", ["shutdown", "exit", "closed input", "SIGTERM", "SIGKILL"])
def test_no_compiler_outlives_the_server(project, ending):
    with start(project) as client:
        source, processes = start_endless_compile(project, client)
        assert client.hover(source, "fill") is None and client.lenses(source) == []
        if ending == "shutdown":
            client.shut_down()
        elif ending == "exit":
            client.notify("exit")
        elif ending == "closed input":
            client.process.stdin.close()
        else:
            client.process.send_signal(getattr(signal, ending))
        codes = {"shutdown": 0, "SIGTERM": -signal.SIGTERM, "SIGKILL": -signal.SIGKILL}
        assert client.process.wait(60) == codes.get(ending, 1)
    if ending == "SIGKILL":
        eventually(lambda: are_gone(processes))
        subprocess.run(["rm", "-r", *project.temporary.glob("culens-*")], check=True)
    assert are_gone(processes)


def test_it_ends_when_the_editors_process_is_gone(project):
    with subprocess.Popen(["sleep", "600"]) as editor, start(project, None) as client:
        client.request("initialize", {"capabilities": CAPABILITIES, "processId": editor.pid})
        _, processes = start_endless_compile(project, client)
        editor.kill()
        editor.wait()
        assert client.process.wait(60) == 1 and are_gone(processes)


def test_a_newer_edit_kills_the_compile(project):
    with start(project, {"fallbackDelayMs": 3_600_000}) as client:
        source, processes = start_endless_compile(project, client)
        client.edit(source, 0, 0, "\n")
        eventually(lambda: are_gone(processes))


class Witness:
    """A project whose compiler leaves a mark if it is ever started."""

    def __init__(self, project, through="commands"):
        self.mark = project.root / "ran"
        self.source = project.write("a.cu", FILL)
        compiler = project.script("nvcc", f"touch '{self.mark}'; exit 1")
        if through == "commands":
            write_commands(project, {"a.cu": []}, compiler=compiler)
        else:
            project.write("culens.toml", '[analyze]\ncompiler = "./nvcc"\n')
        self.project = project

    def visit(self, options=(), answer=None):
        """Whether the user was asked, and whether the compiler ran."""
        self.mark.unlink(missing_ok=True)
        with start(
            self.project, options, words=(), choose=lambda question: answer and {"title": answer}
        ) as client:
            client.open(self.source)
            client.settle()
            state = client.settle()["state"]
            asked = len(client.all("window/showMessageRequest"))
            assert (
                (state == "untrusted") == bool(client.diagnostics(self.source, "untrusted")) != self.mark.exists()
            )
            return asked, self.mark.exists()


@pytest.mark.parametrize("through", ["commands", "settings"])
def test_trust_is_asked_for_once_and_kept_outside_the_project(project, through):
    witness = Witness(project, through)
    files = set(project.root.rglob("*"))
    assert witness.visit() == (1, False)
    assert witness.visit(answer="Trust") == (1, True)
    assert witness.visit() == (0, True)
    assert witness.visit({"trusted": False}) == (0, False)
    assert set(project.root.rglob("*")) == files


def test_a_refusal_is_kept_too_and_the_editors_trust_counts(project):
    witness = Witness(project)
    assert witness.visit(answer="Do not trust") == (1, False)
    assert witness.visit() == (0, False)
    assert witness.visit({"trusted": True}) == (0, True)


def test_the_editors_trust_does_not_reach_above_its_workspace(project):
    witness = Witness(project)
    source = project.write("inner/b.cu", FILL)
    with start(project, {"trusted": True}, words=(), root=source.parent) as client:
        client.open(source)
        client.wait("window/showMessageRequest")
        client.notify("workspace/didChangeConfiguration", {"settings": {"culens": {"trusted": True}}})
        assert client.settle()["state"] == "untrusted" and not witness.mark.exists()


def test_a_broken_configuration_is_shown_until_it_is_mended(project):
    source = Witness(project).source
    for name, text, cause in [
        ("culens.toml", "jobs = 'many'", "culens.toml:1"),
        ("build/compile_commands.json", "[{", "not valid JSON"),
    ]:
        project.write("culens.toml", "")
        project.write(name, text)
        with start(project) as client:
            client.open(source)
            assert (
                cause in client.until(lambda: client.diagnostics(source, "cannot-analyze") or None)[0]["message"]
            )
            Witness(project)
            project.write("culens.toml", "")
            client.until(lambda: not client.diagnostics(source, "cannot-analyze"))


def test_a_code_action_grants_trust_where_no_question_is_shown(project):
    witness = Witness(project)
    with start(project, words=()) as client:
        client.open(witness.source)
        client.settle()
        (action,) = client.actions(witness.source, client.diagnostics(witness.source, "untrusted")[0]["range"])
        client.command(action["command"]["command"], *action["command"]["arguments"])
        client.settle()
    assert witness.mark.exists()
