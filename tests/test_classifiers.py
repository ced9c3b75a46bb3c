"""What users may rely on in both classifiers."""

import numpy as np
import pandas as pd
import pytest
from safetensors.torch import load_file, save_file
from sklearn.base import clone

import relnb
from relnb.corpus.datasets import sample_relations
from relnb.corpus.table import swapped
from relnb.files import ASSETS
from relnb.zeroshot.lexicon import load_vectors
from relnb.zeroshot.matching import ADAPTER
from relnb.zeroshot.splits import split_pairs

RELATIONS = sample_relations()


@pytest.fixture(scope="module")
def rows(sample):
    return sample.drop(columns="label")


def accuracy(model, pairs):
    return (model.predict(pairs.drop(columns="label")) == pairs["label"]).mean()


def test_order_and_company_do_not_matter(rows, monkeypatch):
    together = relnb.ZeroShotClassifier(RELATIONS).annotate(rows)
    monkeypatch.setenv("RELNB_CACHE_GB", "0")
    backwards = relnb.ZeroShotClassifier(dict(reversed(RELATIONS.items())))
    alone = pd.concat(backwards.annotate(rows.iloc[[i]]) for i in range(4))
    assert alone["relation"].equals(together["relation"][:4]) and np.allclose(
        alone["score"], together["score"][:4], atol=0.01
    )


def test_descriptions_carry_the_meaning_when_names_do_not(sample):
    codes = {f"R{i}": name for i, name in enumerate(RELATIONS)}
    model = relnb.ZeroShotClassifier({code: RELATIONS[name] for code, name in codes.items()}, closed=True)
    assert (pd.Series(model.predict(sample)).map(codes) == sample["label"]).mean() > 0.7


def test_unlisted_relations_get_none_unless_closed(sample, rows):
    listed = sample["label"].isin(few := ["spouse", "author", "headquarters"])
    model = relnb.ZeroShotClassifier(RELATIONS)
    answers = model.predict(rows, candidates=few)
    assert (answers[listed] == sample["label"][listed]).mean() > 0.7 and pd.isna(answers[~listed]).mean() > 0.75
    assert pd.notna(model.set_params(closed=True).predict(rows, few)).all()
    assert np.allclose(model.predict_proba(rows, few).sum(1), 1)


def test_direction_matters_and_is_found_in_raw_pairs(sample):
    pairs, model = (
        sample[sample["label"].isin(["author", "founder", "place of birth"])],
        relnb.ZeroShotClassifier(RELATIONS),
    )
    right, wrong = model.annotate(pairs), model.annotate(swapped(pairs))
    assert (right["score"] > wrong["score"]).mean() > 0.85 and wrong["head"].equals(pairs["tail"].rename("head"))
    assert (model.annotate(swapped(pairs).assign(directed=False))["head"] == pairs["head"]).mean() > 0.8


INVERSES = [
    (
        "mother",
        "child",
        "Irène Joliot-Curie was the elder daughter of Marie Curie.",
        "Irène Joliot-Curie",
        "Marie Curie",
    ),
    ("follows", "followed by", "After Rubber Soul the band released Revolver.", "Revolver", "Rubber Soul"),
    ("part of", "has part", "The engine has a cracked piston.", "piston", "engine"),
    ("causes", "caused by", "The delay was due to heavy fog.", "fog", "delay"),
    ("acquired", "acquired by", "Pixar was sold to Disney in 2006.", "Disney", "Pixar"),
    ("eats", "is eaten by", "Voles are the main prey of kestrels.", "kestrels", "Voles"),
    ("teacher", "student", "Aristotle studied under Plato.", "Aristotle", "Plato"),
]


def test_a_relation_is_told_from_its_inverse():
    right = []
    for name, inverse, text, head, tail in INVERSES:
        rows = [{"text": text, "head": head, "tail": tail}, {"text": text, "head": tail, "tail": head}]
        right += list(relnb.ZeroShotClassifier([name, inverse], closed=True).predict(rows) == [name, inverse])
    assert np.mean(right) > 0.85


def test_denied_statements_and_bystanders_get_none():
    rows = [
        ("Aspirin relieved the migraine.", "Aspirin", "migraine"),
        ("Aspirin did not relieve the migraine.", "Aspirin", "migraine"),
        ("Aspirin failed to relieve the migraine.", "Aspirin", "migraine"),
        ("She bought aspirin, and her neighbour asked about the migraine.", "aspirin", "migraine"),
    ]
    answers = relnb.ZeroShotClassifier(["treats"]).predict(pd.DataFrame(rows, columns=["text", "head", "tail"]))
    assert answers.tolist() == ["treats", None, None, None]


def test_the_stated_pair_outscores_others_of_the_right_kinds():
    text = "Tim Cook, who graduated from Auburn University, thanked Sheryl Sandberg for her speech at Yale."
    rows = [
        {"text": text, "head": h, "tail": t}
        for h in ("Tim Cook", "Sheryl Sandberg")
        for t in ("Auburn University", "Yale")
    ]
    scores = relnb.ZeroShotClassifier(["studied at"]).predict_proba(rows)[:, 0]
    assert scores[0] > 0.9 and scores.argmax() == 0


