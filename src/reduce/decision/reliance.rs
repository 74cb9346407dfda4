//! What a decision relies on in one row of a table. Rows that agree in all of that get the same decision.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::calculation::{Calculation, Step};
use crate::engine::Database;
use crate::model::{
    Atom, Comparator, Declaration, Expr, Function, Literal, Outcome, Predicate, Quality, Scenario, Schedule,
    TableLayout, Term, Value, Var,
};
use crate::reduce::Reasoner;

/// The most values that one side of a comparison may stand for, in all the alternatives of its body.
const MOST_WAYS: usize = 32;
/// The longest chain of variables that are assigned from one another.
const MOST_ASSIGNMENTS: usize = 6;

#[derive(Default)]
pub struct Reliance {
    /// The table's features that are read.
    pub features: BTreeMap<Value, ValueUse>,
    pub calculations: Vec<Calculation>,
    /// Whether the row's name matters even if nothing else is known under it, as in `length(?x) > 3`.
    pub reads_name: bool,
    /// The objects that a clause's head or a verdict is about.
    pub named: BTreeSet<Value>,
}

pub enum ValueUse {
    /// All that matters is how the value compares with these constants, and how the calculations come out.
    Compared(BTreeSet<Value>),
    Exact,
}

type Comparison<'b> = (&'b Expr, Comparator, &'b Expr);

impl Reasoner {
    /// `None` if a row's decision may depend on other rows of the table.
    pub fn reliance(&self, scenario: Scenario, outcome: Value, table: &TableLayout) -> Option<Reliance> {
        let (database, ontology) = (&self.knowledge.database, self.knowledge.ontology());
        // A new row also lacks what the concept's other tables have.
        let tables = ontology.with_ancestors([table.concept]).into_iter().flat_map(|one| ontology.layouts_of(one));
        let columns = tables.chain([table]).flat_map(|layout| &layout.columns).map(|column| column.1);
        let stated = FxHashSet::from_iter(columns.chain([Predicate::concept(table.concept)]));
        let mut walk =
            Walk { database, scenario, table, stated, entered: FxHashSet::default(), found: Reliance::default() };
        if database.links_of_sameness().into_iter().chain([Predicate::rdf_type()]).any(|link| walk.is_affected(link)) {
            return None;
        }
        let concepts = self.concepts_with_rules(outcome);
        concepts.iter().try_for_each(|&concept| walk.enter(Predicate::concept(concept)))?;
        for plan in concepts.into_iter().chain([Value::OBJECT]).map(|concept| self.plan(outcome, concept)) {
            for (row, test) in plan.rows.iter().flat_map(|row| row.tests().map(move |test| (row, test))) {
                let mut bodies = [&test.body].into_iter().chain(test.unseen.as_ref().map(|read| &read.body));
                bodies.try_for_each(|body| walk.follow(body, Some(Outcome::subject()), &[row.then]))?;
            }
        }
        let cases = self.knowledge.teachings.cases.starting(self.knowledge.outcome(outcome).task, &[]);
        walk.found.named.extend(cases.flat_map(|case| &case.step.task.values));
        Some(walk.found)
    }
}

/// Each of its steps gives `None` on finding that other rows are read.
struct Walk<'w> {
    database: &'w Database,
    scenario: Scenario,
    table: &'w TableLayout,
    /// The predicates that a new row changes directly.
    stated: FxHashSet<Predicate>,
    entered: FxHashSet<Predicate>,
    found: Reliance,
}

