//! The actions that report on a function and its tests: compare, regression and reduction.

use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::bindings::Pair;
use super::document::Content;
use super::{Action, Analyzer, Change, Document, Error, Offer, Options, USUALLY_KEPT, compare};
use crate::languages::{Site, SourceFile, language_of};
use crate::model::FilePath;
use crate::study::listed;

/// With more functions like it than this, it is one of a family and not one of a few versions.
const MAX_RIVALS: usize = 3;
const LAST_COMMIT: &str = "HEAD";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Inquiry {
    /// With these functions, or without any with its spec.
    Compare(Vec<(PathBuf, String)>),
    Regression,
    ListRedundant,
    InsertFewest,
    InsertFailures,
}

impl Document<'_> {
    pub(super) fn inquiries(&self, subject: usize, pair: &Pair) -> Vec<Offer> {
        let Some(flow) = pair.function().and_then(|it| it.flow.as_ref()) else { return Vec::new() };
        let name = flow.program.short_name();
        let rivals = self.rivals(subject);
        let labels = listed(rivals.iter().map(|(path, name)| self.label(path, name)));
        let comparisons = [
            pair.other.as_ref().map(|_| ("its spec".to_owned(), Inquiry::Compare(Vec::new()))),
            (!rivals.is_empty()).then_some((labels, Inquiry::Compare(rivals))),
            self.is_edited(subject).then(|| ("the last commit".into(), Inquiry::Regression)),
        ];
        let offer = |title: String, inquiry: &Inquiry, run: bool| {
            Offer::new(title, Action::Inquiry { subject, inquiry: inquiry.clone(), run })
        };
        let mut offers = Vec::new();
        for (other, inquiry) in comparisons.iter().flatten() {
            offers.push(offer(format!("Compare {name} with {other}"), inquiry, false));
            let has_rivals = matches!(inquiry, Inquiry::Compare(rivals) if !rivals.is_empty());
            if pair.is_callable() && (flow.escape.is_some() || has_rivals) {
                offers.push(offer(
                    format!("Run {name} and compare it with {other}"),
                    inquiry,
                    true,
                ));
            }
        }
        if pair.is_callable() && !flow.decisions.is_empty() {
            offers.push(offer(
                "Insert the fewest tests that cover every branch".into(),
                &Inquiry::InsertFewest,
                false,
            ));
        }
        if pair.is_callable() && pair.function().is_some_and(|it| self.may_fail(it)) {
            offers.push(offer(
                format!("Insert tests in which a call that {name} depends on fails"),
                &Inquiry::InsertFailures,
                false,
            ));
        }
        if self.calls_of(&flow.program).len() > 1 {
            offers.push(offer(
                format!("List the redundant tests of {name}"),
                &Inquiry::ListRedundant,
                false,
            ));
        }
        offers
    }

    pub(super) fn inquire(
        &self,
        subject: usize,
        inquiry: &Inquiry,
        run: bool,
    ) -> Result<Change, Error> {
        let (options, host) = (Options { run, ..Options::default() }, self.sources.host);
        let name = self.headings().get(subject).map(|it| it.name.to_owned()).unwrap_or_default();
        let analyzer = Analyzer::default();
        let message = match inquiry {
            Inquiry::Compare(rivals) => {
                let documents: Vec<_> = rivals
                    .iter()
                    .map(|it| analyzer.open(host, &it.0.as_path().into(), None))
                    .try_collect()?;
                let mut entrants = vec![(self, subject, name)];
                for (document, (path, name)) in std::iter::zip(&documents, rivals) {
                    entrants.push((
                        document,
                        document.select(Some(name))?[0],
                        self.label(path, name),
                    ));
                }
                compare(&entrants, &options)?.to_string()
            }
            Inquiry::Regression => {
                let then = host.revision(&self.path, LAST_COMMIT).map_err(Error)?;
                let regression =
                    self.regression(subject, &analyzer.open(&*then, &self.path, None)?, &options)?;
                regression.map_or(format!("{name} does what it did at the last commit"), |it| {
                    it.to_string()
                })
            }
            Inquiry::ListRedundant => {
                self.reduction(subject, &USUALLY_KEPT.map(String::from))?.to_string()
            }
            Inquiry::InsertFailures => {
                return self.insertion(&self.failures(subject, options.seed)?, None);
            }
            Inquiry::InsertFewest => {
                let techniques = vec!["branch".to_owned()];
                let mut cases = self.generate(subject, &options)?;
                self.reduce(subject, &mut cases, &techniques)?;
                return self.insertion(&[cases], None);
            }
        };
        Ok(Change { message: message.trim_end().into(), ..Change::default() })
    }

    fn site(&self, subject: usize) -> Option<(&SourceFile, &Site)> {
        let Content::Code(file) = &self.content else { return None };
        Some((file, file.functions().get(subject)?))
    }

    fn is_edited(&self, subject: usize) -> bool {
        let Some((file, site)) = self.site(subject) else { return false };
        let bare = |text: &str| text.replace('\r', "");
        let name = site.name_span.of(&file.text);
        let committed = self.sources.host.committed(&self.path).map(|it| bare(&it));
        committed.is_some_and(|it| {
            crate::languages::has_word(&it, name) && !it.contains(&bare(site.span.of(&file.text)))
        })
    }

    /// Functions with its name in its name and with its parameters, and its namesakes in files of
    /// the same name in other languages.
    fn rivals(&self, subject: usize) -> Vec<(PathBuf, String)> {
        let Some((file, own)) = self.site(subject) else { return Vec::new() };
        let plain = |text: &str| text.to_lowercase().replace('_', "");
        let name = |file: &SourceFile, site: &Site| plain(site.name_span.of(&file.text));
        let parameters = |site: &Site| file.text[site.name_span.end..].split(')').next();
        let is_version = |it: &&Site| {
            let (a, b) = (name(file, it), name(file, own));
            *it != own
                && a != b
                && (a.contains(&b) || b.contains(&a))
                && parameters(it) == parameters(own)
        };
        let beside = file
            .functions()
            .iter()
            .filter(is_version)
            .map(|it| (self.path.to_path_buf(), it.name.clone()));
        let stem = |path: &FilePath| path.file_stem().map(|it| plain(&it.to_string_lossy()));
        let files = self.sources.project_files(&self.path);
        let is_port = |it: &&FilePath| {
            language_of(it).is_some_and(|it| it.name() != file.language.name())
                && stem(it) == stem(&self.path)
        };
        let ports = files.iter().filter(is_port).take(MAX_RIVALS).filter_map(|path| {
            let other = SourceFile::open(&self.sources, path)?;
            let site = other.functions().iter().find(|it| name(&other, it) == name(file, own))?;
            Some((path.to_path_buf(), site.name.clone()))
        });
        Some(beside.chain(ports).collect_vec())
            .filter(|it| it.len() <= MAX_RIVALS)
            .unwrap_or_default()
    }

    fn label(&self, path: &std::path::Path, name: &str) -> String {
        match *path == *self.path {
            true => name.to_owned(),
            false => format!("{}::{name}", path.file_name().unwrap_or_default().display()),
        }
    }
}
