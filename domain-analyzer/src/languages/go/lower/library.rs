//! The functions of the standard library.

use super::super::outline::listed;
use super::super::types::{INT, INT64, Ty, UINT64};
use super::super::{ERROR, natives};
use super::globals::is_error_name;
use super::runs_library::WRAPPED;
use super::statements::statements_of;
use super::{Lowering, Typed, after, int, nodes, null, text};
use crate::languages::Syntax;
use crate::model::*;

/// Packages whose functions change none of their arguments, but for `Append...` and `Encode...`.
const PURE_PACKAGES: [&str; 7] =
    ["strings", "strconv", "math", "math/bits", "unicode", "unicode/utf8", "path"];

impl<'a> Lowering<'a> {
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
