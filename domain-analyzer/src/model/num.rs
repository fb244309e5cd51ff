//! Exact numbers, so that no bound is ever lost to floating point.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The largest exponent that a written number may have: `1e999999999` would fill the memory.
const MAX_EXPONENT: u32 = 400;

/// A rational number. Whole numbers that fit a machine word stay in one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Num(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    Big(Arc<RBig>),
}

impl Num {
    pub const ZERO: Self = Self(Repr::Small(0));
    pub const ONE: Self = Self(Repr::Small(1));

    /// Reads `-12`, `0.25` or `1.5e3`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(small) = text.parse::<i64>() {
            return Some(small.into());
        }
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{}{fraction}", whole.strip_prefix(['-', '+']).unwrap_or(whole));
        if exponent.unsigned_abs() > MAX_EXPONENT || !digits.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        let magnitude = Self::from_radix(&digits, 10)?;
        let scaled = &magnitude * &Self::power_of_ten(exponent - fraction.len() as i32);
        Some(if whole.starts_with('-') { -&scaled } else { scaled })
    }

    pub fn from_radix(digits: &str, radix: u32) -> Option<Self> {
        IBig::from_str_radix(digits, radix).ok().map(Self::from)
    }

    /// The shortest decimal that reads back as this float, which is how its author wrote it.
    pub fn from_f64(float: f64) -> Option<Self> {
        if float.fract() == 0.0 && float.abs() < 1e15 {
            return Some(Self::from(float as i64));
        }
        float.is_finite().then(|| Self::parse(&format!("{float:e}")))?
    }

    /// The very number that a float stores: for 0.1, a little more than a tenth.
    pub fn from_f64_exactly(float: f64) -> Option<Self> {
        RBig::try_from(float).ok().map(Self::from)
    }

    pub fn power_of_ten(exponent: i32) -> Self {
        let power = Self::from(10).pow(exponent.unsigned_abs());
        if exponent < 0 { &Self::ONE / &power } else { power }
    }

    pub fn power_of_two(exponent: u32) -> Self {
        (IBig::ONE << exponent as usize).into()
    }

    pub fn pow(&self, exponent: u32) -> Self {
        let (top, bottom) = self.ratio().into_parts();
        RBig::from_parts(top.pow(exponent as usize), bottom.pow(exponent as usize)).into()
    }

    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(small) => Some(small),
            Repr::Big(_) => None,
        }
    }

    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(small) => *small as f64,
            Repr::Big(big) => big.to_f64().value(),
        }
    }

    /// The whole part, for the operations that only integers have.
    pub fn to_integer(&self) -> IBig {
        self.ratio().trunc()
    }

    pub fn is_whole(&self) -> bool {
        match &self.0 {
            Repr::Small(_) => true,
            Repr::Big(big) => big.denominator().is_one(),
        }
    }

    #[cold]
    fn cmp_as_ratios(&self, other: &Self) -> Ordering {
        self.ratio().cmp(&other.ratio())
    }

    pub fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    pub fn is_negative(&self) -> bool {
        *self < Self::ZERO
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        match &self.0 {
            Repr::Small(_) => self.clone(),
            Repr::Big(big) => big.floor().into(),
        }
    }

    pub fn ceil(&self) -> Self {
        -&(-self).floor()
    }

    pub fn trunc(&self) -> Self {
        if self.is_negative() { self.ceil() } else { self.floor() }
    }

    /// The greatest multiple of `step` that is not above this number.
    pub fn floor_to(&self, step: &Self) -> Self {
        if *step == Self::ONE {
            return self.floor();
        }
        &(self / step).floor() * step
    }

    pub fn ceil_to(&self, step: &Self) -> Self {
        &(self / step).ceil() * step
    }

    /// The greatest number that both are whole multiples of.
    pub fn gcd(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return (self + other).abs();
        }
        let ((a, b), (c, d)) = (self.ratio().into_parts(), other.ratio().into_parts());
        let top: UBig = (a.unsigned_abs() * &d).gcd(c.unsigned_abs() * &b);
        RBig::from_parts(top.into(), b * d).into()
    }

    /// How much room the number takes, to stop computations that explode.
    pub fn bits(&self) -> usize {
        match &self.0 {
            Repr::Small(small) => 64 - small.unsigned_abs().leading_zeros() as usize,
            Repr::Big(big) => big.numerator().bit_len() + big.denominator().bit_len(),
        }
    }

    /// How many digits follow the point, or `None` for a fraction such as a third.
    pub fn places(&self) -> Option<u32> {
        let Repr::Big(big) = &self.0 else { return Some(0) };
        let mut rest = big.denominator().clone();
        let twos = rest.remove(&UBig::from(2u8)).unwrap_or(0);
        let fives = rest.remove(&UBig::from(5u8)).unwrap_or(0);
        rest.is_one().then_some(twos.max(fives) as u32)
    }

    /// Decimal notation with at least `places` digits after the point.
    pub fn with_places(&self, places: u32) -> String {
        let Some(needed) = self.places() else { return self.to_f64().to_string() };
        let places = places.max(needed) as usize;
        let digits = (&self.abs() * &Self::power_of_ten(places as i32)).to_integer().to_string();
        let digits = format!("{digits:0>width$}", width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if self.is_negative() { "-" } else { "" };
        let point = if places > 0 { "." } else { "" };
        format!("{sign}{whole}{point}{fraction}")
    }

    fn ratio(&self) -> RBig {
        match &self.0 {
            Repr::Small(small) => RBig::from(*small),
            Repr::Big(big) => RBig::clone(big),
        }
    }
}

