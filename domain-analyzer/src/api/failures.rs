//! The suites in which something that a function depends on fails.

use itertools::Itertools;

use super::{Document, Error, Generated, Options};
use crate::logic::plain_value;
use crate::model::*;
use crate::study::Study;
use crate::techniques::faults::{self, FAULTS, Injection};

impl Document<'_> {
    /// As [`Self::select`]. A call may also fail in a function that tests nothing.
    pub fn select_for(&self, name: Option<&str>, options: &Options) -> Result<Vec<usize>, Error> {
        if name.is_some() || options.techniques.iter().all(|it| it != FAULTS.0) {
            return self.select(name);
        }
        let usual = if options.techniques.len() > 1 { self.select(None)? } else { Vec::new() };
        let is_wanted = |at: &usize| {
            let may_fail = |it| self.pair(it).0.function().is_some_and(|it| self.may_fail(it));
            usual.contains(at) || self.study(*at).is_ok_and(may_fail)
        };
        Ok(self.all_subjects().into_iter().filter(is_wanted).collect())
    }

    /// As [`Self::generate`], and if faults are asked for, one more for each failure.
    pub fn generate_all(&self, subject: usize, options: &Options) -> Result<Vec<Generated>, Error> {
        let (faults, others): (Vec<_>, Vec<_>) =
            options.techniques.iter().cloned().partition(|it| it == FAULTS.0);
        let mut all = Vec::new();
        if faults.is_empty() || !others.is_empty() {
            all.push(self.generate(subject, &Options { techniques: others, ..options.clone() })?);
        }
        if !faults.is_empty() {
            all.extend(self.failures(subject, options.seed)?);
        }
        Ok(all)
    }

    pub(super) fn may_fail(&self, study: &Study) -> bool {
        !self.possible_failures(study).is_empty()
    }

    fn possible_failures(&self, study: &Study) -> Vec<Injection> {
        let Some((function, language)) =
            study.program().and_then(|it| Some((it, self.language_of(it)?)))
        else {
            return Vec::new();
        };
        faults::injections(study, function, &|callee, is_handled| {
            language.usual_error(&self.sources, function, callee, is_handled)
        })
    }

    pub(super) fn failures(&self, subject: usize, seed: u64) -> Result<Vec<Generated>, Error> {
        let usual = self.generate(subject, &Options { seed, ..Options::default() })?;
        let (pair, _) = self.pair(self.study(subject)?);
        let Some((study, suite)) = pair.function().zip(usual.suite.as_ref()) else {
            return Ok(vec![Generated { cases: Vec::new(), ..usual }]);
        };
        let (function, params) = (&suite.function, &study.subject.inputs[..study.arity()]);
        let language = self
            .language_of(function)
            .ok_or(Error("the function's language is not known".into()))?;
        let plain =
            params.iter().map(|it| it.default.clone().unwrap_or_else(|| plain_value(&it.ty)));
        let inputs =
            suite.cases.iter().map(|it| it.inputs.clone()).chain([plain.collect()]).collect_vec();
        let mut suites = faults::suites(study, function, self.possible_failures(study), &inputs);
        let generated = |cases, suite, notes| Generated {
            inputs: params.iter().map(|it| it.name.clone()).collect(),
            cases,
            suite: Some(suite),
            set_ups: Vec::new(),
            notes,
            ..usual.clone()
        };
        if suites.is_empty() {
            let note =
                Note::Remark("No input was found that makes it call anything that may fail".into());
            return Ok(vec![generated(
                Vec::new(),
                Suite { cases: Vec::new(), ..suite.clone() },
                vec![note],
            )]);
        }
        for suite in suites.iter_mut().filter(|_| !language.mocks()) {
            *suite = suite.unmocked();
        }
        Ok(suites
            .into_iter()
            .map(|suite| generated(suite.cases.clone(), suite, Vec::new()))
            .collect())
    }

    /// A failure is not seen in a test's arguments, so its cases are known by their names.
    pub(super) fn holds_failure(&self, function: &Program, case: &Case) -> bool {
        let is_test = |it: &&FilePath| {
            self.language_of(function)
                .is_some_and(|language| language.may_hold_tests(it, &function.path))
        };
        let files = self.sources.project_files(&function.path);
        let mut texts = files.iter().filter(is_test).filter_map(|it| self.sources.read(it));
        texts.any(|text| text.contains(&case.name))
    }
}
