//! The small faults that a function might have had: each changes one operator or one number.

use std::cell::OnceCell;

use foldhash::HashMap;
use itertools::Itertools;

use super::structure::{all_statements, decisions};
use super::walk::{Part, change_nodes, walk};
use super::{Event, Trace};
use crate::model::*;

/// Numbers of one written table that are changed.
const MAX_TABLE: usize = 40;

#[derive(Debug)]
pub struct Mutant {
    /// Of the expression that is changed.
    pub span: Span,
    /// What turns the source into the mutant. There is none for the negation of a test.
    pub edit: Option<Edit>,
    /// A comparison whose outcome must change for the mutant to show.
    pub comparison: Option<Shifted>,
    before: Head,
    after: Option<Head>,
    statement: Option<Span>,
    program: OnceCell<Program>,
}

/// A comparison, and what it is in the mutant.
#[derive(Clone, Copy, Debug)]
pub struct Shifted {
    pub span: Span,
    pub before: Cmp,
    pub after: Cmp,
    /// What is added to its left side.
    pub shift: f64,
}

/// A node without its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Head {
    Operator(Op),
    Constant(Value),
    Other,
}

impl Head {
    fn of(node: &Node) -> Self {
        match &node.kind {
            NodeKind::Apply(op, _) => Self::Operator(op.clone()),
            NodeKind::Const(value) => Self::Constant(value.clone()),
            _ => Self::Other,
        }
    }
}

/// In the order of the source.
pub fn mutants(program: &Program) -> Vec<Mutant> {
    let nodes = walk(&program.body).filter_map(|part| match part {
        Part::Node(node) => Some(node),
        Part::Stmt(_) => None,
    });
    let nodes: Vec<&Node> = nodes.collect();
    let mut compared = HashMap::default();
    for node in &nodes {
        if let NodeKind::Apply(Op::Compare(_) | Op::Contains, parts) = &node.kind {
            compared
                .extend(parts.iter().filter(|it| it.span != node.span).map(|it| (it.span, *node)));
        }
    }
    let changed = nodes.iter().flat_map(|node| match &node.kind {
        NodeKind::Apply(op, parts) => of_operator(program, node, op, parts),
        NodeKind::Const(value) => {
            of_constant(program, node, value, compared.get(&node.span).copied())
        }
        _ => Vec::new(),
    });
    let is_comparison = |test: &Node| matches!(test.kind, NodeKind::Apply(Op::Compare(_), _));
    let negated =
        decisions(program).into_iter().filter(|it| !is_comparison(it)).map(Mutant::negation);
    let statements: Vec<Span> = all_statements(program).map(|it| it.span).collect();
    let placed = |mutant: Mutant| {
        let earlier = &statements[..statements.partition_point(|it| it.start <= mutant.span.start)];
        Mutant { statement: earlier.iter().rfind(|it| it.contains(mutant.span)).copied(), ..mutant }
    };
    changed
        .chain(negated)
        .unique_by(|it| (it.span, it.after.clone()))
        .sorted_by_key(|it| it.edit.as_ref().map_or(it.span, |edit| edit.span))
        .map(placed)
        .collect()
}

