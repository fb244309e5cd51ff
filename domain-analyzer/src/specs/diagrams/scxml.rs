//! The W3C's State Chart XML.

use itertools::Itertools;
use roxmltree::Node;

use super::MAX_DEPTH;
use super::diagram::{Arrow, Deed, Diagram, Hook, Trigger};
use crate::model::machine::{Choice, ROOT, StateKind};
use crate::model::{FilePath, Name, Span};
use crate::specs::{Format, Reading, Vicinity, xml};

pub struct Scxml;

impl Format for Scxml {
    fn name(&self) -> &'static str {
        "scxml"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["scxml"]
    }

    fn sought_in(&self) -> Vicinity {
        Vicinity::Nowhere
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut reading = Reading::default();
        let document = match xml::parse(text) {
            Ok(document) => document,
            Err(finding) => return Reading { findings: vec![*finding], ..reading },
        };
        let root = document.root_element();
        let name = root.attribute("name").unwrap_or_default();
        let mut diagram =
            Diagram::new(path, name, Span::new(0, text.len()), tag(root), Choice::First);
        diagram.owns_its_data = true;
        let named = root
            .descendants()
            .filter_map(|it| it.attribute("event"))
            .flat_map(str::split_whitespace);
        let events = named.map(|it| it.trim_end_matches(".*")).sorted().dedup().collect();
        let mut reader = Reader { diagram, events, states: Vec::new() };
        if root.tag_name().name() == "scxml" {
            reader.add_states(root, ROOT, 0);
            std::mem::take(&mut reader.states)
                .into_iter()
                .for_each(|(node, state)| reader.fill(node, state));
        } else {
            reader.diagram.refuse(tag(root), "Expected `<scxml>`");
        }
        reader.diagram.finish(text, &mut reading);
        reading
    }
}

/// The name in an element's opening tag.
fn tag(node: Node) -> Span {
    let rest = &node.document().input_text()[node.range()];
    let start = node.range().start;
    Span::new(
        start,
        start + rest.find(|it: char| it.is_whitespace() || "/>".contains(it)).unwrap_or(0),
    )
}

fn is_state(node: &Node) -> bool {
    ["state", "parallel", "final", "history"].contains(&node.tag_name().name())
}

struct Reader<'a> {
    diagram: Diagram,
    /// Every event that the chart names, in order. `*` stands for any other.
    events: Vec<&'a str>,
    states: Vec<(Node<'a, 'a>, usize)>,
}

impl<'a> Reader<'a> {
    fn add_states(&mut self, node: Node<'a, 'a>, state: usize, depth: usize) {
        self.states.push((node, state));
        for child in node.children().filter(is_state) {
            let unnamed = format!("state {}", self.states.len());
            let id = child.attribute("id").unwrap_or(&unnamed);
            let span = child.attribute_node("id").map_or(tag(child), |it| it.range_value().into());
            if self.diagram.ids.contains_key(id) {
                self.diagram.refuse(span, format!("There is already a state called `{id}`"));
                continue;
            } else if depth == MAX_DEPTH {
                return self.diagram.refuse(span, format!("States nest at most {MAX_DEPTH} deep"));
            }
            let inner = self.diagram.state(id, span, state);
            let added = &mut self.diagram.machine.states[inner];
            match child.tag_name().name() {
                "parallel" => added.kind = StateKind::Parallel,
                "history" => {
                    added.kind =
                        StateKind::History { is_deep: child.attribute("type") == Some("deep") }
                }
                name => added.is_final = name == "final",
            }
            self.add_states(child, inner, depth + 1);
        }
    }

    fn fill(&mut self, node: Node, state: usize) {
        let attribute = if node.has_attribute("initialstate") { "initialstate" } else { "initial" };
        self.diagram.machine.states[state].initial = self.targets(node, attribute);
        for child in node.children().filter(|it| it.is_element() && !is_state(it)) {
            match child.tag_name().name() {
                "transition" if self.diagram.machine.states[state].is_history() => {
                    self.start(child, state)
                }
                "transition" => self.transition(child, state),
                "initial" => {
                    child.children().filter(Node::is_element).for_each(|it| self.start(it, state))
                }
                when @ ("onentry" | "onexit") => {
                    let hooks = self.deeds(child).into_iter().map(|deed| Hook {
                        state,
                        is_entry: when == "onentry",
                        deed,
                    });
                    self.diagram.hooks.extend(hooks);
                }
                "datamodel" => {
                    let data = child
                        .children()
                        .filter_map(|it| Some(Deed::Declaration(assignment(it, "id")?, tag(it))));
                    self.diagram.hooks.extend(data.map(|deed| Hook {
                        state: ROOT,
                        is_entry: true,
                        deed,
                    }));
                }
                _ => self.pass_over(child),
            }
        }
    }

