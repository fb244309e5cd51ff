//! Operators, and values as conditions.

use super::*;
use crate::languages::typescript::meaning::UNCONVERTED;
use crate::languages::typescript::natives::{EQUAL_IF_CONVERTED, IN_DIGITS, INSTANCE_OF, TYPE_OF};
use crate::languages::typescript::outline::{operator, unwrapped};

const INT32: Width = Width::signed(32);

impl Lowering<'_> {
    pub(super) fn condition_of(&mut self, parent: Syntax) -> Node {
        self.condition_at(parent, "condition")
    }

    fn condition_at(&mut self, parent: Syntax, field: &str) -> Node {
        match parent.field(field) {
            Some(test) => self.condition(test),
            None => effect(parent.span(), Vec::new()).truthy(Truth::JavaScript),
        }
    }

    pub(super) fn condition(&mut self, written: Syntax) -> Node {
        let node = unwrapped(written);
        let op = match (node.kind(), operator(node)) {
            ("binary_expression", "&&") => Op::And,
            ("binary_expression", "||") => Op::Or,
            _ => return self.expression(node).truthy(Truth::JavaScript),
        };
        let mut parts = match self.condition_at(node, "left") {
            Node { kind: NodeKind::Apply(same, parts), .. } if same == op => parts,
            left => vec![left],
        };
        parts.push(self.condition_at(node, "right"));
        apply(node.span(), op, parts)
    }

    pub(super) fn unary(&mut self, node: Syntax) -> Node {
        let span = node.span();
        if operator(node) == "!" {
            return apply(span, Op::Not, vec![self.condition_at(node, "argument")]);
        }
        if let Some(member) = node.field("argument").filter(|it| {
            operator(node) == "delete" && it.field("object").is_some() && !it.text().contains("?.")
        }) {
            let object = self.operand(member, "object");
            let key = match member.field("property") {
                Some(name) => Node::constant(span, Value::text(name.text())),
                None => self.operand(member, "index"),
            };
            return built_in(span, "delete", Type::Bool, vec![object, key], Effect::Any);
        }
        let operand = self.operand(node, "argument");
        match operator(node) {
            "-" => apply(span, Op::Neg, vec![operand]),
            "+" => self.number(span, operand, Numeral::Float, true),
            "~" => apply(span, Op::Sub, vec![int(span, -1), int32(operand, INT32)]),
            "typeof" => apply(span, Op::Native(&TYPE_OF), vec![doubted(operand)]),
            "void" if operand.value().is_some() => undefined(span),
            "void" => Node::block(span, vec![Stmt::eval(operand)], undefined(span)),
            _ => effect(span, vec![operand]),
        }
    }

    pub(super) fn binary(&mut self, node: Syntax) -> Node {
        let (span, symbol) = (node.span(), operator(node));
        let (left, right) = (self.operand(node, "left"), self.operand(node, "right"));
        match symbol {
            "===" | "!==" | "==" | "!=" => {
                let cmp = if symbol.starts_with('!') { Cmp::Ne } else { Cmp::Eq };
                let equality = if symbol.len() == 3 { Self::strictly } else { Self::loosely };
                equality(self, span, left, cmp, right)
            }
            "in" => match self.table(right, &left) {
                table if matches!(self.ty(&table), Type::Map(..)) => {
                    apply(span, Op::Contains, vec![table, left])
                }
                object => built_in(span, "in", Type::Bool, vec![object, left], Effect::MayFail),
            },
            "instanceof" => {
                let class = node.field("right").map_or("", Syntax::text);
                apply(
                    span,
                    Op::Native(&INSTANCE_OF),
                    vec![left, Node::constant(right.span, Value::text(class))],
                )
            }
            _ => match Cmp::from_symbol(symbol) {
                Some(cmp) => ordering(span, left, cmp, right),
                None => self.arithmetic(span, symbol, left, right),
            },
        }
    }

    /// The operators that also assign, as `+=` does.
    pub(super) fn arithmetic(&mut self, span: Span, symbol: &str, left: Node, right: Node) -> Node {
        let op = match symbol {
            "&&" => return self.scopes.short_circuit(Op::And, Truth::JavaScript, left, right),
            "||" => return self.scopes.short_circuit(Op::Or, Truth::JavaScript, left, right),
            "??" => {
                let (first, again) = self.scopes.reuse(left);
                return implicit_choice(span, is_absent(first, again.clone()), right, again);
            }
            "+" if is_text(&left) || is_text(&right) => {
                let text = |it: Node| apply(it.span, Op::ToText, vec![it]);
                let parts = [left, right]
                    .map(|it| if is_text(&it) && it.value().is_none() { it } else { text(it) });
                return apply(span, Op::Add, parts.into());
            }
            _ if self.ty(&left) == Type::Opaque || self.ty(&right) == Type::Opaque => {
                return built_in(span, symbol, Type::Opaque, vec![left, right], Effect::MayFail);
            }
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" => Op::FloatDiv,
            "%" => Op::Remainder(Rounding::TowardZero),
            "**" => Op::Pow,
            _ => return bitwise(span, symbol, left, right),
        };
        apply(span, op, vec![left, right])
    }

    /// `===` and `!==`
    pub(super) fn strictly(&mut self, span: Span, left: Node, cmp: Cmp, right: Node) -> Node {
        if left.value().is_some() && type_of(&right).is_some() {
            return self.strictly(span, right, cmp, left);
        }
        let kind = match (type_of(&left), right.value().and_then(Value::as_text)) {
            (Some(operand), Some("undefined")) => {
                return compare(span, operand.clone(), cmp, undefined(span));
            }
            (Some(operand), Some("number")) => Some((operand, Kind::Number)),
            (Some(operand), Some("string")) => Some((operand, Kind::Text)),
            (Some(operand), Some("boolean")) => Some((operand, Kind::Bool)),
            _ => None,
        };
        match kind {
            Some((operand, kind)) => holds(cmp, apply(span, Op::Is(kind), vec![operand.clone()])),
            None if right.value().is_some_and(Value::is_absent) => {
                compare(span, doubted(left), cmp, right)
            }
            None => comparison(span, left, cmp, right),
        }
    }

    /// `==` and `!=`
    fn loosely(&mut self, span: Span, left: Node, cmp: Cmp, right: Node) -> Node {
        let is_nothing = |it: &Node| it.value().is_some_and(Value::is_absent);
        if is_nothing(&left) || is_nothing(&right) {
            let (first, again) =
                self.scopes.reuse(doubted(if is_nothing(&left) { right } else { left }));
            return holds(cmp, Node { span, ..is_absent(first, again) });
        }
        let kind = |it: &Node| match (&it.kind, self.ty(it)) {
            (NodeKind::Apply(Op::Sub | Op::Mul | Op::Remainder(_), _), _) => Type::Number,
            (_, ty) if ty.is_numeric() => Type::Number,
            (_, ty) => ty,
        };
        // Nothing of another kind is likely to be converted to a word, or to most numbers.
        let is_distinctive = |it: &Node| match it.value().map(Value::plain) {
            Some(Value::Text(text)) => {
                !text.trim().is_empty() && text.trim().parse::<f64>().is_err()
            }
            Some(value) => value.as_f64().is_some_and(|it| it != 0.0 && it != 1.0),
            None => false,
        };
        let is_one_kind = kind(&left) == kind(&right)
            && matches!(kind(&left), Type::Number | Type::Text | Type::Bool);
        let is_untyped = [&left, &right].iter().any(|it| kind(it) == Type::Any);
        if is_one_kind {
            return self.strictly(span, left, cmp, right);
        }
        let is_likely_strict = is_untyped && (is_distinctive(&left) || is_distinctive(&right));
        let ((left, left_again), (right, right_again)) =
            (self.scopes.reuse(left), self.scopes.reuse(right));
        if is_likely_strict {
            let check = built_in(span, UNCONVERTED, Type::Any, vec![left, right], Effect::MayFail);
            let same = self.strictly(span, left_again, cmp, right_again);
            return Node::block(span, vec![Stmt::eval(check)], same);
        }
        let converted = apply(span, Op::Native(&EQUAL_IF_CONVERTED), vec![left_again, right_again]);
        holds(cmp, Node::any(span, vec![compare(span, left, Cmp::Eq, right), converted]))
    }

    /// The number that a value spells, or NaN. Only `Number` takes an empty text for zero.
    pub(super) fn number(
        &mut self,
        span: Span,
        value: Node,
        numeral: Numeral,
        empty_is_zero: bool,
    ) -> Node {
        let is_numeric = self.ty(&value).is_numeric();
        if is_numeric && numeral == Numeral::Float {
            return apply(span, Op::ToFloat, vec![value]);
        }
        let (first, again) = self.scopes.reuse(value);
        if is_numeric {
            let check = apply(span, Op::Native(&IN_DIGITS), vec![first]);
            let setup = Vec::from_iter(check.value().is_none().then(|| Stmt::eval(check)));
            let whole = apply(span, Op::ToInt(Rounding::TowardZero), vec![again]);
            return Node::block(span, setup, whole);
        }
        let mut otherwise = Node::constant(span, Value::Float(f64::NAN));
        if empty_is_zero {
            otherwise =
                implicit_choice(span, is(again.clone(), Value::text("")), int(span, 0), otherwise);
        }
        let parsed = apply(span, Op::Parse(numeral), vec![again]);
        implicit_choice(span, apply(span, Op::Parses(numeral), vec![first]), parsed, otherwise)
    }
}

