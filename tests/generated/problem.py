"""A problem as data: Python source that the engine runs on sympy and the oracle runs on arrays."""

from dataclasses import dataclass, field

IMPORTS = "from sympy import *; from symprob import *"
READING_IMPORTS = "from tests.generated.readings import named, share_below"
FUNCTION_QUERIES = ("pdf", "pmf", "cdf", "mgf", "cf", "pgf")
# These are put with numbers for all symbols: a bool, a set or a draw does not claim to hold at their edge values.
NUMERIC_QUERIES = ("independent", "support", "sample")
ARGUMENT = "y"
DRAWS = 1000
# The queries that are not one plain call.
CALLS = {
    "independent": "Integer(int(independent({arguments}{given})))",
    "support": "law({arguments}{given}).support",
    "sample": f"share_below(sample({{first}}, {DRAWS}, seed=1{{given}}), {{last}})",
}

Setting = dict[str, str]


@dataclass(frozen=True)
class Pin:
    """A continuous equation solved for one variable: its roots, and the size of the equation's slope there.

    For a sample, the roots are the data.
    """

    equation: str
    variable: str
    roots: tuple[str, ...]
    slope: str = "1"


@dataclass(frozen=True)
class Problem:
    """One query on one model. Each setting gives a value to every symbol."""

    model: tuple[str, ...]
    query: str
    arguments: tuple[str, ...]
    # The condition is this event and the equations of the pins.
    given: str | None = None
    pins: tuple[Pin, ...] = ()
    settings: tuple[Setting, ...] = field(default_factory=lambda: ({},))
    # Source with the same value as the query by a law of probability.
    restatement: str | None = None
    compare_with_plain_elimination: bool = False
    # Which of the oracle's points, as a share of the way through them, to put for the argument before solving.
    numeric_argument: float | None = None
    # "oo", "-oo" or "nan", where the tail of the family settles it: no finite sample can.
    divergence: str | None = None
    # An exponential of a slowly decaying quantity can diverge far beyond any outcome that the oracle sees.
    may_diverge_unseen: bool = False
    # The variables that an information measure, or independence, is given.
    held: tuple[str, ...] = ()

    @property
    def condition(self) -> str:
        return " & ".join([*filter(None, [self.given]), *(pin.equation for pin in self.pins)])

    @property
    def call(self) -> str:
        arguments = [*self.arguments, *[ARGUMENT] * (self.query in FUNCTION_QUERIES)]
        given = ", ".join(filter(None, [self.condition, *self.held]))
        return CALLS.get(self.query, self.query + "({arguments}{given})").format(
            arguments=", ".join(arguments),
            first=arguments[0],
            last=arguments[-1],
            given=f", given=({given},)" if self.held else given and f", given={given}",
        )

    def statements(self, setting: Setting, symbolic: bool) -> list[str]:
        """The source that defines the model, with its symbols left free or set to their values."""
        lines = [f"{ARGUMENT} = Symbol('{ARGUMENT}', real=True)"] if self.query in FUNCTION_QUERIES else []
        if self.query == "sample" or "named(" in (self.restatement or ""):
            lines.append(READING_IMPORTS)
        if any("normalize" in line for line in self.model):
            lines.append("u, v = symbols('u v')")
        for name, value in setting.items():
            lines.append(f"{name} = Symbol('{name}')" if symbolic else f"{name} = S({value})")
        return [*lines, *self.model]
