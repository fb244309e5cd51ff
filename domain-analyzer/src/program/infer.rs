//! Works out the types of inputs that declare none, from what the function does with them.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::{ExitKind, Flow};
use crate::logic::{Bound, ValueSet};
use crate::model::*;

pub fn inputs(flow: &Flow) -> Vec<Input> {
    let mut inference = Inference { inputs: &flow.inputs, clues: HashMap::default() };
    let open = open_inputs(&flow.inputs);
    let uses = flow.uses.iter().filter(|it| it.input_mask() & open != 0).unique();
    let uses =
        uses.flat_map(|it| [it.with_guesses(&flow.inputs), it.clone()]).dedup().collect_vec();
    for (at, input) in flow.inputs.iter().enumerate() {
        if let Some(default) = &input.default {
            inference.suggest(&Expr::input(at, input.name.clone()), &default.ty(), Weight::Likely);
        }
    }
    for stated in flow.inputs.iter().filter(|it| it.ty == Type::Any).flat_map(|it| &it.domain) {
        stated.parts().for_each(|it| inference.learn(it));
    }
    for decision in flow.decisions.iter().filter(|it| !it.test.is_test()) {
        inference.suggest(&decision.test, &Type::Bool, Weight::Likely);
    }
    for exit in &flow.exits {
        if let ExitKind::Returns(value) = &exit.kind {
            inference.suggest(value, flow.program.result.present(), Weight::Faint);
        }
    }
    // Twice, so that what is learnt of one input reaches those that it is compared with.
    uses.iter().chain(&uses).for_each(|it| inference.learn(it));
    for exit in &flow.exits {
        if let ExitKind::Returns(value) = &exit.kind {
            inference.learn_flags(value);
        }
    }
    flow.junctions.iter().for_each(|it| inference.learn_fractions(&it.test));
    let refine = |(at, input): (usize, &Input)| {
        let place = Expr::input(at, input.name.clone());
        let mut ty = inference.refined(&place, &input.ty);
        if at == 0 && flow.program.is_detached() && !matches!(ty, Type::Record(_)) {
            ty = Value::empty_record().ty();
        }
        Input { ty, ..input.clone() }
    };
    flow.inputs.iter().enumerate().map(refine).collect()
}

/// The mask of the inputs of which something can be learnt, and of those that stand in for them.
fn open_inputs(inputs: &[Input]) -> u64 {
    inputs.iter().enumerate().fold(0, |open, (at, input)| {
        let stands_in = input.guess.as_ref().is_some_and(|it| it.input_mask() & open != 0);
        open | u64::from(stands_in || is_open(&input.ty)) << (at % 64)
    })
}

fn is_open(ty: &Type) -> bool {
    match ty {
        Type::Any | Type::Number => true,
        Type::Optional(inner, _) | Type::List(_, inner) | Type::Map(_, inner) => is_open(inner),
        Type::Record(record) => record.fields.iter().any(|it| is_open(&it.ty)),
        _ => false,
    }
}

struct Inference<'a> {
    inputs: &'a [Input],
    /// By place: an input, a field of a place, or the items of one.
    clues: HashMap<Expr, Clues>,
}

#[derive(Default)]
struct Clues {
    ty: Option<(Weight, Type)>,
    absent: Option<Absent>,
    has_fractions: bool,
    /// Whether all the constants that it meets are single letters.
    is_letter: Option<bool>,
    fields: Vec<Name>,
    keys: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// It is tested for truth.
    Faint,
    /// It has a length, or is added to something.
    Possible,
    Likely,
    Sure,
}

