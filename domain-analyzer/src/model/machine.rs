//! State machines. Their variables and the arguments of their events are inputs of the subject.

use itertools::Itertools;

use super::{Expr, Name, Place, Span, Subject, Value};

/// The state that holds all others.
pub const ROOT: usize = 0;

#[derive(Clone, Debug)]
pub struct Machine {
    pub states: Vec<State>,
    pub events: Vec<Event>,
    pub transitions: Vec<Transition>,
    /// Each variable's input, and the value that it starts with.
    pub variables: Vec<(usize, Value)>,
    /// An input that says whether a state is active, and that state.
    pub probes: Vec<(usize, usize)>,
    pub choice: Choice,
    pub rigour: Rigour,
    /// It says that every state is to answer every event.
    pub is_complete: bool,
    /// The files or folders of its recorded runs, each with the span that names it.
    pub recordings: Vec<Place>,
}

/// What it means when an event enables several transitions of one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// It is a fault.
    Unique,
    /// The earliest wins.
    First,
    /// Whoever walks the machine picks one.
    Free,
}

/// How literally a model is to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rigour {
    Spec,
    /// Its guards test things that it does not declare.
    Diagram,
    /// Its labels are prose, too.
    Sketch,
}

#[derive(Clone, Debug)]
pub struct State {
    /// What the real system calls it.
    pub name: Name,
    /// Unique in the machine: `log_in.form`.
    pub id: Name,
    /// What a diagram shows in place of the name. The real system may call it that instead.
    pub title: Option<Name>,
    pub span: Span,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub kind: StateKind,
    /// Where it starts inside. For a history, where it leads while it remembers nothing.
    pub initial: Vec<usize>,
    pub is_final: bool,
    /// It comes from another machine, which has its own findings.
    pub is_borrowed: bool,
    pub entry: Vec<Action>,
    pub exit: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    /// One of its children is active, if it has any.
    Plain,
    /// All its children are active.
    Parallel,
    /// Leads back to where its parent was left.
    History { is_deep: bool },
}

#[derive(Clone, Debug)]
pub struct Event {
    pub name: Name,
    pub span: Span,
    /// The name and the input of each argument.
    pub args: Vec<(Name, usize)>,
    pub source: EventSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventSource {
    Outside,
    /// One part of a system sends it to another, so no test does.
    Inside,
    /// It stands for whatever takes an arrow that names no event.
    Unnamed,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub span: Span,
    pub source: usize,
    /// Without one it fires as soon as it can.
    pub event: Option<usize>,
    pub guard: Guard,
    /// It waits until its source has reached a final state inside.
    pub awaits_end: bool,
    pub reply: Reply,
    pub actions: Vec<Action>,
    pub is_borrowed: bool,
}

#[derive(Clone, Debug)]
pub enum Guard {
    Always,
    /// With the test as it is written.
    If(Expr, String),
    /// Where no other transition of its state takes the event.
    Otherwise,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// With no target, it acts and stays.
    Go(Vec<usize>),
    Ignore,
    Forbid,
}

#[derive(Clone, Debug)]
pub enum Action {
    Assign(usize, Expr),
    Output(Expr),
    /// An event for another machine. Outside a system it is an output.
    Send(Name, Vec<Expr>),
    /// An event that this machine takes next.
    Raise(usize, Vec<Expr>),
}

impl Subject {
    /// Only for a subject that is known to be one.
    pub fn as_machine(&self) -> &Machine {
        self.machine.as_ref().expect("the subject is a machine")
    }
}

impl Machine {
    pub fn new(name: &str, span: Span, choice: Choice, rigour: Rigour) -> Self {
        Self {
            states: vec![State::new(name.into(), span, None)],
            events: Vec::new(),
            transitions: Vec::new(),
            variables: Vec::new(),
            probes: Vec::new(),
            choice,
            rigour,
            is_complete: false,
            recordings: Vec::new(),
        }
    }

    pub fn add_state(&mut self, name: Name, span: Span, parent: usize) -> usize {
        let state = self.states.len();
        self.states.push(State::new(name, span, Some(parent)));
        self.states[parent].children.push(state);
        state
    }

    pub fn add_event(&mut self, name: Name, span: Span, source: EventSource) -> usize {
        self.events.push(Event { name, span, args: Vec::new(), source });
        self.events.len() - 1
    }

    /// A state and those around it, the innermost first.
    pub fn outwards(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(state), |it| self.states[*it].parent)
    }

