"""Running pdflatex once on many fragments."""

import re
import shutil
import subprocess

import pytest

from symprob.render import escape_latex, latex_document

needs_pdflatex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")


def typeset(fragments, folder):
    """The names of those that gave an error, and of those in which something ran off the page."""
    body = "\n".join(
        f"\\typeout{{FRAGMENT {i}}}\\subsection*{{{escape_latex(name)}}}\n{text}\n\\par"
        for i, (name, text) in enumerate(fragments.items())
    )
    (folder / "all.tex").write_text(latex_document(body), encoding="utf-8")
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"],
        cwd=folder,
        capture_output=True,
        timeout=300,
    )
    logs = re.split(r"^FRAGMENT \d+$", (folder / "all.log").read_text(errors="replace"), flags=re.MULTILINE)[1:]
    assert len(logs) == len(fragments), run.stdout[-2000:]
    failed = [name for name, log in zip(fragments, logs) if re.search(r"^! |^Missing character", log, re.MULTILINE)]
    assert failed or run.returncode == 0
    return failed, [name for name, log in zip(fragments, logs) if "Overfull" in log]
