//! Translates rule bodies into SQL conditions on one row, inlining derived predicates.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Dialect;
use super::condition::{Needs, SqlCondition};
use super::operands::{OperandForm, SqlOperand};
use super::table::SourceTable;
use crate::engine::{Evaluator, can_run, with_equal_times};
use crate::model::{
    Atom, Budget, Clause, Comparator, Declaration, Error, Expr, Literal, Ontology, Outcome, Predicate, Quality, Result,
    Term, Var, error,
};
use crate::syntax::Printer;

/// The most bytes of one condition or expression.
pub const LONGEST_SQL: usize = 100_000;
/// The most ways in which one body may give its variables values.
const MOST_WAYS: usize = 1000;
/// The greatest depth to which derived predicates are inlined.
const DEEPEST: usize = 16;

pub type Scope = BTreeMap<Var, SqlOperand>;

/// One way for a body to hold, and what its variables then are.
#[derive(Clone)]
pub struct Way {
    pub condition: SqlCondition,
    pub scope: Scope,
}

pub struct Translator<'a> {
    pub table: SourceTable<'a>,
    pub dialect: Dialect,
    pub evaluator: Rc<Evaluator>,
    pub printer: &'a Printer<'a>,
    pub ontology: &'a Ontology,
    pub budget: &'a Budget,
    /// The stack of derived predicates that are being inlined.
    pub calls: Vec<Predicate>,
}

