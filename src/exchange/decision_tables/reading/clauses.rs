//! Makes a clause of each rule and output.
//!
//! Among clauses, the first that holds decides. Where that is not what the hit policy says, a clause also requires that
//! the rules which would overrule it do not apply. A query sees every clause that holds, so the clauses of a table that
//! feeds another always exclude one another in this way.

use std::sync::Arc;

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use super::conditions::{about_subject, constant, extend, reads};
use super::feel::{CellTest, FeelParser, Input};
use super::names::{OWN_VARS, TableNames};
use super::table::{DecisionModel, DecisionTable, Entry, HitPolicy, MAX_RULES};
use super::{LoadedTables, TableLoad};
use crate::exchange::decision_tables::value_set::ValueSet;
use crate::exchange::import::ImportJob;
use crate::model::{
    Aggregate, Aggregator, Atom, Clause, Comparator, Declaration, Expr, Field, Kinds, Literal, Outcome, Predicate,
    Quality, Range, Result, Term, Value, Var, message,
};

/// The most times that one table's clauses may exclude a rule.
const MAX_EXCLUSIONS: usize = 100_000;

struct ParsedRule {
    line: u32,
    body: Vec<Literal>,
    /// What each cell admits; `None` where that depends on other inputs.
    admitted: Vec<Option<ValueSet>>,
    /// `None` for null.
    results: Vec<Option<Expr>>,
    /// Its outputs' places in their lists of values.
    priority: Vec<usize>,
    is_default: bool,
}

struct ClauseMaker<'m> {
    table: &'m DecisionTable,
    rules: &'m [ParsedRule],
    outputs: &'m [Value],
    concept: Value,
    names: &'m TableNames<'m>,
    job: &'m ImportJob<'m>,
}

pub fn declare(model: &DecisionModel, load: &TableLoad, job: &ImportJob) -> Result<LoadedTables> {
    let about = |table: &DecisionTable| match &table.sheet {
        Some(sheet) => message!(in_sheet, sheet),
        None => message!(in_decision, decision = &table.name),
    };
    let (mut names, mut parsed) = (TableNames::new(model, load.database, job)?, Vec::new());
    for (position, table) in model.tables.iter().enumerate() {
        parsed.push(parse(position, &mut names, job).map_err(|error| error.about(about(table)))?);
    }
    check_for_circles(&names, job)?;

    let mut loaded = LoadedTables { outputs: names.outputs.concat(), ..LoadedTables::default() };
    loaded.declarations.push((Declaration::Concept(load.concept), 0));
    declare_inputs(&names, &mut loaded);
    for ((table, rules), outputs) in model.tables.iter().zip(&parsed).zip(&names.outputs) {
        let maker = ClauseMaker { table, rules, outputs, concept: load.concept, names: &names, job };
        match table.policy {
            HitPolicy::Collect(aggregator) => maker.collect(aggregator, &mut loaded),
            _ => maker.choose(&mut loaded).map_err(|error| error.about(about(table)))?,
        }
        loaded.declarations.extend(outputs.iter().map(|&output| (Declaration::Feature(output), table.line)));
        // A request that names no concept takes its outcome's domain.
        let new = outputs.iter().filter(|&&output| !names.database.ontology().knows(Predicate::feature(output)));
        loaded
            .declarations
            .extend(new.map(|&feature| (Declaration::Domain { feature, concept: load.concept }, table.line)));
        loaded.rules += table.rules.len();
    }
    Ok(loaded)
}

