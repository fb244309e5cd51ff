//! Raising and handling errors: `raise`, `try` and `with`.

use super::calls::named;
use super::{Lowering, built_in, in_a_run};
use crate::languages::Syntax;
use crate::languages::python::names::{Symbol, dotted};
use crate::languages::python::outline::{Arguments, bare, callee, first_child};
use crate::languages::python::{errors, natives};
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn raise(&mut self, statement: Syntax) -> Stmt {
        let Some(raised) = first_child(statement).map(bare) else {
            return Stmt::raise(statement.span(), "", Vec::new());
        };
        let class = callee(raised);
        let is_class = match self.symbol(class) {
            Symbol::Class(_) => true,
            Symbol::External(name) => {
                let last = name.rsplit('.').next().unwrap_or_default();
                errors::is_built_in(&name)
                    || name.contains('.')
                        && (last.starts_with(char::is_uppercase) || last == "error")
            }
            _ => false,
        };
        match dotted(class).filter(|_| is_class) {
            Some(error) => Stmt::raise(
                statement.span(),
                error,
                self.error_parts(class, &Arguments::of(raised)),
            ),
            None => Stmt::raise(statement.span(), "", vec![self.expression(raised)]),
        }
    }

    /// The parts of a new error. A run also calls the constructor that the project has given it.
    fn error_parts(&mut self, class: Syntax, arguments: &Arguments) -> Vec<Node> {
        let call = self.with_arguments(Call::asking(""), arguments);
        let parts = call.operands().cloned().map(unformatted).collect();
        let symbol = self.symbol(class);
        if !matches!(self.names.member(&symbol, "__init__"), Symbol::Function(_)) {
            return parts;
        }
        let (span, callee) = (class.span(), Some(named(class)));
        let rough = Node::unknown(span, Type::Any, parts, Effect::None);
        vec![in_a_run(span, Vec::new(), Node::call(span, Call { callee, ..call }), rough)]
    }

    pub(super) fn try_statement(&mut self, statement: Syntax) -> StmtKind {
        let body = self.block(statement.field("body"));
        let clauses = statement.children().into_iter().filter(|it| it.kind() == "except_clause");
        let handlers = clauses.map(|clause| self.handler(statement, clause)).collect();
        let mut block_of =
            |kind| self.block(statement.child(kind).and_then(|it| it.child("block")));
        let (otherwise, finally) = (block_of("else_clause"), block_of("finally_clause"));
        StmtKind::Try { body, handlers, otherwise, finally }
    }

    fn handler(&mut self, attempt: Syntax, clause: Syntax) -> Handler {
        let (caught, alias) = (clause.fields("value"), clause.field("alias"));
        let error = built_in(clause.span(), Call::CAUGHT, Type::Opaque, Vec::new(), Effect::None);
        let mut body = alias.map(|it| self.assign(it.span(), it, error)).unwrap_or_default();
        body.extend(self.block(clause.child("block")));
        Handler { errors: self.caught(attempt, &caught), body }
    }

    /// The errors that are listed, and those raised in `attempt` that derive from them.
    fn caught(&self, attempt: Syntax, listed: &[Syntax]) -> Vec<Name> {
        let flatten = |it: &Syntax<'_>| match bare(*it).kind() {
            "tuple" | "expression_list" => {
                bare(*it).children().iter().map(|it| it.text().into()).collect()
            }
            _ => vec![Name::from(bare(*it).text())],
        };
        let mut caught: Vec<Name> = listed.iter().flat_map(flatten).collect();
        if caught.iter().any(|name| matches!(&**name, "Exception" | "BaseException")) {
            return Vec::new();
        }
        attempt.field("body").unwrap_or(attempt).walk(|node| {
            let raised = (node.kind() == "raise_statement").then(|| first_child(node)).flatten();
            if let Some(class) = raised.map(callee)
                && self.bases_of_error(class).iter().any(|base| caught.contains(base))
            {
                caught.push(class.text().into());
            }
            true
        });
        caught
    }

    fn bases_of_error(&self, class: Syntax) -> Vec<Name> {
        let ancestry = match self.symbol(class) {
            Symbol::Class(class) => self.names.ancestry(&class),
            other => vec![other],
        };
        let names = ancestry.iter().flat_map(|ancestor| match ancestor {
            Symbol::Class(class) => vec![class.definition.name.clone()],
            Symbol::External(name) => std::iter::successors(Some(&**name), |it| errors::parent(it))
                .map(Name::from)
                .collect(),
            _ => Vec::new(),
        });
        names.filter(|name| **name != *class.text()).collect()
    }

    pub(super) fn with_statement(&mut self, statement: Syntax) -> Vec<Stmt> {
        let (span, mut statements) = (statement.span(), Vec::new());
        let items = statement.child("with_clause").map(Syntax::children).unwrap_or_default();
        let (mut handlers, mut finally) = (Vec::new(), Vec::new());
        for item in items.into_iter().filter_map(|item| item.field("value")).map(bare) {
            let alias = item.field("alias");
            let manager = alias.and_then(|_| first_child(item)).unwrap_or(item);
            let name = self.external(callee(manager));
            if name == "contextlib.suppress" {
                let errors = self.caught(statement, &Arguments::of(manager).positional);
                handlers.push(Handler { errors, body: Vec::new() });
                continue;
            }
            let change = if self.is_test { Effect::None } else { Effect::Any };
            let manager = self.expression(manager);
            let manager = self.scopes.keep(manager, &mut statements);
            let ask =
                |name, ty, effect| built_in(item.span(), name, ty, vec![manager.clone()], effect);
            let entered = ask("enter", Type::Opaque, change);
            match alias {
                Some(alias) => statements.extend(self.assign(item.span(), alias, entered)),
                None => statements.push(Stmt::eval(entered)),
            }
            if self.is_test {
                handlers.push(Handler { errors: Vec::new(), body: Vec::new() });
                continue;
            }
            finally.insert(0, Stmt::eval(ask("exit", Type::Any, Effect::Any)));
            if name != "open" {
                // Its `__exit__` may swallow an error.
                let passes_it_on = ask("passes errors on", Type::Bool, Effect::MayFail);
                let raise = Stmt::raise(item.span(), "", Vec::new());
                let body = vec![Stmt::implicit_if(passes_it_on, vec![raise])];
                handlers.push(Handler { errors: Vec::new(), body });
            }
        }
        let (body, otherwise) = (self.block(statement.field("body")), Vec::new());
        statements.push(Stmt::new(span, StmtKind::Try { body, handlers, otherwise, finally }));
        statements
    }
}

