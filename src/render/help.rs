//! `help`, from the text in `help.txt`.
//!
//! There, `= Heading` starts a group, and `# word word | summary` a topic that any of the words asks
//! for. A topic's indented lines are examples.

use crate::kb::results::HelpLine;
use crate::model::{Result, error, nearest};

const TEXT: &str = include_str!("help.txt");

/// A topic with its examples; or, without one, the list of topics.
pub(super) fn help(topic: Option<&str>) -> Result<Vec<HelpLine>> {
    let Some(topic) = topic else { return Ok(overview()) };
    let wanted = topic.split_whitespace().next().unwrap_or_default().to_lowercase();
    let Some(found) = topics().find(|topic| topic.words().any(|word| word == wanted)) else {
        let mut near = nearest(&wanted, topics().flat_map(|topic| topic.words()).map(str::to_owned));
        near.truncate(1);
        return Err(error!(help_topic_unknown, topic, is_near = !near.is_empty())
            .suggesting_words(near)
            .blaming(topic));
    };
    let line = |line: &str| match line.strip_prefix("  ") {
        Some(example) => HelpLine { depth: 1, text: example.to_owned() },
        None => HelpLine { depth: 0, text: line.to_owned() },
    };
    Ok(found.text.lines().map(line).collect())
}

#[derive(Clone, Copy)]
struct HelpTopic {
    group: &'static str,
    words: &'static str,
    summary: &'static str,
    text: &'static str,
}

impl HelpTopic {
    fn words(self) -> impl Iterator<Item = &'static str> {
        self.words.split(' ')
    }
}

fn topics() -> impl Iterator<Item = HelpTopic> {
    TEXT.trim_start_matches("= ").split("\n= ").flat_map(|section| {
        let mut parts = section.split("\n# ");
        let group = parts.next().unwrap_or_default().trim();
        parts.filter_map(move |part| {
            let (heading, text) = part.split_once('\n')?;
            let (words, summary) = heading.split_once(" | ")?;
            Some(HelpTopic { group, words, summary, text: text.trim_end() })
        })
    })
}

fn overview() -> Vec<HelpLine> {
    let (mut lines, mut group) = (Vec::new(), "");
    for topic in topics() {
        if topic.group != group {
            group = topic.group;
            lines.push(HelpLine { depth: 0, text: group.to_owned() });
        }
        let text = format!("{:12}{}", topic.words().next().unwrap_or_default(), topic.summary);
        lines.push(HelpLine { depth: 1, text });
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Value;
    use crate::syntax::{Names, Parser, Role, Written, function_names, keywords};

    struct AnyPrefix;

    impl Names for AnyPrefix {
        fn resolve(&self, written: Written<'_>, _: Role) -> Result<Value> {
            let (Written::Plain(name) | Written::Prefixed(_, name)) = written;
            Ok(Value::name(name))
        }

        fn abbreviate(&self, _: Value) -> Option<Written<'_>> {
            None
        }
    }

    fn examples(word: &str) -> String {
        help(Some(word)).unwrap().into_iter().filter(|line| line.depth == 1).map(|line| line.text + "\n").collect()
    }

    #[test]
    fn every_statement_has_an_example() {
        for keyword in keywords() {
            assert!(examples(keyword).lines().any(|line| line.split([' ', '.']).next() == Some(keyword)), "{keyword}");
        }
        for function in function_names() {
            assert!(examples("functions").contains(&format!("{function}(")), "{function}");
        }
    }

    #[test]
    fn every_example_parses() {
        for word in topics().flat_map(HelpTopic::words) {
            let examples = examples(word);
            let mut parser = Parser::new(&examples, Some(word));
            while let Some(parsed) = parser.next(&AnyPrefix) {
                parsed.unwrap_or_else(|error| panic!("{error}"));
            }
        }
    }

    #[test]
    fn a_mistyped_topic_gets_the_near_one() {
        assert!(help(Some("teech")).unwrap_err().message().contains("`teach`"));
        assert_eq!(help(Some("why not")), help(Some("WHY")));
    }
}
