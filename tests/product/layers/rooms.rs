//! Keeps folders small, and the rooms (subfolders) of each module free of circles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::imports::{ItemPath, Sources};

const MOST_FILES: usize = 20;

#[test]
fn no_folder_has_too_many_files() {
    assert_eq!(crowded_folders(checked_files().iter().map(String::as_str)), [""; 0]);
}

#[test]
fn rooms_form_no_circle() {
    let is_test = |path: &str| path.split(['/', '.']).any(|part| part == "tests" || part == "testing");
    let paths = checked_files().into_iter().filter(|path| path.ends_with(".rs") && !is_test(path));
    let files =
        Vec::from_iter(paths.map(|path| (fs::read_to_string(super::root().join("src").join(&path)).unwrap(), path)));
    let faults = faults(&Sources::parse(files.iter().map(|(text, path)| (path.as_str(), text.as_str()))));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_crowded_folder_is_found() {
    let files = Vec::from_iter((0..=MOST_FILES).map(|number| format!("m/a/{number}.rs")));
    assert_eq!(crowded_folders(files.iter().map(String::as_str)), ["m/a"]);
    assert!(crowded_folders(files[1..].iter().map(String::as_str)).is_empty());
}

#[test]
fn a_circle_is_found_however_it_is_spelled() {
    let faults_with = |low: &str, high: &str| {
        faults(&Sources::parse([
            ("m/mod.rs", "pub use high::High as Renamed; pub use self::high::*;"),
            ("m/high/mod.rs", &format!("use super::low::Low; pub struct High; {high}")),
            ("m/low/mod.rs", "pub struct Low;"),
            ("m/low/file.rs", low),
        ]))
    };
    assert!(faults_with("// crate::m::high::High\nuse super::Low;", "impl Clone for Low { fn clone() {} }").is_empty());
    for import in [
        "use crate::m::high::High;",
        "use crate::{m::{high::{self}}};",
        "use super::super::high::High;",
        "use crate::m::Renamed;",
        "use crate::m::High;",
        "use crate::m::*;",
        "use crate::m as parent; fn f() { vec![parent::Renamed]; }",
    ] {
        assert_eq!(faults_with(import, "").len(), 1, "{import}");
    }
    assert_eq!(faults_with("", "impl<'a> Low<'a> { fn hidden() {} }").len(), 1);
}

/// Paths under `src`, with `/` between their parts.
fn checked_files() -> Vec<String> {
    fn list(folder: &Path, prefix: &str, files: &mut Vec<String>) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let path = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_file() {
                files.push(path);
            } else {
                list(&entry.path(), &format!("{path}/"), files);
            }
        }
    }
    let mut files = Vec::new();
    list(&super::root().join("src"), "", &mut files);
    files
}

fn crowded_folders<'a>(files: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut counts = BTreeMap::new();
    files.for_each(|path| *counts.entry(path.rsplit_once('/').unwrap_or_default().0).or_insert(0) += 1);
    counts.into_iter().filter(|&(_, count)| count > MOST_FILES).map(|(folder, _)| folder).collect()
}

/// The circles, and the methods that one room adds to another's type: those can be called with no import to show it.
fn faults(sources: &Sources) -> Vec<String> {
    let is_room = |module: &[String]| module.len() > 1 && sources.0.get(module).is_some_and(|file| file.is_folder);
    // The two rooms of one module that hold `from` and `to`.
    let rooms_apart = |from: &ItemPath, to: &ItemPath| {
        let depth = from.iter().zip(to).position(|(own, other)| own != other)?;
        let rooms = [&from[..=depth], &to[..=depth]];
        rooms.iter().all(|room| is_room(room)).then(|| rooms.map(|room| room.join("::")))
    };
    let (mut faults, mut examples) = (Vec::new(), BTreeMap::new());
    for (module, file) in &sources.0 {
        for item in sources.named_by(module) {
            let example = || format!("{} names {}", module.join("::"), item.join("::"));
            examples.extend(rooms_apart(module, &item).map(|rooms| (rooms, example())));
        }
        for item in file.extended_types.iter().flat_map(|path| sources.resolve(module, path)) {
            let fault = |_| format!("{} adds methods to {}, of another room", module.join("::"), item.join("::"));
            faults.extend(rooms_apart(module, &item).map(fault));
        }
    }
    let rooms = Vec::from_iter(BTreeSet::from_iter(examples.keys().flatten()));
    let number = |room| rooms.binary_search(&room).unwrap() as u32;
    let graph = DiGraph::<(), ()>::from_edges(examples.keys().map(|[from, to]| (number(from), number(to))));
    for circle in kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1) {
        let is_inside = |room| circle.contains(&number(room).into());
        let inside = examples.iter().filter(|(ends, _)| ends.iter().all(is_inside));
        faults.push(format!("a circle of rooms: {}", Vec::from_iter(inside.map(|pair| pair.1.as_str())).join("; ")));
    }
    faults
}
