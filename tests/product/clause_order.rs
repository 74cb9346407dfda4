//! The order in which clauses decide follows from what was done, and never from a file's name.

use std::sync::Arc;

use prentice::kb::KnowledgeBase;

use crate::scripts::ScriptFiles;
use crate::support::Base;

fn fresh(files: &ScriptFiles) -> Base {
    let mut session = KnowledgeBase::in_memory().session("expert");
    session.set_files(Arc::new(files.clone()));
    Base(session)
}

fn clause(value: &str) -> String {
    format!("outcome(?x, {value}) :- case(?x), not barred(?x, {value}).")
}

/// Found by barring each winner in turn, which is undone afterwards.
fn order(base: &mut Base, count: usize) -> Vec<String> {
    let mut values = Vec::new();
    for _ in 0..count {
        let value = base.column("decide outcome for c.", "value").remove(0);
        base.run(&format!("barred(c, {value})."));
        values.push(value);
    }
    (0..count).for_each(|_| drop(base.run("undo.")));
    values
}

#[test]
fn typed_clauses_come_first_and_then_files_as_first_loaded() {
    let files = ScriptFiles::default();
    files.put("z.kb", "concept case. case(c). barred(d, none).");
    files.put("m.kb", &format!("{}\nload \"a.kb\".\n{}", clause("m2"), clause("m1")));
    files.put("a.kb", &clause("a"));
    let mut base = fresh(&files);
    base.run(r#"load "z.kb". load "m.kb"."#);
    base.run(&format!("{} {}", clause("t2"), clause("t1")));
    files.put("z.kb", &format!("{}\n{}", files.text("z.kb"), clause("z")));
    files.put("b.kb", &files.text("z.kb"));
    let expected = ["t2", "t1", "z", "m2", "m1", "a"];
    for statement in
        [r#"load "z.kb"."#, r#"load "m.kb"."#, r#"load "b.kb" replacing "z.kb"."#, "rename case to claim.", "undo."]
    {
        base.run(statement);
        assert_eq!(order(&mut base, 6), expected, "{statement}");
    }
    base.run(r#"forget "m.kb"."#);
    base.run("undo.");
    base.run(r#"dump "all.kb"."#);
    let mut restored = fresh(&files);
    restored.run(r#"load "all.kb"."#);
    assert_eq!(order(&mut restored, 6), expected);
}

#[test]
fn clauses_on_one_line_keep_their_order() {
    let files = ScriptFiles::default();
    files.put("line.kb", &format!("case(c). barred(d, none). {} {} {}", clause("z"), clause("a"), clause("m")));
    let (mut base, mut restored) = (fresh(&files), fresh(&files));
    base.run(r#"load "line.kb". dump "all.kb"."#);
    restored.run(r#"load "all.kb"."#);
    for base in [&mut base, &mut restored] {
        assert_eq!(order(base, 3), ["z", "a", "m"]);
    }
}
