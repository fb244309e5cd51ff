//! Which files are to be checked, and with which settings.

use std::path::Path;
use std::sync::Arc;

use super::Analyzer;
use crate::files::{Host, Sources};
use crate::languages::LANGUAGES;
use crate::model::FilePath;
use crate::settings::{self, Settings};
use crate::specs::FORMATS;

impl Analyzer {
    /// The name of the file that holds settings.
    pub const SETTINGS_FILE: &str = settings::FILE_NAME;

    /// Each reader's name, with the endings that it takes. The usual one comes first.
    pub fn endings() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        let formats = FORMATS.iter().map(|it| (it.name(), it.extensions()));
        formats.chain(LANGUAGES.iter().map(|it| (it.name(), it.extensions())))
    }

    /// Whether a file holds generated or minified code.
    pub fn is_generated(path: &Path, text: &str) -> bool {
        settings::is_generated(path, text)
    }

    /// The settings that hold for a file, with what is wrong in them.
    pub fn settings(&self, host: &dyn Host, path: &FilePath) -> Arc<Settings> {
        Settings::of(&Sources::new(host, &self.cache), path)
    }
}
