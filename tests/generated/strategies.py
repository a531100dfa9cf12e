"""Random problems: a model, a query on it, perhaps a condition, and a law that the answer must obey."""

import re
from dataclasses import replace
from fractions import Fraction
from random import Random

from hypothesis import strategies

from .models import SYMBOL_VALUES, Model, names_in
from .networks import add_chain, add_gaussian_model, add_network
from .problem import FUNCTION_QUERIES, NUMERIC_QUERIES, Pin, Problem, Setting
from .samples import add_draws, add_sample
from .terms import Term, event, expression, scaled, threshold
from .world import CONTINUOUS_FAMILIES

# Each with how often it is chosen.
SHAPES = {
    "one": 5,
    "two": 4,
    "copies": 2,
    "hierarchy": 3,
    "joint": 2,
    "sample": 8,
    "draws": 3,
    "chain": 1,
    "network": 1,
    "gaussian": 2,
}
STRUCTURES = {
    "sample": add_sample,
    "draws": add_draws,
    "chain": add_chain,
    "network": add_network,
    "gaussian": add_gaussian_model,
}
QUERIES = {
    "P": 10,
    "E": 8,
    "density": 8,
    "cdf": 6,
    "Var": 3,
    "independent": 3,
    "kl": 2,
    "mutual_information": 2,
    "entropy": 2,
    "mode": 2,
    "sample": 2,
    **dict.fromkeys(
        ["Cov", "Corr", "Std", "moment", "central_moment", "skewness", "kurtosis", "quantile", "median"], 1
    ),
    **dict.fromkeys(["mgf", "cf", "pgf", "support", "cross_entropy"], 1),
}
MEANS = ("E", "Var", "Std", "Cov", "Corr", "moment", "central_moment", "skewness", "kurtosis", "mgf", "pgf")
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
# Restatements of each query, by its condition.
UNCONDITIONAL = {
    "P": ["P({x} & {part}) + P({x} & ~{part})", "E(P({x}, given={on}))", "1 - P(~{x})"],
    "E": ["E(E({x}, given={on}))", "E({x}*indicator({part})) + E({x}*indicator(~{part}))"],
    "Var": ["E(Var({x}, given={on})) + Var(E({x}, given={on}))"],
    "Cov": ["E({x}*{last}) - E({x})*E({last})", "Cov(E({x}, given={last}), {last})"],
    "cdf": ["1 - P({x} > y)", "cdf(({x}, {on}), (y, 1)) + P(({x} <= y) & ({on} > 1))", "cdf(named(law({x})), y)"],
    "pmf": ["P(Eq({x}, y))", "pmf(named(law({x})), y)"],
    "pdf": ["pdf(named(law({x})), y)"],
    "mutual_information": ["mutual_information({last}, {x})"],
    "kl": ["cross_entropy({x}, {last}) - entropy({x})"],
}
ANY_CONDITION = {query: [query + "(named(posterior({x}, {given})), y)"] for query in ("cdf", "pmf", "pdf")}
EVENT = {"P": ["P({x} & {given})/P({given})"], "E": ["E({x}*indicator({given}))/P({given})"]}
EQUATION = {
    "pdf": ["pdf(({x}, {side}), (y, {value}))/{law}({side}, {value})"],
}
VALUE = {query: [query + "({x}, given={side}).subs({side}, {value})"] for query in ("P", "E", "Var")}


def problems() -> strategies.SearchStrategy[Problem]:
    return strategies.randoms(use_true_random=False).map(random_problem)


def _weighted(random: Random, weights: dict[str, int]) -> str:
    return random.choice([name for name, weight in weights.items() for _ in range(weight)])


def _model(random: Random, shape: str) -> Model:
    model = Model(random)
    if shape in STRUCTURES:
        STRUCTURES[shape](model)
    elif shape == "joint":
        random.choice([model.add_joint_law] * 7 + [model.add_conditional_table])()
        if random.random() < 0.2:
            model.add_family(parent_rate=0.7)
    elif shape == "hierarchy":
        model.add_family(needed=random.choice(["unit", "positive", "whole", None]))
        for _ in range(random.choice([1, 1, 1, 2])):
            model.add_family(parent_rate=0.9)
    elif shape == "copies":
        model.add_family()
        for _ in range(random.choice([1, 1, 1, 2])):
            model.add_copy()
    else:
        random.choice([model.add_family] * 6 + [model.add_mixture])()
        if shape == "two":
            model.add_family()
    return model


def random_problem(random: Random, shape: str | None = None, query: str | None = None) -> Problem:
    if not shape and not query and random.random() > 0.98:
        return _tail_problem(random)
    model = _model(random, shape or _weighted(random, SHAPES))
    query, arguments = _question(random, model, query or _weighted(random, QUERIES))
    problem = Problem((), query, arguments)
    if model.observations and random.random() < 0.7 or random.random() > 0.7:
        given, pins = _condition(random, model)
        problem = replace(problem, given=given, pins=pins)
    if query in ("entropy", "mutual_information", "independent") and len(model.variables) > 1 and random.random() < 0.5:
        problem = replace(
            problem, held=tuple(_quantity(random, model, [0, 0, 1]).text for _ in range(random.choice([1, 1, 2])))
        )
    restatement = _restatement(random, model, problem) if random.random() > 0.6 else None
    text = " ".join([*arguments, *problem.held, problem.condition, restatement or ""])
    source = model.source_for(text)
    settings = _settings(random, " ".join([*source, text]))
    return replace(
        problem,
        model=source,
        settings=(random.choice(settings),) if query in NUMERIC_QUERIES else settings,
        restatement=restatement,
        compare_with_plain_elimination=query != "sample" and random.random() > 0.75,
        numeric_argument=random.random() if query in FUNCTION_QUERIES and random.random() > 0.7 else None,
        may_diverge_unseen=_may_diverge_unseen(
            model, query, " ".join([*arguments, *(s for s in source if "iid" in s)])
        ),
    )


