//! The text models of NIST's ACTS: sections of parameters, relations, constraints and tests.

mod constraints;

use itertools::Itertools;

use super::scan::{Draft, Piece, Scanned, fault, unknown};
use super::{Format, Reading};
use crate::model::choices::{Choice, Factor, Group, Model, Picks, Rule};
use crate::model::{FilePath, Role, Span};

const SECTIONS: [&str; 5] = ["System", "Parameter", "Relation", "Constraint", "Test Set"];

pub struct Acts;

impl Format for Acts {
    fn name(&self) -> &'static str {
        "acts"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["acts"]
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut draft = Draft::default();
        let [_, parameters, relations, rules, tests] = sections(text, &mut draft);
        for line in parameters {
            let factor = draft.note(parameter(line, &draft.model));
            draft.model.factors.extend(factor);
        }
        if draft.model.factors.is_empty() && draft.is_whole() {
            draft.note::<()>(fault(Span::at(0), "A model needs a `[Parameter]` section"));
        }
        for line in relations {
            let group = draft.note(relation(line, &draft.model));
            draft.model.plan.groups.extend(group);
        }
        for line in rules {
            let condition = draft.note(constraints::read(line, &draft.model));
            draft.model.rules.extend(condition.map(|it| Rule { condition: it, span: line.span() }));
        }
        draft.model.seeds = draft.note(test_set(&tests, &draft.model)).unwrap_or_default();
        draft.into_reading(path, text)
    }
}

/// The lines of each of the [`SECTIONS`].
fn sections<'a>(text: &'a str, draft: &mut Draft) -> [Vec<Piece<'a>>; 5] {
    let (mut sections, mut present) = (<[Vec<Piece>; 5]>::default(), None);
    for line in Piece::lines(text, "--") {
        if let Some(name) = line.between("[", "]").map(Piece::trim) {
            let known = SECTIONS.iter().position(|it| it.eq_ignore_ascii_case(name.text));
            let known = known.map_or_else(|| unknown(name, "section", SECTIONS.into_iter()), Ok);
            present = draft.note(known).or(Some(0));
        } else if let Some(section) = present {
            sections[section].push(line);
        } else {
            draft.note::<()>(fault(line.span(), "Expected a section, such as `[Parameter]`"));
            present = Some(0);
        }
    }
    sections
}

/// `name (int) : 1, 2, 3 ; -1`, with the invalid values after the semicolon.
fn parameter(line: Piece, model: &Model) -> Scanned<Factor> {
    let Some((head, values)) = line.cut(':').filter(|it| !it.0.text.is_empty()) else {
        return fault(line.span(), "Expected a parameter, as in `size (int) : 1, 2`");
    };
    let (name, ty) = head.cut('(').unwrap_or((head, head.to(0)));
    let ty_name = ty.text.trim_end_matches(')').trim().to_ascii_lowercase();
    if !["", "enum", "boolean", "bool", "int", "number"].contains(&ty_name.as_str()) {
        return fault(ty.span(), "Expected the type `enum`, `int` or `boolean`");
    }
    if model.factors.iter().any(|it| it.name == name.text) {
        return fault(name.span(), format!("The parameter `{}` is defined twice", name.text));
    }
    let (valid, invalid) = values.cut(';').unwrap_or((values, values.to(0)));
    let mut choices = Vec::new();
    for (values, role) in [(valid, Role::Valid), (invalid, Role::Invalid)] {
        for value in values.items(',').filter(|value| !value.text.is_empty()) {
            let expected = match ty_name.as_str() {
                "int" if value.text.parse::<i64>().is_err() => Some("a whole number"),
                "boolean" if constraints::truth(value.text).is_none() => Some("`true` or `false`"),
                _ => None,
            };
            if let Some(expected) = expected.filter(|_| role == Role::Valid) {
                return fault(value.span(), format!("Expected {expected}"));
            }
            choices.push(Choice { role, ..Choice::valid(value.text, value.span()) });
        }
    }
    if choices.iter().all(|choice| choice.role != Role::Valid) {
        return fault(name.span(), format!("`{}` needs a valid value", name.text));
    }
    Ok(Factor { name: name.text.into(), span: name.span(), choices, ..Factor::default() })
}

/// `R1 : (a, b, c, 3)`
fn relation(line: Piece, model: &Model) -> Scanned<Group> {
    let list = line.cut(':').map_or(line, |it| it.1).between("(", ")");
    let mut names = list.into_iter().flat_map(|list| list.items(',')).collect_vec();
    let strength = names.pop().and_then(|last| last.text.parse().ok());
    let factors: Vec<usize> = names.iter().map(|name| factor(*name, model)).try_collect()?;
    let factors = factors.into_iter().unique().collect_vec();
    if !strength.is_some_and(|it| (1..=factors.len()).contains(&it)) {
        let message = "Expected parameters and a strength up to their number: `R1 : (a, b, c, 3)`";
        return fault(line.span(), message);
    }
    Ok(Group { factors, strength, is_nested: false })
}

/// A line of names, then the rows, in which `*` is any value.
fn test_set(lines: &[Piece], model: &Model) -> Scanned<Vec<Picks>> {
    let Some((header, rows)) = lines.split_first() else { return Ok(Vec::new()) };
    let factors: Vec<usize> = header.items(',').map(|name| factor(name, model)).try_collect()?;
    let row = |line: &Piece| {
        let mut row = vec![None; model.factors.len()];
        for (&at, cell) in std::iter::zip(&factors, line.items(',')).filter(|it| it.1.text != "*") {
            let names = model.factors[at].choices.iter().map(Choice::name);
            let exact = names.clone().position(|name| name == cell.text);
            let found = exact.or(names.clone().position(|it| it.eq_ignore_ascii_case(cell.text)));
            row[at] = Some(found.map_or_else(|| unknown(cell, "value", names), Ok)?);
        }
        Ok(row)
    };
    rows.iter().map(row).collect()
}

fn factor(name: Piece, model: &Model) -> Scanned<usize> {
    let names = model.factors.iter().map(|it| it.name.as_str());
    let found = names.clone().position(|it| it == name.text);
    found.map_or_else(|| unknown(name, "parameter", names), Ok)
}
