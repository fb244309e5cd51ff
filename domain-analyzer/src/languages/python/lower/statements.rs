//! Statements, apart from assignments, `match` and the handling of errors.

use super::{Lowering, effect, unknown};
use crate::languages::python::names::Symbol;
use crate::languages::python::outline::{Arguments, bare, first_child};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: Option<Syntax>) -> Vec<Stmt> {
        let statements = block.map(Syntax::children).unwrap_or_default();
        let skip = statements.iter().position(|it| self.is_test && self.skips_the_rest(*it));
        let (run, skipped) = statements.split_at(skip.unwrap_or(statements.len()));
        let mut lowered = self.statements(run);
        if let Some(first) = skipped.first() {
            lowered.push(Stmt::new(first.span(), StmtKind::Skipped(self.statements(skipped))));
        }
        lowered
    }

    fn statements(&mut self, statements: &[Syntax]) -> Vec<Stmt> {
        statements.iter().flat_map(|statement| self.statement(*statement)).collect()
    }

    fn statement(&mut self, statement: Syntax) -> Vec<Stmt> {
        let span = statement.span();
        let kind = match statement.kind() {
            "expression_statement" => {
                return statement
                    .children()
                    .into_iter()
                    .flat_map(|it| self.for_its_effect(it))
                    .collect();
            }
            "assert_statement" => return vec![self.assert(statement)],
            "delete_statement" => return self.delete(statement),
            "match_statement" => return self.match_statement(statement),
            "with_statement" => return self.with_statement(statement),
            "raise_statement" => return vec![self.raise(statement)],
            "function_definition" | "class_definition" | "decorated_definition" => {
                return self.nested_definition(statement);
            }
            "import_statement" | "import_from_statement" => return self.import(statement),
            "pass_statement" | "global_statement" | "nonlocal_statement" => return Vec::new(),
            "if_statement" => Some(self.if_statement(statement)),
            "for_statement" | "while_statement" => Some(self.loop_statement(statement)),
            "try_statement" => Some(self.try_statement(statement)),
            "return_statement" => {
                Some(StmtKind::Return(first_child(statement).map(|it| self.expression(it))))
            }
            "break_statement" => self.scopes.break_target(None).map(StmtKind::Break),
            "continue_statement" => self.scopes.continue_target(None).map(StmtKind::Continue),
            _ => None,
        };
        vec![Stmt::new(span, kind.unwrap_or_else(|| StmtKind::Eval(effect(span, Vec::new()))))]
    }

    fn for_its_effect(&mut self, expression: Syntax) -> Vec<Stmt> {
        match expression.kind() {
            "assignment" => self.assignment(expression),
            "augmented_assignment" => self.augmented_assignment(expression),
            "string" | "ellipsis" => Vec::new(),
            _ => {
                let special = self.exit(expression).or_else(|| self.append(expression));
                vec![special.unwrap_or_else(|| self.evaluation(expression))]
            }
        }
    }

    fn evaluation(&mut self, expression: Syntax) -> Stmt {
        let mut node = self.expression(expression);
        // What a constructor leaves to its own methods is needed to know the new object.
        if let NodeKind::Call(call) = &mut node.kind
            && self.is_constructor
        {
            call.overridable = false;
        }
        Stmt::eval(node)
    }

    /// A call that never returns.
    fn exit(&mut self, call: Syntax) -> Option<Stmt> {
        let function = call.field("function")?;
        let error = match self.callee(function) {
            Symbol::External(name) if ["sys.exit", "exit", "quit"].contains(&&*name) => {
                "SystemExit"
            }
            Symbol::External(name) if name == "typing.assert_never" => "AssertionError",
            Symbol::Function(it) if never_returns(it.syntax()) && !self.is_test => "",
            _ => return None,
        };
        let message = match error {
            "" => vec![self.expression(call)],
            _ => self.expressions(&Arguments::of(call).positional),
        };
        Some(Stmt::raise(call.span(), error, message))
    }

    fn assert(&mut self, statement: Syntax) -> Stmt {
        let (span, parts) = (statement.span(), statement.children());
        let Some((test, message)) = parts.split_first() else {
            return Stmt::eval(effect(span, Vec::new()));
        };
        let test = self.condition(*test);
        // What a test goes on to call counts, whether it passes or not.
        if self.is_test {
            return Stmt::eval(test);
        }
        let fail = Stmt::raise(span, "AssertionError", self.expressions(message));
        Stmt::implicit_if(test.negated(), vec![fail])
    }

    fn if_statement(&mut self, statement: Syntax) -> StmtKind {
        let (mut arms, mut otherwise) = (Vec::new(), None);
        for clause in std::iter::once(statement).chain(statement.fields("alternative")) {
            let Some(condition) = clause.field("condition") else {
                otherwise = Some((keyword(clause), self.block(clause.field("body"))));
                continue;
            };
            let test = self.condition(condition);
            let implicit = rests_on_a_switch(&test);
            arms.push(Arm { test, body: self.block(clause.field("consequence")), implicit });
        }
        StmtKind::If { arms, otherwise }
    }

    fn loop_statement(&mut self, statement: Syntax) -> StmtKind {
        let span = statement.span();
        let label = self.scopes.enter_breakable(Breakable::Loop, None);
        // A `break` also leaves the `else` behind.
        let otherwise = statement.field("alternative");
        let whole = otherwise.map(|_| self.scopes.enter_breakable(Breakable::Switch, None));
        let body = |lowering: &mut Self| lowering.block(statement.field("body"));
        let kind = match statement.field("condition") {
            Some(condition) => {
                let test = Some(self.condition(condition));
                let test = test.filter(|test| test.value() != Some(&Value::Bool(true)));
                StmtKind::Loop { label, test, body: body(self), step: Vec::new() }
            }
            None => self.each(statement, label, body),
        };
        self.scopes.leave_breakable();
        let Some(whole) = whole else { return kind };
        self.scopes.leave_breakable();
        let mut statements = vec![Stmt::new(span, kind)];
        statements.extend(self.block(otherwise.and_then(|it| it.field("body"))));
        StmtKind::Labeled(whole, statements)
    }

    /// A `for` statement, or that clause of a comprehension.
    pub(super) fn each(
        &mut self,
        head: Syntax,
        label: Label,
        body: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> StmtKind {
        let (span, source) = (head.span(), head.field("right").unwrap_or(head));
        let mut items = self.iterated(source);
        if head.child("async").is_some() {
            items = effect(span, vec![items]);
        }
        let item_type = match self.ty(&items) {
            Type::List(_, item) | Type::Map(item, _) => Type::clone(&item),
            Type::Text => Type::Text,
            _ => Type::Any,
        };
        if head.kind() == "for_in_clause" {
            self.declare_targets(head.field("left"));
        }
        let target = head.field("left").unwrap_or(head);
        let named = self.scopes.find(target.text());
        let item = named.unwrap_or_else(|| self.scopes.temporary(Type::Any));
        self.hint(item, item_type);
        if named.is_none() {
            self.columns.insert(item, self.column_types(&items));
        }
        let mut statements = match named {
            Some(_) => Vec::new(),
            None => self.assign(target.span(), target, Node::local(target.span(), item)),
        };
        statements.extend(body(self));
        StmtKind::Each { label, item, items, rows: self.rows(source), body: statements }
    }

    /// Where the items of a table are written, if that is in this file.
    fn rows(&self, table: Syntax) -> Vec<Span> {
        let rows_of = |literal: Syntax| match bare(literal).kind() {
            "list" | "tuple" | "expression_list" | "dictionary" => {
                bare(literal).children().into_iter().map(Syntax::span).collect()
            }
            _ => Vec::new(),
        };
        let local = self.scopes.find(table.text()).and_then(|it| self.written_as.get(&it));
        match (table.field("function"), local, self.callee(table)) {
            (Some(function), ..) if self.external(function) == "enumerate" => {
                Arguments::of(table).positional.first().map(|it| self.rows(*it)).unwrap_or_default()
            }
            (Some(function), ..) => {
                let is_view =
                    [".items", ".keys", ".values"].iter().any(|it| function.text().ends_with(it));
                function
                    .field("object")
                    .filter(|_| is_view)
                    .map(|it| self.rows(it))
                    .unwrap_or_default()
            }
            (_, Some(span), _) => rows_of(self.names.file.root().covering(*span)),
            (_, _, Symbol::Value(it)) if it.file.path == self.names.file.path => {
                rows_of(it.syntax())
            }
            _ => rows_of(table),
        }
    }

    fn nested_definition(&mut self, statement: Syntax) -> Vec<Stmt> {
        let span = statement.span();
        let definition = statement.field("definition").unwrap_or(statement);
        let made = match definition.kind() {
            "function_definition" => self.decorated(definition),
            _ => effect(span, Vec::new()),
        };
        match definition.field("name") {
            Some(name) => self.assign(span, name, made),
            None => Vec::new(),
        }
    }

    /// Most imports are aliases. One of a name that is also assigned gives it an unknown value.
    fn import(&mut self, statement: Syntax) -> Vec<Stmt> {
        let span = statement.span();
        let names = statement.fields("name").into_iter().map(|it| it.field("alias").unwrap_or(it));
        let locals = names.filter_map(|name| self.scopes.find(name.text().split('.').next()?));
        let assignments =
            locals.map(|it| Stmt::assign(span, it, unknown(span, Type::Any, Vec::new())));
        let in_try = statement
            .parent()
            .and_then(Syntax::parent)
            .is_some_and(|it| it.kind() == "try_statement");
        let attempt = in_try.then(|| Stmt::eval(unknown(span, Type::Any, Vec::new())));
        attempt.into_iter().chain(assignments).collect()
    }
}

pub fn keyword(clause: Syntax) -> Span {
    clause.tokens().first().unwrap_or(&clause).span()
}

/// `if DEBUG and ...`: a constant that is meant to be changed by hand.
pub fn rests_on_a_switch(test: &Node) -> bool {
    match &test.kind {
        NodeKind::Const(_) => true,
        NodeKind::Apply(Op::And | Op::Or | Op::Not, parts) => parts.iter().any(rests_on_a_switch),
        _ => false,
    }
}

/// It says so, or does nothing but raise an error. A placeholder for subclasses is not meant.
fn never_returns(function: Syntax) -> bool {
    let result = function.field("return_type").map(Syntax::text).unwrap_or_default();
    let body = function.field("body").filter(|body| !body.text().contains("return"));
    let last = body.and_then(|body| body.children().pop());
    let only_raises = last
        .is_some_and(|it| it.kind() == "raise_statement" && !it.text().contains("NotImplemented"));
    function.child("async").is_none()
        && (result.ends_with("NoReturn")
            || result.ends_with("Never")
            || only_raises && !function.text().contains("yield"))
}
