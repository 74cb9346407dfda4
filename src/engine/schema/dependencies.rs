//! The dependency graph of the predicates, built from the declarations alone.
//!
//! All requests share it, so its parts are built outside the [`Scope`] of the one that first needs them.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::{Definition, Mapping};
use super::gaps::Gaps;
use crate::engine::rules::mask::Mask;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::FlatRule;
use crate::model::{
    Aggregate, Aggregator, Atom, Clause, Declaration, Error, Field, Literal, Ontology, Origin, Predicate, Quality,
    Result, Scenario, Scope, Value, error,
};

/// The most ways through the alternatives of one recursive clause.
const MOST_WAYS: usize = 256;

pub struct Schema {
    nodes: FxHashMap<Predicate, PredicateNode>,
    /// The node for any predicate that no declaration mentions.
    undeclared: PredicateNode,
    /// The unary predicates that are concepts.
    concepts: OnceLock<FxHashSet<Value>>,
    pub stratified: Result<()>,
    /// Every scenario, including the shared one.
    pub layers: Vec<Scenario>,
    /// `rdf:type`, if features are below it. Their stated values are then concepts of their subjects.
    pub typing: Option<Predicate>,
}

#[derive(Default)]
pub struct PredicateNode {
    /// The predicates whose facts are also this one's.
    pub includes: Vec<Inclusion>,
    pub clauses: Vec<(Arc<Clause>, Origin)>,
    pub transitive: bool,
    /// Whether its values can be missing: it is an open feature or concept, or a concept named in a column of concepts.
    pub open: bool,
    /// The number of its strongly connected component; 0 only for an undeclared predicate.
    pub component: usize,
    pub reaches_open: bool,
    /// Whether its component is recursive through a `min` or a `max`.
    pub seeks_best: bool,
    /// An undeclared predicate that this one depends on, and the origin of the clause that mentions it.
    missing: Option<(Predicate, Origin)>,
    known: bool,
    uses: Vec<Predicate>,
    definition: OnceLock<Arc<Definition>>,
    gaps: OnceLock<Gaps>,
}

impl PredicateNode {
    /// Whether every predicate that it depends on is declared.
    pub fn is_answerable(&self) -> bool {
        self.missing.is_none()
    }
}

pub struct Inclusion {
    pub predicate: Predicate,
    pub mapping: Mapping,
    pub declaration: Declaration,
}

impl Schema {
    pub fn new(ontology: &Ontology) -> Schema {
        let known = || PredicateNode { known: true, ..PredicateNode::default() };
        let internal = [Predicate::ABSENT, Predicate::SPELLING];
        let mut nodes: FxHashMap<Predicate, PredicateNode> =
            ontology.predicates().into_iter().chain(internal).map(|predicate| (predicate, known())).collect();
        let mut layers = vec![Scenario::SHARED];
        for (declaration, origins) in ontology.declarations() {
            for (whole, predicate, mapping) in inclusions(declaration) {
                let node = nodes.entry(whole).or_default();
                node.includes.push(Inclusion { predicate, mapping, declaration: declaration.clone() });
                node.uses.push(predicate);
            }
            match *declaration {
                Declaration::Quality { feature, quality } => {
                    let node = nodes.entry(Predicate::feature(feature)).or_default();
                    node.transitive |= quality == Quality::Transitive;
                    node.open |= quality == Quality::Open;
                }
                Declaration::Table(ref layout) => {
                    for (_, concept) in layout.concept_cells() {
                        nodes.entry(Predicate::concept(concept)).or_default().open = true;
                    }
                }
                Declaration::OpenConcept(concept) => nodes.entry(Predicate::concept(concept)).or_default().open = true,
                Declaration::Scenario(scenario) => layers.push(scenario),
                Declaration::Clause(ref clause) => {
                    let used = predicates_of(&clause.body);
                    let missing = used.iter().find(|&&used| !nodes.get(&used).is_some_and(|node| node.known));
                    let node = nodes.entry(clause.head.predicate()).or_default();
                    node.missing = node.missing.or(missing.map(|&missing| (missing, origins[0])));
                    node.clauses.push((clause.clone(), origins[0]));
                    node.uses.extend(used);
                }
                _ => {}
            }
        }
        let typing = Some(Predicate::rdf_type()).filter(|it| nodes.get(it).is_some_and(|it| !it.includes.is_empty()));
        nodes.iter_mut().filter(|(predicate, _)| predicate.arity == 1).for_each(|(_, node)| node.uses.extend(typing));
        let mut schema = Schema {
            nodes,
            typing,
            undeclared: PredicateNode::default(),
            concepts: OnceLock::new(),
            stratified: Ok(()),
            layers,
        };
        schema.find_open_absences(ontology);
        schema.find_components();
        schema.find_recursive_aggregates(ontology);
        schema.stratified = schema.check_stratified(ontology);
        schema
    }

