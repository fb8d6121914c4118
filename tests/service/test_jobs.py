"""The service gives the command line's answers, and the command line's complaints."""

import base64
import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracles import optimum, random_matrix

from milp.cli.main import main

EDGES = "Zoë bob 3\nbob cy 1.5\ncy dee 3\ndee Zoë 0.25\nbob eve 2\n"


def encoded(content):
    return base64.b64encode(content).decode()


def flags(options):
    pairs = [(f"--{name.replace('_', '-')}", value) for name, value in options.items()]
    return [flag if value is True else f"{flag}={value}" for flag, value in pairs]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs hcmilp beside g.txt, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.txt").write_text(EDGES, encoding="utf-8")

    def run(*words):
        main(words)
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"maximize": True},
        {"minimize": True, "unweighted": True, "clusters": 2},
        {"clusters": "auto", "heights": "mean"},
        {"vertex_weights": "degree", "require": "((Zoë,cy),eve);"},
        {"maximize": True, "neighbors": 1},
        {"solver": "highs", "model": "triplet"},
    ],
)
def test_the_result_is_the_command_lines(server, command, options):
    job = server.solve(EDGES, filename="g.txt", threads=1, **options)
    printed = command("solve", "g.txt", "--json", "--threads=1", *flags(options))
    assert job["state"] == "done" and job["read"] in printed.err
    timeless = {"seconds": 0, "details": 0}
    assert job["result"] | timeless == json.loads(printed.out) | timeless


def test_downloads_are_the_command_lines_files(server, command, tmp_path):
    job = server.solve(EDGES, threads=1)
    outputs = "-o", "tree.nwk", "-o", "tree.csv"
    command("solve", "g.txt", "--threads=1", *outputs)
    for name in ("tree.nwk", "tree.csv"):
        assert (
            server.http.get(f"/jobs/{job['id']}/{name}").content == (tmp_path / name).read_bytes()
        )
    command("solve", "g.txt", "--threads=1", "--clusters=2", "--heights=mean", *outputs)
    for name in ("tree.nwk", "tree.csv"):
        answer = server.http.get(f"/jobs/{job['id']}/{name}?clusters=2&heights=mean")
        assert answer.content == (tmp_path / name).read_bytes()
    assert "Zoë" in server.http.get(f"/jobs/{job['id']}/tree.svg").text
    assert server.http.get(f"/jobs/{job['id']}/certificate").status_code == 409


@pytest.mark.parametrize("content", [gzip.compress(EDGES.encode()), EDGES.encode("utf-16")])
def test_a_files_bytes_travel_as_base64(server, content):
    packed = server.solve(encoded(content), encoding="base64", threads=1)
    assert packed["result"]["newick"] == server.solve(EDGES, threads=1)["result"]["newick"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("", {}),
        ("a b 1\nb c heavy\nc d 2\n", {}),
        ("graph [ node [ id 0 ", {"format": "gml"}),
        (EDGES, {"time_limit": -1}),
        (EDGES, {"gap": 2}),
        (EDGES, {"threads": 0}),
        (EDGES, {"neighbors": 0}),
        (EDGES, {"clusters": 9}),
    ],
)
def test_bad_input_gets_the_command_lines_message(server, command, tmp_path, text, options):
    (tmp_path / "g.txt").write_text(text, encoding="utf-8")
    answer = server.http.post("/jobs", json={"input": text, "filename": "g.txt", **options})
    assert answer.status_code == 422
    last_line = command("solve", "g.txt", *flags(options)).err.splitlines()[-1]
    assert last_line == f"hcmilp: {answer.json()['detail']}"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"a b\n", "Invalid JSON"),
        (b"[" * 100_000, "the body"),
        (b"{}", "input"),
        (b'{"input": "\\ud800"}', "Invalid JSON"),
        (b'{"input": "karate", "output": "x.nwk"}', "unknown option 'output'"),
        (b'{"input": "karate", "seed": "x"}', "seed"),
        (b'{"input": "karate", "time_limit": NaN}', "time limit"),
        (b'{"input": "a b!", "encoding": "base64"}', "base64"),
        (b'{"input": "karate", "maximize": true, "minimize": true}', "exclude"),
        (b'{"input": "karate", "warm_start": "nonsense"}', "warm_start"),
        (b'{"input": "karate", "time_limit": true}', "time_limit"),
        (b'{"input": "karate", "heights": "tall"}', "heights"),
        (b'{"input": "karate", "solver": "abacus"}', "choose from cbc"),
        (b'{"input": "karate", "model": "clay"}', "choose from triplet"),
    ],
    ids=range(14),
)
def test_a_malformed_body_is_refused_in_one_line(server, body, cause):
    answer = server.http.post("/jobs", content=body)
    assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_a_certificate_is_written_checked_and_bound_to_its_graph(server):
    tree = "((((Zoë,cy),eve),dee),bob);"
    job = server.solve(EDGES, certify=True, tree=tree)
    result = job["result"]
    score = server.http.post("/score", json={"input": EDGES, "tree": tree}).json()
    assert result["evidence"] == "checked certificate"
    assert result["given_cost"] == score["cost"] == 5 * (3 + 1.5 + 2) + 4 * (3 + 0.25)
    proof = server.http.get(f"/jobs/{job['id']}/certificate").content

    def verdict(graph, content):
        body = {"input": graph, "certificate": encoded(content)}
        return server.http.post("/check", json=body).json()

    assert verdict(EDGES, proof).items() >= {"valid": True, "bound": result["cost"]}.items()
    assert not verdict(EDGES.replace("1.5", "1.6"), proof)["valid"]
    assert not verdict(EDGES, proof[:-9])["valid"]


