//! A machine while it is being read, with its guards and actions still as text.

use std::sync::Arc;

use foldhash::HashMap;

use super::data::Data;
use super::{lines, span_in};
use crate::model::machine::*;
use crate::model::*;
use crate::specs::Reading;
use crate::specs::directive::{self, Note};

pub struct Diagram {
    pub subject: Subject,
    /// Its states. The rest is added at the end.
    pub machine: Machine,
    pub arrows: Vec<Arrow>,
    /// What a state does as it is entered, or else left.
    pub hooks: Vec<Hook>,
    /// Nothing outside changes what its actions assign.
    pub owns_its_data: bool,
    pub ids: HashMap<Name, usize>,
    findings: Vec<Finding>,
}

#[derive(Clone)]
pub struct Arrow {
    pub span: Span,
    pub source: usize,
    pub targets: Vec<usize>,
    pub trigger: Trigger,
    /// Those written after the event, as in `pay(amount)`.
    pub parameters: Vec<Name>,
    /// All must hold.
    pub guards: Vec<String>,
    /// Of none of these may all hold: they are the other branches of a choice.
    pub unless: Vec<Vec<String>>,
    pub is_otherwise: bool,
    pub awaits_end: bool,
    pub deeds: Vec<Deed>,
}

#[derive(Clone, PartialEq)]
pub enum Trigger {
    Event(Name),
    /// Something that the diagram does not name.
    Unnamed,
    /// As soon as its guards hold.
    Automatic,
}

pub struct Hook {
    pub state: usize,
    pub is_entry: bool,
    pub deed: Deed,
}

#[derive(Clone)]
pub enum Deed {
    /// An assignment, or else something that the real system does.
    Statement(String, Span),
    /// An assignment that makes its name a variable.
    Declaration(String, Span),
    Output(String),
    Raise(Name),
}

impl Arrow {
    pub fn new(span: Span, source: usize, targets: Vec<usize>, trigger: Trigger) -> Self {
        let (parameters, guards, unless, deeds) = Default::default();
        Self {
            span,
            source,
            targets,
            trigger,
            parameters,
            guards,
            unless,
            is_otherwise: false,
            awaits_end: false,
            deeds,
        }
    }

    pub fn is_bare(&self) -> bool {
        self.guards.is_empty() && self.unless.is_empty()
    }

    fn transition(
        &self,
        machine: &mut Machine,
        data: &mut Data,
        events: &mut Events,
    ) -> Transition {
        let mut guard = data.guard(self);
        let is_settled = !matches!(&guard, Guard::If(test, _) if !data.given(test).is_empty());
        let trigger = match (&self.trigger, &guard) {
            (Trigger::Event(name), _) => Some((name.clone(), EventSource::Outside)),
            (Trigger::Automatic, _) if is_settled => None,
            // It is for the outside to bring the condition about.
            (_, Guard::If(_, text)) if !is_settled => {
                let name = format!("[{text}]").into();
                guard = Guard::Always;
                Some((name, EventSource::Unnamed))
            }
            _ => Some((format!("to {}", machine.ids(&self.targets)).into(), EventSource::Unnamed)),
        };
        let on = trigger.map(|(name, source)| events.number(machine, name, self.span, source));
        if let (Some(on), Guard::If(test, _)) = (on, &guard) {
            self.add_arguments(&mut machine.events[on].args, data.given(test));
        }
        let mut raise =
            |name: &Name| events.number(machine, name.clone(), self.span, EventSource::Outside);
        let actions = self.deeds.iter().filter_map(|it| data.action(it, &mut raise)).collect();
        let bare = Transition::new(self.span, self.source, on, Reply::Go(self.targets.clone()));
        Transition { guard, actions, awaits_end: self.awaits_end, ..bare }
    }

    /// Its own parameters come first, in their order.
    fn add_arguments(&self, args: &mut Vec<(Name, usize)>, mut more: Vec<(Name, usize)>) {
        more.retain(|it| !args.contains(it));
        args.append(&mut more);
        let place = |name: &Name| self.parameters.iter().position(|it| it == name);
        args.sort_by_key(|(name, _)| place(name).unwrap_or(usize::MAX));
    }
}

