//! `learn`: past decisions in, an ensemble and its leading list's rules out.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::gathering::{gather, labels, may_test};
use super::incumbent::reinstate;
use super::phrasing::phrase;
use super::recording::Recording;
use crate::learn::Draft;
use crate::learn::induction::{Accuracy, Cap, Flaw, induce};
use crate::model::{
    Change, Declaration, Direction, Ensemble, Error, Literal, Ontology, Origin, Piece, Record, Result, Scenario, Stamp,
    Template, Term, Value, Var, Vote, Wording,
};
use crate::reduce::{Authority, Knowledge, Ruling};

/// What `learn` has to report, besides the ensemble that it leaves.
pub struct Learned {
    pub examples: usize,
    /// How many more objects have an outcome that the expert's rulings settle.
    pub settled: usize,
    /// Past decisions that a clause or written rule gives another value: the object, and what overrules it.
    pub contradictions: Vec<(Value, Authority)>,
    /// For each rule of the leading list: the examples that it takes, and how many of them rightly.
    pub coverage: Vec<(usize, usize)>,
    pub accuracy: Option<Accuracy>,
    pub left_out: Vec<(Value, Flaw)>,
    pub caps: BTreeSet<Cap>,
}

/// With no `ignoring`, what was ignored last time still is.
pub fn learn_outcome(
    draft: &mut Draft,
    scenario: Scenario,
    outcome: Value,
    ignoring: Option<&[Value]>,
    stamp: &Stamp,
) -> Result<Learned> {
    let reasoner = draft.reasoner().clone();
    let earlier = reasoner.knowledge.teachings.ensemble(outcome).cloned();
    let ignoring = ignoring.or(earlier.as_ref().map(|earlier| &earlier.ignoring[..])).unwrap_or_default();
    let ignoring = Vec::from_iter(BTreeSet::from_iter(ignoring.iter().copied()));
    let all = labels(&reasoner, scenario, outcome)?;
    check_labels(outcome, &all)?;

    let mut rulings = reasoner.rulings(scenario, outcome);
    rulings.retain(|ruling| ruling.authority.is_firm());
    if let Some(earlier) = &earlier {
        check_refinements(&reasoner.knowledge, earlier, &ignoring, &rulings)?;
    }
    let decided: Vec<Value> = all.iter().map(|&(object, _)| object).collect();
    let (mut open, mut contradictions) = (Vec::new(), Vec::new());
    for (&(object, label), ruled) in all.iter().zip(reasoner.rule_on(scenario, &rulings, &decided, None)?) {
        match ruled.values.first().map(|&(ruling, value)| (rulings[ruling].authority, value)) {
            None => open.push((object, label)),
            Some((Authority::Refinement(_), _)) => {}
            Some((authority, value)) => contradictions.extend((value != label).then_some((object, authority))),
        }
    }
    let examples = if open.is_empty() { all.clone() } else { open };
    let (evidence, scope) = gather(&reasoner, scenario, outcome, &ignoring, examples, &FxHashSet::from_iter(decided))?;
    let found = induce(&evidence, &reasoner.budget)?;

    let mut values = found.values;
    let settled_only = BTreeSet::from_iter(all.iter().map(|&(_, label)| label).filter(|label| !values.contains(label)));
    values.extend(settled_only);
    let tests = found.probes.iter().map(phrase).collect();
    let mut vote = Vote { values, tests, lists: found.lists, strange: found.strange, sure: found.sure };
    let left_out: Vec<Value> = found.left_out.iter().map(|&(name, _)| name).collect();
    declare_step(draft, outcome)?;
    if let Some(earlier) = &earlier {
        reinstate(&reasoner, scenario, earlier, &[&ignoring[..], &left_out].concat(), &evidence.labels, &mut vote)?;
        // This frees the names of its rules.
        draft.apply(Change::Record(Direction::Remove, Record::Ensemble(earlier.clone())));
    }
    let recording = Recording { before: &reasoner, scenario, outcome, vote: &vote, rulings: &rulings, stamp };
    let (rules, coverage) = recording.record(draft, &evidence.labels, scope.first().copied())?;
    let stored_in = earlier.as_ref().map(|earlier| earlier.stored_in.clone()).unwrap_or_default();
    let ensemble = Ensemble { outcome, scope, ignoring, left_out, stored_in, rules, vote };
    draft.apply(Change::Record(Direction::Add, Record::Ensemble(Arc::new(ensemble))));
    draft.settle()?;
    let (examples, accuracy) = (evidence.labels.len(), found.accuracy);
    Ok(Learned {
        examples,
        settled: all.len() - examples,
        contradictions,
        coverage,
        accuracy,
        left_out: found.left_out,
        caps: found.caps,
    })
}