impl Walk<'_> {
    /// `row` is the variable for the row's object, and `passed_on` are the other terms of the head.
    fn follow(&mut self, body: &[Literal], row: Option<Var>, passed_on: &[Term]) -> Option<()> {
        let (mut atoms, mut comparisons, mut others) = (Vec::new(), Vec::new(), passed_on.to_vec());
        take_apart(body, &mut atoms, &mut comparisons, &mut others);
        // Each variable that is the value of one of the row's cells, with the features of those.
        let mut cells: BTreeMap<Var, BTreeSet<Value>> = BTreeMap::new();
        for atom in atoms {
            let (predicate, subject, rest) = match atom.as_absence() {
                Some((name, subject)) => (self.database.ontology().denied_by_no(name), subject, &[][..]),
                None => (atom.predicate(), atom.terms[0], &atom.terms[1..]),
            };
            if row.map(Term::Var) != Some(subject) {
                (!self.is_affected(predicate)).then_some(())?;
                others.extend(&atom.terms);
                continue;
            }
            self.enter(predicate)?;
            match *rest {
                [Term::Value(value)] => self.read(atom.name, vec![value]),
                [Term::Var(var)] if self.is_column(atom.name) => drop(cells.entry(var).or_default().insert(atom.name)),
                _ => others.extend(rest),
            }
        }
        let mut groups = linked(&comparisons);
        groups.extend(
            cells
                .keys()
                .filter(|var| !comparisons.iter().any(|one| vars(one).contains(var)))
                .map(|&var| ([var].into(), Vec::new())),
        );
        self.found.reads_name |= row
            .is_some_and(|row| others.contains(&Term::Var(row)) || groups.iter().any(|group| group.0.contains(&row)));
        for (vars, comparisons) in groups {
            let features = Vec::from_iter(vars.iter().filter_map(|var| cells.get(var)).flatten().copied());
            let is_open = |var: &Var| {
                Some(*var) == row
                    || others.contains(&Term::Var(*var))
                    || cells.get(var).is_some_and(|all| all.len() > 1)
            };
            if !features.is_empty() && (vars.iter().any(is_open) || self.compare(&comparisons, &cells, body).is_none())
            {
                features.into_iter().for_each(|feature| self.read_exactly(feature));
            }
        }
        Some(())
    }

    /// Notes comparisons whose variables get their values from `cells` and from one another alone. `None` if they cannot
    /// be worked out beforehand.
    fn compare(
        &mut self,
        comparisons: &[Comparison],
        cells: &BTreeMap<Var, BTreeSet<Value>>,
        body: &[Literal],
    ) -> Option<()> {
        let limit = |&(left, _, right): &Comparison| match (left, right) {
            (&Expr::Term(Term::Var(var)), &Expr::Term(Term::Value(limit)))
            | (&Expr::Term(Term::Value(limit)), &Expr::Term(Term::Var(var))) => {
                Some((*cells.get(&var)?.first()?, limit))
            }
            _ => None,
        };
        if let Some(limits) = comparisons.iter().map(limit).collect::<Option<Vec<_>>>() {
            limits.into_iter().for_each(|(feature, limit)| self.read(feature, vec![limit]));
            return Some(());
        }
        let mut lowering = Lowering { walk: self, comparisons, cells, body, calculation: Calculation::default() };
        for &(left, _, right) in comparisons {
            let [left, right] = [lowering.ways(left, &[])?, lowering.ways(right, &[])?];
            left.iter().for_each(|&left| right.iter().for_each(|&right| lowering.calculation.compare([left, right])));
        }
        let calculation = lowering.calculation;
        calculation
            .features
            .iter()
            .all(|&feature| self.database.is_only_stated(Predicate::feature(feature)))
            .then_some(())?;
        self.found.calculations.push(calculation);
        Some(())
    }

    /// Follows all that says whether the predicate holds of the row, or may.
    fn enter(&mut self, predicate: Predicate) -> Option<()> {
        if !self.entered.insert(predicate) {
            return Some(());
        }
        let (ontology, name, is_feature) = (self.database.ontology(), predicate.name, predicate.arity == 2);
        let mut bounding = Vec::new();
        if is_feature {
            self.read(name, Vec::new());
            bounding = [ontology.domain(name), ontology.tables_with_column(name)].concat();
        } else if ontology.is_open_concept(name) {
            bounding.extend(ontology.with_ancestors([name]));
        }
        bounding.into_iter().try_for_each(|concept| self.enter(Predicate::concept(concept)))?;
        for (declaration, _) in ontology.declarations() {
            match *declaration {
                Declaration::Clause(ref clause) if clause.head.predicate() == predicate => {
                    let (subject, others) = clause.head.terms.split_first()?;
                    self.found.named.extend(if let Term::Value(object) = *subject { Some(object) } else { None });
                    self.follow(&clause.body, subject.var(), others)?;
                }
                Declaration::Subconcept { concept, parent } if predicate == Predicate::concept(parent) => {
                    self.enter(Predicate::concept(concept))?
                }
                Declaration::ImpliedDomain { feature, concept } if predicate == Predicate::concept(concept) => {
                    self.enter(Predicate::feature(feature))?
                }
                Declaration::Subfeature { feature, parent } if is_feature && parent == name => {
                    self.enter(Predicate::feature(feature))?;
                    self.read_exactly(feature);
                }
                Declaration::ImpliedRange { feature, concept } if predicate == Predicate::concept(concept) => {
                    self.turn(feature)?
                }
                Declaration::Inverse { feature, of } if is_feature && [feature, of].contains(&name) => {
                    self.turn(name)?
                }
                Declaration::Quality { feature, quality: Quality::Symmetric | Quality::Transitive }
                    if is_feature && feature == name =>
                {
                    self.turn(name)?
                }
                _ => {}
            }
        }
        Some(())
    }

    /// The feature is also read from its other end, or along a chain.
    fn turn(&mut self, feature: Value) -> Option<()> {
        self.found.reads_name = true;
        (!self.is_affected(Predicate::feature(feature))).then_some(())
    }

    fn read(&mut self, feature: Value, limits: Vec<Value>) {
        if self.is_column(feature)
            && let ValueUse::Compared(known) =
                self.found.features.entry(feature).or_insert(ValueUse::Compared(BTreeSet::new()))
        {
            known.extend(limits);
        }
    }

    fn read_exactly(&mut self, feature: Value) {
        self.found.features.extend(self.is_column(feature).then_some((feature, ValueUse::Exact)));
    }

    fn is_column(&self, feature: Value) -> bool {
        self.table.columns.iter().any(|column| column.1 == Predicate::feature(feature))
    }

    fn is_affected(&self, predicate: Predicate) -> bool {
        self.database.dependencies(predicate).any(|used| self.stated.contains(&used))
    }
}

