"""`io.StringIO`, while it is only written to, and `html.escape`."""

from typing import Any

import _run  # type: ignore[import-not-found]


class StringIO:
    def __init__(self) -> None:
        self.__written = ""

    def write(self, text: Any) -> Any:
        self.__written += text if isinstance(text, str) else _run.unmodelled()
        return len(text)

    def getvalue(self) -> Any:
        return self.__written


def escape(s: Any, quote: Any = True) -> Any:
    s = s.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return s.replace('"', "&quot;").replace("'", "&#x27;") if quote else s
