"""Tests written for Python code pass under the real runners, and are read back."""

import re
import sys

import pytest

MODELS = """
    import enum
    from dataclasses import dataclass, field
    from decimal import Decimal

    ADULT = 18


    class Tier(enum.Enum):
        BASIC = enum.auto()
        GOLD = enum.auto()


    class Refused(ValueError):
        pass


    @dataclass
    class Order:
        total: Decimal
        tier: Tier = Tier.BASIC
        notes: list[str] = field(default_factory=list)


    def require_adult(age):
        if age < ADULT:
            raise Refused(age)
"""

RULES = """
    from datetime import date, timedelta
    from decimal import Decimal
    from typing import Literal, Optional

    from . import models
    from .models import Order, Tier, require_adult


    def discount(order: Order) -> Decimal:
        if order.tier is Tier.GOLD and order.total >= Decimal("100.00"):
            return order.total * Decimal("0.1")
        return Decimal(0)


    def admit(age, *, escorted=False):
        if not escorted:
            require_adult(age)
        return Tier.GOLD if age >= models.ADULT * 4 else Tier.BASIC


    def postage(parcel, zone: Literal["home", "abroad"], request: Optional[int] = None):
        if request is not None and request > 3:
            return 0.0
        return 1.1 * 3 if parcel.weight > 2.5 or zone == "abroad" else 1.5


    def is_late(due: date, grace: timedelta, /) -> bool:
        return due + grace < date(2024, 3, 1)


    async def fetch_limit(expected: int) -> int:
        return 100 if expected > 100 else expected


    def round(row: dict[str, int]):
        return "many" if row.get("count", 0) > 9 else "few"


    def heaviest(parcels, *rest):
        return [name for name, weight in parcels.items() if weight > 5], rest


    class Cart:
        FREE_FROM = 50

        def __init__(self, total: int, express=False):
            if total < 0:
                raise ValueError("total")
            self._total = total
            self.express = express

        @property
        def ships_free(self):
            return self._total >= self.FREE_FROM

        def fee(self, distance: int) -> int:
            if self.ships_free and not self.express:
                return 0
            return 9 if distance > 100 else 4

        @classmethod
        def accepts(cls, total):
            return 0 <= total < 10 * cls.FREE_FROM
"""
SUBJECTS = """
    discount admit postage is_late fetch_limit round heaviest cart_ships_free cart_fee cart_accepts
"""


@pytest.fixture
def shop(project):
    project.write("pyproject.toml", "")
    project.write("src/shop/__init__.py", "")
    project.write("src/shop/models.py", MODELS)
    project.write("src/shop/rules.py", RULES)
    return project


def assert_a_second_insert_adds_nothing(project, source):
    before = project.files()
    project.fencepost("gen", source, "--write")
    assert project.files() == before
    assert [it for it in project.check(source) if it["code"] == "missing-boundary"] == []


def test_written_tests_pass_under_pytest(shop):
    shop.fencepost("gen", "src/shop/rules.py", "--write")
    passed = shop.run(sys.executable, "-BP", "-m", "pytest", "-rp", "-p", "no:cacheprovider").stdout
    for subject in SUBJECTS.split():
        assert f"PASSED tests/test_rules.py::test_{subject}_" in passed
    assert_a_second_insert_adds_nothing(shop, "src/shop/rules.py")


def test_written_tests_pass_under_unittest(shop):
    shop.write("tests/test_old.py", "import unittest\n\nclass Old(unittest.TestCase):\n    pass\n")
    shop.fencepost("gen", "src/shop/rules.py", "--write")
    assert "pytest" not in shop.read("tests/test_rules.py")
    done = shop.run(sys.executable, "-B", "-m", "unittest", "discover", "-s", "tests")
    assert int(re.search(r"Ran (\d+) tests", done.stderr)[1]) >= len(SUBJECTS.split())
    assert_a_second_insert_adds_nothing(shop, "src/shop/rules.py")


