//! Statistics on features across the knowledge base: which objects they apply to, and how common their values are.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::Reading;
use crate::learn::induction::shuffle_key;
use crate::model::{Atom, Binding, Declaration, ErrorKind, Kind, Literal, Predicate, Result, Scenario, Term, Value};
use crate::reduce::Reasoner;

/// How many of a feature's facts are looked at for the concepts of its subjects and values.
const SAMPLE: usize = 40;
/// How many values it takes to say what is usual for a concept.
const LEAST_SCALE: usize = 20;

/// What is known of an object's values for a feature. For a concept, an empty `Values` means that the object is an
/// instance.
#[derive(Clone, Debug, PartialEq)]
pub enum KnownValues {
    Values(Vec<Value>),
    Absent,
    Missing,
}

impl KnownValues {
    pub fn values(&self) -> &[Value] {
        if let KnownValues::Values(values) = self { values } else { &[] }
    }
}

#[derive(Default)]
pub struct Profile {
    pub subjects: usize,
    pub counts: FxHashMap<Value, usize>,
    /// The concepts of each of a sample of its values.
    pub value_concepts: Vec<Rc<Vec<Value>>>,
    /// The concepts that a sample of its subjects share.
    pub subject_concepts: Vec<Value>,
    /// No two subjects share a value, so a value only names its subject.
    pub is_identifier: bool,
}

/// Answers discovery's questions about objects and features, and caches the answers.
pub struct Survey<'a> {
    pub reasoner: &'a Reasoner,
    concepts: Memo<(Scenario, Value), Vec<Value>>,
    profiles: Memo<(Scenario, Value), Profile>,
    /// By feature, and by the concepts of the object that is compared.
    scales: Memo<ScaleKey, Vec<Value>>,
    domains: Memo<Value, Domain>,
    links: Memo<Scenario, Vec<Value>>,
}

type ScaleKey = (Scenario, Value, Rc<Vec<Value>>);
type Memo<K, V> = RefCell<FxHashMap<K, Rc<V>>>;

/// A feature's declared domain: a subject must be in every concept of `all_of`, and in some concept of `one_of`.
struct Domain {
    all_of: Vec<Value>,
    one_of: Vec<Value>,
}

