"""A query with its arguments, which can be solved, or asked again with a change."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol, preorder_traversal
from sympy.logic.boolalg import Boolean

from symprob import queries
from symprob.checking.models import rebuilt
from symprob.errors import ModelError, SymprobError
from symprob.model.events import is_event
from symprob.model.numbers import without_floats
from symprob.model.parameters import has_hidden_limits

_COMMON_OPTIONS = ("given", "assuming", "timeout")
_MAY_NOT_EXIST = ("E", "Var", "Std", "Cov", "Corr", "moment", "central_moment", "skewness", "kurtosis")


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, (tuple, list)):
        return tuple(_mapped(part, change) for part in value)
    return change(value) if isinstance(value, (Basic, sympy.MatrixBase)) else value


@dataclass(frozen=True, eq=False)
class Question:
    query: Callable[..., Any]
    args: tuple[Any, ...]
    options: dict[str, Any]

    @classmethod
    def of(cls, query: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> "Question":
        """The question in one form: its condition by keyword, and its required arguments by position."""
        if set(options).difference(_COMMON_OPTIONS) or query.__name__ == "posterior":
            signature = inspect.signature(query)
            options = dict(signature.bind(*args, **options).arguments)
            required = [name for name, slot in signature.parameters.items() if slot.default is slot.empty]
            args = tuple(options.pop(name) for name in required if name != "given" and name in options)
        given = options.get("given")
        if isinstance(given, (tuple, list)) and given and all(map(is_event, given)):
            options = options | {"given": sympy.And(*given)}
        return cls(query, args, options)

    @property
    def name(self) -> str:
        return self.query.__name__

    @property
    def subject(self) -> Any:
        return self.args[0]

    @property
    def condition(self) -> Boolean | None:
        """The event that is given, if there is one."""
        given = self.options.get("given")
        return given if is_event(given) else None

    @property
    def may_not_exist(self) -> bool:
        """Whether "undefined" can be the right answer, and not the sign of a badly put question."""
        return self.name in _MAY_NOT_EXIST and self.options.get("given") is None

    @property
    def common_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name in _COMMON_OPTIONS}

    @property
    def assumptions(self) -> list[Basic]:
        return [part for part in sympy.flatten([self.options.get("assuming")]) if isinstance(part, Basic)]

    def expressions(self) -> list[Basic]:
        parts = sympy.flatten([self.args, [self.options.get("given")]])
        return [part for part in parts if isinstance(part, Basic)]

    def solve(self) -> Any:
        return self.query(*self.args, **self.options)

    def asking(self, query: Callable[..., Any], *args: Any) -> "Question":
        """Another query under the same conditions."""
        return Question(query, args, self.common_options)

    def given(self, condition: Any) -> "Question":
        return replace(self, options=self.options | {"given": condition})

    def also_given(self, event: Boolean) -> "Question":
        return self.given(event if self.condition is None else event & self.condition)

    def mass_symbol(self, name: str, subject: Expr | None = None) -> Symbol:
        """An argument for the subject's pmf: an integer if the subject always is, for a simpler formula."""
        subject = self.subject if subject is None else subject
        with suppress(SymprobError):
            if self.asking(queries.P, sympy.Eq(sympy.floor(subject), subject, evaluate=False)).solve() == 1:
                return Symbol(name, integer=True)
        return Symbol(name, real=True)

    def is_well_formed_at(self, values: dict[Basic, Basic]) -> bool:
        exprs = self.expressions()
        is_real = not any(
            part.is_Pow and not part.exp.is_Integer or part.is_Function for x in exprs for part in preorder_traversal(x)
        )
        if not values or self.name == "mle" or is_real and not has_hidden_limits(exprs):
            return True
        try:
            self.replacing(rebuilt(exprs, values, lambda _, law: law)).solve()
        except ModelError:
            return False
        except SymprobError:
            pass
        return True

    def replacing(self, replacements: dict[Basic, Basic]) -> "Question":
        def change(part: Basic) -> Basic:
            return without_floats(part).xreplace(replacements)

        options = {name: _mapped(value, change) for name, value in self.options.items()}
        return Question(self.query, _mapped(self.args, change), options)
