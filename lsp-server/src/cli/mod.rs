//! The command line.

mod cases;
mod check;
mod compare;
mod coverage;
mod generate;
mod output;
mod page;
mod pict;
mod progress;
mod recordings;
mod reduce;
mod regress;
mod report;
mod survey;
mod tables;
mod target;

use std::fmt::Display;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Parser};

use self::output::{print, print_to, tell};
use crate::manual;

/// Finds the overlaps, gaps and untested edges in specs and source code, and writes the tests.
#[derive(Parser)]
#[command(name = "fencepost", version, arg_required_else_help = true)]
#[command(
    after_help = "Exit status: 0 clean, 1 `check` found a warning, an error or too few tested edges, \
                        or `compare` or `regress` found a difference, \
                        2 wrong usage or an input that cannot be read."
)]
pub enum Command {
    /// Run the language server on standard input and output
    Lsp {
        /// Some clients pass this. It changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Report overlaps, gaps, dead branches and untested edges
    Check(check::Check),
    /// Print the partitions, edges and decision table of a spec or function
    Show(target::Target),
    /// Print test cases, or add them to the project's tests
    Gen(generate::Generate),
    /// Compare recorded runs with a state machine: what they cover, and where they leave it
    Replay(recordings::Compare),
    /// Print a state machine that allows some recorded runs
    Draft(recordings::Draft),
    /// Print the decision table of a spec, a sheet or a function in another format
    Export(tables::Export),
    /// Print what a table or a DMN decision gives for some inputs, in JSON
    Eval(tables::Eval),
    /// Give functions and specs the same inputs, and show the simplest on which they differ
    Compare(compare::Compare),
    /// Show the inputs whose results have changed since a git revision, and the tests that reach the change
    Regress(regress::Regress),
    /// List the tests that add nothing to the others. No test is deleted
    Reduce(reduce::Reduce),
    /// Print how much of each coverage criterion your own tests meet
    Coverage(coverage::Measure),
    /// Write a page of findings, pictures, tested edges and cases, in HTML
    Report(page::Page),
    /// Print the rows of a PICT model, given PICT's own options
    Pict(pict::Pict),
    /// Print what a finding means
    Explain {
        #[arg(value_parser = PossibleValuesParser::new(manual::PAGES.iter().map(|it| it.0)))]
        code: String,
    },
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// The exit status.
#[derive(Clone, Copy)]
pub enum Status {
    Clean = 0,
    Unclean = 1,
    Failed = 2,
}

impl Command {
    pub fn run(self) -> Status {
        let outcome = match self {
            Self::Lsp { .. } => serve(),
            Self::Check(check) => check.run(),
            Self::Show(target) => show(&target),
            Self::Gen(generate) => generate.run(),
            Self::Replay(compare) => compare.run(),
            Self::Draft(draft) => draft.run(),
            Self::Export(export) => export.run(),
            Self::Eval(eval) => eval.run(),
            Self::Compare(compare) => compare.run(),
            Self::Regress(regress) => regress.run(),
            Self::Reduce(reduce) => reduce.run(),
            Self::Coverage(measure) => measure.run(),
            Self::Report(page) => page.run(),
            Self::Pict(pict) => pict.run(),
            Self::Explain { code } => {
                print(manual::page(&code).unwrap_or_default()).map(|()| Status::Clean)
            }
            Self::Completions { shell } => completions(shell),
        };
        progress::clear();
        outcome.unwrap_or_else(|error| fail(format_args!("{error:#}")))
    }
}

/// The protocol asks for status 1 where the client leaves without `shutdown`.
fn serve() -> Result<Status> {
    Ok(if crate::lsp::serve()? { Status::Clean } else { Status::Unclean })
}

fn show(target: &target::Target) -> Result<Status> {
    target.open(|document, subjects| {
        if subjects.is_empty() {
            tell("Nothing to show: no spec, and no function that has conditions and no syntax error.");
        }
        let text = |&subject| format!("{}\n", document.preview(subject).to_text().trim_end());
        print(&subjects.iter().map(text).collect::<Vec<_>>().join("\n"))
    })
}

fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "fencepost", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(Status::Clean)
}

pub fn fail(reason: impl Display) -> Status {
    tell(format_args!("error: {reason}"));
    Status::Failed
}
