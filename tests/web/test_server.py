"""HTTP, access and limits. Nothing here needs a compile."""

import gzip
import re
import signal
from urllib.parse import parse_qs, urlsplit

import pytest
from serving import Server

STATUS = b"GET /api/v1/status HTTP/1.1\r\nHost: localhost\r\n"
LAST = b"Connection: close\r\n\r\n"


@pytest.fixture(scope="module")
def server(shared_project):
    with Server(shared_project) as started:
        yield started


def assets_of(server):
    return re.findall(r'"(/assets/[^"]+)"', server.request("/").body.decode())


def test_without_a_database_it_waits_and_writes_nothing(server, shared_project):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", server.printed)
    assert server.get("status")["runs"] == 0
    assert server.get("runs")["items"] == []
    assert "culens analyze" in server.refusal("runs/latest/kernels", 404)
    assert server.get("kernels/0123/history", 404)
    assert list(shared_project.root.iterdir()) == []


@pytest.mark.parametrize("path", ["/", "/kernels", "/kernels/0123abcd", "/build", "/compare?base=1", "/history/"])
def test_every_page_has_a_strict_policy(server, path):
    response = server.request(path)
    policy = response.getheader("Content-Security-Policy")
    assert response.status == 200 and response.getheader("Content-Type").startswith("text/html")
    assert "default-src 'none'" in policy and "script-src 'self';" in policy and "unsafe" not in policy
    (nonce,) = re.findall(r"'nonce-(\w+)'", policy)
    assert nonce.encode() in response.body and nonce.encode() not in server.request(path).body


def test_assets_are_embedded_compressed_and_cached(server):
    assert sorted(asset.rsplit(".", 1)[1] for asset in assets_of(server)) == ["css", "js", "svg"]
    script = next(asset for asset in assets_of(server) if asset.endswith(".js"))
    plain = server.request(script)
    packed = server.request(script, {"Accept-Encoding": "br, GZIP;q=0.5"})
    assert packed.getheader("Content-Encoding") == "gzip" and len(packed.body) < len(plain.body) / 2
    assert gzip.decompress(packed.body) == plain.body
    assert server.request(script, {"Accept-Encoding": "gzip;q=0"}).body == plain.body
    assert "immutable" in plain.getheader("Cache-Control")
    licenses = server.request("/assets/licenses.txt").body
    assert b"==== echarts" in licenses and b"==== @fontsource-variable/inter" in licenses


def test_an_unchanged_answer_is_not_sent_again(server):
    tag = server.request("/api/v1/status").getheader("ETag")
    again = server.request("/api/v1/status", {"If-None-Match": f'"other", {tag}'})
    assert (again.status, again.body, again.getheader("ETag")) == (304, b"", tag)
    assert server.request("/api/v1/runs", {"If-None-Match": tag}).status == 200


def test_head_and_pipelined_requests(server):
    answers = server.exchange(STATUS.replace(b"GET", b"HEAD") + b"\r\n" + STATUS + LAST)
    assert answers.count(b"HTTP/1.1 200 OK") == 2 and answers.count(b"culens_version") == 1
    assert len(set(re.findall(rb"Content-Length: (\d+)", answers))) == 1


def test_no_file_is_served_by_its_path(project):
    project.write("notes.txt", "private")
    with Server(project) as server:
        for path in ("/notes.txt", "/assets/notes.txt", "/assets/../notes.txt", "/assets/..%2Fnotes.txt"):
            response = server.request(path)
            assert response.status == 404 and b"private" not in response.body


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "OPTIONS"])
def test_it_is_read_only(server, method):
    response = server.request("/api/v1/runs", method=method)
    assert (response.status, response.getheader("Allow")) == (405, "GET, HEAD")


