//! Makes the cases of a subject.

use std::cell::{LazyCell, RefCell};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::bindings::Pair;
use super::document::no_such;
use super::searched::{self, Draft};
use super::set_ups::set_up;
use super::{Analyzer, Document, Error, combine};
use crate::languages::is_too_long;
use crate::model::*;
use crate::study::{Study, listed};
use crate::suite::{Oracle, Pick, Sampler, Status, holds_pair, select, status};
use crate::techniques::{self, TECHNIQUES, Technique, default_for, spare_obligations};

/// Which cases to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// None asks for the default suite.
    pub techniques: Vec<String>,
    pub strength: Option<usize>,
    /// The time that may be spent on making a combinatorial suite smaller.
    pub shrink: Option<std::time::Duration>,
    pub seed: u64,
    /// Leave out the obligations that the project's tests already meet.
    pub only_missing: bool,
    /// Run the user's function for the expected values that are not known otherwise.
    pub run: bool,
    /// Run it even if it changes files, starts processes or uses the network.
    #[serde(default)]
    pub allow_effects: bool,
    /// Rounds of a loop that a path may have.
    #[serde(default)]
    pub loop_bound: Option<usize>,
    /// Recorded runs of a machine, whose cases are to leave out what those cover.
    #[serde(default)]
    pub recordings: Vec<std::path::PathBuf>,
}

/// The cases of one subject.
#[derive(Clone, Debug)]
pub struct Generated {
    pub subject: String,
    /// The name of each of a case's inputs.
    pub inputs: Vec<Name>,
    pub cases: Vec<Case>,
    /// The same cases as calls of the subject's function, where it has one that tests can call.
    pub suite: Option<Suite>,
    /// The same cases step by step, for a machine.
    pub sequences: Option<Sequences>,
    /// For each case, what its environment has to be like, unless it is as usual.
    pub set_ups: Vec<Option<String>>,
    /// What was left out, and why.
    pub notes: Vec<Note>,
}

