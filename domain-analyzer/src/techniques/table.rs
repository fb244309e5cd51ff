//! Decision tables: a case for each feasible rule.

use super::Technique;
use crate::model::{Expr, Obligation, Table};
use crate::study::{Study, in_words};
use crate::suite::typical;

pub static TABLE: Technique = Technique {
    name: "table",
    summary: "a case for every rule of a table, or every path of a function",
    topic: "decision table",
    obligations,
};

fn obligations(study: &Study) -> Vec<Obligation> {
    let tables = || study.tables().iter().enumerate();
    let rules =
        tables().flat_map(|it| it.1.rules.iter().enumerate().map(move |(at, rule)| (it, at, rule)));
    let answers_rest = |it: &&Table| it.default.is_some() || !it.policy.is_single_hit();
    let rests = study
        .tables()
        .iter()
        .filter(answers_rest)
        .map(|it| Obligation::new("no rule".into(), it.unmatched()));
    rules
        .map(|((index, table), at, rule)| {
            let cells = std::iter::zip(&table.columns, &rule.cells)
                .filter(|(_, cell)| cell.test().value().is_none());
            let words: Vec<String> = cells
                .map(|(column, cell)| {
                    match cell.text().chars().all(|it| it.is_alphabetic() || "_, ".contains(it)) {
                        true if study.flow.is_none() => format!("{} {}", column.name, cell.text()),
                        _ if column.term.is_test() && study.flow.is_some() => {
                            format!("{} is {}", column.name, cell.text())
                        }
                        _ => in_words(cell.test()),
                    }
                })
                .collect();
            let label = format!(
                "rule {}{}{}",
                rule.number,
                if words.is_empty() { "" } else { ": " },
                words.join(", ")
            );
            let rivals = || study.grid(index).rivals(at, |_| true).into_iter();
            // The rules of a derived table exclude one another.
            let alone = (index < study.subject.tables.len())
                .then(|| Expr::all(rivals().map(|it| table.rules[it].test().not())));
            let wishes = alone
                .into_iter()
                .chain(rule.cells.iter().filter_map(|cell| typical(study, cell.test())))
                .collect();
            Obligation { wishes, ..Obligation::new(label, study.region(table, at)) }
        })
        .chain(rests)
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::fixture::cases;

    #[test]
    fn a_returned_predicate_has_rules() {
        let leap = "def f(y: int):\n  return y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)\n";
        let cases = cases(&format!("//- a.py\n{leap}"), "table");
        assert_eq!(
            (cases.matches("true").count(), cases.matches("false").count()),
            (2, 2),
            "{cases}"
        );
    }

    #[test]
    fn a_function_has_a_rule_for_each_feasible_path() {
        let function = "def f(n: int, vip: bool):\n  fee = 0\n  if n > 10: fee = 5\n  if n > 20 and vip: fee += 1\n  return fee\n";
        assert_eq!(
            cases(&format!("//- a.py\n{function}"), "table"),
            "21, true -> 6; 20, false -> 5; 5, false -> 0"
        );
    }
}
