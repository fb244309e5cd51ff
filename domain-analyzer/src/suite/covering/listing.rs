//! The criteria whose rows are listed and not searched for: all combinations, and base choice.

use itertools::Itertools;

use super::demand::MAX_ROWS;
use super::space::Space;
use super::{Refusal, Row};

/// Cells in all rows together, beyond which a listing is refused.
const MAX_CELLS: usize = 10_000_000;

/// Every allowed combination of these columns, with the last column changing fastest.
pub fn all(space: &mut Space, columns: &[usize]) -> Result<Vec<Row>, Refusal> {
    let limit = MAX_ROWS.min(MAX_CELLS / space.sizes.len().max(1));
    let (mut rows, mut next) = (Vec::new(), vec![(space.blank.clone(), 0)]);
    while let Some((row, depth)) = next.pop() {
        let Some(&column) = columns.get(depth) else {
            rows.push(row);
            if rows.len() > limit {
                return Err(Refusal::Rows(limit));
            }
            continue;
        };
        for value in (0..space.sizes[column]).rev() {
            let mut longer = row.clone();
            if space.impose(&mut longer, &[(column, value)]) {
                next.push((longer, depth + 1));
            }
        }
    }
    Ok(rows)
}

/// The row of the heaviest or else first values, then that row with each other value. Where a
/// rule forbids that, the row keeps what it can of the base.
pub fn base(space: &mut Space, columns: &[usize], weights: &[Vec<u32>]) -> Vec<Row> {
    let by_weight = |&column: &usize| {
        let values = 0..weights[column].len();
        let values = values.sorted_by_key(|value| std::cmp::Reverse(weights[column][*value]));
        values.map(move |value| (column, value))
    };
    let cells = columns.iter().flat_map(by_weight).collect_vec();
    let base = space.row_with(cells.iter().copied());
    let usual = columns.iter().map(|column| (*column, base.value(*column))).collect_vec();
    let mut rows = vec![base];
    for cell in cells {
        if space.allows(&[cell]) {
            rows.push(space.row_with(std::iter::once(cell).chain(usual.iter().copied())));
        }
    }
    rows.into_iter().unique_by(|row| row.values.clone()).collect()
}
