"""Breaking a LaTeX formula into lines that fit the page, from an estimate of its width in ems."""

import re
from typing import NamedTuple

PAGE_WIDTH = 39.0  # inside a numbered step of the whole document, with a margin for the estimate's error
BRACKET_COST, PRODUCT_COST = 19, 14  # of a break inside brackets or between factors, as the ems it is worth wasting
_TOKEN = (
    r"\\text\{(?:\\[a-z]+\{\}|\\.|[^{}\\])*\}|"
    r"\\(?:begin|end|operatorname|mathrm)\{\w+\}|\\[A-Za-z]+ ?|\\\\\[[\d.]+ex\]|\\.|."
)
_RELATIONS = ("=", "<", ">", r"\le", r"\ge", r"\ne", r"\mid", r"\sim", r"\approx", r"\propto", r"\in")
_WIDTHS = {
    " ": 0, "+": 1.22, "-": 1.15, "(": 0.39, ")": 0.39, "[": 0.28, "]": 0.28, ",": 0.45, "!": 0.28, ".": 0.28,
    "|": 0.28, r"\,": 0.17, "\\": 0.33, r"\cdot": 0.72, r"\cdots": 1.4, r"\ldots": 1.4, r"\int": 0.9, r"\sum": 1.6,
    r"\infty": 1, r"\quad": 1, r"\qquad": 2, r"\iff": 3, r"\exp": 1.6, r"\ln": 1.1, r"\bmod": 2.5, r"\times": 1.22,
    r"\mathbf": 0, r"\displaystyle": 0, r"\hat": 0, r"\widehat": 0, r"\overline": 0, r"\underbrace": 0, r"\Bigl": 0.1,
    r"\Bigr": 0.1, r"\lvert": 0.28, r"\rvert": 0.28, r"\sqrt": 1, "m": 0.88, "w": 0.74,
} | dict.fromkeys(_RELATIONS, 1.34)  # fmt: skip
_WORD_COMMANDS = ("sin", "cos", "tan", "cot", "log", "min", "max", "arc")


class Box(NamedTuple):
    """A piece that is not broken unless it is too wide by itself."""

    text: str
    width: float
    kind: str = ""
    parts: tuple["list[Box]", ...] = ()


def _token_width(token: str) -> float:
    if (known := _WIDTHS.get(token.rstrip(" ") or " ")) is not None:
        return known
    if token.endswith("}") and len(token) > 2:
        letters = re.sub(r"\\[a-z]+\{\}|\\.", "W", token[token.index("{") + 1 : -1])
        return sum(4.6 if c > "\u03ff" else 0.78 if c.isupper() or c in "mw" else 0.5 for c in letters)
    if token[1:4] in _WORD_COMMANDS:
        return 0.48 * len(token)
    return 0.8 if token.isupper() else 0.5 if token.isdigit() or token == "/" else 0.58


def total_width(boxes: list[Box]) -> float:
    return sum(box.width for box in boxes)


def _joined(boxes: list[Box]) -> str:
    return "".join(box.text for box in boxes)


class _Reader:
    def __init__(self, formula: str) -> None:
        self.tokens = re.findall(_TOKEN, formula, re.DOTALL)[::-1]

    def until(self, *stops: str) -> list[Box]:
        boxes: list[Box] = []
        while self.tokens and not self.tokens[-1].startswith(stops):
            box = self.box()
            if box.kind == "script" and boxes:
                # A superscript stands above a subscript, and the limits of a sum above and below it.
                last = boxes.pop()
                shared = (
                    last.width
                    if last.text.startswith(r"\sum")
                    else total_width(last.parts[0]) * 0.72
                    if last.kind == "script"
                    else 0
                )
                box = Box(last.text + box.text, last.width + max(box.width - shared, 0), "script", box.parts)
            boxes.append(box)
        return boxes

    def box(self) -> Box:
        token = self.tokens.pop()
        if token == "{":
            inside = self.until("}")
            return Box(f"{{{_joined(inside)}{self.tokens.pop()}", total_width(inside), "group", (inside,))
        if token in ("^", "_"):
            script = self.box()
            return Box(token + script.text, 0.72 * script.width, "script", ([script],))
        if token in (r"\frac", r"\binom"):
            top, bottom = self.box(), self.box()
            width = max(top.width, bottom.width) + (0.3 if token == r"\frac" else 1.5)
            return Box(token + top.text + bottom.text, width, token, top.parts + bottom.parts)
        if token == r"\sqrt" and self.tokens[-1] == "{":
            group = self.box()
            return Box(token + group.text, group.width + 1, token, group.parts)
        if token == r"\left":
            opener, inside = self.box(), self.until(r"\right")
            closing, closer = self.tokens.pop(), self.box()
            text = token + opener.text + _joined(inside) + closing + closer.text
            return Box(text, total_width(inside) + 1.6, token, ([opener], inside, [closer]))
        if token.startswith(r"\begin"):
            inside = self.until(r"\end")
            rows = [[total_width(cell) for cell in _split(row, "&")] for row in _split(inside, "\\\\")]
            width = sum(max(row[i] for row in rows if i < len(row)) + 1 for i in range(max(map(len, rows)))) + 0.5
            return Box(token + _joined(inside) + self.tokens.pop(), width, token, (inside,))
        return Box(token, _token_width(token))


