//! The program as scripts and other programs use it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

/// A folder to run the program in.
struct Desk(TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        for (name, text) in files {
            fs::write(desk.0.path().join(name), text).unwrap();
        }
        desk
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
        command.args(arguments).current_dir(&self.0).env_remove("PRENTICE_DB");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        // The program may rightly exit without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
}

impl Ran {
    fn json(&self) -> Vec<Json> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

const JSON: &[&str] = &["--memory", "--format", "json"];

#[test]
fn each_piped_statement_gets_one_line_and_errors_do_not_end_the_input() {
    let input = b"p(a). % first\nq(a). ?- nope(?x).\np('open).\np('caf\xE9').\n?- p(?x),\n   ?y = 0.1 + 0.2.\nq(a, ";
    let ran = Desk::with(&[]).run(JSON, input);
    let replies = ran.json();
    let oks: Vec<bool> = replies.iter().map(|reply| reply["ok"] == true).collect();
    assert_eq!(oks, [true, true, false, false, false, true, false]);
    assert_eq!(replies[0]["rows"], json!([]));
    assert_eq!((&replies[2]["error"]["line"], &replies[2]["error"]["column"]), (&json!(2), &json!(10)));
    assert_eq!(replies[4]["error"]["message"], "the input is not UTF-8 text");
    assert_eq!(replies[5]["rows"].to_string(), r#"[{"x":"a","y":0.3}]"#);
    assert_eq!(replies[6]["error"]["kind"], "incomplete");
    assert_eq!((ran.status, ran.err.as_str()), (1, ""));
}

#[test]
fn a_statement_is_answered_before_the_input_ends() {
    let desk = Desk::with(&[]);
    let mut child = desk.command(JSON).spawn().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    writeln!(child.stdin.as_mut().unwrap(), "?- ?x = 1 + 1.").unwrap();
    assert_eq!(replies.next().unwrap().unwrap(), r#"{"ok":true,"rows":[{"x":2}],"result":"answers"}"#);
    assert!(child.wait().unwrap().success());
}

#[test]
fn run_takes_files_and_then_texts_and_stops_at_an_error() {
    let desk = Desk::with(&[("facts.kb", "price(tea, 2.5). price('=cmd', 3)."), ("bad.kb", "p(a).\np(b c).\n")]);
    let ran = desk.run(&["--format", "csv", "run", "facts.kb", "-e", "?- price(?what, ?cost)"], "");
    assert_eq!((ran.status, ran.out.as_str()), (0, "what,cost\n'=cmd,3\ntea,2.5\n"));

    let ran = desk.run(&["run", "bad.kb", "-e", "later(a)."], "");
    assert_eq!((ran.status, ran.out.as_str()), (1, ""));
    assert!(ran.err.contains("bad.kb:2:5") && ran.err.contains("2 | p(b c)."), "{}", ran.err);
    assert_eq!(desk.run(&["bad.kb"], "later(a).").status, 1);

    let replies = desk.run(&["--format", "json"], "?- price(tea, ?x). ?- p(?x). ?- later(?x).").json();
    assert_eq!(replies[0]["rows"].to_string(), r#"[{"x":2.5}]"#);
    assert_eq!((&replies[1]["ok"], &replies[2]["ok"]), (&json!(false), &json!(false)));
}

#[test]
fn the_store_is_where_the_options_say() {
    let desk = Desk::with(&[]);
    desk.run(&["--memory"], "p(a).");
    assert!(desk.run(&["dmeo"], "").err.contains("did you mean `prentice demo`?"));
    assert_eq!(desk.run(&["--db", "given", "run", "--memory"], "").status, 2);
    assert!(!desk.has("given"));
    desk.command(&["run", "-e", "p(a)"]).env("PRENTICE_DB", "named").output().unwrap();
    desk.command(&["run", "-e", "p(a)", "--db", "given"]).env("PRENTICE_DB", "unused").output().unwrap();
    assert_eq!(["named", "given", "unused", "prentice.db"].map(|name| desk.has(name)), [true, true, false, false]);
}

#[test]
fn limits_stop_a_rule_that_never_ends() {
    for (option, value) in [("--time-limit", "0.1"), ("--memory-limit", "1")] {
        let input = "n(0). n(?y) :- n(?x), ?y = ?x + 1. ?- n(?x).";
        let replies = Desk::with(&[]).run(&[JSON, &[option, value]].concat(), input).json();
        assert!(replies[2]["error"]["message"].as_str().unwrap().contains(option), "{}", replies[2]);
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for format in ["table", "json", "csv"] {
        let desk = Desk::with(&[]);
        let mut child = desk.command(&["--memory", "--format", format]).spawn().unwrap();
        drop(child.stdout.take());
        // Another test's child may hold a copy of the pipe for a moment, so one answer is not enough.
        let stdin = child.stdin.as_mut().unwrap();
        assert!((0..1_000_000).any(|_| writeln!(stdin, "?- ?x = 1.").is_err()));
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
    }
}

#[test]
fn the_demo_plays_into_a_pipe_without_colours_or_files() {
    let desk = Desk::with(&[]);
    let ran = desk.run(&["demo"], "");
    assert_eq!((ran.status, ran.err.as_str()), (0, ""));
    assert!(ran.out.contains("prentice> discover.") && ran.out.contains("has_as_economy"), "{}", ran.out);
    assert!(!ran.out.contains('\u{1b}') && !desk.has("prentice.db"));
}

#[test]
fn help_and_completions_name_the_commands() {
    for arguments in [&["--help"][..], &["completions", "bash"], &["completions", "fish"]] {
        let ran = Desk::with(&[]).run(arguments, "");
        assert!(ran.status == 0 && ran.out.contains("demo") && ran.out.contains("time-limit"), "{arguments:?}");
    }
}

#[test]
fn the_first_session_of_the_help_works() {
    let desk = Desk::with(&[]);
    let help = desk.run(JSON, "help start.").json().remove(0);
    let examples = help["rows"].as_array().unwrap().iter().filter(|row| row["depth"] == 1);
    let script: Vec<&str> = examples.map(|row| row["text"].as_str().unwrap()).collect();
    let ran = desk.run(&[JSON, &["--author", "Ann"]].concat(), script.join("\n"));
    assert_eq!(ran.status, 0, "{}", ran.out);
    let audit = ran.json().pop().unwrap();
    assert_eq!(audit["rows"][0]["step"], "inspect(york) => passes(york)");
    assert!(audit.to_string().contains("\"Ann\""), "{audit}");
}
