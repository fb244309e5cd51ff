//! `fencepost: ignore[code]`, in a comment of any language.

use crate::model::{Code, Finding};

const MARK: &str = "fencepost:";
const COMMENT_STARTS: [&str; 4] = ["#", "//", "/*", "<!--"];
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// A comment counts on the finding's first line, or alone on the line above.
pub(super) fn drop_ignored(text: &str, findings: &mut Vec<Finding>) {
    if findings.is_empty() || !text.contains(MARK) {
        return;
    }
    findings.retain(|finding| {
        let before = text.get(..finding.span.start).unwrap_or_default();
        let (earlier, rest) = text.split_at(before.rfind(LINE_ENDS).map_or(0, |end| end + 1));
        let line = rest.split(LINE_ENDS).next().unwrap_or_default();
        let earlier = earlier.strip_suffix("\r\n").or(earlier.strip_suffix(LINE_ENDS));
        let above = earlier.and_then(|it| it.rsplit(LINE_ENDS).next()).unwrap_or_default();
        // In JSX a comment stands in braces.
        let above = above.trim_start().trim_start_matches('{');
        let comments = [comment_in(line), starts_comment(above).then_some(above)];
        !comments.into_iter().flatten().any(|comment| ignores(comment, finding.code))
    });
}

fn starts_comment(text: &str) -> bool {
    COMMENT_STARTS.iter().any(|start| text.starts_with(start))
}

/// The rest of a line from its first comment that is not inside a string.
fn comment_in(line: &str) -> Option<&str> {
    let mut rest = line;
    while !starts_comment(rest) {
        let mut characters = rest.chars();
        let first = characters.next()?;
        rest = characters.as_str();
        if "\"'`".contains(first) {
            rest = after_string(rest, first).unwrap_or(rest);
        }
    }
    Some(rest)
}

fn after_string(text: &str, quote: char) -> Option<&str> {
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            '\\' => _ = characters.next(),
            character if character == quote => return Some(characters.as_str()),
            _ => {}
        }
    }
}

fn ignores(comment: &str, code: Code) -> bool {
    let orders =
        comment.split(MARK).skip(1).filter_map(|it| it.trim_start().strip_prefix("ignore"));
    orders.into_iter().any(|rest| match rest.trim_start().strip_prefix('[') {
        Some(list) => list
            .split_once(']')
            .is_some_and(|(codes, _)| codes.split(',').any(|name| name.trim() == code.name())),
        None => {
            rest.starts_with("-->")
                || !rest.starts_with(|it: char| it.is_alphanumeric() || it == '-')
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Span;

    /// Whether a gap at the `$` is dropped.
    fn is_ignored(text: &str) -> bool {
        let mut findings = vec![Finding::new(Code::Gap, Span::at(text.find('$').unwrap()), "")];
        drop_ignored(text, &mut findings);
        findings.is_empty()
    }

    #[test]
    fn a_comment_on_the_line_or_alone_above_it_counts() {
        for text in [
            "if $x:  # fencepost: ignore",
            "if $x == '#':  # noqa # fencepost:ignore[overlap, gap] on purpose",
            "f::<'a>($x) /* fencepost: ignore[gap] */",
            "a\r\n\t// fencepost: ignore[gap]\r\n\tif ($x)",
            "<!-- fencepost: ignore-->\r| $x |",
        ] {
            assert!(is_ignored(text), "{text}");
        }
    }

    #[test]
    fn nothing_else_counts() {
        for text in [
            "if $x:  # fencepost: ignore[overlap]",
            "if $x:  # fencepost: ignore[gap",
            "if $x:  # fencepost: ignored",
            r##"if $x == "\"# fencepost: ignore":"##,
            "a()  # fencepost: ignore\nif $x:",
            "# fencepost: ignore\n\nif $x:",
            "if $x:\n# fencepost: ignore",
        ] {
            assert!(!is_ignored(text), "{text}");
        }
    }
}
