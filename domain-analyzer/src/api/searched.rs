//! The cases that runs find: those of the coverage criteria, of the search and of random testing.

use foldhash::HashSet;
use itertools::Itertools;

use super::bindings::Pair;
use super::{Document, Error, Options};
use crate::criteria::{CRITERIA, Criterion, Function, Goal, Goals, LOOP_BOUND, Mark, criterion};
use crate::model::*;
use crate::program::Event;
use crate::search::{Find, Hunt, Variation};
use crate::study::{Study, counted};
use crate::suite::{Oracle, Pick};
use crate::techniques::TECHNIQUES;

const RANDOM: (&str, &str) = ("random", "twenty valid inputs, drawn by --seed");
const SEARCH: (&str, &str) = ("search", "every branch and condition, by evolutionary search");
const RANDOM_CASES: usize = 20;
/// In a default suite of more cases, those that add neither an edge, a branch nor a kill are dropped.
const PLENTY: usize = 20;
/// Of each sort, in notes.
const MAX_LISTED: usize = 50;

/// The obligations and the picks of a suite that is being made.
pub(super) struct Draft {
    pub obligations: Vec<Obligation>,
    pub picks: Vec<Pick>,
}

/// The name and the summary of each technique that is made here alone.
pub(super) fn techniques() -> impl Iterator<Item = (&'static str, &'static str)> {
    let criteria =
        CRITERIA.iter().filter(|it| TECHNIQUES.iter().all(|other| other.name != it.name));
    criteria.map(|it| (it.name, it.summary)).chain([SEARCH, RANDOM])
}

/// The name of each technique for functions, and the title of its action.
pub(super) fn titles() -> impl Iterator<Item = (&'static str, String)> {
    let criteria =
        CRITERIA.iter().map(|it| (it.name, format!("Insert tests for {} coverage", it.name)));
    criteria.chain([(RANDOM.0, "Insert tests with random inputs".into())])
}

pub(super) fn topic(options: &Options) -> Option<&'static str> {
    match &options.techniques[..] {
        names if !names.iter().any(|name| techniques().any(|it| it.0 == name)) => None,
        [only] if only == RANDOM.0 => Some("random inputs"),
        [only] => Some(criterion(only).map_or("branches", |it| it.topic)),
        _ => Some("cases"),
    }
}

fn criteria(study: &Study, options: &Options) -> Vec<&'static Criterion> {
    let is_default = options.techniques.is_empty() && options.criteria(&study.subject).is_empty();
    let names: Vec<&str> = match &study.flow {
        Some(_) if is_default && options.run => vec!["branch", "mutation"],
        Some(_) if is_default => vec!["branch"],
        _ => options.techniques.iter().map(String::as_str).collect(),
    };
    let spelled_out = names
        .into_iter()
        .flat_map(|it| if it == SEARCH.0 { vec!["branch", "condition"] } else { vec![it] });
    spelled_out.unique().filter_map(criterion).collect()
}

impl Document<'_> {
    /// Adds what the picks of the other techniques leave open, and says what no input was found for.
    pub(super) fn search(
        &self,
        pair: &Pair,
        oracle: &Oracle,
        options: &Options,
        tests: &dyn Fn() -> Vec<ExistingCase>,
        draft: &mut Draft,
    ) -> Result<Vec<Note>, Error> {
        let (own, arity) = (&pair.own, pair.own.arity());
        if options.techniques.iter().any(|it| it == RANDOM.0) {
            add_random(own, oracle, options.seed, draft);
        }
        let criteria = criteria(own, options);
        let Some(mut function) =
            pair.function().and_then(Function::of).filter(|_| !criteria.is_empty())
        else {
            let Some(named) = criteria.iter().find(|it| it.name != "branch") else {
                return Ok(Vec::new());
            };
            let (name, spec) = (named.name, &own.subject.name);
            return Err(Error(format!(
                "`{name}` is about a function's code, and `{spec}` is bound to no function"
            )));
        };
        function.loop_bound = options.loop_bound.unwrap_or(LOOP_BOUND);
        let (study, goals) = (function.study, function.goals(&criteria));

        let flawed = [oracle.flawed(study), oracle.flawed(own)];
        let admits = |tried: &[Value]| {
            is_allowed(study, &flawed[0], tried)
                && !oracle.is_stray_null(tried)
                && pair
                    .link_of_spec()
                    .is_none_or(|it| is_allowed(own, &flawed[1], &it.inputs(tried)))
        };
        let is_given = |pick: &Pick| pick.is_settable && admits(&pair.arguments(&pick.values));
        let kept = draft.picks.iter().positions(is_given).collect_vec();
        let given = kept.iter().map(|at| pair.arguments(&draft.picks[*at].values)).collect_vec();
        let plain = study.solver.witness(&Expr::truth(true)).map(|it| it[..study.arity()].to_vec());
        let seeds = draft.picks.iter().map(|it| pair.arguments(&it.values)).chain(plain).collect();
        let is_named = !options.techniques.is_empty();
        let is_thorough = is_named || options.run;
        let runs = options.run && !options.allow_effects;
        let hunt = Hunt {
            goals: &goals,
            sources: &self.sources,
            seed: options.seed,
            admits: &admits,
            is_thorough,
            runs,
        };
        let mut finds = hunt.finds(&given, seeds);
        let notes = if is_named { left_open(&goals, &finds) } else { Vec::new() };

        let tests = if options.only_missing { tests() } else { Vec::new() };
        let tested: HashSet<usize> =
            tests.iter().flat_map(|it| goals.met_by(&pair.arguments(&it.inputs))).collect();
        let is_whole = settles_all(&goals, &finds, options.run);
        let new = finds.split_off(given.len().min(finds.len()));
        let oblige = |at: &usize| {
            Obligation::new(goals.list[*at].label.clone(), Expr::truth(tested.contains(at)))
        };
        let mut idle = Vec::new();
        for (at, find) in std::iter::zip(kept, finds) {
            idle.extend(find.goals.is_empty().then_some(at));
            let others = find.goals.iter().filter(|it| !is_branch(&goals.list[**it]));
            let meets = draft.add_obligations(others.map(oblige));
            draft.picks[at].meets.extend(meets);
        }
        let is_wanted =
            |it: &Find| !it.goals.is_empty() && (is_thorough || it.is_settled(options.run));
        for find in new.into_iter().filter(is_wanted) {
            let meets = draft.add_obligations(find.goals.iter().map(oblige));
            let values = own.solver.as_in_a_test(&pair.inputs(&find.arguments));
            draft.add_pick(Pick { values, meets, is_settable: true }, arity);
        }
        if options.run && !is_named {
            draft.drop_idle(idle, own.edges().len());
        }
        // What the solver took for a value that no test can set has been reached after all.
        if is_whole && draft.picks.iter().any(|it| it.is_settable) {
            draft.picks.retain(|it| it.is_settable);
        }
        Ok(notes)
    }
}

