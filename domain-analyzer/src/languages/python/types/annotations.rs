//! Annotations, with the bounds that pydantic and annotated_types put in them.

use std::sync::Arc;

use itertools::Itertools;

use super::{Declared, named_tuple};
use crate::languages::Syntax;
use crate::languages::python::names::{Definition, Names, Symbol};
use crate::languages::python::outline::{Arguments, bare};
use crate::model::*;

/// Money is what `Decimal` mostly holds.
const USUAL_PLACES: u32 = 2;

impl Names<'_> {
    pub fn annotation(&self, annotation: Syntax) -> Declared {
        let node = bare(annotation);
        let parts = node.children();
        match (node.kind(), parts.as_slice()) {
            ("none", _) => Value::Null.ty().into(),
            ("string", _) => self.quoted(&self.text(node).unwrap_or_default()),
            ("binary_operator", _) => {
                union(parts.iter().map(|part| self.annotation(*part)).collect())
            }

            ("subscript", [name, arguments @ ..]) => self.generic(*name, arguments),
            ("call", _) => self.constrained(node),
            _ => self.named(self.symbol(node)),
        }
    }

    /// Adds the bounds that a call such as `Field(ge=0)` or `Le(9)` states.
    pub fn bounded(&self, mut declared: Declared, call: Syntax) -> Declared {
        let (external, arguments) = (self.external(call), Arguments::of(call));
        let by_position: &[&str] = match external.strip_prefix("annotated_types.") {
            Some("Gt") => &["gt"],
            Some("Ge") => &["ge"],
            Some("Lt") => &["lt"],
            Some("Le") => &["le"],
            Some("MultipleOf") => &["multiple_of"],
            Some("MinLen" | "Len") => &["min_length", "max_length"],
            Some("MaxLen") => &["max_length"],
            Some(_) => &[],
            None if external.starts_with("pydantic.") => &[],
            None => return declared,
        };
        let positional = std::iter::zip(by_position.iter().copied(), arguments.positional);
        for (name, bound) in positional.chain(arguments.named) {
            let bound = self.evaluate(bound);
            match (name, &declared.ty, bound.as_i64().and_then(|it| it.try_into().ok())) {
                ("decimal_places", Type::Decimal(_), Some(n)) => declared.ty = Type::Decimal(n),
                _ => declared = declared.within(bound_test(name, bound)),
            }
        }
        declared
    }

    /// The forms that people put in quotes: a name, or names that may be `None`.
    fn quoted(&self, text: &str) -> Declared {
        let text = text.trim();
        if let Some((outer, inner)) = text.strip_suffix(']').and_then(|it| it.split_once('['))
            && !inner.contains(['[', ','])
            && let Symbol::External(outer) = self.lookup(outer)
        {
            return applied(&outer, vec![self.quoted(inner)]);
        }
        match text {
            "None" => Value::Null.ty().into(),
            _ if text.contains('|') => union(text.split('|').map(|it| self.quoted(it)).collect()),
            _ => self.named(self.lookup(text)),
        }
    }

    fn named(&self, symbol: Symbol) -> Declared {
        match symbol {
            Symbol::Class(class) => self.instance_type(&class).into(),
            Symbol::Value(alias) => self.alias(&alias),
            // A name that is defined nowhere says nothing, so the function's own use decides.
            Symbol::External(name) if is_undefined(&name) => Type::Any.into(),
            Symbol::External(name) => applied(&name, Vec::new()),
            _ => Type::Opaque.into(),
        }
    }

    fn alias(&self, alias: &Definition) -> Declared {
        let read = || match named_tuple(self, alias) {
            Some(record) => Type::Record(record).into(),
            None if alias.syntax().is_too_deep() => Type::Opaque.into(),
            None => self.around(alias).annotation(alias.syntax()),
        };
        self.memo(alias, read).unwrap_or(Type::Opaque.into())
    }

    fn generic(&self, name: Syntax, arguments: &[Syntax]) -> Declared {
        match (self.symbol(name), arguments) {
            (Symbol::External(name), _) if name == "typing.Literal" => {
                literal(arguments.iter().map(|it| self.evaluate(bare(*it))).collect())
            }
            (Symbol::External(name), [ty, notes @ ..]) if name == "typing.Annotated" => {
                notes.iter().fold(self.annotation(*ty), |it, note| self.bounded(it, bare(*note)))
            }
            (Symbol::External(name), [item, rest]) if rest.text() == "..." => {
                let item = Arc::new(self.annotation(*item).ty);
                let is_tuple = name == "tuple" || name == "typing.Tuple";
                if is_tuple { Type::List(Shape::Tuple, item) } else { Type::Opaque }.into()
            }
            (Symbol::External(name), _) => {
                applied(&name, arguments.iter().map(|it| self.annotation(*it)).collect())
            }
            (other, _) => self.named(other),
        }
    }

    fn constrained(&self, call: Syntax) -> Declared {
        let arguments = Arguments::of(call);
        let base = match (self.external(call).as_str(), arguments.positional.as_slice()) {
            ("typing.NewType", [_, base]) => return self.annotation(*base),
            ("typing.TypeVar", [_]) if arguments.named.is_empty() => Type::Any,
            ("pydantic.conint", _) => Type::INT,
            ("pydantic.confloat", _) => Type::Float,
            ("pydantic.condecimal", _) => Type::Decimal(USUAL_PLACES),
            ("pydantic.constr", _) => Type::Text,
            ("pydantic.conlist", [item, ..]) => Type::list(self.annotation(*item).ty),
            _ => Type::Opaque,
        };
        self.bounded(base.into(), call)
    }
}

