"""The derivation of each query that a corpus problem makes."""

from functools import cache
from typing import NamedTuple

from corpus_cases import answerable, base_names

import symprob
from symprob.queries.derivations import derive

QUERIES = [
    name for name in symprob.queries.__all__ if name not in ("Law", "clt", "derive", "sample") and "plot" not in name
]
CASES = {case["id"]: case for case in answerable()}


class Worked(NamedTuple):
    query: object
    args: tuple
    kwargs: dict
    derivation: object


def derivations_of(case):
    """Run the problem with each query replaced by one that keeps its working."""
    found = []

    def keeping(query):
        def run(*args, **kwargs):
            found.append(Worked(query, args, kwargs, derive(query, *args, **kwargs)))
            return found[-1].derivation.result

        return run

    names = base_names() | {name: keeping(getattr(symprob, name)) for name in QUERIES}
    exec(case["setup"], names)
    return eval(case["query"], names), names, found


@cache
def worked(case_id):
    return derivations_of(CASES[case_id])