/// The wording of a message does not matter, so it need not be known where it cannot fail.
fn unformatted(message: Node) -> Node {
    fn shown_values(text: &Node) -> Option<Vec<Node>> {
        match &text.kind {
            NodeKind::Const(Value::Text(_)) => Some(Vec::new()),
            NodeKind::Apply(Op::Add, parts) => {
                Some(parts.iter().map(shown_values).collect::<Option<Vec<_>>>()?.concat())
            }
            // Each `%s` and `%r` takes any value.
            NodeKind::Apply(Op::Native(it), parts) if **it == natives::PERCENT => {
                let template = parts.first()?.value()?.as_text()?;
                let values = match &parts.get(1)?.kind {
                    NodeKind::Apply(Op::MakeList(Shape::Tuple), values) => values,
                    _ => return None,
                };
                let marks = template.matches("%s").count() + template.matches("%r").count();
                (marks == values.len() && marks == template.matches('%').count())
                    .then(|| values.clone())
            }
            NodeKind::Apply(Op::ToText, value) => Some(value.clone()),
            NodeKind::Apply(Op::Native(it), value)
                if [&natives::STR, &natives::REPR].contains(it) =>
            {
                Some(value.clone())
            }
            _ => None,
        }
    }
    match shown_values(&message) {
        Some(values) => Node::unknown(message.span, Type::Text, values, Effect::None),
        None => message,
    }
}
