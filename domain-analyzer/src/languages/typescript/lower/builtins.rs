//! The global functions, and the methods of texts, numbers and lists.

use std::sync::Arc;

use super::*;
use crate::languages::typescript::literals;
use crate::languages::typescript::natives::{FUNCTIONS, METHODS};
use crate::languages::typescript::outline::*;

/// Methods that are not modelled, but change nothing and call nothing that they are given.
const PURE_METHODS: &str = "codePointAt concat hasOwnProperty lastIndexOf localeCompare match \
    normalize substr toLocaleString toPrecision trimEnd trimStart";

pub fn constant(global: &str) -> Option<Value> {
    Some(Value::double(match global {
        "NaN" | "Number.NaN" => f64::NAN,
        "Infinity" | "Number.POSITIVE_INFINITY" => f64::INFINITY,
        "Number.NEGATIVE_INFINITY" => f64::NEG_INFINITY,
        "Number.MAX_SAFE_INTEGER" => (MAX_SAFE_INTEGER - 1) as f64,
        "Number.MIN_SAFE_INTEGER" => -((MAX_SAFE_INTEGER - 1) as f64),
        "Number.MAX_VALUE" => f64::MAX,
        "Number.EPSILON" => f64::EPSILON,
        "Math.PI" => std::f64::consts::PI,
        "Math.E" => std::f64::consts::E,
        _ => return None,
    }))
}

/// `new` with a global class.
pub fn construction(span: Span, class: &str, args: Vec<Node>) -> Node {
    match (class, args.first().and_then(Node::value)) {
        ("Set", Some(Value::List(_, items))) if !items.iter().any(Value::is_compound) => apply(
            span,
            Op::MakeList(Shape::Set),
            items.iter().map(|it| Node::constant(span, it.clone())).collect(),
        ),
        ("Set" | "Map" | "Array", _) if args.is_empty() => {
            built_in(span, &format!("new {class}"), Type::Opaque, args, Effect::None)
        }
        ("WeakMap", _) if args.is_empty() => {
            built_in(span, "new Map", Type::Opaque, args, Effect::None)
        }
        (_, Some(Value::List(..)))
            if class.ends_with("Array") && class != "Array" && !class.starts_with("Big") =>
        {
            harmless(span, Type::Opaque, args)
        }
        ("Date" | "WeakSet", _) if args.is_empty() => harmless(span, Type::Opaque, args),
        ("Set" | "Map" | "Date" | "RegExp" | "Array" | "Error", _) => {
            built_in(span, &format!("new {class}"), Type::Opaque, args, Effect::MayFail)
        }
        _ => built_in(span, &format!("new {class}"), Type::Any, args, Effect::Any),
    }
}

