//! Many rows in one request, and the options of an upload.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

#[test]
fn each_row_is_decided_as_if_it_were_sent_alone() {
    let served = Served::with(LOANS);
    served.run(ADMIN, "crowd(?a, ?n) :- income(?a, _), ?n = count { ?b : income(?b, _) }.");
    for outcome in ["band", "crowd"] {
        let rows = json!([{"income": 5}, {"income": 90000}, {"income": null}, {}]);
        let request = |key: &str, given: &Json| json!({"outcome": outcome, "concept": "applicant", key: given});
        let alone = rows.as_array().unwrap().iter().map(|row| served.post(ADMIN, "decide", request("values", row)));
        assert_eq!(served.post(ADMIN, "decide", request("rows", &rows))["decisions"], Json::from_iter(alone));
    }
    let none = served.post(ADMIN, "decide", json!({"outcome": "band", "rows": []}));
    assert_eq!((&none["decisions"], &none["version"]), (&json!([]), &json!("draft")));
    for (request, cause) in [
        (json!({"outcome": "band", "concept": "applicant", "rows": [{"income": 5}, {"incom": 5}]}), "row 2: `incom`"),
        (json!({"outcome": "band", "rows": [{}], "values": {"income": 5}}), "not both"),
    ] {
        assert_has(&served.refusal(ADMIN, "decide", request), cause);
    }
}

#[test]
fn an_upload_takes_every_option_of_import() {
    let served = Served::with("");
    let upload = |options: &str| {
        let table = "Claims\nno|pay|zip as sent|born\na|1.200|01234|01/02/45\nb|none yet|0777|03/04/45\nsum|9|9|9\n";
        served.call(ADMIN, "PUT", &format!("/v1/files/claims.csv?{options}"), table)
    };
    let options = "as=claim&key=no&keys_prefixed=c_&encoding=utf-8&separator=%7C&quotes=in_line&header=2&skip=5\
        &missing=none+yet&missing=%22.+p(a).&dates=month_first&years_from=1900&decimal=comma&column=zip+as+sent+as+name";
    let (status, answer) = upload(options);
    assert_eq!(status, 200, "{answer}");
    assert_eq!(
        served.run(ADMIN, "?- pay(?c, ?pay), zip_as_sent(?c, ?zip), born(?c, ?born)."),
        json!([{"c": "c_a", "pay": 1200, "zip": "01234", "born": "1945-01-02"}])
    );
    for (options, cause) in [
        ("decimal=dot", "`point` or `comma`"),
        ("header=first", "`header` is"),
        ("column=pay+as+name+key+born", "a header, ` as ` and a role"),
        ("keys=shared&keys_prefixed=c_", "not both"),
        ("seperator=%7C", "unknown field"),
    ] {
        let (status, answer) = upload(options);
        assert_eq!(status, 400);
        assert_has(answer["error"]["message"].as_str().unwrap(), cause);
    }
}

#[test]
fn an_upload_loads_decision_tables_for_a_concept() {
    let (served, other) = (Served::with(LOANS), Served::with(""));
    let compiled = json!({"text": r#"compile band to "band.dmn"."#, "download": true});
    let file = served.post(ADMIN, "run", compiled)["files"]["band.dmn"]["base64"].clone();
    let file = String::from_utf8(STANDARD.decode(file.as_str().unwrap()).unwrap()).unwrap();
    let (status, answer) = other.call(ADMIN, "PUT", "/v1/files/band.dmn?for=applicant", &file);
    assert_eq!(status, 200, "{answer}");
    assert_eq!(other.post(ADMIN, "decide", json!({"outcome": "band", "values": {"income": 5}}))["value"], "low");
}
