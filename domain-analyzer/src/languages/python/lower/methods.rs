//! Calls of the methods of texts, lists, dictionaries and dates.

use super::{Lowering, index, native, null, text};
use crate::languages::python::natives;
use crate::model::*;

/// The methods that tell whether all of a text is of one kind.
const CHARACTER_TESTS: &[(&str, &str)] = &[
    ("isdecimal", r"\d+"),
    ("isdigit", r"[\d²³¹⁰⁴-⁹₀-₉①-⑨]+"),
    ("isnumeric", r"\p{N}+"),
    ("isalpha", r"\p{L}+"),
    ("isalnum", r"[\p{L}\p{N}]+"),
    ("isspace", r"[\s\x1c-\x1f]+"),
    ("isascii", r"[\x00-\x7f]*"),
    ("isupper", r"[^\p{Lowercase}\p{Lt}]*\p{Uppercase}[^\p{Lowercase}\p{Lt}]*"),
    ("islower", r"[^\p{Uppercase}\p{Lt}]*\p{Lowercase}[^\p{Uppercase}\p{Lt}]*"),
];

pub fn character_test(method: &str) -> Option<Op> {
    let (_, pattern) = CHARACTER_TESTS.iter().find(|(test, _)| *test == method)?;
    Some(Op::Matches(Pattern::new(pattern).ok()?))
}

impl Lowering<'_> {
    /// `None` for a method that is not modelled, or a receiver that may have its own.
    pub(super) fn built_in_method(&mut self, span: Span, call: &Call) -> Option<Node> {
        let (receiver, name) = (call.receiver.as_ref()?, &*call.name);
        let ty = self.ty(receiver);
        let operands = || call.operands().cloned().collect::<Vec<_>>();
        // A variable of the module is more likely a compiled pattern or a client than a text.
        if matches!(receiver.kind, NodeKind::Outside(..)) {
            return None;
        }
        // It may be the very method under test.
        if self.is_test && ty == Type::Any {
            return None;
        }
        let may_be_text = matches!(ty, Type::Text | Type::Any);
        let op = match (name, &call.args[..]) {
            ("format", _) if ty == Type::Text && !call.spread => {
                return self.format_call(span, call);
            }
            _ if !call.named.is_empty() => return None,
            ("get", [key, default @ ..])
                if default.len() <= 1 && is_dictionary(&ty, receiver, key) =>
            {
                let default = default.first().cloned().unwrap_or(null(span));
                return Some(self.get(span, receiver.clone(), key.clone(), default));
            }
            ("startswith", [part]) if may_be_text => {
                return Some(self.affix(span, Op::StartsWith, receiver, part));
            }
            ("endswith", [part]) if may_be_text => {
                return Some(self.affix(span, Op::EndsWith, receiver, part));
            }
            ("lower" | "casefold", []) if may_be_text => Op::Lower,
            ("upper", []) if may_be_text => Op::Upper,
            ("strip", []) if may_be_text => Op::Trim,
            ("join", [items])
                if ty == Type::Text || may_be_text && matches!(self.ty(items), Type::List(..)) =>
            {
                return Some(native(
                    span,
                    natives::method(name, &Type::Text)?,
                    vec![receiver.clone(), consumed(items)],
                ));
            }
            _ => match may_be_text.then(|| character_test(name)).flatten() {
                Some(test) => test,
                None => Op::Native(natives::method(name, &ty)?),
            },
        };
        Some(Node::apply(span, op, operands()))
    }

    fn get(&mut self, span: Span, map: Node, key: Node, default: Node) -> Node {
        let mut setup = Vec::new();
        let [map, key, default] =
            [map, key, default].map(|it| self.scopes.repeatable(it, &mut setup));
        // A list or a text answers `in` too, but has no `get`. This stops a run on those.
        if *map.ty(&|local| self.scopes.ty(local).clone()).present() == Type::Any {
            self.scopes.held(native(span, &natives::KEYS, vec![map.clone()]), &mut setup);
        }
        let has_key = Node::apply(span, Op::Contains, vec![map.clone(), key.clone()]);
        Node::block(
            span,
            setup,
            Node::apply(span, Op::If, vec![has_key, index(span, map, key), default]),
        )
    }

    /// `startswith` and `endswith`, which also take a tuple of choices.
    fn affix(&mut self, span: Span, op: Op, whole: &Node, part: &Node) -> Node {
        let Some(Value::List(Shape::Tuple, choices)) = part.value() else {
            return Node::apply(span, op, vec![whole.clone(), part.clone()]);
        };
        let mut setup = Vec::new();
        let whole = self.scopes.repeatable(whole.clone(), &mut setup);
        let test = |choice: &Value| {
            Node::apply(
                span,
                op.clone(),
                vec![whole.clone(), Node::constant(part.span, choice.clone())],
            )
        };
        Node::block(span, setup, Node::any(span, choices.iter().map(test).collect()))
    }

    /// `"{} of {total}".format(...)`, for fields that are plain names or positions.
    fn format_call(&mut self, span: Span, call: &Call) -> Option<Node> {
        let mut rest = call.receiver.as_ref()?.value()?.as_text()?;
        let (mut setup, mut pieces, mut automatic) = (Vec::new(), Vec::new(), 0..);
        let args: Vec<_> = call
            .operands()
            .skip(1)
            .map(|it| self.scopes.repeatable(it.clone(), &mut setup))
            .collect();
        while let Some((before, after)) = rest.split_once('{') {
            let (field, after) = after
                .split_once('}')
                .filter(|(it, _)| !it.contains('{') && !before.contains('}'))?;
            let (field, spec) = field.split_once(':').unwrap_or((field, ""));
            let (field, conversion) = field.split_once('!').unwrap_or((field, ""));
            let position = match field {
                "" => automatic.next()?,
                _ => field.parse().ok().or_else(|| {
                    Some(call.args.len() + call.named.iter().position(|it| *it.0 == *field)?)
                })?,
            };
            let spec = (!spec.is_empty()).then(|| text(span, spec));
            pieces.extend([
                text(span, before),
                self.formatted(args.get(position)?.clone(), conversion, spec),
            ]);
            rest = after;
        }
        pieces.push(text(span, Some(rest).filter(|it| !it.contains('}'))?));
        Some(Node::block(span, setup, super::strings::joined(span, pieces)))
    }
}

/// Other things have a `get` too, such as queues and web clients.
fn is_dictionary(ty: &Type, receiver: &Node, key: &Node) -> bool {
    let is_plain_word =
        |key: &str| key.chars().all(|it| it.is_alphanumeric() || "_- ".contains(it));
    match ty {
        Type::Map(..) => true,
        Type::Record(of) => of.build == Build::Dictionary,
        Type::Any => {
            matches!(receiver.kind, NodeKind::Local(_))
                && key.value().and_then(Value::as_text).is_some_and(is_plain_word)
        }
        _ => false,
    }
}

/// The items of a generator expression, which is otherwise of no known value.
fn consumed(items: &Node) -> Node {
    match &items.kind {
        NodeKind::Call(call) if &*call.name == Call::LAZILY => call.args[0].clone(),
        _ => items.clone(),
    }
}
