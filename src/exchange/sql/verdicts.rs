//! The expert's verdicts on particular objects, which stand above all else.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::chain;
use super::query::{Compilation, Values};
use super::select::{self, Column, Select};
use super::translation::Translator;
use super::vote::{heaviest, most_votes};
use crate::model::{Case, Error, Predicate, Result, Value, Verdict, Vote};

/// The number of a verdict whose facts have changed.
const STALE: usize = 0;

/// What the fresh verdicts on one object come to.
#[derive(Clone, PartialEq)]
enum Standing {
    Accepted(Value),
    Rejected { values: BTreeSet<Value>, is_doubted: bool },
}

/// The cells that some rules read, by their names in the query, with the values that they have in Prentice.
type Cells = BTreeMap<String, Option<String>>;

#[derive(Default)]
pub struct Verdicts {
    /// Each judged object, with the number of its standing and the cells that this rests on.
    objects: Vec<(String, usize, Cells)>,
    /// Numbered from 1.
    standings: Vec<Standing>,
}

impl Verdicts {
    pub fn new(job: &Compilation, translator: &mut Translator) -> Result<Verdicts> {
        let (cases, mut verdicts) = (job.reasoner.verdicts(job.scenario, job.outcome, None), Verdicts::default());
        let mut by_object: BTreeMap<Value, Vec<&Case>> = BTreeMap::new();
        cases.iter().for_each(|case| by_object.entry(case.step.task.values[0]).or_default().push(case));
        for (object, cases) in by_object {
            let mut fresh = Vec::new();
            for &case in &cases {
                fresh.extend((!job.reasoner.is_stale(case, job.scenario)?).then_some(case));
            }
            let value = |case: &&Case| case.step.then[0].values[1];
            let accepted = fresh.iter().filter(|case| case.verdict == Verdict::Accepted);
            let standing = match accepted.max_by_key(|case| case.stamp.seconds) {
                Some(case) => Standing::Accepted(value(case)),
                None => Standing::Rejected {
                    values: fresh.iter().map(value).collect(),
                    is_doubted: fresh.len() < cases.len(),
                },
            };
            let number = if fresh.is_empty() { STALE } else { verdicts.number(standing) };
            let about = |error: Error| error.about(format!("the verdict on `{object}` cannot be compiled"));
            let cells = cells_read(object, &fresh, job, translator).map_err(about)?;
            verdicts.objects.push((job.dialect.string(&object.to_string())?, number, cells));
        }
        Ok(verdicts)
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.standings.iter().flat_map(|standing| match standing {
            Standing::Accepted(value) => vec![*value],
            Standing::Rejected { values, .. } => values.iter().copied().collect(),
        })
    }

    /// Leaves `verdict`: the number of the object's standing, or NULL. The verdicts are rows to join,
    /// as Spark cannot compile a `CASE` with a branch for each.
    pub fn add_steps(&self, select: &mut Select) -> Result<()> {
        if self.objects.is_empty() {
            return Ok(());
        }
        let all = self.objects.iter().flat_map(|(.., cells)| cells);
        // A column of nothing but NULL would have no type.
        let filled = BTreeSet::from_iter(all.filter(|(_, value)| value.is_some()).map(|(cell, _)| cell));
        let (mut readings, mut rows) = (Vec::new(), Vec::new());
        for (object, number, cells) in &self.objects {
            let reading = position(&mut readings, Vec::from_iter(cells.keys()));
            let values = filled.iter().map(|&cell| cells.get(cell).cloned().flatten().unwrap_or("NULL".to_owned()));
            rows.push([object.clone(), number.to_string(), reading.to_string()].into_iter().chain(values).collect());
        }
        let names = ["judged_object", "standing", "reading"].map(String::from).into_iter();
        let names = Vec::from_iter(names.chain(filled.iter().map(|cell| format!("was_{cell}"))));
        let purpose = "The expert's verdicts: what each comes to, which cells it rests on, and their values.";
        select.join("judged", purpose, &names, &rows, "judged_object = object");

        let mut verdict = select::Case::default();
        verdict.when("judged_object IS NULL", "NULL");
        for (reading, cells) in readings.iter().enumerate() {
            let same = cells.iter().map(|cell| match filled.contains(cell) {
                true => format!("({cell} = was_{cell} OR {cell} IS NULL AND was_{cell} IS NULL)"),
                false => format!("{cell} IS NULL"),
            });
            let tests = Vec::from_iter([format!("reading = {reading}")].into_iter().chain(same));
            verdict.when(chain(&tests, " AND "), "standing");
        }
        let verdict = Column::new("verdict", verdict.otherwise(STALE));
        select.step("verdicts", "A verdict lapses, to 0, once one of its cells has changed.", vec![verdict])
    }