/// Turns the sides of comparisons into the steps of a calculation.
struct Lowering<'l> {
    walk: &'l Walk<'l>,
    comparisons: &'l [Comparison<'l>],
    cells: &'l BTreeMap<Var, BTreeSet<Value>>,
    body: &'l [Literal],
    calculation: Calculation,
}

impl Lowering<'_> {
    /// A step for each value that the expression may have. `within` are the variables that it is assigned to.
    fn ways(&mut self, expr: &Expr, within: &[Var]) -> Option<Vec<usize>> {
        let ways = match *expr {
            Expr::Term(Term::Value(value)) => vec![self.calculation.add(Step::Constant(value))],
            Expr::Term(Term::Var(var)) if within.contains(&var) => Vec::new(),
            Expr::Term(Term::Var(var)) => self.ways_of(var, &[within, &[var]].concat())?,
            Expr::Apply(function, ref arguments) => {
                let mut choices = vec![Vec::new()];
                for argument in arguments {
                    let ways = self.ways(argument, within).filter(|ways| ways.len() * choices.len() <= MOST_WAYS)?;
                    choices = choices
                        .iter()
                        .flat_map(|start| ways.iter().map(|&way| [&start[..], &[way]].concat()))
                        .collect();
                }
                let Walk { database, scenario, .. } = *self.walk;
                let step = |arguments: Vec<usize>| match (function, &arguments[..]) {
                    (Function::Parameter(name), &[date]) => {
                        Step::Parameter(name, Schedule::of(database.ontology(), name, scenario), date)
                    }
                    _ => Step::Apply(function, arguments),
                };
                choices.into_iter().map(|arguments| self.calculation.add(step(arguments))).collect()
            }
        };
        (ways.len() <= MOST_WAYS).then_some(ways)
    }

    /// Its cell, and whatever an `=` may assign to it. An alternative may assign a name that another reads from a cell.
    fn ways_of(&mut self, var: Var, within: &[Var]) -> Option<Vec<usize>> {
        (within.len() <= MOST_ASSIGNMENTS).then_some(())?;
        let mut ways =
            BTreeSet::from_iter(self.cells.get(&var).into_iter().flatten().map(|&it| self.calculation.add_cell(it)));
        let is_read = |literal: &Literal| matches!(literal, Literal::Atom(atom) if atom.vars().any(|own| own == var));
        for &(left, comparator, right) in self.comparisons.iter().filter(|_| !self.body.iter().any(is_read)) {
            for (own, other) in [(left, right), (right, left)] {
                if comparator == Comparator::Equal && *own == Expr::var(var) {
                    ways.extend(self.ways(other, within)?);
                }
            }
        }
        Some(ways.into_iter().collect())
    }
}

/// Collects the atoms and comparisons at any depth. `others` gets the terms of aggregates.
fn take_apart<'b>(
    body: &'b [Literal],
    atoms: &mut Vec<&'b Atom>,
    comparisons: &mut Vec<Comparison<'b>>,
    others: &mut Vec<Term>,
) {
    for literal in body {
        match literal {
            Literal::Atom(atom) => atoms.push(atom),
            Literal::Compare(left, comparator, right) => comparisons.push((left, *comparator, right)),
            Literal::Aggregate(aggregate) => others.extend(aggregate.terms.iter().chain([&aggregate.result])),
            Literal::Not(_) | Literal::Or(_) => {}
        }
        literal.inner_bodies().iter().for_each(|inner| take_apart(inner, atoms, comparisons, others));
    }
}

/// Groups the comparisons that share variables, and gives each group's variables.
fn linked<'b>(comparisons: &[Comparison<'b>]) -> Vec<(BTreeSet<Var>, Vec<Comparison<'b>>)> {
    let mut groups: Vec<(BTreeSet<Var>, Vec<Comparison>)> = Vec::new();
    for comparison in comparisons {
        let own = vars(comparison);
        let mut joined = (own.clone(), vec![*comparison]);
        for (vars, comparisons) in groups.extract_if(.., |group| !group.0.is_disjoint(&own)) {
            joined.0.extend(vars);
            joined.1.extend(comparisons);
        }
        groups.push(joined);
    }
    groups
}

fn vars((left, _, right): &Comparison) -> BTreeSet<Var> {
    let mut vars = BTreeSet::new();
    [left, right].iter().for_each(|side| side.visit_terms(&mut |term| vars.extend(term.var())));
    vars
}
