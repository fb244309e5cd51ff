//! Partitions and their classes.

use super::{Parser, Within};
use crate::model::{Role, Span};
use crate::specs::fence::ast::*;
use crate::specs::fence::lexer::Kind;
use crate::specs::fence::problems::excerpt;

const ROLES: &[(&str, Role)] =
    &[("valid", Role::Valid), ("invalid", Role::Invalid), ("single", Role::Single)];

impl Parser<'_> {
    /// `partition NAME [of TERM] { ... }`, which may stand in the block of an input.
    pub(super) fn partition(&mut self, input: Option<&Word>) -> Option<Partition> {
        self.begin(Within::Statement);
        let keyword = self.here();
        self.eat_operator(&["partition"]);
        let name = self.word("the name of the partition")?;
        let of = match input.is_none() && self.eat_operator(&["of", "on", "for"]) {
            true => Some(self.expression()?),
            false => input.cloned().map(Node::name),
        };
        self.open("and the classes")?;
        Some(Partition { named: true, ..self.classes(name, keyword, of) })
    }

    /// What follows the first `{` of an input: its classes, or several partitions.
    pub(super) fn input_blocks(&mut self, input: &Word) -> Vec<Partition> {
        let mut blocks = Vec::new();
        let starts_partition = |it: &Self| {
            it.spelling(it.at + usize::from(it.spelling(it.at) == "partition") + 1) == "{"
        };
        if !starts_partition(self) || matches!(self.spelling(self.at), "}" | "table") {
            loop {
                blocks.push(self.classes(input.clone(), input.span, None));
                if self.spelling(self.at) != "{" {
                    return blocks;
                }
                self.operator();
            }
        }
        while starts_partition(self) && self.spelling(self.at) != "}" {
            match self.partition(Some(input)) {
                Some(partition) => blocks.push(partition),
                None => self.recover(),
            }
        }
        self.close(input.span, "input");
        blocks
    }

    fn classes(&mut self, name: Word, start: Span, of: Option<Node>) -> Partition {
        let (mut classes, mut incomplete) = (Vec::new(), false);
        while self.at < self.limit && self.spelling(self.at) != "}" {
            self.begin(Within::Class);
            if self.starts_statement(self.at) {
                break;
            }
            if !self.eat(";") && !self.eat(",") && self.class(&mut classes).is_none() {
                incomplete = true;
                self.recover();
            }
        }
        let close = self.close(name.span, "list of classes");
        incomplete |= close.is_none();
        Partition { name, named: false, span: self.since(start), of, classes, close, incomplete }
    }

    /// The colon of the class that begins at a token, if one does.
    pub(super) fn class_colon(&self, at: usize) -> Option<usize> {
        let colon_after = |at| self.label_end(at).filter(|end| self.spelling(*end) == ":");
        colon_after(at).or_else(|| self.role_at(at).and_then(|_| colon_after(at + 1)))
    }

    fn role_at(&self, at: usize) -> Option<Role> {
        let (_, role) = ROLES.iter().find(|(keyword, _)| *keyword == self.spelling(at))?;
        (!self.token(at + 1).starts_line && self.label_end(at + 1).is_some()).then_some(*role)
    }

    fn class(&mut self, classes: &mut Vec<Class>) -> Option<()> {
        let start = self.here();
        let role = self.role_at(self.at).inspect(|_| _ = self.operator());
        let name = self.label("a class, as in `adult: >= 18`")?;
        let role = role.unwrap_or(if name.is("invalid") { Role::Invalid } else { Role::Valid });
        let mut class =
            Class { name, role, span: self.since(start), colon: None, test: None, outcome: None };
        let whole = self.class_body(&mut class);
        class.test = class.test.filter(|_| whole.is_some());
        classes.push(class);
        whole
    }

    fn class_body(&mut self, class: &mut Class) -> Option<()> {
        let name = class.name.clone();
        if self.eat(":") {
            class.colon = Some(self.previous());
            class.test = Some(self.tests()?);
        } else if name.is("otherwise") {
            class.test = Some(Node::name(name));
        } else if self.token(self.at).kind == Kind::Word && !self.line_ended() {
            let message = format!("Expected `:` after {}", excerpt(&name.name));
            let roles = ROLES.iter().map(|(keyword, _)| *keyword).filter(|it| !name.is(it));
            return self.problems.unknown((&name.name, name.span), &message, roles, "");
        } else {
            return self.expected("`:` and a test");
        }
        class.span = self.since(class.span);
        if self.eat_operator(&["->"]) || self.peek() == "raises" {
            class.outcome = Some(self.output()?);
        }
        if self.peek() == "," { Some(()) } else { self.finish() }
    }
}
