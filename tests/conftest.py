import os
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import relnb
from relnb import cli


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def sample():
    return relnb.load_dataset("sample")


@pytest.fixture(scope="session")
def data():
    """The benchmark folder, for tests that can't do without it."""
    folder = os.environ.get("RELNB_DATA", "")
    if not Path(folder, "fewrel", "val_pubmed.json").is_file():
        pytest.skip("needs the benchmark data in RELNB_DATA")
    return folder


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command in this process, in an empty folder. Returns its exit status, output and errors."""

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["relnb", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return command


@pytest.fixture(scope="session")
def relnb_command():
    """The words that start relnb in a process of its own."""
    return [sys.executable, "-c", "from relnb.cli import main; main()"]
