//! Builds the values of inputs from what was found for their parts.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use super::compile::expand::{entry, item, length};
use super::satisfy::Assignment;
use super::terms::{Aim, Facet, Terms, anchor};
use crate::model::{
    Build, Expr, FieldSource, MAX_ITEMS, Num, Numeral, Op, RecordType, Shape, Type, Value,
};

/// Items of a list that may have been chosen one by one. The rest follow the last of these.
const CHOSEN_ITEMS: i64 = 32;

/// The value of a type that is used where any would do.
pub fn plain_value(ty: &Type) -> Value {
    let (terms, assignment) = (Terms::new(Aim::Witness, Vec::new()), Assignment::default());
    Assembler::new(&terms, &assignment).value(&Expr::item(0), ty)
}

pub struct Assembler<'a> {
    terms: &'a Terms,
    assignment: &'a Assignment,
    /// All that stands in the terms for which something was found.
    parts: OnceCell<HashSet<&'a Expr>>,
}

impl<'a> Assembler<'a> {
    pub fn new(terms: &'a Terms, assignment: &'a Assignment) -> Self {
        Self { terms, assignment, parts: OnceCell::new() }
    }

    pub fn value(&self, term: &Expr, ty: &Type) -> Value {
        if let Some(constant) = self.constant(term) {
            return constant;
        }
        match ty.present() {
            Type::Opaque
                if matches!(ty, Type::Optional(..)) && self.facet(term, Facet::Tag).is_none() =>
            {
                absent(ty)
            }
            Type::Opaque | Type::Optional(..) => Value::Unknown,
            Type::Bool => Value::Bool(false),
            Type::Enum(of) => of.values().next().unwrap_or(Value::Unknown),
            Type::Text => self.text(term),
            Type::List(shape, of) => self.list(term, *shape, of),
            Type::Map(key, value) => self.map(term, key, value),
            Type::Record(of) => self.record(term, of),
            numeric => numeric.value_at(&self.number(term).unwrap_or_else(|| anchor(numeric))),
        }
    }

    /// The inputs for which anything was found.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.found().flat_map(Expr::inputs).unique()
    }

    fn found(&self) -> impl Iterator<Item = &'a Expr> {
        let numbers = self.assignment.numbers.keys().map(|var| var.term);
        numbers.chain(self.assignment.texts.keys().copied()).dedup().map(|id| &self.terms[id].expr)
    }

    /// Whether anything was found for a term or for a part of it.
    fn constrains(&self, term: &Expr) -> bool {
        self.parts.get_or_init(|| self.found().flat_map(Expr::parts).collect()).contains(term)
    }

    fn facet(&self, term: &Expr, facet: Facet) -> Option<&Num> {
        self.assignment.numbers.get(&self.terms.var(self.terms.find(term)?, facet))
    }

    fn number(&self, term: &Expr) -> Option<Num> {
        self.facet(term, Facet::Number).cloned()
    }

    fn constant(&self, term: &Expr) -> Option<Value> {
        self.terms[self.terms.find(term)?].constant(self.facet(term, Facet::Tag)?)
    }

    /// `None` for a length that is too great to build.
    fn length(&self, term: &Expr) -> Option<i64> {
        self.number(&length(term))
            .unwrap_or(Num::ONE)
            .to_i64()
            .filter(|it| *it as usize <= MAX_ITEMS)
    }

    fn text(&self, term: &Expr) -> Value {
        for (numeral, ty) in [(Numeral::Int, Type::INT), (Numeral::Float, Type::Float)] {
            let [parsed, parses] = [Op::Parse(numeral), Op::Parses(numeral)]
                .map(|op| Expr::apply(op, vec![term.clone()]));
            let parses = self.constant(&parses).and_then(|it| it.as_bool());
            if parses.unwrap_or(self.number(&parsed).is_some()) {
                return Value::text(self.value(&parsed, &ty).to_string());
            }
        }
        match self.terms.find(term).and_then(|id| self.assignment.texts.get(&id)) {
            Some(text) => Value::text(text.as_str()),
            None => {
                self.length(term).map_or(Value::Unknown, |it| Value::text("a".repeat(it as usize)))
            }
        }
    }

    fn list(&self, term: &Expr, shape: Shape, of: &Type) -> Value {
        let Some(length) = self.length(term) else { return Value::Unknown };
        let mut items: Vec<Value> = Vec::new();
        for at in 0..length {
            let near_an_end = at < CHOSEN_ITEMS || length - at <= CHOSEN_ITEMS;
            let mut names =
                [at, at - length].into_iter().filter(|_| near_an_end).map(|it| item(term, it));
            items.push(match (names.find(|it| self.constrains(it)), items.last()) {
                (Some(chosen), _) => self.value(&chosen, of),
                (None, Some(last)) if shape == Shape::Set => another(last, at),
                (None, Some(last)) => last.clone(),
                (None, None) => self.value(&item(term, at), of),
            });
        }
        Value::List(shape, Arc::new(items))
    }

    fn map(&self, term: &Expr, key_type: &Type, value_type: &Type) -> Value {
        let asked = self.assignment.numbers.keys().map(|var| &self.terms[var.term].expr);
        let held = asked.filter_map(|test| match test.operands_of(&Op::Contains)? {
            [map, key] if map == term && self.constant(test)?.as_bool()? => key.value().cloned(),
            _ => None,
        });
        let mut keys: Vec<Value> = held.collect();
        let wanted = self.number(&length(term)).and(self.length(term)).unwrap_or(0);
        keys.extend((keys.len() as i64..wanted).map(|at| another(&plain_value(key_type), at)));
        let with_value = |key: Value| (key.clone(), self.value(&entry(term, key), value_type));
        Value::Map(Arc::new(keys.into_iter().map(with_value).collect()))
    }

    fn record(&self, term: &Expr, of: &Arc<RecordType>) -> Value {
        if of.build == Build::Dictionary {
            let entries = of.fields.iter().filter_map(|field| {
                let key = Value::Text(field.name.clone());
                let has =
                    Expr::apply(Op::Contains, vec![term.clone(), Expr::constant(key.clone())]);
                let is_held = self.constant(&has) != Some(Value::Bool(false));
                is_held.then(|| (key.clone(), self.value(&entry(term, key), &field.ty)))
            });
            return Value::Map(Arc::new(entries.collect()));
        }
        let values = of.fields.iter().map(|field| match (&field.source, term.field(&field.name)) {
            (FieldSource::Initial(initial), _) => initial.clone(),
            (FieldSource::Argument { default: Some(default), .. }, part)
                if default.is_known() && !self.constrains(&part) =>
            {
                default.clone()
            }
            (_, part) => self.value(&part, &field.ty),
        });
        match of.build {
            Build::Impossible => Value::Unknown,
            _ => Value::Record(of.clone(), Arc::new(values.collect())),
        }
    }
}

fn absent(ty: &Type) -> Value {
    if matches!(ty, Type::Optional(_, crate::model::Absent::Undefined)) {
        Value::Undefined
    } else {
        Value::Null
    }
}

/// A value like this one, and different for each `serial`.
fn another(value: &Value, serial: i64) -> Value {
    match (value, value.as_num()) {
        (Value::Text(_), _) => Value::text(format!("a{serial}")),
        (_, Some(number)) => value.ty().value_at(&(&number.max(serial.into()) + &Num::ONE)),
        _ => Value::Unknown,
    }
}