/// The rules that can apply, and then the defaults as one more.
fn parse(position: usize, names: &mut TableNames, job: &ImportJob) -> Result<Vec<ParsedRule>> {
    let (table, outputs) = (&names.model.tables[position], names.outputs[position].clone());
    if table.rules.len() > MAX_RULES {
        return Err(job.over_limit(table.line, message!(decision_table_too_long, most = MAX_RULES)));
    }
    names.enter(table);
    let mut columns = Vec::new();
    for column in &table.inputs {
        let input = FeelParser::new(&column.expression, position, None, names, job).input()?;
        let declared = names.model.types.get(&column.expression.text).and_then(|of_type| of_type.values.as_ref());
        let listed = column.of_type.values.as_ref().or(declared);
        let parser = listed.map(|listed| FeelParser::new(listed, position, input.feature(names), names, job));
        let allowed = parser.and_then(|parser| parser.test().ok()??.values());
        columns.push((input, allowed.unwrap_or(ValueSet::ALL), Kinds::NONE));
    }
    let mut priorities = Vec::new();
    for (column, &output) in table.outputs.iter().zip(&outputs) {
        let listed = column.values.as_ref().filter(|_| table.policy == HitPolicy::Priority);
        let test = listed.map(|listed| FeelParser::new(listed, position, Some(output), names, job).test());
        priorities.push(test.transpose()?.flatten().map(|test| Vec::from_iter(test.limits().cloned())));
    }
    if table.policy == HitPolicy::Priority && priorities.iter().all(Option::is_none) {
        return Err(job.error(table.line, message!(priority_without_values)));
    }
    let results_of = |entries: &[Entry], names: &mut TableNames| -> Result<Vec<_>> {
        let result = |(entry, &output)| FeelParser::new(entry, position, Some(output), names, job).result();
        entries.iter().zip(&outputs).map(result).collect()
    };

    let mut rules = Vec::new();
    for rule in &table.rules {
        job.budget.check()?;
        let (mut body, mut admitted, mut can_apply) = (Vec::new(), Vec::new(), true);
        for (entry, (input, allowed, kinds)) in rule.tests.iter().zip(&mut columns) {
            let Some(test) = FeelParser::new(entry, position, input.feature(names), names, job).test()? else {
                admitted.push(Some(allowed.clone()));
                continue;
            };
            *kinds = kinds.union(test.limits().filter_map(constant).map(Value::kind).collect());
            check_cell(&test, input, *kinds, entry, job)?;
            let conditions = test.conditions(input, names);
            can_apply &= conditions.is_some();
            extend(&mut body, conditions.unwrap_or_default());
            admitted.push(test.values().map(|values| values.and(allowed)));
        }
        let results = results_of(&rule.results, names)?;
        let place = |((result, entry), listed): ((&Option<Expr>, &Entry), &Option<Vec<Expr>>)| match (result, listed) {
            (Some(result), Some(listed)) => (listed.iter().position(|value| value == result))
                .ok_or_else(|| job.error(entry.line, message!(priority_value_unlisted, text = &entry.text))),
            _ => Ok(usize::MAX),
        };
        let priority = results.iter().zip(&rule.results).zip(&priorities).map(place).collect::<Result<_>>()?;
        let parsed = ParsedRule { line: rule.line, body, admitted, results, priority, is_default: false };
        rules.extend(can_apply.then_some(parsed));
    }
    let defaults = Vec::from_iter(table.outputs.iter().map(|output| output.default.clone().unwrap_or_default()));
    let (results, (body, admitted, priority)) = (results_of(&defaults, names)?, Default::default());
    rules.push(ParsedRule { line: table.last_line, body, admitted, results, priority, is_default: true });

    // Modellers type every new column as `string`, so its cells say more than its type does.
    for ((input, _, kinds), column) in columns.into_iter().zip(&table.inputs) {
        let feature = input.feature(names);
        for read in names.read.iter_mut().filter(|read| Some(read.feature) == feature) {
            read.kind = kinds.only().or(read.kind).or(column.of_type.kind);
        }
    }
    Ok(rules)
}

/// `kinds` are those of the column's cells so far.
fn check_cell(test: &CellTest, input: &Input, kinds: Kinds, entry: &Entry, job: &ImportJob) -> Result<()> {
    let is_truth = |limit: &Expr| constant(limit).is_some_and(|it| matches!(it.as_str(), Some("true" | "false")));
    if matches!(input, Input::Comparison(..)) && !test.limits().all(is_truth) {
        return Err(job.error(entry.line, message!(decision_cell_not_truth, text = &entry.text)));
    }
    if kinds.iter().count() > 1 {
        let kinds = Field::list(kinds.iter());
        return Err(job.error(entry.line, message!(decision_column_mixed, text = &entry.text, kinds)));
    }
    Ok(())
}

