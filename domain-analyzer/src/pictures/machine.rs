//! A state machine as boxes and arrows, with what its tests and recordings leave out.

use itertools::Itertools;

use super::graph::{Graph, Head, Link, Node};
use super::{Picture, Pictures};
use crate::machines::Coverage;
use crate::model::machine::{EventSource, Machine, ROOT, Transition};
use crate::model::{Finding, Severity, Span};

impl Pictures {
    /// None for a machine that is too large to be read as a drawing.
    pub(crate) fn of_machine(
        machine: &Machine,
        findings: &[Finding],
        coverage: Option<&Coverage>,
    ) -> Self {
        let states = (0..machine.states.len()).filter(|it| machine.is_within(*it, ROOT)).collect();
        let drawing = Drawing { machine, findings, coverage, states };
        let mut key = vec![('●', "where it starts"), ('▣', "final")];
        key.extend(coverage.map(|_| ('┄', "not covered")));
        let graph = Graph {
            title: coverage.map_or("States and transitions".into(), Coverage::to_string),
            nodes: drawing.states.iter().map(|it| drawing.node(*it)).collect(),
            links: drawing.starts().chain(drawing.arrows()).collect(),
            key,
        };
        Self(Vec::from_iter(graph.can_be_drawn().then_some(Picture::Graph(graph))))
    }
}

struct Drawing<'a> {
    machine: &'a Machine,
    findings: &'a [Finding],
    coverage: Option<&'a Coverage>,
    /// Those that are drawn, in order.
    states: Vec<usize>,
}

impl Drawing<'_> {
    fn flaw(&self, span: Span) -> Option<&Finding> {
        self.findings.iter().find(|it| it.span == span && it.severity <= Severity::Warning)
    }

    /// Among the nodes.
    fn place(&self, state: usize) -> Option<usize> {
        self.states.binary_search(&state).ok()
    }

    fn node(&self, at: usize) -> Node {
        let (machine, state) = (self.machine, &self.machine.states[at]);
        let flaw = self.flaw(state.span).filter(|_| at != ROOT);
        let is_met = self.coverage.is_none_or(|it| it.states_met.contains(&at));
        let class = match (flaw, is_met, state.is_final) {
            (Some(_), ..) => "flaw",
            (_, true, false) => "valid",
            (_, true, true) => "valid strong",
            (_, false, false) => "invalid dashed",
            (_, false, true) => "invalid dashed strong",
        };
        let label = if at == ROOT { "●".into() } else { state.id.to_string() };
        let path = || machine.ids(&machine.outwards(at).collect_vec()).replace(", ", " in ");
        let tip = flaw.map_or_else(path, |it| it.message.clone());
        Node { label, tip, span: Some(state.span), class }
    }

    /// From each state to those that it starts in.
    fn starts(&self) -> impl Iterator<Item = Link> {
        self.states.iter().enumerate().flat_map(move |(from, &at)| {
            let label = if at == ROOT { "" } else { "●" };
            let starts = self.machine.starts(at).into_iter().filter_map(move |it| self.place(it));
            starts.map(move |to| Link {
                from,
                to,
                label: label.into(),
                head: Head::Arrow,
                span: None,
                class: "invalid",
            })
        })
    }

    /// Transitions between the same states share an arrow, if they look the same.
    fn arrows(&self) -> impl Iterator<Item = Link> {
        let transitions = self.machine.transitions.iter().enumerate().filter(|(_, it)| it.goes());
        let arrows = transitions.flat_map(|(at, it)| {
            let class = match self.flaw(it.span) {
                Some(_) => "flaw",
                None if self.coverage.is_none_or(|it| it.transitions_met.contains(&at)) => "valid",
                None => "invalid dashed",
            };
            let targets = if it.targets().is_empty() {
                std::slice::from_ref(&it.source)
            } else {
                it.targets()
            };
            targets
                .iter()
                .filter_map(move |to| Some(((self.place(it.source)?, self.place(*to)?, class), it)))
        });
        let arrows = arrows.into_group_map().into_iter().sorted_by_key(|it| it.0);
        arrows.map(|((from, to, class), shared)| {
            let label = shared.iter().map(|it| self.label(it)).join(", ");
            Link { from, to, label, head: Head::Arrow, span: Some(shared[0].span), class }
        })
    }

    fn label(&self, transition: &Transition) -> String {
        let event = transition.event.map(|it| &self.machine.events[it]);
        let event =
            event.filter(|it| it.source != EventSource::Unnamed || it.name.starts_with('['));
        format!("{}{}", event.map_or("", |it| &it.name), transition.guard.clause())
            .trim()
            .to_owned()
    }
}