    /// The value and the confidence, from `proposal`, `certainty` and `verdict`.
    pub fn heeded(&self, vote: &Vote, values: &Values, job: &Compilation) -> [String; 2] {
        let (mut value, mut confidence) = (select::Case::default(), select::Case::default());
        let mut doubted = vec![STALE.to_string()];
        for (standing, number) in self.standings.iter().zip(1..) {
            let (rejected, is_doubted) = match standing {
                Standing::Accepted(accepted) => {
                    value.when(format!("verdict = {number}"), &values[accepted]);
                    confidence.when(format!("verdict = {number}"), "'judged'");
                    continue;
                }
                Standing::Rejected { values, is_doubted } => (values, *is_doubted),
            };
            doubted.extend(is_doubted.then(|| number.to_string()));
            let listed = Vec::from_iter(rejected.iter().map(|rejected| values[rejected].as_str())).join(", ");
            let applies = format!("verdict = {number} AND proposal IN ({listed})");
            let left = Vec::from_iter((0..vote.values.len()).filter(|&at| !rejected.contains(&vote.values[at])));
            if !left.is_empty() {
                value.when(&applies, heaviest(&left, job.dialect, |at| values[&vote.values[at]].clone()));
            }
            if left.len() > 1 {
                confidence.when(format!("{applies} AND {} > 0", most_votes(&left, job.dialect)), "'plausible'");
            }
            confidence.when(applies, if left.len() == 1 { "'judged'" } else { "'guess'" });
        }
        if !self.objects.is_empty() {
            confidence.when(format!("verdict IN ({}) AND certainty = 'sure'", doubted.join(", ")), "'plausible'");
        }
        [value.otherwise("proposal"), confidence.otherwise("certainty")]
    }

    fn number(&mut self, standing: Standing) -> usize {
        position(&mut self.standings, standing) + 1
    }
}

/// Adds the item if it is new.
fn position<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|other| *other == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

fn cells_read(object: Value, cases: &[&Case], job: &Compilation, translator: &mut Translator) -> Result<Cells> {
    let (knowledge, mut read) = (&job.reasoner.knowledge, BTreeSet::<Predicate>::new());
    let rules = cases.iter().flat_map(|case| &case.observations).filter_map(|seen| knowledge.rule(seen.rule));
    for literal in rules.flat_map(|rule| rule.conditions()).flat_map(|condition| &condition.relations) {
        literal.visit_atoms(&mut |atom| read.extend(knowledge.database.dependencies(atom.predicate())));
    }
    for fact in cases.iter().flat_map(|case| &case.grounds) {
        read.extend(knowledge.database.dependencies(fact.predicate()));
    }
    let mut cells = Cells::new();
    for predicate in read.into_iter().filter(|predicate| predicate.arity == 2 && predicate.name != job.outcome) {
        let Some((_, kind)) = translator.table.column(predicate) else { continue };
        let stated = job.reasoner.past_decision(job.scenario, predicate.name, object);
        if let Some(value) = stated.filter(|value| value.kind() != kind) {
            return Err(Error::new(format!("its `{}` is `{value}`, which is no {kind}", predicate.name)));
        }
        cells.insert(translator.table.cell(predicate)?, stated.map(|value| job.dialect.constant(value)).transpose()?);
    }
    Ok(cells)
}
