use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::*;
use crate::model::{Abbreviations, Value};

fn filled(words: &str, fields: Vec<(&'static str, Field)>) -> String {
    let mut text = String::new();
    let pieces = parse(&mut words.chars().peekable());
    Wording::new(&Abbreviations::default()).fill(&pieces, &Message::new("test", fields), None, &mut text);
    text
}

#[test]
fn options_shape_a_field() {
    let names = || Field::list(["old_age", "Ann Lee", "c"].map(Value::name));
    for (words, expected) in [
        ("{all}", "old_age, 'Ann Lee' and c"),
        ("{all:1 word capital}", "Old age and 2 more"),
        ("{all:bare quoted or}", "`old_age`, `Ann Lee` or `c`"),
        ("{all:a join=;_}", "an old_age; an 'Ann Lee'; a c"),
        (
            "{all:#past_decision} {all:/is/are}, {one:#category/categories} {one:/is/are}",
            "3 past decisions are, 1 category is",
        ),
        ("[{none:unless}a][{one:unless}b][{one:is=1}c][{one:is=2}d] {all:cut=1 join=_}", "ac o… '… c"),
        ("[[{{x}}]][ for {none}][ of {one}[ and {none}] ]", "[{x}] of 1 "),
    ] {
        assert_eq!(filled(words, vec![("all", names()), ("one", 1_usize.into()), ("none", Field::Null)]), expected);
    }
}

#[test]
fn every_code_has_words_that_use_only_its_fields_and_all_words_have_a_use() {
    let mut uses = BTreeMap::new();
    find_uses(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut uses);
    let mut faults = Vec::new();
    let mut seen = BTreeSet::new();
    for (code, _) in entries() {
        faults.extend((!seen.insert(code)).then(|| format!("{code} has words twice")));
        faults.extend((!uses.contains_key(code)).then(|| format!("{code} is never used")));
    }
    for (code, field_lists) in &uses {
        let Some(pieces) = WORDS.get(&code[..]) else {
            faults.push(format!("{code} has no words"));
            continue;
        };
        faults.extend((field_lists.len() > 1).then(|| format!("{code} is given different fields: {field_lists:?}")));
        let missing =
            fields_in(pieces).into_iter().filter(|name| field_lists.iter().any(|given| !given.contains(*name)));
        faults.extend(missing.map(|name| format!("{code} is not given `{name}`")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fields_in(pieces: &[WordingPart]) -> Vec<&str> {
    let names = pieces.iter().flat_map(|piece| match piece {
        WordingPart::Words(_) => Vec::new(),
        WordingPart::Field { name, .. } => vec![&name[..]],
        WordingPart::Optional(inner) => fields_in(inner),
    });
    names.collect()
}

/// For each code after `message!(` or `error!(`: the sets of fields that it is given.
fn find_uses(path: &Path, uses: &mut BTreeMap<String, BTreeSet<BTreeSet<String>>>) {
    if path.is_dir() {
        return std::fs::read_dir(path).unwrap().for_each(|entry| find_uses(&entry.unwrap().path(), uses));
    }
    if path.extension().is_none_or(|extension| extension != "rs")
        || path.ends_with("message.rs")
        || path.ends_with(file!())
    {
        return;
    }
    let source = std::fs::read_to_string(path).unwrap();
    for rest in ["message!(", "error!("].iter().flat_map(|opening| source.split(opening).skip(1)) {
        let whole = &source[rest.as_ptr() as usize - source.as_ptr() as usize..];
        let mut names = arguments(whole).into_iter().map(|argument| {
            let argument = argument.split('=').next().unwrap_or_default();
            argument.rsplit(':').next().unwrap_or_default().trim().to_owned()
        });
        let code = names.next().unwrap_or_default();
        uses.entry(code).or_default().insert(names.filter(|name| !name.is_empty()).collect());
    }
}

/// The text between the commas of a call, up to its closing bracket. Commas inside brackets or quotes do not count.
fn arguments(text: &str) -> Vec<String> {
    let (mut arguments, mut depth, mut characters) = (vec![String::new()], 0, text.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' => {
                while let Some(inside) = characters.next().filter(|&inside| inside != '"') {
                    characters.by_ref().take(usize::from(inside == '\\')).for_each(drop);
                }
            }
            '\'' if characters.clone().nth(1) == Some('\'') => drop(characters.nth(1)),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 0 => arguments.push(String::new()),
            _ => arguments.last_mut().into_iter().for_each(|last| last.push(character)),
        }
    }
    arguments
}

#[test]
fn parts_keep_values_typed_and_take_only_the_catalogs_backticks_for_code() {
    let abbreviations = Abbreviations::default();
    let wording = Wording::new(&abbreviations);
    let cause =
        Message::new("sheet_ambiguous", vec![("sheets", Field::text("a`b")), ("option", Field::text("sheet 1"))]);
    let parts = wording.parts(&Message::new("would_say", vec![("note", cause.into())]));
    let code = serde_json::json!({"kind": "code", "text": "sheet 1"});
    assert!(parts[1].as_str().is_some_and(|words| words.starts_with(char::is_uppercase)), "{parts:?}");
    assert_eq!(parts[2], "\"a`b\"");
    assert_eq!(parts[4..], [code, ".".into()]);

    let parts = wording.parts(&Message::new("a_concept", vec![("concept", Value::name("old_firm").into())]));
    assert_eq!((parts[0].as_str(), parts[1]["words"].as_str()), (Some("an "), Some("old firm")));
}
