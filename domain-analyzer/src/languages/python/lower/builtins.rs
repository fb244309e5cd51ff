//! Calls of Python's built-in functions, and of the standard library's.

use super::{Lowering, built_in, int, length, library_call, native, text, truth};
use crate::languages::Syntax;
use crate::languages::python::names::Symbol;
use crate::languages::python::natives;
use crate::languages::python::outline::{Arguments, bare};
use crate::model::*;

/// They change nothing, but their results are not modelled.
const PURE_TESTS: &[&str] = &["issubclass"];
const PURE: &[&str] =
    &["type", "id", "hash", "bytes", "complex", "iter", "slice", "re.compile", "re.escape"];
/// Without arguments they cannot fail.
const HARMLESS: &[&str] = &[
    "threading.Lock",
    "threading.RLock",
    "threading.Event",
    "itertools.count",
    "time.time",
    "time.monotonic",
    "collections.deque",
    "collections.OrderedDict",
    "collections.Counter",
    "weakref.WeakKeyDictionary",
    "weakref.WeakValueDictionary",
    "weakref.WeakSet",
    "io.StringIO",
    "io.BytesIO",
    "bytearray",
];
/// These use up the items of their first argument at once.
const CONSUMERS: &[&str] =
    &["sum", "min", "max", "sorted", "list", "tuple", "set", "frozenset", "dict", "math.prod"];
const SECONDS: &[(&str, i64)] = &[
    ("days", TimeKind::DAY),
    ("seconds", 1),
    ("minutes", 60),
    ("hours", 3600),
    ("weeks", 7 * TimeKind::DAY),
];

