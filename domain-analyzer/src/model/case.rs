//! Obligations, and the cases that meet them.

use std::sync::Arc;

use super::{Expr, Name, Place, Program, Value};

/// Something that a technique wants tested.
#[derive(Clone, Debug)]
pub struct Obligation {
    /// For a person: "age = 13, lower edge of adult".
    pub label: String,
    /// An input meets the obligation when this holds of it.
    pub goal: Expr,
    /// What it takes for one of the user's tests to meet it, which may be less.
    pub met_by: Expr,
    /// What a new case should also satisfy if it can, the most important first.
    pub wishes: Vec<Expr>,
    /// Inputs to use as they are, where no predicate can ask for them: a value of the wrong kind.
    pub given: Vec<(usize, Value)>,
    /// It may share a case with other obligations that allow that.
    pub shares: bool,
}

impl Obligation {
    pub fn new(label: String, goal: Expr) -> Self {
        Self {
            label,
            met_by: goal.clone(),
            goal,
            wishes: Vec::new(),
            given: Vec::new(),
            shares: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Readable, on one line, and unique in its suite.
    pub name: String,
    /// `Unknown` where the user has to supply the value, which makes the case a to-do.
    pub inputs: Vec<Value>,
    pub expected: Expected,
    /// The labels of the obligations that it meets.
    pub covers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    Returns(Value, Origin),
    Raises(Name, Origin),
    /// Why there is no expected value, and what the user can do about it.
    Todo(String),
}

impl Expected {
    /// How the reason of a to-do starts when running the function would settle it.
    pub const NOT_MODELLED: &str = "fill in the expected result";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Spec,
    /// Worked out from the source, so it is what the function does and not what it should do.
    CurrentBehaviour,
    /// Recorded from the real function.
    Run,
}

/// Cases for one function, ready to be written as a test.
#[derive(Clone, Debug)]
pub struct Suite {
    pub function: Arc<Program>,
    /// Lower-case words for the test's name: "boundaries", "decision table".
    pub topic: String,
    /// Each has one input for each of the function's parameters.
    pub cases: Vec<Case>,
}

/// A call of a function in the user's tests.
#[derive(Clone, Debug)]
pub struct ExistingCase {
    /// `Unknown` where an argument cannot be read.
    pub inputs: Vec<Value>,
    pub place: Place,
    /// The runner skips it: it is there, but tests nothing yet.
    pub skipped: bool,
    /// It is not the call of another function with the same name.
    pub is_sure: bool,
}
