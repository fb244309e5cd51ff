//! A subject as the text of a spec.

mod expressions;
mod machine;

use std::path::Path;

use itertools::Itertools;

pub use self::expressions::Printer;
pub use self::machine::{arrow_line, machine_lines, machine_text};
use super::ast::{POLICIES, RESERVED};
use super::literals::write_text;
use super::{Analysis, editing, lexer};
use crate::files::relative;
use crate::model::*;
use crate::specs::lines::is_line_end;

/// The error says what the language cannot express.
pub type Written = Result<String, String>;

pub fn spec(subject: &Subject) -> Written {
    let printer = Printer { inputs: &subject.inputs };
    let mut head = format!("spec {}", name(&subject.name));
    if let Some(binding) = &subject.binding {
        let file = relative(subject.path.parent().unwrap_or(Path::new("")), &binding.path);
        let function = binding.function.split('.').map(label).join(".");
        head += &format!(" for {}::{function}", write_text(&file));
    }
    let mut partitions = subject.partitions.iter().collect_vec();
    let mut inputs = Vec::new();
    for (at, input) in subject.inputs.iter().enumerate() {
        let own = partitions.iter().position(|it| it.input == Some(at) && *it.name == *input.name);
        inputs.push(declaration(subject, at, own.map(|it| partitions.remove(it)))?);
    }
    let requires = subject
        .constraints
        .iter()
        .map(|it| Ok(format!("require {}", printer.expression(&it.test)?)));
    let mut paragraphs =
        vec![inputs.join("\n"), requires.collect::<Result<Vec<_>, String>>()?.join("\n")];
    for partition in partitions {
        let of = partition.input.map(|at| format!(" of {}", name(&subject.inputs[at].name)));
        let classes = classes(subject, partition)?;
        paragraphs.push(format!(
            "partition {}{} {classes}",
            name(&partition.name),
            of.unwrap_or_default()
        ));
    }
    for it in &subject.tables {
        paragraphs.push(table(subject, &it.in_plain_order())?);
    }
    let body = paragraphs.iter().filter(|paragraph| !paragraph.is_empty()).join("\n\n");
    let text = editing::format(&format!("{head} {{\n{body}\n}}\n"));
    // Code may compare what a spec may not, and reading is what knows.
    match Analysis::of(&text).reading.findings.first() {
        Some(finding) => Err(finding.message.clone()),
        None => Ok(text),
    }
}

fn declaration(subject: &Subject, at: usize, partition: Option<&Partition>) -> Written {
    let input = &subject.inputs[at];
    let ty = ty(&input.ty).ok_or_else(|| format!("a spec has no type for `{}`", input.name))?;
    let keyword = if input.is_environment { "environment" } else { "input" };
    let mut text = format!("{keyword} {}: {ty}", name(&input.name));
    let mut after = String::new();
    if let Some(domain) = &input.domain {
        let printer = Printer { inputs: &subject.inputs };
        let mut null = vec![Value::Unknown; subject.inputs.len()];
        null[at] = Value::Null;
        // `in` never rules out null.
        match matches!(input.ty, Type::Optional(..)) && domain.holds(&null) != Some(true) {
            true => after = format!("\nrequire {}", printer.expression(domain)?),
            false => text += &format!(" in {}", printer.test(domain, Some(&subject.term(at)))?),
        }
    }
    if let Some(partition) = partition {
        text += &format!(" {}", classes(subject, partition)?);
    }
    Ok(text + &after)
}

fn ty(of: &Type) -> Option<String> {
    Some(match of {
        Type::Any | Type::Opaque | Type::Char | Type::Map(..) => return None,
        Type::Number => "int".to_owned(),
        Type::Enum(of) => format!("enum({})", of.members.iter().map(|it| name(&it.0)).join(", ")),
        Type::List(_, item) => format!("list<{}>", ty(item)?),
        Type::Optional(inner, _) => format!("{}?", ty(inner)?),
        Type::Record(of) => {
            // A field that is left out is missed only if a test reads it.
            let field = |it: &Field| Some(format!("{}: {}", label(&it.name), ty(&it.ty)?));
            let fields = of.fields.iter().filter_map(field).join(", ");
            (!fields.is_empty()).then(|| format!("record({fields})"))?
        }
        plain => plain.to_string(),
    })
}

