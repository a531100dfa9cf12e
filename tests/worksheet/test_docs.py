"""The worksheets and commands that the pages show. tests/test_docs.py runs their Python."""

import doctest
import re
import shlex

import pytest

from .running import ROOT, symprob

PAGES = [ROOT / "docs" / f"{name}.md" for name in ("worksheets", "command-line", "checking")]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("worksheet", blocks("prob"), ids=lambda block: block[:20])
def test_worksheet(worksheet):
    result = symprob("solve", "-", input=worksheet)
    assert result.exit_code == ("check" in worksheet), result.output


@pytest.mark.parametrize("transcript", blocks("console"), ids=lambda block: block[:40])
def test_command(transcript, monkeypatch):
    monkeypatch.chdir(ROOT)
    command, _, shown = transcript.partition("\n")
    printed = symprob(*shlex.split(command)[2:]).stdout
    assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
