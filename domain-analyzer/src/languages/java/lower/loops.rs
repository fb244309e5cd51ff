//! Loops. One that counts through a constant table becomes a loop over its rows.

use super::variables::Meaning;
use super::{Lowering, Typed};
use crate::languages::java::meaning::calls;
use crate::languages::java::outline::{arguments, last_name};
use crate::languages::java::types::Ty;
use crate::languages::{Breakable, Syntax};
use crate::model::*;
use crate::program::{Part, walk};

const MAX_COUNTED_ROWS: usize = 64;

impl Lowering<'_> {
    pub(super) fn repetition(&mut self, node: Syntax, name: Option<&str>, out: &mut Vec<Stmt>) {
        self.scopes.enter_block();
        for start in node.fields("init") {
            match start.kind() {
                "local_variable_declaration" => self.statement(start, out),
                _ => self.effect(start, out),
            }
        }
        let label = self.scopes.enter_breakable(Breakable::Loop, name);
        let kind = match node.kind() {
            "enhanced_for_statement" => self.for_each(node, label),
            "do_statement" => self.do_while(node, label),
            _ => Some(self.while_loop(node, label, out.last())),
        };
        self.scopes.leave_breakable();
        self.scopes.leave_block();
        out.extend(kind.map(|kind| Stmt::new(node.span(), kind)));
    }

    fn do_while(&mut self, node: Syntax, label: Label) -> Option<StmtKind> {
        let body = self.body(node.field("body"));
        let ends = self.condition(node.field("condition")?).negated();
        let leave = Stmt::new(ends.span, StmtKind::Break(label));
        Some(StmtKind::Loop {
            label,
            test: None,
            body,
            step: vec![Stmt::implicit_if(ends, vec![leave])],
        })
    }

    fn while_loop(&mut self, node: Syntax, label: Label, start: Option<&Stmt>) -> StmtKind {
        let test = node.field("condition").map(|it| self.condition(it));
        let (body, mut step) = (self.body(node.field("body")), Vec::new());
        node.fields("update").into_iter().for_each(|it| self.effect(it, &mut step));
        let counted = start.zip(test.as_ref()).and_then(|(start, test)| {
            let table = counted_table(node)?;
            let (item, indices) =
                count(start, test, &step).filter(|(it, _)| !assigns(&body, *it))?;
            Some((item, indices, self.rows(table)))
        });
        let Some((item, indices, rows)) = counted else {
            return StmtKind::Loop { label, test, body, step };
        };
        let rows =
            indices.iter().filter_map(|at| rows.get(usize::try_from(*at).ok()?).copied()).collect();
        let indices = Value::list(indices.into_iter().map(Value::int).collect());
        StmtKind::Each { label, item, items: Node::constant(node.span(), indices), rows, body }
    }

    fn for_each(&mut self, node: Syntax, label: Label) -> Option<StmtKind> {
        let (name, written) = (node.field("name")?, node.field("value")?);
        let (mut items, rows) = (self.expression(written), self.rows(written));
        let is_modelled = matches!(items.ty, Ty::Array(_)) || items.ty.shape().is_some();
        let given = if is_modelled { items.ty.argument(0) } else { Ty::Unknown };
        // A run copies the view of a map, which is safe only here.
        if let NodeKind::Call(view) = &mut items.node.kind
            && view.reference.is_none()
        {
            view.is_built_in |= ["keySet", "values", "entrySet"].contains(&&*view.name);
        }
        let declared = match self.names.declared_type(node, node) {
            Ty::Unknown => given.clone(),
            declared => declared,
        };
        let mut body = Vec::new();
        let item = self.declare(name.text(), given.clone());
        if given != declared {
            let value = self.convert(Typed::new(Node::local(name.span(), item), given), &declared);
            body.push(Stmt::assign(name.span(), self.declare(name.text(), declared), value));
        }
        // Any other iterator is code that runs between the rounds.
        let (span, current) = (written.span(), Node::local(name.span(), item));
        let advance = self.in_a_run(span, calls::SAME, vec![current], Ty::Void, Effect::Any);
        body.extend((!is_modelled).then(|| Stmt::eval(advance.node)));
        body.extend(self.body(node.field("body")));
        Some(StmtKind::Each { label, item, items: items.node, rows, body })
    }

    /// Where the items of a table are written, if that is in this file.
    pub(super) fn rows(&mut self, table: Syntax) -> Vec<Span> {
        let own = self.names.class.clone();
        if table.kind() == "method_invocation" && table.text().ends_with("values()") {
            let class = match table.field("object").filter(|it| it.kind() == "identifier") {
                Some(name) => match self.meaning(name) {
                    Meaning::Class(Ty::Class(class)) if class.path() == own.path() => class,
                    _ => return Vec::new(),
                },
                None => own,
            };
            return class.constants.iter().map(|(_, span)| *span).collect();
        }
        let name = Some(last_name(table.text())).filter(|it| self.scopes.find(it).is_none());
        let field = own.enclosing().find_map(|class| class.field(self.sources(), name?));
        let field = field.filter(|it| it.class.path() == own.path());
        match field.as_ref().and_then(|it| it.initializer()) {
            Some(written) if written.text().ends_with("values()") => self.rows(written),
            written => items(written.unwrap_or(table)),
        }
    }
}

fn items(written: Syntax) -> Vec<Span> {
    let items = match written.kind() {
        "array_initializer" => written.children(),
        "array_creation_expression" => return written.field("value").map_or(Vec::new(), items),
        _ => arguments(written),
    };
    items.into_iter().map(Syntax::span).collect()
}

/// What a `for` takes the length of, in its header.
fn counted_table(node: Syntax) -> Option<Syntax> {
    let start = node.field("init").filter(|it| it.kind() == "local_variable_declaration")?;
    let mut table = None;
    for part in [start, node.field("condition")?] {
        part.walk(|it| {
            let member = it.field("field").or(it.field("name")).map(Syntax::text);
            table =
                table.or(it.field("object").filter(|_| matches!(member, Some("length" | "size"))));
            true
        });
    }
    table
}

/// The counter of a loop and the values that it takes, if they depend on nothing else.
fn count(start: &Stmt, test: &Node, step: &[Stmt]) -> Option<(LocalId, Vec<i64>)> {
    let (StmtKind::Assign(counter, first), [Stmt { kind: StmtKind::Assign(stepped, next), .. }]) =
        (&start.kind, step)
    else {
        return None;
    };
    let counter = Some(counter.local).filter(|it| *it == stepped.local)?;
    let (mut value, mut values) = (first.value()?.clone(), Vec::new());
    while test.value_for(counter, &value)?.as_bool()? {
        values.push(value.as_i64().filter(|_| values.len() < MAX_COUNTED_ROWS)?);
        value = next.value_for(counter, &value)?;
    }
    Some((counter, values))
}

fn assigns(body: &[Stmt], local: LocalId) -> bool {
    walk(body).any(|part| match part {
        Part::Stmt(Stmt { kind: StmtKind::Assign(target, _), .. }) => target.local == local,
        _ => false,
    })
}
