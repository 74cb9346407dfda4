//! The program as a person uses it, on a pseudo-terminal.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use rexpect::session::{PtySession, spawn_command};
use tempfile::TempDir;

const UP: &str = "\x1b[A";
/// rustyline turns bracketed paste on when it starts to read a line, and off when it has one.
const READING: &str = "\x1b[?2004h";
const READ: &str = "\x1b[?2004l";

const FIRMS: &str = "task inspect(?s). solution passes(?s). firm(acme). firm(bolt). site(leeds). site(york). \
    runs(acme, leeds). runs(bolt, york).";

struct Terminal {
    session: PtySession,
    /// What was printed before the first prompt.
    opening: String,
}

impl Terminal {
    fn open(folder: &Path, arguments: &[&str], no_color: &str) -> Terminal {
        let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
        command.args(arguments).current_dir(folder).env_remove("PRENTICE_DB");
        command.env("TERM", "xterm").env("NO_COLOR", no_color);
        let mut session = spawn_command(command, Some(30_000)).unwrap();
        let opening = session.exp_string(READING).unwrap();
        Terminal { session, opening }
    }

    fn in_memory() -> Terminal {
        Terminal::open(&std::env::temp_dir(), &["--memory"], "1")
    }

    fn press(&mut self, keys: &str) {
        self.session.send(keys).unwrap();
        self.session.flush().unwrap();
    }

    fn sees(&mut self, text: &str) -> &mut Terminal {
        self.session.exp_string(text).unwrap();
        self
    }

    /// Types a line, and gives what is printed up to the next prompt, with its spacing evened out.
    fn enter(&mut self, line: &str) -> String {
        self.press(&format!("{line}\r"));
        self.sees(READ).output()
    }

