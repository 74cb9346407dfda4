//! The prompt of `--connect`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::{ADMIN, Served, assert_has, prentice, printed};

/// A remote prompt that reads from a pipe. Dropping it kills it, so it says no goodbye.
struct Piped(Child, BufReader<ChildStdout>);

impl Piped {
    fn to(served: &Served) -> Piped {
        let mut command = prentice(&served.folder);
        command.args(["--connect", &served.url, "--format", "json"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        Piped(process, output)
    }

    fn says(&mut self, statement: &str) -> Json {
        writeln!(self.0.stdin.as_ref().unwrap(), "{statement}").unwrap();
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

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

#[test]
fn the_work_of_a_prompt_that_was_killed_can_be_undone() {
    let served = Served::with("");
    let mut prompt = Piped::to(&served);
    prompt.says("p(a).");
    assert_has(&served.refusal(ADMIN, "run", json!({"text": "undo."})), "another open session");
    drop(prompt);
    let is_undone = |_| {
        thread::sleep(Duration::from_millis(10));
        served.call(ADMIN, "POST", "/v1/run", r#"{"text": "undo."}"#).0 == 200
    };
    assert!((0..6000).any(is_undone));
}

#[test]
fn a_prompt_whose_scenario_is_gone_states_nothing_until_it_enters_another() {
    let served = Served::with("p(base).");
    let mut prompt = Piped::to(&served);
    for statement in ["scenario s2.", "rename s2 to s3.", "p(own)."] {
        assert_eq!(prompt.says(statement)["ok"], true, "{statement}");
    }
    served.run(&served.token("bob", "teach"), "rename s3 to s4.");
    for statement in ["p(lost).", "p(lost).", "?- p(?x)."] {
        assert_has(&prompt.says(statement).to_string(), "there is no scenario `s3`");
    }
    for statement in ["help.", "scenarios.", "history."] {
        assert_eq!(prompt.says(statement)["ok"], true, "{statement}");
    }
    prompt.says("scenario shared.");
    assert_eq!(prompt.says("?- p(?x).")["rows"], json!([{"x": "base"}]));
    assert_eq!(served.run(ADMIN, "scenario s4. ?- p(?x)."), json!([{"x": "base"}, {"x": "own"}]));
}
