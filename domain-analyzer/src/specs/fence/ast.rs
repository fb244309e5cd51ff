//! A file as it is written. What could not be parsed is `None`, and has a finding.

use crate::model::cause_effect::TieKind;
use crate::model::choices::Criterion;
use crate::model::{Aggregate, Cmp, Name, Policy, Role, Span};

/// Words that mean something in an expression, so that an input needs backticks to be called so.
pub const RESERVED: &[&str] = &[
    "and",
    "or",
    "not",
    "in",
    "matches",
    "if",
    "then",
    "else",
    "true",
    "false",
    "null",
    "otherwise",
];

pub const STATEMENTS: &[&str] = &[
    "input",
    "let",
    "require",
    "partition",
    "table",
    "combine",
    "ensure",
    "environment",
    "cause",
    "effect",
    "exclusive",
    "inclusive",
    "at_least_one",
    "one_of",
];

pub const POLICIES: &[(&str, Policy)] = &[
    ("unique", Policy::Unique),
    ("first", Policy::First),
    ("any", Policy::Any),
    ("collect", Policy::Collect(None)),
    ("collect_sum", Policy::Collect(Some(Aggregate::Sum))),
    ("collect_min", Policy::Collect(Some(Aggregate::Min))),
    ("collect_max", Policy::Collect(Some(Aggregate::Max))),
    ("collect_count", Policy::Collect(Some(Aggregate::Count))),
];

#[derive(Clone, Debug)]
pub struct Word {
    pub name: Name,
    pub span: Span,
    /// In backticks or quotes, and so never a keyword.
    pub quoted: bool,
}

#[derive(Debug)]
pub struct Spec {
    pub name: Word,
    pub span: Span,
    pub binding: Option<Binding>,
    pub inputs: Vec<Input>,
    pub lets: Vec<Let>,
    pub requires: Vec<Node>,
    pub ensures: Vec<Node>,
    pub partitions: Vec<Partition>,
    pub tables: Vec<Table>,
    pub combines: Vec<Combine>,
    pub machine: Option<super::machine_ast::Machine>,
    /// Each `combine weight N of CONDITION`.
    pub weights: Vec<(Node, u32)>,
    pub ties: Vec<Tie>,
    pub masks: Vec<Mask>,
    /// Something that may have been an input or a constraint could not be parsed.
    pub incomplete: bool,
    /// What could not be read may rule inputs out.
    pub lacks_constraint: bool,
}

