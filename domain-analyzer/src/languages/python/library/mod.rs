//! The parts of Python's library that are modelled in Python itself. Only a run reads them.
//!
//! A model does just what the original does, or calls `_run.unmodelled()`, at which a run stops.
//! `_run` stands for the interpreter. What a model keeps in fields that start with two underscores
//! no test looks at. In `built_ins.py` a function's name ends in an underscore, and so does a
//! parameter that a keyword which is passed on must not meet.

use std::path::Path;

use super::names::{Definition, Names, Symbol};
use crate::files::Sources;
use crate::model::{BUNDLED, FilePath, is_bundled};

/// Each module, the name of its model, and the text of that.
const MODELS: &[(&str, &str, &str)] = &[
    ("", "built_ins.py", include_str!("built_ins.py")),
    ("_protocols", "protocols.py", include_str!("protocols.py")),
    ("collections", "containers.py", include_str!("containers.py")),
    ("collections.abc", "mixins.py", include_str!("mixins.py")),
    ("itertools", "iteration.py", include_str!("iteration.py")),
    ("itertools.chain", "iteration.py", include_str!("iteration.py")),
    ("re", "patterns.py", include_str!("patterns.py")),
    ("functools", "tools.py", include_str!("tools.py")),
    ("operator", "operators.py", include_str!("operators.py")),
    ("threading", "locks.py", include_str!("locks.py")),
    ("copy", "tools.py", include_str!("tools.py")),
    ("inspect", "tools.py", include_str!("tools.py")),
    ("asyncio", "tools.py", include_str!("tools.py")),
    ("datetime", "times.py", include_str!("times.py")),
    ("io", "texts.py", include_str!("texts.py")),
    ("html", "texts.py", include_str!("texts.py")),
    ("urllib.parse", "addresses.py", include_str!("addresses.py")),
    ("textwrap", "texts.py", include_str!("texts.py")),
    ("gettext", "texts.py", include_str!("texts.py")),
    ("sys", "texts.py", include_str!("texts.py")),
    ("os", "paths.py", include_str!("paths.py")),
    ("posixpath", "paths.py", include_str!("paths.py")),
    #[cfg(unix)]
    ("os.path", "paths.py", include_str!("paths.py")),
];

/// The built-in classes that have a model, for the classes that derive from them.
const BASES: &[(&str, &str)] = &[("dict", "Dict"), ("list", "List"), ("property", "Property")];
const ABSTRACT_CLASSES: &str = "Callable Collection Container Hashable Iterable Iterator Mapping \
    MutableMapping MutableSequence MutableSet Sequence Sized";

pub fn text(path: &Path) -> Option<&'static str> {
    let name = path.strip_prefix(BUNDLED).ok()?;
    MODELS.iter().find(|(_, file, _)| name == Path::new(file)).map(|(.., text)| *text)
}

/// The one name of something that has several: `typing.Dict` is `dict`.
pub fn usual_name(name: &str) -> String {
    match name.rsplit_once('.') {
        Some(("typing", short @ ("Dict" | "List" | "Tuple" | "Set"))) => short.to_lowercase(),
        Some(("typing", short @ "OrderedDict")) => format!("collections.{short}"),
        Some(("typing", short)) if ABSTRACT_CLASSES.split(' ').any(|it| it == short) => {
            format!("collections.abc.{short}")
        }
        _ => name.to_owned(),
    }
}

/// Whether a class from outside the project has a model. This does not read the model.
pub fn is_class(name: &str) -> bool {
    place(&usual_name(name), true).is_some_and(|(_, text, short)| {
        [':', '('].iter().any(|next| text.contains(&format!("\nclass {short}{next}")))
    })
}

pub fn class(sources: &Sources, name: &str) -> Option<Symbol> {
    find(sources, &usual_name(name), true).filter(|it| matches!(it, Symbol::Class(_)))
}

/// What a call of this name runs.
pub fn callable(sources: &Sources, name: &str) -> Option<Symbol> {
    find(sources, name, false)
}

/// The name by which a project knows a class of the models.
pub fn public_name(class: &Definition) -> Option<String> {
    let path = Some(&class.file.path).filter(|it| is_bundled(it))?;
    let (module, ..) = MODELS.iter().find(|(_, file, _)| path.ends_with(file))?;
    Some(match BASES.iter().find(|(_, model)| **model == *class.name) {
        Some((name, _)) => (*name).to_owned(),
        None if module.is_empty() => class.name.to_string(),
        None => format!("{module}.{}", class.name),
    })
}

fn place(name: &str, as_class: bool) -> Option<(FilePath, &'static str, String)> {
    let (module, short) = name.rsplit_once('.').unwrap_or(("", name));
    let (_, file, text) = MODELS.iter().find(|(it, ..)| *it == module)?;
    let short = match BASES.iter().find(|(it, _)| *it == name) {
        Some((_, model)) if as_class => (*model).to_owned(),
        _ if module.is_empty() && !short.starts_with(char::is_uppercase) => format!("{short}_"),
        _ => short.to_owned(),
    };
    Some((Path::new(BUNDLED).join(file).into(), text, short))
}

fn find(sources: &Sources, name: &str, as_class: bool) -> Option<Symbol> {
    let (path, _, short) = place(name, as_class)?;
    let symbol = Names::of(sources, &path)?.lookup(&short);
    matches!(symbol, Symbol::Function(_) | Symbol::Class(_)).then_some(symbol)
}
