"""Random expressions and events, as source text with just enough known of each to keep it real."""

from dataclasses import dataclass, replace
from random import Random


@dataclass(frozen=True)
class Term:
    """Source text with its traits: any of positive, nonnegative, unit, whole, discrete, atomless and heavy."""

    text: str
    traits: frozenset[str]

    def __contains__(self, trait: str) -> bool:
        return trait in self.traits


def term(text: str, traits: str) -> Term:
    words = set(traits.split())
    for trait, implied in (("positive", "nonnegative"), ("unit", "nonnegative"), ("whole", "discrete")):
        if trait in words:
            words.add(implied)
    return Term(text, frozenset(words))


# Template, trait needed, traits kept, traits gained. Constants are halves and quarters, which floats hold exactly.
TRANSFORMATIONS = [
    ("2*{}", "", "positive nonnegative whole atomless", ""),
    ("({}/2)", "", "positive nonnegative unit atomless", ""),
    ("({} + 1)", "", "positive nonnegative whole atomless", ""),
    ("(1 - {})", "", "whole atomless", ""),
    ("(3 - 2*{})", "", "whole atomless", ""),
    ("({} - 1)", "", "whole atomless", ""),
    ("({})**2", "", "positive unit whole atomless", "nonnegative"),
    ("({} - 1)**2", "", "whole atomless", "nonnegative"),
    ("({})**3", "", "positive nonnegative unit whole atomless", ""),
    ("({0}*(1 - {0}))", "", "whole atomless", ""),
    ("sqrt({})", "nonnegative", "positive unit atomless", "nonnegative"),
    ("({})**(S(3)/2)", "nonnegative", "positive unit atomless", "nonnegative"),
    ("(1/({}))", "positive", "atomless", "positive heavy"),
    ("(1/(1 + {}))", "nonnegative", "atomless", "positive unit"),
    ("({0}/(1 + {0}))", "nonnegative", "positive atomless", "unit"),
    ("(1/(1 + ({})**2))", "", "atomless", "positive unit"),
    ("exp({})", "light", "atomless", "positive heavy"),
    ("exp(-{})", "light", "atomless", "positive heavy"),
    ("2**(-{})", "light", "atomless", "positive heavy"),
    ("log({})", "positive", "atomless", ""),
    ("(-log({}))", "positive", "atomless", ""),
    ("log(1 + {})", "nonnegative", "positive atomless", "nonnegative"),
    ("Abs({})", "", "positive whole atomless", "nonnegative"),
    ("Abs({} - 1)", "", "whole atomless", "nonnegative"),
    ("Abs({} - S(1)/2)", "", "atomless", "nonnegative"),
    ("Max({}, 1)", "", "whole", "positive"),
    ("Max({} - S(1)/2, 0)", "", "", "nonnegative"),
    ("Min({}, 2)", "", "positive nonnegative whole", ""),
    ("Min({}, S(1)/2)", "", "positive nonnegative", ""),
    ("floor({})", "", "nonnegative", "whole"),
    ("floor(2*{})", "", "nonnegative", "whole"),
    ("ceiling({})", "", "positive nonnegative", "whole"),
    ("Mod({}, 2)", "whole", "", "whole unit"),
    ("Mod({}, 3)", "whole", "", "whole nonnegative"),
    ("Piecewise(({0}, {0} < 1), (2*{0}, True))", "", "positive nonnegative whole atomless", ""),
    ("Piecewise((-{0}, {0} <= S(1)/2), (({0})**2, True))", "", "atomless", ""),
    ("Piecewise((0, {0} < 1), ({0}, True))", "", "whole", "nonnegative"),
    ("sin({})", "light", "atomless", ""),
    ("cos({})", "light", "atomless", ""),
    ("atan({})", "", "positive nonnegative atomless", ""),
]
THRESHOLDS = ["0", "1", "1", "2", "3", "S(1)/2", "S(1)/2", "S(3)/2", "S(1)/4", "-1", "-S(1)/2"]


def transformed(random: Random, inner: Term) -> Term:
    traits = inner.traits | {""} | (set() if "heavy" in inner else {"light"})
    template, _, kept, gained = random.choice([row for row in TRANSFORMATIONS if row[1] in traits])
    inherited = inner.traits & {*kept.split(), "discrete", "heavy"}
    return term(template.format(inner.text), f"{' '.join(inherited)} {gained}")


def combined(random: Random, left: Term, right: Term) -> Term:
    templates = ["({} + {})", "({} + {})", "({} - {})", "({} + 2*{})", "({}*{})", "Max({}, {})", "Min({}, {})"]
    if "positive" in right:
        templates.append("({}/({}))")
    template = random.choice(templates)
    either = left.traits | right.traits
    traits = set(left.traits & right.traits) - {"unit"} | either & {"heavy"}
    if "+" in template or "-" in template:
        traits |= either & {"atomless"}
    if "-" in template:
        traits -= {"positive", "nonnegative"}
    if "/" in template:
        traits = traits - {"whole"} | {"heavy"}
    return Term(template.format(left.text, right.text), frozenset(traits))


def expression(random: Random, variables: list[Term], size: int) -> Term:
    """An expression with `size` operations, in which a variable may appear more than once."""
    if size == 0:
        return random.choice(variables)
    if random.random() < (0.55 if len(variables) > 1 else 0.08):
        left_size = random.randint(0, size - 1)
        left = expression(random, variables, left_size)
        others = [variable for variable in variables if variable.text != left.text] or variables
        right = expression(random, others, size - 1 - left_size)
        if left.text != right.text:
            return combined(random, left, right)
    return transformed(random, expression(random, variables, size - 1))


def scaled(inner: Term, factor: str) -> Term:
    return replace(inner, text=f"{factor}*{inner.text}", traits=inner.traits & {"discrete", "atomless", "heavy"})


def threshold(random: Random, side: Term) -> str:
    if "unit" in side and "whole" not in side:
        return random.choice(["S(1)/2", "S(1)/4", "S(3)/4"])
    if "nonnegative" in side:
        return random.choice(THRESHOLDS[1:-2])
    return random.choice(THRESHOLDS)


def relation(random: Random, variables: list[Term], size: int, bound: str | None = None) -> str:
    side = expression(random, variables, size)
    others = [variable for variable in variables if variable.text != side.text]
    if bound is None and others and random.random() < 0.25:
        bound = random.choice(others).text
    if "whole" in side and random.random() < 0.45:
        return f"{random.choice(['Eq', 'Eq', 'Ne'])}({side.text}, {bound or random.choice('0112')})"
    return f"({side.text} {random.choice(['<', '<=', '>', '>='])} {bound or threshold(random, side)})"


def event(random: Random, variables: list[Term], size: int, bound: str | None = None) -> str:
    first = relation(random, variables, size, bound)
    if random.random() < 0.7:
        return first
    second = relation(random, variables, random.randint(0, 1))
    return random.choice(["({} & {})", "({} | {})", "({} & ~{})", "~({} & {})", "~({} | {})"]).format(first, second)
