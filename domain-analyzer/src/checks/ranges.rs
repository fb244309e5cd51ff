//! The arms of a ladder as ranges of one number, for the checks that compare them.

use itertools::Itertools;

use super::{MAX_NAME, plain_name};
use crate::logic::{Bound, Cut, Intervals, ValueSet};
use crate::model::{Cmp, Edit, Expr, Fix, Num, Repair, Span, Type, Value};
use crate::program::{Decision, Flow, Ladder, Source};
use crate::study::{Study, conditions, in_words};

/// The arms of a ladder that test one term and are otherwise alike.
pub struct Ranges<'a> {
    pub term: Expr,
    pub ty: Type,
    /// What these arms ask besides.
    pub context: Expr,
    pub arms: Vec<Range<'a>>,
}

pub struct Range<'a> {
    pub decision: &'a Decision,
    /// As it is written, whatever the type's step and limits are.
    pub set: Intervals,
}

impl<'a> Ranges<'a> {
    pub fn of(study: &Study, flow: &'a Flow, ladder: &Ladder) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        let decisions = ladder.arms.iter().map(|at| &flow.decisions[*at]);
        for decision in decisions
            .filter(|it| ladder.arms.len() > 1 && matches!(it.origin, Source::Own | Source::Row))
        {
            let test = study.untwinned(&decision.test);
            for term in conditions(&test)
                .into_iter()
                .filter_map(|it| study.as_set(it))
                .map(|it| it.0)
                .unique()
            {
                let ty = study.whole(study.ty(&term)).present().clone();
                let as_written =
                    |part: &Expr| ValueSet::of(part, &term, &Type::Float).map(|set| set.numbers);
                let (own, others): (Vec<&Expr>, Vec<&Expr>) =
                    test.conjuncts().iter().partition(|it| as_written(it).is_some());
                let set = own
                    .iter()
                    .filter_map(|it| as_written(it))
                    .fold(Intervals::all(), |a, b| a.intersect(&b));
                if own.is_empty() || !ty.is_numeric() || set.is_empty() {
                    continue;
                }
                let (context, range) =
                    (Expr::all(others.into_iter().cloned()), Range { decision, set });
                match groups.iter_mut().find(|it| it.term == term && it.context == context) {
                    Some(group) => group.arms.push(range),
                    None => groups.push(Self { term, ty, context, arms: vec![range] }),
                }
            }
        }
        groups.retain(|group| group.arms.len() > 1);
        groups
    }

    /// The intervals between the ranges, as they are written.
    pub fn holes(&self) -> impl Iterator<Item = Intervals> {
        let covered = self.arms.iter().fold(Intervals::default(), |all, arm| all.union(&arm.set));
        let holes = covered.complement().split().collect_vec();
        holes.into_iter().filter(|hole| hole.bounds().is_some() && !self.on_grid(hole).is_empty())
    }

    /// The holes that a later step of a ladder takes by accident, each with that step:
    /// 10, in `n < 10`, `n > 10 and n < 20`, `n < 30`.
    pub fn skipped(&self) -> impl Iterator<Item = (Intervals, &Range<'a>)> {
        (2..self.arms.len()).filter_map(|at| {
            let (step, closed, catcher) = (&self.arms[at - 2], &self.arms[at - 1], &self.arms[at]);
            let is_open = |arm: &Range| arm.is_range() && !arm.is_closed();
            let both = step.set.union(&closed.set);
            (is_open(step)
                && closed.is_closed()
                && is_open(catcher)
                && both.is_within(&catcher.set))
            .then_some(())?;
            let hole = both.complement().split().find(|it| it.bounds().is_some())?;
            let is_free = self.arms[..at].iter().all(|arm| arm.set.intersect(&hole).is_empty());
            (is_free && !self.on_grid(&hole).is_empty()).then_some((hole, catcher))
        })
    }

    pub fn on_grid(&self, set: &Intervals) -> Intervals {
        set.on_grid(self.ty.step().as_ref())
    }

    pub fn test(&self, set: &Intervals) -> Expr {
        self.test_of(&self.term, set)
    }

