//! The functions and methods of the JDK that are modelled.

mod collections;
mod numbers;
mod runs;
mod signatures;
mod streams;
mod texts;
mod time_units;

pub(super) use numbers::constant;

use super::calls::Invocation;
use super::{Lowering, Typed, compare, is_null, nodes, raise_if};
use crate::languages::java::types::Ty;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn library_function(&mut self, class: &Ty, call: &Invocation) -> Option<Typed> {
        let span = call.span;
        let known = match (class.jdk_name(), call.name, call.args.as_slice()) {
            ("Objects", "isNull", [it]) if !it.ty.is("Optional") => {
                Some(Typed::test(is_null(it.node.clone())))
            }
            ("Objects", "nonNull", [it]) if !it.ty.is("Optional") => {
                Some(Typed::test(is_null(it.node.clone()).negated()))
            }
            ("Objects", "requireNonNull", [it, ..]) if !it.ty.is("Optional") => {
                Some(self.required(it))
            }
            ("Objects", "equals", [a, b]) if has_plain_equality(a, b) => {
                Some(Typed::test(compare(span, a.node.clone(), Cmp::Eq, b.node.clone())))
            }
            ("Math" | "StrictMath", ..) => self.math(call),
            ("String" | "Pattern", ..) => self.text_function(class, call),
            ("BigDecimal" | "LocalDate", ..) => self.quantity(class, call),
            _ if class.unboxed().is_some() => self.box_function(class.unboxed()?, call),
            _ => self.collection_function(class, call),
        };
        let is_pure = is_immutable(class) || class.is("Math") || class.is("StrictMath");
        known
            .or_else(|| self.run_function(class, call))
            .or_else(|| self.listed_function(class, call))
            .or_else(|| self.pure(None, call).filter(|_| is_pure))
    }

    pub(super) fn library_method(&mut self, receiver: &Typed, call: &Invocation) -> Option<Typed> {
        let known = match (call.name, call.args.as_slice()) {
            ("equals", [other]) => self.equals(call.span, receiver, other),
            _ if receiver.ty.is_text()
                || receiver.ty.is("Pattern")
                || receiver.ty.is("Matcher") =>
            {
                self.text_method(receiver, call)
            }
            _ if is_immutable(&receiver.ty) => self.number_method(receiver, call),
            _ => self.collection_method(receiver, call),
        };
        known
            .or_else(|| self.run_method(receiver, call))
            .or_else(|| self.listed_method(receiver, call))
            .or_else(|| self.pure(Some(receiver), call))
    }

    pub(super) fn library_object(&mut self, ty: &Ty, call: &Invocation) -> Option<Node> {
        match ty.jdk_name() {
            "BigDecimal" => {
                numbers::decimal(call.span, call.args.first().filter(|_| call.args.len() == 1)?)
            }
            "StringBuilder" | "StringBuffer" => self.new_builder(ty, call),
            _ => self.new_collection(ty, call).or_else(|| self.new_in_a_run(ty, call)),
        }
    }

    pub(super) fn equals(&mut self, span: Span, receiver: &Typed, other: &Typed) -> Option<Typed> {
        let left = has_plain_equality(receiver, other)
            .then(|| self.dereferenced(receiver.node.clone()))?;
        Some(Typed::test(compare(span, left, Cmp::Eq, other.node.clone())))
    }

    fn required(&mut self, value: &Typed) -> Typed {
        let (span, mut setup) = (value.node.span, Vec::new());
        let node = self.scopes.repeatable(value.node.clone(), &mut setup);
        setup.push(raise_if(is_null(node.clone()), "NullPointerException"));
        Typed::new(Node::block(span, setup, node), value.ty.clone())
    }

    /// A call that is given nothing that it could change.
    fn pure(&self, receiver: Option<&Typed>, call: &Invocation) -> Option<Typed> {
        let operands: Vec<Typed> = receiver.into_iter().chain(&call.args).cloned().collect();
        let is_pure = operands.iter().all(|it| is_immutable(&it.ty));
        is_pure.then(|| self.unknown(call.span, Ty::Unknown, nodes(&operands), Effect::MayFail))
    }
}

fn is_immutable(ty: &Ty) -> bool {
    ty.unboxed().is_some() || ty.is_text() || ty.is("BigDecimal") || ty.is("LocalDate")
}

/// Whether `equals` on two values is the model's `==`. It is not for NaN, for the scale of a
/// decimal, or between boxes of different types.
fn has_plain_equality(a: &Typed, b: &Typed) -> bool {
    let is_plain = a.ty.is("String")
        || a.ty.is("LocalDate")
        || a.ty.as_enum().is_some()
        || a.ty.unboxed().is_some_and(|it| it.model() != Type::Float);
    is_plain && (a.ty.boxed() == b.ty.boxed() || a.ty.is("String") && b.ty == Ty::Unknown)
}
