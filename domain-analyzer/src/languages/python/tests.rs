use std::sync::Arc;

use itertools::Itertools;

use crate::files::{Cache, Sources};
use crate::fixture::{Fixture, check};
use crate::languages::SourceFile;
use crate::model::*;
use crate::program::{Ending, TestCode, interpret};

/// Looks at the first file of a project, or at a text as the only file.
fn with_file<T>(project: &str, look: impl FnOnce(&Sources, &Arc<SourceFile>) -> T) -> T {
    let project =
        if project.starts_with("//-") { project.into() } else { format!("//- a.py\n{project}") };
    let (files, cache) = (Fixture::new(&project), Cache::default());
    let sources = Sources::new(&files, &cache);
    let path = Fixture::path(project.lines().next().unwrap().trim_start_matches("//-"));
    look(&sources, &SourceFile::open(&sources, &path).unwrap())
}

fn last_function(sources: &Sources, file: &Arc<SourceFile>) -> Arc<Program> {
    file.lower(sources, file.functions().last().unwrap()).unwrap()
}

/// Asserts what the last function gives for 7, with `?` for a result that is left open.
#[track_caller]
fn gives(project: &str, expected: &str) {
    let ending = with_file(project, |sources, file| {
        interpret(&last_function(sources, file), &[Value::int(7)], sources)
    });
    let shown = match ending {
        Ending::Returns(value) => value.to_string(),
        Ending::Raises(error) => format!("raises {error}"),
        Ending::Stuck(_) => "?".into(),
        other => format!("{other:?}"),
    };
    assert_eq!(shown, expected, "{project}");
}

#[test]
fn a_method_is_not_looked_up_on_a_stand_in() {
    let ending = with_file("class A:\n    def f(self): return 1\n", |sources, file| {
        interpret(&last_function(sources, file), &[Value::empty_record()], sources)
    });
    assert!(matches!(ending, Ending::Stuck(_)), "{ending:?}");
}

/// Asserts the type and the bounds of a parameter with this annotation.
#[track_caller]
fn declares(header: &str, annotation: &str, expected: &str) {
    let code = format!("import typing as t\n{header}\ndef f(x: {annotation}): pass\n");
    let param = with_file(&code, |sources, file| last_function(sources, file).params[0].clone());
    let record = if let Type::Record(of) = &param.ty { of.allowed.clone() } else { None };
    let bounds = param.allowed.or(record).map(|it| format!(" where {it}")).unwrap_or_default();
    assert_eq!(format!("{}{bounds}", param.ty), expected);
}

/// Asserts the arguments of each call of `f` in test code.
#[track_caller]
fn calls(tests: &str, expected: &str) {
    let project = format!(
        "//- test_a.py\nimport pytest, unittest\nfrom a import *\n{tests}\n\
         //- a.py\nLIMIT = 9\ndef f(*xs): pass\n\
         class Box:\n  def __init__(self, size): self.size = size\n  def f(self, x): pass\n"
    );
    let found = with_file(&project, |sources, file| {
        let sightings = TestCode::new(file.language.tests(sources, file)).scout("f", sources);
        let of_f = sightings.iter().filter(|it| {
            it.call.as_ref().is_some_and(|call| {
                call.reference.as_ref().is_some_and(|it| it.name.ends_with('f'))
            })
        });
        let mut shown = of_f.map(|it| {
            format!("{}{}", it.operands.iter().join(","), if it.skipped { " skipped" } else { "" })
        });
        shown.join("; ")
    });
    assert_eq!(found, expected);
}

