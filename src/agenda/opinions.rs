//! Opinions, and how far they support an order.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::graph::{PreferenceGraph, positions};
use crate::model::{Error, Field, Result, error};

/// The most primitive opinions that one agenda can weigh.
pub const MAX_OPINIONS: usize = 10_000_000;

pub type Item = u32;

/// A weight of evidence: the penalty of breaking an opinion. Infinite for a hard constraint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight(f64);

impl Weight {
    pub const HARD: Weight = Weight(f64::INFINITY);

    /// Converts a degree of support, from 0 to 1, to the weight `-ln(1 - support)`.
    pub fn of_support(support: Decimal) -> Result<Weight> {
        if !(Decimal::ZERO..=Decimal::ONE).contains(&support) {
            return Err(error!(weight_out_of_range, weight = support));
        }
        // Each formula is used where the other would lose digits to rounding.
        let [support, doubt] = [support.abs(), Decimal::ONE - support].map(|part| part.to_f64().unwrap_or_default());
        Ok(Weight(if support < 0.5 { -(-support).ln_1p() } else { -doubt.ln() }))
    }

    /// A weight given directly on the additive scale, such as a number of votes.
    pub fn additive(amount: f64) -> Result<Weight> {
        if (0.0..=1e15).contains(&amount) { Ok(Weight(amount)) } else { Err(error!(votes_out_of_range)) }
    }

    pub fn penalty(self) -> f64 {
        self.0
    }

    /// The degree of support, rounded to 12 digits to hide the rounding error of the logarithm.
    pub fn support(self) -> f64 {
        format!("{:.11e}", -(-self.0).exp_m1()).parse().unwrap_or_default()
    }

    pub fn is_hard(self) -> bool {
        self == Weight::HARD
    }
}

/// The opinion that one item should come somewhere before another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitive {
    pub before: Item,
    pub after: Item,
    pub weight: Weight,
}

/// Which primitive opinions a ranking of groups stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankingScope {
    /// Each group comes before every later one.
    Model,
    /// Each group comes before the next one.
    Simple,
}

impl RankingScope {
    /// The `(before, after)` pairs that the ranking stands for.
    pub fn pairs<T: Copy>(self, ranking: &[Vec<T>]) -> impl Iterator<Item = (T, T)> {
        let reach = if self == RankingScope::Simple { 1 } else { ranking.len() };
        ranking.iter().enumerate().flat_map(move |(rank, group)| {
            group.iter().flat_map(move |&before| {
                ranking[rank + 1..].iter().take(reach).flatten().map(move |&after| (before, after))
            })
        })
    }
}

/// The Dempster-Shafer plausibility (Pl) and belief (Bel) of one order, without the normalising constant K. They are
/// kept as logarithms, because they would underflow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Belief {
    pub ln_pl: f64,
    pub ln_bel: f64,
}

impl Belief {
    pub fn pl(self) -> f64 {
        self.ln_pl.exp()
    }

    pub fn bel(self) -> f64 {
        self.ln_bel.exp()
    }
}

/// A set of primitive opinions. Several opinions on the same pair all count.
///
/// An `order` that is passed to a method must contain every item exactly once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opinions {
    items: usize,
    primitives: Vec<Primitive>,
}

impl Opinions {
    pub fn new(items: usize) -> Opinions {
        Opinions { items, primitives: Vec::new() }
    }

    pub fn items(&self) -> usize {
        self.items
    }

    /// In the order in which they were added.
    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// Adds a primitive opinion. The number of items grows if needed to include both.
    pub fn add(&mut self, before: Item, after: Item, weight: Weight) -> Result<()> {
        if before == after {
            return Err(error!(item_before_itself));
        }
        if self.primitives.len() == MAX_OPINIONS {
            return Err(error!(Limit: too_many_opinions, most = MAX_OPINIONS));
        }
        self.items = self.items.max(before.max(after) as usize + 1);
        self.primitives.push(Primitive { before, after, weight });
        Ok(())
    }

    /// Adds the primitive opinions that a ranking of groups stands for.
    pub fn rank(&mut self, ranking: &[Vec<Item>], reading: RankingScope, weight: Weight) -> Result<()> {
        reading.pairs(ranking).try_for_each(|(before, after)| self.add(before, after, weight))
    }

    /// For each primitive opinion, true if `order` follows it and false if `order` overrules it.
    pub fn followed(&self, order: &[Item]) -> impl Iterator<Item = bool> + use<'_> {
        let position = positions(order);
        self.primitives.iter().map(move |opinion| position[opinion.before as usize] < position[opinion.after as usize])
    }

    /// The total weight of the opinions that `order` overrules. Barnett calls this Pl'.
    pub fn penalty(&self, order: &[Item]) -> f64 {
        let overruled = self.primitives.iter().zip(self.followed(order)).filter(|(_, followed)| !followed);
        overruled.fold(0.0, |sum, (opinion, _)| sum + opinion.weight.0)
    }

    pub fn belief(&self, order: &[Item]) -> Belief {
        let position = positions(order);
        // Belief needs opinions that imply exactly this order, so each adjacent pair must have its own support.
        let mut for_neighbours = vec![0.0; order.len().saturating_sub(1)];
        for opinion in &self.primitives {
            let place = position[opinion.before as usize];
            if place + 1 == position[opinion.after as usize] {
                for_neighbours[place as usize] += opinion.weight.0;
            }
        }
        let ln_pl = 0.0 - self.penalty(order);
        let ln_bel = for_neighbours.iter().fold(ln_pl, |sum, weight: &f64| sum + (-(-weight).exp_m1()).ln());
        Belief { ln_pl, ln_bel }
    }

    /// A cycle of hard opinions, if there is one, as their indexes in order around the cycle.
    pub fn hard_cycle(&self) -> Option<Vec<usize>> {
        let hard = || self.primitives.iter().enumerate().filter(|(_, opinion)| opinion.weight.is_hard());
        hard().next()?;
        let graph = PreferenceGraph::of_arcs(self.items, hard().map(|(_, opinion)| (opinion.before, opinion.after, 1)));
        let mut stuck = vec![true; self.items];
        for item in graph.sorted(&(0..self.items as Item).collect::<Vec<_>>(), |_, _| true) {
            stuck[item as usize] = false;
        }
        // Every unsorted item must come before another unsorted one, so following those arcs leads into a cycle.
        let mut onward = vec![None; self.items];
        for (number, opinion) in hard().filter(|(_, opinion)| stuck[opinion.after as usize]) {
            onward[opinion.before as usize].get_or_insert(number);
        }
        let mut item = stuck.iter().position(|&stuck| stuck)?;
        let mut walk = Vec::new();
        while let Some(number) = onward[item].take() {
            walk.push(number);
            item = self.primitives[number].after as usize;
        }
        let start = walk.iter().position(|&number| self.primitives[number].before as usize == item)?;
        Some(walk.split_off(start))
    }

    /// The error for a [`Opinions::hard_cycle`].
    pub fn cycle_error<N: Into<Field>>(&self, cycle: &[usize], name: impl Fn(Item) -> N) -> Error {
        const SHOWN: usize = 30;
        let names = || cycle.iter().map(|&number| name(self.primitives[number].before));
        let (items, more) = (Field::list(names().take(SHOWN)), cycle.len().saturating_sub(SHOWN));
        error!(opinions_form_cycle, items, more, first = names().next())
    }
}
