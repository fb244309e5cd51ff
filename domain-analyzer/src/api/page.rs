//! The partitions, edges and decision table of a subject, and which of them have a test.

use itertools::Itertools;

use super::Block;
use crate::model::*;
use crate::program::one_line;
use crate::study::{Edge, Study, counted};
use crate::suite::{Status, status};

/// Rows of one table beyond which a preview only counts them.
const MAX_ROWS: usize = 200;

/// What a hover is about.
#[derive(Clone, Copy)]
pub enum Focus {
    Whole,
    Input(usize),
    Class { partition: usize, class: usize },
}

pub struct Page<'a> {
    pub study: &'a Study<'a>,
    /// `None` for a spec without a function, which cannot have any.
    pub tests: Option<&'a [ExistingCase]>,
    pub focus: Focus,
}

impl Page<'_> {
    pub fn title(&self) -> Vec<Block> {
        let subject = &self.study.subject;
        let typed = |input: &Input| match &input.ty {
            Type::Record(record) if !record.name.is_empty() => {
                format!("{}: {}", input.name, record.name)
            }
            Type::Enum(of) if !of.name.is_empty() => format!("{}: {}", input.name, of.name),
            ty => one_line(&format!("{}: {ty}", input.name)),
        };
        vec![Block::Heading(match self.focus {
            Focus::Whole => format!(
                "{}({})",
                subject.name,
                subject.inputs[..self.study.arity()].iter().map(typed).join(", ")
            ),
            Focus::Input(at) => typed(&subject.inputs[at]),
            Focus::Class { partition, class } => {
                let partition = &subject.partitions[partition];
                format!("{}, a class of {}", partition.classes[class].name, partition.name)
            }
        })]
    }

    fn is_in_focus(&self, test: &Expr) -> bool {
        match self.focus {
            Focus::Input(input) => self.study.solver.with_guesses(test).inputs().contains(&input),
            _ => true,
        }
    }

    /// A table whose last column says whether a test meets each row's goal.
    fn table(
        &self,
        heading: String,
        header: Vec<String>,
        rows: Vec<(Vec<String>, Expr)>,
    ) -> Vec<Block> {
        if rows.is_empty() {
            return Vec::new();
        }

        let tested = |goal: &Expr| {
            let word = match status(self.study, goal, self.tests?) {
                Status::Tested => "yes",
                Status::Todo => "to do",
                Status::Perhaps => "not known",
                Status::Untested => "no",
            };
            Some(word.to_owned())
        };
        let header = header.into_iter().chain(self.tests.map(|_| "tested".into())).collect();
        let rows =
            rows.into_iter().map(|(cells, goal)| cells.into_iter().chain(tested(&goal)).collect());
        [vec![Block::Heading(heading)], Block::table(header, rows, MAX_ROWS)].concat()
    }

    pub fn partitions(&self) -> Vec<Block> {
        let each = self.study.partitions().iter().enumerate().flat_map(|(at, partition)| {
            let is_written = at < self.study.subject.partitions.len();
            let shown =
                partition.classes.iter().enumerate().filter(|(index, it)| match self.focus {
                    Focus::Class { partition, class } => (partition, class) == (at, *index),
                    _ => self.is_in_focus(&it.test),
                });
            let row = |(_, class): (usize, &Class)| {
                let role = match class.role {
                    Role::Valid => "valid",
                    Role::Invalid => "invalid",
                    Role::Single => "single",
                };
                let cells = is_written
                    .then(|| class.name.clone())
                    .into_iter()
                    .chain([one_line(&class.text), role.into()]);
                (cells.collect(), class.test.clone())
            };
            let header = ["class", "values", "kind"][usize::from(!is_written)..]
                .iter()
                .map(|it| it.to_string());
            self.table(
                format!("Classes of {}", partition.name),
                header.collect(),
                shown.map(row).collect(),
            )
        });
        each.collect()
    }

    pub fn edges(&self) -> Vec<Block> {
        let is_shown = |edge: &&Edge| match self.focus {
            Focus::Class { partition, class } => {
                let test = &self.study.subject.partitions[partition].classes[class].test;
                test.holds(&edge.witness) == Some(true)
                    && test.input_mask() & edge.point.input_mask() != 0
            }
            _ => self.is_in_focus(&edge.point),
        };
        let row = |edge: &Edge| {
            (vec![edge.value.clone(), edge.position.clone()], edge.met_by(self.study))
        };
        self.table(
            "Edges".into(),
            vec!["value".into(), "where".into()],
            self.study.edges().iter().filter(is_shown).map(row).collect(),
        )
    }

    pub fn tables(&self) -> Vec<Block> {
        let each = self.study.tables().iter().flat_map(|table| {
            let row = |(at, rule): (usize, &Rule)| {
                let outcome = one_line(&rule.outcome.to_string());
                let cells = rule.cells.iter().map(|cell| one_line(cell.text()));
                (
                    std::iter::once(rule.number.to_string())
                        .chain(cells)
                        .chain([outcome])
                        .collect(),
                    self.study.region(table, at),
                )
            };
            let names = table.columns.iter().map(|column| column.name.clone());
            let header = std::iter::once("rule".into())
                .chain(names)
                .chain([format!("→ {}", table.outputs.join(", "))]);
            let heading = match table.incomplete && self.study.flow.is_some() {
                true => format!("Decision table: the first {}", counted(table.rules.len(), "path")),
                false if table.policy == Policy::Unique => "Decision table".into(),
                false => format!("Decision table: {}", table.policy.name().to_lowercase()),
            };
            self.table(heading, header.collect(), table.rules.iter().enumerate().map(row).collect())
        });
        each.collect()
    }
}