#[test]
fn constants_are_followed_through_imports_and_classes() {
    gives("LOW, HIGH = 1, 2 * 5\nTOP = HIGH\ndef f(n): return TOP - LOW", "9");
    gives("class A:\n  X = 1\n  Y = X + 1\nclass B(A): pass\ndef f(n): return B.Y", "2");
    gives(
        "//- src/p/a.py\nimport p.q.b\nfrom . import X\nfrom .q import b as c\n\
         def f(n):\n  from p.q.b import twice\n  return X, p.q.b.X, c.X, twice(n)\n\
         //- src/p/__init__.py\nfrom .q.b import *\n//- src/p/q/b.py\nX = 3\ndef twice(n): return 2 * n",
        "[3, 3, 3, 14]",
    );
    gives(
        "import enum\nclass E(enum.IntEnum):\n  A = 6\n  B = enum.auto()\n  C = 7\ndef f(n): return E.C, n == E.B",
        "[B, true]",
    );
    gives(
        "from collections import namedtuple\nRow = namedtuple('Row', 'low name')\nROWS = [Row(9, 'a'), Row(name='b', low=5)]\n\
           def f(n):\n  for low, name in ROWS:\n    if n >= low: return name",
        "\"b\"",
    );
}

#[test]
fn a_star_import_takes_only_what_is_exported() {
    for (name, module) in [("_X", "_X = 1"), ("X", "__all__ = ['Y']\nX = Y = 1")] {
        gives(
            &format!("//- a.py\nfrom b import *\ndef f(n): return {name}\n//- b.py\n{module}"),
            "?",
        );
    }
}

#[test]
fn what_may_change_is_no_constant() {
    for header in [
        "X = 1\nX = 2",
        "X = 1\nX += 1",
        "if DEBUG:\n  X = 1",
        "X = 1\ndef g():\n  global X\n  X = 2",
        "X = [1]\ndef g(): X.append(2)",
        "X = {1: [2]}\nX[1][0] = 3",
        "X = [1]\nY = X",
        "X = [1]\nfill(X)",
        "X = []",
        "X = Y\nY = X",
        "from a import X",
        "class A:\n  X = 1\n  def g(self): self.X = 2\nX = A.X",
    ] {
        gives(&format!("{header}\ndef f(n): return X"), "?");
    }
}

#[test]
fn equal_containers_change_apart() {
    let code =
        "def f(xs):\n  a, b = [], []\n  fill(a, b)\n  if len(a) < len(b): return 1\n  return 2";
    check(&format!("//- a.py\n{code}"), &[]);
}

#[test]
fn a_built_in_can_be_hidden() {
    gives("def abs(n): return 0\ndef f(n): return abs(n)", "0");
    gives("from elsewhere import min\ndef f(n): return min(n, 1)", "?");
    gives("def f(n):\n  len = n\n  return len('ab')", "?");
}

#[test]
fn two_classes_do_not_share_a_private_field() {
    let base = "class A:\n  def __init__(s): s.__x = 1\n  def g(s): return s.__x\n";
    let child = |name| format!("class B(A):\n  def set(s): s.{name} = 2\n");
    let call = "def f(n):\n  b = B()\n  b.set()\n  return b.g()";
    gives(&format!("{base}{}{call}", child("__y")), "1");
    gives(&format!("{base}{}{call}", child("__x")), "?");
}

#[test]
fn only_a_dictionary_has_get() {
    let code = |of| format!("def g(d): return d.get('k', 3)\ndef f(n): return g({of})");
    gives(&code("{}"), "3");
    gives(&code("[]"), "?");
}

#[test]
fn operators_bind_as_in_python() {
    gives("def f(n):\n  (x := 1 if n < 0 else 2)\n  return x", "2");
    gives("def f(n): return 1 ^ n & 2", "3");
}

#[test]
fn a_match_on_a_constant_takes_its_first_case() {
    gives("def f(n):\n  match 1:\n    case 1: return 1\n    case k if n: return 2", "1");
}

#[test]
fn the_wording_of_an_error_need_not_be_known() {
    gives("def f(n):\n  raise TypeError(f'{type(n).__name__} {OTHER!r}')", "raises TypeError");
    gives("def f(n):\n  raise TypeError('bad ' + n)", "?");
}

#[test]
fn lists_grow() {
    gives("def f(n):\n  a = [1]\n  a.append(n)\n  a.extend(range(2))\n  return a", "[1, 7, 0, 1]");
}

