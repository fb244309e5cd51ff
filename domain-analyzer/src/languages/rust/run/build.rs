//! Builds the tests of a crate in which one file has another text, outside the user's tree.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::super::modules::Library;
use super::super::names::Place;
use crate::files::{Job, Sources};
use crate::languages::running::{Bench, installed};

/// The user's `deny` is not meant for the code that is added.
const NO_LINTS: [&str; 2] = ["--cap-lints", "allow"];

pub fn test_binary(bench: &Bench, module: &Place, text: String) -> Result<Job, String> {
    let (sources, scratch, source) = (bench.sources, bench.scratch, &module.unit.file.path);
    let root = module.root(sources).unit.file.path.clone();
    let manifests = std::iter::successors(sources.nearest(source, "Cargo.toml"), |inner| {
        sources.nearest(inner.parent()?, "Cargo.toml")
    });
    let manifests: Vec<_> = manifests.collect();
    // One folder more, for a dependency at `../other`.
    let top = manifests.last().unwrap_or(&root).ancestors().skip(1).take(2).last().unwrap_or(&root);
    let mut texts = sources.host.unsaved();
    texts.retain(|(path, _)| path != source && path.starts_with(top));
    // Cargo goes by the times of files, so a cache must only ever see saved dependencies.
    let may_cache = texts.iter().all(|(path, _)| path.extension().is_none_or(|it| it != "rs"));
    // Cargo would write through a link.
    let locks = manifests.iter().map(|it| it.with_file_name("Cargo.lock"));
    texts.extend(locks.filter_map(|it| Some((it.as_path().into(), sources.read(&it)?))));
    let has_dependencies = texts.iter().any(|(_, text)| text.contains("\nsource = "));
    texts.push((source.clone(), text.into()));
    let mirror = scratch.mirror(top, &texts)?;
    let mirrored = |path: &Path| mirror.join(path.strip_prefix(top).unwrap_or(path));

    let target = manifests.first().and_then(|it| Some((it, target(sources, it, &root)?)));
    let program = match target {
        Some((manifest, target)) => {
            let folder = manifest.parent().unwrap_or(manifest);
            let cache = (may_cache && has_dependencies).then(|| scratch.cache(folder)).flatten();
            let cargo = installed("CARGO_HOME", "cargo")
                .args([
                    "rustc",
                    "--quiet",
                    "--profile",
                    "test",
                    "--message-format=json-render-diagnostics",
                ])
                .args(target)
                .arg("--manifest-path")
                .arg(mirrored(manifest))
                .arg("--target-dir")
                .arg(cache.unwrap_or_else(|| scratch.folder().join("target")))
                .variable("CARGO_INCREMENTAL", "0")
                .variable("CARGO_PROFILE_TEST_DEBUG", "false");
            executable(&scratch.build(&cargo.arg("--").args(NO_LINTS).within(folder))?)?
        }
        None => {
            let program = scratch.folder().join("driver.exe");
            let rustc = installed("CARGO_HOME", "rustc").args([
                "--test",
                "--edition=2021",
                "--crate-name=lone",
            ]);
            scratch.build(&rustc.args(NO_LINTS).arg(mirrored(&root)).arg("-o").arg(&program))?;
            program
        }
    };
    let job = Job::of([program]).variable("FENCEPOST_SOURCE", mirrored(source));
    Ok(job.variable("FENCEPOST_ROOT", &mirror))
}

/// How Cargo is told of the crate with this root. `None` for a file that is no part of a package.
fn target(sources: &Sources, manifest: &Path, root: &Path) -> Option<Vec<String>> {
    if Library::of(sources, root)
        .is_some_and(|it| Option::as_ref(&it).is_some_and(|it| *it.root == *root))
    {
        return Some(vec!["--lib".into()]);
    }
    let table: toml::Table = sources.read(manifest)?.parse().ok()?;
    let way = root.strip_prefix(manifest.parent()?).ok()?;
    let listed = table.get("bin").and_then(|it| it.as_array()).into_iter().flatten();
    let mut listed = listed.filter(|it| {
        it.get("path").and_then(|it| it.as_str()).is_some_and(|it| root.ends_with(it))
    });
    let parts: Vec<&str> = way.iter().filter_map(|it| it.to_str()).collect();
    let (kind, name) = match (listed.next(), &parts[..]) {
        (Some(binary), _) => ("--bin", binary.get("name")?.as_str()?),
        (_, ["src", "main.rs"]) => ("--bin", table.get("package")?.get("name")?.as_str()?),
        (_, ["src", "bin", name, ..]) => ("--bin", *name),
        (_, ["examples", name, ..]) => ("--example", *name),
        _ => return None,
    };
    Some(vec![kind.into(), name.trim_end_matches(".rs").into()])
}

fn executable(messages: &str) -> Result<PathBuf, String> {
    let mut messages =
        messages.lines().rev().filter_map(|it| serde_json::from_str::<Json>(it).ok());
    let path = messages.find_map(|it| it["executable"].as_str().map(PathBuf::from));
    path.ok_or("cargo built no tests".into())
}
