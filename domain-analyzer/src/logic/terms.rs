//! The unknowns of a question. A term is an input, a part of one, or anything that is not looked into.

use foldhash::HashMap;

use super::World;
use super::intervals::{Cut, Intervals};
use crate::model::{Absent, Bitwise, Cmp, Expr, Input, Num, Op, TimeKind, Type, Unit, Value};

pub type TermId = usize;

/// The tag of a value that is none of the term's constants: a number, a list, some other text.
pub const ORDINARY: i64 = 0;
/// Far from the other tags, so that a missing value is chosen last.
const NULL: i64 = 1 << 40;
const UNDEFINED: i64 = NULL + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var {
    pub term: TermId,
    pub facet: Facet,
    /// One bit, which a term shares with its length.
    pub group: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Facet {
    /// Which of its constants the term is, or `ORDINARY`.
    Tag,
    Number,
    /// 1 if it fails every comparison, as NaN does.
    Unordered,
}

/// Which way a compiled formula may err.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// It admits at least every real input, so "none" is a proof.
    Proof(World),
    /// It admits mostly real inputs, and each is checked afterwards.
    Witness,
}

pub struct Terms {
    pub aim: Aim,
    pub inputs: Vec<Input>,
    all: Vec<Term>,
    ids: HashMap<Expr, TermId>,
}

pub struct Term {
    pub expr: Expr,
    pub ty: Type,
    pub step: Option<Num>,
    /// Tag `n + 1` stands for constant `n`.
    constants: Vec<Value>,
    tags: Intervals,
    numbers: Intervals,
    group: u64,
    /// The term for its length in characters.
    pub length: Option<TermId>,
}

impl Terms {
    pub fn new(aim: Aim, inputs: Vec<Input>) -> Self {
        Self { aim, inputs, all: Vec::new(), ids: HashMap::default() }
    }

    /// Whether a value may be other than its type says.
    pub fn is_open(&self) -> bool {
        matches!(self.aim, Aim::Proof(World::Typed | World::Loose))
    }

    pub fn find(&self, expr: &Expr) -> Option<TermId> {
        self.ids.get(expr).copied()
    }

    pub fn id(&mut self, expr: &Expr) -> TermId {
        if let Some(id) = self.find(expr) {
            return id;
        }
        let owner = expr.operands_of(&Op::Len(Unit::Chars)).map(|args| self.id(&args[0]));
        let id = self.all.len();
        let mut term = self.describe(expr, 1 << (id % 64));
        if let Some(owner) = owner {
            self.all[owner].length = Some(id);
            term.group = self.all[owner].group;
        }
        self.all.push(term);
        self.ids.insert(expr.clone(), id);
        id
    }

    fn describe(&self, expr: &Expr, group: u64) -> Term {
        let ty = expr.ty(&self.inputs);
        let is_computed_test = expr.is_test();
        let constants: Vec<Value> = match ty.present() {
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Enum(of) => of.values().collect(),
            _ => Vec::new(),
        };
        let listed_alone = match ty.present() {
            Type::Bool => is_computed_test || self.aim != Aim::Proof(World::Loose),
            Type::Enum(_) => !self.is_open(),
            _ => false,
        };
        let absent = match ty {
            Type::Optional(_, Absent::Null) => vec![NULL],
            Type::Optional(_, Absent::Undefined) => vec![UNDEFINED],
            Type::Optional(_, Absent::Either) => vec![NULL, UNDEFINED],
            _ => Vec::new(),
        };
        let tags = (i64::from(listed_alone)..=constants.len() as i64).chain(absent);
        let step = match (ty.present(), expr.operation()) {
            (_, Some((Op::Quotient(_), _))) => Some(Num::ONE),
            (Type::Number | Type::Any, _) if self.aim == Aim::Witness => Some(Num::ONE),
            (ty, _) => ty.step(),
        };
        let numbers = match (expr.operation(), ty.present().limits()) {
            (_, Some((least, greatest))) => Intervals::closed(least, greatest),
            (Some((Op::Len(_), _)), _) => Intervals::comparing(Cmp::Ge, Num::ZERO),
            (Some((Op::Bits(Bitwise::And), [_, mask])), _) => {
                let mask = mask.value().and_then(Value::as_num).filter(|it| !it.is_negative());
                mask.map_or(Intervals::all(), |mask| Intervals::closed(Num::ZERO, mask))
            }
            _ => Intervals::between(Cut::Bottom, Cut::Top),
        };
        let tags = Intervals::points(tags.map(Num::from)).on_grid(Some(&Num::ONE));
        Term { expr: expr.clone(), ty, step, constants, tags, numbers, group, length: None }
    }

