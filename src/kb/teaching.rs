//! `teach` and `explain`, and forgetting a rule.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::queries::sentence;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::learn::{self, Example};
use crate::model::{Cell, Declaration, Error, Literal, Result, Rule, Table, Term, Value};
use crate::syntax::Lesson;

impl Transaction {
    pub(super) fn teach(&mut self, lesson: &Lesson) -> Result<Reply> {
        let Some(because) = &lesson.because else {
            let proposed = self.explain(lesson)?.noting("Nothing is taught yet: a rule needs a reason.");
            if self.readings.is_empty() {
                return Ok(proposed);
            }
            let likeliest = proposed
                .table
                .column("because")
                .next()
                .map(|because| format!("; the likeliest is `because {because}`"));
            return Err(Error::new(format!("in a file, `teach` needs a `because`{}", likeliest.unwrap_or_default())));
        };
        self.check_step_form(&(&lesson.step).into())?;
        let (before, example) = (self.knowledge().clone(), self.example(lesson, because));
        let taught = learn::teach(&mut self.draft, &example, &self.stamp)?;
        self.settle()?;
        let mut table = Table::new(&["rule"]);
        table.push([Cell::text(taught.rule)]);
        let mut reply = Reply::of(table, Layout::Notes).noting(match (taught.joined, taught.judged.unchanged) {
            (false, _) => format!("Learned the rule {}.", taught.rule),
            (true, false) => format!("This is one more example of the rule {}.", taught.rule),
            (true, true) => format!("This is an example of the rule {} already.", taught.rule),
        });
        reply.hint = Some(format!("`show {}.` prints it; `solve` tries it on other objects.", taught.rule));
        let voice = self.voice();
        let names = |values: &[Value]| listed(values.iter().map(|&value| voice.printer().value(value)), 5);
        if !taught.unexplained.is_empty() {
            reply.notes.push(format!(
                "The explanation does not mention {}, so the rule always gives that very result.",
                names(&taught.unexplained)
            ));
        }
        if !taught.unclassified.is_empty() {
            let names = names(&taught.unclassified);
            reply.notes.push(format!("No concept is stated for {names}, so the rule holds for no other; state one and teach again to generalise it."));
        }
        reply.notes.extend(taught.tied.iter().map(|&(value, var)| {
            let value = voice.printer().value(value);
            format!("The {value} in the result is taken for {var}, and will vary with it; `keeping {value}` fixes it instead.")
        }));
        let case = self.knowledge().teachings.case(self.scenario(), &lesson.step);
        let others: Vec<Value> = case
            .iter()
            .flat_map(|case| &case.observations)
            .map(|one| one.rule)
            .filter(|&rule| rule != taught.rule && self.knowledge().teachings.list_with(rule).is_none())
            .collect();
        if !others.is_empty() {
            reply.notes.push(format!(
                "The step is an example of {} too; `forget` a rule that this one replaces.",
                listed(others, 5)
            ));
        }
        self.describe_effects(&mut reply, &before, (self.scenario(), &lesson.step), &taught.judged, taught.joined);
        Ok(reply)
    }

    pub(super) fn explain(&self, lesson: &Lesson) -> Result<Reply> {
        self.check_step_form(&(&lesson.step).into())?;
        let voice = self.voice();
        let mut table = Table::new(&["n", "because", "reason"]);
        for (index, explanation) in learn::explanations(self.reasoner(), &self.example(lesson, &[]))?.iter().enumerate()
        {
            let facts: Vec<String> = explanation.facts.iter().map(|fact| voice.printer().fact(fact)).collect();
            let links = listed(explanation.links.iter().map(|&object| voice.printer().value(object)), 3);
            let reasons = [
                (!links.is_empty()).then(|| format!("ties the task to {links}")),
                explanation.by_words.then(|| "has your words".to_owned()),
                (explanation.excludes > 0)
                    .then(|| format!("excludes {}", counted(explanation.excludes, "rejected step"))),
                explanation.like.map(|rule| format!("like {rule}")),
            ];
            let reason = reasons.into_iter().flatten().collect::<Vec<_>>().join("; ");
            table.push([(index + 1).into(), facts.join(", ").into(), reason.into()]);
        }
        if let Some(error) =
            lesson.step.task.values.iter().find_map(|&value| voice.unheard_of(value)).filter(|_| table.rows.is_empty())
        {
            return Ok(Reply::of(table, Layout::Table).noting(sentence(error.message())));
        }
        Ok(Reply::of(table, Layout::Table)
            .hinting("Teach the step with `because` and one or more of these, or your own facts."))
    }

    pub(super) fn forget_rule(&mut self, name: Value) -> Result<Reply> {
        let rule = self.rule(name)?;
        if rule.is_written() {
            self.draft.undeclare(&Declaration::Rule(rule));
        }
        let outcome = self.knowledge().teachings.list_with(name).map(|(definition, _)| definition.outcome.feature);
        let cases = learn::forget_rule(&mut self.draft, name, &self.stamp)?;
        let mut reply = Reply::saying(match outcome.map(|outcome| self.voice().printer().value(outcome)) {
            Some(outcome) => format!(
                "Forgot the rule {name}. The rules after it now decide its cases. `learn {outcome}.` may find it again, \
                 unless you are `ignoring` what it read."
            ),
            None => format!("Forgot the rule {name} and {}.", counted(cases, "case")),
        });
        // The next rule may get its name.
        let is_about = |declaration: &&Declaration| {
            let Declaration::Opinion(opinion) = declaration else { return false };
            let mut terms = opinion.ranking.concat();
            opinion.when.iter().for_each(|literal| literal.visit_terms(&mut |term| terms.push(term)));
            terms.contains(&Term::Value(name))
        };
        for opinion in Vec::from_iter(self.ontology().general().filter(is_about).cloned()) {
            reply.notes.push(format!("Retracted with it: {}", self.voice().printer().declaration(&opinion)));
            self.draft.undeclare(&opinion);
        }
        Ok(reply.hinting("`undo.` brings it back."))
    }

    pub fn rule(&self, name: Value) -> Result<Arc<Rule>> {
        self.knowledge().rule(name).cloned().ok_or_else(|| {
            let known = self.knowledge().rules().into_iter().map(|rule| rule.name);
            Error::new(format!("there is no rule {name}")).suggesting(name, known)
        })
    }

    /// The rules with these names; all rules for none.
    pub fn rules(&self, names: &[Value]) -> Result<Vec<Arc<Rule>>> {
        if names.is_empty() {
            return Ok(self.knowledge().rules().into_iter().cloned().collect());
        }
        let mut seen = BTreeSet::new();
        names.iter().filter(|&&name| seen.insert(name)).map(|&name| self.rule(name)).collect()
    }

    fn example<'a>(&self, lesson: &'a Lesson, because: &'a [Literal]) -> Example<'a> {
        let (question, answer) = (lesson.question.as_ref(), lesson.answer.as_ref());
        Example {
            scenario: self.scenario(),
            step: &lesson.step,
            question,
            answer,
            because,
            keeping: &lesson.keeping,
            tags: &lesson.tags,
        }
    }
}
