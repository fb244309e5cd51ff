//! Chooses the values to try for the arguments of an event: from the classes and edges of its
//! inputs and guards, given the values that the variables have at that moment.

use std::rc::Rc;

use foldhash::HashMap;
use itertools::Itertools;

use crate::logic::Answer;
use crate::model::machine::*;
use crate::model::*;
use crate::study::{Study, conditions, decides, in_words};
use crate::suite::typical;

/// An event with no more combinations of arguments than this is tried with all, where it stores them.
const MAX_LISTED: usize = 32;
/// Pairs of one state's guards that are searched for an overlap.
const MAX_PAIRS: usize = 500;
/// The name of the partition whose classes are guards.
const GUARDS: &str = "the guards";

/// Something that the arguments and variables of an event should be tried with.
pub struct Aim {
    pub kind: AimKind,
    pub label: String,
    pub goal: Expr,
    wishes: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AimKind {
    /// It leads to a transition, an overlap or a gap.
    Branch,
    Class,
    Edge,
    /// One condition alone decides a guard.
    Cause,
}

/// An event as some guards see it.
struct Group {
    event: usize,
    aims: Vec<Aim>,
    /// The variables that its aims read.
    read: Vec<usize>,
}

type Samples = Rc<[Vec<Value>]>;

pub struct Arguments<'a> {
    machine: &'a Machine,
    study: &'a Study<'a>,
    /// The inputs whose values outlive their event.
    stored: Vec<usize>,
    groups: Vec<Group>,
    group_of: HashMap<(usize, Vec<usize>), usize>,
    samples: HashMap<(usize, Vec<Value>), Samples>,
    answers: HashMap<Expr, Answer<Vec<Value>>>,
    /// Other arguments would lead to no other transition or situation.
    pub is_exact: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(machine: &'a Machine, study: &'a Study<'a>) -> Self {
        let storing =
            machine.actions().filter(|it| matches!(it, Action::Assign(..) | Action::Raise(..)));
        let stored =
            storing.flat_map(Action::expressions).flat_map(Expr::inputs).unique().collect();
        let (groups, group_of, samples, answers) = Default::default();
        Self { machine, study, stored, groups, group_of, samples, answers, is_exact: true }
    }

    /// How many questions the solver has been asked.
    pub fn questions(&self) -> usize {
        self.answers.len()
    }

    pub fn aims(&self, group: usize) -> &[Aim] {
        &self.groups[group].aims
    }

    /// The number for an event with the transitions that may take it.
    pub fn group(&mut self, event: usize, candidates: &[usize]) -> usize {
        let is_guarded = |at: &usize| matches!(self.machine.transitions[*at].guard, Guard::If(..));
        let key = (event, candidates.iter().copied().filter(is_guarded).collect_vec());
        if let Some(group) = self.group_of.get(&key) {
            return *group;
        }
        let aims = self.aims_of(event, &key.1);
        let constraints = self.study.subject.constraints.iter().map(|it| &it.test);
        let read = aims.iter().map(|it| &it.goal).chain(constraints).flat_map(Expr::inputs);
        let read = read.filter(|it| self.machine.is_variable(*it)).unique().collect();
        self.groups.push(Group { event, aims, read });
        self.group_of.insert(key, self.groups.len() - 1);
        self.groups.len() - 1
    }

