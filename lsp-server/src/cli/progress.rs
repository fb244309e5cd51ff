//! A line on a terminal's standard error that says what longer work is doing.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub fn show(step: &str) {
    let start = || {
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}");
        let line = ProgressBar::new_spinner()
            .with_style(style.unwrap_or(ProgressStyle::default_spinner()));
        line.enable_steady_tick(Duration::from_millis(100));
        line
    };
    let mut line = LINE.lock().unwrap_or_else(PoisonError::into_inner);
    line.get_or_insert_with(start).set_message(step.to_owned());
}

/// Makes way for output.
pub fn clear() {
    if let Some(line) = LINE.lock().unwrap_or_else(PoisonError::into_inner).take() {
        line.finish_and_clear();
    }
}
