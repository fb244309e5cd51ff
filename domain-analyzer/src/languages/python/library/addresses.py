"""`urllib.parse`, for texts that it need not escape."""

import re
from typing import Any

import _run  # type: ignore[import-not-found]


def quote(string: Any, safe: Any = "/") -> Any:
    is_plain = all(re.match(r"[\w.~-]", it, re.ASCII) or it in safe for it in string + "")
    return string if is_plain and string.isascii() else _run.unmodelled()


def unquote(string: Any) -> Any:
    return string if "%" not in string + "" else _run.unmodelled()
