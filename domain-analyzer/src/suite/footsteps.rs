//! The code that a call runs through, as text, so that two versions of a function can be compared.

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::*;
use crate::program::structure::{all_statements, decisions, iterated};
use crate::program::{Callees, Ending, Event, Part, Watch, trace, walk};

const MAX_STEPS: usize = 200_000;
const MAX_HELPERS: usize = 50;

pub struct Footsteps<'a> {
    function: &'a Program,
    callees: Callees<'a>,
    /// For each simple statement and each test: its text, its constants and what it calls.
    meanings: HashMap<Span, String>,
}

impl<'a> Footsteps<'a> {
    pub fn of(function: &'a Program, library: &'a dyn Library) -> Self {
        let is_simple = |it: &&Stmt| {
            use StmtKind::*;
            matches!(
                it.kind,
                Assign(..) | Eval(_) | Return(_) | Raise { .. } | Break(_) | Continue(_)
            )
        };
        let tests = decisions(function).into_iter().map(|it| it.span).chain(iterated(function));
        let units = all_statements(function)
            .filter(is_simple)
            .map(|it| it.span)
            .chain(tests)
            .unique()
            .collect_vec();
        let nested =
            all_statements(function).map(|it| it.span).chain(units.clone()).sorted().collect_vec();
        let mut meanings: HashMap<Span, String> =
            units.iter().map(|it| (*it, own_text(function, *it, &nested))).collect();
        for part in walk(&function.body) {
            let Part::Node(node) = part else { continue };
            let unit = || {
                units.iter().filter(|it| it.contains(node.span)).min_by_key(|it| it.range().len())
            };
            if let Some((more, unit)) =
                behind(node, function, library).and_then(|it| Some((it, unit()?)))
            {
                meanings.entry(*unit).or_default().push_str(&more);
            }
        }
        Self { function, callees: Callees::new(library), meanings }
    }

    /// All that the function rests on, without its layout and comments.
    pub fn whole(&self) -> Vec<String> {
        let shape = all_statements(self.function)
            .map(|it| format!("{:?}", std::mem::discriminant(&it.kind)));
        let depths = all_statements(self.function)
            .map(|it| walk(std::slice::from_ref(it)).count().to_string());
        let defaults = self
            .function
            .params
            .iter()
            .map(|it| format!("{} {:?}", it.name, it.default.as_ref().map(Value::to_string)));
        let caught = all_statements(self.function).filter_map(|it| match &it.kind {
            StmtKind::Try { handlers, .. } => {
                Some(handlers.iter().map(|it| it.errors.join(",")).join(";"))
            }
            _ => None,
        });
        let meanings = self.meanings.iter().sorted().map(|it| it.1.clone());
        itertools::chain!(defaults, shape, depths, caught, meanings).collect()
    }

    /// The steps of a call as far as they are sure, and whether that is to its end.
    pub fn along(&self, arguments: &[Value]) -> (Vec<&str>, bool) {
        let run = trace(
            self.function,
            arguments,
            &self.callees,
            Watch { max_steps: MAX_STEPS, keeps_events: true, has_stand_ins: false },
        );
        let steps = run.calls.iter().flatten().filter_map(|event| match event {
            Event::Statement(span) | Event::Decision(span, _) => self.meanings.get(span),
            _ => None,
        });
        (
            steps.map(String::as_str).collect(),
            !run.has_guessed && !matches!(run.ending, Ending::Stuck(_)),
        )
    }
}

/// Without white space, and without the statements and tests inside it.
fn own_text(function: &Program, span: Span, sorted: &[Span]) -> String {
    let (mut text, mut from) = (String::new(), span.start);
    let later = &sorted[sorted.partition_point(|it| it.start < span.start)..];
    for inner in later
        .iter()
        .take_while(|it| it.start < span.end)
        .filter(|it| **it != span && span.contains(**it))
    {
        text += Span::new(from, inner.start.max(from)).of(&function.text);
        from = from.max(inner.end);
    }
    (text + Span::new(from, span.end).of(&function.text)).split_whitespace().collect()
}

/// What a node means that its text may not show, with all the functions that it leads to.
fn behind(node: &Node, function: &Program, library: &dyn Library) -> Option<String> {
    let callee = |node: &Node| match &node.kind {
        NodeKind::Call(call) => library.function(call).filter(|it| !it.is(function)),
        _ => None,
    };
    let Some(first) = callee(node) else { return unwritten(node) };
    let (mut helpers, mut meaning, mut next) = (vec![first], String::new(), 0);
    while let Some(helper) = helpers.get(next).cloned() {
        next += 1;
        meaning.extend(helper.span.of(&helper.text).split_whitespace());
        for part in walk(&helper.body) {
            let Part::Node(node) = part else { continue };
            meaning.extend(unwritten(node));
            if helpers.len() < MAX_HELPERS {
                helpers.extend(callee(node).filter(|new| !helpers.iter().any(|it| it.is(new))));
            }
        }
    }
    Some(meaning)
}

/// A constant's value, a pattern, or the kind of arithmetic that the declared types ask for.
fn unwritten(node: &Node) -> Option<String> {
    use Op::*;
    match &node.kind {
        NodeKind::Const(value) => Some(value.plain().to_string()),
        NodeKind::Apply(op @ (Matches(_) | Wrap(_) | Fit(_) | Quotient(_) | FloatDiv), _) => {
            Some(format!("{op:?}"))
        }
        _ => None,
    }
}
