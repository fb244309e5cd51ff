//! Factors with a finite list of choices each: what a combinatorial suite is made from.

use std::sync::Arc;

use super::{Class, Cmp, Constraint, EnumType, Expr, FilePath, Input, Partition, Role, Span};
use super::{Subject, Type, Value};

/// A choice for each factor, where it has one.
pub type Picks = Vec<Option<usize>>;

/// Whether a row has every choice that a partial row has.
pub fn extends(row: &Picks, part: &Picks) -> bool {
    std::iter::zip(row, part).all(|(ours, theirs)| theirs.is_none() || ours == theirs)
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub factors: Vec<Factor>,
    pub rules: Vec<Rule>,
    pub plan: Plan,
    pub specials: Specials,
    /// Rows that the suite must start with. Their empty cells are filled.
    pub seeds: Vec<Picks>,
}

/// A parameter, a category or a partition.
#[derive(Clone, Debug, Default)]
pub struct Factor {
    pub name: String,
    pub span: Span,
    pub choices: Vec<Choice>,
    /// Its own strength, in place of the plan's.
    pub strength: Option<usize>,
    /// It follows from the other factors, and is not combined with them.
    pub is_result: bool,
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// Rows take these in turn. There is none for "this factor does not apply".
    pub names: Vec<String>,
    pub span: Span,
    pub role: Role,
    pub weight: u32,
}

/// What must hold of every row.
#[derive(Clone, Debug)]
pub struct Rule {
    pub condition: Condition,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Condition {
    /// A factor, and for each of its choices whether the condition holds.
    Among(usize, Vec<bool>),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// Which combinations a suite must hold.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub criterion: Criterion,
    pub groups: Vec<Group>,
    /// In a spec: the weight of the classes that lie inside a test.
    pub weights: Vec<(Expr, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// One ordinary row, and each other choice in its place in that row.
    Base,
    /// Every combination of the choices of so many factors.
    Strength(usize),
    All,
}

/// Factors with a strength of their own.
#[derive(Clone, Debug)]
pub struct Group {
    pub factors: Vec<usize>,
    /// `None` for the plan's.
    pub strength: Option<usize>,
    /// The group's rows are made first, and are then combined as the choices of one factor.
    pub is_nested: bool,
}

/// What becomes of invalid and single choices. No row has two of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Specials {
    /// Each is combined with the valid choices of the other factors.
    #[default]
    Combined,
    /// Each has one row, which says nothing of the other factors.
    Alone,
}

impl Default for Criterion {
    fn default() -> Self {
        Self::Strength(2)
    }
}

impl Choice {
    pub fn valid(name: impl Into<String>, span: Span) -> Self {
        Self { names: vec![name.into()], span, role: Role::Valid, weight: 1 }
    }

    pub fn name(&self) -> &str {
        self.names.first().map_or("n/a", String::as_str)
    }
}

impl Condition {
    /// That a factor with so many choices has this one.
    pub fn is(factor: usize, choices: usize, choice: usize) -> Self {
        Self::Among(factor, (0..choices).map(|it| it == choice).collect())
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn implies(self, then: Self) -> Self {
        Self::Any(vec![self.negated(), then])
    }

    /// The factors that it reads, with repeats.
    pub fn factors(&self) -> Vec<usize> {
        match self {
            Self::Among(factor, _) => vec![*factor],
            Self::Not(inner) => inner.factors(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::factors).collect(),
        }
    }

    fn to_test(&self, partitions: &[Partition]) -> Expr {
        match self {
            Self::Among(factor, holds) => {
                let is_short = holds.iter().filter(|it| **it).count() * 2 <= holds.len();
                let classes = std::iter::zip(&partitions[*factor].classes, holds);
                let listed = classes.filter(|it| *it.1 == is_short).map(|it| it.0.test.clone());
                if is_short { Expr::any(listed) } else { Expr::any(listed).not() }
            }
            Self::Not(inner) => inner.to_test(partitions).not(),
            Self::All(parts) => Expr::all(parts.iter().map(|it| it.to_test(partitions))),
            Self::Any(parts) => Expr::any(parts.iter().map(|it| it.to_test(partitions))),
        }
    }
}

impl Model {
    pub fn sizes(&self) -> Vec<usize> {
        self.factors.iter().map(|factor| factor.choices.len()).collect()
    }

    /// The subject of a whole file, with an input for each factor and a class for each choice.
    pub fn into_subject(self, path: &FilePath, text: &str) -> Subject {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut subject = Subject::new(name, path.clone(), Span::new(0, text.len()), Span::at(0));
        for (at, factor) in self.factors.iter().enumerate() {
            let members = factor.choices.iter().map(|it| (it.name().into(), Value::Unknown));
            let members = members.collect();
            let ty =
                Arc::new(EnumType { name: "".into(), home: None, members, transparent: false });
            subject.inputs.push(Input::new(&*factor.name, Type::Enum(ty.clone()), factor.span));
            let term = subject.term(at);
            let class = |(choice, member): (&Choice, Value)| Class {
                name: choice.name().into(),
                span: choice.span,
                test_span: choice.span,
                text: choice.names.join(" | "),
                test: term.compare_to(Cmp::Eq, member),
                role: choice.role,
                otherwise: false,
                outcome: None,
            };
            subject.partitions.push(Partition {
                name: factor.name.clone(),
                span: factor.span,
                input: Some(at),
                classes: std::iter::zip(&factor.choices, ty.values()).map(class).collect(),
                incomplete: false,
            });
        }
        let constraint = |it: &Rule| Constraint {
            test: it.condition.to_test(&subject.partitions),
            span: it.span,
        };
        subject.constraints = self.rules.iter().map(constraint).collect();
        subject.model = Some(Arc::new(self));
        subject
    }
}
