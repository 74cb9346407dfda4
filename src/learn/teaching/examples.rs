//! A rule from one example and its explanation.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::verdicts::{Judged, add_earlier_rejections, prepare_verdict, record_acceptance};
use crate::engine::Reading;
use crate::learn::version_space::{Draft, Generaliser, VariableMap, same_shape, solve_explanation};
use crate::model::{
    Binding, Condition, Kind, Literal, Provenance, Result, Rule, Scenario, Stamp, Step, StepPattern, Template, Term,
    Value, Var, error,
};
use crate::reduce::Reasoner;

pub struct Example<'a> {
    pub scenario: Scenario,
    pub step: &'a Step,
    pub question: Option<&'a Template>,
    pub answer: Option<&'a Template>,
    pub because: &'a [Literal],
    pub keeping: &'a [Value],
    pub tags: &'a [Value],
}

pub struct Taught {
    pub rule: Value,
    /// Whether the same rule existed already, so that the example became one more of its cases.
    pub joined: bool,
    pub judged: Judged,
    /// Instances in the result that the explanation does not reach, and so stay constants.
    pub unexplained: Vec<Value>,
    /// Names that link facts but belong to no concept. They cannot be generalised, so the rule holds only for them.
    pub unclassified: Vec<Value>,
    /// Numbers and dates in the result that equal one in the explanation, perhaps by chance, each with the variable
    /// that they now share.
    pub tied: Vec<(Value, Var)>,
    /// Whether the example has another question or answer than the rule that it joined, which keeps its own.
    pub words_differ: bool,
    /// Numbers and dates in the question or answer that are both a threshold and a value of the example.
    pub ambiguous: Vec<Value>,
}

pub fn teach(draft: &mut Draft, example: &Example, stamp: &Stamp) -> Result<Taught> {
    prepare_verdict(draft, example.step, stamp)?;
    let (mut rule, mut binding) = generalise(draft.reasoner(), example)?;
    let instance = |value| Ok(!draft.reasoner().seen(example.scenario, value)?.concepts.is_empty());
    let results = rule.step.then.iter().flat_map(|atom| &atom.terms).filter_map(|term| term.value(&Binding::new()));
    let unexplained = filtered(results.filter(|value| !example.keeping.contains(value)), instance)?;
    let subjects = rule.main.relations.iter().filter_map(|literal| match literal {
        Literal::Atom(atom) => atom.terms.first()?.var().filter(|&var| rule.step.task.vars().all(|other| other != var)),
        _ => None,
    });
    let subjects = subjects.filter_map(|var| binding.get(&var).copied()).filter(|value| value.kind() == Kind::Name);
    let unclassified = filtered(subjects, |value| instance(value).map(|is| !is))?;
    let in_result = rule.step.then.iter().flat_map(|atom| atom.vars());
    let in_result = BTreeSet::from_iter(in_result.filter(|&var| rule.step.task.vars().all(|other| other != var)));
    let tied =
        in_result.into_iter().filter_map(|var| Some((*binding.get(&var).filter(|value| value.is_ordered())?, var)));
    let tied = Vec::from_iter(tied);

    let fixed = thresholds(&rule.main.relations);
    let worded = example.question.into_iter().chain(example.answer).flat_map(Template::terms);
    let worded = worded.filter_map(|term| term.value(&Binding::new())).filter(|value| !example.keeping.contains(value));
    let ambiguous = filtered(worded, |value| Ok(fixed.contains(&value) && binding.values().any(|&own| own == value)))?;

    let mut words_differ = false;
    let is_alike = |other: &Rule| rule.main.relations.iter().all(|own| has_predicate_of(own, &other.main.relations));
    let twin = draft
        .knowledge()
        .rules_where(is_alike)
        .into_iter()
        .find_map(|other| Some((other.clone(), renaming(&rule, other)?)));
    let joined = twin.is_some();
    if let Some((twin, renaming)) = twin {
        binding = binding.iter().filter_map(|(var, &value)| Some((*renaming.get(var)?, value))).collect();
        (rule, words_differ) = with_words_of(&twin, &rule, &renaming);
    } else {
        rule.name = draft.knowledge().next_rule_name();
    }
    draft.put_rule(rule.clone());
    if !joined {
        add_earlier_rejections(draft, &rule)?;
    }
    let recorded = draft.reasoner().observe_from(example.scenario, &rule, &binding)?.into_iter().next();
    let judged = record_acceptance(draft, example.scenario, example.step, &rule, recorded, stamp)?;
    let (tied, ambiguous) = if joined { Default::default() } else { (tied, ambiguous) };
    Ok(Taught { rule: rule.name, joined, judged, unexplained, unclassified, tied, words_differ, ambiguous })
}

