//! Test classes as programs. Each test starts with its class's fields and set-up methods.

use std::sync::Arc;

use super::{Lowering, Typed};
use crate::files::Sources;
use crate::languages::java::names::{Class, Method, Unit};
use crate::languages::java::outline::{Annotation, declared_name, last_name};
use crate::languages::java::types::{MAX_DEPTH, Ty};
use crate::languages::{Breakable, Syntax, has_word};
use crate::model::*;

const TESTS: &[&str] = &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory"];
const SET_UPS: &[&str] = &["BeforeAll", "BeforeClass", "BeforeEach", "Before", "BeforeMethod"];
const SKIPS: &[&str] = &["Disabled", "Ignore"];

pub fn tests(sources: &Sources, unit: &Arc<Unit>) -> Vec<Program> {
    let methods = unit.classes().flat_map(|class| class.own_methods().collect::<Vec<_>>());
    methods.filter_map(|method| test(sources, &method)).collect()
}

fn test(sources: &Sources, method: &Method) -> Option<Program> {
    let syntax = Some(method.syntax()).filter(|it| !it.is_too_deep())?;
    let mut lowering =
        Lowering { is_test: true, ..Lowering::new(method.names(sources), MAX_DEPTH) };
    let (mut params, mut body) = (Vec::new(), Vec::new());
    if is_marked(syntax, TESTS) {
        lowering.set_up(method, &mut body);
        lowering.test_body(method, &mut body);
    } else {
        params = lowering.parameters(method);
        lowering.statement(syntax.field("body")?, &mut body);
    }
    if is_marked(syntax, SKIPS) || method.class.enclosing().any(|it| is_marked(it.syntax(), SKIPS))
    {
        body = vec![Stmt::new(method.span, StmtKind::Skipped(body))];
    }
    Some(lowering.into_program(method, FunctionKind::Static, params, body))
}

fn is_marked(declaration: Syntax, marks: &[&str]) -> bool {
    Annotation::all(declaration).iter().any(|it| marks.contains(&it.name()))
}

impl Lowering<'_> {
    /// Declares the fields that a test mentions as its locals, and runs what gives them values.
    fn set_up(&mut self, test: &Method, out: &mut Vec<Stmt>) {
        let classes: Vec<Class> = test.class.enclosing().collect();
        let mut has_fields = false;
        for class in classes.iter().rev() {
            for field in class.own_fields().filter(|it| has_word(test.syntax().text(), &it.name)) {
                let declaration = field.declaration();
                let mut declarators = declaration.fields("declarator").into_iter();
                let Some(declarator) = declarators.find(|it| it.span() == field.declarator) else {
                    continue;
                };
                // Another test may have changed a static field.
                let is_fresh = !field.modifiers.is_static || field.initializer().is_none();
                if is_fresh && !declaration.is_too_deep() {
                    self.variable(declaration, declarator, out);
                    has_fields = true;
                }
            }
            for set_up in class.own_methods().filter(|_| has_fields) {
                if is_marked(set_up.syntax(), SET_UPS) && !set_up.syntax().is_too_deep() {
                    out.extend(set_up.syntax().field("body").map(|body| self.inlined(body)));
                }
            }
        }
    }

    /// A lambda in a test is taken to run where it is written, with unknown arguments.
    pub(super) fn callback(&mut self, node: Syntax) -> Typed {
        let span = node.span();
        let Some((parameters, body)) = node.field("parameters").zip(node.field("body")) else {
            let method = node.text().rsplit("::").next().unwrap_or_default();
            let mention =
                Node { span, kind: NodeKind::Outside(last_name(method).into(), Type::Any) };
            return self.unknown(span, Ty::Unresolved, vec![mention], Effect::None);
        };
        let names = if parameters.kind() == "identifier" {
            vec![parameters]
        } else {
            parameters.children()
        };
        let statements = self.in_block(|this| {
            let bound = names.iter().map(|it| {
                this.bind_unknown(declared_name(*it), this.names.declared_type(*it, *it))
            });
            let mut statements: Vec<Stmt> = bound.collect();
            statements.push(this.inlined(body));
            statements
        });
        let result = self.unknown(span, Ty::Unresolved, Vec::new(), Effect::None);
        Typed::new(Node::block(span, statements, result.node), result.ty)
    }

    /// The body of a lambda or of another method, which a `return` leaves.
    fn inlined(&mut self, body: Syntax) -> Stmt {
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        let (outer, mut statements) = (self.lambda.replace(label), Vec::new());
        match body.kind() {
            "block" => self.statement(body, &mut statements),
            _ => self.effect(body, &mut statements),
        }
        self.lambda = outer;
        self.scopes.leave_breakable();
        Stmt::new(body.span(), StmtKind::Labeled(label, statements))
    }
}
