//! Finds few inputs that between them meet every obligation.

use crate::logic::{Hull, Point, anchor};
use crate::model::{Cmp, Expr, Obligation, Role, Type, Value};
use crate::study::Study;

/// Cases that need an opaque value. Each is work for the user, so there are few.
const MAX_OPAQUE: usize = 3;

/// An input, and the obligations that it was chosen for or happens to meet.
pub struct Pick {
    /// For all the subject's inputs, the opaque ones too.
    pub values: Vec<Value>,
    pub meets: Vec<usize>,
    /// It meets them by its arguments alone.
    pub is_settable: bool,
}

/// The picks, and the obligations for which no input was found.
pub fn select(
    study: &Study,
    obligations: &[Obligation],
    avoid: &[Expr],
) -> (Vec<Pick>, Vec<usize>) {
    study.solver.renew();
    let validity = study.validity();
    let mut selector = Selector {
        study,
        obligations,
        valid: Expr::all(validity.iter().cloned()),
        validity,
        avoided: avoid.iter().map(|it| (hull(study, it), it.not())).collect(),
        habits: habits(study),
        hulls: obligations.iter().map(|it| hull(study, &it.goal)).collect(),
        points: Vec::new(),
        tried: vec![0; obligations.len()],
    };
    let (mut picks, mut opaque, mut unmet): (Vec<Pick>, Vec<Pick>, _) =
        (Vec::new(), Vec::new(), Vec::new());
    let mut is_met = vec![false; obligations.len()];
    for (at, obligation) in obligations.iter().enumerate() {
        if is_met[at] {
            continue;
        }
        if let Some(pick) = selector.first_serving(at, &picks) {
            picks[pick].meets.push(at);
            continue;
        }
        match selector.solve(at, &picks) {
            Some(pick) if pick.is_settable => {
                pick.meets.iter().for_each(|it| is_met[*it] = true);
                add(&mut picks, pick, study.arity())
            }
            Some(pick) if is_likely(study, obligation, &pick) => {
                add(&mut opaque, pick, study.arity())
            }
            Some(_) => {}
            None => unmet.push(at),
        }
    }
    // One call with the same arguments cannot be both a test and a to-do.
    opaque.retain(|it| {
        picks.iter().all(|pick| pick.values[..study.arity()] != it.values[..study.arity()])
    });
    picks.extend(opaque.into_iter().take(MAX_OPAQUE));
    (picks, unmet)
}

/// Only a spec's, since a test meets a function's opaque inputs with other values than a pick's.
fn hull(study: &Study, test: &Expr) -> Hull {
    if study.flow.is_none() { Hull::of(test) } else { Hull::default() }
}

/// Whether a pick keeps to the guesses. One that does not mostly asks for the impossible.
fn is_likely(study: &Study, obligation: &Obligation, pick: &Pick) -> bool {
    study.solver.with_guesses(&obligation.goal).holds(&pick.values) == Some(true)
}

fn add(picks: &mut Vec<Pick>, new: Pick, arity: usize) {
    match picks.iter_mut().find(|pick| pick.values[..arity] == new.values[..arity]) {
        Some(same) => same.meets.extend(new.meets),
        None => picks.push(new),
    }
}

/// That the one term of a test has a round value well inside the test.
pub fn typical(study: &Study, test: &Expr) -> Option<Expr> {
    let (term, set) = study.as_set(test)?;
    let ty = study.whole(study.ty(&term)).present().clone();
    let number =
        set.intersect(&study.range(&term)).numbers.typical(ty.step().as_ref(), &anchor(&ty))?;
    Some(term.compare_to(Cmp::Eq, ty.value_at(&number)))
}

/// What any case should be like in the inputs that its obligation leaves free.
fn habits(study: &Study) -> Vec<Expr> {
    let written = || study.subject.partitions.iter();
    let ordinary = written().map(|it| {
        Expr::any(it.classes.iter().filter(|it| it.role == Role::Valid).map(|it| it.test.clone()))
    });
    let round = written().filter_map(|it| {
        typical(study, &it.classes.iter().find(|it| it.role == Role::Valid)?.test)
    });
    ordinary.chain(round).collect()
}

struct Selector<'a> {
    study: &'a Study<'a>,
    obligations: &'a [Obligation],
    /// The first wishes of every case: no invalid value.
    validity: Vec<Expr>,
    valid: Expr,
    /// The next: none in a gap or an overlap, each after the hull of that.
    avoided: Vec<(Hull, Expr)>,
    habits: Vec<Expr>,
    /// Of the obligations.
    hulls: Vec<Hull>,
    /// Of the picks, each with its values as a test of it has them.
    points: Vec<(Point, Vec<Value>)>,
    /// For each obligation, how many of the picks are known not to serve it.
    tried: Vec<usize>,
}

