//! Proofs. The fixpoint keeps no record of how it got a fact, so a proof is searched for when asked:
//! ground inferences are gathered backwards from the fact, breadth first, until they prove it.
//!
//! In a dense recursion a fact has hundreds of inferences, and that search would explode. The recursion is then derived
//! once more, noting its `heights`, and each fact gets only one inference from facts that came earlier.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::instances::Instances;
use crate::engine::compile::magic_sets;
use crate::engine::execute::evaluator::Evaluator;
use crate::engine::execute::heights::Heights;
use crate::engine::plan::program::Program;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::column_terms;
use crate::engine::schema::definition::{Mapping, is_transitivity};
use crate::model::{
    Atom, Binding, Clause, Declaration, Fact, Kind, Literal, Origin, Predicate, Quality, Result, Scenario, Value,
};

/// A proof, as a list of inferences. The first concludes the fact in question. No fact is concluded twice, and none
/// depends on itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub inferences: Vec<Inference>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    pub fact: Fact,
    pub reason: Justification,
    /// For a clause, one for each literal of its body, in order. In a recursive clause, the literals of an alternative
    /// that holds stand in place of the `or`.
    pub premises: Vec<Premise>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Justification {
    /// The fact is stated in this layer.
    Stated(Scenario, Origin),
    /// A clause, or a declaration such as a subconcept or transitivity.
    Declared(Declaration, Origin),
    /// It holds of another name, which `owl:sameAs` makes the same object.
    SameObject,
    /// The concept is the value of a feature below `rdf:type`.
    Typed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Premise {
    /// The fact of another inference, by its position in the proof.
    Fact(usize),
    /// A comparison, negation, aggregate or `or` that holds, with the values put in.
    Test(Literal),
}

/// A short proof under the closed reading; `None` if the fact does not hold.
pub fn prove(evaluator: &Evaluator, fact: &Fact) -> Result<Option<Proof>> {
    if let Some(reason) = stated(evaluator, fact) {
        return Ok(Some(Proof { inferences: vec![Inference { fact: fact.clone(), reason, premises: Vec::new() }] }));
    }
    if !evaluator.holds(&[Literal::Atom(fact.into())], &Binding::new(), Reading::Closed)? {
        return Ok(None);
    }
    let (mut heights, mut retry_at) = (Vec::new(), MANY_CANDIDATES);
    loop {
        let mut search = ProofSearch {
            evaluator,
            heights: &heights,
            facts: Vec::new(),
            numbers: FxHashMap::default(),
            candidates: Vec::new(),
            first_steps: FxHashMap::default(),
            postponed: Vec::new(),
            instances: FxHashMap::default(),
        };
        search.number(fact.clone());
        let outcome = search.gather(&mut retry_at);
        evaluator.meter.release(search.candidates.len() * CANDIDATE_BYTES);
        match outcome? {
            Some(found) => heights.push(found),
            None => return Ok(search.lowest()),
        }
    }
}

fn stated(evaluator: &Evaluator, fact: &Fact) -> Option<Justification> {
    let mut layers = evaluator.scenario().layers();
    layers.find_map(|layer| Some(Justification::Stated(layer, *evaluator.database().origins(layer, fact).first()?)))
}

/// About how much memory a pending inference takes, with its share of the facts.
const CANDIDATE_BYTES: usize = 400;

/// Heights are sought once the search has this many pending inferences, and again whenever their number doubles. Each
/// try may take about as long as the search has so far.
const MANY_CANDIDATES: usize = if cfg!(test) { 8 } else { 2_000 };
const FUEL_FOR_EACH: u64 = 200;
/// With fewer inferences than this for each fact, the search follows chains and needs no heights.
const BRANCHING: usize = 2;

struct ProofSearch<'a> {
    evaluator: &'a Evaluator,
    heights: &'a [Heights],
    /// The facts to prove, in order of discovery. The first is the goal.
    facts: Vec<SoughtFact>,
    numbers: FxHashMap<Fact, usize>,
    candidates: Vec<PendingInference>,
    instances: FxHashMap<Clause, Instances>,
    /// For each transitive feature, a program that finds a subject's direct values.
    first_steps: FxHashMap<Predicate, Program>,
    /// Inferences by transitivity for facts that are also direct links. They are tried only if nothing else proves the
    /// fact.
    postponed: Vec<(usize, Justification, Vec<[Fact; 2]>)>,
}

struct SoughtFact {
    fact: Fact,
    proved: bool,
    /// The pending inferences that have this fact as a premise, once for each use.
    supports: Vec<usize>,
}

