"""A model of each estimator, saved in each format version, still opens and answers."""

from pathlib import Path

import pytest

import relnb
from relnb.store import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", ["promptore", "discovery", "zs-ska", "zero-shot"])
def test_a_saved_model_still_opens(name, version, sample):
    model = relnb.load(Path(__file__).parent / "saved" / str(version) / name)
    rows = sample[sample["label"].isin(["spouse", "treats", "author"])].groupby("label").tail(5)
    assert (model.annotate(rows)["relation"] == rows["label"]).mean() > 0.85