    fn start(&mut self, transition: Node, state: usize) {
        self.diagram.machine.states[state].initial = self.targets(transition, "target");
        let deeds = self.deeds(transition);
        self.diagram.hooks.extend(deeds.into_iter().map(|deed| Hook {
            state,
            is_entry: true,
            deed,
        }));
    }

    fn targets(&mut self, node: Node, attribute: &str) -> Vec<usize> {
        let Some(attribute) = node.attribute_node(attribute) else { return Vec::new() };
        let target = |id: &str| {
            self.diagram.ids.get(id).copied().or_else(|| {
                self.diagram
                    .refuse(attribute.range_value().into(), format!("There is no state `{id}`"));
                None
            })
        };
        attribute.value().split_whitespace().filter_map(target).collect()
    }

    fn transition(&mut self, node: Node, source: usize) {
        let end = node.attributes().next_back().map_or(tag(node), |it| it.range().into());
        let mut arrow =
            Arrow::new(tag(node).to(end), source, self.targets(node, "target"), Trigger::Automatic);
        arrow.guards.extend(node.attribute("cond").map(|it| it.split_whitespace().join(" ")));
        arrow.deeds = self.deeds(node);
        if node.attribute("type") == Some("internal") && !arrow.targets.is_empty() {
            self.diagram.unsupported(
                arrow.span,
                "An internal transition to a state is read as an external one",
            );
        }
        let own_end = format!("done.state.{}", self.diagram.machine.states[source].id);
        let descriptors =
            node.attribute("event").unwrap_or_default().split_whitespace().collect_vec();
        if descriptors.is_empty() || descriptors.contains(&&*own_end) {
            self.diagram
                .arrows
                .push(Arrow { awaits_end: !descriptors.is_empty(), ..arrow.clone() });
        }
        let events = descriptors.iter().flat_map(|it| matching(&self.events, it));
        let events = events.filter(|it| *it != own_end).unique();
        let on = |event: &str| Arrow { trigger: Trigger::Event(event.into()), ..arrow.clone() };
        self.diagram.arrows.extend(events.map(on));
    }

    fn deeds(&mut self, node: Node) -> Vec<Deed> {
        let mut deeds = Vec::new();
        for child in node.children().filter(Node::is_element) {
            let (event, span) = (child.attribute("event"), tag(child));
            let has = |names: &[&str]| names.iter().any(|it| child.has_attribute(*it));
            match (child.tag_name().name(), event) {
                ("log", _) => {}
                ("script", _) => {
                    deeds.extend(Deed::statements(child.text().unwrap_or_default(), span))
                }
                ("assign", _) => deeds.extend(
                    assignment(child, "location")
                        .or(assignment(child, "name"))
                        .map(|it| Deed::Statement(it, span)),
                ),
                ("send", Some(event)) if has(&["target", "targetexpr"]) => {
                    deeds.push(Deed::Output(event.into()))
                }
                ("raise" | "send", Some(event)) if !has(&["delay", "delayexpr"]) => {
                    deeds.push(Deed::Raise(Name::from(event)))
                }
                _ => {
                    self.pass_over(child);
                    // What it may assign is no longer known.
                    let assigned = child.descendants().filter_map(|it| it.attribute("location"));
                    deeds.extend(assigned.map(|it| Deed::Statement(format!("{it} = ?"), span)));
                }
            }
        }
        deeds
    }

    fn pass_over(&mut self, node: Node) {
        let name = tag(node).of(node.document().input_text());
        self.diagram
            .unsupported(tag(node), format!("This `{name}>` is not supported, and is passed over"));
    }
}

fn assignment(node: Node, attribute: &str) -> Option<String> {
    Some(format!(
        "{} = {}",
        node.attribute(attribute)?,
        node.attribute("expr").or(node.text()).unwrap_or("?").trim()
    ))
}

/// `error` also stands for `error.send`, and `*` for all.
fn matching<'a>(events: &[&'a str], descriptor: &str) -> Vec<&'a str> {
    if descriptor == "*" {
        return events.to_vec();
    }
    let prefix = descriptor.trim_end_matches(".*");
    let later = events[events.partition_point(|it| *it < prefix)..].iter().copied();
    let is_whole = |it: &&str| it.len() == prefix.len() || it[prefix.len()..].starts_with('.');
    later.take_while(|it| it.starts_with(prefix)).filter(is_whole).collect()
}
