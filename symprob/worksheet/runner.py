"""Runs a worksheet, a statement at a time. One that fails does not stop the others."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any

import sympy
from sympy import Expr, S

from symprob import model
from symprob.checking import Problem
from symprob.checking.judging import quoted
from symprob.checking.laws import family_of
from symprob.errors import SymprobError, UndefinedError
from symprob.notation.cases import has_cases, pieces
from symprob.notation.errors import NotationError
from symprob.notation.functions import function_name
from symprob.notation.limits import require_manageable
from symprob.notation.names import GREEK_LETTERS, key, spelled_out
from symprob.notation.parser import parse, spelled
from symprob.notation.reader import piecewise
from symprob.notation.spelling import SEAM, Source
from symprob.notation.syntax import Node, as_call, as_keyword, is_condition, items, joined, unwrapped, without_keyword
from symprob.notation.words import Vocabulary
from symprob.render import latex
from symprob.worksheet import typeset
from symprob.worksheet.asking import CALLABLES, QueryReader, Settings
from symprob.worksheet.class_list import folded
from symprob.worksheet.declarations import Declared, LawReader
from symprob.worksheet.entries import Entry, Report, Restated
from symprob.worksheet.rows import Rows
from symprob.worksheet.scope import Binding, Scope
from symprob.worksheet.statements import Statement, statements

_TARGETS = re.compile(r"\s*([\w{}]+(?:\s*,\s*[\w{}.]+)*)\s*(?:[|¦][^~]*)?(~|:?=(?!=))")
_TARGETS_IN_BRACKETS = r"^\s*\(([\w\s,]+)\)(?=\s*~)"
_FORMULA_NAMES = re.compile(rf"\bfind\s+(\w+)|(?<![\w{GREEK_LETTERS}])([^\W\d_])(?!\w)")
_MOST_NAMES = 1000
# The engine's errors suggest Python, which a worksheet spells in other ways.
_PYTHON_ADVICE = (
    (r"timeout=, or None", "--timeout"),
    (r"pass normalize=True", "write it as c and end the line with find c"),
    (r'Use (\w+)\.eq\("label"\), or indicator\(\) of that', r"Ask about one label, as in P(\1 = label)"),
    (r"\bEq\((\w+), (\w+)\)", r"\1 = \2"),
)


class Runner:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.scope = Scope()
        self.rows: dict[str, Rows] = {}
        self.labelled: dict[str, Entry] = {}
        self.derived: set[tuple[Any, ...]] = set()
        self.line = 0

    def run(self, statement: Statement) -> Entry:
        entry = Entry(statement, is_query=statement.is_check or statement.label is not None)
        self.line = statement.place()[0]
        targets: list[str] = []
        try:
            self._claim_label(entry)
            source = spelled(statement.text).rewritten(_TARGETS_IN_BRACKETS, r"\1")
            heading = None if statement.is_check else _TARGETS.match(source.plain.replace(SEAM, ""))
            targets = re.split(r"\s*,\s*", heading[1]) if heading else []
            self._run(entry, source, targets)
        except Exception as error:
            line, column = statement.place(getattr(error, "offset", None) or 0)
            entry.error = f"line {line}, column {column}: {_cause(error)}"
            for name in targets:
                self.scope.spoil(name, self.line)
        return entry

    def _claim_label(self, entry: Entry) -> None:
        label = entry.statement.label
        if label is not None and (first := self.labelled.setdefault(folded(label), entry)) is not entry:
            raise NotationError(f"the label {label} is already used on line {first.statement.place()[0]}.")

    def _run(self, entry: Entry, source: Source, targets: list[str]) -> None:
        statement = entry.statement
        if statement.is_check and statement.answer is None:
            raise NotationError("a check needs a colon and an answer, as in check E(X): 1/2.")
        reader = QueryReader(self.scope, self.settings)
        earlier = self.labelled.get(folded(statement.text))
        if statement.is_check and earlier and earlier.problem:
            entry.value, entry.problem = earlier.value, earlier.problem
        else:
            entry.tree = tree = parse(source, self._vocabulary(source, targets))
            if tree.kind == "declaration" and not statement.is_check:
                self._declare(entry, reader, tree.children[0], tree.children[2])
            elif tree.kind == "assumption" and not statement.is_check:
                self._assume(reader, tree.children[1])
            elif targets:
                self._define(entry, reader, targets, tree)
            else:
                self._ask(entry, reader, tree)
        self.scope.parameters |= reader.used
        self.scope.spreads |= reader.spreads
        if statement.answer is not None and entry.problem:
            entry.verdict = entry.problem.check(statement.answer)

    def _vocabulary(self, source: Source, targets: list[str]) -> Vocabulary:
        names = {key(name) for name in targets if "=" not in source.plain.partition("~")[0].partition("|")[0]}
        if re.search(r"~.*\b(?:density|pdf|pmf|mass)\b", source.plain):
            # The formula's own letters are in scope, so that `8uv` splits.
            names |= {key(name.lower()) for name in targets}
            names |= {key(a or b) for a, b in _FORMULA_NAMES.findall(source.plain) if a or b.islower() and b != "e"}
        return Vocabulary(self.scope.names() | names, CALLABLES, new_letters=True)

    def _bind(self, reader: QueryReader, name: str, value: Any) -> Binding:
        binding = Binding(name, self.line, value, parameters=frozenset({*reader.used, *reader.inherited}))
        self.rows.pop(key(name), None)
        self.scope.bind(binding)
        return binding

    def _assume(self, reader: QueryReader, sequence: Node) -> None:
        conditions = [reader.condition(part) for part in items(sequence)]
        if not conditions or any(condition.has(model.RandomVariable) for condition in conditions):
            raise sequence.error("assume is for parameters, as in assume a < b. Put a condition on a variable after |.")
        self.scope.assumptions += conditions

    def _define(self, entry: Entry, reader: QueryReader, targets: list[str], tree: Node) -> None:
        definition, *cases = tree.children
        is_single = len(targets) == 1 and tree.kind == "sequence" and (not cases or has_cases(tree))
        if not is_single or definition.kind not in ("relation", "both", "either") or not targets[0][0].isalpha():
            raise tree.error("define one name in each statement, as in Y = 2 X. A decimal takes a point, as in 0.5.")
        right = _right_side(definition)
        if cases:
            value = piecewise(reader.branches(pieces(joined("sequence", right, *cases))))
        elif is_condition(right):
            value = reader.condition(right)
        elif right.text == "[]" and unwrapped(right) is right:
            value = reader.data(right)
        else:
            value = self._formula(reader, right)
        if key(targets[0]) in reader.used:
            raise tree.error(f"{targets[0]} cannot be defined in terms of itself.")
        if isinstance(value, sympy.Basic):
            require_manageable(value)
        self._bind(reader, targets[0], value)
        is_random = isinstance(value, sympy.Basic) and value.has(model.RandomVariable)
        if reader.asked and not is_random or entry.statement.label:
            self._record(entry, reader, right, value)

    def _formula(self, reader: QueryReader, node: Node) -> Any:
        call = as_call(node)
        if call and family_of(call[0]) and key(call[0]) not in self.scope.names() and _looks_like_law(*call):
            raise node.error(f"{call[0]} is a law. Declare a variable that has it with ~ in place of =.")
        return reader.anything(node)

    def _ask(self, entry: Entry, reader: QueryReader, tree: Node) -> None:
        entry.is_query = True
        node = unwrapped(tree)
        if node.kind == "relation" and node.children[1].text in ("=", "≈"):
            raise node.children[1].error("to check an answer, write check before the query and : in place of =.")
        if node.kind in ("sequence", "conditional", "declaration", "assumption") or is_condition(node):
            raise node.error("this is not a query. Ask one thing in each statement, as in P(X > 1 | Y = 2) or E(X).")
        try:
            value = reader.anything(node)
        except UndefinedError as error:
            if not (reader.asked and reader.asked[-1].node is node and reader.asked[-1].question.may_not_exist):
                raise
            entry.problem = Problem(error, [reader.asked[-1].question])
            if entry.statement.is_check:
                return
            raise
        if not reader.asked and reader.used:
            name = next(iter(reader.used.values())).name
            fix = reader.nearest(name) or " Start a comment with #."
            raise node.error(f"{name} is not declared, and this asks nothing.{fix}")
        is_random = isinstance(value, sympy.Basic) and value.has(model.RandomVariable)
        if isinstance(value, model.Sample) or is_random and not reader.asked:
            raise node.error(f"{node.spelling} is random. Ask about it, as in E({node.spelling}).")
        self._record(entry, reader, node, value)

    def _record(self, entry: Entry, reader: QueryReader, node: Node, value: Any) -> None:
        entry.is_query, entry.value = True, value
        # A check of what was just derived does not repeat the steps.
        derived = node.spelling, tuple(expr for asked in reader.asked for expr in asked.question.expressions())
        if not (entry.statement.is_check and derived in self.derived):
            entry.derivations = reader.derivations
        self.derived.add(derived)
        if reader.asked and reader.asked[-1].node is unwrapped(node):
            entry.problem = Problem(value, [reader.asked[-1].question], subject=reader.asked[-1].subject)
        else:
            entry.problem = Problem(value, [asked.question for asked in reader.asked], is_single=False)

    def _declare(self, entry: Entry, reader: QueryReader, left: Node, law: Node) -> None:
        names = _names(left.children[0] if left.kind == "conditional" else left)
        parts = list(law.children)
        if not parts:
            raise left.error("the law is missing after ~. Write one, as in X ~ Uniform(0, 1).")
        copies = parts.pop(0) if parts[0].kind in ("IID", "IID_OF") else None
        size = reader.expression(_size(parts.pop(0))) if copies and copies.kind == "IID_OF" else None
        with ExitStack() as bindings:
            conditions = self._conditions(reader, left.children[2], bindings) if left.kind == "conditional" else []
            template = reader.declared(unwrapped(parts[0])) if size is not None else None
            if isinstance(template, Expr):
                declared = Declared(lambda _: (template,))
            else:
                declared = LawReader(reader).read(names[:1] if copies else names, parts)
        if conditions:
            if len(names) > 1 or copies or declared.is_joint:
                raise left.error("a law that is given case by case is for one variable.")
            self._add_row(reader, names[0], sympy.And(*conditions), declared)
        else:
            self._bind_variables(reader, names, declared, size)
        for name, value in declared.found.items():
            self._bind(reader, name, value)
        entry.restated = _restated(left, copies, size, declared)

    def _conditions(self, reader: QueryReader, given: Node, bindings: ExitStack) -> list[Any]:
        """The events after the bar. `X | Y` needs none, and `X | Y = y` only gives the value of Y a name."""
        conditions = []
        for part in items(given):
            variable = reader.declared(part)
            keyword = as_keyword(part)
            parent = reader.declared(part.children[0]) if keyword else None
            is_new_name = keyword and keyword[1].word and reader.declared(keyword[1]) is None
            if keyword and is_new_name and isinstance(parent, Expr) and parent not in self.scope.labels:
                bindings.enter_context(reader.binding(keyword[1].spelling, parent))
            elif not isinstance(variable, Expr):
                conditions.append(reader.condition(part))
        return conditions

    def _bind_variables(self, reader: QueryReader, names: list[str], declared: Declared, size: Expr | None) -> None:
        groups = [names] if declared.is_joint else [[name] for name in names]
        variables = [variable for group in groups for variable in declared.make([spelled_out(x) for x in group])]
        for position, (name, variable) in enumerate(zip(names, variables)):
            self._describe(variable, [declared], position if declared.is_joint else 0)
            self._bind(reader, name, variable if size is None else model.iid(variable, size))

    def _describe(self, variable: Any, laws: Sequence[Declared], position: int = 0) -> Any:
        values = tuple(dict.fromkeys(value for law in laws for value in law.values(position)))
        if any(isinstance(value, str) for value in values):
            self.scope.labels[variable] = values
        if all(law.named.family == "Bernoulli" if law.named else law.outcomes for law in laws) and {*values} <= {
            S.Zero,
            S.One,
        }:
            self.scope.yes_or_no.add(variable)
        return variable

    def _add_row(self, reader: QueryReader, name: str, condition: Any, declared: Declared) -> None:
        declared.make([spelled_out(name)])  # so that a fault in this row is reported on its line
        previous = self.scope.bindings.get(key(name))
        rows = self.rows.get(key(name)) if previous and previous.build else None
        if rows and previous:
            reader.inherited |= previous.parameters
        rows = rows or Rows(spelled_out(name), reader.options())
        rows.conditions.append(condition)
        rows.laws.append(declared)
        self._bind(reader, name, None).build = lambda: self._describe(rows.variable(), rows.laws)
        self.rows[key(name)] = rows


def _cause(error: Exception) -> str:
    if isinstance(error, SymprobError):
        message = str(error)
        for pattern, advice in _PYTHON_ADVICE:
            message = re.sub(pattern, advice, message)
        return message
    return f"symprob failed with {error!r}. This is a bug; please report it."


def _right_side(definition: Node) -> Node:
    """What follows the first =, where the grammar has seen `A = X > 1 and ...` as one chain."""
    if definition.kind != "relation":
        return joined(definition.kind, _right_side(definition.children[0]), *definition.children[1:])
    rest = definition.children[2:]
    return rest[0] if len(rest) == 1 else joined("relation", *rest)


def _looks_like_law(word: str, bracket: Node) -> bool:
    """Whether `X = word(...)` was surely meant as a declaration, and not as a product or a function's value."""
    has_several = any(part.text == "," for part in bracket.children[0].children)
    if word[1:] and function_name(word) is None:
        return True
    is_numeric = not any(part.kind == "NAME" for part in bracket.walk())
    return word[0].isupper() and word != "B" and (has_several or word == "Exp" and is_numeric)


