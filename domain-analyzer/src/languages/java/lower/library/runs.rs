//! The methods of the JDK that only a run knows, in `meaning`. Here they get their types.

use crate::languages::java::lower::calls::Invocation;
use crate::languages::java::lower::conversions::has_stand_in;
use crate::languages::java::lower::{Lowering, Typed, nodes};
use crate::languages::java::meaning::calls;
use crate::languages::java::types::{Ty, zero};
use crate::languages::nodes::built_in;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn run_function(&mut self, class: &Ty, call: &Invocation) -> Option<Typed> {
        let (span, mut args) = (call.span, nodes(&call.args));
        let is_flat =
            |it: &Typed| matches!(&it.ty, Ty::Array(item) if matches!(**item, Ty::Primitive(_)));
        let (ty, effect) = match (class.jdk_name(), call.name, call.args.as_slice()) {
            (
                "Integer" | "Long",
                "numberOfLeadingZeros" | "numberOfTrailingZeros" | "bitCount",
                [_],
            ) => (Ty::INT, Effect::MayFail),
            ("Integer", "toHexString", [_]) => (Ty::string(), Effect::MayFail),
            ("Objects", "checkIndex", [at, length]) if at.ty == length.ty => {
                (at.ty.clone(), Effect::MayFail)
            }
            ("String", "format", [template, values @ ..])
                if template.ty.is("String") && !values.iter().any(|it| has_stand_in(&it.ty)) =>
            {
                return Some(self.built_in("String.format", None, args, Ty::string(), call));
            }
            ("Arrays", "copyOf", [array, _]) if matches!(array.ty, Ty::Array(_)) => {
                args.push(Node::constant(span, zero(&array.ty.argument(0))));
                (array.ty.clone(), Effect::MayFail)
            }
            ("Arrays", "fill", [array, item]) if is_flat(array) => {
                args[1] = self.convert(item.clone(), &array.ty.argument(0));
                (Ty::Void, Effect::Any)
            }
            ("System", "arraycopy", [source, _, target, _, _]) if source.ty == target.ty => {
                // What changes comes first.
                let mut setup = Vec::new();
                args = args.into_iter().map(|it| self.scopes.keep(it, &mut setup)).collect();
                args[..4].rotate_left(2);
                let copy = self.in_a_run(span, "System.arraycopy", args, Ty::Void, Effect::Any);
                return Some(Typed::new(Node::block(span, setup, copy.node), copy.ty));
            }
            _ => return None,
        };
        Some(self.in_a_run(span, &format!("{}.{}", class.jdk_name(), call.name), args, ty, effect))
    }

    pub(super) fn run_method(&mut self, receiver: &Typed, call: &Invocation) -> Option<Typed> {
        let (span, own) = (call.span, &receiver.ty);
        if own.is_builder() {
            return self.builder_method(receiver, call);
        }
        if matches!(own, Ty::Array(_)) && call.name == "clone" {
            return Some(self.built_in("clone", Some(receiver), Vec::new(), own.clone(), call));
        }
        let (item, value) = (own.argument(0), own.argument(1));
        let owner = match own.shape() {
            _ if own.is("Collection") || item.is("Optional") || value.is("Optional") => {
                return None;
            }
            Some(Shape::Set) => "Set.",
            Some(_) => "List.",
            None if own.is_map() => "Map.",
            None if own.is("String") => "",
            None => return None,
        };
        let fits = |key: &Typed| key.ty.boxed() == item || matches!(item, Ty::Variable { .. });
        let ty = match (owner, call.name, call.args.as_slice()) {
            ("", "compareTo" | "hashCode", _) => Ty::INT,
            ("", "indexOf", [part, _]) if part.ty == Ty::CHAR || part.ty.is("String") => Ty::INT,
            ("", "repeat", [_]) => Ty::string(),
            ("", "split", [_]) => Ty::string().array(),
            ("List.", "set", [_, _]) => item,
            ("List.", "remove", [at]) if at.ty == Ty::INT => item,
            ("List." | "Set.", "clear", []) => Ty::Void,
            ("Set.", "add", [key]) if fits(key) => Ty::BOOLEAN,
            ("Map.", "put", [key, _]) | ("Map.", "remove", [key]) if fits(key) => value,
            _ => return None,
        };
        let effect = if owner.is_empty() { Effect::MayFail } else { Effect::Any };
        let operands = [vec![receiver.node.clone()], nodes(&call.args)].concat();
        Some(self.in_a_run(span, &format!("{owner}{}", call.name), operands, ty, effect))
    }

    pub(super) fn new_in_a_run(&mut self, ty: &Ty, call: &Invocation) -> Option<Node> {
        let (span, class) = (call.span, ty.jdk_name());
        let start = |value| vec![Node::constant(span, value)];
        let is_text = |it: &Typed| it.ty == Ty::CHAR.array() || it.ty.is("String");
        let args = match (class, call.args.as_slice()) {
            ("Object" | "StringWriter", []) => start(Value::text("")),
            ("AtomicInteger" | "AtomicLong", []) => start(Value::int(0)),
            ("AtomicBoolean", []) => start(Value::Bool(false)),
            ("AtomicReference", []) => start(Value::Null),
            ("AtomicInteger" | "AtomicLong" | "AtomicBoolean" | "AtomicReference", [first])
                if first.ty != Ty::CHAR && !has_stand_in(&first.ty) =>
            {
                nodes(&call.args)
            }
            ("String", [first, ..]) if is_text(first) => nodes(&call.args),
            ("ReentrantLock", []) => start(Value::text("")),
            _ => return self.new_collection_in_a_run(ty, call),
        };
        let (result, effect) = (
            self.model(ty).present().clone(),
            if class == "String" { Effect::MayFail } else { Effect::None },
        );
        Some(built_in(span, &format!("{class}.new"), result, args, effect))
    }

    /// The analysis knows nothing of it.
    fn new_collection_in_a_run(&self, ty: &Ty, call: &Invocation) -> Option<Node> {
        let empty = match ty.jdk_name() {
            "ArrayList" | "LinkedList" | "Vector" => Value::list(Vec::new()),
            "ArrayDeque" => Value::List(Shape::Tuple, Default::default()),
            "HashSet" | "LinkedHashSet" => Value::List(Shape::Set, Default::default()),
            "HashMap" | "LinkedHashMap" | "ConcurrentHashMap" => Value::Map(Default::default()),
            _ => return None,
        };
        let (given, effect) = match call.args.as_slice() {
            [] => (crate::languages::nodes::int(call.span, 0), Effect::None),
            [given] => (given.node.clone(), Effect::Any),
            _ => return None,
        };
        let args = vec![Node::constant(call.span, empty), given];
        Some(built_in(call.span, calls::FILLED, self.model(ty).present().clone(), args, effect))
    }

    pub(super) fn new_builder(&mut self, ty: &Ty, call: &Invocation) -> Option<Node> {
        let empty = Node::constant(call.span, Value::text(""));
        let text = match call.args.as_slice() {
            [] => empty,
            [text] if text.ty.is("String") => text.node.clone(),
            [size] if size.ty == Ty::INT => {
                let checked =
                    Node::apply(call.span, Op::Fit(Width::unsigned(20)), vec![size.node.clone()]);
                Node::block(call.span, vec![Stmt::eval(checked)], empty)
            }
            _ => return None,
        };
        Some(
            self.in_a_run(call.span, "StringBuilder.new", vec![text], ty.clone(), Effect::None)
                .node,
        )
    }

    fn builder_method(&mut self, builder: &Typed, call: &Invocation) -> Option<Typed> {
        if let ("append", [more]) = (call.name, call.args.as_slice()) {
            let is_characters = more.ty == Ty::CHAR.array();
            let more = if is_characters { more.node.clone() } else { self.text_of(more.clone()) };
            return Some(self.built_in(
                "append",
                Some(builder),
                vec![more],
                builder.ty.clone(),
                call,
            ));
        }
        let reads =
            ["toString", "length", "isEmpty", "charAt", "indexOf", "lastIndexOf", "substring"];
        let text = reads.contains(&call.name).then(|| self.built_text(builder.node.clone()))?;
        self.text_method(&text, call)
    }

    pub(in super::super) fn built_text(&self, builder: Node) -> Typed {
        self.in_a_run(
            builder.span,
            "StringBuilder.toString",
            vec![builder],
            Ty::string(),
            Effect::None,
        )
    }

    /// A list or a set with the items of another.
    pub(super) fn copied(&mut self, span: Span, items: &Typed) -> Node {
        let node = self.dereferenced(items.node.clone());
        match node.value() {
            Some(Value::List(shape, all)) => {
                Node::constant(span, Value::List(*shape, all.to_vec().into()))
            }
            Some(Value::Map(all)) => Node::constant(span, Value::Map(all.to_vec().into())),
            _ => Node { span, ..self.passed_on(calls::COPY, vec![node], &items.ty) },
        }
    }
}