    /// Whether a state is `outer` or lies in it.
    pub fn is_within(&self, state: usize, outer: usize) -> bool {
        self.outwards(state).any(|it| it == outer)
    }

    /// The children of a state that can be active.
    pub fn substates(&self, state: usize) -> impl Iterator<Item = usize> {
        self.states[state].children.iter().copied().filter(|it| !self.states[*it].is_history())
    }

    /// The states that entering one leads to, unless an arrow points further inside.
    pub fn starts(&self, state: usize) -> Vec<usize> {
        match (self.states[state].kind, self.states[state].initial.as_slice()) {
            (StateKind::Parallel, initial) => {
                self.substates(state).chain(initial.to_vec()).collect()
            }
            (_, []) => self.substates(state).take(1).collect(),
            (_, initial) => initial.to_vec(),
        }
    }

    pub fn is_variable(&self, input: usize) -> bool {
        self.variables.iter().any(|(variable, _)| *variable == input)
    }

    /// Those of transitions, and those of entering and leaving states.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let of_states = self.states.iter().flat_map(|it| it.entry.iter().chain(&it.exit));
        self.transitions.iter().flat_map(|it| &it.actions).chain(of_states)
    }

    /// Whether it is a fault that both transitions are enabled. A diagram's `[valid]` and
    /// `[invalid]` exclude each other in a way that it does not spell out.
    pub fn are_rivals(&self, first: usize, second: usize) -> bool {
        let read = |at: usize| self.transitions[at].test().inputs().into_iter().sorted();
        self.choice == Choice::Unique
            && (self.rigour == Rigour::Spec || read(first).eq(read(second)))
    }

    /// "idle -> busy on start if n > 0", as it applies in `state`.
    pub fn describe(&self, transition: usize, state: usize) -> String {
        let transition = &self.transitions[transition];
        let from = &self.states[state].id;
        let event = transition.event.map(|it| &self.events[it]);
        let event = event.filter(|it| it.source != EventSource::Unnamed).map(|it| &*it.name);
        let on = event.map_or(String::new(), |event| format!(" on {event}"));
        let (event, guard) = (event.unwrap_or_default(), transition.guard.clause());
        match &transition.reply {
            Reply::Go(targets) if targets.is_empty() => format!("{from}{on}{guard}"),
            Reply::Go(targets) => format!("{from} -> {}{on}{guard}", self.ids(targets)),
            Reply::Ignore => format!("ignore {event} in {from}{guard}"),
            Reply::Forbid => format!("forbid {event} in {from}{guard}"),
        }
    }

    pub fn ids(&self, states: &[usize]) -> String {
        states.iter().map(|it| &self.states[*it].id).join(", ")
    }

    /// What the real system calls it when these states are active.
    pub fn names(&self, states: &[usize]) -> String {
        states.iter().map(|it| &self.states[*it].name).join(", ")
    }
}

impl State {
    fn new(name: Name, span: Span, parent: Option<usize>) -> Self {
        Self {
            id: name.clone(),
            name,
            span,
            parent,
            children: Vec::new(),
            kind: StateKind::Plain,
            initial: Vec::new(),
            is_final: false,
            is_borrowed: false,
            title: None,
            entry: Vec::new(),
            exit: Vec::new(),
        }
    }

    pub fn is_history(&self) -> bool {
        matches!(self.kind, StateKind::History { .. })
    }
}

impl Transition {
    pub fn new(span: Span, source: usize, event: Option<usize>, reply: Reply) -> Self {
        let (guard, actions) = (Guard::Always, Vec::new());
        Self { span, source, event, guard, awaits_end: false, reply, actions, is_borrowed: false }
    }

    pub fn test(&self) -> Expr {
        if let Guard::If(test, _) = &self.guard { test.clone() } else { Expr::truth(true) }
    }

    pub fn targets(&self) -> &[usize] {
        if let Reply::Go(targets) = &self.reply { targets } else { &[] }
    }

    pub fn goes(&self) -> bool {
        matches!(self.reply, Reply::Go(_))
    }
}

impl Guard {
    /// Nothing, or the words that follow an event, with a space before them.
    pub fn clause(&self) -> String {
        match self {
            Self::Always => String::new(),
            Self::If(_, text) => format!(" if {text}"),
            Self::Otherwise => " else".into(),
        }
    }
}

impl Action {
    pub fn expressions(&self) -> &[Expr] {
        match self {
            Self::Assign(_, value) | Self::Output(value) => std::slice::from_ref(value),
            Self::Send(_, args) | Self::Raise(_, args) => args,
        }
    }
}
