//! Statements and definitions.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};

use super::builder::Builder;
use super::kinds::Field::{self, *};
use super::kinds::Kind;

impl Builder<'_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.node(kind_of(statement), Plain, statement, |it| it.statement(statement));
        }
    }

    pub fn block(&mut self, field: Field, statements: &[Stmt]) {
        let Some(first) = statements.first() else { return };
        self.take_before(first.start());
        self.group(Kind::Block, field, |it| {
            it.statements(statements);
            it.take_trailing_comments(first.start());
        });
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.decorated(Kind::FunctionDefinition, &function.decorator_list, |it| {
                    it.heading(&function.name, function.type_params.as_deref());
                    it.parameters(Kind::Parameters, &function.parameters);
                    it.annotation(ReturnType, function.returns.as_deref());
                    it.block(Body, &function.body);
                });
            }
            Stmt::ClassDef(class) => {
                self.decorated(Kind::ClassDefinition, &class.decorator_list, |it| {
                    it.heading(&class.name, class.type_params.as_deref());
                    class.arguments.iter().for_each(|bases| it.arguments(Superclasses, bases));
                    it.block(Body, &class.body);
                });
            }
            Stmt::Expr(it) => self.expression(Plain, &it.value),
            Stmt::Return(it) => self.expressions(Plain, it.value.as_deref()),
            Stmt::Delete(ast::StmtDelete { targets, .. }) if targets.len() > 1 => {
                self.take(TokenKind::Del);
                self.group(Kind::ExpressionList, Plain, |it| it.expressions(Plain, targets));
            }
            Stmt::Delete(it) => self.expressions(Plain, &it.targets),
            Stmt::TypeAlias(it) => {
                self.annotation(Left, Some(&it.name));
                self.annotation(Right, Some(&it.value));
            }
            Stmt::Assign(it) => self.assignment(&it.targets, &it.value),
            Stmt::AugAssign(update) => self.group(Kind::AugmentedAssignment, Plain, |it| {
                it.infix(&update.target, &update.value);
            }),
            Stmt::AnnAssign(declaration) => self.group(Kind::Assignment, Plain, |it| {
                it.expression(Left, &declaration.target);
                it.annotation(Type, Some(&declaration.annotation));
                it.expressions(Right, declaration.value.as_deref());
            }),
            Stmt::If(it) => self.ladder(it),
            Stmt::For(it) => {
                self.expression(Left, &it.target);
                self.expression(Right, &it.iter);
                self.block(Body, &it.body);
                self.otherwise(Alternative, &it.orelse);
            }
            Stmt::While(it) => {
                self.expression(Condition, &it.test);
                self.block(Body, &it.body);
                self.otherwise(Alternative, &it.orelse);
            }
            Stmt::With(it) => self.with(it),
            Stmt::Match(it) => self.cases(it),
            Stmt::Try(it) => self.attempt(it),
            Stmt::Raise(it) => {
                self.expressions(Plain, it.exc.as_deref());
                self.expressions(Cause, it.cause.as_deref());
            }
            Stmt::Assert(it) => {
                self.expressions(Plain, [&*it.test].into_iter().chain(it.msg.as_deref()));
            }
            Stmt::Import(it) => self.aliases(&it.names),
            Stmt::ImportFrom(it) => self.import_from(it),
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                names.iter().for_each(|name| self.leaf(Kind::Identifier, Plain, name));
            }
            Stmt::Pass(_) | Stmt::Break(_) | Stmt::Continue(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn decorated(&mut self, kind: Kind, marks: &[ast::Decorator], fill: impl FnOnce(&mut Self)) {
        for mark in marks {
            self.node(Kind::Decorator, Plain, mark, |it| it.expression(Plain, &mark.expression));
        }
        if marks.is_empty() { fill(self) } else { self.group(kind, Definition, fill) }
    }

    fn heading(&mut self, name: &ast::Identifier, variables: Option<&ast::TypeParams>) {
        self.leaf(Kind::Identifier, Name, name);
        variables.iter().for_each(|it| self.leaf(Kind::TypeParameter, TypeParameters, it));
    }

    /// `a = b = c` is an assignment within an assignment.
    fn assignment(&mut self, targets: &[Expr], value: &Expr) {
        for (at, target) in targets.iter().enumerate() {
            self.approach(target.start());
            self.open(Kind::Assignment, if at == 0 { Plain } else { Right });
            self.expression(Left, target);
        }
        self.expression(Right, value);
        targets.iter().for_each(|_| self.close());
    }

    fn ladder(&mut self, ladder: &ast::StmtIf) {
        self.expression(Condition, &ladder.test);
        self.block(Consequence, &ladder.body);
        for arm in &ladder.elif_else_clauses {
            match &arm.test {
                Some(test) => self.node(Kind::ElifClause, Alternative, arm, |it| {
                    it.expression(Condition, test);
                    it.block(Consequence, &arm.body);
                }),
                None => self.otherwise(Alternative, &arm.body),
            }
        }
    }

    fn otherwise(&mut self, field: Field, body: &[Stmt]) {
        if !body.is_empty() {
            self.group(Kind::ElseClause, field, |it| it.block(Body, body));
        }
    }

    fn with(&mut self, with: &ast::StmtWith) {
        self.take(TokenKind::Async);
        self.take(TokenKind::With);
        self.group(Kind::WithClause, Plain, |it| {
            with.items.iter().for_each(|item| it.with_item(item));
            it.take_until(TokenKind::Colon, with.body.first().map_or(with.end(), Ranged::start));
        });
        self.block(Body, &with.body);
    }

    fn with_item(&mut self, item: &ast::WithItem) {
        self.node(Kind::WithItem, Plain, item, |it| match &item.optional_vars {
            Some(target) => it.group(Kind::AsPattern, Value, |it| {
                it.expression(Plain, &item.context_expr);
                it.wrapped(Kind::AsPatternTarget, Alias, target);
            }),
            None => it.expression(Value, &item.context_expr),
        });
    }

    fn attempt(&mut self, attempt: &ast::StmtTry) {
        self.block(Body, &attempt.body);
        for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            self.node(Kind::ExceptClause, Plain, handler, |it| {
                it.expressions(Value, handler.type_.as_deref());
                handler.name.iter().for_each(|name| it.leaf(Kind::Identifier, Alias, name));
                it.block(Plain, &handler.body);
            });
        }
        self.otherwise(Plain, &attempt.orelse);
        if !attempt.finalbody.is_empty() {
            self.group(Kind::FinallyClause, Plain, |it| it.block(Plain, &attempt.finalbody));
        }
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let end = import.names.first().map_or(import.end(), Ranged::start);
        self.take(TokenKind::Lazy);
        self.take(TokenKind::From);
        match &import.module {
            Some(_) if is_of_the_future(import) => {}
            Some(module) if import.level == 0 => self.dotted_name(ModuleName, module),
            _ => self.group(Kind::RelativeImport, ModuleName, |it| {
                it.take_until(TokenKind::Import, end);
            }),
        }
        self.aliases(&import.names);
    }

    fn aliases(&mut self, aliases: &[ast::Alias]) {
        for alias in aliases {
            match &alias.asname {
                Some(asname) => self.node(Kind::AliasedImport, Name, alias, |it| {
                    it.dotted_name(Name, &alias.name);
                    it.leaf(Kind::Identifier, Alias, asname);
                }),
                None if alias.name.as_str() == "*" => self.leaf(Kind::WildcardImport, Plain, alias),
                None => self.dotted_name(Name, &alias.name),
            }
        }
    }

    pub fn dotted_name(&mut self, field: Field, name: impl Ranged) {
        let end: TextSize = name.end();
        self.node(Kind::DottedName, field, name, |it| {
            while let Some(token) = it.peek().filter(|token| token.start() < end) {
                let is_dot = token.kind() == TokenKind::Dot;
                it.leaf(if is_dot { Kind::Token } else { Kind::Identifier }, Plain, token);
                if token.end() >= end {
                    break;
                }
            }
        });
    }
}

