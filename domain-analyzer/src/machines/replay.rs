//! Follows recorded runs and written tests through a machine, and says what they cover.

use foldhash::HashSet;
use itertools::Itertools;
use serde_json::Value as Json;

use super::graph::{Attempt, Graph, START};
use super::techniques::Goal;
use crate::model::*;
use crate::study::{counted, listed};

/// A run as far as the machine allows it.
pub struct Followed {
    pub has_started: bool,
    pub path: Vec<usize>,
    /// Why the next step is not the machine's, if there is one.
    pub departure: Option<String>,
}

/// What some runs cover, out of all that can be reached.
pub struct Coverage {
    /// The label of each transition, and whether it is taken.
    pub transitions: Vec<(String, bool)>,
    /// By number, those that are entered or taken in at least one place.
    pub states_met: HashSet<usize>,
    pub transitions_met: HashSet<usize>,
    /// The runs that can all go without a transition being lost.
    pub redundant: Vec<usize>,
}

/// "3 of 4 transitions covered"
impl std::fmt::Display for Coverage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let met = self.transitions.iter().filter(|it| it.1).count();
        write!(f, "{met} of {} covered", counted(self.transitions.len(), "transition"))
    }
}

impl Graph<'_> {
    /// Where the machine has a choice, any that fits the whole run will do.
    pub fn follow(&mut self, run: &RecordedRun) -> Followed {
        if let Some(start) = run.start.as_ref().filter(|it| !self.is_called(START, it)) {
            let departure =
                format!("the model starts in `{}`, but the run in `{start}`", self.start());
            return Followed { has_started: false, path: Vec::new(), departure: Some(departure) };
        }
        // Each move of a layer has the position of the one before it.
        let (mut layers, mut departure) = (Vec::<Vec<(usize, usize)>>::new(), None);
        for step in &run.steps {
            let ends =
                |layer: &Vec<(usize, usize)>| layer.iter().map(|it| self.moves[it.0].to).collect();
            let nodes = layers.last().map_or(vec![START], ends);
            let options = nodes.iter().map(|node| self.options(*node, step)).collect_vec();
            let found = options
                .iter()
                .enumerate()
                .flat_map(|(before, it)| it.iter().flatten().map(move |at| (*at, before)));
            let layer = found.unique_by(|(at, _)| self.moves[*at].to).collect_vec();
            if layer.is_empty() {
                departure = options.into_iter().find_map(Result::err);
                break;
            }
            layers.push(layer);
        }
        let mut position = 0;
        let back = layers.iter().rev().map(|layer| {
            let (at, before) = layer[position];
            position = before;
            at
        });
        Followed {
            has_started: true,
            path: back.collect_vec().into_iter().rev().collect(),
            departure,
        }
    }

    /// The moves that a recorded step may be. The error says why it is none.
    fn options(&mut self, from: usize, step: &RecordedStep) -> Result<Vec<usize>, String> {
        let (event, args) = self.event_of(step)?;
        self.expand(from);
        let matching = |graph: &Self| {
            let fits = |it: &Attempt| {
                it.event == event && args.as_ref().is_none_or(|args| *args == it.args)
            };
            graph.nodes[from]
                .moves
                .iter()
                .copied()
                .filter(|at| fits(&graph.moves[*at].attempt))
                .collect_vec()
        };
        if let Some(args) = args.clone().filter(|_| matching(self).is_empty()) {
            let candidates = self.stepper.candidates(self.leaves(from), event);
            let group = self.arguments.group(event, &candidates);
            self.attempt(&Attempt { from, event, args, group });
        }
        let (moves, here) = (matching(self), self.machine.ids(self.leaves(from)));
        let (fitting, differences): (Vec<_>, Vec<_>) =
            moves.into_iter().map(|at| self.compare(at, step)).partition_result();
        match differences.first() {
            _ if !fitting.is_empty() => Ok(fitting),
            Some(difference) => Err(format!("on `{}` in `{here}` {difference}", step.event)),
            None => Err(format!("`{here}` has no transition for `{}`", step.event)),
        }
    }

    /// The move, if what was recorded agrees with it.
    fn compare(&self, at: usize, step: &RecordedStep) -> Result<usize, String> {
        let Exchange { state, output, is_refused, .. } = self.exchange(at);
        let outputs = output.map(|it| it.unquoted()).zip(step.output.as_ref());
        if step.is_refused.is_some_and(|it| it != is_refused) {
            let verb = if is_refused { "refuses" } else { "accepts" };
            Err(format!("the model {verb} it, but the run did not"))
        } else if let Some(seen) =
            step.state.as_ref().filter(|it| !self.is_called(self.moves[at].to, it))
        {
            Err(format!("the model goes to `{state}`, but the run to `{seen}`"))
        } else if let Some((output, seen)) = outputs.filter(|(a, b)| !is_same_output(a, b)) {
            Err(format!("the model outputs `{output}`, but the run `{seen}`"))
        } else {
            Ok(at)
        }
    }

    fn is_called(&self, node: usize, name: &str) -> bool {
        let leaves = self.leaves(node);
        let states = leaves.iter().map(|it| &self.machine.states[*it]);
        let titles: String = states.map(|it| &**it.title.as_ref().unwrap_or(&it.name)).collect();
        [self.machine.names(leaves), self.machine.ids(leaves), titles]
            .iter()
            .any(|it| bare_name(it) == bare_name(name))
    }

    /// The event, and its arguments if all were recorded.
    fn event_of(&self, step: &RecordedStep) -> Result<(usize, Option<Vec<Value>>), String> {
        let events = &self.machine.events;
        let exactly = |name: &str| events.iter().position(|it| *it.name == *name);
        let named = |name: &str| {
            exactly(name)
                .or_else(|| events.iter().position(|it| bare_name(&it.name) == bare_name(name)))
        };
        let called = step.event.match_indices('(').find_map(|(at, _)| {
            let args = step.event[at + 1..].strip_suffix(')')?;
            Some((named(&step.event[..at])?, serde_json::from_str(&format!("[{args}]")).ok()?))
        });
        let plain = |event: usize| (event, Vec::<Json>::new());
        let found =
            exactly(&step.event).map(plain).or(called).or_else(|| named(&step.event).map(plain));
        let (event, listed) =
            found.ok_or_else(|| format!("the model has no event `{}`", step.event))?;
        let mut values = vec![Value::Unknown; self.study.subject.inputs.len()];
        for (at, (name, input)) in events[event].args.iter().enumerate() {
            let Some(json) = listed.get(at).or(step.args.get(&**name)) else {
                return Ok((event, None));
            };
            let declared = &self.study.subject.inputs[*input];
            values[*input] = value_of(json, &declared.ty).unwrap_or(Value::Unknown);
            if !values[*input].is_known()
                || declared.domain.as_ref().is_some_and(|it| it.holds(&values) == Some(false))
            {
                return Err(format!("{json} is not a value that `{name}` can have"));
            }
        }
        Ok((event, Some(events[event].args.iter().map(|(_, it)| values[*it].clone()).collect())))
    }

    /// The labels of the transitions that the start and some moves take.
    pub fn covered_by(&self, moves: &[usize]) -> Vec<String> {
        let met = moves.iter().flat_map(|at| Goal::Transition.met_by(self, *at));
        Goal::Transition.met_in(self, &self.opening).into_iter().chain(met).unique().collect()
    }

    pub fn coverage(&self, paths: &[Vec<usize>]) -> Coverage {
        let refusals = |path: &[usize]| {
            path.iter().flat_map(|at| Goal::Refusal.met_by(self, *at)).unique().collect_vec()
        };
        let of_runs =
            paths.iter().map(|it| [self.covered_by(it), refusals(it)].concat()).collect_vec();
        let mut counts = of_runs.iter().flatten().counts();
        let all = self.covered_by(&(0..self.moves.len()).collect_vec()).into_iter();
        let transitions = all
            .map(|label| (counts.contains_key(&label), label))
            .map(|(met, label)| (label, met))
            .collect();
        let mut redundant = Vec::new();
        for run in (0..paths.len()).rev().sorted_by_key(|it| of_runs[*it].len()) {
            if of_runs[run].iter().all(|it| counts[it] > 1) {
                of_runs[run].iter().for_each(|it| *counts.entry(it).or_default() -= 1);
                redundant.push(run);
            }
        }
        redundant.sort_unstable();
        let opening = paths.first().map(|_| &self.opening);
        let steps = paths.iter().flatten().map(|at| &self.moves[*at].step).chain(opening);
        Coverage {
            transitions,
            states_met: steps.clone().flat_map(|it| &it.entered).copied().collect(),
            transitions_met: steps.flat_map(|it| &it.fired).map(|(it, _)| *it).collect(),
            redundant,
        }
    }

    /// Names the transitions that were neither taken nor proved impossible.
    pub fn left_open(&self) -> Option<String> {
        const MAX_NAMED: usize = 3;
        let live = super::checks::Live::of(self).transitions;
        let fired: HashSet<usize> =
            self.steps().flat_map(|it| &it.fired).map(|(it, _)| *it).collect();
        let open = self
            .machine
            .transitions
            .iter()
            .enumerate()
            .filter(|(at, it)| live[*at] && it.goes() && !fired.contains(at));
        let names =
            listed(open.take(MAX_NAMED).map(|(at, it)| format!("`{}`", self.title(at, it.source))));
        (!names.is_empty()).then(|| format!("No sequence was found for {names}"))
    }
}

