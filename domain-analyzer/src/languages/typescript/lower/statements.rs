//! Statements.

use super::*;
use crate::languages::Breakable;
use crate::languages::typescript::outline::*;

impl Lowering<'_> {
    pub(super) fn block(&mut self, statement: Option<Syntax>) -> Vec<Stmt> {
        self.statements(statement.as_slice())
    }

    pub(super) fn statements(&mut self, statements: &[Syntax]) -> Vec<Stmt> {
        let mut out = Vec::new();
        // A function can be used before its declaration.
        for function in statements.iter().filter(|it| is_function(**it) || is_class(**it)) {
            let local = function.field("name").and_then(|it| self.local(it));
            out.extend(
                local.map(|it| Stmt::assign(function.span(), it, self.function_value(*function))),
            );
        }
        statements.iter().for_each(|it| self.statement(*it, None, &mut out));
        out
    }

    fn statement(&mut self, node: Syntax, name: Option<&str>, out: &mut Vec<Stmt>) {
        let span = node.span();
        let label = || node.field("label").map(Syntax::text);
        let kind = match node.kind() {
            "statement_block" | "program" => return out.extend(self.statements(&node.children())),
            "expression_statement" => {
                return node.children().iter().for_each(|it| self.discard(*it, out));
            }
            "lexical_declaration" | "variable_declaration" => return self.declaration(node, out),
            "export_statement" => return out.extend(self.block(node.field("declaration"))),
            "switch_statement" => return self.switch(node, name, out),
            "for_statement" | "while_statement" | "do_statement" => {
                return self.repeat(node, name, out);
            }
            "for_in_statement" => return self.for_each(node, name, out),
            "labeled_statement" => return self.labeled(node, out),
            "return_statement" => {
                let value = first_child(node).map(|it| self.expression(it));
                return self.leave(span, value, out);
            }
            "if_statement" => Some(self.ladder(node)),
            "throw_statement" => first_child(node).map(|it| self.throw(it)),
            "try_statement" => Some(self.attempt(node)),
            "break_statement" => self.scopes.break_target(label()).map(StmtKind::Break),
            "continue_statement" => self.scopes.continue_target(label()).map(StmtKind::Continue),
            "empty_statement" | "type_alias_declaration" | "interface_declaration" => None,
            _ if is_function(node) || is_class(node) => None,
            _ => Some(StmtKind::Eval(effect(span, Vec::new()))),
        };
        out.extend(kind.map(|kind| Stmt::new(span, kind)));
    }

    /// An expression whose value is not used.
    fn discard(&mut self, written: Syntax, out: &mut Vec<Stmt>) {
        let node = unwrapped(written);
        match node.kind() {
            "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
                self.assignment(node, false, out);
            }
            "sequence_expression" => node.children().iter().for_each(|it| self.discard(*it, out)),
            "string" => {}
            _ => match self.push(node) {
                Some(statements) => out.extend(statements),
                None => out.push(Stmt::eval(self.expression(node))),
            },
        }
    }

    pub(super) fn leave(&mut self, span: Span, value: Option<Node>, out: &mut Vec<Stmt>) {
        match self.callback {
            Some((result, label)) => out.extend([
                Stmt::assign(span, result, value.unwrap_or(undefined(span))),
                Stmt::new(span, StmtKind::Break(label)),
            ]),
            None => out.push(Stmt::new(span, StmtKind::Return(value))),
        }
    }

    fn ladder(&mut self, mut node: Syntax) -> StmtKind {
        let mut arms = Vec::new();
        loop {
            let (test, body) = (self.condition_of(node), self.block(node.field("consequence")));
            // A branch on a constant is a switch that its author turns by hand.
            arms.push(Arm { implicit: test.value().is_some(), test, body });
            let clause = node.field("alternative");
            match clause.and_then(first_child) {
                Some(next) if next.kind() == "if_statement" => node = next,
                last => {
                    let keyword = clause.and_then(|it| it.child("else"));
                    return StmtKind::If {
                        arms,
                        otherwise: keyword.map(|it| (it.span(), self.block(last))),
                    };
                }
            }
        }
    }

    fn throw(&mut self, thrown: Syntax) -> StmtKind {
        let thrown = unwrapped(thrown);
        let is_built_in =
            |it: &Syntax| it.text().ends_with("Error") && it.text().starts_with(char::is_uppercase);
        let class = thrown.field("constructor").or(thrown.field("function").filter(is_built_in));
        match class.and_then(dotted) {
            Some(error) => StmtKind::Raise {
                error: error.into(),
                message: self.expressions(&arguments(thrown)),
            },
            None => {
                StmtKind::Raise { error: Name::default(), message: vec![self.expression(thrown)] }
            }
        }
    }

    fn attempt(&mut self, node: Syntax) -> StmtKind {
        let body = self.block(node.field("body"));
        let handler = node.field("handler").map(|clause| {
            let mut body = Vec::new();
            if let Some(error) = clause.field("parameter") {
                self.bind(
                    error.span(),
                    error,
                    built_in(error.span(), Call::CAUGHT, Type::Any, Vec::new(), Effect::None),
                    &mut body,
                );
            }
            body.extend(self.block(clause.field("body")));
            Handler { errors: Vec::new(), body }
        });
        let finally = self.block(node.field("finalizer").and_then(|it| it.field("body")));
        StmtKind::Try { body, handlers: Vec::from_iter(handler), otherwise: Vec::new(), finally }
    }

    fn labeled(&mut self, node: Syntax, out: &mut Vec<Stmt>) {
        let (name, body) = (node.field("label").map(Syntax::text), node.field("body"));
        match body {
            Some(body)
                if body.field("body").is_some() && body.kind().starts_with(['f', 'w', 'd']) =>
            {
                self.statement(body, name, out);
            }
            _ => {
                let label = self.scopes.enter_breakable(Breakable::Block, name);
                out.push(Stmt::new(node.span(), StmtKind::Labeled(label, self.block(body))));
                self.scopes.leave_breakable();
            }
        }
    }

    fn loop_body(&mut self, node: Syntax, name: Option<&str>) -> (Label, Vec<Stmt>) {
        let label = self.scopes.enter_breakable(Breakable::Loop, name);
        let body = self.block(node.field("body"));
        self.scopes.leave_breakable();
        (label, body)
    }

    fn repeat(&mut self, node: Syntax, name: Option<&str>, out: &mut Vec<Stmt>) {
        let span = node.span();
        match node.field("initializer") {
            Some(first) if first.kind().ends_with("expression") => self.discard(first, out),
            first => out.extend(self.block(first)),
        }
        if let Some((item, rows)) = self.counted_rows(node) {
            let indices = Value::list((0..).take(rows.len()).map(Value::int).collect());
            let (items, (label, body)) =
                (Node::constant(span, indices), self.loop_body(node, name));
            return out.push(Stmt::new(span, StmtKind::Each { label, item, items, rows, body }));
        }
        let written = node.field("condition").filter(|it| it.text() != ";");
        let mut test = written.map(|it| self.condition(it));
        let ((label, body), mut step) = (self.loop_body(node, name), Vec::new());
        node.field("increment").inspect(|it| self.discard(*it, &mut step));
        if let Some(test) = test.take_if(|_| node.kind() == "do_statement") {
            step.push(Stmt::implicit_if(
                test.negated(),
                vec![Stmt::new(span, StmtKind::Break(label))],
            ));
        }
        out.push(Stmt::new(span, StmtKind::Loop { label, test, body, step }));
    }

    /// The counter and the rows of `for (let i = 0; i < TABLE.length; i++)`.
    fn counted_rows(&mut self, node: Syntax) -> Option<(LocalId, Vec<Span>)> {
        let (start, test) = (node.field("initializer")?, node.field("condition")?);
        let (counter, length) = (test.field("left")?, test.field("right")?);
        let squeezed = |it: Syntax| it.text().replace([' ', ';'], "");
        let i = counter.text();
        let mut is_counted = squeezed(start) == format!("let{i}=0")
            && operator(test) == "<"
            && length.field("property")?.text() == "length"
            && [format!("{i}++"), format!("++{i}"), format!("{i}+=1")]
                .contains(&squeezed(node.field("increment")?));
        node.field("body")?.walk(|part| {
            let assigns = part.kind().contains("assignment") || part.kind() == "update_expression";
            let assigned = part.field("left").or(part.field("argument")).filter(|_| assigns);
            is_counted &= !assigned.into_iter().flat_map(targets).any(|it| it.text() == i);
            is_counted
        });
        let table = length.field("object").filter(|it| is_counted && dotted(*it).is_some())?;
        let (rows, count) = (self.rows(table), self.expression(length).value()?.as_i64()?);
        (rows.len() as i64 == count).then_some((self.local(counter)?, rows))
    }

    fn for_each(&mut self, node: Syntax, name: Option<&str>, out: &mut Vec<Stmt>) {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else { return };
        let items = match self.expression(right) {
            items if node.child("await").is_some() => effect(right.span(), vec![items]),
            object if operator(node) == "in" => {
                builtins::parts_of(right.span(), "Object.keys", object)
            }
            items => items,
        };
        if node.field("kind").is_some_and(|it| it.text() == "var") {
            self.hoist(left);
        }
        let (item, mut body) = (self.item_of(&items), Vec::new());
        self.bind(left.span(), left, Node::local(left.span(), item), &mut body);
        let ((label, rest), rows) = (self.loop_body(node, name), self.rows(right));
        body.extend(rest);
        out.push(Stmt::new(node.span(), StmtKind::Each { label, item, items, rows, body }));
    }

    pub(super) fn item_of(&mut self, items: &Node) -> LocalId {
        let item = self.scopes.temporary(Type::Any);
        if let Type::List(_, ty) = self.ty(items) {
            self.hints.insert(item, Type::clone(&ty));
        }
        item
    }

    /// Where each row of a table is written, if that is in this file.
    pub(super) fn rows(&self, table: Syntax) -> Vec<Span> {
        let definition = self.names.symbol(table).definition(self.names);
        let definition = definition.filter(|it| it.module.file.path == self.names.file().path);
        let written = definition.as_ref().map_or(unwrapped(table), Definition::syntax);
        let rows = if written.kind() == "array" { written.children() } else { Vec::new() };
        rows.iter().map(|row| row.span()).collect()
    }
}
