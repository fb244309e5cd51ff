//! Classes as records: their fields, and how a test makes one.

use std::sync::Arc;

use itertools::Itertools;

use super::{Declared, outside_bases};
use crate::languages::Syntax;
use crate::languages::python::names::{Binding, Class, Definition, Names, Symbol};
use crate::languages::python::outline::{Arguments, callee, decorators, first_child};
use crate::languages::python::{DIALECT, errors, library, lower};
use crate::model::*;
use crate::program::constructed;

const FIELD_DECORATORS: &[&str] = &[
    "dataclasses.dataclass",
    "pydantic.dataclasses.dataclass",
    "attrs.define",
    "attrs.frozen",
    "attr.define",
    "attr.frozen",
];
const HARMLESS_DECORATORS: &[&str] = &["functools.total_ordering", "typing.final"];
const FIELD_BASES: &[&str] = &["typing.NamedTuple", "typing.TypedDict", "pydantic.BaseModel"];
const FIELD_MAKERS: &[&str] = &["dataclasses.field", "pydantic.Field", "attrs.field", "attr.field"];
/// With these, a field may not hold what was put in it.
const INTERCEPTORS: &[&str] = &["__setattr__", "__getattribute__", "model_post_init"];

pub fn read(names: &Names, class: &Class, ancestry: &[Symbol]) -> RecordType {
    let declared = declared_record(names, class, ancestry);
    let method = |name| {
        classes(ancestry).find_map(|it| {
            names.inside(it).function(name).filter(|_| it.members.get(name).is_some())
        })
    };
    let checker = method("__post_init__").or_else(|| method("__attrs_post_init__"));
    let (constructor, is_literal) = match (method("__init__"), checker) {
        (Some(init), _) => {
            let own = init.site().and_then(|it| init.file.lower(names.sources, &it));
            (own.map(lower::inherited), false)
        }
        (None, Some(checker)) => (
            lower::generated_constructor(names, &checker, &declared.fields).map(Arc::new),
            declared.build == Build::Literal,
        ),
        (None, None) if declared.build != Build::Impossible => return declared,
        (None, None) => {
            let has_models = outside_bases(ancestry).all(library::is_class);
            let own = method("__new__").and_then(|it| it.file.lower(names.sources, &it.site()?));
            let (Some(site), true) = (class.definition.site(), has_models) else { return declared };
            let plain =
                || class.definition.file.plain_program(&site, Vec::new(), Vec::new(), &DIALECT);
            (Some(own.unwrap_or_else(|| Arc::new(plain()))), false)
        }
    };
    // A test names each argument.
    let takes_names = |it: &Arc<Program>| {
        it.params.first().is_none_or(|first| {
            let mut after =
                it.text[first.span.end..it.span.end].split(',').take(it.params.len() + 1);
            after.all(|it| !it.trim_start().starts_with('/'))
        })
    };
    let Some(constructor) = constructor.filter(takes_names) else {
        return RecordType { build: Build::Impossible, ..declared };
    };

    if declared.build == Build::Impossible && !is_literal && !resists_building(ancestry) {
        return by_running(declared, &constructor, names);
    }
    let mut record = constructed(declared, &constructor, names.sources);
    for inherited in passed_on(names, &constructor, ancestry) {
        let is_taken = |it: &Field| matches!((&it.source, &inherited.source), (FieldSource::Argument { name, .. }, FieldSource::Argument { name: other, .. }) if name == other);
        if !record.fields.iter().any(is_taken) {
            record.fields.retain(|it| it.name != inherited.name || it.is_settable());
            record.fields.push(inherited);
        }
    }
    match record.build {
        Build::Constructor(_) if is_literal => RecordType { build: Build::Literal, ..record },
        _ => record,
    }
}

