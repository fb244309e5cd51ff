//! `ensure`: a condition on the inputs and the `result`, whose type is taken from how it is used.

use std::sync::Arc;

use itertools::Itertools;

use super::{Definition, Lowering};
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::fence::ast::Node;
use crate::specs::term::Term;

pub const RESULT: &str = "result";

impl Lowering<'_> {
    pub(super) fn acceptance(&mut self, node: &Node) -> Option<Acceptance> {
        let (at, place) = (self.subject.inputs.len(), Span::at(node.span.start));
        let types = self.result_types(node.span);
        let hidden = self.variables.insert(RESULT.into(), (Definition::Input(at), place));
        let before = (self.problems.0.len(), self.index.marks.len());
        // If no type fits, what is wrong for a number is reported.
        let test = types.into_iter().chain([Type::Number]).find_map(|ty| {
            self.problems.0.truncate(before.0);
            self.index.marks.truncate(before.1);
            let (ty, result) = (ty.optional(), Expr::input(at, RESULT));
            self.lowered.insert(Definition::Input(at), Some(Term::new(result, ty.clone())));
            self.subject.inputs.push(Input::new(RESULT, ty, place));
            let test = self.condition(node);
            self.subject.inputs.pop();
            test
        });
        self.variables.remove(RESULT);
        self.variables.extend(hidden.map(|it| (RESULT.into(), it)));
        // It is declared nowhere, so it cannot be renamed.
        let mentions = self.index.uses.extract_if(.., |it| it.1 == place).map(|it| it.0).unique();
        self.index.marks.extend(mentions.map(|span| (span, TokenKind::Variable)));
        Some(Acceptance { test: test?, span: node.span, text: self.one_line(node.span) })
    }

    fn result_types(&self, condition: Span) -> Vec<Type> {
        const MAX_FIELDS: usize = 4;
        let plain = [Type::Number, Type::Text, Type::Bool];
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        let fields = condition.of(self.text).split(&format!("{RESULT}.")).skip(1).collect_vec();
        let fields = fields.iter().filter_map(|it| it.split(|it| !is_letter(it)).next()).unique();
        let choices = fields.enumerate().map(|(at, name)| {
            let types = if at < MAX_FIELDS { &plain[..] } else { &plain[..1] };
            types.iter().map(move |ty| Field::new(name, ty.clone()))
        });
        let records = choices
            .multi_cartesian_product()
            .map(|fields| Type::Record(Arc::new(RecordType::anonymous(fields, Build::Literal))));
        let times = [TimeKind::Date, TimeKind::TimeOfDay, TimeKind::Duration].map(Type::Time);
        let like_inputs = self.subject.inputs.iter().map(|it| it.ty.present().clone());
        let lists = plain.clone().map(Type::list);
        itertools::chain!(plain.clone(), like_inputs, lists, times, records).unique().collect()
    }
}
