"""The encoder with other models, long texts, and a cache under strain."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import relnb
from relnb.encode.cache import VectorCache
from relnb.network.runner import Runner

MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


def cosines(a, b):
    return torch.cosine_similarity(torch.as_tensor(a), torch.as_tensor(b), dim=-1)


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """An empty cache of this test's own."""
    monkeypatch.setenv("RELNB_CACHE", str(tmp_path))
    return VectorCache()


@pytest.fixture
def computed(monkeypatch):
    """How many inputs each call has sent to the model."""
    counts, call = [], Runner.__call__
    monkeypatch.setattr(Runner, "__call__", lambda self, inputs: counts.append(len(inputs)) or call(self, inputs))
    return counts


@pytest.mark.parametrize(
    "model", [relnb.Encoder.model, "FacebookAI/roberta-base", MULTILINGUAL, "distilbert/distilbert-base-uncased"]
)
def test_vectors_are_those_of_transformers_on_the_papers_prompt(sample, model):
    encoder, pairs = relnb.Encoder(model), sample.head(6)
    tokenizer, network = (
        AutoTokenizer.from_pretrained(encoder.checkpoint.folder),
        AutoModel.from_pretrained(encoder.checkpoint.folder),
    )
    prompts = [f"{row.text} {row.head} {tokenizer.mask_token} {row.tail}." for row in pairs.itertuples()]
    inputs = tokenizer(prompts, padding=True, return_tensors="pt")
    expected = network(**inputs).last_hidden_state[inputs["input_ids"] == tokenizer.mask_token_id].detach()
    assert np.allclose(relnb.Encoder(model, precision="float32").encode(pairs), expected, atol=1e-3)
    assert cosines(encoder.encode(pairs), expected).mean() > 0.99


def test_int8_holds_on_a_processor_without_vnni(tmp_path):
    script = (
        "import relnb, torch; from relnb.network import int8; int8.weight_levels = lambda: 63\n"
        "pairs = relnb.load_dataset().head(12)\n"
        "encoders = [relnb.Encoder(device='cpu', precision=p, cache=False) for p in (None, 'float32')]\n"
        "a, b = (torch.tensor(encoder.encode(pairs)) for encoder in encoders)\n"
        "print(torch.cosine_similarity(a, b).mean().item())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, capture_output=True, check=True
    )
    assert float(done.stdout) > 0.99


def test_a_vector_does_not_depend_on_its_batch(sample):
    encoder = relnb.Encoder(cache=False)
    assert cosines(encoder.encode(sample.head(40))[[7]], encoder.encode(sample.iloc[[7]])) > 0.9999


def test_chinese_without_spaces():
    rows = [
        ("鲁迅出生于绍兴。", "鲁迅", "绍兴"),
        ("孔子出生于曲阜。", "孔子", "曲阜"),
        ("腾讯收购了搜狗。", "腾讯", "搜狗"),
    ]
    born, also_born, bought = relnb.Encoder(MULTILINGUAL).encode(
        [dict(zip(["text", "head", "tail"], row, strict=True)) for row in rows]
    )
    assert cosines(born, also_born) > cosines(born, bought)


def test_the_pair_at_the_end_of_a_long_text_is_read(sample):
    rows = sample.groupby("label").head(1)
    long = rows[["text", "head", "tail"]].assign(text="It rained all day. " * 2500 + rows["text"]).head(3)
    far, near = relnb.Encoder().encode(long), relnb.Encoder().encode(rows)
    assert cosines(far[:, None] - near.mean(0), near - near.mean(0)).argmax(1).tolist() == [0, 1, 2]


def test_only_new_rows_are_encoded_and_no_text_is_kept(sample, cache, computed):
    first = relnb.Encoder().encode(sample.head(10))
    again = relnb.Encoder().encode(sample.iloc[[*range(12), 11]])
    relnb.Encoder(prompt="P0").encode(sample.head(3))
    assert computed == [10, 2, 3] and (again[:10] == first).all()
    assert not any(
        name.encode().lower() in cache.path.read_bytes().lower() for name in sample["head"][:12] if len(name) > 6
    )


def test_an_unusable_cache_costs_no_result(sample, cache, monkeypatch, caplog):
    expected = relnb.Encoder().encode(sample.head(3))
    monkeypatch.setenv("RELNB_CACHE", str(cache.path / "below a file"))
    assert (relnb.Encoder().encode(sample.head(3)) == expected).all() and "without the vector cache" in caplog.text


def test_a_full_disk_costs_no_result_and_no_entry(sample, cache, monkeypatch, caplog):
    relnb.Encoder().encode(sample.head(3))
    connect = VectorCache._connect

    def cramped(self):
        (database := connect(self)).execute("PRAGMA max_page_count = 1")
        return database

    monkeypatch.setattr(VectorCache, "_connect", cramped)
    assert np.isfinite(relnb.Encoder().encode(sample.head(40))).all() and "disk is full" in caplog.text
    assert entries(cache) >= 3


def entries(cache):
    try:
        with closing(sqlite3.connect(f"file:{cache.path}?mode=ro", uri=True)) as database:
            return database.execute("SELECT count(*) FROM vectors").fetchone()[0]
    except sqlite3.Error:
        return 0


def test_runs_share_the_cache_and_a_killed_one_resumes(sample, cache, computed, relnb_command, tmp_path):
    endless = sample.sample(20_000, replace=True, random_state=0)
    endless["text"] += [f" ({i})" for i in range(len(endless))]
    relnb.write_table(endless, tmp_path / "pairs.csv")
    (tmp_path / "out.npy").write_text("the old file")
    with subprocess.Popen([*relnb_command, "embed", tmp_path / "pairs.csv", "-o", tmp_path / "out.npy"]) as process:
        while not entries(cache) and process.poll() is None:
            time.sleep(0.1)
        beside = relnb.Encoder().encode(sample.head(20))
        process.send_signal(signal.SIGKILL)
    assert (tmp_path / "out.npy").read_text() == "the old file"
    assert (relnb.Encoder().encode(sample.head(20)) == beside).all() and computed == [20, 0]
    longest = endless.head(8192).sort_values("text", key=lambda texts: -texts.str.len()).head(30)
    relnb.Encoder().encode(longest)
    assert computed[-1] < 30


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"precision": "int4"}, "isn't one of"),
        ({"prompt": "{text}"}, "neither"),
        ({"model": "./nowhere"}, "isn't a folder"),
    ],
)
def test_bad_options(sample, options, cause):
    with pytest.raises(relnb.InputError, match=cause):
        relnb.Encoder(**options).encode(sample.head(1))
