"""Built-in functions, where they are values or take keywords, and built-in classes as bases."""

from typing import Any

import _run  # type: ignore[import-not-found]

_ABSENT = object()


def len_(whole: Any) -> Any:
    return len(whole)


def str_(value: Any = "", encoding: Any = None, errors: Any = "strict") -> Any:
    if encoding is None:
        return str(value)
    return value.decode(encoding, errors) if isinstance(value, bytes) else _run.unmodelled()


def int_(value: Any = 0, base: Any = None) -> Any:
    return int(value) if base is None else int(value, base)


def float_(value: Any = 0.0) -> Any:
    return float(value)


def bool_(value: Any = False) -> Any:
    return bool(value)


def abs_(value: Any) -> Any:
    return abs(value)


def repr_(value: Any) -> Any:
    return repr(value)


def range_(start: Any, stop: Any = None, step: Any = 1) -> Any:
    return range(start) if stop is None else range(start, stop, step)


def list_(items: Any = ()) -> Any:
    return list(items)


def tuple_(items: Any = ()) -> Any:
    return tuple(items)


def set_(items: Any = ()) -> Any:
    return set(items)


def dict_(items_: Any = (), /, **more: Any) -> Any:
    entries = {}
    if hasattr(items_, "keys"):
        items_ = [(key, items_[key]) for key in items_.keys()]
    for key, value in items_:
        entries[key] = value
    entries.update(more)
    return entries


def any_(items: Any) -> Any:
    return any(items)


def all_(items: Any) -> Any:
    return all(items)


