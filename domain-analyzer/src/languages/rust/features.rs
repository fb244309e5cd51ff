//! What a `#[cfg]` comes to when `cargo test` is run as it is.

use std::sync::Arc;

use super::names::Place;
use crate::files::Sources;
use crate::languages::has_word;
use crate::model::{FilePath, all_of, any_of};

/// `None` for a condition that depends on the system, or on where the test is.
pub fn holds(sources: &Sources, file: &FilePath, condition: &str) -> Option<bool> {
    let condition = condition.trim();
    if let Some((name, rest)) = condition.split_once('(').filter(|(name, _)| !name.contains('=')) {
        let mut parts = split(rest.strip_suffix(')')?).map(|it| holds(sources, file, it));
        return match name.trim() {
            "all" | "cfg" => all_of(parts),
            "any" => any_of(parts),
            "not" => parts.next()?.map(|it| !it),
            _ => None,
        };
    }
    match condition.split_once('=').map(|(key, it)| (key.trim(), it.trim().trim_matches('"'))) {
        Some(("feature", name)) => Some(enabled(sources, file)?.iter().any(|it| it == name)),
        Some(("target_pointer_width", bits)) => Some(bits == "64"),
        Some(("target_endian", order)) => Some(order == "little"),
        Some(("target_arch", name)) => Some(name == std::env::consts::ARCH),
        Some(("target_family", "wasm")) => Some(false),
        Some(("target_has_atomic", _)) => Some(true),
        None if condition == "debug_assertions" => Some(true),
        None if has_word("doc docsrs fuzzing kani loom miri", condition) => Some(false),
        None if has_word("overflow_checks proc_macro test unix windows", condition) => None,
        _ if condition.starts_with("target_") || condition.starts_with("panic") => None,
        _ => {
            let name = condition.split('=').next()?.trim();
            (!may_be_set(sources, file, name)?).then_some(false)
        }
    }
}

/// Whether a build script or Cargo's settings may set a `cfg` of the package's own.
fn may_be_set(sources: &Sources, file: &FilePath, name: &str) -> Option<bool> {
    let (manifest, path) = (manifest(sources, file)?, sources.nearest(file, "Cargo.toml")?);
    let script = manifest.get("package")?.get("build").and_then(|it| it.as_str());
    let script =
        sources.read(&path.with_file_name(script.unwrap_or("build.rs"))).unwrap_or_default();
    let mut code =
        script.lines().filter(|it| !it.contains("check-cfg") && !it.trim_start().starts_with("//"));
    // It may put the name together, or leave that to other code.
    let sets = |line: &str| {
        has_word(line, name)
            || line.contains("rustc-cfg") && line.contains('{')
            || has_word(line, "mod")
    };
    let has_helpers = manifest.contains_key("build-dependencies");
    Some(has_helpers || code.any(sets) || sources.nearest(file, ".cargo/config.toml").is_some())
}

/// The features without which a condition fails.
fn required(condition: &str) -> Vec<String> {
    match condition.trim().split_once(['(', '=']).map(|(name, rest)| (name.trim(), rest.trim())) {
        Some(("cfg" | "all", rest)) => {
            split(rest.strip_suffix(')').unwrap_or(rest)).flat_map(required).collect()
        }
        Some(("feature", name)) => vec![name.trim_matches('"').into()],
        _ => Vec::new(),
    }
}

/// At the commas that are in no brackets.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = list.split(move |it| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        it == ',' && depth == 0
    });
    parts.filter(|it| !it.trim().is_empty())
}

/// The default features, and those without which the file is not built.
fn enabled(sources: &Sources, file: &FilePath) -> Option<Vec<String>> {
    let read = || {
        let manifest = manifest(sources, file)?;
        // A crate that its tests depend on may switch on more of them.
        let mut helpers =
            manifest.get("dev-dependencies").and_then(|it| it.as_table()).into_iter().flatten();
        helpers.all(|(_, it)| it.get("path").is_none()).then_some(())?;
        let (mut found, mut pending) = (Vec::new(), vec!["default".to_owned()]);
        for module in
            Place::file(sources, file)?.modules(sources).filter_map(|it| it.declaration(sources))
        {
            pending.extend(module.attributes.iter().flat_map(|it| required(it)));
        }
        while let Some(name) = pending.pop() {
            let implied = manifest.get("features").and_then(|it| it.get(&name)?.as_array());
            let implied =
                implied.into_iter().flatten().filter_map(|it| it.as_str()?.split('/').next());
            found.push(name);
            pending.extend(implied.map(String::from).filter(|it| !found.contains(it)));
        }
        Some(found)
    };
    Option::clone(&*sources.memo(file, "features", read)?)
}

fn manifest(sources: &Sources, file: &FilePath) -> Option<Arc<toml::Table>> {
    let path = sources.nearest(file, "Cargo.toml")?;
    let read = || sources.read(&path)?.parse().ok().map(Arc::new);
    Option::clone(&*sources.memo(&path, "manifest", read)?)
}
