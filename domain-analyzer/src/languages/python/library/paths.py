"""`posixpath`, as far as it does not look at the disk."""

from typing import Any


def fspath(path: Any) -> Any:
    return path if type(path) is bytes else path + ""


def isabs(path: Any) -> Any:
    return (path + "").startswith("/")


def join(path: Any, *parts: Any) -> Any:
    for part in parts:
        is_open = path == "" or path.endswith("/")
        path = part if isabs(part) else path + part if is_open else path + "/" + part
    return path + ""


def split(path: Any) -> Any:
    folder, slash, name = (path + "").rpartition("/")
    return folder.rstrip("/") or folder + slash, name


def basename(path: Any) -> Any:
    return split(path)[1]


def dirname(path: Any) -> Any:
    return split(path)[0]


def splitext(path: Any) -> Any:
    stem, dot, ending = basename(path).rpartition(".")
    return (path[: -len(dot + ending)], dot + ending) if stem.strip(".") else (path, "")


def normpath(path: Any) -> Any:
    slashes = len(path + "") - len(path.lstrip("/"))
    parts: Any = []
    for part in path.split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", ".") and not (part == ".." and slashes):
            parts.append(part)
    return "/" * (2 if slashes == 2 else min(slashes, 1)) + "/".join(parts) or "."
