"""The commands, as a user runs them."""

import io
import json
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdflib

import relnb
from relnb.files import ASSETS

SAMPLE, RELATIONS = ASSETS / "sample.csv", ASSETS / "sample-relations.json"
PROSE = "Marie Curie was born in Warsaw. Nokia is based in Espoo. Jane Austen was born in Steventon."


def test_help_imports_nothing_heavy():
    script = "import sys, relnb.cli; print(sorted({'torch', 'pandas', 'numpy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_a_good_run_is_quiet(relnb_command):
    done = subprocess.run([*relnb_command, "discover"], capture_output=True, text=True, check=True)
    assert done.stderr == "" and "born in" in done.stdout and "B³ F1" in done.stdout


def test_discover_writes_the_rows_the_report_and_the_model(run, sample):
    status, printed, _ = run(
        "discover", SAMPLE, "-k", 7, "--method", "promptore", "-o", "out.parquet", "--report", "r.html", "--save", "m"
    )
    table = pd.read_parquet("out.parquet")
    assert status == 0 and len(printed.splitlines()) == 10 and table["text"].equals(sample["text"])
    assert (relnb.load("m").predict(sample) == table["cluster"]).all() and "7 relations" in Path("r.html").read_text(
        "utf-8"
    )


def test_embed_gives_the_librarys_vectors(run, sample):
    assert run("embed", SAMPLE, "-o", "out.npy")[0] == 0
    assert (np.load("out.npy") == relnb.Encoder().encode(sample)).all()


def test_classify_prints_csv(run, sample):
    status, printed, notice = run("classify", SAMPLE, "--relations", RELATIONS, "--closed")
    table = pd.read_csv(io.StringIO(printed))
    assert status == 0 and (table["relation"] == sample["label"]).mean() > 0.85 and "300 of 300" in notice


def test_from_prose_to_graphs(run):
    Path("notes.txt").write_text(PROSE)
    Path("relations.yaml").write_text("- place of birth\n- headquarters\n")
    for name in ("facts.graphml", "facts.ttl"):
        assert run("classify", "notes.txt", "--relations", "relations.yaml", "--adapt", "-o", name)[0] == 0
    assert ("Marie Curie", "Warsaw", "place of birth") in nx.read_graphml("facts.graphml").edges(data="relation")
    assert len(list(rdflib.Graph().parse("facts.ttl").subjects(rdflib.RDF.type, rdflib.RDF.Statement))) == 3
    assert run("discover", "notes.txt", "-o", "out.jsonl")[0] == 0
    assert pd.read_json("out.jsonl", lines=True)["document"].tolist() == ["notes.txt"] * 3


def test_prose_with_no_pairs_gives_an_empty_table(run):
    Path("notes.txt").write_text("It rained.")
    assert run("classify", "notes.txt", "--relations", RELATIONS, "--adapt", "-o", "out.csv")[0] == 0
    assert pd.read_csv("out.csv").empty and "no entity pairs" in run("discover", "notes.txt")[2]


@pytest.mark.parametrize(
    "command", [["discover", "-k", "1"], ["classify", "--relations", RELATIONS, "--closed"]], ids=lambda c: c[0]
)
def test_bad_rows_stay_in_the_output_and_formulas_stay_text(run, command):
    Path("in.csv").write_text(
        "id,Sentence,who,tail\n007,=Ann left Oslo.,Ann,Oslo\n008,Bo left.,Bo,Rome\n009,Cy saw Bern.,Cy,Bern\n"
    )
    assert run(*command, "in.csv", "--column", "head=who", "--keep-bad-rows", "-o", "out.xlsx")[0] == 0
    sheet, table = openpyxl.load_workbook("out.xlsx").active, pd.read_excel("out.xlsx", dtype=str)
    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=Ann left Oslo.", "s") and table["id"].tolist() == [
        "007",
        "008",
        "009",
    ]
    assert table["relation"].isna().tolist() == table["pair_error"].notna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("content", "words", "cause"),
    [
        ("", ["discover"], "in.csv: is empty"),
        ("text,head\nAnn left.,Ann\n", ["discover"], "in.csv: no tail column"),
        ("text,head,tail\nAnn left.,Ann,Oslo\n", ["embed", "-o", "out.npy"], "row 2: the tail 'Oslo'"),
        ("text,head,tail\nAnn left Oslo.,Ann,Oslo\n", ["discover", "-k", "5", "-o", "out.csv"], "in.csv: Can't find 5"),
        ("text,head,tail\nAnn left Oslo.,Ann,Oslo\n", ["discover", "-o", "out.xls"], "out.xls: unknown format"),
        ("text,head,tail\nAnn left Oslo.,Ann,Oslo\n", ["discover", "-o", "in.csv"], "is the input"),
        (
            "text,head,tail\nAnn left Oslo.,Ann,Oslo\n",
            ["discover", "--save", "."],
            "something other than a relnb model",
        ),
        (
            "text,head,tail\nAnn left Oslo.,Ann,Oslo\n",
            ["classify", "--relations", "none.json"],
            "none.json: can't be read",
        ),
    ],
    ids=range(8),
)
def test_bad_input_exits_2_with_one_message_and_destroys_nothing(run, content, words, cause):
    files = {"in.csv": content, "out.csv": "old", "out.npy": "old"}
    for name, text in files.items():
        Path(name).write_text(text)
    status, printed, error = run(*words, "in.csv")
    assert (status, printed, error.count("relnb: ")) == (2, "", 1) and cause in error
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_the_cache_can_be_cleared(run, monkeypatch, tmp_path):
    monkeypatch.setenv("RELNB_CACHE", str(tmp_path / "cache"))
    Path("in.json").write_text(json.dumps([{"text": "Ann left Oslo.", "head": "Ann", "tail": "Oslo"}]))
    run("embed", "in.json", "-o", "out.npy")
    assert (
        list(Path("cache").iterdir())
        and "0.00 of 5 GB" in run("cache", "--clear")[1]
        and not list(Path("cache").iterdir())
    )