fn check_for_circles(names: &TableNames, job: &ImportJob) -> Result<()> {
    let mut feeds = DiGraph::<(), ()>::new();
    let tables = Vec::from_iter(names.outputs.iter().map(|_| feeds.add_node(())));
    for read in &names.read {
        let giver = names.outputs.iter().position(|outputs| outputs.contains(&read.feature));
        feeds
            .extend_with_edges(giver.iter().flat_map(|&it| read.readers.iter().map(move |&to| (it as u32, to as u32))));
    }
    toposort(&feeds, None).map(drop).map_err(|circle| {
        let position = tables.iter().position(|&table| table == circle.node_id()).unwrap_or_default();
        let feature = names.outputs[position][0];
        job.error(names.model.tables[position].line, message!(decision_reads_itself, feature))
    })
}

/// An input is declared like a table's column, unless the knowledge base has it as something else.
fn declare_inputs(names: &TableNames, loaded: &mut LoadedTables) {
    let ontology = names.database.ontology();
    for read in names.read.iter().filter(|read| !loaded.outputs.contains(&read.feature)) {
        let (feature, schema) = (read.feature, names.database.feature_schema(read.feature));
        loaded.inputs.push(feature);
        let is_new = !ontology.knows(Predicate::feature(feature)) && !ontology.is_concept(feature);
        if is_new || schema.open && schema.is_single() {
            let qualities = [Quality::Single, Quality::Open].map(|quality| Declaration::Quality { feature, quality });
            let kind = read.kind.filter(|&kind| is_new || schema.kind == Some(kind));
            let range = kind.map(|kind| Declaration::Range { feature, range: Range::Kind(kind) });
            let declarations = [Declaration::Feature(feature)].into_iter().chain(qualities).chain(range);
            loaded.declarations.extend(declarations.map(|declaration| (declaration, read.line)));
        }
    }
}

