//! Turns an explanation about particular objects into relations between variables.

use std::collections::{BTreeMap, BTreeSet};

use super::words::snake_case;
use crate::engine::{self, Reading, check_safety};
use crate::model::{
    Atom, Binding, Expr, Kind, Literal, Predicate, Range, Result, Rule, Scenario, Term, Value, Var, error,
};
use crate::reduce::Reasoner;

/// Replaces constants with variables. An object gets the same variable wherever it occurs. A number, date or plain
/// value gets a new one each time, as two equal values are most likely a coincidence.
pub struct Generaliser<'a> {
    reasoner: &'a Reasoner,
    scenario: Scenario,
    /// Values that stay constants.
    pub keeping: BTreeSet<Value>,
    /// Values that get the same variable wherever they occur, even if they are not objects.
    pub linking: BTreeSet<Value>,
    objects: BTreeMap<Value, Var>,
    /// What each variable stands for in the example.
    pub binding: Binding,
    names: VarNames,
}

impl<'a> Generaliser<'a> {
    pub fn new(reasoner: &'a Reasoner, scenario: Scenario) -> Generaliser<'a> {
        let (keeping, linking, objects, binding, names) = Default::default();
        Generaliser { reasoner, scenario, keeping, linking, objects, binding, names }
    }

    /// A generaliser for extending `rule`: the objects of `binding` keep the rule's variables, and its constants stay
    /// constant.
    pub fn within(reasoner: &'a Reasoner, scenario: Scenario, rule: &Rule, binding: &Binding) -> Generaliser<'a> {
        let objects = binding.iter().filter(|(_, value)| value.kind() == Kind::Name).map(|(&var, &value)| (value, var));
        Generaliser {
            keeping: constants(rule),
            objects: objects.collect(),
            binding: binding.clone(),
            names: VarNames::of(rule),
            ..Generaliser::new(reasoner, scenario)
        }
    }

    /// Makes `value` an object, with a variable named after `stem` unless it has one.
    pub fn introduce(&mut self, value: Value, stem: &str) {
        if !self.keeping.contains(&value) && !self.objects.contains_key(&value) {
            let var = self.fresh(value, stem);
            self.objects.insert(value, var);
        }
    }

    /// An object's variable; any other term as it is.
    pub fn term(&self, term: Term) -> Term {
        match term {
            Term::Value(value) => self.objects.get(&value).map_or(term, |&var| Term::Var(var)),
            Term::Var(_) => term,
        }
    }

    /// Like `term`, but also replaces a plain value if some variable stands for it in the example.
    pub fn any_term(&self, term: Term) -> Term {
        let plain = |value| self.binding.iter().find(|&(_, &other)| other == value).map(|(&var, _)| Term::Var(var));
        match self.term(term) {
            Term::Value(value) => plain(value).unwrap_or(term),
            var => var,
        }
    }

    /// Generalises the literals of `because`. `solution` has the values of the variables that the expert wrote.
    pub fn relations(&mut self, because: &[Literal], solution: &Binding) -> Result<Vec<Literal>> {
        let because = self.adopt_variables(because, solution);
        for literal in &because {
            if let Literal::Atom(atom) = literal
                && let Some(&Term::Value(subject)) = atom.terms.first().filter(|_| !atom.predicate().is_internal())
                && subject.kind() == Kind::Name
            {
                self.linking.insert(subject);
            }
        }
        // Atoms first, as only they bring in variables.
        let mut generalised = Vec::new();
        for literal in &because {
            generalised.push(match literal {
                Literal::Atom(atom) if atom.predicate() != Predicate::ABSENT => Some(Literal::Atom(self.atom(atom)?)),
                _ => None,
            });
        }
        let mut relations = Vec::new();
        for (literal, done) in because.iter().zip(generalised) {
            let relation = done.unwrap_or_else(|| self.test(literal));
            if !relations.contains(&relation) {
                relations.push(relation);
            }
        }
        Ok(relations)
    }

    /// Renames the expert's variables apart from those in use.
    fn adopt_variables(&mut self, because: &[Literal], solution: &Binding) -> Vec<Literal> {
        let mut renamed = BTreeMap::new();
        let mut rename = |var: Var| {
            if var.is_anonymous() {
                return self.names.anonymous();
            }
            match solution.get(&var) {
                // Reuse an object's variable, but never a number's: the expert would have written the task's number had
                // they meant it.
                Some(value) if !value.is_ordered() && self.objects.contains_key(value) => self.objects[value],
                Some(&value) => self.fresh(value, var.name()),
                None => self.names.fresh(var.name()),
            }
        };
        let mut map =
            |term: Term| term.var().map_or(term, |var| Term::Var(*renamed.entry(var).or_insert_with(|| rename(var))));
        because.iter().map(|literal| literal.map_terms(&mut map)).collect()
    }

    fn atom(&mut self, atom: &Atom) -> Result<Atom> {
        let mut terms = Vec::new();
        for (position, &term) in atom.terms.iter().enumerate() {
            terms.push(match self.term(term) {
                Term::Value(value) if !self.keeping.contains(&value) => {
                    let concepts = self.reasoner.seen(self.scenario, value)?.concepts;
                    let var = self.fresh(value, &self.stem(atom, position, &concepts));
                    if !concepts.is_empty() || self.linking.contains(&value) {
                        self.objects.insert(value, var);
                    }
                    Term::Var(var)
                }
                term => term,
            });
        }
        Ok(Atom::new(atom.name, terms))
    }

    /// A negation, absence, comparison or aggregate, over the variables that the atoms gave.
    fn test(&self, literal: &Literal) -> Literal {
        let mut has_variable = false;
        literal.visit_terms(&mut |term| has_variable |= term.var().is_some());
        match literal {
            _ if let Some(Expr::Apply(_, arguments)) = literal.as_match()
                && let [text, Expr::Term(Term::Value(pattern))] = &arguments[..] =>
            {
                Literal::matches(
                    text.map_terms(&mut |term| if has_variable { term } else { self.any_term(term) }),
                    *pattern,
                )
            }
            // In `owner in (owner, lodger)` only the item is the example's value.
            _ if !has_variable && let Some((item, choices)) = literal.as_membership() => {
                Literal::membership(&item.map_terms(&mut |term| self.any_term(term)), choices.into_iter().cloned())
            }
            // In `18 >= 18` only the left side is the example's value.
            Literal::Compare(left, comparator, right) if !has_variable => {
                let general = |side: &Expr| side.map_terms(&mut |term| self.any_term(term));
                Literal::Compare(general(left), *comparator, if left == right { right.clone() } else { general(right) })
            }
            Literal::Compare(..) => literal.map_terms(&mut |term| match term {
                Term::Value(value) if value.is_ordered() => term,
                _ => self.term(term),
            }),
            _ => literal.map_terms(&mut |term| self.term(term)),
        }
    }

    /// A name for a variable that still fits however far the variable is generalised, such as the feature's domain.
    fn stem(&self, atom: &Atom, position: usize, concepts: &[Value]) -> String {
        let ontology = self.reasoner.knowledge.ontology();
        let declared = match (atom.terms.len(), position) {
            (2, 0) => ontology.domain(atom.name).first().copied(),
            (2, 1) => ontology.range(atom.name).into_iter().find_map(|range| match range {
                Range::Concept(concept) => Some(concept),
                Range::Kind(_) => None,
            }),
            _ => None,
        };
        let own = ontology
            .most_general(ontology.with_ancestors(concepts.iter().copied()))
            .first()
            .copied()
            .filter(|&top| top != Value::OBJECT);
        let own = own.filter(|top| !top.is_rdf_machinery() && top.local_name().is_none()).or(concepts.first().copied());
        declared.or(own).or((position > 0).then_some(atom.name)).map_or_else(|| "x".to_owned(), |name| name.to_string())
    }

    fn fresh(&mut self, value: Value, stem: &str) -> Var {
        let var = self.names.fresh(stem);
        self.binding.insert(var, value);
        var
    }
}

/// Gives out variables that a rule does not have yet.
#[derive(Clone, Default)]
pub struct VarNames(BTreeSet<Var>);

impl VarNames {
    pub fn of(rule: &Rule) -> VarNames {
        let mut used: BTreeSet<Var> = rule.step.vars().collect();
        for literal in rule.conditions().flat_map(|condition| &condition.relations) {
            literal.visit_terms(&mut |term| used.extend(term.var()));
        }
        VarNames(used)
    }

    pub fn fresh(&mut self, stem: &str) -> Var {
        let stem = snake_case(stem);
        let stem =
            Some(stem.trim_start_matches(|c: char| !c.is_alphabetic())).filter(|stem| !stem.is_empty()).unwrap_or("x");
        self.first_free(|nth| Var::named(&if nth == 1 { stem.to_owned() } else { format!("{stem}{nth}") }))
    }

    pub fn reserve(&mut self, var: Var) {
        self.0.insert(var);
    }

    pub fn anonymous(&mut self) -> Var {
        self.first_free(Var::anonymous)
    }

    fn first_free(&mut self, nth_name: impl Fn(usize) -> Var) -> Var {
        let mut nth = 1;
        while !self.0.insert(nth_name(nth)) {
            nth += 1;
        }
        nth_name(nth)
    }
}

/// The names that a rule's main relations hold constant.
pub fn constants(rule: &Rule) -> BTreeSet<Value> {
    let mut constants = BTreeSet::new();
    for literal in &rule.main.relations {
        if let Literal::Atom(atom) = literal
            && !atom.predicate().is_internal()
        {
            constants.extend(atom.terms.iter().filter_map(|term| term.value(&Binding::new())));
        }
    }
    constants.retain(|value| value.kind() == Kind::Name);
    constants
}

/// Checks that an explanation holds, and returns the values of its variables.
pub fn solve_explanation(
    reasoner: &Reasoner,
    scenario: Scenario,
    because: &[Literal],
    reading: Reading,
) -> Result<Binding> {
    check_safety(&[], because, &[])?;
    let (nothing, mut vars) = (Binding::new(), Literal::outer_vars(because));
    // An aggregate that is only compared may hold with its result still unknown.
    vars.retain(|&var| !var.is_anonymous() || because.iter().all(|literal| literal.result() != Some(var)));
    if let Some(solution) = reasoner.bindings(scenario, because, &nothing, &vars, reading)?.into_iter().next() {
        return Ok(solution);
    }
    let evaluator = reasoner.evaluator(scenario);
    if evaluator.holds(because, &nothing, Reading::Possible)?
        && let Some(need) = engine::needs_for(&evaluator, because, &nothing, &vars)?.first()
    {
        return Err(error!(explanation_needs_fact, feature = need.feature, object = need.subject).blaming(need.feature));
    }
    for literal in because {
        if let Literal::Atom(atom) = literal
            && !evaluator.holds(std::slice::from_ref(literal), &nothing, reading)?
        {
            return Err(error!(explanation_fact_unknown, fact = atom.clone()).blaming(atom.name));
        }
    }
    Err(error!(explanation_does_not_hold))
}
