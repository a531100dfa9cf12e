"""A problem as data: Python source that the engine runs on sympy and the oracle runs on arrays."""

from dataclasses import dataclass, field

IMPORTS = "from sympy import *; from symprob import *"
FUNCTION_QUERIES = ("pdf", "pmf", "cdf", "mgf")
ARGUMENT = "y"

Setting = dict[str, str]


@dataclass(frozen=True)
class Pin:
    """A continuous equation solved for one variable: its roots, and the size of the equation's slope there."""

    variable: str
    roots: tuple[str, ...]
    slope: str


@dataclass(frozen=True)
class Problem:
    """One query on one model. Each setting gives a value to every symbol."""

    model: tuple[str, ...]
    query: str
    arguments: tuple[str, ...]
    given: str | None = None
    pin: Pin | None = None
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

    @property
    def call(self) -> str:
        arguments = list(self.arguments)
        if self.query in FUNCTION_QUERIES:
            arguments.append(ARGUMENT)
        if self.given:
            arguments.append(f"given={self.given}")
        return f"{self.query}({', '.join(arguments)})"

    def statements(self, setting: Setting, symbolic: bool) -> list[str]:
        """The source that defines the model, with its symbols left free or set to their values."""
        lines = [f"{ARGUMENT} = Symbol('{ARGUMENT}', real=True)"] if self.query in FUNCTION_QUERIES else []
        if any("normalize" in line for line in self.model):
            lines.append("u, v = symbols('u v')")
        for name, value in setting.items():
            lines.append(f"{name} = Symbol('{name}')" if symbolic else f"{name} = S({value})")
        return [*lines, *self.model]
