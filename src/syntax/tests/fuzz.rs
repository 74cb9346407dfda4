//! Mutated statements never panic, and what still parses survives printing.

use fastrand::Rng;

use super::*;

/// `PRENTICE_FUZZ_ROUNDS` makes a longer run.
#[test]
fn mutated_statements() {
    let rounds = std::env::var("PRENTICE_FUZZ_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    let lines: Vec<&str> = SAMPLES.lines().filter(|line| !line.is_empty()).collect();
    let mut rng = Rng::with_seed(3);
    for _ in 0..rounds {
        let mut text: Vec<char> = rng.choice(&lines).unwrap().chars().collect();
        for _ in 0..rng.usize(1..5) {
            let start = rng.usize(..=text.len());
            let end = (start + rng.usize(..4)).min(text.len());
            let other = rng.choice(&lines).unwrap();
            let splice: Vec<char> = match rng.u8(..4) {
                0 => Vec::new(),
                1 => other.chars().skip(rng.usize(..other.len())).take(rng.usize(..20)).collect(),
                2 => vec![rng.char(..)],
                _ => rng.choice("(){}<>'\"\\.,:-_?%\n\r\0é\u{FEFF}0".chars().collect::<Vec<_>>()).into_iter().collect(),
            };
            text.splice(start..end, splice);
        }
        check(&String::from_iter(text));
    }
}

fn check(text: &str) {
    assert!(classify(text).is_sorted_by(|(a, _), (b, _)| a.end <= b.start), "{text}");
    let mut splitter = StatementSplitter::default();
    splitter.push(text);
    let mut parser = Parser::new(text, None);
    while let Some(parsed) = parser.next(&ExampleNames) {
        let chunk = splitter.pop().or_else(|| splitter.finish()).expect("as many chunks as statements");
        match parsed {
            Ok(parsed) => {
                assert_eq!((parsed.text, parsed.line), (chunk.text.as_str(), chunk.line), "{text}");
                if let Statement::Query(body, _) = &parsed.statement {
                    let query = Statement::Query(body.clone(), Default::default());
                    assert_eq!(read(&format!("?- {}.", printer().body(body))), query, "{text}");
                }
                let Statement::Declare(declarations) = parsed.statement else { continue };
                for declaration in declarations {
                    let again = read(&printer().declaration(&declaration));
                    assert!(matches!(again, Statement::Declare(all) if all.contains(&declaration)), "{text}");
                }
            }
            Err(error) => assert!(error.place().is_some_and(|place| place.line >= chunk.line), "{text}\n{error}"),
        }
    }
    assert_eq!(splitter.pop().or_else(|| splitter.finish()), None, "{text}");
}
