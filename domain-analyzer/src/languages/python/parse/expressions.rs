//! Expressions, with their parameters, arguments and strings.

use std::mem::take;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, CmpOp, Expr, StringFlags, StringLike, StringLikePart};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::builder::Builder;
use super::kinds::Field::{self, *};
use super::kinds::Kind;

impl Builder<'_> {
    /// With its parentheses, for which Ruff's tree has no nodes.
    pub fn expression(&mut self, mut field: Field, expression: &Expr) {
        let parentheses = self.approach(expression.start());
        for _ in 0..parentheses {
            self.open(Kind::ParenthesizedExpression, take(&mut field));
            self.take(TokenKind::Lpar);
        }
        match (StringLike::try_from(expression), kind_of(expression)) {
            (Ok(string), _) => self.string(field, string),
            (_, kind) if expression.is_name_expr() || expression.is_literal_expr() => {
                self.leaf(kind, field, expression);
            }
            (_, kind) => self.node(kind, field, expression, |it| it.parts(expression)),
        }
        for _ in 0..parentheses {
            self.take(TokenKind::Rpar);
            self.close();
        }
    }

    pub fn expressions<'e>(&mut self, field: Field, all: impl IntoIterator<Item = &'e Expr>) {
        all.into_iter().for_each(|it| self.expression(field, it));
    }

    /// The items of a tuple without parentheses, or else the one expression.
    pub fn listed(&mut self, field: Field, expression: &Expr) {
        match expression {
            Expr::Tuple(tuple) if !tuple.parenthesized => self.expressions(field, &tuple.elts),
            _ => self.expression(field, expression),
        }
    }

    pub fn wrapped(&mut self, kind: Kind, field: Field, expression: &Expr) {
        self.approach(expression.start());
        self.group(kind, field, |it| it.expression(Plain, expression));
    }

    /// An expression with the keyword or sign before it.
    pub fn prefixed(&mut self, kind: Kind, field: Field, prefix: TokenKind, operand: &Expr) {
        self.take_until(prefix, operand.start());
        self.group(kind, field, |it| it.expression(Plain, operand));
    }

    pub fn annotation(&mut self, field: Field, annotation: Option<&Expr>) {
        annotation.iter().for_each(|it| self.wrapped(Kind::Type, field, it));
    }

    pub fn infix(&mut self, left: &Expr, right: &Expr) {
        self.expression(Left, left);
        self.take_as(Kind::Token, Operator, 1);
        self.expression(Right, right);
    }

    fn parts(&mut self, expression: &Expr) {
        match expression {
            Expr::BoolOp(it) => self.junction(&it.values),
            Expr::BinOp(it) => self.infix(&it.left, &it.right),
            Expr::UnaryOp(it) => {
                self.take_as(Kind::Token, if it.op.is_not() { Plain } else { Operator }, 1);
                self.expression(Argument, &it.operand);
            }
            Expr::Compare(it) => self.comparison(it),
            Expr::Named(it) => {
                self.expression(Name, &it.target);
                self.expression(Value, &it.value);
            }
            Expr::Lambda(it) => {
                it.parameters.iter().for_each(|it| self.parameters(Kind::LambdaParameters, it));
                self.expression(Body, &it.body);
            }
            Expr::If(it) => self.expressions(Plain, [&*it.body, &it.test, &it.orelse]),
            Expr::Dict(it) => {
                it.iter().for_each(|it| self.entry(Plain, it.key.as_ref(), &it.value))
            }
            Expr::Set(ast::ExprSet { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.expressions(Plain, elts);
            }
            Expr::Tuple(it) => {
                if it.parenthesized {
                    self.take(TokenKind::Lpar);
                }
                self.expressions(Plain, &it.elts);
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.take(TokenKind::Lpar);
                self.expression(Body, elt);
                self.clauses(generators);
            }
            Expr::DictComp(it) => {
                self.entry(Body, it.key.as_deref(), &it.value);
                self.clauses(&it.generators);
            }
            Expr::Await(ast::ExprAwait { value, .. })
            | Expr::YieldFrom(ast::ExprYieldFrom { value, .. })
            | Expr::Starred(ast::ExprStarred { value, .. }) => self.expression(Plain, value),
            Expr::Yield(it) => self.expressions(Plain, it.value.as_deref()),
            Expr::Call(it) => {
                self.expression(Function, &it.func);
                self.arguments(Arguments, &it.arguments);
            }
            Expr::Attribute(it) => {
                self.expression(Object, &it.value);
                self.leaf(Kind::Identifier, Attribute, &it.attr);
            }
            Expr::Subscript(it) => {
                self.expression(Value, &it.value);
                self.listed(Subscript, &it.slice);
            }
            Expr::Slice(it) => {
                let bounds = [&it.lower, &it.upper, &it.step];
                self.expressions(Plain, bounds.into_iter().filter_map(Option::as_deref));
            }
            _ => {}
        }
    }

    /// `a or b or c` has `a or b` on its left.
    fn junction(&mut self, operands: &[Expr]) {
        let [first, middle @ .., last] = operands else { return };
        middle.iter().for_each(|_| self.open(Kind::BooleanOperator, Left));
        self.expression(Left, first);
        for operand in middle {
            self.take_as(Kind::Token, Operator, 1);
            self.expression(Right, operand);
            self.close();
        }
        self.take_as(Kind::Token, Operator, 1);
        self.expression(Right, last);
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare) {
        self.expression(Plain, &comparison.left);
        for (operator, operand) in std::iter::zip(&comparison.ops, &comparison.comparators) {
            match operator {
                CmpOp::NotIn => self.take_as(Kind::NotIn, Operators, 2),
                CmpOp::IsNot => self.take_as(Kind::IsNot, Operators, 2),
                _ => self.take_as(Kind::Token, Operators, 1),
            }
            self.expression(Plain, operand);
        }
    }

    fn entry(&mut self, field: Field, key: Option<&Expr>, value: &Expr) {
        let Some(key) = key else {
            return self.prefixed(Kind::DictionarySplat, field, TokenKind::DoubleStar, value);
        };
        self.approach(key.start());
        self.group(Kind::Pair, field, |it| {
            it.expression(Key, key);
            it.expression(Value, value);
        });
    }

    fn clauses(&mut self, clauses: &[ast::Comprehension]) {
        for clause in clauses {
            self.take_before(clause.start());
            self.group(Kind::ForInClause, Plain, |it| {
                it.expression(Left, &clause.target);
                it.expression(Right, &clause.iter);
            });
            for test in &clause.ifs {
                self.prefixed(Kind::IfClause, Plain, TokenKind::If, test);
            }
        }
    }

    pub fn arguments(&mut self, field: Field, arguments: &ast::Arguments) {
        if let ([only @ Expr::Generator(generator)], []) = (&*arguments.args, &*arguments.keywords)
            && !generator.parenthesized
        {
            return self.node(Kind::GeneratorExpression, field, arguments, |it| it.parts(only));
        }
        self.node(Kind::ArgumentList, field, arguments, |it| {
            it.take(TokenKind::Lpar);
            for argument in arguments.iter_source_order() {
                match argument {
                    ast::ArgOrKeyword::Arg(value) => it.expression(Plain, value),
                    ast::ArgOrKeyword::Keyword(keyword) => it.keyword(keyword),
                }
            }
        });
    }

    fn keyword(&mut self, keyword: &ast::Keyword) {
        let Some(name) = &keyword.arg else { return self.entry(Plain, None, &keyword.value) };
        self.node(Kind::KeywordArgument, Plain, keyword, |it| {
            it.leaf(Kind::Identifier, Name, name);
            it.expression(Value, &keyword.value);
        });
    }

    pub fn parameters(&mut self, kind: Kind, all: &ast::Parameters) {
        self.node(kind, Parameters, all, |it| {
            let separator = |it: &mut Self, token, kind| {
                it.take_until(token, all.end());
                if it.peek().is_some_and(|next| next.kind() == token) {
                    it.take_as(kind, Plain, 1);
                }
            };
            all.posonlyargs.iter().for_each(|parameter| it.parameter(parameter));
            if !all.posonlyargs.is_empty() {
                separator(it, TokenKind::Slash, Kind::PositionalSeparator);
            }
            all.args.iter().for_each(|parameter| it.parameter(parameter));
            match &all.vararg {
                Some(rest) => it.rest(Kind::ListSplatPattern, rest),
                None if all.kwonlyargs.is_empty() => {}
                None => separator(it, TokenKind::Star, Kind::KeywordSeparator),
            }
            all.kwonlyargs.iter().for_each(|parameter| it.parameter(parameter));
            all.kwarg.iter().for_each(|rest| it.rest(Kind::DictionarySplatPattern, rest));
        });
    }

    fn parameter(&mut self, parameter: &ast::ParameterWithDefault) {
        let (kind, field) = match (parameter.annotation(), parameter.default()) {
            (None, None) => return self.leaf(Kind::Identifier, Plain, parameter.name()),
            (Some(_), None) => (Kind::TypedParameter, Plain),
            (None, Some(_)) => (Kind::DefaultParameter, Name),
            (Some(_), Some(_)) => (Kind::TypedDefaultParameter, Name),
        };
        self.node(kind, Plain, parameter, |it| {
            it.leaf(Kind::Identifier, field, parameter.name());
            it.annotation(Type, parameter.annotation());
            it.expressions(Value, parameter.default());
        });
    }

    fn rest(&mut self, kind: Kind, parameter: &ast::Parameter) {
        let starred = |it: &mut Self| {
            it.group(kind, Plain, |it| it.leaf(Kind::Identifier, Plain, &parameter.name));
            it.annotation(Type, parameter.annotation());
        };
        self.take_before(parameter.start());
        match parameter.annotation() {
            Some(_) => self.group(Kind::TypedParameter, Plain, starred),
            None => starred(self),
        }
    }

    pub fn string(&mut self, field: Field, string: StringLike) {
        let literals =
            |it: &mut Self, field| string.parts().for_each(|part| it.literal(field, part));
        match string.is_implicit_concatenated() {
            true => self.node(Kind::ConcatenatedString, field, string, |it| literals(it, Plain)),
            false => literals(self, field),
        }
    }

    fn literal(&mut self, field: Field, literal: StringLikePart) {
        let (flags, whole) = (literal.flags(), literal.range());
        let opener = TextRange::at(whole.start(), flags.opener_len().min(whole.len()));
        let inner_end = (whole.end() - flags.closer_len().min(whole.len())).max(opener.end());
        self.node(Kind::String, field, whole, |it| {
            it.leaf(Kind::StringStart, Plain, opener);
            match literal {
                StringLikePart::FString(ast::FString { elements, .. })
                | StringLikePart::TString(ast::TString { elements, .. }) => {
                    elements.iter().for_each(|piece| it.piece(Kind::Interpolation, piece));
                }
                _ => it.leaf(Kind::StringContent, Plain, TextRange::new(opener.end(), inner_end)),
            }
            it.leaf(Kind::StringEnd, Plain, TextRange::new(inner_end, whole.end()));
        });
    }

    fn piece(&mut self, kind: Kind, piece: &ast::InterpolatedStringElement) {
        let Some(hole) = piece.as_interpolation() else {
            return self.leaf(Kind::StringContent, Plain, piece);
        };
        self.node(kind, Plain, hole, |it| {
            it.expression(Expression, &hole.expression);
            if !hole.conversion.is_none() {
                it.take_until(TokenKind::Exclamation, hole.end());
                it.take_as(Kind::TypeConversion, TypeConversion, 2);
            }
            if let Some(spec) = &hole.format_spec {
                let with_colon = spec.range().sub_start(TextSize::of(':'));
                it.node(Kind::FormatSpecifier, FormatSpecifier, with_colon, |it| {
                    spec.elements.iter().for_each(|piece| it.piece(Kind::FormatExpression, piece));
                });
            }
        });
    }
}