    fn aims_of(&mut self, event: usize, guarded: &[usize]) -> Vec<Aim> {
        let (machine, args) = (self.machine, self.inputs_of(event));
        if args.is_empty() && guarded.is_empty() {
            return Vec::new();
        }
        let tests = guarded.iter().map(|it| machine.transitions[*it].test()).collect_vec();
        let tested = tests.iter().flat_map(Expr::inputs).collect_vec();
        let sources =
            guarded.iter().map(|it| machine.transitions[*it].source).dedup().collect_vec();
        let is_nested = |[inner, outer]: [usize; 2]| machine.is_within(inner, outer);
        let is_one_region = sources.windows(2).all(|it| is_nested([it[0], it[1]]));
        self.is_exact &= args.is_empty() || (is_one_region && machine.probes.is_empty());

        let place =
            sources.first().map_or(String::new(), |it| format!(" in {}", machine.states[*it].id));
        let aim = |kind, label: &str, goal: Expr, wish: Option<Expr>| Aim {
            kind,
            label: format!("{}{place}: {label}", machine.events[event].name),
            wishes: wish.into_iter().chain([Expr::any(tests.clone())]).collect(),
            goal,
        };
        let mut aims = self.branches(guarded, &tests);
        let study = self.study_of(guarded);
        for partition in study.partitions().iter().filter(|it| it.name != GUARDS) {
            for class in partition.classes.iter().filter(|it| it.test.value().is_none()) {
                let name = if class.name.contains(' ') {
                    class.name.clone()
                } else {
                    format!("{} is {}", partition.name, class.name)
                };
                aims.push(aim(
                    AimKind::Class,
                    &name,
                    class.test.clone(),
                    typical(&study, &class.test),
                ));
            }
        }
        for edge in study.edges() {
            aims.push(aim(
                AimKind::Edge,
                &edge.label(),
                edge.goal(),
                Some(edge.limit.matters.clone()),
            ));
        }
        for test in tests.iter().filter(|it| conditions(it).len() > 1) {
            for side in
                conditions(test).into_iter().flat_map(|it| [(it, it.clone()), (it, it.not())])
            {
                let label = format!("{} decides {}", in_words(&side.1), in_words(test));
                aims.push(aim(AimKind::Cause, &label, side.1.and(&decides(side.0, test)), None));
            }
        }
        // Where no guard looks at an invalid value, the model does not say what comes of it.
        let validity = self.study.validity();
        let is_unread = |test: &&Expr| test.inputs().iter().all(|it| !tested.contains(it));
        let is_own =
            |test: &Expr| test.inputs().iter().all(|it| args.contains(it) || tested.contains(it));
        let assumed = Expr::all(validity.iter().filter(is_unread).filter(|it| is_own(it)).cloned());
        aims.retain(|aim| is_own(&aim.goal));
        aims.iter_mut().for_each(|aim| aim.goal = aim.goal.and(&assumed));
        aims
    }

    /// Each transition, each overlap, and none of the guards.
    fn branches(&self, guarded: &[usize], tests: &[Expr]) -> Vec<Aim> {
        let (machine, all) = (self.machine, || 0..guarded.len());
        let source = |at: usize| machine.transitions[guarded[at]].source;
        let precedes = |a: usize, b: usize| match source(a) == source(b) {
            true => a < b && machine.choice == Choice::First,
            false => machine.is_within(source(a), source(b)),
        };
        let none_of = |is_meant: &dyn Fn(usize) -> bool| {
            Expr::all(all().filter(|it| is_meant(*it)).map(|it| tests[it].not()))
        };
        let taken = |at: usize| tests[at].and(&none_of(&|it| precedes(it, at)));
        let aim = |goal, wishes| Aim { kind: AimKind::Branch, label: String::new(), goal, wishes };
        let alone = all().map(|at| aim(taken(at), vec![none_of(&|it| it != at)]));
        let pairs = all()
            .array_combinations()
            .filter(|&[a, b]| source(a) == source(b) && machine.are_rivals(guarded[a], guarded[b]));
        let overlaps = pairs.take(MAX_PAIRS).map(|[a, b]| aim(taken(a).and(&tests[b]), Vec::new()));
        alone.chain([aim(none_of(&|_| true), Vec::new())]).chain(overlaps).collect()
    }

