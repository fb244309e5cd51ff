//! Whole functions and constants.

use std::sync::Arc;

use super::super::DIALECT;
use super::super::builders::written_as;
use super::super::names::{Item, Place};
use super::super::outline::{Kind, attribute_name, gated_children};
use super::super::stand_ins::default_of;
use super::super::types::{Storage, Ty};
use super::macros::Reparsed;
use super::{Lowering, Sink, Typed, typed};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::model::*;
use crate::program::{Ending, observe, observe_closely};

/// Attributes that leave a function as it is written.
const INERT: &str = "allow cfg cfg_attr cold deny deprecated doc expect export_name forbid inline \
    instrument must_use no_mangle rustfmt::skip tracing::instrument track_caller unsafe warn";

pub fn function(sources: &Sources, item: &Item) -> Option<Program> {
    lower(sources, item, true)
}

/// A `new`, for working out how its struct is built.
pub fn constructor(sources: &Sources, item: &Item) -> Option<Program> {
    lower(sources, item, false)
}

/// The value of a constant expression, as a run has it.
pub fn value_of(
    sources: &Sources,
    place: &Place,
    known: &[(Name, Ty)],
    code: &str,
    hint: &Ty,
) -> Option<Value> {
    let outline = &place.unit.outline;
    let owner = outline.around(place.scope).find_map(|it| outline.scopes[it].owner);
    let evaluate = || {
        let item = place.unit.item(owner.unwrap_or(0)).reread(sources)?.bound(known.to_vec());
        let (mut lowering, code) =
            (Lowering::new(sources, &item, false), Arc::new(Reparsed::alone(code)?));
        lowering.enter_fragment(&code, item.unit.outline.scopes.get(place.scope)?.span);
        let node = lowering.expression(code.expression()?, hint).node;
        Some(lowering.computed(&item, node)).filter(Value::is_known)
    };
    let types = Ty::Tuple(known.iter().map(|it| &it.1).chain([hint]).cloned().collect());
    let key = format!("{code} {} {}", place.scope, types.key());
    Option::clone(&*sources.memo(&place.unit.file.path, &key, evaluate)?)
}

/// For runs: the program of a function, of a constant, or of the default of a struct.
pub fn recipe(sources: &Sources, item: &Item) -> Option<Arc<Program>> {
    let read = || {
        let item = &item.reread(sources)?;
        if item.kind == Kind::Function {
            return lower(sources, item, false).map(Arc::new);
        }
        let mut lowering = Lowering::new(sources, item, false);
        let value = match item.kind {
            Kind::Constant => lowering.constant(item.span, item),
            _ => lowering.default(item.span, &Ty::Named(item.clone()), 0),
        };
        Some(Arc::new(lowering.returning(item, value.node)))
    };
    let key = format!("recipe {}", Ty::Named(item.clone()).key());
    Option::clone(&*sources.memo(&item.unit.file.path, &key, read)?)
}

fn lower(sources: &Sources, item: &Item, uses_constructors: bool) -> Option<Program> {
    if item.syntax().has_error() || item.syntax().is_too_deep() {
        return None;
    }
    let mut first = Lowering::new(sources, item, uses_constructors);
    let program = first.function(item)?;
    if first.inferred.is_empty() {
        return Some(program);
    }
    Lowering { inferred: first.inferred, ..Lowering::new(sources, item, uses_constructors) }
        .function(item)
}

fn parameters(function: &Item) -> Vec<(Syntax<'_>, bool)> {
    function.syntax().field("parameters").map(gated_children).unwrap_or_default()
}

/// The receiver's comes first.
pub fn parameter_types(sources: &Sources, function: &Item) -> Vec<Ty> {
    let of = |(parameter, _): (Syntax, bool)| {
        if let Some(declared) = parameter.field("type") {
            return Ty::within(sources, function, declared);
        }
        let owner = function
            .binding("Self")
            .cloned()
            .or_else(|| Ty::of(sources, &function.owner()?, "type"));
        let own = owner.unwrap_or(Ty::Unknown);
        match (parameter.child("&"), parameter.child("mutable_specifier")) {
            (None, _) => own,
            (_, None) => Ty::Ref(own.into()),
            _ => Ty::RefMut(own.into()),
        }
    };
    parameters(function).into_iter().map(of).collect()
}

