//! TSL, the language of the category-partition method: categories, choices and their properties.

use foldhash::HashMap;

use super::scan::{Connectives, Draft, Piece, Scanned, Scanner, fault, unknown};
use super::{Format, Reading};
use crate::model::choices::{Choice, Condition, Criterion, Factor, Rule, Specials};
use crate::model::{FilePath, Role, Span};

const WORDS: Connectives = Connectives(["||", "&&", "!"]);

pub struct Tsl;

impl Format for Tsl {
    fn name(&self) -> &'static str {
        "tsl"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["tsl"]
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut reader = Reader::default();
        let categories = categories(text, &mut reader.draft);
        // One without choices is a heading, such as `Parameters:`.
        categories.iter().filter(|it| !it.choices.is_empty()).for_each(|it| reader.category(it));
        reader.finish().into_reading(path, text)
    }
}

struct Category<'a> {
    name: Piece<'a>,
    /// Each name, with what stands in each pair of square brackets after it.
    choices: Vec<(Piece<'a>, Vec<Piece<'a>>)>,
}

fn categories<'a>(text: &'a str, draft: &mut Draft) -> Vec<Category<'a>> {
    let mut categories = Vec::new();
    for line in Piece::lines(text, "#") {
        draft.note(add_line(line, &mut categories));
    }
    categories
}

fn add_line<'a>(line: Piece<'a>, categories: &mut Vec<Category<'a>>) -> Scanned<()> {
    let is_end = |(at, mark): &(usize, &str)| {
        let rest = line.text[at + 1..].trim_start();
        rest.is_empty() || rest.starts_with('#') || *mark == "." && rest.starts_with('[')
    };
    let end = line.text.match_indices(['.', ':']).find(is_end);
    let mut marks = Scanner::new(end.map_or(line, |(at, _)| line.from(at + 1)));
    match (end, categories.last_mut()) {
        (Some((at, ":")), _) => {
            categories.push(Category { name: line.to(at).trim(), choices: vec![] })
        }
        (Some((at, _)), Some(category)) => category.choices.push((line.to(at).trim(), Vec::new())),
        (Some(_), None) => return fault(line.span(), "A choice needs a category before it"),
        (None, _) if line.text.starts_with('[') => {}
        (None, _) => return fault(line.span(), "A category ends with `:`, and a choice with `.`"),
    }
    while !marks.is_done() && !marks.eat("#") {
        marks.expect("[")?;
        let mark = marks.take_while(|it| it != ']').trim();
        marks.expect("]")?;
        match categories.last_mut().and_then(|category| category.choices.last_mut()) {
            Some((_, own)) => own.push(mark),
            None => return fault(mark.span(), "This belongs after a choice"),
        }
    }
    Ok(())
}

/// A choice as it is when its `[if]` holds, or as it is after its `[else]`.
#[derive(Clone)]
struct Branch<'a> {
    condition: Option<(Condition, Span)>,
    role: Role,
    properties: Vec<&'a str>,
}

#[derive(Default)]
struct Reader<'a> {
    draft: Draft,
    /// The factors and choices that set each property.
    setters: HashMap<&'a str, Vec<(usize, usize)>>,
    /// For each category so far, that it does not apply.
    absences: Vec<Condition>,
}

