"""The interpreter must finish each of these, and real Python must confirm what it expects."""

# ruff: noqa: E501

import json
import random
import re
import textwrap

HEADER = """\
import collections
import copy
import datetime
import functools
import gettext
import html
import io
import itertools
import operator
import os
import posixpath
import re
import sys
import textwrap
import threading
import urllib.parse
from collections import OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

ABSENT = object()
KINDS = (int, float)
ORDERS = {"<": operator.lt, "max": max, "twice": lambda a, b: 2 * a}
WORDS = re.compile(r"(?P<word>[a-z]+)(\\d)?", re.I | re.X)
SQUARES = {n: n * n for n in range(5)}
Pair = namedtuple("Pair", "low high")


class Refused(ValueError):
    pass


class Coded(ValueError):
    def __init__(self, code):
        self.code = code


class Twofold(AssertionError, Coded):
    def __init__(self, code):
        super().__init__(code)


class Suit(Enum):
    CLUB = 1
    HEART = 2


class Span(NamedTuple):
    start: int
    end: int = 9


@dataclass
class Spot:
    x: int
    y: int = 0


class Store(MutableMapping):
    def __init__(self, **entries):
        self.data = {}
        self.update(entries)

    def __getitem__(self, key):
        return self.data[key.lower()]

    def __setitem__(self, key, value):
        self.data[key.lower()] = value

    def __delitem__(self, key):
        del self.data[key]

    def __iter__(self):
        return iter(self.data)

    def __len__(self):
        return len(self.data)


class Tally(dict):
    def __missing__(self, key):
        return len(key)

    def __setitem__(self, key, value):
        super().__setitem__(key, value + 1)


class Stack(list):
    def top(self):
        return self[-1]


class Level:
    step = 1
    SHAPE = re.compile("l+")

    def __new__(cls, *arguments):
        made = super().__new__(cls)
        made.kind = cls.__name__
        return made

    def __init__(self, n):
        self.n = n

    @classmethod
    def of(cls, n):
        return cls(n * cls.step)

    def __eq__(self, other):
        return self.n == other if isinstance(other, int) else NotImplemented

    def __lt__(self, other):
        return self.n < other.n

    def __radd__(self, other):
        return other + self.n

    def __call__(self, by):
        return self.n * by

    def __getattr__(self, name):
        if name == "gone":
            raise AttributeError(name)
        return name.upper()

    def __str__(self):
        return f"L{self.n}"

    half = property(lambda self: self.n // 2)


class Steep(Level):
    step = 10


class Anything:
    __unset = object()

    def __eq__(self, other):
        return True

    def pick(self, value=__unset):
        return 0 if value is self.__unset else value


class Guard:
    def __init__(self):
        self.log = []

    def __enter__(self):
        self.log.append("in")
        return 5

    def __exit__(self, *error):
        self.log.append("out")


class Cart:
    def __init__(self, n):
        self.n = n

    @functools.cached_property
    def total(self):
        return self.n * 2

    @functools.cache
    def triple(self):
        return self.n * 3

    def grown(self):
        before = self.total
        self.n += 1
        return before, self.total


def merge(a, b):
    a += b


def unite(a, b):
    a |= b
    return a


def doubled(function):
    @functools.wraps(function)
    def wrapper(*arguments, **named):
        return 2 * function(*arguments, **named)

    return wrapper


@doubled
def less(n, by=1):
    return n - by


def evens(limit):
    for n in range(limit):
        if n % 2 == 0:
            yield n


def pick(value=ABSENT, convert=str):
    return "none" if value is ABSENT else convert(value)


@functools.lru_cache
def size(items):
    return len(items)


def refuse(n):
    raise Refused(n)
"""

