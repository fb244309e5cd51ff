//! A function's parameters and results, and how it returns.

use std::sync::Arc;

use super::super::names::Names;
use super::super::outline::{is_function, listed, names_in};
use super::super::types::{Parameter, Ty, type_parameters};
use super::super::{DIALECT, DIALECT_FOR_RUNS, ERROR};
use super::statements::statements_of;
use super::{Lowering, Role, Typed, compare, contains, null};
use crate::languages::{Site, Syntax};
use crate::model::*;

/// Ends the name of a site that is to be lowered for its callers.
pub const AS_HELPER: &str = " (called)";
/// Ends the name of a site that is to be lowered for runs, or stands before [`AS_HELPER`].
pub const FOR_RUNS: &str = " (run)";

pub fn function(names: &Names, site: &Site) -> Option<Program> {
    let role = if site.name.ends_with(AS_HELPER) { Role::Helper } else { Role::Subject };
    let node = Some(names.outline.node(site.span)).filter(|it| !it.has_error())?;
    Lowering { is_for_runs: site.name.contains(FOR_RUNS), ..Lowering::new(names, role) }
        .program(node, site)
}

impl<'a> Lowering<'a> {
    pub(super) fn program(mut self, node: Syntax<'a>, site: &Site) -> Option<Program> {
        let (body, is_nested) = (node.field("body")?, node.span().start == site.name_span.start);
        if is_nested {
            self.capture(node);
        }
        self.local_types.extend(type_parameters(node));
        let is_generic = !self.local_types.is_empty();
        self.has_slicing = contains(body, |it| it.kind() == "slice_expression");
        self.opening =
            statements_of(body).first().filter(|_| self.role == Role::Subject).map(|it| it.span());
        let [receiver, params, results] = ["receiver", "parameters", "result"]
            .map(|field| self.names.parameters(node, field, &self.local_types));
        let kind = if receiver.is_empty() { FunctionKind::Free } else { FunctionKind::Method };
        let mut statements = Vec::new();
        let is_unnamable = |it: &Parameter| it.ty == Ty::Unknown && !it.is_variadic;
        let has_unnamable = receiver.iter().chain(&params).any(is_unnamable);
        let params = receiver.iter().chain(&params);
        let params = params.map(|it| self.parameter(it, body, &mut statements)).collect();
        for Parameter { name, ty, .. } in &results {
            let local = name.map(|name| self.declare(name.text(), ty.clone()));
            statements.extend(
                local.map(|it| Stmt::assign(site.name_span, it, self.zero(site.name_span, ty))),
            );
            self.results.push((ty.clone(), local));
        }
        statements.extend(self.body(body));
        let name = site.name.trim_end_matches(AS_HELPER).trim_end_matches(FOR_RUNS).to_owned();
        let obstacle = match name.as_str() {
            _ if is_nested => Some("it is a function literal"),
            "main" | "init" | "_" => Some("Go does not let a test call it"),
            _ if is_generic => Some("it has type parameters"),
            _ if self.names.outline.is_conditional => Some("its file is not part of every build"),
            _ if has_unnamable => Some("the type of a parameter could not be read"),
            _ => None,
        };
        let values = &results[..results.len() - usize::from(self.raises_errors())];
        let result = match values {
            [] => Type::Any,
            [only] => self.names.model(&only.ty),
            _ => Type::List(Shape::Tuple, Arc::new(Type::Any)),
        };
        (!self.is_tangled).then(|| Program {
            path: self.names.path().clone(),
            text: self.names.outline.file.text.clone(),
            name,
            span: site.span,
            name_span: site.name_span,
            kind,
            params,
            locals: self.scopes.into_locals(),
            body: statements,
            result,
            result_spelled: node.field("result").map(|it| it.text().into()),
            promises_value: !results.is_empty(),
            is_async: false,
            obstacle: obstacle.map(String::from),
            is_generator: false,
            sealed: Default::default(),
            wrapped: self.is_wrapped,
            dialect: if self.is_for_runs { &DIALECT_FOR_RUNS } else { &DIALECT },
        })
    }

    fn parameter(&mut self, parameter: &Parameter, body: Syntax, setup: &mut Vec<Stmt>) -> Param {
        let Parameter { name, written, ty, is_variadic } = parameter;
        let ty = if *is_variadic { Ty::Slice(ty.clone().into()) } else { ty.clone() };
        let (span, name) = (name.unwrap_or(*written).span(), name.map_or("_", Syntax::text));
        let local = self.declare(name, ty.clone());
        let mut param = Param::new(name, span, self.names.model(&ty));
        match self.plain(&ty) {
            // A test passes its zero value, of which nothing is known.
            Ty::Unknown => {
                param.ty = Type::Opaque;
                setup.push(Stmt::assign(
                    span,
                    local,
                    Node { span, kind: NodeKind::Outside(name.into(), Type::Any) },
                ));
            }
            Ty::Pointer(_) if !is_compared_with_nil(name, body) => {
                param.ty = param.ty.present().clone()
            }
            Ty::Array(length, _) => {
                let count = Expr::apply(Op::Len(Unit::Bytes), vec![Expr::item(0)]);
                param.allowed = Some(count.compare_to(Cmp::Eq, Value::int(length as i64)));
            }
            _ => {}
        }
        param.spelled = Some(written.text().into());
        let is_tested = self.is_for_runs && self.role == Role::Subject;
        if is_tested {
            param.ty = self.names.model_for_runs(&param.ty, &ty);
            setup.extend(is_variadic.then(|| Stmt::assign(span, local, null(span))));
        }
        // A caller that is lowered for runs gathers the arguments itself.
        if *is_variadic && (is_tested || !self.is_for_runs) {
            (param.passing, param.default) = (Passing::Rest, Some(Value::list(Vec::new())));
        }
        param
    }

