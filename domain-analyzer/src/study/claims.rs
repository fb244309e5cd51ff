//! What a spec says of outcomes, whether in a rule, a class or an effect.

use std::sync::Arc;

use super::Study;
use crate::logic::Hull;
use crate::model::*;

/// What a spec says of some inputs.
pub struct Claim<'a> {
    pub region: Expr,
    pub hull: Hull,
    pub outcome: &'a Outcome,
    pub outputs: &'a [Name],
    /// "rule 4", "the class adult"
    pub name: String,
    pub span: Span,
}

impl Study<'_> {
    /// All that a spec says of outcomes. Its effects hold wherever no rule or class says otherwise.
    pub fn claims(&self) -> Vec<Claim<'_>> {
        let (mut claims, graph) = (self.stated_claims(), &self.subject.graph);
        if let Some(((outputs, outcome), (_, first))) =
            graph.outcome.as_ref().zip(graph.effects().next())
        {
            let region = Expr::all(claims.iter().map(|it| it.region.not()));
            let name = "the cause-effect graph".into();
            claims.push(Claim::new(region, outcome, outputs, name, first.span));
        }
        claims
    }

    /// The rules and classes of a spec that state an outcome.
    pub(super) fn stated_claims(&self) -> Vec<Claim<'_>> {
        let (by_rule, wholes): (Vec<&Table>, Vec<&Table>) = self
            .subject
            .tables
            .iter()
            .partition(|it| it.policy.is_single_hit() && !it.has_unknown_ranks());
        let rules = by_rule.into_iter().flat_map(|table| self.claims_of_rules(table));
        let results = || wholes.iter().map(|it| Outcome::Returns(vec![it.result()])).collect();
        let wholes =
            std::iter::zip(&wholes, self.collected.get_or_init(results)).map(|(table, outcome)| {
                Claim::new(Expr::truth(true), outcome, &[], "the table".into(), table.span)
            });
        let classes =
            self.subject.partitions.iter().flat_map(|it| &it.classes).filter_map(|class| {
                let (region, name) = (class.test.clone(), format!("the class {}", class.name));
                Some(Claim::new(region, class.outcome.as_ref()?, &[], name, class.span))
            });
        rules.chain(wholes).chain(classes).collect()
    }

    fn claims_of_rules<'t>(&self, table: &'t Table) -> Vec<Claim<'t>> {
        let rules = table.rules.iter().enumerate().map(|(at, rule)| {
            let name = format!("rule {}", rule.number);
            Claim::new(self.region(table, at), &rule.outcome, &table.outputs, name, rule.span)
        });
        let default = table.default.iter().map(|it| {
            Claim::new(
                table.unmatched(),
                it,
                &table.outputs,
                "the default output".into(),
                table.span,
            )
        });
        rules.chain(default).collect()
    }
}

impl<'a> Claim<'a> {
    fn new(
        region: Expr,
        outcome: &'a Outcome,
        outputs: &'a [Name],
        name: String,
        span: Span,
    ) -> Self {
        Self { hull: Hull::of(&region), region, outcome, outputs, name, span }
    }

    /// Several outputs make a record. `None` while the outcome is open.
    pub fn expected(&self, values: &[Value]) -> Option<Expected> {
        let result = match self.outcome {
            Outcome::Open => return None,
            Outcome::Raises(error) => return Some(Expected::Raises(error.clone(), Origin::Spec)),
            Outcome::Returns(only) if only.len() == 1 => only[0].eval(values),
            Outcome::Returns(several) => {
                let results: Vec<Value> = several.iter().map(|it| it.eval(values)).collect();
                let fields = std::iter::zip(self.outputs, &results)
                    .map(|(name, it)| Field::new(name.clone(), it.ty()));
                Value::Record(
                    Arc::new(RecordType::anonymous(fields.collect(), Build::Literal)),
                    Arc::new(results),
                )
            }
        };
        result.is_known().then_some(Expected::Returns(result, Origin::Spec))
    }
}
