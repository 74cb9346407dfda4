//! A table's columns as facts and declarations, and the report on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::body::{TableBody, TableColumn};
use super::grid::MAX_COLUMNS;
use super::roles::{self, ColumnType};
use super::{blanks, kinds, names, values};
use crate::exchange::Naming;
use crate::exchange::import::{ImportJob, Imported, excerpt};
use crate::model::{
    Cell, ColumnRole, DecimalMark, Declaration, FactBatch, Kind, Message, Notation, Predicate, Quality, Result, Table,
    TableLayout, Value, message,
};

pub fn state(mut body: TableBody, job: &ImportJob, mut notes: Vec<Message>) -> Result<Imported> {
    let (concept, objects) = (body.concept, names::objects(&body, job)?);
    blanks::remove(&mut body, &objects, job, &mut notes)?;
    let choose = |(position, column)| {
        job.budget.check()?;
        if body.key == Some(position) {
            Ok(ColumnType::IGNORED)
        } else {
            roles::choose(column, &body, &objects, job, &mut notes)
        }
    };
    let readings: Vec<ColumnType> = body.columns.iter().enumerate().map(choose).collect::<Result<_>>()?;
    let marks = marks(&body, &readings, job);

    let key = body.key.map(|key| body.columns[key].header.clone());
    let mut layout = TableLayout { concept, key, columns: Vec::new() };
    let mut declarations = vec![Declaration::Concept(concept)];
    let batch = |predicate| FactBatch::new(job.scenario, job.source, predicate);
    let mut batches =
        vec![FactBatch { values: objects.clone(), lines: body.rows.clone(), ..batch(Predicate::concept(concept)) }];
    let mut notations = Vec::new();
    let mut report = Table::new(&["column", "feature", "type", "values", "blank", "example"]);
    // Each column's cells make room for the next one's facts.
    for (position, (column, reading)) in std::mem::take(&mut body.columns).into_iter().zip(readings).enumerate() {
        job.budget.check()?;
        let (column, body) = (&column, &body);
        let (role, explain) = (reading.role, |error| reading.explain(error, column));
        let mut describe = |feature: Option<Value>, holds: &str, example: Option<&Value>| {
            let (filled, example) = (column.cells.len(), example.map(|value| excerpt(&value.to_string(), 40)));
            let feature = feature.map(|feature| feature.to_string());
            let blank = body.rows.len() - filled;
            report.push([
                Cell::text(&column.header),
                feature.into(),
                holds.into(),
                filled.into(),
                blank.into(),
                example.into(),
            ]);
        };
        let (kind, values) = match role {
            _ if body.key == Some(position) => {
                describe(None, "key", objects.first());
                continue;
            }
            ColumnRole::Ignored => {
                describe(None, "ignored", None);
                continue;
            }
            ColumnRole::Holds(Kind::Number) => {
                (Kind::Number, values::numbers(column, marks[position], job).map_err(explain)?)
            }
            ColumnRole::Holds(Kind::Date) => (Kind::Date, values::dates(column, job, &mut notes).map_err(explain)?),
            ColumnRole::Holds(Kind::Text) => {
                (Kind::Text, column.cells.iter().map(|cell| Value::text(cell.text)).collect())
            }
            ColumnRole::Holds(Kind::Name) | ColumnRole::Concept => {
                (Kind::Name, names::categories(column, body.naming, job, &mut notes)?)
            }
            ColumnRole::Link(target) => {
                (Kind::Name, names::links(column, target, target == concept, body.naming, job)?)
            }
        };
        let cells = subjects(column, body, &objects).zip(&values);
        if role == ColumnRole::Concept {
            let mut members: BTreeMap<Value, FactBatch> = BTreeMap::new();
            for ((object, row), &class) in cells {
                members.entry(class).or_insert_with(|| batch(Predicate::concept(class))).push(&[object], row);
                if members.len() > MAX_COLUMNS {
                    return Err(job.over_limit(
                        row,
                        message!(table_too_many_concepts, column = &column.header, most = MAX_COLUMNS),
                    ));
                }
            }
            declarations.extend(members.keys().map(|&class| Declaration::Concept(class)));
            layout
                .columns
                .extend(members.keys().map(|&class| (column.header.clone(), Predicate::concept(class), kind)));
            batches.extend(members.into_values());
            describe(None, "concept", values.first());
            continue;
        }
        let feature = job.context.resolve(&column.name, Naming::Column)?;
        let mut facts = batch(Predicate::feature(feature));
        facts.values.reserve_exact(2 * values.len());
        facts.lines.reserve_exact(values.len());
        cells.for_each(|((object, row), &value)| facts.push(&[object, value], row));
        batches.push(facts);
        declarations.push(Declaration::Feature(feature));
        declarations.push(Declaration::Quality { feature, quality: Quality::Open });
        // How many values an imported property may have is for its ontology to say.
        let single = Declaration::Quality { feature, quality: Quality::Single };
        declarations.extend(feature.local_name().is_none().then_some(single));
        layout.columns.push((column.header.clone(), Predicate::feature(feature), kind));
        let mark = marks[position].filter(|_| kind == Kind::Number);
        let order = (kind == Kind::Date).then(|| values::date_order(column, job)).flatten();
        let header = column.header.clone();
        notations.extend((mark.is_some() || order.is_some()).then_some(Notation { header, mark, order }));
        let holds = match role {
            ColumnRole::Link(target) => format!("link to {target}"),
            _ if kind == Kind::Date && values.iter().any(|value| value.as_instant().is_some()) => "instant".to_owned(),
            _ => kind.to_string(),
        };
        describe(Some(feature), &holds, values.first());
    }
    declarations.push(Declaration::Table(Arc::new(layout)));
    declarations.sort();
    declarations.dedup();
    batches.retain(|batch| !batch.is_empty());

    notes.insert(0, message!(table_rows_read, rows = objects.len(), concept, is_numbered = body.key.is_none()));
    Ok(Imported {
        batches,
        declarations: declarations.into_iter().map(|declaration| (declaration, 0)).collect(),
        report,
        notes,
        notations,
        ..Imported::default()
    })
}

/// Each column's decimal mark, from the first that tells: the option, its own numbers, other columns' numbers, the
/// format.
fn marks(body: &TableBody, readings: &[ColumnType], job: &ImportJob) -> Vec<Option<DecimalMark>> {
    let own = |(column, reading): (&TableColumn, &ColumnType)| {
        (reading.role == ColumnRole::Holds(Kind::Number)).then(|| kinds::shown_mark(&column.cells))?
    };
    let shown: Vec<Option<DecimalMark>> = body.columns.iter().zip(readings).map(own).collect();
    let common = match shown.iter().flatten().next() {
        None => body.usual_mark,
        Some(&first) => shown.iter().flatten().all(|&mark| mark == first).then_some(first),
    };
    shown.into_iter().map(|own| job.options.decimal.or(own).or(common)).collect()
}

/// The object and row of each of the column's cells.
fn subjects(column: &TableColumn, body: &TableBody, objects: &[Value]) -> impl Iterator<Item = (Value, u32)> {
    let mut next = 0;
    column.cells.iter().map(move |cell| {
        if body.rows[next] != cell.row {
            next += body.rows[next..].partition_point(|&row| row < cell.row);
        }
        next += 1;
        (objects[next - 1], cell.row)
    })
}
