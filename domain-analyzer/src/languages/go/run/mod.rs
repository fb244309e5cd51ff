//! Calls the real function from a test binary, which `go` builds with files laid over the package.

use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use super::lower::is_error_name;
use super::names::{Found, Names, files};
use super::outline::{Declaration, Import};
use super::types::Ty;
use super::write::{Place, Spelling, call_with_literals, declaration};
use super::{ERROR, Go};
use crate::files::{Job, Sources};
use crate::languages::running::{Bench, Driver, Effect, Toolchain, Use, installed};
use crate::languages::{SourceFile, Syntax};
use crate::model::{Suite, Type};

const DRIVER: &str = "fencepostdriver";
/// The module of a file that is in none.
const LONE_MODULE: &str = "lone";

const EFFECTS: &[(Effect, &str)] = &[
    (
        Effect::Files,
        "os.Create os.OpenFile os.WriteFile os.Mkdir os.Remove os.Rename os.Chmod os.Chown \
         os.Chtimes os.Link( os.Symlink os.Truncate os.CopyFS os.OpenRoot io/ioutil.WriteFile \
         io/ioutil.Temp syscall.Open syscall.Unlink syscall.Mkdir syscall.Rename",
    ),
    (
        Effect::Processes,
        "os/exec.Command os/exec.Cmd os.StartProcess os.FindProcess syscall.Exec syscall.ForkExec syscall.Kill",
    ),
    (
        Effect::Network,
        "net.Dial net.Listen net.Lookup net.Resolve net/http.Get net/http.Head( net/http.Post \
         net/http.NewRequest net/http.Client net/http.DefaultClient net/http.Listen net/http.Serve( \
         net/smtp. net/rpc. crypto/tls.Dial database/sql.Open google.golang.org/grpc.",
    ),
    (Effect::Chance, "math/rand crypto/rand."),
    (Effect::Clock, "time.Now time.Since time.Until"),
];

impl Toolchain for Go {
    fn effects(&self) -> &'static [(Effect, &'static str)] {
        EFFECTS
    }

    fn uses(&self, sources: &Sources, file: &SourceFile, node: Syntax) -> Vec<Use> {
        let Some(names) = Names::of(sources, &file.path) else { return Vec::new() };
        // A variable may hold a function, or a client.
        let declared = |found: Option<Found>| match found.as_ref()?.declaration {
            Declaration::Function(span) | Declaration::Variable(span, _) => {
                Some(Use::function(&found?.home.outline.file, span))
            }
            _ => None,
        };
        let in_package = |is_it: &dyn Fn(&str) -> bool| {
            let files = names.package().collect_vec();
            let sites =
                files.iter().flat_map(|it| it.file.functions().iter().map(move |site| (it, site)));
            sites
                .filter(|(_, it)| is_it(&it.name))
                .map(|(it, site)| Use::function(&it.file, site.span))
                .collect()
        };
        match (node.kind(), &node.children()[..]) {
            ("identifier", _) => Vec::from_iter(declared(names.find(node.text()))),
            // These run before any call.
            ("function_declaration" | "method_declaration", _) => in_package(&|it| it == "init"),
            ("selector_expression" | "qualified_type", [owner, name]) => match names
                .import(owner.text())
            {
                Some(import) => {
                    let outside = || Use::outside(format!("{}.{}", import.path, name.text()));
                    vec![declared(names.find_in(import, name.text())).unwrap_or_else(outside)]
                }
                None => in_package(&|it| it.split_once('.').is_some_and(|it| it.1 == name.text())),
            },
            _ => Vec::new(),
        }
    }

    fn build<'a>(&self, bench: &Bench<'a>, suite: &Suite) -> Result<Driver<'a>, String> {
        let (sources, scratch) = (bench.sources, bench.scratch);
        let names = Names::of(sources, &suite.function.path).ok_or("the file cannot be read")?;
        let (folder, import) = (names.folder(), names.as_import());
        let package = import.as_ref().map_or(LONE_MODULE, |it| &it.path);
        let (cases, has_call) = cases(&names, suite, package);

        // The user's tests are left out: they may be broken, or have a `TestMain`.
        let tests = files(sources, folder, true);
        let mut texts =
            tests.iter().map(|it| (it.file.path.to_path_buf(), String::new())).collect_vec();
        let unsaved =
            sources.host.unsaved().into_iter().filter(|it| !super::outline::is_test(&it.0));
        texts.extend(unsaved.map(|(path, text)| (path.to_path_buf(), text.to_string())));
        texts.push((folder.join("fencepost_cases_test.go"), cases));
        texts.push((folder.join(DRIVER).join("driver.go"), include_str!("driver.go").into()));
        texts.extend(
            import
                .is_none()
                .then(|| (folder.join("go.mod"), format!("module {LONE_MODULE}\n\ngo 1.22\n"))),
        );
        let mut replaced = serde_json::Map::new();
        for (at, (path, text)) in texts.iter().enumerate() {
            let file = if text.is_empty() {
                "".into()
            } else {
                scratch.write(&format!("{at}.txt"), text)?
            };
            replaced.insert(path.to_string_lossy().into(), file.to_string_lossy().into());
        }
        let overlay = scratch.write("overlay.json", &json!({ "Replace": replaced }).to_string())?;

        let program = scratch.folder().join("driver.exe");
        let mut go = installed("GOROOT", "go");
        go.programs.push("/usr/local/go/bin/go".into());
        let go = go.args(["test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay"]).arg(overlay);
        scratch.build(&go.arg("-o").arg(&program).within(folder))?;
        let module = sources.nearest(names.path(), "go.mod");
        let root = module.as_deref().and_then(Path::parent).unwrap_or(folder);
        Ok(Driver {
            job: Job::of([program]).variable("FENCEPOST_ROOT", root),
            has_call,
            class: Box::new(move |package, name| class(&names, package, name)),
            error: Box::new(|_, name| if name.is_empty() { ERROR.into() } else { name.into() }),
        })
    }
}

