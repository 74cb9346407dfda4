//! The oracle: Datalog by the book, with no index, plan or rewriting. It shares no code with the engine.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::engine::{Database, Justification, Premise, Proof};
use crate::model::*;
use crate::syntax::{PlainNames, parse_atom};

#[derive(Default)]
pub struct Model(pub HashMap<Predicate, BTreeSet<Fact>>);

impl Model {
    pub fn new<'a>(ontology: &Ontology, facts: impl IntoIterator<Item = &'a Fact>) -> Model {
        let mut model = Model::default();
        facts.into_iter().for_each(|fact| _ = model.insert(fact.clone()));
        let clauses: Vec<(Clause, bool)> = ontology.declarations().flat_map(|pair| meaning(pair.0)).collect();
        let strata = strata(&clauses);
        for stratum in 0..=strata.values().copied().max().unwrap_or(0) {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for (clause, only_names) in clauses.iter().filter(|one| strata[&one.0.head.predicate()] == stratum) {
                    for solution in model.solve(&clause.body, &Binding::new()) {
                        let fact = clause.head.ground(&solution).unwrap();
                        changed |= (!only_names || fact.values[0].kind() == Kind::Name) && model.insert(fact);
                    }
                }
            }
        }
        model
    }

    pub fn facts(&self, predicate: Predicate) -> impl Iterator<Item = &Fact> {
        self.0.get(&predicate).into_iter().flatten()
    }

    /// Atoms first, then aggregates, assignments, tests and negations: enough for the random programs.
    pub fn solve(&self, body: &[Literal], given: &Binding) -> Vec<Binding> {
        let mut body = Vec::from_iter(body);
        body.sort_by_key(|literal| match literal {
            Literal::Atom(_) => 0,
            Literal::Aggregate(_) | Literal::Or(_) => 1,
            Literal::Compare(_, Comparator::Equal, _) => 2,
            _ => 3,
        });
        body.into_iter().fold(vec![given.clone()], |solutions, literal| {
            solutions.into_iter().flat_map(|solution| self.extend(literal, solution)).collect()
        })
    }

    /// Checks each inference against the declarations and the stated facts, and that none is circular.
    pub fn verify(&self, proof: &Proof, database: &Database) {
        for inference in &proof.inferences {
            let (declaration, premises) = match &inference.reason {
                Justification::SameObject | Justification::Typed => panic!("the random programs have no RDF"),
                Justification::Declared(declaration, _) => (declaration, &inference.premises),
                Justification::Stated(layer, origin) => {
                    assert!(database.origins(*layer, &inference.fact).contains(origin));
                    continue;
                }
            };
            assert!(!database.ontology().origins(declaration).is_empty());
            let ways = meaning(declaration).into_iter().flat_map(|(clause, _)| {
                let bodies =
                    Literal::multiplied_out(&clause.body, 100).unwrap().into_iter().chain([clause.body.clone()]);
                bodies.map(move |body| Clause { head: clause.head.clone(), body })
            });
            let follows = ways.into_iter().any(|clause| {
                let mut binding = Binding::new();
                let mut tests = clause.body.clone();
                tests.retain(|literal| !matches!(literal, Literal::Atom(_)));
                clause.body.len() == premises.len()
                    && clause.head.unify(&inference.fact, &mut binding)
                    && clause.body.iter().zip(premises).all(|pair| match pair {
                        (Literal::Atom(atom), Premise::Fact(at)) => {
                            atom.unify(&proof.inferences[*at].fact, &mut binding)
                        }
                        (Literal::Atom(_), _) | (_, Premise::Fact(_)) => false,
                        (_, Premise::Test(test)) => !self.extend(test, Binding::new()).is_empty(),
                    })
                    && !self.solve(&tests, &binding).is_empty()
            });
            assert!(follows, "{inference:?}");
        }
        let mut grounded = vec![false; proof.inferences.len()];
        for _ in 0..grounded.len() {
            for (at, inference) in proof.inferences.iter().enumerate().rev() {
                grounded[at] = inference.premises.iter().all(|one| !matches!(one, Premise::Fact(on) if !grounded[*on]));
            }
        }
        assert!(grounded[0], "circular: {proof:?}");
    }

    fn insert(&mut self, fact: Fact) -> bool {
        self.0.entry(fact.predicate()).or_default().insert(fact)
    }

    fn extend(&self, literal: &Literal, mut binding: Binding) -> Vec<Binding> {
        let set = |binding: &mut Binding, term: Term, value: Value| match term {
            Term::Var(var) => *binding.entry(var).or_insert(value) == value,
            Term::Value(constant) => constant == value,
        };
        let holds = match literal {
            Literal::Atom(atom) => {
                let known: Vec<Option<Value>> = atom.terms.iter().map(|term| term.value(&binding)).collect();
                let fits = |fact: &&Fact| known.iter().zip(&fact.values).all(|(a, b)| a.is_none_or(|a| a == *b));
                let extended = |fact: &Fact| {
                    let mut binding = binding.clone();
                    atom.unify(fact, &mut binding).then_some(binding)
                };
                return self.facts(atom.predicate()).filter(fits).filter_map(extended).collect();
            }
            Literal::Not(body) => self.solve(body, &binding).is_empty(),
            Literal::Or(alternatives) => {
                let is_in_all = |var: &Var| alternatives.iter().all(|body| Literal::outer_vars(body).contains(var));
                let mut solutions = Vec::from_iter(alternatives.iter().flat_map(|body| self.solve(body, &binding)));
                solutions
                    .iter_mut()
                    .for_each(|solution| solution.retain(|var, _| binding.contains_key(var) || is_in_all(var)));
                return solutions;
            }
            Literal::Compare(Expr::Term(term), Comparator::Equal, right) => {
                value(right, &binding).is_some_and(|value| set(&mut binding, *term, value))
            }
            Literal::Compare(left, comparator, right) => match (value(left, &binding), value(right, &binding)) {
                (Some(left), Some(right)) => match comparator {
                    Comparator::Equal => left == right,
                    Comparator::NotEqual => left != right,
                    _ if left.kind() != right.kind() => false,
                    Comparator::Less => left < right,
                    Comparator::AtMost => left <= right,
                    Comparator::Greater => left > right,
                    Comparator::AtLeast => left >= right,
                },
                _ => false,
            },
            Literal::Aggregate(aggregate) => {
                let tuple = |solution: &Binding| aggregate.terms.iter().map(|t| t.value(solution).unwrap()).collect();
                let tuples: BTreeSet<Vec<Value>> = self.solve(&aggregate.body, &binding).iter().map(tuple).collect();
                let firsts = tuples.iter().map(|tuple| tuple[0]);
                let result = match aggregate.aggregator {
                    Aggregator::Count => Some(Value::integer(tuples.len() as i64)),
                    Aggregator::Sum | Aggregator::SumDistinct => {
                        Some(Value::number(firsts.filter_map(Value::as_number).sum()))
                    }
                    Aggregator::Min => firsts.min(),
                    Aggregator::Max => firsts.max(),
                    Aggregator::Mean | Aggregator::MeanDistinct => panic!("the random programs take no means"),
                };
                result.is_some_and(|result| set(&mut binding, aggregate.result, result))
            }
        };
        Vec::from_iter(holds.then_some(binding))
    }
}

