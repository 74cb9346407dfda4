//! Queries and their explanations, through the language.

use std::collections::BTreeSet;

use crate::support::Base;

/// Reads nothing but the rows of `why`, and checks them against the edges that were stated.
#[test]
fn a_proof_of_reachability_is_a_shortest_path_of_stated_edges() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut proofs = 0;
    for recursion in ["e(?x, ?y), path(?y, ?z)", "path(?x, ?y), e(?y, ?z)", "path(?x, ?y), path(?y, ?z)"] {
        let edges: BTreeSet<(u8, u8)> = (0..30).map(|_| (rng.u8(..20), rng.u8(..20))).collect();
        let facts: String = edges.iter().map(|(from, to)| format!("e({from}, {to}). ")).collect();
        let mut base = Base::with(&format!("{facts} path(?x, ?y) :- e(?x, ?y). path(?x, ?z) :- {recursion}."));
        let start = edges.first().unwrap().0;
        for goal in 0..20 {
            let mut front = BTreeSet::from([start]);
            let distance = (1..=20).find(|_| {
                front = edges.iter().filter(|edge| front.contains(&edge.0)).map(|edge| edge.1).collect();
                front.contains(&goal)
            });
            let question = format!("why path({start}, {goal}).");
            let rows = base.column(&question, "kind").into_iter().zip(base.column(&question, "about"));
            let Some(distance) = distance else {
                assert_eq!(base.column(&question, "kind")[0], "fails");
                continue;
            };
            let (mut at, mut length) = (start, 0);
            for (_, fact) in rows.filter(|(kind, _)| kind == "stated") {
                at = edges.iter().find(|edge| edge.0 == at && fact == format!("e({at}, {})", edge.1)).expect(&fact).1;
                length += 1;
            }
            assert_eq!((at, length), (goal, distance));
            proofs += 1;
        }
    }
    assert!(proofs > 15, "{proofs}");
}

#[test]
fn an_error_deep_in_a_query_gives_no_rows_and_spoils_nothing() {
    let mut base = Base::with(
        "n(3). n(?y) :- n(?x), ?x > 0, ?y = ?x - 1.
         share(?x, ?s) :- n(?x), ?s = 6 / ?x.",
    );
    assert!(base.refusal("?- share(?x, ?s).").contains("division by zero"));
    assert_eq!(base.column("?- share(2, ?s).", "s"), ["3"]);
    base.run("retract n(?y) :- n(?x), ?x > 0, ?y = ?x - 1.");
    assert_eq!(base.column("?- share(_, ?s).", "s"), ["2"]);
}

#[test]
fn rules_may_have_eight_columns_and_queries_more() {
    let mut base = Base::with(
        "turn(1, 2, 3, 4, 5, 6, 7, 8).
         turn(?b, ?c, ?d, ?e, ?f, ?g, ?h, ?a) :- turn(?a, ?b, ?c, ?d, ?e, ?f, ?g, ?h).",
    );
    assert_eq!(base.column("?- turn(4, _, _, _, _, _, _, ?h).", "h"), ["3"]);
    let wide = "?- turn(?a, ?b, ?c, ?d, ?e, ?f, ?g, ?h), turn(?h, ?i, ?j, ?k, ?l, ?m, ?n, ?o).";
    assert_eq!(base.column(wide, "o"), ["7", "8", "1", "2", "3", "4", "5", "6"]);
}
