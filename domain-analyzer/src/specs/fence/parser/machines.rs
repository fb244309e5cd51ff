//! The statements of a machine. A fault costs its line.

use super::{MAX_NESTING, Parser, Within};
use crate::specs::TokenKind;
use crate::specs::fence::ast::{self, Node, NodeKind, Spec, Word};
use crate::specs::fence::lexer::{self, Kind};
use crate::specs::fence::machine_ast::*;
use crate::specs::fence::problems::excerpt;

/// The statements of a spec that a machine may hold too.
const SHARED: &[&str] = &["input", "let", "require", "partition"];

impl Parser<'_> {
    /// `flow` and `system` may be names too, so more has to follow them.
    pub(super) fn starts_flow(&self, at: usize) -> bool {
        let opens = |end: usize| matches!(self.spelling(end), "{" | "for");
        HEADS.contains(&self.spelling(at)) && self.label_end(at + 1).is_some_and(opens)
    }

    /// What stands between the braces of a machine.
    pub(super) fn machine(&mut self, spec: &mut Spec, head: &str) {
        let (is_system, blocks) = (head == "system", vec![Block::default()]);
        let mut machine = Machine { is_system, blocks, ..Machine::default() };
        self.block(spec, &mut machine, 0, 0);
        spec.machine = Some(machine);
    }

    fn block(&mut self, spec: &mut Spec, machine: &mut Machine, block: usize, depth: usize) {
        while self.at < self.limit && self.spelling(self.at) != "}" && !self.is_at_spec() {
            self.begin(Within::Statement);
            if self.eat(";") {
                continue;
            }
            let is_arrow = self.starts_arrow(self.at);
            let whole = match self.peek() {
                word if !is_arrow && SHARED.contains(&word) => self.statement(spec),
                "state" if !is_arrow => self.nested_state(spec, machine, block, depth),
                word if !is_arrow && STATEMENTS.contains(&word) => {
                    self.declaration(spec, machine, block)
                }
                _ => self.arrow().map(|arrow| machine.blocks[block].arrows.push(arrow)),
            };
            if whole.is_none() {
                spec.incomplete = true;
                self.skip_line();
            }
        }
    }

    fn starts_arrow(&self, at: usize) -> bool {
        self.label_end(at).is_some_and(|end| matches!(self.spelling(end), "->" | "," | "."))
    }

    /// With any block that the line opens.
    fn skip_line(&mut self) {
        let mut open = 0;
        self.at = self.at.max(self.start + 1).min(self.limit);
        while self.at < self.limit && !self.is_at_spec() {
            match self.spelling(self.at) {
                "}" if open == 0 => return,
                _ if open == 0 && self.token(self.at).starts_line => return,
                "}" => open -= 1,
                "{" => open += 1,
                _ => {}
            }
            self.at += 1;
        }
    }

    fn nested_state(
        &mut self,
        spec: &mut Spec,
        machine: &mut Machine,
        outer: usize,
        depth: usize,
    ) -> Option<()> {
        let keyword = self.operator();
        let name = self.in_line("the name of a state", Self::label)?;
        if depth == MAX_NESTING {
            return self
                .problems
                .report(keyword, format!("States nest at most {MAX_NESTING} deep"));
        }
        let (head, block) = (keyword.to(name.span), machine.blocks.len());
        machine.blocks.push(Block { state: Some((name, outer)), ..Block::default() });
        if !self.eat_operator(&["{"]) {
            return self.finish();
        }
        self.block(spec, machine, block, depth + 1);
        spec.incomplete |= self.close(head, "state").is_none();
        Some(())
    }

    fn declaration(&mut self, spec: &mut Spec, machine: &mut Machine, block: usize) -> Option<()> {
        let (word, block) = (self.peek(), &mut machine.blocks[block]);
        let keyword = self.operator();
        match word {
            "events" => machine.events.extend(self.listed(|it| it.event(spec))?),
            "var" => machine.variables.push(self.machine_variable(spec)?),
            "states" => block.states.extend(self.listed(Self::state)?),
            "initial" => block.initial.push(self.state()?),
            "final" => block.finals.extend(self.listed(Self::state)?),
            "entry" => block.entry.extend(self.listed(Self::action)?),
            "exit" => block.exit.extend(self.listed(Self::action)?),
            "complete" => machine.is_complete = true,
            "use" => block.uses.extend(self.listed(Self::piece)?),
            "recordings" => machine.recordings.extend(self.listed(|it| match it.kind() {
                Kind::Text => Some((lexer::unquote(it.here().of(it.text)), it.bump())),
                _ => it.expected("a file or a folder in quotes"),
            })?),
            _ => {
                let events = self.listed(Self::event_name)?;
                let sources =
                    if self.clause("in") { self.listed(Self::state)? } else { Vec::new() };
                let reply = if word == "forbid" { Reply::Forbid } else { Reply::Ignore };
                let (guard, span) = (self.guard()?, self.since(keyword));
                block.arrows.push(Arrow {
                    span,
                    sources,
                    reply,
                    events,
                    guard,
                    actions: Vec::new(),
                });
            }
        }
        self.finish()
    }

    /// `a, b -> c on x, y if GUARD do ACTION, ACTION`
    fn arrow(&mut self) -> Option<Arrow> {
        let start = self.here();
        let sources = self.listed(Self::state)?;
        let target = if self.eat_operator(&["->"]) { Some(self.state()?) } else { None };
        let events = if self.clause("on") { self.listed(Self::event_name)? } else { Vec::new() };
        if target.is_none() && events.is_empty() {
            let (first, known) = (&sources[0], STATEMENTS.iter().chain(SHARED).copied());
            let message = format!("{} does not start a statement", excerpt(&first.name));
            let advice = "A transition is written `from -> to on event`";
            return self.problems.unknown((&first.name, first.span), &message, known, advice);
        }
        let guard = self.guard()?;
        let acts = self.clause("do") || matches!(self.peek_in_line(), "output" | "send");
        let actions = if acts { self.listed(Self::action)? } else { Vec::new() };
        let span = self.since(start);
        self.finish().map(|()| Arrow {
            span,
            sources,
            reply: Reply::Go(target),
            events,
            guard,
            actions,
        })
    }

    /// Takes a keyword that goes on with a statement, on its line or on the next.
    fn clause(&mut self, keyword: &str) -> bool {
        let starts_anew =
            self.line_ended() && (self.starts_arrow(self.at) || self.spelling(self.at + 1) == "on");
        !starts_anew && self.eat_operator(&[keyword])
    }

    fn guard(&mut self) -> Option<Guard> {
        Some(if self.clause("if") || self.clause("when") {
            Guard::If(self.expression()?)
        } else if self.clause("else") || self.clause("otherwise") {
            Guard::Otherwise
        } else {
            Guard::Always
        })
    }

    fn action(&mut self) -> Option<Action> {
        let is_assignment =
            matches!(self.spelling(self.at + 1), "=") || self.spelling(self.at + 2) == "=";
        if !is_assignment && self.eat_operator(&["output"]) {
            return self.in_line("an output", |it, _| it.expression()).map(Action::Output);
        } else if !is_assignment && self.eat_operator(&["send"]) {
            return Some(Action::Send(self.event_name()?, self.arguments(Self::expression)?));
        }
        let name = self.in_line("an assignment, `output` or `send`", Self::word)?;
        let sign = ["+", "-"].into_iter().find(|sign| self.eat(sign));
        if !(if sign.is_some() { self.eat("=") } else { self.eat_operator(&["="]) }) {
            return self.expected("`=` and a value");
        }
        let value = self.expression()?;
        let Some(sign) = sign else { return Some(Action::Assign(name, value)) };
        let sum = NodeKind::Arithmetic(Node::name(name.clone()).into(), vec![(sign, value)]);
        Some(Action::Assign(name.clone(), self.node(sum, name.span)?))
    }

    /// `pay`, `pay(amount)` with an input, or `pay(amount: int)`
    fn event(&mut self, spec: &mut Spec) -> Option<Event> {
        let name = self.event_name()?;
        let args = self.arguments(|parser| {
            let arg = parser.variable("the name of an argument")?;
            if !parser.eat(":") {
                return Some((arg, None));
            }
            // Another event may have an argument of the same name.
            let own = Word { name: format!("{}.{}", name.name, arg.name).into(), ..arg.clone() };
            Some((arg, Some(parser.typed_input(spec, own)?)))
        })?;
        Some(Event { name, args })
    }

    fn machine_variable(&mut self, spec: &mut Spec) -> Option<(usize, Node)> {
        let name = self.in_line("the name of the variable", Self::variable)?;
        self.expect(":", "and a type")?;
        let input = self.typed_input(spec, name)?;
        if !self.eat_operator(&["="]) {
            return self.expected("`=` and the first value");
        }
        Some((input, self.expression()?))
    }

    fn typed_input(&mut self, spec: &mut Spec, name: Word) -> Option<usize> {
        let ty = Some(self.inner_type()?);
        spec.inputs.push(ast::Input {
            span: self.since(name.span),
            name,
            ty,
            is_environment: false,
            when: None,
        });
        Some(spec.inputs.len() - 1)
    }

    fn arguments<T>(&mut self, item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        if self.line_ended() || !self.eat("(") {
            return Some(Vec::new());
        }
        let items = self.separated(item)?;
        self.expect(")", "after the arguments").map(|()| items)
    }

    /// `log_in`, or `log_in as again`
    fn piece(&mut self) -> Option<(Word, Word)> {
        let machine = self.in_line("the name of a machine", Self::label)?;
        let name =
            if self.clause("as") { self.in_line("a name", Self::label)? } else { machine.clone() };
        Some((machine, name))
    }

    fn event_name(&mut self) -> Option<Word> {
        self.in_line("an event", Self::label)
    }

    /// `idle`, or `log_in.done` for a state of another machine.
    fn state(&mut self) -> Option<Word> {
        let mut state = self.in_line("a state", Self::label)?;
        while self.peek_in_line() == "." {
            self.marks.push((state.span, TokenKind::Class));
            self.bump();
            let inner = self.in_line("a state", Self::label)?;
            state = Word {
                name: format!("{}.{}", state.name, inner.name).into(),
                span: state.span.to(inner.span),
                quoted: false,
            };
        }
        Some(state)
    }

    /// Keeps a half-typed line from taking the first word of the next.
    fn in_line<T>(&mut self, what: &str, read: fn(&mut Self, &str) -> Option<T>) -> Option<T> {
        let may_break = self.at == self.start
            || (self.spelling(self.at - 1) == "," && self.spelling(self.at + 1) != "->");
        if self.line_ended() && !may_break { self.expected(what) } else { read(self, what) }
    }

    fn listed<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Some(items)
    }
}