/// The test file that hands the calls to the driver, and which cases have one.
fn cases(names: &Names, suite: &Suite, import_path: &str) -> (String, Vec<bool>) {
    let (function, package) = (&suite.function, names.outline.package.to_string());
    let place = Place { path: function.path.clone(), existing: None, package, is_external: false };
    let mut spelling = Spelling::new(names.clone(), &place);
    let calls = suite
        .cases
        .iter()
        .map(|case| spelling.attempt(|it| call_with_literals(function, case, it)));
    let calls = calls.collect_vec();
    let results = names.parameters(names.outline.node(function.span), "result", &[]);
    let line = |call| match results.is_empty() {
        true => format!("\t\tfunc() []interface{{}} {{ {call}; return nil }},\n"),
        false => format!("\t\tfunc() []interface{{}} {{ return {DRIVER}.Results({call}) }},\n"),
    };
    let lines = calls.iter().flatten().map(line).join("");
    let declared = names.package().flat_map(|it| it.declarations.keys().cloned().collect_vec());
    let declared = declared.filter(|it| is_error_name(it)).sorted().dedup().collect_vec();
    let named =
        |name: &crate::model::Name| Some(format!("\"{name}\": {}, ", spelling.named_error(name)?));
    let errors: String = declared.iter().filter_map(named).collect();
    let testing = spelling.standard("testing", "M");
    let mut imports = spelling.missing_imports();
    imports.push(Import { path: format!("{import_path}/{DRIVER}").into(), name: DRIVER.into() });
    let text = format!(
        "package {}\n\n{}\n\nfunc TestMain(*{testing}) {{\n\
         \t{DRIVER}.Run({}, map[string]interface{{}}{{{errors}}}, []func() []interface{{}}{{\n{lines}\t}})\n}}\n",
        place.package,
        declaration(&imports),
        results.last().is_some_and(|it| it.ty == Ty::Error),
    );
    (text, calls.iter().map(Option::is_some).collect())
}

fn class(names: &Names, package: &str, name: &str) -> Option<Type> {
    let is_own = names.as_import().map_or(package == LONE_MODULE, |it| *it.path == *package);
    let found = if is_own { names.find(name) } else { names.find_in(&Import::of(package), name) };
    Some(names.model(&Ty::Named(name.into(), found?.home.path().clone())))
}
