"""Seeded property tests of relnb's own logic."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

import relnb
from relnb.corpus.columns import CORE, OFFSETS
from relnb.corpus.documents import blank_markup, sentence_spans
from relnb.corpus.grids import guard, unguard
from relnb.corpus.mentions import closest, fold
from relnb.corpus.writers import WRITERS
from relnb.discover.grouping import joinings
from relnb.discover.kmeans import tensor
from relnb.encode.prompts import around, focused
from relnb.network.runner import batches
from relnb.zeroshot.augment import translate
from relnb.zeroshot.protonet import BATCH, WAYS, draw_episodes

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

noise = st.text("ab Z.,;\"'=@-\t\r\n{}[]<>*#_x0é\u0301ß😀北。", max_size=25)
names = st.sampled_from(["Ann", "Anna", "NA", "007", "=1+1", "Zoë", "北京", "New York", "C++", "_x0041_"])


@st.composite
def rows(draw):
    before, between, after, head, tail = *(draw(noise) for _ in range(3)), draw(names), draw(names)
    text, start = f"{before} {head} {between} {tail} {after}", len(before) + 1
    second = start + len(head) + len(between) + 2
    spans = [(head, start, start + len(head)), (tail, second, second + len(tail))]
    (head, a, b), (tail, c, d) = spans[:: draw(st.sampled_from([1, -1]))]
    return dict(zip(CORE, [text, head, tail, a, b, c, d], strict=True))


@given(rows())
def test_found_offsets_point_at_the_names(row):
    [found] = relnb.read_pairs([{name: row[name] for name in CORE[:3]}]).itertuples()
    assert fold(found.text[found.head_start : found.head_end]) == fold(row["head"])
    assert fold(found.text[found.tail_start : found.tail_end]) == fold(row["tail"])


@given(st.lists(rows(), min_size=1, max_size=4), st.sampled_from(list(WRITERS)))
def test_what_is_written_reads_back(records, kind):
    with tempfile.TemporaryDirectory() as folder:
        relnb.write_table(pd.DataFrame(records), path := Path(folder) / f"out{kind}")
        assert relnb.read_pairs(path).to_dict("records") == records


@given(noise)
def test_guarding_a_cell_can_be_undone(cell):
    assert unguard(guard(cell)) == cell and not guard(cell).startswith(("=a", "@a", "-a"))


@given(*[st.sets(st.integers(0, 40), min_size=1).map(sorted)] * 2)
def test_closest_mentions_match_brute_force(heads, tails):
    heads, tails = [(at, at + 3) for at in heads], [(at, at + 5) for at in tails]
    gaps = {(h, t): max(h[0] - t[1], t[0] - h[1]) for h in heads for t in tails}
    if apart := [gap for gap in gaps.values() if gap >= 0]:
        assert gaps[closest(heads, tails)] == min(apart)


@given(rows(), st.integers(0, 30))
def test_cutting_a_text_keeps_both_entities(row, radius):
    [short] = focused(pd.DataFrame([row]), longer_than=0).itertuples()
    assert (short.head, short.tail) == (row["head"], row["tail"])
    a, b, c, d = (row[name] for name in OFFSETS)
    text = around(row["text"], (a, b), (c, d), radius)["text"]
    assert row["head"] in text and row["tail"] in text


@given(st.lists(noise, max_size=8).map("".join))
def test_sentences_cover_every_word_in_order(text):
    spans = sentence_spans(text)
    assert [at for span in spans for at in span] == sorted(at for span in spans for at in span)
    assert [c for start, end in spans for c in text[start:end] if c.isalpha()] == [c for c in text if c.isalpha()]
    assert len(blank_markup(text)) == len(text)


@given(rows())
def test_translation_moves_the_offsets_with_the_words(row):
    a, b, c, d = (row[name] for name in OFFSETS)
    answers = {"ab": ["garden"], "a": ["ox"], "york": ["amsterdam"]}
    _, head, tail, *_ = translate(row["text"], (a, b), (c, d), answers)
    assert [name.replace("Amsterdam", "York") for name in (head, tail)] == [row["head"], row["tail"]]


@given(st.lists(st.integers(1, 600)), st.integers(1, 1000))
def test_batches_hold_each_input_once_within_the_budget(lengths, budget):
    groups = batches(lengths, budget)
    assert sorted(i for group in groups for i in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * max(lengths[i] for i in group) <= budget for group in groups)


@given(st.integers(0, 1000), st.integers(2, 8))
def test_joining_cells_is_average_linkage(seed, k):
    rng = np.random.default_rng(seed)
    centres, cells = rng.normal(size=(10, 4)), np.concatenate([np.arange(10), rng.integers(0, 10, 20)])
    x = (centres / np.linalg.norm(centres, axis=1, keepdims=True))[cells]
    ours = joinings(tensor(x), tensor(cells).long())[k][cells]
    assert adjusted_rand_score(fcluster(linkage(x, "average", "cosine"), k, "maxclust"), ours) == 1


@given(st.lists(st.integers(0, 11), min_size=1, max_size=80), st.integers(0, 99))
def test_an_episode_is_a_batch_from_each_of_several_relations(labels, seed):
    labels, episodes = np.array(labels), draw_episodes(np.array(labels), 4, seed)
    assert (episodes[:2] == draw_episodes(labels, 2, seed)).all()
    for episode in episodes.reshape(4, -1, BATCH):
        assert len(set(labels[episode[:, 0]])) == len(episode) == min(WAYS, len(set(labels)))
        for batch in episode:
            [label] = set(labels[batch])
            assert len(set(batch)) == BATCH or (labels == label).sum() < BATCH
