//! Compiles a body into a plan.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::join_order::{Choice, SubgoalProfile, order};
use super::possible_tuples::possible_tuples;
use super::shortcuts;
use super::statistics::Statistics;
use crate::engine::plan::aggregate::Aggregation;
use crate::engine::plan::estimate::Estimate;
use crate::engine::plan::operations::{
    AtomMatcher, JoinPlan, Op, Operand, PlanOrigin, Register, Scan, ScanSource, SegmentScan, VarRegisters,
};
use crate::engine::rules::mask::{Mask, all_columns};
use crate::engine::rules::reading::Reading;
use crate::engine::rules::safety::unbound;
use crate::engine::rules::subgoal::{Citation, Flow, Subgoal};
use crate::engine::rules::vars::Vars;
use crate::engine::schema::definition::Mapping;
use crate::engine::storage::derived_table::DerivedTable;
use crate::model::{
    Aggregate, Atom, Comparator, Expr, Function, Literal, Predicate, Result, Schedule, Term, Value, Var, error,
};

/// Plans made by one planner share one set of registers.
pub struct Planner<'a> {
    catalog: &'a Catalog,
    /// What each register holds at the start.
    pub registers: Vec<Value>,
    constants: FxHashMap<Value, Register>,
    /// The indexes that plans need on each local relation.
    pub local_indexes: FxHashMap<usize, Vec<Mask>>,
    pub local_statistics: Statistics,
    /// The rows that the first local relations had before the run.
    pub known: &'a [Arc<DerivedTable>],
    /// The clause of the rule that is being planned.
    pub clause: Citation,
    /// The bounds for each register that receives the result of an aggregate over open features.
    estimates: FxHashMap<Register, Rc<Cell<Estimate>>>,
}

