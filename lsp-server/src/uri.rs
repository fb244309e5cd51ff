//! Between paths and URIs. Editors escape them differently, so only paths are ever compared.

use std::path::{MAIN_SEPARATOR, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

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
