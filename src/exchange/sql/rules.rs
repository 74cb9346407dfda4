//! The steps that run the rows of an outcome's [`Plan`](crate::reduce::Plan).

use std::collections::BTreeSet;

use super::condition::{SqlCondition, chain};
use super::operands::SqlOperand;
use super::query::{Compilation, OutcomeLiterals};
use super::select::{CaseExpression, Select, SelectColumn};
use super::translation::{Translator, either};
use super::verdicts::Verdicts;
use crate::engine::Reading;
use crate::model::{
    Atom, Binding, Confidence, Error, Field, Kind, Literal, Message, Outcome, Predicate, Result, Term, Value, error,
    message,
};
use crate::reduce::{PlanRow, RowSource, RuleTest};

pub struct Rules {
    rules: Vec<SqlRule>,
    /// For each concept among the table's rows that has rules of its own: whether the row is in it.
    memberships: Vec<String>,
}

/// A row of the plan, translated.
struct SqlRule {
    remark: String,
    when: String,
    /// The condition under which the rule is not sure; `None` if it always is.
    doubt: Option<String>,
    otherwise: Confidence,
    /// The values that it may give, each with its condition, in order of precedence.
    values: Vec<(SqlCondition, SqlOperand)>,
    constant: Option<Value>,
}

impl Rules {
    pub fn new(job: &Compilation, translator: &mut Translator) -> Result<Rules> {
        let Compilation { reasoner, scenario, outcome, .. } = *job;
        let (table, evaluator) = (translator.table.concept, reasoner.evaluator(scenario));
        let above = translator.ontology.with_ancestors([table]);
        let mut narrower = Vec::new();
        for concept in reasoner.concepts_with_rules(outcome).into_iter().filter(|concept| !above.contains(concept)) {
            let both = [concept, table].map(membership);
            let is_known = translator.ontology.knows(Predicate::concept(concept));
            narrower.extend((is_known && evaluator.holds(&both, &Binding::new(), Reading::Closed)?).then_some(concept));
        }
        narrower.sort_by_key(|&concept| std::cmp::Reverse(translator.ontology.with_ancestors([concept]).len()));

        let mut all = Rules { rules: Vec::new(), memberships: Vec::new() };
        for concept in narrower.into_iter().chain([table]) {
            let mut guards = Vec::from_iter(all.memberships.iter().map(|earlier| format!("NOT {earlier}")));
            if concept != table {
                let about = |error: Error| error.about(message!(sql_in_concept, concept));
                all.memberships.push(format!("({})", translator.condition(&[membership(concept)]).map_err(about)?));
                guards.extend(all.memberships.last().cloned());
            }
            for row in &reasoner.plan(outcome, concept).rows {
                let body = translator.printer.body(&Vec::from_iter(row.when.iter().flat_map(|test| test.body.clone())));
                let rule = SqlRule::new(row, &guards, &body, translator);
                all.rules.push(rule.map_err(|error| error.about(about_row(row)))?);
            }
        }
        Ok(all)
    }

    pub fn len(&self) -> usize {
        self.rules.len()
    }

    pub fn constants(&self) -> impl Iterator<Item = Value> {
        self.rules.iter().flat_map(|rule| &rule.values).filter_map(|(_, value)| value.as_constant())
    }

    /// Whether some rule takes its value from a cell, rather than giving a constant.
    pub fn gives_cells(&self) -> bool {
        self.rules.iter().flat_map(|rule| &rule.values).any(|(_, value)| value.as_constant().is_none())
    }

    /// Adds the steps that compute the columns `leaning`, the value of the first rule that certainly holds, and
    /// `certainty`.
    pub fn add_steps(
        &self,
        select: &mut Select,
        translator: &Translator,
        verdicts: &Verdicts,
        values: &OutcomeLiterals,
    ) -> Result<()> {
        let mut columns = Vec::new();
        for (rule, number) in self.rules.iter().zip(1..) {
            columns.push(
                SelectColumn::new(format!("rule_{number}"), format!("({})", rule.when)).remarking(rule.remark.clone()),
            );
        }
        select.step(
            "rules",
            "Whether each rule holds. NULL where that hangs on a blank, or on a new category.",
            columns,
        )?;

        let (mut first, mut leaning, mut hangs, mut level) = (
            CaseExpression::default(),
            CaseExpression::default(),
            CaseExpression::default(),
            CaseExpression::default(),
        );
        self.memberships.iter().for_each(|membership| hangs.when(format!("{membership} IS NULL"), "TRUE"));
        let mut guesses = BTreeSet::new();
        for (rule, number) in self.rules.iter().zip(1..) {
            let (holds, value) = (format!("rule_{number}"), rule.value(number, translator, values)?);
            let rejected = verdicts.rejects(rule.constant, &value, values);
            let unless_rejected = rejected.as_ref().map(|rejected| format!(" AND NOT {rejected}")).unwrap_or_default();
            let differs = rule.constant.map(|_| format!(" AND COALESCE(leaning <> {value}, TRUE)")).unwrap_or_default();
            first.when(format!("{holds}{unless_rejected}"), number);
            leaning.when(format!("{holds}{unless_rejected}"), &value);
            hangs.when(format!("{holds} IS NULL{unless_rejected}{differs}"), "TRUE");
            hangs.when(format!("first_rule = {number}"), "FALSE");

            let doubts = Vec::from_iter(rejected.into_iter().chain(rule.doubt.clone()));
            if doubts.iter().any(|doubt| doubt == "TRUE") {
                level.when(format!("COALESCE({holds}, TRUE)"), "'plausible'");
            } else {
                if !doubts.is_empty() {
                    level.when(format!("COALESCE({holds}, TRUE) AND ({})", doubts.join(" OR ")), "'plausible'");
                }
                level.when(&holds, "'sure'");
            }
            guesses.extend((rule.otherwise == Confidence::Guess).then(|| format!(" OR first_rule = {number}")));
        }
        let columns = vec![
            SelectColumn::new("first_rule", first.otherwise(0)),
            SelectColumn::new("leaning", leaning.otherwise("NULL")),
        ];
        select.step("leanings", "The first rule that certainly holds, and its value.", columns)?;

        let hangs = SelectColumn::new("hangs", hangs.otherwise("FALSE"))
            .remarking("An earlier rule with another value might hold.".to_owned());
        let level = SelectColumn::new("level", level.otherwise("'sure'"))
            .remarking("Sure if each rule that might be the first is.".to_owned());
        select.step("doubts", "What a blank or a weak rule leaves open.", vec![hangs, level])?;

        let mut certainty = CaseExpression::default();
        certainty.when("hangs", "'unknown'");
        certainty.when(format!("first_rule = 0{}", String::from_iter(guesses)), "'guess'");
        select.step(
            "certainties",
            "The confidence of the rules.",
            vec![SelectColumn::new("certainty", certainty.otherwise("level"))],
        )
    }
}

