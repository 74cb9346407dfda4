//! Puts the query together: cells, rulings, the vote and verdicts.

use std::collections::{BTreeMap, BTreeSet};

use super::Dialect;
use super::condition::Condition;
use super::operands::Operand;
use super::select::{Case, Column, Select};
use super::table::Table;
use super::translation::{Translator, either};
use super::verdicts::Verdicts;
use super::vote::Poll;
use crate::model::{Error, Kind, Predicate, Result, Scenario, Term, Value};
use crate::reduce::{Authority, Decider, Reasoner, Ruling};
use crate::syntax::Printer;

pub struct Compilation<'a> {
    pub reasoner: &'a Reasoner,
    pub scenario: Scenario,
    pub outcome: Value,
    pub dialect: Dialect,
    pub printer: &'a Printer<'a>,
    /// Which state of the knowledge base this is, such as `commit 12`.
    pub version: String,
}

pub struct Compiled {
    pub sql: String,
    pub table: Value,
    pub lists: usize,
    pub rulings: usize,
    pub verdicts: usize,
    /// Whether the table has a column for the outcome. If not, all its rows are decided.
    pub has_outcome: bool,
    /// The columns with values that were stated outside the table, which the query cannot see.
    pub amended: Vec<Value>,
}

/// Each value that the outcome can have, in SQL.
pub(super) type Values = BTreeMap<Value, String>;

/// A ruling, translated.
struct Ruled<'r> {
    ruling: &'r Ruling,
    condition: Condition,
    /// What it gives, in the order in which that counts.
    values: Vec<(Condition, Operand)>,
}

/// Fails, naming the rule and the cause, where the query could not decide as `decide` does.
pub fn compile(job: &Compilation) -> Result<Compiled> {
    let Compilation { reasoner, scenario, outcome, dialect, printer, .. } = *job;
    let (decider, database) = (Decider::new(reasoner, scenario, outcome)?, &reasoner.knowledge.database);
    decider.rulings.windows(2).try_for_each(|pair| pair[0].check_order(&pair[1]))?;
    let vote = &decider.ensemble.vote;
    let mut translator = Translator {
        table: Table::of(database, scenario, outcome, &decider.scope(), dialect)?,
        dialect,
        evaluator: reasoner.evaluator(scenario),
        printer,
        ontology: database.ontology(),
        budget: &reasoner.budget,
        calls: Vec::new(),
    };
    let rulings = decider.rulings.iter().map(|ruling| Ruled::new(ruling, &mut translator));
    let rulings = rulings.collect::<Result<Vec<_>>>()?;
    let poll = Poll::new(&decider.ensemble, &mut translator)?;
    let verdicts = Verdicts::new(job, &mut translator)?;
    let given = Vec::from_iter(rulings.iter().flat_map(|ruled| &ruled.values).map(|(_, value)| value));
    let constants = given.iter().filter_map(|value| value.as_constant());
    let constants = vote.values.iter().copied().chain(verdicts.values()).chain(constants).collect();
    let values = values(constants, given.iter().any(|value| value.as_constant().is_none()), dialect)?;

    let table = &translator.table;
    let named =
        |columns: Vec<(String, String)>| columns.into_iter().map(|(sql, name)| Column::new(name, sql)).collect();
    let mut select = Select::new(dialect, &table.concept.to_string(), table.rows(outcome)?);
    select.step("cells", "The rows to decide, with their cells as Prentice reads them.", named(table.cells()?))?;
    select.step("amounts", "As whole numbers, so that calculations are exact.", named(table.scaled_cells()?))?;
    let columns = rulings.iter().zip(1..).map(|(ruled, number)| {
        let remark = format!("{}: {}", source(ruled.ruling), printer.body(&ruled.ruling.body));
        Column::new(format!("ruling_{number}"), format!("({})", ruled.condition)).remarking(remark)
    });
    select.step("rulings", "What the expert laid down. NULL where that hangs on a blank.", columns.collect())?;
    poll.add_steps(&mut select, dialect)?;

    let (mut proposal, mut certainty, mut winner) = (Case::default(), Case::default(), Case::of("winner"));
    for (ruled, number) in rulings.iter().zip(1..) {
        let holds = format!("ruling_{number}");
        for (condition, value) in &ruled.values {
            let value = value.as_constant().map_or_else(|| translator.plain(value), |it| Ok(values[&it].clone()))?;
            proposal.when(if ruled.values.len() == 1 { holds.clone() } else { condition.to_string() }, value);
        }
        certainty.when(&holds, format!("'{}'", ruled.ruling.certainty));
        match ruled.ruling.value {
            Term::Value(value) => {
                let mut differs = format!("proposal <> {}", values[&value]);
                if !decider.ensemble.is_learned() {
                    differs = format!("(proposal IS NULL OR {differs})");
                }
                certainty.when(format!("{holds} IS NULL AND {differs}"), "'unknown'")
            }
            Term::Var(_) => certainty.when(format!("{holds} IS NULL"), "'unknown'"),
        }
    }
    (1..vote.values.len()).for_each(|at| winner.when(at, &values[&vote.values[at]]));
    let proposal = Column::new("proposal", proposal.otherwise(winner.otherwise(&values[&vote.values[0]])));
    select.step("proposals", "The first ruling that holds decides, or else the vote.", vec![proposal])?;
    let certainty = Column::new("certainty", poll.confidence(certainty));
    select.step("certainties", "Unknown where a blank could change it.", vec![certainty])?;
    verdicts.add_steps(&mut select)?;

    let [value, confidence] = verdicts.heeded(vote, &values, job);
    let mut heading = vec![
        format!("Decides {:?} for the rows of {:?} that lack it.", outcome.to_string(), table.concept.to_string()),
        format!("Compiled by Prentice {} for {}, from {}.", env!("CARGO_PKG_VERSION"), dialect.title(), job.version),
        "To change it, teach Prentice and compile again.".to_owned(),
    ];
    heading.extend(dialect.advice().map(str::to_owned));
    let columns = [Column::new("object", "object"), Column::new("value", value), Column::new("confidence", confidence)];
    Ok(Compiled {
        sql: select.finish(&heading, &columns),
        table: table.concept,
        lists: if decider.ensemble.is_learned() { vote.lists.len() } else { 0 },
        rulings: rulings.len(),
        verdicts: verdicts.len(),
        has_outcome: table.column(Predicate::feature(outcome)).is_some(),
        amended: table.amended(),
    })
}

