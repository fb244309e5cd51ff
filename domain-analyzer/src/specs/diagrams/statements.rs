//! The lines that Mermaid's and PlantUML's state diagrams share.

use super::diagram::{Arrow, Deed, Diagram, Hook, Trigger};
use super::notation::{first_name, labelled, outermost, split_arrow, split_label};
use super::{MAX_DEPTH, script, span_in};
use crate::model::machine::{ROOT, StateKind};
use crate::model::{Name, Span};

/// Where an arrow starts or ends outside any state.
pub const BORDER: &str = "[*]";

pub struct Drawing<'a> {
    pub text: &'a str,
    pub diagram: Diagram,
    /// The states whose braces are open, or their current regions.
    pub open: Vec<usize>,
    /// Arrows from `[*]`, each with the state that it stands in as its source.
    pub starts: Vec<Arrow>,
    /// A state moves into the one in which an arrow leaves it, wherever it was first mentioned.
    pub nests_sources: bool,
    pub choices: Vec<usize>,
    /// Forks and joins.
    pub bars: Vec<usize>,
}

impl<'a> Drawing<'a> {
    pub fn new(text: &'a str, diagram: Diagram) -> Self {
        let (starts, choices, bars) = Default::default();
        Self { text, diagram, open: vec![ROOT], starts, nests_sources: false, choices, bars }
    }

    fn span(&self, part: &str) -> Span {
        span_in(self.text, part)
    }

    fn owner(&self) -> usize {
        self.open.last().copied().unwrap_or(ROOT)
    }

    pub fn statement(&mut self, line: &'a str) {
        let (head, label) = split_label(line);
        let declared = head.strip_prefix("state").filter(|it| it.starts_with([' ', '\t', '"']));
        let understood = match (split_arrow(head), declared) {
            _ if line == "}" && self.open.len() > 1 => self.open.pop().map(drop),
            _ if line.len() > 1 && (line.chars().all(|it| it == '-') || line == "||") => {
                self.region(line)
            }
            _ if head.contains("[hidden") => Some(()),
            (Some((from, to)), _) => self.arrow(line, from, to, label),
            (_, Some(declared)) => self.declaration(declared.trim(), label),
            _ => self.state(head).map(|state| {
                self.entitle(state, label);
                self.description(state, label);
            }),
        };
        if understood.is_some() {
            return;
        } else if head.contains("->") || declared.is_some() || line == "}" {
            return self
                .diagram
                .refuse(self.span(line), "This is neither a state nor a transition");
        }
        self.diagram
            .unsupported(self.span(line), "This line is not understood, and is passed over");
        if line.ends_with('{') {
            self.open.push(self.owner());
        }
    }

    /// `Idle`, `"Not paid"`, `Idle:::style`, `Idle <<style>> #red`
    fn state(&mut self, written: &'a str) -> Option<usize> {
        let (id, rest) = first_name(written.trim())?;
        let is_style = rest.is_empty() || rest.starts_with([':', '<', '#', '$']);
        let id = Some(
            id.rsplit('.').next().filter(|it| self.diagram.ids.contains_key(*it)).unwrap_or(id),
        );
        let (id, owner) = (id.filter(|_| is_style)?, self.owner());
        let state = self.diagram.state(id, self.span(id), owner);
        self.adopt(state, false);
        if ["<<choice>>", "[[choice]]"].iter().any(|it| written.contains(it)) {
            self.choices.push(state);
        } else if ["<<fork>>", "<<join>>", "[[fork]]", "[[join]]"]
            .iter()
            .any(|it| written.contains(it))
        {
            self.bars.push(state);
        } else if written.contains("<<history") {
            self.diagram.machine.states[state].kind =
                StateKind::History { is_deep: written.contains("y*") };
        } else if written.contains("<<start>>") {
            self.starts.push(Arrow::new(self.span(id), owner, vec![state], Trigger::Unnamed));
        }
        self.diagram.machine.states[state].is_final |= written.contains("<<end>>");
        Some(state)
    }

    /// Moves a state into the open one: if it is declared or started there, or has only been
    /// described so far.
    fn adopt(&mut self, state: usize, is_claimed: bool) {
        let (owner, machine) = (self.owner(), &mut self.diagram.machine);
        let Some(parent) = machine.states[state].parent.filter(|it| *it != owner) else { return };
        let touches = |it: &Arrow| it.source == state || it.targets.contains(&state);
        let is_loose = || {
            machine.states[state].children.is_empty()
                && !self.diagram.arrows.iter().chain(&self.starts).any(touches)
        };
        if machine.is_within(owner, parent)
            && !machine.is_within(owner, state)
            && (is_claimed || is_loose())
        {
            machine.states[parent].children.retain(|it| *it != state);
            machine.states[owner].children.push(state);
            machine.states[state].parent = Some(owner);
        }
    }