    /// The predicates whose facts may change when the declaration is added or removed.
    pub fn defined_by(declaration: &Declaration) -> Vec<Predicate> {
        match *declaration {
            Declaration::Clause(ref clause) => vec![clause.head.predicate()],
            Declaration::Quality { feature, .. } => vec![Predicate::feature(feature)],
            Declaration::OpenConcept(concept) => vec![Predicate::concept(concept)],
            _ => inclusions(declaration).into_iter().map(|(whole, ..)| whole).collect(),
        }
    }

    pub fn node(&self, predicate: Predicate) -> &PredicateNode {
        self.nodes.get(&predicate).unwrap_or(&self.undeclared)
    }

    /// Whether the atom may depend on a missing value. `no f(x)` does if `f` is open, because stating it is one way
    /// to fill the gap.
    pub fn reaches_open(&self, atom: &Atom) -> bool {
        match atom.as_absence() {
            Some((name, _)) => self.node(Predicate::feature(name)).open || self.node(Predicate::concept(name)).open,
            None => self.node(atom.predicate()).reaches_open,
        }
    }

    /// The open features and concepts, sorted.
    pub fn open_names(&self) -> Vec<Value> {
        let open = self.nodes.iter().filter(|(_, node)| node.open);
        let mut names = Vec::from_iter(open.map(|(predicate, _)| predicate.name));
        names.sort();
        names.dedup();
        names
    }

    /// The conditions under which a subject lacks a value of the predicate. Empty unless the predicate is open.
    pub fn gaps(&self, ontology: &Ontology, predicate: Predicate) -> &Gaps {
        let (node, name) = (self.node(predicate), predicate.name);
        let find = || match predicate.arity {
            _ if !node.open => Gaps::default(),
            1 => Gaps::of_concept(self, ontology, name),
            _ => Gaps::of_feature(self, ontology, name, name),
        };
        node.gaps.get_or_init(|| Scope::outside(find))
    }

