//! Boxes and arrows, from left to right. `layout-rs` places them, and they are drawn here.

use itertools::Itertools;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use unicode_width::UnicodeWidthStr;

use super::html::Locate;
use super::layout::fitted;
use super::svg::{COLUMN, Canvas, ROW};
use crate::model::Span;

/// A larger graph cannot be read, and takes long to lay out.
const MAX_NODES: usize = 80;
const MAX_LINKS: usize = 200;
/// In columns.
const MAX_LABEL: usize = 32;

#[derive(Default)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// The symbols that it uses, with their meanings.
    pub key: Vec<(char, &'static str)>,
}

pub struct Node {
    pub label: String,
    pub tip: String,
    pub span: Option<Span>,
    /// Of the style sheet: `valid`, `invalid` or `flaw`, and perhaps `strong` or `dashed`.
    pub class: &'static str,
}

pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub head: Head,
    pub span: Option<Span>,
    /// As that of a node.
    pub class: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    None,
    Arrow,
    /// The ring that negates.
    Ring,
}

impl Graph {
    pub fn can_be_drawn(&self) -> bool {
        (1..=MAX_NODES).contains(&self.nodes.len()) && self.links.len() <= MAX_LINKS
    }

    pub fn to_svg(&self, locate: Locate) -> String {
        let placed = self.placed();
        let mut canvas = Canvas { body: String::new(), locate };
        let (low, high) = placed.bounds();
        let at = |point: Point| ((point.x - low.x) as usize, (point.y - low.y) as usize);
        for (link, curve) in &placed.curves {
            let link = &self.links[*link];
            let tip = format!("{} → {}", self.nodes[link.from].label, self.nodes[link.to].label);
            canvas.group(link.class, link.span, &tip, |canvas| curve.draw(canvas, link.head, &at));
        }
        for (centre, text) in &placed.labels {
            canvas.text("middle halo", at(*centre), text);
        }
        for (node, (corner, size)) in std::iter::zip(&self.nodes, &placed.boxes) {
            let ((x, y), width, height) = (at(*corner), size.x as usize, size.y as usize);
            canvas.group(node.class, node.span, &node.tip, |canvas| {
                canvas.rectangle("area box", [x, y, width, height]);
                let label = fitted(&node.label, MAX_LABEL);
                canvas.text("middle name", (x + width / 2, y + height / 2), &label);
            });
        }
        let (width, height) = at(high);
        canvas.finish(&self.title, width, height)
    }

    fn placed(&self) -> Placed {
        let mut graph = VisualGraph::new(Orientation::LeftToRight);
        // The library takes a letter to be as wide as the font is high.
        let look = StyleAttr { font_size: COLUMN, ..StyleAttr::simple() };
        let add = |node: &Node| {
            let width = (fitted(&node.label, MAX_LABEL).width() + 2) * COLUMN;
            let size = Point::new(width as f64, (ROW + 4) as f64);
            let shape = ShapeKind::new_box("");
            let mut element = Element::create(shape, look.clone(), Orientation::TopToBottom, size);
            element.pos = Position::new(Point::zero(), size, Point::zero(), Point::new(56.0, 16.0));
            graph.add_node(element)
        };
        let handles = self.nodes.iter().map(add).collect_vec();
        for (at, link) in self.links.iter().enumerate() {
            let plain = Arrow::simple(&fitted(&link.label, MAX_LABEL));
            let arrow = Arrow { look: look.clone(), properties: Some(at.to_string()), ..plain };
            graph.add_edge(arrow, handles[link.from], handles[link.to]);
        }
        let mut placed = Placed::default();
        graph.do_it(false, false, false, &mut placed);
        let corners = handles.iter().map(|it| graph.pos(*it).bbox(false));
        placed.boxes = corners.map(|(low, high)| (low, high.sub(low))).collect();
        placed
    }
}

#[derive(Default)]
struct Placed {
    /// The top left corner and the size of each node.
    boxes: Vec<(Point, Point)>,
    curves: Vec<(usize, Curve)>,
    labels: Vec<(Point, String)>,
}

/// The start and its control point, then a control point and an end for each piece.
struct Curve {
    points: Vec<Point>,
    /// It is laid out against the direction of its link.
    is_reversed: bool,
}

impl Placed {
    fn bounds(&self) -> (Point, Point) {
        let boxes = self.boxes.iter().flat_map(|(corner, size)| [*corner, corner.add(*size)]);
        let labels = self.labels.iter().flat_map(|(centre, text)| {
            let half = Point::new((text.width() * COLUMN) as f64, ROW as f64).scale(0.5);
            [centre.sub(half), centre.add(half)]
        });
        let curves = self.curves.iter().flat_map(|it| it.1.points.iter().copied());
        let points = boxes.chain(labels).chain(curves).collect_vec();
        let outmost = |pick: fn(f64, f64) -> f64| {
            let further = |a: Point, b: Point| Point::new(pick(a.x, b.x), pick(a.y, b.y));
            points.iter().copied().reduce(further).unwrap_or(Point::zero())
        };
        (outmost(f64::min).sub(Point::splat(4.0)), outmost(f64::max).add(Point::splat(4.0)))
    }
}

impl Curve {
    fn draw(&self, canvas: &mut Canvas, head: Head, at: &dyn Fn(Point) -> (usize, usize)) {
        let listed = |points: &[Point]| {
            points.iter().map(|it| at(*it)).map(|(x, y)| format!("{x} {y}")).join(" ")
        };
        let [start, first, .., last, end] = self.points[..] else { return };
        let rest = self.points[4..].chunks(2).map(|it| format!("S{}", listed(it))).join("");
        canvas.path("link", &format!("M{}C{}{rest}", listed(&[start]), listed(&self.points[1..4])));
        let (tip, from) = if self.is_reversed { (start, first) } else { (end, last) };
        let back = from.sub(tip).scale(1.0 / from.distance_to(tip).max(1.0));
        let (base, side) = (tip.add(back.scale(9.0)), Point::new(back.y, -back.x).scale(4.0));
        match head {
            Head::None => {}
            Head::Arrow => canvas
                .path("head", &format!("M{}z", listed(&[tip, base.add(side), base.sub(side)]))),
            Head::Ring => canvas.circle("end open", at(tip.add(back.scale(5.0)))),
        }
    }
}

impl RenderBackend for Placed {
    fn draw_text(&mut self, centre: Point, text: &str, _: &StyleAttr) {
        self.labels.extend((!text.is_empty()).then(|| (centre, text.to_owned())));
    }

    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        (is_reversed, _): (bool, bool),
        _: &StyleAttr,
        properties: Option<String>,
        _: &str,
    ) {
        let points = path.iter().flat_map(|(a, b)| [*a, *b]).collect();
        let link = properties.and_then(|it| it.parse().ok());
        self.curves.extend(link.map(|link| (link, Curve { points, is_reversed })));
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
