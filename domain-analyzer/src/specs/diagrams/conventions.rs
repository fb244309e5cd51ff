//! What a drawn diagram leaves to its reader: where it starts, and what choices and forks mean.

use foldhash::HashSet;
use itertools::Itertools;

use super::diagram::{Arrow, Deed, Hook, Trigger};
use super::notation::is_else;
use super::script;
use super::statements::{BORDER, Drawing};
use crate::model::Name;
use crate::model::machine::{Machine, ROOT, Rigour, StateKind};
use crate::specs::Reading;

/// The arrows that one choice may be spelled out into.
const MAX_WAYS: usize = 10_000;

impl Drawing<'_> {
    pub fn finish(mut self, reading: &mut Reading) {
        if let Some(&open) = self.open.get(1) {
            self.diagram
                .refuse(self.diagram.machine.states[open].span, "This state has no closing `}`");
        }
        std::mem::take(&mut self.bars).into_iter().unique().for_each(|bar| self.bar(bar));
        std::mem::take(&mut self.choices)
            .into_iter()
            .unique()
            .for_each(|choice| self.choice(choice));
        self.drop_descriptions();
        self.start_all();
        self.take_parameters();
        self.take_history_defaults();
        self.settle_bare_arrows();

        let mut events = self.diagram.arrows.iter().filter_map(occasion);
        if events.any(|(_, name)| !script::is_name(&name.replace('-', "_"))) {
            self.diagram.machine.rigour = Rigour::Sketch;
        }
        self.diagram.finish(self.text, reading);
    }

    /// An arrow out of a history says where it leads while there is nothing to remember.
    fn take_history_defaults(&mut self) {
        let (machine, arrows) = (&mut self.diagram.machine, &mut self.diagram.arrows);
        let defaults = arrows.extract_if(.., |it| machine.states[it.source].is_history());
        for default in defaults.collect_vec() {
            machine.states[default.source].initial = default.targets;
        }
    }

    /// An arrow without a guard takes what the guards on its event leave. Without an event, too,
    /// it waits for the end of its state.
    fn settle_bare_arrows(&mut self) {
        let (machine, arrows) = (&self.diagram.machine, &mut self.diagram.arrows);
        let guarded: HashSet<_> =
            arrows.iter().filter(|it| !it.is_bare()).filter_map(occasion).collect();
        for arrow in arrows.iter_mut().filter(|it| it.is_bare()) {
            arrow.is_otherwise |= occasion(arrow).is_some_and(|it| guarded.contains(&it));
            arrow.awaits_end = arrow.trigger == Trigger::Unnamed && can_end(machine, arrow.source);
        }
    }

    /// Joins each arrow into a choice with each arrow out of it, whose label is a guard.
    fn choice(&mut self, choice: usize) {
        let arrows = || self.diagram.arrows.iter().chain(&self.starts);
        let (ways_in, ways_out) = (
            arrows().filter(|it| it.targets == [choice]).count(),
            arrows().filter(|it| it.source == choice).count(),
        );
        let loops = arrows().any(|it| it.source == choice && it.targets == [choice]);
        if loops || !(1..=MAX_WAYS).contains(&(ways_in * ways_out)) {
            return;
        }
        let mut branches =
            self.diagram.arrows.extract_if(.., |it| it.source == choice).collect_vec();
        self.guard_branches(choice, &mut branches);
        let joined = |first: &Arrow, second: &Arrow| Arrow {
            span: second.span,
            targets: second.targets.clone(),
            guards: [&first.guards[..], &second.guards].concat(),
            unless: [&first.unless[..], &second.unless].concat(),
            deeds: [&first.deeds[..], &second.deeds].concat(),
            ..first.clone()
        };
        for arrows in [&mut self.diagram.arrows, &mut self.starts] {
            let entering = arrows.extract_if(.., |it| it.targets == [choice]).collect_vec();
            arrows.extend(entering.iter().cartesian_product(&branches).map(|(a, b)| joined(a, b)));
        }
        self.remove(choice);
    }

    /// Leaves each branch of a choice with a guard and no event.
    fn guard_branches(&self, choice: usize, branches: &mut [Arrow]) {
        let machine = &self.diagram.machine;
        for branch in branches.iter_mut() {
            if let Trigger::Event(words) = std::mem::replace(&mut branch.trigger, Trigger::Unnamed)
            {
                let test =
                    words.strip_prefix("if ").or(words.strip_prefix("IF ")).unwrap_or(&words);
                branch.guards.extend((!is_else(test)).then(|| test.to_owned()));
            }
        }
        let is_unsaid = branches.iter().filter(|it| it.is_bare()).count() > 1;
        // The `yes` of one choice is not that of another.
        let is_prose =
            !branches.iter().flat_map(|it| &it.guards).any(|it| it.contains(['<', '>', '=', '!']));
        for branch in branches.iter_mut() {
            let target = (is_unsaid && branch.is_bare()).then(|| machine.ids(&branch.targets));
            branch.guards.extend(target.map(|it| format!("to {it}")));
            for guard in branch.guards.iter_mut().filter(|_| is_prose) {
                *guard = format!("{}: {guard}", machine.states[choice].id);
            }
        }
        let guarded = branches.iter().filter(|it| !it.guards.is_empty());
        let others = guarded.map(|it| it.guards.clone()).collect_vec();
        branches.iter_mut().filter(|it| it.is_bare()).for_each(|it| it.unless = others.clone());
    }

    /// `pay(amount)` is the event `pay` if guards test its parameters. `press(A)` is a name.
    fn take_parameters(&mut self) {
        let guards = self.diagram.arrows.iter().flat_map(|it| &it.guards);
        let words = guards.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let tested: HashSet<String> = words.map(str::to_owned).collect();
        for arrow in &mut self.diagram.arrows {
            let Trigger::Event(label) = arrow.trigger.clone() else { continue };
            let Some((name, list)) = label.strip_suffix(')').and_then(|it| it.split_once('('))
            else {
                continue;
            };
            let names = list.split(',').filter_map(|it| it.split(':').next()).map(str::trim);
            let is_tested = |it: &str| script::is_name(it) && tested.contains(it);
            if script::is_name(name) && names.clone().all(is_tested) {
                arrow.trigger = Trigger::Event(name.into());
                arrow.parameters = names.map(Name::from).collect();
            }
        }
    }

    /// States inside one, none of which has an arrow, only describe it.
    fn drop_descriptions(&mut self) {
        let (machine, arrows) =
            (&self.diagram.machine, self.diagram.arrows.iter().chain(&self.starts));
        let ends = arrows.flat_map(|it| it.targets.iter().chain([&it.source]));
        let busy: HashSet<usize> = ends.flat_map(|it| machine.outwards(*it).skip(1)).collect();
        let is_idle = |it: usize| it != ROOT && !busy.contains(&it);
        let idle = machine.states.iter().positions(|it| it.parent.is_some_and(is_idle));
        idle.collect_vec().into_iter().for_each(|it| self.remove(it));
    }

    /// A fork into the regions of a parallel state enters them all.
    fn bar(&mut self, bar: usize) {
        let (machine, arrows) = (&self.diagram.machine, &mut self.diagram.arrows);
        let targets = arrows
            .iter()
            .filter(|it| it.source == bar)
            .flat_map(|it| it.targets.clone())
            .collect_vec();
        let are_parallel = |[a, b]: [&usize; 2]| {
            let shared = machine.outwards(*a).find(|it| machine.is_within(*b, *it));
            shared.is_some_and(|it| machine.states[it].kind == StateKind::Parallel)
        };
        if targets.len() < 2 || !targets.iter().array_combinations().all(are_parallel) {
            let message = "A join, or a fork to states that are not parallel, is not supported. It is read as a plain state";
            return self.diagram.unsupported(machine.states[bar].span, message);
        }
        arrows.retain(|it| it.source != bar);
        let entering = arrows.iter_mut().chain(&mut self.starts).filter(|it| it.targets == [bar]);
        entering.for_each(|it| it.targets = targets.clone());
        self.remove(bar);
    }

    fn remove(&mut self, state: usize) {
        let states = &mut self.diagram.machine.states;
        if let Some(parent) = states[state].parent.take() {
            states[parent].children.retain(|it| *it != state);
        }
    }

    /// Where no arrow says so, a level starts in each of its states that no arrow enters.
    fn start_all(&mut self) {
        let arrows =
            self.diagram.arrows.iter().chain(&self.starts).filter(|it| it.targets != [it.source]);
        let mut entered: HashSet<usize> = arrows.flat_map(|it| it.targets.clone()).collect();
        let used: HashSet<usize> = self
            .diagram
            .arrows
            .iter()
            .flat_map(|it| self.diagram.machine.outwards(it.source))
            .collect();
        let mut starts =
            std::mem::take(&mut self.starts).into_iter().into_group_map_by(|it| it.source);
        for owner in 0..self.diagram.machine.states.len() {
            let machine = &self.diagram.machine;
            let is_first = |it: &usize| !entered.contains(it) && used.contains(it);
            let unentered = machine.substates(owner).filter(is_first);
            let implied = unentered
                .map(|it| Arrow::new(machine.states[it].span, owner, vec![it], Trigger::Unnamed));
            let is_parallel = |it: usize| machine.states[it].kind == StateKind::Parallel;
            let is_entered =
                entered.contains(&owner) || machine.states[owner].parent.is_none_or(is_parallel);
            let implied = implied.filter(|_| is_entered && !is_parallel(owner));
            let arrows = starts.remove(&owner).unwrap_or_else(|| implied.collect());
            entered.extend(arrows.iter().flat_map(|it| &it.targets));
            self.start(owner, arrows);
        }
    }

    fn start(&mut self, owner: usize, mut arrows: Vec<Arrow>) {
        arrows.iter_mut().flat_map(|it| &mut it.deeds).for_each(|it| *it = it.clone().declaring());
        let machine = &mut self.diagram.machine;
        match arrows.as_slice() {
            [] => {}
            [only] if only.trigger == Trigger::Unnamed && only.is_bare() => {
                machine.states[owner].initial = only.targets.clone();
                let hook = |deed: &Deed| Hook { state: owner, is_entry: true, deed: deed.clone() };
                self.diagram.hooks.extend(only.deeds.iter().map(hook));
            }
            // It takes an event to get going, so the start is a state of its own.
            [first, ..] => {
                let name =
                    if owner == ROOT { BORDER.into() } else { machine.states[owner].name.clone() };
                let source = machine.add_state(name, first.span, owner);
                machine.states[source].id = format!("start of {}", machine.states[owner].id).into();
                machine.states[owner].initial = vec![source];
                self.diagram
                    .arrows
                    .splice(..0, arrows.into_iter().map(|it| Arrow { source, ..it }));
            }
        }
    }
}

/// The state and the named event that an arrow answers.
fn occasion(arrow: &Arrow) -> Option<(usize, Name)> {
    let Trigger::Event(name) = &arrow.trigger else { return None };
    Some((arrow.source, name.clone()))
}

fn can_end(machine: &Machine, state: usize) -> bool {
    let is_final = |it: usize| machine.states[it].is_final;
    let mut inner = machine.substates(state);
    match machine.states[state].kind {
        StateKind::Parallel => inner.all(|it| is_final(it) || machine.substates(it).any(is_final)),
        _ => inner.any(is_final),
    }
}