impl<'a> Reader<'a> {
    fn category(&mut self, category: &Category<'a>) {
        let factor = self.draft.model.factors.len();
        let (mut choices, mut conditions) = (Vec::new(), Vec::new());
        for (name, marks) in &category.choices {
            let branches = self.branches(marks);
            for branch in self.draft.note(branches).unwrap_or_default() {
                for property in branch.properties {
                    self.setters.entry(property).or_default().push((factor, choices.len()));
                }
                if branch.role == Role::Valid {
                    conditions.push((choices.len(), branch.condition));
                }
                choices.push(Choice { role: branch.role, ..Choice::valid(name.text, name.span()) });
            }
        }
        let span = category.name.span();
        let may_be_absent = conditions.iter().all(|(_, condition)| condition.is_some());
        choices.extend(may_be_absent.then(|| Choice { names: vec![], ..Choice::valid("", span) }));
        let is = |choice: usize| Condition::is(factor, choices.len(), choice);
        let absence = is(choices.len() - usize::from(may_be_absent));
        for (choice, condition) in conditions {
            let Some((condition, span)) = condition else { continue };
            let rules = [
                is(choice).implies(condition.clone()),
                condition.implies(absence.clone().negated()),
            ];
            self.draft.model.rules.push(Rule { condition: Condition::All(rules.into()), span });
        }
        self.absences.push(absence);
        let factors = &mut self.draft.model.factors;
        let mut name = category.name.text.to_owned();
        if factors.iter().any(|it| it.name == name) {
            name = format!("{name} ({})", factor + 1);
        }
        factors.push(Factor { name, span, choices, ..Factor::default() });
    }

    fn branches(&self, marks: &[Piece<'a>]) -> Scanned<Vec<Branch<'a>>> {
        let mut plain = Branch { condition: None, role: Role::Valid, properties: Vec::new() };
        let mut branches: Vec<Branch> = Vec::new();
        for mark in marks {
            let mut scanner = Scanner::new(*mark);
            let word = scanner.take_while(char::is_alphabetic);
            let present = branches.last_mut().unwrap_or(&mut plain);
            match word.text {
                "single" => present.role = Role::Single,
                "error" => present.role = Role::Invalid,
                "property" => {
                    let names = scanner.take_while(|_| true).items(',');
                    present.properties.extend(names.map(|name| name.text));
                }
                "if" if branches.is_empty() => {
                    let condition = scanner.condition(&WORDS, &mut |it| self.property(it))?;
                    let condition = Some((condition, mark.span()));
                    branches.push(Branch { condition, ..plain.clone() });
                }
                "else" if branches.len() == 1 => {
                    let condition = branches[0].condition.clone();
                    let condition = condition.map(|(it, _)| (it.negated(), mark.span()));
                    branches.push(Branch { condition, ..plain.clone() });
                }
                "if" | "else" => {
                    return fault(word.span(), "A choice has one `if`, then one `else`");
                }
                _ => {
                    return fault(
                        mark.span(),
                        "Expected `property`, `if`, `else`, `single` or `error`",
                    );
                }
            }
            if !scanner.is_done() {
                return scanner.expected("`]`");
            }
        }
        // A choice that is marked before its `if` has one frame, whatever the condition.
        if plain.role != Role::Valid {
            plain.properties.extend(branches.drain(..).flat_map(|branch| branch.properties));
        }
        Ok(if branches.is_empty() { vec![plain] } else { branches })
    }

    /// That a choice of an earlier category has set the property.
    fn property(&self, scanner: &mut Scanner) -> Scanned<Condition> {
        let name = scanner.take_while(|it| !"&|!()".contains(it)).trim();
        if name.text.is_empty() {
            return scanner.expected("a property");
        }
        let Some(setters) = self.setters.get(name.text) else {
            return unknown(name, "earlier property", self.setters.keys().copied());
        };
        let is_set = |&(factor, choice): &(usize, usize)| {
            Some(Condition::is(factor, self.draft.model.factors.get(factor)?.choices.len(), choice))
        };
        Ok(Condition::Any(setters.iter().filter_map(is_set).collect()))
    }

    fn finish(mut self) -> Draft {
        if self.absences.is_empty() && self.draft.is_whole() {
            self.draft.note::<()>(fault(Span::at(0), "Expected a category with a choice"));
        }
        let model = &mut self.draft.model;
        let is_not_empty = Condition::All(self.absences).negated();
        model.rules.extend(
            model.factors.first().map(|it| Rule { condition: is_not_empty, span: it.span }),
        );
        (model.plan.criterion, model.specials) = (Criterion::All, Specials::Alone);
        self.draft
    }
}
