//! What a `#[cfg]` comes to when `cargo test` is run as it is.

use std::path::Path;

use crate::files::Sources;
use crate::model::{all_of, any_of};

/// `None` for a condition that depends on the machine, or on where the test is.
pub fn holds(sources: &Sources, file: &Path, condition: &str) -> Option<bool> {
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
        Some(("feature", name)) => Some(defaults(sources, file)?.iter().any(|it| it == name)),
        Some(("target_pointer_width", bits)) => Some(bits == "64"),
        None if condition == "debug_assertions" => Some(true),
        None if ["miri", "fuzzing", "docsrs", "kani"].contains(&condition) => Some(false),
        _ => None,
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

fn defaults(sources: &Sources, file: &Path) -> Option<Vec<String>> {
    let path = sources.nearest(file, "Cargo.toml")?;
    let read = || {
        let manifest: toml::Table = sources.read(&path)?.parse().ok()?;
        // A crate that its tests depend on may switch on more of them.
        let mut helpers =
            manifest.get("dev-dependencies").and_then(|it| it.as_table()).into_iter().flatten();
        helpers.all(|(_, it)| it.get("path").is_none()).then_some(())?;
        let (mut found, mut pending) = (Vec::new(), vec!["default".to_owned()]);
        while let Some(name) = pending.pop() {
            let implied = manifest.get("features").and_then(|it| it.get(&name)?.as_array());
            let implied =
                implied.into_iter().flatten().filter_map(|it| it.as_str()?.split('/').next());
            found.push(name);
            pending.extend(implied.map(String::from).filter(|it| !found.contains(it)));
        }
        Some(found)
    };
    Option::clone(&*sources.memo(&path, "features", read)?)
}
