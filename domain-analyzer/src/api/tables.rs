//! Exports a subject's tables, and evaluates them.

use itertools::Itertools;

use super::document::Content;
use super::{Analyzer, Change, Document, Error};
use crate::model::*;
use crate::specs::given::{self, Evaluation, Given};
use crate::specs::{self, FORMATS, Format};
use crate::study::listed;
use crate::suite::stated;

impl Analyzer {
    /// The names that [`Document::export`] takes.
    pub fn exports() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().filter(|it| it.takes_exports()).map(|it| it.name())
    }
}

fn format_named(name: &str) -> Result<&'static dyn Format, Error> {
    specs::format_named(name).ok_or(Error(format!("there is no format `{name}`")))
}

impl Document<'_> {
    /// A file that holds the tables of these subjects, as if it were saved beside this one.
    pub fn export(&self, subjects: &[usize], format: &str) -> Result<String, Error> {
        let mut tabled = Vec::new();
        for at in subjects {
            let study = self.study(*at)?;
            if study.subject.has_broken_parts() {
                return Err(Error(format!(
                    "`{}` has syntax errors, which `fencepost check` lists",
                    study.subject.name
                )));
            }
            let tables = study.exported_tables();
            tabled.push(if study.flow.is_some() {
                super::spec_draft::draft(&study, &tables, &self.path)
            } else {
                Subject { tables, ..Subject::clone(&study.subject) }
            });
        }
        tabled.retain(|it| !it.tables.is_empty());
        if tabled.is_empty() {
            return Err(Error("there is no decision table. A function has one if its parameters decide among at most 64 paths".into()));
        }
        format_named(format)?
            .write_tables(&tabled)
            .map_err(|why| Error(format!("this cannot be written as {format}: {why}")))
    }

    /// The formats that a subject's table can go to, where the selection is on its first line.
    pub(super) fn export_formats(&self, subject: &Subject, selection: Span) -> Vec<&'static str> {
        let Content::Spec(own, _) = &self.content else { return Vec::new() };
        let is_on_table = subject.tables.iter().any(|it| it.span.touches(selection));
        Analyzer::exports().filter(|it| is_on_table && *it != own.name()).collect()
    }

    /// Into a new file beside this one.
    pub(super) fn export_beside(&self, subject: usize, format: &str) -> Result<Change, Error> {
        let (stem, ending) = (
            self.path.file_stem().unwrap_or_default().to_string_lossy(),
            format_named(format)?.extensions()[0],
        );
        let names = (1..).map(|at| {
            if at == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{at}.{ending}") }
        });
        let name = names
            .into_iter()
            .find(|it| !self.sources.exists(&self.path.with_file_name(it)))
            .unwrap_or_default();
        let edit = FileEdit::create(
            self.path.with_file_name(&name).into(),
            self.export(&[subject], format)?,
        );
        Ok(Change {
            edits: vec![edit],
            message: format!("Wrote the table to {name}"),
            ..Change::default()
        })
    }

    /// What the decision of this name, or else each one, gives. An input that is not given is null.
    pub fn evaluate(&self, name: Option<&str>, given: Given) -> Result<Evaluation, Error> {
        let Content::Spec(format, _) = &self.content else {
            return Err(Error("only specs and tables are evaluated, since no code is run".into()));
        };
        if let Some(evaluation) = format.evaluate(&self.sources, &self.path, name, given) {
            return Ok(evaluation);
        }
        let mut evaluation = Evaluation { results: Vec::new(), asked: Vec::new() };
        for at in self.select(name)? {
            let study = self.study(at)?;
            let subject = &study.subject;
            let values =
                subject.inputs.iter().map(|it| given::value(given, &it.name, &it.ty)).collect_vec();
            let missing = std::iter::zip(&subject.inputs, &values).filter(|(input, value)| {
                value.is_none() && !matches!(input.ty, Type::Optional(..))
            });
            let missing = listed(missing.map(|it| format!("`{}`", it.0.name)));
            let fault = |why: &str| Err(Error(format!("`{}` {why}", subject.name)));
            evaluation.asked.extend(
                std::iter::zip(&subject.inputs, &values)
                    .map(|(it, value)| (it.name.to_string(), value.is_some())),
            );
            let values = values.into_iter().map(|it| it.unwrap_or(Value::Null)).collect_vec();
            let claims = study.claims();
            let result = match stated(&claims, &values) {
                _ if subject.has_broken_parts() => {
                    return fault("has syntax errors, which `fencepost check` lists");
                }
                _ if !missing.is_empty() => return fault(&format!("needs a value for {missing}")),
                _ if !study.solver.admits(&values) => return fault("rules these inputs out"),
                Some(Expected::Returns(value, _)) => value,
                Some(Expected::Raises(error, _)) => {
                    Expr::record([("raises".into(), Expr::constant(Value::Text(error)))]).eval(&[])
                }
                _ if claims.iter().all(|it| it.region.holds(&values) == Some(false)) => Value::Null,
                _ => Value::Unknown,
            };
            evaluation.results.push((subject.name.clone(), result));
        }
        Ok(evaluation)
    }
}
