//! What commands print: results on standard output, and notes on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use serde_json::Value as Json;

use super::progress;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    pub fn print(self, text: String, json: Json) -> Result<()> {
        print(&match self {
            Self::Text => text,
            Self::Json => format!("{json:#}\n"),
        })
    }
}

pub fn print(text: &str) -> Result<()> {
    print_to(io::stdout(), text)
}

/// A reader that has seen enough, as `head` has, is no error.
pub fn print_to(mut output: impl Write, text: &str) -> Result<()> {
    progress::clear();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(()),
    }
}

/// A line on standard error. Unlike `eprintln!` it survives a closed pipe.
pub fn tell(message: impl Display) {
    progress::clear();
    _ = writeln!(io::stderr(), "{message}");
}
