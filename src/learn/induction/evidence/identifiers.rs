//! Recognises identifiers: features such as names and serial numbers, which say who an object is but not what it is
//! like.
//!
//! By their values alone, thirty surnames look just like thirty countries, so the feature's name is considered too.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::learn::induction::Feature;
use crate::model::{Kind, Value};

/// With fewer subjects than this, all-distinct values are no sign of an identifier.
const FEWEST_SUBJECTS: usize = 20;
/// In a category, at least one in this many pairs of objects share a value. For first names it is about one in 400.
const RAREST_MATCH: usize = 150;
/// A run of consecutive integers longer than this is taken for a counter, not for ages or scores.
const LONGEST_SCALE: usize = 120;

const NAMES: [&str; 8] = ["surname", "forename", "nickname", "fname", "lname", "vorname", "nachname", "apellido"];
/// Words that, together with "name", mean a person's name, as in `first_name`.
const WHOSE_NAME: [&str; 24] = [
    "first",
    "last",
    "middle",
    "given",
    "family",
    "maiden",
    "full",
    "user",
    "person",
    "applicant",
    "candidate",
    "claimant",
    "client",
    "contact",
    "customer",
    "defendant",
    "employee",
    "father",
    "member",
    "mother",
    "owner",
    "patient",
    "spouse",
    "student",
];
/// A feature named by just one of these words holds people's names, if it has many values.
const LIKELY_NAMES: [&str; 6] = ["name", "first", "last", "middle", "given", "initials"];
/// A feature whose name ends in one of these words numbers its subjects, as in `case_no`.
const NUMBERINGS: [&str; 9] = ["id", "no", "nr", "number", "ref", "reference", "ssn", "phone", "serial"];
const SCALES: [&str; 3] = ["age", "year", "years"];

/// Whether the feature only identifies its subjects. `objects` is everything that has a concept or a feature.
pub fn is_identifier(feature: &Feature, objects: &FxHashSet<Value>) -> bool {
    let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
    feature.pairs().for_each(|(_, value)| *counts.entry(value).or_default() += 1);
    let (subjects, values, words) = (feature.values.len(), counts.len(), words(feature.name));
    let is_link = counts.keys().filter(|value| objects.contains(value)).count() * 20 > values;
    if is_link {
        return false;
    }
    let is_numbering = words.last().is_some_and(|word| NUMBERINGS.contains(&word.as_str()))
        && values >= FEWEST_SUBJECTS
        && values * 2 >= subjects;
    if !counts.keys().all(|value| value.is_ordered()) {
        // However few objects have one, remarks that never repeat can only single those objects out.
        let are_remarks = counts.iter().all(|(value, &count)| value.kind() == Kind::Text && count == 1);
        return is_numbering
            || are_remarks
            || names_people(&words, subjects, values)
            || is_scattered(&counts, subjects);
    }
    let numbers = counts.keys().map(|value| value.as_number().filter(|number| number.is_integer()));
    let Some(numbers) = numbers.map(|number| i64::try_from(number?).ok()).collect::<Option<Vec<i64>>>() else {
        return false;
    };
    is_numbering
        || values == subjects && !words.iter().any(|word| SCALES.contains(&word.as_str())) && is_counter(&numbers)
}

/// `lastName` and `last_name` both give `last` and `name`.
fn words(name: Value) -> Vec<String> {
    let (mut spaced, mut after_small) = (String::new(), false);
    for letter in name.to_string().chars() {
        spaced.extend((after_small && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        after_small = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn names_people(words: &[String], subjects: usize, values: usize) -> bool {
    let joined = words.concat();
    let is_plain = words.iter().any(|word| NAMES.contains(&word.as_str()))
        || joined.strip_suffix("name").is_some_and(|start| WHOSE_NAME.iter().any(|word| start.ends_with(word)));
    let is_likely = LIKELY_NAMES.contains(&joined.as_str()) && (values > 8 || values * 2 > subjects);
    is_plain && values > 2 || is_likely && values > 3
}

/// Whether its values seldom repeat. A category with a long tail still has some common values.
fn is_scattered(counts: &FxHashMap<Value, usize>, subjects: usize) -> bool {
    let all: usize = counts.values().sum();
    let matches: usize = counts.values().map(|count| count * (count - 1)).sum();
    let seldom_match = counts.len() * 10 >= all && matches * RAREST_MATCH < all * (all - 1);
    subjects >= FEWEST_SUBJECTS && (counts.len() * 10 >= all * 9 || seldom_match)
}

/// Whether these distinct numbers look like a row counter: nearly consecutive, and not years, ages or scores.
fn is_counter(numbers: &[i64]) -> bool {
    let Some((&least, &most)) = numbers.iter().min().zip(numbers.iter().max()) else { return false };
    let are_years = least >= 1800 && most <= 2100;
    let counts_rows = least == 0 || least % 100 == 1 || least >= 1000 || numbers.len() > LONGEST_SCALE;
    numbers.len() >= FEWEST_SUBJECTS
        && most.abs_diff(least) <= numbers.len() as u64 * 3 / 2
        && counts_rows
        && !are_years
}
