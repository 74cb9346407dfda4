//! The rules of an ensemble in short: each with its own tests only.

use super::columns::column_phrases;
use crate::kb::transaction::Transaction;
use crate::model::{Condition, Ensemble, InducedRule, Literal, Rule, Voter};
use crate::reduce::{Authority, Bound, Decider, Ground, condition_body, conjoin};

impl Transaction {
    /// For a learned rule: the rule before it, its own tests, and what the expert added.
    pub fn induced_text(&self, rule: &Rule) -> Option<String> {
        let (ensemble, at) = self.knowledge().teachings.ensembles().find_map(|ensemble| {
            Some((ensemble, ensemble.rules.iter().position(|induced| induced.name == rule.name)?))
        })?;
        let previous = at.checked_sub(1).map(|previous| ensemble.rules[previous].name);
        let own = ensemble.vote.lists[0].rules.get(at).map(|voter| self.tests_text(ensemble, voter));
        let text = match (own, previous) {
            (None, _) => self.kept_text(ensemble, &rule.main.relations[..ensemble.rules[at].found as usize]),
            (Some(None), None) => "always".to_owned(),
            (Some(None), Some(previous)) => format!("after {previous}: otherwise"),
            (Some(Some(tests)), None) => tests,
            (Some(Some(tests)), Some(previous)) => format!("after {previous}: {tests}"),
        };
        Some(text + &self.refinements_text(ensemble.rules[at], rule))
    }

    /// What the expert added to a learned rule, to follow its tests.
    pub(super) fn refinements_text(&self, induced: InducedRule, rule: &Rule) -> String {
        let short = |condition: &Condition| {
            let phrases = column_phrases(&self.voice().printer(), &condition_body(condition, Bound::Lower)?);
            phrases.map(|phrases| phrases.join(", ")).or_else(|| self.condition_text(condition))
        };
        let gained = induced.gained(rule).and_then(|gained| short(&gained)).map(|text| format!("; only if {text}"));
        let excepts = rule.except_when.iter().filter_map(short).map(|text| format!("; except when {text}"));
        gained.into_iter().chain(excepts).collect()
    }

    /// A rule that has outlived its list stands alone, so it shows what the rules before it left over. Like the
    /// others, it does not repeat that written rules decide first.
    fn kept_text(&self, ensemble: &Ensemble, found: &[Literal]) -> String {
        let voice = self.voice();
        let phrases = |body: &[Literal]| {
            column_phrases(&voice.printer(), body).unwrap_or_else(|| voice.printer().conditions(body))
        };
        let rulings = self.reasoner().rulings(self.scenario(), ensemble.outcome).into_iter();
        let written = rulings.filter(|ruling| ruling.authority.is_written());
        let implied = Vec::from_iter(written.flat_map(|ruling| phrases(&[Literal::Not(ruling.body)])));
        let mut tests = phrases(found);
        tests.retain(|test| !implied.contains(test));
        format!("kept: {}", if tests.is_empty() { "always".to_owned() } else { tests.join(", ") })
    }

    /// `None` for a list's last rule.
    pub(super) fn tests_text(&self, ensemble: &Ensemble, voter: &Voter) -> Option<String> {
        let tests = voter.tests.iter().map(|&test| &ensemble.vote.tests[test as usize]);
        let (on_columns, others): (Vec<_>, Vec<_>) = tests.partition(|test| self.column_test(test).is_some());
        let mut parts: Vec<String> = on_columns.into_iter().filter_map(|test| self.column_test(test)).collect();
        parts.extend(self.voice().printer().conditions(&conjoin(self.ontology(), others)));
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    pub(super) fn test_text(&self, test: &[Literal]) -> String {
        self.column_test(test).unwrap_or_else(|| self.voice().printer().body(test))
    }

    fn column_test(&self, test: &[Literal]) -> Option<String> {
        Some(column_phrases(&self.voice().printer(), test)?.join(", "))
    }

    /// What stands in the `rule` column of `decide`.
    pub(in crate::kb) fn ground_name(&self, decider: &Decider, ground: &Ground) -> Option<String> {
        match *ground {
            Ground::Ruling(ruling) => Some(authority_name(decider.rulings[ruling].authority)),
            Ground::Voter { list, rule } => Some(decider.ensemble.voter_name(list, rule)),
            Ground::Verdict(_) | Ground::None => decider.rule_of(ground).map(|rule| rule.to_string()),
        }
    }
}

pub(super) fn authority_name(authority: Authority) -> String {
    match authority {
        Authority::Clause(origin) => match origin.source.file_name() {
            Some(file) => format!("clause {file}:{}", origin.line),
            None => "clause".to_owned(),
        },
        Authority::Refinement(rule) => format!("exception to {rule}"),
        Authority::Written(rule) | Authority::Taught(rule) | Authority::Reservation(rule) => rule.to_string(),
    }
}
