//! The state table of a machine.

use itertools::Itertools;

use crate::model::machine::*;

/// With more events than this, the transitions are listed and not tabled.
const MAX_COLUMNS: usize = 10;

/// A row for each state and a column for each event, or else a row for each transition.
pub fn rows(machine: &Machine, states: &[usize]) -> Vec<Vec<String>> {
    let leaving = machine.transitions.iter().into_group_map_by(|it| it.source);
    let own = |state: usize| leaving.get(&state).into_iter().flatten().copied();
    let all = |state: usize| machine.outwards(state).flat_map(own);
    let name = |state: usize| {
        let it = &machine.states[state];
        let is_first = it.parent.is_some_and(|it| {
            machine.states[it].kind == StateKind::Plain && machine.starts(it).contains(&state)
        });
        let marks = [
            is_first.then_some("initial".into()),
            it.is_final.then_some("final".into()),
            it.parent.filter(|it| *it != ROOT).map(|it| format!("in {}", machine.states[it].id)),
        ];
        let marks = marks.into_iter().flatten().collect::<Vec<String>>().join(", ");
        if marks.is_empty() { it.id.to_string() } else { format!("{} ({marks})", it.id) }
    };
    let answer = |it: &Transition| {
        let reply = match &it.reply {
            Reply::Go(targets) if targets.is_empty() => "stays".into(),
            Reply::Go(targets) => machine.ids(targets),
            Reply::Ignore => "ignored".into(),
            Reply::Forbid => "forbidden".into(),
        };
        reply + &it.guard.clause()
    };
    let event = |event: Option<usize>| {
        event.map_or("(by itself)".into(), |it| machine.events[it].name.to_string())
    };
    let columns =
        states.iter().flat_map(|it| all(*it)).map(|it| it.event).unique().sorted().collect_vec();
    let is_unnamed = |it: &usize| machine.events[*it].source == EventSource::Unnamed;
    if columns.len() > MAX_COLUMNS || columns.iter().flatten().any(is_unnamed) {
        let rows = states.iter().flat_map(|&state| {
            let rows =
                own(state).map(|it| vec![name(state), event(it.event), answer(it)]).collect_vec();
            if rows.is_empty() {
                vec![vec![name(state), String::new(), String::new()]]
            } else {
                rows
            }
        });
        return std::iter::once(["state", "event", "next"].map(String::from).to_vec())
            .chain(rows)
            .collect();
    }
    let cell = |state: usize, column: Option<usize>| {
        // What a state around it says counts unless an inner one always answers.
        let answers = all(state).filter(|it| it.event == column).collect_vec();
        let last = answers.iter().find(|it| !matches!(it.guard, Guard::If(..))).map(|it| it.source);
        let shown =
            answers.iter().filter(|it| last.is_none_or(|last| machine.is_within(it.source, last)));
        Some(shown.map(|it| answer(it)).join("; "))
            .filter(|it| !it.is_empty())
            .unwrap_or("·".into())
    };
    let rows = states.iter().map(|&state| {
        std::iter::once(name(state)).chain(columns.iter().map(|it| cell(state, *it))).collect()
    });
    std::iter::once(
        std::iter::once("state".into()).chain(columns.iter().map(|it| event(*it))).collect(),
    )
    .chain(rows)
    .collect()
}
