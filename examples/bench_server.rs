//! Requests a second and their latency on loopback, with 64 clients, beside the health endpoint.
//!
//! `cargo run --release --example bench_server [SECONDS]`. The clients run in this process, on one
//! thread, and each sends its next request as soon as it has the answer to the last.

use std::fmt::Write;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prentice::kb::KnowledgeBase;
use prentice::server::{
    DEFAULT_IDLE_TIME, DEFAULT_LIMITS, DEFAULT_REQUEST_BYTES, DEFAULT_SESSION_TIME, Server, Settings, Tokens,
};
use serde_json::{Value as Json, json};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CLIENTS: usize = 64;
const STORED: usize = 10_000;
/// Each load runs so many times, in turn with the others, and its median round counts.
const ROUNDS: usize = 5;
const ENDLESS_QUERIES: usize = 16;
const TOKEN: &str = "benchmark";

const RULES: &str = r#"
    concept applicant.
    feature income: applicant -> number single.
    feature debt: applicant -> number single.
    feature outcome single.
    offer(?a, approve) :- income(?a, ?i), debt(?a, ?d), ?d * 3 <= ?i.
    offer(?a, refer) :- income(?a, ?i), debt(?a, ?d), ?d * 3 > ?i.
    task assess(?a) "Assess {?a}".
    solution approved(?a) "Approve {?a}".
    solution referred(?a) "Refer {?a}".
    rule assess(?a) => approved(?a) when offer(?a, approve).
    rule assess(?a) => referred(?a) when offer(?a, refer).
"#;

/// A name, an endpoint, and the body for an income and a debt.
type Load = (&'static str, &'static str, fn(u32, u32) -> Json);

const LOADS: &[Load] = &[
    ("health", "health", |_, _| Json::Null),
    (
        "decide by clauses",
        "decide",
        |income, debt| json!({"outcome": "offer", "concept": "applicant", "values": {"income": income, "debt": debt}, "reasons": false}),
    ),
    (
        "  with reasons",
        "decide",
        |income, debt| json!({"outcome": "offer", "concept": "applicant", "values": {"income": income, "debt": debt}}),
    ),
    ("solve by rules", "solve", |income, debt| {
        let facts = json!([["applicant", "new"], ["income", "new", income], ["debt", "new", debt]]);
        json!({"task": ["assess", "new"], "facts": facts, "reasons": false})
    }),
    (
        "decide by learned rules",
        "decide",
        |income, debt| json!({"outcome": "outcome", "concept": "applicant", "values": {"income": income, "debt": debt}, "reasons": false}),
    ),
    (
        "  with reasons",
        "decide",
        |income, debt| json!({"outcome": "outcome", "concept": "applicant", "values": {"income": income, "debt": debt}}),
    ),
    (
        "decide eight columns, published",
        "decide",
        |income, debt| json!({"outcome": "grant", "values": claim(income, debt), "reasons": false}),
    ),
    ("  with reasons", "decide", |income, debt| json!({"outcome": "grant", "values": claim(income, debt)})),
    (
        "query a stored object",
        "query",
        |income, _| json!({"query": "offer($who, ?offer)", "params": {"who": format!("a{}", income as usize % STORED)}}),
    ),
];

/// A row of eight columns, which the two numbers determine.
fn claim(income: u32, debt: u32) -> Json {
    let mut rng = fastrand::Rng::with_seed(u64::from(income) << 32 | u64::from(debt));
    let [tenure, district, disability] =
        [&["owner", "tenant", "lodger"][..], &["north", "south", "east"], &["yes", "no"]]
            .map(|choices| choices[rng.usize(..choices.len())]);
    json!({
        "earnings": income, "arrears": debt, "age": rng.u8(18..90), "children": rng.u8(..5), "savings": rng.u32(..30_000),
        "tenure": tenure, "district": district, "disability": disability,
    })
}

/// Past claims, with a grant that depends on seven of their columns.
fn past_claims(rng: &mut fastrand::Rng) -> String {
    let mut table = "id,earnings,arrears,age,children,savings,tenure,district,disability,grant\n".to_owned();
    for n in 0..1000 {
        let row = claim(rng.u32(..90_000), rng.u32(..30_000));
        let number = |column: &str| row[column].as_u64().unwrap();
        let is_granted = number("savings") < 24_000
            && (number("earnings") < 20_000
                || number("children") > 2 && number("earnings") < 50_000
                || row["disability"] == "yes" && number("age") > 66
                || row["tenure"] == "lodger" && number("arrears") > 15_000);
        let cells = Vec::from_iter(row.as_object().unwrap().values().map(Json::to_string)).join(",");
        writeln!(table, "c{n},{cells},{}", if is_granted { "granted" } else { "refused" }).unwrap();
    }
    table
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let round = Duration::from_secs_f64(std::env::args().nth(1).map_or(1.0, |seconds| seconds.parse().unwrap()));
    let address = start();
    let mut measured = vec![Vec::new(); LOADS.len()];
    for _ in 0..ROUNDS {
        for (load, rounds) in LOADS.iter().zip(&mut measured) {
            rounds.push(measure(address, load, round).await?);
        }
    }
    let mut endless = Vec::new();
    for _ in 0..ENDLESS_QUERIES {
        endless.push(TcpStream::connect(address).await?);
        send(&endless[endless.len() - 1], &request("run", &json!({"text": "?- ?c = count { ?x : n(?x) }."}))).await?;
    }
    let mut crowded = Vec::new();
    for _ in 0..ROUNDS {
        crowded.push(measure(address, &LOADS[1], round).await?);
    }
    measured.push(crowded);

    let beside_endless = format!("decide, beside {ENDLESS_QUERIES} endless queries");
    let names = LOADS.iter().map(|load| load.0).chain([beside_endless.as_str()]);
    println!("{:36}{:>12}{:>11}{:>9}", "", "requests/s", "of health", "p99 ms");
    let mut health = None;
    for (name, mut rounds) in names.zip(measured) {
        rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (rate, p99) = rounds[ROUNDS / 2];
        println!("{name:36}{rate:12.0}{:11.2}{:9.2}", rate / *health.get_or_insert(rate), p99.as_secs_f64() * 1e3);
    }
    Ok(())
}