/// Takes the first and the second use of one value.
pub fn is_absent(first: Node, again: Node) -> Node {
    apply(first.span, Op::Or, vec![is(first, Value::Null), is(again, Value::Undefined)])
}

fn holds(cmp: Cmp, test: Node) -> Node {
    if cmp == Cmp::Eq { test } else { test.negated() }
}

fn type_of(node: &Node) -> Option<&Node> {
    let NodeKind::Apply(op, args) = &node.kind else { return None };
    args.first().filter(|_| *op == Op::Native(&TYPE_OF))
}

/// Code that asks whether there is a length must not be told that there always is.
fn doubted(node: Node) -> Node {
    match node.kind {
        NodeKind::Apply(Op::Len(_), mut parts) => {
            parts.push(Node::constant(node.span, Value::text("length")));
            built_in(node.span, "[]", Type::Any, parts, Effect::MayFail)
        }
        _ => node,
    }
}

/// Reads `order?.total > 50` as `order != null && order.total > 50`: undefined is in no order.
fn ordering(span: Span, left: Node, cmp: Cmp, right: Node) -> Node {
    let is_cut_short = |it: &Node| match &it.kind {
        NodeKind::Block(_, value) => value.value() == Some(&Value::Undefined),
        _ => false,
    };
    match left.kind {
        NodeKind::Apply(Op::If, parts) if is_cut_short(&parts[1]) && right.value().is_some() => {
            let is_there = parts[0].clone().negated();
            apply(span, Op::And, vec![is_there, ordering(span, parts[2].clone(), cmp, right)])
        }
        kind => comparison(span, Node { kind, ..left }, cmp, right),
    }
}

