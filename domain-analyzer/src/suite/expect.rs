//! What a case should give: what the spec says, else what the source does, else a to-do.

use std::sync::Arc;

use itertools::Itertools;

use super::outcomes;
use crate::checks::flaws;
use crate::logic::Point;
use crate::model::*;
use crate::program::{Ending, Exit, ExitKind, interpret, observe};
use crate::study::{Claim, Link, Study, convert};

/// A spec, its function, or both.
pub struct Oracle<'a> {
    spec: Option<(&'a Study<'a>, Vec<Claim<'a>>)>,
    function: Option<&'a Study<'a>>,
    link: Option<&'a Link>,
    /// The gaps and overlaps of the spec, and those of the function.
    flawed: [Vec<(Code, Expr)>; 2],
}

/// The outcome that a spec states for an input, if it states just one.
pub fn stated(claims: &[Claim], inputs: &[Value]) -> Option<Expected> {
    let outcome = |claim: &Claim| match claim.region.holds(inputs) {
        Some(applies) => applies.then(|| claim.expected(inputs)),
        // A rule that is not understood may apply too.
        None => claim.region.parts().any(|it| it.as_undecided().is_some()).then_some(None),
    };
    let point = Point::of(inputs);
    let near = claims.iter().filter(|it| !it.hull.excludes(&point));
    near.filter_map(outcome).dedup().exactly_one().ok()?
}

impl<'a> Oracle<'a> {
    pub fn new(
        spec: Option<&'a Study>,
        function: Option<&'a Study>,
        link: Option<&'a Link>,
    ) -> Self {
        let flawed = [spec, function].map(|study| {
            study
                .into_iter()
                .flat_map(flaws)
                .filter_map(|flaw| Some((flaw.finding.code, flaw.region?)))
                .collect()
        });
        Self { spec: spec.map(|spec| (spec, spec.claims())), function, link, flawed }
    }

    /// The regions of a study in which a case can only be a to-do.
    pub fn flawed(&self, study: &Study) -> Vec<Expr> {
        self.flawed[usize::from(study.flow.is_some())]
            .iter()
            .map(|(_, region)| region.clone())
            .collect()
    }

    /// For a case of the spec: the function's arguments, if there is one, and the outcome.
    pub fn for_inputs(&self, inputs: &[Value]) -> (Vec<Value>, Expected) {
        let mut arguments = self.link.map(|link| link.arguments(inputs)).unwrap_or_default();
        let usual = self.spec.as_ref().map(|(spec, _)| spec.subject.usual_environment());
        let expected = match self.expect(Some(inputs), &mut arguments) {
            stated @ (Expected::Returns(_, Origin::Spec) | Expected::Raises(_, Origin::Spec)) => {
                stated
            }
            // Neither the source nor a run says what happens once the environment is set up.
            _ if usual.is_some_and(|it| it.holds(inputs) == Some(false)) => {
                Expected::todo("the spec states no outcome for this environment")
            }
            other => other,
        };
        (arguments, expected)
    }

    /// For a case of the function. An argument that is never looked at may be filled in.
    pub fn for_arguments(&self, arguments: &mut [Value]) -> Expected {
        let inputs = self.link.map(|link| link.usual_inputs(arguments));
        let is_described = |inputs: &Vec<Value>| {
            self.spec.as_ref().is_some_and(|(spec, _)| spec.solver.admits(inputs))
        };
        self.expect(inputs.filter(is_described).as_deref(), arguments)
    }

