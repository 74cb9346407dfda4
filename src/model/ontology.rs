//! The declarations in force, indexed for the questions that other layers ask.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Clause, Declaration, Direction, Origin, Predicate, Quality, Range, Source, TableLayout, Value, Wording};

#[derive(Clone, Debug, Default)]
pub struct Ontology {
    origins: BTreeMap<Declaration, Vec<Origin>>,
    /// The declarations about each name, in the order of `origins`.
    about: FxHashMap<Value, BTreeSet<Declaration>>,
    /// The declarations about no one name: prefixes, scenarios, opinions and written rules.
    general: BTreeSet<Declaration>,
}

impl Ontology {
    pub fn apply(&mut self, direction: Direction, declaration: &Declaration, origin: Origin) {
        let origins = self.origins.entry(declaration.clone()).or_default();
        origins.retain(|other| other.source != origin.source);
        if direction == Direction::Add {
            origins.push(origin);
            origins.sort();
        }
        let stands = !origins.is_empty();
        if !stands {
            self.origins.remove(declaration);
        }
        let update = |declarations: &mut BTreeSet<Declaration>| {
            if stands { declarations.insert(declaration.clone()) } else { declarations.remove(declaration) }
        };
        let subjects = subjects(declaration);
        if subjects.is_empty() {
            update(&mut self.general);
        }
        for name in subjects {
            update(self.about.entry(name).or_default());
        }
    }

    /// Every declaration with the places that state it, in a stable order.
    pub fn declarations(&self) -> impl Iterator<Item = (&Declaration, &[Origin])> {
        self.origins.iter().map(|(declaration, origins)| (declaration, origins.as_slice()))
    }

    pub fn origins(&self, declaration: &Declaration) -> &[Origin] {
        self.origins.get(declaration).map_or(&[], Vec::as_slice)
    }

    pub fn stated_by(&self, source: Source) -> impl Iterator<Item = (&Declaration, Origin)> {
        self.declarations().filter_map(move |(declaration, origins)| {
            Some((declaration, *origins.iter().find(|origin| origin.source == source)?))
        })
    }

    /// The declarations that define or constrain `name`, or name it as a parent, domain or range.
    pub fn about(&self, name: Value) -> impl Iterator<Item = &Declaration> {
        self.about.get(&name).into_iter().flatten()
    }

    /// Prefixes, scenarios, opinions and written rules.
    pub fn general(&self) -> impl Iterator<Item = &Declaration> {
        self.general.iter()
    }

    /// Every predicate that is declared, has been stated or is derived, in a stable order.
    pub fn predicates(&self) -> BTreeSet<Predicate> {
        self.origins.keys().flat_map(Declaration::predicates).collect()
    }

    pub fn knows(&self, predicate: Predicate) -> bool {
        predicate.is_internal()
            || self.about(predicate.name).any(|declaration| declaration.predicates().contains(&predicate))
    }

    /// Whether objects are classified by `name`. A predicate that only clauses define is a test,
    /// not a concept, unless it is declared as one. Nor is a class without a name, or one of RDF's
    /// and OWL's own, such as `owl:Thing`.
    pub fn is_concept(&self, name: Value) -> bool {
        if name.is_rdf_machinery() {
            return false;
        }
        let predicate = Predicate::concept(name);
        let (mut stated, mut derived) = (false, false);
        for declaration in self.about(name).filter(|declaration| declaration.predicates().contains(&predicate)) {
            match declaration {
                Declaration::Relation(_) => stated = true,
                Declaration::Clause(_) => derived = true,
                _ => return true,
            }
        }
        stated && !derived
    }

    pub fn parent_concepts(&self, name: Value) -> impl Iterator<Item = Value> {
        self.about(name).filter_map(move |declaration| match *declaration {
            Declaration::Subconcept { concept, parent } if concept == name => Some(parent),
            _ => None,
        })
    }

    pub fn child_concepts(&self, name: Value) -> impl Iterator<Item = Value> {
        self.about(name).filter_map(move |declaration| match *declaration {
            Declaration::Subconcept { concept, parent } if parent == name => Some(concept),
            _ => None,
        })
    }

    pub fn parent_features(&self, name: Value) -> impl Iterator<Item = Value> {
        self.about(name).filter_map(move |declaration| match *declaration {
            Declaration::Subfeature { feature, parent } if feature == name => Some(parent),
            _ => None,
        })
    }

