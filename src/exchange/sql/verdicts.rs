//! The expert's verdicts on particular objects, which override every rule.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::condition::chain;
use super::query::{Compilation, OutcomeLiterals};
use super::select::{self, Select, SelectColumn};
use super::translation::Translator;

use crate::model::{Case, Error, Predicate, Result, Value, error, message};

/// The verdict number of an object whose facts have changed since it was judged.
const STALE: usize = 0;
/// The verdict number of an object that nobody has judged.
const UNJUDGED: isize = -1;

/// The combined effect of the verdicts on one object that are not stale.
#[derive(Clone, PartialEq)]
enum VerdictSummary {
    Judged(Value),
    Rejected { values: BTreeSet<Value>, is_doubted: bool },
}

/// The cells that some rules read, by their names in the query, with the values that they have in Prentice.
type Cells = BTreeMap<String, Option<String>>;

#[derive(Default)]
pub struct Verdicts {
    /// Each judged object, with the number of its summary in `standings` and the cell values that the verdict rests on.
    objects: Vec<(String, usize, Cells)>,
    /// Numbered from 1.
    standings: Vec<VerdictSummary>,
}

impl Verdicts {
    pub fn new(job: &Compilation, translator: &mut Translator) -> Result<Verdicts> {
        let Compilation { reasoner, scenario, outcome, .. } = *job;
        let cases = reasoner.verdicts(scenario, reasoner.knowledge.outcome(outcome), None);
        let mut judged = Vec::from_iter(cases.iter().map(|case| case.step.task.values[0]));
        judged.dedup();
        let mut standings = BTreeMap::new();
        for (plan, positions) in reasoner.plans_for(scenario, outcome, &judged, None)? {
            let mut all = reasoner.standings(scenario, &plan, None)?;
            standings.extend(positions.into_iter().filter_map(|position| all.remove_entry(&judged[position])));
        }

        let (mut verdicts, table) = (Verdicts::default(), translator.table.concept);
        for (object, standing) in standings {
            // Another table may have a row with the same key.
            let concepts = translator.evaluator.concepts_of(object)?;
            if !concepts.is_empty() && !concepts.contains(&table) {
                continue;
            }
            let fresh = &standing.fresh;
            let number = match standing.judged {
                _ if fresh.is_empty() => STALE,
                Some((value, _)) => verdicts.number(VerdictSummary::Judged(value)),
                None => verdicts.number(VerdictSummary::Rejected {
                    values: standing.rejected.iter().copied().collect(),
                    is_doubted: standing.has_stale,
                }),
            };
            let about = |error: Error| error.about(message!(sql_in_verdict, object));
            let cells = cells_read(object, fresh, job, translator).map_err(about)?;
            verdicts.objects.push((job.dialect.string(&object.to_string())?, number, cells));
        }
        Ok(verdicts)
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.standings.iter().flat_map(|standing| match standing {
            VerdictSummary::Judged(value) => vec![*value],
            VerdictSummary::Rejected { values, .. } => values.iter().copied().collect(),
        })
    }

    /// Adds the steps that compute the column `verdict`: the number of the object's summary. The verdicts are joined as
    /// rows, because Spark cannot compile a `CASE` with a branch for each.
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

