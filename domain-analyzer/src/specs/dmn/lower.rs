//! Names and boxed expressions. With constants for the input data, lowering is evaluating.

use foldhash::HashMap;
use itertools::Itertools;

use super::model::{Declared, Meaning, Model, Names};
use super::xml::{self, Node, child, children, tag};
use crate::model::*;
use crate::specs::feel::{self, Argument, Scope};
use crate::specs::given::{self, Given};

/// Boxed expressions within one another, calls included.
const MAX_NESTING: usize = 200;
const MAX_STEPS: usize = 100_000;
/// Records within records that are spelled out.
const MAX_FIELDS_DEEP: usize = 4;

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// Whatever a table reads is an input of it, other decisions too.
    Alone,
    /// Other decisions are spelled out, down to their input data.
    Composed,
    Given(Given<'a>),
}

pub struct Lowering<'a> {
    pub model: &'a Model<'a>,
    pub mode: Mode<'a>,
    pub names: Names<'a>,
    pub inputs: Vec<Input>,
    /// The inputs that are the results of other decisions.
    pub fed: Vec<usize>,
    /// Some allowed values could not be read.
    pub lacks_constraint: bool,
    /// The input data that were asked for, and whether they were given.
    pub asked: Vec<(String, bool)>,
    /// `None` while it is being worked out.
    decided: HashMap<Node<'a>, Option<Expr>>,
    nesting: usize,
    steps: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(model: &'a Model<'a>, mode: Mode<'a>, names: Names<'a>) -> Self {
        let (inputs, fed, asked, decided) = Default::default();
        Self {
            model,
            mode,
            names,
            inputs,
            fed,
            lacks_constraint: false,
            asked,
            decided,
            nesting: 0,
            steps: MAX_STEPS,
        }
    }

    pub fn decision(&mut self, decision: Node<'a>) -> Option<Expr> {
        if let Some(known) = self.decided.get(&decision) {
            return known.clone();
        }
        self.decided.insert(decision, None);
        let result = self.within(self.model.names(decision), decision);
        self.decided.insert(decision, result.clone());
        result
    }

    fn within(&mut self, names: Names<'a>, holder: Node<'a>) -> Option<Expr> {
        let outer = std::mem::replace(&mut self.names, names);
        let result = xml::logic(holder).and_then(|it| self.boxed(it));
        self.names = outer;
        result
    }

    fn boxed(&mut self, node: Node<'a>) -> Option<Expr> {
        self.steps = self.steps.checked_sub(1).filter(|_| self.nesting < MAX_NESTING)?;
        self.nesting += 1;
        let result = match tag(node) {
            "literalExpression" => self.literal(node),
            "decisionTable" => self.table_result(node),
            "context" => self.context(node),
            "invocation" => self.invocation(node),
            "list" => self.items(node).map(|items| Expr::apply(Op::MakeList(Shape::List), items)),
            "relation" => self.relation(node),
            "conditional" => self.conditional(node),
            _ => None,
        };
        self.nesting -= 1;
        result.filter(|it| it.size() <= feel::MAX_SIZE)
    }

    pub fn literal(&mut self, node: Node<'a>) -> Option<Expr> {
        xml::is_feel(node).then(|| feel::expression(&xml::text(node), self))?
    }

    fn items(&mut self, list: Node<'a>) -> Option<Vec<Expr>> {
        let items = list.children().filter(|it| {
            it.is_element() && !["description", "extensionElements"].contains(&tag(*it))
        });
        items.map(|it| self.boxed(it)).collect()
    }

    fn relation(&mut self, node: Node<'a>) -> Option<Expr> {
        let columns = || children(node, "column").map(|it| Name::from(xml::name(it)));
        let rows =
            children(node, "row").map(|row| Some(Expr::record(columns().zip(self.items(row)?))));
        Some(Expr::apply(Op::MakeList(Shape::List), rows.collect::<Option<_>>()?))
    }

    fn conditional(&mut self, node: Node<'a>) -> Option<Expr> {
        let mut part = |name| self.boxed(xml::logic(child(node, name)?)?);
        let test = part("if")?.compare_to(Cmp::Eq, Value::Bool(true));
        match test.as_bool() {
            Some(truth) => part(if truth { "then" } else { "else" }),
            None => Some(Expr::choose(test, part("then")?, part("else")?)),
        }
    }

    fn context(&mut self, node: Node<'a>) -> Option<Expr> {
        let (outer, mut fields, mut result) = (self.names.len(), Vec::new(), None);
        for entry in children(node, "contextEntry") {
            let Some(logic) = xml::logic(entry) else { continue };
            let name = child(entry, "variable").map(xml::name);
            if let Some(name) = name.filter(|_| tag(logic) == "functionDefinition") {
                self.names.push((name.into(), Meaning::Function(logic)));
                continue;
            }
            let value = self
                .boxed(logic)
                .unwrap_or_else(|| Expr::undecided_value(name.unwrap_or_default()));
            match name {
                Some(name) => {
                    self.names.push((name.into(), Meaning::Known(value.clone())));
                    fields.push((name.into(), value));
                }
                None => result = Some(value),
            }
        }
        self.names.truncate(outer);
        Some(result.unwrap_or_else(|| Expr::record(fields)))
    }

    fn invocation(&mut self, node: Node<'a>) -> Option<Expr> {
        let argument = |binding| {
            let value = xml::logic(binding)
                .map_or(Some(Expr::constant(Value::Null)), |it| self.boxed(it))?;
            Some((Some(xml::name(child(binding, "parameter")?).to_owned()), value))
        };
        let arguments: Vec<Argument> =
            children(node, "binding").map(argument).collect::<Option<_>>()?;
        self.call(&xml::text(child(node, "literalExpression")?), &arguments)
    }

    /// The meaning of the longest name that a path starts with, and the fields that follow it.
    pub fn resolve<'p>(&self, path: &'p str) -> Option<(Meaning<'a>, Vec<&'p str>)> {
        let fits = |it: &&(String, Meaning)| {
            path.strip_prefix(&it.0).is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        let (name, meaning) = self.names.iter().filter(fits).max_by_key(|it| it.0.len())?;
        Some((meaning.clone(), path[name.len()..].split('.').skip(1).collect()))
    }

    /// Input data. A record is taken apart, so that each field is an input.
    pub fn data(&mut self, path: &str, declared: &Declared<'a>) -> Expr {
        if !declared.fields.is_empty()
            && path.matches('.').count() < MAX_FIELDS_DEEP
            && self.steps > 0
        {
            self.steps = self.steps.saturating_sub(100 * declared.fields.len());
            let field = |it: &Node<'a>| {
                let name = xml::name(*it);
                (name.into(), self.data(&format!("{path}.{name}"), &self.model.declared(*it)))
            };
            return Expr::record(declared.fields.iter().map(field).collect_vec());
        }
        let ty = declared.ty.clone().unwrap_or(Type::Any);
        if let Mode::Given(given) = self.mode {
            let value = given::value(given, path, &ty);
            self.asked.push((path.into(), value.is_some()));
            return Expr::constant(value.unwrap_or(Value::Null));
        }
        let at = self.inputs.iter().position(|it| *it.name == *path).unwrap_or_else(|| {
            self.inputs.push(Input::new(path, Type::Any, Span::default()));
            self.inputs.len() - 1
        });
        let term = Expr::input(at, self.inputs[at].name.clone());
        self.declare(&term, declared);
        term
    }
}

