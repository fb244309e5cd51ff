//! `String` and `Pattern`. A compiled pattern is held as its source.

use crate::languages::java::lower::calls::Invocation;
use crate::languages::java::lower::{Lowering, Typed, compare, int, is_null, native, nodes, null};
use crate::languages::java::types::Ty;
use crate::languages::java::{natives, regex};
use crate::model::*;

const PLAIN_LOCALES: &[&str] = &["Locale.ROOT", "Locale.ENGLISH", "Locale.US"];
const BLANK: &str =
    r"[\t-\r\x1c- \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000}]*";

impl Lowering<'_> {
    pub(super) fn text_function(&mut self, class: &Ty, call: &Invocation) -> Option<Typed> {
        match (class.jdk_name(), call.name, call.args.as_slice()) {
            ("String", "valueOf", [value]) if value.ty != Ty::Null => {
                Some(Typed::new(self.text_of(value.clone()), Ty::string()))
            }
            ("Pattern", "compile", [source]) => {
                regex::pattern(source.node.value()?.as_text()?)?;
                Some(Typed::new(source.node.clone(), class.clone()))
            }
            ("Pattern", "matches", [source, text]) => matches(call.span, &source.node, &text.node),
            _ => None,
        }
    }

    pub(super) fn text_method(&mut self, receiver: &Typed, call: &Invocation) -> Option<Typed> {
        let (span, text) = (call.span, receiver.node.clone());
        if !receiver.ty.is_text() {
            return pattern_method(receiver, call);
        }
        let operands = || [vec![text.clone()], nodes(&call.args)].concat();
        let apply = |op| Node::apply(span, op, operands());
        let are_parts = call.args.iter().all(|it| it.ty.is_text() || it.ty == Ty::CHAR);
        let test = match (call.name, call.args.as_slice()) {
            ("isEmpty", []) => compare(span, apply(Op::Len(Unit::Utf16)), Cmp::Eq, int(span, 0)),
            ("isBlank", []) => apply(Op::Matches(Pattern::new(BLANK).ok()?)),
            ("contains", [_]) => apply(Op::Contains),
            ("startsWith", [_]) => apply(Op::StartsWith),
            ("endsWith", [_]) => apply(Op::EndsWith),
            ("matches", [source]) => return matches(span, &source.node, &text),
            ("equalsIgnoreCase", [other]) => {
                self.equals_ignoring_case(span, text, other.node.clone())
            }
            ("length", []) => return Some(Typed::new(apply(Op::Len(Unit::Utf16)), Ty::INT)),
            ("charAt", [at]) => {
                let parts = vec![text, self.convert(at.clone(), &Ty::INT)];
                return Some(Typed::new(
                    Node::apply(span, Op::Index(Lookup::Strict), parts),
                    Ty::CHAR,
                ));
            }
            ("indexOf", [_]) if are_parts => {
                return Some(Typed::new(native(span, &natives::INDEX_OF, operands()), Ty::INT));
            }
            ("lastIndexOf", [_]) if are_parts => {
                return Some(Typed::new(
                    native(span, &natives::LAST_INDEX_OF, operands()),
                    Ty::INT,
                ));
            }
            ("toCharArray", []) => {
                return Some(Typed::new(
                    native(span, &natives::TO_CHAR_ARRAY, operands()),
                    Ty::CHAR.array(),
                ));
            }
            _ => return self.derived_text(text, call).map(|it| Typed::new(it, Ty::string())),
        };
        Some(Typed::test(test))
    }

    fn derived_text(&mut self, text: Node, call: &Invocation) -> Option<Node> {
        let span = call.span;
        let is_neutral = call.args.iter().all(|locale| {
            matches!(&locale.node.kind, NodeKind::Outside(name, _) if PLAIN_LOCALES.contains(&&**name))
        });
        Some(match (call.name, call.args.as_slice()) {
            ("toString", []) => self.dereferenced(text),
            ("trim" | "strip", []) => Node::apply(span, Op::Trim, vec![text]),
            ("toLowerCase", _) if is_neutral => Node::apply(span, Op::Lower, vec![text]),
            ("toUpperCase", _) if is_neutral => Node::apply(span, Op::Upper, vec![text]),
            ("repeat", [count]) if count.node.value()?.as_i64()? >= 0 => {
                let repeated = Op::Mul.apply(&[text.value()?.clone(), count.node.value()?.clone()]);
                Node::constant(span, repeated.ok().filter(Value::is_known)?)
            }
            ("concat", [other]) => Node::apply(span, Op::Add, vec![text, other.node.clone()]),
            ("replace", [_, _]) => {
                native(span, &natives::REPLACE, [vec![text], nodes(&call.args)].concat())
            }
            ("substring", [from, to @ ..]) => {
                let from = self.convert(from.clone(), &Ty::INT);
                let to = to.first().map_or(null(span), |it| self.convert(it.clone(), &Ty::INT));
                Node::apply(span, Op::Slice(Lookup::Strict), vec![text, from, to])
            }
            _ => return None,
        })
    }

    fn equals_ignoring_case(&mut self, span: Span, text: Node, other: Node) -> Node {
        let (lower, mut setup) = (|it| Node::apply(span, Op::Lower, vec![it]), Vec::new());
        let text = self.scopes.keep(lower(text), &mut setup);
        let other = self.scopes.repeatable(other, &mut setup);
        let same = compare(span, text, Cmp::Eq, lower(other.clone()));
        let tests = if other.value().is_some_and(|it| !it.is_absent()) {
            vec![same]
        } else {
            vec![is_null(other).negated(), same]
        };
        Node::block(span, setup, Node::all(span, tests))
    }
}

/// `PATTERN.matcher(text).matches()`, between whose calls the matcher is the test itself.
fn pattern_method(receiver: &Typed, call: &Invocation) -> Option<Typed> {
    match (receiver.ty.jdk_name(), call.name, call.args.as_slice()) {
        ("Pattern", "matcher", [text]) => {
            let test = matches(call.span, &receiver.node, &text.node)?.node;
            let matcher = Node::unknown(call.span, Type::Opaque, vec![test], Effect::None);
            Some(Typed::new(matcher, Ty::library("java.util.regex.Matcher", &[])))
        }
        ("Matcher", "matches", []) => match &receiver.node.kind {
            NodeKind::Unknown { parts, effect: Effect::None, .. } => {
                let test = parts.first().filter(|it| it.is_test())?;
                Some(Typed::test(Node { span: call.span, ..test.clone() }))
            }
            _ => None,
        },
        _ => None,
    }
}

fn matches(span: Span, source: &Node, text: &Node) -> Option<Typed> {
    let pattern = regex::pattern(source.value()?.as_text()?)?;
    Some(Typed::test(Node::apply(span, Op::Matches(pattern), vec![text.clone()])))
}
