"""Numbers with their units, as ranges of values that can be compared."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from medverdict.text.terms import STOPWORDS, stem
from medverdict.text.units import NUMBER, UNIT, any_of, read_number, read_unit

_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_MULTIPLES = {"doubl": 2.0, "twice": 2.0, "tripl": 3.0, "trebl": 3.0, "quadrupl": 4.0, "halv": 0.5}
# How far a figure may lie from the one measured, as a share of it: stated plainly, and with "about".
_ROUNDING, _ROUGH = 0.06, 0.2

# Not inside a name such as "IL-6" or "B12".
_START = (
    r"(?<![\w.])(?<![^\W\d]-)(?:(?:(?P<above>more than|over|at least|greater than|above|exceeding|>|≥)"
    r"|(?P<below>less than|fewer than|under|at most|no more than|below|within|<|≤)"
    r"|(?P<about>about|around|approximately|roughly|nearly|almost|up to|as much as|~)) ?)?"
)
RATIO_NAME = r"(?:\b(?-i:a?[RHO]R)|(?:risk|hazard|odds|rate) ratio|relative risk)(?: ?[\[(]\w+[\])])?"


@dataclass(frozen=True)
class Quantity:
    """`low` and `high` are in the dimension's base unit. A counted noun's stem is a dimension too."""

    dimension: str
    low: float
    high: float
    start: int = 0
    end: int = 0
    text: str = ""
    tolerance: float = _ROUNDING

    def admits(self, measured: "Quantity") -> bool:
        """Whether this stated figure is true of a measured one."""
        if self.dimension != measured.dimension:
            return False
        if math.isinf(measured.high) or (measured.low == 0 and measured.high > 0):
            return self.low <= measured.low * (1 + _ROUNDING) and measured.high * (1 - _ROUNDING) <= self.high
        slack = self.tolerance if self.low == self.high else 0.0
        return self.low * (1 - slack) <= measured.high * (1 + 1e-9) and measured.low <= self.high * (
            1 + slack + 1e-9
        )


def _ratio(match: re.Match[str]) -> Quantity:
    return _exactly("ratio", read_number(match["value"]))


def _large_number(match: re.Match[str]) -> Quantity:
    return _exactly("number", read_number(match["value"]))


def _share(match: re.Match[str]) -> Quantity | None:
    part, whole = read_number(match["part"]), read_number(match["whole"])
    return replace(_exactly("percent", 100 * part / whole), tolerance=_ROUGH / 2) if part < whole else None


def _multiple(match: re.Match[str]) -> Quantity:
    return replace(_exactly("ratio", _MULTIPLES[(match["verb"] or "twice").lower()]), tolerance=_ROUGH * 0.75)


def _one_or_half(match: re.Match[str]) -> Quantity:
    dimension, size = read_unit(match["unit"])
    return _exactly(dimension, size / 2 if match["half"] else size)


def _fraction(match: re.Match[str]) -> Quantity:
    count = read_number(match["count"]) if match["count"] else 1
    value = 100 * count / _FRACTIONS[(match["name"] or "half").lower()]
    return replace(_exactly("percent", value), tolerance=_ROUGH * 0.75)


def _measure(match: re.Match[str]) -> Quantity | None:
    if match["unit"]:
        dimension, size = read_unit(match["unit"])
    elif match["noun"].lower() in STOPWORDS:
        return None
    else:
        dimension, size = stem(match["noun"].lower()), 1.0
    high = read_number(match["high"]) * size
    if match["per"]:
        per_dimension, per_size = read_unit(match["per"])
        dimension, high, size = f"{dimension}/{per_dimension}", high / per_size, size / per_size
    if not (low := match["low"] or match["between"]):
        return _exactly(dimension, high)
    if match["low_unit"]:
        size *= read_unit(match["low_unit"])[1] / read_unit(match["unit"] or match["low_unit"])[1]
    return Quantity(dimension, *sorted((read_number(low) * size, high)))  # type: ignore[arg-type]


def _exactly(dimension: str, value: float) -> Quantity:
    return Quantity(dimension, value, value)


# Where two patterns match the same words, the earlier one holds.
_READERS: list[tuple[re.Pattern[str], Callable[[re.Match[str]], Quantity | None]]] = [
    (re.compile(_START + pattern, re.IGNORECASE), reader)
    for pattern, reader in (
        (rf"{RATIO_NAME}(?:\W|of|was|is){{1,5}}?(?P<value>\d{{0,3}}[.·]\d{{1,4}})", _ratio),
        (rf"(?P<part>{NUMBER}) (?:in|out of) (?:every )?(?P<whole>{NUMBER})\b(?![.·]\d| ?{UNIT})", _share),
        (
            r"(?:twice(?= as| the)|(?P<verb>doubl|tripl|trebl|quadrupl|halv)"
            r"(?:es\b|ed\b|e(?= (?:the|your|their)\b)))",
            _multiple,
        ),
        (rf"(?:(?P<half>half an?)|(?<=by )an?) (?P<unit>{UNIT})", _one_or_half),
        (
            rf"(?:(?:an?|(?P<count>one|two|three|four))[- ](?P<name>{any_of(_FRACTIONS)})s?|(?<!first )half)"
            r"(?= (?:of|the|as|less|more|fewer|lower|higher|in|compared)\b|[.,;]|$)",
            _fraction,
        ),
        (
            rf"(?:(?:(?P<low>{NUMBER})|between (?P<between>{NUMBER}))(?: ?(?P<low_unit>{UNIT}))?"
            rf"(?(between) and |(?: ?[-–—] ?| to )))?(?P<high>{NUMBER})"
            rf"(?:[- ]?(?P<unit>{UNIT})(?: ?(?:/|per ) ?(?P<per>kg|dl|ml|l)\b)?| (?P<noun>[a-z]{{3,}}s)\b)"
            r"(?! ?(?:CI\b|CrI\b|confidence|credible))",
            _measure,
        ),
        (rf"(?P<value>{NUMBER})(?<=illion)", _large_number),
    )
]
_NAMED_NUMBER = re.compile(
    r"\b(?:type|stage|phase|grade|class|group|chromosome|trisomy|covid|omega|factor) $", re.I
)


def find_quantities(text: str) -> list[Quantity]:
    """The quantities in a text, in order. Bare numbers, and those in names, are none."""
    spaced = re.sub(r"(?<!\d)\s|\s(?!\d)", " ", text)
    found: list[Quantity] = []
    for pattern, reader in _READERS:
        for match in pattern.finditer(spaced):
            start, end = match.span()
            taken = any(start < other.end and other.start < end for other in found)
            if taken or _NAMED_NUMBER.search(spaced, max(0, start - 12), start):
                continue
            if quantity := reader(match):
                found.append(replace(_qualified(quantity, match), start=start, end=end, text=text[start:end]))
    return sorted(found, key=lambda quantity: quantity.start)


def _qualified(quantity: Quantity, match: re.Match[str]) -> Quantity:
    if match["about"]:
        return replace(quantity, tolerance=_ROUGH)
    if not (match["above"] or match["below"]):
        return quantity
    # "More than halves" is a ratio under one half.
    upwards = bool(match["above"]) != (quantity.dimension == "ratio" and quantity.high < 1)
    return replace(quantity, high=math.inf) if upwards else replace(quantity, low=0.0)
