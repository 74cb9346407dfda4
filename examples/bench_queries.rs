//! CPU time and memory of queries, beside the same rules compiled natively in crepe.
//!
//! `cargo run --release --example bench_queries [WORKLOAD]`

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use prentice::engine::{Database, Evaluator, Reading};
use prentice::model::{
    Binding, Budget, Declaration, Direction, FactBatch, Origin, Predicate, Result, Scenario, Source, Value, Var,
};
use prentice::syntax::{Parser, PlainNames, Statement, parse_body};

const RUNS: usize = 5;

type Edges = Vec<(u32, u32)>;

struct Workload {
    name: &'static str,
    /// The facts of `e`, `f` and `g`.
    facts: [Edges; 3],
    rules: &'static str,
    native: fn(&[Edges; 3]) -> usize,
}

mod closure {
    crepe::crepe! {
        @input struct E(u32, u32);
        @output struct Out(u32, u32);
        Out(a, b) <- E(a, b);
        Out(a, c) <- Out(a, b), E(b, c);
    }

    pub fn count(facts: &[super::Edges; 3]) -> usize {
        let mut crepe = Crepe::new();
        crepe.extend(facts[0].iter().map(|&(a, b)| E(a, b)));
        crepe.run_with_hasher::<rustc_hash::FxBuildHasher>().0.len()
    }
}

mod generation {
    crepe::crepe! {
        @input struct E(u32, u32);
        @output struct Out(u32, u32);
        Out(a, b) <- E(a, p), E(b, p);
        Out(a, b) <- Out(p, q), E(a, p), E(b, q);
    }

    pub fn count(facts: &[super::Edges; 3]) -> usize {
        let mut crepe = Crepe::new();
        crepe.extend(facts[0].iter().map(|&(a, b)| E(a, b)));
        crepe.run_with_hasher::<rustc_hash::FxBuildHasher>().0.len()
    }
}

mod non_linear {
    crepe::crepe! {
        @input struct E(u32, u32);
        @input struct F(u32, u32);
        @output struct Out(u32, u32);
        Out(a, b) <- E(a, b);
        Out(a, d) <- Out(a, b), F(b, c), Out(c, d);
    }

    pub fn count(facts: &[super::Edges; 3]) -> usize {
        let mut crepe = Crepe::new();
        crepe.extend(facts[0].iter().map(|&(a, b)| E(a, b)));
        crepe.extend(facts[1].iter().map(|&(a, b)| F(a, b)));
        crepe.run_with_hasher::<rustc_hash::FxBuildHasher>().0.len()
    }
}

mod join {
    crepe::crepe! {
        @input struct E(u32, u32);
        @input struct F(u32, u32);
        @input struct G(u32, u32);
        @output struct Out(u32, u32);
        Out(a, d) <- E(a, b), F(b, c), G(c, d);
    }

    pub fn count(facts: &[super::Edges; 3]) -> usize {
        let mut crepe = Crepe::new();
        crepe.extend(facts[0].iter().map(|&(a, b)| E(a, b)));
        crepe.extend(facts[1].iter().map(|&(a, b)| F(a, b)));
        crepe.extend(facts[2].iter().map(|&(a, b)| G(a, b)));
        crepe.run_with_hasher::<rustc_hash::FxBuildHasher>().0.len()
    }
}

fn workloads() -> Vec<Workload> {
    let mut rng = fastrand::Rng::with_seed(1);
    let tree = (1..2000).map(|node| (node, rng.u32(node / 3..=node / 2))).collect();
    let mut graph = |nodes, edges| (0..edges).map(|_| (rng.u32(..nodes), rng.u32(..nodes))).collect::<Edges>();
    let closure = "out(?a, ?b) :- e(?a, ?b). out(?a, ?c) :- out(?a, ?b), e(?b, ?c).";
    let chain = (0..1500).map(|node| (node, node + 1)).collect();
    vec![
        Workload {
            name: "closure",
            facts: [graph(1200, 3000), vec![], vec![]],
            rules: closure,
            native: closure::count,
        },
        Workload { name: "long_chain", facts: [chain, vec![], vec![]], rules: closure, native: closure::count },
        Workload {
            name: "same_generation",
            facts: [tree, vec![], vec![]],
            rules: "out(?a, ?b) :- e(?a, ?p), e(?b, ?p). out(?a, ?b) :- e(?a, ?p), out(?p, ?q), e(?b, ?q).",
            native: generation::count,
        },
        Workload {
            name: "non_linear",
            facts: [graph(300, 600), graph(300, 300), vec![]],
            rules: "out(?a, ?b) :- e(?a, ?b). out(?a, ?d) :- out(?a, ?b), f(?b, ?c), out(?c, ?d).",
            native: non_linear::count,
        },
        Workload {
            name: "join",
            facts: std::array::from_fn(|_| graph(100_000, 200_000)),
            rules: "out(?a, ?d) :- e(?a, ?b), f(?b, ?c), g(?c, ?d).",
            native: join::count,
        },
    ]
}