fn is_same_output(expected: &str, seen: &str) -> bool {
    match expected.parse::<f64>() {
        Ok(number) => seen.parse() == Ok(number),
        Err(_) => bare_name(expected) == bare_name(seen),
    }
}

/// A cell of a sheet is text, whatever it stands for.
fn value_of(json: &Json, ty: &Type) -> Option<Value> {
    let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
    match ty {
        Type::Optional(..) if json.is_null() => Some(Value::Null),
        Type::Optional(inner, _) => value_of(json, inner),
        Type::Bool => text.to_lowercase().parse().ok().map(Value::Bool),
        Type::Text => Some(Value::text(text)),
        Type::Time(kind) => Value::parse_time(*kind, &text),
        Type::Enum(of) => of.values().find(|it| bare_name(&it.to_string()) == bare_name(&text)),
        Type::List(_, item) => json
            .as_array()?
            .iter()
            .map(|it| value_of(it, item))
            .collect::<Option<_>>()
            .map(Value::list),
        Type::Record(of) => {
            let fields = of.fields.iter().map(|it| value_of(json.get(&*it.name)?, &it.ty));
            Some(Value::Record(of.clone(), fields.collect::<Option<Vec<_>>>()?.into()))
        }
        _ => {
            let number = Num::parse(&text)?;
            ty.step()
                .is_none_or(|step| number.floor_to(&step) == number)
                .then(|| ty.value_at(&number))
        }
    }
}
