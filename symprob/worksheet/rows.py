"""A law that is given a case at a time: `F | B = red ~ ...`, then `F | B = blue ~ ...`."""

from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprob import model, queries
from symprob.checking.laws import NamedLaw
from symprob.errors import ModelError
from symprob.notation.reader import piecewise
from symprob.worksheet.declarations import Declared


@dataclass
class Rows:
    name: str
    options: dict[str, Any]
    conditions: list[Boolean] = field(default_factory=list)
    laws: list[Declared] = field(default_factory=list)

    def variable(self) -> Any:
        self._require_partition()
        tables = [law.table for law in self.laws if law.table is not None]
        if len(tables) == len(self.laws):
            outcomes = dict.fromkeys(outcome for table in tables for outcome in table)
            chances = {x: self._by_case([table.get(x, S.Zero) for table in tables]) for x in outcomes}
            return model.Categorical(self.name, chances)
        named = [law.named for law in self.laws if law.named is not None]
        if len(named) == len(self.laws) and len({(law.family, *law.parameters) for law in named}) == 1:
            parameters = {name: self._by_case([law.parameters[name] for law in named]) for name in named[0].parameters}
            return NamedLaw(named[0].family, parameters).variable(self.name)
        return self._by_case([law.make([f"{self.name}_{index}"])[0] for index, law in enumerate(self.laws, 1)])

    def _by_case(self, values: list[Expr]) -> Expr:
        if len(set(values)) == 1:
            return values[0]
        return piecewise(list(zip(values, [*self.conditions[:-1], S.true])))

    def _require_partition(self) -> None:
        covered = queries.P(sympy.Or(*self.conditions), **self.options)
        if sympy.expand(covered) != 1:
            raise ModelError(
                f"the lines for {self.name} leave out a case. Add a line {self.name} | ... ~ for each one."
            )
        total = sum(queries.P(condition, **self.options) for condition in self.conditions)
        if sympy.expand(total) != 1:
            raise ModelError(f"two of the lines for {self.name} cover the same case. Give each case one line.")
