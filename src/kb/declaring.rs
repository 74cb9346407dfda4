//! Stating and retracting facts and declarations.

use std::sync::Arc;

use super::Reply;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use crate::engine::check_safety;
use crate::model::{
    Atom, Binding, Change, Declaration, Direction, Error, FactBatch, Literal, Origin, Predicate, Result, Rule,
    Scenario, StepPattern, Term, Value, Var, nearest,
};
use crate::reduce::StepPredicate;

impl Transaction {
    pub(super) fn declare(&mut self, declarations: &[Declaration]) -> Result<Reply> {
        let mut reply = Reply::default();
        for declaration in declarations {
            let mut declaration = declaration.clone();
            match &mut declaration {
                Declaration::Clause(clause) => {
                    check_safety(&clause.head.vars().collect::<Vec<_>>(), &clause.body, &[])?;
                    self.check_arity(clause.head.predicate())?;
                    self.draft.declare(Declaration::Relation(clause.head.predicate()), Origin::TYPED);
                    reply.notes.extend(self.unknown_in(&clause.body));
                }
                Declaration::Rule(rule) => {
                    let worded = rule.question.iter().chain(&rule.answer).flat_map(|template| template.terms());
                    let needed: Vec<Var> = rule.step.vars().chain(worded.filter_map(Term::var)).collect();
                    check_safety(&needed, &rule.main.relations, &rule.step.task.vars().collect::<Vec<_>>())?;
                    Arc::make_mut(rule).name = self.name_for(rule)?;
                    reply.notes.extend(self.readings.is_empty().then(|| format!("Wrote the rule {}.", rule.name)));
                    reply.notes.extend(self.unknown_in(&rule.main.relations));
                }
                Declaration::Opinion(opinion) => {
                    self.check_opinion(opinion)?;
                    reply.notes.extend(self.unknown_in(&opinion.when));
                }
                Declaration::Task(wording) | Declaration::Solution(wording) => {
                    let name = wording.name;
                    let (task, solution) = (self.ontology().task(name), self.ontology().solution(name));
                    if if matches!(declaration, Declaration::Task(_)) { solution } else { task }.is_some() {
                        return Err(Error::new(format!("`{name}` cannot be both a task and a solution")).blaming(name));
                    }
                }
                _ => {}
            }
            for outdated in self.outdated_by(&declaration, declarations) {
                self.draft.undeclare(&outdated);
            }
            let origin = self.ontology().next_origin(&declaration, self.origin());
            self.draft.declare(declaration, origin);
        }
        self.count_names();
        reply.notes.extend(self.note_on_reach(declarations));
        Ok(reply)
    }

    /// Someone who types in a scenario may expect a declaration to stay there, as a fact does.
    fn note_on_reach(&self, declarations: &[Declaration]) -> Option<String> {
        let is_common = !matches!(declarations, [Declaration::Scenario(_)]);
        (is_common && self.readings.is_empty() && self.scenario() != Scenario::SHARED).then(|| {
            format!(
                "This holds in every scenario, not only in {}: only facts and verdicts stay in a scenario.",
                self.scenario().0
            )
        })
    }

    pub(super) fn undeclare(&mut self, declarations: &[Declaration]) -> Result<Reply> {
        // `retract concept a < b` is about the link, and leaves the concept.
        let incidental = |declaration: &&Declaration| {
            declarations.len() > 1 && matches!(declaration, Declaration::Concept(_) | Declaration::Feature(_))
        };
        let mut standing = Vec::new();
        for wanted in declarations.iter().filter(|declaration| !incidental(declaration)) {
            let same = |other: &&Declaration| match (wanted, *other) {
                (Declaration::Rule(rule), Declaration::Rule(other)) => {
                    Rule { name: other.name, ..Rule::clone(rule) } == **other
                }
                (Declaration::Clause(clause), Declaration::Clause(other)) => clause.is_variant_of(other),
                // A name has one sentence, so that need not be repeated.
                (Declaration::Task(wording), Declaration::Task(other))
                | (Declaration::Solution(wording), Declaration::Solution(other)) => {
                    wording.name == other.name && wording.parameters.len() == other.parameters.len()
                }
                (_, other) => wanted == other,
            };
            standing.extend(self.ontology().declarations().map(|(declaration, _)| declaration).filter(same).cloned());
        }
        if standing.is_empty() && self.readings.is_empty() {
            return Err(Error::new(
                "that is not declared; `clauses` and `show NAME` give what is, as it can be retracted",
            ));
        }
        standing.iter().try_for_each(|declaration| self.check_not_imported(declaration))?;
        standing.iter().for_each(|declaration| self.draft.undeclare(declaration));
        let mut reply = Reply::saying(format!("Retracted {}.", counted(standing.len(), "declaration")));
        reply.notes.extend(self.note_on_reach(declarations));
        Ok(reply)
    }

