//! The steps of `solve` as a tree, in the expert's words.

use std::collections::HashMap;

use super::Screen;
use super::screen::DEEPEST;
use super::style::{self, DIM, DOUBTFUL, GOOD, PLAIN, STRONG};
use crate::model::{Cell, Row, Table};

/// Each task's alternative steps, by the number of the step that asked for it, and the task.
type Alternatives<'t> = HashMap<(String, String), Vec<Row<'t>>>;

enum TreeLine<'t> {
    Task { words: String, status: String, steps: Vec<Row<'t>> },
    Step { row: Row<'t>, is_alternative: bool },
}

/// A node that waits to be drawn, with what starts its first line and the lines below that.
struct Branch<'t> {
    node: TreeLine<'t>,
    first: String,
    below: String,
}

impl Screen {
    pub(super) fn reduction(self, table: &Table, rows: &[Vec<Cell>]) -> String {
        let (mut alternatives, mut roots) = (Alternatives::new(), Vec::new());
        for row in rows.iter().map(|cells| table.row(cells)) {
            let steps = alternatives.entry((row.text("parent"), row.text("task"))).or_default();
            if steps.is_empty() && *row.cell("parent") == Cell::Null {
                roots.push(row);
            }
            steps.push(row);
        }
        let tree = |root: Row| {
            let steps = alternatives.remove(&(String::new(), root.text("task"))).unwrap_or_default();
            self.tree(TreeLine::Task { words: root.text("task_text"), status: String::new(), steps }, &mut alternatives)
        };
        roots.into_iter().map(tree).collect::<Vec<_>>().join("\n")
    }

    fn tree<'t>(self, root: TreeLine<'t>, alternatives: &mut Alternatives<'t>) -> String {
        let mut out = String::new();
        let mut waiting = vec![Branch { node: root, first: String::new(), below: String::new() }];
        while let Some(Branch { node, first, below }) = waiting.pop() {
            let children: Vec<TreeLine> = match node {
                TreeLine::Task { words, status, steps } => {
                    let rest = if steps.is_empty() { format!("{below}  ") } else { format!("{below}│ ") };
                    out += &self.task(&first, &rest, &words, &status);
                    steps
                        .into_iter()
                        .enumerate()
                        .map(|(nth, row)| TreeLine::Step { row, is_alternative: nth > 0 })
                        .collect()
                }
                TreeLine::Step { row, is_alternative } => {
                    out += &self.step(&first, &format!("{below}│ "), row, is_alternative);
                    let results =
                        row.texts("then").into_iter().zip(row.texts("then_text")).zip(row.texts("then_status"));
                    let task = |((task, words), status)| TreeLine::Task {
                        words,
                        status,
                        steps: alternatives.remove(&(row.text("n"), task)).unwrap_or_default(),
                    };
                    results.map(task).collect()
                }
            };
            let margin = match below.chars().count() > 2 * DEEPEST {
                false => below,
                true => "…".chars().chain(below.chars().skip(3)).collect(),
            };
            for (from_last, node) in children.into_iter().rev().enumerate() {
                let (fork, trunk) = if from_last == 0 { ("└ ", "  ") } else { ("├ ", "│ ") };
                waiting.push(Branch { node, first: format!("{margin}{fork}"), below: format!("{margin}{trunk}") });
            }
        }
        out
    }

    fn task(self, first: &str, rest: &str, words: &str, status: &str) -> String {
        let (style, text) = match status {
            "solution" => (GOOD, format!("⇒ {words}")),
            "repeated" => (PLAIN, format!("{words} (see above)")),
            "loop" => (DOUBTFUL, format!("{words} (a loop, cut here)")),
            "unsolved" => (DOUBTFUL, format!("{words} (no rule applies)")),
            "waiting" => (DIM, format!("{words} (waiting)")),
            _ => (STRONG, words.to_owned()),
        };
        self.hanging(first, rest, style, &text)
    }

    fn step(self, first: &str, rest: &str, row: Row, is_alternative: bool) -> String {
        let (confidence, overall) = (row.text("confidence"), row.text("overall"));
        let mut heading = format!("{}[{}] {confidence}", if is_alternative { "or " } else { "" }, row.text("n"));
        if *row.cell("rule") != Cell::Null {
            heading += &format!(", by {}", row.text("rule"));
        }
        if *row.cell("parent") == Cell::Null && overall != confidence && confidence != "unknown" {
            heading += &match overall.as_str() {
                "" => "; it leads to no whole solution".to_owned(),
                _ => format!("; the whole solution is {overall}"),
            };
        }
        let mut out = self.hanging(first, rest, style::of_confidence(&confidence), &heading);
        for (label, header, style) in
            [("Q: ", "question", PLAIN), ("A: ", "answer", PLAIN), ("needs ", "needs", DOUBTFUL)]
        {
            if !row.texts(header).is_empty() {
                let under = format!("{rest}{}", " ".repeat(label.len()));
                out += &self.hanging(&format!("{rest}{label}"), &under, style, &row.text(header));
            }
        }
        out
    }
}
