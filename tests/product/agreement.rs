//! Random sessions, after each statement of which every way of asking must give the same decisions.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use prentice::kb::CaseInput;
use prentice::model::{Field, Table};
use prentice::render::Wording;
use prentice::syntax::Parameter;

use crate::decision_tables::assert_tables_decide_alike;
use crate::support::{Base, Folder};

const OPEN_ROWS: usize = 8;
const OUTCOMES: [&str; 3] = ["granted", "refused", "deferred"];
const COLUMNS: [&str; 3] = ["income", "tenure", "children"];

/// For each object: its value, its confidence and its rule, each empty if there is none.
type Decisions = BTreeMap<String, [String; 3]>;

struct Session {
    base: Base,
    folder: Folder,
    rng: Rng,
    /// What has been done so far, for the message of a failure.
    log: String,
}

#[test]
fn every_way_of_asking_agrees_on_learned_outcomes() {
    play(0..6, "learn outcome.");
}

#[test]
fn every_way_of_asking_agrees_on_written_outcomes() {
    let refusal = "outcome(?a, refused) :- income(?a, ?i), children(?a, ?c), ?i > limit(date(2024 + ?c, 6, 1)).";
    play(100..106, &format!("{refusal} outcome(?a, granted) :- tenure(?a, tenant)."));
}

/// `AGREEMENT_SEEDS=300` plays so many more sessions.
fn play(seeds: std::ops::Range<u64>, start: &str) {
    let more: u64 = std::env::var("AGREEMENT_SEEDS").map_or(0, |count| count.parse().unwrap());
    let mut confidences = BTreeSet::new();
    for seed in seeds.start..seeds.end + more {
        let mut session = Session::new(seed);
        session.base.run(start);
        for step in 0..14 {
            let statement = session.statement();
            session.run(&statement);
            let decisions = session.agreed_decisions();
            if step % 2 == 1 && !decisions.is_empty() {
                session.decision_tables_decide_alike(&format!("session-{seed}-{step}"));
            }
            confidences.extend(decisions.into_values().map(|[_, confidence, _]| confidence));
        }
        session.less_data_is_no_surer();
        session.dump_decides_alike();
        session.published_version_decides_alike();
    }
    assert!(["judged", "sure", "plausible", "unknown"].iter().all(|one| confidences.contains(*one)), "{confidences:?}");
}

