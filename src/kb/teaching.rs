//! `teach`, `explain`, the verdicts, and `forget`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::queries::sentence;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::learn::{self, Example, Judge, Judged, Sign, exceptions};
use crate::model::{
    Case, Cell, Change, Declaration, Direction, Error, Literal, Record, Result, Rule, Scenario, Step, Table, Value,
    Verdict,
};
use crate::reduce::Knowledge;
use crate::syntax::{Lesson, StepRef};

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
        let case = self.knowledge().teachings.case(self.scenario(), &lesson.step);
        let others: Vec<Value> = case
            .iter()
            .flat_map(|case| &case.observations)
            .map(|one| one.rule)
            .filter(|&rule| rule != taught.rule)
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

    pub(super) fn accept(&mut self, step: &StepRef, because: &[Literal]) -> Result<Reply> {
        self.judge(step, Verdict::Accepted, because)
    }

    pub(super) fn reject(&mut self, step: &StepRef, because: &[Literal]) -> Result<Reply> {
        self.judge(step, Verdict::Rejected, because)
    }

    pub(super) fn forget_rule(&mut self, name: Value) -> Result<Reply> {
        let rule = self.rule(name)?;
        if rule.is_written() {
            self.draft.undeclare(&Declaration::Rule(rule));
        }
        let cases = learn::forget_rule(&mut self.draft, name);
        Ok(Reply::saying(format!("Forgot the rule {name} and {}.", counted(cases, "case")))
            .hinting("`undo.` brings it back."))
    }

    pub(super) fn forget_case(&mut self, step: &StepRef) -> Result<Reply> {
        let (scenario, step) = self.step(step)?;
        let Some(case) = self.reasoner().case_in_force(scenario, &step).cloned() else {
            return Err(Error::new("that step has not been judged in this scenario; `cases` lists those that have"));
        };
        self.draft.apply(Change::Record(Direction::Remove, Record::Case(case.clone())));
        self.settle()?;
        let mut reply = Reply::saying(format!(
            "Forgot that {} was {}.",
            self.voice().printer().step(&step),
            verdict_word(case.verdict)
        ));
        reply.notes.extend(case.observations.iter().filter_map(|observation| self.unsupported(observation.rule)));
        Ok(reply)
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

    fn judge(&mut self, step: &StepRef, verdict: Verdict, because: &[Literal]) -> Result<Reply> {
        let (scenario, step) = self.step(step)?;
        if step.parts().any(|part| part.values.contains(&Value::UNKNOWN)) {
            return Err(Error::new("the result of that step is not known yet; state the facts that it needs first"));
        }
        // Telling what a verdict did means deriving the bounds, which a long file need not do each time.
        let is_shown = self.readings.last().is_none_or(|reading| reading.is_shown);
        if is_shown {
            self.settle()?;
        }
        let before = self.knowledge().clone();
        let record = if verdict == Verdict::Accepted { learn::accept } else { learn::reject };
        let judged = record(&mut self.draft, scenario, &step, because, &self.stamp)?;
        let overruled =
            if verdict == Verdict::Accepted { self.withdraw_other_outcomes(scenario, &step) } else { Vec::new() };
        let case = self.knowledge().teachings.case(scenario, &step).cloned();
        let sighted =
            case.iter().flat_map(|case| &case.observations).any(|observation| !observation.sightings.is_empty());
        if let Some(slip) =
            step.task.values.iter().filter(|_| !sighted).find_map(|&value| self.voice().unheard_of(value))
        {
            return Err(slip);
        }
        if !is_shown {
            return Ok(Reply::default());
        }
        self.settle()?;

        let voice = self.voice();
        let mut reply = Reply::of(Table::new(&["rule", "step", "verdict", "binding"]), Layout::Notes);
        for observation in
            case.iter().flat_map(|case| &case.observations).filter(|one| judged.rules.contains(&one.rule))
        {
            let binding = observation.sightings.first().map(|sighting| sighting.binding()).unwrap_or_default();
            let pairs = binding.iter().map(|(var, &value)| format!("{var} = {}", voice.printer().value(value)));
            let pairs: Vec<String> = pairs.collect();
            reply.table.push([
                Cell::text(observation.rule),
                voice.printer().step(&step).into(),
                verdict_word(verdict).into(),
                Cell::list(pairs.clone()),
            ]);
            if verdict == Verdict::Accepted && !judged.unchanged && !pairs.is_empty() {
                reply.notes.push(format!("Accepted, as an example of {} with {}.", observation.rule, pairs.join(", ")));
            }
        }
        match verdict {
            _ if judged.unchanged => reply.notes.push(format!("That step is {} already.", verdict_word(verdict))),
            Verdict::Rejected if !sighted && because.is_empty() => reply
                .notes
                .push("Rejected. No rule has that step's relations; it will count against any that does.".to_owned()),
            Verdict::Rejected => reply.notes.push(format!("Rejected {}.", voice.printer().step(&step))),
            Verdict::Accepted => {}
        }
        reply.notes.extend(
            overruled
                .iter()
                .map(|step| format!("This replaces the earlier acceptance of {}.", voice.printer().step(step))),
        );
        self.describe_effects(&mut reply, &before, (scenario, &step), &judged, true);
        Ok(reply)
    }

    /// An object has one outcome, so accepting a value takes back the expert's acceptance of any other.
    fn withdraw_other_outcomes(&mut self, scenario: Scenario, step: &Step) -> Vec<Step> {
        let outcomes = self.knowledge().teachings.ensembles().map(|ensemble| ensemble.outcome);
        let verdicts =
            outcomes.flat_map(|outcome| self.reasoner().verdicts(scenario, outcome, step.task.values.first().copied()));
        let is_other =
            |case: &Arc<Case>| case.scenario == scenario && case.step.task == step.task && case.step != *step;
        let others: Vec<_> = verdicts.filter(|case| case.verdict == Verdict::Accepted && is_other(case)).collect();
        for case in &others {
            self.draft.apply(Change::Record(Direction::Remove, Record::Case(case.clone())));
        }
        others.iter().map(|case| case.step.clone()).collect()
    }

    /// What a verdict did to the rules that it bears on.
    fn describe_effects(
        &self,
        reply: &mut Reply,
        before: &Knowledge,
        (scenario, step): (Scenario, &Step),
        judged: &Judged,
        existed: bool,
    ) {
        let Some(case) = self.knowledge().teachings.case(scenario, step).filter(|_| !judged.unchanged) else { return };
        if let Some(earlier) = judged.earlier.filter(|&earlier| earlier != case.verdict) {
            reply.notes.push(format!("This replaces the earlier verdict, by which it was {}.", verdict_word(earlier)));
        }
        let judge = Judge::new(self.ontology());
        for rule in judged.rules.iter().filter_map(|&name| self.knowledge().rule(name)) {
            let (name, old) = (rule.name, before.rule(rule.name).filter(|_| existed));
            reply.notes.extend(old.and_then(|old| self.describe_change(old, rule)));
            reply.notes.extend(self.unsupported(name));
            let sightings = || case.under(name).into_iter().flat_map(|observation| &observation.sightings);
            let waiting = self.voice().needs(judge.awaited(rule, case));
            reply.notes.extend((!waiting.is_empty()).then(|| format!("The case waits for {}.", listed(waiting, 5))));
            let own = judge.sign(rule, case);
            reply.notes.extend(own.map(|sign| match sign {
                Sign::Negative if rule.is_written() => format!("{name} is a written rule and does not change, so the step is kept as its negative exception."),
                Sign::Negative => format!("Nothing that {name} reads tells this step from its examples, so it is kept as a negative exception."),
                Sign::Positive if sightings().next().is_none() => format!("The step lacks a relation of {name}, so it is kept as a positive exception."),
                Sign::Positive => format!("An except-when condition of {name} blocks the step, so it is kept as a positive exception."),
            }));
            let others = |knowledge, rule| {
                exceptions(knowledge, rule)
                    .iter()
                    .filter(|one| (one.case.scenario, &one.case.step) != (scenario, step))
                    .count()
            };
            let more = others(self.knowledge(), rule).saturating_sub(old.map_or(0, |old| others(before, old)));
            reply.notes.extend((more > 0).then(|| {
                format!("{name} now has {} among the steps judged earlier.", counted(more, "more exception"))
            }));
            if (own.is_some() || more > 0) && !rule.is_written() {
                reply.hint = Some("`discover.` looks for what the ontology lacks.".to_owned());
            }
        }
    }

    fn unsupported(&self, name: Value) -> Option<String> {
        let rule = self.knowledge().rule(name).filter(|rule| rule.main.bounds.is_none())?;
        Some(format!("{} has no example left, and proposes nothing until a step of it is accepted.", rule.name))
    }
}

pub(super) fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "accepted",
        Verdict::Rejected => "rejected",
    }
}