fn check_labels(outcome: Value, labels: &[(Value, Value)]) -> Result<()> {
    let values = FxHashSet::from_iter(labels.iter().map(|&(_, value)| value)).len();
    let message = if labels.is_empty() {
        format!("no object has a stated `{outcome}` to learn from; state some, as in `{outcome}(ann, yes).`")
    } else if values > 30 && values * 2 > labels.len() {
        format!(
            "`{outcome}` has {values} different values in {} decisions, too few of each to learn from; \
             `learn` picks among outcomes, and does not compute amounts",
            labels.len()
        )
    } else {
        return Ok(());
    };
    Err(Error::new(message).blaming(outcome))
}

/// Declares the task and the solution of the outcome's steps, unless the expert has worded them.
fn declare_step(draft: &mut Draft, outcome: Value) -> Result<()> {
    let (subject, value) = (Ensemble::subject(), Var::named("value"));
    let pattern = Ensemble::pattern(outcome, Term::Var(value));
    let name = outcome.to_string().replace('_', " ");
    let (words, place) = (|words: &str| Piece::Words(words.to_owned()), |var| Piece::Term(Term::Var(var)));
    let task = vec![words(&format!("Decide the {name} of ")), place(subject)];
    let solution = vec![words(&format!("The {name} of ")), place(subject), words(" is "), place(value)];
    type Lookup = for<'o> fn(&'o Ontology, Value) -> Option<&'o Wording>;
    let kinds: [(Lookup, Lookup, fn(_) -> _); 2] = [
        (Ontology::task, Ontology::solution, Declaration::Task),
        (Ontology::solution, Ontology::task, Declaration::Solution),
    ];
    for ((atom, pieces), (own, other, declaration)) in pattern.parts().zip([task, solution]).zip(kinds) {
        let parameters: Vec<Var> = atom.vars().collect();
        match (own(draft.ontology(), atom.name), other(draft.ontology(), atom.name)) {
            (None, None) => {
                let wording = Wording { name: atom.name, parameters, template: Template(pieces) };
                draft.declare(declaration(Arc::new(wording)), Origin::TYPED);
            }
            (Some(wording), _) if wording.parameters.len() == parameters.len() => {}
            _ => {
                let message = format!(
                    "the rules would have steps like `{}(ann) => {}(ann, yes)`, but `{}` is declared as something else; rename that",
                    pattern.task.name, pattern.then[0].name, atom.name
                );
                return Err(Error::new(message).blaming(outcome));
            }
        }
    }
    Ok(())
}

/// A rule that the expert refined is never dropped, so it must not go on reading what is now to be
/// ignored. It may still defer to a clause or written rule that does.
fn check_refinements(knowledge: &Knowledge, earlier: &Ensemble, ignoring: &[Value], rulings: &[Ruling]) -> Result<()> {
    let mut laid_down = BTreeSet::new();
    for ruling in rulings.iter().filter(|ruling| !matches!(ruling.authority, Authority::Refinement(_))) {
        ruling.body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| laid_down.extend([atom.name])));
    }
    for induced in &earlier.rules {
        let Some(rule) = knowledge.teachings.rule(induced.name).filter(|rule| induced.is_refined(rule)) else {
            continue;
        };
        let mut read = Vec::new();
        for literal in rule.conditions().flat_map(|condition| &condition.relations) {
            literal.visit_atoms(&mut |atom| read.push(atom.clone()));
        }
        for atom in read.into_iter().filter(|atom| !laid_down.contains(&atom.name)) {
            let (name, test) = (atom.name, [Literal::Atom(atom)]);
            let is_allowed = |ignored: &[Value]| may_test(knowledge, earlier.outcome, ignored, &test);
            if is_allowed(&earlier.ignoring) && !is_allowed(ignoring) {
                let message = format!(
                    "{0} reads `{name}`, and learning keeps it because you refined it; first `forget {0}.`",
                    rule.name
                );
                return Err(Error::new(message).blaming(name));
            }
        }
    }
    Ok(())
}