    fn expect(&self, inputs: Option<&[Value]>, arguments: &mut [Value]) -> Expected {
        if let Some(((_, claims), inputs)) = self.spec.as_ref().zip(inputs) {
            if let Some(todo) = in_flaw(&self.flawed[0], inputs, "spec") {
                return todo;
            }
            if let Some(expected) = stated(claims, inputs) {
                return self.unbuildable(arguments).unwrap_or(expected);
            }
            if claims.iter().any(|claim| claim.region.holds(inputs) == Some(true)) {
                return Expected::todo("the spec does not settle the outcome");
            }
        }
        let Some((function, program)) = self.function.and_then(|it| Some((it, it.program()?)))
        else {
            return Expected::todo("the spec states no outcome");
        };
        if let Some(todo) =
            in_flaw(&self.flawed[1], &function.solver.as_in_a_test(arguments), "function")
        {
            return todo;
        }
        if let Some(expected) = super::close_run::outcome(program, arguments, function.library) {
            return expected;
        }
        if program.dialect.has_open_objects() {
            // A test passes nothing for `*args` and `**kwargs`.
            for (param, argument) in std::iter::zip(&program.params, &mut *arguments) {
                if param.passing == Passing::Rest {
                    *argument = param.when_left_out();
                }
            }
            if let Some(expected) = observed(function, program, arguments) {
                return expected;
            }
        }
        let ending = interpret(program, arguments, function.library);
        if matches!(ending, Ending::Returns(_) | Ending::FallsOff | Ending::Raises(_)) {
            let filled = self.with_nulls(arguments);
            arguments.clone_from_slice(&filled);
        }
        let tells = |exit: &Exit| match &exit.kind {
            ExitKind::Returns(value) => value.value() != Some(&program.dialect.nothing.0),
            kind => *kind != ExitKind::FallsOff,
        };
        let is_procedure = !program.is_generator
            && function.flow.as_ref().is_some_and(|flow| !flow.exits.iter().any(tells));
        let run = super::readings::Run { function: program, arguments, library: function.library };
        let told = self.unbuildable(arguments).or_else(|| run.expected(&ending, is_procedure));
        told.unwrap_or_else(|| match ending {
            Ending::Returns(_) | Ending::FallsOff if is_procedure => {
                Expected::todo("it returns nothing: assert what it changes")
            }
            _ => current_behaviour(program, ending),
        })
    }

    /// Whether the function just fails on a null that it never tests for. Where every reference
    /// may be null, that is no case worth listing.
    pub fn is_stray_null(&self, values: &[Value]) -> bool {
        let Some((function, flow)) = self.function.and_then(|it| Some((it, it.flow.as_ref()?)))
        else {
            return false;
        };
        let (program, arguments) = (&flow.program, &values[..function.arity().min(values.len())]);
        let is_tested = |at: usize| {
            let mut compared = flow.conditions.iter().filter_map(|it| it.test.as_comparison());
            compared.any(|(left, _, right)| {
                left.as_input() == Some(at) && right.value() == Some(&Value::Null)
            })
        };
        let is_list = |at: usize| matches!(program.params[at].ty.present(), Type::List(..));
        let is_stray = |at: usize| match interpret(program, arguments, function.library) {
            Ending::Faults(fault) => fault == Fault::WrongType,
            Ending::Returns(_) | Ending::Raises(_) | Ending::FallsOff => false,
            // An empty list would do better.
            _ => is_list(at),
        };
        let mut nulls = arguments.iter().positions(|it| *it == Value::Null);
        program.dialect.has_null
            && self.spec.is_none()
            && nulls.any(|at| !is_tested(at) && is_stray(at))
    }

    /// With null for each argument that cannot be built, where the language has one.
    pub fn with_nulls(&self, values: &[Value]) -> Vec<Value> {
        let Some(program) = self.function.and_then(Study::program).filter(|it| it.dialect.has_null)
        else {
            return values.to_vec();
        };
        let fill = |(at, value): (usize, &Value)| {
            let is_receiver = at == 0 && program.has_receiver() && *value == Value::Unknown;
            if is_receiver || at >= program.params.len() {
                value.clone()
            } else {
                with_nulls(value)
            }
        };
        values.iter().enumerate().map(fill).collect()
    }

    /// A value of the spec as the function would return it.
    pub fn as_result(&self, expected: &Expected, arguments: &[Value]) -> Expected {
        let (Expected::Returns(value, Origin::Spec), Some(function)) = (expected, self.function)
        else {
            return expected.clone();
        };
        let ty = function.program().map(|program| {
            match interpret(program, arguments, function.library) {
                Ending::Returns(actual)
                    if *program.result.present() == Type::Any && !actual.is_absent() =>
                {
                    actual.ty()
                }
                _ => program.result.clone(),
            }
        });
        Expected::Returns(convert(value, &ty.unwrap_or(Type::Any)), Origin::Spec)
    }

