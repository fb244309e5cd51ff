//! The `combine` statements: one for the whole spec, and any number for groups of inputs.

use itertools::Itertools;

use super::Lowering;
use crate::model::choices::{Criterion, Group, Plan};
use crate::specs::fence::ast::{Combine, Node, Word};
use crate::specs::fence::problems::excerpt;

impl Lowering<'_> {
    pub(super) fn plan(&mut self) -> Option<Plan> {
        let combines = &self.spec.combines;
        let (whole, groups): (Vec<_>, Vec<_>) =
            combines.iter().partition(|it| it.inputs.is_empty());
        for repeated in whole.iter().skip(1) {
            self.problems.report::<()>(repeated.span, "A spec has one `combine` without `of`");
        }
        let criterion = whole.first().map(|it| it.criterion).unwrap_or_default();
        let groups = groups.into_iter().map(|it| self.group(it)).collect_vec();
        self.subject.incomplete |= whole.len() > 1 || groups.iter().any(Option::is_none);
        let groups = groups.into_iter().flatten().collect();
        let written = &self.spec.weights;
        let weights = written
            .iter()
            .filter_map(|(node, it)| Some((self.condition(node)?, *it)))
            .collect_vec();
        self.subject.incomplete |= weights.len() < written.len();
        (!combines.is_empty() || !written.is_empty()).then_some(Plan { criterion, groups, weights })
    }

    fn group(&mut self, combine: &Combine) -> Option<Group> {
        let strength = match combine.criterion {
            Criterion::Strength(strength) => strength,
            Criterion::All => usize::MAX,
            Criterion::Base => {
                return self
                    .problems
                    .report(combine.span, "`base` is for the whole spec, without `of`");
            }
        };
        let inputs: Option<Vec<_>> = combine.inputs.iter().map(|it| self.combined(it)).collect();
        let factors = inputs?.into_iter().unique().collect();
        Some(Group { factors, strength: Some(strength), is_nested: false })
    }

    fn combined(&mut self, name: &Word) -> Option<usize> {
        let input = self.value(&Node::name(name.clone()), None)?.expr.as_input();
        input.or_else(|| {
            self.problems.report(name.span, format!("{} is no input", excerpt(&name.name)))
        })
    }
}
