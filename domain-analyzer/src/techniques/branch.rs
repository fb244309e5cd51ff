//! Branch coverage: every decision of a function goes each way.

use super::Technique;
use crate::model::Obligation;
use crate::program::Source;
use crate::study::{Study, in_words};

pub static BRANCH: Technique = Technique {
    name: "branch",
    summary: "every branch of a function, taken and not taken",
    topic: "branches",
    obligations,
};

fn obligations(study: &Study) -> Vec<Obligation> {
    let Some(flow) = &study.flow else { return Vec::new() };
    let decisions = flow.decisions.iter().filter(|decision| decision.test.value().is_none());
    let both_ways = decisions.flat_map(|decision| {
        let code = if decision.origin == Source::Own {
            flow.text(decision.span)
        } else {
            in_words(&study.likely(&decision.test))
        };
        [true, false].map(|truth| {
            Obligation::new(
                format!("{code} is {truth}"),
                decision.reach.and(&decision.test.to_be(truth)),
            )
        })
    });
    both_ways.collect()
}

#[cfg(test)]
mod tests {
    use crate::fixture::cases;

    #[test]
    fn cases_are_shared_between_branches() {
        let function =
            "def f(a: bool, b: bool):\n  n = 0\n  if a: n += 1\n  if b: n += 2\n  return n\n";
        assert_eq!(
            cases(&format!("//- a.py\n{function}"), "branch"),
            "true, false -> 1; false, false -> 0; false, true -> 2"
        );
    }
}
