"""Each problem of large.toml at ten times its size, and networks too entangled to eliminate."""

from benchmarks.cases import MEMORY_LIMIT_MEGABYTES, Case, exact_value, large_cases, measure_case, symprob_names
from benchmarks.measuring import Measurement
from benchmarks.report import Table, memory_of, ratio_of, time_of

QUICK_REFUSAL_SECONDS = 2

# The first replacement of each problem is its size; the others keep the question in proportion.
TENFOLD = {
    "many-dice": {"1000": "10000", "3600": "35300"},
    "unequal-coins": {"201": "2001", "401": "4001", "50": "500"},
    "highest-three": {"50": "500", "49": "499", "48": "498"},
    "binomial-tail": {"10000": "100000", "2950": "29850"},
    "birthdays": {"23": "230", "365": "3650"},
    "hidden-chain": {"1000": "10000"},
    "network": {"range(48)": "range(480)"},
    "kalman": {"101": "1001"},
    "many-uniforms": {"30": "300", "44": "440"},
    "unequal-stages": {"range(20)": "range(200)"},
    "much-data": {"10000": "100000"},
}

# Each cell depends on those above it and to its left, so any elimination has a table over a whole side.
ENTANGLED_GRID = """
side, cells = {side}, {{}}
table = {{(a, b): {{0: Rational(1 + a + 2*b, 7), 1: Rational(6 - a - 2*b, 7)}} for a in (0, 1) for b in (0, 1)}}
for row in range(side):
    for column in range(side):
        name = f"G{{row}}_{{column}}"
        if row and column:
            cells[row, column] = Categorical(name, table, given=(cells[row - 1, column], cells[row, column - 1]))
        else:
            cells[row, column] = Bernoulli(name, Rational(1, 3))
"""


def tenfold(case: Case, replacements: dict[str, str]) -> Case:
    setup, query = case["setup"], case["query"]
    for old, new in replacements.items():
        if old not in setup + query:
            raise ValueError(f"{case['id']} no longer holds {old}; update TENFOLD")
        setup, query = setup.replace(old, new), query.replace(old, new)
    return {"setup": setup, "query": query}


def entangled(side: int) -> Case:
    return {"setup": ENTANGLED_GRID.format(side=side), "query": "P(cells[side - 1, side - 1].eq(1))"}


def _is_acceptable(measurement: Measurement) -> bool:
    is_quick_refusal = measurement.is_refusal and measurement.seconds < QUICK_REFUSAL_SECONDS
    return (is_quick_refusal or not measurement.failure) and measurement.megabytes < MEMORY_LIMIT_MEGABYTES


def _digits(*arguments: object) -> int:
    """The length of an exact answer, which is a floor on how the time can grow."""
    result = exact_value(*arguments)
    bits = sum(abs(atom.p).bit_length() + atom.q.bit_length() for atom in result.atoms() if atom.is_Rational)
    return round(bits * 0.30103)


def run() -> list[Table]:
    names = symprob_names()
    verdict = f"solved, or refused in {QUICK_REFUSAL_SECONDS} s; under {MEMORY_LIMIT_MEGABYTES} MB"
    growth = Table("problem", "time", "at ten times", "growth", "growth of the answer", "peak memory", verdict)
    for title, case in large_cases().items():
        small = measure_case(case, names, _digits, budget=0.5)
        large = measure_case(tenfold(case, TENFOLD[title]), names, _digits, budget=0.5, limit=40)
        digits = f"{small.value:,} to {large.value:,} digits" if small.value and large.value else ""
        cells = time_of(small), time_of(large), ratio_of(large, small), digits, memory_of(large)
        growth.add(title, *cells, _is_acceptable(large))
    grids = Table("entangled network", "time", "peak memory", verdict)
    for side in (16, 40):
        grid = measure_case(entangled(side), names, _digits, runs=1, limit=40)
        grids.add(f"a grid of {side} by {side} binary variables", time_of(grid), memory_of(grid), _is_acceptable(grid))
    return [growth, grids]
