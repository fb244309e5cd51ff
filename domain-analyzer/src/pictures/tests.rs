use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::map::Spot;
use super::{Picture, Pictures};
use crate::fixture::Fixture;

fn pictures(project: &str) -> Pictures {
    let fixture = Fixture::new(project);
    fixture.document().pictures_at(fixture.cursor).map(|(_, it)| it).unwrap_or_default()
}

fn drawn(project: &str) -> String {
    pictures(project).to_text().iter().map(|(title, text)| format!("{title}\n{text}")).join("\n\n")
}

fn spec(body: &str) -> String {
    format!("//- a.fence\nspec $0a {{\n{body}\n}}\n")
}

const SLIVER: &str = "//- a.py
def $0f(n: float):
    if 18.5 <= n <= 24.9:
        return 'normal'
    elif 25 <= n <= 29.9:
        return 'over'
    return 'other'
";

#[test]
fn a_function_shows_its_results_its_gap_and_its_tested_edges() {
    let tests = "//- test_a.py\nfrom a import f\ndef test_f():\n    assert f(25) and f(18.4)\n";
    insta::assert_snapshot!(drawn(&format!("{SLIVER}{tests}")));
}

#[test]
fn a_table_is_a_map() {
    let shipping = include_str!("../../../examples/shipping.fence").replace("spec ", "spec $0");
    insta::assert_snapshot!(drawn(&format!("//- a.fence\n{shipping}")));
}

#[test]
fn a_limit_on_two_inputs_is_a_diagonal_and_the_third_is_named() {
    let body = "input a, b, c: int in [1..5]\npartition p {\nlow: a + b < c\nhigh: a + b > c\n}";
    insta::assert_snapshot!(drawn(&spec(body)));
}

#[test]
fn only_what_is_reported_is_marked() {
    let table = |policy: &str| {
        spec(&format!(
            "input n: int\ntable {policy} {{\n| n | -> x |\n| <= 5 | 1 |\n| >= 5 | 1 |\n}}"
        ))
    };
    assert!(drawn(&table("unique")).contains("overlap"));
    assert!(drawn(SLIVER).contains("gap"));
    let turned_off = format!("{SLIVER}//- fencepost.toml\n[severity]\ngap = \"off\"\n");
    for text in [table("any"), table("first"), turned_off].map(|it| drawn(&it)) {
        assert!(text.contains('━') && !text.contains("gap") && !text.contains("overlap"), "{text}");
    }
}

#[test]
fn many_classes_of_dates_keep_within_the_width_and_keep_their_labels() {
    let dates = |year: u32| [format!("{year}-01-01"), format!("{year}-12-31")];
    let classes =
        (2001..2020).map(|it| format!("year_{it}: [{}]", dates(it).join(".."))).join("\n");
    let text = drawn(&spec(&format!("input day: date {{\n{classes}\n}}")));
    assert!(text.lines().all(|line| line.width() <= 62), "{text}");
    assert!(
        (2001..2020).flat_map(dates).all(|it| text.split_whitespace().contains(&&*it)),
        "{text}"
    );
}

const CORNER: &str = "//- a.py
def $0f(x: int, y: int):
    if x < 0 or y < 0:
        raise ValueError()
    if x < 10 and y < 10:
        return 1
    return 2
";

fn with_calls(source: &str, calls: &str) -> String {
    format!("{source}//- test_a.py\nfrom a import f\ndef test_f():\n    assert {calls}\n")
}

#[test]
fn a_bound_that_belongs_for_some_inputs_only_is_half_filled() {
    let text = drawn(CORNER);
    assert!(text.lines().any(|row| row.starts_with("raises") && row.contains("━◐╌")), "{text}");
    assert!(pictures(CORNER).to_html(&|_| None).contains("a4 4"));
}

#[test]
fn a_test_lies_on_its_edge_or_inside_its_cell() {
    let pictures = pictures(&with_calls(CORNER, "f(0, 9) and f(5, 5) and f(10, 4)"));
    let Some(Picture::Map(map)) = pictures.0.first() else { panic!("no map") };
    let tests = map.cells.iter().flatten().flat_map(|cell| &cell.tests);
    assert_eq!(
        tests.map(|it| (&*it.label, it.x, it.y)).collect_vec(),
        [
            ("x = 0, y = 9", Spot::LowEdge, Spot::HighEdge),
            ("x = 5, y = 5", Spot::Inside, Spot::Inside),
            ("x = 10, y = 4", Spot::LowEdge, Spot::Inside),
        ]
    );
}

#[test]
fn every_result_has_a_row_and_a_value_can_be_partly_tested() {
    let source = "//- a.py
def $0f(w: int, z: int):
    if w <= 5 and z < 3:
        return 'A'
    if w > 5 and z >= 3:
        return 'B'
    return 'C'
";
    let text = drawn(&with_calls(source, "f(5, 0)"));
    assert_eq!(text.lines().filter(|row| row.starts_with("\"C\"")).count(), 2, "{text}");
    assert!(text.contains("± partly tested"), "{text}");
}

#[test]
fn the_key_explains_edges_and_names_that_are_cut_short() {
    let name = "a_name_that_is_far_too_long_for_a_row";
    let text = drawn(&spec(&format!("input n: int {{\n{name}_1: < 5\n{name}_2: >= 5\n}}")));
    let wanted = ["▲ edge".into(), format!("A {name}_1"), format!("B {name}_2")];
    assert!(wanted.iter().all(|it| text.contains(it)), "{text}");
    assert_eq!(text.matches("B a_name").count(), 2, "{text}");
}

#[test]
fn users_text_stays_text() {
    let project = "//- a.py\ndef $0f(n):\n    return '<b>\\n```' if n < 5 else 'x'\n";
    let html = pictures(project).to_html(&|_| None);
    assert!(html.contains("&lt;b&gt;") && !html.contains("<b>\\n"), "{html}");
    let fixture = Fixture::new(project);
    let hover = fixture.document().hover(fixture.cursor).unwrap().1.to_markdown();
    assert_eq!(
        hover.lines().filter(|it| it.starts_with("```")).collect_vec(),
        ["````text", "````"]
    );
}
