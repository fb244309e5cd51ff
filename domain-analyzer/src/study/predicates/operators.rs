//! Tai's constraint sets, which expose wrong operators with a number of cases that grows only
//! with the length of a decision.
//!
//! An "and" is made true in each way that its operands can be, all at once, and false by one
//! operand at a time. An "or" is its mirror image.

use foldhash::HashSet;
use itertools::Itertools;

use crate::model::Expr;
use crate::model::predicate::{Circuit, Gate, Predicate};
use crate::study::Study;

/// In a longer decision, a part that is repeated is taken apart only once. Named parts can double
/// the length with each line of a spec.
const MAX_OCCURRENCES: usize = 200;

/// One way for a condition to come out: `x = 5` for a false `x > 5`.
#[derive(Clone)]
pub struct Pin {
    pub words: String,
    pub test: Expr,
}

/// What one case has to be like.
pub struct Demand {
    pub words: String,
    pub goal: Expr,
}

/// The ways for a condition to be false, and to be true.
pub type Pins<'a> = dyn Fn(usize) -> [Vec<Pin>; 2] + 'a;

pub fn truth_values(predicate: &Predicate, condition: usize) -> [Vec<Pin>; 2] {
    [false, true].map(|truth| {
        let words = format!("{} is {truth}", predicate.conditions[condition].0);
        vec![Pin { words, test: predicate.literal((condition, truth)) }]
    })
}

/// The members of the constraint set that can occur, those that make the decision true first.
/// Coupled conditions rule out some others. In their place, each value that was to decide there
/// is asked for alone, with whatever makes it decide.
pub fn demands(study: &Study, predicate: &Predicate, pins: &Pins) -> Vec<Demand> {
    let is_long = predicate.circuit.occurrences().len() > MAX_OCCURRENCES;
    let seen = is_long.then(HashSet::default);
    let mut builder = Builder { predicate, pins, values: Vec::new(), seen };
    let always = Expr::truth(true);
    let [when_false, when_true] = builder.rows(&predicate.circuit, [&always, &always]);
    let possible = |words: String, test: Expr| {
        let goal = predicate.reach.and(&test);
        study.solver.renew();
        study.solver.witness(&goal).map(|_| Demand { words, goal })
    };
    let (values, mut demands, mut is_settled) = (&builder.values, Vec::new(), Vec::new());
    for row in when_true.iter().chain(&when_false) {
        let pins = || row.iter().map(|it| &values[it.0].pin).unique_by(|it| &it.test);
        let words = pins().map(|it| &it.words).join(", ");
        if let Some(demand) = possible(words, Expr::all(pins().map(|it| it.test.clone()))) {
            is_settled.extend(row.iter().filter(|it| it.1).map(|it| it.0));
            demands.push(demand);
        }
    }
    for value in (0..values.len()).filter(|at| !is_settled.contains(at)).map(|at| &values[at]) {
        let words = format!("{}, and decides {}", value.pin.words, predicate.called());
        let read = value.before.and(&value.pin.test);
        let exact = possible(words.clone(), read.and(&value.after)).or_else(|| {
            // What a short circuit skips may have no value at all, such as a field of null.
            let test = predicate.test();
            let is_undefined = |it: &Demand| {
                let values = study.solver.witness(&it.goal);
                values
                    .is_some_and(|it| value.after.holds(&it).is_none() && test.holds(&it).is_some())
            };
            predicate.short_circuits.then(|| possible(words, read))?.filter(is_undefined)
        });
        // `y % 100 = 1` cannot decide beside `y % 4 = 0`, but another value of `y % 100 != 0` can.
        demands.extend(exact.or_else(|| {
            let plain = value.plain.as_ref().filter(|it| it.test != value.pin.test)?;
            let words = format!("{}, and decides {}", plain.words, predicate.called());
            possible(words, value.before.and(&plain.test).and(&value.after))
        }));
    }
    demands
}

