//! The partitions, edges and decision table of a subject, and which of them have a test.

use itertools::Itertools;

use super::Block;
use crate::logic::Answer;
use crate::model::*;
use crate::program::one_line;
use crate::study::{Edge, Study, counted, listed};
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
    pub tests: Option<Vec<ExistingCase>>,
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
        let unlisted = rows.len().saturating_sub(MAX_ROWS);
        let tested = |goal: &Expr| {
            let word = match status(self.study, goal, self.tests.as_ref()?) {
                Status::Tested => "yes",
                Status::Todo => "to do",
                Status::Perhaps => "not known",
                Status::Untested => "no",
            };
            Some(word.to_owned())
        };
        let header =
            header.into_iter().chain(self.tests.as_ref().map(|_| "tested".into())).collect();
        let rows = rows
            .into_iter()
            .take(MAX_ROWS)
            .map(|(cells, goal)| cells.into_iter().chain(tested(&goal)).collect());
        let rest = (unlisted > 0).then(|| Block::Note(format!("and {unlisted} more")));
        [Block::Heading(heading), Block::Table(std::iter::once(header).chain(rows).collect())]
            .into_iter()
            .chain(rest)
            .collect()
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
                self.study.subject.partitions[partition].classes[class].test.holds(&edge.witness)
                    == Some(true)
                    && self.study.subject.partitions[partition].classes[class].test.input_mask()
                        & edge.point.input_mask()
                        != 0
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
        let whole = self.study.tables().iter().filter(|_| matches!(self.focus, Focus::Whole));
        let each = whole.flat_map(|table| {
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

    /// What the analysis could not settle, and why.
    pub fn left_open(&self) -> Vec<Block> {
        const MAX_NAMED: usize = 5;
        let (study, subject) = (self.study, &self.study.subject);
        let decisions =
            study.flow.iter().flat_map(|flow| flow.decisions.iter().map(move |it| (flow, it)));
        let read =
            decisions.clone().flat_map(|(_, it)| study.solver.with_guesses(&it.test).inputs());
        let opaque = listed(
            read.filter(|at| !subject.inputs[*at].settable)
                .map(|at| &subject.inputs[at].name)
                .unique()
                .take(MAX_NAMED),
        );
        let branches = decisions.map(|(flow, it)| {
            (format!("whether {} can hold", flow.text(it.span)), it.reach.and(&it.test))
        });
        let classes = subject.partitions.iter().flat_map(|partition| {
            let rest = Expr::all(partition.classes.iter().map(|class| class.test.not()));
            let pairs = partition
                .classes
                .iter()
                .filter(|it| !it.otherwise)
                .array_combinations()
                .take(MAX_ROWS);
            let overlaps = pairs.map(|[a, b]| {
                (format!("whether {} and {} overlap", a.name, b.name), a.test.and(&b.test))
            });
            let filled = partition
                .classes
                .iter()
                .map(|it| (format!("whether {} has a member", it.name), it.test.clone()));
            let has_rest = partition.classes.iter().any(|class| class.otherwise);
            filled
                .chain(overlaps)
                .chain((!has_rest).then(|| (format!("whether {} has a gap", partition.name), rest)))
        });
        let is_vague = |at: usize| study.grid(at).is_vague.contains(&true);
        let tables = subject.tables.iter().enumerate();
        let gaps = tables
            .filter(|(at, it)| it.policy.is_single_hit() && it.default.is_none() && is_vague(*at))
            .map(|(_, it)| ("whether the table has a gap".to_owned(), it.unmatched()));
        let is_open = |(_, goal): &(String, Expr)| {
            self.is_in_focus(goal) && study.solver.solve(goal) == Answer::Undecided
        };
        let open = branches
            .chain(classes)
            .chain(gaps)
            .filter(is_open)
            .map(|it| it.0)
            .unique()
            .take(MAX_NAMED)
            .join("; ");
        let cells = subject.tables.iter().flat_map(|it| &it.rules).flat_map(|rule| {
            let unread = rule.cells.iter().filter_map(|it| it.as_undecided());
            unread.map(|text| format!("{} in rule {}", one_line(text), rule.number))
        });
        let unread = listed(cells.take(MAX_NAMED));
        let notes = [
            (!unread.is_empty()).then(|| {
                format!("Not decided, since it is beyond the tests that are read: {unread}.")
            }),
            (!opaque.is_empty()).then(|| {
                format!("A test cannot set {opaque}, so cases that depend on that are to-dos.")
            }),
            (!open.is_empty())
                .then(|| format!("Not decided, since no example and no proof was found: {open}.")),
        ];
        let notes: Vec<Block> = notes
            .into_iter()
            .flatten()
            .filter(|_| matches!(self.focus, Focus::Whole))
            .map(Block::Note)
            .collect();
        if notes.is_empty() {
            notes
        } else {
            [vec![Block::Heading("Left open".into())], notes].concat()
        }
    }
}
