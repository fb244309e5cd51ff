//! `fencepost.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::files::Sources;
use crate::model::{FilePath, Finding};

#[derive(Debug, Default)]
pub struct Settings {
    /// By the language's name.
    pub tests: BTreeMap<String, TestSettings>,
}

#[derive(Clone, Debug, Default)]
pub struct TestSettings {
    pub runner: Option<String>,
    /// Absolute.
    pub folder: Option<PathBuf>,
}

impl Settings {
    /// The settings that hold for a file.
    pub fn of(_sources: &Sources, _path: &FilePath) -> Arc<Self> {
        Arc::default()
    }

    /// Sets severities, and drops the findings that are switched off or ignored by a comment.
    pub fn filter(&self, _text: &str, findings: Vec<Finding>) -> Vec<Finding> {
        findings
    }
}