def _size(bracket: Node) -> Node:
    inner = unwrapped(bracket)
    return without_keyword(inner)


def _names(sequence: Node) -> list[str]:
    """The names before ~, with `X1, ..., X5` written out."""
    names: list[str] = []
    parts = items(sequence)
    for index, part in enumerate(parts):
        if part.kind == "DOTS" and names and parts[index + 1 :]:
            first, last = (re.fullmatch(r"(.*?)(\d{1,6})\}?", x) for x in (names[-1], parts[index + 1].spelling))
            if not (first and last and first[1] == last[1] and int(last[2]) - int(first[2]) <= _MOST_NAMES):
                raise part.error("dots go between numbered names, as in X1, ..., X5. For n copies, write S ~ iid(n).")
            names += [f"{first[1].replace('{', '')}{number}" for number in range(int(first[2]) + 1, int(last[2]))]
        elif part.word is None or part.kind == "STRING":
            raise part.error(f"{part.spelling} is not a name. Declare a variable as in X ~ Uniform(0, 1).")
        else:
            names.append(part.word)
    if not names or len(set(map(key, names))) < len(names):
        raise sequence.error("each variable needs a name of its own before ~.")
    return names


def _restated(left: Node, copies: Node | None, size: Expr | None, declared: Declared) -> Restated | None:
    if declared.restated is None:
        return None
    plain = f"{' '.join(left.spelling.replace('¦', '|').split())} ~ "
    typeset_ = rf"{typeset.typeset(left)} \sim "
    if copies:
        plain += "iid " if size is None else f"iid({quoted(size)}) "
        typeset_ += r"\text{iid }" if size is None else rf"\text{{iid}}({latex(size, declare=False)})\ "
    plain, typeset_ = plain + declared.restated.text, typeset_ + declared.restated.latex
    for name, value in declared.found.items():
        plain += f", so {name} = {quoted(value)}"
        typeset_ += rf",\quad {typeset.name(name)} = {latex(value)}"
    return Restated(plain, typeset_)


def run(text: str, settings: Settings, progress: Callable[[list[Statement]], Iterable[Statement]] = iter) -> Report:
    """`progress` wraps the list of statements, to show how far the run has come."""
    runner = Runner(settings)
    entries = [runner.run(statement) for statement in progress(statements(text))]
    bound = runner.scope.bindings
    parameters = [symbol for name, symbol in runner.scope.parameters.items() if name not in bound]
    return Report(entries, sorted(parameters, key=str))
