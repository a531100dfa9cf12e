"""Random samples and draws, with the statistics and observations that the engine has shortcuts for."""

from .models import Model
from .problem import Pin
from .terms import Term, combined, term, transformed
from .world import CONTINUOUS_FAMILIES

# A constructor, its arguments, and its least value.
RANDOM_SIZES = [("Poisson", "1", 0), ("Binomial", "3, S(1)/2", 0), ("Die", "3", 1), ("DiscreteUniform", "[2, 4]", 2)]
URNS = [
    ("[1, 2, 3, 4, 5]", "whole positive"),
    ("[0, 1, 1, 2, 4, 4]", "whole nonnegative"),
    ("[-2, -1, 0, 1, 1]", "whole"),
    ("{{0: 4, 1: 3}}", "whole unit"),
    ("{{1: 2, 2: 5, 3: 1}}", "whole positive"),
    ("[S(1)/2, 1, 1, S(3)/2, 3]", "discrete positive"),
    ("[1, sqrt(2), sqrt(2), sqrt(3), 2]", "discrete positive"),
    ("[0, log(2), log(3), log(6), 1]", "discrete nonnegative"),
    ("[0, 1, 2, {value}, 2*{value}]", "discrete"),
]


def _member(model: Model) -> Term:
    """What a sample copies: a variable, a part of a joint law, a formula, or a statistic of a smaller sample."""
    random = model.random
    kind = random.choice(
        ["family"] * 5 + ["finite"] * 4 + ["formula", "formula", "joint", "joint", "mixture", "nested"]
    )
    if random.random() < 0.3 and kind != "mixture":
        model.add_family(needed=random.choice(["unit", "positive", "whole"]))
    parents = list(model.variables)
    if kind == "joint":
        first, second = random.sample(model.add_joint_law(parent_rate=0.8), 2)
        member = random.choice([first, first, combined(random, first, second)])
    elif kind == "mixture":
        model.add_mixture()
        member = model.variables[-1]
    elif kind == "finite":
        member = random.choice(model.define(*random.choice(_finite_laws(model))))
    else:
        member = model.add_family(parent_rate=0.8)
    if kind == "nested":
        member = _statistic(model, model.define_sample(member.text, "2"), member, "2", 2)
    elif kind == "formula" or kind == "finite" and random.random() < 0.3:
        member = transformed(random, member)
    model.variables = parents
    return member


def _finite_laws(model: Model) -> list[tuple[str, str, str]]:
    items, traits = model.random.choice([urn for urn in URNS if urn[0].startswith("[")])
    return [
        ("Die", model.parameter("size", 0.8), "whole positive"),
        ("Bernoulli", model.parameter("chance", 0.8), "whole unit"),
        ("Binomial", f"2, {model.parameter('chance', 0.8)}", "whole nonnegative"),
        ("DiscreteUniform", model.filled(items, 0.0), traits),
    ]


def _statistic(model: Model, name: str, member: Term, size: str, least: int, others: tuple[Term, ...] = ()) -> Term:
    """`least` is the least size that the sample may have, and `others` may serve as values to count."""
    random = model.random
    choices = ["sum()"] * 2 + ["mean()", "min()", "max()", "max()"] * (least > 0) + ["var(0)"] * (least > 0)
    choices += ["order(2)", f"order({least - 1 or 1})", "var()"] * (least > 1)
    if "discrete" in member:
        value = random.choice(["0", "1", "1", "2", *(other.text for other in others if "discrete" in other)][-5:])
        choices += [f"count({value})", "distinct()"] * 2
    statistic = random.choice(choices)
    if size.isdigit() and random.random() < 0.15:
        return Term(f"{name}[{random.randrange(least)}]", member.traits)
    if statistic.startswith(("count", "distinct")):
        return term(f"{name}.{statistic}", "whole nonnegative")
    traits = member.traits - {"mea": {"whole"}, "var": {"whole", "positive"}, "sum": {"unit"}}.get(statistic[:3], set())
    if least < 2:
        traits -= {"positive", "atomless"}
    return Term(f"{name}.{statistic}", traits - {"unit"})


