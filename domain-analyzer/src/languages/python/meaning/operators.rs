//! Operators and conversions whose meaning a class gives.

use std::sync::Arc;

use super::calling::Args;
use super::lineage::{Lineage, TUPLE};
use super::{Asker, containers, gives, lists, texts};
use crate::languages::python::names::Symbol;
use crate::languages::python::{library, natives};
use crate::model::*;

/// The natives that use up all the items of their first operand.
const CONSUMERS: &str = "list set tuple frozenset math.prod";

impl Asker<'_> {
    pub fn operation(&self, op: &Op, operands: &[Value]) -> Option<Meaning> {
        let (first, rest) = operands.split_first()?;
        if operands.contains(&Value::Unknown) {
            return texts::shown_somehow(op);
        }
        let all = || Args::of(operands);
        match (op, rest) {
            (Op::Field(name), _) => {
                return containers::operation(op, operands).or_else(|| self.attribute(first, name));
            }
            (Op::Is(kind), _) => return self.is_of_class(first, name_of(*kind)?),
            (Op::Native(it), [class]) if **it == natives::IS_INSTANCE => {
                return self.is_of_class(first, class.as_text()?);
            }
            _ => {}
        }
        let plain = operands
            .iter()
            .map(|it| self.as_tuple(it).filter(|_| !self.redefines(it, op)).unwrap_or(it.clone()));
        let plain = Vec::from_iter(plain);
        let has_tuples =
            plain.iter().zip(operands).any(|(a, b)| a.class().is_some() != b.class().is_some());
        let at_once = has_tuples.then(|| Meaning::of(op.apply(&plain))).flatten();
        let is_among_objects = plain.iter().any(|it| it.class().is_some());
        let at_once =
            at_once.filter(|_| !is_among_objects).or_else(|| texts::operation(op, &plain));
        if let Some(meaning) = at_once.or_else(|| containers::operation(op, &plain)) {
            return Some(meaning);
        }
        let native = if let Op::Native(it) = op { it.name } else { "" };
        match (op, first) {
            (Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)), Value::List(shape, _))
                if *shape != Shape::Set
                    && matches!(rest, [Value::List(other, _)] if other == shape) =>
            {
                self.protocol(if *cmp == Cmp::Eq { "are_equal" } else { "differ" }, all())
            }
            (Op::Contains, Value::List(Shape::List | Shape::Tuple, _)) => {
                self.protocol("contains", all())
            }
            (Op::Remainder(_), Value::Text(_)) => self.protocol("percent", all()),
            _ if native == "%" => self.protocol("percent", all()),
            _ if lists("sorted", native) => {
                let names = Vec::from_iter(rest.iter().map(|_| "reverse".into()));
                self.modelled(native, Args { names, ..all() })
            }
            _ if lists("dict zip enumerate reversed", native) => self.modelled(native, all()),
            (Op::Min, _) => self.modelled("min", all()),
            (Op::Max, _) => self.modelled("max", all()),
            (Op::Sum, _) => self.modelled("sum", all()),
            (_, Value::Text(_) | Value::Bytes(_)) if native == "str.join" => {
                Some(Meaning::Iterates(1)).filter(|_| is_among_objects)
            }
            (_, Value::Named(class))
                if lists(CONSUMERS, native) || matches!(op, Op::Index(_) | Op::Len(_)) =>
            {
                let members = Lineage::of(self.sources, class)?.members()?;
                match rest {
                    [name] => members.member(name.as_text()?).map(Meaning::Gives),
                    _ => Meaning::of(op.apply(&[Value::list(members.values().collect())])),
                }
            }
            _ if is_among_objects || matches!(first, Value::Member(..)) => {
                self.on_object(op, first, rest)
            }
            _ => texts::shown_somehow(op),
        }
    }

    pub fn in_place(&self, op: &Op, operands: &[Value]) -> Option<Meaning> {
        let [first, second] = operands else { return None };
        let changed = |method| match containers::method(method, operands)? {
            Meaning::Changes { contents, .. } => Some(contents),
            _ => None,
        };
        let contents = match (op, first) {
            // It may stand for a frozenset, so what its other names hold is not known.
            (_, Value::List(Shape::Set, _)) => {
                let Meaning::Gives(result) = containers::operation(op, operands)? else {
                    return None;
                };
                return Some(Meaning::Changes { contents: Value::Unknown, result });
            }
            (Op::Add, Value::List(..)) if second.class().is_some() => {
                let class = Lineage::of_instance(self.sources, second);
                return class.is_none_or(|it| !it.has("__radd__")).then_some(Meaning::Iterates(1));
            }
            (Op::Add, Value::List(..)) => changed("extend")?,
            (Op::Mul, Value::List(..)) => op.apply(operands).ok().filter(Value::is_compound)?,
            (Op::Bits(Bitwise::Or), Value::Map(_)) => changed("update")?,
            _ => return None,
        };
        Some(Meaning::Changes { contents, result: first.clone() })
    }

    fn on_object(&self, op: &Op, first: &Value, rest: &[Value]) -> Option<Meaning> {
        let class = Lineage::of_instance(self.sources, first);
        let has = |name: &str| class.as_ref().is_some_and(|it| it.has(name));
        if let (Some((name, reflected)), [second]) = (operator(op), rest) {
            let names = [name, reflected].map(|it| Value::text(format!("__{it}__")));
            // `a += b` is lowered as `a = a + b`.
            let arguments = Args::of(&names).after(&[first.clone(), second.clone()]);
            return self.protocol("operate", arguments).filter(|_| !has(&format!("__i{name}__")));
        }
        let native = if let Op::Native(it) = op { it.name } else { "" };
        let special = match op {
            Op::Truthy(_) if has("__bool__") => "__bool__",
            Op::Truthy(_) if has("__len__") => {
                return self.protocol("has_items", Args::of(std::slice::from_ref(first)));
            }
            Op::Truthy(_) => {
                return Some(Meaning::truth(true))
                    .filter(|_| class.is_some() || first.internal_kind().is_some());
            }
            Op::Contains if class.as_ref().is_some_and(|it| it.has_own("__contains__")) => {
                return self.protocol("holds", Args::of(rest).after(std::slice::from_ref(first)));
            }
            Op::Contains => {
                return self
                    .protocol("contains", Args::of(rest).after(std::slice::from_ref(first)));
            }
            Op::Len(_) => "__len__",
            Op::Index(_) => "__getitem__",
            Op::Neg => "__neg__",
            Op::Abs => "__abs__",
            Op::Parse(Numeral::Int) => "__int__",
            Op::Parse(Numeral::Float) | Op::ToFloat => "__float__",
            Op::Lower | Op::Upper | Op::Trim => return None,
            _ if lists(CONSUMERS, native) => return Some(Meaning::Iterates(0)),
            _ if native == "str" && has("__str__") => "__str__",
            _ if lists("str repr", native) => "__repr__",
            // A method that was taken for one of a built-in value.
            _ => {
                let name = native.strip_prefix("str.").or(native.strip_prefix("dict."))?;
                return self.method(first, name, Args::of(rest));
            }
        };
        self.special(first, special, Args::of(rest)).or_else(|| texts::shown_somehow(op))
    }

    /// `class` is `class Name` for one of the project.
    fn is_of_class(&self, value: &Value, class: &str) -> Option<Meaning> {
        let Some(own) = class.strip_prefix("class ") else {
            let class = Value::named(None, library::usual_name(class));
            return self.is_instance(value, &class).map(Meaning::truth);
        };
        let Some(lineage) = Lineage::of_instance(self.sources, value) else {
            let is_error = value.internal_kind() == Some("error");
            return Some(Meaning::truth(false)).filter(|_| !is_error);
        };
        let is_it = |ancestor: &Symbol| match ancestor {
            Symbol::Class(it) => {
                Some(*it.definition.name == *own && !is_bundled(&it.definition.file.path))
            }
            Symbol::External(_) => Some(false),
            _ => None,
        };
        any_of(lineage.ancestry().iter().map(is_it)).map(Meaning::truth)
    }

    /// The items of a named tuple.
    pub fn as_tuple(&self, value: &Value) -> Option<Value> {
        let Value::Record(of, values) = value else { return None };
        let class = Named {
            home: Some(of.home.clone().filter(|_| of.build == Build::Literal)?),
            name: of.name.clone(),
        };
        let is_tuple = match self.symbol(&class)? {
            Symbol::Class(class) => Lineage::new(self.sources, &class)?.has_base(|it| it == TUPLE),
            symbol => matches!(symbol, Symbol::Value(_)),
        };
        let items = std::iter::zip(&of.fields, values.iter()).filter(|it| it.0.is_settable());
        is_tuple
            .then(|| Value::List(Shape::Tuple, Arc::new(items.map(|it| it.1.clone()).collect())))
    }

    /// Whether a named tuple may treat an operation otherwise than a tuple does.
    fn redefines(&self, tuple: &Value, op: &Op) -> bool {
        let methods: &[&str] = match op {
            Op::Native(it) if lists("str repr % format dict", it.name) => return true,
            Op::Remainder(_) => return true,
            Op::Truthy(_) | Op::Len(_) => &["__bool__", "__len__"],
            Op::Compare(_) => &["__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"],
            _ => &[
                "__getitem__",
                "__iter__",
                "__contains__",
                "__add__",
                "__radd__",
                "__mul__",
                "__sub__",
            ],
        };
        Lineage::of_instance(self.sources, tuple)
            .is_some_and(|it| methods.iter().any(|name| it.has_own(name)))
    }

    pub fn method_of_tuple(&self, tuple: &Value, name: &str, arguments: &Args) -> Option<Meaning> {
        let (Value::List(_, items), of) = (self.as_tuple(tuple)?, tuple.class()?) else {
            return None;
        };
        match (name, arguments.split()) {
            ("_asdict", ([], _)) => {
                let names = of
                    .fields
                    .iter()
                    .filter(|it| it.is_settable())
                    .map(|it| Value::Text(it.name.clone()));
                gives(Value::Map(Arc::new(names.zip(items.iter().cloned()).collect())))
            }
            ("_replace", ([], mut changes)) if !arguments.names.is_empty() => {
                let replace = |whole: Value, (name, it): (&Name, &Value)| {
                    of.field(name).and(whole.with_field(name, it.clone()))
                };
                gives(changes.try_fold(tuple.clone(), replace)?)
            }
            _ => None,
        }
    }
}

fn name_of(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Bool => "bool",
        Kind::Int => "int",
        Kind::Float => "float",
        Kind::Text => "str",
        Kind::List(Shape::List) => "list",
        Kind::List(Shape::Tuple) => "tuple",
        Kind::Map => "dict",
        _ => return None,
    })
}

/// The method of a binary operator, and the one that its right operand may have for it.
fn operator(op: &Op) -> Option<(&'static str, &'static str)> {
    Some(match op {
        Op::Compare(Cmp::Eq) => ("eq", "eq"),
        Op::Compare(Cmp::Ne) => ("ne", "ne"),
        Op::Compare(Cmp::Lt) => ("lt", "gt"),
        Op::Compare(Cmp::Le) => ("le", "ge"),
        Op::Compare(Cmp::Gt) => ("gt", "lt"),
        Op::Compare(Cmp::Ge) => ("ge", "le"),
        Op::Add => ("add", "radd"),
        Op::Sub => ("sub", "rsub"),
        Op::Mul => ("mul", "rmul"),
        Op::Div => ("truediv", "rtruediv"),
        Op::Bits(Bitwise::And) => ("and", "rand"),
        Op::Bits(Bitwise::Or) => ("or", "ror"),
        _ => return None,
    })
}
