"""Runs `culens serve` on a free port, and asks it."""

import http.client
import json
import socket
import subprocess
from urllib.parse import urlencode, urlsplit

from harness import CULENS


class Server:
    def __init__(self, project, *words, env=None, program=CULENS):
        self.process = subprocess.Popen(
            [program, "serve", "--port", "0", *words],
            cwd=project.root,
            env={**project.environment, **(env or {})},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.printed = self.process.stdout.readline().strip()
        self.port = urlsplit(self.printed).port
        assert self.port, "it printed no address"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(timeout=10) == 0
        self.process.stdout.close()

    def request(self, target, headers=None, method="GET", body=None):
        """The response, with its `body` read."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, target, body, headers or {})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def get(self, route, status=200, **parameters):
        response = self.request(f"/api/v1/{route}?{urlencode(parameters)}")
        assert response.status == status, response.body
        return json.loads(response.body)

    def refusal(self, route, status, **parameters):
        error = self.get(route, status, **parameters)["error"]
        assert error["status"] == status
        return error["message"]

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=20)

    def exchange(self, data):
        """All that comes back for these bytes, until the server closes the connection."""
        with self.connect() as connection:
            connection.sendall(data)
            return b"".join(iter(lambda: connection.recv(65536), b""))
