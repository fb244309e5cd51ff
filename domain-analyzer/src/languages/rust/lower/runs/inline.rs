//! Code that is lowered in place: closures, and functions whose types only a call settles.

use std::sync::Arc;

use itertools::Itertools;

use super::super::super::builders::answer;
use super::super::super::intrinsics::LISTED;
use super::super::super::names::{Item, Unit};
use super::super::super::outline::gated_children;
use super::super::super::types::Ty;
use super::super::macros::Reparsed;
use super::super::{Lowering, Sink, Typed, compare, native, nodes, null, truth, typed};
use super::homes::on_slots;
use super::{Context, Home};
use crate::languages::{Breakable, Syntax};
use crate::model::*;
use crate::program::{Part, walk_node};

const MAX_DEPTH: usize = 16;
/// Locals of one program, beyond which nothing more is lowered in place.
const MAX_LOCALS: usize = 6_000;

/// A closure or the path of a function, with all that it can see.
#[derive(Clone)]
pub struct Closure {
    span: Span,
    unit: Arc<Unit>,
    context: Context,
    visible: Vec<LocalId>,
}

/// The end of some code that is lowered in place.
pub struct Exit {
    label: Label,
    local: LocalId,
    /// The home of each value that it returns.
    homes: Vec<Option<Home>>,
}

