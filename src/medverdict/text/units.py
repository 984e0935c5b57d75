"""Units of measure and numbers in words, as tables and as patterns."""

import re
from collections.abc import Iterable

_SIZES: dict[str, dict[str, float]] = {
    "percent": {"%|percent|per cent": 1},
    "percentage points": {"percentage point": 1},
    "ratio": {"fold|times|x|×": 1},
    "mass": {
        "ng|nanogram": 1e-6,
        "µg|μg|ug|mcg|microgram": 1e-3,
        "mg|milligram": 1,
        "g|gram": 1e3,
        "kg|kilogram|kilo": 1e6,
        "lb|pound": 453_592,
    },
    "activity": {"iu|international unit|unit": 1},
    "volume": {"µl|μl": 1e-3, "ml|millilitre|milliliter": 1, "dl": 100, "l|litre|liter": 1e3},
    "amount": {"nmol": 1e-6, "µmol|μmol|umol": 1e-3, "mmol": 1, "mol": 1e3},
    "pressure": {"mmhg|mm hg": 1, "kpa": 7.5006},
    "length": {"nm": 1e-6, "µm|μm": 1e-3, "mm|millimetre|millimeter": 1, "cm|centimetre|centimeter": 10},
    "time": {
        "second|sec": 1 / 86_400,
        "minute|min": 1 / 1440,
        "hour|hr|h": 1 / 24,
        "day": 1,
        "week|wk": 7,
        "month": 30.44,
        "year|yr": 365.25,
    },
}
# Unit -> its dimension, and its size in that dimension's base unit.
_UNITS = {
    name: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split("|")
}
_SMALL = re.split(
    r"\s+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {word: value for value, word in enumerate(_SMALL)} | {
    word: 10 * value for value, word in enumerate(_TENS, 2)
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}


def any_of(names: Iterable[str]) -> str:
    """A pattern for any one of some literal names, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(names, key=len, reverse=True))) + ")"


_DIGITS = r"\d{1,3}(?:[,\u2009\u202f]\d{3})+(?:\.\d+)?|\d{1,15}(?:[.·]\d{1,15})?|\.\d{1,15}"
NUMBER = rf"(?>{_DIGITS}|{any_of(_TENS)}[- ]{any_of(_SMALL[1:10])}|{any_of(_WORDS)})(?: {any_of(_SCALES)})?"
UNIT = rf"{any_of(_UNITS)}s?(?![^\W\d_])"


def read_number(text: str) -> float:
    """The value of a match of `NUMBER`."""
    value = 0.0
    for piece in re.split(r"[- ]", text.lower()):
        if piece in _SCALES:
            value *= _SCALES[piece]
        else:
            value += (
                _WORDS[piece] if piece in _WORDS else float(re.sub(r"[,\s]", "", piece).replace("·", "."))
            )
    return value


def read_unit(text: str) -> tuple[str, float]:
    """The dimension and size of a match of `UNIT`."""
    name = text.lower()
    return _UNITS.get(name) or _UNITS[name.removesuffix("s")]
