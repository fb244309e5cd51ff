//! Calls the real function from a test that is added to a mirror of its crate.

mod build;
mod cases;

use itertools::Itertools;

use super::names::{Item, Namespace, Symbol, Unit};
use super::outline::Kind;
use super::records::Modeller;
use super::types::Ty;
use super::{ERR, PANIC, Rust};
use crate::files::Sources;
use crate::languages::running::{Bench, Driver, Effect, Toolchain, Use};
use crate::languages::{SourceFile, Syntax};
use crate::model::{Name, Suite};

const EFFECTS: &[(Effect, &str)] = &[
    (
        Effect::Files,
        "fs::write fs::create_ fs::remove_ fs::rename fs::copy fs::set_ fs::hard_link fs::DirBuilder \
         fs::File::create fs::File::options fs::OpenOptions os::unix::fs::symlink tempfile::",
    ),
    (Effect::Processes, "process::Command libc::fork libc::kill libc::system duct:: xshell::"),
    (
        Effect::Network,
        "net::Tcp net::Udp os::unix::net:: .to_socket_addrs( reqwest:: ureq:: hyper::Client curl::",
    ),
    (Effect::Chance, "rand:: fastrand:: getrandom::"),
    (
        Effect::Clock,
        "time::SystemTime::now chrono::Utc::now chrono::Local::now jiff::Timestamp::now",
    ),
];

impl Toolchain for Rust {
    fn effects(&self) -> &'static [(Effect, &'static str)] {
        EFFECTS
    }

    /// Paths are read from the text, since inside a macro they are not parsed.
    fn uses(&self, sources: &Sources, file: &SourceFile, node: Syntax) -> Vec<Use> {
        let (before, rest) = file.text.split_at(node.span().start);
        let is_name =
            ["identifier", "field_identifier", "crate", "super", "self"].contains(&node.kind());
        let unit = (is_name && !before.ends_with("::")).then(|| Unit::open(sources, &file.path));
        let Some(unit) = unit.flatten() else { return Vec::new() };
        let written = rest.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)).next();
        let path = written.unwrap_or_default().split(':').filter(|it| !it.is_empty());
        let path = path.map(Name::from).collect_vec();
        let method = |name: &str| vec![Use::Method(name.into()), Use::outside(format!(".{name}"))];
        if before.ends_with('.') && !before.ends_with("..") {
            return method(node.text());
        }
        match unit.place_at(node.span()).resolve(sources, &path, Namespace::Values) {
            Symbol::Item(item) if item.kind == Kind::Function => {
                vec![Use::function(&item.unit.file, item.span)]
            }
            Symbol::External(name) => {
                let crates = ["std::", "tokio::", "async_std::"];
                vec![Use::outside(
                    crates.iter().find_map(|it| name.strip_prefix(it)).unwrap_or(&name),
                )]
            }
            _ => path.last().filter(|_| path.len() > 1).map(|it| method(it)).unwrap_or_default(),
        }
    }

    fn build<'a>(&self, bench: &Bench<'a>, suite: &Suite) -> Result<Driver<'a>, String> {
        let sources = bench.sources;
        let unit = Unit::open(sources, &suite.function.path).ok_or("the file cannot be read")?;
        let function = unit.item_at(suite.function.span).ok_or("the function is gone")?;
        let cases::Cases { text, has_call, types } = cases::of(sources, &function, suite);
        let viewer = function.place().module();
        let job = build::test_binary(bench, &viewer, text)?;
        let modeller = Modeller { sources, viewer, uses_constructors: true, is_for_runs: false };
        let named = move |number: &str| -> Option<Item> {
            types.get(number.parse::<usize>().ok()?).cloned()
        };
        Ok(Driver {
            job: job.args([cases::TEST, "--nocapture", "--test-threads=1"]),
            has_call,
            class: Box::new(move |number, _| Some(modeller.ty(&Ty::Named(named(number)?)))),
            error: Box::new(|kind, variant| match (kind, variant) {
                (PANIC, _) => PANIC.into(),
                (_, "") => ERR.into(),
                _ => format!("{ERR}({variant})").into(),
            }),
        })
    }
}
