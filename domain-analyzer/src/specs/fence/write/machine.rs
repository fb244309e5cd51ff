//! A flat machine without data as text, as a draft is.

use itertools::Itertools;

use super::label;
use crate::model::machine::{Machine, ROOT, Reply};

/// The lines between its braces, without their indentation.
pub fn machine_lines(machine: &Machine) -> Vec<String> {
    let state = |at: usize| label(&machine.states[at].id);
    let finals = machine.states.iter().positions(|it| it.is_final).map(state).join(", ");
    let declarations = [
        ("events", machine.events.iter().map(|it| label(&it.name)).join(", ")),
        ("initial", machine.states[ROOT].initial.iter().map(|it| state(*it)).join(", ")),
        ("final", finals),
    ];
    let declarations = declarations.into_iter().filter(|it| !it.1.is_empty());
    let arrows = machine
        .transitions
        .iter()
        .sorted_by_key(|it| it.source)
        .filter_map(|it| Some(arrow_line(machine, it.source, it.event?, &it.reply)));
    let declarations = declarations.map(|(keyword, names)| format!("{keyword} {names}"));
    declarations.chain([String::new()]).chain(arrows).collect()
}

pub fn arrow_line(machine: &Machine, source: usize, event: usize, reply: &Reply) -> String {
    let state = |at: &usize| label(&machine.states[*at].id);
    let (source, event) = (state(&source), label(&machine.events[event].name));
    match reply {
        Reply::Go(targets) => {
            format!("{source} -> {} on {event}", targets.iter().map(state).join(", "))
        }
        Reply::Ignore => format!("ignore {event} in {source}"),
        Reply::Forbid => format!("forbid {event} in {source}"),
    }
}

/// A whole file.
pub fn machine_text(name: &str, machine: &Machine) -> String {
    let lines =
        machine_lines(machine).into_iter().map(|it| format!("  {it}").trim_end().to_owned());
    format!("machine {} {{\n{}\n}}\n", label(name), lines.format("\n"))
}
