"""Every experiment runs through papermill at a tiny size, and the published page matches the published runs."""

import json
from pathlib import Path

import pytest

from relnb.experiments.record import results_page
from relnb.experiments.runner import defaults, notebooks

DOCS = Path(__file__).parents[1] / "docs"
SMALL = "distilbert/distilbert-base-uncased"
ON_THE_SAMPLE = {
    "promptore": {"dataset": "sample", "rows": 4, "seeds": 1, "second_model": SMALL},
    "discovery": {"dataset": "sample", "seeds": 1},
    "speed-clustering": {"dataset": "sample", "baselines": "scikit-learn", "sizes": 600},
    "speed-encoder": {
        "dataset": "sample",
        "startup_dataset": "sample",
        "engines": "",
        "rows": 4,
        "startup_rows": 8,
        "repeats": 1,
    },
    "speed-zs-ska": {"dataset": "sample", "lines": 1700, "words": 50},
}
ON_BENCHMARKS = {
    "adapter": {"hold_out": "validation", "train_rows": 16, "rows": 4},
    "raw-text": {"rows": 1, "train_rows": 16},
    "zero-shot": {
        "dataset": "fewrel",
        "rows": 2,
        "splits": 1,
        "train_rows": 16,
        "domain_rows": 1,
        "nli_model": "cross-encoder/nli-MiniLM2-L6-H768",
    },
    "zs-ska": {
        "dataset": "fewrel",
        "graph": "partial",
        "vectors": "model",
        "rows": 1,
        "episodes": 2,
        "side_rows": 1,
        "side_episodes": 1,
        "splits": 1,
        "sweep_splits": 1,
    },
}


def words(parameters):
    return [word for key, value in parameters.items() for word in ("-p", key, value)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.mark.parametrize("name", notebooks())
def test_experiment_runs_and_leaves_its_record(name, run, folder, request):
    if name in ON_BENCHMARKS:
        request.getfixturevalue("data")
    status, printed, _ = run("reproduce", name, "--folder", folder, *words((ON_THE_SAMPLE | ON_BENCHMARKS)[name]))
    record, published = (json.loads((place / f"{name}.json").read_text("utf-8")) for place in (folder, DOCS / "runs"))
    assert status == 0 and Path(printed.strip()).is_file() and record["versions"]["torch"] and record["hardware"]
    assert [table["title"] for table in record["tables"] if table["rows"]] == [
        table["title"] for table in published["tables"]
    ]


def test_all_skips_only_what_finished_with_the_same_parameters(run, monkeypatch):
    Path("runs").mkdir()
    for name in notebooks():
        finished = {key: value for key, value in defaults(name).items() if key != "folder"}
        Path(f"runs/{name}.json").write_text(json.dumps({"parameters": finished}))
    monkeypatch.setattr("relnb.experiments.runner.run", lambda name, *_: name)
    assert run("reproduce", "all")[1] == "" and run("reproduce", "all", "-p", "seeds", 2)[1].split() == [
        "discovery",
        "promptore",
    ]


def test_mistakes_are_refused(run):
    for mistake in (
        ["promptore", "-p", "sead", 1],
        ["promptore", "-p", "seed", "x"],
        ["nothing"],
        ["all", "-p", "sead", 1],
        ["promptore", "-p"],
    ):
        assert run("reproduce", *mistake)[0] == 2
    assert not Path("runs").exists()


def test_the_page_of_results_has_not_drifted():
    assert (DOCS / "results.md").read_text("utf-8") == results_page(DOCS / "runs")