    fn output(&mut self) -> String {
        self.session.exp_string(READING).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn answers(&mut self, line: &str, wanted: &[&str]) -> String {
        let output = self.enter(line);
        assert!(wanted.iter().all(|text| output.contains(text)), "{line}\n{output}");
        output
    }

    fn leave(mut self) {
        self.press("\x04");
        self.session.exp_eof().unwrap();
    }
}

/// The number that starts the list item in which `text` occurs.
fn number_before(output: &str, text: &str) -> usize {
    let before = &output[..output.find(text).unwrap_or_else(|| panic!("{text}\n{output}"))];
    before.split(' ').rev().find_map(|word| word.parse().ok()).unwrap()
}

#[test]
fn the_papers_story_works_by_hand() {
    let mut terminal = Terminal::open(Path::new(env!("CARGO_MANIFEST_DIR")), &["--memory"], "1");
    terminal.enter("load \"kb/center-of-gravity/lessons.kb\"");
    terminal.enter("scenario grenada_1983");
    let will = "will_of_the_people_of_Caribbean_States_Union";
    let proposals = terminal.sees("prentice:grenada_1983> ").answers(
        &format!(
            "teach test_will({will}) => excluded({will})\r\
             question \"What is the role of {{Caribbean_States_Union}} in {{OECS_Coalition}}?\"."
        ),
        &["Why is this step right?"],
    );
    let pick = number_before(&proposals, "has_as_member(OECS_Coalition, Caribbean_States_Union)");
    terminal.sees("because> ").answers("999", &["there is no explanation 999"]);
    terminal.answers(&pick.to_string(), &["because has_as_", "R5"]);
    terminal.answers("solve test_will(will_of_the_people_of_USA)", &["What is the role of USA in OECS"]);
    terminal.answers("reject 1", &["exception", "discover"]);
    terminal.answers("discover", &["has_as_economy", "has_as_military_contribution"]);

    terminal.enter("discover kind feature about USA");
    terminal.answers("adopt 1", &["An example of R5", "An exception of R5", "Caribbean_States_Union", "USA"]);
    terminal.sees("new feature> ").enter("is minor member of");
    terminal.sees("is_minor_member_of").enter("OECS Coalition");
    terminal
        .answers("none", &["is_minor_member_of(Caribbean_States_Union, OECS_Coalition)", "no is_minor_member_of(USA)"]);
    terminal.sees("adopt it?").answers("y", &["R5"]);
    terminal.answers("audit", &["is_minor_member_of", "test_will(will_of_the_people_of_USA)"]);
    assert!(!terminal.enter("exceptions").contains("negative"));
    terminal.leave();
}

#[test]
fn a_skipped_object_is_unknown_in_a_new_concept() {
    let mut terminal = Terminal::in_memory();
    terminal.enter(&format!(
        "{FIRMS} site(zug). teach inspect(leeds) => passes(leeds) because nothing. \
         reject inspect(york) => passes(york). reject inspect(zug) => passes(zug)."
    ));
    for line in ["discover kind concept", "adopt 1", "urban", "yes", "no"] {
        terminal.enter(line);
    }
    terminal.answers("not known", &["urban(leeds)", "no urban(york)"]);
    terminal.sees("adopt it?").answers("y", &["1 exception"]);
    terminal.enter("discover kind values");
    terminal.answers("adopt 1", &["`yes` or `no`"]);
    terminal.answers("no", &["no urban(zug)"]);
    terminal.sees("adopt it?").answers("y", &["1 exception"]);
    terminal.leave();
}

#[test]
fn leaving_a_dialogue_changes_nothing() {
    let mut terminal = Terminal::in_memory();
    terminal.enter(FIRMS);
    terminal.answers("teach inspect(leeds) => passes(leeds).", &["runs(acme, leeds)"]);
    terminal.press("\x03");
    assert!(terminal.output().contains("Nothing was changed."));
    assert!(!terminal.enter("rules").contains("R1"));

    terminal.enter(
        "teach inspect(leeds) => passes(leeds) because runs(acme, leeds). reject inspect(york) => passes(york).",
    );
    terminal.enter("discover kind feature");
    for line in ["adopt 1", "certified", "yes", "no"] {
        terminal.enter(line);
    }
    terminal.sees("adopt it?").answers("n", &["Nothing was changed."]);
    terminal.answers("exceptions", &["negative"]);
    terminal.leave();
}

#[test]
fn a_statement_that_goes_on_is_stored_whole() {
    let mut terminal = Terminal::in_memory();
    terminal.enter("firm(acme). firm(bolt). staff(acme, 3). staff(bolt, 70).");
    terminal.enter("big(?x) :- firm(?x)\r, staff(?x, ?n), ?n > 10.");
    terminal.enter("prefer a before b weight 0.5\rwhen big(acme)\r");
    terminal.answers("?- ?n = 700 + count { ?x : big(?x) }", &["701"]);
    terminal.answers("opinions", &["when big(acme)"]);
    terminal.leave();
}

#[test]
fn an_answer_outside_the_range_is_asked_for_again() {
    for (range, known, slip, advice, answer) in
        [("number", "3", "twelve", "give a plain number", "12"), ("town", "rome", "york", "`town(york)`", "oslo")]
    {
        let mut terminal = Terminal::in_memory();
        terminal.enter(&format!(
            "{FIRMS} town(rome). town(oslo). feature base: firm -> {range}, open. base(acme, {known}). \
             teach inspect(leeds) => passes(leeds) because runs(acme, leeds). reject inspect(york) => passes(york)."
        ));
        terminal.answers("discover kind values", &["base"]);
        assert!(!terminal.answers("adopt 1", &["1 of 1"]).contains("Tab offers"));
        terminal.answers(slip, &[advice, "1 of 1"]);
        terminal.answers(answer, &[&format!("base(bolt, {answer})"), "It would"]);
        terminal.sees("adopt it?").answers("y", &["R1"]);
        terminal.leave();
    }
}

#[test]
fn ctrl_c_cancels_the_statement_and_keeps_the_prompt() {
    let mut terminal = Terminal::in_memory();
    terminal.answers("n(0). n(?y) :- n(?x), ?y = ?x + 1.", &[]);
    terminal.press("?- n(?x). skipped(a).\r");
    terminal.sees("Ctrl-C cancels").press("\x03");
    let output = terminal.output();
    assert!(output.contains("cancelled") && output.contains("not run: 1"), "{output}");
    terminal.answers("?- ?x = 6 * 7", &["42"]);
    terminal.answers("?- skipped(?x)", &["error"]);
    terminal.leave();
}

#[test]
fn pasted_and_typed_ahead_lines_all_run() {
    let mut terminal = Terminal::in_memory();
    terminal.enter("\x1b[200~p(1).\r\rp(2). % two\r\x1b[201~");
    terminal.press("p(4).\rp(\r8).\r?- ?n = sum { ?x : p(?x) } * 1000\r");
    terminal.sees("15000").output();
    terminal.leave();
}

#[test]
fn tab_completes_statements_names_and_paths() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("my facts.kb"), "has_member(coalition_of_six, 'Saint Lucia').").unwrap();
    let mut terminal = Terminal::open(folder.path(), &["--memory"], "1");
    terminal.enter("loa\t \"my\t\"");
    terminal.answers("?- has_m\t(coalition_o\t, ?who), ?w\t != a", &["Saint Lucia"]);
    terminal.leave();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn history_is_kept_and_private() {
    let folder = TempDir::new().unwrap();
    let mut terminal = Terminal::open(folder.path(), &[], "1");
    terminal.enter("?- ?x = 6 *\r7.");
    terminal.leave();
    let history = fs::metadata(folder.path().join("prentice.db/prompt-history")).unwrap();
    assert_eq!(history.permissions().mode() & 0o777, 0o600);
    let mut terminal = Terminal::open(folder.path(), &[], "1");
    terminal.answers(UP, &["42"]);
    terminal.leave();
}