impl Document<'_> {
    pub fn generate(&self, subject: usize, options: &Options) -> Result<Generated, Error> {
        if let Some(machine) = self.machine(subject) {
            return self.sequences(machine, options);
        }
        let study = self.study(subject)?.composed();
        let function = study.program().cloned();
        let (generated, is_settled) = self.generate_for(study, options)?;
        let detached = function
            .filter(|_| !is_settled)
            .and_then(|it| self.language_of(&it)?.detached(&self.sources, &it));
        let Some(method) = detached else { return Ok(generated) };
        let study = Study::of_function(&method.into(), &self.sources);
        Ok(match self.generate_for(study, &Options { run: false, ..options.clone() })? {
            (on_stand_ins, true) => on_stand_ins,
            _ => generated,
        })
    }

    /// The flag is false for a default suite in which no case has an outcome or awaits a run.
    fn generate_for(&self, study: Study, options: &Options) -> Result<(Generated, bool), Error> {
        let (pair, problem) = self.pair(study);
        let study = &pair.own;
        if study.subject.has_broken_parts() {
            return Err(Error(format!(
                "`{}` has syntax errors, which `fencepost check` lists",
                study.subject.name
            )));
        }
        if let Some(model) =
            study.subject.model.as_ref().filter(|_| !options.names_other_techniques())
        {
            return Ok((combine::cases(&study.subject, model, options)?, true));
        }
        let techniques = techniques(study, options)?;
        let (mut obligations, mut notes) =
            (Vec::new(), Vec::from_iter(problem.map(Note::Obstacle)));
        let tests = LazyCell::new(|| self.tests(&pair));
        for criterion in options.criteria(&study.subject) {
            let request = options.request();
            let made =
                techniques::combine(study, criterion, &tests, options.only_missing, request)?;
            obligations.extend(made.obligations);
            notes.extend(made.notes);
        }
        obligations.extend(techniques.iter().flat_map(|it| (it.obligations)(study)));
        if options.techniques.is_empty() {
            obligations.extend(disagreements(&pair));
        }
        let oracle = Oracle::new(pair.spec(), pair.function(), pair.link());
        let (mut picks, unmet) = select(study, &obligations, &oracle.flawed(study));
        picks.retain(|pick| !oracle.is_stray_null(&pick.values));
        let mut draft = Draft { obligations, picks };
        notes.extend(self.search(&pair, &oracle, options, &|| tests.clone(), &mut draft)?);
        let Draft { mut obligations, mut picks } = draft;
        let is_settled = !options.techniques.is_empty()
            || study.flow.is_none()
            || add_runnable(study, &oracle, options.run, &mut obligations, &mut picks)
            || pair.other.is_some();
        if options.only_missing {
            picks.retain(|pick| {
                pick.meets.iter().map(|at| &obligations[*at]).any(|it| {
                    status(study, &it.met_by, &tests) < Status::Todo
                        && it.pair.as_ref().is_none_or(|it| !holds_pair(study, it, &tests))
                })
            });
        }
        let (mut cases, calls): (Vec<Case>, Vec<Case>) =
            picks.iter().map(|it| case(&pair, &oracle, &obligations, it)).unzip();
        // A run finds many an edge that the solver could not.
        let is_searched = options.run && options.techniques.is_empty() && study.flow.is_some();
        notes.extend(undecided(study, &obligations, &unmet).filter(|_| !is_searched));
        let function = pair.function().and_then(Study::program);
        notes.extend(function.and_then(|it| {
            let why = it.obstacle.as_ref()?;
            Some(Note::Obstacle(format!("A test cannot call `{}`: {why}", it.name)))
        }));
        let topic = match techniques.as_slice() {
            [] => searched::topic(options).unwrap_or("combinations"),
            [only] => only.topic,
            _ => "cases",
        };
        let mut suite = function.filter(|it| it.obstacle.is_none()).map(|function| Suite {
            function: function.clone(),
            topic: topic.into(),
            set_up: None,
            cases: calls,
            failure: None,
        });
        if let Some(suite) = suite.as_mut().filter(|_| options.run) {
            notes.extend(self.record(suite, &mut cases, options)?);
        }
        suite.iter_mut().for_each(|suite| pair.withdraw_rejected(suite, &mut cases));
        suite
            .iter_mut()
            .for_each(|suite| crate::suite::blank_doubtful_objects(suite, study.library));
        suite.iter_mut().flat_map(|it| &mut it.cases).for_each(leave_out_long_values);
        name_uniquely(&mut cases);
        suite.iter_mut().for_each(|suite| name_uniquely(&mut suite.cases));
        let inputs =
            study.subject.inputs[..study.arity()].iter().map(|input| input.name.clone()).collect();
        let generated = Generated {
            set_ups: cases.iter().map(|it| set_up(&study.subject, &it.inputs)).collect(),
            subject: study.subject.name.clone(),
            inputs,
            cases,
            suite,
            sequences: None,
            notes,
        };
        Ok((generated, is_settled))
    }
}

/// Those that are asked for, but for the combinatorial ones.
fn techniques(study: &Study, options: &Options) -> Result<Vec<&'static Technique>, Error> {
    let named = |name: &String| {
        if crate::machines::SEQUENCE_TECHNIQUES.iter().any(|it| it.0 == name) {
            let subject = &study.subject.name;
            return Err(Error(format!("`{name}` is for state machines, and `{subject}` is none")));
        }
        let known = TECHNIQUES.iter().copied().find(|it| it.name == name);
        known.ok_or_else(|| {
            Error(format!(
                "among the techniques {}",
                no_such(name, Analyzer::techniques().iter().map(|it| it.0))
            ))
        })
    };
    let names = &options.techniques;
    if names.is_empty() && options.criteria(&study.subject).is_empty() {
        Ok(default_for(study))
    } else {
        let is_elsewhere = |name: &String| {
            combine::criterion(name).is_some() || searched::techniques().any(|it| it.0 == name)
        };
        names.iter().unique().filter(|name| !is_elsewhere(name)).map(named).collect()
    }
}

