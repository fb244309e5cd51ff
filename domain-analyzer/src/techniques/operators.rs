//! BOR, BRO and BRE: cases that expose a wrong Boolean operator, a wrong relational operator, and
//! an expression that is off by a little.

use itertools::Itertools;

use super::Technique;
use crate::model::predicate::Predicate;
use crate::model::{Cmp, Expr, Obligation, Type};
use crate::study::predicates::{Pin, demands, truth_values};
use crate::study::{Limit, Study, in_words};

pub static BOR: Technique = Technique {
    name: "bor",
    summary: "cases that expose a wrong `and`, `or` or `not`",
    topic: "boolean operators",
    obligations: |study| obligations(study, &|_| None),
};

pub static BRO: Technique = Technique {
    name: "bro",
    summary: "bor, with each comparison less, equal and greater",
    topic: "relational operators",
    obligations: |study| obligations(study, &|test| relations(study, test)),
};

pub static BRE: Technique = Technique {
    name: "bre",
    summary: "bor, with each comparison one step less, equal and one step greater",
    topic: "relational expressions",
    obligations: |study| {
        let limits = study.limits();
        obligations(study, &|test| steps(study, limits, test).or_else(|| relations(study, test)))
    },
};

/// The ways for a comparison to come out, as tests.
type Ways<'a> = dyn Fn(&Expr) -> Option<Vec<Expr>> + 'a;

fn obligations(study: &Study, ways: &Ways) -> Vec<Obligation> {
    let each = study.predicates().into_iter().flat_map(|predicate| {
        let pins = (0..predicate.conditions.len()).map(|at| pins(study, &predicate, at, ways));
        let pins = pins.collect_vec();
        demands(study, &predicate, &|at| pins[at].clone())
    });
    each.map(|it| Obligation::new(it.words, it.goal)).collect()
}

/// A value of a condition that none of the ways can give is asked for as it is.
fn pins(study: &Study, predicate: &Predicate, condition: usize, ways: &Ways) -> [Vec<Pin>; 2] {
    // In a spec, a comparison comes after its guards.
    let (comparison, guards) = match predicate.conditions[condition].1.conjuncts() {
        [guards @ .., last] => (last, Expr::all(guards.iter().cloned())),
        [] => return truth_values(predicate, condition),
    };
    let ways = ways(comparison).unwrap_or_default();
    truth_values(predicate, condition).map(|plain| {
        let possible = ways.iter().filter_map(|way| {
            let test = Expr::all([guards.clone(), way.clone(), plain[0].test.clone()]);
            study.solver.renew();
            study.solver.witness(&predicate.reach.and(&test))?;
            Some(Pin { words: in_words(way), test })
        });
        Some(possible.collect_vec()).filter(|it| !it.is_empty()).unwrap_or(plain)
    })
}

fn relations(study: &Study, test: &Expr) -> Option<Vec<Expr>> {
    let (left, cmp, right) = test.as_comparison()?;
    let is_number = |it: &Expr| Type::is_numeric(study.ty(it).present());
    (cmp.is_ordering() || (is_number(left) && is_number(right)))
        .then(|| [Cmp::Eq, Cmp::Lt, Cmp::Gt].map(|it| left.compare(it, right)).into())
}

fn steps(study: &Study, limits: &[Limit], test: &Expr) -> Option<Vec<Expr>> {
    let limit = study.limit_of(test)?;
    // A float's step is settled among all the limits on its term.
    let limit =
        limits.iter().find(|it| it.left == limit.left && it.right == limit.right).unwrap_or(&limit);
    Some([0, -1, 1].map(|steps| limit.point(study, steps)).into())
}
