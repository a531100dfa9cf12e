"""The problems of large.toml, beside the best peer for each that has one."""

import math
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import sympy

from benchmarks import large_peers
from benchmarks.cases import MEMORY_LIMIT_MEGABYTES, known_value, large_cases, measure_case, symprob_names
from benchmarks.measuring import Measurement, guarded, measure
from benchmarks.report import Table, factor, is_within, memory_of, ratio_of, time_of

FLOAT_TOLERANCE = 1e-6  # pgmpy rounds a joint covariance to 8 decimals


class Peer(NamedTuple):
    name: str
    load: Callable[[], large_peers.Work]
    required_speedup: float


PEERS = {
    "many-dice": Peer("dyce", large_peers.dice_on_dyce, 100),
    "binomial-tail": Peer("lea", large_peers.binomial_tail_on_lea, 300),
    "birthdays": Peer("icepool", large_peers.birthdays_on_icepool, 50),
    "hidden-chain": Peer("icepool, forward pass", large_peers.hidden_chain_on_icepool, 2),
    "network": Peer("pgmpy, floats", large_peers.network_on_pgmpy, 1 / 3),
    "kalman": Peer("pgmpy, floats", large_peers.kalman_on_pgmpy, 1 / 3),
}


def _measure_peer(peer: Peer) -> Measurement:
    """The peer is imported in a process of its own, so that it does not count in symprob's memory."""

    def after_import() -> Measurement:
        warnings.simplefilter("ignore")
        return measure(peer.load(), summarize=lambda value: value, limit=120)

    return guarded(after_import)


def _agree(ours: sympy.Expr, theirs: Fraction | float) -> bool:
    if isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=FLOAT_TOLERANCE)
    return ours == sympy.Rational(theirs.numerator, theirs.denominator)


def run() -> list[Table]:
    names = symprob_names()
    versus = Table("problem", "symprob", "peer", "its time", "same value", "speed-up", "required", "holds")
    alone = Table("problem", "time", "peak memory", f"right, in under {MEMORY_LIMIT_MEGABYTES} MB")
    for title, case in large_cases().items():
        ours = measure_case(case, names, known_value)
        alone.add(title, time_of(ours), memory_of(ours), not ours.failure and ours.megabytes < MEMORY_LIMIT_MEGABYTES)
        if peer := PEERS.get(title):
            theirs = _measure_peer(peer)
            same = not (ours.failure or theirs.failure) and _agree(ours.value, theirs.value)
            holds = same and is_within(1 / peer.required_speedup, ours, theirs)
            required = factor(peer.required_speedup)
            versus.add(title, time_of(ours), peer.name, time_of(theirs), same, ratio_of(theirs, ours), required, holds)
    return [versus, alone]
