//! Chooses the two terms of a map, and the slots along each.

use itertools::Itertools;

use super::Scene;
use super::axis::{Axis, Slot};
use super::scheme::{Scheme, is_root, numbers_in, roots};
use crate::logic::anchor;
use crate::model::{Expr, Num, TimeKind, Type, Value};

/// Slots along one side, beyond which a map is no help.
const MAX_SLOTS: usize = 28;
/// Terms among which a pair is looked for.
const MAX_TERMS: usize = 4;
/// Steps across a side that shows single values.
const STEPS: i64 = 12;
/// Values of flaws and tests that such a side shows besides.
const MAX_EXTRA: usize = 6;

pub struct Plane {
    pub x: Side,
    pub y: Side,
}

pub struct Side {
    pub axis: Axis,
    pub slots: Vec<Slot>,
    /// A limit relates the term to another, so the slots are single values and not ranges.
    pub is_sampled: bool,
}

impl Plane {
    /// The most telling first. A term such as `a + b` is taken apart if that gives a pair.
    pub fn candidates(
        scene: &Scene,
        scheme: &Scheme,
        terms: &[Expr],
    ) -> impl Iterator<Item = Self> {
        let parts = terms.iter().flat_map(|term| numbers_in(scene.study, term));
        let pairs = |terms: Vec<Expr>| terms.into_iter().take(MAX_TERMS).array_combinations();
        let all = pairs(terms.to_vec()).chain(pairs(parts.unique().collect())).unique();
        all.filter(|[x, y]| are_apart(x, y)).filter_map(|[x, y]| Self::new(scene, scheme, &x, &y))
    }

    fn new(scene: &Scene, scheme: &Scheme, x: &Expr, y: &Expr) -> Option<Self> {
        let axes = [x, y].map(|term| Axis::new(scene.study, scheme, term));
        let is_related = |axis: &Axis| {
            let comparisons = scheme.conditions().filter(|it| it.as_comparison().is_some());
            let mut open = comparisons.filter(|it| !axis.settles(it));
            axis.ty.present().is_numeric() && open.any(|it| it.parts().contains(&axis.term))
        };
        let related = axes.iter().filter(|axis| is_related(axis)).collect_vec();
        let side = |axis: &Axis| {
            // Two sides of one type share their values, so that `a == b` is a diagonal.
            let alike = related.iter().filter(|it| it.ty.present() == axis.ty.present());
            let is_sampled = is_related(axis);
            let mut slots = match is_sampled {
                true => samples(scene, scheme, axis, &alike.copied().collect_vec()),
                false => axis.bands(),
            };
            if !axis.is_plain() && slots.len() <= MAX_SLOTS {
                slots.retain(|slot| scene.study.solver.witness(&axis.test(slot)).is_some());
            }
            (2..=MAX_SLOTS).contains(&slots.len()).then_some((slots, is_sampled))
        };
        let sides = [side(&axes[0])?, side(&axes[1])?];
        let [x, y] = std::iter::zip(axes, sides)
            .map(|(axis, (slots, is_sampled))| Side { axis, slots, is_sampled })
            .collect_array()?;
        Some(Self { x, y })
    }

    pub fn is_apart_from(&self, term: &Expr) -> bool {
        are_apart(&self.x.axis.term, term) && are_apart(&self.y.axis.term, term)
    }

    /// A test in which all but the two terms have given values. What changes along with either
    /// term, as a text does with its length, is left unknown.
    pub fn holding(&self, values: &[Value], test: &Expr) -> Expr {
        let axes = [&self.x.axis, &self.y.axis];
        test.rewrite(&mut |part| match part {
            _ if axes.iter().any(|it| it.term == *part || it.settles(part)) => Some(part.clone()),
            _ if !is_root(part) => None,
            _ if self.is_apart_from(part) => Some(Expr::constant(part.eval(values))),
            _ => Some(Expr::constant(Value::Unknown)),
        })
    }
}

/// Whether either can change without the other.
fn are_apart(a: &Expr, b: &Expr) -> bool {
    let reads = |a: &Expr, b: &Expr| roots(b).iter().any(|root| a.parts().contains(root));
    !reads(a, b) && !reads(b, a)
}

/// Round values across the part of some axes where things happen, and those of flaws and tests.
fn samples(scene: &Scene, scheme: &Scheme, axis: &Axis, alike: &[&Axis]) -> Vec<Slot> {
    let (solver, ty) = (&scene.study.solver, axis.ty.present());
    let numbers =
        |inputs: Vec<Value>| alike.iter().filter_map(move |axis| axis.term.eval(&inputs).as_num());
    let witnesses = scheme.regions.iter().rev().filter_map(|it| solver.witness(&it.test));
    let witnessed = witnesses.take(2 * MAX_EXTRA).flat_map(numbers).collect_vec();
    let stops = alike.iter().flat_map(|axis| axis.stops([])).collect_vec();
    let known = witnessed.iter().chain(&stops).cloned().minmax().into_option();
    let (low, high) = known.unwrap_or((anchor(ty), anchor(ty)));
    let is_bounded =
        |axis: &&Axis| axis.range.numbers.bounds().is_some_and(|it| stops.contains(it.1));
    let room = if alike.iter().all(is_bounded) { STEPS } else { STEPS * 2 / 3 };
    let step = round_step(ty, &(&(&high - &low) / &Num::from(room)));
    let first = &low.floor_to(&step) - &(&step * &Num::from(2));
    let round = (0..=STEPS + 3).map(|at| &first + &(&step * &Num::from(at)));

    let flawed = scheme.flaws().filter_map(|flaw| solver.witness(&flaw.test));
    let tested = scene.tests.into_iter().flatten().map(|test| solver.as_in_a_test(&test.inputs));
    let on_grid = |it: &Num| ty.step().is_none_or(|step| (it / &step).is_whole());
    let extra = flawed.chain(tested).flat_map(numbers).filter(on_grid).unique().take(MAX_EXTRA);
    let all = round.chain(extra).chain(stops).filter(|it| axis.range.numbers.contains(it));
    all.sorted().dedup().map(|it| axis.point(&it)).chain(axis.others()).collect()
}

/// The least of 1, 2, 5, 10, 20 ... units that is no less than `least`.
fn round_step(ty: &Type, least: &Num) -> Num {
    let unit = match ty {
        Type::Time(TimeKind::TimeOfDay) => Num::from(60),
        _ if least.is_zero() && ty.step().is_none_or(|step| step < Num::ONE) => Num::ONE,
        _ => ty.step().unwrap_or(Num::power_of_ten(-6)),
    };
    let steps =
        (0..).flat_map(|power| [1, 2, 5].map(|it| &Num::from(it) * &Num::power_of_ten(power)));
    steps.map(|it| &it * &unit).find(|step| step >= least).unwrap_or(unit)
}
