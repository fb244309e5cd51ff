//! The guards and assignments of diagrams, in the C-like notation that they mostly share.

use crate::model::{Cmp, Expr, Name, Num, Op, Value};

const MAX_TOKENS: usize = 200;
/// The start of the name of an input that says whether a state is active.
pub const PROBE: &str = "in ";

/// From the loosest to the tightest. JEXL and XML have words for the symbols.
const OPERATORS: &[&[(&[&str], Op)]] = &[
    &[(&["||", "or"], Op::Or)],
    &[(&["&&", "and"], Op::And)],
    &[
        (&["===", "==", "=", "eq"], Op::Compare(Cmp::Eq)),
        (&["!==", "!=", "<>", "≠", "ne"], Op::Compare(Cmp::Ne)),
        (&["<=", "≤", "le"], Op::Compare(Cmp::Le)),
        (&[">=", "≥", "ge"], Op::Compare(Cmp::Ge)),
        (&["<", "lt"], Op::Compare(Cmp::Lt)),
        (&[">", "gt"], Op::Compare(Cmp::Gt)),
    ],
    &[(&["+"], Op::Add), (&["-"], Op::Sub)],
    &[(&["*"], Op::Mul)],
];
const COMPARISON: usize = 2;
const LONG_SYMBOLS: &[&str] =
    &["===", "!==", "==", "!=", "<>", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", ":="];

/// Gives the expression that reads a name.
pub type Names<'n> = &'n mut dyn FnMut(&str) -> Expr;

pub fn expression(text: &str, names: Names) -> Option<Expr> {
    Parser { tokens: &tokens(text)?, names }.whole()
}

/// `n = 0`, `var n = 0`, `n++`, `n += 2`
pub fn assignment(text: &str, names: Names) -> Option<(Name, Expr)> {
    let tokens = tokens(text)?;
    let declares = matches!(tokens.first(), Some(&("var" | "let" | "const")));
    let (name, sign, value) = match &tokens[usize::from(declares)..] {
        [name, sign @ ("++" | "--")] | [sign @ ("++" | "--"), name] => (*name, *sign, Expr::int(1)),
        [name, sign @ ("=" | ":=" | "+=" | "-="), tokens @ ..] => {
            (*name, *sign, Parser { tokens, names }.whole()?)
        }
        _ => return None,
    };
    let old = is_name(name).then(|| names(name))?;
    let value = match sign {
        "++" | "+=" => Expr::apply(Op::Add, vec![old, value]),
        "--" | "-=" => Expr::apply(Op::Sub, vec![old, value]),
        _ => value,
    };
    Some((name.into(), value))
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || "_.$".contains(character)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_ascii_digit()) && text.chars().all(is_name_part)
}

fn tokens(mut text: &str) -> Option<Vec<&str>> {
    let mut tokens = Vec::new();
    while let Some(first) = text.trim_start().chars().next() {
        text = text.trim_start();
        let length = match first {
            _ if tokens.len() == MAX_TOKENS => return None,
            '"' | '\'' => text[1..].find(first)? + 2,
            _ if is_name_part(first) => text.find(|it| !is_name_part(it)).unwrap_or(text.len()),
            _ => LONG_SYMBOLS
                .iter()
                .find(|it| text.starts_with(**it))
                .map_or(first.len_utf8(), |it| it.len()),
        };
        let token;
        (token, text) = text.split_at(length);
        tokens.push(token);
    }
    Some(tokens)
}

struct Parser<'a, 'n> {
    tokens: &'a [&'a str],
    names: Names<'n>,
}

impl<'a> Parser<'a, '_> {
    fn whole(&mut self) -> Option<Expr> {
        self.binary(0).filter(|_| self.tokens.is_empty())
    }

    fn next(&mut self) -> Option<&'a str> {
        self.tokens.split_off_first().copied()
    }

    fn binary(&mut self, level: usize) -> Option<Expr> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let (mut left, mut last) = (self.binary(level + 1)?, None::<Expr>);
        while let Some((_, op)) =
            operators.iter().find(|it| self.tokens.first().is_some_and(|next| it.0.contains(next)))
        {
            self.next();
            let right = self.binary(level + 1)?;
            left = match last.replace(right.clone()) {
                // `0 < n <= 9`
                Some(middle) if level == COMPARISON => {
                    left.and(&Expr::apply(op.clone(), vec![middle, right]))
                }
                _ => Expr::apply(op.clone(), vec![left, right]),
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Expr> {
        Some(match self.next()? {
            "!" => self.operand()?.not(),
            "not" => self.binary(COMPARISON)?.not(),
            "-" => Expr::apply(Op::Neg, vec![self.operand()?]),
            "(" => self.binary(0).filter(|_| self.next() == Some(")"))?,
            "true" | "True" => Expr::truth(true),
            "false" | "False" => Expr::truth(false),
            "null" | "nil" | "None" | "undefined" => return None,
            "In" => {
                let ["(", state, ")", rest @ ..] = self.tokens else { return None };
                self.tokens = rest;
                (self.names)(&format!("{PROBE}{}", state.trim_matches(['"', '\''])))
            }
            text if text.starts_with(['"', '\'']) => {
                Expr::constant(Value::text(&text[1..text.len() - 1]))
            }
            name if is_name(name) => (self.names)(name),
            digits if digits.contains('.') => Expr::constant(Value::Float(digits.parse().ok()?)),
            digits => Expr::constant(Value::Int(Num::parse(digits)?)),
        })
    }
}
