//! LOLIB matrices: an optional title, the number of items, and then the weight for putting item i before item j.

use super::{Preferences, count, lines, numbered};
use crate::agenda::{Item, MAX_OPINIONS, Weight};
use crate::exchange::import::ImportJob;
use crate::model::{Result, message};

const MAX_SIZE: usize = MAX_OPINIONS.isqrt();

/// Whether the first or second line is nothing but numbers.
pub(super) fn recognises(text: &str) -> bool {
    lines(text).take(2).any(|(_, line)| is_numbers(line))
}

pub(super) fn read(text: &str, job: &ImportJob) -> Result<Preferences> {
    let has_title = lines(text).next().is_some_and(|(_, line)| line.starts_with(|c: char| !c.is_ascii_digit()));
    let mut words = lines(text)
        .skip(usize::from(has_title))
        .flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)));
    let (mut line, first) = words.next().unwrap_or_default();
    let size = count(first, message!(want_item_count), line, job)?;
    if size > MAX_SIZE {
        return Err(job.over_limit(line, message!(matrix_too_large, size, most = MAX_SIZE)));
    }
    let mut preferences = numbered(size);
    for row in 0..size {
        job.budget.check()?;
        for column in 0..size {
            let Some((number, word)) = words.next() else {
                let read = row * size + column;
                return Err(job.error(line, message!(matrix_cut_short, read, size)));
            };
            line = number;
            let amount: f64 =
                word.parse().map_err(|_| job.error(line, message!(matrix_weight_expected, found = word)))?;
            if row != column && amount != 0.0 {
                let weight = Weight::additive(amount).map_err(|error| error.at(job.place(line)))?;
                preferences.opinions.add(row as Item, column as Item, weight)?;
            }
        }
    }
    match words.next() {
        Some((line, word)) => Err(job.error(line, message!(matrix_too_long, found = word, size))),
        None => Ok(preferences),
    }
}

fn is_numbers(line: &str) -> bool {
    line.split_whitespace().all(|word| word.parse::<f64>().is_ok())
}