impl Lowering<'_> {
    pub(in super::super) fn callable(&mut self, syntax: Syntax) -> Typed {
        let (span, mut setup) = (syntax.span(), Vec::new());
        self.scopes.enter_block();
        if syntax.child("move").is_some() {
            let mut captured = Vec::new();
            syntax.walk(|it| {
                captured.extend(
                    matches!(it.kind(), "identifier" | "self").then(|| self.root(it)).flatten(),
                );
                true
            });
            for local in captured.into_iter().unique() {
                let (name, value) =
                    (self.scopes.name_of(local).clone(), self.variable(span, local));
                let copy = self.declare(&name, Span::default(), Ty::Unknown, true);
                setup.push(self.initialise(copy, value, false));
                self.unseen.extend(
                    (syntax.parent().is_some_and(|it| it.kind() == "arguments")).then_some(copy),
                );
            }
        }
        let (unit, context, visible) =
            (self.unit.clone(), self.context.clone(), self.scopes.visible().clone());
        self.scopes.leave_block();
        self.closures.push(Closure { span, unit, context, visible });
        let number = self.closures.len() - 1;
        typed(token(span, number), Ty::Closure(number)).after(setup)
    }

    pub(super) fn call_closure(
        &mut self,
        span: Span,
        callee: Typed,
        args: Vec<Typed>,
        hint: &Ty,
    ) -> Option<Typed> {
        if let Ty::Callback(_, result) = callee.ty.bare() {
            let answer = Some(answer(result)).filter(Value::is_known)?;
            let setup =
                [callee.node.clone()].into_iter().chain(nodes(args)).map(Stmt::eval).collect();
            return Some(typed(Node::constant(span, answer), Ty::clone(result)).after(setup));
        }
        let &Ty::Closure(number) = callee.ty.bare() else { return None };
        let Closure { span: written, unit, context, visible } = self.closures.get(number)?.clone();
        let is_other = compare(span, callee.node, Cmp::Ne, token(span, number));
        let mut setup =
            vec![Stmt::implicit_if(is_other, vec![Stmt::eval(self.stuck(span, Ty::Unknown).node)])];
        let args = args.into_iter().map(|it| self.keep(it, &mut setup)).collect_vec();
        let (file, fragment) = (unit.file.clone(), context.fragment.clone());
        let syntax =
            fragment.as_ref().map_or(file.root(), |(code, _)| code.root()).covering(written);
        let value = self.elsewhere(span, unit, context, visible, |this| {
            let Some(parameters) = syntax.field("parameters") else {
                return this.call_path(written, syntax.text(), args, hint);
            };
            let patterns = parameters
                .tokens()
                .into_iter()
                .filter(|it| !"|,".contains(it.kind()) && !it.kind().ends_with("comment"));
            let patterns = patterns.collect_vec();
            (patterns.len() == args.len()).then_some(())?;
            let bindings = std::iter::zip(patterns, args)
                .flat_map(|(it, value)| this.bind_parameter(it, value))
                .collect();
            let result =
                syntax.field("return_type").map_or(Ty::Unknown, |it| this.read_type(it)).or(hint);
            Some(this.body(span, syntax.field("body")?, result).after(bindings))
        })?;
        Some(value.after(setup))
    }

    /// A function's path that was passed as a closure.
    fn call_path(&mut self, span: Span, path: &str, args: Vec<Typed>, hint: &Ty) -> Option<Typed> {
        let names = (0..args.len()).map(|at| format!("argument_{at}")).collect_vec();
        let declare = |(name, value): (&String, Typed)| {
            let local = self.declare(name, Span::default(), Ty::Unknown, false);
            self.initialise(local, value, false)
        };
        let setup = std::iter::zip(&names, args).map(declare).collect();
        let code = Arc::new(Reparsed::alone(&format!("{path}({})", names.join(", ")))?);
        self.enter_fragment(&code, span);
        Some(self.raw(code.expression()?, hint).after(setup))
    }

    /// The body of a function, with arguments that are already kept.
    pub(super) fn inline_function(
        &mut self,
        span: Span,
        function: &Item,
        args: Vec<Typed>,
        result: Ty,
    ) -> Option<Typed> {
        let (syntax, first_local) = (function.syntax(), self.variables.len());
        let is_standard = function.unit.is_prelude();
        let is_recursive = !is_standard && self.context.inlined.iter().any(|it| it == function);
        (!is_recursive && !syntax.has_error() && !syntax.is_too_deep()).then_some(())?;
        let inlined = [&self.context.inlined[..], std::slice::from_ref(function)].concat();
        let context =
            Context { bindings: function.bindings.clone(), inlined, ..Context::default() };
        let is_lazy = is_standard && function.attribute("lazy").is_some();
        let value = self.elsewhere(span, function.unit.clone(), context, Vec::new(), |this| {
            let parameters =
                gated_children(syntax.field("parameters")?).into_iter().map(|(it, _)| it);
            let bindings = parameters
                .zip(args)
                .flat_map(|(it, value)| this.bind_parameter(it, value))
                .collect();
            Some(this.body(span, syntax.field("body")?, result).after(bindings))
        })?;
        if is_lazy { self.without_effects(value, first_local) } else { Some(value) }
    }

    /// An adaptor goes through all its items at once, which must not show.
    fn without_effects(&mut self, value: Typed, first_local: LocalId) -> Option<Typed> {
        let changes = |part: Part| matches!(part, Part::Stmt(Stmt { kind: StmtKind::Assign(target, _), .. }) if target.local < first_local && !self.unseen.contains(&target.local));
        (!walk_node(&value.node).any(changes)).then_some(())?;
        let (span, local) = (value.node.span, self.temporary(value.ty.clone()));
        let handlers = vec![Handler {
            errors: Vec::new(),
            body: vec![Stmt::eval(self.stuck(span, Ty::Unknown).node)],
        }];
        let lock =
            |is_locked| Stmt::eval(on_slots(span, Call::LOCK_SLOTS, vec![truth(span, is_locked)]));
        let body = vec![lock(true), Stmt::assign(span, local, value.node), lock(false)];
        let attempt = StmtKind::Try { body, handlers, otherwise: Vec::new(), finally: Vec::new() };
        Some(self.local(span, local).after(vec![Stmt::new(span, attempt)]))
    }

    fn elsewhere(
        &mut self,
        span: Span,
        unit: Arc<Unit>,
        context: Context,
        visible: Vec<LocalId>,
        lower: impl FnOnce(&mut Self) -> Option<Typed>,
    ) -> Option<Typed> {
        (self.context.depth < MAX_DEPTH && self.variables.len() < MAX_LOCALS).then_some(())?;
        let context =
            Context { salt: self.salt_for(span), depth: self.context.depth + 1, ..context };
        let outer = (
            std::mem::replace(&mut self.unit, unit),
            std::mem::replace(&mut self.context, context),
            std::mem::replace(self.scopes.visible(), visible),
            self.result.clone(),
        );
        let value = lower(self);
        (self.unit, self.context, *self.scopes.visible(), self.result) = outer;
        value
    }

    fn bind_parameter(&mut self, parameter: Syntax, mut value: Typed) -> Vec<Stmt> {
        let is_declared = matches!(parameter.kind(), "parameter" | "self_parameter");
        let pattern = is_declared
            .then(|| parameter.field("pattern").or(parameter.child("self")))
            .flatten()
            .unwrap_or(parameter);
        let is_mutable =
            parameter.child("mutable_specifier").is_some() && parameter.child("&").is_none();
        if let Some(declared) = parameter.field("type").filter(|_| is_declared) {
            value.ty = value.ty.or(&self.read_type(declared));
        }
        if !matches!(pattern.kind(), "identifier" | "self") {
            return self.bind(pattern, value);
        }
        let local = self.declare(pattern.text(), pattern.span(), Ty::Unknown, is_mutable);
        vec![self.initialise(local, value, is_mutable)]
    }

    /// What it returns is its value, and an `Err` is raised as by a call.
    fn body(&mut self, span: Span, body: Syntax, result: Ty) -> Typed {
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        self.scopes.leave_breakable();
        let local = self.temporary(Ty::Unknown);
        (self.context.exit, self.result) = (Some(self.exits.len()), result);
        self.exits.push(Exit { label, local, homes: Vec::new() });
        let block = StmtKind::Labeled(label, self.deliver(body, Sink::Return));
        let mut statements = vec![Stmt::assign(span, local, null(span)), Stmt::new(span, block)];
        let mut homes = self.exits.pop().map(|it| it.homes).unwrap_or_default();
        let home = if homes.len() == 1 { homes.pop().flatten() } else { None };
        statements.extend(homes.into_iter().flatten().map(|it| it.forget(span)));
        let ty = self.result.clone();
        let raises = matches!(ty, Ty::Result(..));
        Typed { raises, home, ..typed(Node::local(span, local), ty) }.after(statements)
    }

    /// `return value`
    pub(in super::super) fn leave(&mut self, value: Typed) -> Vec<Stmt> {
        let span = value.node.span;
        self.result = self.result.or(&value.ty);
        let value = match self.result.clone() {
            Ty::Result(..) => self.raising(value),
            Ty::List(..)
                if self.context.exit.is_none() && self.item.gathered(self.sources).is_some() =>
            {
                let items = self.released(value);
                let items = self.iterated(items);
                typed(native(span, &LISTED, items.node), Ty::Unknown)
            }
            ty => {
                let value = self.held(value);
                self.coerced(value, &ty)
            }
        };
        let is_borrowed = value.ty.is_loan() && self.result.is_loan();
        let Some(at) = self.context.exit else {
            return vec![Stmt::new(span, StmtKind::Return(Some(self.released(value).node)))];
        };
        let value = if is_borrowed { value } else { self.released(value) };
        let Exit { label, local, homes } = &mut self.exits[at];
        homes.push(value.home);
        vec![Stmt::assign(span, *local, value.node), Stmt::new(span, StmtKind::Break(*label))]
    }
}

/// The value of a closure, by which a call checks that it is the one that was lowered.
fn token(span: Span, number: usize) -> Node {
    let of = RecordType::named(format!("closure {number}").into(), None);
    Node::constant(span, Value::Record(of.into(), Arc::default()))
}