/// Generalises the example to a rule, still without a name or bounds. Also returns the binding that gives back the
/// example.
pub fn generalise(reasoner: &Reasoner, example: &Example) -> Result<(Rule, Binding)> {
    let solution = solve_explanation(reasoner, example.scenario, example.because, Reading::Certain)?;
    let step_values = || example.step.parts().flat_map(|part| part.values.iter().copied());
    let mut mentioned: Vec<Value> = step_values().collect();
    for literal in example.because {
        literal.visit_terms(&mut |term| mentioned.extend(term.value(&solution)));
    }
    if let Some(&stray) = example.keeping.iter().find(|value| !mentioned.contains(value)) {
        return Err(error!(kept_value_not_mentioned, value = stray).suggesting(stray, mentioned));
    }

    let mut generaliser = Generaliser::new(reasoner, example.scenario);
    generaliser.keeping.extend(example.keeping);
    // A learned outcome's value is a category and stays constant, even if the same value occurs in the explanation.
    let decision = reasoner.knowledge.decision_in(example.step);
    let is_outcome =
        decision.is_some_and(|(outcome, ..)| !reasoner.knowledge.teachings.lists(outcome.feature).is_empty());
    generaliser.linking.extend(step_values().take(if is_outcome { 1 } else { usize::MAX }));
    let wording = reasoner.knowledge.ontology().task(example.step.task.name);
    for (position, &value) in example.step.task.values.iter().enumerate() {
        let parameter = wording.and_then(|wording| wording.parameters.get(position));
        generaliser.introduce(value, parameter.map_or("x", |var| var.name()));
    }
    let relations = generaliser.relations(example.because, &solution)?;
    let ground = StepPattern::from(example.step);
    let words = |template: Option<&Template>, fixed: &[Value]| -> Result<Option<Template>> {
        let Some(template) = template else { return Ok(None) };
        if let Some(var) = template.terms().filter_map(Term::var).find(|var| !solution.contains_key(var)) {
            return Err(error!(wording_variable_unexplained, variable = var).blaming(var));
        }
        Ok(Some(template.map_terms(&mut |term| match term {
            Term::Value(value) if fixed.contains(&value) || example.keeping.contains(&value) => term,
            _ => generaliser.any_term(term.substitute(&solution)),
        })))
    };
    // A result may be a value that the expert's own variable stands for: `=> pay(ann, 500) because due(ann, ?n)`.
    let result = |term: Term| match term {
        Term::Value(value) if !example.keeping.contains(&value) => generaliser.any_term(term),
        _ => term,
    };
    let mut step = ground.map_terms(&mut { result });
    if is_outcome {
        step.then[0].terms[1] = ground.then[0].terms[1];
    }
    let rule = Rule {
        name: Value::UNKNOWN,
        provenance: Provenance::Taught { explained: relations.len() as u32 },
        step,
        // Where the example's value equals a threshold, a question names the threshold and an answer gives the value.
        question: words(example.question, &thresholds(&relations))?,
        answer: words(example.answer, &[])?,
        tags: example.tags.to_vec(),
        main: Condition { relations, bounds: None },
        except_when: Vec::new(),
    };
    Ok((rule, generaliser.binding))
}

/// The numbers and dates that stay as the expert wrote them in `relations`.
fn thresholds(relations: &[Literal]) -> Vec<Value> {
    let mut values = Vec::new();
    for literal in relations {
        literal.visit_terms(&mut |term| values.extend(term.value(&Binding::new()).filter(|value| value.is_ordered())));
    }
    values
}

/// A quick test that rules out most twins. It passes if the literal is no atom.
fn has_predicate_of(literal: &Literal, others: &[Literal]) -> bool {
    let Literal::Atom(atom) = literal else { return true };
    others.iter().any(|other| matches!(other, Literal::Atom(other) if other.name == atom.name))
}

/// The renaming of variables that turns `new` into `other`, if there is one. `other` is compared both as it is now and
/// as it was first explained.
fn renaming(new: &Rule, other: &Rule) -> Option<VariableMap> {
    let Provenance::Taught { explained } = other.provenance else { return None };
    let shape = |rule: &Rule, relations: &[Literal]| {
        // Wrap the step in `not`, so that its parts match only each other, and in order.
        let step = Literal::Not(vec![Literal::Not(rule.step.parts().cloned().map(Literal::Atom).collect())]);
        [step].into_iter().chain(relations.iter().cloned()).collect::<Vec<_>>()
    };
    let lengths = [other.main.relations.len(), explained as usize];
    lengths.into_iter().filter_map(|length| other.main.relations.get(..length)).find_map(|relations| {
        same_shape(&shape(new, &new.main.relations), &shape(other, relations), VariableMap::new())
    })
}

/// `twin`, with the tags of `new`, and its question or answer if `twin` has none. Also returns whether any of the words
/// of `new` were left out.
fn with_words_of(twin: &Arc<Rule>, new: &Rule, renaming: &VariableMap) -> (Rule, bool) {
    let renamed = |template: &Template| {
        template
            .map_terms(&mut |term| term.var().and_then(|var| renaming.get(&var)).map_or(term, |&var| Term::Var(var)))
    };
    let mut rule = Rule::clone(twin);
    let mut differ = false;
    for (own, given) in [(&mut rule.question, &new.question), (&mut rule.answer, &new.answer)] {
        if let Some(given) = given.as_ref().map(renamed) {
            differ |= *own.get_or_insert_with(|| given.clone()) != given;
        }
    }
    rule.tags.extend(new.tags.iter().filter(|tag| !twin.tags.contains(tag)));
    (rule, differ)
}

fn filtered(values: impl Iterator<Item = Value>, wanted: impl Fn(Value) -> Result<bool>) -> Result<Vec<Value>> {
    let mut kept = Vec::new();
    for value in values {
        if !kept.contains(&value) && wanted(value)? {
            kept.push(value);
        }
    }
    Ok(kept)
}