fn start() -> SocketAddr {
    let (base, mut rng, mut text) = (KnowledgeBase::in_memory(), fastrand::Rng::with_seed(1), RULES.to_owned());
    for n in 0..STORED {
        let (income, debt) = (rng.u32(..90_000), rng.u32(..30_000));
        write!(text, "applicant(a{n}). income(a{n}, {income}). debt(a{n}, {debt}).").unwrap();
        if n < 200 {
            write!(text, "outcome(a{n}, {}).", if income > 40_000 && debt < 20_000 { "yes" } else { "no" }).unwrap();
        }
    }
    let claims = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&claims, past_claims(&mut rng)).unwrap();
    write!(text, "import {:?} as claim key id. learn grant. publish grant.", claims.path()).unwrap();
    base.session("benchmark")
        .run(&(text + " learn outcome ignoring offer. n(0). n(?y) :- n(?x), ?y = ?x + 1."))
        .unwrap();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let tokens = Tokens::new(TOKEN, None).unwrap();
        let settings = Settings {
            tokens,
            limits: DEFAULT_LIMITS,
            request_bytes: DEFAULT_REQUEST_BYTES,
            idle_time: DEFAULT_IDLE_TIME,
            session_time: DEFAULT_SESSION_TIME,
            public_urls: vec![],
        };
        let server = Server::bind(base, ([127, 0, 0, 1], 0).into(), settings).unwrap();
        sender.send(server.address()).unwrap();
        server.run(std::future::pending())
    });
    receiver.recv().unwrap()
}

/// Requests a second, and the 99th percentile of their latency.
async fn measure(address: SocketAddr, &(_, endpoint, body): &Load, length: Duration) -> io::Result<(f64, Duration)> {
    let mut rng = fastrand::Rng::with_seed(2);
    let requests: Arc<[String]> =
        (0..4096).map(|_| request(endpoint, &body(rng.u32(..90_000), rng.u32(..30_000)))).collect();
    let (mut clients, start) = (JoinSet::new(), Instant::now());
    for client in 0..CLIENTS {
        let requests = requests.clone();
        clients.spawn(async move {
            let (stream, mut latencies, mut buffer) =
                (TcpStream::connect(address).await?, Vec::new(), vec![0; 1 << 16]);
            for request in requests.iter().cycle().skip(client * 64).take_while(|_| start.elapsed() < length) {
                let sent = Instant::now();
                send(&stream, request).await?;
                receive(&stream, &mut buffer).await?;
                latencies.push(sent.elapsed());
            }
            Ok(latencies)
        });
    }
    let mut latencies = clients.join_all().await.into_iter().collect::<io::Result<Vec<_>>>()?.concat();
    let rate = latencies.len() as f64 / start.elapsed().as_secs_f64();
    latencies.sort();
    Ok((rate, latencies[latencies.len() * 99 / 100]))
}

fn request(endpoint: &str, body: &Json) -> String {
    let (method, body) = if body.is_null() { ("GET", String::new()) } else { ("POST", body.to_string()) };
    let head = format!("{method} /v1/{endpoint} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n");
    format!("{head}Content-Length: {}\r\n\r\n{body}", body.len())
}

async fn send(stream: &TcpStream, request: &str) -> io::Result<()> {
    let written = stream.async_io(tokio::io::Interest::WRITABLE, || stream.try_write(request.as_bytes())).await?;
    assert_eq!(written, request.len());
    Ok(())
}

/// Reads one response, which must be a success.
async fn receive(stream: &TcpStream, buffer: &mut [u8]) -> io::Result<()> {
    let mut filled = 0;
    loop {
        stream.readable().await?;
        match stream.try_read(&mut buffer[filled..]) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
            Err(error) => return Err(error),
        }
        let text = String::from_utf8_lossy(&buffer[..filled]);
        let Some((head, body)) = text.split_once("\r\n\r\n") else { continue };
        if head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()) == Some(body.len()) {
            assert!(head.starts_with("HTTP/1.1 200"), "{text}");
            return Ok(());
        }
    }
}
