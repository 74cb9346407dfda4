//! The prompt of `--connect`.

use std::fs;

use tempfile::TempDir;

use super::{Served, assert_has, prentice, printed};

#[test]
fn a_remote_prompt_prints_what_a_local_one_does() {
    let (served, desk) = (Served::with(""), TempDir::new().unwrap());
    let story = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/grenada.kb");
    fs::create_dir(desk.path().join("rules")).unwrap();
    for (name, text) in [
        ("rules/main.kb", r#"prefix ex: <urn:ex:>. p(ex:a). load "more.kb". import "../t.csv" as row key id."#),
        ("rules/more.kb", "p(b). prefer x before y weight 0.7."),
        ("t.csv", "id,day,n\nr,2024-03-01,0.125\n"),
        ("bad.kb", "p(c).\n?- nope(?x)."),
        (
            "input",
            "load \"rules/main.kb\".\n?- day(?r, ?d), n(?r, ?n).\nplausibility x, y.\nload \"bad.kb\".\nload \"none.kb\".\n",
        ),
    ] {
        fs::write(desk.path().join(name), text).unwrap();
    }
    let transcript = |options: &[&str]| {
        let mut command = prentice(&desk);
        command.args(options).args(["--author", "admin", "run", story, "-"]);
        let text = printed(command.stdin(fs::File::open(desk.path().join("input")).unwrap()));
        Vec::from_iter(text.lines().filter(|line| !line.starts_with("when "))).join("\n")
    };
    let remote = transcript(&["--connect", &served.url]);
    assert_has(&remote, "0.125");
    assert_eq!(remote, transcript(&["--memory"]));

    let export = r#"export "rules/out.csv" from ?- n(?r, ?n)"#;
    assert_has(&printed(prentice(&desk).args(["--connect", &served.url, "run", "-e", export])), "Wrote 1 row");
    assert_has(&fs::read_to_string(desk.path().join("rules/out.csv")).unwrap(), "r,0.125");
    assert!(!desk.path().join("prentice.db").exists());
    let wrong = printed(prentice(&desk).env("PRENTICE_TOKEN", "wrong").args(["--connect", &served.url]));
    assert_has(&wrong, "the token is wrong");
}

#[cfg(unix)]
#[test]
fn a_remote_prompt_completes_names_and_cancels_at_ctrl_c() {
    let served = Served::with("p(Grenadines). n(0). n(?y) :- n(?x), ?y = ?x + 1.");
    let mut command = prentice(&served.folder);
    command.args(["--connect", &served.url]).env("TERM", "xterm").env("NO_COLOR", "1");
    let mut terminal = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    terminal.exp_string("prentice> ").unwrap();
    terminal.send_line("?- p(Grenad\t).").unwrap();
    terminal.exp_string("yes").unwrap();
    terminal.exp_string("prentice> ").unwrap();
    terminal.send_line(super::ENDLESS).unwrap();
    served.await_slow_requests(1);
    terminal.send_control('c').unwrap();
    terminal.exp_string("cancelled; nothing was changed").unwrap();
}
