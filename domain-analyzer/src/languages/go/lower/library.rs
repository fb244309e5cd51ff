//! What is known of the standard library.

use super::super::outline::listed;
use super::super::types::{INT, INT64, Ty, UINT64};
use super::super::{ERROR, natives};
use super::expressions::exact;
use super::globals::is_error_name;
use super::runs_library::WRAPPED;
use super::statements::statements_of;
use super::{Lowering, Typed, after, int, length, native, nodes, null, text};
use crate::languages::Syntax;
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
/// Packages whose functions change none of their arguments, but for `Append...` and `Encode...`.
const PURE_PACKAGES: [&str; 7] =
    ["strings", "strconv", "math", "math/bits", "unicode", "unicode/utf8", "path"];

impl<'a> Lowering<'a> {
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

    pub(super) fn standard_call(
        &mut self,
        call: Syntax<'a>,
        name: &str,
        out: &mut Vec<Stmt>,
    ) -> Option<Vec<Typed>> {
        let Some((package, function)) = name.rsplit_once('.') else {
            return Some(vec![self.builtin(call, name)?]);
        };
        // The library's own tests call it as their subject.
        if self.names.as_import().is_some_and(|own| *own.path == *package) {
            return None;
        }
        if self.is_for_runs
            && let Some(values) = self.standard_call_for_runs(call, name, out)
        {
            return Some(values);
        }
        if let Some(values) = self.parse(call, name, out) {
            return Some(values.into());
        }
        if name == "strings.Cut" {
            return self.cut(call, out);
        }
        let span = call.span();
        if let Some((op, signature)) = operation(name) {
            let (params, result) = natives::signature(signature);
            return Some(vec![
                Node::apply(span, op, nodes(self.arguments(call, &params))).of(result),
            ]);
        }
        let is_logging = matches!(package, "log" | "fmt") && function.starts_with("Print")
            || package == "log/slog" && ["Debug", "Info", "Warn", "Error"].contains(&function);
        let is_pure = PURE_PACKAGES.contains(&package)
            && !function.ends_with("Func")
            && !["Append", "Encode", "Map"].iter().any(|it| function.starts_with(it));
        Some(vec![match name {
            "errors.New"
            | "fmt.Errorf"
            | "github.com/pkg/errors.New"
            | "github.com/pkg/errors.Errorf" => self.new_error(call),
            "fmt.Sprintf" => self.format(call),
            "math.NaN" => Node::constant(span, Value::Float(f64::NAN)).of(Ty::Float64),
            "regexp.MustCompile" => {
                let source = self.arguments(call, &[]).pop()?.node;
                source.of(Ty::Pointer(Ty::standard("regexp", "Regexp").into()))
            }
            "slices.Contains" => {
                let [list, item] =
                    <[_; 2]>::try_from(self.expressions(&listed(call, "arguments"))).ok()?;
                let Ty::Slice(ty) = self.plain(&list.ty) else { return None };
                self.plain(&ty).is_scalar().then_some(())?;
                Node::apply(span, Op::Contains, vec![list.node, self.coerce(item, &ty)])
                    .of(Ty::Bool)
            }
            "slices.IndexFunc" | "slices.ContainsFunc" => {
                self.search(call, function == "IndexFunc")?
            }
            _ if is_logging || is_pure => {
                let parts = nodes(self.arguments(call, &[]));
                self.unknown(
                    span,
                    Ty::Unknown,
                    parts,
                    if is_pure { Effect::MayFail } else { Effect::None },
                )
            }
            _ => return None,
        }])
    }

