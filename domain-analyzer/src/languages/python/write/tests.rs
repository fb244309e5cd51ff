use super::super::Python;
use crate::files::{Cache, Sources};
use crate::fixture::Fixture;
use crate::languages::{Language, SourceFile, TestRequest};
use crate::model::*;

const PRICE: &str = "def price(age):\n    return 5\n";

fn returns(age: i64, value: Value) -> Case {
    case(age, Expected::Returns(value, Origin::Spec))
}

fn case(age: i64, expected: Expected) -> Case {
    Case { name: format!("age {age}"), inputs: vec![Value::int(age)], expected, covers: Vec::new() }
}

/// Adds cases for the first function of a file, and gives the test file's name and its text.
fn insert(project: &str, source: &str, cases: Vec<Case>) -> Result<(String, String), String> {
    let (files, cache) = (Fixture::new(project), Cache::default());
    let sources = Sources::new(&files, &cache);
    let file = SourceFile::open(&sources, &Fixture::path(source)).unwrap();
    let function = file.lower(&sources, &file.functions()[0]).unwrap();
    let suites =
        [Suite { function, topic: "boundaries".into(), cases, failure: None, set_up: None }];
    let request = TestRequest {
        sources: &sources,
        suites: &suites,
        runner: None,
        folder: None,
        tested_in: Vec::new(),
    };
    let edit = Python.insert_tests(&request)?.remove(0);
    assert!(edit.edits.iter().all(|it| it.span.start == it.span.end));
    Ok((crate::files::relative(&Fixture::path(""), &edit.path), edit.after()))
}

/// The test file for `source` among other files, and its text up to the first new test.
#[track_caller]
fn check(source: &str, others: &str, file: &str, header: &str) {
    let project = format!("//- {source}\n{PRICE}{others}");
    let (name, text) = insert(&project, source, vec![returns(1, Value::int(5))]).unwrap();
    let start = text.split("\n\n@pytest.mark.parametrize(\n").next().unwrap();
    assert_eq!((&*name, start), (file, header));
}

#[test]
fn a_first_test_goes_where_its_import_works() {
    check("fare.py", "", "test_fare.py", "import pytest\n\nfrom fare import price\n");
    check(
        "src/bus/fare.py",
        "//- src/bus/__init__.py\n",
        "tests/test_fare.py",
        "import sys\nfrom pathlib import Path\n\nimport pytest\n\n\
         sys.path.insert(0, str(Path(__file__).resolve().parent.parent / \"src\"))\n\n\
         from bus.fare import price\n",
    );
    check(
        "src/fare.py",
        "//- pytest.ini\n[pytest]\npythonpath = src\ntestpaths =\n  checks\n",
        "checks/test_fare.py",
        "import pytest\n\nfrom fare import price\n",
    );
    check(
        "bus-fare.py",
        "",
        "test_bus_fare.py",
        "import importlib\n\nimport pytest\n\nmodule_bus_fare = importlib.import_module(\"bus-fare\")\n",
    );
}

#[test]
fn a_new_file_follows_the_other_tests() {
    check(
        "bus/rules/fare.py",
        "//- tests/rules/zone_test.py\nfrom bus.rules import zone\n//- tests/all_test.py\nimport bus\n",
        "tests/rules/fare_test.py",
        "import pytest\n\nfrom bus.rules.fare import price\n",
    );
    check(
        "bus/fare.py",
        "//- bus/__init__.py\n//- bus/zone.py\n//- bus/test_zone.py\n",
        "bus/test_fare.py",
        "import pytest\n\nfrom bus.fare import price\n",
    );
    check(
        "bus/fare.py",
        "//- conftest.py\n//- bus/__init__.py\n//- tests/train/test_fare.py\nimport train\n",
        "tests/test_bus_fare.py",
        "import pytest\n\nfrom bus.fare import price\n",
    );
}

#[test]
fn only_missing_imports_are_added_and_hide_nothing() {
    for (before, after) in [
        ("import pytest\nimport fare as f\n", "import pytest\nimport fare as f\n"),
        (
            "\"\"\"Fares.\"\"\"\nimport os  # why\n",
            "\"\"\"Fares.\"\"\"\nimport os  # why\n\nimport pytest\n\nfrom fare import price\n",
        ),
        (
            "# Licence\n\nfrom fare import price as p",
            "# Licence\n\nimport pytest\n\nfrom fare import price as p\n",
        ),
        (
            "import pytest\nprice = 1\n",
            "import pytest\n\nfrom fare import price as fare_price\nprice = 1\n",
        ),
        ("# Soon\n", "# Soon\n\nimport pytest\n\nfrom fare import price\n"),
    ] {
        check("fare.py", &format!("//- test_fare.py\n{before}"), "test_fare.py", after);
    }
}

fn mixed() -> Vec<Case> {
    vec![
        case(-1, Expected::Raises("TooYoung".into(), Origin::CurrentBehaviour)),
        returns(0, Value::Float(0.5)),
        returns(1, Value::text("a \"b\"\n")),
        case(2, Expected::todo("it lies in a gap;\nsay what it gives")),
    ]
}

const SOURCE: &str =
    "//- fare.py\nclass TooYoung(Exception): pass\nasync def price(request): pass\n";

#[test]
fn pytest_tests_go_before_the_main_block() {
    let tests = "//- test_fare.py\nimport fare\n\n\n# Run\nif __name__ == '__main__':\n  pass\n";
    let (_, text) = insert(&[SOURCE, tests].concat(), "fare.py", mixed()).unwrap();
    insta::assert_snapshot!(text);
}

#[test]
fn a_unittest_file_gets_a_test_case() {
    let tests =
        "//- test_fare.py\nfrom unittest import TestCase\n\n\nclass Old(TestCase):\n    pass\n";
    let (_, text) = insert(&[SOURCE, tests].concat(), "fare.py", mixed()).unwrap();
    insta::assert_snapshot!(text);
}

#[test]
fn a_broken_test_file_is_left_alone() {
    let project = [SOURCE, "//- test_fare.py\nimport fare\ndef test(:\n  pass\n"].concat();
    let error = insert(&project, "fare.py", mixed()).unwrap_err();
    assert_eq!(error, "test_fare.py has a syntax error on line 2; mend it, then try again");
}