impl Lowering<'_> {
    fn function(&mut self, item: &Item) -> Option<Program> {
        let syntax = item.syntax();
        let result = match self.is_for_runs() {
            true => item.gathered(self.sources).or_else(|| item.given_type(self.sources)),
            false => Ty::of(self.sources, item, "return_type"),
        };
        self.result = result.unwrap_or(Ty::UNIT);
        let (mut params, mut body) = self.parameters(item);
        let sink = if self.result == Ty::UNIT { Sink::Discard } else { Sink::Return };
        if item.has_stand_ins && self.is_for_runs() && item.format_spec().is_some() {
            // What it writes stands for its result.
            let plain = Item { has_stand_ins: false, ..item.clone() };
            let text = self.written_by(item.span, vec![plain], self.local(item.span, 0))?;
            params.get_mut(1)?.ty = written_as("Formatter", Vec::new());
            body.push(Stmt::new(item.span, StmtKind::Return(Some(text))));
        } else {
            body.extend(self.deliver(syntax.field("body")?, sink));
        }
        if item.attribute("ignore").is_some() {
            body = vec![Stmt::new(item.span, StmtKind::Skipped(body))];
        }
        let locals = self.take_locals();
        let is_associated = item.owner().is_some_and(|it| it.kind != Kind::Module);
        let kind = match params.first() {
            Some(first) if &*first.name == "self" => FunctionKind::Method,
            _ if is_associated => FunctionKind::Static,
            _ => FunctionKind::Free,
        };
        Some(Program {
            path: self.unit.file.path.clone(),
            text: self.unit.file.text.clone(),
            name: self.unit.outline.site(item.at).name,
            span: item.span,
            name_span: item.name_span,
            kind,
            params,
            locals,
            body,
            result: match &self.result {
                Ty::Result(value, _) => self.model(value),
                other => self.model(other),
            },
            result_spelled: syntax.field("return_type").map(|it| it.text().into()),
            promises_value: sink == Sink::Return,
            is_async: has_modifier(item, "async"),
            obstacle: item
                .has_stand_ins
                .then(|| obstacle(self.sources, item))
                .flatten()
                .map(String::from),
            is_generator: false,
            sealed: Default::default(),
            wrapped: !item.is_test && !is_plain(item),
            dialect: &DIALECT,
        })
    }

    /// With the statements that take apart those that are patterns.
    fn parameters(&mut self, item: &Item) -> (Vec<Param>, Vec<Stmt>) {
        let (mut params, mut patterns, mut moved) = (Vec::new(), Vec::new(), Vec::new());
        let types = parameter_types(self.sources, item);
        for ((parameter, _), ty) in std::iter::zip(parameters(item), types) {
            let pattern =
                parameter.field("pattern").or(parameter.child("self")).unwrap_or(parameter);
            let (name, span) = (pattern.text(), pattern.span());
            // Only a test has to build what a program for runs takes.
            let is_built =
                !self.is_for_runs() || item.has_stand_ins && self.modeller.uses_constructors;
            let mut param =
                Param::new(name, span, if is_built { self.modeller.ty(&ty) } else { Type::Any });
            let default = parameter.field("type").filter(|_| *ty.bare() == Ty::Unknown);
            param.ty = default
                .and_then(|it| default_of(self.sources, &item.inside(), it))
                .unwrap_or(param.ty);
            param.spelled = parameter.field("type").map(|it| it.text().into());
            if let Ty::List(Storage::Array(Some(count)), _) = ty.bare() {
                let length = Expr::apply(Op::Len(crate::model::Unit::Bytes), vec![Expr::item(0)]);
                param.allowed = Some(length.compare_to(Cmp::Eq, Value::int(*count as i64)));
                param.default = self.modeller.full_array(&ty, &param.ty);
            }
            let is_mutable = parameter.child("mutable_specifier").is_some();
            let local = self.declare(name, span, ty, is_mutable);
            if !matches!(pattern.kind(), "identifier" | "self") {
                patterns.push((pattern, local));
            } else if self.is_for_runs()
                && is_mutable
                && parameter.child("&").is_none()
                && self.variables[local].ty.is_loan()
            {
                // It may come to point elsewhere, so it does not show what the caller is left with.
                moved.push((pattern, local));
            }
            params.push(param);
        }
        let mut setup = Vec::new();
        for (name, local) in moved {
            let (value, own) = (
                self.variable(name.span(), local),
                self.declare(name.text(), Span::default(), Ty::Unknown, true),
            );
            setup.push(self.initialise(own, value, true));
        }
        for (pattern, local) in patterns {
            let value = if self.is_for_runs() {
                self.variable(pattern.span(), local)
            } else {
                self.local(pattern.span(), local)
            };
            setup.extend(self.bind(pattern, value));
        }
        (params, setup)
    }

    fn returning(&mut self, item: &Item, node: Node) -> Program {
        let site = self.unit.outline.site(item.at);
        self.plain_program(&site, vec![Stmt::new(item.span, StmtKind::Return(Some(node)))])
    }

    /// The value of a constant's definition, which may call a `const fn`.
    fn computed(&mut self, item: &Item, node: Node) -> Value {
        if let Some(value) = node.value() {
            return value.clone();
        }
        let partial = node.partial_value();
        let program = self.returning(item, node);
        let run = if self.is_for_runs() { observe_closely } else { observe };
        match run(&program, &[], self.sources).ending {
            Ending::Returns(value) => value,
            _ => partial,
        }
    }

    /// A `const` or a `static`.
    pub(super) fn constant(&self, span: Span, item: &Item) -> Typed {
        let (sources, path) = (self.sources, &item.unit.file.path);
        let ty = Ty::of(sources, item, "type").unwrap_or(Ty::Unknown);
        let key = match item.bindings {
            Some(_) => Ty::Named(item.clone()).key(),
            None => format!("constant {}", item.at),
        };
        let evaluate = || {
            let item = &Item { has_stand_ins: false, ..item.reread(sources)? };
            let syntax = item.syntax();
            let is_fixed = syntax.child("mutable_specifier").is_none()
                && (item.attribute("cfg").is_none() || item.bindings.is_some())
                && !syntax.has_error()
                && !syntax.is_too_deep();
            let definition = syntax.field("value").filter(|_| is_fixed)?;
            let mut lowering = Lowering::new(sources, item, false);
            let Typed { node, rows, .. } = lowering.expression(definition, &ty);
            Some((lowering.computed(item, node), rows)).filter(|(it, _)| *it != Value::Unknown)
        };
        match sources.memo(path, &key, evaluate).as_deref() {
            Some(Some((value, rows))) => {
                let rows = if *path == self.unit.file.path { rows.clone() } else { Vec::new() };
                Typed { rows, ..typed(Node::constant(span, value.clone()), ty) }
            }
            _ if item.syntax().child("mutable_specifier").is_some() => self.any(span, ty),
            _ => self.outside(span, ty),
        }
    }
}

