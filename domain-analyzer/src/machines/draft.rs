//! Makes a machine that allows some recorded runs.

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::machine::*;
use crate::model::{RecordedRun, RecordedStep, Span, bare_name};

/// The state before the first event, where no run names it.
const UNNAMED_START: &str = "start";

/// Where states were not recorded, each is named after the event that leads to it.
pub fn draft(runs: &[RecordedRun]) -> Machine {
    let named_start = runs.iter().find_map(|it| it.start.clone());
    let mut arrows: Vec<(Option<String>, &str, Option<String>)> = Vec::new();
    let (mut ends, mut spellings) = (Vec::new(), HashMap::default());
    for run in runs {
        let mut here = None;
        for step in &run.steps {
            let to = target(step).map(|it| spellings.entry(bare_name(&it)).or_insert(it).clone());
            arrows.push((here.clone(), event(step), to.clone()));
            here = to.or(here);
        }
        ends.extend(here);
    }
    let arrows = arrows.into_iter().unique().collect_vec();
    let start = named_start.or_else(|| like_the_start(&arrows)).unwrap_or(UNNAMED_START.into());

    let mut machine = Machine::new("", Span::default(), Choice::Unique, Rigour::Spec);
    let (mut states, mut events) = (HashMap::default(), HashMap::default());
    let mut state = |machine: &mut Machine, name: &str| {
        *states
            .entry(name.to_owned())
            .or_insert_with(|| machine.add_state(name.into(), Span::default(), ROOT))
    };
    machine.states[ROOT].initial = vec![state(&mut machine, &start)];
    for (from, event, to) in arrows
        .iter()
        .map(|(from, event, to)| (from.as_ref().unwrap_or(&start), *event, to))
        .unique()
    {
        let source = state(&mut machine, from);
        let reply =
            to.as_ref().map_or(Reply::Forbid, |to| Reply::Go(vec![state(&mut machine, to)]));
        let event = *events.entry(event).or_insert_with(|| {
            machine.add_event(event.into(), Span::default(), EventSource::Outside)
        });
        machine.transitions.push(Transition::new(Span::default(), source, Some(event), reply));
    }
    for end in ends.iter().unique().map(|it| state(&mut machine, it)).collect_vec() {
        let leaves = |it: &Transition| it.source == end && it.targets().iter().any(|to| *to != end);
        machine.states[end].is_final = !machine.transitions.iter().any(leaves);
    }
    machine
}

/// Without the arguments of a call.
fn event(step: &RecordedStep) -> &str {
    let name = step.event.split_once('(').filter(|it| it.1.ends_with(')') && !it.0.is_empty());
    name.map_or(&step.event, |it| it.0)
}

/// `None` for a refusal.
fn target(step: &RecordedStep) -> Option<String> {
    let name = step.state.clone().unwrap_or_else(|| format!("after_{}", event(step)));
    (step.is_refused != Some(true)).then_some(name)
}

/// The one state that was seen to do something that the start does, and nothing against it.
fn like_the_start(arrows: &[(Option<String>, &str, Option<String>)]) -> Option<String> {
    let first: HashMap<_, _> =
        arrows.iter().filter(|it| it.0.is_none()).map(|it| (it.1, &it.2)).collect();
    let shared = arrows
        .iter()
        .filter_map(|(from, event, to)| Some((from.as_ref()?, *first.get(event)? == to)));
    let agreeing = shared.into_grouping_map().min().into_iter().filter(|(_, agrees)| *agrees);
    agreeing.exactly_one().ok().map(|(state, _)| state.clone())
}
