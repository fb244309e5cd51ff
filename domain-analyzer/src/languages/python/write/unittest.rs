//! A suite as a `TestCase`, with a method each for results, errors and to-dos.

use itertools::Itertools;

use super::literals::quoted;
use super::table::{Check, Row, Table};
use super::{CURRENT_BEHAVIOUR, Imports, wrapped};
use crate::languages::unused_name;

/// `taken` is the text whose words the class may not be named after.
pub fn class(table: &Table, imports: &mut Imports, taken: &str) -> String {
    let unittest = imports.module("unittest");
    let rows =
        |wanted: fn(&Check) -> bool| table.rows.iter().filter(|it| wanted(&it.check)).collect_vec();
    let equals = |view, rows: &[&Row]| {
        let has_floats =
            rows.iter().any(|it| matches!(it.check, Check::Returns { is_float: true, .. }));
        let (steps, actual) = table.actual(view, "\t\t\t\t");
        let assertion = if has_floats { "assertAlmostEqual" } else { "assertEqual" };
        format!("{steps}\t\t\t\tself.{assertion}({actual}, expected)\n")
    };
    let raises = format!("\t\t\t\twith self.assertRaises(error):\n\t\t\t\t\t{}\n", table.call);
    let skip = format!("\t@{unittest}.skip(\"replace each ... as the comment above it says\")\n");
    let (mut methods, mut to_do) = (Vec::new(), None);
    for (at, (view, rows)) in table.by_view().into_iter().enumerate() {
        let (body, number) =
            (equals(view, &rows), if at == 0 { String::new() } else { format!("_{}", at + 1) });
        let (open, known): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|it| matches!(it.check, Check::Todo(_)));
        to_do.get_or_insert_with(|| {
            (open, format!("{skip}\tdef test_to_do"), "expected", body.clone())
        });
        methods.push((known, format!("\tdef test_results{number}"), "expected", body));
    }
    methods.push((
        rows(|it| matches!(it, Check::Raises(_))),
        "\tdef test_errors".into(),
        "error",
        raises,
    ));
    methods.extend(to_do);
    let method = |(rows, head, last, body): &(Vec<&Row>, String, &str, String)| {
        let columns = table.columns.iter().map(String::as_str).chain([*last]).join(", ");
        let cases = rows.iter().map(|row| case(row)).join("");
        format!(
            "{head}(self):\n\t\tcases = [\n{cases}\t\t]\n\
             \t\tfor case, {columns} in cases:\n\t\t\twith self.subTest(case):\n{body}"
        )
    };
    let note =
        table.rows.iter().any(|row| row.is_recorded).then(|| format!("{CURRENT_BEHAVIOUR}\n"));
    let words = ["test", &table.function, &table.topic].into_iter().flat_map(|it| it.split('_'));
    let name = unused_name(taken, &words.map(capitalized).join(""), "");
    let methods = methods.iter().filter(|(rows, ..)| !rows.is_empty()).map(method).join("\n");
    let skip = table.set_up.iter().map(|it| format!("@{unittest}.skip({})\n", quoted(it))).join("");
    format!("{}{skip}class {name}({unittest}.TestCase):\n{methods}", note.unwrap_or_default())
}

fn case(row: &Row) -> String {
    let comment = match &row.check {
        Check::Todo(reason) => format!("\t\t\t# {}\n", reason.replace(char::is_control, " ")),
        _ => String::new(),
    };
    comment + &wrapped(3, "(", &[vec![quoted(&row.name)], row.values()].concat(), "),")
}

fn capitalized(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