    pub(super) fn retract(&mut self, atom: &Atom) -> Result<Reply> {
        let (predicate, scenario) = (atom.predicate(), self.scenario());
        if !self.ontology().knows(predicate) {
            let known = self.ontology().predicates().into_iter().map(|known| known.name);
            let message = format!("nothing has stated `{}` with {}", atom.name, counted(atom.terms.len(), "argument"));
            return Err(Error::new(message).suggesting(atom.name, known));
        }
        let pattern: Vec<Option<Value>> = atom.terms.iter().map(|term| term.value(&Binding::new())).collect();
        let matching = |layer| {
            let mut stated = self.knowledge().database.stated(layer, predicate, &pattern);
            stated.retain(|(fact, _)| atom.unify(fact, &mut Binding::new()));
            stated
        };
        let mut stated = matching(scenario);
        if stated.is_empty() && scenario != Scenario::SHARED && !matching(Scenario::SHARED).is_empty() {
            return Err(Error::new(
                "that fact is shared by all scenarios; to retract it, first leave this one with `scenario shared.`",
            ));
        }
        if stated.is_empty() {
            let follows = !self.reasoner().evaluator(scenario).lookup(predicate, &pattern)?.is_empty();
            let why = if follows {
                "it is not stated, but follows from other facts (ask `why`)"
            } else {
                "no such fact is stated"
            };
            return Ok(Reply::saying(format!("Nothing was retracted: {why}.")));
        }
        self.check_no_axiom(&stated)?;
        stated.sort_by_key(|(_, origin)| origin.source);
        for group in stated.chunk_by(|a, b| a.1.source == b.1.source) {
            let mut batch = FactBatch::new(scenario, group[0].1.source, predicate);
            group.iter().for_each(|(fact, origin)| batch.push(&fact.values, origin.line));
            self.draft.apply(Change::Facts(Direction::Remove, Arc::new(batch)));
        }
        let facts = stated.iter().map(|(fact, _)| fact).collect::<rustc_hash::FxHashSet<_>>().len();
        Ok(if atom.vars().next().is_some() {
            Reply::saying(format!("Retracted {}.", counted(facts, "fact")))
        } else {
            Reply::default()
        })
    }

    pub(super) fn enter(&mut self, scenario: Scenario) -> Reply {
        self.client.scenario = scenario;
        let declaration = Declaration::Scenario(scenario);
        if scenario == Scenario::SHARED || !self.ontology().origins(&declaration).is_empty() {
            return Reply::default();
        }
        let near = nearest(&scenario.0.to_string(), self.scenarios().into_iter().map(|other| other.0.to_string()));
        self.draft.declare(declaration, Origin::TYPED);
        match near.first() {
            _ if !self.readings.is_empty() => Reply::default(),
            Some(near) => Reply::saying(format!("{} is a new scenario; there is also {near}.", scenario.0)),
            None => Reply::saying(format!("{} is a new scenario, with only the shared facts so far.", scenario.0)),
        }
    }

    /// Every scenario but the shared one.
    pub fn scenarios(&self) -> Vec<Scenario> {
        let scenarios = self.ontology().general().filter_map(|declaration| match declaration {
            Declaration::Scenario(scenario) => Some(*scenario),
            _ => None,
        });
        scenarios.collect()
    }

    /// A name that is declared as a concept or feature takes that many arguments and no other.
    pub(super) fn check_arity(&self, predicate: Predicate) -> Result<()> {
        let name = predicate.name;
        let declared = |declaration| !self.ontology().origins(&declaration).is_empty();
        let what = match (declared(Declaration::Concept(name)), declared(Declaration::Feature(name))) {
            _ if self.ontology().knows(predicate) => return Ok(()),
            (true, _) => "a concept, and takes one argument",
            (_, true) => "a feature, and takes two arguments",
            _ => return Ok(()),
        };
        Err(Error::new(format!("`{name}` is {what}, not {}", predicate.arity)).blaming(name))
    }

    /// A step leads from a task to one solution, or to one or more subtasks.
    pub fn check_step_form(&self, step: &StepPattern) -> Result<()> {
        self.check_task(&step.task, false)?;
        if self.reasoner().outcome_of_task(step.task.predicate()).is_some_and(|outcome| outcome.head_of(step).is_some())
        {
            return Ok(());
        }
        for result in &step.then {
            self.check_task(result, true)?;
            if step.then.len() > 1 && self.ontology().solution(result.name).is_some() {
                let message =
                    format!("`{}` is a solution, so it must stand alone; only subtasks can be listed", result.name);
                return Err(Error::new(message).blaming(result.name));
            }
        }
        Ok(())
    }

