//! Combinatorial suites: which criteria are asked for, and the rows of a model of choices.

use itertools::Itertools;

use super::{Analyzer, Change, Document, Error, Generated, Options};
use crate::checks::excluded_choice;
use crate::files::relative;
use crate::model::choices::{Criterion, Factor, Model, Picks};
use crate::model::*;
use crate::specs::{PictSyntax, seed_rows};
use crate::study::counted;
use crate::suite::covering::{Refusal, Request, cover, tuples_held};
use crate::techniques::COMBINATIONS;

const NO_ROW: &str = "no row satisfies the constraints";

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.to_string())
    }
}

impl Options {
    /// Whether a technique is named that is not combinatorial.
    pub fn names_other_techniques(&self) -> bool {
        self.techniques.iter().any(|name| criterion(name).is_none())
    }

    /// Those that are named, or else the subject's own. A strength alone asks for one too.
    pub(super) fn criteria(&self, subject: &Subject) -> Vec<Criterion> {
        let stronger = self.strength.map(Criterion::Strength);
        if self.techniques.is_empty() {
            let own = subject.model.as_ref().map(|model| &model.plan).or(subject.plan.as_ref());
            return stronger.or(own.map(|plan| plan.criterion)).into_iter().collect();
        }
        let named = self.techniques.iter().unique().filter_map(|name| criterion(name));
        named.map(|it| stronger.filter(|_| it == Criterion::Strength(2)).unwrap_or(it)).collect()
    }

    pub(super) fn request(&self) -> Request<'static> {
        Request { tested: &[], seed: self.seed, shrink: self.shrink }
    }
}

pub(super) fn criterion(name: &str) -> Option<Criterion> {
    COMBINATIONS.iter().find(|it| it.0 == name).map(|it| it.2)
}

/// A model's choices are its values, so its rows need no solver.
pub(super) fn cases(
    subject: &Subject,
    model: &Model,
    options: &Options,
) -> Result<Generated, Error> {
    let (mut model, mut rows) = (model.clone(), Vec::new());
    for criterion in options.criteria(subject) {
        model.plan.criterion = criterion;
        rows.extend(cover(&model, &Request { tested: &rows.clone(), ..options.request() })?);
    }
    if rows.is_empty() {
        return Err(Error(NO_ROW.into()));
    }
    let typed = model.factors.iter().map(typed).collect_vec();
    let case = |(number, row): (usize, Vec<Option<&str>>)| {
        let value = |(name, typed): (Option<&str>, &Typed)| {
            name.map_or(Value::Null, |name| typed(name).unwrap_or_else(|| Value::text(name)))
        };
        Case {
            name: format!("row {number}"),
            inputs: std::iter::zip(row, &typed).map(value).collect(),
            expected: Expected::todo("a model states no expected result"),
            covers: vec![format!("row {number}")],
        }
    };
    Ok(Generated {
        subject: subject.name.clone(),
        inputs: subject.inputs.iter().map(|input| input.name.clone()).collect(),
        cases: (1..).zip(named(&model, &rows)).map(case).collect(),
        suite: None,
        sequences: None,
        set_ups: Vec::new(),
        notes: broken_seeds(&model, &rows).map(Note::Remark).into_iter().collect(),
    })
}

type Typed = fn(&str) -> Option<Value>;

/// A factor's values are numbers or truths if each of them is printed the same as such.
fn typed(factor: &Factor) -> Typed {
    let kinds: [Typed; 2] =
        [|name| name.parse().ok().map(Value::int), |name| name.parse().ok().map(Value::Bool)];
    let names = || factor.choices.iter().flat_map(|choice| &choice.names);
    let fits =
        |kind: &Typed| names().all(|name| kind(name).is_some_and(|it| it.unquoted() == *name));
    kinds.into_iter().find(fits).unwrap_or(|_| None)
}

/// The rows as text. A choice takes its names in turn, and a result that is left open is `?`.
fn named<'a>(model: &'a Model, rows: &[Picks]) -> Vec<Vec<Option<&'a str>>> {
    let turns =
        |factor: &'a Factor| factor.choices.iter().map(|it| it.names.iter().cycle()).collect();
    let mut turns: Vec<Vec<_>> = model.factors.iter().map(turns).collect();
    let mut name = |(at, pick): (usize, &Option<usize>)| match pick {
        Some(choice) => turns[at][*choice].next().map(String::as_str),
        None => model.factors[at].is_result.then_some("?"),
    };
    rows.iter().map(|row| row.iter().enumerate().map(&mut name).collect()).collect()
}

fn broken_seeds(model: &Model, rows: &[Picks]) -> Option<String> {
    let is_broken = |seed: &&Picks| !rows.iter().any(|row| choices::extends(row, seed));
    let count = model.seeds.iter().filter(is_broken).count();
    (count > 0).then(|| format!("Seed rows that no allowed row can hold whole: {count}"))
}

