"""Comparing values by what they mean: 5 s equals 5000 ms, not 5 ms."""

import re
from fractions import Fraction

_SECONDS_IN = {
    name: seconds
    for names, seconds in {
        "ms millisecond milliseconds 밀리초": Fraction(1, 1000),
        "s sec second seconds 초": Fraction(1),
        "min minute minutes 분": Fraction(60),
    }.items()
    for name in names.split()
}
_QUANTITY = re.compile(r"(\d{1,30}(?:\.\d{0,30})?)([^\W\d]*)")


def meaning(value: str, unit: str = "") -> tuple[Fraction, str] | str:
    """A key that is equal for equal values. A bare number counts `unit`; names keep their case."""
    text = "".join(value.split()).strip("`").removesuffix("()")
    if not (quantity := _QUANTITY.fullmatch(text)):
        return text
    number, unit = Fraction(quantity[1]), quantity[2] or unit
    return (number * _SECONDS_IN[unit], "s") if unit in _SECONDS_IN else (number, unit)