impl Session {
    fn new(seed: u64) -> Session {
        let mut session = Session {
            base: Base::with(""),
            folder: Folder::new(),
            rng: Rng::with_seed(seed),
            log: format!("seed {seed}"),
        };
        let mut past = "id,income,tenure,children,outcome\n".to_owned();
        for row in 0..40 {
            let (income, tenure, children) =
                (session.rng.u8(..100), session.pick(&["owner", "tenant", "lodger"]), session.rng.u8(..4));
            let outcome = match (income, tenure, children) {
                _ if session.rng.u8(..15) == 0 => session.pick(&OUTCOMES),
                (..35, ..) => "granted",
                (_, "lodger", _) => "deferred",
                _ => "refused",
            };
            past += &format!("p{row},{income},{tenure},{children},{outcome}\n");
        }
        let (past, open) = (session.folder.write("past.csv", &past), session.open_rows());
        session
            .base
            .run(&format!("import {past} as applicant key id. {open} parameter limit = 30, 50 from 2026-01-01."));
        session
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Blank now and then, or a category that no past decision has.
    fn cell(&mut self, column: &str) -> String {
        match column {
            _ if self.rng.u8(..6) == 0 => String::new(),
            "income" => (self.rng.u8(..5) * 22).to_string(),
            "tenure" => self.pick(&["owner", "tenant", "lodger", "owner", "tenant", "squatter"]).to_owned(),
            _ => self.rng.u8(..4).to_string(),
        }
    }

    fn open_rows(&mut self) -> String {
        let rows = (0..OPEN_ROWS).map(|row| format!("n{row},{}\n", COLUMNS.map(|column| self.cell(column)).join(",")));
        let table = format!("id,{}\n{}", COLUMNS.join(","), String::from_iter(rows));
        format!("import {} as applicant key id.", self.folder.write("open.csv", &table))
    }

    fn condition(&mut self) -> String {
        let limit = self.rng.u8(10..90);
        match self.rng.u8(..9) {
            0 => format!("income(?x, ?i), ?i <= {limit}"),
            5 | 6 => "income(?x, ?i), children(?x, ?c), ?i > limit(date(2024 + ?c, 6, 1))".to_owned(),
            7 => format!("(tenure(?x, ?t), ?t in (owner, squatter) or income(?x, ?i), ?i < {limit})"),
            8 => format!("income(?x, ?i), if(tenure(?x, tenant), min(?i, 40), ?i) > {limit}"),
            1 => format!("income(?x, ?i), children(?x, ?c), ?i - 10 * ?c > {limit}"),
            2 => format!("tenure(?x, {})", self.pick(&["owner", "lodger", "squatter"])),
            3 => format!("income(?x, ?i), ?i > {limit}, not tenure(?x, owner)"),
            _ => "children(?x, ?c), ?c >= 2".to_owned(),
        }
    }

    fn statement(&mut self) -> String {
        let (object, value) = (format!("n{}", self.rng.usize(..OPEN_ROWS / 2)), self.pick(&OUTCOMES));
        let (column, condition) = (self.pick(&COLUMNS), self.condition());
        let rules = self.base.column("rules.", "rule");
        let rule = rules.get(self.rng.usize(..rules.len().max(1))).cloned().unwrap_or("R1".to_owned());
        match self.rng.u8(..23) {
            0..3 => format!("accept outcome({object}, {value})."),
            3..6 => format!("reject outcome({object}, {value})."),
            6 => format!("forget outcome({object}, {value})."),
            7 => format!("reject outcome({object}, {value}) because children({object}, ?c), ?c >= 1."),
            8 => format!("teach outcome({object}) => outcome_is({object}, {value}) because {column}({object}, ?v)."),
            9 => format!("outcome(?x, {value}) :- {condition}."),
            10 => format!("rule outcome(?x) => outcome_is(?x, {value}) when {condition}."),
            11 => format!("edit {rule} when {condition}."),
            12 => self.pick(&["edit RULE gives deferred.", "forget RULE."]).replace("RULE", &rule),
            13 => "learn outcome.".to_owned(),
            14 => format!("scenario {}.", self.pick(&["appeal", "shared"])),
            15 => format!("retract {column}({object}, _)."),
            16 => format!("retract {column}({object}, _). {column}({object}, {}).", self.cell(column)),
            17 => self.open_rows(),
            18..21 => format!("parameter limit = {} from {}-01-01.", self.rng.u8(..100), self.rng.u16(2024..2028)),
            _ => "undo.".to_owned(),
        }
    }

    /// `try` must foretell, and `changes` tell, just the decisions that the statement changes.
    fn run(&mut self, statement: &str) {
        self.log += &format!("\n{statement}");
        let (before, commits) = (self.decisions(), self.base.column("history.", "commit").len());
        let stale = self.stale_cases();
        let tried = self
            .base
            .0
            .run(&format!("try {statement}"))
            .ok()
            .filter(|replies| replies.len() == 1 && !statement.contains("). "));
        let Ok(replies) = self.base.0.run(statement) else { return };
        let after = self.decisions();
        if statement.starts_with("scenario") || self.base.column("history.", "commit").len() == commits {
            return;
        }
        let answer = |[value, confidence, _]: &[String; 3]| match (&value[..], &confidence[..]) {
            ("", "guess") => "no".to_owned(),
            ("", _) => confidence.clone(),
            _ => format!("{value} ({confidence})"),
        };
        let pairs = before.iter().filter_map(|(object, was)| {
            Some((format!("outcome({object})"), [answer(was), answer(after.get(object)?)]))
        });
        let changed = BTreeMap::from_iter(pairs.filter(|(_, [was, is])| was != is));
        let told = self.base.run("changes.").table;
        for table in
            tried.iter().map(|replies| &replies[0].table).chain([&told]).filter(|_| self.base.0.scenario().is_none())
        {
            let rows = rows(table, ["kind", "scenario", "decision", "before", "after"]);
            let own = rows.into_iter().filter(|[kind, scenario, ..]| kind == "outcome" && scenario == "shared");
            let listed = BTreeMap::from_iter(own.map(|[_, _, decision, was, is]| (decision, [was, is])));
            assert!(
                before.is_empty() || after.is_empty() || listed == changed,
                "{}\n{listed:?}\n{changed:?}",
                self.log
            );
        }
        let says_so = replies.iter().flat_map(|reply| &reply.notes).any(|note| note.contains("`cases stale.`"));
        assert!(
            says_so || statement == "undo." || self.stale_cases().is_subset(&stale),
            "{}\nsaid nothing of a stale case",
            self.log
        );
    }

    fn stale_cases(&mut self) -> BTreeSet<[String; 2]> {
        BTreeSet::from_iter(rows(&self.base.run("cases stale.").table, ["step", "scenario"]))
    }

    /// Empty while nothing decides the outcome.
    fn decisions(&mut self) -> Decisions {
        let table = self
            .base
            .0
            .run("decide outcome for applicant.")
            .map(|mut replies| replies.remove(0).table)
            .unwrap_or_default();
        let rows = rows(&table, ["object", "value", "confidence", "rule"]);
        rows.into_iter().map(|[object, value, confidence, rule]| (object, [value, confidence, rule])).collect()
    }

    fn agreed_decisions(&mut self) -> Decisions {
        let (decisions, log) = (self.decisions(), self.log.clone());
        if decisions.is_empty() {
            return decisions;
        }
        let sheet = self.base.run("sheet outcome for applicant only all top 10000.").table;
        for [object, value, confidence, rule] in rows(&sheet, ["object", "value", "confidence", "rule"]) {
            let decided = decisions.get(&object);
            assert!(decided.is_none_or(|decided| *decided == [value, confidence, rule]), "{log}\nsheet {object}");
        }
        let rules = BTreeMap::from_iter(
            rows(&self.base.run("rules.").table, ["rule", "step"]).into_iter().map(|[rule, step]| (rule, step)),
        );
        for (object, decided @ [value, confidence, rule]) in &decisions {
            assert!(confidence != "unknown" || value.is_empty(), "{log}\n{object}");
            let gives_it = |step: &String| value.is_empty() || step.ends_with(&format!(", {value})"));
            assert!(
                rule.is_empty() || rule == "clause" || rules.get(rule).is_some_and(gives_it),
                "{log}\n{object}: {rule}"
            );

            let alone =
                rows(&self.base.run(&format!("decide outcome for {object}.")).table, ["value", "confidence", "rule"]);
            assert_eq!(alone, std::slice::from_ref(decided), "{log}\ndecide {object}");

            let solved =
                rows(&self.base.run(&format!("solve outcome({object}).")).table, ["then", "confidence", "rule"]);
            let step = [
                format!("outcome_is({object}, {})", if value.is_empty() { "_" } else { value }),
                confidence.clone(),
                rule.clone(),
            ];
            assert_eq!(
                solved,
                Vec::from_iter((!value.is_empty() || confidence == "unknown").then_some(step)),
                "{log}\nsolve {object}"
            );

            let opening = self.base.column(&format!("why outcome({object})."), "text").remove(0);
            let says = match (&value[..], &confidence[..]) {
                (_, "unknown") => "is unknown".to_owned(),
                ("", _) => "has no value".to_owned(),
                _ => format!("is {value} ({confidence})"),
            };
            assert!(opening.contains(&says), "{log}\n{opening}");

            let case = CaseInput { object: Some(Parameter::name(object)), ..CaseInput::default() };
            let served = self.base.0.decide_with_facts(&[], &case, "outcome", true).unwrap();
            assert_eq!(
                &[shown(served.value), shown(served.confidence), shown(served.rule)],
                decided,
                "{log}\nserved {object}"
            );
        }

        let asked =
            rows(&self.base.run("ask outcome for applicant top 4.").table, ["object", "decision", "confidence"]);
        for [object, value, confidence] in asked {
            assert_eq!(decisions[&object][..2], [value, confidence], "{log}\nask {object}");
        }
        let checked = rows(
            &prentice::Reply::from(self.base.0.check(&[]).unwrap().response).table,
            ["step", "scenario", "status"],
        );
        let stale = self.stale_cases();
        for [step, scenario, _] in checked.into_iter().filter(|[.., status]| status != "exception") {
            assert!(stale.contains(&[step.clone(), scenario]), "{log}\ncheck fails on {step}, which is not stale");
        }
        let short = |[value, confidence, _]: &[String; 3]| [value.clone(), confidence.clone()];
        assert_eq!(
            self.in_sqlite(),
            decisions.iter().map(|(object, one)| (object.clone(), short(one))).collect(),
            "{log}\nSQL"
        );
        decisions
    }

    /// By the compiled query, on a table with what the base now knows.
    fn in_sqlite(&mut self) -> BTreeMap<String, [String; 2]> {
        self.base.run(&format!("compile outcome to {} dialect sqlite.", self.folder.path("rules.sql")));
        let database = rusqlite::Connection::open_in_memory().unwrap();
        database
            .execute(
                "CREATE TABLE applicant (id TEXT, income NUMERIC, tenure TEXT, children NUMERIC, outcome TEXT)",
                [],
            )
            .unwrap();
        for object in (0..OPEN_ROWS).map(|row| format!("n{row}")) {
            let [income, tenure, children] =
                COLUMNS.map(|column| self.base.column(&format!("?- {column}({object}, ?v)."), "v").pop());
            database
                .execute("INSERT INTO applicant VALUES (?, ?, ?, ?, NULL)", (&object, income, tenure, children))
                .unwrap();
        }
        let mut query = database.prepare(&self.folder.read("rules.sql")).unwrap();
        let rows = query.query_map([], |row| {
            Ok((row.get(0)?, [row.get::<_, Option<String>>(1)?.unwrap_or_default(), row.get(2)?]))
        });
        rows.unwrap().map(Result::unwrap).collect()
    }

    /// A table holds the rules and no verdicts. It has no past decisions either, so no category is new to it.
    fn decision_tables_decide_alike(&mut self, name: &str) {
        let judged = self.base.column("cases.", "step").concat();
        let objects = Vec::from_iter(self.decisions().into_keys().filter(|object| !judged.contains(object)));
        let is_new = |row: &[String]| row.iter().any(|cell| cell == "squatter");
        assert_tables_decide_alike(&mut self.base, name, &COLUMNS, &objects, is_new, &self.log);
    }

    /// With a value blanked, a decision by the rules keeps its value or has none, and is no more confident.
    fn less_data_is_no_surer(&mut self) {
        let rank =
            |confidence: &str| ["unknown", "guess", "plausible", "sure"].iter().position(|&level| level == confidence);
        let judged = self.base.column("cases.", "step").concat();
        for (object, [value, confidence, _]) in
            self.decisions().into_iter().filter(|(object, _)| !judged.contains(object))
        {
            for column in COLUMNS {
                let values = vec![(column.to_owned(), Parameter::list([]))];
                let case = CaseInput { object: Some(Parameter::name(&object)), values, ..CaseInput::default() };
                let blanked = self.base.0.decide_with_facts(&[], &case, "outcome", false).unwrap();
                let keeps_value = blanked.value == Field::Null || shown(blanked.value) == value;
                assert!(
                    keeps_value && rank(blanked.confidence.keyword()) <= rank(&confidence),
                    "{}\n{column}({object})",
                    self.log
                );
            }
        }
    }

    /// A version decides as the working rules did when it was published, whatever becomes of them and of their
    /// parameter. So does its file, in another store.
    fn published_version_decides_alike(&mut self) {
        let decisions = self.decisions();
        if decisions.is_empty() {
            return;
        }
        let rows = Vec::from_iter((0..OPEN_ROWS).map(|_| COLUMNS.map(|column| self.cell(column))));
        let drafts = Vec::from_iter(rows.iter().map(|row| decide_row(&mut self.base, row)));
        self.base.run(&format!("publish outcome to {}.", self.folder.path("published.kb")));
        let mut elsewhere = Base::with(&format!("load {}.", self.folder.path("published.kb")));
        self.base.run("parameter limit = -1 from 2000-01-01. outcome(?a, changed) :- applicant(?a).");
        for rule in self.base.column("rules.", "rule") {
            self.base.0.run(&format!("edit {rule} gives changed.")).ok();
        }
        for (object, decided) in &decisions {
            let case = CaseInput { object: Some(Parameter::name(object)), ..CaseInput::default() };
            let served = self.base.0.decide_with_facts(&[], &case, "outcome", true).unwrap();
            let served = [shown(served.value), shown(served.confidence), shown(served.rule)];
            assert_eq!(&served, decided, "{}\npublished {object}", self.log);
        }
        for (row, draft) in rows.iter().zip(drafts) {
            assert_eq!(decide_row(&mut self.base, row), draft, "{}\npublished {row:?}", self.log);
            assert_eq!(decide_row(&mut elsewhere, row), draft, "{}\nmoved {row:?}", self.log);
        }
    }

    fn dump_decides_alike(&mut self) {
        self.base.run("scenario shared.");
        let (decisions, path) = (self.decisions(), self.folder.path("dump.kb"));
        self.base.run(&format!("dump {path}."));
        self.base = Base::with(&format!("load {path}."));
        assert_eq!(self.decisions(), decisions, "{}\nrestored", self.log);
    }
}

/// The value, confidence and leaning for an object that is not stored.
fn decide_row(base: &mut Base, cells: &[String; 3]) -> [String; 3] {
    let values = COLUMNS.iter().zip(cells).map(|(&column, cell)| (column.to_owned(), Parameter::name(cell))).collect();
    let case = CaseInput { concept: Some("applicant".to_owned()), values, ..CaseInput::default() };
    let decided = base.0.decide_with_facts(&[], &case, "outcome", false).unwrap();
    [shown(decided.value), shown(decided.confidence), shown(decided.leaning)]
}

fn rows<const N: usize>(table: &Table, columns: [&str; N]) -> Vec<[String; N]> {
    table.rows.iter().map(|cells| columns.map(|column| table.row(cells).text(column))).collect()
}

fn shown(field: impl Into<Field>) -> String {
    Wording::new(&Default::default()).cell(&field.into()).to_string()
}
