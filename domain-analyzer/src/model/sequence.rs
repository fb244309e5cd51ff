//! Sequences of events: the cases of a machine, and the runs that were recorded of it.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::{Case, Expected, Name, Origin, Place, Subject, Value};

/// An event with the values of its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Stimulus {
    pub event: Name,
    pub args: Vec<(Name, Value)>,
}

/// An event, and what is to come of it.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub stimulus: Stimulus,
    pub state: String,
    /// Several are a list.
    pub output: Option<Value>,
    pub is_refused: bool,
}

#[derive(Clone, Debug)]
pub struct Sequence {
    pub steps: Vec<Exchange>,
    pub covers: Vec<String>,
    /// Why the model gives no sure answer, which makes the case a to-do.
    pub doubt: Option<String>,
}

/// The cases of a machine, ready to be written as tests.
#[derive(Clone, Debug)]
pub struct Sequences {
    pub subject: Subject,
    /// The state that each case starts in.
    pub start: String,
    pub cases: Vec<Sequence>,
    /// The cases tell the states apart by outputs alone.
    pub hides_states: bool,
}

/// What happened to a real system from its start on.
#[derive(Clone, Debug)]
pub struct RecordedRun {
    pub name: String,
    /// The state before the first event.
    pub start: Option<String>,
    pub steps: Vec<RecordedStep>,
}

#[derive(Clone, Debug)]
pub struct RecordedStep {
    pub place: Place,
    /// A name, or a call such as `pay(5)`.
    pub event: String,
    pub args: serde_json::Map<String, serde_json::Value>,
    pub state: Option<String>,
    pub output: Option<String>,
    pub is_refused: Option<bool>,
}

impl Stimulus {
    /// The event's name, or `{"event": NAME, "args": {...}}`.
    pub fn to_value(&self) -> Value {
        let (name, map) = (Value::text(self.event.clone()), |it| Value::Map(Arc::new(it)));
        if self.args.is_empty() {
            return name;
        }
        let args = self.args.iter().map(|(name, it)| (Value::text(name.clone()), it.clone()));
        map(vec![(Value::text("event"), name), (Value::text("args"), map(args.collect()))])
    }
}

/// `close`, or `pay(5, "EUR")` with the arguments in JSON, so that it can be read back.
impl fmt::Display for Stimulus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.args.iter().map(|(_, value)| value.to_json()).join(", ") {
            _ if self.args.is_empty() => f.write_str(&self.event),
            args => write!(f, "{}({args})", self.event),
        }
    }
}

impl Sequences {
    /// A sequence as a case with one input, the list of its events.
    pub fn case(&self, at: usize) -> Case {
        let Sequence { steps, covers, doubt } = &self.cases[at];
        let end = steps.last().map_or(&self.start, |it| &it.state);
        let events = steps.iter().map(|it| it.stimulus.to_value()).collect();
        Case {
            name: format!("sequence {}", at + 1),
            inputs: vec![Value::list(events)],
            expected: match doubt {
                Some(doubt) => Expected::todo(doubt),
                None => Expected::Returns(Value::text(end.as_str()), Origin::Spec),
            },
            covers: covers.clone(),
        }
    }
}

/// A name without its case and punctuation, so that `saw_z`, `SawZ` and `SAW_Z` are alike.
pub fn bare_name(name: &str) -> String {
    let bare: String = name.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect();
    if bare.is_empty() { name.to_owned() } else { bare }
}