#[test]
fn colours_follow_no_color_and_data_never_steers_the_terminal() {
    for (no_color, format, coloured) in
        [("", "table", true), ("1", "table", false), ("", "csv", false), ("", "json", false)]
    {
        let mut terminal = Terminal::open(&std::env::temp_dir(), &["--memory", "--format", format], no_color);
        let output = terminal.enter(r#"?- ?x = "\u001B[2J\u009B""#);
        assert!(output.contains(r"[2J\u009B") && !output.contains("\x1b[2J"), "{output:?}");
        assert_eq!(output.contains("\x1b[0m"), coloured, "{output:?}");
        terminal.leave();
    }
}

#[test]
fn the_demo_ends_at_the_prompt() {
    let mut terminal = Terminal::open(&std::env::temp_dir(), &["demo"], "1");
    assert!(terminal.opening.contains("is_minor_member_of"));
    terminal.answers("rules", &["R5"]);
    terminal.leave();
}

#[test]
fn ask_is_an_interview_that_keeps_each_answer() {
    let mut terminal = Terminal::in_memory();
    terminal.enter("firm(acme). firm(bolt). staff(acme, 3). staff(bolt, 70). feature audited.");
    terminal.answers("ask audited for firm", &["audited of", "staff(acme, 3)"]);
    terminal.answers("yes", &["audited of", "no rule applies"]);
    terminal.answers("", &["nothing more to ask", "Learned 1 rule"]);
    terminal.answers("?- ?n = count { ?f : audited(?f, yes) }.", &["1"]);
    terminal.leave();
}

#[test]
fn the_interview_keeps_no_slip() {
    let mut terminal = Terminal::in_memory();
    terminal.enter("firm(acme). firm(bolt). firm(core). firm(dyne). audited(acme, Passed). audited(bolt, Failed).");
    terminal.answers("ask audited for firm", &["audited of"]);
    terminal.answers("pased", &["give one of Failed, Passed"]);
    terminal.answers("passed", &["audited of"]);
    terminal.answers("done", &["Learned"]);
    terminal.answers("?- ?n = count { ?f : audited(?f, Passed) }, ?code = 700 + ?n.", &["702"]);
    terminal.answers("?- ?n = count { ?f : audited(?f, _) }, ?code = 700 + ?n.", &["703"]);
    terminal.leave();
}

#[test]
fn adopting_for_learned_rules_is_one_interview() {
    let mut terminal = Terminal::in_memory();
    let claim = |row: usize| {
        let paid = if row.is_multiple_of(2) && !row.is_multiple_of(7) { "yes" } else { "no" };
        format!("claim(c{row}). kind(c{row}, k{}). paid(c{row}, {paid}).", row % 2)
    };
    for rows in Vec::from_iter(0..60).chunks(20) {
        terminal.enter(&String::from_iter(rows.iter().map(|&row| claim(row))));
    }
    terminal.enter("learn paid");
    terminal.enter("discover kind feature");
    terminal.enter("adopt 1");
    let (mut output, mut exceptions_shown) = (terminal.enter("late"), 0);
    while !output.contains("would not help the rules now") {
        exceptions_shown += usize::from(output.contains("Exceptions left: 0."));
        let (_, prompt) = terminal.session.exp_regex(r"late\(c\d+, \?\)>|\[Y/n\]").unwrap();
        output = match prompt.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<usize>() {
            Ok(row) => terminal.enter(if row.is_multiple_of(7) { "yes" } else { "no" }),
            Err(_) => terminal.enter("y"),
        };
    }
    assert!(exceptions_shown > 1 && output.contains("late is"), "{output}");
    terminal.leave();
}
