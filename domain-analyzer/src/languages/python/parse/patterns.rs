//! The `match` statement.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, Expr, Pattern, Singleton, StringLike};
use ruff_text_size::Ranged;

use super::builder::Builder;
use super::expressions::kind_of;
use super::kinds::Field::{self, *};
use super::kinds::Kind;

impl Builder<'_> {
    pub fn cases(&mut self, statement: &ast::StmtMatch) {
        self.listed(Subject, &statement.subject);
        let Some(first) = statement.cases.first() else { return };
        self.take_before(first.start());
        self.group(Kind::Block, Body, |it| statement.cases.iter().for_each(|case| it.case(case)));
    }

    fn case(&mut self, case: &ast::MatchCase) {
        self.node(Kind::CaseClause, Alternative, case, |it| {
            it.case_pattern(Plain, &case.pattern);
            case.guard
                .iter()
                .for_each(|test| it.prefixed(Kind::IfClause, Guard, TokenKind::If, test));
            it.block(Consequence, &case.body);
        });
    }

    fn case_pattern(&mut self, field: Field, pattern: &Pattern) {
        self.node(Kind::CasePattern, field, pattern, |it| it.pattern(pattern));
    }

    fn pattern(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::MatchValue(it) => self.constant(Plain, &it.value),
            Pattern::MatchSingleton(it) => {
                let kind = match it.value {
                    Singleton::None => Kind::None,
                    Singleton::True => Kind::True,
                    Singleton::False => Kind::False,
                };
                self.leaf(kind, Plain, it);
            }
            Pattern::MatchSequence(items) => self.node(Kind::ListPattern, Plain, items, |it| {
                items.patterns.iter().for_each(|item| it.case_pattern(Plain, item));
            }),
            Pattern::MatchMapping(map) => self.node(Kind::DictPattern, Plain, map, |it| {
                for (key, value) in std::iter::zip(&map.keys, &map.patterns) {
                    it.constant(Key, key);
                    it.case_pattern(Value, value);
                }
                if let Some(rest) = &map.rest {
                    it.take_until(TokenKind::DoubleStar, rest.start());
                    it.group(Kind::SplatPattern, Plain, |it| {
                        it.leaf(Kind::Identifier, Plain, rest)
                    });
                }
            }),
            Pattern::MatchClass(class) => self.node(Kind::ClassPattern, Plain, class, |it| {
                it.dotted_name(Plain, &*class.cls);
                class.arguments.patterns.iter().for_each(|item| it.case_pattern(Plain, item));
                class.arguments.keywords.iter().for_each(|item| it.keyword_pattern(item));
            }),
            Pattern::MatchStar(rest) => self.node(Kind::SplatPattern, Plain, rest, |it| {
                rest.name.iter().for_each(|name| it.leaf(Kind::Identifier, Plain, name));
            }),
            Pattern::MatchAs(ast::PatternMatchAs { pattern: Some(inner), name, .. }) => {
                self.node(Kind::AsPattern, Plain, pattern, |it| {
                    it.case_pattern(Plain, inner);
                    name.iter().for_each(|name| it.leaf(Kind::Identifier, Plain, name));
                });
            }
            Pattern::MatchAs(it) => it.name.iter().for_each(|name| self.dotted_name(Plain, name)),
            Pattern::MatchOr(choices) => self.node(Kind::UnionPattern, Plain, choices, |it| {
                choices.patterns.iter().for_each(|choice| it.pattern(choice));
            }),
        }
    }

    fn keyword_pattern(&mut self, keyword: &ast::PatternKeyword) {
        self.node(Kind::CasePattern, Plain, keyword, |it| {
            it.node(Kind::KeywordPattern, Plain, keyword, |it| {
                it.leaf(Kind::Identifier, Plain, &keyword.attr);
                it.pattern(&keyword.pattern);
            });
        });
    }

    fn constant(&mut self, field: Field, value: &Expr) {
        match (value, StringLike::try_from(value)) {
            (_, Ok(string)) => self.string(field, string),
            (Expr::Attribute(_) | Expr::Name(_), _) => self.dotted_name(field, value),
            (Expr::BinOp(_), _) => self.leaf(Kind::ComplexPattern, field, value),
            (Expr::UnaryOp(it), _) => self.leaf(kind_of(&it.operand), field, &*it.operand),
            _ => self.leaf(kind_of(value), field, value),
        }
    }
}
