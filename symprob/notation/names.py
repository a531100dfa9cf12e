"""Names: the spellings that mean one name, splitting glued names, and suggestions."""

import difflib
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from symprob.render.escaping import GREEK

GREEK_LETTERS = "".join(GREEK.values())

_SPELLED_OUT = str.maketrans({letter: name for name, letter in GREEK.items()} | dict.fromkeys("{}\\ "))
_SHORT_LAMBDA = re.compile(r"^lam(?:da|b)?(?=\d*$)")
_LONGEST_GLUED_WORD = 40


def spelled_out(name: str) -> str:
    return name.translate(_SPELLED_OUT)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """The one form shared by all spellings of a name: `λ_1`, `lambda_{1}` and `lam1` give `lambda1`."""
    return _SHORT_LAMBDA.sub("lambda", spelled_out(name).replace("_", ""))


def is_letter(name: str) -> bool:
    """Whether the name is one Latin or Greek letter, with or without an index."""
    stem = key(name.partition("_")[0]).rstrip("0123456789")
    return len(stem) == 1 or stem in GREEK


def split_word(word: str, is_name: Callable[[str], bool], spare_letters: int = 0) -> list[str] | None:
    """The fewest names that spell the word when glued, or None. `spare_letters` of them may be new letters."""
    if len(word) > _LONGEST_GLUED_WORD:
        return None

    @cache
    def split_from(start: int, spare: int) -> tuple[str, ...] | None:
        if start == len(word):
            return ()
        splits = []
        for end in range(len(word), start, -1):
            part = word[start:end]
            if part[0] in "_{}" or part[-1] in "_{" or word[end : end + 1] in ("_", "}"):
                continue
            cost = 0 if is_name(part) else 1
            if cost and not (spare and part[0].isalpha() and is_letter(part)):
                continue
            if (rest := split_from(end, spare - cost)) is not None:
                splits.append((part, *rest))
        return min(splits, key=len, default=None)

    parts = split_from(0, spare_letters)
    return list(parts) if parts else None


def suggestion(name: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest of the names, or nothing if none is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in sorted(names, reverse=True) if candidate != name}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.65)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""
