//! Control knowledge: turns the declared opinions into primitive opinions, each of which puts one item before another.
//!
//! A control rule's condition is evaluated on a copy of the database with extra facts about the items: their names and,
//! for steps, the [`StepPredicate`] facts.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::labels::{self, Spellings};
use super::step_facts::{StepPredicate, step_name};
use super::{Proposal, Reasoner};
use crate::agenda::{self, Effort, Item, MAX_OPINIONS, Opinions, Weight};
use crate::engine::{Database, Evaluator, Reading};
use crate::model::{
    Atom, Binding, Declaration, Direction, Error, ErrorKind, Fact, FactBatch, Field, Literal, Ontology, Opinion,
    Origin, Predicate, Result, Scenario, Source, Term, Value, Var, message,
};

/// The items to be ordered, with the names and facts by which opinions can refer to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ItemsToOrder {
    items: usize,
    /// An item may go by several names or none, and a name may stand for several items.
    names: Vec<(Value, Item)>,
    facts: Vec<Fact>,
    /// Those of the names that are labels: names of rules, tags, tasks and so on.
    labels: Vec<Value>,
}

impl ItemsToOrder {
    pub fn of(names: impl IntoIterator<Item = Option<Value>>) -> ItemsToOrder {
        let mut slate = ItemsToOrder::default();
        for name in names {
            slate.names.extend(name.map(|name| (name, slate.items as Item)));
            slate.items += 1;
        }
        slate
    }

    fn respelled(&self, spellings: &Spellings) -> ItemsToOrder {
        let spelled = |name| spellings.get(&name).map_or_else(|| vec![name], |all| all.iter().copied().collect());
        let mut slate = ItemsToOrder { items: self.items, ..ItemsToOrder::default() };
        for &(name, item) in &self.names {
            slate.names.extend(spelled(name).into_iter().map(|name| (name, item)));
        }
        for fact in &self.facts {
            match fact.values[..] {
                [step, label] if StepPredicate::gives_labels(fact.predicate()) => {
                    slate.facts.extend(spelled(label).into_iter().map(|label| Fact::new(fact.name, [step, label])));
                }
                _ => slate.facts.push(fact.clone()),
            }
        }
        slate
    }
}

/// A slate whose labels are replaced by one set of [`Spellings`]. Opinions that spell them alike share it.
struct RespelledSlate {
    slate: ItemsToOrder,
    named: FxHashMap<Value, Vec<Item>>,
    evaluator: Option<Evaluator>,
}

impl RespelledSlate {
    fn of(slate: ItemsToOrder) -> RespelledSlate {
        let mut named = FxHashMap::<Value, Vec<Item>>::default();
        slate.names.iter().for_each(|&(name, item)| named.entry(name).or_default().push(item));
        RespelledSlate { slate, named, evaluator: None }
    }
}

/// The primitive opinions about a slate, each traceable to its statement. The hard ones form no cycle.
#[derive(Clone, Debug)]
pub struct WeighedOpinions {
    pub opinions: Opinions,
    /// Each statement, paired with the number of the first primitive opinion that it produced.
    statements: Vec<(usize, Arc<Opinion>)>,
}

impl WeighedOpinions {
    /// The statement that gave a primitive opinion.
    pub fn statement(&self, number: usize) -> &Arc<Opinion> {
        &self.statements[self.statements.partition_point(|&(first, _)| first <= number) - 1].1
    }

    /// An opinion counts once for each statement and pair, however many bindings support it.
    fn add(&mut self, statement: &Arc<Opinion>, pairs: impl Iterator<Item = (Item, Item)>) -> Result<()> {
        let mut distinct = FxHashSet::default();
        for pair in pairs.filter(|(before, after)| before != after) {
            distinct.insert(pair);
            if distinct.len() > MAX_OPINIONS {
                break;
            }
        }
        if distinct.is_empty() {
            return Ok(());
        }
        let weight = Weight::of_support(statement.weight.as_number().unwrap_or_default())?;
        self.statements.push((self.opinions.primitives().len(), statement.clone()));
        let mut pairs = Vec::from_iter(distinct);
        pairs.sort_unstable();
        pairs.into_iter().try_for_each(|(before, after)| self.opinions.add(before, after, weight))
    }

    fn refuse_hard_cycle(&self, ontology: &Ontology, name: impl Fn(Item) -> String) -> Result<()> {
        let Some(cycle) = self.opinions.hard_cycle() else { return Ok(()) };
        let origins = cycle.iter().flat_map(|&number| origins_of(ontology, self.statement(number)));
        let origins: BTreeSet<Origin> = origins.copied().collect();
        let error = self.opinions.cycle_error(&cycle, name);
        if origins.iter().all(|origin| origin.source == Source::TYPED) {
            return Err(error);
        }
        Err(error
            .remarking(message!(opinions_stated_at, places = Field::list(origins.iter().take(10).map(Field::text)))))
    }
}

pub fn origins_of<'a>(ontology: &'a Ontology, opinion: &Arc<Opinion>) -> &'a [Origin] {
    ontology.origins(&Declaration::Opinion(opinion.clone()))
}

