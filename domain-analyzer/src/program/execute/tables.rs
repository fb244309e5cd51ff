//! Loops over a constant table. They are run once for each row, so that the rows form a ladder.

use std::borrow::Cow;

use super::state::State;
use super::{Executor, Jump};
use crate::model::*;
use crate::program::walk::{Changes, Part, has_conditions, walk};

const MAX_ROWS: usize = 200;

impl Executor<'_> {
    pub(super) fn rows(&mut self, list: &Expr, item: LocalId, body: &[Stmt]) -> Option<Vec<Expr>> {
        let rows: Vec<Expr> = match (list.value(), list.operation()) {
            (Some(Value::Text(_)), _) => return None,
            (Some(Value::Range { .. }), _) if !looks_up(body, item) => return None,
            (Some(table), _) => table.items(MAX_ROWS)?.into_iter().map(Expr::constant).collect(),
            (_, Some((Op::MakeList(_), items))) => items.to_vec(),
            _ => return None,
        };
        // An empty table is filled elsewhere, and a long one without a test is not worth the work.
        if rows.is_empty() || (rows.len() > 8 && !has_conditions(body)) {
            return None;
        }
        self.expansions_left = self.expansions_left.checked_sub(rows.len())?;
        Some(rows)
    }

    /// The counter of a loop that counts through a table, and its value at each test.
    pub(super) fn count(
        &mut self,
        test: &Node,
        body: &[Stmt],
        step: &[Stmt],
        entry: &State,
    ) -> Option<(LocalId, Vec<Expr>)> {
        let [Stmt { kind: StmtKind::Assign(Target { local, path }, next), .. }] = step else {
            return None;
        };
        let is_changed =
            || self.frame.program.locals[*local].shared || Changes::by(body).locals.contains(local);
        if !path.is_empty() || !looks_up(body, *local) || !has_conditions(body) || is_changed() {
            return None;
        }
        let mut values = vec![entry.locals[*local].value()?.clone()];
        while test.value_for(*local, values.last()?)?.as_bool()? {
            values
                .push(next.value_for(*local, values.last()?).filter(|_| values.len() <= MAX_ROWS)?);
        }
        self.expansions_left = self.expansions_left.checked_sub(values.len())?;
        Some((*local, values.into_iter().map(Expr::constant).collect()))
    }

    pub(super) fn unroll(
        &mut self,
        label: Label,
        item: LocalId,
        rows: Vec<Expr>,
        spans: &[Span],
        body: &[Stmt],
        entry: State,
    ) -> Option<State> {
        let (outer_row, mut next) = (self.frame.row, Some(entry));
        let spans = if spans.len() == rows.len() { spans } else { &[] };
        let body = without_skip(label, body);
        for (at, row) in rows.into_iter().enumerate() {
            let Some(mut state) = next.take() else { break };
            self.frame.row = Some(spans.get(at).copied());
            state.locals[item] = row;
            state.readings.clear();
            let end = self.block(&body, state);
            next = self.land(&Jump::Continue(label), end);
        }
        self.frame.row = outer_row;
        self.land(&Jump::Break(label), next)
    }
}

/// Whether some code takes a row of a constant table by a local.
fn looks_up(body: &[Stmt], counter: LocalId) -> bool {
    walk(body).any(|part| match part {
        Part::Node(Node { kind: NodeKind::Apply(Op::Index(_), operands), .. }) => matches!(
            operands.as_slice(),
            [table, Node { kind: NodeKind::Local(key), .. }] if *key == counter && table.value().is_some()
        ),
        _ => false,
    })
}

/// `if outside { continue } rest` as `if !outside { rest }`, in which the row claims its range.
fn without_skip(label: Label, body: &[Stmt]) -> Cow<'_, [Stmt]> {
    let skip = body.iter().enumerate().find_map(|(at, it)| match &it.kind {
        StmtKind::If { arms, otherwise: None } => match arms.as_slice() {
            [arm] if matches!(arm.body[..], [Stmt { kind: StmtKind::Continue(to), .. }] if to == label) => {
                Some((at, arm))
            }
            _ => None,
        },
        _ => None,
    });
    let is_search =
        matches!(body.last(), Some(Stmt { kind: StmtKind::Return(_) | StmtKind::Break(_), .. }));
    let Some((at, arm)) = skip.filter(|_| is_search) else { return body.into() };
    let claim = Arm {
        test: arm.test.clone().negated(),
        body: body[at + 1..].to_vec(),
        implicit: arm.implicit,
    };
    let choice = Stmt::new(body[at].span, StmtKind::If { arms: vec![claim], otherwise: None });
    body[..at].iter().cloned().chain([choice]).collect()
}
