//! Finds a text that some patterns match and others do not, by walking their automata together.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::formula::TextTest;
use super::intervals::Intervals;
use super::{Answer, Budget};
use crate::model::{MAX_ITEMS, MAX_PATTERN_BYTES, Num, Pattern, all_of};

/// The characters to use when several would do.
const PREFERRED: &str = "a1A0 -_.@/:,bcxyzBZ9!é";

/// Steps that it takes to set one automaton going.
const START_COST: usize = 100;

pub fn accepts(tests: &[&TextTest], lengths: &Intervals, text: &str) -> Option<bool> {
    let passes = tests.iter().map(|test| Some(test.pattern.matches(text)? == test.matches));
    all_of(passes.chain([Some(lengths.contains(&Num::from(text.chars().count() as i64)))]))
}

/// Keeps its automata and its answers, since a search asks the same again and again.
#[derive(Default)]
pub struct Texts {
    automata: HashMap<Arc<Pattern>, Option<DFA>>,
    answers: HashMap<(Vec<Demand>, Intervals), Answer<String>>,
}

/// A pattern, and whether it is to match.
type Demand = (Arc<Pattern>, bool);

impl Texts {
    /// A short text that passes the tests, has one of the lengths, and is none of `taken`.
    pub fn find(
        &mut self,
        tests: &[&TextTest],
        lengths: &Intervals,
        taken: &[&str],
        budget: &Budget,
    ) -> Answer<String> {
        let Some(shortest) = lengths.simplest(Some(&Num::ONE), &Num::ONE) else {
            return Answer::None;
        };
        let Some(shortest) = shortest.to_i64().filter(|it| *it as usize <= MAX_ITEMS) else {
            return Answer::Undecided;
        };
        budget.spend(shortest as usize / 16);
        let mut plain = ["a", "x", "1"].into_iter().map(|filler| filler.repeat(shortest as usize));
        if let Some(text) =
            plain.find(|it| !taken.contains(&&**it) && accepts(tests, lengths, it) == Some(true))
        {
            return Answer::Found(text);
        }
        let mut demands: Vec<Demand> =
            tests.iter().map(|it| (it.pattern.clone(), it.matches)).unique().collect();
        match self.search(demands.clone(), lengths, budget) {
            Answer::Found(text) if taken.contains(&&*text) => {
                let is_taken =
                    Pattern::new(&taken.iter().map(|it| regex_syntax::escape(it)).join("|"));
                let Ok(is_taken) = is_taken else { return Answer::Undecided };
                demands.push((is_taken, false));
                self.search(demands, lengths, budget)
            }
            answer => answer,
        }
    }

    fn search(
        &mut self,
        demands: Vec<Demand>,
        lengths: &Intervals,
        budget: &Budget,
    ) -> Answer<String> {
        let key = (demands, lengths.clone());
        if let Some(known) = self.answers.get(&key) {
            return known.clone();
        }
        if !budget.spend(START_COST * key.0.len()) {
            return Answer::Undecided;
        }
        let start = |(pattern, must_match): &Demand| {
            let dfa =
                self.automata.entry(pattern.clone()).or_insert_with(|| compile(pattern)).clone()?;
            Some(Automaton { cache: dfa.create_cache(), dfa, must_match: *must_match })
        };
        let automata: Option<Vec<Automaton>> = key.0.iter().map(start).collect();
        let alphabet = alphabet(key.0.iter().map(|(pattern, _)| pattern.hir()));
        let answer =
            automata.and_then(|mut automata| walk(&mut automata, &alphabet, lengths, budget));
        self.answers.entry(key).or_insert(answer.unwrap_or(Answer::Undecided)).clone()
    }
}

