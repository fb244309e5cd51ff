//! Boundary values: the last value on each side of a limit, and optionally their other neighbours.

use itertools::Itertools;

use super::Technique;
use crate::model::{Expr, Obligation};
use crate::study::{Edge, Study, in_words};

pub static BOUNDARY: Technique = Technique {
    name: "boundary",
    summary: "the value on each side of every edge",
    topic: "boundaries",
    obligations: |study| study.edges().iter().map(|edge| on_edge(study, edge)).collect(),
};

pub static BOUNDARY3: Technique = Technique {
    name: "boundary3",
    summary: "every edge with both its neighbours",
    topic: "boundaries",
    obligations: three_values,
};

/// Where it can, the case is one in which the edge changes the result.
pub fn on_edge(study: &Study, edge: &Edge) -> Obligation {
    let is_met_by_a_test = |goal: &Expr| {
        let values = study.solver.witness(goal).map(|it| study.solver.as_in_a_test(&it));
        values.is_some_and(|values| goal.holds(&values) == Some(true))
    };
    let shown =
        edge.limit.condition.as_ref().and_then(|it| Some(edge.goal().and(&study.shows(it)?)));
    let goal = shown.filter(is_met_by_a_test).unwrap_or_else(|| edge.goal());
    Obligation {
        wishes: vec![edge.limit.matters.clone()],
        met_by: edge.met_by(study),
        ..Obligation::new(edge.label(), goal)
    }
}

fn three_values(study: &Study) -> Vec<Obligation> {
    let edges = study.edges();
    let around = edges.iter().flat_map(|edge| {
        [-1, 0, 1].map(|steps| (edge, steps, edge.limit.point(study, edge.offset + steps)))
    });
    let obligations = around.filter_map(|(edge, steps, point)| {
        let label = format!("{}, next to the edge {}", in_words(&point), in_words(&edge.point));
        let beside = Obligation {
            wishes: vec![edge.limit.matters.clone()],
            ..Obligation::new(label, edge.limit.reach.and(&point))
        };
        if steps == 0 {
            Some(on_edge(study, edge))
        } else {
            edges.iter().all(|it| it.point != point).then_some(beside)
        }
    });
    obligations.unique_by(|it| it.goal.clone()).collect()
}

#[cfg(test)]
mod tests {
    use crate::fixture::cases;

    const AGE: &str = concat!("//- age.fence\n", include_str!("../../../examples/age.fence"));

    #[test]
    fn two_and_three_values_for_each_edge() {
        assert_eq!(cases(AGE, "boundary"), "0; 1; 61; 62; 120; 121");
        assert_eq!(cases(AGE, "boundary3"), "-1; 0; 1; 2; 60; 61; 62; 63; 119; 120; 121; 122");
    }

    #[test]
    fn a_float_has_a_neighbour_however_many_digits_it_has() {
        let of =
            |test: &str| cases(&format!("//- a.py\ndef f(x: float): return {test}"), "boundary");
        assert_eq!(
            of("x < 3.141592653589793"),
            "3.141592653589783 -> true; 3.141592653589793 -> false"
        );
        assert_eq!(of("x > 1e20"), "1e20 -> false; 1.00000000000001e20 -> true");
    }

    #[test]
    fn a_javascript_parse_gives_whole_neighbours() {
        let code = "//- a.js\nexport function f(s) { return parseInt(s, 10) > 99 }";
        assert_eq!(cases(code, "boundary"), "\"99\" -> false; \"100\" -> true");
    }

    #[test]
    fn the_other_inputs_let_the_edge_show() {
        let of = |body: &str| {
            cases(&format!("//- a.py\ndef f(age: int, member: bool):\n  {body}\n"), "boundary")
        };
        let expected = "17, true -> false; 18, true -> true";
        assert_eq!(of("return age >= 18 and member"), expected);
        assert_eq!(of("if age < 18: return False\n  return member"), expected);
        assert_eq!(of("return age * 0.07 > 7"), "99, false -> false; 100, false -> true");
    }

    #[test]
    fn edges_are_found_behind_arithmetic_helpers_and_parsing() {
        let of = |body: &str| {
            cases(
                &format!("//- a.py\ndef big(n):\n  return n > 9\ndef $0f(x):\n  return {body}\n"),
                "boundary",
            )
        };
        assert_eq!(of("x < 18.5"), "18.49 -> true; 18.5 -> false");
        assert_eq!(of("2 * x - 1 < 10"), "5 -> true; 6 -> false");
        assert_eq!(of("big(x + 1)"), "8 -> false; 9 -> true");
        assert_eq!(of("min(x, 7)"), "6 -> 6; 7 -> 7; 8 -> 7");
        assert_eq!(of("int(x) >= 18"), "\"17\" -> false; \"18\" -> true");
    }
}