fn of_operator(program: &Program, node: &Node, op: &Op, parts: &[Node]) -> Vec<Mutant> {
    let [first, .., last] = parts else { return Vec::new() };
    let spans = parts.iter().map(|it| it.span).sorted();
    let gaps: Vec<Span> =
        spans.tuple_windows().map(|(a, b)| Span::new(a.end, b.start.max(a.end))).collect();
    let between = gaps[0].of(&program.text);
    let swap = |old: &str, new: &str, after: Op| {
        let whole = gaps[0].to(gaps[gaps.len() - 1]);
        let mut edit = Edit::replace(whole, whole.of(&program.text));
        for gap in gaps.iter().rev() {
            let at = gap.start - whole.start + gap.of(&program.text).find(old)?;
            edit.text.replace_range(at..at + old.len(), new);
        }
        Some(Mutant::new(node, edit, Head::Operator(after)))
    };
    let ty = |part: &Node| part.ty(&|local| program.locals[local].ty.clone());
    let is_joined = [first, last].iter().any(|it| matches!(ty(it), Type::Text | Type::List(..)));
    let division = match ty(node) {
        Type::Int(_) if program.dialect.enforces_types => Op::Quotient(Rounding::TowardZero),
        _ if program.dialect.enforces_types || program.dialect.integers_are_doubles => Op::FloatDiv,
        _ => Op::Div,
    };
    let has_word = |word: &str| between.split(|it: char| !it.is_alphabetic()).contains(&word);
    let only = match op {
        Op::Compare(_) | Op::Contains if has_word("in") || has_word("is") => {
            Some(Mutant::negation(node))
        }
        Op::Compare(before) => {
            use Cmp::*;
            let all = [Lt, Le, Gt, Ge, Eq, Ne].into_iter();
            let others =
                all.filter(|it| it != before && (before.is_ordering() || !it.is_ordering()));
            let mutant = |after: Cmp| {
                Some(Mutant {
                    comparison: Some(Shifted {
                        span: node.span,
                        before: *before,
                        after,
                        shift: 0.0,
                    }),
                    ..swap(before.symbol(), after.symbol(), Op::Compare(after))?
                })
            };
            return others.filter_map(mutant).collect();
        }
        Op::And => swap("&&", "||", Op::Or).or_else(|| swap("and", "or", Op::Or)),
        Op::Or => swap("||", "&&", Op::And).or_else(|| swap("or", "and", Op::And)),
        // `a or b` for its value is a decision, whose negation is `a and b`.
        _ if is_joined => None,
        Op::Add => swap("+", "-", Op::Sub),
        Op::Sub => swap("-", "+", Op::Add),
        Op::Mul => swap("*", "/", division),
        Op::Div | Op::FloatDiv | Op::Quotient(_) => {
            swap("//", "*", Op::Mul).or_else(|| swap("/", "*", Op::Mul))
        }
        Op::Remainder(Rounding::Floor) => swap("%", "//", Op::Quotient(Rounding::Floor)),
        Op::Remainder(_) => swap("%", "/", division),
        Op::Pow => swap("**", "*", Op::Mul),
        _ => None,
    };
    only.into_iter().collect()
}

/// One more and one less: for a number that is written or compared, and for those of a table.
fn of_constant(program: &Program, node: &Node, value: &Value, test: Option<&Node>) -> Vec<Mutant> {
    let text = node.span.of(&program.text);
    let written = numerals(text);
    let spans: Vec<Span> = match count_numbers(value) {
        count if value.is_compound() && count == written.len() && count <= MAX_TABLE => written
            .iter()
            .map(|it| Span::new(node.span.start + it.start, node.span.start + it.end))
            .collect(),
        1 if !value.is_compound() && (test.is_some() || is_arithmetic(text, &written)) => {
            vec![node.span]
        }
        _ => Vec::new(),
    };
    let mutant = |((at, span), step): ((usize, Span), i64)| {
        let (mut changed, mut skip) = (value.clone(), at);
        let number = nudge(&mut changed, &mut skip, step)?;
        let comparison = test.and_then(|test| match &test.kind {
            NodeKind::Apply(Op::Compare(cmp), parts) if !value.is_compound() => {
                let shift = if parts[0].span == node.span { step } else { -step } as f64;
                Some(Shifted { span: test.span, before: *cmp, after: *cmp, shift })
            }
            _ => None,
        });
        let edit = Edit::replace(span, number.to_string());
        Some(Mutant { comparison, ..Mutant::new(node, edit, Head::Constant(changed)) })
    };
    spans.into_iter().enumerate().cartesian_product([1, -1]).filter_map(mutant).collect()
}

/// Whether code is made of numbers and operators alone.
fn is_arithmetic(code: &str, numerals: &[Span]) -> bool {
    let is_plain = |(at, it): (usize, char)| {
        " +-*/()<".contains(it) || numerals.iter().any(|numeral| numeral.range().contains(&at))
    };
    !numerals.is_empty() && code.char_indices().all(is_plain)
}

/// Where code has numbers outside quotes, with their signs.
fn numerals(code: &str) -> Vec<Span> {
    let (mut found, mut quote, mut at) = (Vec::new(), None, 0);
    let is_wordy = |it: char| it.is_alphanumeric() || it == '_' || it == '.';
    while let Some(next) = code[at..].chars().next() {
        let mut length = next.len_utf8();
        match quote {
            Some(open) => quote = Some(open).filter(|open| *open != next),
            None if "'\"".contains(next) => quote = Some(next),
            None if is_wordy(next) => {
                length = code[at..].find(|it| !is_wordy(it)).unwrap_or(code.len() - at);
                if code[at..].trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit()) {
                    found.push(Span::new(at - usize::from(code[..at].ends_with('-')), at + length));
                }
            }
            None => {}
        }
        at += length;
    }
    found
}