impl ClauseMaker<'_> {
    /// For the hit policies by which one rule gives the value.
    fn choose(&self, loaded: &mut LoadedTables) -> Result<()> {
        let is_read = |output: Value| self.names.read.iter().any(|read| read.feature == output);
        let is_read = Vec::from_iter(self.outputs.iter().copied().map(is_read));
        let (mut exclusions, mut clashes, mut may_clash) = (0, Vec::new(), vec![false; self.rules.len()]);
        for (at, rule) in self.rules.iter().enumerate() {
            self.job.budget.check()?;
            let mut bodies = vec![Some(rule.body.clone()); self.outputs.len()];
            for (its_place, other) in self.rules.iter().enumerate().filter(|&(place, _)| self.overrules(place, at)) {
                let is_clash = self.table.policy == HitPolicy::Agreeing && !rule.is_default;
                let may_give_nothing = may_clash[its_place];
                let is_excluded = |&column: &usize| {
                    let (own, its) = (&rule.results[column], &other.results[column]);
                    let is_needed = own != its && (its_place > at || its.is_none() || is_read[column]);
                    own.is_some() && (is_clash || may_give_nothing || is_needed)
                };
                let mut columns = (0..self.outputs.len()).filter(is_excluded).peekable();
                if columns.peek().is_none() || !rule.may_overlap(other) {
                    continue;
                }
                may_clash[at] |= is_clash;
                let is_judged = rule.admitted.iter().chain(&other.admitted).all(Option::is_some);
                if is_clash && is_judged && its_place > at {
                    clashes.push(message!(decision_rule_pair, one = rule.line, other = other.line));
                }
                for column in columns {
                    exclusions += 1;
                    bodies[column].take_if(|_| other.body.is_empty());
                    bodies[column].iter_mut().for_each(|body| body.push(Literal::Not(other.body.clone())));
                }
            }
            if exclusions > MAX_EXCLUSIONS {
                return Err(self.job.over_limit(rule.line, message!(decision_rules_entangled, most = MAX_EXCLUSIONS)));
            }
            for ((&output, result), body) in self.outputs.iter().zip(&rule.results).zip(bodies) {
                let clause = result.as_ref().zip(body).map(|(result, body)| self.clause(output, None, result, body));
                loaded.declarations.extend(clause.map(|clause| (clause, rule.line)));
            }
        }
        let (output, is_sheet) = (self.outputs[0], self.table.sheet.is_some());
        loaded
            .notes
            .extend((!clashes.is_empty()).then(|| message!(decision_rules_clash, output, is_sheet, pairs = clashes)));
        Ok(())
    }

    /// Whether the rule at `at` gives nothing where the one at `other` applies too.
    fn overrules(&self, other: usize, at: usize) -> bool {
        let (its, own) = (&self.rules[other], &self.rules[at]);
        match self.table.policy {
            _ if its.is_default || own.is_default => !its.is_default,
            HitPolicy::Agreeing => its.results != own.results,
            HitPolicy::Priority => (&its.priority, other) < (&own.priority, at),
            _ => other < at,
        }
    }

    /// Each rule derives a term, such as `salary_term(ann, 2, 200)`, and one more clause aggregates them.
    fn collect(&self, aggregator: Aggregator, loaded: &mut LoadedTables) {
        let [total, number, term] = OWN_VARS.map(|name| Term::Var(Var::named(name)));
        for (column, &output) in self.outputs.iter().enumerate() {
            let terms = Value::name(&format!("{}_term", output.local_name().unwrap_or(&output.to_string())));
            let (any_term, mut default) = (about_subject(terms, [0, 1].map(|it| Term::Var(Var::anonymous(it)))), None);
            let mut declare = |declaration, line| loaded.declarations.push((declaration, line));
            for (nth, rule) in (1..).zip(self.rules) {
                match &rule.results[column] {
                    Some(result) if rule.is_default => default = Some(result),
                    Some(result) => declare(self.clause(terms, Some(nth), result, rule.body.clone()), rule.line),
                    None => {}
                }
            }
            let body = vec![about_subject(terms, [number, term])];
            let aggregate =
                Literal::Aggregate(Aggregate { result: total, aggregator, terms: vec![term, number], body });
            let is_zero_without_terms = aggregator == Aggregator::Count && default.is_none();
            let body = (!is_zero_without_terms).then(|| any_term.clone()).into_iter().chain([aggregate]).collect();
            declare(Declaration::Relation(Predicate { name: terms, arity: 3 }), self.table.line);
            declare(self.clause_giving(output, vec![total], body), self.table.line);
            if let Some(result) = default {
                declare(self.clause(output, None, result, vec![Literal::Not(vec![any_term])]), self.table.last_line);
            }
        }
    }

    fn clause(&self, name: Value, number: Option<i64>, result: &Expr, mut body: Vec<Literal>) -> Declaration {
        extend(&mut body, reads([result], self.names));
        let value = if let Expr::Term(term) = *result { term } else { Term::Var(Var::named(OWN_VARS[0])) };
        if matches!(result, Expr::Apply(..)) {
            body.push(Literal::Compare(Expr::Term(value), Comparator::Equal, result.clone()));
        }
        let number = number.map(|number| Term::Value(Value::integer(number)));
        self.clause_giving(name, number.into_iter().chain([value]).collect(), body)
    }

    fn clause_giving(&self, name: Value, terms: Vec<Term>, mut body: Vec<Literal>) -> Declaration {
        body.insert(0, about_subject(self.concept, []));
        let head = Atom::new(name, [Term::Var(Outcome::subject())].into_iter().chain(terms));
        Declaration::Clause(Arc::new(Clause { head, body }))
    }
}

impl ParsedRule {
    fn may_overlap(&self, other: &ParsedRule) -> bool {
        let cells = self.admitted.iter().zip(&other.admitted);
        cells.filter_map(|(own, its)| own.as_ref().zip(its.as_ref())).all(|(own, its)| !own.and(its).is_empty())
    }
}
