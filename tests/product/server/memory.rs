//! What a request may take, and what it leaves behind.

use super::*;

fn value_bytes(served: &Served) -> Json {
    served.call(ADMIN, "GET", "/v1/status", "").1["value_bytes"].clone()
}

#[test]
fn the_memory_limit_covers_parsing_proofs_and_replies() {
    let served = Served::start(TempDir::new().unwrap(), &["--memory", "--memory-limit", "8"]);
    served.run(ADMIN, &String::from_iter((0..300).map(|n| format!("n({n}). "))));
    served.run(ADMIN, "far(0). far(?y) :- far(?x), ?x < 3500, ?y = ?x + 1. deep(?a) :- n(?a), far(3500).");
    let params = json!({"t": {"text": "x".repeat(100_000)}});
    let requests = [
        ("query", json!({"query": "n(?x), ?t = $t", "params": params})),
        ("query", json!({"query": "n($a)", "params": {"a": vec![1; 100_000]}})),
        ("run", json!({"text": format!("concept c < {}d.", "d, ".repeat(300_000))})),
        ("run", json!({"text": "rules. ".repeat(100_000)})),
        ("run", json!({"text": format!("?- {}n(1).", "n($t), ".repeat(200)), "params": params, "typed": true})),
        ("run", json!({"text": r#"export "t.csv" from ?- n(?x), ?t = $t."#, "params": params, "download": true})),
        ("run", json!({"text": "n(300). ?- n(?x), ?t = $t.", "params": params})),
        ("decide", json!({"outcome": "deep", "object": 1})),
    ];
    for (endpoint, request) in requests {
        assert_has(&served.refusal(ADMIN, endpoint, request), "422 stopped at the memory limit of 8 MB");
    }
    assert_eq!(served.run(ADMIN, "?- n(?x), ?x > 298."), json!([{"x": 299}]));
}

#[test]
fn requests_that_store_nothing_keep_no_values() {
    let served = Served::with(LOANS);
    let round = |k: u32| {
        let (name, params) = (format!("visitor_{k}"), json!({"k": k, "t": {"text": format!("text {k}")}}));
        let query = format!("income(_, ?n), ?ratio{k} = ?n / ($k + 0.3), ?t = concat($t, ?n)");
        served.post(ADMIN, "query", json!({"query": query, "params": params}));
        let values = json!({"income": 123_456_789_000_u64 + u64::from(k), "note": name});
        served.post(
            ADMIN,
            "decide",
            json!({"outcome": "band", "object": name, "concept": "applicant", "values": values}),
        );
        let refusal = served.refusal(ADMIN, "run", json!({"text": format!("p({name}). ?- no_{name}(?x).")}));
        assert_has(&refusal, &format!("no_{name}"));
    };
    round(0);
    let before = value_bytes(&served);
    (1..10).for_each(round);
    assert_eq!(value_bytes(&served), before);
}

#[test]
fn values_outlive_their_request_in_commits_derived_tables_and_sessions() {
    let served = Served::with(
        r#"n(1). n(2). label(?l) :- n(?x), ?l = concat("number ", ?x / 3).
        task t(?x) "T {?x}". solution s(?x) "S {?x}". rule t(?x) => s(?l) when n(?x), ?l = concat("kept ", ?x)."#,
    );
    let in_session = |text: &str| rows(&served.post(ADMIN, "run", json!({"text": text, "session": "s"})));
    let labels = served.run(ADMIN, "?- label(?l).");
    in_session("solve t(2).");
    served.run(ADMIN, r#"?- n(?x), ?other = concat("in a freed place ", ?x * 7)."#);
    assert_eq!(served.run(ADMIN, "?- label(?l)."), labels);
    in_session("accept 1.");
    served.call(ADMIN, "DELETE", "/v1/sessions/s", "");
    assert_has(&served.run(ADMIN, "cases.").to_string(), "kept 2");
}