/// Breadth first. `None` when a limit is reached.
fn walk(
    automata: &mut [Automaton],
    alphabet: &[char],
    lengths: &Intervals,
    budget: &Budget,
) -> Option<Answer<String>> {
    // All lengths from here on are alike.
    let bounds = lengths.pieces().flat_map(|(start, end)| [start.number(), end.number()]).flatten();
    let saturated = bounds.max().and_then(Num::to_i64).unwrap_or(i64::MAX).saturating_add(1);
    let start = automata.iter_mut().map(Automaton::start).collect::<Option<Vec<_>>>()?;
    let mut trail: Vec<(usize, char)> = Vec::new();
    let mut seen = HashSet::default();
    let mut queue = VecDeque::from([(start, 0i64, None)]);
    while let Some((states, length, last)) = queue.pop_front() {
        let verdicts =
            std::iter::zip(&mut *automata, &states).map(|(it, state)| it.is_content(*state));
        if lengths.contains(&length.into())
            && verdicts.collect::<Option<Vec<_>>>()?.iter().all(|it| *it)
        {
            let steps = std::iter::successors(last, |at: &usize| trail[*at].0.checked_sub(1));
            return Some(Answer::Found(
                steps.map(|at| trail[at].1).collect_vec().iter().rev().collect(),
            ));
        }
        let longer = saturated.min(length + 1);
        if !budget.spend(1 + alphabet.len() / 8) {
            return None;
        }
        for character in
            alphabet.iter().filter(|_| longer < saturated || lengths.contains(&longer.into()))
        {
            let moved = std::iter::zip(&mut *automata, &states)
                .map(|(it, state)| it.next(*state, *character));
            let next = moved.collect::<Option<Vec<_>>>()?;
            let is_hopeless = std::iter::zip(&*automata, &next)
                .any(|(it, state)| it.must_match && state.is_dead());
            if !is_hopeless && seen.insert((next.clone(), longer)) {
                trail.push((last.map_or(0, |at| at + 1), *character));
                queue.push_back((next, longer, Some(trail.len() - 1)));
            }
        }
    }
    Some(Answer::None)
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
    must_match: bool,
}

fn compile(pattern: &Pattern) -> Option<DFA> {
    let nfa_config = thompson::Config::new()
        .nfa_size_limit(Some(MAX_PATTERN_BYTES))
        .which_captures(thompson::WhichCaptures::None);
    let nfa = thompson::Compiler::new().configure(nfa_config).build_from_hir(pattern.hir()).ok()?;
    // Clearing the cache would renumber the states that the walk holds, so it fails instead.
    let config = DFA::config().match_kind(MatchKind::All).minimum_cache_clear_count(Some(0));
    DFA::builder().configure(config).build_from_nfa(nfa).ok()
}

impl Automaton {
    fn start(&mut self) -> Option<LazyStateID> {
        self.dfa.start_state(&mut self.cache, &start::Config::new().anchored(Anchored::Yes)).ok()
    }

    fn next(&mut self, state: LazyStateID, character: char) -> Option<LazyStateID> {
        let step = |state, byte| self.dfa.next_state(&mut self.cache, state, byte).ok();
        character.encode_utf8(&mut [0; 4]).bytes().try_fold(state, step)
    }

    /// Whether a text that ends in this state passes the test.
    fn is_content(&mut self, state: LazyStateID) -> Option<bool> {
        Some(self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match() == self.must_match)
    }
}

/// One character from each group that the patterns treat alike.
fn alphabet<'a>(patterns: impl Iterator<Item = &'a Hir>) -> Vec<char> {
    let mut classes: Vec<Vec<(char, char)>> = vec![vec![('\n', '\n')]];
    let mut pending: Vec<&Hir> = patterns.collect();
    while let Some(hir) = pending.pop() {
        pending.extend(hir.kind().subs());
        match hir.kind() {
            HirKind::Literal(literal) => {
                classes
                    .extend(String::from_utf8_lossy(&literal.0).chars().map(|it| vec![(it, it)]));
            }
            HirKind::Class(Class::Unicode(class)) => {
                classes.push(class.iter().map(|range| (range.start(), range.end())).collect());
            }
            HirKind::Class(Class::Bytes(class)) => {
                classes.push(class.iter().map(|it| (it.start().into(), it.end().into())).collect());
            }
            HirKind::Look(_) => classes.push(vec![('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
            _ => {}
        }
    }
    let classes: Vec<_> = classes.into_iter().unique().collect();
    let holds = |class: &[(char, char)], character: char| {
        class
            .get(class.partition_point(|range| range.1 < character))
            .is_some_and(|it| it.0 <= character)
    };
    let edges = classes
        .iter()
        .flatten()
        .flat_map(|&(first, last)| [Some(first), (last..=char::MAX).nth(1)]);
    let edges = edges.flatten().chain(['\0']).sorted_by_key(|it| (it.is_control(), *it));
    let signature =
        |character: &char| classes.iter().map(|class| holds(class, *character)).collect_vec();
    PREFERRED.chars().chain(edges).unique_by(signature).collect()
}
