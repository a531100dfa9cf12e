"""Every feature on small and large inputs, through Python and through the command line."""

import io
import math
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks import feature_inputs as inputs
from benchmarks.cases import Names, measure_case, symprob_names, warmed
from benchmarks.measuring import Measurement, guarded, measure, measure_python
from benchmarks.report import Table, duration, factor, is_within, ratio_of, time_of
from tests import corpus_cases

LIMIT_SECONDS = 10
MOST_TIMES_THE_QUERY = 3
FORMATS = ("text", "latex", "markdown", "html", "json")
WORKSHEET_PROBLEMS = (1, 25)
# Students, and the share of their answers that are their own.
CLASSES = ((5, 0.2), (500, 0.2), (500, 1.0))


def _measure(work: Callable[..., Any], **options: Any) -> Measurement:
    return measure(work, **{"budget": 0.3, "limit": LIMIT_SECONDS} | options)


def _evaluation(code: str, names: Names, **options: Any) -> Measurement:
    compiled = compile(code, "benchmark", "eval")
    return _measure(lambda: eval(compiled, names), **options)


def _renderings(derive: str, names: Names) -> list[Measurement]:
    """As text, LaTeX and HTML, each of a derivation that has not been shown before."""

    def from_one_derivation() -> Measurement:
        derivation = eval(derive, names)
        return Measurement(value=[_measure(show) for show in (derivation.__str__, derivation.latex, derivation.html)])

    measured = guarded(from_one_derivation)
    return measured.value or [measured] * 3


def _queries(size: str, column: int, names: Names) -> tuple[Table, list[float]]:
    """The table, and for each query the time of rendering as LaTeX over the time of the query."""
    table = Table(f"{size} query", "time", "derive", "against the query", "as text", "as LaTeX", "as HTML")
    ratios = []
    for query, arguments in inputs.QUERIES.items():
        call, derive = f"{query}({arguments[column]})", f"derive({query}, {arguments[column]})"
        plain = _evaluation(call, names)
        cells = [""] * 5
        if not plain.failure and query != "sample":
            derived = _evaluation(derive, names)
            cells[:2] = time_of(derived), ratio_of(derived, plain)
            if not derived.failure:
                _, as_latex, _ = renderings = _renderings(derive, names)
                cells[2:] = map(time_of, renderings)
                ratios.append(math.inf if as_latex.failure else as_latex.seconds / plain.seconds)
        table.add(f"`{call}`", time_of(plain), *cells)
    return table, ratios


def _checks(names: Names) -> tuple[Table, list[float]]:
    """The table, and for each answer the time of the check, which solves the query too, over that of the query."""
    table, ratios = Table("query", "answer", "status", "as expected", "check", "query alone", "ratio"), []
    for query, arguments, answer, status in inputs.CHECKS:
        plain = _evaluation(f"{query}({arguments})", names)
        checked = _evaluation(f"check({answer!r}, {query}, {arguments}).status", names, summarize=str)
        times = time_of(checked), time_of(plain), ratio_of(checked, plain)
        table.add(f"`{query}({arguments})`", f"`{answer}`", checked.value or "", checked.value == status, *times)
        ratios.append(math.inf if checked.failure or plain.failure else checked.seconds / plain.seconds)
    return table, ratios


def _against_the_query(names: Names) -> list[Table]:
    measured = {
        "rendering as LaTeX, small queries": _queries("small", 0, names),
        "rendering as LaTeX, large queries": _queries("large", 1, names),
        "check": _checks(names),
    }
    summary = Table("feature", "median time against the query", "required", "holds")
    for title, (_, ratios) in measured.items():
        median = statistics.median(ratios or [math.inf])
        summary.add(title, factor(median), f"at most {MOST_TIMES_THE_QUERY}x", median <= MOST_TIMES_THE_QUERY)
    return [summary, *(table for table, _ in measured.values())]


