//! The manual's page on each finding. The binary carries them, so they need no network.

use std::path::PathBuf;
use std::sync::LazyLock;

use fencepost_analyzer::model::Code;

use crate::files::cache_folder;

macro_rules! pages {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../docs/findings/", $name, ".md")))),*]
    };
}

pub const PAGES: &[(&str, &str)] = pages!(
    "always-true" "dead-end" "gap" "mergeable" "missing-boundary" "overlap" "redundant"
    "spec-mismatch" "syntax" "unreachable" "unreceived" "unsupported"
);

pub fn page(name: &str) -> Option<&'static str> {
    PAGES.iter().find(|(of, _)| *of == name).map(|(_, page)| *page)
}

/// A copy of the page that an editor can open, unless there is nowhere to write one.
pub fn saved_page(code: Code) -> Option<PathBuf> {
    static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let folder = cache_folder()?.join(concat!("findings-", env!("CARGO_PKG_VERSION")));
        std::fs::create_dir_all(&folder).ok()?;
        for (name, page) in PAGES {
            std::fs::write(folder.join(name).with_extension("md"), page).ok()?;
        }
        Some(folder)
    });
    Some(FOLDER.as_ref()?.join(code.name()).with_extension("md"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_has_its_page() {
        for code in Code::ALL {
            assert!(
                page(code.name()).is_some_and(|it| it.starts_with(&format!("# {code}"))),
                "{code}"
            );
        }
    }
}
