"""`urllib.parse`, for plain ASCII, which all versions of Python treat alike."""

import re
from typing import Any, NamedTuple

import _run  # type: ignore[import-not-found]

_PLAIN = r"[\w./?#&=@%~+-]*(://[\w./?#&=@%~+:-]*)?"
_ADDRESS = r"(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?"


class SplitResult(NamedTuple):
    scheme: Any
    netloc: Any
    path: Any
    query: Any
    fragment: Any


class ParseResult(NamedTuple):
    scheme: Any
    netloc: Any
    path: Any
    params: Any
    query: Any
    fragment: Any


def urlsplit(url: Any) -> Any:
    if type(url) is not str or not re.fullmatch(_PLAIN, url, re.ASCII):
        _run.unmodelled()
    found: Any = re.fullmatch(_ADDRESS, url)
    scheme, netloc, path, query, fragment = found.groups("")
    if ":" in url and not scheme:
        _run.unmodelled()
    return SplitResult(scheme.lower(), netloc, path, query, fragment)


def urlparse(url: Any) -> Any:
    scheme, netloc, path, query, fragment = urlsplit(url)
    return ParseResult(scheme, netloc, path, "", query, fragment)


def quote(string: Any, safe: Any = "/") -> Any:
    if type(string) is not str or type(safe) is not str or not (string + safe).isascii():
        _run.unmodelled()
    kept = "_.~-" + safe
    return "".join([it if it.isalnum() or it in kept else f"%{ord(it):02X}" for it in string])


def quote_plus(string: Any, safe: Any = "") -> Any:
    return quote(string, safe + " ").replace(" ", "+")


def unquote(string: Any) -> Any:
    return string if "%" not in string + "" else _run.unmodelled()
