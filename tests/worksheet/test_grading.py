"""`symprob grade`, on files as spreadsheets save them."""

import csv
import io
import os
import subprocess
import sys

import pytest

from symprob import queries

from .running import EXAMPLES, symprob

KEY = "A, B ~ iid Die(6)\nq1: P(A + B > 9)\nq2: Std(A)\n"


@pytest.fixture
def grade(tmp_path):
    def run(answers, *options, key=KEY):
        (tmp_path / "key.prob").write_text(key, encoding="utf-8")
        (tmp_path / "answers.csv").write_bytes(answers if isinstance(answers, bytes) else answers.encode())
        return symprob("grade", tmp_path / "key.prob", tmp_path / "answers.csv", *options)

    return run


def rows(result):
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


def marks(result):
    return [row["mistake"] or row["status"] for row in rows(result)]


def test_the_example_class():
    assert marks(symprob("grade", EXAMPLES / "key.prob", EXAMPLES / "answers.csv")) == [
        *("correct", "correct", "correct", "correct"),
        *("strict-inequality", "std-for-variance", "missing-branch", "reversed-conditional"),
        *("rounded", "second-moment-for-variance", "correct", "rounded"),
        *("unreadable", "blank", "incorrect", "unnormalised"),
    ]


@pytest.mark.parametrize(
    "answers",
    [
        "student,q1,q2\ns01,1/6,1.708\ns02,,35/12\n",
        "\ufeffName;Q1;Q2\r\ns01;1/6;1,708\r\n;;\r\ns02;;35/12",
        "sep=;\nName;Q1;Q2\ns01;1/6;1,708\ns02; ;35/12\n",
        "student\tq2\tq1\rs01\t1.708\t1/6\rs02\t35/12\r",
        'Quiz 3, "week 2\n\n,,\nstudent , Q 1 , q2:\ns01, "1/6", "1,708"\n\ns02,,35/12,,\n',
        ',id,q1,notes,q2\n,s01,=1/6,"late,\nill",1.708\n,id,q1,notes,q2\n,s02,,,35/12\n',
        "```\nq1,q2,student\n1/6,1.708,s01\n,35/12,s02\n```\n",
        ",q1,q2\ns01,'1/6,1.708\ns02,,35/12\n",
    ],
)
def test_layouts(grade, answers):
    result = grade(answers)
    assert marks(result) == ["correct", "rounded", "blank", "variance-for-std"]
    assert [(row["student"], row["question"]) for row in rows(result)][::3] == [("s01", "q1"), ("s02", "q2")]


def test_one_bad_row_does_not_stop_the_class(grade):
    slow = r"\int_0^1\int_0^1\int_0^1\int_0^1 \sin(a b c u) da db dc du"
    answers = f'student,q1,q2\ns01,9^9^9^9,{slow}\ns02,"1/6,1.7\ns03,0,17,1.7\ns04,{"9" * 200_000},\0\ns05,1/6,1.7\n'
    assert marks(grade(answers, "--timeout", "0.3")) == [
        *("undecided", "undecided", "unreadable", "rounded", "unreadable", "unreadable"),
        *("undecided", "unreadable", "correct", "rounded"),
    ]


def test_no_cell_starts_a_formula(grade):
    first, second = rows(grade('student,q1,q2\n@SUM(A1),"=HYPERLINK(""x"")",-0.5\n'))
    assert (first["student"], first["answer"], second["answer"]) == ("'@SUM(A1)", '\'=HYPERLINK("x")', "-0.5")


def test_each_question_and_slip_is_solved_once(grade, monkeypatch):
    solved = []
    solve = queries.moments.solve
    monkeypatch.setattr(queries.moments, "solve", lambda *args, **options: solved.append(1) or solve(*args, **options))
    counts = []
    for size in (1, 30):
        solved.clear()
        assert len(rows(grade("student,q1,q2\n" + "".join(f"s{n},1/{n + 50},{n}\n" for n in range(size))))) == 2 * size
        counts.append(len(solved))
    assert counts[0] == counts[1] > 0


def test_another_encoding(grade):
    answers = "élève,q1,q2\ns01,6/6²,1.71\n".encode("cp1252")
    refused = grade(answers)
    assert refused.exit_code == 2 and "not UTF-8" in refused.stderr and "--encoding" in refused.stderr
    assert marks(grade(answers, "--encoding", "cp1252")) == ["correct", "rounded"]


@pytest.mark.parametrize(
    ("answers", "key", "message"),
    [
        ("", KEY, "header should be: student, q1, q2"),
        ("student,q1,q22\ns01,1,2\n", KEY, "no column for q2. Is it q22?"),
        ("student,q1,q2,Q2\ns01,1,2,3\n", KEY, "2 columns for q2"),
        ("q1,q2\n1,2\n", KEY, "must name the student"),
        ("student,q1,q2\n", KEY, "no students"),
        ("student,q1\ns01,1\n", "A ~ Die(6); E(A)", "no labelled query"),
        ("student,q1\ns01,1\n", "A ~ Dei(6); q1: E(A)", "line 1, column 5"),
    ],
)
def test_refusals_write_nothing(grade, tmp_path, answers, key, message):
    result = grade(answers, "-o", tmp_path / "results.csv", key=key)
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "results.csv").exists()


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_progress_is_shown_on_a_terminal(tmp_path):
    reader, terminal = os.openpty()
    files = [EXAMPLES / "key.prob", EXAMPLES / "answers.csv", "-o", tmp_path / "results.csv"]
    subprocess.run([sys.executable, "-m", "symprob", "grade", *files], stderr=terminal, check=True)
    shown = os.read(reader, 10_000)
    for descriptor in (reader, terminal):
        os.close(descriptor)
    assert b"Grading" in shown and b"4/4" in shown
    assert len((tmp_path / "results.csv").read_text(encoding="utf-8").splitlines()) == 17
