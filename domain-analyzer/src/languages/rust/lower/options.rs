//! `Option` and `Result`.

use super::super::intrinsics::{CONTENT, SOME};
use super::super::names::{Namespace, Symbol};
use super::super::types::Ty;
use super::super::{ERR, PANIC};
use super::calls::Method;
use super::{Lowering, Typed, choose, is_null, native, nodes, null, truth, typed};
use crate::languages::Syntax;
use crate::model::*;

impl Lowering<'_> {
    /// The value that stands for a `Some` or an `Ok` of this one.
    pub(super) fn present(&self, value: Typed) -> Node {
        let span = value.node.span;
        match &value.ty {
            ty if *ty == Ty::UNIT => {
                Node::block(span, vec![Stmt::eval(value.node)], truth(span, true))
            }
            ty if ty.may_be_null() && self.is_for_runs() => native(span, &SOME, value.node),
            ty if ty.may_be_null() => {
                Node::unknown(span, Type::Any, vec![value.node], Effect::None)
            }
            _ => value.node,
        }
    }

    /// What is in a `Some` or an `Ok`.
    pub(super) fn content(&self, value: &Typed) -> Typed {
        match value.ty.payload().cloned().unwrap_or(Ty::Unknown) {
            ty if ty.may_be_null() && self.is_for_runs() => {
                typed(native(value.node.span, &CONTENT, value.node.clone()), ty)
            }
            ty if ty.may_be_null() => self.any(value.node.span, ty),
            ty if ty == Ty::UNIT => typed(null(value.node.span), ty),
            ty => typed(value.node.clone(), ty),
        }
    }

    /// A `Result` as a variable holds it.
    pub(super) fn held(&mut self, value: Typed) -> Typed {
        if !value.raises {
            return value;
        }
        let (span, local) = (value.node.span, self.temporary(value.ty.clone()));
        let payload = typed(value.node, value.ty.payload().cloned().unwrap_or(Ty::Unknown));
        let body = vec![Stmt::assign(span, local, self.present(payload))];
        // A test is read for its arguments, and most likely gets what it expects.
        if self.is_test {
            return self.local(span, local).after(body);
        }
        let failure = vec![Stmt::assign(span, local, null(span))];
        let handlers = vec![Handler { errors: vec![ERR.into()], body: failure }];
        let attempt = StmtKind::Try { body, handlers, otherwise: Vec::new(), finally: Vec::new() };
        self.local(span, local).after(vec![Stmt::new(span, attempt)])
    }

    /// What is in an `Ok`. An `Err` is raised.
    pub(super) fn raising(&mut self, value: Typed) -> Typed {
        if value.raises {
            return typed(value.node, value.ty.payload().cloned().unwrap_or(Ty::Unknown));
        }
        let failure = Stmt::raise(value.node.span, ERR, Vec::new());
        self.content_or(value, vec![failure])
    }

    fn content_or(&mut self, value: Typed, failure: Vec<Stmt>) -> Typed {
        self.with(value, |this, value| {
            this.content(&value).after(vec![Stmt::implicit_if(is_null(&value), failure)])
        })
    }

    pub(super) fn question_mark(&mut self, span: Span, operand: Syntax, hint: &Ty) -> Typed {
        let value = self.raw(operand, &Ty::Result(hint.clone().into(), Ty::Unknown.into()));
        // A closure may show only here what it gives.
        if self.is_for_runs() && self.result == Ty::Unknown {
            self.result = match value.ty.bare() {
                Ty::Option(_) => Ty::Option(Ty::Unknown.into()),
                Ty::Result(..) => Ty::Result(Ty::Unknown.into(), Ty::Unknown.into()),
                _ => Ty::Unknown,
            };
        }
        let failure = match self.result {
            Ty::Result(..) => {
                let value = if self.is_for_runs() && value.ty.is_loan() {
                    self.released(value)
                } else {
                    value
                };
                return self.raising(value).at(span);
            }
            Ty::Option(_) => null(span),
            _ => self.any(span, Ty::Unknown).node,
        };
        let value = self.held(value);
        let (value, leaving) = match self.is_for_runs() {
            true => (self.released(value), self.leave(typed(failure, Ty::Unknown))),
            false => (value, vec![Stmt::new(span, StmtKind::Return(Some(failure)))]),
        };
        self.content_or(value, leaving).at(span)
    }

    fn payload(&mut self, syntax: Syntax, hint: &Ty) -> Typed {
        let hint = hint.payload().unwrap_or(&Ty::Unknown);
        let value = self.given(syntax, hint);
        Typed { ty: value.ty.or(hint), ..value }
    }

    pub(super) fn some(&mut self, span: Span, syntax: Syntax, hint: &Ty) -> Typed {
        let value = self.payload(syntax, hint);
        self.optional(value).at(span)
    }

    fn optional(&self, value: Typed) -> Typed {
        typed(self.present(value.clone()), Ty::Option(value.ty.into()))
    }

    pub(super) fn ok(&mut self, span: Span, syntax: Syntax, hint: &Ty) -> Typed {
        let Typed { node, ty, .. } = self.payload(syntax, hint);
        Typed { raises: true, ..typed(node, Ty::Result(ty.into(), Ty::Unknown.into())) }.at(span)
    }

    /// Of the error only its variant is kept.
    pub(super) fn err(&mut self, span: Span, error: Option<Syntax>, hint: &Ty) -> Typed {
        let path = error.map(|it| match it.kind() {
            "call_expression" => it.field("function").unwrap_or(it),
            "struct_expression" => it.field("name").unwrap_or(it),
            _ => it,
        });
        let path = path.filter(|it| it.kind().ends_with("identifier"));
        let name = match path.map(|it| self.symbol(it, Namespace::Values)) {
            Some(Symbol::Variant(of, name)) => format!("{ERR}({}::{name})", of.name),
            _ => ERR.into(),
        };
        let ty = Ty::Result(Ty::Unknown.into(), Ty::Unknown.into()).or(hint);
        // The error is not worked out, and doing so may change something.
        let may_change = |it: &Syntax| {
            self.is_for_runs() && (it.text().contains("&mut") || it.text().contains('.'))
        };
        let mut raise =
            error.filter(may_change).map(|it| self.forget_mentioned(it)).unwrap_or_default();
        if error.filter(may_change).is_some() {
            raise.push(Stmt::eval(super::runs::on_slots(span, Call::FORGET_SLOTS, Vec::new())));
        }
        raise.push(Stmt::raise(span, name, Vec::new()));
        Typed { raises: true, ..typed(null(span), ty) }.after(raise)
    }

    /// The result of a closure for one argument, if it is simple enough to run in place.
    pub(super) fn inline(&mut self, closure: Syntax, argument: Typed, hint: &Ty) -> Option<Typed> {
        let body = closure.field("body").filter(|_| closure.kind() == "closure_expression")?;
        // The prelude has the methods that take closures.
        (!self.is_for_runs()).then_some(())?;
        let mut is_simple = true;
        body.walk(|it| {
            is_simple &= !matches!(it.kind(), "return_expression" | "try_expression")
                && !it.kind().contains("assignment");
            is_simple
        });
        let patterns = closure.field("parameters").filter(|_| is_simple)?.children();
        self.scopes.enter_block();
        let mut setup = Vec::new();
        for pattern in patterns {
            let declared = pattern.field("type").filter(|_| pattern.kind() == "parameter");
            let ty = declared.map_or(Ty::Unknown, |it| self.read_type(it)).or(&argument.ty);
            let pattern = declared.and(pattern.field("pattern")).unwrap_or(pattern);
            setup.extend(self.bind(pattern, typed(argument.node.clone(), ty)));
        }
        let value = self.expression(body, hint).after(setup);
        self.scopes.leave_block();
        Some(value)
    }

    pub(super) fn of_option(&mut self, method: &Method) -> Option<Typed> {
        let (span, name, mut setup) = (method.span, method.name, Vec::new());
        let value = self.keep(method.receiver.clone(), &mut setup);
        let (content, is_missing) = (self.content(&value), is_null(&value.clone().at(span)));
        let payload = Box::new(content.ty.clone());
        let either = |then: Typed, otherwise: Typed| {
            let node = choose(span, is_missing.clone().negated(), then.node, otherwise.node);
            typed(node, then.ty.or(&otherwise.ty))
        };
        let result = match (name, method.args.as_slice()) {
            ("is_none" | "is_err", []) => typed(is_missing.clone(), Ty::Bool),
            ("is_some" | "is_ok", []) => typed(is_missing.clone().negated(), Ty::Bool),
            ("as_ref" | "as_deref" | "copied" | "cloned", []) => {
                typed(value.node, value.ty.bare().clone())
            }
            ("ok", []) => typed(value.node, Ty::Option(payload)),
            ("map_err" | "ok_or" | "ok_or_else" | "context" | "with_context", [error]) => {
                setup.extend(
                    self.forget_mentioned(*error)
                        .into_iter()
                        .filter(|_| error.text().contains(" = ")),
                );
                typed(value.node, Ty::Result(payload, Ty::Unknown.into()))
            }
            ("unwrap" | "expect", _) => {
                self.content_or(value, vec![Stmt::raise(span, PANIC, Vec::new())])
            }
            ("unwrap_or", [default]) => {
                let default = self.expression(*default, &payload);
                either(content, self.keep(default, &mut setup))
            }
            ("unwrap_or_else", [make]) => {
                either(content, self.inline(*make, self.any(span, Ty::Unknown), &payload)?)
            }
            ("is_some_and" | "is_ok_and" | "is_none_or", [test]) => {
                let otherwise = typed(truth(span, name == "is_none_or"), Ty::Bool);
                either(self.inline(*test, content, &Ty::Bool)?, otherwise)
            }
            ("map_or", [default, make]) => {
                let default = self.expression(*default, &method.hint);
                let default = self.keep(default, &mut setup);
                either(self.inline(*make, content, &default.ty)?, default)
            }
            ("map" | "and_then" | "filter", [make]) => {
                let made = self.inline(*make, content, &Ty::Unknown)?;
                let then = match (name, value.ty.bare()) {
                    ("filter", _) => {
                        typed(choose(span, made.node, value.node, null(span)), Ty::Option(payload))
                    }
                    ("and_then", _) => made,
                    (_, Ty::Option(_)) => self.optional(made),
                    _ => typed(
                        self.present(made.clone()),
                        Ty::Result(made.ty.into(), Ty::Unknown.into()),
                    ),
                };
                either(then, typed(null(span), Ty::Unknown))
            }
            _ => return None,
        };
        Some(result.at(span).after(setup))
    }

    /// `bool::then` and `bool::then_some`.
    pub(super) fn then(&mut self, method: &Method, operand: Syntax) -> Option<Typed> {
        let (span, mut setup) = (method.span, Vec::new());
        let hint = method.hint.payload().unwrap_or(&Ty::Unknown);
        let test = self.keep(method.receiver.clone(), &mut setup);
        let value = match method.name {
            "then" => self.inline(operand, self.any(span, Ty::Unknown), hint)?,
            _ => {
                let value = self.given(operand, hint);
                self.keep(value, &mut setup)
            }
        };
        let value = self.optional(value);
        let [test, then] = nodes(vec![test, value.clone()]).try_into().ok()?;
        Some(typed(choose(span, test, then, null(span)), value.ty).after(setup))
    }
}
