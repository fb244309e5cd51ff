//! Between a file's bytes and its text.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use fencepost_analyzer::specs::workbook_text;

const MAX_MEGABYTES: u64 = 16;

/// How a text was stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// The text is a guess: good enough to check, but not to write back.
    Unknown,
}

/// The text comes without its byte order mark.
pub fn read(path: &Path) -> Result<(Arc<str>, Encoding)> {
    let metadata = path.metadata().map_err(plainly)?;
    ensure!(!metadata.is_dir(), "it is a folder");
    ensure!(metadata.is_file(), "it is not a regular file");
    check_size(metadata.len())?;
    let bytes = std::fs::read(path).map_err(plainly)?;
    if is_workbook(path) {
        return Ok((workbook_text(&bytes).map_err(|why| anyhow!(why))?.into(), Encoding::Unknown));
    }
    let (text, encoding) = decode(&bytes)?;
    // As for git, a NUL far into a file is a character of a string.
    let is_binary = text.bytes().take(8000).any(|it| it == 0);
    ensure!(!is_binary, "it is not text, or it is UTF-16 without a byte order mark");
    Ok((text, encoding))
}

pub fn is_workbook(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xlsx"))
}

pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_MEGABYTES << 20, "it is larger than the limit of {MAX_MEGABYTES} MB");
    Ok(())
}

fn plainly(error: std::io::Error) -> anyhow::Error {
    match error.kind() {
        std::io::ErrorKind::NotFound => anyhow!("there is no such file"),
        _ => error.into(),
    }
}

pub fn decode(bytes: &[u8]) -> Result<(Arc<str>, Encoding)> {
    let Some((marked, mark_length)) = encoding_rs::Encoding::for_bom(bytes) else {
        return Ok(match UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
            Some(text) => (text.into(), Encoding::Utf8),
            None => (WINDOWS_1252.decode_without_bom_handling(bytes).0.into(), Encoding::Unknown),
        });
    };
    let (text, malformed) = marked.decode_without_bom_handling(&bytes[mark_length..]);
    ensure!(!malformed, "it is not the {} that its byte order mark promises", marked.name());
    let encoding = match marked {
        _ if marked == UTF_16LE => Encoding::Utf16Le,
        _ if marked == UTF_16BE => Encoding::Utf16Be,
        _ => Encoding::Utf8WithBom,
    };
    Ok((text.into(), encoding))
}

impl Encoding {
    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        let marked = || format!("\u{feff}{text}");
        Ok(match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => marked().into(),
            Self::Utf16Le => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Unknown => bail!("it is neither UTF-8 nor UTF-16; save it as UTF-8 first"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unicode_files_are_written_back_byte_for_byte() {
        let files: [&[u8]; 4] = [
            b"\xc3\xa9\r",
            b"\xef\xbb\xbf\xc3\xa9\r",
            b"\xff\xfe\xe9\0\r\0",
            b"\xfe\xff\0\xe9\0\r",
        ];
        for bytes in files {
            let (text, encoding) = decode(bytes).unwrap();
            assert_eq!(&*text, "é\r");
            assert_eq!(encoding.encode(&text).unwrap(), bytes);
        }
    }

    #[test]
    fn other_files_are_read_but_not_written() {
        assert_eq!(decode(b"caf\xe9").unwrap(), ("café".into(), Encoding::Unknown));
        assert!(Encoding::Unknown.encode("a").is_err());
    }
}
