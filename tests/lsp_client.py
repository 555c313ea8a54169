"""A client of the language server, for tests and benchmarks."""

import contextlib
import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any

CAPABILITIES: Json = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeLens": {},
        "publishDiagnostics": {"relatedInformation": True},
    },
    "workspace": {"applyEdit": True, "codeLens": {"refreshSupport": True}, "inlayHint": {"refreshSupport": True}},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}


class ResponseError(Exception):
    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code: int = error["code"]


@dataclass
class Received:
    message: Json
    at: float  # time.perf_counter()


def framed(message: Json) -> bytes:
    body = message if isinstance(message, bytes) else json.dumps(message, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    """Starts a server and, unless `options` is None, initializes it. Lines and columns start at 0.

    Every notification and request of the server is kept in `received`. `wait` looks at those that have come since
    the client last changed something, so it cannot take an old answer for a new one.
    """

    def __init__(
        self,
        command: Sequence[object],
        root: Path,
        options: Json = (),
        *,
        environment: Mapping[str, str] | None = None,
        capabilities: Json = CAPABILITIES,
        choose: Callable[[Json], Json] = lambda question: None,
        timeout: float = 300,
    ) -> None:
        self.process = subprocess.Popen(
            [str(word) for word in command],
            cwd=root,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.pid = self.process.pid
        self.choose = choose  # Answers window/showMessageRequest.
        self.timeout = timeout
        self.received: list[Received] = []
        self.responses: list[Json] = []
        self.texts: dict[Path, str] = {}
        self.versions: dict[Path, int] = {}
        self.published: dict[str, list[Json]] = {}
        self.encoding = "utf-16"
        self._since = 0
        self._last_id = 0
        self._ended = False
        self._changed = threading.Condition()
        self._writing = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        if options is not None:
            params = {
                "processId": os.getpid(),
                "rootUri": root.as_uri(),
                "capabilities": capabilities,
                "initializationOptions": {"notifyFigures": True, "notifyStatus": True, **dict(options)},
            }
            self.capabilities = self.request("initialize", params)["capabilities"]
            self.encoding = self.capabilities["positionEncoding"]
            self.notify("initialized", {})

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *failure: object) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(self.timeout)

    def _read(self) -> None:
        output = self.process.stdout
        assert output
        while header := output.readline():
            output.readline()
            self._take(json.loads(output.read(int(header.split(b":")[1]))))
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _take(self, message: Json) -> None:
        method = message.get("method")
        with self._changed:
            if method == "textDocument/publishDiagnostics":
                self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
            if method:
                self.received.append(Received(message, time.perf_counter()))
            else:
                self.responses.append(message)
            self._changed.notify_all()
        if method and "id" in message:
            result = self.choose(message["params"]) if method == "window/showMessageRequest" else None
            with contextlib.suppress(BrokenPipeError, ValueError):  # The server is on its way out.
                self.send({"id": message["id"], "result": result})

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        with self._writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def send(self, message: Json) -> None:
        self.write(framed({"jsonrpc": "2.0", **message}))

    def notify(self, method: str, params: Json = None) -> None:
        self.forget()
        self.send({"method": method, "params": params})

    def start_request(self, method: str, params: Json = None) -> int:
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, "params": params})
        return self._last_id

    def response(self, request: int | None) -> Json:
        response = self.until(lambda: next((r for r in self.responses if r["id"] == request), None))
        self.responses.remove(response)
        if "error" in response:
            raise ResponseError(response["error"])
        return response["result"]

    def request(self, method: str, params: Json = None) -> Json:
        return self.response(self.start_request(method, params))

    def until(self, look: Callable[[], Json]) -> Json:
        """The first thing other than None or False that `look` returns."""
        deadline = time.monotonic() + self.timeout
        with self._changed:
            while (found := look()) is None or found is False:
                if self._ended or not self._changed.wait(deadline - time.monotonic()):
                    last = "\n".join(json.dumps(item.message)[:600] for item in self.received[-8:])
                    raise TimeoutError(f"the server {'ended' if self._ended else 'is silent'} after:\n{last}")
            return found

    def forget(self) -> None:
        """From now on `wait` and `all` look only at what is still to come."""
        self._since = len(self.received)

    def all(self, method: str) -> list[Json]:
        return [r.message.get("params") for r in self.received[self._since :] if r.message["method"] == method]

    def wait(self, method: str, predicate: Callable[[Json], object] = lambda params: True) -> Json:
        """The parameters of the first such message."""
        return self.until(lambda: next((params for params in self.all(method) if predicate(params)), None))

    def figures(self, path: Path, predicate: Callable[[Json], object] = lambda figures: True) -> Json:
        """The first such `culens/figures` for the file's present version."""
        version = self.versions[path]
        return self.wait("culens/figures", lambda f: f["versions"].get(path.as_uri()) == version and predicate(f))

    def settle(self) -> Json:
        """Waits until the server has nothing left to do, and returns its status."""
        while (status := self.request("culens/status"))["busy"]:
            time.sleep(0.02)
        return status

    def open(self, path: Path, text: str | None = None, language: str = "cuda") -> None:
        self.texts[path] = path.read_bytes().decode("utf-8-sig", "replace") if text is None else text
        self.versions[path] = 1
        item = {"uri": path.as_uri(), "languageId": language, "version": 1, "text": self.texts[path]}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def _change(self, path: Path, text: str, change: Json) -> None:
        self.texts[path] = text
        self.versions[path] += 1
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def replace(self, path: Path, text: str) -> None:
        self._change(path, text, {"text": text})

    def splice(self, path: Path, start: int, end: int, text: str) -> None:
        """Replaces the characters between two offsets."""
        span = {"start": self.position(path, start), "end": self.position(path, end)}
        self._change(path, self.texts[path][:start] + text + self.texts[path][end:], {"range": span, "text": text})

    def edit(self, path: Path, line: int, column: int, text: str) -> None:
        """Inserts text. The column counts characters."""
        start = sum(len(earlier) + 1 for earlier in self.texts[path].split("\n")[:line]) + column
        self.splice(path, start, start, text)

    def substitute(self, path: Path, old: str, new: str) -> None:
        start = self.texts[path].index(old)
        self.splice(path, start, start + len(old), new)

    def apply(self, path: Path, edit: Json) -> None:
        """Applies a WorkspaceEdit whose edits are in order."""
        for change in reversed(edit["changes"][path.as_uri()]):
            self.splice(path, *self.offsets(path, change["range"]), change["newText"])

    def save(self, path: Path) -> None:
        """Only says so: the file is not written."""
        self.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

    def close(self, path: Path) -> None:
        del self.texts[path]
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def position(self, path: Path, offset: int) -> Json:
        *above, start = re.split("\r\n|\r|\n", self.texts[path][:offset])
        column = len(start.encode()) if self.encoding == "utf-8" else len(start.encode("utf-16-le")) // 2
        return {"line": len(above), "character": column}

    def offsets(self, path: Path, span: Json) -> tuple[int, int]:
        positions = [self.position(path, offset) for offset in range(len(self.texts[path]) + 1)]
        return positions.index(span["start"]), positions.index(span["end"])

    def text_of(self, path: Path, span: Json) -> str:
        return self.texts[path][slice(*self.offsets(path, span))]

    def at(self, path: Path, words: str) -> Json:
        """The parameters of a request about the first place where the words stand."""
        position = self.position(path, self.texts[path].index(words))
        return {"textDocument": {"uri": path.as_uri()}, "position": position}

    def hover(self, path: Path, words: str) -> str | None:
        answer = self.request("textDocument/hover", self.at(path, words))
        return str(answer["contents"]["value"]) if answer else None

    def lenses(self, path: Path) -> Json:
        return self.request("textDocument/codeLens", {"textDocument": {"uri": path.as_uri()}})

    def hints(self, path: Path) -> Json:
        span = {"start": self.position(path, 0), "end": self.position(path, len(self.texts[path]))}
        return self.request("textDocument/inlayHint", {"textDocument": {"uri": path.as_uri()}, "range": span})

    def actions(self, path: Path, span: Json) -> Json:
        params = {"textDocument": {"uri": path.as_uri()}, "range": span, "context": {"diagnostics": []}}
        return self.request("textDocument/codeAction", params)

    def command(self, name: str, *arguments: Json) -> Json:
        self.forget()
        return self.request("workspace/executeCommand", {"command": name, "arguments": arguments})

    def diagnostics(self, path: Path, code: str | None = None) -> list[Json]:
        """As last published."""
        return [item for item in self.published.get(path.as_uri(), []) if code in (None, item.get("code"))]

    def shut_down(self) -> int:
        """Returns the exit code."""
        self.request("shutdown")
        self.notify("exit")
        return self.process.wait(self.timeout)
