//! How expressions and counts are written in labels and messages.

use std::fmt;

use itertools::Itertools;

use super::{Bitwise, Cmp, Expr, ExprKind, Op};

/// "1 case", "2 cases"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Expr {
    /// The operator's symbol and how tightly it binds, for those written between their operands.
    fn infix(&self) -> Option<(&'static str, u8)> {
        Some(match self.operation()?.0 {
            Op::If => ("", 0),
            Op::Or => ("or", 1),
            Op::And => ("and", 2),
            Op::Not => ("not", 3),
            Op::Compare(cmp) => (cmp.symbol(), 4),
            Op::Contains => ("in", 4),
            Op::Matches(_) => ("matches", 4),
            Op::Bits(Bitwise::And) => ("&", 5),
            Op::Bits(Bitwise::Or) => ("|", 5),
            Op::Bits(Bitwise::Xor) => ("^", 5),
            Op::Bits(Bitwise::ShiftLeft) => ("<<", 5),
            Op::Bits(Bitwise::ShiftRight) => (">>", 5),
            Op::Add => ("+", 6),
            Op::Sub => ("-", 6),
            Op::Mul => ("*", 7),
            Op::Div | Op::FloatDiv => ("/", 7),
            Op::Quotient(_) => ("//", 7),
            Op::Remainder(_) => ("%", 7),
            Op::Pow => ("**", 8),
            _ => return None,
        })
    }

    fn bracketed(&self, tightness: u8) -> String {
        match self.as_written().infix() {
            Some((_, own)) if own < tightness => format!("({self})"),
            _ => self.to_string(),
        }
    }
}

/// For labels and messages, close to the spec language.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = self.as_written();
        if let Some(text) = shown.as_undecided() {
            return f.write_str(text);
        }
        let (op, args) = match shown.kind() {
            ExprKind::Const(value) => return value.fmt(f),
            ExprKind::Input(_, name) => return name.fmt(f),
            ExprKind::Item(_) => return f.write_str("item"),
            ExprKind::Apply(op, args) => (op, args.as_slice()),
        };
        let (symbol, tightness) = shown.infix().unwrap_or(("", 9));
        let part = |arg: &Self| arg.bracketed(tightness + 1);
        let listed = || args.iter().join(", ");
        match (op, args) {
            (Op::If, [test, then, otherwise]) => {
                write!(f, "if {test} then {then} else {otherwise}")
            }
            (Op::Not, [test]) => write!(f, "not {}", test.bracketed(5)),
            (Op::Neg, [operand]) => write!(f, "-{}", operand.bracketed(9)),
            (Op::Contains, [container, item]) => write!(f, "{} in {}", part(item), part(container)),
            (Op::Matches(pattern), [text]) => write!(f, "{} matches {pattern:?}", part(text)),
            (Op::Field(name), [record]) => write!(f, "{}.{name}", record.bracketed(9)),
            (Op::Index(_), [container, key]) => write!(f, "{}[{key}]", container.bracketed(9)),
            (Op::MakeList(_), _) => write!(f, "[{}]", listed()),
            (_, [first, rest @ ..]) if !symbol.is_empty() => {
                write!(f, "{}", first.bracketed(tightness))?;
                rest.iter().try_for_each(|arg| write!(f, " {symbol} {}", part(arg)))
            }
            _ => write!(f, "{}({})", function_name(op), listed()),
        }
    }
}

fn function_name(op: &Op) -> String {
    use super::{Numeral, Rounding};
    let name = match op {
        Op::Native(native) => native.name,
        Op::MakeRecord(record) => &record.name,
        Op::Is(kind) => {
            return format!("is_{kind:?}").to_lowercase().replace("list(", "").replace(')', "");
        }
        Op::ToInt(Rounding::Floor) => "floor",
        Op::ToInt(Rounding::Ceiling) => "ceil",
        Op::ToInt(Rounding::TowardZero) | Op::Parse(Numeral::Int) => "int",
        Op::Parse(Numeral::Float) => "float",
        Op::Parses(_) => "is_numeral",
        Op::ToText => "string",
        Op::StartsWith => "starts_with",
        Op::EndsWith => "ends_with",
        Op::Len(_) => "len",
        Op::Slice(_) => "slice",
        Op::MakeMap => "map",
        Op::MakeRange => "range",
        Op::Chain(Cmp::Lt | Cmp::Le) => "ascending",
        Op::Chain(_) => "descending",
        Op::Every(_) => "all",
        named_alike => return format!("{named_alike:?}").to_lowercase(),
    };
    name.to_owned()
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
