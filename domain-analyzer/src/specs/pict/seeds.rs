//! A seed file: rows as PICT prints them, in which any cell may be empty.

use itertools::Itertools;

use super::PictSyntax;
use crate::model::choices::{Choice, Model, Picks};

/// The rows, and what was left out of them.
pub fn seed_rows(syntax: PictSyntax, model: &Model, text: &str) -> (Vec<Picks>, Vec<String>) {
    let mut warnings = Vec::new();
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let factor = |name: &str| {
        let factor = syntax.find(model, name.trim());
        warnings
            .extend(factor.is_none().then(|| format!("line 1: there is no parameter `{name}`")));
        factor
    };
    let header = lines.next().into_iter().flat_map(|line| line.split('\t'));
    let factors = header.map(factor).collect_vec();
    let mut rows = Vec::new();
    for (number, line) in (2..).zip(lines) {
        let mut row = vec![None; model.factors.len()];
        for (factor, cell) in std::iter::zip(&factors, line.split('\t')) {
            let Some(at) = factor.filter(|_| !cell.trim().is_empty()) else { continue };
            let (factor, key) = (&model.factors[at], syntax.key(cell.trim()));
            let is_named = |choice: &Choice| {
                let mut names = choice.names.iter().flat_map(|it| [it, syntax.bare(choice, it)]);
                names.any(|name| syntax.key(name) == key)
            };
            let exact = factor.choices.iter().position(|it| it.name() == cell.trim());
            row[at] = exact.or_else(|| factor.choices.iter().position(is_named));
            if row[at].is_none() && !factor.is_result {
                warnings.push(format!("line {number}: `{}` has no value `{cell}`", factor.name));
            }
        }
        rows.extend(row.iter().any(Option::is_some).then_some(row));
    }
    (rows.into_iter().unique().collect(), warnings)
}