#[derive(Debug)]
pub struct Combine {
    pub criterion: Criterion,
    /// The inputs after `of`. Without any, it is about the whole spec.
    pub inputs: Vec<Word>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Binding {
    pub file: String,
    pub function: String,
    /// No function is named, so it is the one with the name of the spec.
    pub implied: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Input {
    pub name: Word,
    pub span: Span,
    pub ty: Option<Type>,
    pub is_environment: bool,
    /// Unless this holds, the input is null.
    pub when: Option<Node>,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub domain: Option<Node>,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Plain(crate::model::Type),
    Enum(Vec<Word>),
    List(Box<Type>),
    Optional(Box<Type>),
    Record(Vec<(Word, Type)>),
}

#[derive(Debug)]
pub struct Let {
    pub name: Word,
    pub span: Span,
    pub value: Option<Node>,
    pub kind: LetKind,
    /// After the name of a cause or an effect.
    pub colon: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LetKind {
    Value,
    Cause,
    Effect,
}

/// `exclusive a, b`, and the like.
#[derive(Debug)]
pub struct Tie {
    pub kind: TieKind,
    pub members: Vec<Node>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Mask {
    pub by: Word,
    pub effect: Word,
}

#[derive(Clone, Debug)]
pub struct Partition {
    /// For the classes that follow an input, the input's.
    pub name: Word,
    pub named: bool,
    pub span: Span,
    /// What its classes' tests are about.
    pub of: Option<Node>,
    pub classes: Vec<Class>,
    /// The closing brace.
    pub close: Option<Span>,
    pub incomplete: bool,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Word,
    pub role: Role,
    /// Without its outcome.
    pub span: Span,
    pub colon: Option<Span>,
    pub test: Option<Node>,
    pub outcome: Option<Output>,
}

#[derive(Debug)]
pub struct Table {
    pub name: Option<Word>,
    /// From `table` to the opening brace.
    pub head: Span,
    pub span: Span,
    pub policy: Policy,
    /// Every line of cells that is not folded, separators included.
    pub rows: Vec<Row>,
    pub columns: Vec<Option<Node>>,
    pub outputs: Vec<Name>,
    pub rules: Vec<Rule>,
    pub incomplete: bool,
}

#[derive(Debug)]
pub struct Row {
    pub span: Span,
    /// What lies between each two bars, without the blanks around it.
    pub cells: Vec<Span>,
    /// Markdown's `|---|---|`.
    pub separator: bool,
}

#[derive(Debug, Default)]
pub struct Rule {
    pub span: Span,
    /// Its cells are not parsed yet.
    pub is_folded: bool,
    /// Both lists are empty for a row with the wrong number of cells.
    pub cells: Vec<Option<Node>>,
    pub outputs: Vec<Option<Output>>,
}

#[derive(Clone, Debug)]
pub enum Output {
    Open,
    Raises(Name),
    Value(Node),
    /// Plain words: text, unless they are an expression that names an input or a `let`.
    Words {
        span: Span,
        words: Vec<Word>,
        parsed: Option<Node>,
    },
}

/// Expressions and unary tests share one grammar. Where a node stands decides which it is.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Name(Word),
    /// A number, date, time or duration, as its span spells it.
    Literal,
    Text(String),
    Field(Box<Node>, Word),
    Index(Box<Node>, Box<Node>),
    Call(Word, Vec<Node>),
    /// `all(item in list: test)`
    Quantifier {
        name: Word,
        item: Word,
        list: Box<Node>,
        test: Box<Node>,
    },
    Negative(Box<Node>),
    /// Left to right.
    Arithmetic(Box<Node>, Vec<(&'static str, Node)>),
    /// `a < b <= c`
    Compare(Box<Node>, Vec<(Cmp, Node)>),
    /// `x in [1..5]`, `x in items`, `"@" in address`
    In(Box<Node>, Box<Node>),
    /// A value and a unary test: `x matches "a+"`, `x is null`.
    Satisfies(Box<Node>, Box<Node>),
    Not(Box<Node>),
    And(Vec<Node>),
    Or(Vec<Node>),
    Implies(Box<Node>, Box<Node>),
    If(Box<[Node; 3]>),
    List(Vec<Node>),
    /// Alternatives between commas, or one thing in parentheses.
    Group(Vec<Node>),
    /// `-`
    Anything,
    /// `< 10`
    Bound(Cmp, Box<Node>),
    Range(Box<Range>),
    Matches(Box<Node>),
}

#[derive(Clone, Debug)]
pub struct Range {
    pub low: Option<Node>,
    pub high: Option<Node>,
    /// Whether each end belongs to it. `None` for `1..5`, which holds both.
    pub closed: Option<(bool, bool)>,
}

impl Word {
    pub fn is(&self, keyword: &str) -> bool {
        !self.quoted && *self.name == *keyword
    }
}

impl Node {
    pub fn new(kind: NodeKind, span: Span) -> Self {
        Self { kind, span }
    }

    pub fn name(word: Word) -> Self {
        Self { span: word.span, kind: NodeKind::Name(word) }
    }

    pub fn as_word(&self) -> Option<&Word> {
        if let NodeKind::Name(word) = &self.kind { Some(word) } else { None }
    }

    /// Whether it needs something to test, as `< 10` does.
    pub fn is_unary_test(&self) -> bool {
        use NodeKind::*;
        match &self.kind {
            Anything | Bound(..) | Range(_) | Matches(_) => true,
            Group(parts) if parts.len() > 1 => true,
            Group(parts) | List(parts) | And(parts) | Or(parts) => {
                parts.iter().any(Self::is_unary_test)
            }
            Not(inner) => inner.is_unary_test(),
            _ => false,
        }
    }

    pub fn is_otherwise(&self) -> bool {
        self.as_word().is_some_and(|word| word.is("otherwise") || word.is("else"))
    }
}