def _plots(names: Names) -> Table:
    import_module("matplotlib").use("Agg")
    pyplot = import_module("matplotlib.pyplot")
    table = Table("plot", "law and plot", "saving as PNG")

    def save(axes: Any) -> None:
        axes.figure.savefig(io.BytesIO())

    def add(title: str, plot: Callable[[], Any]) -> None:
        plotted = _measure(plot)
        table.add(title, time_of(plotted), "" if plotted.failure else time_of(_measure(save, prepare=plot)))

    save(pyplot.subplots()[1])  # loads the fonts
    pyplot.close()
    add("matplotlib alone, one line", lambda: pyplot.subplots()[1].plot([0, 1])[0].axes)
    for law in inputs.PLOTTED_LAWS:
        add(f"`{law}.plot()`", lambda: eval(law, names).plot())
    return table


def _both_ways(*arguments: str) -> tuple[Measurement, Measurement]:
    """A command in a process that has made its imports, and as a whole process."""

    def after_import() -> Measurement:
        main = import_module("symprob.cli").main

        def command() -> None:
            try:
                main(arguments)
            except SystemExit as stop:
                if stop.code:
                    raise RuntimeError(f"exit status {stop.code}") from None

        with redirect_stderr(io.StringIO()):
            return _measure(command, limit=60)

    return guarded(after_import), measure_python("-m", "symprob", *arguments, runs=2, budget=0.5, limit=60)


def _formats(folder: Path) -> Table:
    table = Table("worksheet", "format", "after imports", "whole command")
    sheet, output = folder / "sheet.prob", str(folder / "report")
    for problems in WORKSHEET_PROBLEMS:
        sheet.write_text(inputs.worksheet(problems), encoding="utf-8")
        for options in [("text",), *((name, "--steps") for name in FORMATS)]:
            times = _both_ways("solve", str(sheet), "-o", output, "--format", *options)
            table.add(f"{4 * problems} queries", f"`{' '.join(options)}`", *map(time_of, times))
    return table


def _median_query_seconds(names: Names) -> float:
    """Every fifth problem of the corpus is enough for a median."""
    cases = corpus_cases.answerable()[::5]
    runs = [measure_case(case, names, lambda *_: None, runs=2, limit=LIMIT_SECONDS) for case in cases]
    return statistics.median(run.seconds for run in runs if not run.failure)


def _grading(folder: Path, median_query: float) -> Table:
    baseline = f"a median query ({duration(median_query)}) for each answer"
    table = Table("grade, 10 questions", "after imports", "whole command", baseline, "whole command is faster")
    key, answers = folder / "key.prob", folder / "answers.csv"
    key.write_text(inputs.KEY, encoding="utf-8")
    for students, own_share in CLASSES:
        answers.write_text(inputs.class_answers(students, own_share), encoding="utf-8")
        inside, whole = _both_ways("grade", str(key), str(answers), "-o", str(folder / "results.csv"))
        allowed = Measurement(students * len(inputs.QUESTIONS) * median_query)
        verdict = is_within(1, whole, allowed) if students >= 500 else ""
        title = f"{students} students, {own_share:.0%} of answers with random numbers"
        table.add(title, time_of(inside), time_of(whole), time_of(allowed), verdict)
    return table


def run() -> Iterator[Table]:
    names = symprob_names()
    with tempfile.TemporaryDirectory() as folder:
        yield _formats(Path(folder))
        yield _grading(Path(folder), _median_query_seconds(names))
    for module in ("numpy", "latex2mathml.converter"):  # symprob imports them late, and imports are not timed
        import_module(module)
    exec(inputs.MODELS + inputs.LARGE_MODELS, names)
    with suppress(Exception):  # a broken check is reported in its own table
        eval("check('1/5', P, Die('D', 5) < 3)", names)  # builds the parser, which a process does once
    warmed(names)
    yield from _against_the_query(names)
    yield _plots(names)