    /// A number that is parsed from a string, and the error.
    fn parse(&mut self, call: Syntax<'a>, name: &str, out: &mut Vec<Stmt>) -> Option<[Typed; 2]> {
        let (span, written) = (call.span(), listed(call, "arguments"));
        let (first, options) = written.split_first().filter(|_| name.starts_with("strconv."))?;
        let options: Vec<u32> =
            options.iter().map(|it| it.text().parse().ok()).collect::<Option<_>>()?;
        let sized =
            |bits: u32, signed| Some(Width { bits: if bits == 0 { 64 } else { bits }, signed });
        let (ty, width) = match (name, options.as_slice()) {
            ("strconv.Atoi", []) => (INT, sized(64, true)),
            ("strconv.ParseInt", &[10, bits @ ..=64]) => (INT64, sized(bits, true)),
            ("strconv.ParseUint", &[10, bits @ ..=64]) => (UINT64, sized(bits, false)),
            ("strconv.ParseFloat", [64]) => (Ty::Float64, None),
            _ => return None,
        };
        let digits = self.expression(*first).node;
        let digits = self.scopes.repeatable(digits, out);
        let numeral = if width.is_some() { Numeral::Int } else { Numeral::Float };
        let apply = |op, operand: &Node| Node::apply(span, op, vec![operand.clone()]);
        let (mut parses, mut number) =
            (apply(Op::Parses(numeral), &digits), apply(Op::Parse(numeral), &digits));
        if ty == UINT64 {
            let is_negative = Node::apply(span, Op::StartsWith, vec![digits, text(span, "-")]);
            parses = Node::all(span, vec![parses, is_negative.negated()]);
        }
        // The error for a number out of range is not modelled: the interpreter stops there.
        if let Some(width) = width {
            number = apply(Op::Fit(width), &number);
        }
        let parses = self.scopes.keep(parses, out);
        let choose =
            |parsed, failed| Node::apply(span, Op::If, vec![parses.clone(), parsed, failed]);
        // It wraps `strconv.ErrSyntax`.
        let error = format!("{ERROR}{}", if self.is_for_runs { WRAPPED } else { "" });
        Some([
            choose(number, self.zero(span, &ty)).of(ty),
            choose(null(span), text(span, &error)).of(Ty::Error),
        ])
    }

    /// What stands before and after a separator, and whether there is one.
    fn cut(&mut self, call: Syntax<'a>, out: &mut Vec<Stmt>) -> Option<Vec<Typed>> {
        let (span, arguments) = (call.span(), nodes(self.arguments(call, &[])));
        let operands: Vec<Node> =
            arguments.into_iter().map(|it| self.scopes.keep(it, out)).collect();
        let part = |op| Node::apply(span, op, operands.clone());
        let [before, after] =
            [&natives::BEFORE, &natives::AFTER].map(|it| part(Op::Native(it)).of(Ty::String));
        Some(vec![before, after, part(Op::Contains).of(Ty::Bool)])
    }

    /// It has the name of the named error that it wraps.
    fn new_error(&mut self, call: Syntax<'a>) -> Typed {
        let (span, parts) = (call.span(), self.arguments(call, &[]));
        let format = parts.first().and_then(|it| it.node.value()?.as_text()).unwrap_or_default();
        let verbs = format.replace("%%", "");
        let is_in_order = !verbs.contains("%[") && !verbs.contains('*');
        let wrapped = match verbs.split("%w").collect::<Vec<_>>()[..] {
            [before, _] if is_in_order => parts.get(1 + before.matches('%').count()),
            _ => None,
        };
        let wrapped =
            wrapped.filter(|it| it.ty == Ty::Error).and_then(|it| it.node.value()?.as_text());
        let name =
            wrapped.filter(|it| it.rsplit('.').next().is_some_and(is_error_name)).unwrap_or(ERROR);
        let may_wrap =
            self.is_for_runs && parts.len() > 1 && (format.contains("%w") || format.is_empty());
        let name = text(
            span,
            &format!("{}{}", name.trim_end_matches(WRAPPED), if may_wrap { WRAPPED } else { "" }),
        );
        after(span, nodes(parts), name).of(Ty::Error)
    }

