//! The server, as applications and remote prompts use it.

mod applications;
mod conflicts;
mod memory;
mod publishing;
mod remote;
mod sessions;

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use prentice::kb::KnowledgeBase;
use serde_json::{Value as Json, json};
use tempfile::TempDir;
use ureq::http::{Request, Response};

const ADMIN: &str = "a-token-for-tests";

const LOANS: &str = r#"
    concept applicant.
    feature income: applicant -> number single open.
    feature born: applicant -> date single.
    feature note: applicant -> text.
    applicant(ann). income(ann, 50000).
    band(?a, high) :- income(?a, ?n), ?n >= 30000.
    band(?a, low) :- income(?a, ?n), ?n < 30000.
    adult(?a) :- born(?a, ?d), ?d < 2008-01-01.
    task assess(?a) "Assess {?a}".
    solution approve(?a) "Approve {?a}".
    solution refer(?a) "Refer {?a}".
    rule assess(?a) => approve(?a) when band(?a, high).
    rule assess(?a) => refer(?a) when band(?a, low).
"#;

const ENDLESS: &str = "?- ?c = count { ?x : n(?x) }.";

/// A server process, with its store and its log in a folder of its own.
struct Served {
    folder: TempDir,
    process: Child,
    url: String,
}

fn prentice(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
    command.current_dir(folder).env_remove("PRENTICE_DB").env("PRENTICE_TOKEN", ADMIN);
    command
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

impl Served {
    fn with(statements: &str) -> Served {
        let served = Served::start(TempDir::new().unwrap(), &[]);
        served.run(ADMIN, statements);
        served
    }

    fn start(folder: TempDir, options: &[&str]) -> Served {
        let log = fs::File::create(folder.path().join("log")).unwrap();
        let mut command = prentice(&folder);
        command.args(["serve", "--port", "0", "--format", "json"]).args(options).stdout(Stdio::piped()).stderr(log);
        let mut process = command.spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = serde_json::from_str::<Json>(&line).unwrap()["rows"][0]["url"].as_str().unwrap().to_owned();
        Served { folder, process, url }
    }

    fn token(&self, name: &str, may: &str) -> String {
        let output = prentice(&self.folder).args(["token", "add", name, "--may", may]).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Response<Vec<u8>> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        agent.run(request.body(body).unwrap()).unwrap().map(|mut body| body.read_to_vec().unwrap())
    }

    fn call(&self, token: &str, method: &str, path: &str, body: &str) -> (u16, Json) {
        let response = self.send(method, path, &[("Authorization", &format!("Bearer {token}"))], body);
        (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap())
    }

    #[track_caller]
    fn post(&self, token: &str, endpoint: &str, body: Json) -> Json {
        let (status, answer) = self.call(token, "POST", &format!("/v1/{endpoint}"), &body.to_string());
        assert_eq!(status, 200, "{body}\n{answer}");
        answer
    }

    /// The status, and then the message.
    #[track_caller]
    fn refusal(&self, token: &str, endpoint: &str, body: Json) -> String {
        let (status, answer) = self.call(token, "POST", &format!("/v1/{endpoint}"), &body.to_string());
        assert_eq!(answer["ok"], false, "{body}\n{answer}");
        format!("{status} {}", answer["error"]["message"].as_str().unwrap())
    }

    /// The rows of the last statement.
    #[track_caller]
    fn run(&self, token: &str, text: &str) -> Json {
        rows(&self.post(token, "run", json!({ "text": text })))
    }

    /// Sends a request, and leaves its answer unread.
    fn begin(&self, body: Json) -> TcpStream {
        let (address, body) = (self.url.trim_start_matches("http://"), body.to_string());
        let mut stream = TcpStream::connect(address).unwrap();
        let head = format!("POST /v1/run HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {ADMIN}\r\n");
        write!(stream, "{head}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream
    }

    #[track_caller]
    fn await_slow_requests(&self, count: usize) {
        let is_there = |_| {
            thread::sleep(Duration::from_millis(10));
            self.call(ADMIN, "GET", "/v1/status", "").1["slow_requests"] == count
        };
        assert!((0..1000).any(is_there), "there are never {count} slow requests");
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn rows(answer: &Json) -> Json {
    answer["results"].as_array().unwrap().last().map_or(Json::Null, |result| result["rows"].clone())
}

fn heard(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[test]
fn parameters_are_values_whatever_they_hold() {
    let served = Served::with("secret(kept).");
    let nasty = "x). retract secret(_). p('\"\\\n% $b {c}";
    let params =
        json!({"a": nasty, "b": {"text": nasty}, "c": 0.1, "d": {"date": "2024-03-01"}, "e": {"iri": "urn:a b>"}});
    let text = "p($a, $b, $c, $d, $e). ?- p(?a, ?b, ?c, ?d, $e), ?sum = $c + 0.2, ?d > 2024-02-29, secret(?s).";
    let answer = served.post(ADMIN, "run", json!({"text": text, "params": params}));
    assert_eq!(rows(&answer), json!([{"a": nasty, "b": nasty, "c": 0.1, "d": "2024-03-01", "sum": 0.3, "s": "kept"}]));
    assert_eq!(answer["results"][1]["columns"], json!(["a", "b", "c", "d", "sum", "s"]));

    for (text, typed) in
        [("q($x).", "a). retract secret(_"), ("q($x).", "a, b"), ("$x.", "q(a). q(b)"), ("q($x).", "$x")]
    {
        assert_has(
            &served.refusal(ADMIN, "run", json!({"text": text, "params": {"x": {"typed": typed}}})),
            "400 in `$x`",
        );
    }
    assert_has(&served.refusal(ADMIN, "run", json!({"text": "q($x)."})), "no value is given for the parameter `$x`");
    assert_has(&served.refusal(ADMIN, "run", json!({"text": "q($x).", "params": {"x": [1, 2]}})), "is a list");
}

#[test]
fn printed_steps_and_lists_can_be_sent_back() {
    let served = Served::with(r#"task t(?x) "T {?x}". solution s(?x) "S {?x}". f('a b', c). g(c, d)."#);
    let params = json!({
        "step": {"typed": "t('a b') => s('a b')"}, "why": [{"typed": "f('a b', c)"}, ], "rules": ["R1"],
        "task": "t", "object": "a b", "question": {"text": "Is it \"so\"?"},
    });
    let text = "teach $step question $question because $why, g(c, d). cases for $rules. solve $task($object).";
    let steps = rows(&served.post(ADMIN, "run", json!({"text": text, "params": params})));
    assert_eq!((&steps[0]["confidence"], &steps[0]["question"]), (&json!("judged"), &json!("Is it \"so\"?")));
    assert_has(&served.run(ADMIN, "history top 1.").to_string(), "teach t('a b') => s('a b') question");
}

#[test]
fn tokens_have_names_and_rights_and_stay_secret() {
    let served = Served::with(LOANS);
    let (reader, ann) = (served.token("app", "read"), served.token("ann", "teach"));
    for text in ["p(a).", "scenario new.", "retract income(ann, _).", "accept assess(ann) => approve(ann)."] {
        assert_has(&served.refusal(&reader, "run", json!({ "text": text })), "403 changing the knowledge base");
    }
    served.run(&reader, "solve assess(ann). try retract income(ann, _).");
    served.run(&ann, "p(a).");
    assert_has(&served.run(&reader, "history top 1.").to_string(), r#""ann""#);
    assert_eq!(served.call(&ann, "GET", "/v1/backup", "").0, 403);

    let listed = printed(prentice(&served.folder).args(["token", "list"]));
    let [kept, log] =
        ["prentice.db/.tokens", "log"].map(|name| fs::read_to_string(served.folder.path().join(name)).unwrap());
    assert_has(&listed, "teach");
    assert!([listed, kept, log].iter().all(|text| !text.contains(&ann) && !text.contains(ADMIN)));
    assert_has(&printed(prentice(&served.folder).args(["token", "add", "ann"])), "already");
    assert_has(&printed(prentice(&served.folder).args(["token", "revoke", "ann"])), "Revoked");
    assert_has(&served.refusal(&ann, "run", json!({"text": "rules."})), "401");
}

#[test]
fn every_documented_endpoint_is_served_and_needs_a_token() {
    let served = Served::with("");
    let (_, api) = served.call("", "GET", "/v1/openapi.json", "");
    for (path, operations) in api["paths"].as_object().unwrap() {
        for method in operations.as_object().unwrap().keys() {
            let status = served.send(&method.to_uppercase(), &path.replace(['{', '}'], ""), &[], "").status();
            assert_eq!(status, if path == "/v1/health" { 200 } else { 401 }, "{method} {path}");
        }
    }
    let text = api.to_string();
    for reference in text.split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(api["components"]["schemas"][name].is_object(), "{name}");
    }
    assert_eq!(served.call(ADMIN, "GET", "/v1/nothing", "").0, 404);
    assert_has(&served.refusal(ADMIN, "run", json!({"txt": "p(a)."})), "400 the request is not the JSON");
}

#[test]
fn other_sites_are_refused_and_answers_carry_safe_headers() {
    let served = Served::start(TempDir::new().unwrap(), &["--memory", "--public-url", "https://kb.example.org"]);
    let status = |header| served.send("GET", "/v1/health", &[header], "").status().as_u16();
    let welcome = [("Origin", &*served.url), ("Origin", "https://kb.example.org"), ("Host", "kb.example.org")];
    assert_eq!(welcome.map(status), [200; 3]);
    let foreign = ["https://example.com", "null", "http://127.0.0.1:1", "http://kb.example.org"];
    assert_eq!(foreign.map(|origin| status(("Origin", origin))), [403; 4]);
    assert_eq!(status(("Host", "rebound.example.com")), 403);
    for path in ["/", "/v1/health", "/v1/status"] {
        let response = served.send("GET", path, &[], "");
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    }
}

#[test]
fn clients_never_reach_the_operators_files() {
    let folder = TempDir::new().unwrap();
    let own = folder.path().canonicalize().unwrap().join("own.kb");
    fs::write(&own, "p(own).").unwrap();
    printed(prentice(&folder).args(["run", "own.kb", "--author", "admin"]));
    let served = Served::start(folder, &[]);
    let params = json!({"own": {"text": own}, "new": {"text": own.with_file_name("new.nt")}});
    for text in ["load $own.", "import $own.", "forget $own.", "dump $new.", "export $new.", "backup $new.", "undo."] {
        assert!(served.refusal(ADMIN, "run", json!({"text": text, "params": params})).starts_with("40"), "{text}");
    }
    assert!(!own.with_file_name("new.nt").exists());
    let files = json!({own.to_str().unwrap(): {"text": "p(sent)."}});
    let answer = served.post(ADMIN, "run", json!({"text": "load $own. ?- p(?x).", "params": params, "files": files}));
    assert_eq!(rows(&answer), json!([{"x": "own"}, {"x": "sent"}]));
}

#[test]
fn an_upload_replaces_its_own_senders_file_of_that_name() {
    let served = Served::with("");
    let (ann, bob) = (served.token("ann", "teach"), served.token("bob", "teach"));
    let upload = |token: &str, body| served.call(token, "PUT", "/v1/files/my%20cases.csv?as=case&key=id", body).0;
    assert_eq!([upload(&ann, "id,n\na,1\nb,2\n"), upload(&bob, "id,n\nc,3\n"), upload(&ann, "id,n\na,5\n")], [200; 3]);
    assert_eq!(served.run(&ann, "?- n(?x, ?n)."), json!([{"x": "a", "n": 5}, {"x": "c", "n": 3}]));
    assert_has(&served.refusal(&bob, "run", json!({"text": r#"forget "upload://ann/my cases.csv"."#})), "403");
    assert_eq!(served.call(&bob, "DELETE", "/v1/files/my%20cases.csv", "").0, 200);

    let answer = served.post(&ann, "run", json!({"text": r#"export "n.csv" from ?- n(?x, _)."#, "download": true}));
    assert_eq!(answer["files"].as_object().unwrap().keys().collect::<Vec<_>>(), ["n.csv"]);
    assert_eq!(served.call(&ann, "PUT", "/v1/files/a%20b.ttl", "<#s> <urn:x:p> <urn:x:o> .").0, 200);
    assert_eq!(served.run(&ann, "?- p(<upload:/ann/a%20b.ttl#s>, o)."), json!([{}]));
}

#[test]
fn only_an_administrator_restores_a_dump_or_takes_a_backup() {
    let served = Served::with(LOANS);
    let files = served.post(ADMIN, "run", json!({"text": r#"dump "all.kb"."#, "download": true}))["files"].clone();
    let (empty, request) = (Served::with(""), json!({"text": r#"load "all.kb". ?- band(ann, ?b)."#, "files": files}));
    assert_has(&empty.refusal(&empty.token("ann", "teach"), "run", request.clone()), "403 restoring a dump");
    assert_eq!(rows(&empty.post(ADMIN, "run", request)), json!([{"b": "high"}]));

    let backup = served.send("GET", "/v1/backup", &[("Authorization", &format!("Bearer {ADMIN}"))], "").into_body();
    let folder = TempDir::new().unwrap();
    zip::ZipArchive::new(Cursor::new(backup)).unwrap().extract(&folder).unwrap();
    let mut copy = KnowledgeBase::open(folder.path().join("prentice.db")).unwrap().session("reader");
    assert_eq!(copy.run("?- band(ann, high).").unwrap()[0].table.rows.len(), 1);
}

#[test]
fn given_facts_override_stored_ones_and_are_not_kept() {
    let served = Served::with(LOANS);
    let app = served.token("app", "read");
    let solved = served.post(&app, "solve", json!({"task": ["assess", "ann"], "facts": [["income", "ann", 100]]}));
    assert_eq!((&solved["rows"][0]["then"], &solved["commit"]), (&json!(["refer(ann)"]), &json!(1)));
    assert_has(&solved["rows"][0]["reasons"].to_string(), "band(ann, low)");
    let query = json!({"query": "band($who, ?b)", "params": {"who": "ann"}, "facts": ["no income(ann)"]});
    assert_eq!(served.post(&app, "query", query)["rows"], json!([]));
    assert_eq!(served.run(&app, "?- band(?a, ?b)."), json!([{"a": "ann", "b": "high"}]));

    let decide = |request| served.post(&app, "decide", request);
    let low = decide(json!({"outcome": "band", "concept": "applicant", "values": {"income": 29999.995}}));
    assert_eq!((&low["value"], &low["confidence"]), (&json!("low"), &json!("sure")));
    assert_has(&low["reasons"].to_string(), "29999.995, which is less than 30000");
    let blank = decide(json!({"outcome": "band", "object": "ann", "values": {"income": null}}));
    assert_eq!((&blank["confidence"], &blank["needs"]), (&json!("unknown"), &json!(["income(ann)"])));
    let values = json!({"born": "1990-05-01", "note": "any words"});
    assert_eq!(decide(json!({"outcome": "adult", "object": "ann", "values": values}))["value"], true);

    for (facts, cause) in [
        (json!([["incme", "ann", 1]]), "did you mean `income`?"),
        (json!([["income", "ann", "much"]]), "`income` holds numbers, but much is a name"),
        (json!([["income", "ann", 1], ["income", "ann", 2]]), "only one can hold"),
        (json!([["income", "ann", 1], "no income(ann)"]), "only one can hold"),
        (json!([["income", "zoe", 1]]), "needs `applicant(zoe)`"),
        (json!([["income"]]), "must have 1 to 8 arguments"),
    ] {
        assert_has(&served.refusal(&app, "solve", json!({"task": ["assess", "ann"], "facts": facts})), cause);
    }
}

#[test]
fn feedback_is_stored_with_its_facts() {
    let served = Served::with(LOANS);
    let facts = json!([["applicant", "zoe"], ["income", "zoe", 90000]]);
    let feedback =
        json!({"verdict": "accept", "task": ["assess", "zoe"], "then": [["approve", "zoe"]], "facts": facts});
    assert_has(&served.refusal(&served.token("app", "read"), "feedback", feedback.clone()), "403");
    assert_eq!(served.post(ADMIN, "feedback", feedback)["commit"], 2);
    assert_eq!(served.run(ADMIN, "solve assess(zoe).")[0]["confidence"], "judged");
    assert_eq!(served.call(ADMIN, "GET", "/v1/audit?feature=income", "").1["rows"], json!([]));
}

#[test]
fn a_learned_outcome_is_decided_for_given_values_and_takes_feedback() {
    let served = Served::with("");
    let past = (0..30).map(|n| format!("a{n},{},{}\n", n * 1000, if n < 15 { "no" } else { "yes" }));
    let table = "id,income,outcome\n".to_owned() + &past.collect::<String>();
    served.call(ADMIN, "PUT", "/v1/files/past.csv?as=applicant&key=id", &table);
    served.run(ADMIN, "learn outcome.");
    let decide = |object: Json, values| {
        served.post(ADMIN, "decide", json!({"outcome": "outcome", "object": object, "values": values}))
    };
    let rich = decide(Json::Null, json!({"income": 28500}));
    assert_eq!((&rich["value"], &rich["commit"]), (&json!("yes"), &json!(2)));
    assert_has(&rich["reasons"].to_string(), "income is 28500");
    assert_eq!(decide(json!("a29"), json!({"income": 500}))["value"], "no");
    assert_eq!(decide(Json::Null, json!({}))["needs"], json!(["income(this)"]));
    let stranger = json!({"verdict": "accept", "outcome": "outcome", "object": "nobody", "value": "no"});
    assert_has(&served.refusal(ADMIN, "feedback", stranger), "nothing is known of `nobody`");
    let misspelt = json!({"outcome": "outcome", "values": {"income": "lots"}});
    assert_has(&served.refusal(ADMIN, "decide", misspelt), "`income` holds numbers");

    let values = json!({"income": 28500});
    let feedback = json!({"verdict": "accept", "outcome": "outcome", "object": "zoe", "value": "no", "values": values});
    served.post(ADMIN, "feedback", feedback);
    let judged = decide(json!("zoe"), json!({}));
    assert_eq!((&judged["value"], &judged["confidence"]), (&json!("no"), &json!("judged")));
}

#[test]
fn endless_queries_hold_up_no_one_and_end_when_their_clients_leave() {
    let served =
        Served::with("p(a). n(0). n(?y) :- n(?x), ?y = ?x + 1. m(0). m(?y) :- m(?x), ?x < 20000, ?y = ?x + 1.");
    let clients = Vec::from_iter((0..8).map(|_| served.begin(json!({ "text": ENDLESS }))));
    served.await_slow_requests(8);
    assert_eq!(served.run(ADMIN, "p(b). ?- ?c = count { ?x : m(?x) }."), json!([{"c": 20001}]));
    served.await_slow_requests(8);
    drop(clients);
    served.await_slow_requests(0);

    let client = served.begin(json!({"text": format!("p(c). {ENDLESS}"), "session": "s"}));
    served.await_slow_requests(1);
    assert_eq!(served.post(ADMIN, "sessions/s/cancel", json!({}))["running"], 1);
    assert_has(&heard(client), "cancelled; nothing was changed");
    assert_eq!(served.run(ADMIN, "?- p(c)."), json!([]));
}

#[test]
fn requests_have_limits_of_size_time_and_memory() {
    let endless = json!({"text": format!("n(0). n(?y) :- n(?x), ?y = ?x + 1. {ENDLESS}")});
    let served = Served::start(TempDir::new().unwrap(), &["--memory", "--time-limit", "0.2", "--request-limit", "1"]);
    assert_has(&served.refusal(ADMIN, "run", endless.clone()), "422 stopped at the time limit of 0.2 s");
    assert_has(&served.refusal(ADMIN, "run", json!({"text": " ".repeat(1 << 20)})), "413 the request is larger");
    let served = Served::start(TempDir::new().unwrap(), &["--memory", "--memory-limit", "1"]);
    assert_has(&served.refusal(ADMIN, "run", endless), "422 stopped at the memory limit of 1 MB");
}

#[test]
fn a_connection_that_says_nothing_is_closed() {
    let served = Served::start(TempDir::new().unwrap(), &["--memory", "--idle-limit", "1"]);
    let sending = |text: &str| {
        let mut stream = TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    };
    let whole = "GET /v1/health HTTP/1.1\r\nHost: localhost\r\n\r\n";
    let [silent, halting, done] = ["", &whole[..20], whole].map(sending).map(heard);
    assert_eq!((&*silent, &*halting), ("", ""));
    assert_has(&done, r#"{"ok":true}"#);
}

#[test]
fn given_values_are_read_as_a_table_would_be() {
    let served = Served::with(&format!(
        "{LOANS} feature bites: applicant -> name single open. bites(ann, 'Yes'). applicant(bo). bites(bo, 'No').
         born(ann, 1990-05-01). home(?a, kennel) :- bites(?a, 'Yes')."
    ));
    let request = |bites| json!({"outcome": "home", "concept": "applicant", "values": {"bites": bites}});
    let decided = served.post(ADMIN, "decide", request(json!("yes")));
    assert_eq!(decided["value"], "kennel");
    assert_has(&decided["reasons"].to_string(), "stated in the request");
    assert_eq!(served.post(ADMIN, "decide", request(json!("")))["confidence"], "unknown");
    for coded in [json!(true), json!(1)] {
        assert_has(&served.refusal(ADMIN, "decide", request(coded)), "`bites` has the values No and Yes");
    }
    let query = json!({"query": "born(?a, ?d), ?d >= $day", "params": {"day": "1990-05-01"}});
    assert_eq!(served.post(ADMIN, "query", query)["rows"], json!([{"a": "ann", "d": "1990-05-01"}]));
}

#[test]
fn a_clause_that_hangs_on_a_blank_leaves_a_later_one_unknown() {
    let served = Served::with(&format!("{LOANS} band(?a, high) :- note(?a, _)."));
    let decide =
        |values| served.post(ADMIN, "decide", json!({"outcome": "band", "values": values, "concept": "applicant"}));
    let blank = decide(json!({"note": "a guarantor"}));
    assert_eq!((&blank["confidence"], &blank["needs"]), (&json!("unknown"), &json!(["income(this)"])));
    let contested = decide(json!({"note": "a guarantor", "income": 5}));
    assert_eq!((&contested["value"], &contested["confidence"]), (&json!("low"), &json!("sure")));
    assert_has(&contested["reasons"].to_string(), "would give high too, but comes later");
}

#[cfg(unix)]
#[test]
fn sigterm_finishes_what_is_in_flight() {
    let mut served = Served::with("m(0). m(?y) :- m(?x), ?x < 200000, ?y = ?x + 1.");
    let client = served.begin(json!({"text": "p(late). ?- ?c = count { ?x : m(?x) }."}));
    served.await_slow_requests(1);
    Command::new("kill").arg(served.process.id().to_string()).status().unwrap();
    assert_has(&heard(client), r#""c":200001"#);
    assert!(served.process.wait().unwrap().success());
    assert_eq!(printed(prentice(&served.folder).args(["run", "-e", "?- p(late)"])), "yes\n");
}

#[test]
fn the_requests_in_the_manual_are_answered() {
    let past = (1..12).map(|n| {
        format!("applicant(p{n}). income(p{n}, {n}0000). outcome(p{n}, {}).", if n < 6 { "no" } else { "yes" })
    });
    let served = Served::with(&format!(
        r#"feature income single open. feature born: applicant -> date. feature region. feature guarantor.
        task assess(?a) "Assess {{?a}}". solution approve(?a) "Approve {{?a}}".
        applicant(ann). income(ann, 41000). applicant(zoe). income(zoe, 41000). bankrupt(zoe).
        teach assess(ann) => approve(ann) because income(ann, 41000). {} learn outcome."#,
        past.collect::<String>()
    ));
    let requests: Vec<&str> = crate::docs::blocks(include_str!("../../docs/server.md"), "json").collect();
    let endpoints = ["query", "solve", "decide", "decide", "feedback", "feedback"];
    assert_eq!(requests.len(), endpoints.len());
    for (request, endpoint) in requests.into_iter().zip(endpoints) {
        assert_eq!(served.post(ADMIN, endpoint, serde_json::from_str(request).unwrap())["ok"], true);
    }
}