impl Lowering<'_> {
    pub(super) fn built_in(&mut self, span: Span, name: &str, args: &[Syntax]) -> Option<Node> {
        let is_spread = |it: &Syntax| it.kind() == "spread_element";
        let extreme = if name == "Math.min" { Op::Min } else { Op::Max };
        let op = match (name, args) {
            _ if name.starts_with("console.") => {
                return Some(harmless(span, Type::Any, self.expressions(args)));
            }
            ("Math.min" | "Math.max", [all]) if is_spread(all) => {
                return Some(apply(span, extreme, self.expressions(&all.children())));
            }
            _ if args.iter().any(is_spread) => return None,
            ("Math.min" | "Math.max", [_, _, ..]) => extreme,
            (_, [_, _, _]) if is_lodash_clamp(name) => return self.clamp(span, args),
            ("Math.abs", [_]) => Op::Abs,
            ("Math.floor", [_]) => Op::ToInt(Rounding::Floor),
            ("Math.ceil", [_]) => Op::ToInt(Rounding::Ceiling),
            ("Math.trunc", [_]) => Op::ToInt(Rounding::TowardZero),
            ("Math.pow", [_, _]) => Op::Pow,
            ("String", [_]) => Op::ToText,
            ("Array.isArray", [_]) => Op::Is(Kind::List(Shape::List)),
            ("Boolean", [value]) => return Some(self.condition(*value)),
            ("Object.freeze", [value]) => {
                let object = self.expression(*value);
                return Some(self.scopes.seal(object));
            }
            ("Number" | "parseFloat" | "Number.parseFloat", [text]) => {
                let text = self.expression(*text);
                return Some(self.number(span, text, Numeral::Float, name == "Number"));
            }
            ("parseInt" | "Number.parseInt", [text, radix @ ..])
                if radix.iter().all(|it| it.text() == "10") =>
            {
                let text = self.expression(*text);
                return Some(self.number(span, text, Numeral::Int, false));
            }
            ("Object.keys" | "Object.values" | "Object.entries", [object]) => {
                return Some(parts_of(span, name, self.expression(*object)));
            }
            (
                "Object.assign"
                | "Object.defineProperty"
                | "Object.defineProperties"
                | "Array.from",
                _,
            ) => {
                return Some(built_in(span, name, Type::Any, self.expressions(args), Effect::Any));
            }
            ("Object.hasOwn" | "Object.prototype.hasOwnProperty.call", _) => {
                return Some(built_in(
                    span,
                    name,
                    Type::Bool,
                    self.expressions(args),
                    Effect::MayFail,
                ));
            }
            // It is run once, so its place tells it from any other.
            ("Symbol", _)
                if !self.is_closure
                    && !ancestors(self.names.file().root().covering(span)).any(|it| {
                        is_function(it) || is_class(it) || it.kind().starts_with("for")
                    }) =>
            {
                let place =
                    Value::text(format!("{}:{}", self.names.file().path.display(), span.start));
                return Some(built_in(
                    span,
                    "symbol",
                    Type::Opaque,
                    vec![Node::constant(span, place)],
                    Effect::None,
                ));
            }
            ("Date.now" | "Math.random", []) => {
                return Some(harmless(span, Type::Float, Vec::new()));
            }
            ("JSON.stringify", [_]) => {
                return Some(built_in(
                    span,
                    name,
                    Type::Text,
                    self.expressions(args),
                    Effect::None,
                ));
            }
            _ => match FUNCTIONS.iter().find(|it| it.name == name) {
                Some(native) => Op::Native(native),
                None if name.starts_with("Math.") => {
                    return Some(unknown(span, Type::Float, self.expressions(args)));
                }
                None => return None,
            },
        };
        Some(apply(span, op, self.expressions(args)))
    }

    /// Between constant bounds, since lodash has its own rules for those that are no numbers.
    fn clamp(&mut self, span: Span, args: &[Syntax]) -> Option<Node> {
        let bounds = self.expressions(&args[1..]);
        bounds
            .iter()
            .all(|it| it.value().and_then(Value::as_f64).is_some_and(f64::is_finite))
            .then_some(())?;
        let [least, most] = bounds.try_into().ok()?;
        let capped = apply(span, Op::Min, vec![self.expression(args[0]), most]);
        Some(apply(span, Op::Max, vec![capped, least]))
    }

    pub(super) fn method(
        &mut self,
        span: Span,
        callee: Syntax,
        receiver: &Node,
        args: &[Syntax],
    ) -> Option<Node> {
        let (name, object, ty) =
            (callee.field("property")?.text(), callee.field("object")?, self.ty(receiver));
        if let ("test", [text]) = (name, args) {
            let pattern = self.pattern(object)?;
            return Some(apply(span, Op::Matches(pattern), vec![self.expression(*text)]));
        }
        let is_regex = |it: Syntax| {
            let definition = self.names.symbol(it).definition(self.names);
            definition.as_ref().map_or(unwrapped(it), Definition::syntax).kind() == "regex"
        };
        let only_searches = match (name, args) {
            ("exec", [_]) => is_regex(object),
            ("match" | "search", [regex]) => is_regex(*regex),
            ("replace", [regex, new]) => new.kind() == "string" && is_regex(*regex),
            _ => false,
        };
        if only_searches {
            return Some(pure_method(span, receiver, name, self.expressions(args)));
        }
        // The method of an object that we do not know may be anything.
        let is_foreign = matches!(receiver.kind, NodeKind::Outside(..)) || object.kind() == "this";
        if is_foreign
            || matches!(ty, Type::Opaque | Type::Record(_) | Type::Map(..))
            || args.iter().any(|it| it.kind() == "spread_element")
        {
            return None;
        }
        if let Some(lowered) = self.list_callback(span, callee, receiver, args) {
            return Some(lowered);
        }
        // It may be the very method under test.
        if self.is_test && *ty.present() == Type::Any {
            return None;
        }
        let op = match (name, args.len()) {
            ("includes", 1) if !matches!(ty, Type::List(Shape::Set, _)) => Op::Contains,
            ("has", 1) if matches!(ty, Type::List(Shape::Set, _)) => Op::Contains,
            ("startsWith", 1) => Op::StartsWith,
            ("endsWith", 1) => Op::EndsWith,
            ("toLowerCase", 0) => Op::Lower,
            ("toUpperCase", 0) => Op::Upper,
            ("trim", 0) => Op::Trim,
            ("toString", 0) if ty.is_numeric() => Op::ToText,
            ("slice", 0..=2) => Op::Slice(Lookup::Lenient),
            _ => match METHODS.iter().find(|it| it.name == name) {
                Some(native) => Op::Native(native),
                None => {
                    let is_pure = PURE_METHODS.split(' ').any(|it| it == name);
                    return is_pure
                        .then(|| pure_method(span, receiver, name, self.expressions(args)));
                }
            },
        };
        let mut operands = [vec![receiver.clone()], self.expressions(args)].concat();
        if name == "slice" {
            operands.resize(3, undefined(span));
        }
        Some(apply(span, op, operands))
    }

    /// A regular expression, or a constant that is one.
    fn pattern(&self, written: Syntax) -> Option<Arc<Pattern>> {
        let definition = self.names.symbol(written).definition(self.names);
        let regex = definition.as_ref().map_or(unwrapped(written), Definition::syntax);
        literals::pattern(
            regex.field("pattern")?.text(),
            regex.field("flags").map_or("", Syntax::text),
        )
    }

    /// `list.push(item)` as a statement.
    pub(super) fn push(&mut self, call: Syntax) -> Option<Vec<Stmt>> {
        let callee = call.field("function").filter(|it| it.text().ends_with(".push"))?;
        let (list, mut statements) =
            (callee.field("object").filter(|it| dotted(*it).is_some())?, Vec::new());
        let [item] = arguments(call)[..] else { return None };
        let mut target =
            self.target(list, &mut statements).filter(|_| item.kind() != "spread_element")?;
        let list = self.read(list.span(), &target);
        matches!(self.ty(&list), Type::List(Shape::List, _)).then(|| {
            target.path.push(Step::Push);
            statements
                .push(Stmt::new(call.span(), StmtKind::Assign(target, self.expression(item))));
            statements
        })
    }
}

