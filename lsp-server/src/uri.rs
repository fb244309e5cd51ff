//! Between paths and URIs. Editors escape them differently, so only paths are ever compared.

use std::path::{MAIN_SEPARATOR, Path};

use fencepost_analyzer::files::normalize;
use fencepost_analyzer::model::FilePath;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// A `file:` URI, or for a relative path a relative reference.
pub fn from_path(path: &Path) -> String {
    let slashed = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let start = match path.is_absolute() {
        false => "",
        true if slashed.starts_with("//") => "file:",
        true if slashed.starts_with('/') => "file://",
        true => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&slashed, RESERVED))
}

/// The path of a `file:` URI.
pub fn to_path(uri: &str) -> Option<FilePath> {
    let path = spelled_path(uri, cfg!(windows))?;
    Path::new(&path).is_absolute().then(|| normalize(Path::new(&path)))
}

fn spelled_path(uri: &str, on_windows: bool) -> Option<String> {
    let (_, rest) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let decoded = percent_decode_str(rest).decode_utf8().ok()?;
    let (host, path) = match decoded.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*decoded),
    };
    if !host.is_empty() && !host.eq_ignore_ascii_case("localhost") {
        // Elsewhere no path leads to another computer's file.
        return on_windows.then(|| decoded.to_string());
    }
    let has_drive = on_windows && path.get(2..3) == Some(":");
    Some(path.strip_prefix('/').filter(|_| has_drive).unwrap_or(path).into())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_editors_spelling_gives_the_same_path() {
        let path = Path::new("/a+b [é]");
        assert_eq!(from_path(path), "file:///a%2Bb%20%5B%C3%A9%5D");
        for uri in [&from_path(path), "file:///a+b%20%5b%c3%a9%5d", "file:/x/../a+b%20[%C3%A9]"] {
            assert_eq!(to_path(uri).as_deref(), Some(path));
        }
        assert_eq!(to_path("untitled:/a"), None);
        assert_eq!(to_path("file://server/share/a"), None);
    }

    #[test]
    fn windows_has_drives_and_shares() {
        for uri in ["file:///c%3A/a", "file:///c:/a", "file:/c:/a", "file://LOCALHOST/c:/a"] {
            assert_eq!(spelled_path(uri, true).unwrap(), "c:/a");
        }
        assert_eq!(spelled_path("file://server/share/a", true).unwrap(), "//server/share/a");
    }
}
