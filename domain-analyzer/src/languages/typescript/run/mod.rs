//! Calls the real function with Node, and with the project's compiler where it needs one.

use itertools::Itertools;
use serde_json::json;

use super::TypeScript;
use super::names::{Names, Symbol};
use super::outline::{is_function, unwrapped};
use super::write::{Imports, Project, Table};
use crate::files::{Job, Sources};
use crate::languages::running::{Bench, Driver, Effect, Toolchain, Use};
use crate::languages::{SourceFile, Syntax, TestRequest};
use crate::model::Suite;

/// The driver stops what is not seen here.
const EFFECTS: &[(Effect, &str)] = &[
    (
        Effect::Files,
        "fs.write fs.append fs.createWriteStream fs.mkd fs.rm fs.unlink fs.rename fs.cp fs.copy \
         fs.truncate fs.chmod fs.chown fs.link fs.symlink fs.utimes fs.output fs.ensure fs.remove \
         fs.move rimraf Bun.write Deno.write",
    ),
    (Effect::Processes, "child_process. cluster. execa cross-spawn process.kill Bun.spawn"),
    (
        Effect::Network,
        "fetch( WebSocket( XMLHttpRequest( http.request http.get http.createServer https. http2. \
         net.connect net.create net.Socket tls.connect dgram. dns. axios node-fetch undici. got( got.",
    ),
    (Effect::Chance, "Math.random crypto.random crypto.getRandomValues"),
    (Effect::Clock, "Date.now Date-now"),
];

impl Toolchain for TypeScript {
    fn effects(&self) -> &'static [(Effect, &'static str)] {
        EFFECTS
    }

    fn uses(&self, sources: &Sources, file: &SourceFile, node: Syntax) -> Vec<Use> {
        let callee = node.field("function").or(node.field("constructor")).map(unwrapped);
        let Some((callee, names)) =
            callee.and_then(|it| Some((it, Names::of(sources, &file.path)?)))
        else {
            return Vec::new();
        };
        match names.symbol(callee) {
            Symbol::Global(_) if node.text() == "new Date()" => vec![Use::outside("Date-now")],
            Symbol::Global(name) | Symbol::Package(name) => {
                let noise = [
                    "node:",
                    "globalThis.",
                    "window.",
                    "/promises",
                    ".promises",
                    ".default",
                    "-extra",
                ];
                vec![Use::outside(noise.iter().fold(name, |name, it| name.replace(it, "")))]
            }
            symbol => match symbol.definition(&names).filter(|it| is_function(it.syntax())) {
                Some(it) => vec![Use::function(&it.module.file, it.syntax().span())],
                None => {
                    Vec::from_iter(callee.field("property").map(|it| Use::Method(it.text().into())))
                }
            },
        }
    }

    fn build<'a>(&self, bench: &Bench<'a>, suite: &Suite) -> Result<Driver<'a>, String> {
        let (sources, suites, source) =
            (bench.sources, std::slice::from_ref(suite), &suite.function.path);
        let request =
            TestRequest { sources, suites, runner: None, folder: None, tested_in: Vec::new() };
        // The calls are written as a test in plain JavaScript beside the source would have them.
        let (project, beside) = (Project::of(&request)?, source.with_file_name("cases.mjs").into());
        let mut imports = Imports::new(&project, &beside, None, project.runner);
        let table = Table::new(suite, &mut imports);
        let arguments = table.rows.iter().map(|row| {
            let cells = &row.cells[..table.columns.len()];
            (!cells.iter().any(|it| it.starts_with("Symbol("))).then(|| cells.join(", "))
        });
        let arguments = arguments.collect_vec();
        let columns = table.columns.iter().map(|(name, _)| name).join(", ");
        let call = |arguments| format!("(({columns}) => {})({arguments})", table.call);
        let plan = json!({
            "source": source.to_string_lossy(),
            "imports": imports.bindings().collect_vec(),
            "calls": arguments.iter().flatten().map(call).collect_vec(),
            "isAsync": table.is_async,
            "unsaved": bench.unsaved_texts(),
            "allowsEffects": bench.allows_effects,
        });
        bench.scratch.write("plan.json", &plan.to_string())?;
        bench.scratch.write("loader.cjs", include_str!("loader.cjs"))?;
        bench.scratch.write("hooks.mjs", include_str!("hooks.mjs"))?;
        let driver = bench.scratch.write("driver.cjs", include_str!("driver.cjs"))?;
        let names = Names::of(sources, source).ok_or("the file cannot be read")?;
        Ok(Driver {
            job: Job::of(["node"]).arg(driver),
            has_call: arguments.iter().map(Option::is_some).collect(),
            class: Box::new(move |_, name| Some(names.instance_type(&names.class_named(name)?))),
            error: Box::new(|_, name| name.into()),
        })
    }
}
