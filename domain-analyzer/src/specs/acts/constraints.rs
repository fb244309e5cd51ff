//! `(os = "linux" && cores * 2 > memory) => !secure`

use itertools::Itertools;

use crate::model::Span;
use crate::model::choices::{Condition, Model};
use crate::specs::scan::{Piece, Scanned, Scanner, fault};

/// A comparison is tried on every combination of its parameters' values, up to so many.
const MAX_COMBINATIONS: usize = 1_000_000;

/// From the loosest to the tightest. Within a level, the longer spelling comes first.
const LEVELS: [&[&str]; 6] = [
    &["=>"],
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "=", "<", ">"],
    &["+", "-"],
    &["*", "/", "%"],
];
/// Where `!` and the comparisons stand among the levels.
const COMPARISONS: usize = 3;

struct Node<'a> {
    kind: Kind<'a>,
    span: Span,
}

enum Kind<'a> {
    Constant(Datum<'a>),
    Parameter(usize),
    Not(Box<Node<'a>>),
    /// Operands of one level, with the operators between them.
    Chain(usize, Vec<Node<'a>>, Vec<&'static str>),
}

#[derive(Clone, Copy, PartialEq)]
enum Datum<'a> {
    Truth(bool),
    Number(i64),
    Text(&'a str),
}

pub fn read(line: Piece, model: &Model) -> Scanned<Condition> {
    let labelled = line.cut(':').filter(|(label, _)| label.text.chars().all(is_in_word));
    let mut scanner = Scanner::new(labelled.map_or(line, |it| it.1));
    let node = chain(&mut scanner, 0, model)?;
    scanner.eat(";");
    if scanner.is_done() { node.condition(model) } else { scanner.expected("an operator") }
}

pub fn truth(text: &str) -> Option<bool> {
    text.to_ascii_lowercase().parse().ok()
}

fn datum(text: &str) -> Datum<'_> {
    let text = text.trim_matches('"');
    let known = text.parse().ok().map(Datum::Number).or_else(|| truth(text).map(Datum::Truth));
    known.unwrap_or(Datum::Text(text))
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_.".contains(character)
}

fn chain<'a>(scanner: &mut Scanner<'a>, level: usize, model: &Model) -> Scanned<Node<'a>> {
    let start = scanner.rest.start;
    let Some(spellings) = LEVELS.get(level) else { return operand(scanner, model) };
    if level == COMPARISONS && scanner.eat("!") {
        let inner = scanner.nested(|it| chain(it, level, model))?;
        return Ok(Node { kind: Kind::Not(Box::new(inner)), span: Span::new(start, scanner.end) });
    }
    let (mut operands, mut operators) = (vec![chain(scanner, level + 1, model)?], Vec::new());
    while (level == 0 || scanner.rest.after("=>").is_none())
        && let Some(operator) = spellings.iter().find(|it| scanner.eat(it))
    {
        operators.push(*operator);
        operands.push(chain(scanner, level + 1, model)?);
    }
    if operators.is_empty() {
        return Ok(operands.remove(0));
    }
    Ok(Node { kind: Kind::Chain(level, operands, operators), span: Span::new(start, scanner.end) })
}

fn operand<'a>(scanner: &mut Scanner<'a>, model: &Model) -> Scanned<Node<'a>> {
    let start = scanner.rest.start;
    if scanner.eat("(") {
        let inner = scanner.nested(|it| chain(it, 0, model))?;
        return scanner.expect(")").map(|()| inner);
    }
    let kind = if scanner.eat_exactly("\"") {
        let text = scanner.take_while(|it| it != '"').text;
        scanner.expect("\"")?;
        Kind::Constant(datum(text))
    } else if scanner.eat("-") {
        let zero = Node { kind: Kind::Constant(Datum::Number(0)), span: Span::at(start) };
        let negated = scanner.nested(|it| operand(it, model))?;
        Kind::Chain(COMPARISONS + 1, vec![zero, negated], vec!["-"])
    } else {
        let word = scanner.take_while(is_in_word);
        let mut values = model.factors.iter().flat_map(|it| &it.choices);
        match (model.factors.iter().position(|it| it.name == word.text), datum(word.text)) {
            _ if word.text.is_empty() => return scanner.expected("a parameter or a value"),
            (Some(factor), _) => Kind::Parameter(factor),
            (_, Datum::Text(text)) if values.all(|it| it.name() != text) => {
                Kind::Parameter(super::factor(word, model)?)
            }
            (_, constant) => Kind::Constant(constant),
        }
    };
    Ok(Node { kind, span: Span::new(start, scanner.end) })
}

