//! The subgoals of a rule's body, and how values flow through them.

use std::sync::{Arc, LazyLock};

use smallvec::{SmallVec, smallvec};

use super::share::Share;
use super::vars::Vars;
use crate::model::{Atom, Clause, Comparator, Expr, Literal, MAX_ARITY, Origin, Scope, Term, Var};

/// A literal, or one of the internal subgoals that the engine adds when it rewrites rules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subgoal {
    Literal(Literal),
    /// A literal that is read as closed, whatever the reading of its rule.
    Closed(Literal),
    /// An atom that holds by stated facts and the hierarchies alone.
    Stated(Atom),
    /// An atom of a relation that the running program derives, by its number.
    Local(usize, Vec<Term>),
    /// The same, among the rows that the relation had before the run.
    Known(usize, Vec<Term>),
    IsName(Term),
    InShare(Term, Share),
    /// Sets `to` to `from` if `step` holds on the known facts, and else to unknown.
    Widen {
        step: Vec<Literal>,
        from: Var,
        to: Var,
    },
}

#[derive(Clone, Debug)]
pub struct FlatRule {
    pub head: Vec<Term>,
    pub body: Vec<Subgoal>,
    pub clause: Citation,
}

/// The clause that a rule was made from, and where it was stated. `None` for a query, or a rule that the engine
/// generated.
pub type Citation = Option<(Arc<Clause>, Origin)>;

/// The variables that a subgoal needs in order to run, and those that are bound after it.
pub struct Flow {
    /// The subgoal's variables, except those that are local to a negation, an aggregate or an alternative.
    pub vars: VarList,
    /// The subgoal can run once all the variables of one of these lists are bound.
    pub inputs: SmallVec<[VarList; 2]>,
}

type VarList = SmallVec<[Var; 4]>;

impl FlatRule {
    pub fn plain(head: Vec<Term>, body: Vec<Subgoal>) -> FlatRule {
        FlatRule { head, body, clause: None }
    }

    /// How often the head and the body have the variable.
    pub fn occurrences(&self, var: Var) -> usize {
        let mut count = self.head.iter().filter(|term| term.var() == Some(var)).count();
        self.body.iter().for_each(|goal| goal.visit_terms(&mut |term| count += usize::from(term.var() == Some(var))));
        count
    }
}

impl Subgoal {
    pub fn all(body: &[Literal]) -> Vec<Subgoal> {
        body.iter().cloned().map(Subgoal::Literal).collect()
    }

    pub fn equal(left: Term, right: Term) -> Subgoal {
        Subgoal::Literal(Literal::Compare(Expr::Term(left), Comparator::Equal, Expr::Term(right)))
    }

    pub fn literal(&self) -> Option<&Literal> {
        match self {
            Subgoal::Literal(literal) | Subgoal::Closed(literal) => Some(literal),
            _ => None,
        }
    }

    /// Its arguments, if it is an atom of any kind.
    pub fn arguments(&self) -> Option<&[Term]> {
        match self {
            Subgoal::Literal(Literal::Atom(atom)) | Subgoal::Closed(Literal::Atom(atom)) | Subgoal::Stated(atom) => {
                Some(&atom.terms)
            }
            Subgoal::Local(_, terms) | Subgoal::Known(_, terms) => Some(terms),
            _ => None,
        }
    }

    /// Whether it calculates, and so may fail with an error or make a value that no fact has.
    pub fn calculates(&self) -> bool {
        fn calculates(literal: &Literal) -> bool {
            match literal {
                Literal::Atom(_) | Literal::Compare(Expr::Term(_), _, Expr::Term(_)) => false,
                Literal::Not(_) | Literal::Or(_) => literal.inner_bodies().iter().flatten().any(calculates),
                Literal::Compare(..) | Literal::Aggregate(_) => true,
            }
        }
        matches!(self, Subgoal::Widen { .. }) || self.literal().is_some_and(calculates)
    }

    pub fn visit_terms(&self, visit: &mut impl FnMut(Term)) {
        match self {
            Subgoal::Literal(literal) | Subgoal::Closed(literal) => literal.visit_terms(visit),
            Subgoal::Stated(Atom { terms, .. }) | Subgoal::Local(_, terms) | Subgoal::Known(_, terms) => {
                terms.iter().copied().for_each(visit)
            }
            Subgoal::IsName(term) | Subgoal::InShare(term, _) => visit(*term),
            Subgoal::Widen { step, from, to } => {
                [to, from].into_iter().for_each(|&var| visit(Term::Var(var)));
                step.iter().for_each(|literal| literal.visit_terms(visit));
            }
        }
    }
}

