//! Whether the answer to one question may rule out that to another.

use itertools::Itertools;

use super::flow::{condition_of, is_told, may_bear_on, outcomes};
use super::questions::{Ask, Question, is_literal, number};
use super::variables::{is_getter, is_shouted, root};
use super::{COUNTING, Screen};
use crate::languages::Syntax;

/// A question with one of its answers.
#[derive(Clone, Copy)]
struct Claim<'q, 'a>(&'q Question<'a>, bool);

impl Claim<'_, '_> {
    /// Whether it allows a number, if that can be told.
    fn allows(self, value: f64) -> Option<bool> {
        let (Self(question, answer), limit) = (self, self.limit()?);
        let is_so = match question.ask {
            Ask::Below => value < limit,
            Ask::AtMost => value <= limit,
            _ => value == limit,
        };
        Some(is_so == answer)
    }

    fn limit(self) -> Option<f64> {
        match self.0.ask {
            Ask::Empty => Some(0.0),
            Ask::Among => None,
            _ => number(self.0.other?),
        }
    }
}

impl<'a> Screen<'a> {
    pub(super) fn has_a_clash(&self) -> bool {
        let all = self.questions.iter().map(|it| (it, self.links(it))).collect_vec();
        all.iter().array_combinations().any(|[(a, ours), (b, theirs)]| {
            match a.term.text() == b.term.text() && a.ask != Ask::Helper {
                true => self.may_clash(a, b) || self.may_clash(b, a),
                false => {
                    (ours.iter().any(|it| theirs.contains(it))
                        || self.may_be_steps(a, b)
                        || may_sum_up(a, b, theirs)
                        || may_sum_up(b, a, ours))
                        && may_bear_on(a.node, b.node)
                        && (a.is_ordering() && b.is_ordering() || self.facts(a, b).next().is_some())
                }
            }
        })
    }

    /// A value has many spellings, so two bounds may make a ladder unless their terms plainly differ.
    fn may_be_steps(&self, first: &Question<'a>, second: &Question<'a>) -> bool {
        let bound = |it: &Question<'a>| {
            let is_a_value = it.is_ordering() && !is_shouted(it.term);
            it.other.filter(|it| is_a_value && self.variables.is_stable(*it))
        };
        let is_a_sign = |it: Syntax| number(it) == Some(0.0);
        let is_plain = |it: &Question<'a>| self.variables.is_a_plain_parameter(it.term);
        first.node.at != second.node.at
            && bound(first).zip(bound(second)).is_some_and(|(a, b)| !(is_a_sign(a) && is_a_sign(b)))
            && !(is_plain(first) && is_plain(second))
    }

    /// The values by which a question may bear on one about another term.
    fn links(&self, question: &Question<'a>) -> Vec<&'a str> {
        let is_numeric = match (question.ask, question.other) {
            (Ask::Helper, _) => self.variables.may_be_a_helper(question.term),
            (Ask::Empty, _) => question.term.field("operator").is_some_and(|it| it.text() == "%"),
            (Ask::Equal, Some(other)) => {
                number(other).is_some() || question.term.field("operator").is_some()
            }
            (_, other) => {
                question.is_ordering() && other.is_some_and(|it| self.variables.is_fixed(it))
            }
        };
        if is_numeric { self.variables.paths(question.term) } else { Vec::new() }
    }

    /// For two questions about one term.
    fn may_clash(&self, first: &Question<'a>, second: &Question<'a>) -> bool {
        let is_fixed = |it: &Question<'a>| it.other.is_some_and(|it| self.variables.is_stable(it));
        if [first, second].into_iter().all(|it| it.is_ordering() && is_fixed(it)) {
            return first.node.at <= second.node.at
                && may_bear_on(first.node, second.node)
                && !self.is_a_range(first, second)
                && !self.variables.is_replaced(first.term, second.node);
        }
        let tried = Claim(second, condition_of(second.node).1 == second.is_denial);
        let mut sides = first.other.into_iter().chain([first.term]);
        self.facts(first, second).any(|fact| self.may_exclude(fact, tried))
            && !sides.any(|it| self.variables.is_changed(it, second.node))
    }

    /// The answers to the first question with which one may get to the second.
    fn facts<'q>(
        &self,
        first: &'q Question<'a>,
        second: &Question<'a>,
    ) -> impl Iterator<Item = Claim<'q, 'a>> {
        let (way, later) = (outcomes(first.node, second.node), second.node);
        let outcomes =
            [true, false].into_iter().filter(move |it| if *it { way.held } else { way.failed });
        outcomes
            .filter(move |held| is_told(first.node, *held, later) || !self.has_a_way_round(first))
            .map(move |held| Claim(first, held != first.is_denial))
    }

    /// Whether its condition also asks about something that nothing else does.
    fn has_a_way_round(&self, question: &Question<'a>) -> bool {
        let condition = condition_of(question.node).0;
        let (inside, outside): (Vec<&Question>, Vec<&Question>) =
            self.questions.iter().partition(|it| condition.holds(it.node));
        inside.iter().any(|it| {
            it.term.text() != question.term.text()
                && outside.iter().all(|other| other.term.text() != it.term.text())
        })
    }

    /// Whether two bounds are the ends of a range that has values in it, and make up one test.
    fn is_a_range(&self, first: &Question<'a>, second: &Question<'a>) -> bool {
        let is_one_test = condition_of(first.node).0.at == condition_of(second.node).0.at;
        let leaves_room = |fact: Claim| {
            let limit = Claim(second, true).limit()?;
            Some(fact.allows(limit - 1.0)? && fact.allows(limit + 1.0)?)
        };
        is_one_test && self.facts(first, second).next().and_then(leaves_room) == Some(true)
    }

    fn may_exclude(&self, fact: Claim<'_, 'a>, tried: Claim<'_, 'a>) -> bool {
        let [ours, theirs] = [fact, tried].map(|it| it.0.other.map(Syntax::text));
        let is_fixed = |it: Claim<'_, 'a>| {
            it.0.other.is_none_or(|other| {
                self.variables.is_fixed(other)
                    || it.0.ask == Ask::Among && self.variables.is_stable(other)
            })
        };
        let is_same = ours == theirs && (ours.is_some() || fact.0.ask == tried.0.ask);
        match (fact.0.is_ordering(), tried.0.is_ordering()) {
            (false, false) if is_same => {
                // JavaScript has two ways to be missing.
                let is_other_way =
                    fact.1 && fact.0.ask == Ask::Null && fact.0.node.text() != tried.0.node.text();
                fact.1 != tried.1 || fact.0.ask != tried.0.ask || is_other_way
            }
            _ if is_same && fact.limit().is_none() => true,
            // `n < mean - 1 && n > mean + 1`
            (true, true) if self.have_a_common_part(fact.0, tried.0) => true,
            // `i < 0 && i >= items.length`
            (true, true) => [(fact, tried), (tried, fact)].into_iter().any(|(capped, other)| {
                capped.1 && !other.1 && capped.limit().is_some_and(|it| it <= 1.0)
            }),
            _ if !is_fixed(fact) || !is_fixed(tried) => false,
            (false, false) if fact.1 => fact.0.ask != Ask::Empty || tried.0.other.is_some(),
            (false, false) => tried.1 && may_meet(fact.0, tried.0),
            (true, false) => self.may_rule_out(fact, tried),
            (false, true) => fact.1 || self.may_rule_out(tried, fact),
        }
    }

    fn have_a_common_part(&self, first: &Question<'a>, second: &Question<'a>) -> bool {
        let [ours, theirs] = [first, second]
            .map(|it| it.other.map(|it| self.variables.paths(it)).unwrap_or_default());
        ours.iter().any(|it| theirs.contains(it))
    }

    fn may_rule_out(&self, bound: Claim<'_, 'a>, equation: Claim<'_, 'a>) -> bool {
        let is_counted = || {
            self.has_unsigned
                || self.variables.marks(bound.0.term).iter().any(|it| COUNTING.contains(it))
        };
        match (equation.1, equation.limit()) {
            _ if equation.0.ask == Ask::Null => false,
            (true, value) => value.and_then(|it| bound.allows(it)) != Some(true),
            // A length that is at most 1 and not 0 is 1.
            (false, value) => {
                matches!(value, Some(0.0 | 1.0)) && bound.limit() == Some(1.0) && is_counted()
            }
        }
    }
}

