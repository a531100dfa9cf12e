"""Random problems: a model, a query on it, perhaps a condition, and a law that the answer must obey."""

import re
from fractions import Fraction
from random import Random

from hypothesis import strategies

from .models import SYMBOL_VALUES, Model, names_in, random_model
from .problem import FUNCTION_QUERIES, Pin, Problem, Setting
from .terms import Term, event, expression, scaled
from .world import CONTINUOUS_FAMILIES

QUERIES = ["P"] * 6 + ["E"] * 5 + ["density"] * 5 + ["cdf"] * 3 + ["Var"] * 2 + ["Cov", "quantile", "mgf", "entropy"]
# The equation's left side, its roots in the variable x, and its slope there, for an earlier variable o and a value c.
EQUATIONS = [
    ("{x}", ["{c}"], "1"),
    ("{x}", ["{c}"], "1"),
    ("Abs({x})", ["{c}", "-{c}"], "1"),
    ("{x}**2", ["sqrt({c})", "-sqrt({c})"], "2*sqrt({c})"),
    ("{x} + {o}", ["{c} - {o}"], "1"),
    ("{x} + {o}", ["{c} - {o}"], "1"),
    ("{o} - 2*{x}", ["({o} - {c})/2"], "2"),
    ("{x}*{o}", ["{c}/{o}"], "Abs({o})"),
    ("{x}/{o}", ["{c}*{o}"], "1/Abs({o})"),
]
# A family, a function of it, and the parameter k at or below which the function's mean is infinite.
TAILS = [
    ("Pareto('X', 1, {k})", "X**{n}", "oo"),
    ("Pareto('X', 2, {k})", "1 - X**{n}", "-oo"),
    ("InverseGamma('X', {k}, 2)", "(X + 1)**{n}", "oo"),
    ("FDistribution('X', 3, 2*{k})", "X**{n}", "oo"),
    ("StudentT('X', {k})", "Abs(X)**{n}", "oo"),
    ("StudentT('X', {k})", "X*Abs(X)**({n} - 1)", "nan"),
    ("StudentT('X', {k})", "Min(X, 0)*Abs(X)**({n} - 1)", "-oo"),
    ("Gamma('X', {k}, 2)", "1/X**{n}", "oo"),
    ("Beta('X', 2, {k})", "X/(1 - X)**{n}", "oo"),
    ("Exponential('X', {k})", "exp({n}*X)", "oo"),
    ("Exponential('X', {k})", "exp({n}*floor(X))", "oo"),
    ("Laplace('X', 0, 1/S({k}))", "X*exp({n}*Abs(X))", "nan"),
    ("Normal('X', 0, 1/sqrt(2*{k}))", "exp({n}*X**2)", "oo"),
    ("Geometric('X', 1 - S(2)**(-{k}))", "2**({n}*X)", "oo"),
    ("Geometric('X', 1 - S(2)**(-{k}))", "(-1)**X*2**({n}*X)/X", "nan"),
]


def problems() -> strategies.SearchStrategy[Problem]:
    return strategies.randoms(use_true_random=False).map(random_problem)


def random_problem(random: Random) -> Problem:
    if random.random() > 0.97:
        return _tail_problem(random)
    model = random_model(random)
    query, arguments = _question(random, model)
    given, pin = _condition(random, model) if query != "entropy" and random.random() > 0.7 else (None, None)
    restatement = _restatement(random, model, query, arguments, given) if not pin and random.random() > 0.7 else None
    text = " ".join([*arguments, given or "", restatement or ""])
    source = model.source_for(text)
    settings = _settings(random, " ".join([*source, text]))
    return Problem(
        source,
        query,
        arguments,
        given,
        pin,
        settings,
        restatement,
        compare_with_plain_elimination=random.random() > 0.75,
        numeric_argument=random.random() if query in FUNCTION_QUERIES and random.random() > 0.7 else None,
        may_diverge_unseen=_may_diverge_unseen(model, query, " ".join(arguments)),
    )


def _may_diverge_unseen(model: Model, query: str, quantity: str) -> bool:
    exponentials = quantity.count("exp(") + quantity.count("2**(") + (query == "mgf")
    if not exponentials or query not in ("E", "Var", "Cov", "mgf"):
        return False
    hierarchical = any(names_in(value) & set(model.families) - names_in(names) for names, value in model.statements)
    nonlinear = exponentials > 1 or re.search(r"\)\*\*|[A-Z)][*/][A-Z(a-z]|1/\(|var", quantity)
    return bool(hierarchical or nonlinear or any("heavy" in variable for variable in model.variables))