# Statements before ` => ` are parted by ` ; `, and `|` starts a line of a block.
EXACT = r"""
grid = [[0] * 2] * 2 ; grid[0][0] = a => grid
rows = [1] ; merge(rows, [a]) ; merge(rows, "b") ; merge(rows, evens(3)) ; merge(rows, rows) => rows
left = right = [a] ; left *= 2 ; left.append(1) => right, left is right
pair = (1,) ; merge(pair, (a,)) ; rows = [1] ; more = rows + [a] => pair, rows, more
d = {1: 2} ; unite(d, {a: 3}) => d, sorted(unite({1}, {a}))
cart = Cart([1]) ; rows = cart.n ; cart.n *= a => rows
cart = Cart(a) ; first = cart.total ; cart.n = 9 => first, cart.total, Cart(a).grown(), Cart(a).triple()
{1}.issubset([1.0, a]), "A" in Store(a=1).keys(), (1, a) in {1: 2}.items(), a in {1: 2}.keys()
left = right = [] ; left.append(a) => right
list(map(str, [a, 2])), list(map(lambda x, y: x + y, [1, 2, 3], (a, a)))
list(filter(lambda x: x % 2, range(a))), tuple(filter(None, [0, a]))
sorted(["bb", "a", "cc", "d"], key=len, reverse=True), sorted([(2, a), (1, 5), (2, 1)])
min(["bb", "a", "c"], key=len), max([], default=a), max(*[1, a]), max(evens(a)), sum(evens(a), 1)
list(zip(*[(1, 2), (a, 4)])), dict(zip("ab", evens(9))), dict([(1, 2), (1, a)]), dict({1: 2}, b=a)
it = iter([1, a]) => next(it), list(it), next(it, "end")
it = iter(range(5)) => list(zip(it, it))
low, high = map(int, "1 2".split()) => low + high + a, [*(evens(a))], 2 in evens(a)
squares = (n * a for n in range(3)) => list(enumerate(squares, 1)), list(squares)
list(reversed(range(a))), "-".join(map(str, evens(a))), list(reversed({1: 2, a: 3}))
d = {"x": a} ; keys = d.keys() ; d["y"] = 1 => len(keys), "y" in keys, list(d.values()), d.popitem()
rows = [3, a, 1] ; rows.sort(key=lambda n: -n) ; add = rows.append ; add(7) => rows
d = dict.fromkeys("ab", a) ; d.update([("c", 1)], e=2) => d
ORDERS["<"](a, 9), ORDERS["max"](a, 1), ORDERS["twice"](a, 0), SQUARES[a], isinstance(a, KINDS)
pick(), pick(a), pick(a, float), less(a), less(a, by=3), size((a,))
n = 1 ; get = lambda: n + a ; n = 5 => get()
def add(x):| return x + a ; def twice(x):| return add(add(x)) => twice(1), callable(add), callable(a)
type(a) is int, type("").__name__, type([a]) in (list, tuple), issubclass(bool, int), type(a)
isinstance({}, Mapping), isinstance(Store(), Mapping), isinstance(a, Iterable), isinstance("", Sequence)
isinstance(Stack(), MutableSequence), isinstance(Tally(), dict), isinstance(Steep(1), type(Level(a)))
s = Store(A=a) ; s["B"] = 2 => s.get("a"), s.get("z", 0), "b" in s, s.pop("b"), list(s.items())
s = Store(x=a) => s == {"x": a}, s != Store(), dict(s), s.setdefault("y", 4), len(s), bool(Store())
t = Tally(x=a) ; t["y"] = 1 => t["y"], t["long"], t.get("long"), sorted(t), t == {"x": a, "y": 2}
s = Stack([1]) ; s.append(a) => s.top(), len(s), s == [1, a], [n for n in s], s.pop()
d = defaultdict(list) ; d[a].append(1) ; d[a].append(2) => dict(d), len(d)
d = OrderedDict(x=1, y=a) ; d.move_to_end("x") => list(d), d.popitem(last=False), dict(d)
c = collections.Counter("abca") => c["a"], c["z"], c.most_common(2)
q = deque([1, 2], maxlen=2) ; q.append(a) ; q.appendleft(0) => list(q), q.popleft(), len(q), q[0]
Steep.of(a).n, Level.of(a).n, Steep(1).of(2).kind, Level(a) == a, a != Level(a), Level(1) == Level(1)
Level(a) > Level(1), 1 + Level(a), Level(a)(3), Level(a).other, hasattr(Level(a), "gone"), Level(a).half
str(Level(a)), "%s/%d" % (Level(a), a), [it.n for it in sorted([Level(a), Level(1)])], a in [Level(a)]
Level.SHAPE.match("lle").end(), getattr(Level(1), "gone", a), Steep.step, type(Steep(1)).__name__
Spot(a) == Spot(a, 0), Spot(a) != Spot(1), Spot(*[a, 1]).y, copy.copy(Spot(a)).x, copy.deepcopy([a])
low, high = Pair(*(1, a)) => low, high, Span(a)[1], len(Span(a)), Span(a) == (a, 9), tuple(Span(a))
Span(a)._replace(end=1).end, Pair(1, a)._asdict(), isinstance(Span(a), tuple)
Suit(1).name, Suit["HEART"].value, [it.name for it in list(Suit)], len(Suit), a
list(itertools.chain("ab", [a])), list(itertools.chain.from_iterable([[1], [a]]))
list(itertools.islice(itertools.count(a), 1, 6, 2)), list(zip("abc", itertools.cycle([a, 1])))
list(itertools.zip_longest([1], [a, 2])), list(itertools.accumulate([1, a, 3])), list(itertools.repeat(a, 2))
list(itertools.product("ab", [a])), list(itertools.combinations([1, a, 0], 2))
list(itertools.takewhile(bool, [a, 0, 1])), list(itertools.dropwhile(bool, [a, 0, 1]))
list(itertools.filterfalse(None, [a, 0])), list(itertools.starmap(operator.sub, [(a, 1)]))
functools.reduce(operator.mul, [a, 2, 3]), functools.partial(less, by=2)(a), operator.itemgetter(1, 0)("ab")
operator.attrgetter("x")(Spot(a)), sys.version_info >= (3,), sys.version_info[0], {1} < {1, a}
WORDS.match("Ab1 c").groups(), WORDS.search("1 xy").groupdict(), WORDS.findall("a1 b"), a
WORDS.sub(r"<\g<word>\2>", "a1 b"), WORDS.sub(lambda m: m[1] * a, "x y", 1), WORDS.split("-a-")
re.match(r"(\d+)\.(\d+)", "12.5").group(2, 1), re.sub("b+", "-", "abba"), re.escape("a.b c"), a
[m.span() for m in re.finditer("x*", "axb")], re.split(r"\s*,", "a ,b"), re.match(b"a(.)", b"ab")[1], a
b"ab" + bytes([a]), b"a,b".split(b","), b"Ab"[0], b"ab"[1:], b"ab".startswith(b"a"), 97 in b"a", len(b"\xff")
"é".encode(), b"\xc3\xa9".decode("utf8"), isinstance(b"", bytes), b"a" == "a", bool(b""), b"-".join([b"a", b"b"]), a
form = "{}-{x!r}{{}}{x:>3}".strip() => form.format(a, x="b"), " a b  c ".split(None, 1), "a b c".rsplit(maxsplit=1)
"abab".find("a", 1), "abab".rindex("b", 0, -1), "ab".center(a + 3, "*"), "aaa".replace("a", "b", 2)
"a\nb".splitlines(True), "_a".isidentifier(), "ab".startswith("b", 1), int(True) + a, range(9)[a]
out = io.StringIO() ; out.write("a") => out.write("bc"), out.getvalue(), html.escape("<'a'&>"), a
[posixpath.split(it) + posixpath.splitext(it) for it in ("", "/", "//a", "a/.b", "a.b/c.d.e", "a//")], a
[posixpath.normpath(it) for it in ("", "//a/../..", "a/./b//", "../../c")], posixpath.join("a", "", "/b", "c"), a
lock = threading.Lock() ; with lock:| held = lock.locked() => held, lock.locked(), a
guard = Guard() ; with guard as n:| guard.log.append(n + a) => guard.log
try:| refuse(a) ; except KeyError:| a = 0 ; except ValueError:| a = -a => a
try:| try:|  refuse(a)| except Refused as error:|  raise error ; except (OSError, ValueError):| a = 0 => a
try:| try:|  [][a]| except IndexError:|  raise ; except LookupError:| a = 0 => a
datetime.timedelta(1, a, 0, 0, 3).seconds, datetime.date(day=a, month=1, year=2000), a
a = a + 1 => (n * a for n in range(3))
Anything() == None, Anything() is None, Anything() != Suit.CLUB, Guard() == None, Span(a) != None
[Level(a), Guard()][:1] + [Steep(1)]
rows = [0, 1, 2, 3] ; same = rows ; rows[1:a] = "xyz" ; rows[-1:1] = [9] ; del rows[:1] ; rows[9:] = rows => same
"abab".count("a", 1), "abab".count("b", 0, -1), "abc".translate(str.maketrans("ab", "xy", "c")), "ab".translate({97: None, 98: "zz"}), a
"ab".translate(str.maketrans({"a": 65})), "a\n".isprintable(), sys.intern("a"), os.fspath("a"), operator.index(a), gettext.ngettext("a", "b", a)
textwrap.dedent("  a\n \n   b\n"), textwrap.indent("a\n\nb", "> "), list(itertools.pairwise([1, a, 3])), [list(it) for it in itertools.tee("ab")]
[tuple(urllib.parse.urlparse(it)) for it in ("", "a.b", "//a/b?c#d", "HTTP://a:1/b#c?d", "///a")], urllib.parse.urlsplit("/a?b").query, a
urllib.parse.quote("a b/~"), urllib.parse.quote("a/:", safe=":"), urllib.parse.quote_plus("a b+/"), a
seen = set() ; add = seen.add ; add(a) => sorted(seen), hasattr(seen, "lower"), a is ..., hasattr(Guard.__new__(Guard), "log")
try:| a.keys() ; except AttributeError:| a = 0 => a
"""