    /// The concepts themselves and all above them.
    pub fn with_ancestors(&self, concepts: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        reachable(concepts, |concept| self.parent_concepts(concept))
    }

    /// Those that are above no other of them, sorted. Of equivalent concepts, the first stays.
    pub fn most_specific(&self, concepts: impl IntoIterator<Item = Value>) -> Vec<Value> {
        self.extremes(concepts, |below, above| (below, above))
    }

    /// Those that are below no other of them, sorted. Of equivalent concepts, the first stays.
    pub fn most_general(&self, concepts: impl IntoIterator<Item = Value>) -> Vec<Value> {
        self.extremes(concepts, |below, above| (above, below))
    }

    fn extremes(
        &self,
        concepts: impl IntoIterator<Item = Value>,
        better_first: impl Fn(Value, Value) -> (Value, Value),
    ) -> Vec<Value> {
        let concepts: BTreeSet<Value> = concepts.into_iter().collect();
        let mut better = FxHashSet::default();
        for &below in &concepts {
            let above = self.with_ancestors([below]).into_iter().filter(|above| concepts.contains(above));
            better.extend(above.map(|above| better_first(below, above)));
        }
        let beats = |a: Value, b: Value| better.contains(&(a, b)) && (a < b || !better.contains(&(b, a)));
        concepts.iter().copied().filter(|&b| !concepts.iter().any(|&a| beats(a, b))).collect()
    }

    /// The feature itself and all above it, sorted.
    pub fn with_parent_features(&self, feature: Value) -> Vec<Value> {
        let mut features = Vec::from_iter(reachable([feature], |feature| self.parent_features(feature)));
        features.sort();
        features
    }

    /// The declarations about a feature and the features above it.
    fn inherited(&self, feature: Value) -> impl Iterator<Item = (Value, &Declaration)> {
        self.with_parent_features(feature)
            .into_iter()
            .flat_map(|name| self.about(name).map(move |declaration| (name, declaration)))
    }

    /// The concepts that every subject of `feature` has, be they checked or implied.
    pub fn domain(&self, feature: Value) -> Vec<Value> {
        let concepts = self.inherited(feature).filter_map(|(name, declaration)| match *declaration {
            Declaration::Domain { feature, concept } | Declaration::ImpliedDomain { feature, concept }
                if feature == name && concept != Value::OBJECT =>
            {
                Some(concept)
            }
            _ => None,
        });
        self.most_specific(concepts)
    }

    /// What every value of `feature` is, be it checked or implied.
    pub fn range(&self, feature: Value) -> Vec<Range> {
        let ranges = self.inherited(feature).filter_map(|(name, declaration)| match *declaration {
            Declaration::Range { feature, range } if feature == name => Some(range),
            Declaration::ImpliedRange { feature, concept } if feature == name => Some(Range::Concept(concept)),
            _ => None,
        });
        let ranges: BTreeSet<Range> = ranges.filter(|&range| range != Range::Concept(Value::OBJECT)).collect();
        ranges.into_iter().collect()
    }

    pub fn has_quality(&self, feature: Value, quality: Quality) -> bool {
        self.about(feature).any(|declaration| *declaration == Declaration::Quality { feature, quality })
    }

    /// The concepts of the tables that have `feature` as a column.
    pub fn tables_with(&self, feature: Value) -> impl Iterator<Item = Value> {
        self.about(feature).filter_map(move |declaration| match declaration {
            Declaration::Table(layout)
                if layout.columns.iter().any(|column| column.1 == Predicate::feature(feature)) =>
            {
                Some(layout.concept)
            }
            _ => None,
        })
    }

    /// The layouts of the tables whose rows are of the concept.
    pub fn layouts_of(&self, concept: Value) -> impl Iterator<Item = &TableLayout> {
        self.about(concept).filter_map(move |declaration| match declaration {
            Declaration::Table(layout) if layout.concept == concept => Some(&**layout),
            _ => None,
        })
    }