        let mut verdict = select::CaseExpression::default();
        verdict.when("judged_object IS NULL", UNJUDGED);
        for (reading, cells) in readings.iter().enumerate() {
            let same = cells.iter().map(|cell| match filled.contains(cell) {
                true => format!("({cell} = was_{cell} OR {cell} IS NULL AND was_{cell} IS NULL)"),
                false => format!("{cell} IS NULL"),
            });
            let tests = Vec::from_iter([format!("reading = {reading}")].into_iter().chain(same));
            verdict.when(chain(&tests, " AND "), "standing");
        }
        let verdict = SelectColumn::new("verdict", verdict.otherwise(STALE));
        select.step("verdicts", "A verdict lapses, to 0, once one of its cells has changed.", vec![verdict])
    }

    /// A test for whether the expert has rejected a rule's value; `None` if nobody has. `sql` is that value in SQL.
    /// `constant` is the value itself, unless it depends on the row.
    pub fn rejects(&self, constant: Option<Value>, sql: &str, values: &OutcomeLiterals) -> Option<String> {
        let tests = self.standings.iter().zip(1..).filter_map(|(standing, number)| match (standing, constant) {
            (VerdictSummary::Judged(_), _) => None,
            (VerdictSummary::Rejected { values, .. }, Some(value)) => {
                values.contains(&value).then(|| format!("verdict = {number}"))
            }
            (VerdictSummary::Rejected { values: rejected, .. }, None) => {
                let listed = Vec::from_iter(rejected.iter().map(|value| values[value].as_str())).join(", ");
                Some(format!("verdict = {number} AND COALESCE({sql} IN ({listed}), FALSE)"))
            }
        });
        Some(Vec::from_iter(tests))
            .filter(|tests| !tests.is_empty())
            .map(|tests| format!("({})", chain(&tests, " OR ")))
    }

    /// The final value and confidence: those of the rules (`leaning` and `certainty`), unless a `verdict` overrides
    /// them.
    pub fn above_rules(&self, values: &OutcomeLiterals) -> [String; 2] {
        let (mut value, mut confidence) = (select::CaseExpression::default(), select::CaseExpression::default());
        let mut doubted = vec![STALE.to_string()];
        for (standing, number) in self.standings.iter().zip(1..) {
            match standing {
                VerdictSummary::Judged(judged) => {
                    value.when(format!("verdict = {number}"), &values[judged]);
                    confidence.when(format!("verdict = {number}"), "'judged'");
                }
                VerdictSummary::Rejected { is_doubted, .. } => doubted.extend(is_doubted.then(|| number.to_string())),
            }
        }
        value.when("certainty = 'unknown'", "NULL");
        if !self.objects.is_empty() {
            confidence.when(format!("verdict IN ({}) AND certainty = 'sure'", doubted.join(", ")), "'plausible'");
        }
        [value.otherwise("leaning"), confidence.otherwise("certainty")]
    }

    fn number(&mut self, standing: VerdictSummary) -> usize {
        position(&mut self.standings, standing) + 1
    }
}

/// The position of `item`, which is appended if it is new.
fn position<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|other| *other == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

fn cells_read(object: Value, cases: &[Arc<Case>], job: &Compilation, translator: &mut Translator) -> Result<Cells> {
    let (knowledge, mut read) = (&job.reasoner.knowledge, BTreeSet::<Predicate>::new());
    let rules = cases.iter().flat_map(|case| &case.observations).filter_map(|seen| knowledge.rule(seen.rule));
    let rules = rules.filter(|rule| knowledge.teachings.list_with(rule.name).is_none());
    for literal in rules.flat_map(|rule| rule.conditions()).flat_map(|condition| &condition.relations) {
        literal.visit_atoms(&mut |atom| read.extend(knowledge.database.dependencies(atom.predicate())));
    }
    for ground in cases.iter().flat_map(|case| &case.grounds) {
        read.extend(knowledge.database.dependencies(ground.pattern.predicate()));
    }
    let mut cells = Cells::new();
    for predicate in read.into_iter().filter(|predicate| predicate.arity == 2 && predicate.name != job.outcome) {
        let Some((_, kind)) = translator.table.column(predicate) else { continue };
        let stated = job.reasoner.stated_value(job.scenario, predicate.name, object);
        if let Some(value) = stated.filter(|value| value.kind() != kind) {
            return Err(error!(sql_verdict_kind_differs, feature = predicate.name, value, kind));
        }
        let cell = translator.table.cell(predicate)?;
        if let Some(time) = translator.table.time(&cell) {
            cells.insert(time, stated.and_then(Value::as_instant).map(|instant| job.dialect.time(instant)));
        }
        cells.insert(cell, stated.map(|value| job.dialect.constant(value)).transpose()?);
    }
    Ok(cells)
}