# A generator that is run ahead of time would give something else.
LAZY = r"""
rows = [1, 2] ; it = iter(rows) ; rows.append(a) => list(it)
n = 1 ; it = (x + n for x in [1]) ; n = a => list(it)
log = [] ; it = map(log.append, [a]) => log
it = iter([1, a]) ; later = (x for x in it) => next(it), list(later)
it = map(refuse, [a]) => 1
try:| a = size([a]) ; except TypeError:| a = 0 => a
SQUARES.copy().clear() ; ORDERS[a] = 1 => len(ORDERS)
"""

# Each must be right, or else a to-do.
TRAPS = r"""
s = {1} ; unite(s, {a}) => len(s)
s = {1} ; unite(s, {a}) => [n for n in s], a in s, bool(s)
s = frozenset([1]) ; unite(s, {a}) => len(s)
s = {1} => unite(s, {a}) is s
left = right = {1, a} ; left -= {1} => sorted(right)
rows = [a] ; rows += rows => rows
try:| a = "a".split(",", blank=a) ; except TypeError:| a = 5 => a
hasattr(Twofold(a), "code")
try:| x, y = Spot(a) ; except TypeError:| x = 5 => x
try:| a += [n for n in ()] ; except TypeError:| a = 5 => a
try:| a = b"".join(b"ab") ; except TypeError:| a = 5 => a
cart = Cart(a) ; cart.triple() ; cart.n = 9 => cart.triple()
len({1: "a", True: "c"})
len({1, 1.0})
len({a, 2.0}), len({0.0, -0.0})
len({(1, a), (True, 2.0)})
len(set([(1, a), (1.0, a)]))
len(dict([((1, a), 1), ((True, a), 2)]))
len({key: a for key in [1, True, 1.0]})
d = {1: a} ; d[True] = 3 => len(d)
try:| a = [a] in {1: 2}.keys() ; except TypeError:| a = 5 => a
try:| a = ([a], 1) in OrderedDict(x=1).items() ; except TypeError:| a = 5 => a
"""

