//! Statements, branches, conditions and their combinations, and the rounds of loops.

use itertools::Itertools;

use super::{Criterion, Function, Goal, Mark};
use crate::model::{Expr, Node, Op, Span, Stmt};
use crate::program::Event;
use crate::program::structure::{decisions, junction, leaves, loops, predicates, statements};

/// Ways through one test beyond which the rest are left out.
const MAX_COMBINATIONS: usize = 256;

pub static STATEMENT: Criterion = Criterion {
    name: "statement",
    summary: "every statement of a function",
    topic: "statements",
    goals: |function| {
        let goal = |span: Span| {
            let first_line = span.of(&function.program.text).lines().next().unwrap_or_default();
            let what = format!("runs {}", crate::program::one_line(first_line));
            function.goal(what, span, Mark::Event(Event::Statement(span)))
        };
        statements(function.program).into_iter().map(goal).collect()
    },
};

pub static BRANCH: Criterion = Criterion {
    name: "branch",
    summary: "every branch of a function, taken and not taken",
    topic: "branches",
    goals: branches,
};

pub static CONDITION: Criterion = Criterion {
    name: "condition",
    summary: "every condition of every test, true and false",
    topic: "conditions",
    goals: |function| {
        let conditions = predicates(function.program).into_iter().flat_map(leaves);
        conditions.flat_map(|it| both_ways(function, it.span, Event::Condition)).collect()
    },
};

pub static MULTIPLE_CONDITION: Criterion = Criterion {
    name: "multiple-condition",
    summary: "every combination of a test's conditions, as far as they are evaluated",
    topic: "combined conditions",
    goals: |function| {
        let goals = predicates(function.program).into_iter().flat_map(|test| {
            // A constant may settle a test before any condition is read.
            evaluations(test).into_iter().filter(|it| !it.0.is_empty()).map(|(outcomes, _)| {
                let words = outcomes
                    .iter()
                    .map(|(span, it)| format!("{} is {it}", function.code(*span)))
                    .join(", ");
                let hint =
                    Expr::all(outcomes.iter().filter_map(|(span, it)| hint(function, *span, *it)));
                Goal {
                    hint: Some(hint),
                    ..function.goal(words, test.span, Mark::Combination(outcomes))
                }
            })
        });
        goals.collect()
    },
};

pub static LOOPS: Criterion = Criterion {
    name: "loops",
    summary: "every loop run no times, once and many times",
    topic: "loops",
    goals: |function| {
        let counts = [("no times", 0, 0), ("once", 1, 1), ("many times", 2, usize::MAX)];
        let goals = loops(function.program).into_iter().cartesian_product(counts);
        let goal = |(looping, (words, least, most)): (&Stmt, _)| {
            function.goal(
                format!("the loop runs {words}"),
                looping.span,
                Mark::Rounds(looping.span, least, most),
            )
        };
        goals.map(goal).collect()
    },
};

fn branches(function: &Function) -> Vec<Goal> {
    let tests = decisions(function.program).into_iter();
    let tested = tests.flat_map(|it| both_ways(function, it.span, Event::Decision));
    let looped = function.iterated.iter().cartesian_product([true, false]).map(|(items, more)| {
        let mark = Mark::Event(Event::Decision(*items, more));
        function.goal(function.outcome(*items, more), *items, mark)
    });
    tested.chain(looped).sorted_by_key(|it| it.span).collect()
}

fn both_ways(function: &Function, span: Span, event: fn(Span, bool) -> Event) -> [Goal; 2] {
    [true, false].map(|truth| Goal {
        hint: hint(function, span, truth),
        ..function.goal(
            format!("{} is {truth}", function.code(span)),
            span,
            Mark::Event(event(span, truth)),
        )
    })
}

fn hint(function: &Function, span: Span, truth: bool) -> Option<Expr> {
    let flow = function.study.flow.as_ref()?;
    let decided = flow.decisions.iter().map(|it| (it.span, &it.reach, &it.test));
    let tested = flow.conditions.iter().map(|it| (it.span, &it.reach, &it.test));
    let (_, reach, test) = decided.chain(tested).find(|it| it.0 == span)?;
    Some(reach.and(&test.to_be(truth)))
}

/// Each way to evaluate a test from left to right, with its result.
fn evaluations(test: &Node) -> Vec<(Vec<(Span, bool)>, bool)> {
    let Some((op, parts)) = junction(test) else {
        return match test.value() {
            Some(value) => vec![(Vec::new(), value.as_bool() == Some(true))],
            None => [true, false].map(|truth| (vec![(test.span, truth)], truth)).into(),
        };
    };
    let settles = *op == Op::Or;
    let mut ways = vec![(Vec::new(), !settles)];
    for part in parts {
        let own = evaluations(part);
        let longer = ways.into_iter().flat_map(|(before, truth)| match truth == settles {
            true => vec![(before, truth)],
            false => {
                own.iter().map(|(more, truth)| ([&before[..], more].concat(), *truth)).collect()
            }
        });
        ways = longer.take(MAX_COMBINATIONS).collect();
    }
    ways.into_iter().map(|(way, truth)| (way, truth != (*op == Op::Not))).collect()
}

impl Function<'_> {
    /// For each condition, the pairs of ways through its test that show it to decide the result:
    /// they agree on every other condition that both evaluate.
    pub fn independence_pairs(&self) -> Vec<(String, Vec<[Goal; 2]>)> {
        let of_test = |test: &Node| {
            let ways = evaluations(test);
            let of_condition = |condition: &Node| {
                let pairs = ways.iter().cartesian_product(&ways).filter(|(a, b)| {
                    let unlike = a.0.iter().filter(|(span, truth)| b.0.contains(&(*span, !truth)));
                    a.1 && !b.1 && unlike.map(|it| it.0).eq([condition.span])
                });
                let goal = |way: &(Vec<_>, bool)| {
                    self.goal("", test.span, Mark::Combination(way.0.clone()))
                };
                let (code, line) = (self.code(condition.span), self.line(condition.span));
                (
                    format!("{code} alone decides its test on line {line}"),
                    pairs.map(|(a, b)| [goal(a), goal(b)]).collect(),
                )
            };
            leaves(test).into_iter().map(of_condition).collect_vec()
        };
        predicates(self.program).into_iter().flat_map(of_test).collect()
    }

    /// "n > 5 is true", or for the items of a loop, "prices has an item"
    pub(super) fn outcome(&self, decision: Span, truth: bool) -> String {
        let is_items = self.iterated.contains(&decision);
        match (self.code(decision), is_items, truth) {
            (code, true, true) => format!("{code} has an item"),
            (code, true, false) => format!("{code} has no more items"),
            (code, false, _) => format!("{code} is {truth}"),
        }
    }
}
