//! The constants of the standard library.

use super::super::types::Ty;
use super::expressions::exact;
use super::{Lowering, Typed, int, text};
use crate::model::*;

pub const DURATIONS: [(&str, i64); 6] = [
    ("Hour", 3_600_000_000_000),
    ("Minute", 60_000_000_000),
    ("Second", 1_000_000_000),
    ("Millisecond", 1_000_000),
    ("Microsecond", 1_000),
    ("Nanosecond", 1),
];
const MONTHS: &str =
    "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";
/// Runs of HTTP statuses, each from its first code.
const STATUSES: [(i64, &str); 7] = [
    (100, "Continue SwitchingProtocols"),
    (200, "OK Created Accepted NonAuthoritativeInfo NoContent ResetContent PartialContent"),
    (
        300,
        "MultipleChoices MovedPermanently Found SeeOther NotModified UseProxy _ TemporaryRedirect PermanentRedirect",
    ),
    (
        400,
        "BadRequest Unauthorized PaymentRequired Forbidden NotFound MethodNotAllowed NotAcceptable ProxyAuthRequired RequestTimeout Conflict Gone",
    ),
    (422, "UnprocessableEntity"),
    (429, "TooManyRequests"),
    (500, "InternalServerError NotImplemented BadGateway ServiceUnavailable GatewayTimeout"),
];

impl Lowering<'_> {
    pub(super) fn standard_constant(&self, span: Span, package: &str, name: &str) -> Option<Typed> {
        let place =
            |names: &str, name: &str| Some(names.split(' ').position(|it| it == name)? as i64);
        let whole = |number| Some(int(span, number).of(Ty::UntypedInt));
        let float = |number| {
            Some(Node::constant(span, exact(Num::from_f64_exactly(number)?)).of(Ty::UntypedFloat))
        };
        match (package, name) {
            ("time", _) => {
                let duration =
                    DURATIONS.iter().find(|(unit, _)| *unit == name).map(|it| (it.1, "Duration"));
                let month = place(MONTHS, name).map(|at| (at + 1, "Month"));
                let (number, ty) =
                    duration.or(month).or(place(WEEKDAYS, name).map(|at| (at, "Weekday")))?;
                Some(int(span, number).of(Ty::standard("time", ty)))
            }
            ("net/http", _) if name.starts_with("Method") => {
                Some(text(span, &name["Method".len()..].to_uppercase()).of(Ty::String))
            }
            ("net/http", _) => {
                let status = name.strip_prefix("Status")?;
                whole(STATUSES.iter().find_map(|(first, run)| Some(first + place(run, status)?))?)
            }
            ("unicode", "MaxASCII") => whole(0x7f),
            ("unicode", "MaxLatin1") => whole(0xff),
            ("unicode" | "unicode/utf8", "MaxRune") => whole(0x10_ffff),
            ("unicode/utf8", "RuneSelf") => whole(0x80),
            ("unicode/utf8", "RuneError") => whole(0xfffd),
            ("math", "Pi") => float(std::f64::consts::PI),
            ("math", "MaxFloat64") => float(f64::MAX),
            ("math", _) => {
                let (end, ty) = name.split_at_checked("Max".len())?;
                // `math.MaxInt` differs from machine to machine.
                let Ty::Int(_, width) =
                    Ty::predeclared(&ty.to_lowercase()).filter(|it| !it.is_word())?
                else {
                    return None;
                };
                let limit = if end == "Max" { width.greatest() } else { width.least() };
                Some(Node::constant(span, Value::Int(limit)).of(Ty::UntypedInt))
            }
            _ => None,
        }
    }
}
