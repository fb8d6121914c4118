"""Guards and limits. All traffic goes to loopback: other addresses appear only in headers."""

import asyncio

import httpx
import pytest

import milp
from milp.cli.main import main
from milp.core.errors import InputError
from milp.service.guard import Guard
from milp.service.settings import Settings

TOKEN = "sixteen-letters-or-more"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "localhost.test"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="needs a token"):
        Settings(host=host)
    with pytest.raises(InputError, match="needs a token"):
        Settings(names=(host,))
    with pytest.raises(InputError, match="16 or more"):
        Settings(host=host, token="short")
    assert TOKEN not in repr(Settings(host=host, token=TOKEN))


@pytest.mark.parametrize(
    ("host", "status"), [("192.0.2.7:8000", 200), ("192.0.2.8:8000", 403), ("other.test", 403)]
)
def test_on_every_interface_the_host_is_the_address_that_was_called(host, status):
    sent = []

    async def accept(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def send(message):
        sent.append(message)

    headers = [(b"host", host.encode())]
    scope = {"type": "http", "path": "/", "server": ("192.0.2.7", 8000), "headers": headers}
    asyncio.run(Guard(accept, Settings(host="0.0.0.0", token=TOKEN))(scope, None, send))
    assert sent[0]["status"] == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9", "Origin": "http://[::1]:9"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "127.0.0.1.other.test", "Origin": "http://127.0.0.1.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(server, headers, status):
    for path in ("/", "/jobs"):
        assert server.http.get(path, headers=headers).status_code == status


def test_every_route_needs_the_token(strict_server):
    routes = strict_server.http.get("/openapi.json").json()["paths"]
    assert len(routes) >= 8
    with httpx.Client(base_url=strict_server.url, trust_env=False) as stranger:
        for path, methods in routes.items():
            for method in methods:
                for headers in ({}, {"Authorization": "Bearer wröng".encode()}):
                    assert stranger.request(method, path, headers=headers).status_code == 401
    assert strict_server.http.get("/jobs", headers={"Host": "clusters.test"}).status_code == 200


def test_a_path_in_a_request_is_only_text(server, tmp_path):
    graph, tree = tmp_path / "graph.txt", tmp_path / "tree.nwk"
    graph.write_text("secret b\nb c\n")
    tree.write_text("((a,b),c);")
    answer = server.http.post("/jobs", json={"input": str(graph)})
    assert answer.status_code == 422 or "secret" not in str(server.ended(answer.json()["id"]))
    assert server.solve("x y\n", filename=str(graph))["result"]["n"] == 2
    body = {"input": "a b\nb c\n", "tree": str(tree)}
    assert server.http.post("/score", json=body).status_code == 422
    assert server.http.post("/jobs", json=body | {"certify": True}).status_code == 422
    job = {"input": body["input"]}
    assert server.http.post("/jobs", json=job | {"start": str(tree)}).status_code == 422
    assert server.http.post("/jobs", json=job | {"require": str(tree)}).status_code == 422
    graph.write_text("a 1\nb 2\nc 3\n")
    for weights, status in (graph.read_text(), 200), (str(graph), 422):
        assert (
            server.http.post("/read", json=job | {"vertex_weights": weights}).status_code == status
        )
    labelled = job | {"tree": tree.read_text(), "labels": graph.read_text()}
    assert server.http.post("/score", json=labelled).status_code == 200
    assert server.http.post("/score", json=labelled | {"labels": str(graph)}).status_code == 422


@pytest.mark.parametrize(
    ("solver", "key"), [("highs", "log_file"), ("highs", "solution_file"), ("cbc", "export")]
)
def test_no_parameter_of_a_solver_names_a_path(server, tmp_path, solver, key):
    body = {"input": "path:5", "solver": solver, "solver_option": {key: str(tmp_path / "made")}}
    answer = server.http.post("/jobs", json=body)
    assert answer.status_code == 422 and key in answer.json()["detail"]


@pytest.mark.parametrize("key", ["checkpoint", "log", "scheduler", "certificate"])
def test_no_key_names_a_path_or_a_host(server, tmp_path, key):
    answer = server.http.post("/jobs", json={"input": "karate", key: str(tmp_path / "made")})
    assert (answer.status_code, answer.json()["detail"]) == (422, f"unknown option {key!r}")


@pytest.mark.parametrize(
    ("method", "path", "cause"),
    [
        ("POST", "/jobs?maximize=true", "unknown query parameter 'maximize'"),
        ("GET", "/jobs?status=done", "takes state, search, limit, offset"),
        ("GET", "/jobs?limit=1&limit=2", "more than once"),
        ("GET", "/jobs?state=nonsense", "state: "),
        ("GET", "/jobs/0/tree.csv?k=2", "unknown query parameter 'k'"),
        ("GET", "/jobs/0/tree.csv?heights=nonsense", "heights: "),
        ("POST", "/jobs/0/continue?time_limit=nan", "time_limit: "),
        ("GET", "/info?x", "takes none"),
    ],
)
def test_a_query_that_would_be_ignored_is_refused(server, method, path, cause):
    answer = server.http.request(method, path, json={"input": "karate"})
    assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_going_past_a_limit_names_it(strict_server):
    def refusal(**request):
        answer = strict_server.http.post("/jobs", **request)
        return answer.status_code, answer.json()["detail"].rpartition("limit of ")[2]

    assert refusal(content=b" " * (2**20 + 1)) == (413, "1 MiB (--max-upload)")
    assert refusal(content=iter([b" " * 2**19] * 3)) == (413, "1 MiB (--max-upload)")
    assert refusal(json={"input": "karate", "time_limit": 601}) == (422, "600 s (--max-time-limit)")
    jobs = [strict_server.start_hard_job(), *map(strict_server.submit, ["karate"] * 2)]
    assert refusal(json={"input": "karate"}) == (429, "2 jobs (--max-queue)")
    for job_id in reversed(jobs):
        strict_server.http.delete(f"/jobs/{job_id}")
    assert [strict_server.ended(job_id)["state"] for job_id in jobs] == ["cancelled"] * 3
    kept = {job["id"] for job in strict_server.http.get("/jobs").json()}
    assert {folder.name for folder in (strict_server.data / "jobs").iterdir()} == kept


def test_a_job_past_its_memory_fails_alone_and_keeps_its_tree(strict_server):
    job = strict_server.solve("gnp:40:0.5:1", solver="highs", model="ultrametric", time_limit=600)
    assert job["state"] == "failed" and "memory limit of 700 MiB" in job["error"]
    result = job["result"]
    assert result["stop_reason"] == "memory_limit"
    assert 0 < result["bound"] < result["cost"] == milp.score("gnp:40:0.5:1", result["newick"])
    assert strict_server.solve("karate")["result"]["cost"] == 853


def test_a_port_or_folder_in_use_gets_one_line(server, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    port = server.url.rpartition(":")[2]
    assert main(["serve", "--port", port, "--data", str(tmp_path)]) == 2
    assert "in use" in capsys.readouterr().err
    assert main(["serve", "--port", "0", "--data", str(server.data)]) == 2
    assert "another server" in capsys.readouterr().err