@pytest.mark.parametrize("kind", ["lp", "mps"])
def test_the_formulation_is_the_command_lines(server, command, tmp_path, kind):
    command("export", "g.txt", "--maximize", "--model=triplet", "-o", f"g.{kind}")
    body = {"input": EDGES, "model": "triplet", "maximize": True}
    answer = server.http.post(f"/export/{kind}", json=body)
    assert answer.content == (tmp_path / f"g.{kind}").read_bytes()


def test_a_plain_run_takes_the_solvers_parameters_and_keeps_its_log(server):
    job = server.solve(EDGES, solver="cpsat", plain=True, solver_option={"random_seed": 77})
    assert job["result"]["details"]["assisted"] is False
    assert "random_seed: 77" in server.http.get(f"/jobs/{job['id']}/log").text
    assert server.http.get(f"/jobs/{server.solve(EDGES)['id']}/log").status_code == 409


def test_cancelling_keeps_the_tree_and_removing_leaves_nothing(server):
    job_id = server.start_hard_job()
    live = server.job(job_id)
    assert live["state"] == "running" and live["history"]
    assert server.http.get(f"/jobs/{job_id}/tree.nwk").status_code == 409
    server.http.delete(f"/jobs/{job_id}")
    job = server.ended(job_id)
    result = job["result"]
    assert (job["state"], result["status"]) == ("cancelled", "feasible")
    assert live["progress"]["bound"] <= result["bound"] < result["cost"] <= live["progress"]["cost"]
    body = {"input": "gnp:150:0.3:1", "tree": result["newick"]}
    assert server.http.post("/score", json=body).json()["cost"] == result["cost"]

    assert job_id in server.http.get("/jobs?state=cancelled").text
    assert server.http.delete(f"/jobs/{job_id}?remove=true").status_code == 200
    assert server.http.get(f"/jobs/{job_id}").status_code == 404
    assert job_id not in server.http.get("/jobs").text
    assert not (server.data / "jobs" / job_id).exists()


def test_a_job_goes_on_from_another_and_is_never_worse(server):
    first = server.start_hard_job(seed=3)
    assert server.http.post(f"/jobs/{first}/continue").status_code == 409
    server.until(lambda: len({bound for _, _, bound in server.job(first)["history"]}) > 1)
    server.http.delete(f"/jobs/{first}")
    before = server.ended(first)
    assert server.http.post(f"/jobs/{first}/continue?time_limit=1e9").status_code == 422
    # Too short to find again what the first job found.
    second = server.http.post(f"/jobs/{first}/continue?time_limit=0.0001").json()["id"]
    job, earlier = server.ended(second), before["result"]
    # The run's own curve has the bound only if that came from the checkpoint.
    assert job["history"][-1][2] >= earlier["bound"] > before["history"][0][2]
    assert job["options"] == {"seed": 3, "threads": 1, "continues": first}
    assert earlier["bound"] <= job["result"]["bound"] < job["result"]["cost"] <= earlier["cost"]
    assert server.job(first) == before

    (server.data / "jobs" / second / "checkpoint").write_text("damaged")
    third = server.ended(server.http.post(f"/jobs/{second}/continue").json()["id"])
    assert third["state"] == "done" and third["result"]["cost"] <= job["result"]["cost"]


def test_a_job_is_never_worse_than_its_start(server):
    best = server.solve("karate")["result"]["newick"]
    start = {"base64": encoded(best.encode("utf-16")), "filename": "best.nwk"}
    job = server.solve("karate", start=start, time_limit=0.0001)
    assert job["result"]["cost"] == 853 and job["options"] == {"start": "best.nwk"}


def test_an_ambiguous_input_gets_a_question_whose_answers_are_keys(server):
    body = {"input": "0 1 5\n1 0 4\n5 4 0\n", "format": "matrix"}
    refusal = server.http.post("/read", json=body).json()
    assert "--" not in refusal["question"]
    answered = [server.http.post("/read", json=body | a["options"]) for a in refusal["answers"]]
    assert [answer.json()["weights"] for answer in answered] == ["distances", "similarities"]


def test_a_job_that_is_cancelled_while_certifying_keeps_its_tree(server):
    job_id = server.start_hard_job(certify=True)
    server.http.delete(f"/jobs/{job_id}")
    job = server.ended(job_id)
    assert job["state"] == "cancelled" and job["result"]["n"] == 150


def test_200_jobs_from_20_clients_all_get_their_own_answer(server):
    matrices = [random_matrix(seed, 5 + seed % 5, "integer", 1.0) for seed in range(200)]

    def submit(matrix):
        pairs = zip(*np.triu_indices(len(matrix), 1), strict=True)
        return server.submit(
            "".join(f"v{u} v{v} {matrix[u, v]:g}\n" for u, v in pairs), minimize=True
        )

    with ThreadPoolExecutor(20) as clients:
        jobs = list(clients.map(server.ended, list(clients.map(submit, matrices))))
    assert [job["result"]["cost"] for job in jobs] == [optimum(matrix) for matrix in matrices]
    assert {job["result"]["status"] for job in jobs} == {"optimal"}


@pytest.mark.parametrize("word", ["krate", "data/graph.csv"])
def test_a_misspelt_name_or_a_files_name_is_explained(server, word):
    answer = server.http.post("/jobs", json={"input": word})
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith(f"{word}: there is no such built-in graph")
