//! `IF [A] = "x" AND [B] IN {1, 2} THEN [C] NOT LIKE "y*" ELSE [C] <> [D];`

use std::cmp::Ordering;

use super::{PictSyntax, number};
use crate::model::choices::{Choice, Condition, Model, Rule};
use crate::model::{Code, Finding, Role, Span};
use crate::specs::scan::{Connectives, Draft, Piece, Scanned, Scanner, fault, unknown};

const WORDS: Connectives = Connectives(["OR", "AND", "NOT"]);

type Relation = fn(Ordering) -> bool;

/// The longer spelling comes first.
const RELATIONS: [(&str, Relation); 6] = [
    ("=", Ordering::is_eq),
    ("<>", Ordering::is_ne),
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];

/// A parameter is numeric if the first name of each of its values is a number.
#[derive(PartialEq, PartialOrd)]
enum Key {
    Number(f64),
    Text(String),
}

pub fn read(syntax: PictSyntax, text: Piece, draft: &mut Draft) {
    let keys = |choices: &[Choice]| -> Vec<Key> {
        let names = choices.iter().map(|it| syntax.bare(it, it.name()));
        let numbers: Option<_> = names.clone().map(|it| number(it).map(Key::Number)).collect();
        numbers.unwrap_or_else(|| names.map(|it| Key::Text(syntax.key(it))).collect())
    };
    let keys = draft.model.factors.iter().map(|it| keys(&it.choices)).collect();
    let mut reader = Reader { syntax, model: &draft.model, keys, findings: &mut draft.findings };
    let (mut scanner, mut rules) = (Scanner::new(text), Vec::new());
    while !scanner.is_done() {
        let start = scanner.rest.start;
        match reader.constraint(&mut scanner) {
            Ok(condition) => rules.push(Rule { condition, span: Span::new(start, scanner.end) }),
            Err(finding) => {
                reader.findings.push(*finding);
                scanner.take_while(|it| it != ';');
                scanner.eat(";");
            }
        }
    }
    draft.model.rules = rules;
}

struct Reader<'a> {
    syntax: PictSyntax,
    model: &'a Model,
    /// For each parameter and value.
    keys: Vec<Vec<Key>>,
    findings: &'a mut Vec<Finding>,
}

