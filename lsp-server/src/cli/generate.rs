//! `fencepost gen`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser};
use fencepost_analyzer::model::Sequences;
use fencepost_analyzer::{Analyzer, Coverage, Document, Generated, Options};

use super::target::Target;
use super::{Status, cases, print, tell};
use crate::files;

#[derive(clap::Args)]
pub struct Generate {
    #[command(flatten)]
    target: Target,
    /// The techniques to use [default: the suite that fits the subject]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = techniques())]
    technique: Vec<String>,
    /// How many inputs a combinatorial technique combines
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    strength: Option<usize>,
    /// The time that a combinatorial technique may spend on making its suite smaller
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    shrink: Option<Duration>,
    /// How many rounds of a loop a path may have [default: 2]
    #[arg(long, value_name = "N", value_parser = super::coverage::loop_bounds())]
    loop_bound: Option<usize>,
    /// The seed for random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep only the cases that the obligations of these techniques need
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(Coverage::names()))]
    reduce: Vec<String>,
    /// Leave out what the project's tests already cover
    #[arg(long)]
    missing: bool,
    /// For a state machine, leave out what the runs in this file or folder cover
    #[arg(long, value_name = "PATH")]
    recordings: Vec<std::path::PathBuf>,
    /// Run your function to record the expected values that cannot be worked out
    #[arg(long)]
    run: bool,
    /// With --run: let the function change files, start processes and use the network
    #[arg(long, requires = "run")]
    allow_effects: bool,
    /// A table, or a test runner's code [default: code if there is a function, else markdown]
    #[arg(long, value_parser = formats())]
    format: Option<String>,
    /// Add the cases to the project's test file. It implies --missing, unless --technique names
    /// one that is not combinatorial
    #[arg(long)]
    write: bool,
}

impl Generate {
    pub fn run(&self) -> Result<Status> {
        let format = self.format.as_deref();
        if let Some(table) = format.filter(|name| self.write && cases::format(name).is_some()) {
            bail!("--write adds test code to the project, so it cannot go with --format {table}");
        }
        let mut options = Options {
            techniques: self.technique.clone(),
            strength: self.strength,
            shrink: self.shrink,
            loop_bound: self.loop_bound,
            seed: self.seed,
            only_missing: self.missing,
            run: self.run,
            recordings: self
                .recordings
                .iter()
                .map(std::path::absolute)
                .collect::<Result<_, _>>()?,
            allow_effects: self.allow_effects,
        };
        options.only_missing |= self.write && !options.names_other_techniques();
        self.target.open_file(|document, name| {
            let subjects =
                &document.select_for(name, &options).with_context(|| self.target.file())?;
            let generated = generate(document, subjects, &options, &self.reduce)?;
            match self.write {
                true => write(document, &generated, format),
                false => print(&render(document, &generated, format)?),
            }
        })
    }
}

/// Among several subjects, one that gives no cases is noted and does not stop the others.
fn generate(
    document: &Document,
    subjects: &[usize],
    options: &Options,
    kept: &[String],
) -> Result<Vec<Generated>> {
    let (mut generated, mut errors) = (Vec::new(), Vec::new());
    for &subject in subjects {
        match document.generate_all(subject, options) {
            Ok(mut cases) => {
                let is_plain =
                    |it: &&mut Generated| it.suite.as_ref().is_none_or(|it| it.failure.is_none());
                for cases in cases.iter_mut().filter(is_plain).filter(|_| !kept.is_empty()) {
                    document.reduce(subject, cases, kept)?;
                }
                generated.extend(cases);
            }
            Err(error) => errors.push(error.to_string()),
        }
    }
    if generated.is_empty() && !errors.is_empty() {
        errors.dedup();
        bail!(errors.join("\n"));
    }
    for Generated { subject, notes, .. } in &generated {
        notes.iter().for_each(|note| tell(format_args!("note: {subject}: {note}")));
    }
    errors.iter().for_each(|error| tell(format_args!("note: {error}")));
    Ok(generated)
}

fn render(document: &Document, generated: &[Generated], format: Option<&str>) -> Result<String> {
    let is_bound = |it: &Sequences| it.subject.binding.is_some();
    let is_callable =
        |it: &Generated| it.suite.is_some() || it.sequences.as_ref().is_some_and(is_bound);
    let callable = !generated.is_empty() && generated.iter().all(is_callable);
    match format.and_then(cases::format) {
        Some(render) => render(generated),
        None if format.is_some() || callable => Ok(document.test_module(generated, format)?),
        None => cases::markdown(generated),
    }
}

fn write(document: &Document, generated: &[Generated], runner: Option<&str>) -> Result<()> {
    let change = document.insertion(generated, runner)?;
    files::write(&change.edits)?;
    print(&format!("{}\n", change.message))
}

fn techniques() -> PossibleValuesParser {
    let described = |(name, summary)| PossibleValue::new(name).help(summary);
    PossibleValuesParser::new(Analyzer::techniques().into_iter().map(described))
}

fn formats() -> PossibleValuesParser {
    let mut names: Vec<&str> = cases::FORMATS.iter().map(|(name, _)| *name).collect();
    for runner in Analyzer::runners() {
        if !names.contains(&runner) {
            names.push(runner);
        }
    }
    PossibleValuesParser::new(names)
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}
