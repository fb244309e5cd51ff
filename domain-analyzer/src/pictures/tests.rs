use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::Pictures;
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
    assert!(text.lines().all(|line| line.width() <= 72), "{text}");
    assert!(
        (2001..2020).flat_map(dates).all(|it| text.split_whitespace().contains(&&*it)),
        "{text}"
    );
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
