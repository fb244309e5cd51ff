//! The statements of a cause-effect graph.

use super::Parser;
use crate::model::cause_effect::TieKind;
use crate::specs::fence::ast::*;

impl Parser<'_> {
    /// `cause paid: cents >= 150`, `effect pour: paid and chosen`, or `cause tea, coffee` for flags.
    pub(super) fn vertex(&mut self, spec: &mut Spec, kind: LetKind) -> Option<()> {
        let keyword = self.operator();
        let name = self.variable("a name");
        spec.incomplete |= name.is_none();
        let name = name?;
        if kind == LetKind::Cause && self.is_at_separator() {
            return self.flags(spec, name);
        }
        let colon = (self.eat(":") || self.eat_operator(&["="])).then(|| self.previous());
        let value = match colon {
            Some(_) => self.expression().filter(|_| self.finish().is_some()),
            None => self.expected("`:` and a condition"),
        };
        let whole = value.is_some();
        spec.lets.push(Let { name, span: self.since(keyword), value, kind, colon });
        whole.then_some(())
    }

    fn is_at_separator(&self) -> bool {
        self.line_ended() || matches!(self.peek(), "," | ";" | "}")
    }

    fn flags(&mut self, spec: &mut Spec, first: Word) -> Option<()> {
        let ty = Type { kind: TypeKind::Plain(crate::model::Type::Bool), domain: None };
        let mut next = Some(first);
        while let Some(name) = next {
            spec.inputs.push(Input {
                span: name.span,
                name,
                ty: Some(ty.clone()),
                is_environment: false,
                when: None,
            });
            next = if self.eat(",") { Some(self.variable("a name")?) } else { None };
        }
        self.finish()
    }

    /// `exclusive tea, coffee`, or `milk requires coffee`
    pub(super) fn tie(&mut self, spec: &mut Spec, kind: TieKind) -> Option<()> {
        let (start, lacked) = (self.here(), std::mem::replace(&mut spec.lacks_constraint, true));
        let mut members = Vec::new();
        if kind == TieKind::Requires {
            members.push(Node::name(self.word("a cause")?));
        }
        self.operator();
        members.push(self.expression()?);
        while self.eat(",") {
            members.push(self.expression()?);
        }
        if members.len() < 2 {
            return self.expected("`,` and another cause");
        }
        let span = self.since(start);
        self.finish()?;
        spec.ties.push(Tie { kind, members, span });
        spec.lacks_constraint = lacked;
        Some(())
    }

    /// `sold_out masks pour, ask_more`
    pub(super) fn masks(&mut self, spec: &mut Spec) -> Option<()> {
        let was_incomplete = std::mem::replace(&mut spec.incomplete, true);
        let by = self.word("an effect")?;
        self.operator();
        loop {
            spec.masks
                .push(Mask { by: by.clone(), effect: self.word("the effect that is masked")? });
            if !self.eat(",") {
                break;
            }
        }
        self.finish().map(|()| spec.incomplete = was_incomplete)
    }
}
