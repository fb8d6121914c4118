"""`normalize`, `well-behaved` and `reduce` on the command line."""

import json

import pytest

from milp.cli.main import main

CATERPILLAR = "(((((0,1),2),3),4),5);"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree.nwk").write_text(CATERPILLAR + "\n")
    (tmp_path / "yes.cnf").write_text("p cnf 3 1\r\n1 2 3 0\r\n", encoding="utf-8-sig")
    (tmp_path / "no.cnf").write_text("p cnf 1 1\n1 1 1 0\n")
    (tmp_path / "trivial.cnf").write_text("p cnf 2 1\n1 -1 2 0\n")
    (tmp_path / "model.txt").write_text("s SATISFIABLE\nv 1 -2\nv 3 0\n")


@pytest.fixture
def answer(capsys):
    def run(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_normalize(answer):
    found = answer("normalize tree.nwk -o normal.nwk")
    assert (found["initial_cost"], found["cost"], found["steps"][-1]["cost"]) == (40, 48, 48)
    assert answer("score prisms:1 normal.nwk")["cost"] == 48
    assert answer(f"normalize {found['newick']}")["initial_cost"] == 48


def test_well_behaved(answer):
    assert answer("well-behaved prisms:1")["verdict"] == "proved"
    found = answer("well-behaved split:2:3")
    assert [found[key] for key in ("verdict", "cost", "copies", "better_cost")] == [
        "refuted",
        32,
        2,
        130,
    ]
    assert answer("well-behaved cycle:6 --minimize")["cost"] == 22
    assert [row["graphs"] for row in answer("well-behaved --census 3-5")["table"]] == [2, 6, 21]


def test_the_census_on_a_cluster(answer):
    from distributed import LocalCluster

    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **settings) as cluster:
        found = answer(f"well-behaved --census 6 --scheduler {cluster.scheduler_address}")
    assert found == answer("well-behaved --census 6")


@pytest.mark.parametrize(("sense", "threshold"), [("--maximize", 264), ("--minimize", 308)])
def test_reduce_there_and_back(answer, sense, threshold):
    found = answer(f"reduce yes.cnf {sense} --assignment model.txt -o graph.csv -o witness.nwk")
    assert found["threshold"] == answer("score graph.csv witness.nwk")["cost"] == threshold
    assert answer(f"reduce yes.cnf {sense} --tree witness.nwk")["assignment"] == [1, -2, 3]
    assert answer(f"reduce yes.cnf {sense} --solve")["satisfiable"] is True
    assert answer(f"reduce no.cnf {sense} --solve -o other.txt")["satisfiable"] is False
    assert answer(f"solve other.txt {sense}")["n"] == 6
    assert answer(f"reduce trivial.cnf {sense}")["satisfiable"] is True


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("normalize tree.nwk", "cut optimization"),
        ("well-behaved --census 5", "refuted at 2"),
        ("reduce yes.cnf --solve", "satisfiable  yes"),
    ],
)
def test_plain_output(capsys, line, text):
    assert main(line.split()) == 0
    assert text in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("normalize yes.cnf", "yes.cnf"),
        ("normalize missing.nwk", "no such file"),
        ("normalize tree.nwk --graph cycle:6", "prisms"),
        ("normalize tree.nwk -o tree.nwk", "is the input"),
        ("normalize tree.nwk -o normal.pdf", "end its name in .nwk"),
        ("normalize tree.nwk --graph model.txt -o model.txt", "is the input"),
        ("reduce yes.cnf --tree tree.nwk -o tree.nwk", "is the input"),
        ("well-behaved karate", "too large"),
        ("well-behaved --census 3-9", "graph6 file"),
        ("well-behaved cycle:5 --scheduler somewhere", "--census"),
        ("reduce tree.nwk", "tree.nwk: line 1"),
        ("reduce yes.cnf -o graph.png", ".csv"),
        ("reduce yes.cnf -o witness.nwk", "--assignment"),
        ("reduce yes.cnf --assignment model.txt -o model.txt", "is the input"),
        ("reduce no.cnf --assignment model.txt", "all of"),
    ],
)
def test_bad_input_gets_one_line(capsys, line, cause):
    assert main(line.split()) == 2
    complaint = capsys.readouterr().err.splitlines()[-1]
    assert complaint.startswith("hcmilp: ") and cause in complaint
