//! `agenda`, `why agenda`, `plausibility` and `opinions`; and opinions on discovery's candidates.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::reply::counted;
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::agenda::{Agenda, Effort, Item, Opinions, Weight};
use crate::engine::{Reading, check_safety};
use crate::learn::Candidate;
use crate::model::{
    AgendaItems, Atom, Binding, Cell, Change, Declaration, Direction, Error, Fact, Opinion, Origin, Result, Scenario,
    Table, Value,
};
use crate::reduce::{Node, Slate, Weighing, check_hard_opinions, opinions_in, origins_of, ranked_vars};
use crate::syntax::AgendaOf;

/// How many overruled opinions an agenda's notes name.
const OVERRULED_SHOWN: usize = 5;
/// How many of discovery's best candidates opinions can reorder.
const CANDIDATES_WEIGHED: usize = 20;
/// Discovery's own weight on each pair of those: an opinion of weight 0.5 outweighs 19 of them.
const DISCOVERY_PENALTY: f64 = 0.03;

/// An agenda with its reasons.
pub(super) struct Planned {
    pub items: Vec<Cell>,
    pub weighing: Weighing,
    pub agenda: Agenda,
    /// How many items came before these.
    pub taken: usize,
    pub notes: Vec<String>,
}

impl Reply {
    /// Adds what is known of an agenda as a whole: `penalty`, `optimal` and `overruled`.
    pub fn summing_up(mut self, agenda: &Agenda, opinions: &Opinions) -> Reply {
        let overruled = opinions.followed(&agenda.order).filter(|followed| !followed).count();
        let summary = [("penalty", Cell::Float(agenda.penalty)), ("optimal", agenda.optimal.into())];
        let summary = summary.into_iter().chain([("overruled", overruled.into())]);
        self.summary.extend(summary.map(|(key, cell)| (key.to_owned(), cell)));
        let all = counted(opinions.primitives().len(), "opinion");
        let proof = if agenda.optimal { "no order does better" } else { "the best found, but not proved best" };
        self.noting(match overruled {
            _ if opinions.primitives().is_empty() => "No opinion bears on these items.".to_owned(),
            0 => "It follows every opinion.".to_owned(),
            _ => format!("It overrules {overruled} of {all}, at a penalty of {}; {proof}.", rounded(agenda.penalty)),
        })
    }
}

impl Transaction {
    pub(super) fn agenda(&self, of: &AgendaOf) -> Result<Reply> {
        Ok(self.show_agenda(self.plan(of)?))
    }

    pub(super) fn why_agenda(&self, of: &AgendaOf) -> Result<Reply> {
        let Planned { items, weighing, agenda, notes, .. } = self.plan(of)?;
        self.budget().check_memory(weighing.opinions.primitives().len() * 512)?;
        let mut table = Table::new(&["verdict", "before", "after", "weight", "origin", "opinion"]);
        let mut verdicts: Vec<(bool, usize)> = weighing.opinions.followed(&agenda.order).zip(0..).collect();
        verdicts.sort_unstable();
        let mut last: Option<(&Arc<Opinion>, [Cell; 2])> = None;
        for (followed, number) in verdicts {
            let (primitive, statement) = (weighing.opinions.primitives()[number], weighing.statement(number));
            last.take_if(|(other, _)| !Arc::ptr_eq(other, statement));
            let (_, [origin, text]) =
                last.get_or_insert_with(|| (statement, [self.origins(statement).into(), self.brief(statement).into()]));
            table.push([
                if followed { "followed" } else { "overruled" }.into(),
                items[primitive.before as usize].clone(),
                items[primitive.after as usize].clone(),
                self.voice().cell(statement.weight),
                origin.clone(),
                text.clone(),
            ]);
        }
        Ok(Reply { notes, ..Reply::of(table, Layout::Table) }.summing_up(&agenda, &weighing.opinions))
    }

    pub(super) fn plausibility(&self, order: &[Value]) -> Result<Reply> {
        self.refuse_repeats(order)?;
        let weighing = self.weigh_values(self.scenario(), order)?;
        let given: Vec<Item> = (0..order.len() as Item).collect();
        let belief = weighing.opinions.belief(&given);
        let logarithm = |ln: f64| Cell::from(ln.is_finite().then(|| measure(ln)));
        let mut table = Table::new(&["pl", "bel", "ln_pl", "ln_bel"]);
        table.push([measure(belief.pl()), measure(belief.bel()), logarithm(belief.ln_pl), logarithm(belief.ln_bel)]);
        let notes = self.overruled(&self.item_cells(order), &weighing, &given);
        Ok(Reply { notes, ..Reply::of(table, Layout::Table) })
    }

