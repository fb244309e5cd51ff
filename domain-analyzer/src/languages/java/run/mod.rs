//! Calls the real method from classes that `javac` builds in a temporary folder.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Java;
use super::names::{Class, Found, Method, Unit, qualified};
use super::outline::last_name;
use super::types::{MAX_DEPTH, Ty, model};
use super::write::{Imports, call_with_literals};
use crate::files::{Job, Sources};
use crate::languages::running::{Bench, Driver, Effect, Toolchain, Use, installed};
use crate::languages::{SourceFile, Syntax};
use crate::model::Suite;

const CASES: &str = "FencepostCases";
const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/// Up to Java 17 the driver stops what is not seen here.
const EFFECTS: &[(Effect, &str)] = &[
    (
        Effect::Files,
        "FileWriter( FileOutputStream( RandomAccessFile( FileHandler( Files.write Files.create \
         Files.delete Files.move Files.copy Files.newBufferedWriter Files.newOutputStream \
         Files.newByteChannel Files.set FileChannel.open File.createTempFile FileUtils.write \
         FileUtils.delete FileUtils.copy FileUtils.move FileUtils.force .mkdir( .mkdirs( \
         .createNewFile( .renameTo( .deleteOnExit( File.delete PrintWriter-to-a-file",
    ),
    (Effect::Processes, "ProcessBuilder( .exec("),
    (
        Effect::Network,
        "Socket( ServerSocket( DatagramSocket( SocketChannel. HttpClient. HttpRequest. OkHttpClient( \
         RestTemplate( InetAddress.get DriverManager.getConnection .openConnection( .openStream(",
    ),
    (
        Effect::Chance,
        "Math.random Random( SecureRandom( ThreadLocalRandom. .nextInt( .nextBoolean( .nextDouble(",
    ),
    (Effect::Clock, ".now( System.currentTimeMillis Calendar.getInstance"),
];

impl Toolchain for Java {
    fn effects(&self) -> &'static [(Effect, &'static str)] {
        EFFECTS
    }

    fn uses(&self, sources: &Sources, file: &SourceFile, node: Syntax) -> Vec<Use> {
        let text = |field| node.field(field).map_or("", Syntax::text);
        let arguments = node.field("arguments").map(Syntax::children).unwrap_or_default();
        let (owner, name) = match node.kind() {
            "method_invocation" => (last_name(text("object")), text("name")),
            "method_reference" => node.text().rsplit_once("::").unwrap_or_default(),
            "object_creation_expression" => {
                let class = last_name(text("type"));
                let is_to_file = ["PrintWriter", "PrintStream"].contains(&class)
                    && arguments.first().is_some_and(|it| {
                        it.text().starts_with('"') || it.text().starts_with("new File(")
                    });
                return vec![Use::outside(if is_to_file {
                    "PrintWriter-to-a-file"
                } else {
                    class
                })];
            }
            _ => return Vec::new(),
        };
        let deletes = name == "delete" && arguments.is_empty() && file.text.contains("File");
        let owner = if deletes { "File" } else { owner };
        let mut uses = vec![
            Use::outside(format!("{owner}.{name}")),
            Use::outside(format!(".{name}")),
            Use::Method(name.into()),
        ];
        let Some(unit) = Unit::of(sources, &file.path) else { return uses };
        let imported = unit.outline.imports.iter().filter(|it| it.is_static && owner.is_empty());
        uses.extend(imported.filter_map(|it| {
            let class = if it.is_wildcard {
                &it.path
            } else {
                it.path.strip_suffix(name)?.strip_suffix('.')?
            };
            Some(Use::outside(format!("{}.{name}", last_name(class))))
        }));
        if let Some(Found::Source(class)) = unit.class_named(sources, owner) {
            let methods = class.methods_named(sources, name);
            uses.extend(
                methods.iter().map(|it| Use::function(&it.class.unit.file, it.syntax().span())),
            );
        }
        uses
    }

    fn build<'a>(&self, bench: &Bench<'a>, suite: &Suite) -> Result<Driver<'a>, String> {
        let (sources, scratch) = (bench.sources, bench.scratch);
        let unit = Unit::of(sources, &suite.function.path).ok_or("the file cannot be read")?;
        let method = unit.method_at(suite.function.name_span).ok_or("the method is gone")?;
        let (cases, has_call) = cases(sources, &method, suite);
        let mut files = vec![
            scratch.write(&format!("{CASES}.java"), &cases)?,
            scratch.write("Driver.java", include_str!("Driver.java"))?,
        ];
        let (roots, unsaved) = (source_roots(sources, &unit), sources.host.unsaved());
        let is_source = |path: &Path| {
            path.extension().is_some_and(|it| it == "java")
                && roots.iter().any(|it| path.starts_with(it))
        };
        let unsaved =
            unsaved.into_iter().filter(|it| is_source(&it.0) && !super::write::is_test_path(&it.0));
        let unsaved = unsaved.collect_vec();
        if unsaved.iter().all(|it| it.0 != unit.file.path) {
            files.push(unit.file.path.to_path_buf());
        }
        for (at, (path, text)) in unsaved.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().display();
            files.push(scratch.write(&format!("unsaved{at}/{name}"), text)?);
        }

        // Sources are found on the class path, where a `module-info.java` has no say.
        let classes = scratch.folder().join("classes");
        let mut path = [vec![classes.clone()], roots, libraries(sources, &unit.file.path)].concat();
        let compile = |path: &[PathBuf]| {
            let javac =
                installed("JAVA_HOME", "javac").args(QUICK_START.map(|it| format!("-J{it}")));
            let javac = javac
                .args(["-nowarn", "-encoding", "UTF-8", "-Xprefer:source", "-d"])
                .arg(&classes);
            scratch.build(&with_class_path(javac, path)?.args(&files))
        };
        if let Err(complaint) = compile(&path) {
            path.extend(maven_libraries(bench, &unit.file.path).ok_or(complaint)?);
            compile(&path)?;
        }
        let java = installed("JAVA_HOME", "java").args(QUICK_START);
        let java = java.args(["-XX:-OmitStackTraceInFastThrow", "-XX:-UsePerfData", "-ea"]);
        let main = qualified(method.class.package(), CASES);
        Ok(Driver {
            job: with_class_path(java, &path)?.args([main, bench.allows_effects.to_string()]),
            has_call,
            class: Box::new({
                let method = method.clone();
                move |package, name| {
                    let class = class(sources, &method, package, name)?;
                    Some(model(&method.names(sources), &Ty::Class(class), MAX_DEPTH))
                }
            }),
            error: Box::new(move |package, name| {
                let known = method.names(sources).class_named(name).map(|it| it.qualified_name());
                let full = qualified(package, name);
                if known.as_ref() == Some(&full) { name.into() } else { full.into() }
            }),
        })
    }
}