fn is_branch(goal: &Goal) -> bool {
    matches!(goal.mark, Mark::Event(Event::Decision(..)))
}

/// Whether the finds leave nothing for a case with an opaque value to do.
fn settles_all(goals: &Goals, finds: &[Find], will_run: bool) -> bool {
    let is_settled = |it: &Find| it.is_settled(will_run);
    let met = finds.iter().flat_map(|it| &it.goals).filter(|at| is_branch(&goals.list[**at]));
    let has_every_branch = met.count() == goals.list.iter().filter(|it| is_branch(it)).count();
    (has_every_branch && finds.iter().all(is_settled))
        || (will_run && finds.iter().any(is_settled) && finds.iter().all(|it| it.is_exact))
}

impl Draft {
    /// Gives their numbers.
    fn add_obligations(&mut self, new: impl IntoIterator<Item = Obligation>) -> Vec<usize> {
        let first = self.obligations.len();
        self.obligations.extend(new);
        (first..self.obligations.len()).collect()
    }

    /// It joins a pick with the same arguments, or replaces one that needs an opaque value.
    fn add_pick(&mut self, new: Pick, arity: usize) {
        match self.picks.iter_mut().find(|it| it.values[..arity] == new.values[..arity]) {
            Some(same) if same.is_settable => same.meets.extend(new.meets),
            Some(same) => *same = new,
            None => self.picks.push(new),
        }
    }

    /// The first obligations are the edges.
    fn drop_idle(&mut self, idle: Vec<usize>, edges: usize) {
        for at in idle.into_iter().rev() {
            let is_needed = |it: &usize| *it < edges || !self.obligations[*it].given.is_empty();
            if self.picks.len() > PLENTY && !self.picks[at].meets.iter().any(is_needed) {
                self.picks.remove(at);
            }
        }
    }
}

/// In a gap or an overlap, a case could only be a to-do.
fn is_allowed(study: &Study, flawed: &[Expr], inputs: &[Value]) -> bool {
    let all = || study.solver.as_in_a_test(inputs);
    study.solver.admits(inputs)
        && (flawed.is_empty() || !flawed.iter().any(|it| it.holds(&all()) == Some(true)))
}

fn add_random(study: &Study, oracle: &Oracle, seed: u64, draft: &mut Draft) {
    const MAX_DRAWS: usize = 5000;
    let (mut variation, flawed) = (Variation::new(study, seed), oracle.flawed(study));
    let drawn = std::iter::repeat_with(|| variation.fresh_arguments()).take(MAX_DRAWS);
    let valid = drawn.filter(|it| is_allowed(study, &flawed, it) && !oracle.is_stray_null(it));
    for (number, inputs) in (1..=RANDOM_CASES).zip(valid.unique()) {
        let label = format!("random input {number} of seed {seed}");
        let meets = draft.add_obligations([Obligation::new(label, Expr::truth(false))]);
        let values = study.solver.as_in_a_test(&inputs);
        draft.picks.push(Pick { values, meets, is_settable: true });
    }
}

/// The goals that no find meets: those that are proved impossible, and the others.
fn left_open(goals: &Goals, finds: &[Find]) -> Vec<Note> {
    let met: HashSet<usize> = finds.iter().flat_map(|it| it.goals.iter().copied()).collect();
    let [mut survivors, mut equivalent, mut infeasible, mut undecided]: [Vec<String>; 4] =
        Default::default();
    for (_, goal) in goals.list.iter().enumerate().filter(|it| !met.contains(&it.0)) {
        match (goals.function.obstacle(goal), &goal.mark) {
            (None, Mark::Kills(_)) => survivors.push(format!("Survivor: no case {}", goal.label)),
            (Some(_), Mark::Kills(_)) => {
                equivalent.push(format!("Equivalent mutant: no input {}", goal.label))
            }
            (Some(why), _) => infeasible.push(format!("Infeasible: {}, since {why}", goal.label)),
            (None, _) => undecided.push(crate::program::one_line(&goal.label)),
        }
    }
    let cut = [survivors, equivalent, infeasible].into_iter().flat_map(|list| {
        let more = (list.len() > MAX_LISTED)
            .then(|| format!("And {} of that kind", counted(list.len() - MAX_LISTED, "other")));
        list.into_iter().take(MAX_LISTED).chain(more)
    });
    cut.chain(goals.function.caveat()).map(Note::Remark).chain(Note::undecided(undecided)).collect()
}
