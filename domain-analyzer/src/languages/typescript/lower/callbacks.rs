//! Functions that are run where they are written: `find`, `some`, `map` and their like, as loops.

use super::*;
use crate::languages::Breakable;
use crate::languages::typescript::outline::*;

const LIST_METHODS: [&str; 8] =
    ["find", "findIndex", "some", "every", "filter", "map", "forEach", "reduce"];

impl Lowering<'_> {
    /// Binds a function's parameters, and gives what its body returns.
    pub(super) fn inline(
        &mut self,
        function: Syntax,
        args: Vec<Node>,
        is_test: bool,
        out: &mut Vec<Stmt>,
    ) -> Node {
        let span = function.span();
        let unknowns = std::iter::repeat(harmless(span, Type::Any, Vec::new()));
        for (parameter, mut value) in
            std::iter::zip(parameters(function), args.into_iter().chain(unknowns))
        {
            if let Some(default) = parameter.default {
                let default = self.expression(default);
                value = self.or_default(value, default);
            }
            self.bind(parameter.whole.span(), parameter.pattern, value, out);
        }
        let Some(body) = function.field("body") else { return undefined(span) };
        let statements = body.children();
        let only_result = match (body.kind(), &statements[..]) {
            ("statement_block", [only]) if only.kind() == "return_statement" => first_child(*only),
            ("statement_block", _) => None,
            _ => Some(body),
        };
        if let Some(result) = only_result {
            return if is_test { self.condition(result) } else { self.expression(result) };
        }
        let result = self.scopes.temporary(Type::Any);
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        let outer = (self.callback.replace((result, label)), std::mem::take(&mut self.hoisted));
        let statements = self.statements(&statements);
        self.callback = outer.0;
        self.scopes.leave_breakable();
        out.extend(std::mem::replace(&mut self.hoisted, outer.1));
        out.push(Stmt::assign(span, result, undefined(span)));
        out.push(Stmt::new(span, StmtKind::Labeled(label, statements)));
        let result = Node::local(span, result);
        if is_test { result.truthy(Truth::JavaScript) } else { result }
    }

    pub(super) fn list_callback(
        &mut self,
        span: Span,
        callee: Syntax,
        list: &Node,
        args: &[Syntax],
    ) -> Option<Node> {
        let method = callee.field("property")?.text();
        let is_reduce = method == "reduce";
        let function = unwrapped(*args.first()?);
        let is_simple = function.kind() == "arrow_function"
            || function.kind() == "function_expression" && !function.text().contains("this");
        let counts = parameters(function).len() > 1 + usize::from(is_reduce);
        if !LIST_METHODS.contains(&method)
            || !is_simple
            || function.child("async").is_some()
            || args.len() != 1 + usize::from(is_reduce)
            || !matches!(self.ty(list), Type::List(Shape::List, _) | Type::Any)
        {
            return None;
        }
        let (result, index) = (self.scopes.temporary(Type::Any), self.scopes.temporary(Type::INT));
        let (item, here) = (self.item_of(list), |local| Node::local(span, local));
        let first = match method {
            "reduce" => self.expression(args[1]),
            "some" | "every" => Node::constant(span, Value::Bool(method == "every")),
            "findIndex" => int(span, -1),
            "filter" | "map" => Node::constant(span, Value::list(Vec::new())),
            _ => undefined(span),
        };
        self.hints.insert(
            result,
            match method {
                "find" => self.ty(&here(item)),
                "filter" => self.ty(list),
                "map" => Type::list(Type::Any),
                _ => Type::Any,
            },
        );
        let (mut setup, mut body) = (vec![Stmt::assign(span, result, first)], Vec::new());
        if counts || method == "findIndex" {
            setup.push(Stmt::assign(span, index, int(span, -1)));
            body.push(Stmt::assign(
                span,
                index,
                apply(span, Op::Add, vec![here(index), int(span, 1)]),
            ));
        }
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        let passed =
            [result, item, index].into_iter().skip(usize::from(!is_reduce)).map(here).collect();
        let value = self.inline(
            function,
            passed,
            !["map", "forEach", "reduce"].contains(&method),
            &mut body,
        );
        self.scopes.leave_breakable();
        let when = |test, body| {
            let arms = vec![Arm { test, body, implicit: !method.starts_with("find") }];
            Stmt::new(span, StmtKind::If { arms, otherwise: None })
        };
        let end_with = |value| {
            vec![Stmt::assign(span, result, value), Stmt::new(span, StmtKind::Break(label))]
        };
        let push = |value| {
            Stmt::new(
                span,
                StmtKind::Assign(Target { local: result, path: vec![Step::Push] }, value),
            )
        };
        body.push(match method {
            "find" => when(value, end_with(here(item))),
            "findIndex" => when(value, end_with(here(index))),
            "some" => when(value, end_with(Node::constant(span, Value::Bool(true)))),
            "every" => when(value.negated(), end_with(Node::constant(span, Value::Bool(false)))),
            "filter" => when(value, vec![push(here(item))]),
            "map" => push(value),
            "reduce" => Stmt::assign(span, result, value),
            _ => Stmt::eval(value),
        });
        let rows = self.rows(callee.field("object")?);
        setup
            .push(Stmt::new(span, StmtKind::Each { label, item, items: list.clone(), rows, body }));
        Some(Node::block(span, setup, here(result)))
    }
}
