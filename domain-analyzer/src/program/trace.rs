//! What a run of the interpreter did on its way.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::Ending;
use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Statement(Span),
    /// An operand of "and", "or" and "not", or a whole test that has none.
    Condition(Span, bool),
    /// The test of a branch or a loop. For a loop over items, whether there is another.
    Decision(Span, bool),
    /// How far the left side lies above the right.
    Comparison(Span, f64),
    /// A loop was left after so many rounds had begun.
    Rounds(Span, usize),
    Defines(LocalId, Span),
    /// Only on a route, for what stands in for any number of rounds.
    MayDefine(LocalId, Span),
    Uses(LocalId, Span),
}

/// A traced run goes on past what is not modelled, as if that gave an unknown value.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The events of the call, then those of each call that the function made of itself.
    pub calls: Vec<Vec<Event>>,
    /// Events that steer a search and prove nothing: a helper's, and all after a guess.
    pub hints: Vec<Event>,
    pub ending: Ending,
    pub steps: usize,
    /// The last of the function's own statements that was begun.
    pub last: Span,
    /// The first code on the way that is not modelled.
    pub unmodelled: Option<Span>,
    /// The way on was guessed at some test.
    pub has_guessed: bool,
    /// As in [`super::Watch`].
    pub has_stand_ins: bool,
    /// A hash of the values that were handed to code that is not modelled.
    pub escaped: u64,
}

impl Trace {
    pub fn new(ending: Ending) -> Self {
        Self {
            calls: Vec::new(),
            hints: Vec::new(),
            ending,
            steps: 0,
            last: Span::default(),
            unmodelled: None,
            has_guessed: false,
            has_stand_ins: false,
            escaped: 0,
        }
    }

    /// With the hints.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.calls.iter().flatten().chain(&self.hints)
    }

    /// Whether the real function is sure to end the same way.
    pub fn is_exact(&self) -> bool {
        self.unmodelled.is_none()
            && match &self.ending {
                Ending::Returns(value) => value.is_known(),
                ending => !matches!(ending, Ending::Stuck(_)),
            }
    }
}

/// The branch distance of a test, with the sign of the difference where there is one.
pub fn gap(op: &Op, operands: &[Value]) -> Option<f64> {
    const MAX_COMPARED: usize = 40;
    match (op, operands) {
        (Op::Compare(_), [left, right]) => difference(left, right),
        (Op::Truthy(_), [number]) => number.as_f64(),
        (Op::Contains, [Value::List(_, items), item]) => {
            let gaps = items.iter().take(MAX_COMPARED).filter_map(|it| difference(item, it));
            gaps.min_by(|a, b| a.abs().total_cmp(&b.abs()))
        }
        (Op::Contains, [Value::Range { start, stop, .. }, item]) => {
            let item = item.as_f64()?;
            let (low, high) = (item - *start as f64, item - *stop as f64);
            Some(if low.abs() < high.abs() { low } else { high })
        }
        _ => None,
    }
}

fn difference(left: &Value, right: &Value) -> Option<f64> {
    let Some((a, b)) = left.as_text().zip(right.as_text()) else {
        return Some(left.as_f64()? - right.as_f64()?).filter(|it| it.is_finite());
    };
    if let ([a], [b]) = (a.as_bytes(), b.as_bytes()) {
        return Some(f64::from(*a) - f64::from(*b));
    }
    let unlike = std::iter::zip(a.bytes(), b.bytes()).filter(|(a, b)| a != b).count();
    let apart = (unlike + a.len().abs_diff(b.len())) as f64;
    Some(if a < b { -apart } else { apart })
}

/// A call that is made up for one run may have the address of another.
type Site = (*const Call, Option<Reference>);

/// Looks each callee up once, for many runs. The calling programs must outlive it.
pub struct Callees<'a> {
    library: &'a dyn Library,
    found: RefCell<HashMap<Site, Option<Arc<Program>>>>,
}

impl<'a> Callees<'a> {
    pub fn new(library: &'a dyn Library) -> Self {
        Self { library, found: RefCell::default() }
    }
}

impl Library for Callees<'_> {
    fn meaning(&self, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
        self.library.meaning(caller, need, operands)
    }

    fn function(&self, call: &Call) -> Option<Arc<Program>> {
        let key = (std::ptr::from_ref(call), call.reference.clone());
        self.found.borrow_mut().entry(key).or_insert_with(|| self.library.function(call)).clone()
    }
}
