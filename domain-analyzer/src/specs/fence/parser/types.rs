//! Types, and the domains that narrow them.

use super::Parser;
use crate::model::{self, TimeKind};
use crate::specs::TokenKind;
use crate::specs::fence::ast::*;
use crate::specs::fence::lexer::Kind;
use crate::specs::fence::problems::excerpt;

pub const TYPES: &[&str] = &[
    "int", "decimal", "float", "bool", "enum", "string", "date", "time", "duration", "datetime",
    "months", "list", "record", "optional",
];

const MAX_PLACES: u32 = 38;

impl Parser<'_> {
    pub(super) fn input_type(&mut self) -> Option<Type> {
        let kind = self.type_kind()?;
        let domain = if self.starts_domain() { Some(self.tests()?) } else { None };
        Some(Type { kind, domain })
    }

    /// Inside another type a comma or a `>` ends the domain.
    pub(super) fn inner_type(&mut self) -> Option<Type> {
        let kind = self.nested(Self::type_kind)?;
        let has_domain = matches!(self.peek(), "in" | "matches") && self.starts_domain();
        Some(Type { kind, domain: if has_domain { Some(self.unary_test()?) } else { None } })
    }

    fn starts_domain(&mut self) -> bool {
        self.eat_operator(&["in", "where"])
            || matches!(self.peek_in_line(), "matches" | "<" | "<=" | ">" | ">=" | "!=" | "[")
            || (self.peek_in_line() == "(" && !self.touches_previous(self.at))
    }

    fn type_kind(&mut self) -> Option<TypeKind> {
        use model::Type::{Bool, Float, Text, Time};
        let word = self.word("a type")?;
        self.marks.push((word.span, TokenKind::Type));
        let kind = match word.name.to_lowercase().as_str() {
            "int" | "integer" => TypeKind::Plain(model::Type::INT),
            "float" | "double" => TypeKind::Plain(Float),
            "bool" | "boolean" => TypeKind::Plain(Bool),
            "string" | "str" | "text" => TypeKind::Plain(Text),
            "date" => TypeKind::Plain(Time(TimeKind::Date)),
            "time" => TypeKind::Plain(Time(TimeKind::TimeOfDay)),
            "duration" => TypeKind::Plain(Time(TimeKind::Duration)),
            "datetime" => TypeKind::Plain(Time(TimeKind::DateTime)),
            "months" => TypeKind::Plain(Time(TimeKind::Months)),
            "decimal" => TypeKind::Plain(self.decimal(&word)?),
            "enum" => TypeKind::Enum(
                self.parts("members, as in `enum(red, green)`", |it| it.label("a member"))?,
            ),
            "record" => {
                TypeKind::Record(self.parts("fields, as in `record(age: int)`", Self::field)?)
            }
            "list" => TypeKind::List(self.argument()?),
            "optional" => TypeKind::Optional(self.argument()?),
            _ => {
                let message = format!("{} is not a type", excerpt(&word.name));
                let advice = format!("The types are {}", TYPES.join(", "));
                let known = TYPES.iter().copied();
                return self.problems.unknown((&word.name, word.span), &message, known, &advice);
            }
        };
        Some(match self.eat("?") {
            true => TypeKind::Optional(Box::new(Type { kind, domain: None })),
            false => kind,
        })
    }

    fn decimal(&mut self, word: &Word) -> Option<model::Type> {
        if !self.eat("(") {
            let message = "Say how many digits follow the point, as in `decimal(2)`";
            return self.problems.replace(word.span, message, "decimal(2)");
        }
        let places = self.here().of(self.text).parse().ok().filter(|places| *places <= MAX_PLACES);
        let Some(places) = places else {
            return self
                .expected(&format!("the number of digits after the point, up to {MAX_PLACES}"));
        };
        self.bump();
        self.expect(")", "to close the type")?;
        Some(model::Type::Decimal(places))
    }

    fn field(&mut self) -> Option<(Word, Type)> {
        let name = self.word("the name of a field")?;
        self.expect(":", "and a type")?;
        Some((name, self.inner_type()?))
    }

    /// One or more members or fields in brackets, parted by commas or line ends.
    fn parts<T>(&mut self, what: &str, part: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let close = match self.peek() {
            "(" => ")",
            "{" => "}",
            _ => return self.expected(what),
        };
        self.bump();
        self.brackets += 1;
        let mut parts = Vec::new();
        while parts.is_empty() || !self.eat(close) {
            let lone = self.token(self.at + 1).starts_line && self.spelling(self.at + 1) == close;
            if self.kind() == Kind::End && !lone {
                return self.expected(&if parts.is_empty() {
                    what.into()
                } else {
                    format!("`{close}`")
                });
            }
            parts.push(part(self)?);
            if !self.eat(",") && self.peek() != close && !self.token(self.at).starts_line {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        self.brackets -= 1;
        Some(parts)
    }

    /// `<T>`, `[T]`, `(T)`, `of T` or `T`.
    fn argument(&mut self) -> Option<Box<Type>> {
        let close = match self.peek_in_line() {
            "<" => ">",
            "[" => "]",
            "(" => ")",
            _ if self.line_ended() => return self.expected("a type, as in `list<int>`,"),
            _ => {
                self.eat_operator(&["of"]);
                return Some(Box::new(Type { kind: self.nested(Self::type_kind)?, domain: None }));
            }
        };
        self.bump();
        let inner = self.inner_type()?;
        self.expect(close, "to close the type")?;
        Some(Box::new(inner))
    }
}
