//! Orthogonal arrays by Bush's construction, which no search matches on uniform models.

/// Beyond this the field's tables cost more than they are worth.
const MAX_ORDER: usize = 128;

/// The arithmetic of the numbers below a prime power, each a polynomial over the prime.
pub struct Field {
    pub order: usize,
    sums: Vec<usize>,
    products: Vec<usize>,
}

impl Field {
    /// `None` unless the order is a power of a prime.
    pub fn new(order: usize) -> Option<Self> {
        let prime =
            (2..=order).find(|it| order.is_multiple_of(*it)).filter(|_| order <= MAX_ORDER)?;
        let degree = order.ilog(prime);
        if prime.pow(degree) != order {
            return None;
        }
        let places = || (0..degree).map(|power| prime.pow(power));
        let add = |a: usize, b: usize| places().map(|it| (a / it + b / it) % prime * it).sum();
        let pairs = || (0..order).flat_map(|a| (0..order).map(move |b| (a, b)));
        let sums: Vec<usize> = pairs().map(|(a, b)| add(a, b)).collect();
        // Some meaning of x^degree makes the powers of x run through all numbers but zero.
        let powers = (1..order).find_map(|overflow| {
            let times_x = |a: &usize| {
                let carried = 0..a * prime / order;
                Some(carried.fold(a * prime % order, |sum, _| sums[sum * order + overflow]))
            };
            let powers: Vec<usize> = std::iter::successors(Some(1), times_x).take(order).collect();
            let period = powers[1..].iter().position(|power| *power == 1)? + 1;
            (period == order - 1).then_some(powers)
        })?;
        let mut logarithms = vec![0; order];
        powers[..order - 1].iter().enumerate().for_each(|(at, power)| logarithms[*power] = at);
        let product = |(a, b): (usize, usize)| match a * b {
            0 => 0,
            _ => powers[(logarithms[a] + logarithms[b]) % (order - 1)],
        };
        Some(Self { order, products: pairs().map(product).collect(), sums })
    }

    /// `order + 1` columns, in which any `strength` hold each tuple once, if `strength <= order`.
    /// A row is a polynomial: its leading coefficient, then its value at each point.
    pub fn array(&self, strength: usize) -> impl Iterator<Item = Vec<usize>> {
        let order = self.order;
        (0..order.pow(strength as u32)).map(move |number| {
            let coefficients = (0..strength as u32).map(|power| number / order.pow(power) % order);
            let at = |point: usize| {
                let step =
                    |sum: usize, next| self.sums[self.products[sum * order + point] * order + next];
                coefficients.clone().fold(0, step)
            };
            std::iter::once(number % order).chain((0..order).map(at)).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn any_columns_hold_each_tuple_once() {
        for (order, strength) in [(2, 2), (3, 3), (4, 3), (7, 2), (8, 2), (9, 2), (16, 2)] {
            let rows = Field::new(order).unwrap().array(strength).collect_vec();
            for columns in (0..=order).combinations(strength) {
                let tuple = |row: &Vec<usize>| columns.iter().map(|it| row[*it]).collect_vec();
                assert!(rows.iter().map(tuple).all_unique(), "{order}: {columns:?}");
            }
        }
        assert!([0, 1, 6, 12].into_iter().all(|order| Field::new(order).is_none()));
    }
}