impl<'a> Planner<'a> {
    /// The first `inputs` registers are left for the caller to fill.
    pub fn new(catalog: &'a Catalog, inputs: usize) -> Planner<'a> {
        Planner {
            catalog,
            registers: vec![Value::UNKNOWN; inputs],
            constants: FxHashMap::default(),
            local_indexes: FxHashMap::default(),
            local_statistics: Statistics::Guessed { rows: 1e6 },
            known: &[],
            clause: None,
            estimates: FxHashMap::default(),
        }
    }

    pub fn plan(
        &mut self,
        mut body: Vec<Subgoal>,
        mut scope: VarRegisters,
        wanted: &[Term],
        reading: Reading,
    ) -> Result<JoinPlan> {
        let (order, shared) = self.order(&mut body, &scope.keys().copied().collect(), wanted, reading)?;
        let mut ops = Vec::with_capacity(order.len());
        scope.reserve(body.len());
        for (goal, fanout) in order {
            ops.extend(self.op(&body[goal], &mut scope, &shared, reading)?.map(|op| (op, fanout)));
        }
        let outputs: Vec<Register> = wanted.iter().map(|&term| self.register(term, &scope)).collect::<Result<_>>()?;
        for (op, _) in &mut ops {
            if let Op::Aggregate(aggregation) = op {
                aggregation.is_output = outputs.contains(&aggregation.result);
            }
        }
        shortcuts::add(&mut ops, &|register| self.constants.values().all(|&constant| constant != register));
        Ok(JoinPlan::new(ops, outputs, Rc::new(PlanOrigin { clause: self.clause.clone(), body, scope })))
    }

    /// Returns the order in which to run the body, and the variables that are outputs or occur in several subgoals. The
    /// body is sorted first, so that the plan does not depend on the order in which it was written.
    pub fn order(
        &self,
        body: &mut [Subgoal],
        given: &Vars,
        wanted: &[Term],
        reading: Reading,
    ) -> Result<(Vec<Choice>, Vars)> {
        body.sort();
        let flows = Flow::of(body, given);
        let mut shared: Vars = wanted.iter().filter_map(|term| term.var()).collect();
        let mut seen = Vars::default();
        shared.extend(flows.iter().flat_map(|flow| &flow.vars).filter(|&&var| !seen.insert(var)));
        let has_choice = body.iter().filter(|goal| goal.arguments().is_some()).count() > 1;
        let shapes = body.iter().zip(flows).map(|(goal, flow)| self.shape(goal, flow, reading, has_choice));
        Ok((order(&shapes.collect::<Vec<_>>(), given, &shared)?, shared))
    }

    /// The pattern for an atom's terms. It binds the `wanted` variables that have no value yet.
    pub fn pattern(&mut self, terms: &[Term], scope: &mut VarRegisters, wanted: impl Fn(Var) -> bool) -> AtomMatcher {
        let mut pattern = AtomMatcher::default();
        for (column, &term) in terms.iter().enumerate() {
            let register = match term {
                Term::Value(value) => self.constant(value),
                Term::Var(var) if scope.contains_key(&var) => scope[&var],
                Term::Var(var) => {
                    if wanted(var) {
                        pattern.binds.push((column, self.bind(var, scope)));
                    }
                    continue;
                }
            };
            if pattern.binds.iter().any(|bind| bind.1 == register) {
                pattern.repeats.push((column, register));
            } else {
                pattern.key.push((column, register));
                pattern.mask |= Mask::checked_shl(1, column as u32).unwrap_or_default();
            }
        }
        pattern
    }

    fn shape<'g>(&self, goal: &'g Subgoal, flow: Flow, reading: Reading, has_choice: bool) -> SubgoalProfile<'g> {
        let reading = if let Subgoal::Closed(_) = goal { Reading::Closed } else { reading };
        let stated = |atom: &Atom| match has_choice {
            true => Statistics::of_view(&self.catalog.view(atom.predicate()), atom.terms.len()),
            false => Statistics::Guessed { rows: 1e3 },
        };
        let (expense, statistics) = match (goal, goal.literal()) {
            (Subgoal::Local(..), _) => (0, Some(self.local_statistics.clone())),
            (Subgoal::Known(relation, terms), _) => {
                (5, Some(Statistics::of_table(&self.known[*relation], terms.len())))
            }
            (Subgoal::Stated(atom), _) => (2, Some(stated(atom))),
            (_, Some(Literal::Atom(atom))) => match self.catalog.derived_for(atom, reading) {
                Some(derived) => (5, Some(Statistics::of_derived(&derived, has_choice))),
                None => (2, Some(stated(atom))),
            },
            (_, Some(Literal::Not(_) | Literal::Or(_))) => (4, None),
            (_, Some(Literal::Aggregate(_))) => (6, None),
            (Subgoal::Widen { .. }, _) => (7, None),
            _ => (if goal.calculates() { 3 } else { 1 }, None),
        };
        // `no f(x)` is stored as the row `(f, x)`, so skip the feature to put the subject first.
        let is_absence = matches!((goal, &statistics), (Subgoal::Literal(Literal::Atom(atom)), Some(Statistics::Open)) if atom.as_absence().is_some());
        SubgoalProfile {
            flow,
            expense,
            alternatives: if let Some(Literal::Or(all)) = goal.literal() { Some(all.len()) } else { None },
            atom: goal.arguments().map(|terms| &terms[usize::from(is_absence)..]).zip(statistics),
        }
    }

    fn op(&mut self, goal: &Subgoal, scope: &mut VarRegisters, shared: &Vars, reading: Reading) -> Result<Option<Op>> {
        let reading = if let Subgoal::Closed(_) = goal { Reading::Closed } else { reading };
        let pattern = self.pattern(goal.arguments().unwrap_or_default(), scope, |var| shared.contains(&var));
        let source = match goal {
            Subgoal::IsName(term) => return Ok(Some(Op::IsName(self.register(*term, scope)?))),
            Subgoal::InShare(term, share) => return Ok(Some(Op::InShare(self.register(*term, scope)?, *share))),
            Subgoal::Widen { step, from, to } => {
                let step = self.plan(Subgoal::all(step), scope.clone(), &[], Reading::Closed)?;
                let from = self.register(Term::Var(*from), scope)?;
                return Ok(Some(Op::Widen(self.bind(*to, scope), from, step)));
            }
            Subgoal::Stated(atom) => self.stored(atom.predicate(), &pattern),
            Subgoal::Known(relation, _) => ScanSource::Known(self.known[*relation].clone()),
            Subgoal::Local(relation, _) => {
                let masks = self.local_indexes.entry(*relation).or_default();
                if !masks.contains(&pattern.mask) {
                    masks.push(pattern.mask);
                }
                ScanSource::Local(*relation, masks.iter().take_while(|&&mask| mask != pattern.mask).count())
            }
            Subgoal::Literal(literal) | Subgoal::Closed(literal) => match literal {
                Literal::Atom(atom) if self.is_met_by_one_step(atom, &pattern, reading) => {
                    self.stored(atom.predicate(), &pattern)
                }
                Literal::Atom(atom) => match self.catalog.derived_for(atom, reading) {
                    Some(derived) => {
                        let free = AtomMatcher { key: Vec::new(), ..pattern.clone() };
                        let place = |column| (!pattern.mask & all_columns(column)).count_ones() as usize;
                        ScanSource::Derived(derived, free.moved(place))
                    }
                    None => self.stored(atom.predicate(), &pattern),
                },
                Literal::Not(body) => {
                    return Ok(Some(Op::Not(self.plan(Subgoal::all(body), scope.clone(), &[], reading.negated())?)));
                }
                Literal::Or(alternatives) => return self.alternatives(alternatives, scope, shared, reading).map(Some),
                Literal::Compare(left, comparator, right) => return self.compare(left, *comparator, right, scope),
                Literal::Aggregate(aggregate) => return self.aggregate(aggregate, scope, reading).map(Some),
            },
        };
        Ok(Some(Op::Scan(Scan { pattern, source, shortcut: None })))
    }

    /// Whether the stated rows are enough. A transitive feature with one end ignored, as in `above(?x, _)`, needs
    /// no closure.
    fn is_met_by_one_step(&self, atom: &Atom, pattern: &AtomMatcher, reading: Reading) -> bool {
        reading != Reading::Possible
            && pattern.key.len() + pattern.binds.len() + pattern.repeats.len() < atom.terms.len()
            && self.catalog.database.schema().definition(atom.predicate()).is_closure()
    }

    fn stored(&self, predicate: Predicate, pattern: &AtomMatcher) -> ScanSource {
        let view = self.catalog.view(predicate);
        let parts = view.parts.iter().map(|(segment, mapping)| {
            let name_column = if let Mapping::Column(column) = *mapping { Some(column) } else { None };
            SegmentScan {
                segment: segment.clone(),
                pattern: pattern.moved(|column| mapping.source_column(column)),
                name_column,
                plain: name_column.is_none() && !segment.has_dead_rows(),
            }
        });
        ScanSource::Stored(parts.collect())
    }

    fn compare(
        &mut self,
        left: &Expr,
        comparator: Comparator,
        right: &Expr,
        scope: &mut VarRegisters,
    ) -> Result<Option<Op>> {
        for (target, source) in [(left, right), (right, left)] {
            if let Expr::Term(Term::Var(var)) = *target
                && !scope.contains_key(&var)
            {
                return Ok(match self.operand(source, scope)? {
                    Operand::Register(register) => {
                        scope.insert(var, register);
                        None
                    }
                    calculation => Some(Op::Assign(self.bind(var, scope), calculation)),
                });
            }
        }
        let (left, right) = (self.operand(left, scope)?, self.operand(right, scope)?);
        let estimates = [&left, &right].map(|side| match side {
            Operand::Register(register) => self.estimates.get(register).cloned(),
            Operand::Apply(..) | Operand::Parameter(_) => None,
        });
        Ok(Some(match estimates {
            [None, None] => Op::Compare(left, comparator, right),
            [first, second] => Op::CompareBounds(Box::new([(left, first), (right, second)]), comparator),
        }))
    }

    fn alternatives(
        &mut self,
        alternatives: &[Vec<Literal>],
        scope: &mut VarRegisters,
        shared: &Vars,
        reading: Reading,
    ) -> Result<Op> {
        let mut outputs = Literal::common_vars(alternatives);
        outputs.retain(|var| !scope.contains_key(var) && shared.contains(var));
        let wanted = Vec::from_iter(outputs.iter().copied().map(Term::Var));
        let plans = alternatives.iter().map(|body| self.plan(Subgoal::all(body), scope.clone(), &wanted, reading));
        let plans = plans.collect::<Result<_>>()?;
        Ok(Op::Or(plans, outputs.into_iter().map(|var| self.bind(var, scope)).collect()))
    }

    fn aggregate(&mut self, aggregate: &Aggregate, scope: &mut VarRegisters, reading: Reading) -> Result<Op> {
        let Aggregate { result, aggregator, ref terms, ref body } = *aggregate;
        let mut inputs = Vec::new();
        let mut note = |term: Term| inputs.extend(term.var().and_then(|var| scope.get(&var)));
        terms.iter().copied().for_each(&mut note);
        body.iter().for_each(|literal| literal.visit_terms(&mut note));
        inputs.sort_unstable();
        inputs.dedup();
        let open = reading != Reading::Closed && self.catalog.database.schema().may_be_unknown(body);
        let mut plan = |reading| self.plan(Subgoal::all(body), scope.clone(), terms, reading);
        let tuples = plan(if open { Reading::Certain } else { Reading::Closed })?;
        let possible = open.then(|| plan(Reading::Possible)).transpose()?;
        let possible = possible.map(|plan| possible_tuples(&self.catalog.database, aggregate, scope, plan));
        let (result, assigns) = match result {
            Term::Var(var) if !scope.contains_key(&var) => (self.bind(var, scope), true),
            _ => (self.register(result, scope)?, false),
        };
        self.estimates.extend(possible.iter().filter(|_| assigns).map(|possible| (result, possible.latest.clone())));
        let is_distinct = |atom: &Atom| match &tuples.ops[..] {
            [Op::Scan(Scan { source: ScanSource::Stored(_), .. })] => self.catalog.view(atom.predicate()).is_distinct,
            _ => true,
        };
        let is_one_pass = matches!(&body[..], [Literal::Atom(atom)]
            if !open && self.catalog.same.is_empty() && is_distinct(atom)
                && shortcuts::has_tuple_for_each_row(&tuples, atom.terms.len(), aggregator));
        let (is_output, groups, all_groups) = (false, Default::default(), is_one_pass.then(Default::default));
        Ok(Op::Aggregate(Box::new(Aggregation {
            aggregator,
            tuples,
            possible,
            inputs,
            result,
            assigns,
            is_output,
            groups,
            all_groups,
        })))
    }

    fn operand(&mut self, expr: &Expr, scope: &VarRegisters) -> Result<Operand> {
        Ok(match expr {
            Expr::Term(term) => Operand::Register(self.register(*term, scope)?),
            &Expr::Apply(Function::Parameter(name), ref arguments) if let [date] = &arguments[..] => {
                let ontology = self.catalog.database.ontology();
                if ontology.parameter_values(name).next().is_none() {
                    return Err(
                        error!(parameter_unknown, name, hint = false).suggesting(name, ontology.parameter_names())
                    );
                }
                let schedule = Schedule::of(ontology, name, self.catalog.scenario);
                Operand::Parameter(Box::new((name, schedule, self.operand(date, scope)?)))
            }
            Expr::Apply(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.operand(argument, scope));
                Operand::Apply(*function, arguments.collect::<Result<_>>()?)
            }
        })
    }

    fn register(&mut self, term: Term, scope: &VarRegisters) -> Result<Register> {
        match term {
            Term::Value(value) => Ok(self.constant(value)),
            Term::Var(var) => scope.get(&var).copied().ok_or_else(|| unbound(var)),
        }
    }

    fn constant(&mut self, value: Value) -> Register {
        *self.constants.entry(value).or_insert_with(|| {
            self.registers.push(value);
            self.registers.len() - 1
        })
    }

    fn bind(&mut self, var: Var, scope: &mut VarRegisters) -> Register {
        scope.insert(var, self.registers.len());
        self.registers.push(Value::UNKNOWN);
        self.registers.len() - 1
    }
}
