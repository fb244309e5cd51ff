//! Calls the real function with the project's Python.

mod effects;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Python;
use super::names::{Names, Symbol};
use super::write::{Imports, SearchPath, call_with_literals};
use crate::files::{Job, Sources, normalize};
use crate::languages::running::{Bench, Driver, Effect, Toolchain, Use};
use crate::languages::{SourceFile, Syntax};
use crate::model::{Name, Suite, Type};

impl Toolchain for Python {
    fn effects(&self) -> &'static [(Effect, &'static str)] {
        effects::EFFECTS
    }

    fn uses(&self, sources: &Sources, file: &SourceFile, node: Syntax) -> Vec<Use> {
        let call =
            node.field("function").and_then(|it| Some((Names::of(sources, &file.path)?, it)));
        call.map(|(names, callee)| effects::uses(&names, node, callee)).unwrap_or_default()
    }

    fn with_mutants(&self) -> Option<fn(&Bench, Job) -> Option<Job>> {
        Some(|bench, mut job| {
            let script =
                bench.scratch.write("fencepost_trials.py", include_str!("trials.py")).ok()?;
            let driver =
                job.args.iter_mut().find(|it| Path::new(it).ends_with("fencepost_driver.py"));
            *driver? = script.into();
            Some(job)
        })
    }

    fn build<'a>(&self, bench: &Bench<'a>, suite: &Suite) -> Result<Driver<'a>, String> {
        let (sources, function) = (bench.sources, &suite.function);
        let names = Names::of(sources, &function.path).ok_or("the file cannot be read")?;
        let search_path = SearchPath::of(sources, &function.path)?;
        let root = search_path.root.to_string_lossy().into_owned();
        let mut imports = Imports::new(sources, search_path, None);
        let calls: Vec<_> = suite
            .cases
            .iter()
            .map(|it| call_with_literals(function, it, &mut imports).ok())
            .collect();
        let plan = json!({
            "root": root,
            "imports": imports.into_lines().into_iter().map(|line| line.text).collect::<String>(),
            "calls": Vec::from_iter(calls.iter().flatten()),
            "unsaved": bench.unsaved_texts(),
            "allows_effects": bench.allows_effects,
        });
        let driver = bench.scratch.write("fencepost_driver.py", include_str!("driver.py"))?;
        let plan = bench.scratch.write("plan.json", &plan.to_string())?;
        Ok(Driver {
            job: Job::of(interpreters(sources, &function.path)).arg("-B").args([driver, plan]),
            has_call: calls.iter().map(Option::is_some).collect(),
            class: Box::new({
                let names = names.clone();
                move |file, name| class(&names, file, name)
            }),
            error: Box::new(move |module, name| error(&names, module, name)),
        })
    }
}

/// The project's environment, then the active one, then the system's.
fn interpreters(sources: &Sources, source: &Path) -> impl Iterator<Item = PathBuf> {
    let project = sources.root(source);
    let folders = source.ancestors().skip(1).take_while(move |it| it.starts_with(&project));
    let own = folders.flat_map(|folder| [folder.join(".venv"), folder.join("venv")]);
    let environments = own.chain(std::env::var_os("VIRTUAL_ENV").map(PathBuf::from));
    let programs =
        environments.flat_map(|it| [it.join("bin/python"), it.join("Scripts/python.exe")]);
    programs.chain(["python3", "python"].map(PathBuf::from))
}

/// The name under which the function's file, or one that it imports, knows an error.
fn error(names: &Names, module: &str, class: &str) -> Name {
    let full = format!("{module}.{class}");
    let is_outside = matches!(names.lookup(class), Symbol::External(it) if it == class);
    let imports_module =
        matches!(names.lookup(&full), Symbol::External(_)) && names.globals.get(module).is_some();
    if is_outside && imports_module { full.into() } else { class.into() }
}

fn class(names: &Names, file: &str, name: &str) -> Option<Type> {
    let path = normalize(Path::new(file));
    let home = Names::of(names.sources, &path)
        .filter(|_| path.starts_with(names.sources.root(&names.file.path)))?;
    let Symbol::Class(class) = home.lookup(name) else { return None };
    Some(home.instance_type(&class))
}