pub fn kind_of(expression: &Expr) -> Kind {
    match expression {
        Expr::BoolOp(_) => Kind::BooleanOperator,
        Expr::Named(_) => Kind::NamedExpression,
        Expr::BinOp(_) => Kind::BinaryOperator,
        Expr::UnaryOp(it) if it.op.is_not() => Kind::NotOperator,
        Expr::UnaryOp(_) => Kind::UnaryOperator,
        Expr::Lambda(_) => Kind::Lambda,
        Expr::If(_) => Kind::ConditionalExpression,
        Expr::Dict(_) => Kind::Dictionary,
        Expr::Set(_) => Kind::Set,
        Expr::ListComp(_) => Kind::ListComprehension,
        Expr::SetComp(_) => Kind::SetComprehension,
        Expr::DictComp(_) => Kind::DictionaryComprehension,
        Expr::Generator(_) => Kind::GeneratorExpression,
        Expr::Await(_) => Kind::Await,
        Expr::Yield(_) | Expr::YieldFrom(_) => Kind::Yield,
        Expr::Compare(_) => Kind::ComparisonOperator,
        Expr::Call(_) => Kind::Call,
        Expr::FString(_) | Expr::TString(_) | Expr::StringLiteral(_) | Expr::BytesLiteral(_) => {
            Kind::String
        }
        Expr::NumberLiteral(it) if it.value.is_int() => Kind::Integer,
        Expr::NumberLiteral(_) => Kind::Float,
        Expr::BooleanLiteral(it) if it.value => Kind::True,
        Expr::BooleanLiteral(_) => Kind::False,
        Expr::NoneLiteral(_) => Kind::None,
        Expr::EllipsisLiteral(_) => Kind::Ellipsis,
        Expr::Attribute(_) => Kind::Attribute,
        Expr::Subscript(_) => Kind::Subscript,
        Expr::Starred(it) if it.ctx.is_store() => Kind::ListSplatPattern,
        Expr::Starred(_) => Kind::ListSplat,
        Expr::Name(_) | Expr::IpyEscapeCommand(_) => Kind::Identifier,
        Expr::List(it) if it.ctx.is_store() => Kind::ListPattern,
        Expr::List(_) => Kind::List,
        Expr::Tuple(it) => match (it.ctx.is_store(), it.parenthesized) {
            (true, true) => Kind::TuplePattern,
            (true, false) => Kind::PatternList,
            (false, true) => Kind::Tuple,
            (false, false) => Kind::ExpressionList,
        },
        Expr::Slice(_) => Kind::Slice,
    }
}