impl Reader<'_> {
    fn constraint(&mut self, scanner: &mut Scanner) -> Scanned<Condition> {
        let mut clause = |scanner: &mut Scanner| scanner.condition(&WORDS, &mut |it| self.term(it));
        let mut whole = Vec::new();
        if scanner.eat("IF") {
            let test = clause(scanner)?;
            scanner.expect("THEN")?;
            whole.push(test.clone().implies(clause(scanner)?));
            if scanner.eat("ELSE") {
                whole.push(Condition::Any(vec![test, clause(scanner)?]));
            }
        } else {
            whole.push(clause(scanner)?);
        }
        scanner.expect(";").map(|()| Condition::All(whole))
    }

    fn term(&mut self, scanner: &mut Scanner) -> Scanned<Condition> {
        if scanner.eat("IsNegative") {
            return self.is_negative(scanner);
        }
        if scanner.eat("IsPositive") {
            return self.is_negative(scanner).map(Condition::negated);
        }
        let start = scanner.rest.start;
        if !scanner.eat_exactly("[") {
            return scanner.expected("a parameter in square brackets");
        }
        let factor = self.parameter(scanner, ']')?;
        let (keys, is_negated) = (&self.keys[factor], scanner.eat("NOT"));
        let holds: Vec<bool> = if scanner.eat("IN") {
            let values = self.set(scanner, factor)?;
            keys.iter().map(|key| values.contains(key)).collect()
        } else if scanner.eat("LIKE") {
            let Key::Text(pattern) = self.value(scanner, factor)? else {
                return fault(Span::new(start, scanner.end), "LIKE is for text, and not numbers");
            };
            keys.iter().map(|key| matches!(key, Key::Text(it) if is_like(it, &pattern))).collect()
        } else {
            let relation = RELATIONS.iter().find(|it| !is_negated && scanner.eat(it.0));
            let Some((_, relation)) = relation else {
                let relations = "`=`, `<>`, `<`, `<=`, `>`, `>=`, `IN` or `LIKE`";
                return scanner.expected(if is_negated { "`IN` or `LIKE`" } else { relations });
            };
            if scanner.eat_exactly("[") {
                let other = self.parameter(scanner, ']')?;
                return self.relate(factor, *relation, other, Span::new(start, scanner.end));
            }
            let value = self.value(scanner, factor)?;
            keys.iter().map(|key| key.partial_cmp(&value).is_some_and(relation)).collect()
        };
        if !is_negated && !holds.contains(&true) {
            let message = format!("No value of `{}` satisfies this", self.name(factor));
            let span = Span::new(start, scanner.end);
            self.findings.push(Finding::new(Code::Unreachable, span, message));
        }
        Ok(Condition::Among(factor, holds.iter().map(|it| *it != is_negated).collect()))
    }

    /// Without a parameter it asks whether any value of the row is negative.
    fn is_negative(&self, scanner: &mut Scanner) -> Scanned<Condition> {
        let of = |factor: usize| {
            let choices = self.model.factors[factor].choices.iter();
            Condition::Among(factor, choices.map(|it| it.role == Role::Invalid).collect())
        };
        scanner.expect("(")?;
        match scanner.eat(")") {
            true => Ok(Condition::Any((0..self.keys.len()).map(of).collect())),
            false => self.parameter(scanner, ')').map(of),
        }
    }

    fn relate(
        &self,
        left: usize,
        relation: Relation,
        right: usize,
        span: Span,
    ) -> Scanned<Condition> {
        if self.is_numeric(left) != self.is_numeric(right) {
            let (left, right) = (self.name(left), self.name(right));
            return fault(span, format!("Of `{left}` and `{right}`, only one is numeric"));
        }
        let with = |(choice, key): (usize, &Key)| {
            let holds = self.keys[right].iter().map(|it| key.partial_cmp(it).is_some_and(relation));
            let own = Condition::is(left, self.keys[left].len(), choice);
            Condition::All(vec![own, Condition::Among(right, holds.collect())])
        };
        Ok(Condition::Any(self.keys[left].iter().enumerate().map(with).collect()))
    }

    fn parameter(&self, scanner: &mut Scanner, close: char) -> Scanned<usize> {
        let start = scanner.rest.start;
        let name = quoted(scanner, close)?;
        let found = self.syntax.find(self.model, name.trim());
        let known = self.model.factors.iter().map(|it| it.name.as_str());
        found.map_or_else(|| unknown(Piece { text: &name, start }, "parameter", known), Ok)
    }

    fn set(&self, scanner: &mut Scanner, factor: usize) -> Scanned<Vec<Key>> {
        scanner.expect("{")?;
        let mut values = vec![self.value(scanner, factor)?];
        while scanner.eat(",") {
            values.push(self.value(scanner, factor)?);
        }
        scanner.expect("}").map(|()| values)
    }

    fn value(&self, scanner: &mut Scanner, factor: usize) -> Scanned<Key> {
        let start = scanner.rest.start;
        let key = if scanner.eat_exactly("\"") {
            Key::Text(self.syntax.key(&quoted(scanner, '"')?))
        } else {
            let text = scanner.rest.text;
            let end = text.find(|it| !matches!(it, '0'..='9' | '.' | '+' | '-' | 'e' | 'E'));
            let digits = text[..end.unwrap_or(text.len())].trim_end_matches(['e', 'E']);
            let Some(number) = number(digits) else {
                return scanner.expected("a number, or text in double quotes");
            };
            scanner.take(digits.len());
            Key::Number(number)
        };
        let advice = match (self.is_numeric(factor), &key) {
            (true, Key::Text(_)) => "is numeric, so it is compared with numbers, without quotes",
            (false, Key::Number(_)) => "has a value that is no number, so this needs double quotes",
            _ => return Ok(key),
        };
        fault(Span::new(start, scanner.end), format!("`{}` {advice}", self.name(factor)))
    }

    fn is_numeric(&self, factor: usize) -> bool {
        matches!(self.keys[factor].first(), Some(Key::Number(_)))
    }

    fn name(&self, factor: usize) -> &str {
        &self.model.factors[factor].name
    }
}

/// The text up to a closing mark, which is taken too.
fn quoted(scanner: &mut Scanner, close: char) -> Scanned<String> {
    let (rest, mut text) = (scanner.rest, String::new());
    let mut characters = rest.text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\n' if close != ')' => break,
            '\\' => match characters.next() {
                Some((_, escaped @ ('\\' | '"' | ']'))) => text.push(escaped),
                _ => {
                    let message = r#"A backslash stands only before `\`, `"` or `]`"#;
                    return fault(rest.from(at).to(1).span(), message);
                }
            },
            _ if character == close => {
                scanner.take(at + 1);
                return Ok(text);
            }
            _ => text.push(character),
        }
    }
    fault(Span::new(rest.start - 1, rest.start), format!("This has no closing `{close}`"))
}

/// `*` stands for any text, and `?` for any character.
fn is_like(text: &str, pattern: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    // For each length, whether the pattern so far matches so much of the text.
    let mut matches: Vec<bool> = (0..=text.len()).map(|length| length == 0).collect();
    for wanted in pattern.chars() {
        if wanted == '*' {
            (1..=text.len()).for_each(|length| matches[length] |= matches[length - 1]);
        } else {
            let longer = std::iter::zip(&matches, &text);
            let longer = longer.map(|(so_far, it)| *so_far && (wanted == '?' || wanted == *it));
            matches = std::iter::once(false).chain(longer).collect();
        }
    }
    matches[text.len()]
}
