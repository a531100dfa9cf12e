"""Cuts plain text into the grammar's tokens, settling those that depend on their neighbours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from symprob.notation.functions import BIG_OPERATORS, PREFIX_FUNCTIONS, function_name
from symprob.notation.names import is_letter, key
from symprob.notation.spelling import SEAM, Source
from symprob.notation.words import KEYWORDS, Vocabulary

_LEXEME = re.compile(
    rf"""(?P<space>[^\S\n]+|{SEAM})
    |(?P<BREAK>\n)
    |(?P<NUMBER>[1-9]\d{{0,2}}(?:\ \d{{3}})+(?![\d^/!.])
        |(?:\d+\.\d+|\d+(?:\.(?=[eE][-+]?\d|[/*)]))?|\.\d+)(?:[eE][-+]?\d+)?)
    |(?P<IID>i\.i\.d\.?)
    |(?P<WORD>[^\W\d_](?:[^\W\d_]|\d+(?!\d|\.\d))*(?:_[^\W_]+)*(?:_\{{[^\W_]+\}})?)
    |(?P<STRING>"[^"\n]*"|(?<![\w)])'[^'\n]*')
    |(?P<symbol>\.\.\.?|\*\*|<=|>=|=<|=>|==|!=(?!=)|<>|=/=|:=|~=|&&|\|\||!!|\\\\|\\[a-z]+|.)""",
    re.VERBOSE,
)
_SYMBOL_ROWS = {
    "SIGN": "+ -", "OPERATOR": "* /", "CARET": "^ **", "UNDERSCORE": "_", "POSTFIX": "! !! % '", "DOTS": ".. ...",
    "RELATION": "< > <= >= =< => = == := != <> =/= ≈ ~=", "MARK": ", ; : \\\\", "AND": "& &&", "TILDE": "~",
    "BAR": "| ||", "GIVEN": "¦", "OPEN": "( [ { ⌊ ⌈ ⟦ ⎧ ⎡", "CLOSE": ") ] } ⌋ ⌉ ⟧ ⎭ ⎦",
    "FRACTION": "\\frac \\binom", "STACK": "\\over \\choose",
}  # fmt: skip
_SYMBOLS = {symbol: kind for kind, symbols in _SYMBOL_ROWS.items() for symbol in symbols.split()}
_SYNONYMS = {"**": "^", "=<": "<=", "=>": ">=", "==": "=", ":=": "=", "<>": "!=", "=/=": "!=", "~=": "≈", "\\\\": ";"}
_BRACKET_PAIRS = ("()", "[]", "(]", "[)", "{}", "⌊⌋", "⌈⌉", "⟦⟧", "⎧⎭", "⎡⎦")
_ENDS_OPERAND = ("NUMBER", "NAME", "STRING", "CLOSE", "POSTFIX", "DOTS", "DIFFERENTIAL")
_STARTS_OPERAND = ("NUMBER", "WORD", "STRING", "OPEN", "FRACTION")
_LOOKAHEAD = 100
_FORMULA_KINDS = {"density": "density", "pdf": "density", "pmf": "pmf", "mass": "pmf"}


@dataclass(frozen=True, slots=True)
class Lexeme:
    kind: str
    text: str
    start: int
    end: int


def _scan(source: Source, start: int, end: int) -> Iterator[Lexeme]:
    for match in _LEXEME.finditer(source.plain, start, end):
        kind, text = match.lastgroup, match[0]
        if kind == "symbol":
            if text not in _SYMBOLS:
                shown = text if text.isprintable() else f"U+{ord(text[0]):04X}"
                raise source.error(f"the character {shown} has no meaning here. Remove it.", match.start())
            kind, text = _SYMBOLS[text], _SYNONYMS.get(text, text)
        if kind and kind != "space":
            yield Lexeme(kind, text, *match.span())


class Lexer:
    """One pass from left to right, which knows the open brackets and whether an operand is due."""

    def __init__(self, source: Source, vocabulary: Vocabulary) -> None:
        self.source = source
        self.vocabulary = vocabulary
        self.ahead = list(_scan(source, 0, len(source.plain)))[::-1]
        self.done: list[Lexeme] = []
        self.brackets: list[Lexeme] = []
        self.open_integrals = 0
        self.sympy_cases: Lexeme | None = None

    def tokens(self) -> list[Lexeme]:
        while self.ahead:
            lexeme = self.ahead.pop()
            getattr(self, f"_on_{lexeme.kind.lower()}", self.done.append)(lexeme)
        if self.brackets:
            bracket = self.brackets[-1]
            raise self.source.error(f"this {self._typed(bracket)} is never closed.", bracket.start)
        return self.done

    def _typed(self, bracket: Lexeme) -> str:
        return {"⟦": "|", "⟧": "|", "⎧": "\\begin", "⎡": "\\begin", "⎭": "\\end", "⎦": "\\end"}.get(
            bracket.text, bracket.text
        )

    def _emit(self, lexeme: Lexeme, kind: str, text: str | None = None) -> None:
        self.done.append(Lexeme(kind, text or lexeme.text, lexeme.start, lexeme.end))

    def _next(self, skip: int = 0) -> Lexeme:
        end = len(self.source.plain)
        return self.ahead[-1 - skip] if len(self.ahead) > skip else Lexeme("END", "", end, end)

    def _last(self) -> Lexeme:
        return self.done[-1] if self.done else Lexeme("START", "", 0, 0)

    def _after_operand(self) -> bool:
        return self._last().kind in _ENDS_OPERAND

    def _before_operand(self) -> bool:
        return self._next().kind in _STARTS_OPERAND and self._next().text.lower() not in KEYWORDS

    def _inside(self, *brackets: str) -> bool:
        return bool(self.brackets) and self.brackets[-1].text in brackets

    def _level(self, skip: int = 0) -> Iterator[Lexeme]:
        """What lies ahead up to the end of the current bracket; an inner bracket shows only as its closer."""
        depth = 0
        for index in range(len(self.ahead) - 1 - skip, -1, -1):
            lexeme = self.ahead[index]
            depth += (lexeme.kind == "OPEN") - (lexeme.kind == "CLOSE")
            if depth < 0:
                return
            if depth == 0:
                yield lexeme

    def _on_open(self, lexeme: Lexeme) -> None:
        if self._is_trailing_range(lexeme):
            self._emit(lexeme, "MARK", "for")
        if self._last().text == "Piecewise" and self.sympy_cases not in self.brackets:
            self.sympy_cases = lexeme
        self.brackets.append(lexeme)
        self.done.append(lexeme)

    def _is_trailing_range(self, bracket: Lexeme) -> bool:
        """As in `1 - y (0 < y < 1)`."""
        if self.brackets or bracket.text != "(" or not self._after_operand() or self._last().end == bracket.start:
            return False
        inside = list(self._level())
        is_last = bool(inside) and len(self.ahead) > 1 and inside[-1] is self.ahead[1]
        return is_last and not is_letter(self.source.plain[: bracket.start].strip()) and _has_relation(inside)

    def _on_close(self, lexeme: Lexeme) -> None:
        if not self.brackets:
            raise self.source.error(f"this {self._typed(lexeme)} closes nothing.", lexeme.start)
        opener = self.brackets.pop()
        if opener.text + lexeme.text not in _BRACKET_PAIRS:
            message = f"this {self._typed(opener)} is not closed before the {self._typed(lexeme)}."
            raise self.source.error(message, opener.start)
        self.done.append(lexeme)

    def _on_bar(self, lexeme: Lexeme) -> None:
        if lexeme.text == "||":
            if self._after_operand() and not self._inside("⟦") and all(x.kind != "BAR" for x in self._level()):
                return self._emit(lexeme, "MARK", "||")
            self.ahead.append(Lexeme("BAR", "|", lexeme.start + 1, lexeme.end))
            lexeme = Lexeme("BAR", "|", lexeme.start, lexeme.start + 1)
        if self._after_operand() and self._inside("⟦"):
            return self._on_close(replace(lexeme, kind="CLOSE", text="⟧"))
        if self._last().text == ")" and self.sympy_cases in self.brackets:
            # Only in sympy's own `Piecewise(...)` does a bar mean "or".
            return self._emit(lexeme, "OR")
        if not self._after_operand() or self._opens_factor(lexeme):
            return self._on_open(replace(lexeme, kind="OPEN", text="⟦"))
        return self._emit(lexeme, "GIVEN")

    def _opens_factor(self, bar: Lexeme) -> bool:
        """Whether a bar after an operand starts a factor, as in `2|x|`, and so does not mean "given"."""
        if self._next().start != bar.end or self._next().kind == "BAR":
            return False
        level = list(islice(self._level(), _LOOKAHEAD))
        bars = [index for index, lexeme in enumerate(level) if lexeme.kind == "BAR"]
        if not bars or any(x.kind in ("RELATION", "MARK", "AND") for x in level[: bars[0]]):
            return False
        can_close = level[bars[0] - 1].kind in (*_ENDS_OPERAND, "WORD")
        opens_next = any(x.kind in _STARTS_OPERAND for x in level[bars[0] + 1 : bars[0] + 2])
        return can_close and not (len(bars) % 2 == 0 and opens_next)

    def _on_break(self, lexeme: Lexeme) -> None:
        """A new line or a wide space parts two operands, and is otherwise a space."""
        starts_piece = self._before_operand() or self._next().kind == "SIGN" and not self.brackets
        if self._after_operand() and starts_piece and not self._inside("(", "["):
            self._emit(lexeme, "MARK", ";")

    def _on_and(self, lexeme: Lexeme) -> None:
        if self._inside("⎧", "⎡"):
            self._emit(lexeme, "MARK", "&")
        elif self._next().kind != "RELATION":  # otherwise it aligns an equation in LaTeX
            self.done.append(lexeme)

    def _on_tilde(self, lexeme: Lexeme) -> None:
        self._emit(lexeme, "TILDE" if self._after_operand() else "NOT")

    def _on_postfix(self, lexeme: Lexeme) -> None:
        if lexeme.text == "!" and not self._after_operand():
            self._emit(lexeme, "NOT")
        elif lexeme.text == "%" and self._last().kind != "NUMBER" and self._before_operand():
            self._emit(lexeme, "OPERATOR", "mod")
        else:
            self.done.append(lexeme)

    def _on_dots(self, lexeme: Lexeme) -> None:
        if self._after_operand() and (self._before_operand() or self._next().kind == "SIGN" and lexeme.text == ".."):
            self._emit(lexeme, "STACK", "..")
        elif not (self._last().kind == "NUMBER" and "." in self._last().text):  # as in 0.333...
            if self._after_operand():
                self._emit(lexeme, "MARK", ",")
            self.done.append(lexeme)

    def _on_iid(self, lexeme: Lexeme) -> None:
        self._emit(lexeme, "IID_OF" if self._next().text == "(" else "IID")

    def _on_word(self, lexeme: Lexeme) -> None:
        if self._keyword(lexeme):
            return None
        word = lexeme.text
        if self.open_integrals and (variable := self._differential(word)):
            self.open_integrals -= 1
            return self._emit(lexeme, "DIFFERENTIAL", variable)
        parts = self.vocabulary.parts(word, self._next().kind == "OPEN")
        if len(parts) == 1:
            return self._name(lexeme)
        end = lexeme.end
        for part in reversed(parts):
            self.ahead += reversed(list(_scan(self.source, end - len(part), end)))
            end -= len(part)
        return self._name(self.ahead.pop())

    def _differential(self, word: str) -> str | None:
        if word == "d" and self._next().kind == "WORD" and not self.vocabulary.knows("d"):
            return self.ahead.pop().text
        return word[1:] if word[0] == "d" and word[1:] and is_letter(word[1:]) else None

    def _keyword(self, lexeme: Lexeme) -> bool:
        word, last, following = lexeme.text.lower(), self._last(), self._next()
        if self.vocabulary.knows(lexeme.text) and not self._after_operand():
            return False
        if word == "iid" and last.kind == "TILDE":
            self._on_iid(lexeme)
        elif word in _FORMULA_KINDS and self._starts_law():
            self._emit(lexeme, "FORMULA_KIND", _FORMULA_KINDS[word])
        elif word in ("assume", "assuming", "suppose") and not self.done:
            self._emit(lexeme, "ASSUME")
        elif word == "not" and following.text == "in":
            self._emit(replace(lexeme, end=self.ahead.pop().end), "RELATION", "not in")
        elif word == "not" and following.kind in (*_STARTS_OPERAND, "BAR", "SIGN"):
            self._emit(lexeme, "NOT")
        elif word in KEYWORDS and self._is_keyword_place(word):
            if KEYWORDS[word][1] == "for" and following.text in ("all", "every", "any"):
                self.ahead.pop()
            if word == "choose" and self._inside("(", "{"):
                self._emit(lexeme, "STACK", "\\choose")
            else:
                self._emit(lexeme, *KEYWORDS[word])
        else:
            return False
        return True

    def _starts_law(self) -> bool:
        last = self._last().kind
        return last in ("TILDE", "IID") or last == "CLOSE" and any(x.kind == "IID_OF" for x in self.done)

    def _is_keyword_place(self, word: str) -> bool:
        """Keywords are ordinary names elsewhere, so that `on` can be a label and `mod(` a function."""
        if word == "and" and self._last().text in (",", ";"):
            self.done.pop()
        if self._after_operand():
            return True
        is_label = self._next().text in (":", ",", "}", "]") and KEYWORDS[word][1] != "else"
        return KEYWORDS[word][0] == "MARK" and self._last().kind in ("MARK", "START") and not is_label

    def _name(self, lexeme: Lexeme) -> None:
        if lexeme.text == "int" and self._next().kind in ("UNDERSCORE", "CARET"):
            self.open_integrals += 1
            self._emit(lexeme, "INTEGRAL")
        else:
            self._emit(lexeme, "FUNCTION" if self._is_applied(lexeme) else "NAME")

    def _is_applied(self, lexeme: Lexeme) -> bool:
        word, following = lexeme.text, self._next()
        is_function = self.vocabulary.is_function(word)
        if self._last().kind in ("UNDERSCORE", "FRACTION"):
            return False
        if following.kind == "OPEN" and following.text in "([{":
            if self._is_query_letter(word):
                return True
            if self.vocabulary.knows(word) or word == "p":
                # A declared name wins, unless the bracket holds what no factor can.
                inside = list(self._level(skip=1))
                is_function = is_function or word.upper() in self.vocabulary.callables
                return is_function and (_has_relation(inside) or any(x.text == "," for x in inside))
            if is_letter(word) and not is_function or key(word) == "pi":
                return False
            return is_function or following.start == lexeme.end or following.text == "("
        if self.vocabulary.knows(word) or not is_function or key(word) in BIG_OPERATORS:
            return False
        if following.kind in ("UNDERSCORE", "CARET") and self._bracket_follows_scripts():
            return word != "C"
        starts_argument = following.kind in ("UNDERSCORE", "CARET", "BAR", "SIGN") or self._before_operand()
        return (
            function_name(word) in PREFIX_FUNCTIONS
            and starts_argument
            and not (word == "Phi" and following.kind == "SIGN")
        )

    def _is_query_letter(self, word: str) -> bool:
        """Outside all brackets and definitions, `E(X)` asks for a mean even if E is a variable, and so does `e(X)`."""
        if len(word) > 1 or word.upper() not in self.vocabulary.callables or self.brackets:
            return False
        is_meant = word.isupper() or not (self.done or self.vocabulary.knows(word))
        is_definition = any(x.text == "=" for x in self.done[:2])
        return is_meant and not is_definition and not any(x.kind in ("TILDE", "ASSUME") for x in self.done)

    def _bracket_follows_scripts(self) -> bool:
        level = self._level()
        lexeme = next(level)
        while lexeme.kind in ("UNDERSCORE", "CARET"):
            script = next(level, lexeme)
            if script.kind == "SIGN":
                next(level, None)
            lexeme = next(level, Lexeme("END", "", 0, 0))
        return lexeme.text in (")", "}")


def _has_relation(lexemes: list[Lexeme]) -> bool:
    return any(lexeme.kind == "RELATION" or lexeme.text == "in" for lexeme in lexemes)
