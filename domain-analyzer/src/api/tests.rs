//! The main job, as an editor drives it.

use crate::fixture::{Fixture, cases};
use crate::model::{Expected, Span};

const TRIAGE: &str = "//- clinic.py
def triage(pulse: int, child: bool):
    if pulse < 0:
        raise ValueError(pulse)
    if pulse $0< 100:
        return 'normal'
    return 'watch' if child else 'fast'
//- test_clinic.py
from clinic import triage
def test_triage():
    assert triage(0, True) == 'normal'
";

/// Performs the action of this title at the cursor, and gives its message.
fn choose(project: &mut Fixture, title: &str) -> String {
    let document = project.document();
    let offers = document.offers(Span::at(project.cursor));
    let offer = offers.iter().find(|offer| offer.title == title).unwrap();
    let change = document.perform(&offer.action).unwrap();
    drop(document);
    project.apply(&change.edits);
    change.message
}

fn lens(project: &Fixture) -> String {
    project.document().lenses().remove(0).title
}

#[test]
fn one_action_tests_the_missing_edges_and_a_second_adds_nothing() {
    let mut project = Fixture::new(TRIAGE);
    assert_eq!(lens(&project), "1 of 4 edges tested");
    assert!(project.document().offers(Span::at(project.cursor))[0].preferred);
    let message = choose(&mut project, "Insert the missing boundary tests");
    assert_eq!(message, "Added 3 cases to test_clinic.py");
    assert_eq!((lens(&project), project.findings()), ("4 of 4 edges tested".into(), vec![]));
    for title in ["Insert decision-table tests", "Insert equivalence-class tests"] {
        choose(&mut project, title);
        assert!(choose(&mut project, title).starts_with("Nothing to add"));
    }
}

#[test]
fn a_spec_written_from_a_function_agrees_with_it_until_it_changes() {
    let mut project = Fixture::new(TRIAGE);
    choose(&mut project, "Write a spec from this function");
    let mismatches = |project: &Fixture| {
        project.findings().into_iter().filter(|it| !it.starts_with("missing")).collect::<Vec<_>>()
    };
    assert_eq!(mismatches(&project), [""; 0], "{}", project.text("clinic.fence"));
    project.write("clinic.py", &project.text("clinic.py").replace("< 100", "<= 100"));
    assert_eq!(
        mismatches(&project)[0],
        "spec-mismatch at `pulse <= 100`: pulse = 100, child = true"
    );
}

#[test]
fn a_quick_fix_closes_a_gap() {
    let spec = "//- a.fence\nspec a {\n  input $0n: int {\n    low: < 5\n    high: > 5\n  }\n}\n";
    for title in ["Add a class for n = 5", "Widen low to <= 5"] {
        let mut project = Fixture::new(spec);
        choose(&mut project, title);
        assert_eq!(project.findings(), [""; 0], "{}", project.text("a.fence"));
    }
}

#[test]
fn a_broken_statement_leaves_the_findings_of_whole_ones() {
    let spec = |line: &str| {
        Fixture::new(&format!(
            "//- a.fence\nspec a {{\n{line}\ninput n: int {{\nlow: <= 5\nhigh: >= 5\n}}\n}}"
        ))
        .findings()
        .len()
    };
    assert_eq!((spec("input m:"), spec("tabel of")), (2, 2));
    // The missing requirement might rule the overlap out.
    assert_eq!(spec("require n !="), 1);
}

#[test]
fn a_hover_says_what_is_left_open() {
    let project = Fixture::new("//- a.py\ndef $0f(n):\n    return 1 if roll() > n else 2\n");
    let (_, preview) = project.document().hover(project.cursor).unwrap();
    assert!(preview.to_text().contains("A test cannot set roll()"), "{}", preview.to_text());
}

#[test]
fn a_function_whose_edges_are_all_opaque_still_gets_a_case_that_runs() {
    let code = "def f(names: list[str]):\n    for name in names:\n        if age(name) > 9:\n            return 1\n    return 0\n";
    let project = Fixture::new(&format!("//- a.py\n{code}"));
    let cases = project.document().generate(0, &Default::default()).unwrap().cases;
    let runnable = cases.iter().filter(|it| !matches!(it.expected, Expected::Todo(_)));
    assert_eq!(runnable.map(|it| it.inputs[0].to_string()).collect::<Vec<_>>(), ["[]"]);
}

#[test]
fn the_default_suite_holds_the_input_on_which_code_and_spec_disagree() {
    let spec = "spec s for \"a.py\"::f {\ninput n: int in [1..100] {\nall: - -> 5\n}\n}";
    let project = Fixture::new(&format!(
        "//- a.fence\n{spec}\n//- a.py\ndef f(n): return 0 if n == 77 else 5"
    ));
    let cases = project.document().generate(0, &Default::default()).unwrap().cases;
    assert_eq!(
        cases.iter().map(|it| it.inputs[0].to_string()).collect::<Vec<_>>(),
        ["1", "100", "77"]
    );
}

#[test]
fn a_drafted_spec_leaves_a_gap_open() {
    let code =
        "def $0f(n: int):\n  if 0 <= n < 9: return 1\n  if 9 < n <= 20: return 2\n  return 3\n";
    let mut project = Fixture::new(&format!("//- a.py\n{code}"));
    choose(&mut project, "Write a spec from this function");
    assert!(project.text("a.fence").contains("| ?") && !project.text("a.fence").contains("| 3"));
}