def _split(boxes: list[Box], separator: str) -> list[list[Box]]:
    groups: list[list[Box]] = [[]]
    for box in boxes:
        if box.text.startswith(separator):
            groups.append([])
        else:
            groups[-1].append(box)
    return groups


def _read(formula: str) -> list[Box]:
    return _Reader(formula).until()


def width(formula: str) -> float:
    return total_width(_read(formula))


def _fenced(inside: list[Box], room: float, opener: str = "(", closer: str = ")") -> list[Box]:
    return [Box(rf"\Bigl{opener}", 0.6, "open"), *_opened(inside, room), Box(rf"\Bigr{closer}", 0.6, "close")]


def _opened(boxes: list[Box], room: float) -> list[Box]:
    """The boxes with each one that is too wide rewritten so that it can be broken."""
    found: list[Box] = []
    for box in boxes:
        if box.width <= room:
            found.append(box)
        elif box.kind == r"\left":
            found += _fenced(box.parts[1], room, box.parts[0][0].text, box.parts[2][0].text)
        elif box.kind == r"\sqrt":
            found += [*_fenced(box.parts[0], room), Box("^{1/2}", 1.2, "close")]
        elif box.kind == r"\frac" and total_width(box.parts[1]) <= room:
            reciprocal = Box(rf"\frac{{1}}{{{_joined(box.parts[1])}}}", total_width(box.parts[1]) + 0.3)
            found += [reciprocal, Box(" ", 0), *_fenced(box.parts[0], room)]
        elif box.kind == r"\frac":
            found += [
                *_fenced(box.parts[0], room),
                Box(" ", 0),
                *_fenced(box.parts[1], room),
                Box("^{-1}", 1.2, "close"),
            ]
        elif box.kind == "script" and box.text.startswith(r"\left"):
            reader = _Reader(box.text)
            base = reader.box()
            found += [
                *_opened([base._replace(width=box.width)], room),
                Box(box.text[len(base.text) :], box.width - base.width, "close"),
            ]
        elif box.kind == r"\begin{cases}":
            for row in _split(box.parts[0], "\\\\"):
                value, where = _split(row, "&")
                word = r"\quad " if "otherwise" in _joined(where) else r"\quad\text{if } "
                found += [
                    *_opened(value, room),
                    Box(" ", 0),
                    Box(word, 2, "condition"),
                    *_opened(where, room),
                    Box("", 0, "newline"),
                ]
        else:
            found.append(box)
    return found


def _break_costs(boxes: list[Box]) -> list[float | None]:
    """For each box, how bad it is to start a line with it; None where that may not be done."""
    costs: list[float | None] = []
    depth, before = 0, ""
    for i, box in enumerate(boxes):
        token, spaced = box.text.strip(), i > 0 and boxes[i - 1].text.endswith(" ")
        if not token or not spaced or box.kind == "close" or before in ("+", "-", r"\cdot", *_RELATIONS):
            costs.append(None)
        elif box.kind == "condition" or token == r"\text{ or }" or before in (",", "\\") or token in _RELATIONS:
            costs.append(BRACKET_COST * depth + (4 if token in _RELATIONS else -4))
        else:
            costs.append(BRACKET_COST * depth + (0 if token in ("+", "-") else PRODUCT_COST))
        depth += (box.kind == "open" or token in ("(", "[")) - (token[:1] in (")", "]") or token.startswith(r"\Bigr"))
        before = token or before
    return costs


def broken(formula: str, room: float) -> list[str]:
    """The formula in lines of at most this width, if it can be."""
    boxes = _read(formula)
    if total_width(boxes) <= room:
        return [formula]
    boxes = _opened(boxes, room - 3)
    costs, lines, start, used = _break_costs(boxes), [], 0, [0.0]
    for box in boxes:
        used.append(used[-1] + box.width)
    for i, box in enumerate(boxes):
        if box.kind == "newline":
            lines.append(_joined(boxes[start:i]))
            start = i + 1
        elif used[i + 1] - used[start] > room - 2:
            places = [(cost + used[i] - used[j], j) for j in range(start + 1, i + 1) if (cost := costs[j]) is not None]
            if places:
                cost, j = min(places)
                lines.append(_joined(boxes[start:j]))
                start = j
                if (costs[j] or 0) % BRACKET_COST == PRODUCT_COST and not boxes[j].text.startswith((r"\cdot", r"\,")):
                    boxes[j] = boxes[j]._replace(text=r"\times " + boxes[j].text)
    return [line for line in (*lines, _joined(boxes[start:])) if line.strip()]