    /// `fmt.Sprintf` of plain strings and integers. A named type may print itself otherwise.
    fn format(&mut self, call: Syntax<'a>) -> Typed {
        let (span, arguments) = (call.span(), self.arguments(call, &[]));
        let joined = || {
            let (format, values) = arguments.split_first()?;
            let mut pieces = format.node.value()?.as_text()?.split('%');
            let mut joined = text(span, pieces.next()?);
            (pieces.clone().count() == values.len()).then_some(())?;
            for (piece, value) in std::iter::zip(pieces, values) {
                let (verb, rest) = piece.split_at_checked(1)?;
                matches!((verb, &value.ty), ("s" | "v", Ty::String) | ("d" | "v", Ty::Int(..)))
                    .then_some(())?;
                for part in
                    [Node::apply(span, Op::ToText, vec![value.node.clone()]), text(span, rest)]
                {
                    joined = Node::apply(span, Op::Add, vec![joined, part]);
                }
            }
            Some(joined.of(Ty::String))
        };
        joined().unwrap_or_else(|| self.unknown(span, Ty::String, nodes(arguments), Effect::None))
    }

    /// `slices.IndexFunc(table, func(row Row) bool { return ... })` is a loop over the table.
    fn search(&mut self, call: Syntax<'a>, gives_index: bool) -> Option<Typed> {
        let (span, mut setup) = (call.span(), Vec::new());
        let [table, literal] = <[_; 2]>::try_from(listed(call, "arguments")).ok()?;
        let [only] = <[_; 1]>::try_from(statements_of(literal.field("body")?)).ok()?;
        let test = only
            .children()
            .pop()
            .filter(|_| only.kind() == "return_statement")?
            .children()
            .pop()?;
        let row = self.names.parameters(literal, "parameters", &self.local_types).pop()?;
        let (name, items, rows) = (row.name?.text(), self.expression(table).node, self.rows(table));
        let (item, test) = self.in_block(|it| (it.declare(name, row.ty), it.expression(test).node));
        let ((index, step), label) =
            (self.counter(span, gives_index, &mut setup), self.new_label());
        let truth = |truth| Node::constant(span, Value::Bool(truth));
        let (ty, found, missing) = if gives_index {
            (INT, index, int(span, -1))
        } else {
            (Ty::Bool, truth(true), truth(false))
        };
        let result = self.scopes.temporary(self.names.model(&ty));
        let body = vec![Stmt::assign(span, result, found), Stmt::new(span, StmtKind::Break(label))];
        let choice =
            StmtKind::If { arms: vec![Arm { test, body, implicit: false }], otherwise: None };
        let body = std::iter::once(Stmt::new(span, choice)).chain(step).collect();
        setup.push(Stmt::assign(span, result, missing));
        setup.push(Stmt::new(span, StmtKind::Each { label, item, items, rows, body }));
        Some(Node::block(span, setup, Node::local(span, result)).of(ty))
    }

