"""What a whole process costs, against one that only imports sympy."""

from benchmarks.measuring import measure_python
from benchmarks.report import Table, is_within, memory_of, ratio_of, time_of

ROUNDS = 5
BASELINE = ("-c", "import sympy")
ONE_LINERS = ("X ~ Uniform(0, 1); pdf(exp(-X^2))", "X ~ N(100, 225); P(X > 130)")
# A title, the interpreter's arguments, and the most that they may take as a multiple of the baseline.
COMMANDS = [
    ("import symprob", ("-c", "import symprob"), 1.3),
    *((f"symprob solve -e '{text}'", ("-m", "symprob", "solve", "-e", text), 2) for text in ONE_LINERS),
]


def run() -> list[Table]:
    # Taking turns spreads any change in the machine's load over all the commands.
    commands = [BASELINE, *(arguments for _, arguments, _ in COMMANDS)]
    rounds = [[measure_python(*arguments, runs=1) for arguments in commands] for _ in range(ROUNDS)]
    baseline, *best = (min(runs, key=lambda run: (not run.failure, run.seconds)) for runs in zip(*rounds))
    table = Table("command", "time", "peak memory", "against `import sympy`", "required", "holds")
    table.add("`import sympy`", time_of(baseline), memory_of(baseline), "", "", "")
    for (title, _, most), ours in zip(COMMANDS, best):
        cells = time_of(ours), memory_of(ours), ratio_of(ours, baseline)
        table.add(f"`{title}`", *cells, f"at most {most}x", is_within(most, ours, baseline))
    return [table]
