"""The classes of `collections`."""

from typing import Any

import _run  # type: ignore[import-not-found]


class OrderedDict(dict[Any, Any]):
    def __init__(self, items_: Any = (), /, **more: Any) -> None:
        super().__init__()
        self.update(items_, **more)

    def update(self, items_: Any = (), /, **more: Any) -> Any:
        for key, value in dict(items_, **more).items():
            self[key] = value

    def move_to_end(self, key: Any, last: Any = True) -> Any:
        value = super().pop(key) if last else _run.unmodelled()
        super().__setitem__(key, value)

    def popitem(self, last: Any = True) -> Any:
        if not super().__len__():
            raise KeyError
        key = list(super().keys())[-1 if last else 0]
        return key, super().pop(key)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        return super().setdefault(key, default) if type(self) is OrderedDict else _run.unmodelled()

    def __eq__(self, other: Any) -> Any:
        return _run.unmodelled() if isinstance(other, OrderedDict) else super().__eq__(other)

    def __ne__(self, other: Any) -> Any:
        return _run.unmodelled()


class defaultdict(dict[Any, Any]):
    def __init__(self, factory: Any = None, items_: Any = (), /, **more: Any) -> None:
        super().__init__(items_, **more)
        self.__factory = factory

    def __missing__(self, key: Any) -> Any:
        if self.__factory is None:
            raise KeyError(key)
        self[key] = value = self.__factory()
        return value


class Counter(dict[Any, Any]):
    def __init__(self, items: Any = None, /) -> None:
        super().__init__()
        self.update(items)

    def __missing__(self, key: Any) -> Any:
        return 0

    def update(self, items: Any = None, /) -> Any:  # type: ignore[override]
        for item in () if items is None else _run.unmodelled() if hasattr(items, "keys") else items:
            self[item] = self.get(item, 0) + 1

    def most_common(self, n: Any = None) -> Any:
        return sorted(self.items(), key=lambda entry: entry[1], reverse=True)[
            : max(n or 0, 0) if n is not None else None
        ]

    def __delitem__(self, key: Any) -> Any:
        self.pop(key, None)

    def __eq__(self, other: Any) -> Any:
        return _run.unmodelled()

    def __ne__(self, other: Any) -> Any:
        return _run.unmodelled()


class deque:
    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        if maxlen is not None and (type(maxlen) is not int or maxlen < 0):
            _run.unmodelled()
        self.__queued: Any = []
        self.maxlen = maxlen
        for item in iterable:
            deque.append(self, item)

    def append(self, item: Any) -> Any:
        self.__queued.append(item)
        if self.maxlen is not None and len(self.__queued) > self.maxlen:
            self.__queued.pop(0)

    def appendleft(self, item: Any) -> Any:
        self.__queued.insert(0, item)
        if self.maxlen is not None and len(self.__queued) > self.maxlen:
            self.__queued.pop()

    def extend(self, items: Any) -> Any:
        for item in list(items):
            deque.append(self, item)

    def pop(self) -> Any:
        return self.__queued.pop()

    def popleft(self) -> Any:
        return self.__queued.pop(0)

    def clear(self) -> Any:
        self.__queued.clear()

    def __getitem__(self, at: Any) -> Any:
        return self.__queued[at]

    def __len__(self) -> Any:
        return len(self.__queued)

    def __iter__(self) -> Any:
        return iter(self.__queued)

    def __eq__(self, other: Any) -> Any:
        return _run.unmodelled()