def sum_(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def min_(*values: Any, key: Any = None, default: Any = _ABSENT) -> Any:
    return _best(values, key, default, lambda new, old: new < old)


def max_(*values: Any, key: Any = None, default: Any = _ABSENT) -> Any:
    return _best(values, key, default, lambda new, old: new > old)


def _best(values: Any, key: Any, default: Any, is_better: Any) -> Any:
    best = None
    for item in values[0] if len(values) == 1 else values:
        rank = item if key is None else key(item)
        if best is None or is_better(rank, best[0]):
            best = (rank, item)
    if best is None and default is _ABSENT:
        raise ValueError
    return default if best is None else best[1]


def sorted_(items: Any, key: Any = None, reverse: Any = False) -> Any:
    items = list(items)
    ranks = items if key is None else [key(item) for item in items]
    order: Any = []
    for new in _places(items, reverse):
        at = len(order)
        while at > 0 and _is_less(ranks[new], ranks[order[at - 1]]):
            at -= 1
        order.insert(at, new)
    return [items[at] for at in (order[::-1] if reverse else order)]


def _places(items: Any, reverse: Any) -> Any:
    return range(len(items) - 1, -1, -1) if reverse else range(len(items))


def _is_less(a: Any, b: Any) -> Any:
    """Where values have no total order, the result of a sort depends on its algorithm."""
    return a < b or (False if b < a or a == b else _run.unmodelled())


def map_(function: Any, items: Any, *more: Any) -> Any:
    for row in zip(items, *more) if more else ((item,) for item in items):
        yield function(*row)


def filter_(test: Any, items: Any) -> Any:
    for item in items:
        if item if test is None else test(item):
            yield item


def enumerate_(items: Any, start: Any = 0) -> Any:
    for item in items:
        yield start, item
        start += 1


def zip_(*columns: Any) -> Any:
    iterators = [iter(column) for column in columns]
    while iterators:
        row = []
        for iterator in iterators:
            found = _run.advance(iterator)
            if not found:
                return
            row.append(found[0])
        yield tuple(row)


def reversed_(items: Any) -> Any:
    method = getattr(type(items), "__reversed__", None)
    if method is not None:
        return method(items)
    if isinstance(items, (dict, range)):
        return iter(list(items)[::-1])
    return (items[at] for at in range(len(items) - 1, -1, -1))


def iter_(items: Any) -> Any:
    return _run.iterator(items)


def next_(iterator: Any, default: Any = _ABSENT) -> Any:
    for item in _run.advance(iterator):
        return item
    if default is _ABSENT:
        raise StopIteration
    return default


def property_(fget: Any, fset: Any = None, fdel: Any = None, doc: Any = None) -> Any:
    return Property(fget)


class Property:
    def __init__(self, getter: Any) -> None:
        self.__getter = getter

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else self.__getter(instance)

    def __set__(self, instance: Any, value: Any) -> Any:
        _run.unmodelled()


class View:
    """What `keys`, `values` and `items` give."""

    def __init__(self, read: Any, holds: Any = None) -> None:
        self.__read, self.__holds = read, holds

    def __iter__(self) -> Any:
        return (item for item in self.__read())

    def __reversed__(self) -> Any:
        return (item for item in self.__read()[::-1])

    def __len__(self) -> Any:
        return len(self.__read())

    def __eq__(self, other: Any) -> Any:
        return _run.unmodelled()

    def __contains__(self, item: Any) -> Any:
        return item in self.__read() if self.__holds is None else self.__holds(item)


def has_entry_(entries: Any, item: Any) -> Any:
    if type(item) is not tuple or len(item) != 2:
        return _run.unmodelled()
    return item[0] in entries and item[1] in [entries[item[0]]]


def view_(entries: Any, kind: Any) -> Any:
    if kind == "items":
        return View(lambda: [item for item in entries.items()], lambda it: has_entry_(entries, it))
    if kind == "values":
        return View(lambda: [item for item in entries.values()])
    return View(lambda: [key for key in entries], lambda key: key in entries)


class Dict:
    __dict_entries: Any

    def __init__(self, items_: Any = (), /, **more: Any) -> None:
        self.__dict_entries = dict_(items_, **more)

    def __getitem__(self, key: Any) -> Any:
        if key not in self.__dict_entries and hasattr(type(self), "__missing__"):
            return self.__missing__(key)  # type: ignore[attr-defined]
        return self.__dict_entries[key]

    def __setitem__(self, key: Any, value: Any) -> Any:
        self.__dict_entries[key] = value

    def __delitem__(self, key: Any) -> Any:
        del self.__dict_entries[key]

    def __contains__(self, key: Any) -> Any:
        return key in self.__dict_entries

    def __len__(self) -> Any:
        return len(self.__dict_entries)

    def __iter__(self) -> Any:
        return iter(self.__dict_entries)

    def __reversed__(self) -> Any:
        return reversed_(self.__dict_entries)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return self.__dict_entries == getattr(other, "__dict_entries", other)

    def __ne__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return self.__dict_entries != getattr(other, "__dict_entries", other)

    def get(self, key: Any, default: Any = None) -> Any:
        return self.__dict_entries[key] if key in self.__dict_entries else default

    def keys(self) -> Any:
        return self.__dict_entries.keys()

    def values(self) -> Any:
        return self.__dict_entries.values()

    def items(self) -> Any:
        return self.__dict_entries.items()

    def pop(self, *arguments: Any) -> Any:
        return self.__dict_entries.pop(*arguments)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        return self.__dict_entries.setdefault(key, default)

    def update(self, items_: Any = (), /, **more: Any) -> Any:
        self.__dict_entries.update(dict_(items_, **more))

    def clear(self) -> Any:
        self.__dict_entries.clear()


class List:
    __list_items: Any

    def __init__(self, items: Any = ()) -> None:
        self.__list_items = list(items)

    def __getitem__(self, at: Any) -> Any:
        return self.__list_items[at]

    def __setitem__(self, at: Any, item: Any) -> Any:
        self.__list_items[at] = item

    def __delitem__(self, at: Any) -> Any:
        del self.__list_items[at]

    def __contains__(self, item: Any) -> Any:
        return item in self.__list_items

    def __len__(self) -> Any:
        return len(self.__list_items)

    def __iter__(self) -> Any:
        return iter(self.__list_items)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return NotImplemented
        return self.__list_items == getattr(other, "__list_items", other)

    def append(self, item: Any) -> Any:
        self.__list_items.append(item)

    def extend(self, items: Any) -> Any:
        self.__list_items.extend(list(items))

    def insert(self, at: Any, item: Any) -> Any:
        self.__list_items.insert(at, item)

    def pop(self, at: Any = -1) -> Any:
        return self.__list_items.pop(at)

    def remove(self, item: Any) -> Any:
        self.__list_items.remove(item)

    def index(self, item: Any) -> Any:
        return self.__list_items.index(item)

    def clear(self) -> Any:
        self.__list_items.clear()
