//! Cases that need their environment to be set up, such as a full disk.

use itertools::Itertools;

use super::{Document, Generated};
use crate::languages::letters;
use crate::model::*;
use crate::study::shown;

/// "disk = full, online = true". `None` where all is as usual.
pub fn set_up(subject: &Subject, values: &[Value]) -> Option<String> {
    let unusual = std::iter::zip(&subject.inputs, values)
        .filter(|(input, value)| input.is_environment && input.usual().as_ref() != Some(*value));
    let words =
        unusual.map(|(input, value)| format!("{} = {}", input.name, shown(value))).join(", ");
    (!words.is_empty()).then_some(words)
}

/// A suite for each set-up, the usual one first.
pub fn grouped(generated: &Generated) -> Vec<Suite> {
    let Some(whole) = &generated.suite else { return Vec::new() };
    let of_case = |at: usize| generated.set_ups.get(at).and_then(Option::as_ref);
    let suite = |set_up: Option<&String>| {
        let cases = whole.cases.iter().enumerate().filter(|it| of_case(it.0) == set_up);
        Suite {
            topic: set_up.map_or(whole.topic.clone(), |it| topic(it)),
            set_up: set_up.map(|it| format!("to do: set up {it}")),
            cases: cases.map(|it| it.1.clone()).collect(),
            ..whole.clone()
        }
    };
    let set_ups = generated.set_ups.iter().flatten().unique().map(Some);
    std::iter::once(None).chain(set_ups).map(suite).collect()
}

/// "when disk full online true"
fn topic(set_up: &str) -> String {
    let spelled = set_up.to_lowercase().replace("= -", "minus ");
    let words = spelled.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    std::iter::once("when").chain(words).join(" ")
}

impl Document<'_> {
    /// The calls that may be made under a suite's set-up. Only the name of a test tells that.
    pub(super) fn calls_under(&self, suite: &Suite) -> Vec<ExistingCase> {
        let mut calls = self.calls_of(&suite.function);
        if suite.set_up.is_some() {
            let files = calls.iter().map(|it| it.place.path.clone()).unique();
            let has_name = |text: &str| letters(text).contains(&letters(&suite.topic));
            let named = files
                .filter(|it| self.sources.read(it).is_some_and(|it| has_name(&it)))
                .collect_vec();
            calls.retain(|it| named.contains(&it.place.path));
        }
        calls
    }
}
