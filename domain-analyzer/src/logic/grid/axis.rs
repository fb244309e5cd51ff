//! A column's values, cut into atoms: ranges and single values that no cell tells apart.

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::Atoms;
use crate::logic::{Cut, Intervals, ValueSet, anchor};
use crate::model::{Cmp, Expr, Num, Type, Value};

/// The atoms are numbered: first the ranges, then the values, then all other values as one.
pub struct Axis {
    pub term: Expr,
    ty: Type,
    step: Option<Num>,
    domain: Intervals,
    cuts: Vec<Cut>,
    /// For each cut, how many ranges lie before it.
    ranks: HashMap<Cut, u32>,
    /// Each range lies between the cut of this index and the next.
    ranges: Vec<usize>,
    values: Vec<Value>,
    places: HashMap<Value, u32>,
    /// Those that are outside the domain.
    barred: Vec<Value>,
    has_rest: bool,
}

impl Axis {
    pub fn new<'a>(
        term: Expr,
        ty: Type,
        domain: &'a ValueSet,
        sets: impl Iterator<Item = &'a ValueSet> + Clone,
    ) -> Self {
        let sets = std::iter::once(domain).chain(sets);
        let ends = sets.clone().flat_map(|it| it.numbers.pieces()).flat_map(|(a, b)| [a, b]);
        let mut ranks = HashMap::with_capacity(sets.clone().count());
        ends.for_each(|it| _ = ranks.insert(it.clone(), 0));
        let cuts = ranks.keys().cloned().sorted_unstable().collect_vec();
        let step = ty.present().step();
        let (mut ranges, mut inside) = (Vec::new(), domain.numbers.pieces().peekable());
        for (at, (start, end)) in cuts.iter().tuple_windows().enumerate() {
            inside.next_if(|piece| piece.1 <= start);
            if inside.peek().is_some_and(|piece| piece.0 <= start)
                && has_member(start, end, step.as_ref())
            {
                ranges.push(at);
            }
            ranks.insert(end.clone(), ranges.len() as u32);
        }
        let named = sets.flat_map(ValueSet::listed).unique().cloned();
        let is_typical =
            |it: &Value| it.is_absent() || *ty.present() != Type::Text || it.as_text().is_some();
        let (mut values, barred): (Vec<_>, _) =
            named.filter(is_typical).partition(|it| domain.contains(it));
        if matches!(ty, Type::Optional(..))
            && domain.contains(&Value::Null)
            && !values.contains(&Value::Null)
        {
            values.push(Value::Null);
        }
        values.sort_by_key(Value::is_absent);
        let places = values.iter().cloned().zip(ranges.len() as u32..).collect();
        let has_rest = domain.is_endless();
        Self {
            term,
            ty,
            step,
            domain: domain.numbers.clone(),
            cuts,
            ranks,
            ranges,
            values,
            places,
            barred,
            has_rest,
        }
    }

    pub fn whole(&self) -> Atoms {
        Atoms::range(0, self.rest() + u32::from(self.has_rest))
    }

    /// The atoms that are ranges of numbers.
    pub fn numbers(&self) -> Atoms {
        Atoms::range(0, self.ranges.len() as u32)
    }

    fn rest(&self) -> u32 {
        (self.ranges.len() + self.values.len()) as u32
    }

    /// For one of the sets that the axis was cut by.
    pub fn atoms(&self, set: &ValueSet) -> Atoms {
        let rank = |cut: &Cut| self.ranks[cut];
        let numbers =
            Atoms::of_runs(set.numbers.pieces().map(|(start, end)| (rank(start), rank(end))));
        if self.whole() == self.numbers() {
            return numbers;
        }
        let places = set.listed().iter().filter_map(|it| self.places.get(it)).sorted();
        let listed = Atoms::of_runs(places.map(|at| (*at, at + 1)));
        let others = || self.whole().minus(&self.numbers()).minus(&listed);
        numbers.union(&if set.is_endless() { others() } else { listed.clone() })
    }

    /// A short test that holds for these atoms, and for no others.
    pub fn test(&self, atoms: &Atoms) -> Expr {
        if *atoms == self.whole() {
            return Expr::truth(true);
        }
        let compared = |cmp, value: &Value| self.term.compare_to(cmp, value.clone());
        let (inside, outside): (Vec<_>, Vec<_>) =
            self.values.iter().partition(|it| atoms.holds(self.places[it]));
        if self.has_rest && atoms.holds(self.rest()) {
            let barred = self.barred.iter().filter(|it| !it.is_absent());
            return Expr::all(outside.into_iter().chain(barred).map(|it| compared(Cmp::Ne, it)));
        }
        let limits = self.ty.present().limits();
        let bound = |(cmp, at): (Cmp, &Num)| compared(cmp, &self.number(at));
        let range = |piece: Intervals| {
            // Whole numbers read best with closed ends. Others keep the ends that were written.
            let piece = piece.on_grid(self.step.as_ref().filter(|it| it.is_whole()));
            if let Some(point) = piece.as_point() {
                return Some(compared(Cmp::Eq, &self.ty.present().value_at(point)));
            }
            let (start, end) = piece.ends()?;
            let is_limit = |it: &(Cmp, &Num)| {
                limits
                    .as_ref()
                    .is_some_and(|(low, high)| [(Cmp::Ge, low), (Cmp::Le, high)].contains(it))
            };
            let bounds = start.as_lower_bound().into_iter().chain(end.as_upper_bound());
            let test = Expr::all(bounds.filter(|it| !is_limit(it)).map(bound));
            Some(if test.value().is_some() { compared(Cmp::Ne, &Value::Null) } else { test })
        };
        let ranges = self.intervals(atoms).filter_map(range);
        Expr::any(ranges.chain(inside.into_iter().map(|it| compared(Cmp::Eq, it))))
    }

    /// The value among these atoms that a person would write.
    pub fn simplest(&self, atoms: &Atoms) -> Option<Value> {
        if atoms.meets(&self.numbers()) {
            let ty = self.ty.present();
            let numbers = self.intervals(atoms).reduce(|a, b| a.union(&b))?.intersect(&self.domain);
            return Some(ty.value_at(&numbers.simplest(self.step.as_ref(), &anchor(ty))?));
        }
        let listed = self.values.iter().find(|it| atoms.holds(self.places[it]));
        if listed.is_some_and(|it| !it.is_absent()) || !atoms.holds(self.rest()) {
            return listed.cloned();
        }
        let mut others = (1..).map(|at| Value::text(format!("other{}", "_".repeat(at - 1))));
        let is_free = |it: &Value| !self.places.contains_key(it) && !self.barred.contains(it);
        (*self.ty.present() == Type::Text).then(|| others.find(is_free))?
    }

    fn intervals(&self, atoms: &Atoms) -> impl Iterator<Item = Intervals> {
        let count = self.ranges.len() as u32;
        atoms.runs().filter(move |run| run.0 < count).map(move |(start, end)| {
            let (first, last) =
                (self.ranges[start as usize], self.ranges[end.min(count) as usize - 1]);
            Intervals::between(self.cuts[first].clone(), self.cuts[last + 1].clone())
        })
    }

    /// A bound, with no more digits than it needs.
    fn number(&self, at: &Num) -> Value {
        match self.ty.present() {
            Type::Decimal(_) => Value::Decimal(at.clone(), 0),
            ty => ty.value_at(at),
        }
    }
}

/// Whether a multiple of the step lies between two cuts.
fn has_member(start: &Cut, end: &Cut, step: Option<&Num>) -> bool {
    let least = match (start, step) {
        (Cut::Below(least), Some(step)) if *step == Num::ONE && least.is_whole() => return true,
        (Cut::Below(least), Some(step)) => least.ceil_to(step),
        (Cut::Above(bound), Some(step)) => &bound.floor_to(step) + step,
        _ => return true,
    };
    Cut::Above(least) <= *end
}