BYPASSED = """
import functools

try:
    import absent_module

    def fast(n: int):
        return n > 3
except ImportError:
    pass


class Plain:
    def __new__(cls, key: int = 0):
        return object.__new__(Keyed if key > 0 else cls)

    def __init__(self, key: int = 0):
        assert key <= 0


class Keyed(Plain):
    def __init__(self, key: int = 0):
        self.key = key


class Early:
    def __init__(self, n: int):
        self.n = n
        self.n = self.sign + 100

    @functools.cached_property
    def sign(self):
        return 1 if self.n > 0 else -1


def double(n: int):
    return 2 * n if n > 0 else 0
"""


def function(number, line):
    steps, _, result = line.rpartition(" => ")
    lines = [*steps.replace(" ; ", "\n").replace("|", "\n").splitlines(), f"return {result}"]
    body = textwrap.indent("\n".join(lines), "    ")
    return f"\n\ndef f{number}(a: int):\n    if a != 2:\n        return 0\n{body}\n"


def confirmed(project, lines):
    """The lines whose result is expected, after Python has agreed."""
    project.write("made.py", HEADER + "".join(map(function, range(len(lines)), lines)))
    project.write("test_made.py", project.fencepost("gen", "made.py", "--format", "pytest").stdout)
    project.pytest()
    cases = json.loads(project.fencepost("gen", "made.py", "--format", "json").stdout)
    done = {it["subject"] for it in cases if it["inputs"] == {"a": 2} and it["expected"]}
    return [line for number, line in enumerate(lines) if f"f{number}" in done]


