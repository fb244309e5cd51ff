//! Fault injection: cases in which a call that the function depends on fails.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::*;
use crate::program::{Ending, Event, Part, Watch, change_nodes, trace, walk};
use crate::study::Study;

pub const FAULTS: (&str, &str) =
    ("faults", "a case in which a call that the function depends on fails");
const MAX_FAILURES: usize = 12;
/// Cases for one failure, each with another outcome.
const MAX_CASES: usize = 3;
const MAX_STEPS: usize = 200_000;

/// The function, and all that it calls but for what is mocked.
struct Without<'a>(&'a dyn Library, Option<Arc<Program>>);

impl Library for Without<'_> {
    fn function(&self, call: &Call) -> Option<Arc<Program>> {
        self.0.function(call).filter(|it| !self.1.as_ref().is_some_and(|mocked| mocked.is(it)))
    }

    fn meaning(&self, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
        self.0.meaning(caller, need, operands)
    }
}

/// A failure, and the function that it replaces if that is the project's.
pub type Injection = (Failure, Option<Arc<Program>>);

/// `usual_error` says how a callee fails if it may, given whether an error is handled there.
pub fn injections(
    study: &Study,
    function: &Program,
    usual_error: &dyn Fn(&Callee, bool) -> Option<Name>,
) -> Vec<Injection> {
    let calls = walk(&function.body).filter_map(|part| match part {
        Part::Node(node @ Node { kind: NodeKind::Call(call), .. }) => {
            Some((node.span, callee(study, function, node)?, call))
        }
        _ => None,
    });
    let failures = calls.sorted_by_key(|it| it.0).flat_map(|(span, callee, call)| {
        let handlers = handlers(function, span);
        let usual = usual_error(&callee, !handlers.is_empty());
        let named = handlers.iter().map(|it| it.errors.first().cloned()).pad_using(1, |_| None);
        let errors = usual
            .iter()
            .cartesian_product(named)
            .map(|(usual, named)| named.unwrap_or(usual.clone()));
        errors
            .map(|error| (Failure { callee: callee.clone(), error }, study.library.function(call)))
            .collect_vec()
    });
    failures
        .filter(|it| !it.1.as_ref().is_some_and(|it| it.is(function)))
        .unique_by(|it| it.0.clone())
        .collect()
}

/// A suite for each failure, from those of the `inputs` that get as far as the call.
pub fn suites(
    study: &Study,
    function: &Arc<Program>,
    injections: Vec<Injection>,
    inputs: &[Vec<Value>],
) -> Vec<Suite> {
    let suite = |(failure, mocked): (Failure, _)| {
        let cases = cases(study, function, &failure, &Without(study.library, mocked), inputs);
        let topic = format!("when {} fails", failure.callee.written);
        (!cases.is_empty()).then(|| Suite {
            function: function.clone(),
            topic,
            cases,
            failure: Some(failure),
            set_up: None,
        })
    };
    injections.into_iter().filter_map(suite).take(MAX_FAILURES).collect()
}

/// `None` for a callee that is no plain path, and for a method of a number, a text or a list.
fn callee(study: &Study, function: &Program, call: &Node) -> Option<Callee> {
    let written = call.span.of(&function.text).split(['(', '<']).next()?.trim();
    let is_path = written.chars().all(|it| it.is_alphanumeric() || "_$.:".contains(it));
    let NodeKind::Call(inner) = &call.kind else { return None };
    (is_path && (written.ends_with(&*inner.name) || inner.reference.is_some())).then_some(())?;
    let mut parts = written.split('.');
    let first = parts.next()?;
    let root = match function.params.iter().position(|it| *it.name == *first) {
        Some(at) => {
            let owners = parts.dropping_back(1);
            let ty = owners.fold(&study.subject.inputs[at].ty, |ty, name| match ty.present() {
                Type::Record(of) => of.field(name).map_or(&Type::Any, |it| &it.1.ty),
                _ => &Type::Any,
            });
            matches!(ty.present(), Type::Any | Type::Opaque | Type::Record(_))
                .then_some(Root::Parameter(at))?
        }
        None if function.locals.iter().any(|it| *it.name == *first) => Root::Local,
        None => Root::File,
    };
    Some(Callee { written: written.into(), root })
}

/// Those that the user wrote around a place.
fn handlers(function: &Program, place: Span) -> Vec<&Handler> {
    let around = walk(&function.body).flat_map(|part| match part {
        Part::Stmt(Stmt { kind: StmtKind::Try { body, handlers, .. }, .. })
            if walk(body).any(|it| matches!(it, Part::Node(node) if node.span == place)) =>
        {
            &handlers[..]
        }
        _ => &[],
    });
    let is_made_up = |it: &Handler| matches!(&it.body[..], [Stmt { kind: StmtKind::If { arms, .. }, .. }] if arms[0].implicit);
    around.filter(|it| !is_made_up(it)).collect()
}