fn is_of_the_future(import: &ast::StmtImportFrom) -> bool {
    import.module.as_ref().is_some_and(|it| it.as_str() == "__future__")
}

fn kind_of(statement: &Stmt) -> Kind {
    match statement {
        Stmt::FunctionDef(it) if it.decorator_list.is_empty() => Kind::FunctionDefinition,
        Stmt::ClassDef(it) if it.decorator_list.is_empty() => Kind::ClassDefinition,
        Stmt::FunctionDef(_) | Stmt::ClassDef(_) => Kind::DecoratedDefinition,
        Stmt::Return(_) => Kind::ReturnStatement,
        Stmt::Delete(_) => Kind::DeleteStatement,
        Stmt::TypeAlias(_) => Kind::TypeAliasStatement,
        Stmt::For(_) => Kind::ForStatement,
        Stmt::While(_) => Kind::WhileStatement,
        Stmt::If(_) => Kind::IfStatement,
        Stmt::With(_) => Kind::WithStatement,
        Stmt::Match(_) => Kind::MatchStatement,
        Stmt::Raise(_) => Kind::RaiseStatement,
        Stmt::Try(_) => Kind::TryStatement,
        Stmt::Assert(_) => Kind::AssertStatement,
        Stmt::Import(_) => Kind::ImportStatement,
        Stmt::ImportFrom(it) if is_of_the_future(it) => Kind::FutureImportStatement,
        Stmt::ImportFrom(_) => Kind::ImportFromStatement,
        Stmt::Global(_) => Kind::GlobalStatement,
        Stmt::Nonlocal(_) => Kind::NonlocalStatement,
        Stmt::Pass(_) => Kind::PassStatement,
        Stmt::Break(_) => Kind::BreakStatement,
        Stmt::Continue(_) => Kind::ContinueStatement,
        Stmt::Assign(_)
        | Stmt::AugAssign(_)
        | Stmt::AnnAssign(_)
        | Stmt::Expr(_)
        | Stmt::IpyEscapeCommand(_) => Kind::ExpressionStatement,
    }
}