/// However it is imported.
fn is_lodash_clamp(name: &str) -> bool {
    let parts = name.split(['.', '/']).filter(|it| !matches!(*it, "default" | "js"));
    matches!(parts.collect::<Vec<_>>()[..], ["lodash" | "lodash-es", "clamp"])
}

/// The keys, values or entries of an object.
pub fn parts_of(span: Span, function: &str, object: Node) -> Node {
    // Keys that are numbers would come first.
    let is_in_order = |of: &RecordType| {
        of.fields.iter().all(|it| {
            it.name.parse::<u32>().is_err() && *it == Field::new(it.name.clone(), Type::Any)
        })
    };
    let Some(Value::Record(of, values)) =
        object.value().filter(|it| matches!(it, Value::Record(of, _) if is_in_order(of)))
    else {
        let item = if function == "Object.keys" { Type::Text } else { Type::Any };
        return built_in(span, function, Type::list(item), vec![object], Effect::MayFail);
    };
    let part = |(field, value): (&Field, &Value)| match function {
        "Object.keys" => Value::Text(field.name.clone()),
        "Object.values" => value.clone(),
        _ => Value::list(vec![Value::Text(field.name.clone()), value.clone()]),
    };
    Node::constant(span, Value::list(std::iter::zip(&of.fields, values.iter()).map(part).collect()))
}

fn pure_method(span: Span, receiver: &Node, name: &str, args: Vec<Node>) -> Node {
    let receiver = Some(receiver.clone());
    Node::call(
        span,
        Call { receiver, args, is_built_in: true, effect: Effect::MayFail, ..Call::to(name) },
    )
}
