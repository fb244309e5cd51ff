//! Obligations, and the cases that meet them.

use std::fmt;
use std::sync::Arc;

use super::predicate::Independence;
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
    /// It is one half of this pair. Cases that hold any such pair meet it, whatever `met_by` says.
    pub pair: Option<Independence>,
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
            pair: None,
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
    Todo(Todo),
}

/// Why there is no expected value, and what the user can do about it.
#[derive(Clone, Debug, PartialEq)]
pub enum Todo {
    /// Running the function would settle it. With the code that is not modelled, if that is known.
    NotModelled(Option<String>),
    /// The source shows that it fails, and not on purpose.
    Fails(super::Fault),
    Other(String),
}

impl Case {
    /// One that has nothing but its inputs yet.
    pub fn open(inputs: Vec<Value>) -> Self {
        let expected = Expected::Todo(Todo::NotModelled(None));
        Self { name: String::new(), inputs, expected, covers: Vec::new() }
    }
}

impl Suite {
    /// Calls that are only to be run.
    pub fn of_calls(function: &Arc<Program>, calls: impl IntoIterator<Item = Vec<Value>>) -> Self {
        let (function, cases) = (function.clone(), calls.into_iter().map(Case::open).collect());
        Self { function, topic: String::new(), set_up: None, cases, failure: None }
    }
}

impl ExistingCase {
    /// Whether the runner is sure to make this call.
    pub fn is_run(&self) -> bool {
        self.is_sure && !self.skipped
    }
}

impl Expected {
    /// A to-do that only the user can settle.
    pub fn todo(reason: impl Into<String>) -> Self {
        Self::Todo(Todo::Other(reason.into()))
    }
}

impl fmt::Display for Todo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotModelled(None) => f.write_str("fill in the expected result"),
            Self::NotModelled(Some(code)) => {
                write!(f, "{}: it depends on {code}", Self::NotModelled(None))
            }
            Self::Fails(fault) => {
                write!(f, "the function fails with {fault}, which is likely a fault")
            }
            Self::Other(reason) => f.write_str(reason),
        }
    }
}

/// What a suite leaves out, or what else its reader should know.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// Why no test can be written for the cases.
    Obstacle(String),
    /// The first labels of the obligations that were neither met nor proved impossible.
    Undecided(Vec<String>),
    Remark(String),
    /// What a run has shown, which an editor tells too.
    Warning(String),
}

impl Note {
    /// `None` if there are no labels.
    pub fn undecided(labels: impl IntoIterator<Item = String>) -> Option<Self> {
        const MAX_NAMED: usize = 5;
        let labels: Vec<String> = labels.into_iter().take(MAX_NAMED).collect();
        (!labels.is_empty()).then_some(Self::Undecided(labels))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Obstacle(text) | Self::Remark(text) | Self::Warning(text) => f.write_str(text),
            Self::Undecided(labels) => write!(f, "No input was found for: {}", labels.join("; ")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Spec,
    /// Worked out from the source, so it is what the function does and not what it should do.
    CurrentBehaviour,
    /// As `CurrentBehaviour`, for a function that returns nothing. The value is that of the parameter
    /// at this position after the call, or some of its fields.
    Afterwards(usize),
    /// As `CurrentBehaviour`, for a function that returns an iterator. The value lists its items.
    Items,
    /// Recorded from the real function.
    Run,
}

/// Cases for one function, ready to be written as a test.
#[derive(Clone, Debug)]
pub struct Suite {
    pub function: Arc<Program>,
    /// Lower-case words for the test's name: "boundaries", "decision table".
    pub topic: String,
    /// What the user has to arrange for all its cases. Until then the runner skips them.
    pub set_up: Option<String>,
    /// Each has one input for each of the function's parameters.
    pub cases: Vec<Case>,
    /// The call that fails in each of them.
    pub failure: Option<super::Failure>,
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