impl Selector<'_> {
    fn first_serving(&mut self, at: usize, picks: &[Pick]) -> Option<usize> {
        let seen = |it: &Pick| (Point::of(&it.values), self.study.solver.as_in_a_test(&it.values));
        self.points.extend(picks[self.points.len()..].iter().map(seen));
        let (hull, obligation) = (&self.hulls[at], &self.obligations[at]);
        let found = (self.tried[at]..picks.len()).find(|it| {
            let (point, as_tested) = &self.points[*it];
            !hull.excludes(point) && self.serves(&picks[*it], as_tested, obligation)
        });
        self.tried[at] = found.unwrap_or(picks.len());
        found
    }

    /// An invalid value may hide all else in its case, so that serves only what needs such a value.
    fn serves(&self, pick: &Pick, as_tested: &[Value], obligation: &Obligation) -> bool {
        // The last part of a goal is its own, and quickly rules out most picks.
        if obligation
            .goal
            .conjuncts()
            .last()
            .is_some_and(|it| it.holds(&pick.values) == Some(false))
        {
            return false;
        }
        obligation.given.is_empty()
            && obligation.goal.holds(as_tested) == Some(true)
            && (self.valid.holds(as_tested) != Some(false)
                || self.study.solver.witness(&obligation.goal.and(&self.valid)).is_none())
    }

    fn solve(&mut self, at: usize, earlier: &[Pick]) -> Option<Pick> {
        let (solver, obligation) = (&self.study.solver, &self.obligations[at]);
        let goal =
            if obligation.given.is_empty() { obligation.goal.clone() } else { Expr::truth(true) };
        let values = solver.witness(&goal)?;
        let as_tested = solver.as_in_a_test(&values);
        let mut draft = Draft { values, as_tested, hull: hull(self.study, &goal), goal };
        let mut meets = vec![at];
        self.validity.iter().for_each(|wish| _ = self.grant(&mut draft, wish));
        for (hull, wish) in &self.avoided {
            if !draft.hull.is_apart_from(hull) {
                self.grant(&mut draft, wish);
            }
        }
        for (later, other) in
            self.obligations.iter().enumerate().skip(at + 1).take_while(|_| obligation.shares)
        {
            if other.shares
                && !draft.hull.is_apart_from(&self.hulls[later])
                && self.first_serving(later, earlier).is_none()
                && self.grant(&mut draft, &other.goal)
            {
                meets.push(later);
            }
        }
        let wishes = meets.iter().flat_map(|at| &self.obligations[*at].wishes);
        wishes.chain(&self.habits).for_each(|wish| _ = self.grant(&mut draft, wish));
        let is_settable = draft.is_settable(&draft.goal);
        for (input, value) in &obligation.given {
            draft.values[*input] = value.clone();
        }
        Some(Pick { values: draft.values, meets, is_settable })
    }

    /// Adds a wish to the goal if some input satisfies both, and a test can still set that input.
    fn grant(&self, draft: &mut Draft, wish: &Expr) -> bool {
        let both = draft.goal.and(wish);
        let holds = wish.holds(&draft.values) == Some(true);
        // Most wishes hold already, and the goal is too long to evaluate again for each of them.
        if holds && draft.is_settable(wish) {
            self.adopt(draft, wish, both);
            return true;
        }
        let found = holds.then(|| draft.values.clone());
        let found = found
            .or_else(|| self.with_number(draft, wish, &both))
            .or_else(|| self.study.solver.witness(&both));
        let Some(values) = found else { return false };
        let as_tested = self.study.solver.as_in_a_test(&values);
        if both.holds(&as_tested) != Some(true) && draft.is_settable(&draft.goal) {
            return false;
        }
        (draft.values, draft.as_tested) = (values, as_tested);
        self.adopt(draft, wish, both);
        true
    }

    fn adopt(&self, draft: &mut Draft, wish: &Expr, both: Expr) {
        draft.goal = both;
        if self.study.flow.is_none() {
            draft.hull.narrow(wish);
        }
    }

    /// A wish for one number in a spec's input mostly needs no solver.
    fn with_number(&self, draft: &Draft, wish: &Expr, both: &Expr) -> Option<Vec<Value>> {
        let (term, Cmp::Eq, number) = wish.as_comparison()? else { return None };
        let (input, number) = (term.as_input()?, number.value()?);
        let subject = &self.study.subject;
        let is_free = self.study.flow.is_none() && subject.constraints.is_empty();
        (is_free && number.ty() == Type::INT && subject.inputs[input].ty == Type::INT)
            .then_some(())?;
        let mut values = draft.values.clone();
        values[input] = number.clone();
        (both.holds(&values) == Some(true) && self.study.solver.admits(&values)).then_some(values)
    }
}

struct Draft {
    goal: Expr,
    hull: Hull,
    values: Vec<Value>,
    /// The values as a test of them has them.
    as_tested: Vec<Value>,
}

impl Draft {
    /// Whether its arguments alone make a test hold.
    fn is_settable(&self, test: &Expr) -> bool {
        test.holds(&self.as_tested) == Some(true)
    }
}
