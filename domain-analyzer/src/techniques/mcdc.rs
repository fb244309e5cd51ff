//! MC/DC: for each condition of each decision, two cases that show it alone to change the result.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::Technique;
use crate::model::predicate::{Evaluation, Independence, Pairing, Predicate};
use crate::model::{Expr, Obligation};
use crate::study::Study;
use crate::study::predicates::{Drafts, Pairs, independent_rows};

pub static MCDC: Technique = Technique {
    name: "mcdc",
    summary: "for each condition, two cases that show it alone to change its decision",
    topic: "independent conditions",
    obligations,
};

/// Something to show of one decision, and the sets of cases that would each do.
struct Need {
    decision: usize,
    /// `None` for a result of a decision that has no pairs.
    pair: Option<(usize, Pairing)>,
    options: Vec<Vec<usize>>,
}

fn obligations(study: &Study) -> Vec<Obligation> {
    let mut predicates = study.predicates();
    predicates.sort_by_key(|it| Reverse(it.conditions.len()));
    let mut drafts = Drafts::new(study);
    for predicate in &predicates {
        drafts.add(independent_rows(study, predicate).iter().map(|it| goal(study, predicate, it)));
    }
    let evaluated = |predicate: &Arc<Predicate>| {
        let (test, cases) = (predicate.test(), drafts.cases.iter().map(|it| &it.1));
        cases.map(|it| predicate.evaluate(it).filter(|_| drafts.shows(it, &test))).collect()
    };
    let evaluations: Vec<Vec<Option<Evaluation>>> = predicates.iter().map(evaluated).collect();
    let mut needs = evaluations.iter().enumerate().flat_map(|(at, it)| needs(at, it)).collect_vec();
    // The cases of one decision often hold the pairs of another, which then needs none of its own.
    for case in (0..drafts.cases.len()).rev() {
        if needs.iter().all(|need| need.options.iter().any(|it| !it.contains(&case))) {
            needs.iter_mut().for_each(|need| need.options.retain(|it| !it.contains(&case)));
        }
    }
    let uses = needs.iter().flat_map(|need| need.options[0].iter().map(move |case| (*case, need)));
    let mut obligations = Vec::new();
    for uses in uses.sorted_by_key(|it| it.0).collect_vec().chunk_by(|a, b| a.0 == b.0) {
        let made = uses.iter().filter_map(|&(case, need)| {
            let (predicate, row) =
                (&predicates[need.decision], evaluations[need.decision][case].as_ref()?);
            Some(obligation(study, predicate, row, need.pair))
        });
        let made = made.collect_vec();
        let whole = Expr::all(made.iter().map(|it| it.goal.clone()).unique());
        obligations.extend(made.into_iter().map(|it| Obligation { goal: whole.clone(), ..it }));
    }
    obligations
}

fn needs(decision: usize, cases: &[Option<Evaluation>]) -> Vec<Need> {
    let reaching = cases.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)));
    let pairs = Pairs::among(reaching.clone());
    let count = reaching.clone().next().map_or(0, |it| it.1.truths.len());
    let paired = (0..count).filter_map(|condition| {
        let (pairing, _) = pairs.strictest(condition)?;
        let options = pairs.of(condition).iter().filter(|it| it.0 == pairing).map(|it| it.1.into());
        Some(Need { decision, pair: Some((condition, pairing)), options: options.collect() })
    });
    let paired = paired.collect_vec();
    let results = [true, false].into_iter().filter_map(|result| {
        let options = reaching.clone().filter(|it| it.1.result == result).map(|it| vec![it.0]);
        Some(Need { decision, pair: None, options: options.collect() })
            .filter(|it| !it.options.is_empty())
    });
    if paired.is_empty() { results.collect() } else { paired }
}

/// A condition that is not read keeps its value too, unless that would make the case a to-do.
fn goal(study: &Study, predicate: &Predicate, row: &Evaluation) -> Expr {
    let is_settable = |at: usize| {
        predicate.conditions[at].1.inputs().iter().all(|it| study.subject.inputs[*it].settable)
    };
    predicate.goal(row.literals().filter(|it| row.is_read[it.0] || is_settable(it.0)))
}

fn obligation(
    study: &Study,
    predicate: &Arc<Predicate>,
    row: &Evaluation,
    pair: Option<(usize, Pairing)>,
) -> Obligation {
    let (name, result) = (&predicate.name, row.result);
    let pair = pair.filter(|_| predicate.conditions.len() > 1);
    let label = match pair {
        Some((at, pairing)) => {
            let how = if pairing == Pairing::Masking { "with the rest masked" } else { "alone" };
            let (condition, truth) = (&predicate.conditions[at].0, row.truths[at] == Some(true));
            format!("{condition} is {truth}, which {how} makes {} {result}", predicate.called())
        }
        None => format!("{name} is {result}"),
    };
    let independence =
        |(condition, pairing)| Independence { predicate: predicate.clone(), condition, pairing };
    Obligation {
        met_by: predicate.goal(row.literals().filter(|it| row.is_read[it.0])),
        pair: pair.map(independence),
        ..Obligation::new(label, goal(study, predicate, row))
    }
}
