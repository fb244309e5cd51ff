//! Writes down what a function does now as a spec, for the user to correct.

use itertools::Itertools;

use super::{Change, Document, Error};
use crate::checks::flaws;
use crate::files::relative;
use crate::languages::Layout;
use crate::model::*;
use crate::specs::format_of;
use crate::study::Study;

impl Document<'_> {
    /// It goes into the spec file beside the source, which is created if need be.
    pub(super) fn spec_draft(&self, study: &Study) -> Result<Change, Error> {
        let path: FilePath = self.path.with_extension("fence").into();
        let format = format_of(&path).ok_or(Error("no format can hold a spec".into()))?;
        let full = draft(study, study.tables(), &path);
        // An outcome that a spec cannot express is left open.
        let mut plain = full.clone();
        for rule in plain.tables.iter_mut().flat_map(|table| &mut table.rules) {
            if matches!(&rule.outcome, Outcome::Returns(values) if values.iter().any(|it| it.value().is_none_or(Value::is_compound)))
            {
                rule.outcome = Outcome::Open;
            }
        }
        let without_table = Subject { tables: Vec::new(), ..full.clone() };
        let text = format
            .write(&full)
            .or_else(|_| format.write(&plain))
            .or_else(|_| format.write(&without_table));
        let text = text.map_err(|why| {
            Error(format!("no spec can be written for `{}`: {why}", study.subject.name))
        })?;
        let edit = match self.sources.read(&path) {
            Some(before) => {
                let edits = vec![Layout::of(&before, "  ").append(&before, 1, &text)];
                FileEdit { path: path.clone(), before: Some(before), edits }
            }
            None => FileEdit::create(path.clone(), text),
        };
        let message = format!(
            "Wrote a spec of `{}` to {}",
            study.subject.name,
            relative(&self.sources.root(&path), &path)
        );
        Ok(Change { edits: vec![edit], message, ..Change::default() })
    }
}

pub(super) fn draft(study: &Study, tables: &[Table], path: &FilePath) -> Subject {
    let function = &study.subject;
    let name = function.name.rsplit('.').next().unwrap_or_default().to_owned();
    let mut spec = Subject::new(name, path.clone(), Span::default(), Span::default());
    spec.binding = Some(Binding {
        path: function.path.clone(),
        function: function.name.clone(),
        span: Span::default(),
    });
    let is_stated =
        |at: &usize| function.inputs[*at].settable && is_expressible(&function.inputs[*at].ty);
    let kept: Vec<usize> = (0..study.arity()).filter(is_stated).collect();
    // `None` for what reads an input that the spec does not have.
    let moved = |expr: &Expr| {
        let place = |input: usize| kept.iter().position(|it| *it == input);
        let is_stated = expr.inputs().into_iter().all(|input| place(input).is_some());
        is_stated.then(|| {
            expr.rewrite(&mut |part| {
                part.as_input()
                    .and_then(|it| Some(Expr::input(place(it)?, function.inputs[it].name.clone())))
            })
        })
    };
    let input = |at: &usize| Input {
        domain: function.inputs[*at].domain.as_ref().and_then(moved),
        ..function.inputs[*at].clone()
    };
    spec.inputs = kept.iter().map(input).collect();
    for partition in study.partitions().iter().filter(|it| it.classes.len() > 1) {
        let Some(input) = partition.input.and_then(|input| kept.iter().position(|it| *it == input))
        else {
            continue;
        };
        let class = |class: &Class| {
            Some(Class {
                name: class_name(&class.text),
                test: moved(&class.test)?,
                ..class.clone()
            })
        };
        let classes: Option<Vec<Class>> = partition.classes.iter().map(class).collect();
        let is_useful = |it: &Vec<Class>| {
            spec.inputs[input].ty.present().is_numeric()
                && it.iter().map(|it| &it.name).all_unique()
        };
        spec.partitions.extend(classes.filter(is_useful).map(|classes| Partition {
            input: Some(input),
            classes,
            ..partition.clone()
        }));
    }
    // What the function does in a gap or an overlap must not become the rule.
    let flawed: Vec<Expr> = flaws(study).into_iter().filter_map(|flaw| flaw.region).collect();
    spec.tables.extend(tables.iter().filter(|table| !table.incomplete).filter_map(|table| {
        let mut table = table.clone();
        for rule in &mut table.rules {
            if flawed.iter().any(|region| study.solver.witness(&rule.test().and(region)).is_some())
            {
                rule.outcome = Outcome::Open;
            }
        }
        for column in &mut table.columns {
            column.term = moved(&column.term)?;
        }
        for cell in table.rules.iter_mut().flat_map(|it| &mut it.cells) {
            *cell = Cell::new(cell.span, cell.text(), moved(cell.test())?);
        }
        for rule in &mut table.rules {
            if let Outcome::Returns(values) = &rule.outcome {
                rule.outcome = values
                    .iter()
                    .map(moved)
                    .collect::<Option<_>>()
                    .map_or(Outcome::Open, Outcome::Returns);
            }
        }
        Some(table)
    }));
    spec
}

fn is_expressible(ty: &Type) -> bool {
    match ty.present() {
        Type::Any | Type::Opaque | Type::Map(..) => false,
        Type::List(_, item) => is_expressible(item),
        Type::Record(record) => {
            !record.fields.is_empty()
                && record.build != Build::Impossible
                && record.fields.iter().all(|it| is_expressible(&it.ty))
        }
        _ => true,
    }
}

/// `from_13_to_64` for `[13..64]`.
fn class_name(test: &str) -> String {
    let words = [
        ("..", " to "),
        ("<=", "up to"),
        (">=", "from"),
        ("<", "below"),
        (">", "above"),
        ("[", "from "),
        ("(", "above "),
        ("-", "minus "),
    ];
    let spelled =
        words.iter().fold(test.to_owned(), |text, (symbol, word)| text.replace(symbol, word));
    let name =
        spelled.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).join("_");
    if name.contains(|it: char| it.is_alphabetic()) && name != "null" {
        name
    } else {
        format!("just_{name}")
    }
}
