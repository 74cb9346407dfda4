//! `erase`, against the history that there would have been without the erased object.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use prentice::KnowledgeBase;

use crate::scripts::ScriptFiles;
use crate::support::{Base, Folder};

const START: &str = r#"
    concept applicant. task assess(?a) "Assess {?a}". solution approve(?a) "Approve {?a}".
    applicant(first). income(first, 5000). teach assess(first) => approve(first) because income(first, 5000).
"#;

fn open(store: &Path) -> Base {
    Base(KnowledgeBase::open(store).unwrap().session("expert"))
}

fn is_on_disk(folder: &Path, word: &str) -> bool {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match fs::read(&path) {
        Ok(bytes) => bytes.windows(word.len()).any(|there| there == word.as_bytes()),
        Err(_) => is_on_disk(&path, word),
    })
}

/// The dump of a moment, without the times of its verdicts.
fn contents_at(base: &mut Base, commit: usize) -> String {
    let files = ScriptFiles::default();
    base.0.set_files(Arc::new(files.clone()));
    base.run(&format!(r#"at {commit} dump "then.kb"."#));
    let untimed = |line: &str| match line.split_once("seconds: ") {
        Some((before, after)) => before.to_owned() + after.trim_start_matches(char::is_numeric),
        None => line.to_owned(),
    };
    Vec::from_iter(files.text("then.kb").lines().filter(|line| !line.starts_with('%')).map(untimed)).join("\n")
}

#[test]
fn every_moment_is_as_if_the_object_had_never_been_there() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut with, mut without) = (Base::with(START), Base::with(START));
        let mut names = ["p0", "p1", "p2", "zoe"].map(str::to_owned);
        let mut steps = Vec::from_iter((0..4).map(|person| (person, 0)));
        steps.extend((0..12).map(|_| (rng.usize(..4), rng.u8(1..5))));
        for (nth, &(person, kind)) in steps.iter().enumerate() {
            let (name, income) = (names[person].clone(), rng.u32(1..100) * 100);
            let statement = match kind {
                0 => format!("applicant({name}). income({name}, {income})."),
                2 => format!("retract income({name}, _). income({name}, {income})."),
                1 | 3 => format!("accept assess({name}) => approve({name})."),
                _ => {
                    names[person] = format!("{name}_{nth}");
                    format!("rename {name} to {}.", names[person])
                }
            };
            with.run(&format!("tick({nth}). {statement}"));
            without.run(&format!("tick({nth}). {}", if person == 3 { "" } else { &statement }));
        }
        with.run(&format!("erase {}.", names[3]));
        for commit in 1..=steps.len() + 1 {
            assert_eq!(
                contents_at(&mut with, commit),
                contents_at(&mut without, commit),
                "seed {seed}, commit {commit}"
            );
        }
        assert!(!with.column("history.", "what").concat().contains("zoe"));
        with.0.check(&[]).unwrap();
    }
}

#[test]
fn nothing_is_left_on_disk_and_the_others_keep_their_history() {
    let (files, store) = (Folder::new(), tempfile::tempdir().unwrap());
    let lessons = files.write("lessons.kb", "accept assess(zoe_quill) => approve(zoe_quill).");
    let mut base = open(store.path());
    base.run(START);
    for statement in [
        r#"applicant(zoe_quill). income(zoe_quill, 91234). note(zoe_quill, "Quince Row"). spouse(bo, zoe_quill)."#,
        &format!("load {lessons}."),
        "band(?a, own) :- income(?a, _), ?a != zoe_quill. band(zoe_quill, special) :- applicant(zoe_quill).",
        "band(?a, shared) :- spouse(?a, ?s), income(?s, ?n), ?n > 100. applicant(bo). accept band(bo, shared).",
        "publish band.",
        "agenda zoe_quill, bo as visits. next visits.",
        "retract note(zoe_quill, _).",
    ] {
        base.run(statement);
    }
    fs::write(store.path().join("prompt-history"), "show zoe_quill.").unwrap();
    let said = base.run("erase zoe_quill.").notes.join("\n");
    assert!(said.contains("lessons.kb") && said.contains("?a != erased_9_1"), "{said}");
    assert!(base.refusal("undo.").contains("gone for good"));
    assert_eq!(["zoe_quill", "Quince", "first"].map(|word| is_on_disk(store.path(), word)), [false, false, true]);
    drop(base);
    let mut base = open(store.path());
    for commit in 1..=9 {
        assert!(!contents_at(&mut base, commit).contains("91234"), "{commit}");
    }
    assert_eq!(base.column("history top 1.", "what"), ["erase …"]);
    assert_eq!(base.column("decide band for first.", "value"), ["own"]);
    assert_eq!(base.column("verdicts band(bo, shared).", "verdict"), ["accepted"]);
    base.0.check(&[]).unwrap();
}

#[test]
fn whoever_took_over_an_earlier_name_is_left_alone() {
    let mut base = Base::with("income(ann, 1).");
    for statement in ["rename ann to zoe.", "income(ann, 2).", "rename zoe to zed.", "undo.", "erase zoe."] {
        base.run(statement);
    }
    let incomes = [1, 2, 3, 4, 6].map(|commit| base.column(&format!("at {commit} ?- income(_, ?n)."), "n").concat());
    assert_eq!(incomes, ["", "", "2", "2", "2"]);
}

