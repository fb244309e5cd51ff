//! Suites of random models, against a listing of all their rows.

use fastrand::Rng;

use super::*;
use crate::model::Span;
use crate::model::choices::*;

fn model(sizes: &[usize], strength: usize) -> Model {
    let factor = |size: &usize| Factor {
        choices: vec![Choice::valid("", Span::at(0)); *size],
        ..Factor::default()
    };
    let plan = Plan { criterion: Criterion::Strength(strength), ..Plan::default() };
    Model { factors: sizes.iter().map(factor).collect(), plan, ..Model::default() }
}

fn condition(random: &mut Rng, sizes: &[usize], depth: usize) -> Condition {
    if depth == 0 {
        let factor = random.usize(..sizes.len());
        return Condition::Among(factor, (0..sizes[factor]).map(|_| random.u8(..3) > 0).collect());
    }
    let parts = (0..2).map(|_| condition(random, sizes, depth - 1)).collect();
    if random.bool() { Condition::Any(parts) } else { Condition::All(parts).negated() }
}

fn holds(condition: &Condition, row: &Picks) -> bool {
    match condition {
        Condition::Among(factor, holds) => holds[row[*factor].unwrap()],
        Condition::Not(inner) => !holds(inner, row),
        Condition::All(parts) => parts.iter().all(|part| holds(part, row)),
        Condition::Any(parts) => parts.iter().any(|part| holds(part, row)),
    }
}

#[test]
fn rows_are_allowed_and_hold_every_allowed_tuple() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        // The later models have rules enough to stay in several diagrams.
        let (count, rules) = if seed < 16 { (5, 4) } else { (9, 24) };
        let sizes = (0..count).map(|_| random.usize(2..4)).collect_vec();
        let strength = random.usize(1..4);
        let mut model = model(&sizes, strength);
        let rule = |_| {
            let parts = (0..2).map(|_| condition(&mut random, &sizes, 1)).collect();
            Rule { condition: Condition::Any(parts), span: Span::at(0) }
        };
        model.rules = (0..rules).map(rule).collect();
        let every = sizes.iter().map(|size| (0..*size).map(Some)).multi_cartesian_product();
        let allowed = every.filter(|row| model.rules.iter().all(|it| holds(&it.condition, row)));
        let allowed = allowed.collect_vec();

        let tested = &allowed[..allowed.len().min(seed as usize % 3)];
        let rows = cover(&model, &Request { tested, seed, shrink: None }).unwrap();
        assert!(rows.iter().all(|row| allowed.contains(row)), "seed {seed}");
        let held = tuples_held(&model, &[tested, &rows].concat());
        assert_eq!(held, tuples_held(&model, &allowed), "seed {seed}");

        model.plan.criterion = Criterion::All;
        assert_eq!(cover(&model, &Request::default()).unwrap(), allowed, "seed {seed}");
    }
}

#[test]
fn uniform_models_reach_their_least_size() {
    for (size, count, strength, rows) in [(3, 4, 2, 9), (7, 8, 2, 49), (4, 5, 3, 64), (2, 10, 2, 6)]
    {
        let model = model(&vec![size; count], strength);
        assert_eq!(cover(&model, &Request::default()).unwrap().len(), rows);
    }
}

#[test]
fn too_many_tuples_are_refused_with_their_count() {
    let refusal = cover(&model(&[10; 100], 4), &Request::default());
    assert_eq!(refusal, Err(Refusal::Tuples(3_921_225 * 10_000)));
}
