//! A file that is read under another path than before: its folder has moved, or a link leads elsewhere.

use std::fs;

use prentice::KnowledgeBase;

use crate::support::{Base, Folder};

const LAW: &str = "over(?a) :- income(?a, ?n), ?n > 150.";

fn open(folder: &Folder, store: &str) -> Base {
    Base(KnowledgeBase::open(folder.0.path().join(store)).unwrap().session("expert"))
}

fn make_folder(folder: &Folder, name: &str) {
    fs::create_dir_all(folder.0.path().join(name)).unwrap();
}

fn rename(folder: &Folder, from: &str, to: &str) {
    fs::rename(folder.0.path().join(from), folder.0.path().join(to)).unwrap();
}

#[test]
fn a_project_that_moves_with_its_store_keeps_its_files() {
    let folder = Folder::new();
    make_folder(&folder, "old");
    folder.write("old/law.kb", LAW);
    folder.write("old/rows.csv", "id,income\nann,200\n");
    let lesson = "import \"rows.csv\" as person. load \"law.kb\". task t(?x). solution s(?x). \
                  vip(di). teach t(di) => s(di) because vip(di).";
    let (main, spare) = (folder.write("old/main.kb", lesson), folder.write("old/spare.kb", "spare(a)."));
    open(&folder, "old/db").run(&format!("load {main}. load {spare}. forget R1."));
    rename(&folder, "old", "new");
    folder.write("new/law.kb", &LAW.replace("150", "500"));
    folder.write("new/rows.csv", "id,income\nbo,300\ncy,600\n");

    let mut base = open(&folder, "new/db");
    assert!(base.refusal(&format!("dump {}.", folder.path("new/law.kb"))).contains("has read"));
    let notes = base.run(&format!("load {}.", folder.path("new/main.kb"))).notes;
    assert!(notes.iter().any(|note| note.starts_with("main.kb takes the place of")), "{notes:?}");
    assert_eq!(base.column("?- person(?x).", "x"), ["bo", "cy"]);
    assert_eq!(base.column("?- over(?x).", "x"), ["cy"]);
    assert!(base.column("rules.", "rule").is_empty(), "a lesson ran again");
    base.run(&format!("forget {}.", folder.path("new/spare.kb")));
    assert!(base.column("files.", "file").iter().all(|file| file.contains("/new/")));
}

#[test]
fn files_that_move_without_the_store_are_known_by_their_contents() {
    let (folder, mut base) = (Folder::new(), Base::with(""));
    make_folder(&folder, "old");
    let (law, rows) = (folder.write("old/law.kb", LAW), folder.write("old/rows.csv", "id,income\nann,200\nbo,9\n"));
    base.run(&format!("load {law}. import {rows} as person."));
    rename(&folder, "old", "new");
    let law = folder.write("new/law.kb", &LAW.replace("150", "500"));
    base.run(&format!("load {law}. import {}.", folder.write("new/rows.csv", "id,income\nann,300\n")));
    assert_eq!(base.column("?- person(?x).", "x"), ["ann"]);
    assert!(base.column("?- over(?x).", "x").is_empty());

    rename(&folder, "new", "next");
    let others = folder.write("next/rows.csv", "id,income\ncy,1\n");
    let notes = base.run(&format!("import {others} as person.")).notes;
    assert!(notes.iter().any(|note| note.contains("stays in force")), "{notes:?}");
    assert_eq!(base.column("?- person(?x).", "x"), ["ann", "cy"]);
}

#[test]
fn namesakes_in_two_folders_stay_apart() {
    let folder = Folder::new();
    let mut base = open(&folder, "db");
    for (name, limit) in [("a", "150"), ("b", "500")] {
        make_folder(&folder, name);
        base.run(&format!("load {}.", folder.write(&format!("{name}/law.kb"), &LAW.replace("150", limit))));
    }
    assert_eq!(base.column("files.", "file").len(), 2);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_elsewhere_replaces_its_old_file() {
    let (folder, mut base) = (Folder::new(), Base::with(""));
    let link = |name: &str, target: &str| {
        fs::remove_file(folder.0.path().join(name)).ok();
        std::os::unix::fs::symlink(target, folder.0.path().join(name)).unwrap();
        folder.path(name)
    };
    let january = folder.write("january.csv", "id,income\nann,200\n");
    folder.write("february.csv", "id,income\nbo,300\n");
    base.run(&format!("import {} as person.", link("latest.csv", "january.csv")));
    base.run(&format!("import {}.", link("latest.csv", "february.csv")));
    assert_eq!(base.column("?- person(?x).", "x"), ["bo"]);
    base.run(&format!("import {january} as person. import {}.", folder.path("latest.csv")));
    assert_eq!(base.column("?- person(?x).", "x"), ["ann", "bo"]);

    for (version, limit) in [("v1", "150"), ("v2", "250")] {
        make_folder(&folder, version);
        folder.write(&format!("{version}/law.kb"), &LAW.replace("150", limit));
        folder.write(&format!("{version}/main.kb"), "load \"law.kb\".");
    }
    for (name, target, path) in [("current", "", "current/main.kb"), ("current.kb", "/main.kb", "current.kb")] {
        for (version, over) in [("v1", &["ann", "bo"][..]), ("v2", &["bo"])] {
            link(name, &format!("{version}{target}"));
            base.run(&format!("load {}.", folder.path(path)));
            assert_eq!(base.column("?- over(?x).", "x"), over);
        }
    }
}
