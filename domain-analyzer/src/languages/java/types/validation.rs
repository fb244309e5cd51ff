//! The bounds that Bean Validation's annotations state.

use super::Ty;
use crate::languages::Syntax;
use crate::languages::java::names::Names;
use crate::languages::java::outline::Annotation;
use crate::languages::java::{lower, regex};
use crate::model::{Cmp, Expr, Num, Op, Type, Unit, Value};

/// What the annotations of a declaration ask of a value of its type.
pub fn bounds(names: &Names, declaration: Syntax, ty: &Ty, value: &Expr) -> Option<Expr> {
    let packages = ["jakarta.validation", "javax.validation", "org.hibernate.validator"];
    if !packages.iter().any(|it| names.class.unit.outline.imports_from(it)) {
        return None;
    }
    let annotations = Annotation::all(declaration);
    let bounded = Bounded { names, value, model: super::model(names, ty, 0).present().clone() };
    let tests: Vec<Expr> = annotations.iter().filter_map(|it| bounded.test(*it)).collect();
    let is_required =
        annotations.iter().any(|it| matches!(it.name(), "NotNull" | "NotEmpty" | "NotBlank"));
    let is_null = value.compare_to(Cmp::Eq, Value::Null);
    let test = match ty {
        Ty::Primitive(_) => Expr::all(tests),
        _ if is_required => is_null.not().and(&Expr::all(tests)),
        _ => is_null.or(&Expr::all(tests)),
    };
    test.value().is_none().then_some(test)
}

struct Bounded<'a> {
    names: &'a Names<'a>,
    value: &'a Expr,
    model: Type,
}

impl Bounded<'_> {
    fn test(&self, annotation: Annotation) -> Option<Expr> {
        // A bound of a group holds only when that group is validated.
        if annotation.element("groups").is_some() || annotation.element("flags").is_some() {
            return None;
        }
        let element = |name| annotation.element(name).map(|it| lower::constant(self.names, it));
        let is_open = element("inclusive") == Some(Value::Bool(false));
        let between = |compare: &dyn Fn(Cmp, Value) -> Option<Expr>| {
            let ends = [(Cmp::Ge, "min"), (Cmp::Le, "max")];
            Some(Expr::all(ends.into_iter().filter_map(|(cmp, end)| compare(cmp, element(end)?))))
        };
        match annotation.name() {
            "DecimalMin" if is_open => self.number(Cmp::Gt, element("value")?),
            "DecimalMax" if is_open => self.number(Cmp::Lt, element("value")?),
            "Min" | "DecimalMin" => self.number(Cmp::Ge, element("value")?),
            "Max" | "DecimalMax" => self.number(Cmp::Le, element("value")?),
            "Positive" => self.number(Cmp::Gt, Value::int(0)),
            "PositiveOrZero" => self.number(Cmp::Ge, Value::int(0)),
            "Negative" => self.number(Cmp::Lt, Value::int(0)),
            "NegativeOrZero" => self.number(Cmp::Le, Value::int(0)),
            "Range" => between(&|cmp, end| self.number(cmp, end)),
            "Size" | "Length" => between(&|cmp, end| self.length(cmp, end)),
            "NotEmpty" => self.length(Cmp::Ge, Value::int(1)),
            "NotBlank" => self.matches(r"[\s\S]*[^\x00-\x20][\s\S]*"),
            "Pattern" => self.matches(element("regexp")?.as_text()?),
            _ => None,
        }
    }

    fn number(&self, cmp: Cmp, bound: Value) -> Option<Expr> {
        let bound = bound.as_num().or_else(|| Num::parse(bound.as_text()?))?;
        self.model.is_numeric().then(|| self.value.compare_to(cmp, self.model.value_at(&bound)))
    }

    fn length(&self, cmp: Cmp, bound: Value) -> Option<Expr> {
        let has_length = matches!(self.model, Type::Text | Type::List(..) | Type::Map(..));
        let length = Expr::apply(Op::Len(Unit::Utf16), vec![self.value.clone()]);
        (has_length && bound.is_known()).then(|| length.compare_to(cmp, bound))
    }

    fn matches(&self, source: &str) -> Option<Expr> {
        let pattern = regex::pattern(source).filter(|_| self.model == Type::Text)?;
        Some(Expr::apply(Op::Matches(pattern), vec![self.value.clone()]))
    }
}