pub fn opinions_in(ontology: &Ontology) -> impl Iterator<Item = &Arc<Opinion>> {
    ontology.general().filter_map(|declaration| match declaration {
        Declaration::Opinion(opinion) => Some(opinion),
        _ => None,
    })
}

/// The variables in the opinion's ranking, which stand for items.
pub fn ranked_vars(opinion: &Opinion) -> Vec<Var> {
    Vec::from_iter(BTreeSet::from_iter(opinion.ranking.iter().flatten().filter_map(|term| term.var())))
}

/// Fails if the unconditional hard opinions (weight 1, no `when`) form a cycle.
pub fn check_hard_opinions(ontology: &Ontology) -> Result<()> {
    let mut weighing = WeighedOpinions { opinions: Opinions::default(), statements: Vec::new() };
    let (mut numbers, mut names) = (FxHashMap::default(), Vec::new());
    for opinion in opinions_in(ontology).filter(|one| one.when.is_empty() && one.weight == Value::integer(1)) {
        let mut number = |term: &Term| {
            let name = term.value(&Binding::new())?;
            Some(*numbers.entry(name).or_insert_with(|| {
                names.push(name);
                names.len() as Item - 1
            }))
        };
        let ranking: Vec<Vec<Item>> =
            opinion.ranking.iter().map(|group| group.iter().filter_map(&mut number).collect()).collect();
        // Comparing only neighbouring groups finds the same cycles as comparing all, with fewer pairs.
        weighing.add(opinion, agenda::RankingScope::Simple.pairs(&ranking))?;
    }
    weighing.refuse_hard_cycle(ontology, |item| names[item as usize].to_string())
}

impl Reasoner {
    /// Evaluates the declared opinions on the slate. `name` gives an item's name for error messages.
    pub fn weigh(
        &self,
        scenario: Scenario,
        slate: &ItemsToOrder,
        name: impl Fn(Item) -> String,
    ) -> Result<WeighedOpinions> {
        let (control, ontology) = (self.control(), self.knowledge.ontology());
        let mut weighing = WeighedOpinions { opinions: Opinions::new(slate.items), statements: Vec::new() };
        let mut views = BTreeMap::new();
        for (number, opinion) in control.opinions.iter().enumerate() {
            let RespelledSlate { slate, named, evaluator } = views
                .entry(control.spellings(number, &slate.labels, scenario))
                .or_insert_with_key(|spellings| RespelledSlate::of(slate.respelled(spellings)));
            let items = |group: &[Term], value_of: &dyn Fn(Term) -> Option<Value>| -> Vec<Item> {
                group.iter().filter_map(|&term| named.get(&value_of(term)?)).flatten().copied().collect()
            };
            let may_apply = |group: &&Vec<Term>| {
                group.iter().any(|term| term.value(&Binding::new()).is_none_or(|name| named.contains_key(&name)))
            };
            if opinion.ranking.iter().filter(may_apply).count() < 2 {
                continue;
            }
            self.budget.check()?;
            let vars = ranked_vars(opinion);
            let mut rows = None;
            if !opinion.when.is_empty() {
                let on_slate = vars.iter().map(|&var| Literal::Atom(Atom::new(on_slate().name, [Term::Var(var)])));
                let body: Vec<Literal> = opinion.when.iter().cloned().chain(on_slate).collect();
                let evaluator = evaluator.get_or_insert_with(|| self.evaluator_with(slate, &control, scenario));
                let origin = origins_of(ontology, opinion).last().copied().unwrap_or(Origin::TYPED);
                let answer = evaluator.ask(&body, &Binding::new(), &vars, Reading::Closed);
                rows = Some(answer.map_err(|error| in_control_rule(&error, origin))?);
            }
            let reading = if opinion.adjacent { agenda::RankingScope::Simple } else { agenda::RankingScope::Model };
            let ranking = |row: &[Value]| -> Vec<Vec<Item>> {
                let value_of = |term| match term {
                    Term::Var(var) => row.get(vars.iter().position(|&other| other == var)?).copied(),
                    Term::Value(name) => Some(name),
                };
                opinion.ranking.iter().map(|group| items(group, &value_of)).collect()
            };
            match rows {
                None => weighing.add(opinion, reading.pairs(&ranking(&[])))?,
                Some(rows) => {
                    let pairs = |row| Vec::from_iter(reading.pairs(&ranking(row)).take(MAX_OPINIONS + 1));
                    weighing.add(opinion, rows.iter().flat_map(pairs))?;
                }
            }
        }
        weighing.refuse_hard_cycle(ontology, name)?;
        Ok(weighing)
    }

    /// Evaluates the declared opinions on the competing steps of one task.
    pub fn weigh_steps(&self, scenario: Scenario, steps: &[Proposal]) -> Result<WeighedOpinions> {
        self.weigh(scenario, &self.control().slate_of(steps), |item| steps[item as usize].rule.name.to_string())
    }

    pub fn has_opinions(&self) -> bool {
        !self.control().opinions.is_empty()
    }