    /// Each column of concepts that has this one: the concept of its table, and all that the column has in
    /// any file of that table.
    pub fn concept_columns_with(&self, concept: Value) -> BTreeSet<(Value, BTreeSet<Value>)> {
        let mut columns = BTreeSet::new();
        for declaration in self.about(concept) {
            let Declaration::Table(layout) = declaration else { continue };
            for (header, ..) in layout.columns.iter().filter(|column| column.1 == Predicate::concept(concept)) {
                let all = self.layouts_of(layout.concept).flat_map(TableLayout::concept_cells);
                let same = all.filter(|(other, _)| other.eq_ignore_ascii_case(header));
                columns.insert((layout.concept, same.map(|(_, concept)| concept).collect()));
            }
        }
        columns
    }

    /// The concepts themselves and all below them.
    pub fn with_descendants(&self, concepts: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        reachable(concepts, |concept| self.child_concepts(concept))
    }

    /// The concepts of the tables that have the feature, if nothing else has made it open: only what
    /// might be one of their rows can then lack it.
    pub fn tables_confining(&self, feature: Value) -> Vec<Value> {
        let is_table = |declaration: &&Declaration| matches!(declaration, Declaration::Table(_));
        let tables = || self.about(feature).filter(is_table).flat_map(|table| self.origins(table));
        let openers = self.origins(&Declaration::Quality { feature, quality: Quality::Open });
        let is_confined = openers.iter().all(|opener| tables().any(|table| table.source == opener.source));
        self.tables_with(feature).filter(|_| is_confined).collect()
    }

    /// The file's place in the order of loading, if it declares anything.
    pub fn file_rank(&self, source: Source) -> Option<u32> {
        self.stated_by(source).next().map(|(_, origin)| origin.file_rank)
    }

    pub fn last_file_rank(&self) -> u32 {
        self.origins.values().flatten().map(|origin| origin.file_rank).max().unwrap_or(0)
    }

    /// The origin of a new declaration at `place`: a clause comes after those that are there already.
    pub fn next_origin(&self, declaration: &Declaration, place: Origin) -> Origin {
        let Declaration::Clause(clause) = declaration else { return place };
        let rivals = self.about(clause.head.name).filter(|other| matches!(other, Declaration::Clause(_)));
        let origins = rivals.flat_map(|rival| self.origins(rival));
        let beside = origins.filter(|other| (other.source, other.line) == (place.source, place.line));
        Origin { turn: beside.map(|other| other.turn.saturating_add(1)).max().unwrap_or(0), ..place }
    }

    /// The clauses that conclude a feature, in the order in which they decide: typed ones as they were
    /// typed, then those of each file as they are written, with the files as they were first loaded.
    pub fn clauses_for(&self, feature: Value) -> Vec<(Origin, &Clause)> {
        let clauses = self.about(feature).filter_map(|declaration| match declaration {
            Declaration::Clause(clause) if clause.head.predicate() == Predicate::feature(feature) => {
                Some((self.origins(declaration)[0], &**clause))
            }
            _ => None,
        });
        let mut clauses = Vec::from_iter(clauses);
        clauses.sort_by_key(|&(origin, _)| origin);
        clauses
    }

    pub fn task(&self, name: Value) -> Option<&Wording> {
        self.about(name).find_map(|declaration| match declaration {
            Declaration::Task(wording) => Some(&**wording),
            _ => None,
        })
    }

    pub fn solution(&self, name: Value) -> Option<&Wording> {
        self.about(name).find_map(|declaration| match declaration {
            Declaration::Solution(wording) => Some(&**wording),
            _ => None,
        })
    }

    pub fn prefixes(&self) -> impl Iterator<Item = (&str, &str)> {
        // They sort first.
        self.general.iter().map_while(|declaration| match declaration {
            Declaration::Prefix { prefix, iri } => Some((prefix.as_str(), iri.as_str())),
            _ => None,
        })
    }
}

fn reachable<I: Iterator<Item = Value>>(
    start: impl IntoIterator<Item = Value>,
    next: impl Fn(Value) -> I,
) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    let mut waiting = Vec::from_iter(start);
    while let Some(name) = waiting.pop() {
        if found.insert(name) {
            waiting.extend(next(name));
        }
    }
    found
}

fn subjects(declaration: &Declaration) -> Vec<Value> {
    match declaration {
        Declaration::Task(wording) | Declaration::Solution(wording) => vec![wording.name],
        _ => declaration.predicates().into_iter().map(|predicate| predicate.name).collect(),
    }
}
