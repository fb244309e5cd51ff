//! A cause-effect graph as boxes and arrows: constraints, causes, the steps between, and effects.

use super::Scene;
use super::graph::{Graph, Head, Link, Node};
use crate::model::Span;
use crate::model::cause_effect::{TieKind, Vertex};
use crate::model::predicate::{Circuit, Gate};
use crate::study::in_words;

pub fn graph(scene: &Scene) -> Option<Graph> {
    let logic = &scene.study.subject.graph;
    logic.outcome.as_ref()?;
    let mut graph = Graph {
        title: "Causes and effects".into(),
        nodes: logic.vertices.iter().map(|it| node(scene, it)).collect(),
        links: Vec::new(),
        key: vec![('∧', "and"), ('∨', "or"), ('○', "not")],
    };
    for (at, vertex) in logic.vertices.iter().enumerate() {
        match &vertex.circuit {
            Some(Circuit::Join(_, parts)) => {
                parts.iter().for_each(|it| feed(&mut graph, it, at, vertex.span));
            }
            Some(circuit) => feed(&mut graph, circuit, at, vertex.span),
            None => {}
        }
        let mask =
            |by: &usize| Link { label: "masks".into(), ..dashed(*by, at, Head::Ring, vertex.span) };
        graph.links.extend(vertex.masked_by.iter().map(mask));
    }
    for tie in &logic.ties {
        let (label, tip) = match tie.kind {
            TieKind::Exclusive => ("exclusive", "At most one of these holds"),
            TieKind::Inclusive => ("inclusive", "At least one of these holds"),
            TieKind::OneOf => ("one of", "Exactly one of these holds"),
            TieKind::Requires => ("requires", "The cause without an arrow needs those with one"),
        };
        for (place, member) in tie.members.iter().enumerate() {
            let head =
                if tie.kind == TieKind::Requires && place > 0 { Head::Arrow } else { Head::None };
            graph.links.push(dashed(graph.nodes.len(), *member, head, tie.span));
        }
        let (label, tip, span) = (label.into(), tip.into(), Some(tie.span));
        graph.nodes.push(Node { label, tip, span, class: "invalid dashed" });
    }
    Some(graph).filter(Graph::can_be_drawn)
}

fn node(scene: &Scene, vertex: &Vertex) -> Node {
    let flaw = scene.flaws.iter().find(|it| it.finding.span == vertex.span);
    let name = format!("{}{}", vertex.name, if flaw.is_some() { " (never)" } else { "" });
    Node {
        label: match &vertex.circuit {
            Some(Circuit::Join(gate, _)) => format!("{} {name}", symbol(*gate)),
            _ => name,
        },
        tip: flaw.map_or_else(
            || crate::program::one_line(&in_words(&vertex.test)),
            |it| it.finding.message.clone(),
        ),
        span: Some(vertex.span),
        class: match flaw {
            Some(_) => "flaw",
            None if vertex.is_effect => "valid strong",
            None => "valid",
        },
    }
}

/// Links an operand to a node. A gate inside it gets a node without a name.
fn feed(graph: &mut Graph, operand: &Circuit, to: usize, span: Span) {
    let (operand, head) = match operand {
        Circuit::Not(inner) => (&**inner, Head::Ring),
        _ => (operand, Head::Arrow),
    };
    let from = match operand {
        Circuit::Condition(at) => *at,
        Circuit::Not(inner) => return feed(graph, inner, to, span),
        Circuit::Join(gate, parts) => {
            let (at, label) = (graph.nodes.len(), symbol(*gate).to_string());
            graph.nodes.push(Node { tip: label.clone(), label, span: Some(span), class: "valid" });
            parts.iter().for_each(|it| feed(graph, it, at, span));
            at
        }
    };
    graph.links.push(Link { class: "valid", ..dashed(from, to, head, span) });
}

fn dashed(from: usize, to: usize, head: Head, span: Span) -> Link {
    Link { from, to, label: String::new(), head, span: Some(span), class: "invalid dashed" }
}

fn symbol(gate: Gate) -> char {
    match gate {
        Gate::And => '∧',
        Gate::Or => '∨',
        Gate::Xor => '⊕',
    }
}
