//! Lints that a crate may switch on, and that would keep a written test from compiling.

use std::path::Path;

use itertools::Itertools;

use crate::files::Sources;
use crate::languages::has_word;

/// They are off by default, and are about style that only the compiler's knowledge could follow.
const OPTIONAL: [&str; 8] = [
    "elided_lifetimes_in_paths",
    "let_underscore",
    "let_underscore_drop",
    "rust_2018_idioms",
    "trivial_casts",
    "trivial_numeric_casts",
    "unused_extern_crates",
    "unused_qualifications",
];

/// Those that the crate's root, a module, its manifest or its workspace names.
pub fn switched_on(sources: &Sources, root: &Path, module: &Path) -> Vec<&'static str> {
    let manifest = sources.nearest(root, "Cargo.toml");
    let workspace = manifest.as_ref().and_then(|it| sources.nearest(it.parent()?, "Cargo.toml"));
    let files = [root.into(), module.into()].into_iter().chain(manifest).chain(workspace);
    let text = files.filter_map(|it| sources.read(&it)).join("\n").replace('-', "_");
    // To allow what is forbidden is an error of its own.
    let attributes = text.split("forbid(").skip(1).filter_map(|it| it.split(')').next());
    let forbidden = attributes.chain(text.lines().filter(|it| it.contains("\"forbid\""))).join(" ");
    OPTIONAL.into_iter().filter(|it| has_word(&text, it) && !has_word(&forbidden, it)).collect()
}

pub fn allowing<'a>(lints: impl IntoIterator<Item = &'a str>) -> String {
    let list = lints.into_iter().sorted().dedup().join(", ");
    if list.is_empty() { list } else { format!("#[allow({list})]\n") }
}