impl Declared {
    /// This type or `None`.
    pub fn optional(self) -> Self {
        let allowed = self.allowed.map(|test| is_none().or(&test));
        Self { ty: self.ty.optional(), allowed }
    }

    fn within(self, test: Option<Expr>) -> Self {
        let may_be_none = matches!(self.ty, Type::Optional(..));
        let test = test.map(|test| if may_be_none { is_none().or(&test) } else { test });
        Self { allowed: self.allowed.into_iter().chain(test).reduce(|a, b| a.and(&b)), ..self }
    }
}

fn is_none() -> Expr {
    Expr::item(0).compare_to(Cmp::Eq, Value::Null)
}

fn bound_test(name: &str, bound: Value) -> Option<Expr> {
    bound.as_num()?;
    let value = Expr::item(0);
    let length = || Expr::apply(Op::Len(Unit::Chars), vec![Expr::item(0)]);
    Some(match name {
        "gt" => value.compare_to(Cmp::Gt, bound),
        "ge" => value.compare_to(Cmp::Ge, bound),
        "lt" => value.compare_to(Cmp::Lt, bound),
        "le" => value.compare_to(Cmp::Le, bound),
        "min_length" | "min_items" => length().compare_to(Cmp::Ge, bound),
        "max_length" | "max_items" => length().compare_to(Cmp::Le, bound),
        "multiple_of" => {
            let rest =
                Expr::apply(Op::Remainder(Rounding::Floor), vec![value, Expr::constant(bound)]);
            rest.compare_to(Cmp::Eq, Value::int(0))
        }
        _ => return None,
    })
}