def _may_diverge_unseen(model: Model, query: str, quantity: str) -> bool:
    exponentials = quantity.count("exp(") + quantity.count("2**(") + (query in ("mgf", "pgf"))
    if query in ("kl", "cross_entropy"):  # so does the logarithm of a density that falls faster than the other
        return any("atomless" in variable for variable in model.variables)
    if not exponentials or query not in MEANS:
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


def _question(random: Random, model: Model, query: str) -> tuple[str, tuple[str, ...]]:
    if query == "P":
        bound = "d" if model.symbolic and random.random() > 0.6 else None
        return query, (event(random, model.variables, random.choice([0, 1, 1, 2]), bound),)
    if query in ("Cov", "Corr"):
        return query, (_quantity(random, model, [0, 1]).text, _quantity(random, model, [0, 1]).text)
    if query in ("entropy", "mutual_information", "independent", "kl", "cross_entropy"):
        return query, _groups(random, model, query)
    if query in ("E", "Var", "density", "cdf"):
        quantity = _quantity(random, model, [0, 0, 1, 1, 1, 1, 2, 2, 2, 3])
    else:
        quantity = _quantity(random, model, [0, 0, 1])
    if query == "quantile":
        return query, (quantity.text, random.choice(["S(1)/2", "S(1)/4", "S(9)/10", "S(1)/3"]))
    if query in ("moment", "central_moment"):
        return query, (quantity.text, random.choice("234"))
    if query == "sample":  # the odd offset keeps the level off the atoms
        return query, (quantity.text, f"{threshold(random, quantity)} + S(1)/97")
    if query == "pgf" and not {"whole", "nonnegative"} <= quantity.traits:
        query = "mgf"
    if query in ("mode", "support") and "discrete" not in quantity:
        query = "median"
    if query == "density":
        # A few pdfs are asked of laws that may have atoms, where the answer must be a refusal.
        continuous = "atomless" in quantity or random.random() > 0.7
        query = "pmf" if "discrete" in quantity else "pdf" if continuous else "cdf"
    return query, (quantity.text,)


def _groups(random: Random, model: Model, query: str) -> tuple[str, ...]:
    """What an information measure, or independence, is asked of: variables, pairs of them, or events."""
    paired = len(model.variables) > 1 and random.random() < 0.2

    def group() -> str:
        if paired:
            return f"({_quantity(random, model, [0]).text}, {_quantity(random, model, [0]).text})"
        if query in ("independent", "mutual_information") and random.random() < 0.25:
            return event(random, model.variables, 0)
        return _quantity(random, model, [0, 0, 1]).text

    return (group(),) if query == "entropy" else (group(), group())


def _condition(random: Random, model: Model) -> tuple[str | None, tuple[Pin, ...]]:
    if model.observations and random.random() < 0.85:
        return random.choice(model.observations)
    pinnable = [variable for variable in model.variables if model.families.get(variable.text) in CONTINUOUS_FAMILIES]
    if not pinnable or len(model.variables) == 1 or random.random() < 0.45:
        return event(random, model.variables, random.choice([0, 0, 1])), ()
    variable = random.choice(pinnable[-1:] * 2 + pinnable)
    earlier = model.variables[: model.variables.index(variable)]
    other = random.choice(earlier) if earlier else None
    rows = EQUATIONS[:4] if other is None else EQUATIONS if other.traits & {"positive"} else EQUATIONS[:-2]
    side, roots, slope = random.choice(rows)
    symbolic = model.symbolic and len(roots) == 1 and random.random() < 0.5
    value = "w" if symbolic else random.choice(["(S(3)/8)", "(S(7)/8)", "(S(11)/8)"])
    fields = {"x": variable.text, "o": other and other.text, "c": value}
    roots = tuple(root.format(**fields) for root in roots)
    return None, (Pin(f"Eq({side.format(**fields)}, {value})", variable.text, roots, slope.format(**fields)),)


def _restatement(random: Random, model: Model, problem: Problem) -> str | None:
    """The query again, by a law of probability, through a joint law, or through the law's name."""
    fields = {
        "x": problem.arguments[0],
        "last": problem.arguments[-1],
        "given": problem.condition,
        "part": event(random, model.variables, 0),
        "on": random.choice(model.variables).text,
    }
    if problem.held:
        return None
    if not problem.condition:
        templates = UNCONDITIONAL.get(problem.query, [])
    else:
        templates = ANY_CONDITION.get(problem.query, []) + ([] if problem.pins else EVENT.get(problem.query, []))
        equation = re.fullmatch(r"Eq\(([^,&|]+), ([^,A-RT-Z]+)\)", problem.condition)
        if equation:
            fields |= {"side": equation[1], "value": equation[2], "law": "pdf" if problem.pins else "pmf"}
            templates = templates + EQUATION.get(problem.query, [])
            templates += VALUE.get(problem.query, []) if equation[1] in model.families else []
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