    pub(super) fn in_agenda_order(&self, scenario: Scenario, steps: Vec<Proposal>) -> Result<Vec<Proposal>> {
        if steps.len() < 2 || !self.has_opinions() {
            return Ok(steps);
        }
        let control = self.control();
        let (key, mut orders) = ((scenario, control.slate_of(&steps)), control.orders.borrow_mut());
        if !orders.contains_key(&key) {
            let agenda = self.weigh_steps(scenario, &steps)?.opinions.plan(Effort::default(), &self.budget)?;
            if orders.len() == MOST_REMEMBERED {
                orders.clear();
            }
            orders.insert(key.clone(), agenda.order);
        }
        let mut steps: Vec<Option<Proposal>> = steps.into_iter().map(Some).collect();
        Ok(orders[&key].iter().filter_map(|&item| steps[item as usize].take()).collect())
    }

    fn control(&self) -> Rc<Control> {
        self.control.get_or_init(|| Rc::new(Control::new(&self.knowledge.database))).clone()
    }

    fn evaluator_with(&self, slate: &ItemsToOrder, control: &Control, scenario: Scenario) -> Evaluator {
        let mut batches = FxHashMap::default();
        let names = slate.names.iter().map(|&(name, _)| Fact::new(on_slate().name, [name]));
        for fact in names.chain(slate.facts.iter().cloned()) {
            let new = || FactBatch::new(Scenario::SHARED, Source::TYPED, fact.predicate());
            batches.entry(fact.name).or_insert_with(new).push(&fact.values, 0);
        }
        let mut database = control.database.clone();
        for mut batch in batches.into_values() {
            database.retain_new(&mut batch);
            database.apply_facts(Direction::Add, &batch);
        }
        Evaluator::new(&database, scenario, &self.budget)
    }
}

const MOST_REMEMBERED: usize = 1024;

/// An opinion's number, and the scenario and labels of a slate.
type SpellingsKey = (usize, Scenario, Vec<Value>);

/// The opinions and caches that all slates share. Rebuilt when facts or declarations change.
pub(super) struct Control {
    opinions: Vec<Arc<Opinion>>,
    /// A copy of the database in which the predicates about slates are declared.
    database: Database,
    /// The step predicates that some condition reads. Facts are made only for these.
    step_predicates: Vec<StepPredicate>,
    /// The order found for each slate. Most tasks have equal slates, so few orders need planning.
    orders: RefCell<FxHashMap<(Scenario, ItemsToOrder), Vec<Item>>>,
    /// Cached, because finding spellings may scan facts.
    spellings: RefCell<FxHashMap<SpellingsKey, Spellings>>,
}

impl Control {
    fn new(database: &Database) -> Control {
        let opinions: Vec<_> = opinions_in(database.ontology()).cloned().collect();
        let (mut database, mut step_predicates) = (database.clone(), Vec::new());
        if opinions.iter().any(|opinion| !opinion.when.is_empty()) {
            step_predicates = StepPredicate::read_in(database.ontology());
            for predicate in step_predicates.iter().map(|one| one.predicate()).chain([on_slate()]) {
                database.apply_declaration(Direction::Add, &Declaration::Relation(predicate), Origin::TYPED);
            }
        }
        Control { opinions, database, step_predicates, orders: RefCell::default(), spellings: RefCell::default() }
    }

    fn spellings(&self, opinion: usize, labels: &[Value], scenario: Scenario) -> Spellings {
        if labels.is_empty() {
            return Spellings::new();
        }
        let find = || labels::spellings(&self.opinions[opinion], labels, &self.database, scenario);
        self.spellings.borrow_mut().entry((opinion, scenario, labels.to_vec())).or_insert_with(find).clone()
    }

    fn slate_of(&self, steps: &[Proposal]) -> ItemsToOrder {
        let mut slate = ItemsToOrder::of(steps.iter().map(|step| Some(step.rule.name)));
        for (item, step) in (0..).zip(steps).filter(|_| !self.step_predicates.is_empty()) {
            let name = step_name(item);
            slate.names.push((name, item));
            slate.facts.extend(self.step_predicates.iter().flat_map(|predicate| predicate.facts(name, step)));
        }
        let labelled = slate.facts.iter().filter(|fact| StepPredicate::gives_labels(fact.predicate()));
        let labels = steps.iter().map(|step| step.rule.name).chain(labelled.map(|fact| fact.values[1]));
        slate.labels = Vec::from_iter(BTreeSet::from_iter(labels));
        slate
    }
}

/// A predicate that lists the names on the slate. It is joined to a control rule's condition, so that the rule is
/// evaluated only for those items.
fn on_slate() -> Predicate {
    Predicate::concept(Value::iri("urn:prentice:on-slate"))
}

/// Attributes an error to the opinion, instead of the statement that happened to evaluate it.
fn in_control_rule(error: &Error, origin: Origin) -> Error {
    match error.kind() {
        ErrorKind::Invalid => error.clone().moved_to(None).about(message!(in_opinion)).at_origin(origin),
        _ => error.clone(),
    }
}
