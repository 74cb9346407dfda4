//! `edit` and `forget`: the expert changes a rule by hand.

use std::sync::Arc;

use super::verdicts::add_earlier_rejections;
use crate::learn::rule_lists::{edit_listed_rule, keep_refinements, unlist_rule};
use crate::learn::version_space::{Draft, remove_rule};
use crate::model::{
    Case, Condition, Declaration, Ground, Literal, Provenance, Result, Rule, Stamp, StepPattern, Value, Verdict,
};

/// The rule keeps its name and its place, and applies just where `relations` hold.
pub fn edit_rule(
    draft: &mut Draft,
    name: Value,
    step: StepPattern,
    relations: Option<Vec<Literal>>,
    stamp: &Stamp,
) -> Result<()> {
    keep_refinements(draft, stamp)?;
    let Some(old) = draft.knowledge().rule(name).cloned() else { return Ok(()) };
    let mut new = Rule { step, ..Rule::clone(&old) };
    if let Some(relations) = relations {
        (new.main, new.except_when) = (Condition::exact(relations), Vec::new());
    }
    if new.is_written() {
        redeclare(draft, &old, new.clone());
    } else {
        new.provenance = Provenance::Edited { fixed: new.main.relations.len() as u32 };
        if draft.knowledge().teachings.list_with(name).is_some() {
            return edit_listed_rule(draft, new, stamp);
        }
        draft.put_rule(new.clone());
    }
    observe_again(draft, &old, &new)?;
    add_earlier_rejections(draft, &new)
}

/// Replaces a rule with `new`, which differs only in its question and answer.
pub fn reword_rule(draft: &mut Draft, old: &Arc<Rule>, new: Rule) {
    if old.is_written() {
        redeclare(draft, old, new);
    } else {
        draft.put_rule(new);
    }
}

/// Replaces a written rule in every source that states it.
fn redeclare(draft: &mut Draft, old: &Arc<Rule>, new: Rule) {
    let [old, new] = [old.clone(), Arc::new(new)].map(Declaration::Rule);
    let origins = draft.ontology().origins(&old).to_vec();
    draft.undeclare(&old);
    origins.into_iter().for_each(|origin| draft.declare(new.clone(), origin));
}

/// Records the rule's cases again under its new relations. Each keeps the facts that it was judged on as its grounds.
fn observe_again(draft: &mut Draft, old: &Rule, new: &Rule) -> Result<()> {
    for mut case in Vec::from_iter(draft.knowledge().teachings.cases.of_rule(old.name).map(|case| Case::clone(case))) {
        let Some(at) = case.observations.iter().position(|observation| observation.rule == old.name) else { continue };
        let known = case.observations[at].bindings.iter().filter(|recorded| recorded.waiting.is_empty());
        for ground in Vec::from_iter(known.flat_map(|recorded| old.facts_seen(recorded)).map(Ground::of)) {
            case.grounds.extend((!case.grounds.contains(&ground)).then_some(ground));
        }
        let mut bindings = draft.reasoner().observe(case.scenario, new, &case.step)?;
        if case.verdict == Verdict::Accepted {
            bindings.sort_by_key(|recorded| recorded.waiting.len());
            bindings.truncate(1);
        }
        case.observations[at].bindings = bindings;
        case.observations.retain(|observation| observation.rule != old.name || new.step.unify(&case.step).is_some());
        draft.put_case(case);
    }
    Ok(())
}

/// Removes a rule, and returns how many verdicts were removed with it. Its audit records stay.
pub fn forget_rule(draft: &mut Draft, name: Value, stamp: &Stamp) -> Result<usize> {
    keep_refinements(draft, stamp)?;
    let removed = remove_rule(draft, name);
    unlist_rule(draft, name, stamp)?;
    Ok(removed)
}
