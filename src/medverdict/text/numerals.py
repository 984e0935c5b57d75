"""The numbers in a text, for telling whether a rewording kept them."""

import re
import unicodedata

_NUMERAL = re.compile(r"\d+(?:[.,]\d+|[ \u00a0\u2009\u202f]\d{3}(?!\d))*")
_THOUSANDS = re.compile(r"(?<!\b0)[.,\s](?=\d{3}(?!\d))")


def numerals(text: str) -> set[str]:
    """In any script's digits. "0,5" and "0.5" are one number, as are "10 000", "10.000" and "10,000"."""
    found = (_THOUSANDS.sub("", numeral).replace(",", ".") for numeral in _NUMERAL.findall(text))
    return {"".join(str(unicodedata.digit(char, char)) for char in numeral) for numeral in found}