impl<'a> Node<'a> {
    fn condition(&self, model: &'a Model) -> Scanned<Condition> {
        match &self.kind {
            Kind::Not(inner) => inner.condition(model).map(Condition::negated),
            Kind::Chain(level @ ..COMPARISONS, operands, _) => {
                let mut parts: Vec<_> =
                    operands.iter().map(|it| it.condition(model)).try_collect()?;
                Ok(match LEVELS[*level][0] {
                    "&&" => Condition::All(parts),
                    "||" => Condition::Any(parts),
                    _ => {
                        let then = parts.split_off(parts.len() - 1);
                        Condition::All(parts).implies(Condition::All(then))
                    }
                })
            }
            _ => {
                let factors = self.parameters().into_iter().unique().collect_vec();
                let sizes = factors.iter().map(|it| model.factors[*it].choices.len());
                if sizes.fold(1, usize::saturating_mul) > MAX_COMBINATIONS {
                    let message = format!("This relates more than {MAX_COMBINATIONS} combinations");
                    return fault(self.span, message);
                }
                self.by_cases(model, &factors, &mut vec![Datum::Number(0); model.factors.len()])
            }
        }
    }

    fn parameters(&self) -> Vec<usize> {
        match &self.kind {
            Kind::Constant(_) => Vec::new(),
            Kind::Parameter(factor) => vec![*factor],
            Kind::Not(inner) => inner.parameters(),
            Kind::Chain(_, operands, _) => operands.iter().flat_map(Self::parameters).collect(),
        }
    }

    /// Tries each value of the `open` parameters, with the others as in the row.
    fn by_cases(
        &self,
        model: &'a Model,
        open: &[usize],
        row: &mut [Datum<'a>],
    ) -> Scanned<Condition> {
        let Some((&factor, later)) = open.split_first() else {
            let empty = if self.holds(row)? { Condition::All } else { Condition::Any };
            return Ok(empty(Vec::new()));
        };
        let choices = &model.factors[factor].choices;
        let (mut holds, mut cases) = (Vec::new(), Vec::new());
        for (at, choice) in choices.iter().enumerate() {
            row[factor] = datum(choice.name());
            if later.is_empty() {
                holds.push(self.holds(row)?);
            } else {
                let is_this = Condition::is(factor, choices.len(), at);
                cases.push(Condition::All(vec![is_this, self.by_cases(model, later, row)?]));
            }
        }
        Ok(if later.is_empty() { Condition::Among(factor, holds) } else { Condition::Any(cases) })
    }

    /// A comparison with a quotient by zero, or with a number too large to hold, is false.
    fn holds(&self, row: &[Datum<'a>]) -> Scanned<bool> {
        match self.value(row)? {
            Some(Datum::Truth(truth)) => Ok(truth),
            None => Ok(false),
            Some(_) => fault(self.span, "Expected something that is true or false"),
        }
    }

    fn value(&self, row: &[Datum<'a>]) -> Scanned<Option<Datum<'a>>> {
        let (operands, operators) = match &self.kind {
            Kind::Constant(constant) => return Ok(Some(*constant)),
            Kind::Parameter(factor) => return Ok(Some(row[*factor])),
            Kind::Not(inner) => return Ok(Some(Datum::Truth(!inner.holds(row)?))),
            Kind::Chain(_, operands, operators) => (operands, operators),
        };
        let mut result = operands[0].value(row)?;
        for (operator, operand) in std::iter::zip(operators, &operands[1..]) {
            let Some((left, right)) = result.zip(operand.value(row)?) else { return Ok(None) };
            result = match (*operator, left, right) {
                ("=" | "==", ..) => Some(Datum::Truth(left == right)),
                ("!=", ..) => Some(Datum::Truth(left != right)),
                ("&&", Datum::Truth(a), Datum::Truth(b)) => Some(Datum::Truth(a && b)),
                ("||", Datum::Truth(a), Datum::Truth(b)) => Some(Datum::Truth(a || b)),
                ("=>", Datum::Truth(a), Datum::Truth(b)) => Some(Datum::Truth(!a || b)),
                (_, Datum::Number(a), Datum::Number(b)) => calculate(operator, a, b),
                _ => return fault(self.span, format!("`{operator}` does not fit these values")),
            };
        }
        Ok(result)
    }
}

fn calculate(operator: &str, a: i64, b: i64) -> Option<Datum<'static>> {
    match operator {
        "<" => Some(Datum::Truth(a < b)),
        "<=" => Some(Datum::Truth(a <= b)),
        ">" => Some(Datum::Truth(a > b)),
        ">=" => Some(Datum::Truth(a >= b)),
        "+" => a.checked_add(b).map(Datum::Number),
        "-" => a.checked_sub(b).map(Datum::Number),
        "*" => a.checked_mul(b).map(Datum::Number),
        "/" => a.checked_div(b).map(Datum::Number),
        "%" => a.checked_rem(b).map(Datum::Number),
        _ => None,
    }
}
