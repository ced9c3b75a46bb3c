"""Both discoveries: conventions, awkward corpora, editing, saving, and the paper's figures."""

import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import relnb
from relnb.corpus.table import swapped

METHODS = [relnb.PromptORE, relnb.RelationDiscovery]


@pytest.fixture(scope="module", params=METHODS)
def fitted(request, sample):
    return request.param(10).fit(sample)


@pytest.fixture
def found(fitted):
    return copy.deepcopy(fitted)


def test_the_same_seed_gives_the_same_result_whatever_the_labels(found, sample):
    again = clone(found).fit(sample.assign(label="x"))
    assert (again.labels_ == found.labels_).all() and again.relations_.equals(found.relations_)


def test_results_are_the_input_rows_in_order(found, sample):
    rows = sample.assign(score="mine").sample(40, random_state=0)
    table = found.annotate(rows)
    assert table.rename(columns={"score": "new", "input_score": "score"})[rows.columns].equals(rows)
    assert (table["cluster"] == found.labels_[rows.index]).all()
    assert np.allclose(table["score"], found.table_["score"][rows.index], atol=1e-3)
    assert found.annotate(rows.head(0)).empty


def test_edits_touch_only_their_relations_and_survive_saving(found, sample, tmp_path):
    before, names = found.labels_.copy(), found.relations_["name"]
    found.split(0, 3)
    assert ((found.labels_ != before) <= (before == 0)).all() and set(found.labels_[before == 0]) == {0, 10, 11}
    found.merge([names[5], 2], name="both").rename({10: "=renamed"}).split("both").merge([1, 3])
    assert found.relations_["size"].tolist() == np.bincount(found.labels_).tolist() and found.n_relations_ == 11
    found.save(tmp_path / "model")
    loaded = relnb.load(tmp_path / "model")
    assert loaded.annotate(sample).equals(found.annotate(sample)) and (loaded.predict(sample) == found.labels_).all()
    assert loaded.relations_.to_dict() == found.relations_.to_dict() and "=renamed" in set(loaded.relations_["name"])
    assert loaded.merge([0, 1]).n_relations_ == 10


def test_bad_edits_change_nothing(found):
    before = found.relations_.copy()
    edits = [
        lambda: found.rename({0: before["name"][1]}),
        lambda: found.merge([0, "no such"]),
        lambda: found.split(0, 999),
    ]
    for edit in [*edits, lambda: found.merge([0, 1], name=before["name"][2])]:
        with pytest.raises(relnb.InputError):
            edit()
    assert found.relations_.equals(before)


def test_search_by_phrase_and_by_example(found, sample):
    main = sample["label"].groupby(found.labels_).agg(lambda labels: labels.mode()[0])
    example = {"text": "Aspirin is given for headaches.", "head": "Aspirin", "tail": "headaches"}
    assert [main[found.search(query).index[0]] for query in ("husband or wife", example)] == ["spouse", "treats"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [[0], [0, 1], [0] * 30, [0, 1, 2] * 40, list(range(20))], ids=len)
def test_tiny_and_repetitive_corpora(method, rows, sample, tmp_path):
    found = method().fit(sample.iloc[rows])
    assert 1 <= found.n_relations_ <= len(set(rows)) and found.relations_["size"].sum() == len(rows)
    assert found.table_.groupby("text")["cluster"].nunique().max() == 1 and found.table_["score"].notna().all()
    relnb.write_report(found, tmp_path / "report.html")
    assert all(
        plot(found).figure for plot in (relnb.plot_map, relnb.plot_sizes, relnb.plot_hierarchy, relnb.plot_elbow)
    )
    with pytest.raises(relnb.InputError, match="Can't find 25 relations"):
        method(25).fit(sample.iloc[rows])


def test_twenty_rows_still_cluster_well(sample):
    rows = sample[sample["label"].isin(["spouse", "treats", "author", "flows through"])].groupby("label").head(5)
    assert relnb.cluster_scores(rows["label"], relnb.RelationDiscovery().fit_predict(rows))["b3_f1"] > 0.8


def test_duplicates_do_not_change_the_clusters(sample):
    once = relnb.RelationDiscovery().fit_predict(sample)
    many = relnb.RelationDiscovery().fit_predict(pd.concat([sample, *[sample.head(3)] * 200]))
    assert relnb.cluster_scores(once, many[:300])["ari"] == 1


@pytest.mark.parametrize("label", ["place of birth", "acquired"])
def test_one_relation_is_not_shattered(sample, label):
    assert relnb.RelationDiscovery().fit(sample[sample["label"] == label]).n_relations_ <= 2


def test_a_relation_and_its_mirror_image_are_one(sample):
    rows = sample[sample["label"].isin(["founder", "author", "treats", "acquired"])]
    shuffled = swapped(rows, np.arange(len(rows)) % 2 == 0).assign(directed=False)
    found = relnb.RelationDiscovery(4).fit(shuffled)
    assert relnb.cluster_scores(rows["label"], found.labels_)["b3_f1"] > 0.8
    agreement = (found.table_["head"] == rows["head"]).groupby(rows["label"]).mean()
    assert (np.maximum(agreement, 1 - agreement).drop("acquired") > 0.85).all()
    assert found.annotate(shuffled).equals(found.table_)


def test_a_long_text_is_placed_like_its_sentence(sample):
    found, rows = relnb.RelationDiscovery(10).fit(sample), sample[["text", "head", "tail"]].head(5)
    long = rows.assign(text="It rained all day. " * 2500 + rows["text"])
    assert found.annotate(long)[["cluster", "score"]].equals(found.annotate(rows)[["cluster", "score"]])


def test_the_papers_pubmed_figure_is_reached_and_beaten(data):
    pairs = relnb.load_dataset("fewrel-pubmed")
    paper, ours = (
        np.mean(
            [
                relnb.cluster_scores(pairs["label"], method(10, random_state=s).fit_predict(pairs))["b3_f1"]
                for s in range(2)
            ]
        )
        for method in METHODS
    )
    assert abs(paper - 0.774) < 0.03 and ours > paper
