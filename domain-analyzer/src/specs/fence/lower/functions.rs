//! The built-in functions.

use super::{Lowering, describe, is_number};
use crate::model::counted;
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::fence::ast::{Node, NodeKind, Word};
use crate::specs::fence::problems::excerpt;
use crate::specs::term::Term;

/// Each function's name and parameters.
pub const FUNCTIONS: &[(&str, &[&str])] = &[
    ("abs", &["number"]),
    ("all", &["x in list: test"]),
    ("any", &["x in list: test"]),
    ("ascending", &["list"]),
    ("ceil", &["number"]),
    ("contains", &["list or string", "part"]),
    ("date", &["\"2024-01-31\""]),
    ("datetime", &["\"2024-01-31T09:30:00\""]),
    ("descending", &["list"]),
    ("distinct", &["list"]),
    ("duration", &["\"P1DT2H\""]),
    ("empty", &["list or string"]),
    ("ends_with", &["string", "suffix"]),
    ("floor", &["number"]),
    ("len", &["list or string"]),
    ("lower", &["string"]),
    ("matches", &["string", "pattern"]),
    ("max", &["list, or several values"]),
    ("min", &["list, or several values"]),
    ("months", &["\"P1Y6M\""]),
    ("none", &["x in list: test"]),
    ("round", &["number"]),
    ("slice", &["list or string", "from", "to"]),
    ("starts_with", &["string", "prefix"]),
    ("strictly_ascending", &["list"]),
    ("strictly_descending", &["list"]),
    ("sum", &["list"]),
    ("time", &["\"09:30\""]),
    ("trim", &["string"]),
    ("trunc", &["number"]),
    ("upper", &["string"]),
];

