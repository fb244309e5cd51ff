//! Decision tables, and what each hit policy makes of the rules that match.

use std::sync::Arc;

use itertools::Itertools;

use super::{Build, Cell, Cmp, Expr, Field, Name, Native, Op, Outcome, RecordType};
use super::{Shape, Span, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Where a gap is reported: the table's first line.
    pub span: Span,
    pub policy: Policy,
    pub columns: Vec<Column>,
    pub outputs: Vec<Name>,
    pub rules: Vec<Rule>,
    /// For each output, its values from the highest priority down.
    pub priorities: Vec<Vec<Value>>,
    /// The outcome where no rule matches.
    pub default: Option<Outcome>,
    /// Tests of single columns. An input that fails one may match a rule, but is never a gap.
    pub expects: Vec<(usize, Expr)>,
    /// A finding points at the cell that causes it, and not at the rule or the table.
    pub marks_cells: bool,
    /// A rule could not be read, so what looks like a gap may be none.
    pub incomplete: bool,
}

/// What it means when several rules match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// It is a fault.
    #[default]
    Unique,
    /// The earliest wins.
    First,
    /// It is a fault unless their outcomes agree.
    Any,
    /// The outcome with the highest priority wins.
    Priority,
    /// The result lists their outcomes, in the order of the rules.
    RuleOrder,
    /// The result lists their outcomes, by priority.
    OutputOrder,
    Collect(Option<Aggregate>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Sum,
    Min,
    Max,
    Count,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    /// What the column's cells test.
    pub term: Expr,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// From 1, counting rules that could not be read too.
    pub number: usize,
    pub span: Span,
    /// One for each column.
    pub cells: Vec<Cell>,
    pub outcome: Outcome,
}

static UNDECIDED_TEST: Native =
    Native { name: "undecided", result: || Type::Bool, run: |_| Ok(Value::Unknown) };
static UNDECIDED_VALUE: Native =
    Native { name: "unknown", result: || Type::Any, run: |_| Ok(Value::Unknown) };

impl Expr {
    /// A test of a term that is not understood. No witness and no proof can rest on it.
    pub fn undecided(text: &str, term: &Self) -> Self {
        let text = Self::constant(Value::text(text));
        Self::apply(Op::Native(&UNDECIDED_TEST), vec![text, term.clone()])
    }

    pub fn undecided_value(text: &str) -> Self {
        Self::apply(Op::Native(&UNDECIDED_VALUE), vec![Self::constant(Value::text(text))])
    }

    /// The text of a test or a value that is not understood.
    pub fn as_undecided(&self) -> Option<&str> {
        let (Op::Native(native), [text, ..]) = self.operation()? else { return None };
        [&UNDECIDED_TEST, &UNDECIDED_VALUE].contains(native).then(|| text.value()?.as_text())?
    }
}

