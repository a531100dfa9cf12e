"""Runs a problem's source on numpy arrays, giving each name of the API its textbook meaning."""

import ast
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from itertools import permutations

import numpy as np
from scipy import stats

from .problem import Pin, Problem, Setting
from .world import CONTINUOUS_FAMILIES, COUNTING_FAMILIES, CannotList, World

# Every region that the generator gives to Joint lies in this square.
JOINT_RANGE = (-1, 2)
FINE_BITS, COARSE_BITS = 42, 32


def snapped(values, bits: int = FINE_BITS):
    """Round away the last bits, so that sqrt(2)**2 ties with 2."""
    mantissa, exponent = np.frexp(np.asarray(values, dtype=float))
    return np.ldexp(np.round(mantissa * 2.0**bits), exponent - bits)


def _piecewise(*pieces):
    return reduce(lambda rest, piece: np.where(piece[1], piece[0], rest), reversed(pieces), np.nan)


FUNCTIONS = {
    "S": np.float64,
    "oo": np.inf,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
    "Abs": np.abs,
    "Min": np.minimum,
    "Max": np.maximum,
    "Mod": np.mod,
    "Piecewise": _piecewise,
    "u": None,
    "v": None,
}


def _functions_with_ties(bits: int) -> dict[str, Callable]:
    snap = partial(snapped, bits=bits)
    return {
        "snapped": snap,
        "floor": lambda x: np.floor(snap(x)),
        "ceiling": lambda x: np.ceil(snap(x)),
        "Eq": lambda left, right: snap(left) == snap(right),
        "Ne": lambda left, right: snap(left) != snap(right),
    }


