//! `fencepost pict`, which takes the command line of Microsoft's PICT and prints as it does.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use fencepost_analyzer::{Analyzer, PictOptions, PictSuite};

use super::target::Session;
use super::{Status, print, tell};
use crate::contain_panic;

const OPTIONS: &str = "\
PICT's options, which may also start with `-`:
  /o:N|max  The order of combinations [default: 2]
  /d:C      The separator of values [default: ,]; C may be `space` or `tab`
  /a:C      The separator of aliases [default: |]
  /n:C      The prefix of negative values [default: ~]
  /e:FILE   Rows to start from
  /r[:N]    Randomize, with the seed N
  /c        Tell upper from lower case
  /s        Print statistics in place of the rows";

#[derive(clap::Args)]
#[command(after_help = OPTIONS)]
pub struct Pict {
    /// A PICT model, whatever its ending
    model: PathBuf,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<String>,
}

impl Pict {
    pub fn run(&self) -> Result<Status> {
        let (session, started) = (Session::new(&[])?, Instant::now());
        let read = |path: &Path| {
            let text = session.files.text(&session.absolute(path));
            text.map_err(|reason| anyhow!("cannot read {}: {reason}", path.display()))
        };
        let mut options = PictOptions::default();
        for option in &self.options {
            set(&mut options, option, |path| Ok(read(path)?.to_string()))
                .with_context(|| format!("in the option `{option}`"))?;
        }
        let (path, text) = (session.absolute(&self.model), read(&self.model)?);
        let PictSuite { table, findings, seed_warnings, tuples } =
            contain_panic(|| Analyzer::pict(&path, &text, &options))??;
        if !findings.is_empty() {
            session.explain(&path, findings);
        }
        seed_warnings.iter().for_each(|it| tell(format_args!("warning: seed file: {it}")));
        ensure!(!table.is_empty(), "{} has mistakes", session.name(&path));
        let Some((seeded, all)) = tuples else {
            print(&table.iter().map(|row| row.join("\t") + "\n").collect::<String>())?;
            return Ok(Status::Clean);
        };
        let (tests, seconds) = (table.len() - 1, started.elapsed().as_secs());
        let time = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        print(&format!(
            "Combinations:   {all}\nGenerated tests:{tests}\nGeneration time:{time}\n"
        ))?;
        if !options.seeds.is_empty() {
            print(&format!("In seed rows:   {seeded}\n"))?;
        }
        Ok(Status::Clean)
    }
}

fn set(
    options: &mut PictOptions,
    option: &str,
    read: impl Fn(&Path) -> Result<String>,
) -> Result<()> {
    let option = option.strip_prefix(['/', '-']).context("an option starts with `/` or `-`")?;
    let (name, value) = option.split_once(':').map_or((option, None), |it| (it.0, Some(it.1)));
    match (name.to_ascii_lowercase().as_str(), value) {
        ("o", Some(order)) if order.eq_ignore_ascii_case("max") => options.order = Some(usize::MAX),
        ("o", Some(order)) => {
            let order = order.parse().ok().filter(|order| *order > 0);
            options.order = Some(order.context("the order is a number from 1, or `max`")?);
        }
        ("d", Some(text)) => options.syntax.value_separator = character(text)?,
        ("a", Some(text)) => options.syntax.alias_separator = character(text)?,
        ("n", Some(text)) => options.syntax.negative_prefix = character(text)?,
        ("e", Some(path)) => options.seeds = read(Path::new(path))?,
        ("r", seed) => {
            let any = || Ok((RandomState::new().hash_one(()) % 65_536) as i64);
            let seed = seed.map_or_else(any, str::parse).context("the seed is a whole number")?;
            tell(format_args!("Used seed: {seed}"));
            options.seed = seed as u64;
        }
        ("c", None) => options.syntax.is_case_sensitive = true,
        ("s", None) => options.counts_tuples = true,
        _ => bail!("there is no such option; `fencepost pict --help` lists them"),
    }
    Ok(())
}

fn character(text: &str) -> Result<char> {
    match text.to_ascii_lowercase().as_str() {
        "space" => Ok(' '),
        "tab" => Ok('\t'),
        _ => text.parse().map_err(|_| anyhow!("expected one character, `space` or `tab`")),
    }
}
