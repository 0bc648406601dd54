"""The values of a run, and how they are shown."""

import math
from typing import TypeAlias

Value: TypeAlias = float | str  # what a variable holds, or an expression comes to

LONGEST_TEXT = 10_000
LONGEST_MESSAGE = 100_000  # once its values are filled in


def show_number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def show_value(value: Value) -> str:
    return value if isinstance(value, str) else show_number(value)


def show_clock(seconds: float) -> str:
    """As `4:05` or `1:04:05`. It rounds up, so a countdown shows 0:00 only when it is over."""
    whole = math.ceil(seconds - 1e-9)
    hours, minutes, rest = abs(whole) // 3600, abs(whole) // 60 % 60, abs(whole) % 60
    return "-" * (whole < 0) + (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{rest:02}"
