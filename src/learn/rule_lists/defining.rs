//! Stores an outcome's definition, with the words for its steps.

use std::sync::Arc;

use crate::learn::version_space::Draft;
use crate::model::{
    Declaration, Field, Ontology, Origin, Outcome, OutcomeDefinition, Piece, Record, Result, RuleList, TaskWording,
    Template, Term, Value, Var, error,
};

/// The definition of the outcome, which is made if there is none.
pub fn define_outcome(draft: &mut Draft, feature: Value) -> Result<Arc<OutcomeDefinition>> {
    let outcome = draft.knowledge().outcome(feature);
    declare_step(draft, outcome)?;
    if let Some(definition) = draft.knowledge().teachings.outcome(feature) {
        return Ok(definition.clone());
    }
    let definition = Arc::new(OutcomeDefinition::new(outcome));
    draft.replace(None, Record::Outcome(definition.clone()));
    Ok(definition)
}

/// Stores `list` in place of the outcome's list for the concept `replaced`.
pub(super) fn put_list(draft: &mut Draft, feature: Value, replaced: Value, list: RuleList) -> Result<()> {
    let mut definition = Arc::unwrap_or_clone(define_outcome(draft, feature)?);
    definition.lists.retain(|old| old.concept != replaced);
    draft.put_outcome(definition.with_list(list));
    Ok(())
}

/// Declares the task and the solution of the outcome's steps, unless the expert has worded them.
fn declare_step(draft: &mut Draft, outcome: Outcome) -> Result<()> {
    let (subject, value) = (Outcome::subject(), Var::named("value"));
    let pattern = outcome.pattern(Term::Var(value));
    let name = outcome.feature.to_string().replace('_', " ");
    let (words, place) = (|words: &str| Piece::Words(words.to_owned()), |var| Piece::Term(Term::Var(var)));
    let task = vec![words(&format!("Decide the {name} of ")), place(subject)];
    let solution = vec![words(&format!("The {name} of ")), place(subject), words(" is "), place(value)];

    type Lookup = for<'o> fn(&'o Ontology, Value) -> Option<&'o TaskWording>;
    let kinds: [(Lookup, Lookup, fn(_) -> _); 2] = [
        (Ontology::task, Ontology::solution, Declaration::Task),
        (Ontology::solution, Ontology::task, Declaration::Solution),
    ];
    for ((atom, pieces), (own, other, declaration)) in pattern.parts().zip([task, solution]).zip(kinds) {
        let parameters: Vec<Var> = atom.vars().collect();
        match (own(draft.ontology(), atom.name), other(draft.ontology(), atom.name)) {
            (None, None) => {
                let wording = TaskWording { name: atom.name, parameters, template: Template(pieces) };
                draft.declare(declaration(Arc::new(wording)), Origin::TYPED);
            }
            (Some(wording), _) if wording.parameters.len() == parameters.len() => {}
            _ => {
                return Err(error!(
                    decision_name_taken,
                    task = Field::Label(outcome.task),
                    solution = Field::Label(outcome.solution),
                    name = Field::Label(atom.name)
                )
                .blaming(outcome.feature));
            }
        }
    }
    Ok(())
}