def add_sample(model: Model) -> None:
    random = model.random
    member = _member(model)
    size = model.parameter("size", 0.2) if random.random() < 0.8 else random.choice(["4", "5", "6", "40", "64"])
    least = int(size) if size.isdigit() else 1
    if random.random() < 0.15:
        constructor, arguments, least = random.choice(RANDOM_SIZES)
        size = model.define(constructor, arguments, "whole nonnegative")[0].text
    rank = model.define("Die", "2", "whole positive")[0] if random.random() < 0.15 else None
    name = model.define_sample(member.text, size)
    for _ in range(random.choice([1, 2, 2, 3])):
        model.variables.append(_statistic(model, name, member, size, least, tuple(model.variables)))
    if rank and least > 1 and random.random() < 0.5:
        model.variables.append(Term(f"{name}.order({rank.text})", member.traits))
    if random.random() < 0.1:
        model.add_family(parent_rate=0.9)
    if random.random() < 0.15 or len(model.statements) > 2 and size.isdigit():
        _add_observed_sample(model, member)


def _add_observed_sample(model: Model, member: Term) -> None:
    """A second sample of the same member, which tells of the parameters that the two share."""
    random, size = model.random, model.random.choice([2, 4, 4])
    if model.families.get(member.text) in CONTINUOUS_FAMILIES:
        data = tuple(f"S({random.choice('1357')})/8" for _ in range(size))
        name = model.define_sample(member.text, str(size))
        model.observations.append((None, (Pin(f"{name}.eq([{', '.join(data)}])", name, data),)))
    elif "whole" in member:
        values = ["1", "1", "1" if "unit" in member else "2", "1" if "positive" in member else "0"]
        values += [other.text for other in model.variables if "whole" in other][:1]
        name = model.define_sample(member.text, str(size))
        model.observations.append((f"{name}.eq([{', '.join(random.choices(values, k=size))}])", ()))


def add_draws(model: Model) -> None:
    random = model.random
    items, traits = random.choice(URNS)
    draws = model.define("Draws", model.filled(items, 0.0), traits, random.choice([3, 3, 4, 5]))
    model.variables = [random.choice(draws)] if random.random() < 0.3 else []
    for _ in range(random.choice([1, 2, 2])):
        model.variables.append(_function_of_draws(model, draws))
    if random.random() < 0.15:
        model.add_family(parent_rate=0.9)
    elif random.random() < 0.15 and "whole" in draws[0]:
        name = model.define_sample(model.define("Die", "4", "whole positive")[0].text, "2")
        model.variables[-1] = term(f"{name}.count({model.variables[0].text})", "whole nonnegative")


def _function_of_draws(model: Model, draws: list[Term]) -> Term:
    """Mostly symmetric, or else just short of it: one draw is left out, or treated apart."""
    random = model.random
    slot = Term("#", draws[0].traits)
    pattern = random.choice([slot, slot, transformed(random, slot)])
    parts = [pattern.text.replace("#", draw.text) for draw in draws]
    if random.random() < 0.25:
        parts[-1:] = random.choice([[], [f"2*{parts[-1]}"], [draws[-1].text], [parts[-1], "1"]])
    events = [f"({part} {sign})" for sign in [random.choice(["> 1", "<= 1", ">= 1", "< 2"])] for part in parts]
    traits = " ".join(pattern.traits & {"whole", "discrete"} | pattern.traits & draws[0].traits & {"nonnegative"})
    return random.choice(
        [
            *[term(f"({' + '.join(parts)})", traits)] * 2,
            term(f"({'*'.join(f'({part})' for part in parts)})", traits),
            *(term(f"{extreme}({', '.join(parts)})", traits) for extreme in ("Min", "Max")),
            *(term(f"indicator({join}({', '.join(events)}))", "whole unit") for join in ("And", "Or")),
            term(f"({' + '.join(f'indicator{event}' for event in events)})", "whole nonnegative"),
        ]
    )