    fn test_of(&self, term: &Expr, set: &Intervals) -> Expr {
        ValueSet::from(set.clone()).to_test(term, &self.ty, &ValueSet::of_type(&self.ty))
    }

    /// Some values, for a message. A term that is hard to read goes by what the code calls it.
    pub fn in_words(
        &self,
        study: &Study,
        flow: &Flow,
        set: &Intervals,
        witness: &[Value],
    ) -> String {
        let test = self.test(set);
        let is_plain =
            plain_name(&self.term).is_some() && !study.example(witness, &test).is_empty();
        let Some(name) = self.written_term(study, flow).filter(|_| !is_plain) else {
            return super::for_inputs(study, &test, witness);
        };
        let words = in_words(&self.test_of(&Expr::input(0, name), set));
        match study.example(witness, &test) {
            example if example.is_empty() || example.len() > MAX_NAME => words,
            example => format!("{words}, as for {example}"),
        }
    }

    fn written_term<'t>(&self, study: &Study, flow: &'t Flow) -> Option<&'t str> {
        let is_in_an_arm = |span| self.arms.iter().any(|arm| arm.decision.span.contains(span));
        flow.conditions.iter().filter(|it| is_in_an_arm(it.span)).find_map(|condition| {
            let test = study.untwinned(&condition.test);
            (*test.as_comparison()?.0 == self.term).then_some(())?;
            let (whole, operator) = (condition.span, condition.operator?);
            let sides =
                [Span::new(whole.start, operator.start), Span::new(operator.end, whole.end)];
            let mut sides = sides.into_iter().map(|it| it.of(&flow.program.text).trim());
            sides.find(|it| it.starts_with(char::is_lowercase))
        })
    }

    /// How a message quotes two arms. Rows that have no place of their own go by their ranges.
    pub fn names(&self, flow: &Flow, arms: [&Range; 2]) -> [String; 2] {
        match arms[0].decision.span == arms[1].decision.span {
            true => arms.map(|arm| in_words(&self.test(&arm.set))),
            false => arms.map(|arm| flow.text(arm.decision.span)),
        }
    }

    /// How many ranges start right where another ends.
    pub fn joints(&self) -> usize {
        let ranges =
            self.arms.iter().filter(|arm| arm.is_range()).sorted_by_key(|arm| arm.ends().0);
        let meet = |(a, b): &(&Range, &Range)| {
            let between = a.set.union(&b.set).complement().split().collect_vec();
            between.iter().all(|hole| hole.bounds().is_none() || self.on_grid(hole).is_empty())
        };
        ranges.tuple_windows().filter(meet).count()
    }

    /// Swaps `<` and `<=` in the comparison of an arm with a number.
    pub fn toggle(
        &self,
        study: &Study,
        flow: &Flow,
        arm: &Range,
        limit: &Num,
        verb: &str,
    ) -> Option<Fix> {
        let condition =
            flow.conditions.iter().filter(|it| arm.decision.span.contains(it.span)).find(|it| {
                let bound = Bound::of(&study.untwinned(&it.test));
                bound.is_some_and(|bound| bound.term == self.term && bound.limit == *limit)
            })?;
        let edit = toggled(&flow.program.text, condition.operator?)?;
        let title = format!("{verb} `{}`: use `{}`", flow.text(condition.span), edit.text);
        Some(Fix { title, repair: Repair::Edit(edit) })
    }
}

/// `<` for `<=`, and the other way round.
pub fn toggled(text: &str, operator: Span) -> Option<Edit> {
    let other =
        Cmp::from_symbol(operator.of(text)).filter(|cmp| cmp.is_ordering())?.toggled().symbol();
    Some(Edit::replace(operator, other))
}

impl Range<'_> {
    /// One interval with two different ends.
    pub fn is_closed(&self) -> bool {
        self.set.pieces().count() == 1
            && self.set.bounds().is_some()
            && self.set.as_point().is_none()
    }

    /// One interval that is more than a point.
    pub fn is_range(&self) -> bool {
        self.set.pieces().count() == 1 && self.set.as_point().is_none()
    }

    pub fn ends(&self) -> (&Cut, &Cut) {
        self.set.ends().unwrap_or((&Cut::Bottom, &Cut::Top))
    }
}
