"""Random models: families, hierarchies, mixtures and joint laws, with numeric or symbolic parameters."""

import re
from random import Random

from .problem import Pin
from .terms import Term, term

# Each kind of parameter: its numbers, its symbols, and the traits that a parent variable needs to stand for it.
PARAMETERS = {
    "location": (["0", "0", "0", "1", "-1", "S(1)/2", "2"], "m", set()),
    "scale": (["1", "1", "2", "3", "S(1)/2", "S(3)/2"], "ab", {"positive"}),
    "std": (["1", "1", "2", "S(1)/2"], "sa", {"positive"}),
    "mean_count": (["1", "2", "3", "S(1)/2"], "ra", {"nonnegative"}),
    "shape": (["1", "2", "2", "3", "S(1)/2", "S(3)/2"], "gh", {"positive", "whole"}),
    "tail": (["1", "2", "3", "5", "6", "S(9)/2"], "f", None),
    "chance": (["S(1)/2", "S(1)/3", "S(1)/4", "S(3)/5"], "pq", {"unit"}),
    "success": (["S(1)/2", "S(1)/3", "S(3)/4", "S(3)/5"], "z", None),
    "trials": (["1", "2", "3", "4", "6"], "n", {"whole", "nonnegative"}),
    "value": (["2", "-1", "S(1)/2"], "c", None),
    "size": (["2", "3", "4"], "j", {"whole", "positive"}),
}
# Each symbol's ordinary values, then its edge values: degenerate laws, equal rates, a factor of 0.
SYMBOL_VALUES = {
    "m": (["1", "-1", "S(1)/2"], ["0", "-2"]),
    "a": (["2", "S(1)/2", "3"], ["1"]),
    "b": (["S(3)/2", "4", "S(1)/4"], ["1", "1", "2"]),
    "s": (["2", "S(1)/2"], ["0", "1"]),
    "r": (["2", "S(3)/2"], ["0", "1"]),
    "g": (["2", "3", "S(5)/2"], ["1", "S(1)/2"]),
    "h": (["2", "S(3)/2"], ["1"]),
    "f": (["5", "7"], ["1", "2", "3"]),
    "p": (["S(1)/3", "S(3)/4"], ["0", "1", "S(1)/2"]),
    "q": (["S(1)/4", "S(2)/5"], ["0", "1", "S(1)/2"]),
    "z": (["S(1)/3", "S(3)/4"], ["1", "S(1)/2"]),
    "n": (["3", "4", "5"], ["0", "1"]),
    "j": (["3", "4"], ["1", "2"]),
    "c": (["2", "-1", "-S(1)/2"], ["0", "1", "-2"]),
    "d": (["S(1)/2", "S(3)/2", "2"], ["0", "1", "-1"]),
    "w": (["S(3)/8", "S(7)/8"], ["S(11)/8", "-S(3)/8"]),
}
# Constructor, arguments, traits, and how often it is chosen.
FAMILIES = [
    ("Uniform", "0, 1", "positive unit atomless", 5),
    ("Uniform", "0, {scale}", "positive atomless", 4),
    ("Uniform", "-1, {scale}", "atomless", 3),
    ("Uniform", "{location}, {location} + 2", "atomless", 2),
    ("Triangular", "0, 2*{scale}, {scale}", "positive atomless", 1),
    ("Triangular", "-1, 2, 0", "atomless", 1),
    ("Beta", "{shape}, {shape_}", "positive unit atomless", 3),
    ("Normal", "{location}, {std}", "atomless", 8),
    ("LogNormal", "{location}, S(1)/2", "positive atomless heavy", 1),
    ("Exponential", "{scale}", "positive atomless", 8),
    ("Gamma", "{shape}, {scale}", "positive atomless", 3),
    ("InverseGamma", "{tail}, {scale}", "positive atomless heavy", 1),
    ("ChiSquared", "{size}", "positive atomless", 1),
    ("FDistribution", "{size}, 2*{tail}", "positive atomless heavy", 1),
    ("StudentT", "{tail}", "atomless heavy", 1),
    ("Cauchy", "{location}, {scale}", "atomless heavy", 1),
    ("Laplace", "{location}, {scale}", "atomless", 2),
    ("Logistic", "{location}, {scale}", "atomless", 1),
    ("Pareto", "{scale}, {tail}", "positive atomless heavy", 1),
    ("Weibull", "{scale}, {shape}", "positive atomless heavy", 1),
    ("Rayleigh", "{scale}", "positive atomless", 1),
    ("Gumbel", "{scale}, {location}", "atomless", 1),
    ("Continuous", "u**2, (u, -1, 2), normalize=True", "atomless", 1),
    ("Continuous", "Piecewise((u, u < 1), (1, True)), (u, 0, 3), normalize=True", "positive atomless", 1),
    ("Continuous", "(1 + u)*exp(-u), (u, 0, oo), normalize=True", "positive atomless", 1),
    ("Continuous", "u/({scale})**2, (u, 0, {scale}), normalize=True", "positive atomless", 1),
    ("Continuous", "exp({location} - u), (u, {location}, oo), normalize=True", "atomless", 1),
    ("Continuous", "1 + {chance}*u, (u, -1, 1), normalize=True", "atomless", 1),
    ("Continuous", "Abs(u)*(2 - Abs(u)), (u, -2, 1), normalize=True", "atomless", 1),
    ("Bernoulli", "{chance}", "whole unit", 4),
    ("Binomial", "{trials}, {chance}", "whole nonnegative", 5),
    ("Die", "6", "whole positive", 2),
    ("Die", "{size}", "whole positive", 2),
    ("DiscreteUniform", "[-2, -1, 0, 1, 3]", "whole", 1),
    ("Categorical", "{{-1: S(1)/4, S(1)/2: S(1)/4, 2: S(1)/2}}", "discrete", 1),
    ("Categorical", "{{1: {chance}, 3: 1 - {chance}}}", "whole positive", 1),
    ("DiscreteUniform", "[1, sqrt(2), sqrt(8)/2, 2, log(3)]", "discrete positive", 1),
    ("DiscreteUniform", "[0, 1, {value}, 2*{value}]", "discrete", 1),
    ("Geometric", "{success}", "whole positive", 3),
    ("Geometric", "{success}, start=0", "whole nonnegative", 1),
    ("NegativeBinomial", "{size}, {success}", "whole nonnegative", 1),
    ("Poisson", "{mean_count}", "whole nonnegative", 5),
    ("Hypergeometric", "7, 3, 5", "whole positive", 1),
    ("BetaBinomial", "{trials}, {shape}, {shape_}", "whole nonnegative", 1),
    ("Discrete", "u**2, (u, -1, 3), normalize=True", "whole", 1),
    ("Discrete", "u/3**u, (u, 1, oo), normalize=True", "whole positive", 1),
]
JOINT_LAWS = [
    ("MultivariateNormal", "[{location}, 0], [[1, S(1)/2], [S(1)/2, 2]]", "atomless"),
    ("MultivariateNormal", "[0, 1], [[4, -1], [-1, 1]]", "atomless"),
    ("MultivariateNormal", "[0, {location}], [[1, 2], [2, 4]]", "atomless"),
    ("Multinomial", "{trials}, [S(1)/2, S(1)/3, S(1)/6]", "whole nonnegative"),
    ("Dirichlet", "[{shape}, 1, 2]", "positive unit atomless"),
    ("Draws", "[0, 1, 1, 2, 4]", "whole nonnegative"),
    ("JointTable", "{{(0, 0): S(1)/8, (0, 1): S(3)/8, (1, 1): S(1)/4, (2, -1): S(1)/4}}", "whole"),
    ("Empirical", "[(1, 2), (1, 2), (0, 3), (2, -1), (4, 0)]", "whole"),
    ("Joint", "u + v, (u, v), where=(u > 0) & (u < 1) & (v > 0) & (v < 2), normalize=True", "positive atomless"),
    ("Joint", "u*v, (u, v), where=(u > 0) & (u < v) & (v < 1), normalize=True", "positive unit atomless"),
    ("Joint", "1, (u, v), where=(u > 0) & (v > 0) & (u + v < 2), normalize=True", "positive atomless"),
    ("Joint", "1, (u, v), where=(u**2 + v**2 < 1), normalize=True", "atomless"),
]


