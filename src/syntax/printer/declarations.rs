//! Printing declarations.

use super::{Printer, commas, word_for};
use crate::model::{
    Atom, Claim, Declaration, Expectation, Opinion, Predicate, Range, Rule, Scenario, TableLayout, TaskWording, Term,
    Value,
};
use crate::syntax::grammar::{KINDS, QUALITIES, is_built_in};
use crate::syntax::quoting::{quote, quote_iri};

impl Printer<'_> {
    /// A whole statement, with its full stop. A statement about a concept or feature also declares it.
    pub fn declaration(&self, declaration: &Declaration) -> String {
        let name = |value: &Value| self.value(*value);
        let about = |feature: &Value, rest: String| format!("feature {}{rest}", name(feature));
        let statement = match declaration {
            Declaration::Prefix { prefix, iri } => format!("prefix {}: {}", self.name(prefix), quote_iri(iri)),
            Declaration::Scenario(scenario) => format!("scenario {} declared", self.label(scenario.0)),
            Declaration::Relation(predicate) => format!("relation {}", self.predicate(*predicate)),
            Declaration::Concept(concept) => format!("concept {}", name(concept)),
            Declaration::OpenConcept(concept) => format!("concept {}, open", name(concept)),
            Declaration::Subconcept { concept, parent } => format!("concept {} < {}", name(concept), name(parent)),
            Declaration::Feature(feature) => about(feature, String::new()),
            Declaration::Subfeature { feature, parent } => about(feature, format!(" < {}", name(parent))),
            Declaration::Domain { feature, concept } => about(feature, format!(": {} -> _", name(concept))),
            Declaration::Range { feature, range } => about(feature, format!(": _ -> {}", self.range(*range))),
            Declaration::ImpliedDomain { feature, concept } => {
                about(feature, format!(" implies {} -> _", name(concept)))
            }
            Declaration::ImpliedRange { feature, concept } => {
                about(feature, format!(" implies _ -> {}", name(concept)))
            }
            Declaration::Quality { feature, quality } => about(feature, format!(", {}", word_for(QUALITIES, *quality))),
            Declaration::Inverse { feature, of } => about(feature, format!(", inverse {}", name(of))),
            Declaration::Clause(clause) => self.clause(clause),
            Declaration::Task(wording) => format!("task {}", self.wording(wording)),
            Declaration::Solution(wording) => format!("solution {}", self.wording(wording)),
            Declaration::Rule(rule) => self.written_rule(rule),
            Declaration::Opinion(opinion) => self.opinion(opinion),
            Declaration::Table(layout) => self.table(layout),
            Declaration::Key { relation, columns } => format!(
                "relation {} key {}",
                self.predicate(*relation),
                commas(columns, |column| (column + 1).to_string())
            ),
            Declaration::Parameter(dated) => {
                let from = dated.from.map(|date| format!(" from {date}")).unwrap_or_default();
                format!("parameter {} = {}{from}", self.quoting(is_built_in).label(dated.name), name(&dated.value))
            }
            Declaration::Expectation(test) => self.expectation(test),
        };
        match declaration.scenario().filter(|&scenario| scenario != Scenario::SHARED) {
            Some(scenario) => format!("{statement} in scenario {}.", self.label(scenario.0)),
            None => statement + ".",
        }
    }

    /// Prints a range. A concept whose name is also a kind, such as `number`, gets quotes.
    pub fn range(&self, range: Range) -> String {
        match range {
            Range::Kind(kind) => kind.to_string(),
            Range::Concept(concept) => self.quoting(|name| KINDS.iter().any(|kind| kind.0 == name)).value(concept),
        }
    }

    fn predicate(&self, predicate: Predicate) -> String {
        format!("{}/{}", self.value(predicate.name), predicate.arity)
    }

    fn wording(&self, wording: &TaskWording) -> String {
        let task = Atom::new(wording.name, wording.parameters.iter().copied().map(Term::Var));
        format!("{} {}", self.task_pattern(&task), self.template(&wording.template))
    }

    fn written_rule(&self, rule: &Rule) -> String {
        let mut parts = vec!["rule".to_owned()];
        parts.extend((rule.name != Value::UNKNOWN).then(|| format!("{}:", self.label(rule.name))));
        parts.push(self.pattern(&rule.step));
        parts.extend(rule.question.as_ref().map(|words| format!("question {}", self.template(words))));
        parts.extend(rule.answer.as_ref().map(|words| format!("answer {}", self.template(words))));
        parts.extend((!rule.tags.is_empty()).then(|| format!("tagged {}", commas(&rule.tags, |&tag| self.label(tag)))));
        parts.extend((!rule.main.relations.is_empty()).then(|| format!("when {}", self.body(&rule.main.relations))));
        parts.join(" ")
    }

    fn opinion(&self, opinion: &Opinion) -> String {
        let group = |group: &Vec<Term>| match group[..] {
            [only] => self.term(only),
            _ => format!("{{{}}}", self.terms(group)),
        };
        let ranking = opinion.ranking.iter().map(group).collect::<Vec<_>>().join(" before ");
        let mut parts = vec![format!("prefer {ranking} weight {}", opinion.weight)];
        parts.extend(opinion.adjacent.then(|| "adjacent".to_owned()));
        parts.extend((!opinion.when.is_empty()).then(|| format!("when {}", self.body(&opinion.when))));
        parts.join(" ")
    }

    fn expectation(&self, test: &Expectation) -> String {
        let claim = match &test.claim {
            Claim::Conditions(body) => self.body(body),
            Claim::Step { step, is_proposed } => {
                format!("{}{}", if *is_proposed { "" } else { "not " }, self.step(step))
            }
        };
        let given = if test.given.is_empty() { "" } else { " given " };
        format!("expect {claim}{given}{}", commas(&test.given, |fact| self.fact(fact)))
    }

    fn table(&self, layout: &TableLayout) -> String {
        let columns = commas(&layout.columns, |(header, predicate, kind)| {
            format!("{} as {} {kind}", quote(header, '"'), self.predicate(*predicate))
        });
        let mut parts = vec![format!("table {}", self.value(layout.concept))];
        parts.extend(layout.key.as_ref().map(|key| format!("key {}", quote(key, '"'))));
        parts.extend((!columns.is_empty()).then(|| format!("columns {columns}")));
        parts.join(" ")
    }
}