#[test]
fn erase_stands_alone_and_takes_only_objects_and_texts() {
    let (files, mut base) = (Folder::new(), Base::with(START));
    base.run(r#"applicant(zoe). note(first, "a friend of Zoe")."#);
    for (statement, cause) in [
        ("erase applicant.", "is something else"),
        ("erase 5000.", "is something else"),
        ("erase zoee.", "did you mean `zoe`"),
        ("p(a). erase zoe.", "the only statement"),
        ("erase zoe. p(a).", "the only statement"),
        (&format!("erase zoe. backup {}.", files.path("copy")), "the only statement"),
        (&format!("load {}.", files.write("a.kb", "erase zoe.")), "cannot stand in a file"),
    ] {
        assert!(base.refusal(statement).contains(cause), "{statement}");
    }
    base.run("try erase zoe.");
    assert!(base.run("erase zoe.").notes.concat().contains(r#"note(first, "a friend of Zoe")"#));
    base.run(r#"erase "a friend of Zoe"."#);
    assert!(base.column("at 2 ?- note(_, ?t).", "t").is_empty());
}

#[test]
fn values_that_only_the_object_had_leave_the_learned_rules_and_the_audit() {
    let (files, store) = (Folder::new(), tempfile::tempdir().unwrap());
    let row = |n: usize| format!("p{n},{n},{}\n", ["north,granted", "south,refused", "west,refused"][n % 3]);
    let rows = String::from_iter((0..90).map(row)) + "zoe,3,north,refused\nzed,4,quince_row,refused\n";
    let mut base = open(store.path());
    base.run(&format!(
        "import {} as applicant key id.",
        files.write("past.csv", &format!("id,n,area,outcome\n{rows}"))
    ));
    base.run("learn outcome.");
    base.run("adopt with bankrupt(p1, yes), no bankrupt(p0), no bankrupt(p3).");
    base.run("publish outcome.");
    assert!(is_on_disk(store.path(), "quince_row"));
    base.run("erase zoe, zed.");
    assert!(["zoe", "zed", "quince_row"].iter().all(|word| !is_on_disk(store.path(), word)));
    assert!(!contents_at(&mut base, 4).contains("outcome(erased"));
    base.run("applicant(new). area(new, north). n(new, 50). no bankrupt(new).");
    assert_eq!(base.column("decide outcome for new.", "value"), ["granted"]);
    base.0.check(&[]).unwrap();
}

#[test]
fn a_value_that_the_expert_wrote_or_someone_else_had_stays_in_the_rules() {
    let mut base = Base::with("applicant(zoe). tenure(zoe, squatter). area(zoe, north). area(bo, north).");
    base.run("band(?a, low) :- tenure(?a, squatter), area(?a, north). retract area(bo, north).");
    base.run("erase zoe.");
    base.run("applicant(cy). tenure(cy, squatter). area(cy, north).");
    assert_eq!(base.column("decide band for cy.", "value"), ["low"]);
}

#[test]
fn other_names_labels_and_own_blank_nodes_go_and_linked_objects_are_pointed_out() {
    let (files, store) = (Folder::new(), tempfile::tempdir().unwrap());
    let graph = r#"@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :q42 <http://www.w3.org/2000/01/rdf-schema#label> "Zoe Quill"@en ; owl:sameAs :zq ; :office _:shared .
        :zq :home [ :street "Quince Row" ; :position [ :grid "SE3033" ] ] .
        :bo :office _:shared . _:shared :street "Mill Lane" . :claim7 :by :zq ; :amount 12 ."#;
    let mut base = open(store.path());
    base.run(&format!("import {}.", files.write("people.ttl", graph)));
    base.run("scenario q42_appeal. scenario shared.");
    let said = base.run("erase q42.").notes.join("\n");
    assert!(said.contains("linked to claim7,") && said.contains("scenario q42_appeal"), "{said}");
    let words = ["Quill", "org/zq", "org/q42", "Quince", "SE3033", "Mill Lane"];
    assert_eq!(words.map(|word| is_on_disk(store.path(), word)), [false, false, false, false, false, true]);
}

#[test]
fn a_kill_leaves_all_of_an_erasure_or_none() {
    let (files, mut took) = (Folder::new(), Duration::ZERO);
    let [original, store] = ["original", "store"].map(|name| files.0.path().join(name));
    let mut base = open(&original);
    (0..20).for_each(|n| drop(base.run(&format!("visit(zoe_quill, {n}). visit(bo, {n})."))));
    // The first round is not killed, and shows how long the others have.
    for tenths in [None].into_iter().chain((0..10).map(Some)) {
        fs::remove_dir_all(&store).ok();
        base.run(&format!("backup {store:?}."));
        let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
        command.args(["--format", "json", "--db"]).arg(&store).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut input, mut answers) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        writeln!(input, "?- visit(bo, 0).\nerase zoe_quill.").unwrap();
        answers.next();
        let start = Instant::now();
        match tenths {
            Some(tenths) => std::thread::sleep(took * tenths / 10),
            None => took = answers.next().map(|_| start.elapsed()).unwrap(),
        }
        child.kill().unwrap();
        child.wait().unwrap();

        let mut killed = open(&store);
        let [hers, his] = ["zoe_quill", "bo"].map(|who| killed.column(&format!("?- visit({who}, ?n)."), "n").len());
        let is_erased = killed.column("history top 1.", "what") == ["erase …"];
        assert_eq!((hers, his), (if is_erased { 0 } else { 20 }, 20));
        assert!(is_erased != is_on_disk(&store, "zoe_quill") && (is_erased || tenths.is_some()));
        killed.0.check(&[]).unwrap();
    }
}