    pub fn check_task(&self, atom: &Atom, or_solution: bool) -> Result<()> {
        let (name, ontology) = (atom.name, self.ontology());
        match ontology.task(name).or(ontology.solution(name).filter(|_| or_solution)) {
            Some(wording) if wording.parameters.len() == atom.terms.len() => Ok(()),
            Some(wording) => {
                let message = format!(
                    "`{name}` takes {}, not {}",
                    counted(wording.parameters.len(), "argument"),
                    atom.terms.len()
                );
                Err(Error::new(message).blaming(name))
            }
            None if self.reasoner().outcome_of_task(atom.predicate()).is_some() => Ok(()),
            None if ontology.solution(name).is_some() => {
                Err(Error::new(format!("`{name}` is a solution, not a task")).blaming(name))
            }
            None => {
                let known = ontology.declarations().filter_map(|(declaration, _)| match declaration {
                    Declaration::Task(wording) | Declaration::Solution(wording) => Some(wording.name),
                    _ => None,
                });
                let (what, keyword) = if or_solution { ("task or solution", "solution") } else { ("task", "task") };
                let message =
                    format!("`{name}` is not declared as a {what}, as in `{keyword} {name}(?x) \"… {{?x}} …\".`");
                Err(Error::new(message).suggesting(name, known))
            }
        }
    }

    /// A written rule keeps its name when its file is edited, so that its cases stay with it.
    fn name_for(&self, rule: &Rule) -> Result<Value> {
        let knowledge = self.knowledge();
        if rule.name != Value::UNKNOWN {
            if knowledge.teachings.rule(rule.name).is_some() {
                return Err(Error::new(format!("{} is the name of a learned rule; choose another", rule.name))
                    .blaming(rule.name));
            }
            return Ok(rule.name);
        }
        let same = |other: &Rule| Rule { name: other.name, ..rule.clone() } == *other;
        let former = self.readings.last().into_iter().flat_map(|reading| &reading.former_rules);
        let mut unclaimed = former.filter(|old| knowledge.rule(old.name).is_none());
        let standing = knowledge.rules_where(same).first().copied();
        let known =
            standing.or(unclaimed.clone().find(|old| same(old))).or(unclaimed.find(|old| old.step == rule.step));
        let next = [knowledge, &self.before.knowledge].map(|knowledge| knowledge.next_rule_name());
        Ok(known.map_or_else(|| std::cmp::max_by_key(next[0], next[1], |&name| Rule::number(name)), |rule| rule.name))
    }

    /// What `new` takes the place of. `statement` is all that is declared with it.
    fn outdated_by(&self, new: &Declaration, statement: &[Declaration]) -> Vec<Declaration> {
        let ontology = self.ontology();
        let typed = |old: &Declaration| self.readings.is_empty() && ontology.origins(old) == [Origin::TYPED];
        let replaces = |old: &&Declaration| match (new, *old) {
            _ if *old == new || statement.contains(old) => false,
            (Declaration::Task(_), Declaration::Task(_)) | (Declaration::Solution(_), Declaration::Solution(_)) => true,
            (Declaration::Prefix { prefix, .. }, Declaration::Prefix { prefix: other, .. }) => prefix == other,
            (Declaration::Rule(rule), Declaration::Rule(other)) => rule.name == other.name,
            (Declaration::Domain { feature, .. }, Declaration::Domain { feature: other, .. })
            | (Declaration::Range { feature, .. }, Declaration::Range { feature: other, .. }) => {
                feature == other && typed(old)
            }
            _ => false,
        };
        match new {
            Declaration::Task(wording) | Declaration::Solution(wording) => {
                ontology.about(wording.name).filter(replaces).cloned().collect()
            }
            Declaration::Domain { feature, .. } | Declaration::Range { feature, .. } => {
                ontology.about(*feature).filter(replaces).cloned().collect()
            }
            Declaration::Prefix { .. } | Declaration::Rule(_) => ontology.general().filter(replaces).cloned().collect(),
            _ => Vec::new(),
        }
    }

    /// At the prompt, a warning that a rule reads what nothing defines yet. It is no error, as
    /// mutually recursive clauses have to be typed one by one.
    fn unknown_in(&self, body: &[Literal]) -> Option<String> {
        let mut unknown = Vec::new();
        for literal in body.iter().filter(|_| self.readings.is_empty()) {
            literal.visit_atoms(&mut |atom| {
                unknown.extend(Some(atom.predicate()).filter(|&predicate| !self.ontology().knows(predicate)))
            });
        }
        unknown.retain(|&predicate| !StepPredicate::includes(predicate));
        let first = unknown.first()?.name;
        let near =
            nearest(&first.to_string(), self.ontology().predicates().into_iter().map(|known| known.name.to_string()));
        let names = listed(unknown.iter().map(|predicate| format!("`{}/{}`", predicate.name, predicate.arity)), 5);
        let suggestion = near.first().map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
        Some(format!(
            "Nothing states or derives {names} yet; using this rule before something does is an error.{suggestion}"
        ))
    }
}
