//! Calls of the module's functions and methods, and of unknown ones.

use super::super::names::Found;
use super::super::outline::{Declaration, listed};
use super::super::types::{Parameter, Ty, type_parameters};
use super::{FOR_RUNS, Lowering, Role, Typed, field, without_brackets};
use crate::languages::Syntax;
use crate::model::*;

/// What is known of a function from its declaration.
#[derive(Default)]
struct Callee {
    reference: Option<Reference>,
    takes_pointer: bool,
    params: Vec<Ty>,
    /// The type of each further argument.
    rest: Option<Ty>,
    results: Vec<Ty>,
}

impl<'a> Lowering<'a> {
    /// The values of a call: at least one. `count` is how many the code around it takes.
    pub(super) fn call(
        &mut self,
        node: Syntax<'a>,
        count: usize,
        out: &mut Vec<Stmt>,
    ) -> Vec<Typed> {
        let span = node.span();
        let Some(function) = node.field("function").map(without_brackets) else {
            return vec![self.unknown(span, Ty::Unknown, Vec::new(), Effect::Any)];
        };
        if let (Some(ty), [only]) = (self.named_type(function), &*listed(node, "arguments")) {
            let value = self.expression(*only);
            let value = if self.plain(&ty) == Ty::String { self.contents(value) } else { value };
            return vec![self.convert(span, value, ty)];
        }
        let standard = self.standard_name(function);
        if let Some(values) = standard.and_then(|name| self.standard_call(node, &name, out)) {
            return values;
        }
        if let Some(value) = self.local_helper(node, function) {
            return vec![value];
        }
        let name = function.field("field").unwrap_or(function).text();
        let mut call = Call::to(name);
        let callee = match (self.qualified(function), function.field("operand")) {
            (Some((import, _)), _) => self.callee(name.into(), self.names.find_in(import, name)),
            (None, Some(written)) if function.kind() == "selector_expression" => {
                let receiver = self.place(written);
                let receiver = self.promoted(written.span(), receiver, name);
                if let Some(value) = self.standard_method(node, written, &receiver, name) {
                    return vec![value];
                }
                self.method(written, receiver, &mut call)
            }
            _ if function.kind() == "identifier" && !self.is_hidden(name) => {
                self.callee(name.into(), self.names.find(name))
            }
            _ => {
                call.receiver = Some(self.expression(function).node);
                Callee::default()
            }
        };
        let written = listed(node, "arguments");
        call.spread =
            written.iter().any(|it| it.kind() == "variadic_argument" && it.text() != "nil...");
        call.args = self.arguments(node, &callee.params).into_iter().map(|it| it.node).collect();
        call.reference = callee.reference;
        if let Some(reference) = call.reference.as_mut().filter(|_| self.is_for_runs) {
            reference.name = format!("{}{FOR_RUNS}", reference.name).into();
            if let Some(item) = callee.rest.filter(|_| !std::mem::take(&mut call.spread)) {
                let rest = self.expressions(written.get(callee.params.len()..).unwrap_or_default());
                let items: Vec<Node> = rest.into_iter().map(|it| self.coerce(it, &item)).collect();
                call.args.truncate(callee.params.len());
                call.args.push(if items.is_empty() {
                    super::null(span)
                } else {
                    Node::apply(span, Op::MakeList(Shape::List), items)
                });
            }
        }
        let mut results = callee.results;
        if results.len() != count {
            results = vec![Ty::Unknown; count];
        }
        if let [only] = results.as_slice() {
            call.result = self.names.model(only);
            return vec![Node::call(span, call).of(only.clone())];
        }
        call.result = Type::Record(self.results_record(&results));
        let all = self.scopes.keep(Node::call(span, call), out);
        results
            .into_iter()
            .enumerate()
            .map(|(at, ty)| field(span, all.clone(), &at.to_string()).of(ty))
            .collect()
    }