fn value(expr: &Expr, binding: &Binding) -> Option<Value> {
    match expr {
        Expr::Term(term) => Some(term.value(binding).unwrap()),
        Expr::Apply(function, terms) => {
            assert_eq!(*function, Function::Add);
            Some(Value::number(value(&terms[0], binding)?.as_number()? + value(&terms[1], binding)?.as_number()?))
        }
    }
}

/// A declaration as clauses, each with whether it concludes only about names.
fn meaning(declaration: &Declaration) -> Vec<(Clause, bool)> {
    let clause =
        |head: String, body: String| Clause { head: parse_atom(&head, &PlainNames).unwrap(), body: super::body(&body) };
    let flip = |a: &Value, b: &Value| (clause(format!("{a}(?x, ?y)"), format!("{b}(?y, ?x)")), false);
    match declaration {
        Declaration::Clause(clause) => vec![(Clause::clone(clause), false)],
        Declaration::Subconcept { concept, parent } => {
            vec![(clause(format!("{parent}(?x)"), format!("{concept}(?x)")), false)]
        }
        Declaration::Subfeature { feature, parent } => {
            vec![(clause(format!("{parent}(?x, ?y)"), format!("{feature}(?x, ?y)")), false)]
        }
        Declaration::Inverse { feature, of } => vec![flip(feature, of), flip(of, feature)],
        Declaration::Quality { feature, quality: Quality::Symmetric } => vec![flip(feature, feature)],
        Declaration::Quality { feature: f, quality: Quality::Transitive } => {
            vec![(clause(format!("{f}(?x, ?z)"), format!("{f}(?x, ?y), {f}(?y, ?z)")), false)]
        }
        Declaration::ImpliedDomain { feature, concept } => {
            vec![(clause(format!("{concept}(?x)"), format!("{feature}(?x, ?y)")), true)]
        }
        Declaration::ImpliedRange { feature, concept } => {
            vec![(clause(format!("{concept}(?y)"), format!("{feature}(?x, ?y)")), true)]
        }
        _ => Vec::new(),
    }
}

fn strata(clauses: &[(Clause, bool)]) -> BTreeMap<Predicate, usize> {
    let mut strata = BTreeMap::new();
    loop {
        let before = strata.clone();
        for (clause, _) in clauses {
            let mut least = *strata.entry(clause.head.predicate()).or_insert(0);
            let mut literals = Vec::from_iter(&clause.body);
            while let Some(literal) = literals.pop() {
                if let Literal::Or(alternatives) = literal {
                    literals.extend(alternatives.iter().flatten());
                    continue;
                }
                let step = usize::from(!matches!(literal, Literal::Atom(_)));
                literal.visit_atoms(&mut |atom| least = least.max(strata.get(&atom.predicate()).unwrap_or(&0) + step));
            }
            strata.insert(clause.head.predicate(), least);
        }
        if strata == before {
            return strata;
        }
    }
}
