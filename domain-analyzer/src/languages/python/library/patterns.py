"""`re`"""

from typing import Any

import _run  # type: ignore[import-not-found]

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}


class Match:
    def __init__(self, pattern: Any, string: Any, spans: Any) -> None:
        self.__pattern, self.string, self.__spans = pattern, string, spans

    def span(self, group: Any = 0) -> Any:
        at = self.__pattern.groupindex[group] if isinstance(group, str) else group
        return self.__spans[at] if at >= 0 else _run.unmodelled()

    def start(self, group: Any = 0) -> Any:
        return self.span(group)[0]

    def end(self, group: Any = 0) -> Any:
        return self.span(group)[1]

    def __getitem__(self, group: Any, default: Any = None) -> Any:
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]

    def group(self, first: Any = 0, *more: Any) -> Any:
        return tuple([self[it] for it in (first, *more)]) if more else self[first]

    def groups(self, default: Any = None) -> Any:
        return tuple([self.__getitem__(at, default) for at in range(1, len(self.__spans))])

    def groupdict(self, default: Any = None) -> Any:
        return {name: self.__getitem__(name, default) for name in self.__pattern.groupindex}

    def expand(self, template: Any) -> Any:
        pieces, rest = [], template
        while "\\" in rest:
            before, _, rest = rest.partition("\\")
            if rest.startswith("g<"):
                name, _, rest = rest[2:].partition(">")
                pieces += [before, self.__getitem__(int(name) if name.isdigit() else name, "")]
            elif rest[0] in "123456789" and not rest[1:2].isdigit():
                pieces, rest = [*pieces, before, self.__getitem__(int(rest[0]), "")], rest[1:]
            else:
                pieces, rest = (
                    [*pieces, before, _ESCAPES.get(rest[0]) or _run.unmodelled()],
                    rest[1:],
                )
        return "".join(pieces) + rest


class Pattern:
    def __init__(self, pattern: Any, flags: Any) -> None:
        self.pattern, self.__flags = pattern, flags
        self.groups, self.groupindex = _run.groups(pattern, flags)

    def __find(self, string: Any, start: Any, mode: Any) -> Any:
        spans = _run.spans(self.pattern, self.__flags, string, start, mode)
        return None if spans is None else Match(self, string, spans)

    def match(self, string: Any, pos: Any = 0) -> Any:
        return self.__find(string, pos, "match")

    def fullmatch(self, string: Any, pos: Any = 0) -> Any:
        return self.__find(string, pos, "fullmatch")

    def search(self, string: Any, pos: Any = 0) -> Any:
        return self.__find(string, pos, "search")

    def __all(self, string: Any, count: Any, start: Any) -> Any:
        found: Any = []
        mode = "search"
        while count == 0 or len(found) < count:
            match = self.__find(string, start, mode)
            if match is None:
                break
            found.append(match)
            first, start = match.span()
            mode = "advance" if first == start else "search"
        return found

    def finditer(self, string: Any, pos: Any = 0) -> Any:
        return iter(self.__all(string, 0, pos))

    def findall(self, string: Any, pos: Any = 0) -> Any:
        rows = [it.groups(string[:0]) or (it[0],) for it in self.__all(string, 0, pos)]
        return [row[0] if len(row) == 1 else row for row in rows]

    def split(self, string: Any, maxsplit: Any = 0) -> Any:
        pieces, end = [], 0
        for match in self.__all(string, maxsplit, 0):
            pieces += [string[end : match.start()], *match.groups()]
            end = match.end()
        return [*pieces, string[end:]]

    def subn(self, repl: Any, string: Any, count: Any = 0) -> Any:
        if not callable(repl) and type(repl) is not type(string):
            _run.unmodelled()
        pieces, end = [], 0
        for match in self.__all(string, count, 0):
            is_plain = isinstance(repl, bytes) and b"\\" not in repl
            new = repl(match) if callable(repl) else repl if is_plain else match.expand(repl)
            pieces += [string[end : match.start()], string[:0] if new is None else new]
            end = match.end()
        return string[:0].join(pieces) + string[end:], len(pieces) // 2

    def sub(self, repl: Any, string: Any, count: Any = 0) -> Any:
        return self.subn(repl, string, count)[0]

    def __eq__(self, other: Any) -> Any:
        return _run.unmodelled()


def compile(pattern: Any, flags: Any = 0) -> Any:
    return pattern if isinstance(pattern, Pattern) and flags == 0 else Pattern(pattern, flags)


def match(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile(pattern, flags).match(string)


def fullmatch(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile(pattern, flags).fullmatch(string)


def search(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile(pattern, flags).search(string)


def finditer(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile(pattern, flags).finditer(string)


def findall(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile(pattern, flags).findall(string)


def split(pattern: Any, string: Any, maxsplit: Any = 0, flags: Any = 0) -> Any:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: Any, count: Any = 0, flags: Any = 0) -> Any:
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: Any, count: Any = 0, flags: Any = 0) -> Any:
    return compile(pattern, flags).subn(repl, string, count)


def escape(pattern: Any) -> Any:
    special = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f"
    return "".join(["\\" + it if it in special else it for it in pattern + ""])
