//! Calls of the user's functions, methods and constructors.

use super::*;
use crate::languages::typescript::names::Symbol;
use crate::languages::typescript::outline::*;
use crate::program::construct;

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: Syntax) -> Node {
        let (span, args) = (node.span(), arguments(node));
        let Some(callee) = node.field("function").map(unwrapped) else {
            return effect(span, Vec::new());
        };
        if let Some(test) = self.is_test.then(|| self.test_call(node)).flatten() {
            return test;
        }
        // A tagged template has no arguments listed.
        if node.field("arguments").is_none_or(|it| it.kind() != "arguments") {
            return effect(span, vec![self.expression(callee)]);
        }
        if node.child("optional_chain").or(node.child("?.")).is_some() {
            let function = self.expression(callee);
            let (first, again) = self.scopes.reuse(function);
            self.guards.push(operators::is_absent(first, again.clone()));
            return self.with_arguments(span, Call { callee: Some(again), ..Call::to("") }, &args);
        }
        if let Some(call) = self.inherited(callee) {
            return self.with_arguments(span, call, &args);
        }
        if callee.text().ends_with(".bind") && self.is_own_method(callee.field("object")) {
            return opaque_function(span);
        }
        let name = callee.field("property").unwrap_or(callee).text();
        let symbol = self.names.symbol(callee);
        if let Symbol::Global(global) | Symbol::Package(global) = &symbol
            && let Some(built_in) = self.built_in(span, global, &args)
        {
            return built_in;
        }
        let function = symbol.definition(self.names).filter(|it| is_callable(it.syntax()));
        let function = function.filter(|it| callee.kind() == "identifier" || !self.is_inner(it));
        let mut call = Call::to(name);
        if let Some(function) = function {
            self.aim(&mut call, &function);
            let is_plain =
                function.syntax().child("async").or(function.syntax().child("*")).is_none();
            call.callee =
                (call.reference.is_none() || !is_plain).then(|| self.callee(callee)).flatten();
        } else if callee.kind() == "member_expression" {
            let receiver = self.receiver(callee);
            match self.method_of(&receiver, name).filter(|it| it.syntax().child("get").is_none()) {
                Some(method) => self.aim_at_method(&mut call, &method),
                None => {
                    if let Some(built_in) = self.method(span, callee, &receiver, &args) {
                        return built_in;
                    }
                }
            }
            call.receiver = Some(receiver);
        } else if callee.kind() == "identifier" {
            call.callee = self.callee(callee);
        } else {
            let (function, mut setup) = (self.expression(callee), Vec::new());
            let call =
                Call { callee: Some(self.scopes.keep(function, &mut setup)), ..Call::to("") };
            let call = self.with_arguments(span, call, &args);
            return Node::block(span, setup, call);
        }
        self.with_arguments(span, call, &args)
    }

    /// `super(...)` and `super.method(...)`
    fn inherited(&self, callee: Syntax) -> Option<Call> {
        let keyword =
            Some(callee.field("object").unwrap_or(callee)).filter(|it| it.kind() == "super")?;
        let name = callee.field("property").map(Syntax::text);
        let mut call = Call {
            receiver: Some(Node::local(keyword.span(), self.this?)),
            ..Call::to(name.unwrap_or("constructor"))
        };
        match (self.names.ancestry(self.class.as_ref()?).get(1), name) {
            (Some(parent), None) => call.reference = Some(self.names.constructor(parent)),
            (Some(parent), Some(name)) => {
                _ = self.names.method(parent, name).inspect(|it| self.aim(&mut call, it))
            }
            (None, _) => {}
        }
        Some(call)
    }

    /// Whether it is `this.method`.
    pub(super) fn is_own_method(&self, member: Option<Syntax>) -> bool {
        let name = member.and_then(|it| it.text().strip_prefix("this."));
        let method =
            name.zip(self.class.as_ref()).and_then(|(name, class)| self.names.method(class, name));
        method.is_some_and(|it| it.syntax().child("get").is_none())
    }

    fn with_arguments(&mut self, span: Span, call: Call, args: &[Syntax]) -> Node {
        let spread = args.iter().any(|it| it.kind() == "spread_element");
        Node::call(span, Call { args: self.expressions(args), spread, ..call })
    }

    /// One that is declared in here reads our locals as if they were outside variables.
    fn is_inner(&self, function: &Definition) -> bool {
        let syntax = function.syntax();
        let is_ours = function.module.file.path == self.names.file().path
            && self.span.contains(syntax.span());
        is_ours || self.is_closure && ancestors(syntax).any(is_function)
    }

    fn aim(&self, call: &mut Call, function: &Definition) {
        let (file, syntax) = (&function.module.file, function.syntax());

        if let Some(site) = site_at(file, syntax.span().start).filter(|_| !self.is_inner(function))
        {
            call.name = site.name.rsplit('.').next().unwrap_or_default().into();
            call.reference = Some(function.reference());
        }
        let plain = ["number", "string", "boolean"];
        let result = syntax
            .field("return_type")
            .filter(|it| plain.contains(&it.text().trim_matches([':', ' '])));
        call.result = result.map_or(Type::Any, |it| self.names.around(function).annotation(it).ty);
    }

    fn aim_at_method(&self, call: &mut Call, method: &Definition) {
        self.aim(call, method);
        let modifier = method.syntax().child("accessibility_modifier").map(Syntax::text);
        call.overridable = !call.name.starts_with('#') && modifier != Some("private");
    }

    /// A method or a getter of the class that a value is known to be of.
    pub(super) fn method_of(&self, receiver: &Node, name: &str) -> Option<Definition> {
        let class = match (&receiver.kind, self.ty(receiver)) {
            (NodeKind::Local(local), _) if Some(*local) == self.this => self.class.clone(),
            (_, Type::Record(of)) => self.names.class_of(&of),
            _ => None,
        };
        self.names.method(&class?, name)
    }

    /// A field of a record, or a getter of its class.
    pub(super) fn property(&mut self, span: Span, owner: Node, name: &str) -> Node {
        match self.method_of(&owner, name) {
            Some(getter) if getter.syntax().child("get").is_some() => {
                let mut call = Call { receiver: Some(owner), ..Call::to(name) };
                self.aim_at_method(&mut call, &getter);
                Node::call(span, call)
            }
            _ => apply(span, Op::Field(name.into()), vec![owner]),
        }
    }

    pub(super) fn construction(&mut self, node: Syntax) -> Node {
        let (span, args) = (node.span(), arguments(node));
        let symbol = node.field("constructor").map_or(Symbol::Unknown, |it| self.names.symbol(it));
        if let Symbol::Global(class) = &symbol {
            return builtins::construction(span, class, self.expressions(&args));
        }
        if let Some(this) = self
            .this
            .filter(|_| node.field("constructor").is_some_and(|it| it.text() == "this.constructor"))
        {
            let call =
                Call { receiver: Some(Node::local(span, this)), ..Call::to(Call::NEW_ALIKE) };
            return self.with_arguments(span, call, &args);
        }
        let Some(class) = symbol.definition(self.names).filter(|it| is_class(it.syntax())) else {
            let callee = node
                .field("constructor")
                .filter(|it| it.kind() == "identifier")
                .and_then(|it| self.callee(it));
            return match callee {
                Some(_) => self.with_arguments(span, Call { callee, ..Call::to(NEW) }, &args),
                None => effect(span, self.expressions(&args)),
            };
        };
        if !self.is_test {
            let of = self.names.named_class(&class);
            let is_plain = self.names.class_of(&of).is_some_and(|it| it.is(&class))
                && !is_decorated(class.syntax());
            let call = Call {
                reference: is_plain.then(|| self.names.constructor(&class)),
                ..Call::to(of.name.clone())
            };
            return self.with_arguments(
                span,
                Call { result: if is_plain { Type::Record(of.into()) } else { Type::Any }, ..call },
                &args,
            );
        }
        // In a test it is both a call of the constructor and the receiver of other calls.
        let Type::Record(of) = self.names.instance_type(&class) else {
            return effect(span, Vec::new());
        };
        let mut setup = Vec::new();
        let values: Vec<_> = self
            .expressions(&args)
            .into_iter()
            .map(|it| self.scopes.keep(it, &mut setup))
            .collect();
        let reference = self.names.method(&class, "constructor").map(|it| it.reference());
        let record = construct(span, &of, &values, &[]);
        let spread = args.iter().any(|it| it.kind() == "spread_element");
        let call = Call { reference, args: values, spread, ..Call::to(of.name.clone()) };
        setup.push(Stmt::eval(Node::call(span, call)));
        let unread = unknown(span, Type::Record(of), Vec::new());
        Node::block(span, setup, record.filter(|_| !spread).unwrap_or(unread))
    }
}