/// A type from outside the project, with the types in its brackets.
fn applied(name: &str, arguments: Vec<Declared>) -> Declared {
    let argument = |at: usize| Arc::new(arguments.get(at).map_or(Type::Any, |it| it.ty.clone()));
    let signed = |ty: Type, bound| Declared::from(ty).within(bound_test(bound, Value::int(0)));
    let modules = ["typing.", "collections.abc.", "pydantic."];
    let short = modules.iter().find_map(|module| name.strip_prefix(module)).unwrap_or(name);
    let ty = match short {
        "Optional" => return union(arguments).optional(),
        "Union" | "Final" | "Required" | "NotRequired" | "ReadOnly" => return union(arguments),
        "PositiveInt" => return signed(Type::INT, "gt"),
        "NonNegativeInt" => return signed(Type::INT, "ge"),
        "NegativeInt" => return signed(Type::INT, "lt"),
        "NonPositiveInt" => return signed(Type::INT, "le"),
        "PositiveFloat" => return signed(Type::Float, "gt"),
        "NonNegativeFloat" => return signed(Type::Float, "ge"),
        "NegativeFloat" => return signed(Type::Float, "lt"),
        "NonPositiveFloat" => return signed(Type::Float, "le"),
        "tuple" | "Tuple" => return tuple(&arguments),
        "Any" | "object" => Type::Any,
        "bool" | "StrictBool" => Type::Bool,
        "int" | "StrictInt" | "SupportsInt" | "SupportsIndex" | "numbers.Integral" => Type::INT,
        "float" | "StrictFloat" | "SupportsFloat" => Type::Float,
        "numbers.Real" | "numbers.Number" => Type::Number,
        "str" | "StrictStr" | "Text" | "AnyStr" | "LiteralString" => Type::Text,
        "decimal.Decimal" => Type::Decimal(USUAL_PLACES),
        "datetime.date" => Type::Time(TimeKind::Date),
        "datetime.time" => Type::Time(TimeKind::TimeOfDay),
        "datetime.timedelta" => Type::Time(TimeKind::Duration),
        "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Collection" => {
            Type::List(Shape::List, argument(0))
        }
        "set" | "Set" | "AbstractSet" | "MutableSet" | "frozenset" | "FrozenSet" => {
            Type::List(Shape::Set, argument(0))
        }
        "dict" | "Dict" | "Mapping" | "MutableMapping" => Type::Map(argument(0), argument(1)),
        _ => Type::Opaque,
    };
    ty.into()
}

fn tuple(items: &[Declared]) -> Declared {
    let item = match items.iter().map(|it| &it.ty).all_equal_value() {
        Ok(item) => item.clone(),
        Err(_) if items.is_empty() => return Type::List(Shape::Tuple, Arc::new(Type::Any)).into(),
        Err(_) => return Type::Opaque.into(),
    };
    let length = Expr::apply(Op::Len(Unit::Chars), vec![Expr::item(0)]);
    let allowed = Some(length.compare_to(Cmp::Eq, Value::int(items.len() as i64)));
    Declared { ty: Type::List(Shape::Tuple, Arc::new(item)), allowed }
}

fn literal(values: Vec<Value>) -> Declared {
    let ty = values.iter().map(Value::ty).reduce(|a, b| a.join(&b));
    let Some(ty) = ty.filter(|_| values.iter().all(Value::is_known)) else {
        return Type::Opaque.into();
    };
    let choices = values.into_iter().map(|value| Expr::item(0).compare_to(Cmp::Eq, value));
    Declared { ty, allowed: Some(Expr::any(choices)) }
}

fn union(members: Vec<Declared>) -> Declared {
    let (none, present): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|it| it.ty == Value::Null.ty());
    let may_be_none =
        !none.is_empty() || present.iter().any(|it| matches!(it.ty, Type::Optional(..)));
    let all_allowed: Option<Vec<Expr>> = present.iter().map(|it| it.allowed.clone()).collect();
    let allowed = all_allowed.filter(|tests| !tests.is_empty()).map(Expr::any);
    let ty = present.iter().map(|it| it.ty.present().clone()).reduce(|a, b| match (a, b) {
        (Type::Int(_), Type::Float) | (Type::Float, Type::Int(_)) => Type::Number,
        (a, b) => a.join(&b),
    });
    let declared = Declared { ty: ty.unwrap_or(Type::Any), allowed };
    if may_be_none { declared.optional() } else { declared }
}

/// Of the built-in classes, only errors start with a capital.
fn is_undefined(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && !name.contains('.')
        && !["Error", "Exception", "Warning"].iter().any(|it| name.ends_with(it))
}
