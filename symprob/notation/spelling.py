"""Rewrites Unicode and LaTeX as one plain spelling, and remembers where each character came from."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from symprob.notation.errors import NotationError
from symprob.render.escaping import GREEK

# Ends a word without being a space, so that `2\pi\ln x` stays glued.
SEAM = "\u2063"

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵝᵞᵟᶿᐟ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"


def _word(name: str) -> str:
    return f"{SEAM}{name}{SEAM}"


def _table(rows: dict[str, str], split: Callable[[str], list[str]]) -> dict[str, str]:
    return {spelling: plain for spellings, plain in rows.items() for spelling in split(spellings)}


_CHARACTERS = _table(
    {
        "−–—‐‑‒": "-", "×·⋅∙∗•✕": "*", "÷⁄∕ᐟ": "/", "≤⩽≦": "<=", "≥⩾≧": ">=", "≠": "!=", "≃≅≐≒": "≈", "∼˜": "~",
        "∣│": "|", "‖∥": "||", "∧∩": " and ", "∨∪": " or ", "¬": " not ", "∈∊": " in ", "∉": " not in ", "…⋯": "...",
        "“”„": '"', "‘’′": "'", "≔": "=", "ˆ": "^", "∆": "Δ", "ℯ": "e", "∀": " for ",
        "\u200b\u200c\u200d\ufeff\u2060\u00ad": "", "\u0302": "hat", "\u0304\u0305": "bar",
        "√": _word("sqrt"), "∛": _word("cbrt"), "∜": f"{SEAM}root_{{4}}", "∞": _word("oo"), "∑": f"{SEAM}sum",
        "∏": f"{SEAM}product", "∫": f"{SEAM}int", "𝟙𝟏": f"{SEAM}1", "ℝ": f"{SEAM}Reals", "ℤ": f"{SEAM}Integers",
        "ℕ": f"{SEAM}Naturals",
    },
    list,
)  # fmt: skip

_COMMANDS = _table(
    {
        "cdot times ast": "*", "div": "/", "le leq leqslant": "<=", "ge geq geqslant": ">=", "lt": "<", "gt": ">",
        "ne neq": "!=", "approx simeq cong doteq": "≈", "equiv coloneqq": "=", "sim": "~", "mid": "¦", "vert": "|",
        "| Vert parallel": "||", "lvert": "⟦", "rvert": "⟧", "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉",
        "{ lbrace": "{", "} rbrace": "}", "lbrack": "[", "rbrack": "]", "%": "%", "_": "_", "&": "&", "colon": ":",
        "wedge land cap": " and ", "vee lor cup": " or ", "neg lnot": " not ", "in": " in ", "notin": " not in ",
        "bmod mod": " mod ", "forall": " for ", "dots ldots cdots dotsc": "...", "infty": _word("oo"),
        "frac dfrac tfrac cfrac nicefrac sfrac": "\\frac ", "binom dbinom tbinom": "\\binom ",
        "over": "\\over ", "choose": "\\choose ", "\\ cr newline": "\\\\", "quad qquad": "\n", ", ; : > enspace": " ",
        "sum": f"{SEAM}sum", "prod": f"{SEAM}product", "int": f"{SEAM}int", "ell": "l",
        "varepsilon": "ε", "vartheta": "θ", "varphi": "φ", "varrho": "ρ",
        "! ( ) [ ] $ limits nolimits displaystyle textstyle rm bf it left right middle big Big bigg Bigg bigl bigr "
        "Bigl Bigr biggl biggr Biggl Biggr": "",
    },
    str.split,
) | GREEK | {" ": " ", "\n": " "}  # fmt: skip

_BLACKBOARD = {"R": "Reals", "Z": "Integers", "N": "Naturals"}
_STYLE = r"(?:text(?:rm|bf|it|normal)?|mbox|math(?:rm|bf|it|sf|cal|scr|bb|bbm|ds)|operatorname\*?|boldsymbol|bm)"

Replacement = str | Callable[[re.Match[str]], str]


def _compatible(text: str) -> str:
    return "".join(_CHARACTERS.get(c, c) for c in unicodedata.normalize("NFKC", text))


def _character(match: re.Match[str]) -> str:
    return _CHARACTERS[match[0]] if match[0] in _CHARACTERS else _compatible(match[0])


def _vulgar_fraction(match: re.Match[str]) -> str:
    return f"({match[1]}+{_compatible(match[2])})" if match[1] else f"({_compatible(match[2])})"


def _command(match: re.Match[str]) -> str:
    name = match[1]
    if name in _COMMANDS:
        return _COMMANDS[name]
    # Any other command is read as its name, so that the message for `\sqtr` is the one for `sqtr`.
    return SEAM + name if name.isalpha() else match[0]


def _styled(match: re.Match[str]) -> str:
    is_prose = match[1].startswith(("text", "mbox"))
    return f"{SEAM}{match[2]}{SEAM if is_prose else ''}"


def _french_interval(match: re.Match[str]) -> str:
    return match[1].replace("]", "(") + match[2] + match[3].replace("[", ")")


def recurring(match: re.Match[str]) -> str:
    """A recurring decimal as a sum of fractions, from its whole part, its fixed digits and its period."""
    whole, fixed, period = match[1] or "0", match[2], match[3] or match[4]
    return f"({whole}{fixed}/1{'0' * len(fixed)}+{period}/{'9' * len(period)}{'0' * len(fixed)})"


_UNICODE_RULES: list[tuple[str, Replacement]] = [
    (r".[\u0300-\u036f]+", lambda match: unicodedata.normalize("NFC", match[0])),
    (r"([⁰¹²³⁴-⁹]+)⁄([₀-₉]+)", lambda match: f"({_compatible(match[1])}/{_compatible(match[2])})"),
    (rf"(?:(?<![\d.])(\d+) ?)?([{_FRACTIONS}])", _vulgar_fraction),
    (rf"[{_SUPERSCRIPTS}]+", lambda match: f"^{{{_compatible(match[0])}}}"),
    (rf"[{_SUBSCRIPTS}]+", lambda match: f"_{{{_compatible(match[0])}}}"),
    (r"(?<![\d.])0·(?=\d)", "0."),
    (r"[^\x00-\x7f]", _character),
]

_LATEX_RULES: list[tuple[str, Replacement]] = [
    (r"\\(?:left|right)\.|\\(?:begin|end)\{(?:equation|align|aligned|math|displaymath)\*?\}", ""),
    (r"\\left\\\{\s*\\begin\{matrix\}([\s\S]*?)\\end\{matrix\}", r"⎧\1⎭"),
    (r"\\left\\\{\s*(?=\\begin)", ""),
    (r"\\begin\{(?:pmatrix|array\}\{c)\}([^&\\]+)\\\\([^&\\]+)\\end\{\w+\}", r"\\binom{\1}{\2}"),
    (r"\\left\s*(?:\||\\vert\b)", "⟦"),
    (r"\\right\s*(?:\||\\vert\b)", "⟧"),
    (r"\\begin\{(?:[dr]?cases\*?|array\}\{[lcr| ]*)\}", "⎧"),
    (r"\\end\{(?:[dr]?cases\*?|array)\}", "⎭"),
    (r"\\begin\{[pb]?matrix\}", "⎡"),
    (r"\\end\{[pb]?matrix\}", "⎦"),
    (r"\\\\\[\w{1,6}\]", r"\\\\"),
    (r"\\mathbb\s*\{?([RZN])\b\}?", lambda match: SEAM + _BLACKBOARD[match[1]]),
    (rf"\\({_STYLE})\s*\{{([^{{}}]*)\}}", _styled),
    (rf"\\(?:{_STYLE}|boxed|fbox)(?![a-zA-Z])", ""),
    # Without braces, a command takes one character for each argument.
    (r"(\\[dtc]?(?:frac|binom))(?![a-zA-Z])\s*([^\W_])\s*([^\W_])", r"\1{\2}{\3}"),
    (r"\\sqrt(?![a-zA-Z])\s*(\d+(?:\.\d+)?|[^\W_]|\\pi)", r"\\sqrt{\1}"),
    (r"\\sqrt\s*\[([^\[\]]*)\]", r"\\root_{\1}"),
    (r"(?<![\d.])(\d*)\.(\d*)\\(?:overline|bar|dot)\s*(?:\{(\d+)\}|(\d))", recurring),
    (r"\\([a-zA-Z]+|[\s\S])", _command),
]

_PLAIN_RULES: list[tuple[str, Replacement]] = [
    (r"\$", ""),
    (r"\{,\}", ","),
    # sympy prints a bound variable as _s, to keep it apart from a parameter s.
    (r"(?:(?<=[-+*/(])|(?<=[-+,<>=] ))_([a-z])\b", r"\1_0"),
    (r"\bo[./]w\b\.?", "otherwise"),
    (rf"(?<!\.)\.(?=[\s{SEAM}]*(?:⎭|\\\\))", ""),
    (r"(?:Reals|(?<=in )R)(?:[\^_]\{\+\}|[\^_]\+|\+(?!\s*\w))", "(0,oo)"),
    # Open ends as they are written in France: ]0, 1[.
    (r"(?<=in )\s*([\[\]])([^\[\]()]+)([\[\]])", _french_interval),
    (r"(?<![\d.])(\d+)\.()\((\d+)\)", recurring),
    (r"(?:χ|\bchi)(?:\^\{?2\}?_(?:\{([^{}]+)\}|(\w+))|_(?:\{([^{}]+)\}|(\w+))\^\{?2\}?)", r"chisquared(\1\2\3\4)"),
    # Scripts on both sides of C, as in ¹⁰C₃; after an operand the first one would be a power.
    (r"(?:\{\}|(?<![\w)}\]!]))[\^_]\{?(\w+)\}?\s*C_(?:\{(\w+)\}|(\d+|\w))", r" binomial(\1,\2\3)"),
    (r"(?<=\d) ?[xX] ?(?=10\s*\^\s*[{(]?[-+]?\d)", "*"),
]


@dataclass(frozen=True)
class Source:
    """Text as typed, its plain spelling, and the offset in the first of each character of the second."""

    typed: str
    plain: str
    origins: list[int]

    def rewritten(self, pattern: str, replacement: Replacement) -> "Source":
        pieces: list[str] = []
        origins: list[int] = []
        done = 0
        for match in re.finditer(pattern, self.plain):
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            pieces += [self.plain[done : match.start()], new]
            origins += self.origins[done : match.start()] + [self.origins[match.start()]] * len(new)
            done = match.end()
        if not pieces:
            return self
        return Source(self.typed, "".join(pieces) + self.plain[done:], origins + self.origins[done:])

    def error(self, message: str, position: int, kind: type[NotationError] = NotationError) -> NotationError:
        return kind(message, self.origins[position])


def respell(text: str) -> Source:
    """The plain spelling of text that may be plain, Unicode or LaTeX."""
    source = Source(text, text, list(range(len(text) + 1)))
    rules = ([] if text.isascii() else _UNICODE_RULES) + (_LATEX_RULES if "\\" in text else []) + _PLAIN_RULES
    for pattern, replacement in rules:
        source = source.rewritten(pattern, replacement)
    return source
