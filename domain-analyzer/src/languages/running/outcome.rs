//! What a call of the real function came to.

use std::fmt;

use super::values::is_whole;
use super::{PATIENCE, alike};
use crate::model::{Expected, Name, Origin, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Returns(Value),
    /// On purpose.
    Raises(Name),
    /// With an error that nobody meant to raise.
    Fails(String),
    /// It hung, or ended the process.
    Lost,
    /// It was not the same each time.
    Unsteady,
    /// It returned something of this kind, which no test can write.
    Unwritable(String),
    /// It has side effects. This says which.
    Withheld(String),
    /// An input cannot be written.
    Uncallable,
}

impl Outcome {
    /// Whether a second run bears this one out.
    pub(super) fn recurs_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Returns(first), Self::Returns(second)) => alike(first, second),
            // The message may hold an address.
            (Self::Fails(_), Self::Fails(_)) => true,
            _ => self == other,
        }
    }

    /// Whether all of it is known.
    pub fn is_comparable(&self) -> bool {
        match self {
            Self::Returns(value) => is_whole(value),
            _ => matches!(self, Self::Raises(_) | Self::Fails(_) | Self::Lost),
        }
    }

    /// What went wrong, if that is likely a fault of the function.
    pub fn fault(&self) -> Option<String> {
        matches!(self, Self::Fails(_) | Self::Lost).then(|| format!("it {self}"))
    }

    pub fn expected(&self) -> Expected {
        Expected::todo(match self {
            Self::Returns(value) => return Expected::Returns(value.clone(), Origin::Run),
            Self::Raises(error) => return Expected::Raises(error.clone(), Origin::Run),
            Self::Fails(_) | Self::Lost => {
                format!("likely a fault: {}", self.fault().unwrap_or_default())
            }
            Self::Unsteady => "the result differs from run to run; say what must hold of it".into(),
            Self::Unwritable(kind) => {
                format!("no test can write its result ({kind}); say what must hold of it")
            }
            Self::Withheld(reason) => format!("{reason}; supply the expected value"),
            Self::Uncallable => "supply the missing arguments, and the expected result".into(),
        })
    }
}

/// What the function does: "returns 5".
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Returns(value) => write!(f, "returns {value}"),
            Self::Raises(error) if error.is_empty() => write!(f, "raises an error"),
            Self::Raises(error) => write!(f, "raises {error}"),
            Self::Fails(error) => write!(f, "fails with {error}"),
            Self::Lost => write!(
                f,
                "crashes, exits or takes more than {} seconds",
                PATIENCE.next_line.as_secs()
            ),
            _ => write!(f, "has no known result"),
        }
    }
}