    /// Notes the names that the code around a function literal declares.
    fn capture(&mut self, literal: Syntax<'a>) {
        let mut around = literal.outward().skip(1);
        let Some(outer) = around.find(|it| it.parent().is_some_and(|up| up.parent().is_none()))
        else {
            return;
        };
        self.local_types.extend(type_parameters(outer));
        outer.walk(|node| {
            match node.kind() {
                "type_spec" | "type_alias" => {
                    self.local_types
                        .extend(names_in(node).iter().map(|it| (it.text().into(), Ty::Unknown)));
                }
                _ if is_function(node) || node.kind() == "qualified_type" => {}
                "short_var_declaration" | "range_clause" | "receive_statement" => {
                    self.captured.extend(listed(node, "left").iter().map(|it| it.text()));
                }
                _ => self.captured.extend(
                    names_in(node).iter().chain(&listed(node, "alias")).map(|it| it.text()),
                ),
            }
            node.span() != literal.span()
        });
    }

    fn raises_errors(&self) -> bool {
        self.role == Role::Subject && matches!(self.results.last(), Some((Ty::Error, _)))
    }

    pub(super) fn leave(&mut self, statement: Syntax<'a>, out: &mut Vec<Stmt>) {
        let span = statement.span();
        let written = statement.children().pop().map_or_else(Vec::new, Syntax::children);
        if let Some(&(_, label)) = self.inlined.last() {
            out.extend(written.into_iter().map(|it| Stmt::eval(self.expression(it).node)));
            return out.push(Stmt::new(span, StmtKind::Break(label)));
        }
        let results = self.results.clone();
        let mut values: Vec<Node> = if written.is_empty() {
            results.iter().filter_map(|(_, local)| Some(Node::local(span, (*local)?))).collect()
        } else {
            let values = std::iter::zip(self.values(&written, results.len(), out), &results);
            values.map(|(value, (ty, _))| self.coerce(value, ty)).collect()
        };
        if let Some(error) = values.pop_if(|_| self.raises_errors()) {
            if let Some(name) = self.failure(&error) {
                values.push(error);
                return out.push(Stmt::raise(span, name, values));
            }
            if error.value().is_none() {
                values = values.into_iter().map(|it| self.scopes.repeatable(it, out)).collect();
                let fails = compare(error.span, error, Cmp::Ne, null(span));
                out.push(Stmt::implicit_if(fails, vec![Stmt::raise(span, ERROR, Vec::new())]));
            }
        }
        let value = match values.len() {
            0 | 1 => values.pop(),
            _ if self.role == Role::Subject => {
                Some(Node::apply(span, Op::MakeList(Shape::Tuple), values))
            }
            _ => {
                let types: Vec<Ty> = results.into_iter().map(|(ty, _)| ty).collect();
                Some(Node::apply(span, Op::MakeRecord(self.results_record(&types)), values))
            }
        };
        out.push(Stmt::new(span, StmtKind::Return(value)));
    }

    /// The name of an error that is sure not to be nil.
    fn failure(&self, error: &Node) -> Option<Name> {
        match &error.kind {
            NodeKind::Const(Value::Text(name)) => {
                Some(name.trim_end_matches(super::runs_library::WRAPPED).into())
            }
            NodeKind::Block(_, value) => self.failure(value),
            NodeKind::Local(local) => self.failures.contains(local).then(|| ERROR.into()),
            _ => None,
        }
    }

    /// Carries several results to a caller, each with its own type.
    pub(super) fn results_record(&self, types: &[Ty]) -> Arc<RecordType> {
        let fields = types.iter().enumerate();
        let fields = fields.map(|(at, ty)| Field::new(at.to_string(), self.names.model(ty)));
        RecordType::anonymous(fields.collect(), Build::Literal).into()
    }

    /// `defer call()`
    pub(super) fn defer(&mut self, statement: Syntax<'a>, out: &mut Vec<Stmt>) {
        let Some(call) = statement.children().pop() else { return };
        let is_result = |name: Syntax| {
            self.variable(name)
                .is_some_and(|(local, _)| self.results.iter().any(|it| it.1 == Some(local)))
        };
        self.is_wrapped |= contains(call, |it| {
            it.kind() == "identifier" && (it.text() == "recover" || is_result(it))
        });
        let Typed { node, .. } = self.expression(call);
        out.push(Stmt::eval(match node.kind {
            _ if self.role == Role::Test => node,
            NodeKind::Unknown { effect: Effect::None, .. } => node,
            // It runs when the function ends, which only a caller can tell from running now.
            _ if self.role == Role::Helper => {
                self.is_wrapped = true;
                node
            }
            _ => Node::unknown(node.span, Type::Any, Vec::new(), Effect::Any),
        }));
    }
}

fn is_compared_with_nil(name: &str, body: Syntax) -> bool {
    contains(body, |node| {
        let has = |text| {
            ["left", "right"].iter().any(|it| node.field(it).is_some_and(|it| it.text() == text))
        };
        node.kind() == "binary_expression" && has("nil") && has(name)
    })
}