    pub(super) fn standard_method(
        &mut self,
        call: Syntax<'a>,
        written: Syntax<'a>,
        receiver: &Typed,
        name: &str,
    ) -> Option<Typed> {
        let (span, Typed { node, ty }) = (call.span(), receiver.clone());
        let Ty::Foreign(package, owner) = ty.pointee() else { return None };
        let nothing =
            |effect| Some(Node::unknown(span, Type::Any, Vec::new(), effect).of(Ty::Unknown));
        match (&*package.path, &**owner, name) {
            ("time", "Duration", _) if ty == *ty.pointee() => {
                let (_, unit) =
                    DURATIONS.iter().find(|(unit, _)| name.strip_suffix('s') == Some(unit))?;
                Some(match name {
                    "Hours" | "Minutes" | "Seconds" => {
                        let operands = [node, int(span, *unit)]
                            .map(|it| Node::apply(span, Op::ToFloat, vec![it]));
                        Node::apply(span, Op::FloatDiv, operands.into()).of(Ty::Float64)
                    }
                    _ => Node::apply(
                        span,
                        Op::Quotient(Rounding::TowardZero),
                        vec![node, int(span, *unit)],
                    )
                    .of(INT64),
                })
            }
            ("regexp", "Regexp", "MatchString") => {
                let pattern = pattern(node.value()?.as_text()?)?;
                Some(
                    Node::apply(span, Op::Matches(pattern), nodes(self.arguments(call, &[])))
                        .of(Ty::Bool),
                )
            }
            ("sync", "Mutex" | "RWMutex", "Unlock" | "RUnlock") => nothing(Effect::None),
            // Nothing has been read yet that another goroutine could change while this one waits.
            ("sync", "Mutex" | "RWMutex", "Lock" | "RLock")
                if ty == *ty.pointee() && (self.is_for_runs || self.opening == Some(span)) =>
            {
                nothing(Effect::None)
            }
            ("strings", "Builder", _) if ty == *ty.pointee() => {
                let (local, _) = self.variable(written)?;
                let mut argument = || Some(self.arguments(call, &[]).pop()?.node);
                let added = match name {
                    "String" => return Some(node.of(Ty::String)),
                    "Len" => return Some(length(span, node).of(INT)),
                    "Grow" => after(
                        span,
                        vec![Node::apply(span, Op::Fit(Width::unsigned(20)), vec![argument()?])],
                        text(span, ""),
                    ),
                    "WriteString" => argument()?,
                    "WriteRune" => native(span, &natives::FROM_RUNE, argument()?),
                    "WriteByte" => native(
                        span,
                        &natives::FROM_BYTES,
                        Node::apply(span, Op::MakeList(Shape::List), vec![argument()?]),
                    ),
                    _ => return None,
                };
                let write =
                    Stmt::assign(span, local, Node::apply(span, Op::Add, vec![node, added]));
                Some(Node::block(span, vec![write], nothing(Effect::None)?.node).of(Ty::Unknown))
            }
            _ => None,
        }
    }
}

/// A function that is one operation, and its signature as `natives` writes it.
pub fn operation(name: &str) -> Option<(Op, &'static str)> {
    Some(match name {
        "strings.HasPrefix" => (Op::StartsWith, "ss t"),
        "strings.HasSuffix" => (Op::EndsWith, "ss t"),
        "strings.Contains" => (Op::Contains, "ss t"),
        "strings.ToLower" => (Op::Lower, "s s"),
        "strings.ToUpper" => (Op::Upper, "s s"),
        "strings.TrimSpace" => (Op::Trim, "s s"),
        "strconv.Itoa" => (Op::ToText, "i s"),
        "unicode/utf8.RuneCountInString" => (Op::Len(Unit::Chars), "s i"),
        "math.Abs" => (Op::Abs, "f f"),
        "math.Min" => (Op::Min, "ff f"),
        "math.Max" => (Op::Max, "ff f"),
        "math.Pow" => (Op::Pow, "ff f"),
        _ => {
            return natives::function(name)
                .map(|(native, signature)| (Op::Native(native), signature));
        }
    })
}

/// A pattern for the texts in which Go's expression finds a match. Go's classes are ASCII.
fn pattern(source: &str) -> Option<std::sync::Arc<Pattern>> {
    let differs = [
        r"\\", r"\b", r"\B", r"\p", r"\P", r"\Q", r"\D", r"\W", r"\S", r"\<", r"\>", "[[", "&&",
        "--", "~~",
    ];
    if differs.iter().any(|it| source.contains(it)) {
        return None;
    }
    let source = source
        .replace(r"\d", "[0-9]")
        .replace(r"\w", "[0-9A-Za-z_]")
        .replace(r"\s", r"[\t\n\f\r ]");
    let anchored = source.strip_prefix('^').and_then(|it| it.strip_suffix('$'));
    match anchored.filter(|it| !it.contains('|') && !it.ends_with('\\') && !it.contains("(?m")) {
        Some(whole) => Pattern::new(whole).ok(),
        None => Pattern::new(&format!("(?s:.*)(?:{source})(?s:.*)")).ok(),
    }
}
