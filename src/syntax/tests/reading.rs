use super::*;
use crate::model::{Declaration, Error, Fact, Literal, Var};

fn reprinted(body: &str) -> String {
    printer().body(&parse_body(body, &ExampleNames).unwrap_or_else(|error| panic!("{body}\n{error}")))
}

#[test]
fn every_keyword_has_a_sample_that_parses() {
    let mut parser = Parser::new(SAMPLES, None);
    let texts: Vec<&str> = std::iter::from_fn(|| parser.next(&ExampleNames)).map(|p| p.unwrap().text).collect();
    for keyword in keywords() {
        let mut words = texts.iter().flat_map(|text| text.split([' ', '.']).take(2));
        assert!(words.any(|word| word == keyword), "{keyword}");
    }
}

#[test]
fn no_word_is_reserved() {
    for word in keywords().chain(["not", "first", "nothing", "count", "date"]) {
        let name = Value::name(word);
        assert_eq!(read(&format!("{word}({word}, {word}).")), Statement::State(Fact::new(name, [name, name])));
        assert!(matches!(&parse_body(&format!("{word}(a)"), &PlainNames).unwrap()[..], [Literal::Atom(_)]));
        assert!(matches!(&parse_body(&format!("{word} = {word}"), &PlainNames).unwrap()[..], [Literal::Compare(..)]));
        assert!(matches!(read(&format!("solve {word}(a).")), Statement::Solve { first: false, .. }));
        assert!(matches!(read(&format!("why {word}(a).")), Statement::Why(_)));
        assert!(matches!(read(&format!("retract {word}(a).")), Statement::Retract(_)));
    }
}

#[test]
fn tight_spelling_means_what_people_mean() {
    for (written, meant) in [
        ("?y=?x -1", "?y = ?x - 1"),
        ("?y=?a-1.", "?y = ?a - 1"),
        ("?y=1- -2*-?x", "?y = 1 - -2 * -?x"),
        ("?y=2024-03-01-1", "?y = 2024-03-01 - 1"),
        ("?y=2024-3", "?y = 2024 - 3"),
        ("?a<?b,?c>3", "?a < ?b, ?c > 3"),
        ("?a<-1", "?a < -1"),
        ("?y=1-(2-3)+(4*5)", "?y = 1 - (2 - 3) + 4 * 5"),
        ("(?a+1)*2>3", "(?a + 1) * 2 > 3"),
        ("not (?a+1)*2>3", "not (?a + 1) * 2 > 3"),
        ("not(p(?x))", "not p(?x)"),
        ("not(?x<3)", "not ?x < 3"),
        ("not(?x-1)<3", "not ?x - 1 < 3"),
        ("year(?d)=2024, year(?d)", "year(?d) = 2024, year(?d)"),
        ("count{?m:p(?m)}=?n", "?n = count { ?m : p(?m) }"),
        ("?n=sum{?m:p(?m)}/count{?m:p(?m)}", "?n = sum { ?m : p(?m) } / count { ?m : p(?m) }"),
        ("p(<http://example.org/has-part>, ex:local, 1.50, 'a')", "p(ex:has-part, local, 1.5, a)"),
    ] {
        assert_eq!(reprinted(written), meant);
    }
    assert_eq!(read("feature f:a->b."), read("feature f: a -> b."));
    assert_eq!(read("feature f< g:a->b single."), read("feature f < g: a -> b, single."));
    assert_eq!(read("feature f: single, open."), read("feature f single open."));
    assert_eq!(read("rule R1:t(?x)=>s(?x)."), read("rule R1: t(?x) => s(?x)."));
}

#[test]
fn a_task_is_a_label_even_where_an_iri_has_its_name() {
    let Statement::Declare(declarations) = read("task local(?x).") else { panic!() };
    assert!(matches!(&declarations[..], [Declaration::Task(task)] if task.name == Value::name("local")));
}

#[test]
fn statements_know_their_lines_and_errors_find_their_culprits() {
    let text = "\u{FEFF}p(a).\r\n% é\r\nq(?x) :-\r\n  é(?x), ex:b('c d', ?y).\r\n";
    let mut parser = Parser::new(text, Some("a.kb"));
    assert_eq!(parser.next(&ExampleNames).unwrap().unwrap().text, "p(a).");
    let parsed = parser.next(&ExampleNames).unwrap().unwrap();
    let place = |culprit: String| {
        let place = parser.locate(&parsed, Error::new("wrong").blaming(culprit)).place().unwrap().clone();
        (place.line, place.column, place.length, place.text.unwrap())
    };
    let second_line = || "  é(?x), ex:b('c d', ?y).".to_owned();
    assert_eq!(place(Value::iri("http://example.org/b").to_string()), (4, 10, 4, second_line()));
    assert_eq!(place("c d".to_owned()), (4, 15, 5, second_line()));
    assert_eq!(place(Var::named("y").to_string()), (4, 22, 2, second_line()));
    assert_eq!(place("elsewhere".to_owned()), (3, 1, 1, "q(?x) :-".to_owned()));
    assert!(parser.next(&ExampleNames).is_none());
}

#[test]
fn a_stream_is_split_at_full_stops_and_after_slips() {
    let mut splitter = StatementSplitter::default();
    let mut chunks = Vec::new();
    for line in ["% a. b.\n", "p(1.5). q(\"a. b\",\n", "  <urn:a.b>). r('oops).\n", "\n", "s(a). t(\n"] {
        splitter.push(line);
        chunks.extend(std::iter::from_fn(|| splitter.pop()));
    }
    chunks.extend(splitter.finish());
    let found: Vec<_> = chunks.iter().map(|chunk| (chunk.line, chunk.column, chunk.text.as_str())).collect();
    let wanted = [
        (2, 1, "p(1.5)."),
        (2, 9, "q(\"a. b\",\n  <urn:a.b>)."),
        (3, 15, "r('oops)."),
        (5, 1, "s(a)."),
        (5, 7, "t(\n"),
    ];
    assert_eq!(found, wanted);
}
