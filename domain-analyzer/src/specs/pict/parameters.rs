//! A line that defines a parameter or a sub-model.

use itertools::Itertools;

use super::{PictSyntax, number};
use crate::model::Role;
use crate::model::choices::{Choice, Factor, Group, Model};
use crate::specs::scan::{Piece, Scanned, fault, unknown};

/// `<Other>` can double a parameter's values on every line.
const MAX_VALUES: usize = 100_000;

impl PictSyntax {
    /// `Name @ 3: a | alias, ~negative, heavy (10), <Other>`
    pub(super) fn parameter(self, line: Piece, model: &Model) -> Scanned<Factor> {
        let Some(end) = line.text.find(':').or_else(|| line.text.find(self.value_separator)) else {
            return fault(line.span(), "Expected a parameter and its values, as in `Size: 1, 2`");
        };
        let values = line.from(end + line.text[end..].chars().next().map_or(0, char::len_utf8));
        let head = line.to(end).trim();
        let ordered = head.cut('@').and_then(|(name, order)| Some((name, number(order.text)?)));
        let name = ordered.map_or(head, |it| it.0);
        if self.find(model, name.text).is_some() {
            return fault(name.span(), format!("The parameter `{}` is defined twice", name.text));
        }
        let mut choices = Vec::new();
        for value in values.items(self.value_separator) {
            match value.between("<", ">").and_then(|other| self.find(model, other.text)) {
                Some(other) => {
                    let reused = model.factors[other].choices.iter().cloned();
                    choices.extend(reused.map(|it| Choice { span: value.span(), ..it }));
                }
                None => choices.push(self.choice(value)),
            }
            if choices.len() > MAX_VALUES {
                return fault(name.span(), format!("A parameter has up to {MAX_VALUES} values"));
            }
        }
        if choices.iter().all(|choice| choice.role == Role::Invalid) {
            return fault(
                name.span(),
                format!("`{}` needs a value that is not negative", name.text),
            );
        }
        Ok(Factor {
            name: name.text.into(),
            span: name.span(),
            choices,
            strength: ordered.map(|it| it.1 as usize).filter(|order| *order > 0),
            is_result: name.text.starts_with('$'),
        })
    }

    fn choice(self, value: Piece) -> Choice {
        let weighted = value.text.strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let weighted = weighted.and_then(|(names, weight)| Some((names, number(weight)? as u32)));
        let (names, weight) = weighted.filter(|it| it.1 > 0).unwrap_or((value.text, 1));
        let positive = names.strip_prefix(self.negative_prefix);
        let prefix = positive.map(|_| self.negative_prefix.to_string()).unwrap_or_default();
        let names = positive.unwrap_or(names).split(self.alias_separator);
        Choice {
            names: names.map(|name| format!("{prefix}{}", name.trim())).collect(),
            span: value.span(),
            role: if positive.is_some() { Role::Invalid } else { Role::Valid },
            weight,
        }
    }

    /// One of a choice's names, without the prefix of a negative value.
    pub(super) fn bare<'a>(self, choice: &Choice, name: &'a str) -> &'a str {
        let bare = name.strip_prefix(self.negative_prefix);
        bare.filter(|_| choice.role == Role::Invalid).unwrap_or(name)
    }

    /// `{ A, B, C } @ 2`
    pub(super) fn sub_model(self, line: Piece, model: &Model) -> Scanned<Group> {
        let parts = line.after("{").and_then(|rest| rest.cut('}'));
        let Some((names, order)) = parts.filter(|(names, _)| !names.text.is_empty()) else {
            let message = "Expected a sub-model, as in `{ A, B } @ 2`. Parameters come before them";
            return fault(line.span(), message);
        };
        let factors = |separator: char| -> Scanned<Vec<usize>> {
            let known = || model.factors.iter().map(|it| it.name.as_str());
            let factor = |name: Piece| {
                self.find(model, name.text).map_or_else(|| unknown(name, "parameter", known()), Ok)
            };
            names.items(separator).map(factor).collect()
        };
        let factors = factors(',').or_else(|_| factors(self.value_separator))?;
        let factors = factors.into_iter().unique().collect_vec();
        let strength = order.after("@").and_then(|it| number(it.text)).map(|it| it as usize);
        if !order.text.is_empty() && !strength.is_some_and(|it| (1..=factors.len()).contains(&it)) {
            let message = format!("Expected `@` and an order from 1 to {}", factors.len());
            return fault(order.span(), message);
        }
        Ok(Group { factors, strength, is_nested: true })
    }
}
