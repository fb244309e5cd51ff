//! GraphWalker's JSON models. Those that share states are one machine. Other JSON holds none.

use foldhash::HashMap;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use serde::Deserialize;

use super::diagram::{Arrow, Deed, Diagram, Hook, Trigger};
use super::span_in;
use super::statements::BORDER;
use crate::model::machine::{Choice, ROOT};
use crate::model::{Code, FilePath, Finding, Span};
use crate::specs::{Format, Reading, Vicinity};

pub struct GraphWalker;

#[derive(Deserialize)]
struct File<'a> {
    name: Option<String>,
    #[serde(borrow)]
    models: Vec<Model<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Model<'a> {
    name: Option<String>,
    start_element_id: Option<&'a str>,
    actions: Vec<String>,
    #[serde(borrow)]
    vertices: Vec<Element<'a>>,
    edges: Vec<Element<'a>>,
}

/// A vertex or an edge. The ids are parts of the file's text, which gives their places.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Element<'a> {
    id: Option<&'a str>,
    name: Option<String>,
    actions: Vec<String>,
    shared_state: Option<String>,
    guard: Option<String>,
    source_vertex_id: Option<&'a str>,
    target_vertex_id: Option<&'a str>,
}

impl Format for GraphWalker {
    fn name(&self) -> &'static str {
        "graphwalker"
    }

    fn sought_in(&self) -> Vicinity {
        Vicinity::Nowhere
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn is_incidental(&self) -> bool {
        true
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut reading = Reading::default();
        if !["\"models\"", "\"vertices\"", "\"targetVertexId\""].iter().all(|it| text.contains(it))
        {
            return reading;
        }
        match serde_json::from_str::<File>(text) {
            Ok(file) => {
                for models in linked(&file.models) {
                    let name = if models.len() > 1 { &file.name } else { &models[0].name };
                    Reader::new(path, text, name.as_deref(), &models)
                        .read(&models)
                        .finish(text, &mut reading);
                }
            }
            Err(error) if error.to_string().contains("missing field `models`") => {}
            Err(error) => {
                let message = format!("This is not a GraphWalker model: {error}");
                reading.findings.push(Finding::new(
                    Code::Syntax,
                    line_at(text, error.line()),
                    message,
                ));
            }
        }
        reading
    }
}

fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|it| !it.is_empty())
}

/// The models in groups, each of which hangs together by shared states.
fn linked<'m, 'a>(models: &'m [Model<'a>]) -> Vec<Vec<&'m Model<'a>>> {
    let (mut groups, mut owners) = (UnionFind::new(models.len()), HashMap::default());
    for (at, model) in models.iter().enumerate() {
        for shared in model.vertices.iter().filter_map(|it| filled(&it.shared_state)) {
            groups.union(at, *owners.entry(shared).or_insert(at));
        }
    }
    let grouped = (0..models.len()).into_group_map_by(|it| groups.find(*it)).into_values().sorted();
    grouped.map(|group| group.into_iter().map(|it| &models[it]).collect()).collect()
}

struct Reader<'a> {
    text: &'a str,
    diagram: Diagram,
    shared: HashMap<&'a str, usize>,
}

impl<'a> Reader<'a> {
    fn new(path: &FilePath, text: &'a str, name: Option<&str>, models: &[&Model]) -> Self {
        let elements = models.iter().flat_map(|it| it.vertices.iter().chain(&it.edges));
        let spans = elements.filter_map(|it| it.id).map(|it| span_in(text, it)).collect_vec();
        let whole = spans.iter().copied().reduce(Span::to).unwrap_or_default();
        let head = spans.first().copied().unwrap_or_default();
        let mut diagram = Diagram::new(path, name.unwrap_or_default(), whole, head, Choice::Free);
        diagram.owns_its_data = true;
        Self { text, diagram, shared: HashMap::default() }
    }

    fn read(mut self, models: &[&'a Model]) -> Diagram {
        let (mut named, mut implied) = (None, None);
        for model in models {
            self.on_entry(ROOT, &model.actions);
            let vertices: HashMap<_, _> =
                model.vertices.iter().map(|it| (it.id, self.vertex(it))).collect();
            named =
                named.or(model.start_element_id.and_then(|it| vertices.get(&Some(it)).copied()));
            for edge in &model.edges {
                let source = self.edge(edge, &vertices);
                named = named
                    .or(source.filter(|_| edge.id.is_some() && edge.id == model.start_element_id));
                implied = implied.or(source.filter(|_| edge.source_vertex_id.is_none()));
            }
        }
        self.diagram.machine.states[ROOT].initial.extend(named.or(implied));
        self.diagram
    }

    fn span(&self, element: &Element) -> Span {
        element
            .id
            .or(element.target_vertex_id)
            .map_or(self.diagram.subject.name_span, |it| span_in(self.text, it))
    }

    /// Vertices of one name are still different states, unless they are shared.
    fn vertex(&mut self, vertex: &'a Element) -> usize {
        let shared = filled(&vertex.shared_state);
        let state = shared.and_then(|it| self.shared.get(it)).copied().unwrap_or_else(|| {
            let name = filled(&vertex.name).or(vertex.id).unwrap_or_default();
            let numbered = (2..).map(|it| format!("{name} ({it})"));
            let mut ids = [name.into(), format!("{name} ({})", vertex.id.unwrap_or_default())]
                .into_iter()
                .chain(numbered);
            let id = ids.find(|it| !self.diagram.ids.contains_key(it.as_str())).unwrap_or_default();
            let state = self.diagram.state(&id, self.span(vertex), ROOT);
            self.diagram.machine.states[state].name = name.into();
            state
        });
        self.shared.extend(shared.map(|it| (it, state)));
        self.on_entry(state, &vertex.actions);
        state
    }

    fn on_entry(&mut self, state: usize, actions: &[String]) {
        let deeds = deeds(actions, self.diagram.machine.states[state].span);
        self.diagram.hooks.extend(deeds.map(|deed| Hook { state, is_entry: true, deed }));
    }

    /// Gives its source.
    fn edge(&mut self, edge: &Element, vertices: &HashMap<Option<&str>, usize>) -> Option<usize> {
        let span = self.span(edge);
        let source = match edge.source_vertex_id {
            None => Some(self.diagram.state(BORDER, span, ROOT)),
            id => vertices.get(&id).copied(),
        };
        let Some((source, target)) = source.zip(vertices.get(&edge.target_vertex_id)) else {
            self.diagram.refuse(span, "This edge names a vertex that is not in its model");
            return None;
        };
        let trigger = filled(&edge.name).map_or(Trigger::Unnamed, |it| Trigger::Event(it.into()));
        let mut arrow = Arrow::new(span, source, vec![*target], trigger);
        arrow.guards.extend(filled(&edge.guard).map(|it| it.trim_end_matches(';').to_owned()));
        arrow.deeds.extend(deeds(&edge.actions, span));
        self.diagram.arrows.push(arrow);
        Some(source)
    }
}

/// Any assignment declares its name, since only the model's own scripts run.
fn deeds(actions: &[String], span: Span) -> impl Iterator<Item = Deed> {
    actions.iter().flat_map(move |it| Deed::statements(it, span)).map(Deed::declaring)
}

/// The line of a number, which counts from 1.
fn line_at(text: &str, number: usize) -> Span {
    let line = text.lines().take(number).last();
    line.map_or(Span::default(), |line| span_in(text, line))
}
