//! Searches of a stream, as loops, and the `Optional` that they give.

use crate::languages::java::lower::calls::Invocation;
use crate::languages::java::lower::{
    Lowering, Typed, anything, choice, is_null, nodes, null, raise_if,
};
use crate::languages::java::outline::{arguments, declared_name};
use crate::languages::java::types::Ty;
use crate::languages::{Breakable, Syntax};
use crate::model::*;

impl Lowering<'_> {
    /// `items.stream().anyMatch(test)` and its like, and `.filter(test).findFirst()`.
    pub(in super::super) fn stream_search(&mut self, call: Syntax) -> Option<Typed> {
        let (span, name) = (call.span(), call.field("name")?.text());
        let mapping =
            call.field("object").filter(|it| name.starts_with("find") && is_call_of(*it, "map"));
        let testing = match name {
            "anyMatch" | "allMatch" | "noneMatch" => call,
            "findFirst" | "findAny" => {
                mapping.unwrap_or(call).field("object").filter(|it| is_call_of(*it, "filter"))?
            }
            _ => return None,
        };
        let (stream, lambda) = (
            testing.field("object").filter(|it| is_call_of(*it, "stream") || is_stream_of(*it))?,
            *arguments(testing).first()?,
        );
        let (parameter, test) = simple_lambda(lambda)?;
        let written = arguments(stream).pop().or(stream.field("object"))?;
        let (items, rows) = (self.expression(written), self.rows(written));
        let item_type = items.ty.argument(0);
        // `Stream.of` takes anything but an array of objects for its one item.
        let has_items = match &items.ty {
            Ty::Array(item) => !is_stream_of(stream) || !matches!(**item, Ty::Primitive(_)),
            other => !is_stream_of(stream) && other.shape().is_some(),
        };
        if !has_items {
            return Some(self.unknown(span, Ty::Unknown, vec![items.node], Effect::Any));
        }
        let (item, test) = self.in_block(|this| {
            (this.declare(parameter.text(), item_type.clone()), this.condition(test))
        });
        let truth = |holds| Node::constant(span, Value::Bool(holds));
        let (test, missing, found, ty) = match name {
            "anyMatch" => (test, truth(false), truth(true), Ty::BOOLEAN),
            "noneMatch" => (test, truth(true), truth(false), Ty::BOOLEAN),
            "allMatch" => (test.negated(), truth(true), truth(false), Ty::BOOLEAN),
            _ => {
                let mut found = Typed::new(Node::local(span, item), item_type);
                if let Some(mapping) = mapping {
                    let mapped = self.applied(*arguments(mapping).first()?, &found)?;
                    found = Typed::new(self.dereferenced(mapped.node), mapped.ty);
                }
                (
                    test,
                    null(span),
                    found.node,
                    Ty::library("java.util.Optional", &[found.ty.boxed()]),
                )
            }
        };
        let (result, label) =
            (self.declare("", ty.clone()), self.scopes.enter_breakable(Breakable::Loop, None));
        self.scopes.leave_breakable();
        let body = vec![Stmt::assign(span, result, found), Stmt::new(span, StmtKind::Break(label))];
        let arms = vec![Arm { test, body, implicit: false }];
        let body = vec![Stmt::new(span, StmtKind::If { arms, otherwise: None })];
        let search = Stmt::new(span, StmtKind::Each { label, item, items: items.node, rows, body });
        Some(Typed::new(
            Node::block(
                span,
                vec![Stmt::assign(span, result, missing), search],
                Node::local(span, result),
            ),
            ty,
        ))
    }

    pub(in super::super) fn optional_method(
        &mut self,
        call: Syntax,
        name: &str,
        optional: Typed,
    ) -> Typed {
        let (span, written, mut setup) = (call.span(), arguments(call), Vec::new());
        let content =
            Typed::new(self.scopes.repeatable(optional.node, &mut setup), optional.ty.argument(0));
        let is_empty = Node { span, ..is_null(content.node.clone()) };
        let function = written.first().filter(|_| name == "map" || name == "filter");
        if let Some(mut mapped) = function.and_then(|it| self.applied(*it, &content)) {
            if name == "filter" {
                mapped =
                    Typed::new(choice(span, mapped.node, content.node, null(span)), content.ty);
            }
            let ty = Ty::library("java.util.Optional", &[mapped.ty.boxed()]);
            let value = choice(span, is_empty, null(span), mapped.node);
            return Typed::new(Node::block(span, setup, value), ty);
        }
        let Typed { node, ty } = match (name, written.as_slice()) {
            ("isEmpty", []) => Typed::test(is_empty),
            ("isPresent", []) => Typed::test(is_empty.negated()),
            ("get" | "orElseThrow", []) => {
                setup.push(raise_if(is_empty, "java.util.NoSuchElementException"));
                content
            }
            ("orElseThrow", [maker]) => {
                let thrown = maker.field("body").filter(|it| it.kind() != "block");
                let throw =
                    thrown.map_or(Stmt::raise(span, "", Vec::new()), |it| self.throw(span, it));
                setup.push(Stmt::implicit_if(is_empty, vec![throw]));
                content
            }
            ("orElse", [other]) => {
                let other = self.expression_as(*other, &content.ty);
                let other = self.scopes.repeatable(other, &mut setup);
                Typed::new(choice(span, is_empty, other, content.node), content.ty)
            }
            _ => {
                let parts = [vec![content.node], nodes(&self.operands(&written))].concat();
                setup.push(anything(span, parts));
                self.unknown(span, Ty::Unknown, Vec::new(), Effect::None)
            }
        };
        Typed::new(Node::block(span, setup, node), ty)
    }

    /// What a lambda, or a method of the value's own class, gives for a value.
    fn applied(&mut self, function: Syntax, value: &Typed) -> Option<Typed> {
        let span = function.span();
        let Some((parameter, body)) = simple_lambda(function) else {
            let (Ty::Class(class), (owner, name)) = (&value.ty, function.text().split_once("::")?)
            else {
                return None;
            };
            let call = Invocation { span, name, args: Vec::new() };
            return (owner == class.simple_name()).then(|| self.instance_call(value, &call))?;
        };
        self.in_block(|this| {
            let given = Stmt::assign(
                span,
                this.declare(parameter.text(), value.ty.clone()),
                value.node.clone(),
            );
            let result = this.expression(body);
            Some(Typed::new(Node::block(span, vec![given], result.node), result.ty))
        })
    }
}

fn is_call_of(node: Syntax, name: &str) -> bool {
    node.kind() == "method_invocation" && node.field("name").is_some_and(|it| it.text() == name)
}

fn is_stream_of(node: Syntax) -> bool {
    is_call_of(node, "of")
        && node.field("object").is_some_and(|it| it.text() == "Stream")
        && arguments(node).len() == 1
}

/// The parameter and the body of `x -> expression`.
fn simple_lambda(lambda: Syntax) -> Option<(Syntax, Syntax)> {
    let parameters = lambda.field("parameters").filter(|_| lambda.kind() == "lambda_expression")?;
    let parameter = parameters.children().pop().unwrap_or(parameters);
    Some((declared_name(parameter), lambda.field("body").filter(|it| it.kind() != "block")?))
}