/// Whether a test such as `text.isEmpty()` may be about the values that a bound is on.
fn may_sum_up(test: &Question, bound: &Question, links: &[&str]) -> bool {
    test.ask == Ask::Empty
        && bound.is_ordering()
        && is_getter(test.term)
        && links.iter().any(|it| it.split('.').next() == Some(root(test.term)))
}

/// Whether the values that two equations ask for may be the same.
fn may_meet(first: &Question, second: &Question) -> bool {
    let is_blank = |it: Syntax| number(it) == Some(0.0) || it.text().len() == 2;
    match (first.other, second.other) {
        (None, None) => first.ask == Ask::Empty,
        (None, Some(other)) | (Some(other), None) => {
            is_blank(other) && [first.ask, second.ask].contains(&Ask::Empty)
        }
        (Some(ours), Some(theirs)) if first.ask == Ask::Equal && second.ask == Ask::Equal => {
            number(ours).is_some() && number(ours) == number(theirs)
                || unquoted(ours) == unquoted(theirs)
        }
        (Some(ours), Some(theirs)) => {
            let (Some(ours), Some(theirs)) = (members(first, ours), members(second, theirs)) else {
                return true;
            };
            let overlap = |(a, b): (&&str, &&str)| a.contains(b) || b.contains(a);
            ours.iter().cartesian_product(&theirs).any(overlap)
        }
    }
}

/// `None` for a list that is written elsewhere.
fn members<'a>(question: &Question, list: Syntax<'a>) -> Option<Vec<&'a str>> {
    match list.kind() {
        "tuple" | "list" | "set" => Some(list.children().into_iter().map(unquoted).collect()),
        _ => (question.ask == Ask::Equal || is_literal(list)).then(|| vec![unquoted(list)]),
    }
}

fn unquoted(literal: Syntax<'_>) -> &str {
    literal.text().trim_matches(['"', '\''])
}
