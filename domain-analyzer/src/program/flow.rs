//! A function's decisions and exits, as predicates over its inputs.

use std::sync::Arc;

use super::{execute, infer, walk};
use crate::logic::{Solver, World};
use crate::model::{Expr, Input, Library, LocalId, Name, Program, Span, Subject, Type, Width};

/// A `reach` holds of at least every input that gets to a place, and of no other unless it reads
/// an opaque input.
#[derive(Debug)]
pub struct Flow {
    pub program: Arc<Program>,
    /// The parameters, then the opaque inputs, with their declared types.
    pub inputs: Vec<Input>,
    /// In the order of execution, as are the other lists.
    pub decisions: Vec<Decision>,
    pub conditions: Vec<Condition>,
    /// Each "and" and "or" that the user wrote.
    pub junctions: Vec<Condition>,
    pub ladders: Vec<Ladder>,
    pub exits: Vec<Exit>,
    /// Every operation on an input, which tells what type the input has.
    pub uses: Vec<Expr>,
    /// The first place at which an input goes to code that is not modelled.
    pub escape: Option<Span>,
}

/// A branch: an arm of an `if`, a case of a switch, a conditional expression.
#[derive(Debug)]
pub struct Decision {
    /// The test, or the row of a table that the test is run on.
    pub span: Span,
    pub reach: Expr,
    pub test: Expr,
    pub origin: Source,
    pub action: Action,
}

/// Where a decision or a condition is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Own,
    /// A loop over a constant table runs it once for each row.
    Row,
    /// Its span is the call's.
    Helper,
    Implicit,
}

/// What a branch does in the end.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Returns(Expr),
    /// Does nothing else.
    Raises(Name),
    /// The value that the local had before the ladder is `Unknown` if it had none.
    Assigns {
        local: LocalId,
        value: Expr,
        before: Expr,
    },
    /// The value of a conditional expression.
    Gives(Expr),
    /// Ends by storing a constant in a field or an item. With its text.
    Stores(Name, crate::model::Value),
    /// With its text.
    Other(Name),
}

#[derive(Debug)]
pub struct Condition {
    pub span: Span,
    pub reach: Expr,
    pub test: Expr,
    pub origin: Source,
    /// It is in a loop, of which only the first round is modelled.
    pub repeats: bool,
    /// Where the operator of a comparison is written, if that is plain.
    pub operator: Option<Span>,
}

/// Decisions that follow one another and together choose one result.
#[derive(Debug)]
pub struct Ladder {
    /// Indices of decisions.
    pub arms: Vec<usize>,
    pub rest: Rest,
    /// An arm is tried only if none before it was taken.
    pub exclusive: bool,
    /// An arm adds to what those before it have assigned, so that several can apply.
    pub accumulates: bool,
    /// An arm runs on into the code after the ladder.
    pub rejoins: bool,
}

/// What happens when no arm of a ladder is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum Rest {
    /// An `else`, or a `return` or `raise` right after the ladder.
    Otherwise {
        span: Span,
        action: Action,
        is_branch: bool,
        reach: Expr,
    },
    FallsOff,
    GoesOn,
}

#[derive(Debug)]
pub struct Exit {
    pub span: Span,
    pub reach: Expr,
    pub kind: ExitKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExitKind {
    Returns(Expr),
    Raises(Name),
    FallsOff,
}

impl Action {
    /// The constant that it returns or assigns.
    pub fn value(&self) -> Option<&crate::model::Value> {
        self.result()?.value()
    }

    pub fn result(&self) -> Option<&Expr> {
        match self {
            Self::Returns(value) | Self::Gives(value) | Self::Assigns { value, .. } => Some(value),
            _ => None,
        }
    }

    /// Whether two branches come to the same.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self.result(), other.result()) {
            // Each call is an input of its own, even where two are written the same.
            (Some(a), Some(b)) => a == b || a.to_string() == b.to_string(),
            _ => self == other,
        }
    }
}

impl Rest {
    pub fn is_otherwise(&self) -> bool {
        matches!(self, Self::Otherwise { .. })
    }
}

impl Flow {
    pub fn of(program: &Arc<Program>, library: &dyn Library) -> Self {
        execute::execute(program, library).0
    }

    /// Whether it is worth working out a function's flow.
    pub fn has_conditions(program: &Program) -> bool {
        walk::has_conditions(&program.body)
    }

    /// Whether a function may have edges, be it only those of a helper.
    pub fn may_have_edges(program: &Program) -> bool {
        walk::has_conditions(&program.body) || walk::hands_over_a_limit(&program.body)
    }

    pub fn tests_something(&self) -> bool {
        Self::has_conditions(&self.program)
            || (Self::may_have_edges(&self.program) && !self.conditions.is_empty())
    }

    /// The function as a subject, with types inferred for the inputs that declare none.
    pub fn subject(&self) -> Subject {
        let program = &self.program;
        let mut subject = Subject::new(
            program.name.clone(),
            program.path.clone(),
            program.span,
            program.name_span,
        );
        subject.inputs = infer::inputs(self);
        subject
    }

    pub fn solver(&self, subject: &Subject) -> Solver {
        let world = if self.program.dialect.enforces_types { World::Typed } else { World::Loose };
        let mut declared = self.inputs.clone();
        for input in &mut declared {
            // The widest integers vary by platform, so a guard against their limits is not dead.
            if let Type::Int(Some(width @ Width { bits: 64, .. })) = input.ty {
                input.ty = Type::Int(Some(Width { bits: 128, ..width }));
            }
        }
        Solver::new(subject, world, declared)
    }

    /// The source of a span, on one line.
    pub fn text(&self, span: Span) -> String {
        one_line(span.of(&self.program.text))
    }
}

/// Code as a message quotes it.
pub fn one_line(code: &str) -> String {
    const MAX_CHARS: usize = 80;
    let mut line = String::new();
    for word in code.split_whitespace() {
        let space = if line.is_empty() { "" } else { " " };
        line.extend(space.chars().chain(word.chars().take(MAX_CHARS + 1)));
        if let Some((cut, _)) = line.char_indices().nth(MAX_CHARS) {
            return format!("{}…", &line[..cut]);
        }
    }
    line
}
