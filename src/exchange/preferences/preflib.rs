//! PrefLib's rankings: `# KEY: value` lines, and then ballots such as `3: 1,{2,4},3`. Each voter adds
//! 1 to each pair that they rank strictly.

use super::{MAX_ITEMS, Preferences, count, lines, numbered};
use crate::agenda::{Item, Weight};
use crate::exchange::import::ImportJob;
use crate::model::{Result, message};

pub(super) const EXTENSIONS: [&str; 5] = ["soc", "soi", "toc", "toi", "cat"];

/// The most pairs that the ballots may rank, all told.
const MAX_RANKED_PAIRS: usize = 2_000_000_000;

pub(super) fn recognises(text: &str) -> bool {
    let mut comments = lines(text).take_while(|(_, line)| line.starts_with('#'));
    comments.any(|(_, line)| field(line).is_some_and(|(key, _)| key == "NUMBER ALTERNATIVES"))
}

pub(super) fn read(text: &str, job: &ImportJob) -> Result<Preferences> {
    let (mut preferences, stated_voters) = read_header(text, job)?;
    let mut ballots = Ballots { ranked: Vec::new(), mentions: vec![Vec::new(); preferences.names.len()] };
    let (mut all_voters, mut pairs) = (0_usize, 0_usize);
    for (line, text) in lines(text).filter(|(_, text)| !text.starts_with('#')) {
        let Some((voters, ranking)) = text.split_once(':') else {
            return Err(job.error(line, message!(ballot_expected, found = text)));
        };
        let voters = count(voters, message!(want_ballot_voters), line, job)?;
        let length = ballots.add(ranking, voters, line, job)?;
        job.budget.check_memory(ballots.ranked.len() * (size_of::<Item>() + size_of::<Mention>()))?;
        all_voters = all_voters.saturating_add(voters);
        pairs = pairs.saturating_add(length.saturating_mul(length) / 2);
        if pairs > MAX_RANKED_PAIRS {
            return Err(job.over_limit(line, message!(too_many_ranked_pairs, most = MAX_RANKED_PAIRS)));
        }
    }
    if let Some(stated) = stated_voters.filter(|&stated| stated != all_voters) {
        preferences.notes.push(message!(voters_miscounted, stated, counted = all_voters));
    }
    ballots.tally(&mut preferences, job)?;
    Ok(preferences)
}

/// The items, and the number of voters if it is given.
fn read_header(text: &str, job: &ImportJob) -> Result<(Preferences, Option<usize>)> {
    let fields = || lines(text).filter_map(|(line, text)| Some((line, field(text)?)));
    let Some((line, (_, size))) = fields().find(|(_, (key, _))| key == "NUMBER ALTERNATIVES") else {
        return Err(job.error(1, message!(alternatives_line_missing)));
    };
    let size = count(size, message!(want_alternative_count), line, job)?;
    if size > MAX_ITEMS {
        return Err(job.over_limit(line, message!(too_many_alternatives, size, most = MAX_ITEMS)));
    }
    let (mut preferences, mut voters) = (numbered(size), None);
    for (line, (key, value)) in fields() {
        if let Some(number) = key.strip_prefix("ALTERNATIVE NAME") {
            let item = alternative(number, size, line, job)?;
            if !value.is_empty() {
                preferences.names[item] = value.to_owned();
            }
        } else if key == "NUMBER VOTERS" {
            voters = Some(count(value, message!(want_voter_count), line, job)?);
        } else if key == "DATA TYPE" && !EXTENSIONS.contains(&value.to_lowercase().as_str()) {
            return Err(job.error(line, message!(preflib_type_unranked, found = value, types = EXTENSIONS.to_vec())));
        }
    }
    Ok((preferences, voters))
}

fn field(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.strip_prefix('#')?.split_once(':')?;
    Some((key.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase(), value.trim()))
}

fn alternative(text: &str, size: usize, line: u32, job: &ImportJob) -> Result<usize> {
    match count(text, message!(want_alternative), line, job)? {
        number if (1..=size).contains(&number) => Ok(number - 1),
        number => Err(job.error(line, message!(alternative_unknown, number, size))),
    }
}

struct Ballots {
    /// The items of each ballot in turn.
    ranked: Vec<Item>,
    mentions: Vec<Vec<Mention>>,
}

/// An item on one ballot.
#[derive(Clone)]
struct Mention {
    line: u32,
    voters: f64,
    /// The range of [`Ballots::ranked`] that holds the items ranked below this one.
    below: std::ops::Range<usize>,
}

impl Ballots {
    /// Adds one ballot, and returns how many items it ranks.
    fn add(&mut self, ranking: &str, voters: usize, line: u32, job: &ImportJob) -> Result<usize> {
        let (start, mut rest) = (self.ranked.len(), ranking.trim());
        while !rest.is_empty() {
            let (tier, after) = match rest.strip_prefix('{') {
                Some(inside) => {
                    inside.split_once('}').ok_or_else(|| job.error(line, message!(ballot_brace_unclosed)))?
                }
                None => rest.split_at(rest.find(',').unwrap_or(rest.len())),
            };
            let is_empty_group = rest.starts_with('{') && tier.trim().is_empty();
            let tier_end = self.ranked.len() + tier.split(',').count();
            for number in tier.split(',').filter(|_| !is_empty_group) {
                let item = alternative(number, self.mentions.len(), line, job)?;
                if self.mentions[item].last().is_some_and(|mention| mention.line == line) {
                    return Err(job.error(line, message!(alternative_ranked_twice, number = item + 1)));
                }
                self.ranked.push(item as Item);
                self.mentions[item].push(Mention { line, voters: voters as f64, below: tier_end..tier_end });
            }
            rest = match after.trim_start() {
                "" => "",
                after => {
                    after.strip_prefix(',').ok_or_else(|| job.error(line, message!(ballot_comma_missing)))?.trim_start()
                }
            };
        }
        for &item in &self.ranked[start..] {
            self.mentions[item as usize].last_mut().expect("just added").below.end = self.ranked.len();
        }
        Ok(self.ranked.len() - start)
    }

    /// Turns the ballots into pairwise opinions, one item at a time so that no n × n matrix is needed.
    fn tally(&self, preferences: &mut Preferences, job: &ImportJob) -> Result<()> {
        let (mut votes, mut outranked) = (vec![0.0; self.mentions.len()], Vec::new());
        for (item, mentions) in (0..).zip(&self.mentions) {
            job.budget.check()?;
            for mention in mentions.iter().filter(|mention| mention.voters > 0.0) {
                for &other in &self.ranked[mention.below.clone()] {
                    if votes[other as usize] == 0.0 {
                        outranked.push(other);
                    }
                    votes[other as usize] += mention.voters;
                }
            }
            for other in outranked.drain(..) {
                preferences.opinions.add(item, other, Weight::additive(std::mem::take(&mut votes[other as usize]))?)?;
            }
        }
        Ok(())
    }
}
