//! Sends each statement to its command.
//!
//! `docs/architecture.md` says how to add one.

use crate::kb::checks::kinds::check_kinds_asked_by;
use crate::kb::checks::permissions::check_permitted;
use crate::kb::commands::agendas::{agenda, named};
use crate::kb::commands::decisions::{ask, bulk, compile, decide, edit, evaluate, learn, review, tables};
use crate::kb::commands::discovery::{adopt, audit, audit_words, discover, dismiss, missing};
use crate::kb::commands::erasure::erase;
use crate::kb::commands::files::{dump, export, import, load, previews};
use crate::kb::commands::history::{log, past, undo};
use crate::kb::commands::ontology::{declare, lists, parameters, removal, retract, scenario};
use crate::kb::commands::publishing::publish;
use crate::kb::commands::queries::{browse, query, show};
use crate::kb::commands::renaming::{join, rename};
use crate::kb::commands::sheets::{differences, rule_table, sheet};
use crate::kb::commands::teaching::{bounds, cases, reasons, rules, solve, teach, verdicts};
use crate::kb::commands::testing::{expectations, report};
use crate::kb::explain::{decisions, facts, steps};
use crate::kb::results::{Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::is_task;
use crate::kb::snapshot::scenarios::check_scenario_for;
use crate::kb::transaction::Transaction;
use crate::learn::LearnOptions;
use crate::model::{Binding, Result, Value, error, message};
use crate::syntax::{AgendaOf, Forgettable, Goal, Lookup, Parameters, Parser, Statement};

/// One response for each statement.
pub fn run_text(transaction: &mut Transaction, text: &str, parameters: &Parameters) -> Result<Vec<Response>> {
    let mut parser = Parser::new(text, None);
    let (mut responses, mut last) = (Vec::new(), None);
    loop {
        let Some(parsed) = parser.next(&parameters.beside(&transaction.names())).transpose()? else { break };
        let response =
            check_scenario_for(transaction, &parsed.statement).and_then(|()| execute(transaction, &parsed.statement));
        responses.push(response.map_err(|error| parser.locate(&parsed, error))?);
        last = Some(parsed);
        if responses.len().is_multiple_of(1024) {
            transaction.budget().check()?;
        }
    }
    // Verified here, so that an error can point at the statement if there was only one.
    transaction.verified_snapshot().map_err(|error| match last.filter(|_| responses.len() == 1) {
        Some(only) => parser.locate(&only, error),
        None => error,
    })?;
    Ok(responses)
}

/// For `export`, `ask` gives a worksheet to fill in and `sheet` the table's own columns, in place of their usual rows.
fn execute_for_export(transaction: &mut Transaction, statement: &Statement) -> Result<Response> {
    match statement {
        &Statement::Ask { outcome, concept, top } => {
            ask::ask_as_worksheet(transaction.snapshot()?, outcome, concept, top)
        }
        Statement::Look(Lookup::Sheet(search)) => sheet::as_own_table(transaction.snapshot()?, search),
        _ => execute(transaction, statement),
    }
}

/// Runs one statement. It is also the `Runner` of commands that run other statements.
pub fn execute(transaction: &mut Transaction, statement: &Statement) -> Result<Response> {
    check_permitted(transaction, statement)?;
    if transaction.undoes.is_some() && statement.writes() {
        undo::check_undo_is_alone(transaction)?;
    }
    if transaction.rewritten.is_some() && statement.writes() {
        return Err(error!(erase_not_alone));
    }
    transaction.prepare_for(statement)?;
    check_kinds_asked_by(transaction, statement)?;
    match statement {
        Statement::Declare(declarations) => declare::declare(transaction, declarations),
        Statement::State(fact) => transaction.state_later(fact).map(|()| Response::default()),
        Statement::Retract(atom) => retract::retract(transaction, atom),
        Statement::Undeclare(declarations) => retract::undeclare(transaction, declarations),
        Statement::Enter(scenario) => Ok(scenario::enter(transaction, *scenario)),
        Statement::ExactNames => load::use_exact_names(transaction),
        Statement::Teach(lesson) => teach::teach(transaction, lesson),
        Statement::Solve { task, filter, first } => {
            let (response, steps) = solve::solve(transaction.snapshot()?, task, filter, *first)?;
            transaction.session_mut().solved = steps.into();
            Ok(response)
        }
        Statement::Accept { step, because } => verdicts::accept(transaction, step, because),
        Statement::Reject { step, because } => verdicts::reject(transaction, step, because),
        Statement::Discover(discovery) => {
            let (response, candidates) = discover::discover(transaction.snapshot()?, discovery)?;
            transaction.session_mut().discovered = candidates.into();
            Ok(response)
        }
        Statement::Adopt(adoption) => adopt::adopt(transaction, adoption),
        Statement::Dismiss { number, rules } => dismiss::dismiss(transaction, *number, rules),
        Statement::Forget(Forgettable::Dismissal(number)) => dismiss::forget_dismissal(transaction, *number),
        Statement::Forget(Forgettable::Expectation(number)) => expectations::forget_expectation(transaction, *number),
        Statement::Forget(Forgettable::Named(kind, name)) => removal::forget_named(transaction, *kind, *name),
        Statement::Forget(Forgettable::Rule(name)) => rules::forget_rule(transaction, *name),
        Statement::Forget(Forgettable::Case(step)) => verdicts::forget_case(transaction, step),
        Statement::Forget(Forgettable::File(path)) => load::forget_file(transaction, path),
        Statement::Load { path, concept, replacing } if concept.is_some() || tables::is_table_file(path) => {
            tables::load_tables(transaction, path, *concept, replacing.as_deref())
        }
        Statement::Load { path, replacing, .. } => load::load(transaction, path, replacing.as_deref(), execute),
        Statement::Import { path, options, replacing } => {
            import::import(transaction, path, options, replacing.as_deref())
        }
        Statement::Export { path, from: None } => export::export_facts(transaction, path),
        Statement::Export { path, from: Some(statement) } if let Statement::DecideTable(table) = &**statement => {
            bulk::export_decisions(transaction, path, (statement, table), execute)
        }
        Statement::Export { path, from: Some(statement) } => {
            export::export_result(transaction, path, statement, execute_for_export)
        }
        Statement::Dump(path) => dump::dump(transaction, path),
        Statement::Restore(_) => Err(error!(restore_outside_dump)),
        Statement::Backup(path) => dump::backup(transaction, path),
        Statement::Rename { from, to } => rename::rename(transaction, *from, *to),
        Statement::JoinNames => join::join_names(transaction),
        Statement::Undo(commit) => undo::undo(transaction, *commit),
        Statement::Redo => undo::redo(transaction),
        Statement::Erase(objects) => erase::erase(transaction, objects),
        Statement::Publish { outcome, version, path } => {
            publish::publish(transaction, *outcome, *version, path.as_deref())
        }
        Statement::Try(statement) => past::try_out(transaction, statement, execute),
        Statement::At(moment, statement) => past::at(transaction, *moment, statement, execute),
        Statement::Edit { rule, gives, when, question, answer } => {
            edit::edit(transaction, *rule, *gives, when.as_deref(), question.as_ref(), answer.as_ref())
        }
        Statement::Learn { outcome, concept, using, ignoring } => learn::learn(
            transaction,
            *outcome,
            LearnOptions { concept: *concept, using: using.as_deref(), ignoring: ignoring.as_deref() },
        ),
        Statement::Decide { outcome, concept, into: Some(feature) } => {
            decide::decide_into(transaction, *outcome, *concept, *feature)
        }
        Statement::Compile { outcome, concept, path, dialect: None } => {
            tables::write_table(transaction, *outcome, *concept, path)
        }
        Statement::Compile { outcome, concept, path, dialect: Some(dialect) } => {
            compile::write_sql(transaction, *outcome, *concept, path, dialect)
        }
        Statement::NameAgenda { items, name } => named::name_agenda(transaction, *name, items),
        Statement::Next(name) => named::take_next(transaction, *name),
        Statement::Forget(Forgettable::Agenda(name)) => named::forget_agenda(transaction, *name),

        // These only read.
        Statement::Query(body, order) => query::query(transaction.snapshot()?, body, order),
        Statement::Review { outcome, concept } => review::review(transaction.snapshot()?, *outcome, *concept),
        Statement::Tests => Ok(report::run_tests(transaction.snapshot()?)?.response),
        Statement::Why(goal) => why(transaction.snapshot()?, goal, true),
        Statement::WhyNot(goal) => why(transaction.snapshot()?, goal, false),
        Statement::Decide { outcome, concept, into: None } => {
            decide::decide(transaction.snapshot()?, *outcome, *concept)
        }
        Statement::DecideTable(table) => bulk::decide_table(transaction.snapshot()?, table),
        Statement::Evaluate { outcome, concept, on, by } => {
            let on = on.as_ref().map(|(path, options)| (path.as_str(), &**options));
            evaluate::evaluate(transaction.snapshot()?, *outcome, *concept, on, *by)
        }
        Statement::Explain(lesson) => teach::explain(transaction.snapshot()?, lesson),
        Statement::Look(lookup) => list_or_show(transaction.snapshot()?, lookup),
        Statement::Help(topic) => {
            let lines = (transaction.renderer.help)(topic.as_deref())?;
            Ok(Response::of(Output::Help(lines)).hinting(topic.is_none().then(|| message!(hint_help_topics))))
        }
        Statement::History(search) => log::history(transaction.snapshot()?, search),
        Statement::Changes { from, to } => past::changes(transaction.snapshot()?, *from, *to),
        Statement::Ask { outcome, concept, top } => ask::ask(transaction.snapshot()?, *outcome, *concept, *top),
        Statement::Agenda(AgendaOf::Named(name)) => named::show_named_agenda(transaction.snapshot()?, *name),
        Statement::Agenda(of) => agenda::agenda(transaction.snapshot()?, of),
        Statement::WhyAgenda(of) => agenda::why_agenda(transaction.snapshot()?, of),
        Statement::Plausibility(order) => agenda::plausibility(transaction.snapshot()?, order),
    }
}

/// Runs `why` (`expected` is true) or `why not` (false).
fn why(snapshot: &Snapshot, goal: &Goal, expected: bool) -> Result<Response> {
    match goal {
        Goal::Atom(atom) if decisions::is_decision(snapshot, atom) => {
            let [object, asked] = [0, 1].map(|place| atom.terms[place].value(&Binding::new()));
            decisions::why_decided(snapshot, snapshot.scenario(), atom.name, object.unwrap_or(Value::UNKNOWN), asked)
        }
        Goal::Atom(atom) if !is_task(snapshot, atom) => facts::why_fact(snapshot, atom, expected),
        _ => steps::why_step(snapshot, goal, expected),
    }
}

fn list_or_show(snapshot: &Snapshot, lookup: &Lookup) -> Result<Response> {
    match lookup {
        Lookup::Rules => rules::list(snapshot),
        Lookup::Clauses(name) => Ok(lists::list_clauses(snapshot, *name)),
        Lookup::Parameters => Ok(parameters::list_parameters(snapshot)),
        Lookup::Concepts => Ok(lists::list_concepts(snapshot)),
        Lookup::Features => Ok(lists::list_features(snapshot)),
        Lookup::Tasks => Ok(lists::list_tasks(snapshot)),
        Lookup::Scenarios => Ok(lists::list_scenarios(snapshot)),
        Lookup::Files => Ok(lists::list_files(snapshot)),
        Lookup::Opinions => Ok(agenda::list_opinions(snapshot)),
        Lookup::Versions(outcome) => Ok(publish::list_versions(snapshot, *outcome)),
        Lookup::Agendas => Ok(named::list_agendas(snapshot)),
        Lookup::Cases { stale_only, judged_only, rules } => {
            cases::list_cases(snapshot, *stale_only, *judged_only, rules)
        }
        Lookup::RuleTable { outcome, concept } => rule_table::list_rule_table(snapshot, *outcome, *concept),
        Lookup::Sheet(search) => sheet::list_rows(snapshot, search),
        Lookup::Preview(reading) => differences::preview(snapshot, reading, execute),
        Lookup::Expectations => Ok(expectations::list_expectations(snapshot)),
        Lookup::AuditInWords => audit_words::audit_in_words(snapshot),
        Lookup::Exceptions { rules } => cases::list_exceptions(snapshot, rules),
        Lookup::Candidate(number) => discover::describe_candidate(snapshot, *number),
        Lookup::Dismissals => Ok(dismiss::list_dismissals(snapshot)),
        Lookup::Missing(feature) => missing::list_missing(snapshot, *feature),
        Lookup::Audit(feature) => audit::audit(snapshot, *feature),
        Lookup::Show(name) => show::show(snapshot, *name),
        Lookup::Bounds(rule) => bounds::describe_bounds(snapshot, *rule),
        Lookup::Reasons(step) => reasons::list_reasons(snapshot, step),
        Lookup::Objects(search) => browse::list_objects(snapshot, search),
        Lookup::Facts(name, page) => browse::list_facts(snapshot, *name, *page),
        Lookup::Tables => browse::list_tables(snapshot),
        Lookup::Identifiers(import) => previews::list_identifiers(snapshot, import, execute),
        Lookup::Clashes(reading) => previews::list_clashes(snapshot, reading, execute),
        Lookup::Verdicts(step) => reasons::list_verdicts(snapshot, step),
    }
}