def test_models_do_what_python_does(project):
    lines = EXACT.strip().splitlines()
    done = confirmed(project, lines)
    assert [it for it in lines if it not in done] == []


def test_a_run_stops_where_laziness_or_shared_state_would_show(project):
    assert confirmed(project, LAZY.strip().splitlines()) == []


def test_shared_sets_caches_and_equal_keys_give_no_wrong_value(project):
    assert confirmed(project, [*TRAPS.strip().splitlines(), "a"])[-1] == "a"


def test_no_test_expects_a_body_that_python_would_not_run(project):
    project.write("made.py", BYPASSED)
    tests = project.fencepost("gen", "made.py", "--format", "pytest").stdout
    assert "double(" in tests
    project.write("test_made.py", tests)
    project.pytest()


ATOMS = r"a b . \d \w \s \W [ab] [^a] [a-c1] \. ^ $ \b (?<=a) (?<!b)".split()


def pattern(rng, depth):
    if depth == 0:
        return rng.choice(ATOMS)
    parts = [pattern(rng, rng.randrange(depth)) for _ in range(2)]
    form = rng.choice(["{}{}", "{}{}", "({}|{})", "({}){}", "(?:{}|){}", "(?={}){}", "(?!{}){}"])
    count = rng.choice(["", "", "*", "+", "?", "*?", "+?", "{2}", "{,2}"])
    return f"(?:{form.format(*parts)}){count}"


def test_patterns_match_as_they_do_in_python(project):
    rng, lines = random.Random(1), []
    for _ in range(60):
        source = rng.choice(["", "", "(?i)", "(?m)", "(?s)"]) + pattern(rng, 3)
        text = "".join(rng.choices("aabbA1. \n", k=6))
        re.compile(source)
        found = f"[(m.span(), m.groups()) for m in re.finditer({source!r}, {text!r})]"
        lines.append(f"{found}, bool(re.fullmatch({source!r}, {text[:2]!r}))")
    assert len(confirmed(project, lines)) >= 55