    pub(super) fn list_opinions(&self) -> Reply {
        let mut opinions: Vec<_> = opinions_in(self.ontology()).collect();
        opinions.sort_by_cached_key(|opinion| origins_of(self.ontology(), opinion));
        let mut table = Table::new(&["opinion", "origin"]);
        for opinion in opinions {
            table.push([self.spelled(opinion).into(), self.origins(opinion).into()]);
        }
        Reply::of(table, Layout::Table)
    }

    pub(super) fn check_opinion(&self, opinion: &Opinion) -> Result<()> {
        let mut seen = FxHashSet::default();
        if let Some(&twice) = opinion.ranking.iter().flatten().find(|&&term| !seen.insert(term)) {
            let twice = self.voice().printer().term(twice);
            return Err(Error::new(format!("{twice} is ranked twice in one opinion")).blaming(twice));
        }
        check_safety(&ranked_vars(opinion), &opinion.when, &[])
    }

    /// Refuses `changes` that close a cycle of unconditional hard opinions.
    pub(super) fn check_new_opinions(&self, changes: &[Change]) -> Result<()> {
        let is_new_and_hard = |change: &Change| matches!(change, Change::Declaration(Direction::Add, Declaration::Opinion(one), _) if one.weight == Value::integer(1));
        if changes.iter().any(is_new_and_hard) { check_hard_opinions(self.ontology()) } else { Ok(()) }
    }

    /// `candidates` come in order of plausibility, which is itself an opinion. Gives a note if the
    /// expert's opinions change it.
    pub(super) fn weigh_preferences(&self, candidates: &mut [Candidate]) -> Result<Option<String>> {
        let count = candidates.len().min(CANDIDATES_WEIGHED);
        let best = &mut candidates[..count];
        let name = |item: Item| best[item as usize].feature.map(|name| name.to_string()).unwrap_or_default();
        let slate = Slate::of(best.iter().map(|candidate| candidate.feature));
        let mut opinions = self.reasoner().weigh(self.scenario(), &slate, name)?.opinions;
        let stated = opinions.clone();
        for before in 0..count as Item {
            // A shade heavier at the top, so that the preferred candidate rises and its rival does not sink.
            let weight = Weight::additive(DISCOVERY_PENALTY * (1.0 - f64::from(before) / 1000.0))?;
            (before + 1..count as Item).try_for_each(|after| opinions.add(before, after, weight))?;
        }
        let order = opinions.plan(Effort::default(), self.budget())?.order;
        let reordered: Vec<Candidate> = order.iter().map(|&item| best[item as usize].clone()).collect();
        best.clone_from_slice(&reordered);
        let (followed, all) = (stated.followed(&order).filter(|&followed| followed).count(), stated.primitives().len());
        Ok((all > 0).then(|| format!("This order follows {followed} of {} on candidates.", counted(all, "opinion"))))
    }

    /// Points out the first task, among the first few, whose steps opinions have reordered.
    pub(super) fn note_reordering(&self, nodes: &[Node]) -> Result<Option<String>> {
        const LOOKED_AT: usize = 20;
        let (reasoner, mut seen) = (self.reasoner(), FxHashSet::default());
        let first_steps = nodes.iter().map(|node| &node.proposal.step).filter(|step| seen.insert(&step.task));
        for step in first_steps.take(if reasoner.has_opinions() { LOOKED_AT } else { 0 }) {
            if reasoner.competing_steps(self.scenario(), &step.task)?.first().is_some_and(|one| one.step != *step) {
                let task = self.voice().printer().task(&step.task);
                return Ok(Some(format!("Opinions chose the first step; `why agenda for {task}.` lists them.")));
            }
        }
        Ok(None)
    }

    pub(super) fn show_agenda(&self, planned: Planned) -> Reply {
        let Planned { items, weighing, agenda, taken, notes } = planned;
        let mut table = Table::new(&["position", "item"]);
        for (position, &item) in (taken + 1..).zip(&agenda.order) {
            table.push([position.into(), items[item as usize].clone()]);
        }
        let mut reply = Reply { notes, ..Reply::of(table, Layout::Table) }.summing_up(&agenda, &weighing.opinions);
        if items.is_empty() {
            reply.notes.pop();
        }
        reply.notes.extend(self.overruled(&items, &weighing, &agenda.order));
        match agenda.penalty > 0.0 {
            true => reply.hinting("`why agenda …` lists every opinion that it follows or overrules."),
            false => reply,
        }
    }

    /// The items in their given order: as listed, or sorted.
    pub(super) fn agenda_items(&self, scenario: Scenario, items: &AgendaItems) -> Result<Vec<Value>> {
        match items {
            AgendaItems::Listed(values) => self.refuse_repeats(values).map(|()| values.clone()),
            AgendaItems::Matching(var, body) => {
                check_safety(&[*var], body, &[])?;
                let mut rows =
                    self.reasoner().evaluator(scenario).ask(body, &Binding::new(), &[*var], Reading::Closed)?;
                rows.sort();
                Ok(rows.iter().map(|row| row[0]).collect())
            }
        }
    }

