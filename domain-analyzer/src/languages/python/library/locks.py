"""`threading`, for one thread."""

from typing import Any

import _run  # type: ignore[import-not-found]


class RLock:
    def __init__(self) -> None:
        self.__depth = 0

    def acquire(self) -> Any:
        self.__depth += 1
        return True

    def release(self) -> Any:
        if self.__depth == 0:
            raise RuntimeError
        self.__depth -= 1

    def __enter__(self) -> Any:
        return self.acquire()

    def __exit__(self, *error: Any) -> Any:
        self.release()


class Lock:
    def __init__(self) -> None:
        self.__is_held = False

    def acquire(self) -> Any:
        self.__is_held = _run.unmodelled() if self.__is_held else True
        return True

    def release(self) -> Any:
        if not self.__is_held:
            raise RuntimeError
        self.__is_held = False

    def locked(self) -> Any:
        return self.__is_held

    def __enter__(self) -> Any:
        return self.acquire()

    def __exit__(self, *error: Any) -> Any:
        self.release()


class Event:
    def __init__(self) -> None:
        self.__is_set = False

    def set(self) -> Any:
        self.__is_set = True

    def clear(self) -> Any:
        self.__is_set = False

    def is_set(self) -> Any:
        return self.__is_set