    /// The arguments of a call, as parameters of these types receive them.
    pub(super) fn arguments(&mut self, call: Syntax<'a>, types: &[Ty]) -> Vec<Typed> {
        let written = listed(call, "arguments").into_iter().filter(|it| it.text() != "nil...");
        let arguments = written.enumerate().map(|(at, it)| {
            let spread = it.children().pop().filter(|_| it.kind() == "variadic_argument");
            let value = self.expression(spread.unwrap_or(it));
            match types.get(at) {
                Some(ty) => self.coerce(value, ty).of(ty.clone()),
                None => self.settle(value),
            }
        });
        arguments.collect()
    }

    /// The type in a conversion.
    fn named_type(&self, function: Syntax) -> Option<Ty> {
        let first = function.text().trim_start_matches(['*', '(']).split('.').next()?;
        let is_local_type = self.local_types.iter().any(|(name, _)| **name == *first);
        self.names
            .ty(function, &self.local_types)
            .filter(|_| is_local_type || !self.is_hidden(first))
    }

    /// `len` for a built-in function, and the import path with the name for one of another package.
    pub(super) fn standard_name(&self, function: Syntax<'a>) -> Option<String> {
        if let Some((import, name)) = self.qualified(function) {
            return Some(format!("{}.{name}", import.path));
        }
        let name = Some(function.text()).filter(|_| function.kind() == "identifier")?;
        (!self.is_hidden(name) && self.names.find(name).is_none()).then(|| name.to_owned())
    }

    fn method(&mut self, written: Syntax<'a>, receiver: Typed, call: &mut Call) -> Callee {
        let found = self.names.method(&receiver.ty, &call.name);
        let is_known = found.is_some();
        let mut callee =
            found.map_or_else(Callee::default, |(name, found)| self.callee(name, Some(found)));
        let is_pointer =
            matches!(self.plain(&receiver.ty), Ty::Pointer(_) | Ty::Interface | Ty::Error);
        let is_struct = matches!(self.plain(receiver.ty.pointee()), Ty::Struct(_));
        let is_shared = self.is_for_runs && is_struct && is_known;
        if !is_shared && !is_pointer && (callee.takes_pointer || !is_known) {
            // Go takes its address. The body is only a guess, since copies must not see its changes.
            self.share(written, false);
            call.overridable = true;
        }
        // The model holds a pointer to anything but a struct differently from what it points to.
        if !is_struct && is_pointer != callee.takes_pointer {
            callee.reference = None;
        }
        let pointee = if callee.takes_pointer || !is_shared {
            Ty::Unknown
        } else {
            receiver.ty.pointee().clone()
        };
        let is_array = !is_pointer && !callee.takes_pointer && !is_struct;
        call.receiver =
            Some(self.copy(receiver.node.of(if is_array { receiver.ty } else { pointee })).node);
        callee
    }

    fn callee(&self, name: Name, found: Option<Found>) -> Callee {
        let Some(found) = found else { return Callee::default() };
        let outline = &found.home.outline;
        let function = match found.declaration {
            Declaration::Function(span) if found.is_sure_for(self.names) => outline.node(span),
            // A variable may be given another function, but a test calls what it starts with.
            Declaration::Variable(spec, at) if self.role == Role::Test => {
                match listed(outline.node(spec), "value").get(at) {
                    Some(literal) if literal.kind() == "func_literal" => *literal,
                    _ => return Callee::default(),
                }
            }
            _ => return Callee::default(),
        };
        let generics = type_parameters(function);
        let types = |field| -> Vec<Ty> {
            let fixed = found
                .home
                .parameters(function, field, &generics)
                .into_iter()
                .filter(|it| !it.is_variadic);
            fixed.map(|Parameter { ty, .. }| ty).collect()
        };
        Callee {
            reference: Some(Reference { file: found.home.path().clone(), name }),
            takes_pointer: listed(function, "receiver").iter().any(|it| it.text().contains('*')),
            params: types("parameters"),
            rest: self
                .is_for_runs
                .then(|| found.home.parameters(function, "parameters", &generics).pop())
                .flatten()
                .filter(|it| it.is_variadic)
                .map(|it| it.ty),
            results: types("result"),
        }
    }
}