/// The class that hands the calls to the driver, and which cases have one.
fn cases(sources: &Sources, method: &Method, suite: &Suite) -> (String, Vec<bool>) {
    let tested = method.class.enclosing().last().unwrap_or(method.class.clone());
    let mut imports = Imports::new(sources, &tested, None);
    let calls = suite.cases.iter().map(|it| call_with_literals(suite, it, method, &mut imports));
    let calls = calls.collect_vec();
    let is_void = method.signature(sources).result == Ty::Void && !method.is_constructor;
    let line = |call| match is_void {
        true => format!("() -> {{ {call}; return fencepost.Driver.NOTHING; }}"),
        false => format!("() -> {call}"),
    };
    let package =
        Some(tested.package()).filter(|it| !it.is_empty()).map(|it| format!("package {it};\n"));
    let text = format!(
        "{}{}class {CASES} {{\n\
         public static void main(java.lang.String[] args) throws java.lang.Exception {{\n\
         fencepost.Driver.run(args, {}.class, new fencepost.Driver.Call[] {{\n{}\n}});\n}}\n}}\n",
        package.unwrap_or_default(),
        imports.header(),
        tested.name,
        calls.iter().flatten().map(line).join(",\n"),
    );
    (text, calls.iter().map(Option::is_some).collect())
}

fn class(sources: &Sources, method: &Method, package: &str, name: &str) -> Option<Class> {
    let names = method.names(sources);
    let full = qualified(package, name);
    let found = [name, &full].into_iter().filter_map(|it| names.class_named(it));
    found.filter(|it| it.qualified_name() == full).find_map(|it| match it {
        Found::Source(class) => Some(class),
        Found::Library(_) => None,
    })
}

/// The file's own, and those of the project's other modules.
fn source_roots(sources: &Sources, unit: &Unit) -> Vec<PathBuf> {
    let files = sources.project_files(&unit.file.path);
    let others =
        files.iter().filter_map(|it| it.ancestors().find(|it| it.ends_with("src/main/java")));
    let roots = std::iter::once(unit.source_root()).chain(others).unique().map(Path::to_owned);
    roots.chain([unit.source_root().with_file_name("resources")]).collect()
}

/// What `CLASSPATH` names, the jars that the project holds, and what its build has generated.
fn libraries(sources: &Sources, source: &Path) -> Vec<PathBuf> {
    let (named, project) = (std::env::var_os("CLASSPATH"), sources.root(source));
    let folders = source.ancestors().skip(1).take_while(|it| it.starts_with(&project));
    let usual =
        ["lib/*", "libs/*", "target/dependency/*", "target/classes", "build/classes/java/main"];
    let own = folders.flat_map(|folder| usual.map(|it| folder.join(it)));
    let own = own.filter(|it| {
        sources.exists(if it.ends_with("*") { it.parent().unwrap_or(it) } else { it })
    });
    named.iter().flat_map(std::env::split_paths).chain(own).collect()
}

/// Asking takes seconds, so it is for code that does not compile without.
fn maven_libraries(bench: &Bench, source: &Path) -> Option<Vec<PathBuf>> {
    let pom = bench.sources.nearest(source, "pom.xml")?;
    let maven = Job::of(["mvn", "mvn.cmd"]).args(["-B", "dependency:build-classpath", "-f"]);
    let output = bench.scratch.build(&maven.arg(&*pom)).ok()?;
    let line = output.lines().skip_while(|it| !it.ends_with("Dependencies classpath:")).nth(1)?;
    Some(std::env::split_paths(line).collect())
}

fn with_class_path(job: Job, path: &[PathBuf]) -> Result<Job, String> {
    Ok(job.arg("-cp").arg(std::env::join_paths(path).map_err(|error| error.to_string())?))
}
