//! What goes wrong in taking an event: two answers, none, an endless loop, a value out of its
//! range, or a sent event that nothing receives.

use super::{MAX_FINDINGS, witnessed};
use crate::machines::graph::{Graph, START};
use crate::machines::stepper::Fault;
use crate::model::machine::{Guard, Rigour};
use crate::model::{Code, Finding, Severity};

pub fn check(graph: &Graph) -> Vec<Finding> {
    let found = graph.faults.iter().filter_map(|(fault, attempt)| {
        let node = attempt.as_ref().map_or(START, |it| it.from);
        Some(witnessed(graph, finding(graph, *fault)?, node, attempt.as_ref()))
    });
    found.take(MAX_FINDINGS).collect()
}

fn finding(graph: &Graph, fault: Fault) -> Option<Finding> {
    let (machine, subject) = (graph.machine, &graph.study.subject);
    let own = |at: usize| Some(&machine.transitions[at]).filter(|it| !it.is_borrowed);
    let described = |at: usize| machine.describe(at, machine.transitions[at].source);
    Some(match fault {
        Fault::Overlap(first, second) => {
            let message =
                format!("`{}` and `{}` can both fire", described(first), described(second));
            let mut finding = Finding::new(Code::Overlap, own(second)?.span, message);
            let is_bare = !matches!(machine.transitions[first].guard, Guard::If(..));
            if machine.rigour == Rigour::Sketch && is_bare {
                finding.severity = Severity::Information;
            }
            finding.related(&subject.path, machine.transitions[first].span, "The other transition")
        }
        Fault::Gap(_) | Fault::Unreceived { .. } if subject.has_broken_parts() => return None,
        Fault::Gap(first) => {
            let transition = own(first)?;
            let (state, event) =
                (&machine.states[transition.source], &machine.events[transition.event?]);
            let message = format!("The guards on `{}` in `{}` leave a gap", event.name, state.id);
            Finding::new(Code::Gap, transition.span, message)
        }
        Fault::OutOfRange { transition, variable } => {
            let name = &subject.inputs[variable].name;
            let message = format!("`{}` takes `{name}` out of its range", described(transition));
            Finding::new(Code::Gap, own(transition)?.span, message)
        }
        Fault::Endless(transition) => {
            let message = format!(
                "`{}` fires again and again without an event from outside",
                described(transition)
            );
            let span = own(transition).map_or(subject.name_span, |it| it.span);
            Finding::new(Code::DeadEnd, span, message)
        }
        Fault::Unreceived { transition, event } => {
            let (event, system) = (&machine.events[event].name, &subject.name);
            let message = format!("`{event}` is sent when nothing in `{system}` can receive it");
            let span = transition.map_or(subject.name_span, |it| machine.transitions[it].span);
            Finding::new(Code::Unreceived, span, message)
        }
    })
}