@pytest.mark.parametrize("name", ["band.py", "my rules/age-band.py", "class.py"])
def test_any_module_can_be_imported(project, name):
    project.write(name, "def band(age):\n    return 'child' if age < 13 else 'adult'\n")
    project.fencepost("gen", name, "--write")
    assert "passed" in project.pytest().stdout
    assert_a_second_insert_adds_nothing(project, name)


def test_a_to_do_fails_once_it_is_no_longer_skipped(project):
    project.write("lot.py", "def draw(n):\n    return input() if n > 3 else 0\n")
    project.fencepost("gen", "lot.py", "--write")
    assert "skipped" in project.pytest().stdout
    assert_a_second_insert_adds_nothing(project, "lot.py")
    project.write("test_lot.py", project.read("test_lot.py").replace("mark.skip", "mark.to_do"))
    assert "failed" in project.pytest(status=1).stdout


def test_the_layout_of_the_test_file_is_kept(project):
    project.write("band.py", "def band(age):\n    return 'child' if age < 13 else 'adult'\n")
    old = "import band\r\n\r\ndef test_old():\r\n\tassert band.band(1) == 'child'"
    project.write("test_band.py", old.encode())
    project.fencepost("gen", "band.py", "--write")
    new = project.read("test_band.py")
    assert old in new
    assert "\n" not in new.replace("\r\n", "") and "    " not in new
    assert "3 passed" in project.pytest().stdout


BAND = "def band(n):\n    return 'low' if n < 5 else 'high'\n"


@pytest.mark.parametrize(("call", "is_untested"), [("", True), ("    edges()\n", False)])
def test_a_helper_counts_only_if_it_is_called(project, call, is_untested):
    helper = "def edges():\n    assert band(4) != band(5)\n"
    project.write("band.py", BAND)
    test = f"def test_band():\n    assert band(0) == 'low'\n{call}"
    project.write("test_band.py", f"from band import band\n\n{helper}\n{test}")
    report = project.fencepost("check", "band.py", "--format", "json").stdout
    assert ("missing-boundary" in report) == is_untested


def test_a_to_do_builds_nothing_that_may_fail(project):
    host = "class Host:\n    def __init__(self, name: str):\n        self.address = ip(name)\n\n"
    method = "    def band(self, n: int):\n        return ip(self.address) if n < 5 else ip(n)\n"
    project.write("host.py", f"from ipaddress import ip_address as ip\n\n{host}{method}")
    project.fencepost("gen", "host.py::Host.band", "--write")
    assert "skipped" in project.pytest().stdout


def test_the_time_between_dates_is_counted_in_days(project):
    head = "from datetime import date, timedelta\n\ndef late(a: date, b: date):\n"
    project.write("late.py", f"{head}    return 1 if b - a <= timedelta(days=6) else 2\n")
    shown = project.fencepost("show", "late.py").stdout
    assert ">= P7D" in shown and "T1S" not in shown


@pytest.mark.parametrize(
    ("code", "is_built"),
    [
        ("threading.Lock()", True),
        ("logging.getLogger(__name__)", True),
        ("collections.deque(maxlen=5)", True),
        ('os.environ["NO_SUCH_VARIABLE"]', False),
        ('int(os.getenv("NO_SUCH_VARIABLE"))', False),
        ('open("no such file")', False),
        ('pathlib.Path("no such file").read_text()', False),
        ("today()", False),
    ],
)
def test_an_object_is_built_only_if_its_constructor_cannot_fail(project, code, is_built):
    source = f"""
        import collections, logging, os, pathlib, threading

        def today():
            return os.environ["NO_SUCH_VARIABLE"]

        class Client:
            def __init__(self, limit: int):
                self.part = {code}
                self.limit = limit

            def retries(self, attempt: int):
                return "yes" if attempt < self.limit else "no"
    """
    project.write("client.py", source)
    project.fencepost("gen", "client.py::Client.retries", "--write")
    assert ("Client(" in project.read("test_client.py")) == is_built
    assert "passed" in project.pytest().stdout


