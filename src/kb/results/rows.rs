//! The rows of each kind of result. Their fields are the columns of tables, CSV and JSON, in this order.

use std::sync::Arc;

use rust_decimal::Decimal;

use super::fields::{bare, brief, joined, judge, remarks, task, typed};
use super::tabular::{Column, ResultRow, rows};
use crate::learn::{Side, Sign};
use crate::model::{
    Atom, CandidateKind, Clause, Confidence, Declaration, Fact, Field, Kind, Literal, Message, Need, Opinion, Origin,
    Range, Scenario, Step, StepPattern, Template, Term, Value, Var, Verdict,
};
use crate::reduce::{Decision, RowSource, Status};

rows! {
    ObjectRow {
        object: Value => typed,
        concepts: Vec<Value> => typed,
        /// How many objects fit, on all pages.
        total: usize,
        /// Its `rdfs:label`.
        label: Option<Value>,
    }

    FactRow {
        fact: Fact,
        /// The file that states it.
        source: Option<&'static str>,
        /// How many facts fit, on all pages.
        total: usize,
    }

    /// A column of an imported table.
    ColumnRow {
        concept: Value => typed,
        file: Option<&'static str>,
        rows: usize,
        column: String,
        feature: Value => typed,
        r#type: Kind,
        known: usize,
        distinct: usize,
        /// The commonest.
        values: Vec<Value> => typed,
        /// `None` unless the column has been learned.
        ignoring: Option<Vec<Value>> => typed,
        /// Whether rules or clauses give it a value.
        decided: bool,
        key: Option<String>,
    }

    /// A line of an outline.
    Line {
        depth: usize,
        text: Field,
    }

    /// A line of a proof, or of a failure.
    ProofLine {
        depth: usize,
        text: Field,
        /// `note`, `stated`, `derived`, `repeated`, `test`, `holds`, `fails`, `found`, `clause`, `term` or `parameter`.
        /// For `tests`, also `failed` and `unreached`.
        kind: &'static str,
        /// The fact, condition or clause.
        about: Option<Field>,
        file: Option<&'static str>,
        line: Option<u32>,
    }

    HelpLine {
        depth: usize,
        text: String,
    }

    ConceptRow {
        concept: Value,
        parents: Vec<Value>,
        stated: usize,
        typed: Value => typed,
    }

    FeatureRow {
        feature: Value,
        domain: Vec<Value>,
        range: Vec<Range>,
        parents: Vec<Value>,
        qualities: Vec<&'static str>,
        stated: usize,
        typed: Value => typed,
    }

    ClauseRow {
        clause: Arc<Clause>,
        source: Vec<Origin>,
    }

    ParameterRow {
        parameter: Value,
        /// `None` for a value that has always been in force.
        from: Option<Value>,
        value: Value,
        source: Origin,
        scenario: Scenario,
    }


    TaskRow {
        /// `task` or `solution`.
        kind: &'static str,
        name: Value,
        form: Atom => task,
        text: Field,
        rules: Vec<Value>,
        /// For each parameter, the concept that its objects are likely to be in.
        takes: Vec<Option<Value>> => typed,
    }

    ScenarioRow {
        scenario: Scenario,
        facts: usize,
        cases: usize,
        current: bool,
    }

    /// A step of a reduction. They come depth first.
    StepRow {
        n: usize,
        depth: usize,
        task: Fact => task,
        then: Vec<Fact> => task,
        rule: Option<Value>,
        confidence: Confidence,
        needs: Vec<Need>,
        /// The confidence of the best whole solution that uses the step.
        overall: Option<Confidence>,
        /// The `n` of the step that asked for its task.
        parent: Option<usize>,
        task_text: Field,
        question: Option<Template>,
        answer: Option<Template>,
        then_text: Vec<Field>,
        then_status: Vec<Status>,
    }

    TaughtRow {
        rule: Value,
    }

    ExplanationRow {
        n: usize,
        because: Vec<Literal> => Field::Conditions,
        /// An object to name after `keeping`, if the explanation is about that very one.
        keeping: Option<Value> => typed,
        reason: Vec<Message> => remarks,
        /// How many explanations fit, on all pages.
        total: usize,
    }

    /// A verdict, under one rule that it bears on.
    JudgementRow {
        rule: Option<Value>,
        step: Step,
        verdict: Verdict,
        binding: Vec<Message>,
    }

    /// Something that a step has or lacks.
    ReasonRow {
        because: Literal,
        /// How many of the `examples` are like it in that.
        alike: usize,
        examples: usize,
    }

    VerdictRow {
        step: Step,
        verdict: Verdict,
        /// `None` for a past decision.
        who: Option<String> => judge,
        when: i64 => Field::Time,
        /// Whether it is on the very step that was asked about.
        same: bool,
    }

    CaseRow {
        step: Step,
        scenario: Scenario,
        verdict: Verdict,
        rules: Vec<Value>,
        stale: bool,
        exception: bool,
        /// The values that were missing when it was judged, and still are.
        waiting: Vec<Need>,
        /// Those that are known by now.
        arrived: Vec<Need>,
        /// `None` for a past decision.
        who: Option<String> => judge,
        when: i64 => Field::Time,
    }

    ExceptionRow {
        rule: Value,
        sign: Sign,
        step: Step,
        scenario: Scenario,
        text: Message,
        waiting: Vec<Need>,
        remedy: Message,
    }

    /// From `outcome` on, only a rule of a learned list has anything: see [`LearnedRow`].
    RuleRow {
        rule: Value,
        /// `written`, `taught`, `learned` or `edited`.
        kind: &'static str,
        step: StepPattern,
        when: Message,
        accepted: usize,
        rejected: usize,
        exceptions: usize,
        tags: Vec<Value>,
        outcome: Option<Value> => typed,
        value: Option<Term> => bare,
        sure: Option<Message>,
        tests: Option<usize>,
        examples: Option<usize>,
        wrong: Option<usize>,
        unknown: Option<usize>,
        reads: Option<Vec<Value>>,
        accuracy: Option<f64>,
        concept: Option<Value>,
    }

    /// A part of a rule. `commands/teaching/bounds.rs` lists the parts.
    BoundsRow {
        part: &'static str,
        /// 0 for the main condition, and then the except-when conditions.
        condition: Option<usize>,
        variable: Option<Var>,
        depth: usize,
        text: Field,
        /// `sure`, `plausible` or `outside`.
        zone: Option<&'static str>,
        /// Which of `lower` and `upper` name the concept.
        bounds: Option<Vec<&'static str>>,
        accepted: Option<Vec<Value>> => typed,
        rejected: Option<Vec<Value>> => typed,
    }

    CandidateRow {
        n: usize,
        kind: CandidateKind,
        feature: Option<Value>,
        rules: Vec<Value>,
        eliminates: usize,
        /// The objects whose values it needs.
        ask: Vec<Value>,
        plausibility: Decimal,
        reason: Option<Message>,
        /// Its turn among the fewest candidates that could clear all exceptions.
        plan: Option<usize>,
        /// A second feature that it needs.
        with: Option<Value>,
        /// If it is about a linked object, the links that lead to that.
        through: Vec<Literal>,
    }

    /// An object that a candidate must tell apart.
    ContrastRow {
        side: Side,
        object: Value => typed,
        /// The second of a pair.
        other: Option<Value> => typed,
        /// Those that are known.
        values: Vec<Value> => typed,
        /// Whether it lacks a value.
        ask: bool,
        /// The case's other objects that could be values.
        related: Vec<Value> => typed,
        rule: Value,
        scenario: Scenario,
        step: Step,
        verdict: Verdict,
        text: Message,
        kind: CandidateKind,
        feature: Option<Value> => typed,
        value_kind: Option<Kind>,
        /// The outcome, if the rule is a learned one.
        outcome: Option<Value> => typed,
    }

    /// A dismissed candidate, with the exceptions that the dismissal still holds for.
    DismissalRow {
        n: usize,
        rule: Value,
        candidate: Message,
        exceptions: Vec<Step>,
    }

    /// An exception that an adoption eliminated, with its rule's condition before and after.
    AuditRow {
        feature: Value,
        rule: Value,
        step: Step,
        scenario: Scenario,
        who: String,
        when: i64 => Field::Time,
        facts: Vec<Fact>,
        before: Message,
        after: Message,
        /// Whether it went only after the adoption, through later answers or a later `learn`.
        later: bool,
        /// For a learned rule: its list's accuracy before the feature was adopted, and with the feature.
        accuracy_before: Option<f64>,
        accuracy_after: Option<f64>,
    }

    /// A rule of an outcome, with its record on the past decisions.
    LearnedRow {
        rule: RowSource,
        when: Message,
        value: Term => bare,
        sure: Message,
        tests: usize,
        examples: Option<usize>,
        wrong: Option<usize>,
        unknown: Option<usize>,
        reads: Vec<Value>,
        /// Of the whole list, on new cases.
        accuracy: Option<f64>,
        concept: Value,
        exceptions: usize,
        /// The same as `accuracy`.
        list_accuracy: Option<f64>,
    }

    DecisionRow {
        object: Value,
        /// `None` if it is unknown, or no rule applies.
        value: Option<Value>,
        confidence: Confidence,
        rule: Option<RowSource>,
        needs: Vec<Need>,
        /// For an unknown decision: what the rules that certainly apply would give.
        leaning: Option<Value>,
    }

    /// A row of a table, with its decision.
    SheetRow {
        /// As its file has it.
        key: Field,
        value: Option<Value>,
        confidence: Confidence,
        reason: Message,
        /// With `since`: what the decision was then, if it has flipped, and why.
        before: Option<Conclusion>,
        cause: Vec<Message>,
        object: Value => typed,
        /// One for each of the summary's `columns`.
        cells: Vec<Field>,
        rule: Option<RowSource>,
        needs: Vec<Need>,
        leaning: Option<Value>,
        /// The outcome that a file or a fact states.
        stated: Option<Value>,
        /// The value that an expert accepted, and who did. It does not count if it is `stale`.
        accepted: Option<Value>,
        who: Option<String>,
        stale: bool,
        /// Whether the row is in no table any more.
        gone: bool,
    }

    /// A rule of an outcome, test by test.
    RuleTableRow {
        rule: RowSource,
        /// `clause`, `written`, `taught`, `learned` or `edited`.
        kind: &'static str,
        tests: Vec<Message>,
        value: Term => bare,
        sure: Message,
        examples: Option<usize>,
        wrong: Option<usize>,
        unknown: Option<usize>,
        /// The rule's step, if `edit` takes the conditions of its `tests` as they are.
        step: Option<StepPattern>,
    }

    /// One way in which reading a file would change what is known. `commands/sheets/differences.rs` lists the kinds.
    PreviewRow {
        kind: &'static str,
        name: Option<Value> => typed,
        count: usize,
        examples: Vec<Field>,
        file: Option<&'static str>,
    }

    ExpectationRow {
        n: usize,
        expect: Field,
        given: Vec<Fact>,
        scenario: Scenario,
        source: Option<&'static str>,
    }

    /// An [`AuditRow`] for a reader who does not know the language.
    WordedAuditRow {
        feature: Field,
        exception: Message,
        rule: Value,
        scenario: Field,
        who: String,
        when: i64 => Field::Time,
        answers: Vec<Message>,
        before: Vec<Message>,
        after: Vec<Message>,
        later: bool,
    }

    /// One cell of a confusion matrix.
    EvaluationRow {
        /// `None` without `by`, and for the objects that have no value of that feature.
        group: Option<Value>,
        actual: Value,
        /// `None` if the decision is unknown, or no rule applies.
        decided: Option<Value>,
        count: usize,
        /// The count's share of the group's objects with this actual outcome. Where the two are equal, it is the recall.
        of_actual: f64,
        /// Its share of those with this decision. Where the two are equal, it is the precision.
        of_decided: f64,
    }

    /// `subject` and `predicate` repeat `object` and `feature` as they would be typed.
    QuestionRow {
        object: Value,
        feature: Value,
        reason: Message,
        decision: Option<Value>,
        confidence: Confidence,
        subject: Value => typed,
        predicate: Value => typed,
        choices: Vec<Value> => typed,
        /// The kind of the feature's values, or `concept`.
        kind: Option<&'static str>,
        /// The concept to learn for, once the answer is known.
        learn_for: Option<Value> => typed,
        /// Whether the answer is evidence for `learn`, as opposed to a value that one decision needs.
        teaches: bool,
    }

    AgendaRow {
        position: usize,
        /// A value, or a step with its rule.
        item: Field,
    }

    NextRow {
        position: usize,
        item: Field,
        left: usize,
    }

    NamedAgendaRow {
        agenda: Value,
        scenario: Scenario,
        taken: usize,
        planned: usize,
    }

    OpinionRow {
        opinion: Declaration,
        origin: Vec<Origin> => joined,
    }

    /// One pair of items that an opinion ranks.
    WeighedOpinionRow {
        /// `followed` or `overruled`.
        verdict: &'static str,
        before: Field,
        after: Field,
        weight: Value,
        origin: Vec<Origin> => joined,
        opinion: Arc<Opinion> => brief,
    }

    PlausibilityRow {
        pl: f64,
        bel: f64,
        ln_pl: Option<f64>,
        ln_bel: Option<f64>,
    }

    /// `added` and `removed` count facts and declarations together.
    LoadedRow {
        file: &'static str,
        facts: usize,
        declarations: usize,
        added: usize,
        removed: usize,
    }

    FileRow {
        file: &'static str,
        facts: usize,
        declarations: usize,
    }

    IdentifierRow {
        column: String,
    }

    ClashRow {
        /// What is known now.
        given: Fact,
        /// What the file says.
        instead: Fact,
        scenario: Scenario,
        /// The other file that states it, unless it was typed.
        source: Option<&'static str>,
    }

    PublishedRow {
        outcome: Value,
        version: u32,
        /// The rules, declarations and facts that differ from those of the version before.
        added: Vec<Field>,
        removed: Vec<Field>,
        decisions_changed: Option<usize>,
    }

    VersionRow {
        outcome: Value,
        version: u32,
        when: i64 => Field::Time,
        who: String,
        /// The published file that it came from.
        file: Option<&'static str>,
    }

    /// How many things of each kind were removed or changed.
    ErasedRow {
        facts: usize,
        cases: usize,
        audits: usize,
        declarations: usize,
        versions: usize,
        commits: usize,
    }

    LostCommitRow {
        commit: u64,
        when: Field,
        who: Option<String>,
        what: Option<String>,
    }

    CommitRow {
        commit: u64,
        when: i64 => Field::Time,
        who: String,
        what: String,
        added: u64,
        removed: u64,
        undoes: Option<u64>,
        /// Whether a later commit has taken it back, for now.
        undone: bool,
        /// With `effects`: the scenarios whose facts or verdicts it changed.
        scenarios: Option<Vec<Scenario>>,
        /// With `effects`: how many decisions it flipped.
        flipped: Option<usize>,
    }

    FindingRow {
        /// `gap`, `overlap` or `dead`.
        kind: &'static str,
        rules: Vec<Field>,
        /// The value of each column that matters.
        example: Field,
        text: Message,
    }

    ChangeRow {
        /// `step`, `outcome`, `amount` or `fact`.
        kind: &'static str,
        decision: Field,
        before: Conclusion,
        after: Conclusion,
        rule: Option<Field>,
        scenario: Scenario,
        /// For a number: how much it rises. One that is absent counts as 0.
        difference: Option<Value>,
        /// Whether the answer itself differs, and not just its confidence or whether there is such an object.
        flipped: bool,
        /// For an outcome that flipped: the values, verdicts or rules that made it.
        cause: Vec<Message>,
    }

    /// A case that is not simply in order.
    CheckRow {
        step: Step,
        scenario: Scenario,
        verdict: Verdict,
        /// `contradicted`, `stale`, `exception` or `error`.
        status: &'static str,
        detail: Message,
    }
}

/// How a decision stands in one state of the knowledge base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conclusion {
    #[default]
    Absent,
    /// A derived fact.
    Holds,
    /// A derived number, of which its subject has only one.
    Amount(Value),
    /// A step, or an outcome with its value if that is known.
    Reached(Option<Value>, Confidence),
    /// An outcome that is a stated fact.
    Stated(Value),
}

pub fn line(depth: usize, text: impl Into<Field>) -> Line {
    Line { depth, text: text.into() }
}

impl DecisionRow {
    pub(crate) fn of(decision: &Decision) -> DecisionRow {
        let Decision { object, value, confidence, leaning, .. } = *decision;
        DecisionRow { object, value, confidence, rule: decision.source(), needs: decision.needs.clone(), leaning }
    }
}
