//! Values, tests and expressions as FEEL spells them. An error says what it cannot.

use itertools::Itertools;

use super::functions::OPERATIONS;
use crate::model::*;
use crate::specs::fence::Printer;
use crate::specs::unary::UnaryTest;

pub type Written = Result<String, String>;

pub fn literal(value: &Value) -> Written {
    Ok(match value {
        Value::Text(_) | Value::Char(_) | Value::Member(..) => {
            Value::text(value.unquoted()).to_string()
        }
        Value::Time(TimeKind::Date, _) => format!("date(\"{value}\")"),
        Value::Time(TimeKind::TimeOfDay, seconds) if *seconds < TimeKind::DAY => {
            format!("time(\"{value}\")")
        }
        Value::Time(TimeKind::DateTime, _) => format!("date and time(\"{value}\")"),
        Value::Time(TimeKind::Duration | TimeKind::Months, _) => format!("duration(\"{value}\")"),
        Value::Null | Value::Undefined => "null".into(),
        Value::Bool(_) | Value::Int(_) | Value::Decimal(..) => value.to_string(),
        Value::Float(float) if float.is_finite() => float.to_string(),
        Value::List(_, items) => format!("[{}]", joined(items.iter().map(literal), ", ")?),
        Value::Record(of, values) => {
            let entry = |(field, it): (&Field, &Value)| {
                Ok(format!("{}: {}", Value::Text(field.name.clone()), literal(it)?))
            };
            format!("{{{}}}", joined(std::iter::zip(&of.fields, values.iter()).map(entry), ", ")?)
        }
        _ => return Err(format!("the value {value} cannot be written")),
    })
}

/// A cell. `literal` spells its constants, where it is a plain unary test.
pub fn test(
    test: &Expr,
    term: &Expr,
    inputs: &[Input],
    literal: &dyn Fn(&Value) -> Written,
) -> Written {
    if let Some(text) = test.as_undecided() {
        return Ok(text.to_owned());
    }
    let printer = Printer { inputs };
    let (test, term) = (printer.plain(test), printer.plain(term));
    match UnaryTest::of(&test, &term, &term.ty(inputs)) {
        Some(unary) => unary.write(literal),
        None if test == term || test == term.not() => literal(&Value::Bool(test == term)),
        None => {
            let condition = operand(&test.substitute(&term, &Expr::item(0)))?;
            // Without a `?`, a cell is a value to compare the column with.
            let names_term = test.parts().any(|it| *it == term);
            Ok(if names_term { unbracketed(condition) } else { format!("? = ? and {condition}") })
        }
    }
}

pub fn expression(expr: &Expr, inputs: &[Input]) -> Written {
    operand(&Printer { inputs }.plain(expr)).map(unbracketed)
}

fn unbracketed(text: String) -> String {
    text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(&text).to_owned()
}

/// In brackets, unless it is a value, a name or a call.
fn operand(expr: &Expr) -> Written {
    let (op, args) = match expr.kind() {
        ExprKind::Const(value) => return literal(value),
        ExprKind::Input(_, name) => return Ok(name.to_string()),
        ExprKind::Item(_) => return Ok("?".into()),
        ExprKind::Apply(op, args) => (op, args),
    };
    let all = |separator: &str| joined(args.iter().map(operand), separator);
    let infix = |symbol: &str| Ok(format!("({})", all(&format!(" {symbol} "))?));
    let call = |name: &str| Ok(format!("{name}({})", all(", ")?));
    match (op, &args[..]) {
        (Op::And, _) => infix("and"),
        (Op::Or, _) => infix("or"),
        (Op::Compare(Cmp::Eq), _) => infix("="),
        (Op::Compare(cmp), _) => infix(cmp.symbol()),
        (Op::Add, _) => infix("+"),
        (Op::Sub, _) => infix("-"),
        (Op::Mul, _) => infix("*"),
        (Op::Div | Op::FloatDiv, _) => infix("/"),
        (Op::Pow, _) => infix("**"),
        (Op::Neg, [inner]) => Ok(format!("(-{})", operand(inner)?)),
        (Op::Quotient(Rounding::Floor), _) => Ok(format!("floor{}", infix("/")?)),
        (Op::If, [test, then, otherwise]) => Ok(format!(
            "(if {} then {} else {})",
            operand(test)?,
            operand(then)?,
            operand(otherwise)?
        )),
        // At the start of a cell, `not(` would negate unary tests.
        (Op::Not, [test]) => Ok(format!("({} != true)", operand(test)?)),
        (Op::Field(name), [record]) => Ok(format!("{}.{name}", operand(record)?)),
        (Op::MakeList(_), _) => Ok(format!("[{}]", all(", ")?)),
        (Op::Contains, [list, _]) if list.value().is_some_and(Value::is_compound) => {
            call("list contains")
        }
        (Op::Len(_), _) => call("string length"),
        (Op::ToText, _) => call("string"),
        (Op::Min, _) => call("min"),
        (Op::Max, _) => call("max"),
        (Op::Sum, _) => call("sum"),
        _ => match (expr.as_undecided(), OPERATIONS.iter().find(|it| it.2 == *op)) {
            (Some(text), _) => Ok(format!("({text})")),
            (_, Some((name, ..))) => call(name),
            _ => Err(format!("`{expr}` cannot be written")),
        },
    }
}

fn joined(parts: impl Iterator<Item = Written>, separator: &str) -> Written {
    parts.process_results(|mut it| it.join(separator))
}