fn main() -> Result<()> {
    let chosen = std::env::args().nth(1);
    let is_chosen = |name: &str| chosen.as_ref().is_none_or(|chosen| chosen == name);
    println!(
        "{:16} {:>9} {:>8} {:>8} {:>6} {:>7} {:>7} {:>6}",
        "", "rows", "ms", "native", "ratio", "MB", "native", "ratio"
    );
    let query = parse_body("?n = count { ?a, ?b : out(?a, ?b) }", &PlainNames)?;
    for workload in workloads().iter().filter(|workload| is_chosen(workload.name)) {
        let (mut ours, mut native, mut rows) = (Cost::UNMEASURED, Cost::UNMEASURED, 0);
        for _ in 0..RUNS {
            rows = native.measure(|| (workload.native)(&workload.facts));
            // As crepe is given its facts anew, storing and indexing them is measured too.
            let counted = ours.measure(|| {
                let evaluator = Evaluator::new(&load(workload)?, Scenario::SHARED, &Budget::default());
                evaluator.ask(&query, &Binding::new(), &[Var::named("n")], Reading::Closed)
            })?;
            assert_eq!(counted.row(0), [Value::integer(rows as i64)]);
        }
        let (Cost { ms, mb }, Cost { ms: native_ms, mb: native_mb }) = (ours, native);
        let (name, slower, larger) = (workload.name, ms / native_ms, mb / native_mb);
        println!("{name:16} {rows:9} {ms:8.1} {native_ms:8.1} {slower:6.2} {mb:7.1} {native_mb:7.1} {larger:6.2}");
    }
    if is_chosen("points") { points() } else { Ok(()) }
}

/// Small questions to a large base, with the indexes built.
fn points() -> Result<()> {
    const NODES: u32 = 1_000_000;
    const QUESTIONS: u32 = 20_000;
    let facts = [(1..=NODES).map(|node| (node, node / 2)).collect(), vec![], vec![]];
    let rules = "feature above transitive. feature e < above.";
    let database = load(&Workload { name: "", facts, rules, native: |_| 0 })?;
    let (x, y) = (Var::named("x"), Var::named("y"));
    for (name, query) in
        [("one fact", "e(?x, ?y)"), ("two joins", "e(?x, ?p), e(?p, ?q), e(?y, ?q)"), ("ancestors", "above(?x, ?y)")]
    {
        let query = parse_body(query, &PlainNames)?;
        let mut cost = Cost::UNMEASURED;
        for _ in 0..RUNS {
            let evaluator = Evaluator::new(&database, Scenario::SHARED, &Budget::default());
            cost.measure(|| {
                (0..QUESTIONS).try_for_each(|question| {
                    let given = Binding::from([(x, Value::integer((question * 7919 % NODES).into()))]);
                    evaluator.ask(&query, &given, &[y], Reading::Closed).map(|rows| drop(black_box(rows)))
                })
            })?;
        }
        println!("{name} among {NODES}: {:.2} µs", cost.ms * 1e3 / f64::from(QUESTIONS));
    }
    Ok(())
}

fn load(workload: &Workload) -> Result<Database> {
    let mut database = Database::default();
    for (name, edges) in ["e", "f", "g"].into_iter().zip(&workload.facts) {
        let mut batch = FactBatch::new(Scenario::SHARED, Source::TYPED, Predicate::feature(Value::name(name)));
        edges.iter().for_each(|&(a, b)| batch.push(&[Value::integer(a.into()), Value::integer(b.into())], 0));
        database.apply_declaration(Direction::Add, &Declaration::Relation(batch.predicate), Origin::TYPED);
        database.retain_new(&mut batch);
        database.apply_facts(Direction::Add, &batch);
    }
    let mut parser = Parser::new(workload.rules, None);
    while let Some(parsed) = parser.next(&PlainNames) {
        if let Statement::Declare(declarations) = parsed?.statement {
            declarations.iter().for_each(|one| database.apply_declaration(Direction::Add, one, Origin::TYPED));
        }
    }
    Ok(database)
}

/// The least time, and the least peak of the heap, over several runs.
struct Cost {
    ms: f64,
    mb: f64,
}

impl Cost {
    const UNMEASURED: Cost = Cost { ms: f64::INFINITY, mb: f64::INFINITY };

    fn measure<T>(&mut self, job: impl FnOnce() -> T) -> T {
        let before = HEAP.held.load(Relaxed);
        HEAP.peak.store(before, Relaxed);
        let started = cpu_ms();
        let result = job();
        self.ms = self.ms.min(cpu_ms() - started);
        self.mb = self.mb.min((HEAP.peak.load(Relaxed) - before) as f64 / 1e6);
        result
    }
}

/// This thread's CPU time, which other programs hardly disturb. It needs Linux.
fn cpu_ms() -> f64 {
    // The kernel brings the figure up to date when the thread gives way.
    std::thread::yield_now();
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").expect("Linux's scheduler statistics");
    statistics.split(' ').next().and_then(|nanoseconds| nanoseconds.parse::<f64>().ok()).expect("a number") / 1e6
}

struct CountingHeap {
    held: AtomicUsize,
    peak: AtomicUsize,
}

#[global_allocator]
static HEAP: CountingHeap = CountingHeap { held: AtomicUsize::new(0), peak: AtomicUsize::new(0) };

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.peak.fetch_max(self.held.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.held.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}
