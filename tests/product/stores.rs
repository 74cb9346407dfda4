//! The stores in `tests/stores`, which every later version must open. `tests/stores/make` writes one.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use prentice::kb::KnowledgeBase;
use prentice::model::{Change, Declaration, Record, Tree};
use prentice::store::{FORMAT, Store, TreeForm};

use crate::scripts::ScriptFiles;
use crate::support::Base;

#[test]
fn the_sample_stores_open_whole() {
    if std::env::var_os("MAKE_STORE").is_some() {
        make();
    }
    for format in 1..=FORMAT {
        let (copy, files) = (copy_of(&sample(format)), ScriptFiles::default());
        let mut base = open(copy.path(), &files);
        let dump = assert_matches_its_dump(&mut base, &files, &sample(format));
        assert_eq!(base.0.check(&[]).unwrap().failures, 0);
        assert_eq!(base.column("solve test(a).", "confidence"), ["judged"]);
        assert_eq!(base.column("at 1 ?- firm(?f).", "f"), ["u", "v"]);
        assert_eq!(base.column("dismissals.", "rule"), ["R2"]);
        drop(base);
        assert_has_every_kind(&Store::open(copy.path()).unwrap().1, format);
        if format == FORMAT {
            assert_eq!(dump, fs::read_to_string(sample(format).with_extension("kb")).unwrap());
        }
    }
}

pub fn copy_of(store: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(store).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

/// The dump beside `sample` restores to the state that `base` has. Gives the dump of that state.
#[track_caller]
pub fn assert_matches_its_dump(base: &mut Base, files: &ScriptFiles, sample: &Path) -> String {
    let mut restored = Base::with("");
    restored.0.set_files(Arc::new(files.clone()));
    files.put("sample.kb", &fs::read_to_string(sample.with_extension("kb")).unwrap());
    restored.run(r#"load "sample.kb". dump "restored.kb"."#);
    base.run(r#"dump "opened.kb"."#);
    assert_eq!(files.text("opened.kb"), files.text("restored.kb"));
    let [old, new] = ["sample.kb", "opened.kb"].map(|name| files.text(name));
    // An upgrade moves a typed clause's turn out of its line, and changes the tests in a learned rule's caption.
    let statements = old.split("restore record").next().unwrap().lines().filter(|line| !line.starts_with("restore "));
    let cases = old.lines().filter(|line| line.starts_with("% accepted") || line.starts_with("% rejected"));
    for line in statements.filter(|line| !line.starts_with('%')).chain(cases) {
        assert!(new.lines().any(|other| other == line), "{line} is lost");
    }
    new
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores")
}

fn sample(format: u16) -> PathBuf {
    folder().join(format!("format-{format}"))
}

pub fn open(store: &Path, files: &ScriptFiles) -> Base {
    let mut session = KnowledgeBase::open(store).unwrap().session("expert");
    session.set_files(Arc::new(files.clone()));
    Base(session)
}

fn make() {
    let (scratch, files) = (tempfile::tempdir().unwrap(), ScriptFiles::default());
    for entry in fs::read_dir(folder().join("sources")).unwrap().map(Result::unwrap) {
        files.put(entry.file_name().to_str().unwrap(), &fs::read_to_string(entry.path()).unwrap());
    }
    let script = files.text("script.kb");
    let mut transactions = script.lines().filter(|line| !line.starts_with('%'));
    open(scratch.path(), &files).run(transactions.next().unwrap());
    let (store, additions) = Store::open(scratch.path()).unwrap();
    store.checkpoint(additions).unwrap();
    drop(store);
    let mut base = open(scratch.path(), &files);
    transactions.chain([r#"dump "all.kb"."#]).for_each(|transaction| drop(base.run(transaction)));
    drop(base);
    fs::write(sample(FORMAT).with_extension("kb"), files.text("all.kb")).unwrap();
    fs::remove_dir_all(sample(FORMAT)).ok();
    Store::open(scratch.path()).unwrap().0.backup(&sample(FORMAT)).unwrap();
}

fn assert_has_every_kind(changes: &[Change], format: u16) {
    let (mut declarations, mut records) = (kinds::<Declaration>(), kinds::<Record>());
    if format == 1 {
        declarations.retain(|kind| !["OpenConcept", "Key", "Parameter", "Expectation"].contains(&kind.as_str()));
        records.retain(|kind| !["Address", "Version", "Tables"].contains(&kind.as_str()));
    }
    for change in changes {
        match change {
            Change::Declaration(_, declaration, _) => declarations.remove(kind_of(declaration)),
            Change::Record(_, record) => records.remove(kind_of(record)),
            Change::Facts(..) => continue,
        };
    }
    assert!(declarations.is_empty() && records.is_empty(), "sources/script.kb makes no {declarations:?} {records:?}");
}

/// An enum's variants, as the complaint about something else lists them.
fn kinds<T: TreeForm>() -> BTreeSet<String> {
    let complaint = T::from_tree(Tree::List(Vec::new())).err().unwrap().to_string();
    let kinds: BTreeSet<String> = complaint.split('`').skip(1).step_by(2).map(str::to_owned).collect();
    assert!(kinds.contains("Rule"), "{complaint}");
    kinds
}

fn kind_of(variant: &impl TreeForm) -> &'static str {
    let Ok(Tree::Map(entries)) = variant.to_tree() else { panic!("a variant without contents") };
    let Tree::Word(kind) = entries[0].0 else { panic!("a variant without a name") };
    kind
}
