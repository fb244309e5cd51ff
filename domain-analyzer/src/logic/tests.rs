//! The solver beside brute force, and on the conditions that real code has.

use fastrand::Rng;
use itertools::Itertools;

use super::*;
use crate::fixture::Fixture;
use crate::model::*;

fn subject(inputs: &[(&str, Type)]) -> Subject {
    let mut subject = Subject::new("s".into(), Fixture::path("s"), Span::at(0), Span::at(0));
    subject.inputs =
        inputs.iter().map(|(name, ty)| Input::new(*name, ty.clone(), Span::at(0))).collect();
    subject
}

fn apply(op: Op, args: &[&Expr]) -> Expr {
    Expr::apply(op, args.iter().copied().cloned().collect())
}

fn shown(answer: Answer<Vec<Value>>) -> String {
    match answer {
        Answer::Found(values) => values.iter().join(", "),
        other => format!("{other:?}"),
    }
}

fn random_number(rng: &mut Rng, depth: u32) -> Expr {
    let constant = Expr::int(rng.i64(1..5));
    let rounding = if rng.bool() { Rounding::Floor } else { Rounding::TowardZero };
    let inner = |rng: &mut Rng| random_number(rng, depth - 1);
    match rng.u8(..if depth == 0 { 3 } else { 12 }) {
        0 => Expr::int(rng.i64(-4..5)),
        1..5 => {
            [Expr::input(0, "a"), Expr::input(1, "b"), Expr::input(2, "c")][rng.usize(..3)].clone()
        }
        5 => apply(Op::Add, &[&inner(rng), &inner(rng)]),
        6 => apply(Op::Sub, &[&inner(rng), &inner(rng)]),
        7 => apply(Op::Mul, &[&inner(rng), &constant]),
        8 => apply(Op::Remainder(rounding), &[&inner(rng), &constant]),
        9 => apply(Op::Quotient(rounding), &[&inner(rng), &constant]),
        10 => apply(Op::Abs, &[&inner(rng)]),
        _ => apply(Op::Min, &[&inner(rng), &inner(rng)]),
    }
}

fn random_test(rng: &mut Rng, depth: u32) -> Expr {
    let cmp = [Cmp::Lt, Cmp::Le, Cmp::Gt, Cmp::Ge, Cmp::Eq, Cmp::Ne][rng.usize(..6)];
    match rng.u8(..if depth == 0 { 4 } else { 9 }) {
        0 => Expr::input(3, "flag"),
        1..4 => random_number(rng, 2).compare(cmp, &random_number(rng, 1)),
        4 => random_test(rng, depth - 1).not(),
        5 => random_test(rng, depth - 1).or(&random_test(rng, depth - 1)),
        _ => random_test(rng, depth - 1).and(&random_test(rng, depth - 1)),
    }
}

#[test]
fn verdicts_agree_with_brute_force() {
    let mut spec =
        subject(&[("a", Type::INT), ("b", Type::INT), ("c", Type::INT), ("flag", Type::Bool)]);
    for at in 0..3 {
        let within = |cmp, bound| spec.term(at).compare_to(cmp, Value::int(bound));
        spec.inputs[at].domain = Some(within(Cmp::Ge, -3).and(&within(Cmp::Le, 4)));
    }
    let numbers = || (-3..=4).map(Value::int).collect_vec();
    let columns = [numbers(), numbers(), numbers(), vec![Value::Bool(false), Value::Bool(true)]];
    let all: Vec<Vec<Value>> = columns.into_iter().multi_cartesian_product().collect();
    let (mut rng, mut undecided, mut impossible) = (Rng::with_seed(1), 0, 0);
    for _ in 0..600 {
        let goal = random_test(&mut rng, 2).and(&random_test(&mut rng, 2));
        match Solver::for_spec(&spec).solve(&goal) {
            Answer::Found(witness) => {
                assert!(all.contains(&witness) && goal.holds(&witness) == Some(true))
            }
            Answer::None => {
                impossible += 1;
                assert_eq!(all.iter().find(|it| goal.holds(it) == Some(true)), None, "{goal}");
            }
            Answer::Undecided => undecided += 1,
        }
    }
    assert!(impossible > 100 && undecided <= 3, "{impossible} impossible, {undecided} undecided");
}

