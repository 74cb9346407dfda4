//! Keeps the layers that `docs/architecture.md` lists.

mod imports;
mod rooms;

use std::fs;
use std::path::{Path, PathBuf};

#[test]
fn each_module_imports_only_from_those_above_it() {
    let layers = layers();
    for entry in
        fs::read_dir(root().join("src")).unwrap().map(|entry| entry.unwrap()).filter(|entry| entry.path().is_dir())
    {
        let module = entry.file_name().into_string().unwrap();
        let place =
            layers.iter().position(|layer| *layer == module).unwrap_or_else(|| panic!("{module} is not in the table"));
        for (file, used) in imports(&entry.path()) {
            assert!(
                layers[..=place].contains(&used),
                "{} imports `{used}`, which is not above `{module}`",
                file.display()
            );
        }
    }
}

#[test]
fn no_module_imports_what_it_must_never_know() {
    let front_end = ["store", "engine", "reduce", "learn"];
    let forbidden: [(&str, &[&str]); 10] = [
        ("store", &["syntax", "agenda"]),
        ("engine", &["syntax", "store", "agenda"]),
        ("reduce", &["syntax", "store"]),
        ("learn", &["syntax", "store"]),
        ("exchange", &["learn"]),
        ("render", &front_end),
        ("repl", &front_end),
        ("server", &front_end),
        ("remote", &front_end),
        ("cli", &front_end),
    ];
    for (module, unknown) in forbidden {
        for (file, used) in imports(&root().join("src").join(module)) {
            assert!(!unknown.contains(&used.as_str()), "{} imports `{used}`", file.display());
        }
    }
}

/// A server frees a request's values when it ends, and uses their handles again.
#[test]
fn nothing_that_outlives_a_request_keeps_its_values_unnoticed() {
    const REVIEWED: &[&str] = &[
        "engine/rules/functions.rs",
        "engine/rules/subgoal.rs",
        "engine/schema/definition.rs",
        "engine/schema/dependencies.rs",
        "engine/storage/database.rs",
        "engine/storage/index.rs",
        "engine/storage/word_index.rs",
        "engine/storage/relation.rs",
        "exchange/tables/blanks.rs",
        "exchange/tables/formats/json.rs",
        "kb/session/value_readers.rs",
        "model/budget.rs",
        "model/error.rs",
        "model/memory.rs",
        "model/outcome.rs",
        "model/value",
        "reduce/decision/rule_tests.rs",
        "render/messages/mod.rs",
        "render/screen.rs",
    ];
    let mut waiting = vec![root().join("src")];
    while let Some(path) = waiting.pop() {
        if REVIEWED.iter().any(|reviewed| path.ends_with(reviewed)) {
            continue;
        }
        waiting.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let code = fs::read_to_string(&path).unwrap_or_default();
        assert!(
            !["thread_local!", "LazyLock<", "OnceLock<"].iter().any(|keeper| code.contains(keeper)),
            "{} keeps something between requests. It may hold or be keyed by a `Value` only if that was made within \
             `Scope::outside`, so key a cache by text. Then add the file to this test's list.",
            path.display()
        );
    }
}

#[test]
fn every_source_file_that_the_tour_names_is_there() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let quoted = page.split('`').skip(1).step_by(2);
    let paths = Vec::from_iter(quoted.filter(|text| text.contains('/') && !text.contains(['*', ' '])));
    assert!(paths.len() > 20, "{paths:?}");
    for path in paths {
        assert!(root().join("src").join(path).exists() || root().join(path).exists(), "{path} is gone");
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The first column of the page's first table.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| `")).map_while(|line| line.strip_prefix("| `"));
    rows.map(|row| row.split('`').next().unwrap().to_owned()).collect()
}

/// Each file under `path` with each module that it names after `crate::`. Tests may use any.
fn imports(path: &Path) -> Vec<(PathBuf, String)> {
    if path.file_stem().is_some_and(|name| name == "tests" || name == "testing") {
        return Vec::new();
    }
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| imports(&entry.unwrap().path())).collect();
    }
    let source = if path.extension().is_some_and(|extension| extension == "rs") {
        fs::read_to_string(path).unwrap()
    } else {
        String::new()
    };
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let module = |rest: &str| rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    lines.flat_map(|line| line.split("crate::").skip(1)).map(|rest| (path.to_owned(), module(rest))).collect()
}