def names_in(source: str) -> set[str]:
    return set(re.findall(r"\b[A-Za-z]\b", source))


class Model:
    """A model under construction: its statements, and the terms that a query may use."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.symbolic = random.random() < 0.3
        self.statements: list[tuple[str, str]] = []
        self.variables: list[Term] = []
        self.families: dict[str, str] = {}
        # Conditions that suit the model: an event, and some equations on continuous quantities.
        self.observations: list[tuple[str | None, tuple[Pin, ...]]] = []
        self._unused_names = list("XYZUVWABCDFGHJKLMRT")

    def define(self, constructor: str, arguments: str, traits: str, count: int = 1) -> list[Term]:
        names = [self._unused_names.pop(0) for _ in range(count)]
        self.statements.append((", ".join(names), f"{constructor}('{' '.join(names)}', {arguments})"))
        self.families.update(dict.fromkeys(names, constructor))
        variables = [term(name, traits) for name in names]
        self.variables += variables
        return variables

    def define_sample(self, base: str, size: str) -> str:
        name = self._unused_names.pop(0)
        self.statements.append((name, f"iid({base}, {size})"))
        return name

    def parameter(self, kind: str, parent_rate: float) -> str:
        numbers, symbols, needed = PARAMETERS[kind]
        if needed is not None and self.random.random() < parent_rate:
            parents = [parent for parent in self.variables if needed <= parent.traits and "heavy" not in parent]
            if parents:
                return self.random.choice(parents).text
        if self.symbolic and self.random.random() < 0.6:
            return self.random.choice(symbols)
        return self.random.choice(numbers)

    def filled(self, template: str, parent_rate: float) -> str:
        fields = dict.fromkeys(re.findall(r"\{([a-z_]+)\}", template))
        return template.format(**{name: self.parameter(name.rstrip("_"), parent_rate) for name in fields})

    def add_family(self, parent_rate: float = 0.0, needed: str | None = None) -> Term:
        rows = [row for row in FAMILIES for _ in range(row[3]) if needed is None or needed in row[2]]
        constructor, template, traits, _ = self.random.choice(rows)
        arguments = self.filled(template, parent_rate)
        if names_in(arguments) & set(self.families) and constructor in ("Exponential", "Poisson", "Gamma"):
            traits += " heavy"
        return self.define(constructor, arguments, traits)[0]

    def add_copy(self) -> None:
        """Repeat the last family, as textbooks do far more often than chance would."""
        constructor, _, arguments = re.split(r"\('(\w)', ", self.statements[-1][1][:-1], maxsplit=1)
        self.define(constructor, arguments, " ".join(self.variables[-1].traits))

    def add_conditional_table(self) -> None:
        parent = self.define("Bernoulli", self.parameter("chance", 0.5), "whole unit")[0]
        chance = self.parameter("chance", 0.0)
        table = f"{{0: {{1: {chance}, 2: 1 - {chance}}}, 1: {{0: S(1)/4, 2: S(3)/4}}}}"
        self.define("Categorical", f"{table}, given={parent.text}", "whole nonnegative")

    def add_joint_law(self, parent_rate: float = 0.0) -> list[Term]:
        constructor, template, traits = self.random.choice(JOINT_LAWS)
        count = 3 if constructor in ("Multinomial", "Dirichlet") else 2
        return self.define(constructor, self.filled(template, parent_rate), traits, count)

    def add_mixture(self) -> None:
        first, second = self.add_family(), self.add_family()
        weight = self.parameter("chance", 0.0)
        traits = first.traits & second.traits | (first.traits | second.traits) & {"heavy"}
        self.variables = []
        self.define("Mixture", f"[({weight}, {first.text}), (1 - {weight}, {second.text})]", " ".join(traits))

    def source_for(self, text: str) -> tuple[str, ...]:
        """The statements that `text` depends on."""
        needed, kept = names_in(text), []
        for targets, value in reversed(self.statements):
            if names_in(targets) & needed:
                needed |= names_in(value)
                kept.append(f"{targets} = {value}")
        return tuple(reversed(kept))