#[test]
fn remainders_are_decided_without_bounds() {
    let spec = subject(&[("year", Type::INT)]);
    let divides = |by| {
        apply(Op::Remainder(Rounding::Floor), &[&spec.term(0), &Expr::int(by)])
            .compare_to(Cmp::Eq, Value::int(0))
    };
    let solver = Solver::for_spec(&spec);
    assert_eq!(shown(solver.solve(&divides(400).and(&divides(4).not()))), "None");
    assert_eq!(shown(solver.solve(&divides(100).and(&divides(400).not()))), "100");
}

#[test]
fn nan_keeps_a_branch_reachable_but_is_no_witness() {
    for (ty, expected) in [(Type::Float, "Undecided"), (Type::INT, "None")] {
        let spec = subject(&[("x", ty)]);
        let neither =
            [Cmp::Lt, Cmp::Ge].map(|cmp| spec.term(0).compare_to(cmp, Value::int(5)).not());
        assert_eq!(shown(Solver::for_spec(&spec).solve(&Expr::all(neither))), expected);
    }
}

#[test]
fn patterns_and_lengths_are_decided_together() {
    let spec = subject(&[("code", Type::Text)]);
    let (code, solver) = (spec.term(0), Solver::for_spec(&spec));
    let digits = apply(Op::Matches(Pattern::new("[0-9]{6}").unwrap()), &[&code]);
    let length = |cmp| apply(Op::Len(Unit::Chars), &[&code]).compare_to(cmp, Value::int(6));
    assert_eq!(shown(solver.solve(&digits)), "\"111111\"");
    assert_eq!(shown(solver.solve(&digits.and(&length(Cmp::Gt)))), "None");
    assert_eq!(shown(solver.solve(&digits.not().and(&length(Cmp::Eq)))), "\"aaaaaa\"");
    assert_eq!(
        shown(solver.solve(&code.compare_to(Cmp::Eq, Value::text("ab")).and(&length(Cmp::Ge)))),
        "None"
    );
}

#[test]
fn lists_are_built_item_by_item() {
    let spec = subject(&[("items", Type::list(Type::INT))]);
    let [rising, falling] = [Cmp::Le, Cmp::Ge].map(|cmp| apply(Op::Chain(cmp), &[&spec.term(0)]));
    let solver = Solver::for_spec(&spec);
    assert_eq!(shown(solver.solve(&rising.and(&falling))), "[1]");
    assert_eq!(
        solver.witness(&rising.not().and(&falling.not())).unwrap()[0].items(9).unwrap().len(),
        3
    );
}

#[test]
fn the_search_finds_what_exact_steps_cannot() {
    let spec = subject(&[("a", Type::INT), ("b", Type::INT)]);
    let product =
        apply(Op::Mul, &[&spec.term(0), &spec.term(1)]).compare_to(Cmp::Eq, Value::int(391));
    assert_eq!(product.holds(&Solver::for_spec(&spec).witness(&product).unwrap()), Some(true));
}

#[test]
fn a_long_chain_of_checked_arithmetic_stays_small() {
    let spec = subject(&[("n", Type::Int(Some(Width::signed(64))))]);
    for op in [Op::Fit(Width::signed(64)), Op::Wrap(Width::signed(64))] {
        let step = |sum: Expr, _| apply(op.clone(), &[&apply(Op::Add, &[&sum, &Expr::int(1)])]);
        let goal = (0..60).fold(spec.term(0), step).compare_to(Cmp::Eq, Value::int(100));
        assert_eq!(shown(Solver::for_spec(&spec).solve(&goal)), "40");
    }
}
