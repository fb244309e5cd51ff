//! Functions, classes and iterators as the values of a run.

use std::path::Path;
use std::sync::Arc;

use super::*;

/// The folder of the source code that models a language's own library. It is on no disk.
pub const BUNDLED: &str = "/<library>";

pub fn is_bundled(path: &Path) -> bool {
    path.starts_with(BUNDLED)
}

/// A class, a function or a marker of which there is just one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Named {
    /// `None` for one from outside the project, whose name then holds its module.
    pub home: Option<FilePath>,
    pub name: Name,
}

/// Code to run, with other operands than were asked about.
pub struct Entry {
    pub program: Arc<Program>,
    /// The positional ones, then one for each name. A constructor's object comes first.
    pub operands: Vec<Value>,
    pub names: Vec<Name>,
    /// The variables that it sees outside itself.
    pub scope: Option<Value>,
}

impl Call {
    /// Gives the function that is written at its place, with the variables around it.
    pub const CLOSURE: &str = "(closure)";
    /// Takes the name of a variable of a function around this one, and its new value.
    pub const ASSIGN: &str = "(assign)";
    /// Gives an iterator over the list that its operand would gather.
    pub const LAZILY: &str = "(lazily)";
    /// As the last statement of a block: a run takes its `callee` for the value of the block.
    pub const IN_A_RUN: &str = "(in a run)";
    /// Its operands become the key of a cache, so the objects among them must stay as they are.
    pub const CACHE_KEY: &str = "(cache key)";
    /// Takes a class. It has a meaning if calling the class does more than run its constructor.
    pub const HAS_OWN_MAKER: &str = "(has own maker)";
    /// Gives the error that is being handled.
    pub const CAUGHT: &str = "(caught)";
    /// Gives an iterator over an object.
    pub const ITERATOR: &str = "(iterator)";
    /// Gives a list of an iterator's next item, which is empty at its end.
    pub const NEXT: &str = "(next)";
    /// Whether an error of the first class is one of the second.
    pub const CATCHES: &str = "(catches)";
    /// Gives the class of an error, or null where no operand means the one that is being handled.
    pub const RAISED: &str = "(raised)";

    /// A question that a run asks of a language.
    pub fn asking(name: &str) -> Self {
        Self { is_built_in: true, ..Self::to(name) }
    }

    /// A call of its last operand. The operands before that end in those with these names.
    pub fn of_value(names: &[Name]) -> Self {
        Self { callee: Some(blank()), ..Self::to("") }.naming(names)
    }

    pub fn naming(self, names: &[Name]) -> Self {
        Self { named: names.iter().map(|name| (name.clone(), blank())).collect(), ..self }
    }

    pub fn names(&self) -> Vec<Name> {
        self.named.iter().map(|(name, _)| name.clone()).collect()
    }
}

fn blank() -> Node {
    Node::constant(Span::default(), Value::Unknown)
}

impl Value {
    /// How far an iterator has come.
    pub const POSITION: &str = "__position";
    /// What an iterator goes through. It is null once the end has been seen.
    pub const ITEMS: &str = "(items)";
    /// The scope around a scope.
    pub const OUTER: &str = "(outer)";
    /// What a stub gives.
    pub const RETURNS: &str = "(returns)";
    pub const STUB: &str = "stub";
    /// A stub that counts its calls, and keeps the arguments of the last.
    pub const SPY: &str = "spy";
    pub const CALL_COUNT: &str = "call_count";
    pub const LAST_CALL: &str = "call_args.args";
    /// A stub that is not called but entered, as by Python's `with`.
    pub const MANAGER: &str = "manager";

    pub fn named(home: Option<&FilePath>, name: impl Into<Name>) -> Self {
        Self::Named(Arc::new(Named { home: home.cloned(), name: name.into() }))
    }

    /// An object of the language itself. No operation looks into it, and no test writes it.
    pub fn internal<'a>(kind: &str, parts: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let (fields, values): (_, Vec<_>) =
            parts.into_iter().map(|(name, it)| (Field::new(name, Type::Any), it)).unzip();
        let of = RecordType::named(kind.into(), Some(Path::new(BUNDLED).into()));
        Self::Record(Arc::new(RecordType { fields, ..of }), Arc::new(values))
    }

    pub fn internal_kind(&self) -> Option<&str> {
        let of = self.class()?;
        (of.home.as_deref()? == Path::new(BUNDLED)).then_some(&of.name)
    }

    pub fn iterator(items: Vec<Self>) -> Self {
        let parts = [(Self::ITEMS, Self::list(items)), (Self::POSITION, Self::int(0))];
        Self::internal("iterator", parts)
    }

    /// The function that is written at a place.
    pub fn closure(file: &FilePath, span: Span, scope: Self) -> Self {
        let [start, end] = [span.start, span.end].map(|it| Self::int(it as i64));
        let file = Self::named(Some(file), "");
        let parts = [("(file)", file), ("(start)", start), ("(end)", end), (Self::OUTER, scope)];
        Self::internal("function", parts)
    }

    /// Where a closure is written.
    pub fn code(&self) -> Option<(&FilePath, Span)> {
        let Self::Named(file) = self.field("(file)")? else { return None };
        let offset = |name| Some(self.field(name)?.as_i64()? as usize);
        Some((file.home.as_ref()?, Span::new(offset("(start)")?, offset("(end)")?)))
    }

    /// A function that a test writes, which gives the same for any arguments.
    pub fn stub(result: Self) -> Self {
        Self::stub_of(Self::STUB, result)
    }

    pub fn is_stub(&self, kind: &str) -> bool {
        matches!(self, Self::Record(of, _) if *of.name == *kind && self.stubbed().is_some())
    }

    pub fn stub_of(kind: &str, result: Self) -> Self {
        let fields = vec![Field::new(Self::RETURNS, Type::Any)];
        let of = RecordType::anonymous(fields, Build::Constructor(kind.into()));
        Self::Record(Arc::new(RecordType { name: kind.into(), ..of }), Arc::new(vec![result]))
    }

    pub fn stubbed(&self) -> Option<&Self> {
        self.field(Self::RETURNS)
    }

    /// An error of which only the class is known.
    pub fn error(class: Self) -> Self {
        Self::internal("error", [("(class)", class)])
    }
}
