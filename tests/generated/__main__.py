"""The long run: python -m tests.generated --count 2000 --seed 1"""

import argparse
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from random import Random

from .checks import FAULTS, Report, examine
from .strategies import QUERIES, SHAPES, random_problem

STATUSES = ("solved", "open form", "undefined", "refused", *FAULTS)
REFUSAL_KINDS_SHOWN = 12


def _examine_numbered(name: str, shape: str | None, query: str | None) -> tuple[str, Report]:
    report = examine(random_problem(Random(name), shape, query))
    return name, replace(report, answer=replace(report.answer, result=None))


def _reports(names: list[str], options: argparse.Namespace) -> Iterator[tuple[str, Report]]:
    examine_one = partial(_examine_numbered, shape=options.shape, query=options.query)
    if options.jobs == 1:
        yield from map(examine_one, names)
        return
    with Pool(options.jobs) as pool:
        yield from pool.imap_unordered(examine_one, names, chunksize=10)


def _kind_of_refusal(message: str) -> str:
    """The message's first words, without the formulas that differ from one problem to the next."""
    error, _, text = message.partition(": ")
    words = [word for word in text.split() if re.fullmatch(r"[a-z]{2,}[,:;]?", word)]
    return f"{error}: {' '.join(words[:6])}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.generated", description="Check generated problems.")
    parser.add_argument("--count", type=int, default=2000, help="how many problems to run")
    parser.add_argument("--seed", type=int, default=0, help="each seed gives its own fixed sequence of problems")
    parser.add_argument("--start", type=int, default=0, help="the first problem's place in the sequence")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument("--shape", choices=SHAPES, help="build only this shape of model")
    parser.add_argument("--query", choices=QUERIES, help="ask only this query")
    options = parser.parse_args()

    names = [f"{options.seed}:{index}" for index in range(options.start, options.start + options.count)]
    counts: Counter[str] = Counter()
    refusals = defaultdict(list)
    started = time.monotonic()
    for name, report in _reports(names, options):
        counts[report.status] += 1
        counts["judged"] += report.judged
        if report.fault:
            print(f"{report.fault} [{name}]", flush=True)
        elif report.status == "refused":
            refusals[_kind_of_refusal(report.answer.message)].append(report.reproduction)

    print("\nCommonest refusals, each with its shortest example:")
    for kind, examples in sorted(refusals.items(), key=lambda item: -len(item[1]))[:REFUSAL_KINDS_SHOWN]:
        print(f"{len(examples):5}  {kind}\n       {min(examples, key=len)}")
    print(f"\n{options.count} problems in {time.monotonic() - started:.0f} s; the oracle judged {counts['judged']}")
    print(", ".join(f"{status} {counts[status]}" for status in STATUSES))
    return int(any(counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
