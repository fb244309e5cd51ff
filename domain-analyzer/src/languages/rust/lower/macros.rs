//! Macros. Their arguments are only tokens, so those of the known ones are parsed again.

use std::sync::Arc;

use super::super::outline::last_name;
use super::super::types::{Storage, Ty};
use super::super::{DEBUG_PANIC, ERR, IS_DEBUG_BUILD, PANIC};
use super::super::{impls, macro_rules};
use super::patterns::Found;
use super::{Lowering, Typed, apply, nodes, null, truth, typed};
use crate::languages::Syntax;
use crate::languages::tree::Tree;
use crate::model::*;

/// Macros in the arguments of macros.
const MAX_DEPTH: usize = 8;
/// Of what one call of a macro stands for.
const MAX_BYTES: usize = 20_000;

/// A macro's arguments, parsed as ordinary code that keeps their places in the file.
pub struct Reparsed(Tree, Arc<str>);

impl Reparsed {
    /// `start` is where `inside` stands in the file.
    fn new(
        before: &str,
        inside: &str,
        after: &str,
        start: usize,
        file_text: &Arc<str>,
    ) -> Option<Self> {
        let text = format!("{before}{inside}\n{after};");
        let tree = Tree::parse(&text, &tree_sitter_rust::LANGUAGE.into())?;
        Some(Self(tree.moved_by(start.checked_sub(before.len())?), file_text.clone()))
    }

    /// Code that is in no file.
    pub fn alone(code: &str) -> Option<Self> {
        Self::new("", code, "", 0, &format!("{code}\n;").into())
    }