fn classes(subject: &Subject, partition: &Partition) -> Written {
    let printer = Printer { inputs: &subject.inputs };
    let term = partition.input.map(|at| subject.term(at));
    let mut text = String::from("{\n");
    for class in &partition.classes {
        let role = match class.role {
            Role::Valid if class.name == "invalid" => "valid ",
            Role::Valid => "",
            Role::Invalid => "invalid ",
            Role::Single => "single ",
        };
        let test = if class.otherwise {
            "otherwise".to_owned()
        } else {
            printer.test(&class.test, term.as_ref())?
        };
        let outcome = match &class.outcome {
            Some(raises @ Outcome::Raises(_)) => {
                format!(" {}", outputs(&printer, raises, 1).concat())
            }
            Some(outcome) => format!(" -> {}", outputs(&printer, outcome, 1).concat()),
            None => String::new(),
        };
        text += &format!("{role}{}: {test}{outcome}\n", label(&class.name));
    }
    Ok(text + "}")
}

fn table(subject: &Subject, table: &Table) -> Written {
    let printer = Printer { inputs: &subject.inputs };
    let terms = table.columns.iter().map(|column| printer.expression(&column.term));
    let names = table.outputs.iter().map(|output| Ok(format!("-> {}", label(output))));
    let mut rows = vec![terms.chain(names).collect::<Result<Vec<_>, _>>()?];
    for rule in &table.rules {
        let tests = rule.cells.iter().map(|cell| cell.test());
        rows.push(row(subject, table, tests, &rule.outcome)?);
    }
    let policy = POLICIES.iter().find(|(_, policy)| *policy == table.policy).map_or("", |it| it.0);
    let rows = rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).join("");
    Ok(format!("table {policy} {{\n{rows}}}"))
}

/// The cells of a rule. A test that is a class of its column goes by the class's name.
pub fn row<'a>(
    subject: &Subject,
    table: &Table,
    tests: impl Iterator<Item = &'a Expr>,
    outcome: &Outcome,
) -> Result<Vec<String>, String> {
    let printer = Printer { inputs: &subject.inputs };
    let classes = || subject.partitions.iter().flat_map(|partition| &partition.classes);
    let cells = tests.zip(&table.columns).map(|(test, column)| {
        let own = subject
            .partitions
            .iter()
            .filter(|it| it.input.is_some() && it.input == column.term.as_input());
        let class = own.flat_map(|partition| &partition.classes).find(|class| class.test == *test);
        match class.filter(|class| classes().filter(|it| it.name == class.name).count() == 1) {
            Some(class) => Ok(name(&class.name)),
            None => printer.test(test, Some(&column.term)),
        }
    });
    cells.chain(outputs(&printer, outcome, table.outputs.len()).into_iter().map(Ok)).collect()
}

/// What a spec cannot compute is left open, for its author to fill in.
fn outputs(printer: &Printer, outcome: &Outcome, count: usize) -> Vec<String> {
    let cell = |at: usize| match outcome {
        Outcome::Returns(values) => values.get(at).and_then(|value| printer.output(value)),
        Outcome::Raises(error) if at == 0 => {
            let is_path = error.split("::").flat_map(|it| it.split('.')).all(lexer::is_word);
            Some(format!("raises {}", if is_path { error.to_string() } else { write_text(error) }))
        }
        Outcome::Raises(_) => Some("-".to_owned()),
        Outcome::Open => None,
    };
    (0..count).map(|at| cell(at).unwrap_or_else(|| "?".to_owned())).collect()
}

/// A name as an expression can use it.
pub fn name(name: &str) -> String {
    const CONTEXTUAL: &[&str] = &[
        "True",
        "False",
        "AND",
        "OR",
        "NOT",
        "raises",
        "between",
        "contains",
        "starts_with",
        "ends_with",
    ];
    match RESERVED.contains(&name) || CONTEXTUAL.contains(&name) {
        true => format!("`{name}`"),
        false => label(name),
    }
}

/// A name where no keyword can stand.
pub fn label(name: &str) -> String {
    match lexer::is_word(name) {
        true => name.to_owned(),
        false => format!("`{}`", name.replace('`', "'").replace(is_line_end, " ")),
    }
}
