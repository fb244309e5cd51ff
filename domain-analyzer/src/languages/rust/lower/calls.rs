//! Calls of functions and methods.

use super::super::impls;
use super::super::names::{Item, Namespace, Symbol};
use super::super::outline::{Kind, last_name};
use super::super::stand_ins::DEFAULT;
use super::super::types::{Storage, Ty, standard};
use super::{Lowering, Typed, nodes, parameter_types, typed};
use crate::languages::Syntax;
use crate::model::*;
use crate::program::{construct, is_reading};

/// A call of a method, with its receiver lowered.
pub struct Method<'a> {
    pub span: Span,
    pub name: &'a str,
    pub place: Syntax<'a>,
    pub receiver: Typed,
    pub args: Vec<Syntax<'a>>,
    /// The type that the call names, as in `parse::<u8>`, or else the one that is asked for.
    pub hint: Ty,
}

impl Lowering<'_> {
    pub(super) fn arguments(&mut self, args: &[Syntax], hints: &[Ty]) -> Vec<Typed> {
        let hints = hints.iter().chain(std::iter::repeat(&Ty::Unknown));
        std::iter::zip(args, hints).map(|(arg, hint)| self.given(*arg, hint)).collect()
    }

    pub(super) fn call(&mut self, syntax: Syntax, hint: &Ty) -> Option<Typed> {
        let (span, written) = (syntax.span(), syntax.field("function")?);
        let args = syntax.field("arguments")?.children();
        let is_generic = written.kind() == "generic_function";
        let callee = if is_generic { written.field("function")? } else { written };
        if callee.kind() == "field_expression" {
            let named = written.field("type_arguments").and_then(|it| it.children().pop());
            let hint = named.map_or(hint.clone(), |it| self.read_type(it));
            return self.method(span, written, args, hint);
        }
        if self.is_for_runs()
            && let Some(value) = self.call_for_runs(span, written, &args, hint)
        {
            return Some(value);
        }
        let name = last_name(callee);
        if !callee.kind().ends_with("identifier") || self.root(callee).is_some() {
            let parts = nodes(self.arguments(&[vec![callee], args].concat(), &[]));
            return Some(self.unknown(span, Ty::Unknown, parts, Effect::Any));
        }
        let known = match self.symbol(callee, Namespace::Values) {
            Symbol::Item(item) if item.kind == Kind::Function => {
                Some(self.call_of(span, &item, None, &args))
            }
            Symbol::Item(item) if item.kind == Kind::Struct => {
                let item = self.named_struct(callee, &item, hint);
                let members = item.members(self.sources, None).into_iter();
                let (names, hints): (Vec<_>, Vec<_>) = members.map(|it| (it.name, it.ty)).unzip();
                let values = self.arguments(&args, &hints);
                Some(self.record(span, &item, std::iter::zip(names, values).collect()))
            }
            Symbol::Unknown if &*name == DEFAULT && args.is_empty() => {
                self.derived_default(span, callee)
            }
            Symbol::Variant(of, name) => {
                let data = nodes(self.arguments(&args, &[]));
                Some(self.variant(span, &of, &name, data))
            }
            Symbol::External(path) => {
                let path = standard(&path).unwrap_or(&path);
                self.library_function(span, path, written, &args, hint)
                    .or_else(|| self.built_in(span, path, &args, hint))
            }
            _ => None,
        };
        Some(known.unwrap_or_else(|| {
            let args = nodes(self.arguments(&args, &[]));
            typed(Node::call(span, Call { args, ..Call::to(name) }), Ty::Unknown)
        }))
    }

    fn built_in(&mut self, span: Span, path: &str, args: &[Syntax], hint: &Ty) -> Option<Typed> {
        let empty = |value, ty: Ty| Some(typed(Node::constant(span, value), ty.or(hint)));
        let (owner, name) = path.rsplit_once("::").unwrap_or(("", path));
        let (first, rest) = match (owner.rsplit("::").next()?, name, args) {
            ("" | "Option", "Some", [value]) => return Some(self.some(span, *value, hint)),
            ("" | "Result", "Ok", [value]) => return Some(self.ok(span, *value, hint)),
            ("" | "Result", "Err", [error]) => return Some(self.err(span, Some(*error), hint)),
            ("String", "new", []) => return empty(Value::text(""), Ty::String),
            ("Vec", "new", []) => {
                return empty(Value::list(Vec::new()), Ty::list(Storage::Vec, Ty::Unknown));
            }
            ("String", "from", [_]) | ("cmp", "min" | "max", [_, _]) => args.split_first()?,
            _ => Ty::primitive(owner).and(args.split_first())?,
        };
        let own =
            Ty::primitive(owner).unwrap_or(if name == "from" { Ty::String } else { hint.clone() });
        let (name, given, hint) = match name {
            "from" => ("into", Ty::Unknown, own),
            "try_from" => ("try_into", Ty::Unknown, own),
            "min" | "max" | "abs" => (name, own, hint.clone()),
            _ => return None,
        };
        let receiver = self.expression(*first, &given);
        (!self.is_for_runs() || !matches!(receiver.ty.bare(), Ty::Named(_))).then_some(())?;
        Some(self.dispatch(Method { span, name, place: *first, receiver, args: rest.into(), hint }))
    }

    fn method(
        &mut self,
        span: Span,
        written: Syntax,
        args: Vec<Syntax>,
        hint: Ty,
    ) -> Option<Typed> {
        let callee = written.field("function").unwrap_or(written);
        let (mut place, name) = (callee.field("value")?, callee.field("field")?.text());
        while place.kind() == "parenthesized_expression" {
            place = place.children().pop()?;
        }
        if let ("contains", [item]) = (name, args.as_slice())
            && let Some(test) = self.range_contains(span, place, *item)
        {
            return Some(test);
        }
        let (mut name, mut args, joined) = (name, args, format!("entry_{name}"));
        let entry = place
            .field("function")
            .filter(|it| it.field("field").is_some_and(|it| it.text() == "entry"));
        if let Some(entry) = entry.filter(|_| self.is_for_runs() && name.starts_with("or_")) {
            args = [place.field("arguments")?.children(), args].concat();
            (place, name) = (entry.field("value")?, &joined);
        }
        let passes_on = ["unwrap", "expect", "ok", "map_err"].iter().any(|it| name.starts_with(it));
        let inner = hint.payload().unwrap_or(&hint).clone();
        let asked =
            if passes_on { Ty::Result(inner.into(), Ty::Unknown.into()) } else { Ty::Unknown };
        let receiver = self.expression(place, &asked);
        let method = Method { span, name, place, receiver, args, hint };
        let skips_clone = self.skips_clone(name, &method.receiver.ty);
        let value = match self.is_for_runs() {
            true => self.method_for_runs(method, &self.type_arguments(written)),
            false => self.dispatch(method),
        };
        Some(self.stopping_if(skips_clone, value))
    }

    /// Whether the model of a method copies a value where the real one calls the project's `clone`.
    pub(super) fn skips_clone(&self, method: &str, receiver: &Ty) -> bool {
        const CLONING: &str = "clone cloned clone_from clone_from_slice to_vec to_owned concat \
            extend_from_slice extend_from_within cycle";
        let calls_own =
            matches!(receiver.bare(), Ty::Named(it) if !it.derives("Clone")) && method == "clone";
        CLONING.split(' ').any(|it| it == method)
            && !calls_own
            && !self.unit.is_prelude()
            && impls::clones_by_hand(self.sources, receiver)
    }

    pub(super) fn modelled_method(&mut self, method: &Method) -> Option<Typed> {
        let Method { span, name, place, .. } = *method;
        let ty = method.receiver.ty.bare().clone();
        let known = match &ty {
            Ty::Named(of) if name == "clone" && of.derives("Clone") => {
                Some(typed(method.receiver.node.clone(), ty.clone()))
            }
            Ty::Named(of) => {
                self.unit.place_at(span).associated(self.sources, of, name).map(|it| {
                    self.call_of(span, &it, Some((place, method.receiver.clone())), &method.args)
                })
            }
            Ty::Unknown => None,
            _ if name == "clone" => Some(typed(method.receiver.node.clone(), ty.clone())),
            Ty::Int(_) | Ty::Char | Ty::Duration if name == "cmp" => self.ordered(method),
            Ty::Duration => self.of_duration(method),
            Ty::Int(_) | Ty::Float(_) | Ty::Char | Ty::Bool => self.of_scalar(method),
            Ty::Option(_) | Ty::Result(..) => self.of_option(method),
            Ty::Str | Ty::String => self.of_text(method),
            Ty::List(..) => self.of_list(method),
            Ty::Range(..) => self.of_range(method),
            _ => None,
        };
        known.or_else(|| self.by_native(method))
    }

    fn dispatch(&mut self, method: Method) -> Typed {
        let Method { span, name, place, .. } = method;
        let ty = method.receiver.ty.bare().clone();
        self.modelled_method(&method).unwrap_or_else(|| {
            let (mut setup, mut call) = (Vec::new(), Call::to(name));
            let reads_only = matches!(name, "len" | "is_empty" | "iter" | "get" | "contains")
                || (ty == Ty::Unknown
                    && is_reading(span.of(&self.unit.file.text))
                    && method.args.is_empty());
            let forgetting = if reads_only { Vec::new() } else { self.forget(place) };
            let args = self.arguments(&method.args, &[]);
            let mut operands = [method.receiver].into_iter().chain(args).map(|it| {
                if forgetting.is_empty() { it.node } else { self.keep(it, &mut setup).node }
            });
            (call.receiver, call.args) = (operands.next(), operands.collect());
            typed(Node::call(span, call), Ty::Unknown).after([setup, forgetting].concat())
        })
    }

    /// A call of a function of the project.
    fn call_of(
        &mut self,
        span: Span,
        function: &Item,
        receiver: Option<(Syntax, Typed)>,
        args: &[Syntax],
    ) -> Typed {
        let (hints, mut setup) = (parameter_types(self.sources, function), Vec::new());
        let is_lent = matches!(hints.first(), Some(Ty::RefMut(_) | Ty::Unknown));
        let forgetting =
            receiver.as_ref().filter(|_| is_lent).map(|(place, _)| self.forget(*place));
        let args = self.arguments(args, hints.get(receiver.iter().len()..).unwrap_or_default());
        let mut operands: Vec<Typed> = receiver.map(|(_, it)| it).into_iter().chain(args).collect();
        if let Some(forgetting) = forgetting.filter(|it| !it.is_empty()) {
            operands = operands.into_iter().map(|it| self.keep(it, &mut setup)).collect();
            setup.extend(forgetting);
        }
        let syntax = function.syntax();
        let is_async =
            syntax.child("function_modifiers").is_some_and(|it| it.child("async").is_some());
        let declared = Ty::of(self.sources, function, "return_type").unwrap_or(Ty::UNIT);
        let ty = if is_async { Ty::Unknown } else { declared };
        let raises = matches!(ty, Ty::Result(..));
        let result = self.model(if raises { ty.payload().unwrap_or(&ty) } else { &ty });
        let mut call = Call { args: nodes(operands), result, ..Call::to(function.name.clone()) };
        let first = syntax.field("parameters").and_then(|it| it.children().first().copied());
        if first.is_some_and(|it| it.child("self").is_some()) && !call.args.is_empty() {
            call.receiver = Some(call.args.remove(0));
        }
        let (file, name) = (function.unit.file.path.clone(), function.at.to_string().into());
        call.reference = Some(Reference { file, name });
        let node = match self.built_by(span, &call, &ty) {
            Some(record) => Node::block(span, vec![Stmt::eval(Node::call(span, call))], record),
            None => Node::call(span, call),
        };
        Typed { raises, ..typed(node, ty) }.after(setup)
    }

    /// In a test, the struct that a call of `new` gives.
    fn built_by(&self, span: Span, call: &Call, result: &Ty) -> Option<Node> {
        let made = result.payload().unwrap_or(result);
        let (Ty::Named(item), true) = (made, self.is_test && &*call.name == "new") else {
            return None;
        };
        let Type::Record(mut record) = self.model(made) else { return None };
        if record.build == Build::Literal {
            record = self.modeller.by_constructor(item, "new", RecordType::clone(&record))?.into();
        }
        construct(span, &record, &call.args, &[])
            .filter(|_| record.build == Build::Constructor("new".into()))
    }
}
