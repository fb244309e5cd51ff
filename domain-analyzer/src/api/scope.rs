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

    /// The endings that some reader takes.
    pub fn endings() -> impl Iterator<Item = &'static str> {
        let formats = FORMATS.iter().flat_map(|it| it.extensions());
        formats.chain(LANGUAGES.iter().flat_map(|it| it.extensions())).copied()
    }

    /// The reader and the usual ending for what an editor calls a language.
    pub fn reader_for(language_id: &str) -> Option<(&'static str, &'static str)> {
        let format = FORMATS.iter().find(|it| it.name() == language_id);
        format.and_then(|it| Some((it.name(), *it.extensions().first()?))).or_else(|| {
            LANGUAGES.iter().find_map(|language| {
                let mut ids = language.language_ids().into_iter();
                Some((language.name(), ids.find(|(id, _)| *id == language_id)?.1))
            })
        })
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
