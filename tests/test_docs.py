"""Everything that is shown to users runs: the example scripts, the pages and the docstrings."""

import doctest
import importlib
import inspect
import pkgutil
import re
import runpy
import textwrap
from pathlib import Path

import pytest
from corpus_cases import base_names

import symprob

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^( *)```(pycon|python)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]
MODULES = [m.name for m in pkgutil.walk_packages(symprob.__path__, "symprob.") if not m.name.endswith("__main__")]
DOCSTRINGS = [
    test
    for name in ("symprob", *MODULES)
    for test in doctest.DocTestFinder().find(importlib.import_module(name))
    if test.examples
]


def assert_passes(test):
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    """An example may write a file or draw a plot."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_example_script(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_page(page):
    """The blocks of a page run in order, and have only the names that the page imports."""
    text, names = page.read_text("utf-8"), {}
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(3))
        if block[2] == "python":
            exec(compile("\n" * line + textwrap.dedent(block[3]), str(page), "exec"), names)
        else:
            test = doctest.DocTestParser().get_doctest(block[3], names, page.name, str(page), line)
            assert_passes(test)
            names = test.globs


@pytest.mark.parametrize("docstring", DOCSTRINGS, ids=lambda test: test.name)
def test_docstring(docstring):
    """A module's own names come first, so that an inner function may share its name with one of sympy's."""
    own = {
        name: item
        for name, item in docstring.globs.items()
        if getattr(item, "__module__", None) == docstring.globs["__name__"]
    }
    docstring.globs |= base_names() | own
    assert_passes(docstring)


def test_every_public_name_has_an_example():
    public = {name: getattr(symprob, name) for name in symprob.__all__}
    ours = {name: item for name, item in public.items() if inspect.getmodule(item).__name__.startswith("symprob")}
    assert [name for name, item in ours.items() if ">>>" not in (item.__doc__ or "")] == []