def test_any_name_and_description_can_be_read(rows):
    relations = {"_": "", "<mask> {text}": "[MASK]", "word " * 600: "more " * 600, "创始人": "", "/": "x", '" "': ""}
    assert np.isfinite(relnb.ZeroShotClassifier(relations).predict_proba(rows.head(2))).all()


def test_a_bad_threshold_is_refused_before_the_rows_are_read():
    with pytest.raises(relnb.InputError, match="probability"):
        relnb.ZeroShotClassifier(RELATIONS, threshold=50).predict("no-such-file.csv")


def test_types_restrict_the_candidates():
    relations = [{"name": "founder", "tail_type": "person"}, {"name": "owner", "tail_type": "company"}]
    row = {"text": "Bell founded Lucent.", "head": "Lucent", "tail": "Bell"}
    answers = relnb.ZeroShotClassifier(relations, closed=True).predict(
        [row | {"tail_type": kind} for kind in ("PER", "ORG", "LOC")]
    )
    assert answers.tolist() == ["founder", "owner", None]


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize(
    "sizes", [[30, 15, 10, 7, 5, 4, 3, 2, 1, 1], [30, 30] + [0] * 8, [0] * 9 + [30]], ids=["skewed", "two", "one"]
)
def test_adapting_does_not_hurt(sample, sizes, closed):
    pairs = pd.concat(sample[sample["label"] == name].head(size) for name, size in zip(RELATIONS, sizes, strict=True))
    model = relnb.ZeroShotClassifier(list(RELATIONS), closed=closed)
    assert accuracy(clone(model).fit(pairs.drop(columns="label")), pairs) >= accuracy(model, pairs) - 0.02


def test_examples_teach_relations_whose_names_say_nothing(sample):
    coded = sample.assign(label=sample["label"].map({name: f"type {i}" for i, name in enumerate(RELATIONS)}))
    examples, model = coded.groupby("label").head(3), relnb.ZeroShotClassifier(sorted(set(coded["label"])), closed=True)
    rest = coded.drop(index=examples.index)
    assert accuracy(model, rest) < 0.4 and accuracy(model.fit(examples), rest) > 0.85


def test_a_renamed_discovery_is_a_list_of_relations(sample):
    found = relnb.RelationDiscovery(10).fit(sample)
    found.rename({found.search("husband or wife").index[0]: "is married to"})
    answers = relnb.ZeroShotClassifier(found).predict(sample[sample["label"] == "spouse"])
    assert (answers == "is married to").mean() > 0.8


@pytest.mark.parametrize("fit", [False, True])
def test_saving_keeps_the_answers_and_the_adapter(sample, fit, tmp_path):
    adapter = load_file(ADAPTER)
    save_file(adapter | {"match.calibration": 0.9 * adapter["match.calibration"]}, own := tmp_path / "own.safetensors")
    model = relnb.ZeroShotClassifier(RELATIONS, adapter=own)
    expected = (model.fit(sample.head(50)) if fit else model).annotate(sample)
    model.save(tmp_path / "model")
    own.unlink()
    assert relnb.load(tmp_path / "model").annotate(sample).equals(expected)


@pytest.mark.parametrize("options", [{}, {"augment": False}, {"prompts": False}], ids=str)
def test_zs_ska_trains_on_no_unseen_sentence_and_saves(sample, options, tmp_path, monkeypatch):
    train, test = split_pairs(sample.groupby("label").head(6), unseen := ["spouse", "author"])
    read, states = [], relnb.ZSSKA._states
    monkeypatch.setattr(relnb.ZSSKA, "_states", lambda self, rows: read.extend(rows["text"]) or states(self, rows))
    options = options | ({} if options else {"vectors": load_vectors()})
    ska = relnb.ZSSKA(RELATIONS, graph=ASSETS / "tiny-conceptnet.csv", episodes=3, **options).fit(train)
    assert len(read) == len(train) + 12 * options.get("augment", True) and not set(read) & set(test["text"])
    ska.save(tmp_path)
    assert (relnb.load(tmp_path).predict_proba(test.assign(label="treats")) == ska.predict_proba(test)).all()
    assert set(ska.predict(test, candidates=unseen)) <= set(unseen)


@pytest.mark.parametrize("episodes", [0, 5])
def test_zs_ska_makes_prompts_only_for_the_rows_it_draws(sample, episodes, monkeypatch):
    rows = sample[sample["label"].isin(["spouse", "author"])].groupby("label").head(5)
    asked, prompts = [], relnb.ZSSKA._query_prompts
    monkeypatch.setattr(
        relnb.ZSSKA, "_query_prompts", lambda self, part: asked.append(len(part)) or prompts(self, part)
    )
    ska = relnb.ZSSKA(["spouse", "author"], graph=ASSETS / "tiny-conceptnet.csv", episodes=episodes)
    ska.fit(pd.concat([rows] * 200, ignore_index=True))
    assert 0 < sum(asked) <= 800 and (ska.predict(rows) == rows["label"]).mean() >= 0.8