@pytest.mark.parametrize(
    ("target", "status", "cause"),
    [
        ("/api/v1/runs?limit=1001", 400, "limit has to be a whole number from 0 to 1000"),
        ("/api/v1/runs?offset=-1", 400, "offset"),
        ("/api/v1/runs?limt=5", 400, "no parameter 'limt'; it takes branch, offset, limit"),
        ("/api/v1/runs?limit=1&limit=2", 400, "given twice"),
        ("/api/v1/runs?branch=100%", 400, "%25"),
        ("/api/v1/runs?branch=%00", 400, "no escape"),
        ("/api/v1/occupancy?arch=sm_90", 400, "needs arch, block and registers"),
        ("/api/v1/occupancy?arch=hopper&block=32&registers=32", 400, "no architecture"),
        ("/api/v1/occupancy?arch=compute_90&block=32&registers=32", 400, "not known"),
        ("/api/v2/runs", 404, "no such route"),
        ("/api", 404, "no such route"),
    ],
)
def test_a_faulty_request_is_told_the_cause(server, target, status, cause):
    response = server.request(target)
    assert response.status == status and cause in response.body.decode()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LocalHost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "other.invalid"}, 403),
        ({"Host": "localhost.other.invalid"}, 403),
        ({"Host": "127.0.0.1.other.invalid"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": ""}, 400),
    ],
)
def test_host_and_origin_are_checked(server, headers, status):
    assert [server.request(path, headers).status for path in ("/", "/api/v1/status")] == [status, status]


def test_another_name_can_be_allowed(project):
    with Server(project, "--allow-host", "Proxy.invalid") as server:
        assert server.request("/", {"Host": "proxy.invalid", "Origin": "https://proxy.invalid"}).status == 200
        assert server.request("/", {"Host": "other.invalid"}).status == 403


def test_any_other_address_requires_the_token(project):
    with Server(project, "--host", "0.0.0.0") as server:
        (token,) = parse_qs(urlsplit(server.printed).query)["token"]
        for path in ("/", "/api/v1/status", "/assets/licenses.txt", "/?token=wrong"):
            assert server.request(path).status == 401
        assert server.request("/api/v1/status", {"Authorization": f"Bearer {token[:-1]}"}).status == 401
        assert server.request("/api/v1/status", {"Authorization": f"bearer {token}"}).status == 200

        entry = server.request(f"//kernels?search=a%26b&token={token}&view=heat")
        assert (entry.status, entry.getheader("Location")) == (303, "/kernels?search=a%26b&view=heat")
        cookie = entry.getheader("Set-Cookie")
        assert "HttpOnly" in cookie
        assert server.request("/api/v1/status", {"Cookie": f"a=b; {cookie.split(';')[0]}"}).status == 200


def test_a_chosen_token_holds_on_loopback_too(project):
    with Server(project, env={"CULENS_TOKEN": "a-token-of-my-own-choice"}) as server:
        assert server.get("status", 401) and server.get("status", token="a-token-of-my-own-choice")
    assert "at least 16 characters" in project.refusal("serve", "--port", "0", env={"CULENS_TOKEN": "short"})


def test_sizes_are_limited(server):
    assert server.request("/", {"Filler": "x" * 15_000}).status == 200
    assert server.request("/", {"Filler": "x" * 17_000}).status == 431
    assert server.request("/?search=" + "x" * 9_000, {"Filler": "x" * 9_000}).status == 431
    assert server.request("/", method="POST", body=b"x" * 100_000).status == 413
    assert server.exchange(b"no request at all\r\n\r\n").startswith(b"HTTP/1.1 400")


def test_connections_and_idle_time_are_limited(project):
    with Server(project, "--max-connections", "2", "--idle-timeout", "2") as server:
        with server.connect() as silent, server.connect() as slow:
            slow.sendall(STATUS)
            assert "--max-connections" in server.refusal("status", 503)
            assert silent.recv(1) == b"" and slow.recv(1) == b""
        assert server.get("status")


def test_a_busy_port_is_named(server, project):
    assert f"port {server.port} on 127.0.0.1 is in use" in project.refusal("serve", "--port", server.port)


def test_what_cannot_be_read_is_named_and_recovered_from(project):
    project.write("other.db", "These bytes are no database. " * 100)
    assert "other.db is damaged or no culens database" in project.refusal(
        "serve", "--port", "0", "--db", "other.db"
    )
    with Server(project) as server:
        project.write("culens.toml", "[[launch\n")
        assert "culens.toml" in server.refusal("status", 500)
        project.write("culens.toml", "")
        assert server.get("status")["runs"] == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_cleanly_though_a_client_stays(project, number):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
    with Server(project) as server, server.connect() as client:
        signal.signal(signal.SIGINT, previous)
        client.sendall(STATUS + b"\r\n")
        assert client.recv(65536).startswith(b"HTTP/1.1 200")
        server.process.send_signal(number)
        assert server.process.wait(timeout=10) == 0
