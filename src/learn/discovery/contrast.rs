//! The cases that an extension of the ontology has to tell apart.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::links::Link;
use crate::learn::version_space::{CaseEvaluator, CaseKey, Sign};
use crate::model::{Binding, Case, ExceptBinding, Kind, Literal, RecordedBinding, Rule, Scenario, Value, Var, Verdict};
use crate::reduce::{Knowledge, own_vars};

/// Of more accepted cases than this, or more rejected ones, an even sample is taken.
pub const MOST_CASES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Example,
    Exception,
}

/// The examples of one condition, against the exceptions that the condition also covers.
///
/// For the main condition these are the positive examples and negative exceptions (PE and NE in Table 2 of Boicu et
/// al.). For an except-when condition the examples are the rejected cases that it explains, and the exceptions are the
/// accepted cases that it blocks.
pub struct Contrast {
    pub rule: Arc<Rule>,
    pub except_when: Option<usize>,
    pub examples: Vec<ContrastCase>,
    pub exceptions: Vec<ContrastCase>,
    /// Variables for the objects that the rule's own are linked to, once [`Contrast::follow_links`] has added them.
    pub links: Vec<Link>,
}

/// A case, with each binding under which the condition covers it.
pub struct ContrastCase {
    pub case: Arc<Case>,
    pub bindings: Vec<Binding>,
}

/// The objects bound to some variables, with their scenario: an object may have different facts in another scenario.
pub type Identity = (Scenario, Vec<Value>);

impl Contrast {
    /// One contrast for each of the rule's conditions that has exceptions.
    pub fn all(knowledge: &Knowledge, rule: &Arc<Rule>) -> Vec<Contrast> {
        let case_evaluator = CaseEvaluator::new(knowledge.ontology());
        let (accepted, rejected): (Vec<_>, Vec<_>) =
            knowledge.teachings.cases.of_rule(rule.name).partition(|case| case.verdict == Verdict::Accepted);
        let cases = [accepted, rejected]
            .map(|cases| Vec::from_iter(cases.iter().step_by(cases.len().div_ceil(MOST_CASES).max(1)).copied()));
        let cases = cases.concat();
        let conditions = std::iter::once(None).chain((0..rule.except_when.len()).map(Some));
        let contrasts = conditions.map(|except_when| {
            let (examples, exceptions, links) = (Vec::new(), Vec::new(), Vec::new());
            let mut contrast = Contrast { rule: rule.clone(), except_when, examples, exceptions, links };
            cases.iter().for_each(|case| contrast.include(&case_evaluator, case));
            contrast
        });
        contrasts.filter(|contrast| !contrast.exceptions.is_empty()).collect()
    }

    fn include(&mut self, case_evaluator: &CaseEvaluator, case: &Arc<Case>) {
        let rule = &self.rule;
        let bindings = case.under(rule.name).into_iter().flat_map(|observation| &observation.bindings);
        let accepted = case.verdict == Verdict::Accepted;
        let (is_example, bindings): (bool, Vec<Binding>) = match self.except_when {
            None => (
                accepted,
                bindings
                    .filter(|recorded| case_evaluator.covers(rule, recorded))
                    .map(RecordedBinding::binding)
                    .collect(),
            ),
            Some(index) => {
                let counts = |except: &&ExceptBinding| {
                    let wanted = if accepted {
                        case_evaluator.sign(rule, case) == Some(Sign::Positive)
                    } else {
                        except.explains
                    };
                    except.condition as usize == index && wanted && case_evaluator.blocks(rule, except)
                };
                let joined = |recorded: &RecordedBinding, except: &ExceptBinding| {
                    recorded.objects.iter().chain(&except.objects).map(|(&var, seen)| (var, seen.value)).collect()
                };
                let bindings = bindings
                    .flat_map(|recorded| recorded.excepts.iter().filter(counts).map(|except| joined(recorded, except)));
                (!accepted, bindings.collect())
            }
        };
        if !bindings.is_empty() {
            let side = if is_example { &mut self.examples } else { &mut self.exceptions };
            side.push(ContrastCase { case: case.clone(), bindings });
        }
    }

    /// The variables that stand for objects: the rule's own, and then the linked ones.
    pub fn vars(&self) -> Vec<Var> {
        self.own_vars().into_iter().chain(self.links.iter().map(|link| link.var)).collect()
    }

    /// The relations that the rule would need in order to speak of `var`. Empty for one of its own variables.
    pub fn path_to(&self, var: Var) -> &[Literal] {
        self.links.iter().find(|link| link.var == var).map_or(&[], |link| &link.relations)
    }

    /// The rule's variables that stand for objects, in its order.
    pub fn own_vars(&self) -> Vec<Var> {
        let mut vars = own_vars(&self.rule, None);
        vars.extend(self.except_when.map(|index| own_vars(&self.rule, Some(index))).unwrap_or_default());
        // A learned rule also has variables for the categories that it tests, and those are no objects.
        if self.rule.fixed_relations().is_some() {
            let cases = self.exceptions.iter().filter_map(|contrast_case| contrast_case.case.under(self.rule.name));
            let recorded = Vec::from_iter(cases.flat_map(|observation| &observation.bindings));
            let has_concept =
                |var| recorded.iter().any(|one| one.objects.get(var).is_some_and(|seen| !seen.concepts.is_empty()));
            let objects = Vec::from_iter(
                vars.iter()
                    .filter(|&var| self.rule.step.task.vars().any(|own| own == *var) || has_concept(var))
                    .copied(),
            );
            vars = objects;
        }
        let bindings = || self.exceptions.iter().flat_map(|contrast_case| &contrast_case.bindings);
        vars.retain(|var| bindings().any(|binding| binding.get(var).is_some_and(|value| value.kind() == Kind::Name)));
        vars
    }

    pub fn contrast_cases(&self) -> impl Iterator<Item = (Side, &ContrastCase)> {
        let examples = self.examples.iter().map(|contrast_case| (Side::Example, contrast_case));
        examples.chain(self.exceptions.iter().map(|contrast_case| (Side::Exception, contrast_case)))
    }

    /// The exceptions that bind `vars` to objects which no example binds them to. Only these can be eliminated by a
    /// feature of `vars` (the test of a variable in Table 2 of Boicu et al.).
    pub fn separable(&self, vars: &[Var]) -> Vec<&ContrastCase> {
        let of_examples: BTreeSet<Identity> =
            self.examples.iter().flat_map(|contrast_case| contrast_case.identities(vars)).flatten().collect();
        let apart = |identity: Option<Identity>| identity.is_some_and(|identity| !of_examples.contains(&identity));
        self.exceptions.iter().filter(|contrast_case| contrast_case.identities(vars).all(apart)).collect()
    }
}

impl ContrastCase {
    pub fn key(&self) -> CaseKey {
        (self.case.scenario, self.case.step.clone())
    }

    /// The objects bound to `vars` in each of the case's bindings; `None` for a binding that lacks one of them.
    pub fn identities(&self, vars: &[Var]) -> impl Iterator<Item = Option<Identity>> {
        let objects = |binding: &Binding| vars.iter().map(|var| binding.get(var).copied()).collect::<Option<_>>();
        self.bindings.iter().map(move |binding| Some((self.case.scenario, objects(binding)?)))
    }
}