impl<'r> Ruled<'r> {
    fn new(ruling: &'r Ruling, translator: &mut Translator) -> Result<Ruled<'r>> {
        Ruled::translated(ruling, translator).map_err(|error| {
            let body = translator.printer.body(&ruling.body);
            error.about(format!("{} (`{body}`) cannot be compiled", source(ruling)))
        })
    }

    fn translated(ruling: &'r Ruling, translator: &mut Translator) -> Result<Ruled<'r>> {
        let ways = translator.ways_for_row(&ruling.body, &Vec::from_iter(ruling.value.var()))?;
        let mut values = match ruling.value {
            Term::Value(value) => vec![(Condition::TRUE, Operand::constant(value))],
            Term::Var(var) => {
                ways.iter().filter_map(|way| Some((way.condition.clone(), way.scope.get(&var)?.clone()))).collect()
            }
        };
        let is_one_name = matches!(&values[..], [(_, only)] if only.kind() == Kind::Name);
        if !is_one_name && values.iter().any(|(_, value)| value.as_constant().is_none()) {
            return Err(Error::new("its outcome is neither a constant nor the name in one cell"));
        }
        values.sort_by_key(|(_, value)| value.as_constant());
        Ok(Ruled { ruling, condition: either(ways), values })
    }
}

/// A column has one type: numbers if all the values are, and else text.
fn values(constants: BTreeSet<Value>, has_names: bool, dialect: Dialect) -> Result<Values> {
    let are_numbers =
        !has_names && constants.iter().all(|&value| value == Value::UNKNOWN || value.kind() == Kind::Number);
    let (mut values, mut spellings) = (Values::new(), BTreeSet::new());
    for value in constants {
        if value == Value::UNKNOWN {
            values.insert(value, "NULL".to_owned());
            continue;
        }
        if !spellings.insert(value.to_string()) {
            return Err(Error::new(format!("two different outcomes are written `{value}`, and would be one in SQL")));
        }
        values.insert(value, if are_numbers { dialect.constant(value) } else { dialect.string(&value.to_string()) }?);
    }
    Ok(values)
}

fn source(ruling: &Ruling) -> String {
    match ruling.authority {
        // A query is passed on, and the folders of this machine are no part of the rules.
        Authority::Clause(origin) => match origin.source.file_name() {
            Some(file) => format!("the clause at {file}:{}", origin.line),
            None => "the clause".to_owned(),
        },
        Authority::Refinement(rule) | Authority::Reservation(rule) => format!("the exception to {rule}"),
        Authority::Written(rule) | Authority::Taught(rule) => rule.to_string(),
    }
}
