"""Running the `symprob` command in this process."""

from pathlib import Path

from click.testing import CliRunner

from symprob.cli import main

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def symprob(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