impl Lowering<'_> {
    /// `None` for a call that is not modelled.
    pub(super) fn built_in(
        &mut self,
        span: Span,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Node> {
        match (name, &arguments.positional[..]) {
            ("datetime.timedelta", _) => return self.duration(span, arguments),
            (
                "re.match" | "re.fullmatch" | "re.search" | "re.sub" | "re.split" | "re.findall",
                _,
            ) => {
                return self.regex_call(span, &name[3..], arguments);
            }
            ("types.SimpleNamespace", []) => {
                let fields = arguments.named.iter().map(|(name, _)| Field::new(*name, Type::Any));
                let of = RecordType::anonymous(fields.collect(), Build::Literal);
                return Some(Node::apply(
                    span,
                    Op::MakeRecord(of.into()),
                    self.all_arguments(arguments),
                ));
            }
            ("dict", []) => {
                let entry =
                    |(key, value): &(&str, Syntax)| [text(span, key), self.expression(*value)];
                return Some(Node::apply(
                    span,
                    Op::MakeMap,
                    arguments.named.iter().flat_map(entry).collect(),
                ));
            }
            ("sorted", [items]) if matches!(arguments.named[..], [("reverse", _)]) => {
                let args = vec![self.iterated(*items), self.condition(arguments.named("reverse")?)];
                return Some(native(span, &natives::SORTED, args));
            }
            _ if !arguments.named.is_empty() => return None,
            ("any" | "all", [items]) => return Some(self.quantifier(span, name == "any", *items)),
            ("next", [items, default @ ..]) if bare(*items).kind() == "generator_expression" => {
                return Some(self.first_of(span, bare(*items), default.first().copied()));
            }
            ("isinstance", [value, classes]) => {
                return Some(self.instance_test(span, *value, *classes));
            }
            ("object" | "threading.local", []) => {
                return Some(built_in(span, "object", Type::Any, Vec::new(), Effect::None));
            }
            (_, []) if HARMLESS.contains(&name) => {
                return Some(library_call(span, name, Vec::new(), Effect::None));
            }
            ("collections.defaultdict", [made]) if made.kind() == "identifier" => {
                return Some(library_call(span, name, vec![self.expression(*made)], Effect::None));
            }
            ("hasattr" | "callable" | "getattr" | "setattr", args) => {
                let ty =
                    if matches!(name, "hasattr" | "callable") { Type::Bool } else { Type::Any };
                let effect = if name == "setattr" { Effect::Any } else { Effect::MayFail };
                return Some(built_in(span, name, ty, self.expressions(args), effect));
            }
            ("bool", [value]) => return Some(self.condition(*value)),
            ("typing.cast", [_, value]) => return Some(self.expression(*value)),
            ("sum", [items]) if bare(*items).kind() == "generator_expression" => {
                return Some(self.total(span, bare(*items)));
            }
            _ => {}
        }
        let is_modelled = PURE.contains(&name)
            || PURE_TESTS.contains(&name)
            || natives::function(name).is_some()
            || OPERATIONS.contains(&name);
        if !is_modelled {
            return None;
        }
        let lower = |(at, argument): (usize, &Syntax)| match at == 0 && CONSUMERS.contains(&name) {
            true => self.iterated(*argument),
            false => self.expression(*argument),
        };
        let args: Vec<Node> = arguments.positional.iter().enumerate().map(lower).collect();
        Some(self.applied(span, name, args))
    }

    /// What a loop goes through. It sees the items of a lazy result as those of a list.
    pub(super) fn iterated(&mut self, items: Syntax) -> Node {
        let (items, span) = (bare(items), items.span());
        let (name, arguments) =
            (items.field("function").map(|it| self.external(it)), Arguments::of(items));
        let is_plain = !arguments.has_splat() && arguments.named.is_empty();
        let lazy = match (items.kind(), name.as_deref(), self.symbol(items)) {
            ("generator_expression", ..) => return self.gathered(items),
            (_, _, Symbol::Class(class)) => match self.names.enum_type(&class) {
                Some(Type::Enum(of)) => {
                    return Node::constant(span, Value::list(of.values().collect()));
                }
                _ => None,
            },
            (_, Some("filter"), _)
                if is_plain
                    && matches!(arguments.positional[..], [test, _] if test.kind() == "none") =>
            {
                let items = vec![self.iterated(arguments.positional[1])];
                return built_in(span, "true ones", Type::list(Type::Any), items, Effect::MayFail);
            }
            (_, Some("enumerate"), _) => Some(&natives::ENUMERATE),
            (_, Some("reversed"), _) => Some(&natives::REVERSED),
            (_, Some("zip"), _) => Some(&natives::ZIP),
            _ => None,
        };
        let Some(lazy) =
            lazy.filter(|it| is_plain || **it == natives::ENUMERATE && !arguments.has_splat())
        else {
            return match items
                .field("function")
                .and_then(|method| self.view(span, method, &arguments))
            {
                Some(view) => view,
                None => self.expression(items),
            };
        };
        let written = arguments.positional.iter().copied().chain(arguments.named("start"));
        let args: Vec<Node> = written.map(|it| self.iterated(it)).collect();
        match &args[..] {
            [list]
                if *lazy == natives::ENUMERATE
                    && matches!(self.ty(list), Type::List(Shape::List | Shape::Tuple, _)) =>
            {
                Node::apply(span, Op::Entries, args)
            }
            _ => native(span, lazy, args),
        }
    }

    /// `table.items()` and its like, in a place that only goes through them.
    fn view(&mut self, span: Span, method: Syntax, arguments: &Arguments) -> Option<Node> {
        let view = match method.field("attribute")?.text() {
            "items" => &natives::ITEMS,
            "keys" => &natives::KEYS,
            "values" => &natives::VALUES,
            _ => return None,
        };
        let object = method.field("object").filter(|it| {
            !self.is_receiver(*it)
                && !it.text().starts_with("super(")
                && arguments.positional.is_empty()
        })?;
        Some(native(span, view, vec![self.expression(object)]))
    }

    fn applied(&mut self, span: Span, name: &str, mut args: Vec<Node>) -> Node {
        let ty = args.first().map_or(Type::Any, |first| self.ty(first));
        // What arithmetic gives is a number, and what else is converted is most likely text.
        let is_number = ty.is_numeric() || args.first().is_some_and(is_arithmetic);
        let op = match (name, &args[..]) {
            ("len", [container]) => return length(span, container.clone()),
            ("int", [value]) if ty == Type::Bool => return self.as_number(value.clone()),
            ("int", [_]) if is_number => Op::ToInt(Rounding::TowardZero),
            ("int", [_]) => Op::Parse(Numeral::Int),
            ("float", [Node { kind: NodeKind::Const(Value::Text(word)), .. }])
                if word.parse::<f64>().is_ok() =>
            {
                return Node::constant(span, word.parse().map_or(Value::Unknown, Value::Float));
            }
            ("float", [_]) if is_number => Op::ToFloat,
            ("float", [_]) => Op::Parse(Numeral::Float),
            ("str", [value]) => return self.as_text(Node { span, ..value.clone() }),
            ("abs", [_]) => Op::Abs,
            ("min", [_, ..]) => Op::Min,
            ("max", [_, ..]) => Op::Max,
            ("sum", [_]) => Op::Sum,
            ("pow", [_, _]) => Op::Pow,
            ("math.floor", [_]) => Op::ToInt(Rounding::Floor),
            ("math.ceil", [_]) => Op::ToInt(Rounding::Ceiling),
            ("math.trunc", [_]) => Op::ToInt(Rounding::TowardZero),
            ("math.fabs", [_]) => {
                return Node::apply(span, Op::Abs, vec![Node::apply(span, Op::ToFloat, args)]);
            }
            ("list", []) => Op::MakeList(Shape::List),
            ("tuple", []) => Op::MakeList(Shape::Tuple),
            ("set", []) => Op::MakeList(Shape::Set),
            ("range", [_, ..]) if args.len() <= 3 => {
                if args.len() == 1 {
                    args.insert(0, int(span, 0));
                }
                args.resize(3, int(span, 1));
                Op::MakeRange
            }
            ("divmod", [_, _]) => {
                let mut setup = Vec::new();
                let [a, b] = [0, 1].map(|at| self.scopes.repeatable(args[at].clone(), &mut setup));
                let parts =
                    ["//", "%"].map(|symbol| self.arithmetic(span, symbol, a.clone(), b.clone()));
                return Node::block(
                    span,
                    setup,
                    Node::apply(span, Op::MakeList(Shape::Tuple), parts.to_vec()),
                );
            }
            ("type", [_]) => return built_in(span, name, Type::Any, args, Effect::None),
            ("round", [_, _]) => Op::Native(&natives::ROUND_TO_PLACES),
            _ => match natives::function(name) {
                Some(function) => Op::Native(function),
                None if PURE_TESTS.contains(&name) => {
                    return built_in(span, name, Type::Bool, args, Effect::MayFail);
                }
                None => return library_call(span, name, args, Effect::MayFail),
            },
        };
        Node::apply(span, op, args)
    }

    /// `str(value)`
    pub(super) fn as_text(&self, value: Node) -> Node {
        match self.ty(&value) {
            Type::Int(_) | Type::Text
                if !matches!(value.ty(&|it| self.scopes.ty(it).clone()), Type::Optional(..)) =>
            {
                Node::apply(value.span, Op::ToText, vec![value])
            }
            _ => native(value.span, &natives::STR, vec![value]),
        }
    }

    fn duration(&mut self, span: Span, arguments: &Arguments) -> Option<Node> {
        let by_position =
            ["days", "seconds", ""].into_iter().zip(arguments.positional.iter().copied());
        let seconds = |(unit, count)| Some((SECONDS.iter().find(|it| it.0 == unit)?.1, count));
        let parts: Vec<_> = by_position
            .chain(arguments.named.iter().copied())
            .map(seconds)
            .collect::<Option<_>>()?;
        let of = |seconds| Node::constant(span, Value::Time(TimeKind::Duration, seconds));
        let terms = parts.into_iter().map(|(unit, count)| {
            Node::apply(span, Op::Mul, vec![of(unit), self.expression(count)])
        });
        Some(terms.reduce(|a, b| Node::apply(span, Op::Add, vec![a, b])).unwrap_or(of(0)))
    }

    fn instance_test(&mut self, span: Span, value: Syntax, classes: Syntax) -> Node {
        let (value, mut setup) = (self.expression(value), Vec::new());
        let value = self.scopes.repeatable(value, &mut setup);
        let test = self.is_instance(span, &value, classes);
        Node::block(span, setup, test)
    }

    pub(super) fn is_instance(&mut self, span: Span, value: &Node, class: Syntax) -> Node {
        let class = bare(class);
        if matches!(class.kind(), "tuple" | "binary_operator") {
            let tests = class.children().into_iter().map(|it| self.is_instance(span, value, it));
            return Node::any(span, tests.collect());
        }
        let name = match self.symbol(class) {
            Symbol::External(name) => name,
            Symbol::Class(class) => {
                let needs_a_run = is_bundled(&class.definition.file.path)
                    || self.names.checks_instances(&class)
                    || self.names.ancestry(&class).iter().any(is_open_to_strangers);
                match needs_a_run {
                    true => String::new(),
                    false => format!("class {}", class.definition.name),
                }
            }
            _ => String::new(),
        };
        let kind = match &*name {
            "" => {
                let operands = vec![value.clone(), self.expression(class)];
                return built_in(span, "isinstance", Type::Bool, operands, Effect::MayFail);
            }
            "object" => return truth(span, true),
            "bool" => Kind::Bool,
            "int" => Kind::Int,
            "float" => Kind::Float,
            "str" => Kind::Text,
            "list" => Kind::List(Shape::List),
            "tuple" => Kind::List(Shape::Tuple),
            "dict" => Kind::Map,
            _ => {
                return native(span, &natives::IS_INSTANCE, vec![value.clone(), text(span, &name)]);
            }
        };
        Node::apply(span, Op::Is(kind), vec![value.clone()])
    }
}

/// The functions for which `applied` has an operation.
const OPERATIONS: &[&str] = &[
    "len",
    "int",
    "float",
    "str",
    "abs",
    "min",
    "max",
    "sum",
    "pow",
    "range",
    "divmod",
    "math.floor",
    "math.ceil",
    "math.trunc",
    "math.fabs",
];

/// A class that counts values as its own although they do not derive from it.
fn is_open_to_strangers(ancestor: &Symbol) -> bool {
    match ancestor {
        Symbol::External(name) => name == "typing.Protocol" || name.contains("abc."),
        Symbol::Class(_) => false,
        _ => true,
    }
}

fn is_arithmetic(node: &Node) -> bool {
    use Op::*;
    match &node.kind {
        NodeKind::Apply(Native(native), _) => **native == natives::ROUND_TO_PLACES,
        NodeKind::Apply(Add | Mul | Min | Max | If, parts) => parts
            .iter()
            .any(|it| is_arithmetic(it) || it.value().is_some_and(|it| it.as_num().is_some())),
        NodeKind::Apply(op, _) => {
            matches!(op, Sub | Div | Quotient(_) | Remainder(_) | Pow | Neg | Abs)
        }
        _ => false,
    }
}
