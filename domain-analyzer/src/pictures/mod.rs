//! Pictures of a subject. Each is worked out once, as a [`Line`] or a [`Map`], and then drawn as
//! text or as SVG.
//!
//! Gaps and overlaps are never found here. They are the flaws that the checks report.

mod axis;
mod cause_effect;
mod graph;
mod html;
mod layout;
mod line;
mod machine;
mod map;
mod plane;
mod scheme;
mod svg;
#[cfg(test)]
mod tests;
mod text;

pub use html::{PICTURE_STYLE, escaped_html};
use line::Line;
use map::Map;
use scheme::Scheme;

use crate::checks::Flaw;
use crate::model::{ExistingCase, Expr, Op, Type};
use crate::study::Study;

/// Number lines for one table or function, beyond which the lesser terms get none.
const MAX_LINES: usize = 3;

#[derive(Default)]
pub struct Pictures(Vec<Picture>);

enum Picture {
    Line(Line),
    Map(Map),
    Graph(graph::Graph),
}

/// What the pictures of a subject are made from.
pub(crate) struct Scene<'a> {
    pub study: &'a Study<'a>,
    pub flaws: &'a [Flaw],
    /// `None` for a spec without a function, which cannot have any.
    pub tests: Option<&'a [ExistingCase]>,
}

impl Scene<'_> {
    pub fn pictures(&self) -> Pictures {
        let mut pictures = Vec::from_iter(cause_effect::graph(self).map(Picture::Graph));
        // The terms whose edges some picture shows already.
        let mut shown: Vec<Expr> = Vec::new();
        for scheme in Scheme::all(self) {
            let mut terms = scheme.terms(self.study);
            let is_alone = terms.len() == 1;
            let map = Map::of(self, &scheme, &terms);
            // Where there can be tests, it takes a line to show which edges have one.
            let mapped = map.iter().filter(|_| self.tests.is_none());
            shown.extend(mapped.flat_map(|map| [map.x.term.clone(), map.y.term.clone()]));
            let has_flaws = map.is_none() && scheme.flaws().next().is_some();
            terms.retain(|term| is_alone || has_flaws || !shown.contains(term));
            pictures.extend(map.map(Picture::Map));
            pictures.extend(self.lines(&scheme, &terms, is_alone));
            shown.extend(terms);
        }
        Pictures(pictures)
    }

    /// The number lines of the terms that read one input.
    pub fn pictures_of(&self, input: usize) -> Pictures {
        let lines = |scheme: &Scheme| {
            let mut terms = scheme.terms(self.study);
            terms.retain(|term| term.inputs().contains(&input));
            self.lines(scheme, &terms, terms.len() == 1)
        };
        Pictures(Scheme::all(self).iter().flat_map(lines).collect())
    }

    fn lines(&self, scheme: &Scheme, terms: &[Expr], is_alone: bool) -> Vec<Picture> {
        let is_worth_a_line = |term: &&Expr| match self.study.ty(term) {
            Type::Bool => is_alone && scheme.flaws().next().is_some(),
            ty => is_alone || (ty.present().is_numeric() && !term.parts().any(divides)),
        };
        let line = |term: &Expr| {
            Line::of(self, scheme, term)
                .or_else(|| Line::of(self, &Scheme::of_conditions(self, term)?, term))
        };
        let lines = terms.iter().filter(is_worth_a_line).take(MAX_LINES).filter_map(line);
        lines.map(Picture::Line).collect()
    }
}

/// A ratio or a remainder says little beside the other terms.
fn divides(expr: &Expr) -> bool {
    matches!(expr.operation(), Some((Op::Div | Op::FloatDiv | Op::Remainder(_), _)))
}

impl Pictures {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The title and the text of each picture that can be drawn in a hover's width.
    pub fn to_text(&self) -> Vec<(String, String)> {
        let drawn = |picture: &Picture| match picture {
            Picture::Line(line) => Some((line.title.clone(), text::line(line))),
            Picture::Map(map) => Some((map.title.clone(), text::map(map)?)),
            Picture::Graph(_) => None,
        };
        self.0.iter().filter_map(drawn).collect()
    }
}
