//! Edges: the values on a limit and right next to it.

use itertools::Itertools;

use super::{Limit, Study, in_words, is_readable};
use crate::model::*;

/// A term that is equated with more constants than this is a code, and has no neighbours.
const MAX_EQUATIONS: usize = 2;
/// A float that is within so many steps of a limit tests its edge.
const CLOSE_STEPS: i64 = 10;

pub struct Edge {
    pub limit: Limit,
    /// In steps from the limit.
    pub offset: i64,
    pub point: Expr,
    /// "age = 13"
    pub value: String,
    /// "lower edge of adult"
    pub position: String,
    pub witness: Vec<Value>,
    /// A test can bring it about by its arguments alone.
    pub is_settable: bool,
    /// Another limit lies just where values stop counting as close to this one.
    is_hemmed_in: bool,
}

impl Edge {
    pub fn label(&self) -> String {
        format!("{}, {}", self.value, self.position)
    }

    pub fn goal(&self) -> Expr {
        self.limit.reach.and(&self.point)
    }

    /// What counts as a test of this edge. For a float, any value close enough on the right side.
    pub fn met_by(&self, study: &Study) -> Expr {
        let limit = &self.limit;
        if !limit.is_dense || self.offset == 0 {
            return self.goal();
        }
        let (beyond, within) =
            if self.offset < 0 { (Cmp::Lt, Cmp::Ge) } else { (Cmp::Gt, Cmp::Le) };
        let within = if self.is_hemmed_in { beyond.mirrored() } else { within };
        let near = limit.left.compare(within, &limit.moved(study, CLOSE_STEPS * self.offset));
        Expr::all([limit.reach.clone(), limit.left.compare(beyond, &limit.right), near])
    }
}

pub fn edges(study: &Study) -> Vec<Edge> {
    let limits = study.limits();
    let equations = limits
        .iter()
        .filter(|it| !it.cmp.is_ordering())
        .unique_by(|it| it.test())
        .counts_by(|it| it.left.clone());
    let mut edges: Vec<(usize, Edge)> = Vec::new();
    let mut witnesses: foldhash::HashMap<Expr, Vec<Vec<Value>>> = Default::default();
    let points = limits.iter().enumerate().flat_map(|(at, limit)| {
        let is_code = !limit.cmp.is_ordering() && equations[&limit.left] > MAX_EQUATIONS;
        limit
            .offsets()
            .iter()
            .filter(move |it| !is_code || **it == 0)
            .map(move |offset| (at, limit, *offset))
    });
    // A value is named after the class that it is in, and not after one that it just misses.
    let is_outside = |(_, limit, offset): &(usize, &Limit, i64)| {
        limit.region.is_some() && !limit.cmp.accepts(offset.cmp(&0))
    };
    for (at, limit, offset) in points.sorted_by_key(is_outside) {
        let point = limit.point(study, offset);
        let (goal, known) = (limit.reach.and(&point), witnesses.entry(point.clone()).or_default());
        if known.iter().any(|witness| goal.holds(witness) == Some(true)) {
            continue;
        }
        let inside = limit.region.clone().filter(|_| limit.cmp.accepts(offset.cmp(&0)));
        let mut wishes = inside
            .map(|it| it.and(&limit.matters))
            .into_iter()
            .chain([limit.matters.clone(), Expr::truth(true)])
            .dedup();
        let Some(witness) = wishes.find_map(|wish| study.solver.witness(&goal.and(&wish))) else {
            continue;
        };
        known.push(witness.clone());
        let as_tested = study.solver.as_in_a_test(&witness);
        let is_settable = goal.holds(&as_tested) == Some(true);
        let value =
            if is_readable(&point) { in_words(&point) } else { study.example(&witness, &point) };
        let position = position(limit, offset, &witness);
        let is_hemmed_in = limit.is_dense && {
            let far = limit.moved(study, CLOSE_STEPS * offset);
            limits.iter().any(|it| it.left == limit.left && it.right == far)
        };
        let limit = limit.clone();
        edges.push((
            at,
            Edge { limit, offset, point, value, position, witness, is_settable, is_hemmed_in },
        ));
    }
    let first_of_term = |edge: &Edge| limits.iter().position(|it| it.left == edge.limit.left);
    let place = |edge: &Edge| edge.limit.moved(study, edge.offset).value().and_then(Value::as_num);
    edges.sort_by_cached_key(|(at, edge)| (first_of_term(edge), place(edge), *at, edge.offset));
    edges.into_iter().map(|(_, edge)| edge).collect()
}

fn position(limit: &Limit, offset: i64, witness: &[Value]) -> String {
    let Some(region) = &limit.region else { return format!("edge of {}", limit.owner) };
    let is_inside = region.holds(witness) == Some(true);
    let is_upper =
        matches!(limit.cmp, Cmp::Lt | Cmp::Le) == (limit.cmp.accepts(offset.cmp(&0)) == is_inside);
    let side = match (is_inside, limit.cmp.is_ordering() && !limit.relates_terms(), is_upper) {
        (true, false, _) => "edge of",
        (true, _, true) => "upper edge of",
        (true, _, false) => "lower edge of",
        (false, false, _) => "just outside",
        (false, _, true) => "just above",
        (false, _, false) => "just below",
    };
    format!("{side} {}", limit.owner)
}