/// Reads `list.indexOf(item) !== -1` and its like as `list.includes(item)`.
fn comparison(span: Span, left: Node, cmp: Cmp, right: Node) -> Node {
    let asks = match (cmp, right.value().and_then(Value::as_i64)) {
        (Cmp::Ne | Cmp::Gt, Some(-1)) | (Cmp::Ge, Some(0)) => Some(Cmp::Eq),
        (Cmp::Eq, Some(-1)) | (Cmp::Lt, Some(0)) => Some(Cmp::Ne),
        _ => None,
    };
    match (&left.kind, asks) {
        (NodeKind::Apply(Op::Native(native), args), Some(asks))
            if native.name == "indexOf" && args.len() == 2 =>
        {
            holds(asks, apply(span, Op::Contains, args.clone()))
        }
        _ => compare(span, left, cmp, right),
    }
}

/// Whether it is a text whatever the variables hold.
fn is_text(node: &Node) -> bool {
    node.ty(&|_| Type::Any) == Type::Text
        && !matches!(node.kind, NodeKind::Call(_) | NodeKind::Apply(Op::Index(_), _))
}

fn int32(node: Node, width: Width) -> Node {
    let span = node.span;
    let whole = match node.kind {
        NodeKind::Apply(Op::Wrap(_) | Op::Len(_), _) => node,
        _ => apply(span, Op::ToInt(Rounding::TowardZero), vec![node]),
    };
    apply(span, Op::Wrap(width), vec![whole])
}

fn bitwise(span: Span, symbol: &str, left: Node, right: Node) -> Node {
    let width = if symbol == ">>>" { Width::unsigned(32) } else { INT32 };
    let (left, right) = (int32(left, width), int32(right, INT32));
    let count = |it: Node| apply(it.span, Op::Bits(Bitwise::And), vec![it, int(span, 31)]);
    let (op, right) = match symbol {
        "&" => (Bitwise::And, right),
        "|" => (Bitwise::Or, right),
        "^" => (Bitwise::Xor, right),
        "<<" => (Bitwise::ShiftLeft, count(right)),
        _ => (Bitwise::ShiftRight, count(right)),
    };
    if op != Bitwise::And && right.value() == Some(&Value::int(0)) {
        return Node { span, ..left };
    }
    apply(span, Op::Wrap(width), vec![apply(span, Op::Bits(op), vec![left, right])])
}