    /// The bodies to evaluate for a clause. A recursive clause has one for each way through its alternatives, so that
    /// each recursive atom is a subgoal of its own. `None` if there are too many.
    pub fn bodies<'c>(&self, clause: &'c Clause) -> Option<Vec<Cow<'c, [Literal]>>> {
        let component = self.node(clause.head.predicate()).component;
        let has_alternatives = clause.body.iter().any(|literal| matches!(literal, Literal::Or(_)));
        if !has_alternatives || predicates_of(&clause.body).iter().all(|&used| self.node(used).component != component) {
            return Some(vec![Cow::Borrowed(&clause.body)]);
        }
        Some(Literal::multiplied_out(&clause.body, MOST_WAYS)?.into_iter().map(Cow::Owned).collect())
    }

    pub fn definition(&self, predicate: Predicate) -> Arc<Definition> {
        let define = || Arc::new(Scope::outside(|| Definition::new(self, predicate)));
        self.nodes.get(&predicate).map_or_else(define, |node| node.definition.get_or_init(define).clone())
    }

    /// The rules that answer a call of `predicate` in which the columns of `mask` have values.
    pub fn rules(&self, ontology: &Ontology, predicate: Predicate, reading: Reading, mask: Mask) -> Vec<FlatRule> {
        if predicate == Predicate::ABSENT {
            return self.absence_rules(ontology, mask);
        }
        let mut rules = self.definition(predicate).rules(self, ontology, reading, mask);
        if reading == Reading::Possible {
            rules.iter_mut().for_each(|rule| self.widen(predicate, rule, mask));
        }
        rules
    }

    /// Whether `body` can reach an open feature. If not, all readings of it agree.
    pub fn may_be_unknown(&self, body: &[Literal]) -> bool {
        let mut open = false;
        for literal in body {
            literal.visit_atoms(&mut |atom| open |= self.reaches_open(atom));
        }
        open
    }

    pub fn concepts(&self, ontology: &Ontology) -> &FxHashSet<Value> {
        self.concepts.get_or_init(|| self.unary().filter(|&name| ontology.is_concept(name)).collect())
    }

    /// The names of the predicates with one argument.
    pub fn unary(&self) -> impl Iterator<Item = Value> {
        self.nodes.keys().filter(|predicate| predicate.arity == 1).map(|predicate| predicate.name)
    }

    /// The predicate and all that it depends on.
    pub fn dependencies(&self, predicate: Predicate) -> FxHashSet<Predicate> {
        let mut found = FxHashSet::default();
        let mut waiting = vec![predicate];
        while let Some(predicate) = waiting.pop() {
            if found.insert(predicate) {
                waiting.extend(&self.node(predicate).uses);
            }
        }
        found
    }

    /// Fails if the body needs a predicate that nothing has declared, stated or derived.
    pub fn check_known(&self, body: &[Literal]) -> Result<()> {
        for predicate in predicates_of(body) {
            let node = self.node(predicate);
            if !node.known {
                return Err(self.unknown(predicate, None));
            }
            if let Some((missing, origin)) = node.missing {
                return Err(self.unknown(missing, Some(predicate.name)).at_origin(origin));
            }
        }
        Ok(())
    }

    /// Whether [`Schema::check_known`] would pass.
    pub fn knows_all(&self, body: &[Literal]) -> bool {
        predicates_of(body).into_iter().map(|it| self.node(it)).all(|node| node.known && node.missing.is_none())
    }

    fn unknown(&self, predicate: Predicate, needed_by: Option<crate::model::Value>) -> Error {
        let name = predicate.name;
        let known = || self.nodes.iter().filter(|(known, node)| node.known && !known.is_internal()).map(|pair| pair.0);
        let mut arities: Vec<u8> = known().filter(|known| known.name == name).map(|known| known.arity).collect();
        arities.sort();
        if arities.is_empty() {
            return error!(predicate_undefined, name, needed_by).suggesting(name, known().map(|known| known.name));
        }
        let is_plural = arities != [1];
        error!(predicate_arity_differs, name, arities, is_plural, given = predicate.arity, needed_by).blaming(name)
    }

    /// Marks the clauses that read `no f(x)` of an open feature. The graph cannot show this, because all absences
    /// are one predicate.
    fn find_open_absences(&mut self, ontology: &Ontology) {
        for (declaration, _) in ontology.declarations() {
            let Declaration::Clause(clause) = declaration else { continue };
            let open = self.may_be_unknown(&clause.body);
            self.nodes.entry(clause.head.predicate()).or_default().reaches_open |= open;
        }
    }

    fn find_components(&mut self) {
        let mut predicates: Vec<Predicate> = self.nodes.keys().copied().collect();
        predicates.sort();
        let mut graph = DiGraph::<Predicate, ()>::new();
        let indexes: FxHashMap<Predicate, NodeIndex> =
            predicates.iter().map(|&predicate| (predicate, graph.add_node(predicate))).collect();
        for predicate in &predicates {
            for &used in self.nodes[predicate].uses.iter().filter_map(|used| indexes.get(used)) {
                graph.add_edge(indexes[predicate], used, ());
            }
        }
        // Each component comes after those that it depends on.
        for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            let near = members.iter().flat_map(|&member| std::iter::once(member).chain(graph.neighbors(member)));
            let near = near.map(|index| &self.nodes[&graph[index]]);
            let reaches_open = near.clone().any(|node| node.open || node.reaches_open);
            let missing = near.filter_map(|node| node.missing).next();
            for member in members {
                let node = self.nodes.entry(graph[member]).or_default();
                (node.component, node.reaches_open, node.missing) = (number + 1, reaches_open, missing);
            }
        }
    }

    fn find_recursive_aggregates(&mut self, ontology: &Ontology) {
        let mut components = FxHashSet::default();
        for (declaration, _) in ontology.declarations() {
            let Declaration::Clause(clause) = declaration else { continue };
            let own = self.node(clause.head.predicate()).component;
            let bodies = self.bodies(clause).unwrap_or_default();
            let mut best = bodies.iter().flat_map(|body| body.iter()).filter_map(best_of).flat_map(predicates_of);
            components.extend(best.any(|used| self.node(used).component == own).then_some(own));
        }
        self.nodes.values_mut().for_each(|node| node.seeks_best = components.contains(&node.component));
    }

    fn check_stratified(&self, ontology: &Ontology) -> Result<()> {
        for (declaration, origins) in ontology.declarations() {
            let Declaration::Clause(clause) = declaration else { continue };
            let head = clause.head.predicate();
            let too_many = || error!(Limit: too_many_ways, name = head.name, most = MOST_WAYS).at_origin(origins[0]);
            let bodies = self.bodies(clause).ok_or_else(too_many)?;
            let literals = bodies.iter().flat_map(|body| body.iter());
            for literal in literals.flat_map(|literal| best_of(literal).unwrap_or(std::slice::from_ref(literal))) {
                if matches!(literal, Literal::Atom(_)) {
                    continue;
                }
                let body = std::slice::from_ref(literal);
                let in_cycle = |&used: &Predicate| self.node(used).component == self.node(head).component;
                if let Some(used) = predicates_of(body).into_iter().find(in_cycle) {
                    let cycle = std::iter::once(head).chain(self.path(used, head));
                    let (name, cycle) = (head.name, Field::list(cycle.map(|step| step.name)));
                    let error = match literal {
                        Literal::Not(_) => error!(cycle_through_not, name, cycle),
                        _ => error!(cycle_through_aggregate, name, cycle),
                    };
                    return Err(error.blaming(used.name).at_origin(origins[0]));
                }
            }
        }
        Ok(())
    }

    /// A shortest chain of dependencies, with both ends.
    fn path(&self, from: Predicate, to: Predicate) -> Vec<Predicate> {
        let mut before = FxHashMap::from_iter([(from, None)]);
        let mut waiting = VecDeque::from([from]);
        while let Some(predicate) = waiting.pop_front() {
            for &used in &self.node(predicate).uses {
                before.entry(used).or_insert_with(|| {
                    waiting.push_back(used);
                    Some(predicate)
                });
            }
        }
        let mut path: Vec<Predicate> = std::iter::successors(Some(to), |step| *before.get(step)?).collect();
        path.reverse();
        path
    }
}

