"""Decides what a run of letters is: a keyword, one name, or several names glued together."""

import re
from dataclasses import dataclass

from symprob.notation.functions import (
    BIG_OPERATORS,
    CONSTANTS,
    FUNCTIONS,
    NUMBER_SETS,
    PREFIX_FUNCTIONS,
    function_name,
)
from symprob.notation.names import GREEK_LETTERS, is_letter, key, split_word

_KEYWORD_ROWS = {
    "for if when where on whenever with": ("MARK", "for"),
    "else otherwise elsewhere ow": ("MARK", "else"),
    "then": ("MARK", ":"),
    "and": ("AND", "and"),
    "or": ("OR", "or"),
    "in": ("RELATION", "in"),
    "given": ("GIVEN", "|"),
    "mod": ("OPERATOR", "mod"),
    "choose": ("OPERATOR", "choose"),
    "to": ("STACK", ".."),
    "times": ("OPERATOR", "*"),
    "percent": ("POSTFIX", "%"),
    "find": ("FIND", "find"),
}
KEYWORDS = {word: token for words, token in _KEYWORD_ROWS.items() for word in words.split()}
_TAKES_SUBSCRIPT = frozenset({"log", "root", "int", "Li", "psi", "chi", *BIG_OPERATORS, *"BCEHIJKW"})
_SHORTEST_WORD = 4


@dataclass(frozen=True)
class Vocabulary:
    """The names in scope, each by its `key`.

    `callables` are further functions. With `new_letters`, a letter that is glued to a known name is a name too.
    """

    names: frozenset[str] = frozenset()
    callables: frozenset[str] = frozenset()
    new_letters: bool = False

    def knows(self, word: str) -> bool:
        return key(word) in self.names

    def is_function(self, word: str) -> bool:
        name = key(word)
        return function_name(word) is not None or (name.lower() if name[1:] else name) in self.callables

    def parts(self, word: str, before_bracket: bool) -> list[str]:
        """The names, numbers and underscores that make up the word."""
        if self.knows(word) or key(word) in NUMBER_SETS:
            return [word]
        stem, underscore, index = word.partition("_")
        if underscore and key(stem) in _TAKES_SUBSCRIPT and not (self.new_letters and is_letter(stem)):
            number = re.match(r"\d*", index)
            return [stem, "_", *filter(None, [number[0], index[number.end() :]])] if number else [word]
        if key(word) in CONSTANTS or is_letter(word) and word.count("_") < 2 and not re.fullmatch(r"C\d+", word):
            return [word]
        if self.is_function(word) and (before_bracket or key(word) in PREFIX_FUNCTIONS):
            return [word]
        return self._glued(word, before_bracket) or [word]

    def _glued(self, word: str, before_bracket: bool) -> list[str] | None:
        def is_name(part: str) -> bool:
            if self.knows(part) or part in ("e", "pi") or part in GREEK_LETTERS and len(part) == 1:
                return True
            if before_bracket and word.endswith(part) and len(part) > 1 and part in FUNCTIONS:
                return True
            return part in PREFIX_FUNCTIONS or not self.new_letters and part in ("i", "C")

        # Digits stand alone only where they cannot be a lost exponent: `ln2` and `10C3`, but not `x2`.
        parts = split_word(word, is_name)
        if parts is None and (match := re.fullmatch(r"(\D+)(\d+)(.*)", word)):
            head = split_word(match[1], is_name) if match[1] != "C" else ["C"]
            if head and (head[-1] in PREFIX_FUNCTIONS or head[-1] == "C"):
                return [*head, *filter(None, match.groups()[1:])]
        if parts is None and self.new_letters:
            parts = split_word(word, is_name, spare_letters=1)
            is_product = parts and any(self.knows(part) or part in GREEK_LETTERS for part in parts)
            # `rate` is one name, even in a worksheet that has used r, a and t.
            if not is_product or len(word) >= _SHORTEST_WORD and all(len(part) == 1 for part in parts or ()):
                return None
        return parts
