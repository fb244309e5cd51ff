//! Makes and varies numbers, mostly from those of the source.

use itertools::Itertools;

use super::Variation;
use crate::model::{Num, Type, Value};

impl Variation<'_> {
    /// A small count, or one near a number of the source.
    pub(super) fn length(&mut self, small: usize) -> usize {
        let stated = self
            .random
            .choice(&self.pool.numbers)
            .and_then(Num::to_i64)
            .filter(|it| (0..=300).contains(it));
        match stated {
            Some(count) if self.random.bool() => {
                (count + self.random.i64(-1..=1) * self.random.i64(0..=1)).max(0) as usize
            }
            _ => self.random.usize(..=small),
        }
    }

    pub(super) fn fresh_number(&mut self) -> Num {
        let mut stated =
            || self.random.choice(&self.pool.numbers).cloned().unwrap_or(Num::from(10));
        let (a, b) = (stated(), stated());
        let base = match self.random.usize(..16) {
            0..=2 => return Num::from(self.random.i64(-2..13)),
            3 => return Num::from(self.random.i64(0..130)),
            4 => {
                let digits = self.random.u32(1..8);
                Num::from(self.random.i64(0..10_i64.pow(digits)))
            }
            5 if self.one_in(3) => {
                let digits = a.to_i64().filter(|it| it.unsigned_abs() < 40).unwrap_or(3) as i32
                    + self.random.i32(-1..=1);
                return Num::power_of_ten(if self.random.bool() { digits } else { -digits });
            }
            5 => Num::power_of_ten(self.random.i32(0..16)),
            6 => &a * &b,
            7 if a.bits() < 16 => {
                &a.pow(self.random.u32(2..10)) * &if self.random.bool() { b } else { Num::ONE }
            }
            8 => &a + &b,
            9 => &a * &Num::from(self.random.i64(2..21)),
            10 => -&a,
            _ => a,
        };
        &base + &Num::from(self.random.i64(-1..=1) * self.random.i64(0..=1))
    }

    pub(super) fn number_near(&mut self, old: &Num, unit: &Num, gap: f64) -> Num {
        let stated = self
            .random
            .choice(&self.pool.numbers)
            .filter(|it| !it.is_zero())
            .cloned()
            .unwrap_or(Num::from(10));
        let gap = Num::from_f64(gap).filter(|it| !it.is_zero());
        let stride = match (self.random.usize(..16), gap) {
            (0..=2, Some(gap)) => gap,
            (3, Some(gap)) => &gap * &stated,
            (4, Some(gap)) => &gap / &stated,
            (0..=7, _) => unit.clone(),
            (8, _) => unit * &Num::from(self.random.i64(2..12)),
            (9, _) => stated,
            (10 | 11, _) if self.one_in(3) => {
                return old * &Num::power_of_ten(self.random.i32(-2..=2));
            }
            (10, _) => return old * &stated,
            (11, _) => return old / &stated,
            (12, _) => return if self.one_in(3) { -old } else { old * &Num::from(2) },
            // Any order of size, up to that of the number.
            _ => {
                let digits = (old / unit).bits() as i32 * 3 / 10;
                &(unit * &Num::from(self.random.i64(1..10)))
                    * &Num::power_of_ten(self.random.i32(0..=digits))
            }
        };
        if self.random.bool() { old + &stride } else { old - &stride }
    }

    /// Changes two numbers together, so that their product or sum is a number of the source.
    pub(super) fn relate(&mut self, arguments: &mut [Value], at: usize) -> bool {
        let is_number = |it: &usize| matches!(arguments[*it], Value::Int(_) | Value::Float(_));
        let others =
            self.free.iter().copied().filter(|it| *it != at && is_number(it)).collect_vec();
        let (other, total) = (
            self.random.choice(others).filter(|_| is_number(&at)),
            self.random.choice(&self.pool.numbers),
        );
        let (Some(other), Some(total)) = (other, total) else { return false };
        // The first divisor from some small number on.
        let start = self.random.i64(1..40);
        let factor = (start..start + 40).map(Num::from).find(|it| (total / it).is_whole());
        let (part, rest) = match factor.filter(|_| self.random.bool()) {
            Some(factor) => (total / &factor, factor),
            None => (total - &Num::from(start), Num::from(start)),
        };
        for (place, point) in [(at, part), (other, rest)] {
            let ty = Some(self.inputs[place].ty.present()).filter(|it| it.is_numeric());
            arguments[place] =
                number(ty.unwrap_or(&Type::Number), &point).unwrap_or(arguments[place].clone());
        }
        true
    }
}

/// The value of a type that is nearest to a number, unless that is out of its range.
pub(super) fn number(ty: &Type, point: &Num) -> Option<Value> {
    const MAX_BITS: usize = 140;
    if *ty == Type::Float {
        // Ten digits, so that no rounding error shows.
        let rounded: f64 = format!("{:.9e}", point.to_f64()).parse().ok()?;
        return (rounded == 0.0 || (1e-40..1e40).contains(&rounded.abs()))
            .then_some(Value::Float(rounded));
    }
    let point = point.floor_to(&ty.step().unwrap_or(Num::ONE));
    let is_inside = point.bits() <= MAX_BITS
        && ty.limits().is_none_or(|(least, most)| (least..=most).contains(&point));
    Some(ty.value_at(&point)).filter(|it| is_inside && it.is_known())
}
