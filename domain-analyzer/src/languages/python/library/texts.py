"""`io.StringIO`, while it is only written to, and small functions of texts."""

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


def intern(text: Any) -> Any:
    return text if type(text) is str else _run.unmodelled()


def gettext(message: Any) -> Any:
    """The module's own function, for which a test has set up no translation."""
    return intern(message)


def ngettext(singular: Any, plural: Any, count: Any) -> Any:
    return intern(singular if count == 1 else plural) if type(count) is int else _run.unmodelled()


def indent(text: Any, prefix: Any) -> Any:
    return "".join([prefix + it if it.strip() else it for it in intern(text).splitlines(True)])


def dedent(text: Any) -> Any:
    if not intern(text).replace("\n", "").isprintable():
        _run.unmodelled()
    lines = [it if it.strip() else "" for it in text.split("\n")]
    margin = min([len(it) - len(it.lstrip()) for it in lines if it], default=0)
    return "\n".join([it[margin:] for it in lines])
