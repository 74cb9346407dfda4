//! Number formats that make a number an identifier, such as `00000`, `"C-"0000` and `000-00-0000`.

use crate::exchange::tables::numbers::is_currency;

pub struct NumberFormat {
    /// The sections that make an identifier of a whole number from 0 up.
    sections: Vec<Section>,
    /// Whether a date in this format is shown with its time of day.
    pub shows_time: bool,
}

#[derive(Default)]
struct Section {
    /// From a condition such as `[<=9999999]`.
    most: Option<f64>,
    parts: Vec<MaskPart>,
}

#[derive(Clone, Copy, PartialEq)]
enum MaskPart {
    /// `0`, which is padded, or `#`.
    Digit {
        is_padded: bool,
    },
    Literal(char),
}

impl NumberFormat {
    pub fn of(format: &str) -> NumberFormat {
        let mut sections = Vec::new();
        for code in format.split(';').filter(|_| format.len() <= 100) {
            let Some(section) = Section::of(code).filter(Section::is_identifier) else { break };
            let is_final = section.most.is_none();
            sections.push(section);
            if is_final {
                break;
            }
        }
        NumberFormat { sections, shows_time: format.contains(":mm") }
    }

    /// How a whole number is shown.
    pub fn apply(&self, number: f64) -> Option<String> {
        let section =
            self.sections.iter().find(|section| number >= 0.0 && section.most.is_none_or(|most| number <= most))?;
        let first = section.parts.iter().position(|part| part.is_digit())?;
        let (mut digits, mut backwards) = (format!("{number}"), String::new());
        for (position, part) in section.parts.iter().enumerate().rev() {
            backwards.extend(match *part {
                MaskPart::Digit { is_padded } => digits.pop().or(is_padded.then_some('0')),
                MaskPart::Literal(character) => Some(character),
            });
            if position == first {
                backwards.extend(digits.chars().rev());
            }
        }
        Some(backwards.chars().rev().collect())
    }
}

impl Section {
    /// `None` if it has anything but digits and literals.
    fn of(code: &str) -> Option<Section> {
        let (mut section, mut rest) = (Section::default(), code.chars());
        while let Some(character) = rest.next() {
            match character {
                '0' | '#' => section.parts.push(MaskPart::Digit { is_padded: character == '0' }),
                '"' => section.parts.extend(rest.by_ref().take_while(|&c| c != '"').map(MaskPart::Literal)),
                '\\' => section.parts.push(MaskPart::Literal(rest.next()?)),
                '-' | ' ' | '(' | ')' | '+' => section.parts.push(MaskPart::Literal(character)),
                '[' => {
                    let tag = String::from_iter(rest.by_ref().take_while(|&c| c != ']'));
                    if let Some(most) = tag.strip_prefix("<=") {
                        section.most = Some(most.parse().ok()?);
                    } else if !tag.starts_with("$-") {
                        return None;
                    }
                }
                _ => return None,
            }
        }
        Some(section)
    }

    /// Whether the format makes an identifier. Units, currencies, thousands marks and the `00` that lines up small
    /// numbers do not.
    fn is_identifier(&self) -> bool {
        let Some(first) = self.parts.iter().position(|part| part.is_digit()) else { return false };
        let (prefix, rest) = self.parts.split_at(first);
        let has_currency = self.parts.iter().any(|part| matches!(*part, MaskPart::Literal(c) if is_currency(c)));
        let groups = Vec::from_iter(rest.split(|&part| part == MaskPart::Literal(' ')));
        let is_amount = groups[0].len() < 3
            && groups[1..].iter().all(|group| group.len() == 3)
            && !matches!(prefix.last(), Some(MaskPart::Literal(c)) if c.is_alphabetic());
        let is_padded = rest.len() > 1 && !is_amount && !rest.contains(&MaskPart::Digit { is_padded: false });
        let is_joined =
            self.parts[1..].contains(&MaskPart::Literal('-')) || prefix.last() == Some(&MaskPart::Literal('#'));
        !has_currency && rest.last().is_some_and(|part| part.is_digit()) && (is_padded || is_joined)
    }
}

impl MaskPart {
    fn is_digit(self) -> bool {
        matches!(self, MaskPart::Digit { .. })
    }
}
