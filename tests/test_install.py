"""relnb works when installed away from its checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def call(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed(origin, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "runs", "build", "_docs", "_proc", "*.egg-info", "__pycache__"),
    )
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, source)  # by way of the sdist
        [package] = tmp_path.glob("*.whl")
    else:
        for words in (
            ["init", "-q"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "test"],
        ):
            call("git", *words, cwd=source)
        package = f"git+{source.as_uri()}"
    call(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, package)
    shutil.rmtree(source)
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert call(sys.executable, "-c", "from relnb.files import ASSETS; print(ASSETS)", **away).startswith(str(site))
    assert "born in" in call(site / "bin" / "relnb", "discover", **away)
    assert "promptore" in call(site / "bin" / "relnb", "reproduce", **away)
    assert (site / "relnb" / "assets" / "adapter.safetensors").stat().st_size < 10_000_000
    assert (site / "relnb" / "assets" / "written" / "health.jsonl").is_file()