/// A suite must not pass where the function is known to disagree with its spec.
fn disagreements(pair: &Pair) -> impl Iterator<Item = Obligation> {
    pair.mismatches().into_iter().map(|mismatch| {
        let values = if pair.own.flow.is_some() { mismatch.arguments } else { mismatch.inputs };
        let given: Vec<(usize, Value)> = values.into_iter().enumerate().collect();
        let goal = Expr::all(
            given.iter().map(|(at, it)| pair.own.subject.term(*at).compare_to(Cmp::Eq, it.clone())),
        );
        let label = format!("{}, where code and spec disagreed", crate::study::in_words(&goal));
        Obligation { given, ..Obligation::new(label, goal) }
    })
}

/// A suite of nothing but to-dos gets a few plain or special values whose outcome is known.
/// False if it still has none, and none that a run will settle.
fn add_runnable(
    study: &Study,
    oracle: &Oracle,
    will_run: bool,
    obligations: &mut Vec<Obligation>,
    picks: &mut Vec<Pick>,
) -> bool {
    const MAX_ADDED: usize = 2;
    let arguments = |pick: &Pick| pick.values[..study.arity()].to_vec();
    let known = RefCell::new(foldhash::HashMap::default());
    let is_runnable = |pick: &Pick| {
        pick.is_settable
            && *known.borrow_mut().entry(arguments(pick)).or_insert_with(|| {
                !oracle.is_stray_null(&pick.values)
                    && !matches!(oracle.for_arguments(&mut arguments(pick)), Expected::Todo(_))
            })
    };
    let mut sampler = LazyCell::new(|| Sampler::new(study, oracle));
    for pick in picks.iter_mut().filter(|it| it.is_settable && !is_runnable(it)) {
        sampler.iter_mut().for_each(|it| it.complete(pick, obligations));
    }
    let open = picks.iter_mut().filter(|it| it.is_settable && !is_runnable(it));
    crate::suite::complete(study, oracle, obligations, open);
    if picks.iter().any(is_runnable) {
        // Cases that all pass null have hardly begun.
        let has_null = |it: &Vec<Value>| it.contains(&Value::Null);
        if picks.iter().all(|it| has_null(&arguments(it)) || !is_runnable(it)) {
            let others = sampler.take().map(|it| it.explore(&[])).unwrap_or_default();
            add_plain(study, others.into_iter().filter(|it| !has_null(it)), obligations, picks);
        }
        return true;
    }
    let spare = spare_obligations(study);
    // Arguments that may not lead where they were meant to still lead somewhere.
    let plain = select(study, &spare, &[]).0;
    let stray = |it: &Pick| Pick {
        values: oracle.with_nulls(&it.values),
        meets: vec![0],
        is_settable: true,
    };
    let strays: Vec<Pick> = picks.iter().chain(plain.first()).map(stray).collect();
    let mut added: Vec<Pick> = plain.into_iter().filter(is_runnable).take(MAX_ADDED).collect();
    if added.is_empty() {
        added.extend(strays.into_iter().find(is_runnable));
    }
    for mut pick in added {
        obligations.push(spare[pick.meets[0]].clone());
        pick.meets = vec![obligations.len() - 1];
        picks.retain(|it| arguments(it) != arguments(&pick));
        picks.push(pick);
    }
    if !picks.iter().any(is_runnable) {
        let starts = picks.iter().map(arguments).collect_vec();
        let mut others = match sampler.take() {
            Some(sampler) => sampler.explore(&starts),
            None => crate::suite::explore(study, oracle, &starts),
        };
        let awaits_run = |it: &Pick| {
            it.is_settable
                && matches!(
                    oracle.for_arguments(&mut arguments(it)),
                    Expected::Todo(Todo::NotModelled(_))
                )
        };
        if will_run && others.is_empty() && !picks.iter().any(awaits_run) {
            others.extend(
                select(study, &spare[..1], &[]).0.iter().filter(|it| awaits_run(it)).map(arguments),
            );
        }
        let is_settled = !others.is_empty() || will_run && picks.iter().any(awaits_run);
        add_plain(study, others.into_iter(), obligations, picks);
        return is_settled;
    }
    true
}

