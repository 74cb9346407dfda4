//! The declarations in force, indexed for the questions that other layers ask.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Clause, DatedValue, Declaration, Direction, Origin, Predicate, Quality, Range, Source, TableLayout, TaskWording,
    Value,
};

#[derive(Clone, Debug, Default)]
pub struct Ontology {
    origins: BTreeMap<Declaration, Vec<Origin>>,
    /// The declarations about each name, in the order of `origins`.
    about: FxHashMap<Value, BTreeSet<Declaration>>,
    /// The declarations that are not indexed under a name: prefixes, scenarios, opinions, written rules and tests.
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

    /// Prefixes, scenarios, opinions, written rules and tests.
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

    /// Whether `name` is a concept, that is, a class of objects. A unary predicate that clauses define counts only if
    /// it is also declared as a concept. Anonymous RDF classes and the built-in ones, such as `owl:Thing`, never count.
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

    /// The given concepts and all their ancestors.
    pub fn with_ancestors(&self, concepts: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        reachable(concepts, |concept| self.parent_concepts(concept))
    }

    /// Drops each concept that is an ancestor of another one, and sorts the rest. Of equivalent concepts, the first
    /// stays.
    pub fn most_specific(&self, concepts: impl IntoIterator<Item = Value>) -> Vec<Value> {
        self.extremes(concepts, |below, above| (below, above))
    }

    /// Drops each concept that is a descendant of another one, and sorts the rest. Of equivalent concepts, the first
    /// stays.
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

    /// The feature and all its ancestors, sorted.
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

    /// The most specific concepts that every subject of `feature` has, from both checked and implied domains.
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

    /// The checked and implied ranges of `feature` and of its ancestors.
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

    /// Whether the concept is declared `open`.
    pub fn is_open_concept(&self, concept: Value) -> bool {
        !self.origins(&Declaration::OpenConcept(concept)).is_empty()
    }

    /// Whether membership can be unknown, so that `no` can deny it: the concept is open, or a column names it.
    pub fn is_deniable(&self, concept: Value) -> bool {
        self.is_open_concept(concept) || !self.concept_columns_with(concept).is_empty()
    }

    /// The predicate that `no` denies for this name: a feature, or a concept whose membership can be unknown.
    pub fn denied_by_no(&self, name: Value) -> Predicate {
        let feature = Predicate::feature(name);
        if self.knows(feature) || !self.is_deniable(name) { feature } else { Predicate::concept(name) }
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

    /// The layouts of the tables that were imported as `concept`.
    pub fn layouts_of(&self, concept: Value) -> impl Iterator<Item = &TableLayout> {
        self.about(concept).filter_map(move |declaration| match declaration {
            Declaration::Table(layout) if layout.concept == concept => Some(&**layout),
            _ => None,
        })
    }

    /// The columns of concepts in which `concept` occurs. Each is given as its table's concept, and all the concepts
    /// that the column names in any file of that table.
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

    /// The given concepts and all their descendants.
    pub fn with_descendants(&self, concepts: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        reachable(concepts, |concept| self.child_concepts(concept))
    }

    /// If `feature` is open only because it is a column, the concepts of its tables; otherwise none. Such a value can
    /// be missing only for an object that might be a row of one of these tables.
    pub fn tables_with_column(&self, feature: Value) -> Vec<Value> {
        let is_table = |declaration: &&Declaration| matches!(declaration, Declaration::Table(_));
        let tables = || self.about(feature).filter(is_table).flat_map(|table| self.origins(table));
        let openers = self.origins(&Declaration::Quality { feature, quality: Quality::Open });
        let is_confined = openers.iter().all(|opener| tables().any(|table| table.source == opener.source));
        self.tables_with(feature).filter(|_| is_confined).collect()
    }

    /// The file's [`Origin::file_rank`]; `None` if the file declares nothing.
    pub fn file_rank(&self, source: Source) -> Option<u32> {
        self.stated_by(source).next().map(|(_, origin)| origin.file_rank)
    }

    pub fn last_file_rank(&self) -> u32 {
        self.origins.values().flatten().map(|origin| origin.file_rank).max().unwrap_or(0)
    }

    /// The origin to give a new declaration at `place`. A clause gets the next `turn`, so that it sorts after the
    /// clauses of its predicate that are already there.
    pub fn next_origin(&self, declaration: &Declaration, place: Origin) -> Origin {
        let Declaration::Clause(clause) = declaration else { return place };
        let rivals = self.about(clause.head.name).filter(|other| matches!(other, Declaration::Clause(_)));
        let origins = rivals.flat_map(|rival| self.origins(rival));
        let beside = origins.filter(|other| (other.source, other.line) == (place.source, place.line));
        Origin { turn: beside.map(|other| other.turn.saturating_add(1)).max().unwrap_or(0), ..place }
    }

    /// The clauses whose head is `feature`, in order of precedence. Typed clauses come first, oldest first. Then come
    /// the files in the order of first loading, each from top to bottom.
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

    /// The values of the parameter in every scenario, sorted by scenario and then by date.
    pub fn parameter_values(&self, name: Value) -> impl Iterator<Item = DatedValue> {
        self.about(name).filter_map(|declaration| match declaration {
            Declaration::Parameter(dated) => Some(*dated),
            _ => None,
        })
    }

    pub fn parameter_names(&self) -> BTreeSet<Value> {
        let names = self.origins.keys().filter_map(|declaration| match declaration {
            Declaration::Parameter(dated) => Some(dated.name),
            _ => None,
        });
        names.collect()
    }

    pub fn task(&self, name: Value) -> Option<&TaskWording> {
        self.about(name).find_map(|declaration| match declaration {
            Declaration::Task(wording) => Some(&**wording),
            _ => None,
        })
    }

    pub fn solution(&self, name: Value) -> Option<&TaskWording> {
        self.about(name).find_map(|declaration| match declaration {
            Declaration::Solution(wording) => Some(&**wording),
            _ => None,
        })
    }

    pub fn prefixes(&self) -> impl Iterator<Item = (&str, &str)> {
        // Prefixes sort before all other declarations, so the search can stop at the first that is not one.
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
        Declaration::Parameter(dated) => vec![dated.name],
        _ => declaration.predicates().into_iter().map(|predicate| predicate.name).collect(),
    }
}