impl SqlRule {
    /// Translates a row of a plan. `guards` restrict it to the table rows that this plan decides.
    fn new(row: &PlanRow, guards: &[String], body: &str, translator: &mut Translator) -> Result<SqlRule> {
        let (when, mut values) = match row.then {
            Term::Value(value) => {
                (conjunction(&row.when, translator)?, vec![(SqlCondition::TRUE, SqlOperand::constant(value))])
            }
            Term::Var(var) => {
                let ways = translator.ways_for_row(&row.when[0].body, &[var])?;
                let values = ways.iter().filter_map(|way| Some((way.condition.clone(), way.scope.get(&var)?.clone())));
                let values = Vec::from_iter(values);
                (either(ways).to_string(), values)
            }
        };
        let is_one_name = matches!(&values[..], [(_, only)] if only.kind() == Kind::Name);
        if !is_one_name && values.iter().any(|(_, value)| value.as_constant().is_none()) {
            return Err(error!(sql_outcome_calculated));
        }
        values.sort_by_key(|(_, value)| value.as_constant());

        let doubt = match row.sure_alternatives() {
            None => None,
            Some([]) => Some("TRUE".to_owned()),
            Some(alternatives) => {
                let alternatives =
                    alternatives.iter().map(|tests| Ok(format!("({})", conjunction(tests, translator)?)));
                Some(format!("NOT COALESCE({}, FALSE)", chain(&alternatives.collect::<Result<Vec<_>>>()?, " OR ")))
            }
        };
        let when = if guards.is_empty() { when } else { format!("{} AND ({when})", guards.join(" AND ")) };
        let remark = format!("{}: {}", source(row), if body.is_empty() { "otherwise" } else { body });
        Ok(SqlRule { remark, when, doubt, otherwise: row.otherwise, values, constant: row.constant() })
    }

    /// A value that depends on the row is NULL unless the rule certainly holds.
    fn value(&self, number: usize, translator: &Translator, values: &OutcomeLiterals) -> Result<String> {
        if let Some(constant) = self.constant {
            return Ok(values[&constant].clone());
        }
        let mut case = CaseExpression::default();
        for (condition, value) in &self.values {
            let value = value
                .as_constant()
                .map_or_else(|| translator.plain(value), |constant| Ok(values[&constant].clone()))?;
            case.when(if self.values.len() == 1 { format!("rule_{number}") } else { condition.to_string() }, value);
        }
        Ok(case.otherwise("NULL"))
    }
}

fn conjunction(tests: &[RuleTest], translator: &mut Translator) -> Result<String> {
    let (mut plain, mut guarded) = (Vec::new(), Vec::new());
    for test in tests {
        let condition = translator.condition(&test.body)?;
        match &test.unseen {
            Some(read) => {
                guarded.push(format!("CASE WHEN {} THEN NULL ELSE {condition} END", translator.condition(&read.body)?))
            }
            None => plain.push(condition),
        }
    }
    let plain = SqlCondition::all(plain);
    match guarded.is_empty() {
        true => return Ok(plain.to_string()),
        false if plain == SqlCondition::TRUE => {}
        false => guarded.insert(0, format!("({plain})")),
    }
    Ok(chain(&guarded, " AND "))
}

fn membership(concept: Value) -> Literal {
    Literal::Atom(Atom::new(concept, [Term::Var(Outcome::subject())]))
}

fn about_row(row: &PlanRow) -> Message {
    let conditions = Field::Conditions(row.when.iter().flat_map(|test| test.body.clone()).collect());
    match row.source {
        RowSource::Clause(origin) => {
            message!(sql_in_clause, file = origin.source.file_name(), line = origin.line, conditions)
        }
        RowSource::Written(rule) | RowSource::Taught(rule) | RowSource::Listed(rule) => {
            message!(sql_in_rule, rule = Field::Label(rule), conditions)
        }
    }
}

fn source(row: &PlanRow) -> String {
    match row.source {
        RowSource::Clause(_) => format!("the {}", row.source),
        source => source.to_string(),
    }
}
