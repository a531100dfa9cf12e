"""Reads a named law of one variable, such as `N(0, 4)` or `Gamma(2, rate = 3)`."""

import re
from dataclasses import dataclass, field
from typing import Any

from sympy import Expr, S

from symprob import model
from symprob.notation.names import key
from symprob.notation.reader import Reader
from symprob.notation.syntax import Node, as_call, as_keyword, items, leaf


@dataclass(frozen=True)
class Spelling:
    """How a family is typed. A parameter is listed as `name|synonym|...`, and `a/b` is one of two alternatives."""

    names: str
    parameters: str
    defaults: dict[str, int] = field(default_factory=dict)

    @property
    def slots(self) -> list[list[list[str]]]:
        return [[option.split("|") for option in slot.split("/")] for slot in self.parameters.split()]


_SPREAD = "sd|std|sigma|stdev|stddev/var|variance|sigma^2|sigma^{2}|sigma2"
_PLACE, _SCALE = "loc|location|mu|mean|median|x0", "scale|b|s|sigma|gamma|beta"
_RATE = "rate|lambda"
FAMILIES = {
    "Bernoulli": Spelling("bern ber", "p|prob"),
    "Binomial": Spelling("bin binom b", "n|size|trials p|prob"),
    "Die": Spelling("dice", "sides|n", {"sides": 6}),
    "Geometric": Spelling("geom geo", "p|prob start", {"start": 1}),
    "NegativeBinomial": Spelling("negbin negbinom negbinomial nbinom nb", "r|size p|prob"),
    "Poisson": Spelling("pois poi po poiss", f"{_RATE}|mean|mu"),
    "Hypergeometric": Spelling("hypergeom hypergeo hgeom hyp hg", "N|population m|K|M|marked n|drawn|draws"),
    "BetaBinomial": Spelling("betabin betabinom", "n alpha|a beta|b"),
    "Uniform": Spelling("u unif", "a|low|min|lower b|high|max|upper"),
    "Triangular": Spelling("tri triangle", "a|low|min b|high|max c|peak|mode"),
    "Beta": Spelling("", "alpha|a beta|b"),
    "Normal": Spelling("n norm gaussian gauss", f"mean|mu|loc {_SPREAD}/precision|tau"),
    "LogNormal": Spelling("lognorm logn lnorm", f"mean|mu|meanlog {_SPREAD}"),
    "Exponential": Spelling("exp expo expon", f"{_RATE}/scale|mean"),
    "Gamma": Spelling("gam ga erlang", f"shape|alpha|k|a|r|n {_RATE}/scale|theta"),
    "InverseGamma": Spelling("invgamma ig", "shape|alpha|a scale|beta|b"),
    "ChiSquared": Spelling("chisquare chisq chi2 chi^2", "k|df|nu|n"),
    "FDistribution": Spelling("f fisher fdist", "d1|df1 d2|df2"),
    "StudentT": Spelling("t student studentst", f"nu|df|n {_PLACE} {_SCALE}", {"loc": 0, "scale": 1}),
    "Cauchy": Spelling("", f"{_PLACE} {_SCALE}"),
    "Laplace": Spelling("", f"{_PLACE} {_SCALE}"),
    "Logistic": Spelling("", f"{_PLACE} {_SCALE}"),
    "Pareto": Spelling("", "xm|scale|min alpha|shape"),
    "Weibull": Spelling("", "scale|lambda shape|k"),
    "Rayleigh": Spelling("", "sigma|scale"),
    "Gumbel": Spelling("", "scale|beta loc|location|mu"),
}
_BY_NAME = {name: family for family, row in FAMILIES.items() for name in (family.lower(), *row.names.split())}
# Textbooks disagree on what the second parameter of these is.
_SPLIT_USAGE = {"Normal": ("sd", "var"), "Gamma": ("rate", "scale")}
RATE_FOR_SCALE = {"rate": "scale", "scale": "rate"}


@dataclass(frozen=True)
class NamedLaw:
    family: str
    parameters: dict[str, Expr]

    def variable(self, name: str) -> Any:
        values = dict(self.parameters)
        if "var" in values and self.family == "LogNormal":
            values["sd"] = values.pop("var") ** S.Half
        keywords = {word: values.pop(word) for word in self._keywords() if word in values}
        return getattr(model, self.family)(name, *values.values(), **keywords)

    def _keywords(self) -> tuple[str, ...]:
        return ("rate", "scale") if self.family in ("Exponential", "Gamma") else ("var", "precision", "start")

    def with_rate_for_scale(self) -> "NamedLaw | None":
        if self.family not in ("Exponential", "Gamma"):
            return None
        return NamedLaw(self.family, {RATE_FOR_SCALE.get(name, name): value for name, value in self.parameters.items()})


def plain_name(word: str) -> str:
    return re.sub(r"[-'\s]", "", key(word)).lower()


def law_call(node: Node) -> tuple[str, list[Node]] | None:
    """The name and arguments of `Name(...)`, of `t_5`, or of a name alone."""
    if (call := as_call(node)) and call[1].children[0].kind == "sequence":
        return call[0], items(call[1]) if family_of(call[0]) else []
    if degrees := re.fullmatch(r"t_\{?(\d+)\}?", node.spelling):
        return "t", [leaf("NUMBER", degrees[1], node)]
    return (node.word, []) if node.word else None


def family_of(word: str) -> str | None:
    return _BY_NAME.get(plain_name(word))


def read_law(reader: Reader, node: Node, word: str, arguments: list[Node], guess: bool = False) -> NamedLaw:
    """With `guess`, a parameter on which usage is split gives two readings; without, it is refused."""
    family = family_of(word) or ""
    row = FAMILIES[family]
    slots = row.slots
    given: dict[int, tuple[str, Expr]] = {}
    usage = f"{family}({', '.join(' or '.join(option[0] for option in slot) for slot in slots)})"
    for position, argument in enumerate(arguments):
        if keyword := as_keyword(argument):
            name = key(keyword[0])
            matches = [(i, option[0]) for i, slot in enumerate(slots) for option in slot if name in option]
            matches = matches or [(i, o[0]) for i, slot in enumerate(slots) for o in slot if name.lower() in o]
            if not matches:
                raise argument.error(f"{family} has no parameter called {keyword[0]}. Write {usage}.")
            (position, name), value = matches[0], reader.expression(keyword[1])
        elif position >= len(slots) or slots[position][0][0] == "start":
            raise argument.error(f"{family} has too many parameters. Write {usage}, with a point in decimals.")
        else:
            name, value = slots[position][0][0], reader.expression(argument)
            if position == 1 and family in _SPLIT_USAGE:
                name = _second_parameter(reader, argument, word, value, guess)
        if position in given:
            raise argument.error(f"{family} is given its {given[position][0]} twice. Write {usage}.")
        given[position] = name, value
    for position, slot in enumerate(slots):
        if position not in given:
            if (name := slot[0][0]) not in row.defaults:
                raise node.error(f"{family} needs its {name}. Write {usage}.")
            given[position] = name, S(row.defaults[name])
    return NamedLaw(family, dict(given[position] for position in range(len(slots))))


def _second_parameter(reader: Reader, argument: Node, word: str, value: Expr, guess: bool) -> str:
    family = family_of(word) or ""
    first, second = _SPLIT_USAGE[family]
    if plain_name(word) == "n":
        return "var"
    if value == 1 or plain_name(word) == "erlang":
        return first
    if guess:
        return reader.choices.pick(argument, [first, second])
    typed = argument.spelling
    raise argument.error(
        f"books disagree on the second parameter of {family}. Write {first} = {typed} or {second} = {typed}."
    )