/// One value of one occurrence of a condition.
struct Occurrence {
    pin: Pin,
    /// The truth value that the pin is one way to have.
    plain: Option<Pin>,
    /// That the operands before it, and those after it, leave the result to it.
    before: Expr,
    after: Expr,
}

/// Positions of values, each with whether it decides.
type Row = Vec<(usize, bool)>;

struct Builder<'a> {
    predicate: &'a Predicate,
    pins: &'a Pins<'a>,
    values: Vec<Occurrence>,
    /// The parts that have been taken apart, where repeats are left whole.
    seen: Option<HashSet<Circuit>>,
}

impl Builder<'_> {
    /// The rows that make a circuit false, and those that make it true.
    fn rows(&mut self, circuit: &Circuit, [before, after]: [&Expr; 2]) -> [Vec<Row>; 2] {
        let is_repeat = matches!(circuit, Circuit::Join(..))
            && self.seen.as_mut().is_some_and(|seen| !seen.insert(circuit.clone()));
        let mut whole = |pins: Vec<Pin>, plain: Option<&Pin>| {
            let row = |pin: Pin| {
                let (plain, before, after) = (plain.cloned(), before.clone(), after.clone());
                self.values.push(Occurrence { pin, plain, before, after });
                vec![(self.values.len() - 1, true)]
            };
            pins.into_iter().map(row).collect()
        };
        match circuit {
            Circuit::Condition(at) => {
                let ([no, yes], plain) = ((self.pins)(*at), truth_values(self.predicate, *at));
                [whole(no, plain[0].first()), whole(yes, plain[1].first())]
            }
            _ if is_repeat => {
                let test = circuit.to_test(&|at| self.predicate.literal((at, true)));
                [(false, test.not()), (true, test)].map(|(truth, test)| {
                    whole(vec![Pin { words: format!("a repeated part is {truth}"), test }], None)
                })
            }
            Circuit::Not(inner) => {
                let [when_false, when_true] = self.rows(inner, [before, after]);
                [when_true, when_false]
            }
            Circuit::Join(gate, parts) => {
                let passes = |part: &Circuit| {
                    let test = part.to_test(&|at| self.predicate.literal((at, true)));
                    gate.neutral().map_or(Expr::truth(true), |it| test.to_be(it))
                };
                let passes = parts.iter().map(passes).collect_vec();
                let operands = parts.iter().enumerate().map(|(at, part)| {
                    let earlier = before.and(&Expr::all(passes[..at].iter().cloned()));
                    self.rows(
                        part,
                        [&earlier, &Expr::all(passes[at + 1..].iter().cloned()).and(after)],
                    )
                });
                operands.reduce(|a, b| joined(*gate, a, b)).unwrap_or_default()
            }
        }
    }
}

fn joined(gate: Gate, a: [Vec<Row>; 2], b: [Vec<Row>; 2]) -> [Vec<Row>; 2] {
    let Some(neutral) = gate.neutral() else {
        let alike = [side_by_side(&a[0], &b[0][..1]), side_by_side(&a[1][..1], &b[1])];
        let unlike = [side_by_side(&a[1], &b[0]), side_by_side(&a[0][..1], &b[1][..1])];
        return [alike.concat(), unlike.concat()];
    };
    let (passing, settling) = (usize::from(neutral), usize::from(!neutral));
    let at_rest = |rows: &[Row]| [rows[0].iter().map(|it| (it.0, false)).collect()];
    let by_one = [
        side_by_side(&a[settling], &at_rest(&b[passing])),
        side_by_side(&at_rest(&a[passing]), &b[settling]),
    ];
    let mut rows = [side_by_side(&a[passing], &b[passing]), by_one.concat()];
    rows.rotate_left(passing);
    rows
}

/// The fewest rows in which each row of both lists occurs.
fn side_by_side(a: &[Row], b: &[Row]) -> Vec<Row> {
    let rows = std::iter::zip(a.iter().cycle(), b.iter().cycle()).take(a.len().max(b.len()));
    rows.map(|(a, b)| [&a[..], b].concat()).collect()
}