#[test]
fn handlers_know_what_an_error_derives_from() {
    let attempt =
        "def f(n):\n  try:\n    raise Low(n)\n  except (OSError, LookupError) as e:\n    return 1";
    gives(&format!("class Low(KeyError): pass\n{attempt}"), "1");
    gives(
        "import contextlib\ndef f(n):\n  with contextlib.suppress(ZeroDivisionError):\n    n //= 0\n  return n",
        "7",
    );
    gives("import sys\ndef f(n):\n  sys.exit(n)", "raises SystemExit");
}

#[test]
fn annotations_give_types_and_bounds() {
    declares("", "t.Optional[list[int]]", "optional<list<int>>");
    declares("", "'int | float'", "number");
    declares("Age = t.NewType('Age', int)\nAges = dict[str, Age]", "Ages", "map<string, int>");
    declares("", "t.Literal['a', 'b']", "string where item == \"a\" or item == \"b\"");
    declares("from annotated_types import Ge", "t.Annotated[int, Ge(1)]", "int where item >= 1");
    declares(
        "from pydantic import BaseModel, Field\nclass M(BaseModel):\n  a: int = Field(0, le=9)",
        "M",
        "record(a: int) where item.a <= 9",
    );
}

#[test]
fn constructors_say_what_they_accept() {
    let check = "    if self.a < 0: raise ValueError";
    declares(
        &format!(
            "from dataclasses import dataclass\n@dataclass\nclass P:\n  a: int\n  def __post_init__(self):\n{check}"
        ),
        "P",
        "record(a: int) where not (item.a < 0)",
    );
    declares(
        &format!(
            "class A:\n  def __init__(self, a):\n    self.a = a\n{check}\nclass B(A):\n  def __init__(self, b: int): super().__init__(b)"
        ),
        "B",
        "record(a: int) where not (item.a < 0)",
    );
}

#[test]
fn a_class_can_be_made_although_its_constructor_calls_unknown_code() {
    let is_made = |params: &str| {
        let code =
            format!("class A:\n  def __init__(self, {params}): load(self, a)\ndef f(x: A): pass");
        let ty =
            with_file(&code, |sources, file| last_function(sources, file).params[0].ty.clone());
        matches!(ty, Type::Record(of) if of.build != Build::Impossible)
    };
    assert_eq!((is_made("a=1"), is_made("a")), (true, true));
}

#[test]
fn pytest_tables_are_read() {
    calls("def test(fixture):\n  assert f(1, LIMIT) == f(fixture)", "1,9; ?");
    calls(
        "ROWS = [(1, 2), pytest.param(3, 4, marks=[pytest.mark.xfail]), pytest.param(5, 6, id='x')]\n\
         @pytest.mark.parametrize('a, b', ROWS)\ndef test(a, b): f(a + b)",
        "3; 11; 7 skipped",
    );
    calls(
        "@pytest.mark.parametrize(['a'], [(1,), (2,)])\nclass TestF:\n  \
         @pytest.mark.parametrize(argnames='b', argvalues=range(2))\n  def test(self, a, b): f(a, b)",
        "1,0; 1,1; 2,0; 2,1",
    );
    calls("@pytest.mark.parametrize('box', [Box(1)])\ndef test(box): box.f(2)", "Box{size: 1},2");
    calls("pytestmark = pytest.mark.skip\ndef test(): pytest.raises(E, f, 1)", "1 skipped");
    calls("def test():\n  f(1)\n  pytest.skip()\n  f(2)", "1; 2 skipped");
}

#[test]
fn unittest_cases_are_read() {
    calls(
        "class T(unittest.TestCase):\n  def setUp(self): self.box = Box(3)\n  \
         def check(self, n): self.assertTrue(f(n))\n  \
         def test(self):\n    for n in (1, 2):\n      with self.subTest(n): self.box.f(n)\n    \
         self.assertRaises(E, f, 4)\n    self.assertRaises(E, lambda: f(5))\n    self.check(6)",
        "Box{size: 3},1; Box{size: 3},2; 4; 5; 6",
    );
}
