//! Random DMN files, in which one table feeds another, against trying each rule in turn.

use fastrand::Rng;

use super::{decided, engine_case, keep_for_engine};
use crate::support::{Base, Folder};

const POLICIES: [&str; 8] =
    ["UNIQUE", "ANY", "FIRST", "PRIORITY", "COLLECT SUM", "COLLECT MIN", "COLLECT MAX", "COLLECT COUNT"];
const PRIORITIES: [u8; 3] = [2, 3, 1];

type Test = Box<dyn Fn(Option<u8>) -> bool>;

/// Its cells, each as it is written and as what it means, and its result.
type Rule = ([(String, Test); 2], Option<u8>);

struct Table {
    policy: &'static str,
    rules: Vec<Rule>,
    default: Option<u8>,
}

fn cell(rng: &mut Rng) -> (String, Test) {
    let (low, high) = (rng.u8(..3), rng.u8(3..5));
    match rng.u8(..10) {
        0 => (format!("&lt; {high}"), Box::new(move |it| it.is_some_and(|it| it < high))),
        1 => (format!("&gt;={low}"), Box::new(move |it| it.is_some_and(|it| it >= low))),
        2 => (format!("[{low}..{high})"), Box::new(move |it| it.is_some_and(|it| (low..high).contains(&it)))),
        3 => (format!("]{low}..{high}]"), Box::new(move |it| it.is_some_and(|it| low < it && it <= high))),
        4 => (format!("{low},{high}"), Box::new(move |it| it == Some(low) || it == Some(high))),
        5 => (format!("not({low}, {high})"), Box::new(move |it| it != Some(low) && it != Some(high))),
        6 => (format!("null, &gt; {high}"), Box::new(move |it| it.is_none_or(|it| it > high))),
        7 => (format!("not(null, {low})"), Box::new(move |it| it.is_some_and(|it| it != low))),
        _ => ("-".to_owned(), Box::new(|_| true)),
    }
}

impl Table {
    fn random(rng: &mut Rng, policy: &'static str) -> Table {
        let may_be_null = policy == "FIRST";
        let mut rule = |nth| ([cell(rng), cell(rng)], Some(rng.u8(1..4)).filter(|_| !may_be_null || nth != 1));
        Table { policy, rules: (0..4).map(&mut rule).collect(), default: rng.bool().then_some(3) }
    }

    /// `Err` where the rules break the hit policy.
    fn result(&self, inputs: [Option<u8>; 2]) -> Result<Option<u8>, ()> {
        let applying = self.rules.iter().filter(|(cells, _)| cells.iter().zip(inputs).all(|(cell, it)| cell.1(it)));
        let hits = Vec::from_iter(applying.map(|rule| rule.1));
        let values = || hits.iter().flatten().copied();
        Ok(match self.policy {
            "COLLECT COUNT" if hits.is_empty() => self.default.or(Some(0)),
            _ if hits.is_empty() => self.default,
            "UNIQUE" | "ANY" if hits.iter().any(|hit| *hit != hits[0]) => return Err(()),
            "PRIORITY" => PRIORITIES.into_iter().find(|value| hits.contains(&Some(*value))),
            "COLLECT SUM" => Some(values().sum()),
            "COLLECT MIN" => values().min(),
            "COLLECT MAX" => values().max(),
            "COLLECT COUNT" => Some(hits.len() as u8),
            _ => hits[0],
        })
    }

    fn xml(&self, name: &str, inputs: [&str; 2], requirements: &str) -> String {
        let element = |name: &str, text: &str| format!("<{name}><text>{text}</text></{name}>");
        let policy = self.policy.replace(' ', "\" aggregation=\"");
        let inputs = inputs.map(|input| format!("<input>{}</input>", element("inputExpression", input))).concat();
        let listed = if self.policy == "PRIORITY" { element("outputValues", "2, 3, 1") } else { String::new() };
        let default = self.default.map(|value| element("defaultOutputEntry", &value.to_string())).unwrap_or_default();
        let rules = String::from_iter(self.rules.iter().map(|(cells, result)| {
            let tests = String::from_iter(cells.iter().map(|cell| element("inputEntry", &cell.0)));
            let result = element("outputEntry", &result.map_or("null".to_owned(), |value| value.to_string()));
            format!("<rule>{tests}{result}</rule>\n")
        }));
        format!(
            "<decision id='{name}' name='{name}'><variable name='{name}'/>{requirements}<decisionTable hitPolicy=\"{policy}\">
             {inputs}<output>{listed}{default}</output>\n{rules}</decisionTable></decision>\n"
        )
    }
}

#[test]
fn every_hit_policy_decides_as_the_standard_says() {
    let folder = Folder::new();
    let points = Vec::from_iter((0..25).map(|point| [point / 5, point % 5]));
    let rows = String::from_iter(points.iter().map(|[a, b]| format!("n{a}{b},{a},{b}\n")));
    let rows = folder.write("rows.csv", &format!("id,a,b\n{rows}"));
    for seed in 0..64 {
        let mut rng = Rng::with_seed(seed as u64);
        let [first, second] = [seed / 8, seed % 8].map(|policy| Table::random(&mut rng, POLICIES[policy]));
        let requirement = "<informationRequirement><requiredDecision href='#score'/></informationRequirement>";
        let dmn = format!(
            "<definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/' name='m' namespace='m'>\n{}{}</definitions>",
            second.xml("band", ["score", "b"], requirement),
            first.xml("score", ["a", "b"], "")
        );
        let file = folder.write("model.dmn", &dmn);
        let mut base = Base::with(&format!("load {file} for applicant. import {rows} as applicant key id."));
        let (scores, bands) = (decided(&mut base, "score"), decided(&mut base, "band"));
        let (shown, mut cases) = (|it: Option<u8>| it.map(|it| it.to_string()).unwrap_or_default(), Vec::new());
        for &[a, b] in &points {
            let score = first.result([Some(a), Some(b)]);
            let band = second.result([score.unwrap_or(None), Some(b)]);
            let (object, expected) = (format!("n{a}{b}"), [score, band].map(|it| shown(it.unwrap_or(None))));
            assert_eq!([&scores[&object], &bands[&object]], expected.each_ref(), "{object}\n{dmn}");
            cases.push(engine_case(&["a", "b"], &[a, b].map(|it| it.to_string()), &expected[1], true));
        }

        let dump = folder.path("dump.kb");
        base.run(&format!("dump {dump}."));
        assert_eq!(decided(&mut Base::with(&format!("load {dump}.")), "band"), bands, "restored\n{dmn}");
        if [&first, &second].iter().all(|table| !table.policy.starts_with("COLLECT")) {
            let file = folder.path("band.dmn");
            base.run(&format!("compile band to {file}."));
            keep_for_engine(&format!("policies-{seed}"), &folder.read("band.dmn"), "band", cases);
        }
    }
}
