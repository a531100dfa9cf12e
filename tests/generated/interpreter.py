"""Runs a problem's source on numpy arrays, giving each name of the API its textbook meaning."""

import ast
import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial, reduce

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
    "Min": lambda *values: reduce(np.minimum, values),
    "Max": lambda *values: reduce(np.maximum, values),
    "And": lambda *events: reduce(np.logical_and, events),
    "Or": lambda *events: reduce(np.logical_or, events),
    "indicator": lambda event: event * 1.0,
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
    """Makes comparisons tolerate rounding, a formula in u and v a function, and what iid copies a string."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        sides = (node.left, *node.comparators)
        left, right = (ast.Call(ast.Name("snapped", ast.Load()), [side], []) for side in sides)
        return ast.Compare(left, node.ops, [right])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", None) == "iid":
            node.args[0] = ast.Constant(ast.unparse(node.args[0]))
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
    """Copies along the last axis; those past a random size are nan."""

    def __init__(self, copies: list[np.ndarray], size, snap: Callable) -> None:
        self.size, self._snap = size, snap
        self.copies = np.stack(np.broadcast_arrays(*(np.where(i < size, x, np.nan) for i, x in enumerate(copies))), -1)
        self.lost = sum(np.where((i < size) & np.isnan(x), np.nan, 0) for i, x in enumerate(copies)) + 0 * size

    def __getitem__(self, place: int):
        return self.copies[..., place]

    def sum(self):
        return np.nansum(self.copies, axis=-1) + self.lost

    def mean(self):
        return self.sum() / self.size

    def var(self, ddof=1):
        # Pairwise differences are exactly zero where the members are equal.
        squares = sum(np.nansum((self.copies - self.copies[..., [i]]) ** 2, -1) for i in range(self.copies.shape[-1]))
        return squares / (2 * self.size * (self.size - ddof)) + self.lost

    def min(self):
        return np.fmin.reduce(self.copies, axis=-1) + self.lost

    def max(self):
        return np.fmax.reduce(self.copies, axis=-1) + self.lost

    def order(self, rank):
        ordered = np.moveaxis(np.sort(self.copies, axis=-1), -1, 0)
        return _piecewise(*((values, rank == i + 1) for i, values in enumerate(ordered))) + self.lost

    def count(self, value):
        return (self._snap(self.copies) == self._snap(value)[..., None]).sum(axis=-1) + self.lost

    def distinct(self):
        gaps = np.diff(np.sort(self._snap(self.copies), axis=-1), axis=-1)
        return (self.size > 0) + (gaps > 0).sum(axis=-1) + self.lost

    def eq(self, data: list):
        return reduce(np.logical_and, (self._snap(self[i]) == self._snap(datum) for i, datum in enumerate(data)))


class Interpreter:
    """A problem's model, realised in one world."""

    def __init__(self, problem: Problem, setting: Setting, world: World, bits: int) -> None:
        self.world = world
        self.log_densities: dict[str, Callable] = {}
        self._pins = {pin.variable: pin for pin in problem.pins}
        self._statements: list[str] = []
        self._names = FUNCTIONS | _functions_with_ties(bits) | self._constructors()
        self._names |= {name: np.float64(self.value(value)) for name, value in setting.items()}
        for statement in problem.model:
            self._statements.append(statement)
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
            "Draws": self._draws,
            "iid": self._iid,
            "Mixture": self._mixture,
            "Continuous": self._custom_density,
            "Discrete": self._custom_mass,
            "Joint": self._joint_density,
            "MultivariateNormal": self._normal_vector,
            "Multinomial": self._multinomial,
            "Dirichlet": self._dirichlet,
        }

    def _iid(self, source: str, size) -> Sample:
        """Each copy runs again the statements that define the variables in the source, and their components."""
        wanted, again = set(re.findall(r"\b[A-Z]\b", source)), []
        for statement in reversed(self._statements):
            targets, _, value = statement.partition(" = ")
            if wanted & set(targets.split(", ")):
                again.insert(0, statement)
                wanted |= set(re.findall(r"\b[A-Z]\b", value)) if value.startswith("Mixture") else set()
        names, pins, copies = self._names, self._pins, []
        observed = pins.get(self._statements[-1][0])
        for i in range(max(1, int(np.nanmax(size)))):
            self._names = dict(names)
            self._pins = {source: Pin("", source, observed.roots[i : i + 1])} if observed else {}
            for statement in again:
                exec(_compiled(statement, "exec"), self._names)
            copies.append(self.value(source))
        self._names, self._pins = names, pins
        return Sample(copies, size, names["snapped"])

    def _continuous(self, family: Callable, name: str, *parameters):
        law, shapes, location, scale = family(*parameters)
        if pin := self._pins.get(name):
            roots = [self.value(root) for root in pin.roots]
            values = np.where(self.world.uniform() < 0.5, *roots) if len(roots) > 1 else roots[0]
            self.world.observe(law.pdf(values, *shapes, location, scale) / self.value(pin.slope))
            return values + np.zeros_like(self.world.weight)
        if not any(np.ndim(parameter) for parameter in parameters) and scale > 0:
            self.log_densities.setdefault(name, lambda values: law.logpdf(values, *shapes, location, scale))
        return self.world.continuous(law, shapes, location, scale)

    def _counting(self, family: Callable, _name: str, *parameters, **options):
        return self.world.count(family(*parameters, **options))

    def _row(self, rows: list, masses: list | None = None):
        table = np.array(rows, dtype=float)
        index = self.world.index(masses or [1 / len(rows)] * len(rows))
        return table[index] if table.ndim == 1 else tuple(column[index] for column in table.T)

    def _categorical(self, _name: str, table: dict, given: np.ndarray | tuple | None = None):
        if given is None:
            return self._row(list(table), list(table.values()))
        parents = given if isinstance(given, tuple) else (given,)
        chosen = [reduce(np.logical_and, map(np.equal, parents, np.atleast_1d(key))) for key in table]
        values = sorted({value for row in table.values() for value in row})
        return self._row(values, [sum(c * row.get(x, 0) for c, row in zip(chosen, table.values())) for x in values])

    def _draws(self, names: str, items: list | dict) -> tuple:
        values, counts = zip(*(items if isinstance(items, dict) else Counter(items)).items())
        places: list[np.ndarray] = []
        for drawn in range(len(names.split())):
            left = [np.maximum(count - sum(place == i for place in places), 0) for i, count in enumerate(counts)]
            places.append(self.world.index([count / (sum(counts) - drawn) for count in left]))
        return tuple(np.array(values, dtype=float)[place] for place in places)

    def _mixture(self, _name: str, components: list):
        weights, variables = zip(*components)
        return np.choose(self.world.index(list(weights)), variables)

    def _custom_density(self, _name: str, density: Callable, limits: tuple, normalize: Callable):
        _, low, high = limits
        level = self.world.uniform()
        bounded = np.isfinite(high).all()
        values = low + (high - low) * level if bounded else low - 2 * np.log1p(-np.minimum(level, 1 - 1e-16))
        self.world.observe(density(values) * (high - low if bounded else np.exp((values - low) / 2)))
        return values

    def _custom_mass(self, _name: str, mass: Callable, limits: tuple, normalize: Callable):
        _, low, high = limits
        total = mass(np.arange(low, min(high, 200) + 1.0)).sum()
        return low + self.world.count(lambda k: (k + low <= high) * mass(k + low) / total)

    def _joint_density(self, _names: str, density: Callable, _symbols: tuple, where: Callable, normalize: Callable):
        low, high = JOINT_RANGE
        pair = tuple(low + (high - low) * self.world.uniform() for _ in range(2))
        self.world.observe(np.where(where(*pair), density(*pair), 0))
        return pair

    def _normal_vector(self, _names: str, mean: list, covariance: list):
        variances, axes = np.linalg.eigh(np.array(covariance, dtype=float))
        scales = np.sqrt(np.where(variances > 1e-12, variances, 0))
        parts = [self.world.continuous(stats.norm, (), 0, scale) for scale in scales]
        return tuple(centre + sum(c * part for c, part in zip(row, parts)) for centre, row in zip(mean, axes))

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
