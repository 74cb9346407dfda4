use super::*;
use crate::model::ErrorKind;

#[test]
fn errors_point_at_the_slip_and_say_what_to_write() {
    for (text, column, hint) in [
        ("solv test(a).", 1, "did you mean `solve`?"),
        ("teach t(a) => s(a) becuase p(a).", 20, "did you mean `because`?"),
        ("raining.", 1, "a fact needs arguments"),
        ("test().", 6, "at least one argument"),
        ("p(?x).", 3, "start with `?-`"),
        ("p(X) :- q(X).", 3, "`?x`"),
        ("p(?x) :- \\+ q(?x).", 10, "`not`"),
        ("p(?x) :- q(?x); r(?x).", 15, "write `or`"),
        ("?- ?x is 1 + 2.", 7, "write `=`"),
        ("?- ?x =< 2.", 7, "`<=`"),
        ("?- 1 < ?x < 3.", 11, "cannot be chained"),
        ("?- rond(?x, 2) > 3.", 4, "did you mean `round`?"),
        ("?- ?n = count(?x).", 9, "count { ?x : conditions }"),
        ("?- ?n = mod(1).", 9, "takes 2 arguments"),
        ("p(“a”).", 3, "straight quotes"),
        ("p(New York).", 7, "'New York'"),
        ("p(cap-shape).", 6, "'cap-shape'"),
        ("p(007).", 3, "'007'"),
        ("p(5more).", 3, "'5more'"),
        ("p(.5).", 3, "`0.5`"),
        ("p(0.12345678901234567890123456789).", 3, "exactly"),
        ("p(99999999999999999999999999999).", 3, "exactly"),
        ("p(2023-02-29).", 3, "no date"),
        ("?- ?d > 2024-3-1.", 9, "no date"),
        ("?- ?d > 12/31/2024.", 9, "no date"),
        ("p(\"C:\\data\").", 3, "for a backslash"),
        ("p(\"open).\nq(a).", 3, "not closed"),
        ("p(a)\nq(a).", 5, "full stop or comma is missing"),
        ("p(nope:a).", 3, "not declared"),
        ("no f(a, b).", 4, "`no f(a)`"),
        ("task t(?x) \"{?y}\".", 12, "`?y` is not one of the parameters"),
        ("task t(?x) \"{two words}\".", 12, "{'a long name'}"),
        ("prefer a before b weight 1.5.", 26, "from 0 to 1"),
        ("discover top 1 top 2.", 16, "twice"),
        ("accept t(?x) => s(?x).", 10, "particular objects"),
        ("// note\np(a).", 1, "`%`"),
    ] {
        let error = parse(text).expect_err(text);
        assert!(error.message().contains(hint), "{text}\n{error}");
        assert_eq!((error.kind(), error.place().unwrap().column), (ErrorKind::Invalid, column), "{text}\n{error}");
    }
}

#[test]
fn text_that_stops_early_is_incomplete() {
    for text in ["rules", "p(a)", "q(a, ", "p(?x) :- % why\n", "?- ?x = count {", "teach t(a) =>", "?- not", "try"] {
        assert_eq!(parse(text).unwrap_err().kind(), ErrorKind::Incomplete, "{text}");
    }
}

#[test]
fn input_past_a_limit_is_refused_without_deep_recursion() {
    let many = |piece: &str| piece.repeat(20_000);
    for text in [
        format!("?- ?x = {}1.", many("1+")),
        format!("?- ?x = {}1.", many("(")),
        format!("?- {}p(a).", many("(")),
        format!("?- ?x = {}1.", many("-")),
        format!("?- ?x = {}1.", many("abs(")),
        format!("?- {}p(a).", many("not ")),
        format!("?- {}p(a).", many("?n = count { ?x : ")),
        format!("?- {}p(a).", many("p(a), ")),
        format!("{}undo.", many("try ")),
        format!("{}p(a).", many("retract ")),
        "p(1, 2, 3, 4, 5, 6, 7, 8, 9).".to_owned(),
    ] {
        assert_eq!(parse(&text).unwrap_err().kind(), ErrorKind::Limit, "{}", &text[..20]);
    }
    read(&format!("{}p({}, \"{}\"). % {}", many(" \n\u{A0}"), many("äa"), many("é\\n"), many("é")));
}

#[test]
fn a_huge_line_is_clipped_around_the_place() {
    let error = parse(&format!("p('{}', 007, '{}').", "é".repeat(5000), "x".repeat(5000))).unwrap_err();
    let place = error.place().unwrap();
    let shown: String = place.text.as_ref().unwrap().chars().skip(offset_in_line(place)).collect();
    assert_eq!(place.column, 5007);
    assert!(shown.starts_with("007, 'x") && shown.len() < 100, "{shown}");
}
