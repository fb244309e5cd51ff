//! What a call of the real function came to.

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

    /// What went wrong, if that is likely a fault of the function.
    pub fn fault(&self) -> Option<String> {
        let seconds = PATIENCE.next_line.as_secs();
        match self {
            Self::Fails(error) => Some(format!("it fails with {error}")),
            Self::Lost => Some(format!("it crashes, exits or takes more than {seconds} seconds")),
            _ => None,
        }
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
