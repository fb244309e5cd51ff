//! Comparisons and library functions that only runs follow.

use super::super::ERROR;
use super::super::natives::{self, FROM_BYTES, native};
use super::super::types::{INT, RUNE, Ty};
use super::globals::is_error_name;
use super::{Lowering, Typed, compare, field, nodes};
use crate::languages::Syntax;
use crate::model::*;

/// Ends the name of an error that wraps another, and so is not equal to it.
pub const WRAPPED: &str = " (wrapped)";

/// Functions of `bytes` that give what those of `strings` give.
const AS_FOR_STRINGS: &str =
    "Compare Contains Count EqualFold HasPrefix HasSuffix Index IndexByte LastIndex LastIndexByte";

/// `(error, other, whether to unwrap the first)`
static SAME_ERROR: Native = native!("errors.Is", Type::Bool, |error, other, unwraps| {
    let (Some(error), Some(other)) = (error.as_text(), other.as_text()) else {
        return Some(Value::Bool(error == other));
    };
    let unwraps = unwraps.as_bool()?;
    let is_fresh = error == ERROR || !unwraps;
    let error = if unwraps { error.trim_end_matches(WRAPPED) } else { error };
    Value::Bool(match [error, other].map(variable_of) {
        [Some(_), Some(_)] if error == other => true,
        [Some(a), Some(b)] => (a != b).then_some(false)?,
        [None, Some(_)] if is_fresh => false,
        [Some(_), None] if !unwraps => false,
        _ => return None,
    })
});

/// `(text, whether it is the last)`, giving the rune and its size.
static DECODE: Native = native!("utf8.DecodeRune", Type::Any, |text, is_last| {
    let mut runes = text.as_text()?.chars();
    let rune = if is_last.as_bool()? { runes.next_back() } else { runes.next() };
    let parts = rune.map_or([0xfffd, 0], |it| [it as i64, it.len_utf8() as i64]);
    Value::list(parts.map(Value::int).into())
});

/// `EOF` of `io.EOF`.
fn variable_of(error: &str) -> Option<&str> {
    error.rsplit('.').next().filter(|it| is_error_name(it) && !it.ends_with(WRAPPED))
}

impl<'a> Lowering<'a> {
    /// `None` for what is known for proofs too.
    pub(super) fn comparison_for_runs(
        &self,
        span: Span,
        left: &Typed,
        cmp: Cmp,
        right: &Typed,
    ) -> Option<Node> {
        let (a, b) = (left.node.clone(), right.node.clone());
        let same = match [left, right].map(|it| self.plain(&it.ty)) {
            [Ty::Slice(_) | Ty::Map(..), Ty::Nil] | [Ty::Pointer(_), Ty::Pointer(_)] => {
                compare(span, a, Cmp::Eq, b)
            }
            [Ty::Error, Ty::Error] => same_error(span, a, b, false),
            [Ty::Struct(members), Ty::Struct(_)]
                if !crate::program::walk_node(&a)
                    .chain(crate::program::walk_node(&b))
                    .any(is_call) =>
            {
                let same = |it: &super::super::types::Member| {
                    let [a, b] = [&a, &b]
                        .map(|whole| field(span, whole.clone(), &it.name).of(it.ty.clone()));
                    self.comparison(span, a, Cmp::Eq, b)
                };
                Node::all(span, members.iter().filter(|it| &*it.name != "_").map(same).collect())
            }
            _ => return None,
        };
        Some(if cmp == Cmp::Eq { same } else { same.negated() })
    }

    pub(super) fn standard_call_for_runs(
        &mut self,
        call: Syntax<'a>,
        name: &str,
        out: &mut Vec<Stmt>,
    ) -> Option<Vec<Typed>> {
        let (span, (package, function)) = (call.span(), name.rsplit_once('.')?);
        let is_like_strings =
            package == "bytes" && AS_FOR_STRINGS.split(' ').any(|it| it == function);
        let decodes = package == "unicode/utf8" && function.starts_with("Decode");
        (is_like_strings || decodes || matches!(name, "errors.Is" | "bytes.Equal")).then_some(())?;
        let arguments = self.arguments(call, &[]).into_iter().map(|it| match self.plain(&it.ty) {
            Ty::Slice(_) => super::native(span, &FROM_BYTES, self.contents(it).node).of(Ty::String),
            _ => it,
        });
        let mut operands = nodes(arguments.collect());
        if decodes {
            operands.push(Node::constant(span, Value::Bool(function.contains("Last"))));
            let both = self.scopes.keep(Node::apply(span, Op::Native(&DECODE), operands), out);
            let part = |at| {
                Node::apply(
                    span,
                    Op::Index(Lookup::Strict),
                    vec![both.clone(), super::int(span, at)],
                )
            };
            return Some(vec![part(0).of(RUNE), part(1).of(INT)]);
        }
        if is_like_strings {
            let (op, signature) = super::library::operation(&format!("strings.{function}"))?;
            return Some(vec![Node::apply(span, op, operands).of(natives::signature(signature).1)]);
        }
        let [a, b] = operands.try_into().ok()?;
        Some(vec![
            if package == "errors" {
                same_error(span, a, b, true)
            } else {
                compare(span, a, Cmp::Eq, b)
            }
            .of(Ty::Bool),
        ])
    }
}

fn same_error(span: Span, a: Node, b: Node, unwraps: bool) -> Node {
    Node::apply(
        span,
        Op::Native(&SAME_ERROR),
        vec![a, b, Node::constant(span, Value::Bool(unwraps))],
    )
}

fn is_call(part: crate::program::Part) -> bool {
    matches!(part, crate::program::Part::Node(Node { kind: NodeKind::Call(_), .. }))
}
