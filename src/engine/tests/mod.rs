//! Scripts with their results, and seeded comparisons with a naive evaluator.

mod completions;
mod missing;
mod naive;
mod random;
mod scripts;
mod whole_tables;

use super::{Database, Evaluator, Reading, Rows};
use crate::model::{
    Binding, Budget, Declaration, Direction, Fact, FactBatch, Literal, Origin, Result, Scenario, Value,
};
use crate::syntax::{Parser, PlainNames, Statement, parse_atom, parse_body};

fn database(script: &str) -> Database {
    let mut database = Database::default();
    run(&mut database, script);
    database
}

/// Runs a script of facts, declarations, retractions and `scenario` statements.
fn run(database: &mut Database, script: &str) {
    let mut parser = Parser::new(script, None);
    let mut layer = Scenario::SHARED;
    while let Some(parsed) = parser.next(&PlainNames) {
        let mut declare = |direction, declarations: Vec<Declaration>| {
            declarations.iter().for_each(|one| database.apply_declaration(direction, one, Origin::TYPED));
        };
        match parsed.unwrap_or_else(|error| panic!("{error} in {script}")).statement {
            Statement::Declare(declarations) => declare(Direction::Add, declarations),
            Statement::Undeclare(declarations) => declare(Direction::Remove, declarations),
            Statement::State(fact) => state(database, layer, &fact),
            Statement::Retract(atom) => {
                let fact = atom.ground(&Binding::new()).unwrap();
                database.apply_facts(Direction::Remove, &FactBatch::of(layer, &fact, Origin::TYPED));
            }
            Statement::Enter(scenario) => layer = scenario,
            other => panic!("{other:?}"),
        }
    }
}

fn state(database: &mut Database, layer: Scenario, fact: &Fact) {
    let relation = Declaration::Relation(fact.predicate());
    if database.ontology().origins(&relation).is_empty() {
        database.apply_declaration(Direction::Add, &relation, Origin::TYPED);
    }
    let mut batch = FactBatch::of(layer, fact, Origin::TYPED);
    database.retain_new(&mut batch);
    database.apply_facts(Direction::Add, &batch);
}

fn evaluator(database: &Database) -> Evaluator {
    Evaluator::new(database, Scenario::SHARED, &Budget::default())
}

fn body(text: &str) -> Vec<Literal> {
    parse_body(text, &PlainNames).unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn fact(text: &str) -> Fact {
    parse_atom(text, &PlainNames).unwrap().ground(&Binding::new()).unwrap()
}

/// The values of the named variables.
fn rows(evaluator: &Evaluator, query: &str, reading: Reading) -> Result<Rows> {
    let body = body(query);
    let wanted: Vec<_> = Literal::outer_vars(&body).into_iter().filter(|var| !var.is_anonymous()).collect();
    let mut rows = evaluator.ask(&body, &Binding::new(), &wanted, reading)?;
    rows.sort();
    Ok(rows)
}

/// Sorted rows as `a 1; b 2`, `yes` for an empty row, or the error's message.
fn answer(evaluator: &Evaluator, query: &str, reading: Reading) -> String {
    let row = |row: &[Value]| match row {
        [] => "yes".to_owned(),
        _ => row.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
    };
    match rows(evaluator, query, reading) {
        Ok(rows) => rows.iter().map(row).collect::<Vec<_>>().join("; "),
        Err(error) => error.to_string(),
    }
}

fn ask(database: &Database, query: &str) -> String {
    answer(&evaluator(database), query, Reading::Closed)
}
