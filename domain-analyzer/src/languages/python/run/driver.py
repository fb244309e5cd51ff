"""Calls a function for each case that is asked for, and writes a line of JSON for each outcome.

This runs on the user's Python, from 3.8 on.
"""

from __future__ import annotations

import datetime
import decimal
import dis
import enum
import importlib.machinery
import json
import os
import sys
import traceback
from typing import Any

MAX_DEPTH = 6
MAX_OBJECT_DEPTH = 3
MAX_SIZE = 2000
WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
EFFECTS = {
    "changes files": "os.chmod os.chown os.link os.mkdir os.remove os.rename os.rmdir os.symlink "
    "os.truncate os.utime sqlite3.connect",
    "starts processes": "os.exec os.fork os.forkpty os.kill os.killpg os.posix_spawn os.spawn "
    "os.startfile os.system subprocess.Popen webbrowser.open",
    "uses the network": "socket.connect socket.getaddrinfo socket.gethostbyaddr "
    "socket.gethostbyname socket.sendmsg socket.sendto",
}
EFFECT_OF_EVENT = {event: it for it, events in EFFECTS.items() for event in events.split()}

Json = Any
effects_seen: list[str] = []


class Stopped(BaseException):
    """Not an Exception, so that the user's handlers let it through."""


def stop_effects(event: str, args: tuple[Any, ...]) -> None:
    effect = EFFECT_OF_EVENT.get(event)
    if event == "open" and args[2] & WRITING and not isinstance(args[0], int):
        effect = None if args[0] == os.devnull else "changes files"
    if effect:
        effects_seen.append(effect)
        raise Stopped


def prefer_unsaved(texts: dict[str, str]) -> None:
    loader: Any = importlib.machinery.SourceFileLoader
    saved = loader.get_code

    def get_code(self: Any, name: str) -> Any:
        text = texts.get(self.path)
        return saved(self, name) if text is None else self.source_to_code(text, self.path)

    loader.get_code = get_code


def home(kind: type) -> list[str]:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return [file or "", kind.__qualname__]


def encode(value: Any, depth: int = 0) -> Json:
    """A kind and its parts. What no test can write is "other"."""
    kind = type(value)
    is_sized = isinstance(value, (str, list, tuple, set, frozenset, dict))
    if depth > MAX_DEPTH or (is_sized and len(value) > MAX_SIZE):
        return ["other", f"very large {kind.__name__}"]
    if value is None or kind is bool:
        return ["plain", value]
    if isinstance(value, enum.Enum):
        return ["member", *home(kind), value.name]
    if kind is str and not any("\ud800" <= it <= "\udfff" for it in value):
        return ["plain", value]
    if kind is float or (kind is int and value.bit_length() <= MAX_SIZE):
        return [kind.__name__, repr(value)]
    if kind is decimal.Decimal:
        return ["decimal", format(value, "f")]
    if kind in (datetime.date, datetime.time) and not getattr(value, "tzinfo", None):
        return [kind.__name__, value.isoformat()]
    if kind is datetime.timedelta and not value.microseconds:
        return ["duration", value.days * 86400 + value.seconds]
    if isinstance(value, (list, tuple)):
        items = [encode(item, depth + 1) for item in value]
        return ["list" if isinstance(value, list) else "tuple", *items]
    if isinstance(value, (set, frozenset)):
        return ["set", *(encode(item, depth + 1) for item in value)]
    if isinstance(value, dict):
        return ["dict", *(encode(part, depth + 1) for item in value.items() for part in item)]
    names = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
    if names and depth < MAX_OBJECT_DEPTH:
        fields = {it: encode(getattr(value, it), depth + 1) for it in names if hasattr(value, it)}
        return ["object", *home(kind), fields]
    return ["other", kind.__name__]


def is_deliberate(error: BaseException, root: str) -> bool:
    """Whether a `raise` or `assert` in the project's own code raised it."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return False
    code = last.tb_frame.f_code
    is_own = (
        code.co_filename.startswith(root) and "site-packages" not in code.co_filename[len(root) :]
    )
    return is_own and dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def describe(error: BaseException) -> str:
    return traceback.format_exception_only(type(error), error)[-1].strip()[:200]


def attempt(code: str, mode: str, names: dict[str, Any], root: str) -> Json:
    effects_seen.clear()
    try:
        outcome = {"returns": encode(eval(compile(code, "<case>", mode), names))}
    except BaseException as error:
        if mode == "eval" and is_deliberate(error, root):
            outcome = {"raises": [type(error).__module__, type(error).__qualname__]}
        else:
            outcome = {"fails": describe(error)}
    return {"stopped": effects_seen[0]} if effects_seen else outcome


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        plan = json.load(file)
    steps = [(plan["imports"], "exec")]
    steps += [(plan["calls"][int(number)], "eval") for number in sys.stdin.read().split()]
    sys.argv, sys.path[0] = [""], plan["root"]
    prefer_unsaved(plan["unsaved"])
    names: dict[str, Any] = {}
    with open(os.environ["FENCEPOST_ANSWERS"], "a", encoding="utf-8") as answers:
        if not plan["allows_effects"]:
            sys.addaudithook(stop_effects)
        for code, mode in steps:
            outcome = attempt(code, mode, names, plan["root"])
            print(json.dumps(outcome), file=answers, flush=True)
            if mode == "exec" and "returns" not in outcome:
                break
    # Waits for no thread and no exit handler of the user's.
    os._exit(0)


if __name__ == "__main__":
    main()
