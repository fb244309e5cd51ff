//! A state machine as boxes and arrows, with what its tests and recordings leave out.

use itertools::Itertools;

use super::graph::{Graph, Head, Link, Node};
use super::{Picture, Pictures};
use crate::machines::Coverage;
use crate::model::machine::{EventSource, Machine, ROOT};
use crate::model::{Finding, Severity, Span};

impl Pictures {
    /// None for a machine that is too large to be read as a drawing.
    pub(crate) fn of_machine(
        machine: &Machine,
        findings: &[Finding],
        coverage: Option<&Coverage>,
    ) -> Self {
        let flaw = |span: Span| {
            findings.iter().find(|it| it.span == span && it.severity <= Severity::Warning)
        };
        let is_drawn = |it: &usize| machine.is_within(*it, ROOT);
        let states = (0..machine.states.len()).filter(is_drawn).collect_vec();
        let place = |state: usize| states.partition_point(|it| *it < state);
        let node = |&at: &usize| {
            let state = &machine.states[at];
            let flaw = flaw(state.span).filter(|_| at != ROOT);
            let class =
                match (flaw, coverage.is_none_or(|it| it.states_met.contains(&at)), state.is_final)
                {
                    (Some(_), ..) => "flaw",
                    (_, true, false) => "valid",
                    (_, true, true) => "valid strong",
                    (_, false, false) => "invalid dashed",
                    (_, false, true) => "invalid dashed strong",
                };
            let label = if at == ROOT { "●".into() } else { state.id.to_string() };
            let tip = flaw.map_or_else(
                || machine.ids(&machine.outwards(at).collect_vec()).replace(", ", " in "),
                |it| it.message.clone(),
            );
            Node { label, tip, span: Some(state.span), class }
        };
        let mut links = Vec::new();
        for &at in &states {
            let starts = machine.starts(at).into_iter().filter(is_drawn);
            let label = if at == ROOT { "" } else { "●" };
            links.extend(starts.map(|it| Link {
                from: place(at),
                to: place(it),
                label: label.into(),
                head: Head::Arrow,
                span: None,
                class: "invalid",
            }));
        }
        let arrows = machine.transitions.iter().enumerate().filter(|(_, it)| it.goes()).flat_map(
            |(at, it)| {
                let class = match flaw(it.span) {
                    Some(_) => "flaw",
                    None if coverage.is_none_or(|it| it.transitions_met.contains(&at)) => "valid",
                    None => "invalid dashed",
                };
                let targets = if it.targets().is_empty() {
                    std::slice::from_ref(&it.source)
                } else {
                    it.targets()
                };
                let drawn = targets.iter().filter(move |to| is_drawn(to) && is_drawn(&it.source));
                drawn.map(move |to| ((it.source, *to, class), it))
            },
        );
        // Transitions between the same states share an arrow, if they look the same.
        for ((from, to, class), shared) in
            arrows.into_group_map().into_iter().sorted_by_key(|it| it.0)
        {
            let mut labels = shared.iter().map(|it| {
                let event = it.event.map(|it| &machine.events[it]);
                let event = event
                    .filter(|it| it.source != EventSource::Unnamed || it.name.starts_with('['));
                format!("{}{}", event.map_or("", |it| &it.name), it.guard.clause())
                    .trim()
                    .to_owned()
            });
            links.push(Link {
                from: place(from),
                to: place(to),
                label: labels.join(", "),
                head: Head::Arrow,
                span: Some(shared[0].span),
                class,
            });
        }
        let mut key = vec![('●', "where it starts"), ('▣', "final")];
        key.extend(coverage.map(|_| ('┄', "not covered")));
        let graph = Graph {
            title: coverage.map_or("States and transitions".into(), Coverage::to_string),
            nodes: states.iter().map(node).collect(),
            links,
            key,
        };
        Self(Vec::from_iter(graph.can_be_drawn().then_some(Picture::Graph(graph))))
    }
}
