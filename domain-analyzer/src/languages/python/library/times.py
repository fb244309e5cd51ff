"""The forms of `datetime` that the lowering leaves to a run."""

import datetime
from typing import Any

import _run  # type: ignore[import-not-found]


def timedelta(
    days: Any = 0,
    seconds: Any = 0,
    microseconds: Any = 0,
    milliseconds: Any = 0,
    minutes: Any = 0,
    hours: Any = 0,
    weeks: Any = 0,
) -> Any:
    whole = ((weeks * 7 + days) * 24 + hours) * 3600 + minutes * 60 + seconds
    is_modelled = type(whole) is int and abs(whole) < 10**12 and microseconds == milliseconds == 0
    return datetime.timedelta(seconds=whole) if is_modelled else _run.unmodelled()


def date(year: Any, month: Any, day: Any) -> Any:
    return datetime.date(year, month, day)
