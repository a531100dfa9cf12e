"""The command line: arguments, files and exit statuses."""

import codecs
import gc
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

import click

from symprob.engine.solving import DEFAULT_TIMEOUT
from symprob.errors import SymprobError
from symprob.worksheet import formats, grading
from symprob.worksheet.asking import Settings
from symprob.worksheet.class_list import read_submissions
from symprob.worksheet.runner import run

T = TypeVar("T")

_MAX_BYTES = 50_000_000


class Failure(click.ClickException):
    exit_code = 2


@contextmanager
def _reported(place: str) -> Iterator[None]:
    try:
        yield
    except SymprobError as error:
        raise Failure(f"{place}: {error}") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Failure(f"{place}: {error.strerror}.") from None
    except Exception as error:
        raise Failure(f"{place}: symprob failed with {error!r}. This is a bug; please report it.") from None


def _known_encoding(_context: click.Context, _option: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name} is not a text encoding. Try cp1252, latin-1 or utf-16.") from None
    return codecs.lookup(name).name


def _read(file: BinaryIO, encoding: str, fix: str = "Save it as UTF-8, or name its encoding with --encoding") -> str:
    data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise Failure(f"{file.name} is larger than the limit of {_MAX_BYTES // 10**6} MB.")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise Failure(f"{file.name} is not {encoding.upper()} text. {fix}.") from None


def _require_writable(output: Path | None, *inputs: BinaryIO | None) -> None:
    """Checked before the work starts, so that a long run is not lost."""
    if output and not output.parent.is_dir():
        raise Failure(f"cannot write {output}: there is no folder {output.parent}.")
    names = [str(getattr(file, "name", "")) for file in inputs if file]
    if output and output.exists() and any(os.path.exists(name) and output.samefile(name) for name in names):
        raise Failure(f"{output} is also an input. Choose another name for the output.")


def _write(text: str, output: Path | None) -> None:
    """A file is replaced in one step, so it is never left half written."""
    data = text.encode("utf-8", "replace")
    if output is None:
        click.echo(data, nl=False)
    elif output.exists() and not output.is_file():
        output.write_bytes(data)
    else:
        output = output.resolve()
        draft = output.with_name(f".{output.name}.{os.getpid()}.part")
        try:
            draft.write_bytes(data)
            if output.exists():
                draft.chmod(output.stat().st_mode)
            draft.replace(output)
        finally:
            draft.unlink(missing_ok=True)


def _with_progress(label: str, fewest: int, work: Sequence[T]) -> Iterator[T]:
    is_hidden = len(work) < fewest or not sys.stderr.isatty()
    with click.progressbar(work, label=label, file=sys.stderr, show_pos=True, hidden=is_hidden) as bar:
        yield from bar


_output_option = partial(click.option, "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT")
_encoding_option = partial(click.option, "--encoding", default="utf-8", callback=_known_encoding, metavar="NAME")
_timeout_option = partial(
    click.option,
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symprob", message="%(package)s %(version)s")
def main() -> None:
    """Exact probability, with the working shown and answers checked.

    \b
    Examples:
      symprob solve -e 'X ~ Uniform(0, 1); pdf(exp(-X^2))' --steps
      symprob solve homework.prob -o homework.html
      symprob grade key.prob answers.csv -o results.csv
    """
    gc.freeze()  # searching the libraries for garbage, on the way and at exit, would take a tenth of a short run


@main.command()
@click.argument("file", type=click.File("rb"), required=False)
@click.option("-e", "texts", multiple=True, metavar="TEXT", help="The worksheet itself, in place of FILE.")
@click.option("--steps", is_flag=True, help="Show the derivation of each result.")
@click.option("--format", "format_", type=click.Choice(list(formats.FORMATS)), help="[default: from OUT, or text]")
@_output_option(help="Write to this file: .txt, .tex, .md, .html or .json.")
@_timeout_option(help="The limit for each query.")
@_encoding_option(help="The encoding of FILE, if it is not UTF-8.")
def solve(
    file: BinaryIO | None,
    texts: tuple[str, ...],
    steps: bool,
    format_: str | None,
    output: Path | None,
    timeout: float,
    encoding: str,
) -> None:
    """Answer the queries of a worksheet, and mark its checks.

    FILE is a worksheet, or - for standard input. The exit status is 0 if all was done and every check passed, 1 if
    a check failed, and 2 after an error.

    \b
    Examples:
      symprob solve -e 'X ~ N(100, 225); P(X > 130)'
      symprob solve -e 'X ~ Exp(2); check Var(X): 1/2'
      symprob solve homework.prob --steps -o homework.tex
    """
    if bool(file) == bool(texts):
        raise click.UsageError("give one worksheet: a FILE, - for standard input, or -e 'TEXT'.")
    format_ = format_ or (formats.BY_EXTENSION.get(output.suffix.lower()) if output else "text")
    if format_ is None:
        raise click.UsageError(f"name a --format, or end OUT with one of {', '.join(formats.BY_EXTENSION)}.")
    _require_writable(output, file)
    name = str(getattr(file, "name", "<stdin>")) if file else "-e"
    with _reported(name):
        text = _read(file, encoding) if file else "\n".join(texts)
        report = run(text, Settings(timeout, steps), partial(_with_progress, "Solving", 40))
        if not any(entry.is_query or entry.error for entry in report.entries):
            click.echo(f"{name}: nothing is asked. Add a query, such as E(X).", err=True)
        document = formats.FORMATS[format_](report, Path(name).stem if file and name != "<stdin>" else "Worksheet")
    with _reported(str(output or "output")):
        _write(document, output)
    if output or format_ != "text" or not sys.stdout.isatty():
        for entry in report.entries:
            if entry.error:
                click.echo(f"{name}: {entry.error}", err=True)
    sys.exit(report.exit_status)


@main.command()
@click.argument("key", type=click.File("rb"))
@click.argument("answers", type=click.File("rb"))
@_output_option(help="Write the results to this CSV file, and not to standard output.")
@_timeout_option(help="The limit for each query, and for each answer.")
@_encoding_option(help="The encoding of ANSWERS, if it is not UTF-8; for example cp1252.")
def grade(key: BinaryIO, answers: BinaryIO, output: Path | None, timeout: float, encoding: str) -> None:
    """Mark a class's answers.

    KEY is a worksheet whose questions have labels, as in q1: E(X). ANSWERS is a CSV file with a first column that
    names the student, and a column for each label. The results have a row for each student and question.

    \b
    Examples:
      symprob grade key.prob answers.csv
      symprob grade key.prob answers.csv --encoding cp1252 -o results.csv
    """
    _require_writable(output, key, answers)
    with _reported(key.name):
        questions = grading.questions_of(run(_read(key, "utf-8", "Save it as UTF-8"), Settings(timeout)))
    with _reported(getattr(answers, "name", "<stdin>")):
        submissions = read_submissions(_read(answers, encoding), list(questions))
        grades = list(grading.grade(questions, _with_progress("Grading", 2, submissions)))
    with _reported(str(output or "output")):
        _write(grading.as_csv(grades), output)
    if output:
        tally = ", ".join(f"{count} {status}" for status, count in Counter(x.status for x in grades).most_common())
        click.echo(f"Wrote {output}: {tally}.", err=True)
