//! Python's own exceptions.

use crate::model::Fault;

/// Exceptions by the one that they derive from.
const FAMILIES: &[(&str, &str)] = &[
    ("BaseException", "Exception GeneratorExit KeyboardInterrupt SystemExit"),
    (
        "Exception",
        "ArithmeticError AssertionError AttributeError BufferError EOFError ImportError \
         LookupError MemoryError NameError OSError EnvironmentError IOError ReferenceError \
         RuntimeError StopAsyncIteration StopIteration SyntaxError SystemError TypeError \
         ValueError Warning",
    ),
    ("ArithmeticError", "FloatingPointError OverflowError ZeroDivisionError"),
    ("ImportError", "ModuleNotFoundError"),
    ("LookupError", "IndexError KeyError"),
    ("NameError", "UnboundLocalError"),
    (
        "OSError",
        "BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError \
         InterruptedError IsADirectoryError NotADirectoryError PermissionError \
         ProcessLookupError TimeoutError",
    ),
    (
        "ConnectionError",
        "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError",
    ),
    ("RuntimeError", "NotImplementedError RecursionError"),
    ("SyntaxError", "IndentationError"),
    ("ValueError", "UnicodeError"),
    ("UnicodeError", "UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError"),
    ("Warning", "DeprecationWarning FutureWarning RuntimeWarning UserWarning"),
];

pub fn is_built_in(error: &str) -> bool {
    error == "BaseException" || parent(error).is_some()
}

pub fn parent(error: &str) -> Option<&'static str> {
    let family = FAMILIES.iter().find(|(_, members)| members.split(' ').any(|it| it == error));
    family.map(|(parent, _)| *parent)
}

pub fn of_fault(fault: Fault) -> &'static [&'static str] {
    match fault {
        Fault::DivisionByZero => &["ZeroDivisionError", "ArithmeticError", "Exception"],
        Fault::Overflow => &["OverflowError", "ArithmeticError", "Exception"],
        Fault::OutOfRange => &["IndexError", "LookupError", "Exception"],
        Fault::MissingKey => &["KeyError", "LookupError", "Exception"],
        Fault::MissingField => &["AttributeError", "Exception"],
        Fault::BadValue => &["ValueError", "Exception"],
        Fault::WrongType => &["TypeError", "Exception"],
        Fault::Unassigned => &["UnboundLocalError", "NameError", "Exception"],
    }
}
