//! The statements of the language.

use super::Parameter;
use crate::model::{
    AgendaItems, Atom, CandidateKind, Confidence, Datum, Declaration, Fact, ImportOptions, Literal, Result, Scenario,
    Source, Step, Template, Tree, Value, Var,
};

/// Resolves names for the parser, and abbreviates them for the printer. The knowledge base implements it, because it
/// knows the prefixes, and which IRIs can be written by their local names.
pub trait Names {
    /// The value that `written` stands for, or an error that says why there is none.
    fn resolve(&self, written: Written<'_>, role: Role) -> Result<Value>;

    /// The shortest way to write `iri` that resolves to it again; `None` if it must be written in full.
    fn abbreviate(&self, iri: Value) -> Option<Written<'_>>;

    /// The value of `"text"^^datatype`.
    fn typed(&self, text: &str, datatype: &str) -> Value {
        Value::new(Datum::Typed(text, datatype))
    }

    /// What `$name` stands for.
    fn parameter(&self, _name: &str) -> Option<&Parameter> {
        None
    }

    /// Whether the user has a feature of this name. It then goes before a built-in condition such as `matches`.
    fn is_feature(&self, _name: &str) -> bool {
        false
    }

    /// The present name of `name`, after any renaming.
    fn renamed(&self, name: Value) -> Value {
        name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written<'a> {
    /// `USA` or `'OECS Coalition'`, without the quotes.
    Plain(&'a str),
    /// `ex:a`
    Prefixed(&'a str, &'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A concept, feature, relation, object or value: it may be an IRI's local name.
    Thing,
    /// The name of a predicate or an outcome. It resolves like a `Thing`, and may also be a column's header.
    Predicate,
    /// A task, solution, rule, tag, scenario or agenda: always just a name.
    Label,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// `concept`, `feature`, `task`, `solution`, `prefix`, `prefer`, `rule`, `parameter`, `expect`, or a clause. An
    /// unnamed written rule has the name [`Value::UNKNOWN`].
    Declare(Vec<Declaration>),
    /// `f(a, b).` or `no f(a).`
    State(Fact),
    /// `retract f(a, ?x).`: every stated fact that matches; also `retract no f(a).`
    Retract(Atom),
    /// `retract` before anything that [`Statement::Declare`] takes.
    Undeclare(Vec<Declaration>),
    /// `scenario NAME.`
    Enter(Scenario),
    /// `names exact.`: for the rest of the file, no name stands for an IRI.
    ExactNames,
    /// `?- BODY [order by ?a descending, ?b] [top N].`
    Query(Vec<Literal>, AnswerOrder),
    Why(Goal),
    WhyNot(Goal),

    Teach(Box<Lesson>),
    /// `explain STEP [question "…"] [answer "…"].`: proposes explanations, and teaches nothing.
    Explain(Box<Lesson>),
    /// `solve [first] TASK [where BODY].`
    Solve {
        task: Atom,
        filter: Vec<Literal>,
        first: bool,
    },
    /// `accept STEP [because BODY].`
    Accept {
        step: StepRef,
        because: Vec<Literal>,
    },
    /// `reject STEP [because BODY].`
    Reject {
        step: StepRef,
        because: Vec<Literal>,
    },
    Discover(Discovery),
    Adopt(Adoption),
    /// `dismiss N [for R1, R2].`
    Dismiss {
        number: usize,
        rules: Vec<Value>,
    },
    Look(Lookup),
    Forget(Forgettable),
    /// `join names.`: replaces each plain name with the imported IRI that has it as its local name, if there is just
    /// one.
    JoinNames,
    /// `rename OLD to NEW.`
    Rename {
        from: Value,
        to: Value,
    },

    /// `load "PATH" [for CONCEPT] [replacing "PATH"].`
    Load {
        path: String,
        /// Whom a decision table decides.
        concept: Option<Value>,
        replacing: Option<String>,
    },
    /// `import "PATH" OPTIONS [replacing "PATH"].`, in any order.
    Import {
        path: String,
        options: Box<ImportOptions>,
        replacing: Option<String>,
    },
    /// `export "PATH".` for the stated facts, or `export "PATH" from STATEMENT.` for a result.
    Export {
        path: String,
        from: Option<Box<Statement>>,
    },
    /// `dump "PATH".`
    Dump(String),
    /// `restore …`, in a dump.
    Restore(Restoring),
    /// `backup "PATH".`
    Backup(String),

    /// `tests.`: runs what `expect` has stored.
    Tests,
    History(HistorySearch),
    /// `undo [N].`
    Undo(Option<u64>),
    Redo,
    /// `erase a, b.`
    Erase(Vec<Value>),
    /// `try STATEMENT.`
    Try(Box<Statement>),
    /// `at MOMENT STATEMENT.`
    At(Moment, Box<Statement>),
    /// `changes [from MOMENT] [to MOMENT].`
    Changes {
        from: Option<Moment>,
        to: Option<Moment>,
    },

    /// `edit RULE [gives VALUE] [when CONDITIONS].`
    Edit {
        rule: Value,
        gives: Option<Value>,
        when: Option<Vec<Literal>>,
        question: Option<Template>,
        answer: Option<Template>,
    },
    /// `learn OUTCOME [for CONCEPT] [using a, b] [ignoring a, b].`; `using everything` and `ignoring nothing` give
    /// empty lists.
    Learn {
        outcome: Value,
        concept: Option<Value>,
        using: Option<Vec<Value>>,
        ignoring: Option<Vec<Value>>,
    },
    /// `decide OUTCOME for CONCEPT [into FEATURE].`
    Decide {
        outcome: Value,
        concept: Value,
        into: Option<Value>,
    },
    DecideTable(Box<TableToDecide>),
    /// `evaluate OUTCOME [for CONCEPT] [on "PATH" OPTIONS] [by FEATURE].`
    Evaluate {
        outcome: Value,
        concept: Option<Value>,
        on: Option<(String, Box<ImportOptions>)>,
        by: Option<Value>,
    },
    /// `ask OUTCOME for CONCEPT [top N].`
    Ask {
        outcome: Value,
        concept: Value,
        top: Option<usize>,
    },
    /// `compile OUTCOME [for CONCEPT] to "PATH" [dialect NAME].`
    Compile {
        outcome: Value,
        concept: Option<Value>,
        path: String,
        /// `None` for a decision table.
        dialect: Option<String>,
    },

    /// `review OUTCOME [for CONCEPT].`
    Review {
        outcome: Value,
        concept: Option<Value>,
    },
    /// `publish OUTCOME [version N] [to "PATH"].`
    Publish {
        outcome: Value,
        version: Option<u32>,
        path: Option<String>,
    },

    /// `agenda OF.`
    Agenda(AgendaOf),
    /// `why agenda OF.`
    WhyAgenda(AgendaOf),
    /// `agenda ITEMS as NAME.`
    NameAgenda {
        items: AgendaItems,
        name: Value,
    },
    /// `next AGENDA.`
    Next(Value),
    /// `plausibility a, b, c.`
    Plausibility(Vec<Value>),

    /// `help [TOPIC].`
    Help(Option<String>),
}

impl Statement {
    /// Whether it may change the knowledge base.
    pub fn writes(&self) -> bool {
        use Statement::{
            Accept, Adopt, Decide, Declare, Dismiss, Enter, Export, Forget, Import, Learn, Load, NameAgenda, Next,
            Reject, Rename, Restore, Retract, State, Teach, Undeclare, Undo,
        };
        match self {
            Declare(_) | State(_) | Retract(_) | Undeclare(_) | Enter(_) | Load { .. } | Import { .. } => true,
            Teach(_) | Accept { .. } | Reject { .. } | Adopt(_) | Dismiss { .. } | Learn { .. } => true,
            Forget(_) | Rename { .. } | Restore(_) | Undo(_) | Statement::Redo | NameAgenda { .. } | Next(_) => true,
            Statement::JoinNames | Statement::Edit { .. } | Statement::Erase(_) | Statement::Publish { .. } => true,
            Decide { into, .. } => into.is_some(),
            Export { from, .. } => from.as_deref().is_some_and(Statement::writes),
            _ => false,
        }
    }
}

/// `decide OUTCOME for "PATH" OPTIONS.`
#[derive(Clone, Debug, PartialEq)]
pub struct TableToDecide {
    pub outcome: Value,
    pub path: String,
    pub options: ImportOptions,
}

/// A statement that only lists existing knowledge.
#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    /// `rules.`
    Rules,
    /// `rules OUTCOME for CONCEPT.`: all that decides it, in order and test by test.
    RuleTable {
        outcome: Value,
        concept: Value,
    },
    Sheet(Box<SheetSearch>),
    /// `expectations.`: the tests that `expect` has stored.
    Expectations,
    /// `audit in words.`
    AuditInWords,
    /// `preview import ….`, `preview load ….`: what reading a file would add, change and remove.
    Preview(Box<Statement>),
    /// `clauses [PREDICATE].`
    Clauses(Option<Value>),
    /// `parameters.`
    Parameters,
    /// `concepts.`
    Concepts,
    /// `features.`
    Features,
    /// `tasks.`
    Tasks,
    /// `scenarios.`
    Scenarios,
    /// `files.`
    Files,
    /// `opinions.`
    Opinions,
    /// `versions [OUTCOME].`
    Versions(Option<Value>),
    /// `agendas.`
    Agendas,
    /// `cases [stale] [judged] [for R1, R2].`
    Cases {
        stale_only: bool,
        judged_only: bool,
        rules: Vec<Value>,
    },
    /// `exceptions [for R1, R2].`
    Exceptions {
        rules: Vec<Value>,
    },
    /// `candidate N.`: the objects that candidate N of the last `discover` would have to tell apart.
    Candidate(usize),
    /// `missing FEATURE.`: the undecided objects that lack a value, as a worksheet.
    Missing(Value),
    /// `dismissals.`
    Dismissals,
    /// `audit [FEATURE].`
    Audit(Option<Value>),
    /// `show NAME.`: a rule, concept, feature, task or object.
    Show(Value),
    /// `bounds RULE.`: a rule part by part, with its bounds on the concept hierarchy.
    Bounds(Value),
    /// `reasons STEP.`: the known facts that could explain why the step is wrong.
    Reasons(StepRef),
    Objects(ObjectSearch),
    /// `facts NAME [skip N] [top N].`: the facts of a feature, or about an object.
    Facts(Value, Page),
    /// `tables.`: the columns of the imported tables.
    Tables,
    /// `identifiers import ….`: the columns that would make a good key for the table's rows.
    Identifiers(Box<Statement>),
    /// `clashes import ….`, `clashes load ….`: the typed facts that a file contradicts.
    Clashes(Box<Statement>),
    /// `verdicts STEP.`: who has judged a step of the same task, and how.
    Verdicts(StepRef),
}

/// `objects [in CONCEPT] [like "…"] [within "…"] [skip N] [top N].`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectSearch {
    pub concept: Option<Value>,
    /// A part of the name.
    pub like: Option<String>,
    /// A sentence that mentions the name.
    pub within: Option<String>,
    pub page: Page,
}

/// `history [like "…"] [by "NAME"] [about NAME] [in SCENARIO] [to MOMENT] [flipping] [effects] [top N].`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HistorySearch {
    pub like: Option<String>,
    pub by: Option<String>,
    pub about: Option<Value>,
    pub scenario: Option<Scenario>,
    pub to: Option<Moment>,
    /// Only the commits that flipped a decision.
    pub flipping: bool,
    /// Whether to work out each commit's scenarios, and how many decisions it flipped.
    pub effects: bool,
    pub top: Option<usize>,
}

/// `sheet OUTCOME for CONCEPT [only KIND] [giving VALUE] [like "…"] [where BODY] [since MOMENT] [order by …] [skip N]
/// [top N].`
#[derive(Clone, Debug, PartialEq)]
pub struct SheetSearch {
    pub outcome: Value,
    pub concept: Value,
    pub only: SheetRows,
    pub giving: Option<Value>,
    pub like: Option<String>,
    /// Conditions on `?x`.
    pub filter: Vec<Literal>,
    pub since: Option<Since>,
    pub order: SheetOrder,
    pub is_descending: bool,
    pub page: Page,
}

impl SheetSearch {
    pub fn new((outcome, concept): (Value, Value)) -> SheetSearch {
        let (only, giving, like, filter, since, order, is_descending, page) = Default::default();
        SheetSearch { outcome, concept, only, giving, like, filter, since, order, is_descending, page }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SheetRows {
    /// Those without a stated outcome, and those with a verdict.
    #[default]
    Open,
    All,
    Past,
    Changed,
    Gone,
    Contradicted,
    Stale,
    Of(Confidence),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SheetOrder {
    /// As the files have them.
    #[default]
    File,
    Key,
    Doubt,
    Column(Value),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Since {
    Moment(Moment),
    /// Just before one of the concept's tables was last imported.
    Import,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub skip: usize,
    pub top: Option<usize>,
}

/// Which answers of a query are given, and in what order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnswerOrder {
    /// Each variable, with whether its greatest value comes first.
    pub by: Vec<(Var, bool)>,
    pub top: Option<usize>,
}

/// What `why` and `why not` ask about.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// A fact; or a task, to ask about all its steps. It may have variables.
    Atom(Atom),
    Step(StepRef),
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepRef {
    /// `TASK => RESULT, RESULT`
    Spelled(Step),
    /// `outcome(ann, yes)`, for the step of an outcome that gives that value.
    Decision(Fact),
    /// A step's number in the output of the last `solve`.
    Numbered(usize),
}

/// `STEP [question "…"] [answer "…"] [because BODY] [keeping a, b] [tagged a, b] [like "…"] [skip N] [top N]`, in any
/// order.
#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub step: Step,
    pub question: Option<Template>,
    pub answer: Option<Template>,
    /// `because nothing` is an empty list.
    pub because: Option<Vec<Literal>>,
    pub keeping: Vec<Value>,
    pub tags: Vec<Value>,
    /// Which of the proposed explanations to show: those with these words, and of them this page.
    pub like: Option<String>,
    pub page: Page,
}

/// `discover [top N] [for R1, R2] [kind KIND, KIND] [about a, b] [hint "…"] [by ORDERING].`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Discovery {
    pub top: Option<usize>,
    pub rules: Vec<Value>,
    /// Each is `known`, `values`, `feature` or `concept`.
    pub kinds: Vec<CandidateKind>,
    pub about: Vec<Value>,
    /// The expert's own words for what distinguishes the exceptions from the examples.
    pub hint: Option<String>,
    pub by: Ordering,
}

/// `plausibility`, `eliminates` or `questions`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ordering {
    #[default]
    Plausibility,
    MostEliminated,
    FewestQuestions,
}

/// `adopt [N] [for R1, R2] [with FACT, no f(x), …] [under PARENT].`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adoption {
    pub number: Option<usize>,
    pub rules: Vec<Value>,
    pub facts: Vec<Fact>,
    /// The parent of a new feature or concept.
    pub under: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Forgettable {
    /// `forget agenda NAME.`
    Agenda(Value),
    /// `forget dismissal N.`
    Dismissal(usize),
    /// `forget expectation N.`
    Expectation(usize),
    /// `forget concept NAME.`, and likewise `feature`, `object`, `task` and `scenario`.
    Named(Named, Value),
    /// `forget R1.`
    Rule(Value),
    /// `forget STEP.` or `forget N.`
    Case(StepRef),
    /// `forget "PATH".`: all that a file stated.
    File(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    Concept,
    Feature,
    Object,
    /// Or a solution.
    Task,
    Scenario,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Restoring {
    /// `restore format N.` begins a dump.
    Format(usize),
    /// `restore typed.` or `restore file "PATH".`: the owner of the statements that follow.
    Owner(Source),
    /// `restore line N.`: the line of the next declaration in its source file.
    Line(u32),
    /// `restore version N of OUTCOME.`: the dump is a published file.
    Version(u32, Value),
    /// `restore record TREE.`
    Record(Tree),
    /// `restore end.`
    End,
}

/// A point in the history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// Just after this commit.
    Commit(u64),
    /// The end of this day, in UTC.
    Day(jiff::civil::Date),
}

#[derive(Clone, Debug, PartialEq)]
pub enum AgendaOf {
    Items(AgendaItems),
    /// `for TASK`: the steps that compete for it.
    Steps(Fact),
    /// `named NAME`
    Named(Value),
}