    /// The machine's inputs and classes, with some guards as further classes.
    fn study_of(&self, guarded: &[usize]) -> Study<'a> {
        let class = |at: &usize| {
            let transition = &self.machine.transitions[*at];
            let text = transition.guard.clause().trim_start().to_owned();
            Class {
                name: format!("`{text}`"),
                span: transition.span,
                test_span: transition.span,
                text,
                test: transition.test(),
                role: Role::Valid,
                otherwise: false,
                outcome: None,
            }
        };
        let mut subject = Subject::clone(&self.study.subject);
        subject.partitions.push(Partition {
            name: GUARDS.into(),
            span: subject.name_span,
            input: None,
            classes: guarded.iter().map(class).collect(),
            incomplete: false,
        });
        Study::of_spec(subject, self.study.library)
    }

    fn inputs_of(&self, event: usize) -> Vec<usize> {
        self.machine.events[event].args.iter().map(|(_, input)| *input).collect()
    }

    /// The arguments to try while the variables have these values, the plainest first.
    pub fn samples(&mut self, group: usize, values: &[Value]) -> Samples {
        let args = self.inputs_of(self.groups[group].event);
        if args.is_empty() {
            return Rc::new([Vec::new()]);
        }
        let key = (group, self.groups[group].read.iter().map(|it| values[*it].clone()).collect());
        if let Some(samples) = self.samples.get(&key) {
            return samples.clone();
        }
        let pinned = |test: &Expr| {
            let known = |it: &&Value| it.is_known();
            test.rewrite(&mut |part| {
                values.get(part.as_input()?).filter(known).cloned().map(Expr::constant)
            })
        };
        let given =
            pinned(&Expr::all(self.study.subject.constraints.iter().map(|it| it.test.clone())));
        let validity = self.study.validity();
        let question = |aim: &Aim| {
            let wishes = aim.wishes.iter().chain(&validity).map(pinned);
            (aim.kind, pinned(&aim.goal).and(&given), wishes.collect_vec())
        };
        let mut samples = Vec::new();
        for (kind, goal, wishes) in self.groups[group].aims.iter().map(question).collect_vec() {
            match self.solve(goal, &wishes) {
                Answer::Found(found) => {
                    samples.push(args.iter().map(|it| found[*it].clone()).collect())
                }
                Answer::Undecided if kind == AimKind::Branch => self.is_exact = false,
                _ => {}
            }
        }
        if args.iter().any(|it| self.stored.contains(it)) {
            let all = self.list(&args, given);
            self.is_exact &= all.is_some();
            samples.extend(all.into_iter().flatten());
        }
        let samples: Samples = samples.into_iter().unique().collect();
        self.samples.insert(key, samples.clone());
        samples
    }

    /// Every combination of some inputs, if there are few.
    fn list(&mut self, inputs: &[usize], mut rest: Expr) -> Option<Vec<Vec<Value>>> {
        let mut all = Vec::new();
        while all.len() <= MAX_LISTED {
            let found = match self.ask(&rest) {
                Answer::Found(found) => found,
                Answer::None => return Some(all),
                Answer::Undecided => break,
            };
            let is_same =
                |it: &usize| self.study.subject.term(*it).compare_to(Cmp::Eq, found[*it].clone());
            rest = rest.and(&Expr::all(inputs.iter().map(is_same)).not());
            all.push(inputs.iter().map(|it| found[*it].clone()).collect());
        }
        None
    }

    /// Grants as many of the wishes as it can, in their order.
    fn solve(&mut self, mut goal: Expr, wishes: &[Expr]) -> Answer<Vec<Value>> {
        let mut found = match self.ask(&goal) {
            Answer::Found(found) => found,
            other => return other,
        };
        for wish in wishes {
            let both = goal.and(wish);
            if wish.holds(&found) == Some(true) {
                goal = both;
            } else if let Answer::Found(better) = self.ask(&both) {
                (goal, found) = (both, better);
            }
        }
        Answer::Found(found)
    }

    fn ask(&mut self, goal: &Expr) -> Answer<Vec<Value>> {
        self.answers.entry(goal.clone()).or_insert_with(|| self.study.solver.solve(goal)).clone()
    }
}
