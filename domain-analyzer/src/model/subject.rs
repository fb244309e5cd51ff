//! The subject: what a spec, a table or a function is read into.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::cause_effect::CauseEffect;
use super::choices::{Model, Plan};
use super::{Cmp, Expr, FilePath, Name, Span, Table, Type, Value};

#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    pub path: FilePath,
    pub span: Span,
    pub name_span: Span,
    /// A function's parameters come first, then its opaque inputs.
    pub inputs: Vec<Input>,
    /// Combinations of inputs that break one of these never occur.
    pub constraints: Vec<Constraint>,
    /// What every result must satisfy.
    pub acceptance: Vec<Acceptance>,
    pub partitions: Vec<Partition>,
    pub tables: Vec<Table>,
    pub graph: CauseEffect,
    pub binding: Option<Binding>,
    /// How its classes are combined by default. The factors of the plan's groups are inputs.
    pub plan: Option<Plan>,
    /// The same subject as plain choices, if it was read from a PICT, ACTS or TSL file.
    pub model: Option<Arc<Model>>,
    /// The same with the inputs of the decisions that feed it, and tied to their results.
    pub composed: Option<Arc<Subject>>,
    pub machine: Option<Arc<super::machine::Machine>>,
    /// A statement could not be read.
    pub incomplete: bool,
    /// A range or a constraint could not be read, so a witness might be an impossible input.
    pub lacks_constraint: bool,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: Name,
    pub ty: Type,
    /// The span of its name.
    pub span: Span,
    /// The values that it can have, as a test of this input: `in [1..200]`.
    pub domain: Option<Expr>,
    /// The value to use where any would do.
    pub default: Option<Value>,
    /// False for an opaque input, such as the result of an unknown call.
    pub settable: bool,
    /// It is an unknown value made a float, so it may never have a fraction.
    pub may_be_whole: bool,
    /// It describes the world around the function, such as a full disk, and is no argument.
    pub is_environment: bool,
    /// What an opaque input most likely is, in terms of inputs without a guess. Not for proofs.
    pub guess: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub test: Expr,
    pub span: Span,
}

/// A condition on the inputs, and on the result as one more input after them.
#[derive(Clone, Debug)]
pub struct Acceptance {
    pub test: Expr,
    pub span: Span,
    pub text: String,
}

/// Classes that should hold each value once.
#[derive(Clone, Debug)]
pub struct Partition {
    /// The input's name, where the partition has none of its own.
    pub name: String,
    /// Where a gap is reported.
    pub span: Span,
    /// `None` for a partition across inputs.
    pub input: Option<usize>,
    pub classes: Vec<Class>,
    /// A class could not be read, so what looks like a gap may be none.
    pub incomplete: bool,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    /// From its first keyword to the end of its test.
    pub span: Span,
    pub test_span: Span,
    /// The test as it is written.
    pub text: String,
    /// For an `otherwise`, that no other class holds.
    pub test: Expr,
    pub role: Role,
    pub otherwise: bool,
    /// What the spec says of every input in this class.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Valid,
    /// At most one in a case, so that it cannot hide another.
    Invalid,
    /// Valid, and tested once instead of in combination.
    Single,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// One expression for each output.
    Returns(Vec<Expr>),
    Raises(Name),
    /// Not filled in yet.
    Open,
}

/// The function that a spec describes.
#[derive(Clone, Debug)]
pub struct Binding {
    pub path: FilePath,
    /// With its class, if it has one: `Cart.total`.
    pub function: String,
    pub span: Span,
}

impl Subject {
    pub fn new(name: String, path: FilePath, span: Span, name_span: Span) -> Self {
        Self {
            name,
            path,
            span,
            name_span,
            inputs: Vec::new(),
            constraints: Vec::new(),
            acceptance: Vec::new(),
            partitions: Vec::new(),
            tables: Vec::new(),
            graph: CauseEffect::default(),
            binding: None,
            plan: None,
            model: None,
            machine: None,
            composed: None,
            incomplete: false,
            lacks_constraint: false,
        }
    }

    /// The expression that reads an input.
    pub fn term(&self, input: usize) -> Expr {
        Expr::input(input, self.inputs[input].name.clone())
    }

    /// Whether some of its text could not be read.
    pub fn has_broken_parts(&self) -> bool {
        let parts = self
            .partitions
            .iter()
            .map(|it| it.incomplete)
            .chain(self.tables.iter().map(|it| it.incomplete));
        parts.chain([self.incomplete, self.lacks_constraint]).any(|incomplete| incomplete)
    }

    /// All its places, but for those in a `model`, a `machine` or what is `composed`.
    pub fn visit_spans(&mut self, visit: &mut impl FnMut(&mut Span)) {
        visit(&mut self.span);
        visit(&mut self.name_span);
        self.binding.iter_mut().for_each(|it| visit(&mut it.span));
        self.inputs.iter_mut().for_each(|it| visit(&mut it.span));
        self.constraints.iter_mut().for_each(|it| visit(&mut it.span));
        self.acceptance.iter_mut().for_each(|it| visit(&mut it.span));
        self.graph.vertices.iter_mut().for_each(|it| visit(&mut it.span));
        self.graph.ties.iter_mut().for_each(|it| visit(&mut it.span));
        for partition in &mut self.partitions {
            visit(&mut partition.span);
            let classes = partition.classes.iter_mut();
            classes.flat_map(|it| [&mut it.span, &mut it.test_span]).for_each(&mut *visit);
        }
        for table in &mut self.tables {
            visit(&mut table.span);
            for rule in &mut table.rules {
                visit(&mut rule.span);
                rule.cells.iter_mut().for_each(|it| visit(&mut it.span));
            }
        }
    }

    /// That no part of the environment needs a set-up.
    pub fn usual_environment(&self) -> Expr {
        let environment = self.inputs.iter().enumerate().filter(|it| it.1.is_environment);
        Expr::all(environment.map(|(at, input)| {
            input.usual().map_or(Expr::truth(false), |it| self.term(at).compare_to(Cmp::Eq, it))
        }))
    }

    /// What holds of every input that can occur.
    pub fn domain(&self) -> Expr {
        let domains = self.inputs.iter().filter_map(|input| input.domain.clone());
        Expr::all(domains.chain(self.constraints.iter().map(|it| it.test.clone())))
    }
}

impl Input {
    pub fn new(name: impl Into<Name>, ty: Type, span: Span) -> Self {
        Self {
            name: name.into(),
            ty,
            span,
            domain: None,
            default: None,
            settable: true,
            may_be_whole: false,
            is_environment: false,
            guess: None,
        }
    }

    /// The state of an environment that needs no set-up: its first member, or false.
    pub fn usual(&self) -> Option<Value> {
        match &self.ty {
            Type::Bool => Some(Value::Bool(false)),
            Type::Enum(of) => of.values().next(),
            _ => None,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Returns(values) => write!(f, "{}", values.iter().format(", ")),
            Self::Raises(error) => write!(f, "raises {error}"),
            Self::Open => write!(f, "?"),
        }
    }
}
