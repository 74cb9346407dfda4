//! The steps in which the rule lists vote, as [`Vote`] lays down.

use super::Dialect;
use super::condition::{Condition, chain};
use super::select::{Case, Column, Select};
use super::translation::Translator;
use crate::model::{Ensemble, Result, Vote};

/// An ensemble, with its tests translated.
pub struct Poll<'e> {
    ensemble: &'e Ensemble,
    /// For each list, the condition of each rule.
    rules: Vec<Vec<Condition>>,
    strange: Condition,
}

impl<'e> Poll<'e> {
    pub fn new(ensemble: &'e Ensemble, translator: &mut Translator) -> Result<Poll<'e>> {
        let vote = &ensemble.vote;
        let mut translated: Vec<Option<Condition>> = vec![None; vote.tests.len()];
        let mut conditions = |tests: &[u32], reader: &str| -> Result<Vec<Condition>> {
            let condition = |&test: &u32| match &mut translated[test as usize] {
                Some(condition) => Ok(condition.clone()),
                slot => {
                    let body = &vote.tests[test as usize];
                    let about = format!("{reader} (`{}`) cannot be compiled", translator.printer.body(body));
                    Ok(slot.insert(translator.condition(body).map_err(|error| error.about(about))?).clone())
                }
            };
            tests.iter().map(condition).collect()
        };
        let mut rules = vec![Vec::new(); vote.lists.len()];
        for (nth, list) in vote.lists.iter().enumerate() {
            for (at, rule) in list.rules.iter().enumerate() {
                rules[nth].push(Condition::all(conditions(&rule.tests, &ensemble.voter_name(nth, at))?));
            }
        }
        let strange = Condition::any(conditions(&vote.strange, "the test for new values")?);
        Ok(Poll { ensemble, rules, strange })
    }

    /// Leaves `votes_N` for each value, `winner`, and what [`Poll::confidence`] reads.
    pub fn add_steps(&self, select: &mut Select, dialect: Dialect) -> Result<()> {
        let vote = &self.ensemble.vote;
        let ballots = (0..vote.lists.len()).map(|list| self.ballot(list));
        select.step(
            "ballots",
            "In each list, the first rule that certainly holds. List 0 leads.",
            ballots.collect(),
        )?;

        let mut tallies = Vec::from_iter((0..vote.values.len()).map(|value| self.votes(value)));
        let hanging =
            vote.lists.iter().enumerate().map(|(nth, list)| self.hangs(nth, &list.weight.to_string()).otherwise(0));
        let remark = "A list hangs if an earlier rule, with another value, might hold but for a blank.";
        tallies
            .push(Column::new("leader_hangs", self.hangs(0, "TRUE").otherwise("FALSE")).remarking(remark.to_owned()));
        tallies.push(Column::new("hanging", sum(hanging.collect())));
        let strange = Column::new("strange", format!("COALESCE({}, FALSE)", self.strange));
        tallies.push(strange.remarking("A cell has a value that no example had.".to_owned()));
        select.step("tallies", "The weight for each value, and that of the lists that hang.", tallies)?;

        let all = Vec::from_iter(0..vote.values.len());
        let winner = Column::new("winner", heaviest(&all, dialect, |value| value.to_string()));
        select.step("winners", "The heaviest value wins; in a tie, the first.", vec![winner])?;

        let rest = all.iter().map(|value| format!("CASE winner WHEN {value} THEN 0 ELSE votes_{value} END"));
        let margin = format!("{} - {}", most_votes(&all, dialect), dialect.greatest(&Vec::from_iter(rest)));
        select.step("margins", "Its lead over the next.", vec![Column::new("margin", margin)])
    }

    /// Ends `case`, whose branches come first, with the confidence of the vote.
    pub fn confidence(&self, mut case: Case) -> String {
        let Vote { sure, lists, .. } = &self.ensemble.vote;
        case.when("leader_hangs OR margin < 2 * hanging", "'unknown'");
        case.when(format!("margin - 2 * hanging >= {sure} AND NOT strange"), "'sure'");
        if lists[0].rules.len() == 1 {
            return case.otherwise("'guess'");
        }
        case.when("margin = 0", "'guess'");
        case.otherwise("'plausible'")
    }

    fn ballot(&self, list: usize) -> Column {
        let (vote, last, mut case) = (&self.ensemble.vote, self.rules[list].len(), Case::default());
        let value = |at: usize| vote.values[vote.lists[list].rules[at].value as usize].to_string();
        for (at, condition) in self.rules[list][..last - 1].iter().enumerate() {
            case.when(condition, at + 1);
            case.remark(&format!("{}: {:?}", self.ensemble.voter_name(list, at), value(at)));
        }
        let remark = format!("Weight {}; where no rule holds, {:?}.", vote.lists[list].weight, value(last - 1));
        Column::new(format!("list_{list}"), case.otherwise(last)).remarking(remark)
    }

    fn votes(&self, value: usize) -> Column {
        let vote = &self.ensemble.vote;
        let weights = vote.lists.iter().enumerate().map(|(nth, list)| {
            let mut case = Case::of(format!("list_{nth}"));
            let voters = list.rules.iter().zip(1..).filter(|(rule, _)| rule.value as usize == value && rule.weight > 0);
            voters.for_each(|(rule, number)| case.when(number, rule.weight));
            case.otherwise(0)
        });
        Column::new(format!("votes_{value}"), sum(weights.collect()))
            .remarking(format!("For {:?}.", vote.values[value].to_string()))
    }

    /// Gives `result` if the list hangs.
    fn hangs(&self, list: usize, result: &str) -> Case {
        let (voters, mut case) = (&self.ensemble.vote.lists[list].rules, Case::default());
        for (at, condition) in self.rules[list].iter().enumerate() {
            let later = (at + 1..voters.len()).filter(|&later| voters[later].value != voters[at].value);
            let later = Vec::from_iter(later.map(|later| (later + 1).to_string())).join(", ");
            if !later.is_empty() {
                case.when(format!("list_{list} IN ({later}) AND ({condition}) IS NULL"), result);
            }
        }
        case
    }
}

/// The `result` for the first of `values` that has the most votes. There is at least one.
pub fn heaviest(values: &[usize], dialect: Dialect, result: impl Fn(usize) -> String) -> String {
    let mut case = Case::of(most_votes(values, dialect));
    let Some((&last, others)) = values.split_last() else { return "NULL".to_owned() };
    others.iter().for_each(|&value| case.when(format!("votes_{value}"), result(value)));
    case.otherwise(result(last))
}

pub fn most_votes(values: &[usize], dialect: Dialect) -> String {
    dialect.greatest(&Vec::from_iter(values.iter().map(|value| format!("votes_{value}"))))
}

fn sum(mut terms: Vec<String>) -> String {
    terms.retain(|term| term != "0");
    if terms.is_empty() { "0".to_owned() } else { chain(&terms, "\n  + ") }
}