    pub fn root(&self) -> Syntax<'_> {
        Syntax::root(&self.0, &self.1)
    }

    pub fn expression(&self) -> Option<Syntax<'_>> {
        let root = Some(self.root()).filter(|it| !it.has_error() && !it.is_too_deep())?;
        root.children().first()?.children().pop()
    }
}

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, syntax: Syntax, hint: &Ty) -> Option<Typed> {
        let (span, name) = (syntax.span(), last_name(syntax.field("macro")?));
        let tokens = syntax.child("token_tree")?;
        let is_own = self.unit.outline.macros.contains_key(&name);
        match &*name {
            _ if is_own && self.is_for_runs() => {}
            _ if is_own => {
                return Some(self.unknown_macro(span, &name, tokens));
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                return Some(typed(null(span), Ty::Unknown).after(vec![Stmt::raise(
                    span,
                    PANIC,
                    Vec::new(),
                )]));
            }
            "bail" => {
                let error = self.err(span, None, hint);
                return Some(Typed { raises: false, ty: Ty::Unknown, ..error });
            }
            "cfg" => {
                let holds = self.holds(&format!("cfg{}", tokens.text()));
                return Some(
                    holds.map_or(self.any(span, Ty::Bool), |it| typed(truth(span, it), Ty::Bool)),
                );
            }
            _ => {}
        }
        self.macro_depth += 1;
        let outer = (self.context.fragment.clone(), self.context.salt);
        let known = (self.macro_depth < MAX_DEPTH).then(|| {
            let standard = if is_own { None } else { self.expand(span, &name, tokens, hint) };
            standard.or_else(|| {
                self.is_for_runs().then(|| self.expansion(span, &name, tokens, hint))?
            })
        });
        (self.context.fragment, self.context.salt) = outer;
        self.macro_depth -= 1;
        Some(known.flatten().unwrap_or_else(|| self.unknown_macro(span, &name, tokens)))
    }

    fn expansion(&mut self, span: Span, name: &str, tokens: Syntax, hint: &Ty) -> Option<Typed> {
        let text = macro_rules::expand(self.sources, &self.unit, name, tokens, self.macro_depth)?;
        let code = Arc::new(
            Reparsed::alone(&format!("({{{text}\n}})")).filter(|_| text.len() < MAX_BYTES)?,
        );
        self.enter_fragment(&code, span);
        Some(self.raw(code.expression()?, hint))
    }

    fn unknown_macro(&mut self, span: Span, name: &str, tokens: Syntax) -> Typed {
        let mut mentions = Vec::new();
        tokens.walk(|it| {
            mentions.extend(
                (it.kind() == "identifier").then(|| self.outside(it.span(), Ty::Unknown).node),
            );
            self.is_test
        });
        let mut forgetting = self.forget_mentioned(tokens);
        // One that is defined in the function sees its variables.
        let outline = &self.unit.outline;
        if outline
            .macros
            .get(name)
            .into_iter()
            .flatten()
            .any(|it| !outline.is_module(outline.scope_at(*it)))
        {
            let changing = (0..self.variables.len()).filter(|it| self.variables[*it].is_mutable);
            forgetting.extend(changing.map(|it| self.forget_local(span, it)));
        }
        self.unknown(span, Ty::Unknown, mentions, Effect::Any).after(forgetting)
    }

    fn reparsed(
        &mut self,
        before: &str,
        inside: &str,
        after: &str,
        start: usize,
    ) -> Option<Arc<Reparsed>> {
        if !self.is_for_runs() {
            return Reparsed::new(before, inside, after, start, &self.unit.file.text).map(Arc::new);
        }
        // The macro may itself be in no file.
        let code = Arc::new(Reparsed::alone(&format!("{before}{inside}\n{after}"))?);
        self.enter_fragment(&code, Span::at(start));
        Some(code)
    }

    fn expand(&mut self, span: Span, name: &str, tokens: Syntax, hint: &Ty) -> Option<Typed> {
        let start = tokens.span().start + 1;
        let inside = tokens.text().get(1..tokens.text().len().checked_sub(1)?)?;
        if name == "matches" {
            let comma = tokens.child(",")?.span().start - start;
            let pattern = inside[comma + 1..].trim_end().trim_end_matches(',');
            let parsed = self.reparsed(
                "match ",
                &format!("{}{{{pattern}", &inside[..comma]),
                "=>0}",
                start,
            )?;
            if let Some(whole) = parsed.expression() {
                return self.matches(span, whole);
            }
            // The grammar lacks some patterns, such as `P { 0: x }`. The value is still computed.
            let value = self.reparsed("[", &inside[..comma], "]", start)?;
            let parts = self.format_arguments(&value.expression()?.children());
            return Some(self.unknown(span, Ty::Bool, nodes(parts), Effect::Any));
        }
        let logs = "print println eprint eprintln trace debug info warn error"
            .split(' ')
            .any(|it| it == name);
        let asserts = name.trim_start_matches("debug_").starts_with("assert") || name == "ensure";
        let writes = self.is_for_runs() && matches!(name, "write" | "writeln" | "format_args");
        if !(logs || asserts || writes || self.is_test || matches!(name, "vec" | "format")) {
            return None;
        }
        let parsed = self.reparsed("[", inside, "]", start)?;
        let list = parsed.expression()?;
        let args = list.children();
        let fails = match (name.trim_start_matches("debug_"), args.as_slice()) {
            ("vec", _) => {
                let is_repeated = list.field("length").is_some();
                let list = self.array(list, hint)?;
                let clones = is_repeated && impls::clones_by_hand(self.sources, &list.ty);
                let list = self.stopping_if(clones, list);
                return Some(
                    Typed { ty: Ty::list(Storage::Vec, list.ty.item().clone()), ..list }.at(span),
                );
            }
            ("write" | "writeln", _) if writes => {
                return self.write(span, &args, name == "writeln");
            }
            ("format" | "format_args", [template, rest @ ..]) if self.is_for_runs() => {
                let text = self.formatted(span, *template, rest);
                return Some(text.map_or_else(
                    || self.format(span, *template, rest),
                    |it| typed(it, Ty::String),
                ));
            }
            ("format", [template, rest @ ..]) => return Some(self.format(span, *template, rest)),
            ("assert" | "ensure", [test, ..]) => self.test(*test).negated(),
            ("assert_eq", [a, b, ..]) => {
                self.binary(a.span().to(b.span()), *a, "!=", *b, &Ty::Bool).node
            }
            ("assert_ne", [a, b, ..]) => {
                self.binary(a.span().to(b.span()), *a, "==", *b, &Ty::Bool).node
            }
            _ if logs || self.is_test => {
                let parts = self.format_arguments(&args);
                return Some(self.unknown(span, Ty::Unknown, nodes(parts), Effect::None));
            }
            _ => return None,
        };
        let (fails, error) = match name {
            "ensure" => (fails, ERR),
            _ if name.starts_with("debug_") => {
                let (args, effect) = (vec![truth(span, true)], Effect::None);
                let is_on = Call {
                    args,
                    effect,
                    passes_on: true,
                    result: Type::Bool,
                    ..Call::to(IS_DEBUG_BUILD)
                };
                (Node::all(fails.span, vec![fails, Node::call(span, is_on)]), DEBUG_PANIC)
            }
            _ => (fails, PANIC),
        };
        let check = Stmt::implicit_if(fails, vec![Stmt::raise(span, error, Vec::new())]);
        Some(typed(null(span), Ty::UNIT).after(vec![check]))
    }

    fn matches(&mut self, span: Span, syntax: Syntax) -> Option<Typed> {
        let head = syntax.field("body")?.children().pop()?.field("pattern")?;
        let mut found = Found::default();
        let subject = self.subject(syntax.field("value")?, head, &Ty::Unknown, &mut found.setup);
        self.scopes.enter_block();
        let test = self.arm_test(head, subject, &mut found);
        self.scopes.leave_block();
        Some(typed(Node::block(span, found.setup, test), Ty::Bool))
    }

    pub(super) fn format_arguments(&mut self, args: &[Syntax]) -> Vec<Typed> {
        let value = |it: &Syntax| {
            let named = it.field("right").filter(|_| it.kind() == "assignment_expression");
            self.expression(named.unwrap_or(*it), &Ty::Unknown)
        };
        args.iter().map(value).collect()
    }

    fn format(&mut self, span: Span, template: Syntax, args: &[Syntax]) -> Typed {
        let mut setup = Vec::new();
        let values =
            self.format_arguments(args).into_iter().map(|it| self.keep(it, &mut setup)).collect();
        let is_positional = args.iter().all(|it| it.kind() != "assignment_expression");
        let text = is_positional.then(|| self.filled(span, template, values)).flatten();
        text.map_or(self.any(span, Ty::String), |it| typed(it, Ty::String)).after(setup)
    }

    /// The text of a template whose holes are all plain integers, characters and texts.
    fn filled(&self, span: Span, template: Syntax, values: Vec<Typed>) -> Option<Node> {
        let (template, _) = super::super::literals::value(template)?;
        let mut rest = template.as_text().filter(|it| !it.contains("{{") && !it.contains("}}"))?;
        let (mut values, mut parts) = (values.into_iter(), Vec::new());
        while let Some((plain, hole)) = rest.split_once('{') {
            let (name, after) = hole.split_once('}')?;
            let value = if name.is_empty() {
                values.next()?
            } else {
                self.local(span, self.scopes.find(name)?)
            };
            matches!(value.ty.bare(), Ty::Int(_) | Ty::Char | Ty::Str | Ty::String).then_some(())?;
            parts.extend([Node::constant(span, Value::text(plain)), value.node]);
            rest = after;
        }
        parts.push(Node::constant(span, Value::text(rest)));
        let texts = parts.into_iter().map(|it| apply(span, Op::ToText, [it]));
        texts.reduce(|a, b| apply(span, Op::Add, [a, b]))
    }
}
