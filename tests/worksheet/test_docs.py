"""The examples in the pages on worksheets, the command line and checking."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from .test_command_line import symprob

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "docs" / f"{name}.md" for name in ("worksheets", "command-line", "checking")]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("worksheet", blocks("prob"), ids=lambda block: block[:20])
def test_worksheet(worksheet):
    result = symprob("solve", "-", input=worksheet)
    assert result.exit_code == ("check" in worksheet), result.output


@pytest.mark.parametrize("session", blocks("console"), ids=lambda block: block[:40])
def test_command(session, monkeypatch):
    monkeypatch.chdir(ROOT)
    command, _, shown = session.partition("\n")
    printed = symprob(*shlex.split(command)[2:]).stdout
    assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def test_python():
    outcome = doctest.testfile(str(PAGES[-1]), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
