//! The expert's verdicts on particular objects, which stand above all else.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::chain;
use super::query::{Compilation, Values};
use super::select::{self, Column};
use super::translation::Translator;
use super::vote::{heaviest, most_votes};
use crate::model::{Case, Error, ErrorKind, Predicate, Result, Value, Verdict, Vote};

/// Each is a branch of one `CASE`.
const MOST_OBJECTS: usize = 2000;
/// The number of a verdict whose facts have changed.
const STALE: usize = 0;

/// What the fresh verdicts on one object come to.
#[derive(Clone, PartialEq)]
enum Standing {
    Accepted(Value),
    Rejected { values: BTreeSet<Value>, is_doubted: bool },
}

#[derive(Default)]
pub struct Verdicts {
    /// Each judged object, with what gives the number of its standing.
    objects: Vec<(String, String)>,
    /// Numbered from 1.
    standings: Vec<Standing>,
}

impl Verdicts {
    pub fn new(job: &Compilation, translator: &mut Translator) -> Result<Verdicts> {
        let (cases, mut verdicts) = (job.reasoner.verdicts(job.scenario, job.outcome, None), Verdicts::default());
        let mut by_object: BTreeMap<Value, Vec<&Case>> = BTreeMap::new();
        cases.iter().for_each(|case| by_object.entry(case.step.task.values[0]).or_default().push(case));
        if by_object.len() > MOST_OBJECTS {
            let message = format!("there are verdicts on more than the limit of {MOST_OBJECTS} objects");
            return Err(Error::of_kind(ErrorKind::Limit, message));
        }
        for (object, cases) in by_object {
            let mut fresh = Vec::new();
            for &case in &cases {
                fresh.extend((!job.reasoner.is_stale(case, job.scenario)?).then_some(case));
            }
            let value = |case: &&Case| case.step.then[0].values[1];
            let accepted = fresh.iter().filter(|case| case.verdict == Verdict::Accepted);
            let mut number = select::Case::default();
            if !fresh.is_empty() {
                let standing = match accepted.max_by_key(|case| case.stamp.seconds) {
                    Some(case) => Standing::Accepted(value(case)),
                    None => Standing::Rejected {
                        values: fresh.iter().map(value).collect(),
                        is_doubted: fresh.len() < cases.len(),
                    },
                };
                let about = |error: Error| error.about(format!("the verdict on `{object}` cannot be compiled"));
                number.when(unchanged(object, &fresh, job, translator).map_err(about)?, verdicts.number(standing));
            }
            verdicts.objects.push((job.dialect.string(&object.to_string())?, number.otherwise(STALE)));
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

    /// The column `verdict`: the number of the object's standing, or NULL.
    pub fn column(&self) -> Option<Column> {
        let mut case = select::Case::of("object");
        self.objects.iter().for_each(|(object, number)| case.when(object, number));
        (!case.is_empty()).then(|| Column::new("verdict", case.otherwise("NULL")))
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
        self.standings.iter().position(|other| *other == standing).map(|at| at + 1).unwrap_or_else(|| {
            self.standings.push(standing);
            self.standings.len()
        })
    }
}

/// That the row still has the cells which the rules of its cases read.
fn unchanged(object: Value, cases: &[&Case], job: &Compilation, translator: &mut Translator) -> Result<String> {
    let (knowledge, mut read) = (&job.reasoner.knowledge, BTreeSet::<Predicate>::new());
    let rules = cases.iter().flat_map(|case| &case.observations).filter_map(|seen| knowledge.rule(seen.rule));
    for literal in rules.flat_map(|rule| rule.conditions()).flat_map(|condition| &condition.relations) {
        literal.visit_atoms(&mut |atom| read.extend(knowledge.database.dependencies(atom.predicate())));
    }
    let mut tests = Vec::new();
    for predicate in read.into_iter().filter(|predicate| predicate.arity == 2 && predicate.name != job.outcome) {
        let Some((_, kind)) = translator.table.column(predicate) else { continue };
        let stated = job.reasoner.past_decision(job.scenario, predicate.name, object);
        let cell = translator.table.cell(predicate)?;
        tests.push(match stated {
            Some(value) if value.kind() == kind => format!("{cell} = {}", job.dialect.constant(value)?),
            Some(_) => "FALSE".to_owned(),
            None => format!("{cell} IS NULL"),
        });
    }
    Ok(if tests.is_empty() { "TRUE".to_owned() } else { chain(&tests, " AND ") })
}
