//! What follows from a value that exists but is not named.
//!
//! If a graduate student takes some graduate course, and graduate courses are courses, then they take some course.
//! To find such steps, each concluded `someValuesFrom` gets a witness: an imagined value, whose classes are
//! saturated by the completion rules of the description logic EL. No witness ever becomes a fact.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{ClassExpression, ClassId, Classes, PropertyExpression};
use crate::model::{Budget, Result};

/// The file's axioms, as they were stated.
#[derive(Default)]
pub struct Told {
    pub parents: FxHashMap<ClassId, Vec<ClassId>>,
    pub parent_roles: FxHashMap<PropertyExpression, Vec<PropertyExpression>>,
    /// The domains of each role. A range is stored as the domain of the inverse role.
    pub domains: FxHashMap<PropertyExpression, Vec<ClassId>>,
    pub transitive: FxHashSet<PropertyExpression>,
}

impl Told {
    pub fn include_role(&mut self, sub: PropertyExpression, sup: PropertyExpression) {
        self.parent_roles.entry(sub).or_default().push(sup);
        self.parent_roles.entry(sub.inverted()).or_default().push(sup.inverted());
    }

    fn roles_above(&self, role: PropertyExpression) -> BTreeSet<PropertyExpression> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![role]);
        while let Some(role) = waiting.pop() {
            if found.insert(role) {
                waiting.extend(self.parent_roles.get(&role).into_iter().flatten());
            }
        }
        found
    }

    fn domains_of(&self, role: PropertyExpression) -> impl Iterator<Item = ClassId> {
        self.domains.get(&role).into_iter().flatten().copied()
    }
}

/// For each of the `concluded` restrictions, the domains and the `tested` restrictions that it implies.
pub fn implications(
    classes: &Classes,
    told: &Told,
    concluded: &BTreeMap<ClassId, u32>,
    tested: &BTreeMap<ClassId, bool>,
    budget: &Budget,
) -> Result<BTreeMap<ClassId, BTreeSet<ClassId>>> {
    let mut wholes: FxHashMap<ClassId, Vec<ClassId>> = FxHashMap::default();
    let mut tested_roles = FxHashSet::default();
    for (id, class) in classes.iter() {
        match class {
            ClassExpression::And(parts) | ClassExpression::Or(parts) => {
                parts.iter().for_each(|&part| wholes.entry(part).or_default().push(id))
            }
            ClassExpression::Some(role, filler) if tested.contains_key(&id) => {
                wholes.entry(*filler).or_default().push(id);
                tested_roles.insert(*role);
            }
            _ => {}
        }
    }

    // A witness is identified by its restriction. Each pair says that a witness is in a class.
    let mut waiting: Vec<(ClassId, ClassId)> = Vec::new();
    let mut implied: BTreeMap<ClassId, BTreeSet<ClassId>> = BTreeMap::new();
    let mut roles: FxHashMap<ClassId, BTreeSet<PropertyExpression>> = FxHashMap::default();
    for &witness in concluded.keys() {
        let ClassExpression::Some(role, filler) = *classes.get(witness) else { continue };
        budget.check()?;
        let above = told.roles_above(role);
        implied.insert(witness, above.iter().flat_map(|&role| told.domains_of(role)).collect());
        if above.iter().any(|role| tested_roles.contains(role)) {
            let ranges = above.iter().flat_map(|role| told.domains_of(role.inverted()));
            waiting.extend(ranges.chain([filler, Classes::THING]).map(|class| (witness, class)));
            roles.insert(witness, above);
        }
    }

    let mut known: FxHashSet<(ClassId, ClassId)> = FxHashSet::default();
    let mut witnesses_in: FxHashMap<ClassId, Vec<ClassId>> = FxHashMap::default();
    while let Some((witness, class)) = waiting.pop() {
        if !known.insert((witness, class)) {
            continue;
        }
        if known.len().is_multiple_of(4096) {
            budget.check()?;
            budget.check_memory((known.len() * 2 + waiting.len()) * size_of::<(ClassId, ClassId)>())?;
        }
        let mut gained: Vec<ClassId> = told.parents.get(&class).cloned().unwrap_or_default();
        let mut restrictions = Vec::new();
        match classes.get(class) {
            ClassExpression::And(parts) => gained.extend(parts),
            ClassExpression::Some(role, _) => {
                witnesses_in.entry(class).or_default().push(witness);
                gained.extend(implied.get(&class).into_iter().flatten());
                if told.transitive.contains(role) && roles[&witness].contains(role) && tested.contains_key(&class) {
                    restrictions.push(class);
                }
            }
            _ => {}
        }
        for &whole in wholes.get(&class).into_iter().flatten() {
            match classes.get(whole) {
                ClassExpression::And(parts) if parts.iter().all(|&part| known.contains(&(witness, part))) => {
                    gained.push(whole)
                }
                ClassExpression::Or(_) => gained.push(whole),
                ClassExpression::Some(role, _) if roles[&witness].contains(role) => restrictions.push(whole),
                _ => {}
            }
        }
        waiting.extend(gained.into_iter().map(|class| (witness, class)));
        for restriction in restrictions {
            if restriction != witness && implied.entry(witness).or_default().insert(restriction) {
                waiting.extend(witnesses_in.get(&witness).into_iter().flatten().map(|&other| (other, restriction)));
            }
        }
    }
    Ok(implied)
}