class _ForArrays(ast.NodeTransformer):
    """Makes comparisons tolerate rounding, and turns a formula in u and v into a function."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        sides = (node.left, *node.comparators)
        left, right = (ast.Call(ast.Name("snapped", ast.Load()), [side], []) for side in sides)
        return ast.Compare(left, node.ops, [right])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "id", None) in ("Continuous", "Discrete", "Joint"):
            node.args[1] = self._function(node.args[1])
            for keyword in node.keywords:
                keyword.value = self._function(keyword.value)
        return node

    @staticmethod
    def _function(body: ast.expr) -> ast.expr:
        return ast.parse(f"lambda u, v=None: {ast.unparse(body)}", mode="eval").body


@lru_cache(maxsize=256)
def _compiled(source: str, mode: str):
    return compile(ast.fix_missing_locations(_ForArrays().visit(ast.parse(source, mode=mode))), "<problem>", mode)


class Sample:
    """Copies along the first axis; those past a random size are nan."""

    def __init__(self, copies: list[np.ndarray], size) -> None:
        self.size = size
        self.copies = np.stack(np.broadcast_arrays(*(np.where(i < size, x, np.nan) for i, x in enumerate(copies))))
        self.lost = sum(np.where((i < size) & np.isnan(x), np.nan, 0) for i, x in enumerate(copies)) + 0 * size

    def sum(self):
        return np.nansum(self.copies, axis=0) + self.lost

    def mean(self):
        return self.sum() / self.size

    def var(self):
        return np.nansum((self.copies - self.mean()) ** 2, axis=0) / (self.size - 1) + self.lost

    def min(self):
        return np.fmin.reduce(self.copies) + self.lost

    def max(self):
        return np.fmax.reduce(self.copies) + self.lost

    def order(self, rank):
        return np.sort(self.copies, axis=0)[rank - 1] + self.lost

    def count(self, value):
        return (self.copies == value).sum(axis=0) + self.lost

    def distinct(self):
        return 1 + (np.diff(np.sort(self.copies, axis=0), axis=0) > 0).sum(axis=0) + self.lost


class Interpreter:
    """A problem's model, realised in one world."""

    def __init__(self, problem: Problem, setting: Setting, world: World, bits: int) -> None:
        self.world = world
        self.log_densities: dict[str, Callable] = {}
        self._pin: Pin | None = problem.pin
        self._redraw: dict[int, Callable] = {}
        self._names = FUNCTIONS | _functions_with_ties(bits) | {"iid": self._iid}
        for constructor, draw in self._constructors().items():
            self._names[constructor] = partial(self._construct, draw)
        self._names |= {name: np.float64(self.value(value)) for name, value in setting.items()}
        for statement in problem.model:
            exec(_compiled(statement, "exec"), self._names)

    def value(self, source: str):
        return eval(_compiled(source, "eval"), self._names)

    def _constructors(self) -> dict[str, Callable]:
        return {
            **{name: partial(self._continuous, family) for name, family in CONTINUOUS_FAMILIES.items()},
            **{name: partial(self._counting, family) for name, family in COUNTING_FAMILIES.items()},
            "Categorical": self._categorical,
            "DiscreteUniform": lambda _, items: self._row(items),
            "JointTable": lambda _, table: self._row(list(table), list(table.values())),
            "Empirical": lambda _, rows: self._row(rows),
            "Draws": lambda names, items: self._row(list(permutations(items, len(names.split())))),
            "Mixture": self._mixture,
            "Continuous": self._custom_density,
            "Discrete": self._custom_mass,
            "Joint": self._joint_density,
            "MultivariateNormal": self._normal_pair,
            "Multinomial": self._multinomial,
            "Dirichlet": self._dirichlet,
        }

    def _construct(self, draw: Callable, name: str, *parameters, **options):
        variable = draw(name, *parameters, **options)
        self._redraw[id(variable)] = lambda: draw("", *parameters, **options)
        return variable

    def _iid(self, variable: np.ndarray, size) -> Sample:
        return Sample([self._redraw[id(variable)]() for _ in range(max(1, int(np.nanmax(size))))], size)

    def _continuous(self, family: Callable, name: str, *parameters):
        law, shapes, location, scale = family(*parameters)
        if self._pin and self._pin.variable == name:
            roots = [self.value(root) for root in self._pin.roots]
            values = np.where(self.world.uniform() < 0.5, roots[0], roots[-1])
            density = law.pdf(values, *shapes, location, scale)
            self.world.weight = self.world.weight * density / self.value(self._pin.slope)
            return values
        values = self.world.continuous(law, shapes, location, scale)
        if not any(np.ndim(parameter) for parameter in parameters):
            self.log_densities[name] = lambda: law.logpdf(values, *shapes, location, scale)
        return values

    def _counting(self, family: Callable, _name: str, *parameters, **options):
        return self.world.count(family(*parameters, **options))

    def _row(self, rows: list, masses: list | None = None):
        table = np.array(rows, dtype=float)
        index = self.world.index(masses or [1 / len(rows)] * len(rows))
        return table[index] if table.ndim == 1 else tuple(column[index] for column in table.T)

    def _categorical(self, _name: str, table: dict, given: np.ndarray | None = None):
        if given is None:
            return self._row(list(table), list(table.values()))
        values = sorted({value for row in table.values() for value in row})
        return self._row(values, [sum((given == key) * row.get(x, 0) for key, row in table.items()) for x in values])

    def _mixture(self, _name: str, components: list):
        weights, variables = zip(*components)
        return np.choose(self.world.index(list(weights)), variables)

    def _custom_density(self, _name: str, density: Callable, limits: tuple, normalize: Callable):
        _, low, high = limits
        level = self.world.uniform()
        values = low + (high - low) * level if np.isfinite(high) else low - 2 * np.log1p(-np.minimum(level, 1 - 1e-16))
        self.world.weight = self.world.weight * density(values) * (1 if np.isfinite(high) else np.exp(values / 2))
        return values

    def _custom_mass(self, _name: str, mass: Callable, limits: tuple, normalize: Callable):
        _, low, high = limits
        total = mass(np.arange(low, min(high, 200) + 1.0)).sum()
        return low + self.world.count(lambda k: (k + low <= high) * mass(k + low) / total)

    def _joint_density(self, _names: str, density: Callable, _symbols: tuple, where: Callable, normalize: Callable):
        low, high = JOINT_RANGE
        pair = tuple(low + (high - low) * self.world.uniform() for _ in range(2))
        self.world.weight = self.world.weight * np.where(where(*pair), density(*pair), 0)
        return pair

    def _normal_pair(self, _names: str, mean: list, covariance: list):
        first, second = (self.world.continuous(stats.norm, (), 0, 1) for _ in range(2))
        (variance, shared), (_, other_variance) = covariance
        along = shared / np.sqrt(variance)
        return mean[0] + np.sqrt(variance) * first, mean[1] + along * first + np.sqrt(
            other_variance - along**2
        ) * second

    def _multinomial(self, _names: str, trials, chances: list):
        counts = []
        for i, chance in enumerate(chances[:-1]):
            left = np.maximum(trials - sum(counts), 0)
            counts.append(self.world.count(COUNTING_FAMILIES["Binomial"](left, chance / sum(chances[i:]))))
        return (*counts, np.maximum(trials - sum(counts), 0))

    def _dirichlet(self, _names: str, alphas: list):
        parts = [self.world.continuous(stats.gamma, (alpha,), 0, 1) for alpha in alphas]
        return tuple(part / sum(parts) for part in parts)


def interpret(problem: Problem, setting: Setting, bits: int) -> Interpreter:
    try:
        return Interpreter(problem, setting, World(exact=True), bits)
    except CannotList:
        return Interpreter(problem, setting, World(exact=False), bits)
