//! What applications get of published versions, and who may do what.

use super::*;

#[test]
fn an_application_gets_the_published_version_and_nothing_else() {
    let served = Served::with(LOANS);
    let (app, expert) = (served.token("app", "decide"), served.token("ann", "teach"));
    let decide = |version: Json| {
        let answer = served.post(&app, "decide", json!({"outcome": "band", "object": "ann", "version": version}));
        format!("{} {}", answer["value"], answer["version"])
    };
    assert_eq!(decide(Json::Null), r#""high" "draft""#);
    served.run(&expert, "publish band.");
    served.run(&expert, "retract band(?a, high) :- income(?a, ?n), ?n >= 30000. band(?a, top) :- income(?a, _).");
    assert_eq!([Json::Null, json!(1), json!("draft")].map(decide), [r#""high" 1"#, r#""high" 1"#, r#""top" "draft""#]);
    served.run(&expert, "retract income(ann, _). income(ann, 5).");
    assert_eq!(decide(Json::Null), r#""low" 1"#);
    served.run(&expert, "accept band(ann, high).");
    assert_eq!(decide(Json::Null), r#""high" 1"#);
    for (version, cause) in [(json!(2), "its latest is 1"), (json!("newest"), "a version is a number")] {
        assert_has(&served.refusal(&app, "decide", json!({"outcome": "band", "version": version})), cause);
    }

    served.run(&expert, "earns(?a, ?n) :- income(?a, ?n).");
    for looked_up in ["applicant", "earns"] {
        assert_has(&served.refusal(&app, "decide", json!({"outcome": looked_up, "object": "ann"})), "403 asking for");
    }
    served.run(&expert, "publish earns.");
    assert_eq!(served.post(&app, "decide", json!({"outcome": "earns", "object": "ann"}))["value"], 5);

    let (_, api) = served.call("", "GET", "/v1/openapi.json", "");
    for (path, operations) in api["paths"].as_object().unwrap() {
        for method in operations.as_object().unwrap().keys() {
            let status = served.call(&app, &method.to_uppercase(), &path.replace(['{', '}'], ""), "").0;
            assert_eq!(status == 403, !["/v1/decide", "/v1/health", "/v1/status"].contains(&&path[..]), "{path}");
        }
    }
    assert_has(&served.refusal(&expert, "run", json!({"text": "erase ann."})), "403 erasing");
    served.run(ADMIN, "erase ann.");
    assert_eq!(served.run(ADMIN, "at 1 ?- income(?a, _)."), json!([]));
}