/// An inference that holds once its premises are proved. Facts are given as indexes into the search's `facts`.
struct PendingInference {
    fact: usize,
    reason: Justification,
    premises: Vec<Premise>,
    unproved: usize,
}

impl ProofSearch<'_> {
    /// Stops early if it gets the heights of a recursion, with which the search is to start again.
    fn gather(&mut self, retry_at: &mut usize) -> Result<Option<Heights>> {
        let mut level = 0..1;
        while !self.facts[0].proved && (!level.is_empty() || !self.postponed.is_empty()) {
            if level.is_empty() {
                for (fact, reason, chains) in std::mem::take(&mut self.postponed) {
                    self.add_chains(fact, &reason, chains);
                }
            }
            for fact in level.clone() {
                self.evaluator.meter.spend(16)?;
                self.expand(fact)?;
                let is_branching = self.candidates.len() >= (*retry_at).max(BRANCHING * (fact + 1));
                let (evaluator, fact) = (self.evaluator, &self.facts[fact].fact);
                if is_branching && self.may_have_height(fact) {
                    *retry_at = 2 * self.candidates.len();
                    let fuel = FUEL_FOR_EACH * self.candidates.len() as u64;
                    if let Some(Some(heights)) =
                        evaluator.meter.attempt(fuel, || evaluator.heights(fact.predicate()))?
                    {
                        return Ok(Some(heights));
                    }
                }
            }
            level = level.end..self.facts.len();
        }
        Ok(None)
    }

    /// Whether the fact has a recursive clause, and no heights are known for its predicate yet.
    fn may_have_height(&self, fact: &Fact) -> bool {
        let (schema, predicate) = (self.evaluator.database().schema(), fact.predicate());
        let mut clauses = schema.node(predicate).clauses.iter().filter(|(clause, _)| !is_transitivity(clause));
        clauses.any(|(clause, _)| clause.body.iter().any(|literal| schema.recurs(predicate, literal)))
            && self.heights.iter().all(|heights| !heights.covers(predicate))
    }

    /// Adds the one inference by a clause whose premises came earliest, if they came before the fact. Returns whether
    /// the fact needs no other: it has that inference, or it does not hold.
    fn descend(&mut self, number: usize) -> Result<bool> {
        let (evaluator, fact) = (self.evaluator, self.facts[number].fact.clone());
        let Some(heights) = self.heights.iter().find(|heights| heights.covers(fact.predicate())) else {
            return Ok(false);
        };
        let Some(mut lowest) = heights.of(&fact).map(Some) else { return Ok(true) };
        let (schema, mut best) = (evaluator.database().schema(), None);
        for cited @ (clause, _) in schema.node(fact.predicate()).clauses.iter().filter(|it| !is_transitivity(&it.0)) {
            let mut given = Binding::new();
            let bodies = schema.bodies(clause).filter(|_| clause.head.unify(&fact, &mut given));
            for body in bodies.unwrap_or_default() {
                let vars = Literal::outer_vars(&body);
                let mut rows = evaluator.ask(&body, &given, &vars, Reading::Closed)?;
                rows.sort();
                for row in rows.iter() {
                    let binding = Binding::from_iter(vars.iter().copied().zip(row.iter().copied()));
                    let atoms = body.iter().filter_map(Literal::as_atom);
                    // A premise of the same recursion that has no height is not known to come earlier.
                    let recursive =
                        atoms.filter(|atom| schema.recurs(fact.predicate(), &Literal::Atom(Atom::clone(atom))));
                    let height = recursive
                        .map(|atom| heights.of(&atom.ground(&binding)?))
                        .map(|it| it.unwrap_or(usize::MAX))
                        .max();
                    if height < lowest {
                        (lowest, best) = (height, Some((cited, body.to_vec(), binding)));
                    }
                }
            }
        }
        let Some((cited, body, binding)) = best else { return Ok(false) };
        self.add_instance(number, &by_clause(cited), &body, &binding);
        Ok(true)
    }

    fn expand(&mut self, number: usize) -> Result<()> {
        let (database, fact) = (self.evaluator.database(), self.facts[number].fact.clone());
        if let Some(stated) = stated(self.evaluator, &fact) {
            self.add(number, stated, Vec::new());
            return Ok(());
        }
        if self.descend(number)? {
            return Ok(());
        }
        let declared = |declaration: Declaration| {
            let origin = database.ontology().origins(&declaration).first().copied().unwrap_or(Origin::TYPED);
            Justification::Declared(declaration, origin)
        };
        let node = database.schema().node(fact.predicate());
        let transitivity = match node.clauses.iter().find(|(clause, _)| is_transitivity(clause)) {
            Some(cited) => {
                let Clause { head, body } = &*cited.0;
                Some((by_clause(cited), matches!(&body[1], Literal::Atom(atom) if atom.terms[0] == head.terms[0])))
            }
            None => node
                .transitive
                .then(|| (declared(Declaration::Quality { feature: fact.name, quality: Quality::Transitive }), false)),
        };
        if let Some((reason, backwards)) = transitivity
            && !self.chain(number, &reason, backwards)?
        {
            return Ok(());
        }
        for included in &node.includes {
            if !matches!(included.mapping, Mapping::Column(_)) {
                // The search finds out whether the part holds. A query would read all the hierarchy below, at each level.
                let values = (0..fact.values.len()).map(|column| fact.values[included.mapping.source_column(column)]);
                let premise = Premise::Fact(self.number(Fact::new(included.predicate.name, values)));
                self.add(number, declared(included.declaration.clone()), vec![premise]);
            } else if fact.values[0].kind() == Kind::Name {
                let part = Atom::new(included.predicate.name, column_terms(included.predicate.arity));
                let head = Atom::new(fact.name, included.mapping.apply(&part.terms));
                let clause = Clause { head, body: vec![Literal::Atom(part)] };
                self.apply(number, &clause, &declared(included.declaration.clone()))?;
            }
        }
        for cited @ (clause, _) in node.clauses.iter().filter(|(clause, _)| !is_transitivity(clause)) {
            for body in database.schema().bodies(clause).unwrap_or_default() {
                self.apply(number, &Clause { head: clause.head.clone(), body: body.into_owned() }, &by_clause(cited))?;
            }
        }
        if let Some(typing) = database.schema().typing.filter(|_| fact.values.len() == 1) {
            let premise = self.number(Fact::new(typing.name, [fact.values[0], fact.name]));
            self.add(number, Justification::Typed, vec![Premise::Fact(premise)]);
        }
        self.try_other_names(number);
        Ok(())
    }

    /// Adds an inference for each stated link between one of the fact's values and another name.
    fn try_other_names(&mut self, number: usize) {
        let (evaluator, fact) = (self.evaluator, self.facts[number].fact.clone());
        let (database, same) = (evaluator.database(), evaluator.same_objects());
        for (column, &name) in fact.values.iter().enumerate().filter(|&(_, &name)| same.has_other_names(name)) {
            for (links, side) in database.links_of_sameness().into_iter().flat_map(|links| [(links, 0), (links, 1)]) {
                let mut pattern = [None; 2];
                pattern[side] = Some(name);
                let stated = evaluator.scenario().layers().flat_map(|layer| database.stated(layer, links, &pattern));
                for (link, _) in stated.filter(|(link, _)| same.has_other_names(link.values[1 - side])) {
                    let mut other = fact.clone();
                    other.values[column] = link.values[1 - side];
                    let premises = [other, link].map(|premise| Premise::Fact(self.number(premise)));
                    self.add(number, Justification::SameObject, premises.into());
                }
            }
        }
    }

    fn apply(&mut self, number: usize, clause: &Clause, reason: &Justification) -> Result<()> {
        let instances = self.instances.entry(clause.clone()).or_insert_with(|| Instances::new(self.evaluator, clause));
        for binding in instances.concluding(self.evaluator, &self.facts[number].fact)? {
            self.evaluator.meter.spend(16)?;
            self.add_instance(number, reason, &clause.body, &binding);
        }
        Ok(())
    }

    fn add_instance(&mut self, number: usize, reason: &Justification, body: &[Literal], binding: &Binding) {
        let premises = body.iter().map(|literal| match literal {
            Literal::Atom(atom) if let Some(fact) = atom.ground(binding) => Premise::Fact(self.number(fact)),
            _ => Premise::Test(literal.substitute(binding)),
        });
        let premises = premises.collect();
        self.add(number, reason.clone(), premises);
    }

    /// Adds inferences by transitivity: `p(a, c)` from a direct link `p(a, b)` and `p(b, c)`. Returns whether the
    /// fact is a direct link itself. If not, nothing else can prove it.
    fn chain(&mut self, number: usize, reason: &Justification, backwards: bool) -> Result<bool> {
        let (evaluator, fact) = (self.evaluator, self.facts[number].fact.clone());
        if let Entry::Vacant(entry) = self.first_steps.entry(fact.predicate()) {
            let rule_set = magic_sets::for_first_steps(&evaluator.catalog, fact.predicate());
            entry.insert(rule_set.compile(&evaluator.catalog, Reading::Closed)?);
        }
        let mut steps = evaluator.run_for_rows(&self.first_steps[&fact.predicate()], &fact.values[..1])?;
        steps.sort();
        evaluator.meter.spend(16 * steps.len() as u64)?;
        let chains = steps.iter().map(|step| {
            let link = |from: Value, to: Value| Fact::new(fact.name, [from, to]);
            let (first, rest) = (link(fact.values[0], step[0]), link(step[0], fact.values[1]));
            if backwards { [rest, first] } else { [first, rest] }
        });
        let is_direct = steps.iter().any(|step| step[0] == fact.values[1]);
        if is_direct {
            self.postponed.push((number, reason.clone(), chains.collect()));
        } else {
            self.add_chains(number, reason, chains.collect());
        }
        Ok(is_direct)
    }

    fn add_chains(&mut self, number: usize, reason: &Justification, chains: Vec<[Fact; 2]>) {
        if !self.facts[number].proved {
            for links in chains {
                let premises = links.map(|link| Premise::Fact(self.number(link)));
                self.add(number, reason.clone(), premises.into());
            }
        }
    }

    fn number(&mut self, fact: Fact) -> usize {
        *self.numbers.entry(fact).or_insert_with_key(|fact| {
            self.facts.push(SoughtFact { fact: fact.clone(), proved: false, supports: Vec::new() });
            self.facts.len() - 1
        })
    }

    fn add(&mut self, fact: usize, reason: Justification, premises: Vec<Premise>) {
        let mut unproved = 0;
        for premise in facts_of(&premises) {
            self.facts[premise].supports.push(self.candidates.len());
            unproved += usize::from(!self.facts[premise].proved);
        }
        self.candidates.push(PendingInference { fact, reason, premises, unproved });
        self.evaluator.meter.hold(CANDIDATE_BYTES);
        let mut proved = Vec::from_iter((unproved == 0).then_some(fact));
        while let Some(fact) = proved.pop() {
            if !std::mem::replace(&mut self.facts[fact].proved, true) {
                for &supported in &self.facts[fact].supports {
                    let candidate = &mut self.candidates[supported];
                    candidate.unproved -= 1;
                    proved.extend((candidate.unproved == 0).then_some(candidate.fact));
                }
            }
        }
    }

    /// Proves forwards, breadth first, so that each fact gets the shallowest proof among those gathered.
    fn lowest(&self) -> Option<Proof> {
        let mut unproved: Vec<usize> = self.candidates.iter().map(|one| facts_of(&one.premises).count()).collect();
        let mut ready: VecDeque<usize> = (0..unproved.len()).filter(|&candidate| unproved[candidate] == 0).collect();
        let mut chosen: Vec<Option<&PendingInference>> = vec![None; self.facts.len()];
        while let Some(candidate) = ready.pop_front().map(|candidate| &self.candidates[candidate]) {
            if chosen[candidate.fact].is_none() {
                chosen[candidate.fact] = Some(candidate);
                for &supported in &self.facts[candidate.fact].supports {
                    unproved[supported] -= 1;
                    ready.extend((unproved[supported] == 0).then_some(supported));
                }
            }
        }
        let (mut used, mut positions) = (vec![0], FxHashMap::default());
        let mut inferences = Vec::new();
        while let Some(&fact) = used.get(inferences.len()) {
            let PendingInference { reason, premises, .. } = chosen[fact]?;
            let premises = premises.iter().map(|premise| match *premise {
                Premise::Fact(fact) => Premise::Fact(*positions.entry(fact).or_insert_with(|| {
                    used.push(fact);
                    used.len() - 1
                })),
                Premise::Test(_) => premise.clone(),
            });
            let premises = premises.collect();
            inferences.push(Inference { fact: self.facts[fact].fact.clone(), reason: reason.clone(), premises });
        }
        Some(Proof { inferences })
    }
}

fn by_clause((clause, origin): &(Arc<Clause>, Origin)) -> Justification {
    Justification::Declared(Declaration::Clause(clause.clone()), *origin)
}

fn facts_of(premises: &[Premise]) -> impl Iterator<Item = usize> {
    premises.iter().filter_map(|premise| match premise {
        Premise::Fact(fact) => Some(*fact),
        Premise::Test(_) => None,
    })
}
