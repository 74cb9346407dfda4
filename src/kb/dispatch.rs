//! Sends each statement to the code that runs it.

use super::transaction::Transaction;
use super::{Reply, help};
use crate::learn::LearnOptions;
use crate::model::{Binding, Error, Result, Value};
use crate::syntax::{AgendaOf, Forgettable, Goal, Lookup, Statement};

impl Transaction {
    pub fn execute(&mut self, statement: &Statement) -> Result<Reply> {
        self.dispatch(statement).map_err(|error| self.voice().spell_out(error))
    }

    fn dispatch(&mut self, statement: &Statement) -> Result<Reply> {
        self.permit(statement)?;
        if self.undoes.is_some() && statement.writes() {
            self.check_undo_is_alone()?;
        }
        match statement {
            // These read no bounds, and the first two no facts, so a file of them is not slowed by settling.
            Statement::State(_) | Statement::Declare(_) => {}
            Statement::Accept { .. } | Statement::Reject { .. } | Statement::Retract(_) => self.flush(),
            _ => self.settle()?,
        }
        self.check_kinds_asked_by(statement)?;
        match statement {
            Statement::Declare(declarations) => self.declare(declarations),
            Statement::State(fact) => self.state_later(fact).map(|()| Reply::default()),
            Statement::Retract(atom) => self.retract(atom),
            Statement::Undeclare(declarations) => self.undeclare(declarations),
            Statement::Enter(scenario) => Ok(self.enter(*scenario)),
            Statement::ExactNames => self.use_exact_names(),
            Statement::Query(body) => self.query(body),

            Statement::Why(Goal::Atom(atom)) | Statement::WhyNot(Goal::Atom(atom)) if self.is_decision(atom) => {
                let [object, asked] = [0, 1].map(|place| atom.terms[place].value(&Binding::new()));
                self.why_decided(self.scenario(), atom.name, object.unwrap_or(Value::UNKNOWN), asked)
            }
            Statement::Why(Goal::Atom(atom)) if !self.is_task(atom) => self.why_fact(atom, true),
            Statement::WhyNot(Goal::Atom(atom)) if !self.is_task(atom) => self.why_fact(atom, false),
            Statement::Why(goal) => self.why_step(goal, true),
            Statement::WhyNot(goal) => self.why_step(goal, false),

            Statement::Teach(lesson) => self.teach(lesson),
            Statement::Explain(lesson) => self.explain(lesson),
            Statement::Solve { task, filter, first } => self.solve(task, filter, *first),
            Statement::Accept { step, because } => self.accept(step, because),
            Statement::Reject { step, because } => self.reject(step, because),
            Statement::Discover(discovery) => self.discover(discovery),
            Statement::Adopt(adoption) => self.adopt(adoption),
            Statement::Dismiss { number, rules } => self.dismiss(*number, rules),
            Statement::Look(lookup) => self.look(lookup),
            Statement::Forget(Forgettable::Rule(name)) => self.forget_rule(*name),
            Statement::Forget(Forgettable::Case(step)) => self.forget_case(step),
            Statement::Forget(Forgettable::File(path)) => self.forget_file(path),
            Statement::Load { path, replacing } => self.load(path, replacing.as_deref()),

            Statement::Import { path, options, replacing } => self.import(path, options, replacing.as_deref()),
            Statement::Export { path, from: None } => self.export_facts(path),
            Statement::Export { path, from: Some(statement) } => self.export_result(path, statement),

            Statement::Help(topic) => help::help(topic.as_deref()),

            Statement::Dump(path) => self.dump(path),
            Statement::Restore(_) => Err(Error::new("`restore` belongs in a dump, which `load` reads whole")),
            Statement::Backup(path) => self.backup(path),
            Statement::Rename { from, to } => self.rename(*from, *to),
            Statement::JoinNames => self.join_names(),
            Statement::History { top } => self.history(*top),
            Statement::Undo => self.undo(),
            Statement::Try(statement) => self.try_out(statement),
            Statement::At(moment, statement) => self.at(*moment, statement),
            Statement::Changes { from, to } => self.changes(*from, *to),

            Statement::Edit { rule, gives, when } => self.edit(*rule, *gives, when.as_deref()),
            Statement::Learn { outcome, concept, using, ignoring } => self.learn(
                *outcome,
                LearnOptions { concept: *concept, using: using.as_deref(), ignoring: ignoring.as_deref() },
            ),
            Statement::Decide { outcome, concept, into } => self.decide(*outcome, *concept, *into),
            Statement::Ask { outcome, concept, top } => self.ask(*outcome, *concept, *top),
            Statement::Compile { outcome, concept, path, dialect } => self.compile(*outcome, *concept, path, dialect),

            Statement::Agenda(AgendaOf::Named(name)) => self.show_named_agenda(*name),
            Statement::Agenda(of) => self.agenda(of),
            Statement::WhyAgenda(of) => self.why_agenda(of),
            Statement::NameAgenda { items, name } => self.name_agenda(*name, items),
            Statement::Next(name) => self.take_next(*name),
            Statement::Forget(Forgettable::Agenda(name)) => self.forget_agenda(*name),
            Statement::Plausibility(order) => self.plausibility(order),
        }
    }

    fn look(&mut self, lookup: &Lookup) -> Result<Reply> {
        match lookup {
            Lookup::Rules => self.list_rules(),
            Lookup::Clauses(name) => Ok(self.list_clauses(*name)),
            Lookup::Concepts => Ok(self.list_concepts()),
            Lookup::Features => Ok(self.list_features()),
            Lookup::Tasks => Ok(self.list_tasks()),
            Lookup::Scenarios => Ok(self.list_scenarios()),
            Lookup::Files => Ok(self.list_files()),
            Lookup::Opinions => Ok(self.list_opinions()),
            Lookup::Agendas => Ok(self.list_agendas()),

            Lookup::Cases { stale_only, rules } => self.list_cases(*stale_only, rules),
            Lookup::Exceptions { rules } => self.list_exceptions(rules),
            Lookup::Candidate(number) => self.describe_candidate(*number),
            Lookup::Missing(feature) => self.list_missing(*feature),
            Lookup::Audit(feature) => self.audit(*feature),
            Lookup::Show(name) => self.show(*name),
            Lookup::Bounds(rule) => self.describe_bounds(*rule),
            Lookup::Reasons(step) => self.list_reasons(step),
            Lookup::Objects(search) => self.list_objects(search),
            Lookup::Facts(name, page) => self.list_facts(*name, *page),
            Lookup::Tables => self.list_tables(),
            Lookup::Identifiers(import) => self.list_identifiers(import),
            Lookup::Clashes(reading) => self.list_clashes(reading),
            Lookup::Verdicts(step) => self.list_verdicts(step),
        }
    }
}
