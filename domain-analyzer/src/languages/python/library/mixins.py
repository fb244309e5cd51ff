"""The classes of `collections.abc`, and the methods that they give to others."""

from abc import abstractmethod
from typing import Any

import _run  # type: ignore[import-not-found]

_ABSENT = object()


class Sized:
    @abstractmethod
    def __len__(self) -> Any:
        pass


class Iterable:
    @abstractmethod
    def __iter__(self) -> Any:
        pass


class Container:
    @abstractmethod
    def __contains__(self, item: Any) -> Any:
        pass


class Collection(Sized, Iterable, Container):
    pass


class Iterator(Iterable):
    @abstractmethod
    def __next__(self) -> Any:
        pass

    def __iter__(self) -> Any:
        return self


class Sequence(Collection):
    @abstractmethod
    def __getitem__(self, at: Any) -> Any:
        pass

    def __iter__(self) -> Any:
        return _run.items_by_index(self)

    def __contains__(self, item: Any) -> Any:
        return item in iter(self)


class MutableSequence(Sequence):
    @abstractmethod
    def __setitem__(self, at: Any, item: Any) -> Any:
        pass

    @abstractmethod
    def __delitem__(self, at: Any) -> Any:
        pass

    @abstractmethod
    def insert(self, at: Any, item: Any) -> Any:
        pass

    def append(self, item: Any) -> Any:
        self.insert(len(self), item)

    def extend(self, items: Any) -> Any:
        for item in list(items) if items is self else items:
            self.append(item)

    def pop(self, index: Any = -1) -> Any:
        item = self[index]
        del self[index]
        return item


class Set(Collection):
    def __le__(self, other: Any) -> Any:
        if not isinstance(other, Set):
            return NotImplemented
        return len(self) <= len(other) and all(item in other for item in self)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, Set):
            return NotImplemented
        return len(self) == len(other) and self.__le__(other)


class MutableSet(Set):
    @abstractmethod
    def add(self, item: Any) -> Any:
        pass

    @abstractmethod
    def discard(self, item: Any) -> Any:
        pass


class Mapping(Collection):
    @abstractmethod
    def __getitem__(self, key: Any) -> Any:
        pass

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Any) -> Any:
        try:
            self[key]
        except KeyError:
            return False
        return True

    def keys(self) -> Any:
        return _run.View(lambda: [key for key in self], lambda key: key in self)

    def values(self) -> Any:
        return _run.View(lambda: [self[key] for key in self])

    def items(self) -> Any:
        return _run.View(
            lambda: [(key, self[key]) for key in self], lambda it: _run.has_entry(self, it)
        )

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, Mapping):
            return NotImplemented
        return dict(self.items()) == dict(other.items())


class MutableMapping(Mapping):
    @abstractmethod
    def __setitem__(self, key: Any, value: Any) -> Any:
        pass

    @abstractmethod
    def __delitem__(self, key: Any) -> Any:
        pass

    def pop(self, key: Any, default: Any = _ABSENT) -> Any:
        try:
            value = self[key]
        except KeyError:
            if default is _ABSENT:
                raise
            return default
        del self[key]
        return value

    def setdefault(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            self[key] = default
        return default

    def update(self, items_: Any = (), /, **more: Any) -> Any:
        if isinstance(items_, Mapping):
            items_ = [(key, items_[key]) for key in items_]
        elif hasattr(items_, "keys"):
            _run.unmodelled()
        for key, value in items_:
            self[key] = value
        for key, value in more.items():
            self[key] = value
