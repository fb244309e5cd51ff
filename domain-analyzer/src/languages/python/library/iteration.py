"""`itertools`"""

from typing import Any

import _run  # type: ignore[import-not-found]

_ABSENT = object()


def chain(*parts: Any) -> Any:
    return from_iterable(parts)


def from_iterable(parts: Any) -> Any:
    return (item for part in parts for item in part)


class count:
    def __init__(self, start: Any = 0, step: Any = 1) -> None:
        self.__position, self.__step = start + 0, step + 0

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        self.__position, current = self.__position + self.__step, self.__position
        return current


class cycle:
    def __init__(self, items: Any) -> None:
        self.__position, self.__items = 0, tuple(items)

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        if not self.__items:
            raise StopIteration
        self.__position += 1
        return self.__items[(self.__position - 1) % len(self.__items)]


def repeat(item: Any, times: Any = None) -> Any:
    return cycle([item]) if times is None else iter([item] * times)


def islice(items: Any, start: Any, stop: Any = _ABSENT, step: Any = None) -> Any:
    if stop is _ABSENT:
        start, stop = 0, start
    start, step, at, iterator = start or 0, 1 if step is None else step, 0, iter(items)
    if start < 0 or step < 1 or (stop or 0) < 0:
        raise ValueError
    while stop is None or at < max(start, stop):
        item = next(iterator, _ABSENT)
        if item is _ABSENT:
            return
        if at >= start and (at - start) % step == 0:
            yield item
        at += 1


def takewhile(test: Any, items: Any) -> Any:
    for item in items:
        if not test(item):
            return
        yield item


def dropwhile(test: Any, items: Any) -> Any:
    is_dropping = True
    for item in items:
        is_dropping = is_dropping and test(item)
        if not is_dropping:
            yield item


def filterfalse(test: Any, items: Any) -> Any:
    return (item for item in items if not (item if test is None else test(item)))


def starmap(function: Any, rows: Any) -> Any:
    return (function(*row) for row in rows)


def zip_longest(*columns: Any, fillvalue: Any = None) -> Any:
    iterators = [iter(column) for column in columns]
    while True:
        row = [next(iterator, _ABSENT) for iterator in iterators]
        if all(item is _ABSENT for item in row):
            return
        yield tuple(fillvalue if item is _ABSENT else item for item in row)


def accumulate(items: Any, func: Any = None) -> Any:
    total: Any = _ABSENT
    for item in items:
        total = item if total is _ABSENT else total + item if func is None else func(total, item)
        yield total


def product(*columns: Any, repeat: Any = 1) -> Any:
    rows: Any = [()]
    for column in [tuple(column) for column in columns] * repeat:
        rows = [(*row, item) for row in rows for item in column]
    return iter(rows)


def combinations(items: Any, r: Any) -> Any:
    pool = tuple(items)
    places = product(range(len(pool)), repeat=r if r >= 0 else None)
    rising = [row for row in places if all(a < b for a, b in zip(row, row[1:]))]
    return iter([tuple(pool[at] for at in row) for row in rising])


def tee(items: Any, n: Any = 2) -> Any:
    """Only of a sequence, which reading ahead leaves as it is."""
    is_sequence = isinstance(items, (list, tuple, str, range)) and n >= 0
    return tuple([iter(items) for _ in range(n)]) if is_sequence else _run.unmodelled()


def pairwise(items: Any) -> Any:
    last = _ABSENT
    for item in items:
        if last is not _ABSENT:
            yield last, item
        last = item