impl<'a> Survey<'a> {
    pub fn new(reasoner: &'a Reasoner) -> Survey<'a> {
        let (concepts, profiles, scales, domains, links) = Default::default();
        Survey { reasoner, concepts, profiles, scales, domains, links }
    }

    /// The concepts that the object is an instance of, sorted.
    pub fn concepts(&self, scenario: Scenario, object: Value) -> Result<Rc<Vec<Value>>> {
        if let Some(concepts) = self.concepts.borrow().get(&(scenario, object)) {
            return Ok(concepts.clone());
        }
        let named = object.kind() == Kind::Name;
        let concepts = Rc::new(if named { self.reasoner.evaluator(scenario).concepts_of(object)? } else { Vec::new() });
        self.concepts.borrow_mut().insert((scenario, object), concepts.clone());
        Ok(concepts)
    }

    /// The features whose stated values are objects, sorted.
    pub fn links(&self, scenario: Scenario) -> Result<Rc<Vec<Value>>> {
        if let Some(links) = self.links.borrow().get(&scenario) {
            return Ok(links.clone());
        }
        let mut links = BTreeSet::new();
        for (_, predicate, _) in self.reasoner.knowledge.database.relations() {
            if predicate.arity == 2 && !predicate.is_internal() && !predicate.name.is_rdf_machinery() {
                for (_, value) in self.reasoner.stated_values(scenario, predicate.name).take(SAMPLE) {
                    links.extend((!self.concepts(scenario, value)?.is_empty()).then_some(predicate.name));
                }
            }
        }
        let links = Rc::new(Vec::from_iter(links));
        self.links.borrow_mut().insert(scenario, links.clone());
        Ok(links)
    }

    /// Whether the predicate only follows from clauses, so that nobody can be asked for its values.
    pub fn is_derived(&self, predicate: Predicate) -> bool {
        let mut about = self.reasoner.knowledge.ontology().about(predicate.name);
        about.any(
            |declaration| matches!(declaration, Declaration::Clause(clause) if clause.head.predicate() == predicate),
        )
    }

    pub fn held(&self, scenario: Scenario, predicate: Predicate, object: Value) -> Result<KnownValues> {
        let evaluator = self.reasoner.evaluator(scenario);
        let rows = match evaluator.lookup(predicate, &[Some(object), None][..predicate.arity.into()]) {
            // An invalid clause for an unrelated feature must not make discovery fail.
            Err(error) if error.kind() == ErrorKind::Invalid => return Ok(KnownValues::Absent),
            rows => rows?,
        };
        if !rows.is_empty() {
            return Ok(KnownValues::Values(Vec::from_iter(BTreeSet::from_iter(
                rows.iter().filter_map(|row| row.get(1).copied()),
            ))));
        }
        if predicate.arity == 1 {
            let member = [Literal::Atom(Atom::new(predicate.name, [Term::Value(object)]))];
            let is_unknown = self.reasoner.knowledge.ontology().is_open_concept(predicate.name)
                && evaluator.holds(&member, &Binding::new(), Reading::Possible)?;
            return Ok(if is_unknown { KnownValues::Missing } else { KnownValues::Absent });
        }
        let absent = self.is_derived(predicate)
            || !evaluator.lookup(Predicate::ABSENT, &[Some(predicate.name), Some(object)])?.is_empty()
            || self.is_declared_for(scenario, predicate.name, object)? == Some(false);
        Ok(if absent { KnownValues::Absent } else { KnownValues::Missing })
    }

    /// Whether the object is in the feature's declared domain; `None` if it has none.
    pub fn is_declared_for(&self, scenario: Scenario, feature: Value, object: Value) -> Result<Option<bool>> {
        let ontology = self.reasoner.knowledge.ontology();
        let declared =
            || Rc::new(Domain { all_of: ontology.domain(feature), one_of: ontology.tables_with_column(feature) });
        let domain = self.domains.borrow_mut().entry(feature).or_insert_with(declared).clone();
        if domain.all_of.is_empty() && domain.one_of.is_empty() {
            return Ok(None);
        }
        let concepts = self.concepts(scenario, object)?;
        let has = |concept: &Value| concepts.contains(concept);
        Ok(Some(domain.all_of.iter().all(has) && (domain.one_of.is_empty() || domain.one_of.iter().any(has))))
    }

    /// Statistics on the feature's values. Empty for a derived feature, which may have infinitely many facts.
    pub fn profile(&self, scenario: Scenario, predicate: Predicate) -> Result<Rc<Profile>> {
        if predicate.arity != 2 || self.is_derived(predicate) {
            return Ok(Rc::default());
        }
        if let Some(profile) = self.profiles.borrow().get(&(scenario, predicate.name)) {
            return Ok(profile.clone());
        }
        let rows = self.reasoner.evaluator(scenario).lookup(predicate, &[None, None])?;
        let mut profile =
            Profile { subjects: rows.iter().map(|row| row[0]).collect::<FxHashSet<_>>().len(), ..Profile::default() };
        for row in rows.iter() {
            *profile.counts.entry(row[1]).or_default() += 1;
        }
        let mut sample = Vec::from_iter(rows.iter().map(|row| (shuffle_key(row[0]), row)));
        if sample.len() > SAMPLE {
            sample.select_nth_unstable(SAMPLE);
            sample.truncate(SAMPLE);
        }
        sample.sort_unstable();
        let declared =
            sample.first().map(|(_, row)| self.is_declared_for(scenario, predicate.name, row[0])).transpose()?;
        for (nth, (_, row)) in sample.into_iter().enumerate() {
            profile.value_concepts.push(self.concepts(scenario, row[1])?);
            if declared == Some(None) {
                let concepts = self.concepts(scenario, row[0])?;
                profile.subject_concepts.extend(concepts.iter().filter(|_| nth == 0));
                profile.subject_concepts.retain(|concept| concepts.contains(concept));
            }
        }
        // A few distinct plain values may just as well be categories, so they need more subjects to count as
        // identifiers.
        let objects = profile.value_concepts.iter().all(|concepts| !concepts.is_empty());
        let enough = profile.subjects >= if objects { 2 } else { 6 };
        profile.is_identifier = enough && 10 * profile.counts.len() >= 9 * rows.len();
        let profile = Rc::new(profile);
        self.profiles.borrow_mut().insert((scenario, predicate.name), profile.clone());
        Ok(profile)
    }

    /// The feature's numbers and dates for objects like this one, sorted. Among the populations of cities, any country's
    /// would look remarkable.
    pub fn scale(&self, scenario: Scenario, feature: Predicate, object: Value) -> Result<Rc<Vec<Value>>> {
        let key = (scenario, feature.name, self.concepts(scenario, object)?);
        if let Some(scale) = self.scales.borrow().get(&key) {
            return Ok(scale.clone());
        }
        let (evaluator, mut scale) = (self.reasoner.evaluator(scenario), Vec::new());
        if !self.is_derived(feature) {
            let rows = evaluator.lookup(feature, &[None, None])?;
            let ordered = || rows.iter().filter(|row| row[1].is_ordered());
            scale.extend(ordered().map(|row| row[1]));
            for concept in self.reasoner.knowledge.ontology().most_specific(key.2.iter().copied()) {
                let members = evaluator.lookup(Predicate::concept(concept), &[None])?;
                let members = FxHashSet::from_iter(members.iter().map(|row| row[0]));
                let own = Vec::from_iter(ordered().filter(|row| members.contains(&row[0])).map(|row| row[1]));
                if (LEAST_SCALE..scale.len()).contains(&own.len()) {
                    scale = own;
                }
            }
        }
        scale.sort();
        Ok(self.scales.borrow_mut().entry(key).or_insert(Rc::new(scale)).clone())
    }
}
