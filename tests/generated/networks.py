"""Random Markov chains, Bayesian networks and linear Gaussian models, with evidence."""

from itertools import product

from .models import Model
from .problem import Pin
from .terms import Term, term

ROWS = [
    "{{0: {chance}, 1: 1 - {chance}}}",
    "{{0: {chance}, 1: 1 - {chance}}}",
    "{{0: S(1)/5, 1: S(4)/5}}",
    "{{0: S(1)/2, 1: S(1)/2}}",
    "{{0: 1}}",
    "{{1: 1}}",
]
WIDE_ROWS = ["{{0: S(1)/2, 1: S(1)/4, 2: S(1)/4}}", "{{1: {chance}, 2: 1 - {chance}}}", "{{2: 1}}"]
COVARIANCES = [
    "[[2, 1, 0], [1, 2, 1], [0, 1, 2]]",
    "[[1, 0, S(1)/2], [0, 1, -S(1)/2], [S(1)/2, -S(1)/2, 1]]",
    "[[1, 0, 1], [0, 1, 1], [1, 1, 2]]",
]


def _table(model: Model, keys: list, rows: list[str]) -> str:
    return "{" + ", ".join(f"{key}: {model.filled(model.random.choice(rows), 0.0)}" for key in keys) + "}"


def _observe_some(model: Model, nodes: list[Term], pins: tuple[Pin, ...] = ()) -> None:
    random = model.random
    seen = random.sample(nodes, random.randint(1, min(3, len(nodes))))
    events = [f"{random.choice(['Eq', 'Eq', 'Ne'])}({item.text}, {random.choice('01')})" for item in seen]
    model.observations.append((f"({' & '.join(events)})", pins))


def add_chain(model: Model) -> None:
    """Each state may be seen through noise, which makes it a hidden Markov model."""
    random = model.random
    table = _table(model, [0, 1, 2], ROWS[:4] + WIDE_ROWS)
    noise = random.choice([None, None, "Bernoulli", "Normal"])
    states = model.define("DiscreteUniform", random.choice(["[0, 1, 2]", "[0, 0, 1]"]), "whole nonnegative")
    for _ in range(random.randint(2, 4 if noise else 8)):
        states += model.define("Categorical", f"{table}, given={states[-1].text}", "whole nonnegative")
    signs, pins = [], []
    for state in random.sample(states, 3) if noise else ():
        if noise == "Bernoulli":
            signs += model.define("Bernoulli", f"({state.text} + 1)/4", "whole unit")
        else:
            name, value = model.define("Normal", f"{state.text}, 1", "atomless")[0].text, f"S({random.choice('159')})/4"
            pins.append(Pin(f"Eq({name}, {value})", name, (value,)))
    _observe_some(model, signs or states, tuple(pins[:2]))
    visits = " + ".join(f"indicator(Eq({state.text}, 1))" for state in states)
    extreme = f"Max({', '.join(state.text for state in states)})"
    summary = random.choice([f"({visits})", f"({' + '.join(state.text for state in states)})", extreme])
    model.variables = [*random.sample(states, 2), states[-1], term(summary, "whole nonnegative")]


def add_network(model: Model) -> None:
    random = model.random
    nodes = [model.define("Bernoulli", model.parameter("chance", 0.0), "whole unit")[0] for _ in range(2)]
    for _ in range(random.choice([1, 2, 3, 7, 8, 9])):
        parents = [parent.text for parent in random.sample(nodes[-3:], random.choice([1, 2, 2]))]
        if random.random() < 0.3:
            chance = random.choice(["({} + {} + 1)/4", "({} + {})/2", "{}*{}/2"]).format(parents[0], parents[-1])
            nodes += model.define("Bernoulli", chance, "whole unit")
        else:
            table = _table(model, list(product((0, 1), repeat=len(parents))), ROWS)
            nodes += model.define("Categorical", f"{table}, given=({', '.join(parents)},)", "whole unit")
    _observe_some(model, nodes[-4:])
    model.variables = random.sample(nodes, min(4, len(nodes)))


def _line(model: Model, variables: list[Term]) -> str:
    random = model.random
    slopes = ["", "", "-", "2*", "S(1)/2*", *["c*"] * model.symbolic]
    chosen = random.sample(variables, min(len(variables), random.choice([1, 1, 2])))
    return f"({' + '.join(random.choice(slopes) + item.text for item in chosen)})"


def add_gaussian_model(model: Model) -> None:
    random = model.random
    if random.random() < 0.3:
        model.define(
            "MultivariateNormal",
            f"[0, 1, {model.parameter('location', 0)}], {random.choice(COVARIANCES)}",
            "atomless",
            3,
        )
    else:
        model.define("Normal", model.filled("{location}, {std}", 0.0), "atomless")
    pins, hidden = [], list(model.variables)
    for _ in range(random.randint(1, 4)):
        earlier = list(model.variables)
        mean = _line(model, earlier) if random.random() < 0.8 else "0"
        (variable,) = model.define("Normal", f"{mean}, {model.parameter('std', 0.0)}", "atomless")
        rest, value = random.choice(["0", "0", _line(model, earlier)]), f"S({random.choice([-3, 1, 3, 7])})/8"
        if observed := random.random() < 0.5:
            pins.append(Pin(f"Eq({variable.text} + {rest}, {value})", variable.text, (f"{value} - {rest}",)))
        hidden += [variable] * (not observed or rest != "0")
    model.variables = hidden
    if random.random() < 0.15:
        model.add_family(parent_rate=0.9)
    model.observations.append((f"({_line(model, hidden)} > 0)" if random.random() < 0.2 else None, tuple(pins)))
