//! The dialogue for `adopt` without `with`: the elicitation phase of Boicu et al.

use std::collections::HashSet;

use super::dialogue::{Asked, Dialogue, Stop};
use super::range::AllowedValues;
use super::typed::{AsTyped, printer};
use crate::model::{Cell, ErrorKind, Fact, Kind, Predicate, Result, Row, Value, error, message};
use crate::render::{DIM, PLAIN, Reply, STRONG, print};
use crate::syntax::{Adoption, parse_value};

/// What the expert says of one object.
enum ObjectAnswer {
    Facts(Vec<Fact>),
    /// No more questions.
    Done,
}

impl Dialogue<'_> {
    pub(super) fn adopt(&mut self, mut adoption: Adoption) -> Asked<String> {
        let number = match adoption.number {
            Some(number) => number,
            None => self.choose_candidate()?,
        };
        adoption.number = Some(number);
        let table = self.consult(&format!("candidate {number}."))?.table;
        let is_wanted = |row: &Row| {
            adoption.rules.is_empty() || adoption.rules.iter().any(|rule| rule.to_string() == row.text("rule"))
        };
        let rows: Vec<Row> = table.rows.iter().map(|cells| table.row(cells)).filter(is_wanted).collect();
        // Without rows there is nothing to ask, and the session says why.
        let Some(&first) = rows.first() else { return Ok(statement(&adoption)) };
        self.contrast(&rows)?;
        let mut is_done = true;
        if first.text("kind") != "known" {
            (adoption.facts, is_done) = self.elicit(&adoption, first, &rows)?;
        }

        let statement = statement(&adoption);
        self.show_statement(&statement)?;
        self.remember(&statement)?;
        let mut preview = self
            .consult(&format!("try {statement}"))
            .map_err(|error| error.remarking(message!(hint_edit_statement)))?;
        preview.hint = None;
        print(&self.screen.reply(&preview))?;
        let confirmed = self.ask("adopt it? [Y/n] ", &[], |answer| match answer {
            "" => Ok(true),
            _ => yes_or_no(answer).ok_or_else(|| error!(answer_yes_or_no)),
        })?;
        match (confirmed, first.texts("outcome").first(), adoption.facts.first()) {
            (false, ..) => Err(Stop::Left),
            (true, Some(outcome), Some(fact)) if !is_done => self.go_on_asking(statement, fact.topic().0, outcome),
            (true, ..) => Ok(statement),
        }
    }

    /// Runs an adoption for a learned outcome, and then asks for more values of the feature, a few at a time, until they
    /// would no longer help. Each round is adopted as it ends, so leaving loses none.
    fn go_on_asking(&mut self, adoption: String, feature: Value, outcome: &str) -> Asked<String> {
        self.consult(&adoption)?;
        loop {
            let offers = self.consult(&format!("discover top 1 kind values about {}.", printer().value(feature)))?;
            let exceptions = self.consult("exceptions.")?.table.rows.len();
            self.say(STRONG, &format!("\nExceptions left: {exceptions}."))?;
            if offers.table.rows.is_empty() {
                self.say(
                    PLAIN,
                    &format!("More answers about {} would not help the rules now.", printer().value(feature)),
                )?;
                break;
            }
            let table = self.consult("candidate 1.")?.table;
            let rows = Vec::from_iter(table.rows.iter().map(|cells| table.row(cells)));
            let mut round = Adoption { number: Some(1), rules: Vec::new(), facts: Vec::new(), under: None };
            let is_done;
            (round.facts, is_done) = match self.elicit(&round, rows[0], &rows) {
                Err(Stop::Left) => break,
                answers => answers?,
            };
            let adoption = statement(&round);
            self.remember(&adoption)?;
            print(&self.screen.reply(&Reply { hint: None, ..self.consult(&adoption)? }))?;
            if is_done {
                break;
            }
        }
        Ok(format!("show {outcome}."))
    }

    fn choose_candidate(&mut self) -> Asked<usize> {
        let mut offers = self.consult("discover.")?;
        offers.hint = None;
        print(&self.screen.reply(&offers))?;
        let count = offers.table.rows.len();
        if count == 0 {
            return Err(Stop::Left);
        }
        self.ask("candidate> ", &[], |answer| {
            let number = answer.trim_end_matches('.').parse().ok().filter(|number| (1..=count).contains(number));
            number.ok_or_else(|| error!(answer_out_of_range, most = count))
        })
    }

    /// Shows an exception beside a positive example, and the objects to tell apart.
    fn contrast(&self, rows: &[Row]) -> Asked<()> {
        const NAMED: usize = 6;
        let on = |side: &'static str| rows.iter().filter(move |row| row.text("side") == side);
        let exception = on("exception").next();
        let same_rule = on("example").find(|row| exception.is_some_and(|other| other.text("rule") == row.text("rule")));
        for (heading, row) in [("An example", same_rule.or(on("example").next())), ("An exception", exception)] {
            let Some(row) = row else { continue };
            let scenario = Some(row.text("scenario")).filter(|name| !name.is_empty() && name != "shared");
            let place = scenario.map(|name| format!(", in {name}")).unwrap_or_default();
            self.say(STRONG, &format!("{heading} of {}{place}:", row.text("rule")))?;
            print(&self.screen.hanging("  ", "  ", PLAIN, &row.text("text")))?;
        }
        let [examples, exceptions] = ["example", "exception"].map(|side| {
            let objects: Vec<String> = distinct(on(side).copied()).map(described).collect();
            let more =
                if objects.len() > NAMED { format!(" and {} more", objects.len() - NAMED) } else { String::new() };
            objects[..objects.len().min(NAMED)].join(", ") + &more
        });
        self.say(STRONG, &format!("What tells {examples} from {exceptions}?"))
    }

    /// The facts that the expert gives, and whether they then said `done`.
    fn elicit(&mut self, adoption: &Adoption, first: Row, rows: &[Row]) -> Asked<(Vec<Fact>, bool)> {
        let is_concept = first.text("kind") == "concept";
        let is_new = *first.cell("feature") == Cell::Null;
        let name = if is_new { self.new_name(is_concept)? } else { typed_value(first, "feature")? };
        let questions = in_turns(distinct(rows.iter().copied().filter(|row| *row.cell("ask") == Cell::Bool(true))));
        let is_yes_or_no = is_concept || *first.cell("other") != Cell::Null;
        let answers = if is_yes_or_no { "`yes` or `no`" } else { "a value, or `none` if it has none" };
        self.say(DIM, &format!("For each, give {answers}. Enter skips one, and `done` skips the rest."))?;

        let mut range = self.range_of([name].into_iter().chain(adoption.under))?;
        range.kinds.extend(first.texts("value_kind"));
        let mut spellings: Vec<String> = rows.iter().flat_map(|row| row.texts("values")).collect();
        let (mut facts, mut is_done) = (Vec::new(), false);
        for (nth, &row) in questions.iter().enumerate() {
            let count = format!("{} of {}", nth + 1, questions.len());
            let answer = if is_yes_or_no {
                self.ask_whether(name, row, &count)?
            } else {
                loop {
                    let answer = self.ask_value(name, row, &count, &spellings)?;
                    match self.check_answer(adoption, &range, &answer) {
                        Err(error) if error.kind() == ErrorKind::Invalid => print(&self.screen.error(&error))?,
                        checked => break checked.map(|()| answer)?,
                    }
                }
            };
            let ObjectAnswer::Facts(given) = answer else {
                is_done = true;
                break;
            };
            let values = given.iter().filter(|fact| fact.name == name).filter_map(|fact| fact.values.get(1));
            spellings.extend(values.map(|&value| printer().value(value)));
            facts.extend(given);
        }
        // A "no" for one pair does not mean that the subject has no value, if it got a "yes" in another pair.
        let subjects: HashSet<Value> =
            facts.iter().filter(|fact| fact.name == name).map(|fact| fact.values[0]).collect();
        let mut said = HashSet::new();
        facts.retain(|fact| fact.predicate() != Predicate::ABSENT || !subjects.contains(&fact.values[1]));
        facts.retain(|fact| said.insert(fact.clone()));
        if facts.is_empty() && !questions.is_empty() { Err(Stop::Left) } else { Ok((facts, is_done)) }
    }

    fn check_answer(&self, adoption: &Adoption, range: &AllowedValues, answer: &ObjectAnswer) -> Result<()> {
        let ObjectAnswer::Facts(facts) = answer else { return Ok(()) };
        let Some(fact) = facts.iter().find(|fact| fact.predicate() != Predicate::ABSENT) else { return Ok(()) };
        self.check_range(range, fact.values[1], &statement(&Adoption { facts: facts.clone(), ..adoption.clone() }))
    }

    fn new_name(&mut self, is_concept: bool) -> Asked<Value> {
        let (what, example) = if is_concept { ("concept", "minor_member") } else { ("feature", "is_member_of") };
        self.say(DIM, &format!("Name the new {what}, such as {example}. Ctrl-C leaves."))?;
        self.ask(&format!("new {what}> "), &[], |answer| {
            let joined = answer.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join("_");
            let name = parse_value(answer, &AsTyped).or_else(|_| parse_value(&joined, &AsTyped)).ok();
            name.filter(|name| name.kind() == Kind::Name).ok_or_else(|| error!(answer_needs_new_name, example))
        })
    }

    /// Asks for one object's value. `spellings` are the values that other objects have.
    fn ask_value(&mut self, feature: Value, row: Row, count: &str, spellings: &[String]) -> Asked<ObjectAnswer> {
        let object = typed_value(row, "object")?;
        let likely = row.texts("related");
        let offer = if likely.is_empty() { String::new() } else { format!("; Tab offers {}", likely.join(", ")) };
        self.say(DIM, &format!("{count}, from an {}{offer}", row.text("side")))?;
        let prompt = format!("{}({}, ?)> ", printer().value(feature), row.text("object"));
        self.ask(&prompt, &likely, |answer| {
            Ok(match answer.to_lowercase().as_str() {
                "" | "skip" => ObjectAnswer::Facts(Vec::new()),
                "done" => ObjectAnswer::Done,
                "none" => ObjectAnswer::Facts(vec![Fact::absence(feature, object)]),
                _ => ObjectAnswer::Facts(vec![Fact::new(
                    feature,
                    [object, given_value(answer, &[&likely[..], spellings].concat())?],
                )]),
            })
        })
    }

    /// Asks whether an object is in a concept, or a pair in a relation.
    fn ask_whether(&mut self, name: Value, row: Row, count: &str) -> Asked<ObjectAnswer> {
        let object = typed_value(row, "object")?;
        let other = (*row.cell("other") != Cell::Null).then(|| typed_value(row, "other")).transpose()?;
        let fact = Fact::new(name, [object].into_iter().chain(other));
        let denial = row.texts("values").is_empty().then(|| Fact::absence(name, object));
        self.say(DIM, &format!("{count}, from an {}", row.text("side")))?;
        self.ask(&format!("{}? ", printer().fact(&fact)), &["yes", "no"].map(str::to_owned), |answer| {
            Ok(match (answer.to_lowercase().as_str(), yes_or_no(answer)) {
                ("" | "skip" | "not known" | "unknown", _) => ObjectAnswer::Facts(Vec::new()),
                ("done", _) => ObjectAnswer::Done,
                (_, Some(true)) => ObjectAnswer::Facts(vec![fact.clone()]),
                (_, Some(false)) => ObjectAnswer::Facts(denial.iter().cloned().collect()),
                _ => return Err(error!(answer_yes_no_or_skip)),
            })
        })
    }
}

