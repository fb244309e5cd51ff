//! Domain testing: for each limit a point on it, one just off it, one well inside and one well
//! outside, and the corners where two limits meet.

use itertools::Itertools;

use super::Technique;
use super::boundary::on_edge;
use crate::model::{Cmp, Expr, Obligation};
use crate::study::{Limit, Study, in_words};

/// Steps from a limit that count as well away from it.
const MARGIN: i64 = 5;
const MAX_CORNERS: usize = 100;

pub static DOMAIN: Technique = Technique {
    name: "domain",
    summary: "on, off, in and out points of every edge, and the corners where edges meet",
    topic: "domain",
    obligations,
};

fn obligations(study: &Study) -> Vec<Obligation> {
    let limits: Vec<&Limit> =
        study.limits().iter().filter(|it| it.cmp.is_ordering()).unique_by(|it| it.test()).collect();
    let on_and_off = study.edges().iter().map(|edge| on_edge(study, edge));
    let in_and_out = limits.iter().flat_map(|limit| {
        [(Cmp::Lt, -1), (Cmp::Gt, 1)].map(|(side, sign)| {
            let beyond = |steps: i64| limit.left.compare(side, &limit.moved(study, sign * steps));
            let place = if limit.cmp.accepts(sign.cmp(&0)) { "inside" } else { "outside" };
            let label = format!("well {place} {}", in_words(&limit.test()));
            Obligation {
                wishes: vec![limit.matters.clone(), beyond(MARGIN)],
                ..Obligation::new(label, limit.reach.and(&beyond(1)))
            }
        })
    });
    let meet = |[a, b]: &[&Limit; 2]| a.left != b.left || a.relates_terms() || b.relates_terms();
    let corners = limits.iter().copied().array_combinations().filter(meet).filter_map(|[a, b]| {
        let point = last_inside(study, a).and(&last_inside(study, b));
        let goal = a.reach.and(&b.reach).and(&point);
        study
            .solver
            .witness(&goal)
            .map(|_| Obligation::new(format!("corner: {}", in_words(&point)), goal))
    });
    on_and_off.chain(in_and_out).chain(corners.take(MAX_CORNERS)).collect()
}

fn last_inside(study: &Study, limit: &Limit) -> Expr {
    let inside = limit.offsets().iter().find(|offset| limit.cmp.accepts((**offset).cmp(&0)));
    limit.point(study, inside.copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use crate::fixture::cases;

    #[test]
    fn a_limit_between_inputs_gets_four_points() {
        let function = "//- a.py\ndef f(a: int, b: int):\n  return a + b > 10\n";
        assert_eq!(
            cases(function, "domain"),
            "1, 9 -> false; 1, 10 -> true; 1, 1 -> false; 1, 15 -> true"
        );
    }
}