fn function(name: &str) -> Option<(&'static str, &'static [&'static str])> {
    let name = match name {
        "length" | "size" | "count" => "len",
        "startswith" | "startsWith" => "starts_with",
        "endswith" | "endsWith" => "ends_with",
        "is_empty" => "empty",
        "unique" => "distinct",
        "sorted" => "ascending",
        usual => usual,
    };
    FUNCTIONS.iter().copied().find(|(known, _)| *known == name)
}

/// What an argument has to be.
#[derive(Clone, Copy)]
struct Wanted(&'static str, fn(&Type) -> bool);

const NUMBER: Wanted = Wanted("a number", is_number);
const SIGNED: Wanted =
    Wanted("a number", |ty| is_number(ty) || *ty == Type::Time(TimeKind::Duration));
const WHOLE: Wanted = Wanted("a whole number", |ty| *ty == Type::INT);
const STRING: Wanted = Wanted("a string", |ty| *ty == Type::Text);
const LIST: Wanted = Wanted("a list", |ty| matches!(ty, Type::List(..)));
const SEQUENCE: Wanted =
    Wanted("a list or a string", |ty| matches!(ty, Type::List(..) | Type::Text));
const ORDERED: Wanted = Wanted("a number, a date or a string", is_ordered);
const ORDERED_LIST: Wanted =
    Wanted("a list of numbers, dates or strings, none of them null", |ty| {
        is_ordered(&item_type(ty))
    });
const NUMBERS: Wanted = Wanted("a list of numbers, none of them null", |ty| {
    is_ordered(&item_type(ty)) && is_number(&item_type(ty))
});

fn is_ordered(ty: &Type) -> bool {
    ty.is_numeric() || *ty == Type::Text
}

fn item_type(list: &Type) -> Type {
    if let Type::List(_, item) = list.present() { Type::clone(item) } else { Type::Any }
}

fn length(sequence: &Term) -> Term {
    Term::apply(Op::Len(Unit::Chars), &[sequence], Type::INT)
}

fn int(whole: i64) -> Term {
    Term::constant(Value::int(whole))
}

impl Lowering<'_> {
    /// Whether the word is a function that may go without brackets: `len < 6`, `items.length`.
    pub(super) fn is_property(&self, word: &Word, of: &Term) -> bool {
        SEQUENCE.1(of.ty.present())
            && function(&word.name).is_some_and(|(_, parameters)| {
                parameters[0].starts_with("list") && parameters.len() == 1
            })
    }

    pub(super) fn call(&mut self, word: &Word, args: &[Node], span: Span) -> Option<Term> {
        self.index.marks.push((word.span, TokenKind::Function));
        let Some((name, parameters)) = function(&word.name) else {
            self.each(args, |it, arg| it.value(arg, None));
            let message = format!("{} is not a function", excerpt(&word.name));
            let known = FUNCTIONS.iter().map(|(name, _)| *name);
            return self.problems.unknown((&word.name, word.span), &message, known, "");
        };
        // In a unary test the first argument may be left out.
        let implied = self.scope.tested.clone().filter(|_| args.len() + 1 == parameters.len());
        let (first, rest) = match (name, args, implied) {
            ("date" | "time" | "duration" | "datetime" | "months", ..) => {
                return self.time_literal(name, args, span);
            }
            ("min" | "max", [_, _, ..], _) => return self.extreme(name, args),
            ("round", [number, places], _) => return self.round(number, Some(places), span),
            ("round", [number], _) => return self.round(number, None, span),
            (.., Some(tested)) => (tested, args),
            (_, [first, rest @ ..], _) if args.len() == parameters.len() => {
                (self.value(first, None)?, rest)
            }
            _ => {
                let (count, parameters) =
                    (counted(parameters.len(), "argument"), parameters.join(", "));
                return self
                    .problems
                    .report(span, format!("`{name}` takes {count}: `{name}({parameters})`"));
            }
        };
        let place = if rest.len() < args.len() { args[0].span } else { span };
        self.apply(name, (first, place), rest)
    }

    fn apply(&mut self, name: &str, (first, place): (Term, Span), rest: &[Node]) -> Option<Term> {
        let (op, wanted) = match name {
            "abs" => (Op::Abs, SIGNED),
            "floor" => (Op::ToInt(Rounding::Floor), NUMBER),
            "ceil" => (Op::ToInt(Rounding::Ceiling), NUMBER),
            "trunc" => (Op::ToInt(Rounding::TowardZero), NUMBER),
            "ascending" => (Op::Chain(Cmp::Le), ORDERED_LIST),
            "descending" => (Op::Chain(Cmp::Ge), ORDERED_LIST),
            "strictly_ascending" => (Op::Chain(Cmp::Lt), ORDERED_LIST),
            "strictly_descending" => (Op::Chain(Cmp::Gt), ORDERED_LIST),
            "distinct" => (Op::Distinct, LIST),
            "sum" => (Op::Sum, NUMBERS),
            "min" => (Op::Min, ORDERED_LIST),
            "max" => (Op::Max, ORDERED_LIST),
            "len" | "empty" => (Op::Len(Unit::Chars), SEQUENCE),
            "contains" => (Op::Contains, SEQUENCE),
            "slice" => (Op::Slice(Lookup::FromEnd), SEQUENCE),
            "lower" => (Op::Lower, STRING),
            "upper" => (Op::Upper, STRING),
            "trim" => (Op::Trim, STRING),
            "starts_with" => (Op::StartsWith, STRING),
            "ends_with" => (Op::EndsWith, STRING),
            "matches" => return self.matches(&first, rest.first()?).map(Term::test),
            _ => return self.problems.report(place, format!("Say what `{name}` is about")),
        };
        let first = self.checked(name, first, place, wanted)?;
        if op == Op::Contains {
            return self.look_into(&first, rest.first()?).map(Term::test);
        }
        let others = if name == "slice" { WHOLE } else { STRING };
        let rest = self.each(rest, |it, node| it.argument(name, node, others))?;
        let ty = op.result_type(std::slice::from_ref(&first.ty));
        let result = Term::apply(op, &std::iter::once(&first).chain(&rest).collect::<Vec<_>>(), ty);
        Some(match name {
            "empty" => Term::test(result.compare(Cmp::Eq, &int(0))),
            "min" | "max" => result.only_if(&length(&first).compare(Cmp::Gt, &int(0))),
            _ => result,
        })
    }

    fn argument(&mut self, function: &str, node: &Node, wanted: Wanted) -> Option<Term> {
        let term = self.value(node, None)?;
        self.checked(function, term, node.span, wanted)
    }

    fn checked(
        &mut self,
        function: &str,
        term: Term,
        span: Span,
        Wanted(what, fits): Wanted,
    ) -> Option<Term> {
        if fits(term.ty.present()) {
            return Some(term);
        }
        let found = if LIST.1(&term.ty) { format!("`{}`", term.ty) } else { describe(&term.ty) };
        self.problems
            .report(span, format!("`{function}` needs {what}, but {} is {found}", self.show(&term)))
    }

    fn time_literal(&mut self, name: &str, args: &[Node], span: Span) -> Option<Term> {
        let kind = match name {
            "date" => TimeKind::Date,
            "time" => TimeKind::TimeOfDay,
            "datetime" => TimeKind::DateTime,
            "months" => TimeKind::Months,
            _ => TimeKind::Duration,
        };
        let text = match args {
            [Node { kind: NodeKind::Text(text), .. }] => text.clone(),
            _ => {
                let parts: Vec<&str> = args.iter().map(|arg| arg.span.of(self.text)).collect();
                parts.join(if kind == TimeKind::Date { "-" } else { ":" })
            }
        };
        self.time(kind, &text, &Node::new(NodeKind::Literal, span))
    }

    fn extreme(&mut self, name: &str, args: &[Node]) -> Option<Term> {
        let terms = self.each(args, |it, node| it.argument(name, node, ORDERED))?;
        let mut ty = terms.first()?.ty.present().clone();
        for (term, node) in terms.iter().zip(args) {
            ty = ty.join(self.alike(&terms[0], term.clone(), node)?.ty.present());
        }
        let terms: Vec<Term> = terms.iter().map(|term| term.fitted_to(&ty)).collect();
        Some(Term::apply(
            if name == "min" { Op::Min } else { Op::Max },
            &terms.iter().collect::<Vec<_>>(),
            ty,
        ))
    }

    /// A half goes up.
    fn round(&mut self, number: &Node, places: Option<&Node>, span: Span) -> Option<Term> {
        let number = self.argument("round", number, NUMBER)?;
        let places = match places {
            Some(node) => match node.span.of(self.text).parse::<u8>() {
                Ok(places) => places,
                Err(_) => {
                    return self
                        .problems
                        .report(node.span, "Expected the number of digits to keep");
                }
            },
            None => 0,
        };
        let step =
            Term::constant(Value::Decimal(Num::power_of_ten(-i32::from(places)), places.into()));
        let half = Term::constant(Value::Decimal(&Num::ONE / &Num::from(2), 1));
        let steps = if places == 0 { number } else { self.operation(&number, "/", &step, span)? };
        let raised = self.operation(&steps, "+", &half, span)?;
        let whole = Term::apply(Op::ToInt(Rounding::Floor), &[&raised], Type::INT);
        if places == 0 { Some(whole) } else { self.operation(&whole, "*", &step, span) }
    }

    /// `items[0]`, `code[-1]`
    pub(super) fn item(&mut self, base: &Node, position: &Node) -> Option<Term> {
        let (sequence, position) =
            (self.argument("[…]", base, SEQUENCE), self.argument("[…]", position, WHOLE));
        let (sequence, position) = (sequence?, position?);
        let back = Term::apply(Op::Neg, &[&position], Type::INT);
        let within_end = length(&sequence).compare(Cmp::Gt, &position);
        let within_start = length(&sequence).compare(Cmp::Ge, &back);
        let exists = match position.expr.value().and_then(Value::as_num) {
            Some(number) if number.is_negative() => within_start,
            Some(_) => within_end,
            None => within_start.and(&within_end),
        };
        let op = Op::Index(Lookup::FromEnd);
        let ty = op.result_type(std::slice::from_ref(&sequence.ty));
        Some(Term::apply(op, &[&sequence, &position], ty).only_if(&exists))
    }

    /// `item in container`
    pub(super) fn contains(&mut self, container: &Node, item: &Node) -> Option<Expr> {
        let whole = self.argument("in", container, SEQUENCE)?;
        if whole.expr.value().is_none() || whole.ty == Type::Text {
            return self.look_into(&whole, item);
        }
        let term = self.value(item, None)?;
        self.among(&term, &whole, container)
    }

    fn look_into(&mut self, container: &Term, item: &Node) -> Option<Expr> {
        let ty = if *container.ty.present() == Type::Text {
            Type::Text
        } else {
            item_type(&container.ty)
        };
        let part = self.value(item, Some(&ty))?;
        if part.is_null() && matches!(ty, Type::Optional(..)) {
            let holds = Expr::apply(Op::Contains, vec![container.expr.clone(), part.expr]);
            return Some(container.has_value().and(&holds));
        }
        let name = format!("{}[…]", container.expr);
        let sample = Term::new(
            if ty == Type::Text { container.expr.clone() } else { Expr::input(0, name) },
            ty,
        );
        let part = self.alike(&sample, part, item)?.fitted_to(&sample.ty);
        Some(Term::apply(Op::Contains, &[container, &part], Type::Bool).expr)
    }

    /// That a term is an item of a list, which is written at `node`.
    pub(super) fn among(&mut self, term: &Term, list: &Term, node: &Node) -> Option<Expr> {
        if let Some(Value::List(_, items)) = list.expr.value() {
            let tests = items
                .iter()
                .map(|item| self.compare_terms(term, Cmp::Eq, Term::constant(item.clone()), node));
            return tests.collect::<Option<Vec<_>>>().map(Expr::any);
        }
        self.alike(term, Term::new(list.expr.clone(), item_type(&list.ty)), node)?;
        Some(Term::apply(Op::Contains, &[list, term], Type::Bool).expr)
    }
}