/// The body of a `min` or a `max`. Its atoms may be recursive, because a further tuple can only improve the result.
fn best_of(literal: &Literal) -> Option<&[Literal]> {
    match literal {
        Literal::Aggregate(Aggregate { aggregator: Aggregator::Min | Aggregator::Max, body, .. }) => Some(body),
        _ => None,
    }
}

pub fn predicates_of(body: &[Literal]) -> Vec<Predicate> {
    let mut predicates = Vec::new();
    body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| predicates.push(atom.predicate())));
    predicates
}

/// The inclusions that a declaration implies, as `(including predicate, included predicate, mapping)`.
fn inclusions(declaration: &Declaration) -> Vec<(Predicate, Predicate, Mapping)> {
    let (unary, binary) = (Predicate::concept, Predicate::feature);
    match *declaration {
        Declaration::Subconcept { concept, parent } => vec![(unary(parent), unary(concept), Mapping::Same)],
        Declaration::Subfeature { feature, parent } => vec![(binary(parent), binary(feature), Mapping::Same)],
        Declaration::Inverse { feature, of } => {
            vec![(binary(feature), binary(of), Mapping::Flipped), (binary(of), binary(feature), Mapping::Flipped)]
        }
        Declaration::Quality { feature, quality: Quality::Symmetric } => {
            vec![(binary(feature), binary(feature), Mapping::Flipped)]
        }
        Declaration::ImpliedDomain { feature, concept } => vec![(unary(concept), binary(feature), Mapping::Column(0))],
        Declaration::ImpliedRange { feature, concept } => vec![(unary(concept), binary(feature), Mapping::Column(1))],
        _ => Vec::new(),
    }
}
