//! Satisfies a formula: narrows each variable's set, and tries the alternatives that remain.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::formula::{Formula, Relation, TextTest};
use super::intervals::Intervals;
use super::relations::{Domains, Point, Relations};
use super::terms::{Aim, Facet, ORDINARY, TermId, Terms, Var};
use super::{Answer, Budget, text};
use crate::model::{Cmp, Num, Type, Value};

/// Values for the variables and texts that a formula has a say in.
#[derive(Default)]
pub struct Assignment {
    pub numbers: Point,
    pub texts: BTreeMap<TermId, String>,
}

/// The atoms that have been chosen.
#[derive(Clone, Default)]
struct Chosen {
    domains: Domains,
    relations: Vec<Relation>,
    texts: Vec<TextTest>,
}

pub struct Search<'a> {
    pub terms: &'a Terms,
    pub texts: &'a RefCell<text::Texts>,
    pub budget: &'a Budget,
}

impl Search<'_> {
    pub fn satisfy(&self, formula: Formula) -> Answer<Assignment> {
        self.choose(Chosen::default(), vec![formula]).and_then(|chosen| self.assign(&chosen))
    }

    /// Extends `chosen` so that all of `pending` holds.
    fn choose(&self, mut chosen: Chosen, pending: Vec<Formula>) -> Answer<Chosen> {
        let Some(mut open) = self.propagate(&mut chosen, pending) else {
            return if self.budget.spend(1) { Answer::None } else { Answer::Undecided };
        };
        let has_theory = !chosen.relations.is_empty() || self.has_texts(&chosen);
        if has_theory {
            match self.assign(&chosen) {
                Answer::None => return Answer::None,
                Answer::Undecided if open.is_empty() => return Answer::Undecided,
                _ => {}
            }
        }
        // Choices that share no variable are settled one after the other, without going back.
        while let Some(fewest) = (0..open.len()).min_by_key(|at| open[*at].len()) {
            let alternatives = open.remove(fewest);
            let tied = tied_to(&alternatives, &mut open, &chosen);
            let mut ruled_out = Vec::new();
            let answer = Answer::first(alternatives, |alternative| {
                if !self.budget.spend(1 + tied.len()) {
                    return Answer::Undecided;
                }
                let pending =
                    tied.iter().chain(&ruled_out).chain([&alternative]).cloned().collect();
                let answer = self.choose(chosen.clone(), pending);
                if let (Answer::None, Formula::In(var, set)) = (&answer, &alternative) {
                    ruled_out.push(Formula::within(
                        *var,
                        set.complement().on_grid(self.terms.step(*var)),
                    ));
                }
                answer
            });
            let Answer::Found(extended) = answer else { return answer };
            chosen = extended;
        }
        Answer::Found(chosen)
    }

    /// Takes in all that leaves no choice. Gives the live alternatives of the rest, or `None` on
    /// a contradiction.
    fn propagate(
        &self,
        chosen: &mut Chosen,
        mut pending: Vec<Formula>,
    ) -> Option<Vec<Vec<Formula>>> {
        let mut open: Vec<Vec<Formula>> = Vec::new();
        while !pending.is_empty() {
            while let Some(formula) = pending.pop() {
                self.budget.spend(1).then_some(())?;
                match formula {
                    Formula::Const(truth) => truth.then_some(())?,
                    Formula::In(var, set) => {
                        let narrowed = self.domain(chosen, var).intersect(&set);
                        (!narrowed.is_empty()).then(|| chosen.domains.insert(var, narrowed))?;
                    }
                    Formula::Relation(relation) => {
                        chosen.relations.push(Relation::clone(&relation))
                    }
                    Formula::Text(test) => chosen.texts.push(test),
                    Formula::All(parts, _) => pending.extend(parts.iter().rev().cloned()),
                    Formula::Any(parts, _) => open.push(parts.to_vec()),
                }
            }
            open.retain_mut(|alternatives| {
                let mut is_met = false;
                alternatives.retain(|it| {
                    let status = self.status(chosen, it);
                    is_met |= status == Some(true);
                    status != Some(false)
                });
                if !is_met && alternatives.len() <= 1 {
                    pending.push(Formula::any(alternatives.drain(..)));
                }
                !is_met && !alternatives.is_empty()
            });
        }
        Some(open)
    }

    /// Whether the sets chosen so far settle a formula.
    fn status(&self, chosen: &Chosen, formula: &Formula) -> Option<bool> {
        if !self.budget.spend(1) {
            return None;
        }
        match formula {
            Formula::Const(truth) => Some(*truth),
            Formula::In(var, set) if !self.domain(chosen, *var).meets(set) => Some(false),
            Formula::In(var, set) => self.domain(chosen, *var).is_within(set).then_some(true),
            Formula::Relation(_) | Formula::Text(_) => None,
            Formula::All(parts, _) => {
                crate::model::all_of(parts.iter().map(|it| self.status(chosen, it)))
            }
            Formula::Any(parts, _) => {
                crate::model::any_of(parts.iter().map(|it| self.status(chosen, it)))
            }
        }
    }

    fn domain<'a>(&'a self, chosen: &'a Chosen, var: Var) -> &'a Intervals {
        chosen.domains.get(&var).unwrap_or(self.terms.domain(var))
    }

    /// Whether a text's constants, length and patterns might contradict one another.
    fn has_texts(&self, chosen: &Chosen) -> bool {
        let has_length =
            |var: &Var| var.facet == Facet::Tag && self.terms[var.term].length.is_some();
        !chosen.texts.is_empty() || chosen.domains.keys().any(has_length)
    }

    fn assign(&self, chosen: &Chosen) -> Answer<Assignment> {
        if !self.budget.spend(chosen.domains.len() + chosen.texts.len()) {
            return Answer::Undecided;
        }
        let relations = Relations { terms: self.terms, budget: self.budget };
        let solve = |domains: &Domains| relations.solve(&chosen.relations, domains);
        let (mut domains, mut texts) = (chosen.domains.clone(), BTreeMap::new());
        let point =
            self.fix_texts(chosen, &mut domains, &mut texts).and_then(|()| match solve(&domains) {
                // The shortest texts do not suit the relations, so let those choose the lengths.
                Answer::None if !texts.is_empty() => solve(&chosen.domains).and_then(|point| {
                    domains = chosen.domains.clone();
                    domains
                        .extend(point.iter().map(|(var, at)| (*var, Intervals::point(at.clone()))));
                    match self.fix_texts(chosen, &mut domains, &mut texts) {
                        Answer::Found(()) => Answer::Found(point),
                        _ => Answer::Undecided,
                    }
                }),
                answer => answer,
            });
        point.and_then(|mut numbers| {
            for (var, domain) in domains.iter().filter(|_| self.terms.aim == Aim::Witness) {
                let Some(value) = self.terms.pick(*var, domain) else { return Answer::Undecided };
                numbers.entry(*var).or_insert(value);
            }
            Answer::Found(Assignment { numbers, texts })
        })
    }

    /// Finds each text, and narrows its tag and its length to match.
    fn fix_texts(
        &self,
        chosen: &Chosen,
        domains: &mut Domains,
        texts: &mut BTreeMap<TermId, String>,
    ) -> Answer<()> {
        let is_measured = |term: TermId| {
            self.terms[term]
                .length
                .is_some_and(|it| chosen.domains.contains_key(&self.terms.var(it, Facet::Number)))
        };
        let is_text = |term: &TermId| match self.terms.aim {
            Aim::Witness => *self.terms[*term].ty.present() == Type::Text,
            Aim::Proof(_) => *self.terms[*term].ty.present() == Type::Text && is_measured(*term),
        };
        let tagged =
            chosen.domains.keys().filter(|var| var.facet == Facet::Tag).map(|var| var.term);
        let mut wanted: Vec<TermId> =
            tagged.filter(is_text).chain(chosen.texts.iter().map(|it| it.term)).collect();
        wanted.sort_unstable();
        wanted.dedup();
        for term in wanted {
            let tag = self.terms.var(term, Facet::Tag);
            let length = self.terms[term].length.map(|it| self.terms.var(it, Facet::Number));
            let domain = |var: Var| domains.get(&var).unwrap_or(self.terms.domain(var)).clone();
            let lengths = length.map_or(Intervals::comparing(Cmp::Ge, Num::ZERO), domain);
            let tests: Vec<&TextTest> = chosen.texts.iter().filter(|it| it.term == term).collect();
            let (found_tag, found) = match self.text(term, &domain(tag), &lengths, &tests) {
                Answer::Found(found) => found,
                other => return other.and_then(|_| Answer::Undecided),
            };
            domains.insert(tag, Intervals::point(found_tag));
            if let Some(text) = found {
                let count = Intervals::point(Num::from(text.chars().count() as i64));
                domains.extend(length.map(|length| (length, count)));
                texts.insert(term, text);
            }
        }
        Answer::Found(())
    }

    /// A tag for a term, with its text unless it stands for something else.
    fn text(
        &self,
        term: TermId,
        tags: &Intervals,
        lengths: &Intervals,
        tests: &[&TextTest],
    ) -> Answer<(Num, Option<String>)> {
        let constants: Vec<(Num, Value)> = self.terms[term].constants().collect();
        let ordinary = std::iter::once((Num::from(ORDINARY), Value::Unknown));
        let allowed =
            ordinary.chain(constants.iter().cloned()).filter(|(tag, _)| tags.contains(tag));
        Answer::first(allowed, |(tag, constant)| match constant {
            Value::Unknown => {
                let taken: Vec<&str> =
                    constants.iter().filter_map(|(_, it)| it.as_text()).collect();
                self.texts
                    .borrow_mut()
                    .find(tests, lengths, &taken, self.budget)
                    .and_then(|it| Answer::Found((tag, Some(it))))
            }
            Value::Text(text) => match text::accepts(tests, lengths, &text) {
                Some(true) => Answer::Found((tag, Some(text.to_string()))),
                Some(false) => Answer::None,
                None => Answer::Undecided,
            },
            _ => Answer::Found((tag, None)),
        })
    }
}

/// Takes out of `open` the choices that can affect these alternatives, however indirectly.
fn tied_to(
    alternatives: &[Formula],
    open: &mut Vec<Vec<Formula>>,
    chosen: &Chosen,
) -> Vec<Formula> {
    let groups_of = |parts: &[Formula]| parts.iter().fold(0, |groups, it| groups | it.groups());
    let links: Vec<u64> = open
        .iter()
        .map(|it| groups_of(it))
        .chain(chosen.relations.iter().map(Relation::groups))
        .collect();
    let groups = super::connected(groups_of(alternatives), &links);
    open.extract_if(.., |it| groups_of(it) & groups != 0).map(Formula::any).collect()
}
