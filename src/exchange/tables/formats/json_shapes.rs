//! The rows in a JSON document that is not itself an array of objects: pandas' layouts, and rows wrapped in a key.

use serde_json::{Map, Value as Json};

pub type JsonRow = Vec<(String, Json)>;

/// The rows, and the path of keys that leads to them. `None` if the document is one row.
pub fn rows(document: &Json) -> Option<(Vec<JsonRow>, String)> {
    if let Json::Object(fields) = document {
        if let (Some(Json::Array(names)), Some(Json::Array(data))) = (fields.get("columns"), fields.get("data"))
            && data.iter().all(Json::is_array)
        {
            let labels = fields.get("index").and_then(Json::as_array).into_iter().flatten().map(text);
            return Some((labelled(data.iter().map(|row| named(names, row)).collect(), labels), String::new()));
        }
        if let Some(rows) = of_columns(fields).or_else(|| of_labels(fields)) {
            return Some((rows, String::new()));
        }
    }
    let (path, items) = longest_table(document, 3)?;
    let rows = match &items[0] {
        Json::Array(names) if names.iter().all(Json::is_string) && items.len() > 1 => {
            items[1..].iter().map(|row| named(names, row)).collect()
        }
        _ => items.iter().map(|row| named(&[], row)).collect(),
    };
    Some((rows, path))
}

fn text(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), str::to_owned)
}

fn named(names: &[Json], row: &Json) -> JsonRow {
    let name = |at: usize| names.get(at).map_or_else(|| format!("column_{}", at + 1), text);
    match row {
        Json::Object(fields) => fields.clone().into_iter().collect(),
        _ => row.as_array().into_iter().flatten().enumerate().map(|(at, cell)| (name(at), cell.clone())).collect(),
    }
}

/// Puts the rows' labels in a first column without a name, unless they only count the rows.
fn labelled(mut rows: Vec<JsonRow>, labels: impl Iterator<Item = String> + Clone) -> Vec<JsonRow> {
    if !labels.clone().zip(0..).all(|(label, nth): (_, usize)| label == nth.to_string()) {
        rows.iter_mut().zip(labels).for_each(|(row, label)| row.insert(0, (String::new(), label.into())));
    }
    rows
}

/// `{"age": [30, 41], "town": ["Leeds", "York"]}`
fn of_columns(fields: &Map<String, Json>) -> Option<Vec<JsonRow>> {
    let is_plain = |cell: &Json| !cell.is_object() && !cell.is_array();
    let length = fields.values().next()?.as_array()?.len();
    let fits =
        |column: &Json| column.as_array().is_some_and(|cells| cells.len() == length && cells.iter().all(is_plain));
    let row = |at: usize| fields.iter().map(|(name, column)| (name.clone(), column[at].clone())).collect();
    fields.values().all(fits).then(|| (0..length).map(row).collect())
}

/// Objects in an object: either `{"age": {"ann": 30}}` or `{"ann": {"age": 30}}`.
fn of_labels(fields: &Map<String, Json>) -> Option<Vec<JsonRow>> {
    let inner = fields.values().map(Json::as_object).collect::<Option<Vec<_>>>()?;
    let first = *inner.first()?;
    if !inner.iter().all(|other| other.keys().any(|key| first.contains_key(key)))
        || longest_table(&fields[fields.keys().next()?], 1).is_some() && inner.len() == 1
    {
        return None;
    }
    let are_numbers = |map: &Map<String, Json>| map.keys().all(|key| key.parse::<f64>().is_ok());
    let is_mixed = |cells: &mut dyn Iterator<Item = &Json>| {
        let mut types = cells.filter(|cell| !cell.is_null()).map(std::mem::discriminant);
        types.next().is_some_and(|first| types.any(|other| other != first))
    };
    // A column has one type, a row's label may be a number, and there are mostly more rows than columns.
    let as_columns = (
        inner.iter().all(|other| other.keys().eq(first.keys()) && !is_mixed(&mut other.values())),
        !are_numbers(fields),
        are_numbers(first) || first.len() >= fields.len(),
    );
    let rows_differ = first.keys().any(|key| is_mixed(&mut inner.iter().filter_map(|other| other.get(key))));
    Some(if as_columns == (true, true, true) || as_columns.0 && rows_differ || as_columns.1 && are_numbers(first) {
        let row = |label| fields.iter().map(|(name, column)| (name.clone(), column[label].clone())).collect();
        labelled(first.keys().map(row).collect(), first.keys().cloned())
    } else {
        labelled(fields.values().map(|row| named(&[], row)).collect(), fields.keys().cloned())
    })
}

/// The longest array of objects or of arrays, at most `depth` keys deep.
fn longest_table(json: &Json, depth: usize) -> Option<(String, &[Json])> {
    match json {
        Json::Array(items) if items.iter().all(Json::is_object) || items.iter().all(Json::is_array) => {
            (!items.is_empty()).then(|| (String::new(), &items[..]))
        }
        // In pandas' layout `table`, the schema lists the columns.
        Json::Object(fields) if depth > 0 => {
            let inner = fields.iter().filter(|(key, _)| *key != "schema").filter_map(|(key, inner)| {
                longest_table(inner, depth - 1)
                    .map(|(path, items)| (format!("{key}.{path}").trim_end_matches('.').to_owned(), items))
            });
            inner.max_by_key(|(_, items)| items.len())
        }
        _ => None,
    }
}