STAND_INS = """
    import abc, functools, socket


    class Lost(Exception):
        def __init__(self, peer, after):
            super().__init__(peer.name)


    class Link(abc.ABC):
        def __init__(self, host):
            self.socket = socket.create_connection((host, 80))

        @abc.abstractmethod
        def send(self, data): ...

        def is_slow(self):
            return self.stats.delay > 200

        @property
        def label(self):
            low, _ = self.window()
            return self.name.upper() if self.tries >= 3 else low

        @functools.cached_property
        def is_idle(self):
            with self.lock:
                return self.queue["out"][0] is None

        def flush(self, size):
            if size > 512:
                with self.pool.take() as channel:
                    channel.write("full", size)

        def is_same(self, other):
            return self.hook == other.hook and self.hook() == other.hook()

        def retry(self, tries):
            self.logger.debug("try %d", tries)
            if tries > 5:
                raise Lost(self.peer, after=self.clock)
            return tries + 1

        def restore(self, state):
            self.__dict__.update(state)
            if "lock" not in self.__dict__:
                self.lock = None

        def is_last(self, items):
            return next(self.items) is None or self.__seen > 1


    class Dial:
        def __init__(self):
            self._level = 0

        @property
        def level(self):
            return self._level

        @level.setter
        def level(self, value: int):
            if value > 11:
                raise ValueError(value)
            self._level = value
"""


def test_a_stand_in_keeps_the_constants_of_its_class(project):
    project.write(
        "store.py",
        """
        class Store:
            LIMIT = 100
            def __init__(self, path):
                self.file = open(path)
            def fits(self, n):
                return n <= self.LIMIT
        """,
    )
    cases = [(it["inputs"]["n"], it["expected"]) for it in project.gen("store.py")]
    assert cases == [(100, {"returns": True}), (101, {"returns": False})]


def test_a_receiver_that_cannot_be_built_gets_a_stand_in(project):
    project.write("link.py", STAND_INS)
    cases = project.gen("link.py")
    for name in "Link.is_slow Link.label Link.is_idle Link.flush Link.retry Dial.level".split():
        own = [it for it in cases if it["subject"] == name]
        assert own and all(it["expected"] for it in own), name
    delays = {it["inputs"]["self"]["stats"]["delay"] for it in cases if "slow" in it["subject"]}
    assert delays == {200, 201}
    project.fencepost("gen", "link.py", "--write")
    assert 'write.call_args.args": ("full", 513)' in project.read("test_link.py")
    project.pytest()
    assert_a_second_insert_adds_nothing(project, "link.py")


def test_what_other_code_changes_in_a_class_is_not_relied_on(project):
    base = """
        class Fare:
            UNIT = "km"
            def label(self, n):
                return f"{n} {self.UNIT}"
    """
    source = """
        from fares import Fare
        class Imperial(Fare):
            UNIT = "mi"
            def sign(self, n: int):
                return self.label(n) if n > 0 else "here"
        class Stats:
            def spread(self):
                return 1 if self.count > 2 else 0
        delattr(Stats, "spread")
        def is_whole(x: float):
            return x < 1e18 and x == int(x)
        def is_small(n: int):
            return n <= 1e23
    """
    project.write("fares.py", base)
    project.write("signs.py", source)
    project.fencepost("gen", "signs.py", "--write")
    project.pytest()


def test_a_case_rests_only_on_what_its_test_passes(project):
    source = """
        class Log:
            @staticmethod
            def warning(text, data):
                return text + data.hex()
        def kind(options=None):
            if options is None:
                options = {}
            return 1 if options.get("kind") else 2
        def send(data, n: int):
            if n > 3:
                Log.warning("late", data)
            return n
        class Methods:
            def quad(ctx, f, *points, **options):
                rule = options.get("method", "plain")
                if rule == "plain":
                    rule = ctx.plain
                else:
                    raise ValueError("unknown")
                return ctx.precision
    """
    project.write("options.py", source)
    project.fencepost("gen", "options.py", "--write")
    project.pytest()


