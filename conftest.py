"""Run the notebooks' examples as tests, against the exported modules, and keep tests out of the user's cache."""

import importlib
import json
import os
import re
import tempfile
from contextlib import chdir

import matplotlib.pyplot as plt
import pytest

plt.switch_backend("agg")
CACHE = tempfile.TemporaryDirectory(prefix="relnb-tests-")
os.environ["RELNB_CACHE"] = CACHE.name
if "RELNB_DATA" in os.environ:
    os.environ["RELNB_DATA"] = os.path.realpath(os.environ["RELNB_DATA"])

NOT_AN_EXAMPLE = re.compile(r"^# ?\| *(export|exporti|slow|notest|eval: *false)\s*$", re.MULTILINE)


def pytest_collect_file(parent, file_path):
    if file_path.suffix == ".ipynb":
        return Notebook.from_parent(parent, path=file_path)


class Notebook(pytest.File):
    def collect(self):
        cells = json.loads(self.path.read_text(encoding="utf-8"))["cells"]
        # Parameterised notebooks are experiments: tests/test_reproduce.py runs them at a tiny size.
        if not any("parameters" in cell["metadata"].get("tags", ()) for cell in cells):
            code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
            yield Examples.from_parent(self, name="examples", cells=code)


class Examples(pytest.Item):
    def __init__(self, *, cells, **options):
        super().__init__(**options)
        self.cells = cells

    def runtest(self):
        names = {}
        if exported := re.search(r"\| *default_exp (\S+)", "\n".join(self.cells)):
            names |= vars(importlib.import_module(f"relnb.{exported[1]}".removesuffix(".__init__")))
        with chdir(self.path.parent):
            for cell in self.cells:
                self.cell = cell
                if not NOT_AN_EXAMPLE.search(cell):
                    exec(compile(cell, f"<{self.path.name}>", "exec"), names)
        plt.close("all")

    def repr_failure(self, excinfo):
        frames = excinfo.traceback.filter(lambda frame: not re.search("_pytest|pluggy", str(frame.path)))
        excinfo.traceback = frames
        return f"{getattr(self, 'cell', '')}\n\n{excinfo.getrepr(style='short')}"

    def reportinfo(self):
        return self.path, 0, self.path.name
