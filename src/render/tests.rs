use super::*;
use crate::model::{Cell, Place};

const PIPE: Screen = Screen { width: None, colour: false };

fn terminal(width: usize) -> Screen {
    Screen { width: Some(width), colour: false }
}

fn reply(layout: Layout, columns: &[&str], rows: Vec<Vec<Cell>>) -> Reply {
    Reply { table: Table { rows, ..Table::new(columns) }, layout, ..Reply::default() }
}

#[track_caller]
fn shows(shown: String, wanted: &str) {
    assert_eq!(shown, wanted.trim_start_matches('\n'), "\n{shown}");
}

#[test]
fn a_table_wraps_between_words_and_moves_columns_below_when_too_narrow() {
    let rows = vec![vec![7.into(), "a_rather_long_name".into(), "is a minor member of it".into()]];
    let table = reply(Layout::Table, &["n", "object", "text"], rows);
    shows(
        PIPE.reply(&table),
        "
n  object              text
──────────────────────────────────────────────
7  a_rather_long_name  is a minor member of it
",
    );
    shows(
        terminal(47).reply(&table),
        "
n  object              text
─────────────────────────────────────────────
7  a_rather_long_name  is a minor member of
                       it
",
    );
    shows(
        terminal(40).reply(&table),
        "
n  object
─────────────────────
7  a_rather_long_name
    text: is a minor member of it
",
    );
}

#[test]
fn only_a_terminal_cuts_long_results() {
    let long = reply(Layout::Table, &["n"], (0..1234).map(|n| vec![n.into()]).collect());
    assert_eq!(PIPE.reply(&long).lines().count(), 2 + 1234);
    let cut = terminal(80).reply(&long);
    assert_eq!(cut.lines().count(), 2 + 100 + 1);
    assert!(cut.contains("100 of 1,234 rows"), "{cut}");

    let wide = reply(Layout::Table, &["a", "b"], vec![vec!["x".repeat(70_000).into(), "y".into()]]);
    assert_eq!(PIPE.reply(&wide).matches('x').count(), 70_000);
    assert!(terminal(80).reply(&wide).contains("x…"));
}

#[test]
fn control_characters_never_come_out_raw() {
    let evil = "a\u{1b}[2J\u{9b}\u{7}\r\u{202E}b";
    let columns = ["n", "task_text", "question", "text", "rule", evil];
    let place = Place { file: Some(evil.into()), line: 1, column: 2, length: 3, text: Some(evil.into()) };
    let mut shown = vec![PIPE.error(&Error::new(evil).at(place))];
    for layout in [Layout::Table, Layout::Records, Layout::Outline, Layout::Reduction] {
        let reply = reply(layout, &columns, vec![vec![evil.into(); columns.len()]]);
        let reply = Reply { notes: vec![evil.into()], hint: Some(evil.into()), ..reply };
        shown.extend([PIPE.reply(&reply), terminal(40).reply(&reply)]);
    }
    for text in shown {
        assert!(text.contains("a\\u001B[2J") && printable(&text) == text, "{text:?}");
    }
}

#[test]
fn a_reduction_is_a_tree_in_the_experts_words() {
    let step = |n: usize, parent: Option<usize>, task: &str, confidence: &str, then: &[(&str, &str)]| {
        let unknown = confidence == "unknown";
        vec![
            n.into(),
            parent.into(),
            task.into(),
            task.to_uppercase().into(),
            (n == 1).then_some("Who?").into(),
            Cell::list(then.iter().map(|result| result.0)),
            Cell::list(then.iter().map(|result| result.0.to_uppercase())),
            Cell::list(then.iter().map(|result| result.1)),
            format!("R{n}").into(),
            confidence.into(),
            (!unknown).then_some("plausible").into(),
            Cell::list(unknown.then_some("income(ann, _)")),
        ]
    };
    let columns = "n parent task task_text question then then_text then_status rule confidence overall needs";
    let rows = vec![
        step(1, None, "a", "sure", &[("b", "reduced"), ("c", "repeated")]),
        step(2, Some(1), "b", "plausible", &[("done", "solution")]),
        step(3, Some(1), "b", "unknown", &[("d", "waiting")]),
    ];
    shows(
        PIPE.reply(&reply(Layout::Reduction, &columns.split(' ').collect::<Vec<_>>(), rows)),
        "
A
└ [1] sure, by R1; the whole solution is plausible
  │ Q: Who?
  ├ B
  │ ├ [2] plausible, by R2
  │ │ └ ⇒ DONE
  │ └ or [3] unknown, by R3
  │   │ needs income(ann, _)
  │   └ D (waiting)
  └ C (see above)
",
    );
}

#[test]
fn an_error_underlines_its_place_in_characters() {
    let place =
        Place { file: Some("a.kb".into()), line: 12, column: 10, length: 3, text: Some("größe(é, 007).".into()) };
    shows(
        PIPE.error(&Error::new("no leading zeros").at(place)),
        "
error: no leading zeros
  --> a.kb:12:10
   |
12 | größe(é, 007).
   |          ^^^
",
    );
}

#[test]
fn a_response_keeps_kinds_parts_and_codes() {
    let mut session = crate::kb::KnowledgeBase::in_memory().session("ann");
    let text = r#"prefix ex: <http://a.org/>. p(ex:a, 'b c'). p(ex:a, "b c"). ?- p(_, ?x). facts p. retract p(_, _)."#;
    let [.., answers, facts, retracted] = &session.execute(text).unwrap()[..] else { panic!() };
    let wording = Wording::new(&answers.abbreviations);
    let json =
        |response: &crate::kb::results::Response, row| wording.typed_json(&response.output.tabular().field(row, 0));
    assert_eq!([&json(answers, 0)["kind"], &json(answers, 1)["kind"]], ["name", "text"]);
    // The transaction ends without the IRI, so its local name would not read back as it.
    assert_eq!(json(facts, 0)["arguments"][0]["typed"], "ex:a");
    let note = &Reply::of(retracted).codes.messages[0];
    assert_eq!([&note["code"], &note["text"]], ["facts_retracted", "Retracted 2 facts."]);
    assert_eq!(note["fields"]["count"], 2);
}