/// Whether its attributes leave it as it is written.
pub fn is_plain(function: &Item) -> bool {
    let is_inert = |it: &Name| INERT.split_whitespace().any(|name| name == attribute_name(it));
    function.unit.is_prelude() || function.attributes.iter().all(is_inert)
}

pub fn has_modifier(function: &Item, word: &str) -> bool {
    function.syntax().child("function_modifiers").is_some_and(|it| it.child(word).is_some())
}

fn obstacle(sources: &Sources, function: &Item) -> Option<&'static str> {
    let owners = || function.unit.outline.owners(function.scope);
    let is_open = |((it, _), ty): ((Syntax, bool), Ty)| {
        crate::languages::has_word(it.text(), "impl")
            && !ty.is_scalar()
            && !ty.is_text()
            && *ty.item() != Ty::U8
    };
    let is_open_block = |block: Item| {
        let is_named =
            matches!(Ty::of(sources, &block, "type"), Some(Ty::Named(it)) if it.has_stand_ins);
        let stand_ins = block.stand_ins(&function.inside());
        block.is_generic()
            && !(is_named && stand_ins.is_some() && stand_ins == block.stand_ins(&block.inside()))
    };
    let has_no_instance = || function.instance(sources).is_none();
    let obstacles = [
        (owners().any(|it| it.kind == Kind::Function), "it is inside a function"),
        (owners().any(|it| it.kind == Kind::Trait) && has_no_instance(), "it belongs to a trait"),
        (has_modifier(function, "unsafe"), "it is unsafe"),
        (has_modifier(function, "async"), "it needs an async runtime"),
        (parameters(function).iter().any(|(_, is_gated)| *is_gated), "its parameters vary"),
        (
            (function.turbofish().is_none()
                || function.owner().is_some_and(is_open_block)
                || (function.takes_impl()
                    && std::iter::zip(parameters(function), parameter_types(sources, function))
                        .any(is_open)))
                && has_no_instance(),
            "no plain type meets its generic bounds",
        ),
    ];
    obstacles.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason)
}