impl Scope for Lowering<'_> {
    fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    fn name_at(&self, text: &str) -> usize {
        feel::longest_name(text, self.model.phrases.iter().copied())
    }

    fn value(&mut self, path: &str) -> Option<Expr> {
        let Some((meaning, fields)) = self.resolve(path) else {
            return match self.mode {
                Mode::Given(given) => given::value(given, path, &Type::Any)
                    .map(|_| self.data(path, &Declared::default())),
                _ => (&self.inputs[..]).value(path),
            };
        };
        let model = self.model;
        let declared =
            |node| fields.iter().fold(model.declared(node), |of, name| model.field(&of, name));
        let part = |whole: Expr, output: Option<&str>| {
            let field = |of: Expr, name: &str| {
                if of.value() == Some(&Value::Null) { of } else { of.field(&name.into()) }
            };
            output.into_iter().chain(fields.iter().copied()).fold(whole, field)
        };
        match (meaning, self.mode) {
            (Meaning::Known(value), _) => Some(part(value, None)),
            (Meaning::Data(variable), _) => Some(self.data(path, &declared(variable))),
            (Meaning::Decision(decision, output), Mode::Alone) => {
                let is_literal = child(decision, "literalExpression").is_some();
                let constant = is_literal
                    .then(|| Self::new(model, Mode::Composed, Names::new()).decision(decision));
                if let Some(constant) = constant.flatten().filter(|it| it.value().is_some()) {
                    return Some(part(constant, output));
                }
                let term =
                    self.data(path, &child(decision, "variable").map(declared).unwrap_or_default());
                self.fed.extend(term.inputs());
                Some(term)
            }
            (Meaning::Decision(..), Mode::Given(given))
                if given::value(given, path, &Type::Any).is_some() =>
            {
                Some(self.data(path, &Declared::default()))
            }
            (Meaning::Decision(decision, output), _) => {
                Some(part(self.decision(decision)?, output))
            }
            (Meaning::Function(_), _) => None,
        }
    }

    fn call(&mut self, function: &str, arguments: &[Argument]) -> Option<Expr> {
        let (Meaning::Function(function), _) = self.resolve(function)? else { return None };
        let (body, mut names) = match child(function, "encapsulatedLogic") {
            Some(body) => (body, self.model.names(function)),
            None => (function, self.names.clone()),
        };
        // Without parameters, a table's columns are its parameters.
        let named = arguments
            .iter()
            .filter_map(|(name, value)| Some((name.clone()?, Meaning::Known(value.clone()))));
        for (at, parameter) in children(body, "formalParameter").enumerate() {
            let value = arguments.get(at).filter(|it| it.0.is_none()).map(|it| it.1.clone());
            names.push((
                xml::name(parameter).into(),
                Meaning::Known(value.unwrap_or(Expr::constant(Value::Null))),
            ));
        }
        names.extend(named);
        self.within(names, body)
    }
}
