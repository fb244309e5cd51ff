"""`operator`"""

from typing import Any

import _run  # type: ignore[import-not-found]


def lt(a: Any, b: Any) -> Any:
    return a < b


def le(a: Any, b: Any) -> Any:
    return a <= b


def eq(a: Any, b: Any) -> Any:
    return a == b


def ne(a: Any, b: Any) -> Any:
    return a != b


def gt(a: Any, b: Any) -> Any:
    return a > b


def ge(a: Any, b: Any) -> Any:
    return a >= b


def add(a: Any, b: Any) -> Any:
    return a + b


def sub(a: Any, b: Any) -> Any:
    return a - b


def mul(a: Any, b: Any) -> Any:
    return a * b


def truediv(a: Any, b: Any) -> Any:
    return a / b


def or_(a: Any, b: Any) -> Any:
    return a | b


def and_(a: Any, b: Any) -> Any:
    return a & b


class itemgetter:
    def __init__(self, key: Any, *more: Any) -> None:
        self.__keys = (key, *more)

    def __call__(self, whole: Any) -> Any:
        items = tuple(whole[key] for key in self.__keys)
        return items[0] if len(items) == 1 else items


class attrgetter:
    def __init__(self, path: Any) -> None:
        self.__names = path.split(".")

    def __call__(self, whole: Any) -> Any:
        for name in self.__names:
            whole = getattr(whole, name)
        return whole


def index(number: Any) -> Any:
    return number if type(number) is int else _run.unmodelled()
