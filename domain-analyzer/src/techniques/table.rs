//! Decision tables: a case for each feasible rule.

use super::Technique;
use crate::model::{Expr, Obligation, Rule, Table};
use crate::study::{Study, in_words};
use crate::suite::typical;

pub static TABLE: Technique = Technique {
    name: "table",
    summary: "a case for every rule of a table, or every path of a function",
    topic: "decision table",
    obligations,
};

fn obligations(study: &Study) -> Vec<Obligation> {
    let tables = study.tables().iter();
    let rules = tables.clone().enumerate().flat_map(|(index, table)| {
        (0..table.rules.len()).map(move |rule| of_rule(study, index, rule))
    });
    let answers_rest = |it: &&Table| it.default.is_some() || !it.policy.is_single_hit();
    let rests =
        tables.filter(answers_rest).map(|it| Obligation::new("no rule".into(), it.unmatched()));
    rules.chain(rests).collect()
}

/// Where it can, the case is one that no other rule matches, with typical values.
fn of_rule(study: &Study, index: usize, at: usize) -> Obligation {
    let table = &study.tables()[index];
    let rule = &table.rules[at];
    let rivals = || study.grid(index).rivals(at, |_| true).into_iter();
    // The rules of a derived table exclude one another.
    let alone = (index < study.subject.tables.len())
        .then(|| Expr::all(rivals().map(|it| table.rules[it].test().not())));
    let round = rule.cells.iter().filter_map(|cell| typical(study, cell.test()));
    let wishes = alone.into_iter().chain(round).collect();
    Obligation { wishes, ..Obligation::new(label(study, table, rule), study.region(table, at)) }
}

fn label(study: &Study, table: &Table, rule: &Rule) -> String {
    let is_words = |text: &str| text.chars().all(|it| it.is_alphabetic() || "_, ".contains(it));
    let cells = std::iter::zip(&table.columns, &rule.cells)
        .filter(|(_, cell)| cell.test().value().is_none());
    let words = cells.map(|(column, cell)| match study.flow {
        None if is_words(cell.text()) => format!("{} {}", column.name, cell.text()),
        Some(_) if column.term.is_test() => format!("{} is {}", column.name, cell.text()),
        _ => in_words(cell.test()),
    });
    let words = Vec::from_iter(words).join(", ");
    format!("rule {}{}{words}", rule.number, if words.is_empty() { "" } else { ": " })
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
