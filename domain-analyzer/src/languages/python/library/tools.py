"""`functools`, `copy`, and what `inspect` and `asyncio` tell of a function."""

from typing import Any

import _run  # type: ignore[import-not-found]

_ABSENT = object()


class partial:
    def __init__(self, function: Any, /, *arguments: Any, **named: Any) -> None:
        if not callable(function):
            raise TypeError
        self.__function, self.__arguments, self.__named = function, arguments, named

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self.__function(*self.__arguments, *arguments, **{**self.__named, **named})


def wraps(function: Any) -> Any:
    return lambda wrapper: wrapper


def update_wrapper(wrapper: Any, function: Any) -> Any:
    return wrapper if _run.is_function(wrapper) else _run.unmodelled()


def reduce(function: Any, items: Any, total: Any = _ABSENT) -> Any:
    for item in items:
        total = item if total is _ABSENT else function(total, item)
    if total is _ABSENT:
        raise TypeError
    return total


def copy(value: Any) -> Any:
    if type(value) in (list, dict):
        return value.copy()
    if not _run.is_instance(value):
        return (
            value if isinstance(value, (str, int, float, tuple, type(None))) else _run.unmodelled()
        )
    return value.__copy__() if hasattr(value, "__copy__") else _run.copy(value)


def deepcopy(value: Any) -> Any:
    """Only where no part can be there twice."""
    parts = (
        list(value.values()) if type(value) is dict else value if type(value) is list else [value]
    )
    is_flat = all(isinstance(part, (str, int, float, type(None))) for part in parts)
    return copy(value) if is_flat else _run.unmodelled()


def iscoroutinefunction(value: Any) -> Any:
    return _run.is_async(value)


def isclass(value: Any) -> Any:
    return isinstance(value, type)