#[test]
fn rust_tests_are_read_back_whatever_their_patterns_and_names() {
    let tuple = "pub struct P(u8);\npub fn $0f(v: u8) -> P { if v > 9 { P(9) } else { P(v) } }";
    for code in [tuple, "pub fn $0expected(n: u8) -> bool { n > 1 }"] {
        let mut project =
            Fixture::new(&format!("//- src/lib.rs\n{code}\n//- Cargo.toml\n[package]"));
        assert!(choose(&mut project, "Insert boundary tests").starts_with("Added 2 cases"));
        assert!(choose(&mut project, "Insert boundary tests").starts_with("Nothing"), "{code}");
    }
}

#[test]
fn a_test_file_that_parametrizes_every_test_is_left_alone() {
    let project = Fixture::new(&format!("{TRIAGE}pytestmark = pytest.mark.parametrize('n', [1])"));
    let document = project.document();
    let cases = document.generate(0, &Default::default()).unwrap();
    assert!(document.insertion(&[cases], None).unwrap_err().0.contains("parametrizes all"));
}

#[test]
fn kept_findings_move_with_their_function_and_follow_its_helpers() {
    let code = |limit: &str| {
        let helper = format!("def small(n):\n  return n < {limit}\n");
        let caller = "def f(n: int):\n  if small(n): return 1\n  if n < 3: return 2\n  return 3\n";
        format!("{helper}{caller}def g(n):\n  return n < 0 and n > 9\n")
    };
    let (dead, guard) = ("unreachable at `n < 3`", "unreachable at `n < 0 and n > 9`");
    let mut fixture = Fixture::new(&format!("//- a.py\n{}", code("1")));
    assert_eq!(fixture.findings(), [guard]);
    fixture.write("a.py", &code("100"));
    assert_eq!(fixture.findings(), [dead, guard]);
    fixture.write("a.py", &code("2"));
    assert_eq!(fixture.findings(), [guard]);
}

const LOW_AND_HIGH: &str = "input n: int {\nlow: < 5 -> 1\nhigh: >= 5 -> 2\n}";

fn mismatches(project: &str) -> usize {
    Fixture::new(project).findings().iter().filter(|it| it.starts_with("spec-mismatch")).count()
}

#[test]
fn a_spec_describes_no_namesake_of_its_function() {
    let method = "class Cart:\n  def f(self, n: int): return 7 if n < 9 else 8\ndef f(n: int): return 1 if n < 5 else 2";
    let overload = "class A {\nstatic int f(int n, int m) { return n < m ? 7 : 8; }\nstatic int f(int n) { return n < 5 ? 1 : 2; }\n}";
    for (file, code) in [("a.py", method), ("A.java", overload)] {
        let spec = format!("//- a.fence\nspec a for \"{file}\"::f {{\n{LOW_AND_HIGH}\n}}\n");
        let code = format!("//- {file}\n{code}\n");
        for project in [format!("{spec}{code}"), format!("{code}{spec}")] {
            assert_eq!(mismatches(&project), 0, "{project}");
            assert_eq!(
                mismatches(&project.replace("? 1", "? 3").replace("return 1", "return 3")),
                1
            );
        }
    }
}

#[test]
fn names_that_differ_by_a_sign_or_their_case_stay_apart() {
    let of = |inputs: &str, code: &str| {
        mismatches(&format!("//- a.fence\nspec f for \"a.py\" {{\n{inputs}\n}}\n//- a.py\n{code}"))
    };
    let signs = "from enum import Enum\nclass S(Enum):\n  UP = 1\n  DOWN = -1\ndef f(n: int) -> S: return S.DOWN if n < 5 else S.UP";
    assert_eq!(of("input n: int {\nlow: < 5 -> -1\nhigh: >= 5 -> 1\n}", signs), 0);
    let cases = "def f(N: int, n: int): return 1 if n < 5 else 2";
    assert_eq!(of(&format!("input N: int\n{LOW_AND_HIGH}"), cases), 0);
}

#[test]
fn records_with_other_fields_are_other_results() {
    let code = "//- a.js\nexport function f(n) { return n > 5 ? { a: 1 } : { b: 1 } }";
    assert!(!cases(code, "mutation").is_empty());
}

#[test]
fn a_lens_follows_its_function_and_its_tests() {
    let mut project = Fixture::new(TRIAGE);
    assert_eq!(lens(&project), "1 of 4 edges tested");
    project.write(
        "test_clinic.py",
        &format!("{}    triage(99, True)\n", project.text("test_clinic.py")),
    );
    assert_eq!(lens(&project), "2 of 4 edges tested");
    project.write("clinic.py", &project.text("clinic.py").replace("100", "200"));
    assert_eq!(lens(&project), "1 of 4 edges tested");
}

#[test]
fn a_test_that_a_constant_settles_has_no_combinations() {
    let code =
        "//- a.js\nconst on = true\nexport function f(n) { if (on || n > 3) return n > 9 ? 1 : 2 }";
    assert_eq!(cases(code, "multiple-condition").split("; ").count(), 2);
}
