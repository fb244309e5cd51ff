"""The pinned functions of the benchmark, each copied into a module with what it needs."""

import ast
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

PYTHON = (3, 11)
PACKAGES = """boltons==25.0.0 convertdate==2.4.0 humanfriendly==10.0 humanize==4.12.3
    inflection==0.5.1 pycodestyle==2.14.0 python-dateutil==2.9.0.post0 python-stdnum==2.1
    rich==14.0.0 roman==5.0 tqdm==4.67.1 validators==0.35.0 wcwidth==0.2.13""".split()

# Each row holds two of a kind. The search was tuned on the first, and the second is reported.
PAIRS = """
colorsys.py::_v                                 colorsys.py::rgb_to_hls
colorsys.py::yiq_to_rgb                         colorsys.py::hsv_to_rgb
encodings/punycode.py::T                        encodings/punycode.py::adapt
datetime.py::_check_time_fields                 datetime.py::_check_date_fields
datetime.py::_isoweek_to_gregorian              datetime.py::_ord2ymd
convertdate/julian.py::legal_date               convertdate/positivist.py::legal_date
dateutil/easter.py::easter                      convertdate/gregorian.py::legal_date
stdnum/cz/rc.py::get_birth_date                 stdnum/dk/cpr.py::get_birth_date
stdnum/gb/vat.py::validate                      stdnum/ec/ci.py::validate
stdnum/nz/ird.py::validate                      stdnum/casrn.py::validate
validators/finance.py::_cusip_checksum          validators/finance.py::_isin_checksum
stdnum/luhn.py::checksum                        stdnum/ean.py::calc_check_digit
humanize/filesize.py::naturalsize               humanize/number.py::intword
humanize/number.py::metric                      humanize/number.py::ordinal
tqdm/std.py::tqdm.format_sizeof                 tqdm/std.py::tqdm.format_interval
roman.py::toRoman                               rich/filesize.py::_to_str
inflection/__init__.py::ordinal                 datetime.py::_divide_and_round
datetime.py::_find_isoformat_datetime_separator datetime.py::_parse_hh_mm_ss_ff
validators/cron.py::_validate_cron_component    pycodestyle.py::expand_indent
humanfriendly/text.py::compact_empty_lines      roman.py::fromRoman
wcwidth/wcwidth.py::_bisearch                   bisect.py::bisect_left
boltons/strutils.py::format_int_list            statistics.py::median
"""
HALVES = {"tuning": PAIRS.split()[::2], "reported": PAIRS.split()[1::2]}


@dataclass(frozen=True)
class Function:
    place: str
    name: str
    # The text of a module that holds it.
    module: str


def extract(place: str, packages: Path) -> Function:
    if sys.version_info[:2] != PYTHON:
        sys.exit("The standard library of Python {}.{} is needed".format(*PYTHON))
    file, name = place.split("::")
    homes = (packages / file, Path(sysconfig.get_path("stdlib"), file))
    tree = ast.parse(next(it for it in homes if it.exists()).read_text(encoding="utf-8"))
    function: ast.Module | ast.ClassDef | ast.FunctionDef = tree
    for part in name.split("."):
        definitions = (it for it in function.body if isinstance(it, ast.ClassDef | ast.FunctionDef))
        function = next(it for it in definitions if it.name == part)
    assert isinstance(function, ast.FunctionDef)
    # A static method becomes a function.
    function.decorator_list = []
    statements = [*needed(function, tree), function]
    for statement in statements:
        if isinstance(statement, ast.ImportFrom) and statement.level:
            package = Path(file).parts[: -statement.level]
            statement.module = ".".join(filter(None, [*package, statement.module]))
            statement.level = 0
    return Function(place, function.name, "\n\n\n".join(map(ast.unparse, statements)) + "\n")


def needed(function: ast.FunctionDef, tree: ast.Module) -> list[ast.stmt]:
    """The statements of a module that a function rests on, in their order."""
    others = [it for it in tree.body if function.name not in defined(it)]
    kept: list[ast.stmt] = [function]
    for statement in kept:
        used = {it.id for it in ast.walk(statement) if isinstance(it, ast.Name)} | {"annotations"}
        kept += [it for it in others if it not in kept and used & defined(it)]
    return [it for it in others if it in kept]


def defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if getattr(statement, "module", None) == "stdnum.exceptions":
        # They come with a star.
        return {"InvalidChecksum", "InvalidComponent", "InvalidFormat", "InvalidLength"}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(it.asname or it.name).split(".")[0] for it in statement.names}
    names = [it for it in ast.walk(statement) if isinstance(it, ast.Name)]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return {it.id for it in names if isinstance(it.ctx, ast.Store)}
    # A loop may fill a table.
    return {it.id for it in names} if isinstance(statement, ast.For) else set()