#[derive(Default)]
struct Events(HashMap<Name, usize>);

impl Events {
    /// The event is added when it is first named.
    fn number(
        &mut self,
        machine: &mut Machine,
        name: Name,
        span: Span,
        source: EventSource,
    ) -> usize {
        *self.0.entry(name).or_insert_with_key(|name| machine.add_event(name.clone(), span, source))
    }
}

impl Deed {
    pub fn declaring(self) -> Self {
        if let Self::Statement(text, span) = self { Self::Declaration(text, span) } else { self }
    }

    pub fn statements(code: &str, span: Span) -> impl Iterator<Item = Self> {
        let statements = code.split([';', '\n']).map(str::trim).filter(|it| !it.is_empty());
        statements.map(move |it| Self::Statement(it.to_owned(), span))
    }
}

impl Diagram {
    /// Without a name it has that of its file.
    pub fn new(path: &FilePath, name: &str, span: Span, head: Span, choice: Choice) -> Self {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let name = Some(name.trim()).filter(|it| !it.is_empty()).or(file.split('.').next());
        let name = name.unwrap_or_default();
        Self {
            subject: Subject::new(name.into(), path.clone(), span, head),
            machine: Machine::new(name, head, choice, Rigour::Diagram),
            arrows: Vec::new(),
            hooks: Vec::new(),
            owns_its_data: false,
            ids: HashMap::default(),
            findings: Vec::new(),
        }
    }

    /// The state of this id, which is added to `parent` if there is none.
    pub fn state(&mut self, id: &str, span: Span, parent: usize) -> usize {
        *self
            .ids
            .entry(id.into())
            .or_insert_with_key(|id| self.machine.add_state(id.clone(), span, parent))
    }

    pub fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.subject.incomplete = true;
        self.findings.push(Finding::new(Code::Syntax, span, message));
    }

    /// Names a construct, and says what is made of it.
    pub fn unsupported(&mut self, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::new(Code::Unsupported, span, message));
    }

    pub fn finish(mut self, text: &str, reading: &mut Reading) {
        self.read_directives(text);
        let mut data = Data::of(&self.arrows, &self.hooks, self.owns_its_data, &self.ids);
        let (machine, mut events) = (&mut self.machine, Events::default());
        for arrow in &self.arrows {
            let transition = arrow.transition(machine, &mut data, &mut events);
            machine.transitions.push(transition);
        }
        for hook in &self.hooks {
            let span = machine.states[hook.state].span;
            let action = data.action(&hook.deed, &mut |name| {
                events.number(machine, name.clone(), span, EventSource::Outside)
            });
            let state = &mut machine.states[hook.state];
            if hook.is_entry { &mut state.entry } else { &mut state.exit }.extend(action);
        }
        self.findings.extend(data.finish(&mut self.subject, machine));
        self.findings.iter_mut().for_each(|it| it.subject = Some(self.subject.name.clone()));
        reading.findings.append(&mut self.findings);
        if machine.states.len() > 1 {
            reading
                .subjects
                .push(Subject { machine: Some(Arc::new(self.machine)), ..self.subject });
        }
    }

    /// `fencepost: for "door.py"::Door` and `fencepost: recordings "runs"`, in any comment.
    fn read_directives(&mut self, text: &str) {
        let marked = lines(self.subject.span.of(text)).filter(|it| it.contains(directive::MARK));
        let notes: Vec<Note> = marked.map(|it| (it.into(), span_in(text, it))).collect();
        self.subject.binding = directive::binding(&self.subject.path, &notes);
        for (order, span) in directive::orders(&notes) {
            let file =
                order.strip_prefix("recordings ").map(|it| it.trim_matches([' ', '"', '\'']));
            let path = file.map(|it| directive::named_by(&self.subject.path, it));
            self.machine.recordings.extend(path.map(|path| Place { path, span }));
        }
    }
}