/// The arguments that the next constructor needs, where this one passes `**kwargs` on to it.
fn passed_on(names: &Names, constructor: &Program, ancestry: &[Symbol]) -> Vec<Field> {
    let code = constructor.span.of(&constructor.text);
    let passes_all = code.split("super().__init__(").nth(1).is_some_and(|it| it.starts_with('*'));
    let next =
        classes(ancestry).filter(|it| passes_all && it.members.get("__init__").is_some()).nth(1);
    let Some(Type::Record(parent)) = next.map(|it| names.instance_type(it)) else {
        return Vec::new();
    };
    let is_needed = |it: &&Field| matches!(it.source, FieldSource::Argument { default: None, .. });
    parent.fields.iter().filter(is_needed).cloned().collect()
}

/// A class that a test can call, though only running it shows what that gives.
fn by_running(declared: RecordType, constructor: &Program, names: &Names) -> RecordType {
    let callable = RecordType { build: Build::Literal, fields: Vec::new(), ..declared };
    let mut record = constructed(callable, constructor, names.sources);
    if constructor.short_name() == "__new__" && !constructor.wrapped {
        record.build = Build::Constructor(record.name.clone());
    }
    record.fields.retain(Field::is_settable);
    for field in &mut record.fields {
        field.name = format!("{} (argument)", field.name).into();
    }
    let program = Arc::new(Program { wrapped: true, ..constructor.clone() });
    RecordType {
        maker: Some(Maker { program, is_foreseen: false, is_recipe: false }),
        allowed: None,
        ..record
    }
}

/// The record as the bodies of the class and its ancestors declare it, constructors aside.
fn declared_record(names: &Names, class: &Class, ancestry: &[Symbol]) -> RecordType {
    let has_field_base = outside_bases(ancestry).any(|base| FIELD_BASES.contains(&base));
    let takes_fields = |class: &Class| {
        has_field_base
            || decorator_names(names, class).iter().any(|it| FIELD_DECORATORS.contains(&&**it))
    };
    let mut fields: Vec<(Field, Option<Expr>)> = Vec::new();
    for ancestor in classes(ancestry).rev() {
        let (inside, takes_fields) = (names.inside(ancestor), takes_fields(ancestor));
        for field in assignments(ancestor).filter_map(|it| field(&inside, it, takes_fields)) {
            match fields.iter_mut().find(|(known, _)| known.name == field.0.name) {
                Some(inherited) if inherited.0.is_settable() && !field.0.is_settable() => {}
                Some(inherited) => *inherited = field,
                None => fields.push(field),
            }
        }
    }
    let of_record = |(field, allowed): &(Field, Option<Expr>)| {
        Some(allowed.as_ref()?.substitute(&Expr::item(0), &Expr::item(0).field(&field.name)))
    };
    let Definition { name, file, .. } = &class.definition;
    let build = match () {
        _ if !can_be_built(names, ancestry) => Build::Impossible,
        _ if outside_bases(ancestry).contains(&"typing.TypedDict") => Build::Dictionary,
        _ if takes_fields(class) && !has_option(class, "eq") => Build::Literal,
        _ => Build::Constructor(name.clone()),
    };
    RecordType {
        name: name.clone(),
        home: Some(file.path.clone()),
        allowed: fields.iter().filter_map(of_record).reduce(|a, b| a.and(&b)),
        fields: fields.into_iter().map(|(field, _)| field).collect(),
        build,
        maker: None,
    }
}