impl Inference<'_> {
    fn learn(&mut self, used: &Expr) {
        let Some((op, args)) = used.operation() else { return };
        let mut all = |ty: Type, weight| args.iter().for_each(|arg| self.suggest(arg, &ty, weight));
        match (op, args) {
            (Op::Truthy(_) | Op::Not, _) => all(Type::Bool, Weight::Faint),
            (Op::And | Op::Or, _) => args.iter().for_each(|it| self.learn(it)),
            (Op::Is(kind), _) => all(kind.ty(), Weight::Possible),
            (Op::Len(_), _) => all(Type::Text, Weight::Possible),
            (Op::Parse(_) | Op::Parses(_), _) => all(Type::Text, Weight::Likely),
            (
                Op::StartsWith | Op::EndsWith | Op::Matches(_) | Op::Lower | Op::Upper | Op::Trim,
                _,
            ) => {
                all(Type::Text, Weight::Sure);
            }
            (Op::Sum | Op::Min | Op::Max, [_]) => all(Type::list(Type::Number), Weight::Likely),
            (Op::Entries, _) => all(Type::list(Type::Any), Weight::Possible),
            (
                Op::Sub | Op::Div | Op::FloatDiv | Op::Quotient(_) | Op::Pow | Op::Neg | Op::Abs,
                _,
            )
            | (Op::Bits(_) | Op::ToInt(_) | Op::ToFloat | Op::MakeRange, _) => {
                all(Type::Number, Weight::Possible);
            }
            (Op::Slice(_), [whole, bounds @ ..]) => {
                self.suggest(whole, &Type::Text, Weight::Possible);
                bounds.iter().for_each(|it| self.suggest(it, &Type::Number, Weight::Likely));
            }
            (Op::Compare(_) | Op::Add | Op::Mul | Op::Remainder(_) | Op::Min | Op::Max, [a, b]) => {
                self.pair(op, a, b);
                self.pair(op, b, a);
            }
            (Op::Field(name), [owner]) => self.note(owner, |clues| clues.fields.push(name.clone())),
            (Op::Index(_), [container, key]) => self.index(container, key),
            (Op::Native(native), [first, rest @ ..]) => self.probe(native, first, rest),
            (Op::Contains, [container, item]) => self.membership(container, item),
            _ => {}
        }
    }

    /// A native shows what it works on by answering for such a value.
    fn probe(&mut self, native: &'static Native, first: &Expr, rest: &[Expr]) {
        let map = Value::Map(Arc::new(vec![(Value::text("a"), Value::int(1))]));
        let samples = [Value::text("a"), Value::int(1), Value::list(vec![Value::int(1)]), map];
        let is_answered = |sample: &&Value| {
            let others = rest.iter().map(|it| it.value().unwrap_or(sample).clone());
            let args: Vec<Value> = std::iter::once(Value::clone(sample)).chain(others).collect();
            !matches!(Op::Native(native).apply(&args), Ok(Value::Unknown) | Err(Fault::WrongType))
        };
        match samples.iter().filter(is_answered).collect::<Vec<_>>()[..] {
            [Value::List(..)] => self.suggest(first, &Type::list(Type::Any), Weight::Likely),
            [Value::Map(_)] => self.suggest(first, &Kind::Map.ty(), Weight::Likely),
            [only] => self.suggest(first, &only.ty(), Weight::Likely),
            [likelier, _] | [_, likelier, _] => self.suggest(first, &likelier.ty(), Weight::Faint),
            _ => {}
        }
    }

    fn pair(&mut self, op: &Op, side: &Expr, other: &Expr) {
        let is_compared = matches!(op, Op::Compare(_));
        if let Some(constant) = other.value() {
            let is_letter =
                is_compared && constant.as_text().is_some_and(|it| it.chars().count() == 1);
            self.note(side, |clues| *clues.is_letter.get_or_insert(true) &= is_letter);
        }
        // An open end, as in `n <= Infinity`, says nothing of fractions.
        let is_endless = matches!(other.value(), Some(Value::Float(it)) if it.is_infinite());
        match self.best(other) {
            _ if is_endless => self.suggest(side, &Type::Number, Weight::Likely),
            Type::Any if matches!(op, Op::Compare(Cmp::Eq | Cmp::Ne)) => {}
            Type::Any => self.suggest(side, &Type::Number, Weight::Possible),
            Type::Text | Type::List(..) if *op == Op::Mul => {
                self.suggest(side, &Type::Number, Weight::Likely)
            }
            Type::Text if matches!(op, Op::Remainder(_)) => {}
            Type::Float if !is_compared => self.suggest(side, &Type::Number, Weight::Likely),
            ty if other.value().is_some() => {
                self.suggest(side, &ty, if is_compared { Weight::Sure } else { Weight::Likely })
            }
            ty => self.suggest(side, ty.present(), Weight::Possible),
        }
    }

    fn index(&mut self, container: &Expr, key: &Expr) {
        match (key.value().and_then(Value::as_text), container.ty(self.inputs).present()) {
            (Some(key), _) => self.note(container, |clues| clues.keys.push(key.into())),
            (_, Type::Map(keys, _)) => self.suggest(key, keys, Weight::Likely),
            _ => {
                self.suggest(container, &Type::list(Type::Any), Weight::Likely);
                self.suggest(key, &Type::Number, Weight::Possible);
            }
        }
    }

    fn membership(&mut self, container: &Expr, item: &Expr) {
        match (self.best(container).present(), self.best(item)) {
            (Type::List(_, of) | Type::Map(of, _), _) if **of != Type::Any => {
                self.suggest(item, of, Weight::Sure)
            }
            (Type::Text, _) if container.value().is_some() => {
                self.suggest(item, &Type::Text, Weight::Sure)
            }
            (_, Type::Text) => self.suggest(container, &Type::Text, Weight::Possible),
            (_, of) => self.suggest(container, &Type::list(of), Weight::Possible),
        }
    }

    /// The last operand of a returned `a and b` is never tested, and is a flag if `a` is one.
    fn learn_flags(&mut self, value: &Expr) {
        let Some([test, ..]) = value.operands_of(&Op::If) else { return };
        let is_flag = |it: &Expr| it.is_test() || self.best(it) == Type::Bool;
        let first = test
            .parts()
            .find(|it| !matches!(it.operation(), Some((Op::And | Op::Or | Op::Truthy(_), _))));
        if value.gives_operand() && first.is_some_and(is_flag) {
            self.suggest(value, &Type::Bool, Weight::Faint);
        }
    }

    /// `0 < x and x < 1` is not about whole numbers.
    fn learn_fractions(&mut self, test: &Expr) {
        let Some(Bound { term, .. }) = test.conjuncts().first().and_then(Bound::of) else { return };
        let is_empty = |ty: Type| ValueSet::of(test, &term, &ty).map(|set| set.is_empty());
        if is_empty(Type::INT) == Some(true) && is_empty(Type::Float) == Some(false) {
            self.note(&term, |clues| clues.has_fractions = true);
        }
    }

    /// The type of an expression, as far as it is known by now.
    fn best(&self, expr: &Expr) -> Type {
        let declared = expr.ty(self.inputs);
        let inferred = place(expr).filter(|_| matches!(declared, Type::Any | Type::Number));
        inferred.map_or(declared.clone(), |place| self.refined(&place, &declared))
    }

    fn suggest(&mut self, expr: &Expr, ty: &Type, weight: Weight) {
        if let Type::Optional(inner, absent) = ty {
            self.note(expr, |clues| {
                clues.absent = Some(if clues.absent.is_none_or(|it| it == *absent) {
                    *absent
                } else {
                    Absent::Either
                });
            });
            return self.suggest(expr, inner, weight);
        }
        let passes_to = match expr.operation() {
            _ if matches!(ty, Type::Any | Type::Opaque) => return,
            Some((Op::If, [_, branches @ ..])) => branches,
            Some((Op::Div | Op::FloatDiv, [top, by]))
                if *ty == Type::Float && by.value().is_none() =>
            {
                std::slice::from_ref(top)
            }
            Some((Op::Slice(_), [whole, ..])) => std::slice::from_ref(whole),
            Some((Op::Add | Op::Sub | Op::Neg | Op::Abs | Op::Min | Op::Max, parts @ [_, ..]))
                if ty.is_numeric() =>
            {
                if parts.len() == 1 && matches!(expr.operation(), Some((Op::Min | Op::Max, _))) {
                    &[]
                } else {
                    parts
                }
            }
            _ => &[],
        };
        passes_to.iter().for_each(|part| self.suggest(part, ty, weight));
        self.note(expr, |clues| {
            clues.has_fractions |= *ty == Type::Float && weight > Weight::Faint;
            if clues.ty.as_ref().is_none_or(|(known, _)| *known < weight) {
                clues.ty = Some((
                    weight,
                    if matches!(ty, Type::Int(_)) { Type::Number } else { ty.clone() },
                ));
            }
        });
    }

    fn note(&mut self, expr: &Expr, change: impl FnOnce(&mut Clues)) {
        if let Some(place) = place(expr) {
            change(self.clues.entry(place).or_default());
        }
    }

    fn refined(&self, place: &Expr, declared: &Type) -> Type {
        let none = Clues::default();
        let clues = self.clues.get(place).unwrap_or(&none);
        let gathered = |names: &[Name], build: Build| {
            let part = |name: &Name| {
                if build == Build::Dictionary { keyed(place, name) } else { place.field(name) }
            };
            let fields = names
                .iter()
                .unique()
                .map(|name| Field::new(name.clone(), self.refined(&part(name), &Type::Any)));
            Type::Record(Arc::new(RecordType::anonymous(fields.collect(), build)))
        };
        let ty = match (declared, &clues.ty) {
            (Type::Optional(inner, absent), _) => {
                return self.refined(place, inner).present().clone().or_absent(*absent);
            }
            (Type::Any, _) if !clues.fields.is_empty() => gathered(&clues.fields, Build::Literal),

            (Type::Any, _) if !clues.keys.is_empty() => gathered(&clues.keys, Build::Dictionary),
            (Type::Map(_, of), _) if **of == Type::Any && !clues.keys.is_empty() => {
                gathered(&clues.keys, Build::Dictionary)
            }
            (Type::Any, Some((_, Type::List(..))))
                if self.clues.get(&items(place)).is_some_and(|it| it.is_letter == Some(true)) =>
            {
                Type::Text
            }
            (Type::Any, Some((_, suggested))) => self.refined(place, suggested),
            (Type::Number, _) if clues.has_fractions => Type::Float,
            (Type::List(shape, of), _) => {
                Type::List(*shape, Arc::new(self.refined(&items(place), of)))
            }
            (Type::Record(record), _) if !clues.fields.is_empty() => {
                let mut record = RecordType::clone(record);
                for field in record.fields.iter_mut().filter(|it| clues.fields.contains(&it.name)) {
                    field.ty = self.refined(&place.field(&field.name), &field.ty);
                }
                Type::Record(Arc::new(record))
            }
            _ => declared.clone(),
        };
        // A declared type keeps null out, unless the language lets it in anyway.
        match clues.absent {
            Some(absent) if *declared == Type::Any => ty.or_absent(absent),
            _ => ty,
        }
    }
}

/// The one name of all the ways to write a place.
fn place(expr: &Expr) -> Option<Expr> {
    match expr.operation() {
        Some((Op::Field(name), [owner])) => Some(place(owner)?.field(name)),
        Some((Op::Index(_), [container, key])) => {
            let container = place(container)?;
            Some(
                key.value()
                    .and_then(Value::as_text)
                    .map_or_else(|| items(&container), |key| keyed(&container, key)),
            )
        }
        _ => expr.as_input().map(|_| expr.clone()),
    }
}

fn items(list: &Expr) -> Expr {
    Expr::apply(Op::Index(Lookup::FromEnd), vec![list.clone(), Expr::int(0)])
}

fn keyed(map: &Expr, key: &str) -> Expr {
    Expr::apply(Op::Index(Lookup::FromEnd), vec![map.clone(), Expr::constant(Value::text(key))])
}