impl Translator<'_> {
    /// `body` is a condition on [`Outcome::subject`].
    pub fn condition(&mut self, body: &[Literal]) -> Result<SqlCondition> {
        Ok(either(self.ways_for_row(body, &[])?))
    }

    pub fn ways_for_row(&mut self, body: &[Literal], wanted: &[Var]) -> Result<Vec<Way>> {
        self.ways(body, Scope::from([(Outcome::subject(), SqlOperand::SUBJECT)]), wanted)
    }

    fn ways(&mut self, body: &[Literal], scope: Scope, wanted: &[Var]) -> Result<Vec<Way>> {
        let body = with_equal_times(body, scope.keys().copied(), self.evaluator.database());
        let order = self.order(&body, &scope, wanted)?;
        let mut ways = vec![Way { condition: SqlCondition::TRUE, scope }];
        for literal in order {
            let mut next = Vec::new();
            for way in ways {
                self.budget.check()?;
                for Way { condition, scope } in self.literal(literal, way.scope)? {
                    next.push(Way { condition: SqlCondition::all([way.condition.clone(), condition]), scope });
                }
                if next.len() > MOST_WAYS {
                    return Err(too_large());
                }
            }
            next.retain(|way| way.condition != SqlCondition::FALSE);
            if next.iter().map(|way| way.condition.size()).sum::<usize>() > LONGEST_SQL {
                return Err(too_large());
            }
            ways = next;
        }
        Ok(ways)
    }

    /// Orders a body for translation: constants, then atoms, then assignments, then tests.
    ///
    /// If two literals could bind a variable and one meets a blank, what the engine finds possible depends on which it
    /// reads first. Such a body is refused, unless both are cells or calculations and nothing else reads the variable.
    fn order<'b>(&self, body: &'b [Literal], given: &Scope, wanted: &[Var]) -> Result<Vec<&'b Literal>> {
        let mut bound: BTreeSet<Var> = given.keys().copied().collect();
        let (mut order, mut waiting) = (Vec::new(), Vec::from_iter(body));
        let mut assign = |order: &mut Vec<&'b Literal>, bound: &mut BTreeSet<Var>, atoms: bool| {
            order.extend(waiting.extract_if(.., |literal| atoms && matches!(literal, Literal::Atom(_))));
            order.iter().for_each(|literal| literal.visit_terms(&mut |term| bound.extend(term.var())));
            loop {
                let assigning =
                    waiting.iter().position(|literal| assignment(literal, |var| bound.contains(&var)).is_some());
                let choosing =
                    || waiting.iter().position(|literal| atoms && binds_by_alternatives(literal, body, bound));
                let Some(at) = assigning.or_else(choosing) else { break };
                bound.extend(Literal::outer_vars(std::slice::from_ref(waiting[at])));
                order.push(waiting.remove(at));
            }
        };
        assign(&mut order, &mut bound, false);
        let (fixed, settled) = (bound.clone(), order.len());
        assign(&mut order, &mut bound, true);

        let mut sources: BTreeMap<Var, Vec<bool>> = BTreeMap::new();
        let mut seen = fixed.clone();
        for &literal in order[settled..].iter().chain(&waiting) {
            let (vars, is_plain) = match (literal, assignment(literal, |var| seen.contains(&var))) {
                (Literal::Atom(atom), _) => (atom.vars().collect(), self.table.column(atom.predicate()).is_some()),
                (_, Some((var, source))) => (vec![var], matches!(source, Expr::Apply(..))),
                (Literal::Compare(left, Comparator::Equal, right), _) => {
                    let could_be_set = |&var: &Var| assignment(literal, |other| other != var).is_some();
                    ([left, right].into_iter().filter_map(alone).filter(could_be_set).collect(), true)
                }
                _ => continue,
            };
            for var in vars.into_iter().filter(|var| !fixed.contains(var)) {
                seen.insert(var);
                sources.entry(var).or_default().push(is_plain);
            }
        }
        for (var, sources) in sources.into_iter().filter(|(_, sources)| sources.len() > 1) {
            let mut mentions = usize::from(wanted.contains(&var));
            body.iter()
                .for_each(|literal| literal.visit_terms(&mut |term| mentions += usize::from(term == Term::Var(var))));
            let names_another_row = order.iter().any(|literal| match literal {
                Literal::Atom(atom) => atom.terms.first() == Some(&Term::Var(var)),
                _ => false,
            });
            if !names_another_row && (mentions > 2 || sources.contains(&false)) {
                return Err(error!(sql_variable_bound_twice, variable = var));
            }
        }
        order.extend(waiting);
        Ok(order)
    }

    fn literal(&mut self, literal: &Literal, mut scope: Scope) -> Result<Vec<Way>> {
        let condition = match (literal, assignment(literal, |var| scope.contains_key(&var))) {
            (_, Some((var, source))) => {
                let operand = self.operand(source, &scope)?;
                SqlCondition::known(&scope.entry(var).or_insert(operand).needs)
            }
            (Literal::Compare(left, comparator, right), _) => {
                let (left, right) = (self.operand(left, &scope)?, self.operand(right, &scope)?);
                self.compare(&left, *comparator, &right)?
            }
            (Literal::Not(body), _) => either(self.ways(body, scope.clone(), &[])?).negated(),
            (Literal::Or(alternatives), _) => return self.alternatives(alternatives, scope),
            (Literal::Aggregate(_), _) => return Err(error!(sql_reads_aggregate)),
            (Literal::Atom(atom), _) => return self.atom(atom, scope),
        };
        Ok(vec![Way { condition, scope }])
    }

    fn alternatives(&mut self, alternatives: &[Vec<Literal>], scope: Scope) -> Result<Vec<Way>> {
        let mut outputs = Literal::common_vars(alternatives);
        outputs.retain(|var| !scope.contains_key(var));
        let mut ways = Vec::new();
        for alternative in alternatives {
            ways.extend(self.ways(alternative, scope.clone(), &outputs)?);
        }
        if outputs.is_empty() {
            return Ok(vec![Way { condition: either(ways), scope }]);
        }
        ways.iter_mut().for_each(|way| way.scope.retain(|var, _| scope.contains_key(var) || outputs.contains(var)));
        Ok(ways)
    }

    fn atom(&mut self, atom: &Atom, scope: Scope) -> Result<Vec<Way>> {
        if let Some((feature, _)) = atom.as_absence() {
            return Err(error!(sql_reads_absence, feature));
        }
        let (predicate, name) = (atom.predicate(), atom.name);
        let given = Vec::from_iter(atom.terms.iter().map(|&term| match term {
            Term::Value(value) => Some(SqlOperand::constant(value)),
            Term::Var(var) => scope.get(&var).cloned(),
        }));
        let is_about_row = matches!(given.first(), Some(Some(SqlOperand { form: OperandForm::Subject, .. })));
        if is_about_row && predicate.arity == 1 && self.ontology.with_ancestors([self.table.concept]).contains(&name) {
            return Ok(vec![Way { condition: SqlCondition::TRUE, scope }]);
        }
        let clauses = self.clauses(predicate)?;
        let mut ways = Vec::new();
        match self.table.column(predicate) {
            Some(_) if !is_about_row => return Err(error!(sql_reads_other_row, feature = name)),
            Some(_) if predicate.arity == 1 => {
                let operand = self.table.cell(predicate)?;
                let constants = vec![self.dialect.constant(name)?];
                let needs = [operand.clone()].into();
                let condition = SqlCondition::Among { operand, constants, is_negated: false, needs };
                ways.push(Way { condition, scope: scope.clone() });
            }
            Some(_) if !clauses.is_empty() => {
                return Err(error!(sql_reads_derived_column, feature = name));
            }
            Some((_, kind)) => {
                let concepts = self.ontology.with_ancestors([self.table.concept]);
                if let Some(domain) = self.ontology.domain(name).into_iter().find(|domain| !concepts.contains(domain)) {
                    return Err(error!(sql_reads_narrower_feature, feature = name, concept = domain));
                }
                let cell = self.table.cell(predicate)?;
                let value = SqlOperand { needs: [cell.clone()].into(), form: OperandForm::Cell(cell, kind, predicate) };
                let way = Way { condition: SqlCondition::known(&value.needs), scope };
                return Ok(vec![self.unify(way, atom.terms[1], value)?]);
            }
            None if clauses.is_empty() || self.is_stated(predicate) => return Err(self.table.lacks(predicate)),
            None => {}
        }
        if self.calls.contains(&predicate) {
            return Err(error!(sql_reads_recursion, feature = name));
        }
        if self.calls.len() == DEEPEST {
            return Err(too_large());
        }
        self.calls.push(predicate);
        for clause in &clauses {
            ways.extend(self.call(clause, atom, &given, &scope)?);
        }
        self.calls.pop();

        // If an argument is missing, the engine takes any clause to be possible. So the result is NULL unless all are
        // filled.
        let needs: Needs = given.iter().flatten().flat_map(|operand| operand.needs.clone()).collect();
        let gives_values = atom.vars().any(|var| !var.is_anonymous() && !scope.contains_key(&var));
        match gives_values {
            false => Ok(vec![Way { condition: either(ways).once_known(&needs), scope }]),
            true if needs.is_empty() => Ok(ways),
            true => Err(error!(sql_looks_up_by_blank, feature = name)),
        }
    }

    fn call(&mut self, clause: &Clause, atom: &Atom, given: &[Option<SqlOperand>], scope: &Scope) -> Result<Vec<Way>> {
        let mut entry = Way { condition: SqlCondition::TRUE, scope: Scope::new() };
        let mut outputs = Vec::new();
        for ((&inner, &outer), given) in clause.head.terms.iter().zip(&atom.terms).zip(given) {
            match given {
                Some(operand) => entry = self.unify(entry, inner, operand.clone())?,
                None => outputs.push((inner, outer)),
            }
        }
        if entry.condition == SqlCondition::FALSE {
            return Ok(Vec::new());
        }
        let wanted = Vec::from_iter(outputs.iter().filter_map(|(inner, _)| inner.var()));
        let mut ways = Vec::new();
        for found in self.ways(&clause.body, entry.scope, &wanted)? {
            let condition = SqlCondition::all([entry.condition.clone(), found.condition]);
            let mut way = Way { condition, scope: scope.clone() };
            for &(inner, outer) in &outputs {
                let value = self.operand(&Expr::Term(inner), &found.scope)?;
                way = self.unify(way, outer, value)?;
            }
            ways.push(way);
        }
        Ok(ways)
    }

    fn unify(&mut self, mut way: Way, term: Term, value: SqlOperand) -> Result<Way> {
        match term {
            Term::Var(var) if !way.scope.contains_key(&var) => drop(way.scope.insert(var, value)),
            _ => {
                let known = self.operand(&Expr::Term(term), &way.scope)?;
                if self.time(&value).or(self.time(&known)).is_some() {
                    return Err(error!(sql_matches_instant));
                }
                way.condition = SqlCondition::all([way.condition, self.compare(&value, Comparator::Equal, &known)?]);
            }
        }
        Ok(way)
    }

    /// The clauses that derive the predicate, including one for each of its subconcepts.
    fn clauses(&self, predicate: Predicate) -> Result<Vec<Clause>> {
        let (name, mut clauses) = (predicate.name, Vec::new());
        for declaration in self.ontology.about(name) {
            let is_linked = match (declaration, predicate.arity) {
                (Declaration::Clause(clause), _) if clause.head.predicate() == predicate => {
                    clauses.push(Clause::clone(clause));
                    false
                }
                (&Declaration::Subconcept { concept, parent }, 1) if parent == name => {
                    let member = |concept| Atom::new(concept, [Term::Var(Outcome::subject())]);
                    clauses.push(Clause { head: member(parent), body: vec![Literal::Atom(member(concept))] });
                    false
                }
                (Declaration::ImpliedDomain { concept, .. } | Declaration::ImpliedRange { concept, .. }, 1) => {
                    *concept == name
                }
                (Declaration::Subfeature { parent, .. }, 2) => *parent == name,
                (Declaration::Inverse { .. }, 2) => true,
                (Declaration::Quality { quality, .. }, 2) => {
                    matches!(quality, Quality::Symmetric | Quality::Transitive)
                }
                _ => false,
            };
            if is_linked {
                return Err(error!(sql_reads_beyond_row, feature = name, declaration = declaration.clone()));
            }
        }
        Ok(clauses)
    }

    /// Whether the predicate has stated facts, or is an open feature that may get some.
    fn is_stated(&self, predicate: Predicate) -> bool {
        let database = self.evaluator.database();
        predicate.arity == 2 && database.feature_schema(predicate.name).open
            || self.evaluator.scenario().layers().any(|layer| database.column(layer, predicate, 0).next().is_some())
    }
}

pub fn either(ways: Vec<Way>) -> SqlCondition {
    SqlCondition::any(ways.into_iter().map(|way| way.condition))
}

pub fn too_large() -> Error {
    error!(Limit: sql_too_large)
}

/// If the literal is an `=` that assigns an unbound variable, that variable and its expression.
fn assignment(literal: &Literal, is_bound: impl Fn(Var) -> bool) -> Option<(Var, &Expr)> {
    let Literal::Compare(left, Comparator::Equal, right) = literal else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(target, source)| {
        let mut is_ready = true;
        source.visit_terms(&mut |term| is_ready &= term.var().is_none_or(&is_bound));
        alone(target).filter(|&var| is_ready && !is_bound(var)).map(|var| (var, source))
    })
}

/// Whether the literal is an `or` of `body` that gives variables their values, and has all the values that it needs.
fn binds_by_alternatives(literal: &Literal, body: &[Literal], bound: &BTreeSet<Var>) -> bool {
    matches!(literal, Literal::Or(all) if Literal::common_vars(all).iter().any(|var| !bound.contains(var)))
        && can_run(literal, body, bound.iter().copied())
}

fn alone(expr: &Expr) -> Option<Var> {
    if let Expr::Term(term) = expr { term.var() } else { None }
}
