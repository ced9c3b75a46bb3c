"""Encoding on a real local cluster."""

import os
import signal
import threading
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone

import relnb


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "memory_limit": 0,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def test_same_vectors_with_a_worker_killed_mid_run(client, sample):
    workers, killed = client.run(os.getpid), []

    def kill_a_busy_worker():
        deadline = time.monotonic() + 120
        while not killed and time.monotonic() < deadline:
            for address, tasks in client.processing().items():
                if not killed and any(task.startswith("_work-") for task in tasks):
                    os.kill(workers[address], signal.SIGKILL)
                    killed.append(address)
            time.sleep(0.05)

    (killer := threading.Thread(target=kill_a_busy_worker)).start()
    remote = relnb.Encoder(client=client, cache=False).encode(sample.head(128))
    killer.join()
    assert killed and np.allclose(remote, relnb.Encoder().encode(sample.head(128)), atol=0.05)


def test_the_command_and_a_clone_use_the_cluster(client, sample, run, monkeypatch):
    monkeypatch.setenv("RELNB_CACHE_GB", "0")
    relnb.write_table(sample.head(20), "pairs.csv")
    expected = relnb.Encoder().encode(sample.head(20))
    monkeypatch.setattr("relnb.network.runner.Runner.__call__", None)  # this process can no longer encode
    assert run("embed", "pairs.csv", "-o", "out.npy", "--scheduler", client.scheduler.address)[0] == 0
    assert np.allclose(np.load("out.npy"), expected, atol=0.05)
    assert clone(relnb.PromptORE(2, client=client)).fit(sample.head(20)).n_relations_ == 2