fn statement(adoption: &Adoption) -> String {
    let mut text = format!("adopt {}", adoption.number.unwrap_or_default());
    if !adoption.rules.is_empty() {
        let rules: Vec<String> = adoption.rules.iter().map(|&rule| printer().label(rule)).collect();
        text += &format!(" for {}", rules.join(", "));
    }
    if !adoption.facts.is_empty() {
        let facts: Vec<String> = adoption.facts.iter().map(|fact| printer().fact(fact)).collect();
        text += &format!("\n  with {}", facts.join(",\n    "));
    }
    text.extend(adoption.under.map(|parent| format!("\n  under {}", printer().value(parent))));
    text + "."
}

/// Alternates between a few examples and a few exceptions, so that an expert who stops early has answered for both.
fn in_turns<'t>(rows: impl Iterator<Item = Row<'t>>) -> Vec<Row<'t>> {
    const TURN: usize = 3;
    let mut asked = [0, 0];
    let mut turns = Vec::from_iter(rows.map(|row| {
        let count = &mut asked[usize::from(row.text("side") == "exception")];
        *count += 1;
        ((*count - 1) / TURN, row)
    }));
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, row)| row).collect()
}

/// One row for each object or pair.
fn distinct<'t>(rows: impl Iterator<Item = Row<'t>>) -> impl Iterator<Item = Row<'t>> {
    let mut seen = HashSet::new();
    rows.filter(move |row| seen.insert((row.text("object"), row.text("other"))))
}

fn described(row: Row) -> String {
    let with = row.texts("other").first().map(|other| format!(" with {other}")).unwrap_or_default();
    let known = if row.texts("values").is_empty() { String::new() } else { format!(" ({})", row.text("values")) };
    format!("{}{with}{known}", row.text("object"))
}

fn typed_value(row: Row, header: &str) -> Result<Value> {
    parse_value(&row.text(header), &AsTyped)
}

/// Outside quotes, a likely value may also be given in any letter case, and with spaces as sentences show it.
pub(super) fn given_value(answer: &str, likely: &[String]) -> Result<Value> {
    let in_words = |name: &str| name.trim_matches('\'').replace('_', " ").to_lowercase();
    let is_exact = answer.starts_with('\'') || likely.iter().any(|name| name == answer);
    let meant = likely.iter().find(|name| !is_exact && in_words(name) == in_words(answer));
    parse_value(meant.map_or(answer, String::as_str), &AsTyped).map_err(|error| match error.code() {
        "unexpected_token" => {
            error!(answer_needs_one_value)
        }
        _ => error,
    })
}

fn yes_or_no(answer: &str) -> Option<bool> {
    match answer.trim_end_matches('.').to_lowercase().as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" | "none" => Some(false),
        _ => None,
    }
}