fn cases(
    study: &Study,
    function: &Program,
    failure: &Failure,
    library: &dyn Library,
    inputs: &[Vec<Value>],
) -> Vec<Case> {
    // No statement of the user's is empty, so this place marks the failure.
    let (mut failing, mark) = (function.clone(), Span::at(function.span.start));
    put_handler_first(&mut failing.body, &failure.error);
    change_nodes(&mut failing.body, &mut |node| {
        let is_it = callee(study, function, node).as_ref() == Some(&failure.callee);
        let (NodeKind::Call(call), true) = (&node.kind, is_it) else { return false };
        let arguments =
            call.args.iter().chain(call.named.iter().map(|it| &it.1)).cloned().map(Stmt::eval);
        let steps = arguments.chain([Stmt::raise(mark, failure.error.clone(), Vec::new())]);
        *node = Node::block(node.span, steps.collect(), Node::constant(node.span, Value::Null));
        true
    });
    let case = |arguments: &Vec<Value>| {
        let arguments = &around_mock(arguments, &failure.callee);
        let run = trace(
            &failing,
            arguments,
            library,
            Watch { max_steps: MAX_STEPS, keeps_events: true, has_stand_ins: false },
        );
        run.events().contains(&Event::Statement(mark)).then_some(())?;
        let is_whole = arguments
            .iter()
            .enumerate()
            .all(|(at, it)| it.is_known() || failure.callee.root == Root::Parameter(at));
        let expected = match run.ending.clone() {
            _ if !run.is_exact() || !is_whole => Expected::Todo(Todo::NotModelled(None)),
            Ending::Returns(value) => Expected::Returns(value, Origin::CurrentBehaviour),
            Ending::FallsOff => {
                Expected::Returns(function.dialect.nothing.0.clone(), Origin::CurrentBehaviour)
            }
            Ending::Raises(error) if !error.is_empty() => {
                Expected::Raises(error, Origin::CurrentBehaviour)
            }
            Ending::Faults(fault) => Expected::Todo(Todo::Fails(fault)),
            _ => Expected::Todo(Todo::NotModelled(None)),
        };
        Some((run.last, Case { expected, ..Case::open(arguments.clone()) }))
    };
    let is_open = |it: &(Span, Case)| matches!(it.1.expected, Expected::Todo(_));
    let found =
        inputs.iter().filter_map(case).sorted_by_key(is_open).unique_by(|it| it.0).collect_vec();
    let count = found.iter().filter(|it| !is_open(it)).count().clamp(1, MAX_CASES);
    let named = |(at, (_, case)): (usize, (Span, Case))| {
        let number = if at == 0 { String::new() } else { format!(" ({})", at + 1) };
        Case {
            name: format!("{} when {failure}{number}", function.short_name()),
            covers: vec![failure.to_string()],
            ..case
        }
    };
    found.into_iter().take(count).enumerate().map(named).collect()
}

/// The arguments as a test with a mock has them. Nothing is known of the mock itself.
fn around_mock(arguments: &[Value], callee: &Callee) -> Vec<Value> {
    let mut arguments = arguments.to_vec();
    let Root::Parameter(at) = callee.root else { return arguments };
    let holder = callee.parts().1.split('.').next().unwrap_or_default();
    match &mut arguments[at] {
        Value::Record(of, fields) if of.build != Build::Impossible && !holder.is_empty() => {
            if let Some((field, _)) = of.field(holder).filter(|it| !fields[it.0].is_known()) {
                Arc::make_mut(fields)[field] = Value::Null;
            }
        }
        other => *other = Value::Unknown,
    }
    arguments
}

/// Moves the handler that names an error to the front. Whether the error derives from those of
/// earlier ones is not known, but if it did, that handler would be dead code.
fn put_handler_first(statements: &mut [Stmt], error: &Name) {
    for statement in statements {
        match &mut statement.kind {
            StmtKind::If { arms, otherwise } => {
                let bodies = arms
                    .iter_mut()
                    .map(|it| &mut it.body)
                    .chain(otherwise.iter_mut().map(|it| &mut it.1));
                bodies.for_each(|body| put_handler_first(body, error));
            }
            StmtKind::Loop { body, .. }
            | StmtKind::Each { body, .. }
            | StmtKind::Labeled(_, body) => {
                put_handler_first(body, error);
            }
            StmtKind::Try { body, handlers, .. } => {
                put_handler_first(body, error);
                let raises_more = walk(body)
                    .any(|it| matches!(it, Part::Stmt(Stmt { kind: StmtKind::Raise { .. }, .. })));
                let own = handlers
                    .iter()
                    .position(|it| it.errors.is_empty() || it.errors.contains(error));
                if let Some(own) = own.filter(|at| !raises_more && !handlers[*at].errors.is_empty())
                {
                    handlers[..=own].rotate_right(1);
                }
            }
            _ => {}
        }
    }
}
