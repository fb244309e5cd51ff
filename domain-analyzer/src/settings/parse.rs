//! Reads `fencepost.toml`. A mistake costs the one setting that it is in.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobSet};
use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Settings, TestSettings};
use crate::files::normalize;
use crate::languages::{LANGUAGES, Language};
use crate::model::{Code, FilePath, Finding, Severity, Span};

pub(super) const SEVERITIES: [(&str, Option<Severity>); 5] = [
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("information", Some(Severity::Information)),
    ("hint", Some(Severity::Hint)),
    ("off", None),
];

type Item<'a> = Spanned<DeValue<'a>>;

struct Parser<'a> {
    folder: &'a Path,
    errors: Vec<Finding>,
}

pub(super) fn parse(path: &FilePath, text: Option<&str>) -> Settings {
    let mut settings = Settings { path: Some(path.clone()), ..Settings::default() };
    let mut parser = Parser { folder: path.parent().unwrap_or(path), errors: Vec::new() };
    match text.map(DeTable::parse) {
        Some(Ok(table)) => {
            let table = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
            parser.settings(&table, &mut settings);
        }
        Some(Err(error)) => parser.error(error.span().unwrap_or_default(), error.message()),
        None => parser.error(0..0, "This file cannot be read as text"),
    }
    parser.errors.sort_by_key(|error| error.span);
    Settings { errors: parser.errors, ..settings }
}

impl Parser<'_> {
    fn settings(&mut self, table: &Item, settings: &mut Settings) {
        let keys = ["include", "exclude", "severity", "tests"].map(|key| (key, key));
        for (key, item) in self.entries(table, "setting", &keys) {
            match key {
                "include" => settings.include = self.globs(item),
                "exclude" => settings.exclude = self.globs(item),
                "severity" => {
                    let codes = Code::ALL.map(|code| (code.name(), code));
                    for (code, item) in self.entries(item, "code", &codes) {
                        let severity = self.choice(item, "severity", &SEVERITIES);
                        settings.severities.extend(severity.map(|severity| (code, severity)));
                    }
                }
                _ => {
                    let languages = LANGUAGES
                        .iter()
                        .flat_map(|it| it.names().into_iter().map(|name| (name, (name, *it))));
                    for ((name, language), item) in
                        self.entries(item, "language", &languages.collect_vec())
                    {
                        settings.tests.insert(name.into(), self.tests(language, item));
                    }
                }
            }
        }
    }

    fn tests(&mut self, language: &dyn Language, table: &Item) -> TestSettings {
        let mut tests = TestSettings::default();
        let runners = language.runners().iter().map(|name| (*name, *name)).collect_vec();
        for (key, item) in self.entries(table, "setting", &["runner", "folder"].map(|it| (it, it)))
        {
            match key {
                "runner" => tests.runner = self.choice(item, "runner", &runners).map(Into::into),
                _ => tests.folder = self.folder(item),
            }
        }
        tests
    }

    /// A cloned project's settings must not direct a write to anywhere else on the disk.
    fn folder(&mut self, item: &Item) -> Option<PathBuf> {
        let folder = normalize(&self.folder.join(self.text(item)?));
        let inside = folder.starts_with(self.folder).then(|| folder.to_path_buf());
        self.expect(inside, item, "a folder inside the project, which this file's folder is")
    }

    fn globs(&mut self, item: &Item) -> Option<GlobSet> {
        let list = self.expect(item.get_ref().as_array(), item, r#"a list, such as ["src"]"#)?;
        let globs = list.iter().filter_map(|item| self.glob(item)).collect_vec();
        GlobSet::new(globs).map_err(|error| self.error(item.span(), error.to_string())).ok()
    }

    /// As in a .gitignore, a pattern without a slash inside it matches at any depth.
    fn glob(&mut self, item: &Item) -> Option<Glob> {
        let pattern = match self.text(item)?.trim_end_matches('/') {
            "." => "**".to_owned(),
            name if !name.contains('/') => format!("**/{name}"),
            path => path.trim_start_matches("./").trim_start_matches('/').to_owned(),
        };
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
        glob.map_err(|it| self.error(item.span(), format!("Not a glob: {}", it.kind()))).ok()
    }

    /// The entries of a table whose keys are known, each with what its key stands for.
    fn entries<'i, T: Copy>(
        &mut self,
        item: &'i Item<'i>,
        kind: &str,
        known: &[(&str, T)],
    ) -> Vec<(T, &'i Item<'i>)> {
        let table = self.expect(item.get_ref().as_table(), item, &format!("a table by {kind}"));
        let entries = table.into_iter().flatten();
        let entries = entries.filter_map(|(key, item)| {
            Some((self.look_up(key.get_ref(), key.span().into(), kind, known)?, item))
        });
        entries.collect()
    }

    fn choice<T: Copy>(&mut self, item: &Item, kind: &str, known: &[(&str, T)]) -> Option<T> {
        let choices = format!("one of {}", known.iter().map(|it| format!("{:?}", it.0)).join(", "));
        let word = self.expect(item.get_ref().as_str(), item, &choices)?;
        self.look_up(word, item.span().into(), kind, known)
    }

    fn look_up<T: Copy>(
        &mut self,
        word: &str,
        span: Span,
        kind: &str,
        known: &[(&str, T)],
    ) -> Option<T> {
        let found = known.iter().find(|(name, _)| *name == word).map(|(_, meaning)| *meaning);
        if found.is_none() {
            let names = || known.iter().map(|(name, _)| *name);
            let likeness = |name: &str| strsim::jaro_winkler(name, &word.to_lowercase());
            let advice = match names().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
                Some(name) if likeness(name) > 0.8 => format!("Did you mean `{name}`?"),
                _ => format!("Choose from {}", names().map(|it| format!("`{it}`")).join(", ")),
            };
            self.error(span, format!("There is no {kind} `{word}`. {advice}"));
        }
        found
    }

    fn text<'i>(&mut self, item: &'i Item) -> Option<&'i str> {
        self.expect(item.get_ref().as_str(), item, "text in quotes")
    }

    fn expect<T>(&mut self, found: Option<T>, item: &Item, wanted: &str) -> Option<T> {
        if found.is_none() {
            self.error(item.span(), format!("Expected {wanted}"));
        }
        found
    }

    fn error(&mut self, span: impl Into<Span>, message: impl Into<String>) {
        self.errors.push(Finding::new(Code::Syntax, span.into(), message));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[track_caller]
    fn check(text: &str, place: &str, message_part: &str) {
        let errors = parse(&Fixture::path("fencepost.toml"), Some(text)).errors;
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert_eq!(error.span.of(text), place);
        assert!(error.message.contains(message_part), "{}", error.message);
    }

    #[test]
    fn a_mistake_gets_its_place_and_advice() {
        check("exlude = []", "exlude", "Did you mean `exclude`?");
        check("command = 'x'", "command", "Choose from `include`, `exclude`, `severity`, `tests`");
        check("[severity]\nmissing_boundary = 'off'", "missing_boundary", "`missing-boundary`?");
        check("severity.gap = 'warn'", "'warn'", "Did you mean `warning`?");
        check("severity.gap = false", "false", r#""hint", "off""#);
        check("severity = 'off'", "'off'", "a table by code");
        check("include = 'src'", "'src'", "a list");
        check("include = ['src', 'a[']", "'a['", "Not a glob");
        check("include = []\ninclude = []", "include", "duplicate");
    }
}
