//! The kinds of result.

use super::Tabular;
use super::rows::*;
use crate::engine::Rows;
use crate::model::{Field, Literal, Table, Value, Var};

macro_rules! outputs {
    ($($(#[$doc:meta])* $variant:ident($rows:ty) = $kind:literal,)*) => {
        /// The rows of a result. A kind without a description is named after its statement.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub enum Output {
            /// The notes say all there is to say.
            #[default]
            None,
            $($(#[$doc])* $variant($rows),)*
        }

        impl Output {
            /// Its name in JSON, such as `decisions`.
            pub fn kind(&self) -> &'static str {
                match self {
                    Output::None => "none",
                    $(Output::$variant(_) => $kind,)*
                }
            }

            pub fn tabular(&self) -> &dyn Tabular {
                static NOTHING: Table = Table { columns: Vec::new(), rows: Vec::new() };
                match self {
                    Output::None => &NOTHING,
                    $(Output::$variant(rows) => rows,)*
                }
            }
        }
    };
}

outputs! {
    /// Of `?-`.
    Answers(Answers) = "answers",
    Objects(Vec<ObjectRow>) = "objects",
    Facts(Vec<FactRow>) = "facts",
    Tables(Vec<ColumnRow>) = "tables",
    /// Of `show`.
    Description(Vec<Line>) = "description",
    /// Of `why` and `why not`.
    Proof(Vec<ProofLine>) = "proof",
    Help(Vec<HelpLine>) = "help",
    Concepts(Vec<ConceptRow>) = "concepts",
    Features(Vec<FeatureRow>) = "features",
    Clauses(Vec<ClauseRow>) = "clauses",
    Parameters(Vec<ParameterRow>) = "parameters",
    Tasks(Vec<TaskRow>) = "tasks",
    Scenarios(Vec<ScenarioRow>) = "scenarios",
    /// Of `solve`.
    Steps(Vec<StepRow>) = "steps",
    /// Of `teach`.
    Taught(Vec<TaughtRow>) = "taught",
    /// Of `explain`, and `teach` without `because`.
    Explanations(Vec<ExplanationRow>) = "explanations",
    /// Of `accept` and `reject`.
    Judgement(Vec<JudgementRow>) = "judgement",
    Reasons(Vec<ReasonRow>) = "reasons",
    Verdicts(Vec<VerdictRow>) = "verdicts",
    Cases(Vec<CaseRow>) = "cases",
    Exceptions(Vec<ExceptionRow>) = "exceptions",
    Rules(Vec<RuleRow>) = "rules",
    Bounds(Vec<BoundsRow>) = "bounds",
    /// Of `discover`.
    Candidates(Vec<CandidateRow>) = "candidates",
    Candidate(Vec<ContrastRow>) = "candidate",
    Dismissals(Vec<DismissalRow>) = "dismissals",
    /// Of `adopt`.
    Adoption(Vec<AuditRow>) = "adoption",
    Audit(Vec<AuditRow>) = "audit",
    /// Of `learn`.
    Learned(Vec<LearnedRow>) = "learned",
    /// Of `decide`.
    Decisions(Vec<DecisionRow>) = "decisions",
    Sheet(Vec<SheetRow>) = "sheet",
    /// Of `sheet` when it is exported.
    OwnTable(OwnTable) = "own_table",
    /// Of `rules OUTCOME for CONCEPT`.
    RuleTable(Vec<RuleTableRow>) = "rule_table",
    Preview(Vec<PreviewRow>) = "preview",
    Expectations(Vec<ExpectationRow>) = "expectations",
    /// Of `audit in words`.
    WordedAudit(Vec<WordedAuditRow>) = "worded_audit",
    /// Of `evaluate`.
    Evaluation(Vec<EvaluationRow>) = "evaluation",
    /// Of `review`.
    Findings(Vec<FindingRow>) = "findings",
    /// Of `ask`.
    Questions(Vec<QuestionRow>) = "questions",
    /// Of `missing`, and `ask` when it is exported.
    Worksheet(Worksheet) = "worksheet",
    Agenda(Vec<AgendaRow>) = "agenda",
    Next(Vec<NextRow>) = "next",
    Agendas(Vec<NamedAgendaRow>) = "agendas",
    Opinions(Vec<OpinionRow>) = "opinions",
    /// Of `why agenda`.
    WeighedOpinions(Vec<WeighedOpinionRow>) = "weighed_opinions",
    Plausibility(Vec<PlausibilityRow>) = "plausibility",
    /// Of `load`.
    Loaded(Vec<LoadedRow>) = "loaded",
    /// Of `import`: a table's columns, or the triples and axioms of RDF.
    Imported(Table) = "imported",
    Files(Vec<FileRow>) = "files",
    Identifiers(Vec<IdentifierRow>) = "identifiers",
    Clashes(Vec<ClashRow>) = "clashes",
    /// Of `publish`.
    Published(Vec<PublishedRow>) = "published",
    Versions(Vec<VersionRow>) = "versions",
    /// Of `erase`.
    Erased(Vec<ErasedRow>) = "erased",
    History(Vec<CommitRow>) = "history",
    /// Of `changes`, and `try` with a statement that changes anything.
    Changes(Vec<ChangeRow>) = "changes",
    /// Of `tests`: each test that fails with its explanation, and each rule that nothing reaches.
    Tests(Vec<ProofLine>) = "tests",
    /// Of `prentice salvage`.
    Salvaged(Vec<LostCommitRow>) = "salvaged",
    /// Of `prentice check`.
    Check(Vec<CheckRow>) = "check",
}

impl Output {
    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.tabular().row_count()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// A value for each variable, in each answer. Without variables, there is one empty answer for yes and none for no.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    /// What was asked.
    pub query: Vec<Literal>,
    pub variables: Vec<Var>,
    /// Packed, as there may be millions.
    pub rows: Rows,
}

impl Tabular for Answers {
    fn columns(&self) -> Vec<Field> {
        self.variables.iter().map(|variable| Field::text(variable.name())).collect()
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn field(&self, row: usize, column: usize) -> Field {
        (row < self.rows.len()).then(|| self.rows.row(row).get(column)).flatten().into()
    }
}

/// A table to fill in and import.
#[derive(Clone, Debug, PartialEq)]
pub struct Worksheet {
    pub features: Vec<Value>,
    /// Each object, with what is known of each feature.
    pub rows: Vec<(Value, Vec<Option<Value>>)>,
}

impl Tabular for Worksheet {
    fn columns(&self) -> Vec<Field> {
        [Field::Keyword("object")].into_iter().chain(self.features.iter().map(Field::from)).collect()
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn field(&self, row: usize, column: usize) -> Field {
        let value = |(object, known): &(Value, Vec<Option<Value>>)| match column.checked_sub(1) {
            None => Some(*object),
            Some(feature) => *known.get(feature)?,
        };
        self.rows.get(row).and_then(value).into()
    }
}

/// A table whose headers are the user's.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnTable {
    pub headers: Vec<Field>,
    pub rows: Vec<Vec<Field>>,
}

impl Tabular for OwnTable {
    fn columns(&self) -> Vec<Field> {
        self.headers.clone()
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn field(&self, row: usize, column: usize) -> Field {
        self.rows.get(row).and_then(|fields| fields.get(column)).cloned().unwrap_or(Field::Null)
    }
}