def _settings(random: Random, source: str) -> tuple[Setting, ...]:
    symbols = sorted(names_in(source) & set(SYMBOL_VALUES))
    if not symbols:
        return ({},)
    return tuple({name: random.choice(SYMBOL_VALUES[name][edge]) for name in symbols} for edge in (0, 1))


def _quantity(random: Random, model: Model, sizes: list[int]) -> Term:
    # Deep expressions of several variables mostly end in a timeout, which tests little and costs much.
    largest = 3 if len(model.variables) == 1 else 2 if random.random() < 0.6 else 1
    quantity = expression(random, model.variables, min(random.choice(sizes), largest))
    return scaled(quantity, "c") if model.symbolic and random.random() > 0.88 else quantity


def _question(random: Random, model: Model) -> tuple[str, tuple[str, ...]]:
    query = random.choice(QUERIES)
    if query == "P":
        bound = "d" if model.symbolic and random.random() > 0.6 else None
        return query, (event(random, model.variables, random.choice([0, 1, 1, 2]), bound),)
    if query == "Cov":
        return query, (_quantity(random, model, [0, 1]).text, _quantity(random, model, [0, 1]).text)
    if query == "quantile":
        level = random.choice(["S(1)/2", "S(1)/4", "S(9)/10", "S(1)/3"])
        return query, (_quantity(random, model, [0, 0, 1]).text, level)
    if query == "entropy":
        quantity = _quantity(random, model, [0, 1])
        return query, (quantity.text if "discrete" in quantity else model.variables[0].text,)
    quantity = _quantity(random, model, [0, 1] if query == "mgf" else [0, 1, 1, 1, 1, 2, 2, 2, 3])
    if query == "density":
        # A few pdfs are asked of laws that may have atoms, where the answer must be a refusal.
        continuous = "atomless" in quantity or random.random() > 0.7
        query = "pmf" if "discrete" in quantity else "pdf" if continuous else "cdf"
    return query, (quantity.text,)


def _condition(random: Random, model: Model) -> tuple[str, Pin | None]:
    pinnable = [variable for variable in model.variables if model.families.get(variable.text) in CONTINUOUS_FAMILIES]
    if not pinnable or len(model.variables) == 1 or random.random() < 0.45:
        return event(random, model.variables, random.choice([0, 0, 1])), None
    variable = random.choice(pinnable[-1:] * 2 + pinnable)
    earlier = model.variables[: model.variables.index(variable)]
    other = random.choice(earlier) if earlier else None
    rows = EQUATIONS[:4] if other is None else EQUATIONS if other.traits & {"positive"} else EQUATIONS[:-2]
    side, roots, slope = random.choice(rows)
    symbolic = model.symbolic and len(roots) == 1 and random.random() < 0.5
    value = "w" if symbolic else random.choice(["(S(3)/8)", "(S(7)/8)", "(S(11)/8)"])
    fields = {"x": variable.text, "o": other and other.text, "c": value}
    pin = Pin(variable.text, tuple(root.format(**fields) for root in roots), slope.format(**fields))
    return f"Eq({side.format(**fields)}, {value})", pin


def _restatement(random: Random, model: Model, query: str, arguments: tuple[str, ...], given: str | None) -> str | None:
    """The query again, by total probability, total expectation, total variance or the definition of conditioning."""
    fields = {
        "x": arguments[0],
        "last": arguments[-1],
        "given": given,
        "part": event(random, model.variables, 0),
        "on": random.choice(model.variables).text,
    }
    conditional = {"P": ["P({x} & {given})/P({given})"], "E": ["E({x}*indicator({given}))/P({given})"]}
    unconditional = {
        "P": ["P({x} & {part}) + P({x} & ~{part})", "E(P({x}, given={on}))", "1 - P(~{x})"],
        "E": ["E(E({x}, given={on}))", "E({x}*indicator({part})) + E({x}*indicator(~{part}))"],
        "Var": ["E(Var({x}, given={on})) + Var(E({x}, given={on}))"],
        "Cov": ["E({x}*{last}) - E({x})*E({last})"],
        "cdf": ["1 - P({x} > y)"],
        "pmf": ["P(Eq({x}, y))"],
    }
    templates = (conditional if given else unconditional).get(query)
    return random.choice(templates).format(**fields) if templates else None


def _tail_problem(random: Random) -> Problem:
    family, function, divergence = random.choice(TAILS)
    power, tail = random.choice([1, 2, 3]), Fraction(random.choice([1, 2, 3, 4, 6, 10]), 2)
    value = f"(S({tail.numerator})/{tail.denominator})"
    symbolic = random.random() < 0.4
    return Problem(
        model=(f"X = {family.format(k='k' if symbolic else value)}",),
        query="E",
        arguments=(function.format(n=power),),
        settings=({"k": value} if symbolic else {},),
        divergence=divergence if tail <= power else None,
    )
