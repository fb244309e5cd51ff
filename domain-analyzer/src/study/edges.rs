//! Edges: the values on a limit and right next to it.

use foldhash::HashMap;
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
}

impl Edge {
    pub fn label(&self) -> String {
        format!("{}, {}", self.value, self.position)
    }

    pub fn goal(&self) -> Expr {
        self.limit.reach.and(&self.point)
    }

    pub fn met_by(&self, study: &Study) -> Expr {
        self.limit.met_by(study, self.offset)
    }
}

impl Limit {
    /// What counts as a test of an edge. For a float, any value close enough on the right side.
    pub fn met_by(&self, study: &Study, offset: i64) -> Expr {
        if !self.is_dense || offset == 0 {
            return self.reach.and(&self.point(study, offset));
        }
        let (beyond, within) = if offset < 0 { (Cmp::Lt, Cmp::Ge) } else { (Cmp::Gt, Cmp::Le) };
        let far = self.moved(study, CLOSE_STEPS * offset);
        // Another limit may lie just where values stop counting as close to this one.
        let is_hemmed_in = study.limits().iter().any(|it| it.left == self.left && it.right == far);
        let near = self.left.compare(if is_hemmed_in { beyond.mirrored() } else { within }, &far);
        Expr::all([self.reach.clone(), self.left.compare(beyond, &self.right), near])
    }
}

/// The wanted ones, which are told by their limit and offset.
pub fn edges(study: &Study, is_wanted: impl Fn(&Limit, i64) -> bool) -> Vec<Edge> {
    let limits = study.limits();
    let equations = limits
        .iter()
        .filter(|it| !it.cmp.is_ordering())
        .unique_by(|it| it.test())
        .counts_by(|it| it.left.clone());
    let mut edges: Vec<(usize, Edge)> = Vec::new();
    let mut witnesses: HashMap<Expr, Vec<Vec<Value>>> = HashMap::default();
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
    let points = points.sorted_by_key(is_outside).map(|(at, limit, offset)| {
        (at, limit, offset, limit.point(study, offset), is_wanted(limit, offset))
    });
    let points = points.collect_vec();
    // The witness for one limit may serve a later one, which then has no edge of its own.
    let last_wanted: HashMap<&Expr, usize> =
        points.iter().enumerate().filter(|(_, it)| it.4).map(|(at, it)| (&it.3, at)).collect();
    for (number, (at, limit, offset, point, is_wanted)) in points.iter().cloned().enumerate() {
        if last_wanted.get(&point).is_none_or(|last| *last < number) {
            continue;
        }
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
        if !is_wanted {
            continue;
        }
        let as_tested = study.solver.as_in_a_test(&witness);
        let is_settable = goal.holds(&as_tested) == Some(true);
        let value =
            if is_readable(&point) { in_words(&point) } else { study.example(&witness, &point) };
        let position = position(limit, offset, &witness);
        let limit = limit.clone();
        edges.push((at, Edge { limit, offset, point, value, position, witness, is_settable }));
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
