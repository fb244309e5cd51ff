//! A table of cases as a parameterized test.

use itertools::Itertools;

use super::rows::{Cell, Table};
use super::texts::string;
use super::{INDENT, Imports};
use crate::languages::unused_name;

const WIDTH: usize = 100;
const PROVIDERS: &str = "org.junit.jupiter.params.provider";
const CURRENT_BEHAVIOUR: &str =
    "\t// Expected values record what the code does now. Check that they are right.\n";

pub fn test(
    table: &Table,
    set_up: Option<&str>,
    name: &str,
    is_noted: bool,
    taken: &str,
    imports: &mut Imports,
) -> String {
    let form = &table.form;
    let name = unused_name(taken, &format!("{name}{}", form.suffix), "");
    let throws = table.throws.map_or(String::new(), |it| format!(" throws {it}"));
    let mut code = String::from(if is_noted { CURRENT_BEHAVIOUR } else { "" });
    let todo = form.todo.as_ref().map(|reason| format!("To do: {reason}"));
    if let Some(reason) = todo.as_deref().or(set_up) {
        let disabled = imports.library("org.junit.jupiter.api.Disabled");
        code += &format!("\t@{disabled}({})\n", string(reason));
    }
    let closing = if form.has_closeable { ", autoCloseArguments = false" } else { "" };
    code += &format!(
        "\t@{}(name = \"{{0}}\"{closing})\n",
        imports.library("org.junit.jupiter.params.ParameterizedTest")
    );
    let factory = match csv_lines(&table.rows) {
        Some(lines) => {
            let source = imports.library(&format!("{PROVIDERS}.CsvSource"));
            code += &format!("\t@{source}(delimiter = '|', value = {{\n{lines}\t}})\n");
            String::new()
        }
        None => {
            let name = unused_name(taken, &format!("{name}Rows"), "");
            code += &format!(
                "\t@{}({})\n",
                imports.library(&format!("{PROVIDERS}.MethodSource")),
                string(&name)
            );
            factory(table, &name, &throws, imports)
        }
    };
    let mut header = format!("void {name}({}){throws} {{", form.columns.join(", "));
    if INDENT.len() + header.len() > WIDTH {
        header = format!("void {name}(\n\t\t\t{}){throws} {{", form.columns.join(",\n\t\t\t"));
    }
    let body: String = form.statements.iter().map(|it| format!("\t\t{it}\n")).collect();
    format!("{code}\t{header}\n{body}\t}}\n{factory}")
}

/// With the columns in line. `None` if a cell needs code.
fn csv_lines(rows: &[Vec<Cell>]) -> Option<String> {
    let escaped = |cell: &Cell| {
        Some(string(cell.csv.as_ref()?).strip_prefix('"')?.strip_suffix('"')?.to_owned())
    };
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(escaped).collect()).collect::<Option<_>>()?;
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(String::len).max().unwrap_or(0)
    };
    let widths = (0..rows.first()?.len()).map(width).collect_vec();
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).join(" | ");
        format!("\t\t\"{}\",\n", cells.trim_end())
    };
    Some(rows.iter().map(line).collect())
}

fn factory(table: &Table, name: &str, throws: &str, imports: &mut Imports) -> String {
    let class = format!("{PROVIDERS}.Arguments");
    let (stream, item) = (imports.library("java.util.stream.Stream"), imports.library(&class));
    let row = |row: &Vec<Cell>| {
        let cells = row.iter().map(|it| it.code.as_str()).collect_vec();
        let line = format!("{item}.of({})", cells.join(", "));
        match 3 * INDENT.len() + line.len() < WIDTH {
            true => format!("\t\t\t{line}"),
            false => format!("\t\t\t{item}.of(\n\t\t\t\t{})", cells.join(",\n\t\t\t\t")),
        }
    };
    let rows = table.rows.iter().map(row).join(",\n");
    format!(
        "\n\tstatic {stream}<{item}> {name}(){throws} {{\n\t\treturn {stream}.of(\n{rows});\n\t}}\n"
    )
}
