"""`symprob solve`, as a user runs it."""

import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
import sympy
from typesetting import needs_pdflatex

from .running import EXAMPLES, symprob

HOSTILE = r"<script>alert(1)</script> \input{/etc/passwd} $x$ `a` [b](c) 50% &"
SHEET = f"X ~ U(0, 1)\nq1: P(X > 1/3)\npdf(X^2)\ncheck E(X): {HOSTILE}\ncheck Var(X): 1/3\nE(<b>)\n"


def test_text_gives_the_exact_value_and_a_decimal():
    result = symprob("solve", EXAMPLES / "bayes.prob")
    assert "P(B = blue | F = apple) = 9/11 ≈ 0.818182\n" in result.stdout
    assert "posterior(theta | K = 2) = Beta(3, 99)\n" in result.stdout


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.prob")), ids=lambda path: path.name)
def test_examples_run_with_steps(path):
    result = symprob("solve", path, "--steps")
    assert result.exit_code == (path.name == "errors-in-print.prob"), result.output
    assert len(result.stdout) > len(symprob("solve", path).stdout)


def test_the_three_errors_in_print_are_caught():
    checks = json.loads(symprob("solve", EXAMPLES / "errors-in-print.prob", "--format", "json").stdout)
    assert [check["status"] for check in checks] == ["incorrect"] * 3
    assert checks[0]["mistake"] == "cdf-for-pdf"
    assert checks[1]["exact"] == "54/61"
    assert sympy.simplify(sympy.sympify(checks[2]["exact"]) - sympy.sympify("(n - 1)*sigma**2/n")) == 0


@pytest.mark.parametrize(
    ("text", "status"),
    [("E(X)", 0), ("check E(X): 0.50", 0), ("check E(X): 2", 1), ("check E(X): ?", 1), ("E(X; check E(X): 2", 2)],
)
def test_exit_status(text, status):
    assert symprob("solve", "-e", "X ~ U(0, 1)", "-e", text).exit_code == status


def test_json_has_an_object_for_each_query_check_and_failure():
    query, function, _, check, failure = json.loads(symprob("solve", "-", "--format", "json", input=SHEET).stdout)
    assert query == {"label": "q1", "query": "P(X > 1/3)", "exact": "2/3", "latex": r"\frac{2}{3}", "decimal": 2 / 3}
    assert function["decimal"] is None and function["label"] is None
    assert (check["status"], check["mistake"], check["exact"]) == ("incorrect", "second-moment-for-variance", "1/12")
    assert failure["error"].startswith("line 6, column 3")


def test_a_long_exact_value_leaves_its_decimal_in_view():
    markdown = symprob("solve", "-e", "K ~ Bin(200, 1/3); P(K = 0)", "--format", "markdown").stdout
    assert rf"\approx {(2 / 3) ** 200 * 1e36:.6g} \times 10^{{-36}}" in markdown
    assert f"Exactly: `{2**200}/{3**200}`" in markdown


def test_a_huge_exact_value_is_printed():
    (record,) = json.loads(symprob("solve", "-e", "K ~ Bin(9000, 1/7); P(K = 0)", "--format", "json").stdout)
    assert len(record["exact"]) > 14_000 and record["decimal"] is None
    assert symprob("solve", "-e", "K ~ Bin(9000, 1/7); P(K = 0)").stdout.endswith("e-603\n")


@pytest.mark.parametrize("extension", ["txt", "tex", "md", "html", "json"])
def test_checks_appear_in_every_format(extension, tmp_path):
    output = tmp_path / f"report.{extension}"
    result = symprob("solve", "-", "-o", output, input=SHEET)
    assert (result.exit_code, result.stdout) == (2, "") and "line 6" in result.stderr
    assert "second-moment-for-variance" in output.read_text(encoding="utf-8")
    assert [path.name for path in tmp_path.iterdir()] == [output.name]


def test_html_is_offline_with_plots_and_keeps_text_as_text():
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = words.append
    parser.feed(symprob("solve", "-", "--format", "html", "--steps", input=SHEET).stdout)
    names = {tag for tag, _ in tags}
    assert {"math", "img"} <= names and not {"script", "b", "link"} & names
    assert all(attributes.get("src", "data:").startswith("data:") for _, attributes in tags)
    assert HOSTILE in words


def test_latex_and_markdown_keep_text_as_text():
    assert r"\input" not in symprob("solve", "-", "--format", "latex", input=SHEET).stdout
    markdown = symprob("solve", "-", "--format", "markdown", input=SHEET).stdout
    assert f"`` {HOSTILE} ``" in markdown
    assert not re.search("<[a-z]", re.sub("`+.*`+", "", markdown))


@needs_pdflatex
def test_latex_compiles(tmp_path):
    sheet = SHEET + (EXAMPLES / "several-variables.prob").read_text(encoding="utf-8")
    symprob("solve", "-", "--steps", "-o", tmp_path / "report.tex", input=sheet)
    run = subprocess.run(["pdflatex", "-halt-on-error", "report.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout[-600:]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "\t").replace("\n", "  \n\n  "),
        lambda text: text.replace("-", "−").replace("~", "∼"),
    ],
)
def test_a_worksheet_as_editors_save_it(change):
    def values(text):
        records = json.loads(symprob("solve", "-", "--format", "json", input=text.encode()).stdout)
        return [(record["exact"], record.get("status")) for record in records]

    text = (EXAMPLES / "errors-in-print.prob").read_text(encoding="utf-8")
    assert values(change(text)) == values(text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one worksheet"),
        (["missing.prob"], "No such file"),
        (["-e", "1", "-o", "out.pdf"], "name a --format"),
        (["-e", "1", "-o", "nowhere/out.txt"], "no folder"),
        (["-e", "1", "--timeout", "0"], "--timeout"),
        (["sheet.txt", "-o", "sheet.txt"], "also an input"),
        (["sheet.txt"], "--encoding"),
        (["sheet.txt", "--encoding", "rot13"], "not a text encoding"),
        (["-e", "X ~ N(0, 1); E(X^4)", "--timeout", "1e-9"], "larger --timeout"),
    ],
)
def test_refusals(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sheet.txt").write_bytes("X ~ U(0, 1); E(X²)".encode("cp1252"))
    result = symprob("solve", *arguments)
    assert result.exit_code == 2 and message in result.output
    assert symprob("solve", "sheet.txt", "--encoding", "cp1252").stdout.endswith("1/3 ≈ 0.333333\n")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    output = tmp_path / "report.txt"
    output.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    result = symprob("solve", "-e", "1 + 1", "-o", output)
    assert result.exit_code == 2 and "No space left" in result.stderr
    assert output.read_text() == "old" and list(tmp_path.iterdir()) == [output]


def test_as_a_module_in_an_ascii_locale_without_the_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "symprob", "solve", "-e", "X ~ Die(6); E(X)/3"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert run.stdout.decode().endswith("7/6 ≈ 1.16667\n")
    assert not re.search(rb"\| +(matplotlib|numpy|latex2mathml)\n", run.stderr)


def test_help_and_version():
    assert re.fullmatch(r"symprob \d+\.\d+.*\n", symprob("--version").stdout)
    assert all("Examples:" in symprob(*command, "--help").stdout for command in ([], ["solve"], ["grade"]))
