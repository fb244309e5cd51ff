//! `unreachable` in a model of choices: a value that no row can have, or rules that allow no row.

use itertools::Itertools;

use crate::model::choices::Model;
use crate::model::{Code, FilePath, Finding, Severity, Span};
use crate::suite::covering::{Conflict, conflicts};

pub fn check(model: &Model, path: &FilePath) -> Vec<Finding> {
    let conflicts = conflicts(model).unwrap_or_default();
    let is_excluded = |cell| conflicts.iter().any(|it| it.choice == Some(cell));
    let finding = |conflict: &Conflict| {
        let spans = conflict.rules.iter().map(|rule| model.rules[*rule].span).collect_vec();
        let (finding, blame) = match conflict.choice {
            Some((at, choice)) => {
                let (factor, choice) = (&model.factors[at], &model.factors[at].choices[choice]);
                // The two branches of a choice in TSL have one place and one name.
                let mut twins = factor
                    .choices
                    .iter()
                    .positions(|it| (it.span, &it.names) == (choice.span, &choice.names));
                if choice.names.is_empty() || !twins.all(|twin| is_excluded((at, twin))) {
                    return None;
                }
                let (name, value) = (&factor.name, choice.name());
                let message =
                    format!("No row can have {name} = {value}: the constraints exclude it");
                (Finding::new(Code::Unreachable, choice.span, message), "This helps to exclude it")
            }
            None => (contradiction(&spans), "This is part of the contradiction"),
        };
        let others = spans.iter().filter(|span| **span != finding.span).collect_vec();
        Some(others.into_iter().fold(finding, |it, span| it.related(path, *span, blame)))
    };
    conflicts.iter().filter_map(finding).collect()
}

fn contradiction(rules: &[Span]) -> Finding {
    let message = match rules.len() {
        ..=1 => "No row satisfies this constraint".into(),
        2 => "No row satisfies both this constraint and another".into(),
        count => format!("No row satisfies this constraint together with {} others", count - 1),
    };
    let span = rules.last().copied().unwrap_or_default();
    Finding { severity: Severity::Error, ..Finding::new(Code::Unreachable, span, message) }
}