    /// `state Idle`, `state "Not paid" as Open`, `state Busy {`
    fn declaration(&mut self, declared: &'a str, label: &'a str) -> Option<()> {
        let is_empty = declared.replace(' ', "").ends_with("{}");
        let brace = outermost(declared).find(|(_, it)| *it == '{');
        let head = brace.map_or(declared, |(at, _)| &declared[..at]);
        let (first, rest) = first_name(head)?;
        let (id, title) = match rest.strip_prefix("as ").map(str::trim) {
            Some(alias) if !alias.starts_with('"') => (alias, Some(first)),
            Some(title) => (first, first_name(title).map(|it| it.0)),
            None => (head.trim(), None),
        };
        let state = self.state(id)?;
        self.entitle(state, title.unwrap_or_default());
        self.adopt(state, true);
        self.description(state, label);
        if head.len() < declared.len() && !is_empty {
            (self.diagram.machine.outwards(state).count() < MAX_DEPTH)
                .then(|| self.open.push(state))?;
        }
        Some(())
    }

    fn entitle(&mut self, state: usize, title: &str) {
        if !title.is_empty() {
            self.diagram.machine.states[state].title.get_or_insert(title.into());
        }
    }

    /// `--` makes what came before it one region of the open state, and starts another.
    fn region(&mut self, line: &str) -> Option<()> {
        let (span, current) = (self.span(line), self.owner());
        let machine = &mut self.diagram.machine;
        let is_parallel = |it: &usize| machine.states[*it].kind == StateKind::Parallel;
        let outer = machine.states[current].parent.filter(is_parallel).unwrap_or(current);
        let name =
            |number: usize| Name::from(format!("{} (region {number})", machine.states[outer].id));
        let names = [
            name(1),
            name(if outer == current { 2 } else { machine.states[outer].children.len() + 1 }),
        ];
        if outer == current {
            let inside = std::mem::take(&mut machine.states[outer].children);
            let first = machine.add_state(names[0].clone(), span, outer);
            inside.iter().for_each(|it| machine.states[*it].parent = Some(first));
            (machine.states[first].children, machine.states[outer].kind) =
                (inside, StateKind::Parallel);
            self.starts.iter_mut().filter(|it| it.source == outer).for_each(|it| it.source = first);
        }
        *self.open.last_mut()? = machine.add_state(names[1].clone(), span, outer);
        Some(())
    }

    /// `entry / action`, `exit / action` and `event [guard] / action`. The rest is prose.
    fn description(&mut self, state: usize, label: &'a str) {
        let span = self.span(label);
        for line in label.split("\\n").map(str::trim) {
            let Some((head, code)) = line.split_once('/') else { continue };
            match head.trim().to_lowercase().as_str() {
                when @ ("entry" | "enter" | "exit") => {
                    let hook = |deed| Hook { state, is_entry: when != "exit", deed };
                    self.diagram.hooks.extend(Deed::statements(code, span).map(hook));
                }
                "do" => {}
                _ => {
                    let arrow =
                        labelled(Arrow::new(span, state, Vec::new(), Trigger::Unnamed), line);
                    let is_event =
                        matches!(&arrow.trigger, Trigger::Event(name) if script::is_name(name));
                    self.diagram
                        .arrows
                        .extend((is_event && !arrow.deeds.is_empty()).then_some(arrow));
                }
            }
        }
    }

    fn arrow(&mut self, line: &str, from: &'a str, to: &'a str, label: &str) -> Option<()> {
        let (span, owner) = (self.span(line), self.owner());
        let source = if from.starts_with(BORDER) { owner } else { self.end(from)? };
        if self.nests_sources {
            self.adopt(source, true);
        }
        let mut arrow = labelled(Arrow::new(span, source, Vec::new(), Trigger::Unnamed), label);
        if to.starts_with(BORDER)
            && !from.starts_with(BORDER)
            && label.is_empty()
            && !self.choices.contains(&source)
        {
            self.diagram.machine.states[source].is_final = true;
            return Some(());
        }
        arrow.targets.push(if to.starts_with(BORDER) {
            self.border(to, "end")
        } else {
            self.end(to)?
        });
        if from.starts_with(BORDER) {
            self.adopt(arrow.targets[0], true);
            self.starts.push(arrow);
        } else {
            self.diagram.arrows.push(arrow);
        }
        Some(())
    }

    /// The `[*]` of the open state, as a state.
    fn border(&mut self, written: &str, role: &str) -> usize {
        let owner = self.owner();
        let id = format!("{role} of {}", self.diagram.machine.states[owner].id);
        let at = self.diagram.state(&id, self.span(written), owner);
        let state = &mut self.diagram.machine.states[at];
        (state.name, state.is_final) = (BORDER.into(), true);
        if owner == ROOT {
            state.id = BORDER.into();
        }
        at
    }

    /// A state, or its history: `[H]`, `Busy[H*]`.
    fn end(&mut self, written: &'a str) -> Option<usize> {
        let Some((name, mark)) = written.split_once("[H") else {
            let (span, owner) = (self.span(written), self.owner());
            // A name with spaces may lack its quotes.
            let is_words = written.starts_with(char::is_alphanumeric) && !written.contains("->");
            return self
                .state(written)
                .or_else(|| is_words.then(|| self.diagram.state(written, span, owner)));
        };
        let parent = if name.is_empty() { self.owner() } else { self.state(name)? };
        let id = format!("{}[H{mark}", self.diagram.machine.states[parent].id);
        let history = self.diagram.state(&id, self.span(written), parent);
        self.diagram.machine.states[history].kind =
            StateKind::History { is_deep: mark.starts_with('*') };
        Some(history)
    }
}