    pub fn var(&self, term: TermId, facet: Facet) -> Var {
        Var { term, facet, group: self.all[term].group }
    }

    /// The tags for which a term equals a constant that is not a number.
    pub fn tags_of(&mut self, term: TermId, constant: &Value) -> Intervals {
        let open = self.is_open();
        let term = &mut self.all[term];
        let equal = |known: &Value| known == constant || known.equals(constant) == Some(true);
        let mut tags: Vec<i64> = match constant {
            Value::Null => vec![NULL],
            Value::Undefined => vec![UNDEFINED],
            _ => (1..).zip(&term.constants).filter(|(_, it)| equal(it)).map(|(at, _)| at).collect(),
        };
        let fits = match term.ty.present() {
            Type::Any => !constant.is_absent(),
            ty => *ty == Type::Text && constant.as_text().is_some(),
        };
        if tags.is_empty() && (open || fits) {
            term.constants.push(constant.clone());
            tags.push(term.constants.len() as i64);
        }
        let tags = Intervals::points(tags.into_iter().map(Num::from));
        if open || fits {
            term.tags = term.tags.union(&tags).on_grid(Some(&Num::ONE));
        }
        tags
    }

    /// The tags of a value that is there.
    pub fn present_tags() -> Intervals {
        Intervals::comparing(Cmp::Lt, NULL.into()).on_grid(Some(&Num::ONE))
    }

    pub fn may_be_unordered(&self, term: TermId) -> bool {
        let term = &self.all[term];
        // In JavaScript a value may have no length, and NaN rounds to NaN.
        let is_loosely_whole = |part: &Expr| match part.operation() {
            Some((Op::Len(Unit::Utf16), [of])) => *of.ty(&self.inputs).present() == Type::Any,
            Some((Op::ToInt(_), [of])) => of.ty(&self.inputs).present().step().is_none(),
            _ => false,
        };
        self.aim != Aim::Witness
            && (term.step.is_none()
                || (self.aim == Aim::Proof(World::Loose)
                    && term.expr.parts().any(is_loosely_whole)))
    }

    pub fn domain(&self, var: Var) -> &Intervals {
        static FLAG: std::sync::LazyLock<Intervals> =
            std::sync::LazyLock::new(|| Intervals::closed(Num::ZERO, Num::ONE));
        match var.facet {
            Facet::Tag => &self.all[var.term].tags,
            Facet::Number => &self.all[var.term].numbers,
            Facet::Unordered => &FLAG,
        }
    }

    pub fn step(&self, var: Var) -> Option<&Num> {
        if var.facet == Facet::Number { self.all[var.term].step.as_ref() } else { Some(&Num::ONE) }
    }

    pub fn pick(&self, var: Var, among: &Intervals) -> Option<Num> {
        let ty = self.all[var.term].ty.present();
        let anchor = if var.facet == Facet::Number { anchor(ty) } else { Num::ZERO };
        among.simplest(self.step(var), &anchor)
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id]
    }
}

impl Term {
    /// The constant that a tag stands for.
    pub fn constant(&self, tag: &Num) -> Option<Value> {
        match tag.to_i64()? {
            NULL => Some(Value::Null),
            UNDEFINED => Some(Value::Undefined),
            tag => self.constants.get(usize::try_from(tag - 1).ok()?).cloned(),
        }
    }

    /// Its constants with their tags, the missing values last.
    pub fn constants(&self) -> impl Iterator<Item = (Num, Value)> {
        let tags = (1..=self.constants.len() as i64).chain([NULL, UNDEFINED]).map(Num::from);
        tags.filter_map(|tag| Some((tag.clone(), self.constant(&tag)?)))
    }
}

/// The value of a type to stay close to. It is 1 and not 0, which divides badly and is false.
pub fn anchor(ty: &Type) -> Num {
    const JANUARY_15_2024: i64 = 19_737 * TimeKind::DAY;
    Num::from(match ty {
        Type::Char => 'a' as i64,
        Type::Time(TimeKind::Date | TimeKind::DateTime) => JANUARY_15_2024,
        Type::Time(TimeKind::TimeOfDay) => TimeKind::DAY / 2,
        Type::Time(TimeKind::Duration) => 60,
        _ => 1,
    })
}