def test_abstract_classes_members_and_views_behave_as_in_python(project):
    source = """
        from abc import ABC, abstractmethod
        from enum import Enum
        from sys import intern
        class Fill(Enum):
            NONE = intern("NONE")
            ROWS = intern("ROWS")
            def fills(self, row):
                if self is self.NONE:
                    return False
                if self is self.ROWS:
                    return row % 2 == 1
                raise NotImplementedError
        class Border(Enum):
            NONE = 0
        class Finder(ABC):
            def __init__(self, depth: int):
                if depth < 0:
                    raise ValueError
                self.depth = depth
            @abstractmethod
            def find(self): ...
        class Shallow(Finder):
            def find(self):
                return self.depth > 3
        def size(tables, name: str):
            try:
                rows = tables[name]
            except KeyError:
                rows = {}
            return len([key for key, _ in rows.items()])
        def is_large(n: int):
            return n > size({"a": [1, 2]}, "a")
    """
    project.write("kinds.py", source)
    project.fencepost("gen", "kinds.py", "--write")
    project.pytest()
    assert any(it["expected"] for it in project.gen("kinds.py::Shallow.find"))


@pytest.mark.parametrize("metaclass", ["ByLength", "Derived"])
def test_a_metaclass_may_decide_what_is_an_instance(project, metaclass):
    source = f"""
        class ByLength(type):
            def __instancecheck__(cls, other):
                return other.size < 20
        class Derived(ByLength):
            pass
        class Empty(metaclass={metaclass}):
            pass
        class Rows:
            def __init__(self, size: int):
                self.size = size
            def first(self):
                if isinstance(self, Empty):
                    return None
                return 1 if self.size > 0 else 2
            def is_long(self):
                return self.size > 9
    """
    project.write("rows.py", source)
    project.fencepost("gen", "rows.py", "--write")
    project.pytest()


def test_a_function_that_hands_its_limits_to_a_helper_gets_cases(project):
    source = """
        def clamp(n, low, high):
            return max(low, min(n, high))
        def volume(n: int):
            return clamp(n, 0, 11)
        def scaled(n, factor):
            return n * factor
        def double(n: int):
            return scaled(n, 2)
    """
    project.write("knobs.py", source)
    cases = project.gen("knobs.py")
    assert {it["subject"] for it in cases} == {"clamp", "volume"}
    assert {0, 11, 12} <= {it["inputs"]["n"] for it in cases if it["subject"] == "volume"}


def test_a_faulty_guard_is_found_in_a_lambda(project):
    source = """
        LOW, HIGH = 0, 100
        outside = lambda n: n < LOW and n > HIGH
        inside = lambda n: n >= LOW and n <= HIGH
        shadowed = [lambda n: n < LOW and n > HIGH for LOW in (200, 300)]
    """
    project.write("ranges.py", source)
    warnings = [it for it in project.check() if it["severity"] == "warning"]
    assert [it["line"] for it in warnings] == [2]


@pytest.mark.parametrize("alias", ["", 'if TYPE_CHECKING:\n    Count: TypeAlias = "float | str"\n'])
def test_an_alias_for_type_checkers_alone_is_no_obstacle(project, alias):
    head = "from __future__ import annotations\nfrom typing import TYPE_CHECKING\n"
    project.write("a.py", f"{head}{alias}def few(n: Count):\n    return int(n) % 100 < 5\n")
    cases = project.gen("a.py::few")
    assert {case["expected"]["returns"] for case in cases} == {True, False}


def test_what_repeats_a_list_is_a_number(project):
    source = """
        def slots(size, used):
            return [None] * size if used < size else []
    """
    project.write("ring.py", source)
    assert {type(it["inputs"]["size"]) for it in project.gen("ring.py::slots")} == {int}
