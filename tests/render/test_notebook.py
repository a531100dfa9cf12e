"""The example notebook runs, and shows mathematics and pictures."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples" / "tour.ipynb"


def test_the_tour_runs_and_displays_each_kind_of_object():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=120, kernel_name="python3").execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    formulas = "".join(data.get("text/latex", "") for data in shown)
    assert r"X \sim \mathrm{Uniform}(0, 1)" in formulas and r"\sim \mathrm{Beta}(" in formulas
    assert any("CDF method" in data.get("text/markdown", "") for data in shown)
    assert sum("image/png" in data for data in shown) >= 4
