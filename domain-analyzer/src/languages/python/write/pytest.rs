//! A suite as a parametrized test, and a second one for the cases that raise.

use itertools::Itertools;

use super::literals::quoted;
use super::table::{Check, Row, Table};
use super::{CURRENT_BEHAVIOUR, Imports, wrapped};
use crate::languages::unused_name;

/// `taken` is the text whose words no test may be named after.
pub fn tests(table: &Table, imports: &mut Imports, taken: &str) -> String {
    let (pytest, call) = (imports.module("pytest"), &table.call);
    let raising = table.rows.iter().filter(|row| matches!(row.check, Check::Raises(_))).collect();
    let name = format!("test_{}_{}", table.function, table.topic);
    let comparing = table.by_view().into_iter().enumerate().map(|(at, (view, rows))| {
        let (steps, actual) = table.actual(view, "\t");
        let name = if at == 0 { name.clone() } else { format!("{name}_part{}", at + 1) };
        (rows, name, "expected", format!("{steps}\tassert {actual} == expected\n"))
    });
    let raises = format!("\twith {pytest}.raises(error):\n\t\t{call}\n");
    let tests = comparing.chain([(raising, format!("{name}_raise"), "error", raises)]);
    let test = |(rows, name, last, body): (Vec<&Row>, String, &str, String)| {
        let columns = [&table.columns[..], &[last.to_owned()]].concat();
        let names = columns.iter().map(|it| quoted(it)).collect_vec();
        let note = rows.iter().any(|row| row.is_recorded).then(|| format!("{CURRENT_BEHAVIOUR}\n"));
        [
            note.unwrap_or_default(),
            table
                .set_up
                .iter()
                .map(|it| format!("@{pytest}.mark.skip(reason={})\n", quoted(it)))
                .collect(),
            format!("@{pytest}.mark.parametrize(\n"),
            if let [only] = &names[..] {
                format!("\t{only},\n")
            } else {
                wrapped(1, "(", &names, "),")
            },
            format!("\t[\n{}\t],\n)\n", rows.iter().map(|row| param(&pytest, row)).join("")),
            wrapped(0, &format!("def {}(", unused_name(taken, &name, "_")), &columns, "):"),
            body,
        ]
        .concat()
    };
    tests.filter(|(rows, ..)| !rows.is_empty()).map(test).join("\n\n")
}

fn param(pytest: &str, row: &Row) -> String {
    let mut items = row.values();
    items.push(format!("id={}", quoted(&row.name)));
    if let Check::Todo(reason) = &row.check {
        items.push(format!("marks={pytest}.mark.skip(reason={})", quoted(reason)));
    }
    wrapped(2, &format!("{pytest}.param("), &items, "),")
}