/// The record that `Name = namedtuple("Name", "low high")` defines.
pub fn named_tuple(names: &Names, definition: &Definition) -> Option<Arc<RecordType>> {
    let (call, around) = (definition.syntax(), names.around(definition));
    let arguments = Arguments::of(call);
    if around.external(call) != "collections.namedtuple" || !arguments.named.is_empty() {
        return None;
    }
    let field_names: Vec<String> = match around.evaluate(*arguments.positional.get(1)?) {
        Value::Text(all) => all.replace(',', " ").split_whitespace().map(String::from).collect(),
        Value::List(_, each) => {
            each.iter().map(|it| it.as_text().map(String::from)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    let fields = field_names.into_iter().map(|name| Field::new(name, Type::Any)).collect();
    let (name, home) = (definition.name.clone(), Some(definition.file.path.clone()));
    Some(Arc::new(RecordType {
        name,
        home,
        fields,
        build: Build::Literal,
        allowed: None,
        maker: None,
    }))
}

fn classes(ancestry: &[Symbol]) -> impl DoubleEndedIterator<Item = &Class> {
    ancestry.iter().filter_map(|it| if let Symbol::Class(class) = it { Some(class) } else { None })
}

fn assignments(class: &Class) -> impl Iterator<Item = Syntax<'_>> {
    let statements = class.definition.syntax().field("body").into_iter().flat_map(Syntax::children);
    statements.filter_map(first_child).filter(|it| it.kind() == "assignment")
}

fn decorator_names(names: &Names, class: &Class) -> Vec<String> {
    let around = names.around(&class.definition);
    decorators(class.definition.syntax()).into_iter().map(|it| around.external(it)).collect()
}

/// A class decorator of the project, if it leaves alone how instances are made and read.
pub fn own_decorator(names: &Names, decorator: Syntax) -> Option<Definition> {
    let Symbol::Function(function) = names.symbol(callee(decorator)) else { return None };
    let code = function.syntax().text();
    let meddles = ["__init__ =", "setattr", "__getattr", "dataclass", "type(", "wraps("]
        .iter()
        .any(|it| code.contains(it));
    let makes_class =
        code.lines().any(|it| it.trim_start().starts_with("class ") && it.ends_with(':'));
    let gives_it_back = ["return cls\n", "return klass\n"]
        .iter()
        .any(|it| format!("{}\n", code.replace('\r', "")).contains(it));
    (gives_it_back && !meddles && !makes_class).then_some(function)
}

/// Whether a decorator of the class switches this off, as `@dataclass(eq=False)` does.
fn has_option(class: &Class, option: &str) -> bool {
    let mut options = decorators(class.definition.syntax()).into_iter().map(Arguments::of);
    options.any(|it| it.named(option).is_some_and(|value| value.kind() != "true"))
}

fn field(names: &Names, assignment: Syntax, takes_fields: bool) -> Option<(Field, Option<Expr>)> {
    let name = assignment.field("left").filter(|it| it.kind() == "identifier")?.text();
    let (annotation, value) = (assignment.field("type"), assignment.field("right"));
    if name.starts_with("__") || name == "_" {
        return None;
    }
    let mut declared = annotation.map_or(Declared::from(Type::Any), |it| names.annotation(it));
    let mut is_argument =
        takes_fields && annotation.is_some_and(|it| !it.text().contains("ClassVar"));
    let (mut passed_as, mut default) = (Name::from(name), value.map(|it| names.evaluate(it)));
    if let Some(maker) = value.filter(|it| FIELD_MAKERS.contains(&&*names.external(*it))) {
        let options = Arguments::of(maker);
        declared = names.bounded(declared, maker);
        is_argument &= options.named("init").is_none_or(|it| it.kind() == "true");
        passed_as = options.named("alias").and_then(|it| names.text(it)).unwrap_or(passed_as);
        default = default_of(names, &options);
    }
    let source = match is_argument {
        true => FieldSource::Argument { name: passed_as, default },
        false => FieldSource::Initial(default.unwrap_or(Value::Unknown)),
    };
    let field = Field { name: name.into(), ty: declared.ty, spelled: None, source };
    Some((field, declared.allowed.filter(|_| is_argument)))
}

fn default_of(names: &Names, options: &Arguments) -> Option<Value> {
    let Some(factory) = options.named("default_factory").or(options.named("factory")) else {
        let default = options.get(0, "default").filter(|it| it.kind() != "ellipsis");
        return default.map(|it| names.evaluate(it));
    };
    Some(match factory.text() {
        "list" => Value::list(Vec::new()),
        "dict" => Value::Map(Arc::default()),
        _ => Value::Unknown,
    })
}

/// Whether calling the class does what its text shows, and nothing else.
pub fn can_be_built(names: &Names, ancestry: &[Symbol]) -> bool {
    classes(ancestry).all(|it| it.members.get("__new__").is_none()) && can_be_run(names, ancestry)
}

/// The same for a run, which follows `__new__` too.
pub fn can_be_run(names: &Names, ancestry: &[Symbol]) -> bool {
    let is_plain = |class: &Class| {
        let metaclass = Arguments::of(class.definition.syntax()).named("metaclass");
        stays_a_class(names, class)
            && !has_option(class, "init")
            && metaclass.is_none_or(|it| it.text().ends_with("ABCMeta"))
            && INTERCEPTORS.iter().all(|method| class.members.get(method).is_none())
    };
    outside_bases(ancestry)
        .all(|base| base == "abc.ABC" || errors::is_built_in(base) || FIELD_BASES.contains(&base))
        && classes(ancestry).all(is_plain)
        && !resists_building(ancestry)
        && !shares_a_private_name(ancestry)
        && !replaces_a_constant(names, ancestry)
}

/// Whether a class keeps the methods that it has, after its decorators and its module have run.
pub fn stays_a_class(names: &Names, class: &Class) -> bool {
    let Definition { name, file, .. } = &class.definition;
    !file.text.contains(&format!("delattr({name},"))
        && decorators(class.definition.syntax()).into_iter().all(|it| {
            let around = names.around(&class.definition);
            [FIELD_DECORATORS, HARMLESS_DECORATORS].concat().contains(&&*around.external(it))
                || own_decorator(&around, it).is_some()
        })
}

/// The methods of a base in another module were lowered with the base's own `self.LIMIT`.
fn replaces_a_constant(names: &Names, ancestry: &[Symbol]) -> bool {
    let all = classes(ancestry).collect_vec();
    let reads_its_own = |base: &Class, name: &str| {
        base.definition.syntax().text().contains(&format!(".{name}"))
            && matches!(names.member(&Symbol::Class(base.clone()), name),
                Symbol::Value(it) if names.is_same_for_subclasses(&it))
    };
    all.into_iter().array_combinations().any(|[class, base]| {
        let members = class.members.iter().map(|(name, _)| name);
        members.filter(|it| !it.contains(char::is_lowercase)).any(|it| reads_its_own(base, it))
    })
}

/// Python keeps the `self.__x` of two classes apart, and a run would not.
fn shares_a_private_name(ancestry: &[Symbol]) -> bool {
    fn private_names(class: &Class) -> impl Iterator<Item = &str> {
        let uses = class.definition.syntax().text().split(".__").skip(1);
        let names =
            uses.filter_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_').next());
        names.filter(|it| !it.ends_with("__")).unique()
    }
    let own = classes(ancestry).filter(|it| !is_bundled(&it.definition.file.path)).collect_vec();
    own.len() > 1 && !own.into_iter().flat_map(private_names).all_unique()
}

/// Whether it has a method to be filled in, or one that checks its fields.
fn resists_building(ancestry: &[Symbol]) -> bool {
    has_method_marked(ancestry, &["abstract", "validator"])
}

pub fn is_abstract(ancestry: &[Symbol]) -> bool {
    has_method_marked(ancestry, &["abstract"])
}

fn has_method_marked(ancestry: &[Symbol], words: &[&str]) -> bool {
    // The first class that has a name decides what it means.
    let members =
        classes(ancestry).flat_map(|class| class.members.iter().map(move |it| (class, it)));
    let is_marked = |(class, (_, binding)): (&Class, (&Name, &Binding))| {
        let Binding::Function(span) = binding else { return false };
        let marks = decorators(class.definition.file.root().covering(*span));
        marks.iter().any(|it| words.iter().any(|word| it.text().contains(word)))
    };
    members.unique_by(|(_, (name, _))| *name).any(is_marked)
}