impl Document<'_> {
    /// The rows of a model or a spec, in a new file beside it.
    pub(super) fn rows_file(&self, subject: usize) -> Result<Change, Error> {
        let made = self.generate(subject, &Options::default())?;
        let line = |cells: &mut dyn Iterator<Item = String>| {
            cells.map(|it| it.replace(['\t', '\r', '\n'], " ")).join("\t") + "\n"
        };
        let rows = made.cases.iter().map(|it| line(&mut it.inputs.iter().map(Value::unquoted)));
        let text = line(&mut made.inputs.iter().map(Name::to_string)) + &rows.collect::<String>();
        let endings = std::iter::once("tsv".into()).chain((2..).map(|it| format!("{it}.tsv")));
        let mut paths = endings.map(|it: String| FilePath::from(self.path.with_extension(it)));
        let is_free = |path: &FilePath| self.sources.read(path).is_none_or(|it| *it == text);
        let path = paths.find(is_free).unwrap_or_else(|| self.path.clone());
        let (rows, name) =
            (counted(made.cases.len(), "row"), relative(&self.sources.root(&path), &path));
        Ok(match self.sources.read(&path) {
            Some(_) => {
                Change { message: format!("{name} already holds the {rows}"), ..Change::default() }
            }
            None => Change {
                edits: vec![FileEdit::create(path, text)],
                message: format!("Wrote {rows} to {name}"),
                ..Change::default()
            },
        })
    }
}

/// PICT's command line.
#[derive(Clone, Debug, Default)]
pub struct PictOptions {
    pub syntax: PictSyntax,
    /// 2 if there is none, and `usize::MAX` for all the parameters.
    pub order: Option<usize>,
    /// The text of a seed file.
    pub seeds: String,
    pub seed: u64,
    pub counts_tuples: bool,
}

#[derive(Default)]
pub struct PictSuite {
    /// The names of the parameters, then the rows. It is empty if the model has an error.
    pub table: Vec<Vec<String>>,
    pub findings: Vec<Finding>,
    pub seed_warnings: Vec<String>,
    /// If asked for, the tuples of positive values that the seed rows hold, and that all rows do.
    pub tuples: Option<(usize, usize)>,
}

impl Analyzer {
    /// Reads a PICT model and makes its rows.
    pub fn pict(path: &FilePath, text: &str, options: &PictOptions) -> Result<PictSuite, Error> {
        let draft = options.syntax.read(text);
        let is_whole = draft.is_whole();
        let mut suite = PictSuite { findings: draft.findings, ..PictSuite::default() };
        if !is_whole {
            return Ok(suite);
        }
        let mut model = draft.model;
        let count = model.factors.iter().filter(|factor| !factor.is_result).count();
        // As in PICT, the default is 1 where one sub-model holds all the parameters.
        let is_one_unit = matches!(&model.plan.groups[..], [only] if only.factors.len() >= count);
        let default = if is_one_unit || count == 1 { 1 } else { 2 };
        let order =
            options.order.map_or(default, |order| if order == usize::MAX { count } else { order });
        if order > count {
            let message =
                format!("The order is {order}, but the model has only {count} to combine");
            let span = model.factors.last().map(|factor| factor.span).unwrap_or_default();
            suite.findings.push(Finding::new(Code::Syntax, span, message));
            return Ok(suite);
        }
        model.plan.criterion = Criterion::Strength(order);
        (model.seeds, suite.seed_warnings) = seed_rows(options.syntax, &model, &options.seeds);
        let rows = cover(&model, &Request { seed: options.seed, ..Request::default() })?;
        let uses_all = |(at, factor): (usize, &Factor)| {
            rows.iter().filter_map(|row| row[at]).unique().count() == factor.choices.len()
        };
        if !model.factors.iter().enumerate().all(uses_all) {
            suite.findings.extend(excluded_choice::check(&model, path));
        }
        if rows.is_empty() {
            let is_explained = suite.findings.iter().any(|it| it.severity == Severity::Error);
            return if is_explained { Ok(suite) } else { Err(Error(NO_ROW.into())) };
        }
        suite.seed_warnings.extend(broken_seeds(&model, &rows));
        if options.counts_tuples {
            suite.tuples = tuples_held(&model, &model.seeds).zip(tuples_held(&model, &rows));
        }
        let line = |row: Vec<Option<&str>>| row.into_iter().flatten().map(String::from).collect();
        suite.table.push(model.factors.iter().map(|factor| factor.name.clone()).collect());
        suite.table.extend(named(&model, &rows).into_iter().map(line));
        Ok(suite)
    }
}