impl Policy {
    /// Each with its name and its letter in DMN.
    pub const NAMED: [(Self, &str, &str); 11] = [
        (Self::Unique, "UNIQUE", "U"),
        (Self::First, "FIRST", "F"),
        (Self::Any, "ANY", "A"),
        (Self::Priority, "PRIORITY", "P"),
        (Self::RuleOrder, "RULE ORDER", "R"),
        (Self::OutputOrder, "OUTPUT ORDER", "O"),
        (Self::Collect(None), "COLLECT", "C"),
        (Self::Collect(Some(Aggregate::Sum)), "COLLECT SUM", "C+"),
        (Self::Collect(Some(Aggregate::Min)), "COLLECT MIN", "C<"),
        (Self::Collect(Some(Aggregate::Max)), "COLLECT MAX", "C>"),
        (Self::Collect(Some(Aggregate::Count)), "COLLECT COUNT", "C#"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_uppercase().replace(['_', '-'], " ");
        Self::NAMED.iter().find(|it| it.1 == name || it.2 == name).map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    /// Whether one rule gives the result. Other tables have gaps and overlaps by design.
    pub fn is_single_hit(self) -> bool {
        matches!(self, Self::Unique | Self::First | Self::Any | Self::Priority)
    }

    /// Whether a rule can keep another from being used.
    pub fn masks(self) -> bool {
        matches!(self, Self::First | Self::Priority)
    }
}

impl Table {
    /// The inputs for which a rule gives the answer, or a part of it.
    pub fn region(&self, rule: usize) -> Expr {
        self.region_among(rule, || (0..self.rules.len()).collect())
    }

    /// As [`Self::region`], given at least the rules that share an input with it.
    pub fn region_among(&self, rule: usize, rivals: impl FnOnce() -> Vec<usize>) -> Expr {
        let rank = self.rank(rule);
        let rivals = self.policy.masks().then(rivals).into_iter().flatten();
        let winners = rivals.filter(|it| self.rank(*it) < rank);
        Expr::all(winners.map(|it| self.rules[it].test().not()).chain([self.rules[rule].test()]))
    }

    /// The inputs that no rule matches.
    pub fn unmatched(&self) -> Expr {
        Expr::all(self.rules.iter().map(|rule| rule.test().not()))
    }

    /// The lower comes first: the priority of each output, then the place in the table.
    pub fn rank(&self, rule: usize) -> (Vec<usize>, usize) {
        let values = match (&self.rules[rule].outcome, self.policy) {
            (Outcome::Returns(values), Policy::Priority | Policy::OutputOrder) => &values[..],
            _ => &[],
        };
        let place = |(value, order): (&Expr, &Vec<Value>)| {
            let is_it = |it: &Value| value.value().and_then(|own| own.equals(it)) == Some(true);
            order.iter().position(is_it).unwrap_or(order.len())
        };
        (std::iter::zip(values, &self.priorities).map(place).collect(), rule)
    }

    /// Whether the order of the rules rests on outputs that are computed or still open.
    pub fn has_unknown_ranks(&self) -> bool {
        let is_unknown = |rule: &Rule| match &rule.outcome {
            Outcome::Returns(values) => std::iter::zip(values, &self.priorities)
                .any(|(value, order)| !order.is_empty() && value.value().is_none()),
            _ => true,
        };
        matches!(self.policy, Policy::Priority | Policy::OutputOrder)
            && self.rules.iter().any(is_unknown)
    }

    pub fn ranked(&self) -> impl DoubleEndedIterator<Item = &Rule> {
        (0..self.rules.len()).sorted_by_cached_key(|it| self.rank(*it)).map(|it| &self.rules[it])
    }

    /// The same results for a format without priorities and default outputs.
    pub fn in_plain_order(&self) -> Self {
        let mut rules = self.ranked().cloned().collect_vec();
        let default = self.default.clone().filter(|_| self.policy.is_single_hit());
        let policy = match self.policy {
            _ if default.is_some() => Policy::First,
            Policy::Priority => Policy::First,
            Policy::RuleOrder | Policy::OutputOrder => Policy::Collect(None),
            plain => plain,
        };
        let any = Cell::new(self.span, "-", Expr::truth(true));
        let cells = vec![any; self.columns.len()];
        rules.extend(default.map(|outcome| Rule {
            number: self.rules.len() + 1,
            span: self.span,
            cells,
            outcome,
        }));
        Self { policy, rules, default: None, ..self.clone() }
    }

    /// What the table gives. It is null in a gap, and unknown where rules clash.
    pub fn result(&self) -> Expr {
        let (null, unknown) = (Expr::constant(Value::Null), Expr::constant(Value::Unknown));
        let default = self.default.as_ref().map(|it| self.value_of(it));
        let hits = self.ranked().map(|rule| (rule.test(), self.value_of(&rule.outcome)));
        let hits = hits.filter(|(test, _)| test.as_bool() != Some(false)).collect_vec();
        if self.has_unknown_ranks() && hits.len() > 1 {
            return unknown;
        }
        let pick =
            |rest, (test, value): &(Expr, Expr)| Expr::choose(test.clone(), value.clone(), rest);
        let list = |items| Expr::apply(Op::MakeList(Shape::List), items);
        let all = || {
            let each = hits.iter().map(|(test, value)| (test.clone(), list(vec![value.clone()])));
            let each = each.map(|hit| pick(list(Vec::new()), &hit));
            each.tree_reduce(|a, b| Expr::apply(Op::Add, vec![a, b])).unwrap_or(list(Vec::new()))
        };
        let total = |value_of: &dyn Fn(&Expr) -> Expr| {
            let each = hits
                .iter()
                .map(|(test, value)| pick(Expr::int(0), &(test.clone(), value_of(value))));
            each.tree_reduce(|a, b| Expr::apply(Op::Add, vec![a, b])).unwrap_or(Expr::int(0))
        };
        let count = || total(&|_| Expr::int(1));
        let (some, none) = match self.policy {
            policy if policy.is_single_hit() => {
                let first = hits.iter().rev().fold(default.unwrap_or(null), pick);
                let clash = match policy {
                    Policy::Unique => count().compare(Cmp::Gt, &Expr::int(1)),
                    Policy::Any => Expr::any(
                        hits.iter().map(|(test, value)| test.and(&value.compare(Cmp::Ne, &first))),
                    ),
                    _ => Expr::truth(false),
                };
                return Expr::choose(clash, unknown, first);
            }
            Policy::Collect(Some(Aggregate::Count)) => (count(), Expr::int(0)),
            Policy::Collect(Some(Aggregate::Sum)) => (total(&Expr::clone), null),
            Policy::Collect(Some(Aggregate::Min)) => (Expr::apply(Op::Min, vec![all()]), null),
            Policy::Collect(Some(Aggregate::Max)) => (Expr::apply(Op::Max, vec![all()]), null),
            _ => (all(), list(Vec::new())),
        };
        Expr::choose(self.unmatched(), default.unwrap_or(none), some)
    }

    /// Several outputs make a record.
    pub fn value_of(&self, outcome: &Outcome) -> Expr {
        match outcome {
            Outcome::Returns(only) if only.len() == 1 => only[0].clone(),
            Outcome::Returns(several) => {
                Expr::record(self.outputs.iter().cloned().zip(several.clone()))
            }
            _ => Expr::constant(Value::Unknown),
        }
    }
}

impl Expr {
    /// A record that is known only by its fields.
    pub fn record(fields: impl IntoIterator<Item = (Name, Self)>) -> Self {
        let typed = |(name, value): (Name, Self)| {
            (Field::new(name, value.value().map_or(Type::Any, Value::ty)), value)
        };
        let (fields, values) = fields.into_iter().map(typed).unzip();
        Self::apply(Op::MakeRecord(Arc::new(RecordType::anonymous(fields, Build::Literal))), values)
    }
}

impl Rule {
    pub fn test(&self) -> Expr {
        Expr::all(self.cells.iter().map(|cell| cell.test().clone()))
    }
}