fn count_numbers(value: &Value) -> usize {
    match value {
        Value::Int(_) | Value::Float(_) | Value::Decimal(..) | Value::Char(_) => 1,
        Value::List(_, items) => items.iter().map(count_numbers).sum(),
        Value::Map(entries) => {
            entries.iter().map(|(k, v)| count_numbers(k) + count_numbers(v)).sum()
        }
        _ => 0,
    }
}

/// Adds to the number that comes after `skip` others, and gives the sum.
fn nudge(value: &mut Value, skip: &mut usize, step: i64) -> Option<Value> {
    use std::sync::Arc;
    match value {
        Value::List(_, items) => {
            Arc::make_mut(items).iter_mut().find_map(|it| nudge(it, skip, step))
        }
        Value::Map(entries) => Arc::make_mut(entries)
            .iter_mut()
            .flat_map(|(k, v)| [k, v])
            .find_map(|it| nudge(it, skip, step)),
        _ if count_numbers(value) == 0 => None,
        _ if *skip > 0 => {
            *skip -= 1;
            None
        }
        _ => {
            *value = value.ty().value_at(&(&value.as_num()? + &Num::from(step)));
            value.is_known().then(|| value.clone())
        }
    }
}

impl Mutant {
    fn new(node: &Node, edit: Edit, after: Head) -> Self {
        Self { edit: Some(edit), after: Some(after), ..Self::negation(node) }
    }

    fn negation(node: &Node) -> Self {
        Self {
            span: node.span,
            edit: None,
            comparison: None,
            before: Head::of(node),
            after: None,
            statement: None,
            program: OnceCell::new(),
        }
    }

    /// Takes the function that it is a mutant of.
    pub fn program(&self, original: &Program) -> &Program {
        self.program.get_or_init(|| {
            let mut program = original.clone();
            // A lowering may repeat a node, so each copy is changed.
            change_nodes(&mut program.body, &mut |node| {
                if node.span != self.span || Head::of(node) != self.before {
                    return false;
                }
                match (&self.after, &mut node.kind) {
                    (Some(Head::Operator(after)), NodeKind::Apply(op, _)) => *op = after.clone(),
                    (Some(Head::Constant(after)), kind) => *kind = NodeKind::Const(after.clone()),
                    _ => *node = node.clone().negated(),
                }
                true
            });
            program
        })
    }

    /// False if it is sure to do just what the original did in this run.
    pub fn may_differ(&self, original: &Trace) -> bool {
        let is_reached = |it: Span| original.events().any(|event| *event == Event::Statement(it));
        let Some(shifted) = self.comparison else { return self.statement.is_none_or(is_reached) };
        let holds = |cmp: Cmp, gap: f64| gap.partial_cmp(&0.0).map(|order| cmp.accepts(order));
        original.events().any(|event| match *event {
            Event::Comparison(span, gap) if span == shifted.span => {
                gap.is_nan()
                    || holds(shifted.before, gap) != holds(shifted.after, gap + shifted.shift)
            }
            _ => false,
        })
    }

    /// Whether it puts one arithmetic operator for another.
    pub fn is_arithmetic(&self) -> bool {
        matches!(&self.after, Some(Head::Operator(op)) if !op.is_test())
    }

    /// "`n < 5` from `n <= 5`"
    pub fn contrast(&self, text: &str) -> String {
        const MAX_QUOTED: usize = 40;
        let Some(edit) = &self.edit else {
            return format!("`{}` from its opposite", super::one_line(self.span.of(text)));
        };
        let around = self.comparison.map_or(self.span, |it| it.span);
        let is_short = around.range().len() <= MAX_QUOTED && around.contains(edit.span);
        let around = if is_short { around } else { edit.span };
        let after =
            [&text[around.start..edit.span.start], &edit.text, &text[edit.span.end..around.end]];
        format!(
            "`{}` from `{}`",
            super::one_line(around.of(text)),
            super::one_line(&after.concat())
        )
    }
}