impl Flow {
    /// The flow of each subgoal of `body`.
    pub fn of(body: &[Subgoal], given: &Vars) -> Vec<Flow> {
        let mut outer = given.clone();
        for goal in body {
            match goal.literal() {
                _ if let Subgoal::Widen { to, .. } = goal => outer.extend([to]),
                Some(Literal::Not(_)) => {}
                Some(Literal::Aggregate(aggregate)) => outer.extend(aggregate.result.var()),
                Some(Literal::Or(alternatives)) => outer.extend(Literal::common_vars(alternatives)),
                _ => goal.visit_terms(&mut |term| outer.extend(term.var())),
            }
        }
        body.iter().map(|goal| Flow::new(goal, &outer)).collect()
    }

    pub fn is_ready(&self, bound: &Vars) -> bool {
        self.inputs.iter().any(|inputs| inputs.iter().all(|var| bound.contains(var)))
    }

    /// Runs every flow that can run, adding its variables to `bound`. Returns those that cannot.
    pub fn run_all<'f>(flows: &'f [Flow], bound: &mut Vars) -> Vec<&'f Flow> {
        let mut waiting = Vec::from_iter(flows);
        while let Some(at) = waiting.iter().position(|flow| flow.is_ready(bound)) {
            bound.extend(&waiting.remove(at).vars);
        }
        waiting
    }

    /// Whether the subgoal gives `var` a value, once its other variables have one.
    pub fn can_set(&self, var: &Var) -> bool {
        self.vars.contains(var) && self.inputs.iter().any(|inputs| !inputs.contains(var))
    }

    /// The inputs with which every alternative can run and bind the rest of `vars`.
    fn inputs_of_alternatives(alternatives: &[Vec<Literal>], vars: &VarList, outer: &Vars) -> SmallVec<[VarList; 2]> {
        let each = Vec::from_iter(alternatives.iter().map(|body| Flow::of(&Subgoal::all(body), outer)));
        let is_set = |var: &Var| each.iter().all(|flows| flows.iter().any(|flow| flow.can_set(var)));
        let (set, needed): (VarList, VarList) = vars.iter().copied().partition(is_set);
        let suffices = |inputs: &VarList| {
            each.iter().all(|flows| Flow::run_all(flows, &mut inputs.iter().copied().collect()).is_empty())
        };
        if suffices(&needed) {
            return smallvec![needed];
        }
        let with_one_more = set.into_iter().map(|var| needed.iter().copied().chain([var]).collect());
        with_one_more.filter(suffices).chain([vars.clone()]).collect()
    }

    fn new(goal: &Subgoal, outer: &Vars) -> Flow {
        let mut vars = VarList::new();
        goal.visit_terms(&mut |term| vars.extend(term.var().filter(|var| outer.contains(var))));
        let mut inputs: SmallVec<[VarList; 2]> = smallvec![vars.clone()];
        match goal.literal() {
            _ if goal.arguments().is_some() => inputs[0].clear(),
            _ if let Subgoal::Widen { .. } = goal => inputs[0] = vars[1..].into(),
            Some(Literal::Compare(left, Comparator::Equal, right)) => {
                if let Expr::Term(Term::Var(_)) = left {
                    inputs.push(vars[1..].into());
                }
                if let Expr::Term(Term::Var(_)) = right {
                    inputs.push(vars[..vars.len() - 1].into());
                }
            }
            Some(Literal::Or(alternatives)) => {
                let mut seen = Vars::default();
                vars.retain(|var| seen.insert(*var));
                inputs = Flow::inputs_of_alternatives(alternatives, &vars, outer);
            }
            Some(Literal::Aggregate(aggregate)) if aggregate.result.var().is_some() => inputs[0] = vars[1..].into(),
            _ => {}
        }
        Flow { vars, inputs }
    }
}

/// An internal variable for the value in a column. Its name cannot be typed, so it clashes with no other.
pub fn column_var(column: usize) -> Var {
    static VARS: LazyLock<[Var; MAX_ARITY]> =
        LazyLock::new(|| std::array::from_fn(|column| Scope::outside(|| Var::named(&format!("#column{column}")))));
    VARS[column]
}

/// An internal variable for the value that a call passes in for a column.
pub fn key_var(column: usize) -> Var {
    static VARS: LazyLock<[Var; MAX_ARITY]> =
        LazyLock::new(|| std::array::from_fn(|column| Scope::outside(|| Var::named(&format!("#key{column}")))));
    VARS[column]
}

pub fn column_terms(arity: u8) -> Vec<Term> {
    (0..arity.into()).map(|column| Term::Var(column_var(column))).collect()
}
