//! Data flow: from where a variable gets a value to where that value is used.

use itertools::Itertools;

use super::{Criterion, Function, Goal, Mark};
use crate::program::{Pair, pairs};

pub static ALL_DEFS: Criterion = Criterion {
    name: "all-defs",
    summary: "every value that a variable is given, followed to some use",
    topic: "definitions",
    goals: |function| {
        let definitions = pairs(function.program).into_iter().map(|it| (it.local, it.defined));
        let goal = |(local, defined): (usize, _)| {
            let what = format!("uses the value given to {}", function.program.locals[local].name);
            function.goal(what, defined, Mark::Used(local, defined))
        };
        definitions.unique().map(goal).collect()
    },
};

pub static P_USES: Criterion = Criterion {
    name: "p-uses",
    summary: "every value of a variable, followed to each outcome of each test that uses it",
    topic: "predicate uses",
    goals: |function| uses(function, |pair| pair.outcome.is_some()),
};

pub static C_USES: Criterion = Criterion {
    name: "c-uses",
    summary: "every value of a variable, followed to each computation that uses it",
    topic: "computation uses",
    goals: |function| uses(function, |pair| pair.outcome.is_none()),
};

pub static ALL_USES: Criterion = Criterion {
    name: "all-uses",
    summary: "p-uses and c-uses together",
    topic: "uses",
    goals: |function| uses(function, |_| true),
};

fn uses(function: &Function, is_wanted: fn(&Pair) -> bool) -> Vec<Goal> {
    let goal = |pair: Pair| {
        let place = match pair.outcome {
            Some(truth) => format!("where {}", function.outcome(pair.used, truth)),
            None => format!("in {}", function.code(pair.used)),
        };
        let (name, line) = (&function.program.locals[pair.local].name, function.line(pair.defined));
        function.goal(format!("{name} of line {line} is used {place}"), pair.used, Mark::Pair(pair))
    };
    pairs(function.program).into_iter().filter(is_wanted).map(goal).collect()
}