    fn unbuildable(&self, arguments: &[Value]) -> Option<Expected> {
        let params = &self.function?.program()?.params;
        let missing = std::iter::zip(params, arguments)
            .filter(|(param, it)| param.passing != Passing::Rest && !it.is_known());
        let names = crate::study::listed(missing.map(|(param, _)| &param.name));
        (!names.is_empty())
            .then(|| Expected::todo(format!("supply a value for {names}, and the expected result")))
    }
}

/// The outcome in a language with open objects, if the run ends. What cannot be built is filled in.
fn observed(function: &Study, program: &Program, arguments: &mut [Value]) -> Option<Expected> {
    if program.has_receiver() && arguments.first() == Some(&Value::Unknown) {
        return None;
    }
    let mut filled = super::explore::as_in_a_call(program, arguments);
    let run = observe(program, &filled, function.library);
    let exits = || function.flow.iter().flat_map(|it| &it.exits).map(|it| &it.kind);
    let expected = match run.ending {
        Ending::Stuck(_) | Ending::Faults(_) if filled != arguments => return None,
        Ending::Faults(fault)
            if program.is_detached() || fault == Fault::MissingField && run.missing.is_some() =>
        {
            Expected::todo(
                "give the stand-in what the function asks of it, and supply the expected result",
            )
        }
        Ending::Returns(_) | Ending::FallsOff if function.is_procedure() => {
            let change = outcomes::change(program, &run.arguments);
            match change.or_else(|| outcomes::calls(program, &mut filled, function.library)) {
                Some(change) => change,
                None if exits().any(|it| matches!(it, ExitKind::Raises(_))) => {
                    current_behaviour(program, run.ending)
                }
                None => outcomes::receiver(program, &run.arguments)?,
            }
        }
        Ending::Returns(value) => match outcomes::returned(program, &value, &run.arguments) {
            Some(expected) => expected,
            None if arguments.iter().all(Value::is_known) => {
                Expected::Todo(Todo::NotModelled(None))
            }
            None => {
                Expected::todo("supply the arguments that cannot be built, and the expected result")
            }
        },
        ending => current_behaviour(program, ending),
    };
    if !matches!(expected, Expected::Todo(_)) {
        let given = std::iter::zip(&program.params, &filled)
            .filter(|(param, it)| param.default.as_ref() != Some(it));
        if !function.library.can_test(
            program,
            &given.map(|it| it.1.clone()).collect_vec(),
            &expected,
        ) {
            return Some(Expected::Todo(Todo::NotModelled(None)));
        }
        arguments.clone_from_slice(&filled);
    }
    Some(expected)
}

fn in_flaw(flawed: &[(Code, Expr)], values: &[Value], kind: &str) -> Option<Expected> {
    let (code, _) = flawed.iter().find(|(_, region)| region.holds(values) == Some(true))?;
    let article = if *code == Code::Overlap { "an" } else { "a" };
    Some(Expected::todo(format!(
        "this input is in {article} {code} of the {kind}: decide what it should give"
    )))
}

fn current_behaviour(program: &Program, ending: Ending) -> Expected {
    match ending {
        Ending::Returns(value) if value.is_known() => {
            Expected::Returns(value, Origin::CurrentBehaviour)
        }
        Ending::FallsOff if !program.promises_value => {
            Expected::Returns(program.dialect.nothing.0.clone(), Origin::CurrentBehaviour)
        }
        Ending::Raises(error) => Expected::Raises(error, Origin::CurrentBehaviour),
        Ending::FallsOff => {
            Expected::todo("the function returns no value here: decide what it should give")
        }
        Ending::Faults(fault) => Expected::Todo(Todo::Fails(fault)),
        Ending::Returns(_) => Expected::Todo(Todo::NotModelled(None)),
        Ending::Stuck(code) => Expected::Todo(Todo::NotModelled(Some(code))),
    }
}

/// Null for each part of an argument that cannot be built.
fn with_nulls(argument: &Value) -> Value {
    match argument {
        Value::Unknown => Value::Null,
        Value::Record(of, fields) => {
            let fill = |(field, value): (&Field, &Value)| {
                if field.is_settable() { with_nulls(value) } else { value.clone() }
            };
            Value::Record(
                of.clone(),
                Arc::new(std::iter::zip(&of.fields, fields.iter()).map(fill).collect()),
            )
        }
        _ => argument.clone(),
    }
}
