"""The CUDA paths. They compare with the CPU, so they hold for any weights."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import relnb
from relnb.corpus.datasets import sample_relations
from relnb.discover.elbow import find_elbow, silhouettes
from relnb.discover.kmeans import kmeans, tensor
from relnb.files import ASSETS
from relnb.zeroshot.training import train_adapter

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture
def cramp():
    """Leave only so many more megabytes of GPU memory, and afterwards check that they did run out."""
    before = torch.cuda.memory_stats().get("num_ooms", 0)

    def limit(megabytes):
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + megabytes * 1e6
        torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties(0).total_memory)

    yield limit
    torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > before


def cosines(a, b):
    return torch.cosine_similarity(torch.tensor(a), torch.tensor(b))


@pytest.mark.parametrize("precision", [None, "float16", "float32"])
def test_encoder_agrees_with_the_cpu(sample, precision):
    encoder = relnb.Encoder(precision=precision, cache=False)
    assert encoder.runner.device == "cuda"
    assert cosines(encoder.encode(sample), relnb.Encoder(device="cpu", precision="float32").encode(sample)).min() > 0.99


def test_encoder_recovers_from_running_out_of_memory(sample, cramp):
    pairs, encoder = sample.assign(text=sample["text"] + " It rained." * 60), relnb.Encoder(cache=False)
    expected = encoder.encode(pairs)
    cramp(60)
    assert cosines(encoder.encode(pairs), expected).min() > 0.999


def test_clustering_is_repeatable_and_agrees_with_the_cpu():
    x, truth = make_blobs(30_000, 300, centers=20, cluster_std=10, random_state=0)
    labels = kmeans(x, 20, device="cuda")[0]
    assert adjusted_rand_score(truth, labels) > 0.99 and (kmeans(x, 20, device="cuda")[0] == labels).all()
    gpu, cpu = (silhouettes(tensor(x[:3000], device), [torch.tensor(labels[:3000])]) for device in ("cuda", "cpu"))
    assert np.allclose(gpu, cpu, atol=1e-4) and 18 <= find_elbow(x, device="cuda").k <= 24


def test_clustering_recovers_from_running_out_of_memory(cramp):
    x, truth = make_blobs(100_000, 768, centers=20, cluster_std=10, random_state=0)
    kmeans(x[:100], 2, device="cuda")
    cramp(150)
    assert adjusted_rand_score(truth, kmeans(x, 20, device="cuda")[0]) > 0.99
    assert 18 <= find_elbow(x, device="cuda").k <= 24


@pytest.mark.parametrize("name", ["PromptORE", "RelationDiscovery", "ZeroShotClassifier", "ZSSKA"])
def test_estimators_fit_save_and_load(sample, name, tmp_path):
    options = {"graph": ASSETS / "tiny-conceptnet.csv", "episodes": 10} if name == "ZSSKA" else {}
    model = getattr(relnb, name)(sample_relations() if name.startswith("Z") else None, **options)
    model.fit(sample[sample["label"] != "spouse"]).save(tmp_path)
    assert (relnb.load(tmp_path).predict(sample) == model.predict(sample)).all()


def test_training_an_adapter_lowers_the_loss(sample, tmp_path):
    rows = sample.assign(label_id=sample["label"], stated=True).sample(1500, replace=True, random_state=0)
    train_adapter(rows, {name: [(name, "")] for name in sample_relations()}, tmp_path / "adapter", device="cuda")
    losses = load_file(tmp_path / "adapter")["losses"]
    assert losses[-10:].mean() < losses[:10].mean()