    pub(super) fn weigh_values(&self, scenario: Scenario, values: &[Value]) -> Result<Weighing> {
        let name = |item: Item| self.voice().printer().value(values[item as usize]);
        self.reasoner().weigh(scenario, &Slate::of(values.iter().copied().map(Some)), name)
    }

    pub(super) fn item_cells(&self, values: &[Value]) -> Vec<Cell> {
        let voice = self.voice();
        values.iter().map(|&value| voice.cell(value)).collect()
    }

    pub(super) fn planned(&self, items: Vec<Cell>, weighing: Weighing) -> Result<Planned> {
        let agenda = weighing.opinions.plan(Effort::default(), self.budget())?;
        Ok(Planned { items, weighing, agenda, taken: 0, notes: Vec::new() })
    }

    fn plan(&self, of: &AgendaOf) -> Result<Planned> {
        match of {
            AgendaOf::Items(items) => {
                let values = self.agenda_items(self.scenario(), items)?;
                self.planned(self.item_cells(&values), self.weigh_values(self.scenario(), &values)?)
            }
            AgendaOf::Steps(task) => self.plan_steps(task),
            AgendaOf::Named(name) => Ok(self.replan_named(*name)?.planned),
        }
    }

    fn plan_steps(&self, task: &Fact) -> Result<Planned> {
        self.check_task(&Atom::from(task), false)?;
        let (steps, voice) = (self.reasoner().competing_steps(self.scenario(), task)?, self.voice());
        let items = steps.iter().map(|one| format!("{}: {}", one.rule.name, voice.printer().step(&one.step)).into());
        let mut planned = self.planned(items.collect(), self.reasoner().weigh_steps(self.scenario(), &steps)?)?;
        planned.notes.extend(steps.is_empty().then(|| format!("No step applies to {}.", voice.printer().task(task))));
        Ok(planned)
    }

    /// A sentence for each of the heaviest opinions that `order` overrules.
    fn overruled(&self, items: &[Cell], weighing: &Weighing, order: &[Item]) -> Vec<String> {
        let primitives = weighing.opinions.primitives();
        let verdicts = weighing.opinions.followed(order).enumerate();
        let mut numbers: Vec<usize> = verdicts.filter(|(_, followed)| !followed).map(|(number, _)| number).collect();
        numbers.sort_by(|&a, &b| primitives[b].weight.penalty().total_cmp(&primitives[a].weight.penalty()));
        let sentence = |&number: &usize| {
            let (primitive, statement) = (primitives[number], weighing.statement(number));
            let (before, after) = (&items[primitive.before as usize], &items[primitive.after as usize]);
            format!("Overruled: {before} before {after}, weight {} ({}).", statement.weight, self.origins(statement))
        };
        let more = numbers.len().saturating_sub(OVERRULED_SHOWN);
        let rest = (more > 0).then(|| format!("Overruled: {more} more, none of greater weight."));
        numbers.iter().take(OVERRULED_SHOWN).map(sentence).chain(rest).collect()
    }

    fn refuse_repeats(&self, values: &[Value]) -> Result<()> {
        let mut seen = FxHashSet::default();
        let Some(&twice) = values.iter().find(|&&value| !seen.insert(value)) else { return Ok(()) };
        Err(Error::new(format!("{} is listed twice", self.voice().printer().value(twice))).blaming(twice))
    }

    fn spelled(&self, opinion: &Arc<Opinion>) -> String {
        self.voice().printer().declaration(&Declaration::Opinion(opinion.clone()))
    }

    /// Cut short, as a long ranking would otherwise be repeated in full for each of its many pairs.
    fn brief(&self, opinion: &Arc<Opinion>) -> String {
        let text = self.spelled(opinion);
        text.char_indices().nth(200).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
    }

    fn origins(&self, opinion: &Arc<Opinion>) -> String {
        origins_of(self.ontology(), opinion).iter().map(Origin::to_string).collect::<Vec<_>>().join(", ")
    }
}

/// To three decimals, or three digits if it is small.
pub(super) fn rounded(number: f64) -> String {
    if number != 0.0 && number.abs() < 0.001 {
        return format!("{number:.2e}");
    }
    ((number * 1000.0).round() / 1000.0 + 0.0).to_string()
}

/// Without the last digits, which are only the rounding of logarithms.
pub(super) fn measure(number: f64) -> Cell {
    Cell::Float(format!("{number:.11e}").parse().unwrap_or(number))
}