impl From<i64> for Num {
    fn from(small: i64) -> Self {
        Self(Repr::Small(small))
    }
}

impl From<IBig> for Num {
    fn from(integer: IBig) -> Self {
        RBig::from(integer).into()
    }
}

impl From<RBig> for Num {
    fn from(ratio: RBig) -> Self {
        match i64::try_from(ratio.numerator()) {
            Ok(small) if ratio.denominator().is_one() => small.into(),
            _ => Self(Repr::Big(Arc::new(ratio))),
        }
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $in_a_word:expr) => {
        impl $trait for &Num {
            type Output = Num;

            fn $method(self, other: &Num) -> Num {
                if let (Repr::Small(a), Repr::Small(b)) = (&self.0, &other.0)
                    && let Some(small) = $in_a_word(*a, *b)
                {
                    return Num::from(small);
                }
                self.ratio().$method(other.ratio()).into()
            }
        }
    };
}

operator!(Add, add, i64::checked_add);
operator!(Sub, sub, i64::checked_sub);
operator!(Mul, mul, i64::checked_mul);
operator!(Div, div, |a: i64, b: i64| a.checked_div(b).filter(|_| a.rem_euclid(b) == 0));

impl Neg for &Num {
    type Output = Num;

    fn neg(self) -> Num {
        &Num::ZERO - self
    }
}

impl Ord for Num {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) => a.cmp(b),
            _ => self.cmp_as_ratios(other),
        }
    }
}

impl PartialOrd for Num {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Num {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Repr::Small(small) => small.fmt(f),
            Repr::Big(_) => f.write_str(&self.with_places(0)),
        }
    }
}

impl fmt::Debug for Num {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn num(text: &str) -> Num {
        Num::parse(text).unwrap()
    }

    #[test]
    fn decimals_are_exact() {
        assert_eq!(&num("0.1") + &num("0.2"), num("0.3"));
        assert_eq!(num("-0.5").with_places(2), "-0.50");
        assert_eq!(num("1.5e3"), Num::from(1500));
        assert_eq!(Num::from_f64(24.9), Some(num("24.9")));
        assert_eq!(num("0.5").gcd(&num("0.2")), num("0.1"));
        assert_eq!(num("-0.125").places(), Some(3));
    }

    #[test]
    fn words_overflow_into_big_numbers_and_back() {
        let beyond = &Num::from(i64::MAX) + &Num::ONE;
        assert_eq!(beyond.to_string(), "9223372036854775808");
        assert_eq!((&beyond - &Num::ONE).to_i64(), Some(i64::MAX));
    }

    #[test]
    fn what_is_not_a_number_is_refused() {
        for text in ["", ".", "-", "1e999999999", "1.-2", "1_0", "--1"] {
            assert_eq!(Num::parse(text), None, "{text}");
        }
    }
}
