//! Inputs, their types and their domains.

use std::sync::Arc;

use itertools::Itertools;

use super::{Definition, Lowering};
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::fence::ast::{self, TypeKind};
use crate::specs::term::{Term, conjunction, enum_of};

impl Lowering<'_> {
    pub(super) fn declare_inputs(&mut self) {
        for (at, input) in self.spec.inputs.iter().enumerate() {
            let ty = input.ty.as_ref().map(|ty| self.ty(ty));
            self.index.declare(&input.name, TokenKind::Input, ty.clone());
            let is_new = self.define(&input.name, Definition::Input(at)).is_some();
            let term = ty.filter(|_| is_new).map(|ty| {
                self.subject.inputs.push(Input {
                    is_environment: input.is_environment,
                    ..Input::new(input.name.name.clone(), ty.clone(), input.name.span)
                });
                Term::new(self.subject.term(self.subject.inputs.len() - 1), ty)
            });
            self.subject.incomplete |= term.is_none();
            self.lowered.insert(Definition::Input(at), term);
        }
    }

    fn ty(&mut self, written: &ast::Type) -> Type {
        match &written.kind {
            TypeKind::Plain(ty) => ty.clone(),
            TypeKind::List(item) => Type::list(self.ty(item)),
            TypeKind::Optional(inner) => self.ty(inner).optional(),
            TypeKind::Enum(words) => {
                self.problems.refuse_repeats(words.iter(), "member");
                let words = words.iter().unique_by(|word| &word.name).collect_vec();
                let of = enum_of(words.iter().map(|word| word.name.clone()));
                for (at, word) in words.into_iter().enumerate() {
                    self.index.declare(word, TokenKind::Member, None);
                    self.parts.insert((Arc::as_ptr(&of).cast(), at), word.span);
                }
                self.enums.push(of.clone());
                Type::Enum(of)
            }
            TypeKind::Record(written) => {
                self.problems.refuse_repeats(written.iter().map(|(word, _)| word), "field");
                let written = written.iter().unique_by(|(word, _)| &word.name).collect_vec();
                let fields =
                    written.iter().map(|(word, ty)| Field::new(word.name.clone(), self.ty(ty)));
                let of = Arc::new(RecordType::anonymous(fields.collect(), Build::Literal));
                for (at, ((word, _), field)) in written.into_iter().zip(&of.fields).enumerate() {
                    self.index.declare(word, TokenKind::Field, Some(field.ty.clone()));
                    self.parts.insert((Arc::as_ptr(&of).cast(), at), word.span);
                }
                Type::Record(of)
            }
        }
    }

    pub(super) fn domains(&mut self) {
        for (at, input) in self.spec.inputs.iter().enumerate() {
            let term = self.lower(Definition::Input(at), input.name.span);
            let Some((ty, term)) = input.ty.as_ref().zip(term) else { continue };
            let Some(index) = term.expr.as_input() else { continue };
            if let Some(node) = &input.when {
                let exists = self.condition(node);
                self.subject.lacks_constraint |= exists.is_none();
                self.subject.constraints.extend(exists.map(|exists| {
                    let test =
                        exists.and(&term.has_value()).or(&exists.not().and(&term.lacks_value()));
                    Constraint { test, span: node.span }
                }));
            }
            match self.domain(ty, &term, 0) {
                None => self.subject.lacks_constraint = true,
                Some(test) if test.as_bool() == Some(true) => {}
                Some(test) if test.inputs().iter().all(|read| *read == index) => {
                    self.subject.inputs[index].domain = Some(test);
                }
                Some(test) => self.subject.constraints.push(Constraint { test, span: input.span }),
            }
        }
    }

    /// The class of an input that does not exist, unless one of its own classes holds null.
    pub(super) fn absent_class(&self, input: usize, classes: &[Class]) -> Option<Class> {
        let name = &self.subject.inputs[input].name;
        let span = self.spec.inputs.iter().find(|it| it.name.name == *name)?.when.as_ref()?.span;
        let mut null = vec![Value::Unknown; input];
        null.push(Value::Null);
        classes.iter().all(|it| it.test.holds(&null) != Some(true)).then(|| Class {
            name: "absent".into(),
            span,
            test_span: span,
            text: "null".into(),
            test: self.subject.term(input).compare_to(Cmp::Eq, Value::Null),
            role: Role::Valid,
            otherwise: false,
            outcome: None,
        })
    }

    /// What the `in` tests of a type and of its parts say of a term. They never rule out null.
    fn domain(&mut self, written: &ast::Type, term: &Term, level: u8) -> Option<Expr> {
        let present = Term::new(term.expr.clone(), term.ty.present().clone());
        let inner = match (&written.kind, &present.ty) {
            (TypeKind::Optional(inner), _) => self.domain(inner, &present, level),
            (TypeKind::List(written), Type::List(_, item)) => {
                let item = Term::new(Expr::item(level), Type::clone(item));
                self.domain(written, &item, level + 1).map(|test| match test.as_bool() {
                    Some(true) => test,
                    _ => Expr::apply(Op::Every(level), vec![term.expr.clone(), test]),
                })
            }
            (TypeKind::Record(fields), Type::Record(of)) => {
                let written = fields.iter().unique_by(|(word, _)| &word.name);
                let tests = written.zip(&of.fields).map(|((_, ty), field)| {
                    self.domain(
                        ty,
                        &Term::new(term.expr.field(&field.name), field.ty.clone()),
                        level,
                    )
                });
                tests.collect_vec().into_iter().collect::<Option<Vec<_>>>().map(Expr::all)
            }
            _ => Some(Expr::truth(true)),
        };
        let own = match &written.domain {
            Some(node) => self.test(node, term)?,
            None => Expr::truth(true),
        };
        Some(term.lacks_value().or(&conjunction([own, inner?])))
    }
}