/// Adds cases that were chosen for no obligation.
fn add_plain(
    study: &Study,
    found: impl Iterator<Item = Vec<Value>>,
    obligations: &mut Vec<Obligation>,
    picks: &mut Vec<Pick>,
) {
    for arguments in found {
        obligations.push(spare_obligations(study).swap_remove(0));
        picks.retain(|it| it.values[..study.arity()] != arguments);
        let (values, meets) = (study.solver.as_in_a_test(&arguments), vec![obligations.len() - 1]);
        picks.push(Pick { values, meets, is_settable: true });
    }
}

/// A pick as a case of its subject, and as a call of the function.
fn case(pair: &Pair, oracle: &Oracle, obligations: &[Obligation], pick: &Pick) -> (Case, Case) {
    let study = &pair.own;
    let mut inputs = pick.values[..study.arity()].to_vec();
    let (arguments, mut expected) = match study.flow {
        Some(_) => {
            let expected = oracle.for_arguments(&mut inputs);
            (inputs.clone(), expected)
        }
        None => oracle.for_inputs(&inputs),
    };
    let first = &obligations[pick.meets[0]];
    if !pick.is_settable {
        let needed = study.named(&pick.values, &first.goal).split_off(study.arity());
        let needed = listed(
            needed
                .iter()
                .filter(|(_, value)| value.is_known())
                .take(2)
                .map(|(name, value)| format!("{name} = {}", crate::study::shown(value))),
        );
        let what = if needed.is_empty() { first.label.clone() } else { needed };
        expected = Expected::todo(format!("arrange for {what}, and supply the expected result"));
    }
    let covers: Vec<String> =
        pick.meets.iter().map(|at| obligations[*at].label.clone()).unique().collect();
    let sharing = pick
        .meets
        .iter()
        .map(|at| &obligations[*at])
        .take_while(|it| it.shares)
        .map(|it| &it.label)
        .take(3);
    let name = crate::program::one_line(&if first.shares {
        sharing.unique().join(", ")
    } else {
        first.label.clone()
    });
    let call = Case {
        name: name.clone(),
        expected: oracle.as_result(&expected, &arguments),
        inputs: arguments,
        covers: covers.clone(),
    };
    let expected = if study.flow.is_some() { call.expected.clone() } else { expected };
    (Case { name, inputs, expected, covers }, call)
}

/// They would take megabytes of a test file.
fn leave_out_long_values(call: &mut Case) {
    if matches!(&call.expected, Expected::Returns(value, _) if is_too_long(value)) {
        call.expected = Expected::todo("check the result, which is too long to write out");
    }
    for input in call.inputs.iter_mut().filter(|it| is_too_long(it)) {
        *input = Value::Unknown;
        call.expected = Expected::todo("supply the long argument and the expected result");
    }
}

fn name_uniquely(cases: &mut [Case]) {
    let mut seen = foldhash::HashMap::<String, usize>::default();
    for case in cases {
        let count = seen.entry(case.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            case.name = format!("{} ({count})", case.name);
        }
    }
}

/// Names the obligations that were neither met nor proved impossible.
fn undecided(study: &Study, obligations: &[Obligation], unmet: &[usize]) -> Option<Note> {
    let open =
        unmet.iter().map(|at| &obligations[*at]).filter(|it| !study.solver.is_impossible(&it.goal));
    Note::undecided(open.map(|it| crate::program::one_line(&it.label)))
}
