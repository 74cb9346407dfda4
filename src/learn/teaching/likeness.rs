//! The objects that are like an example's, and how well a trait of the example tells it from them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::examples::Example;
use crate::learn::discovery::Survey;
use crate::learn::induction::shuffle_key;
use crate::model::{ErrorKind, Predicate, Result, Value, Verdict};

/// How many objects of the same concept are compared, and how many of the judged ones.
const MOST_PEERS: usize = 60;
const MOST_JUDGED: usize = 20;
/// With fewer objects of the same concept than this, nothing is usual or rare among them.
const FEW_PEERS: usize = 8;
/// A trait that fewer peers than this share says little more than which object the example is about.
const GENERAL: f64 = 3.0;
/// How many ends of a path are followed for one object.
const MOST_ENDS: usize = 300;

/// A feature, and whether it is followed from its subject to its value. A concept or other test is a step to itself.
pub type Leg = (Predicate, bool);

/// The ends of one path, for each peer.
pub type PeerEnds = Rc<Vec<Vec<Value>>>;

/// The objects to compare one argument of the example's task with.
pub struct Peers<'a> {
    survey: &'a Survey<'a>,
    example: &'a Example<'a>,
    /// Each with the verdict on its step, if a step like the example's was judged for it.
    objects: Vec<(Value, Option<Verdict>)>,
    ends: RefCell<BTreeMap<Vec<Leg>, PeerEnds>>,
}

/// Who else has a trait.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    /// How many objects of the same concept have it, and how many were compared.
    pub alike: usize,
    pub peers: usize,
    /// The share of the accepted steps that lack it, and of the rejected steps.
    pub accepted_without: f64,
    pub rejected_without: f64,
}

impl<'a> Peers<'a> {
    /// `argument` is a position in the task.
    pub fn new(survey: &'a Survey<'a>, example: &'a Example<'a>, argument: usize) -> Result<Peers<'a>> {
        let (reasoner, own) = (survey.reasoner, example.step.task.values[argument]);
        let mut objects = Vec::new();
        for concept in reasoner.knowledge.ontology().most_specific(survey.concepts(example.scenario, own)?.to_vec()) {
            let members = reasoner.evaluator(example.scenario).lookup(Predicate::concept(concept), &[None])?;
            if members.len() > objects.len().max(FEW_PEERS) {
                objects = members.iter().map(|row| (row[0], None)).filter(|peer| peer.0 != own).collect();
            }
        }
        objects.sort_by_cached_key(|peer| shuffle_key(peer.0));
        objects.truncate(MOST_PEERS);
        let names = || example.step.parts().map(|part| part.name);
        let judged = reasoner.knowledge.teachings.cases.starting(example.step.task.name, &[]);
        let judged = judged.filter(|case| case.step.parts().map(|part| part.name).eq(names()));
        let judged = judged.filter_map(|case| Some((*case.step.task.values.get(argument)?, Some(case.verdict))));
        objects.extend(judged.filter(|peer| peer.0 != own).take(MOST_JUDGED));
        Ok(Peers { survey, example, objects, ends: RefCell::default() })
    }

    /// Whether there are enough of them to say what is usual.
    pub fn are_many(&self) -> bool {
        self.objects.iter().any(|peer| peer.1.is_none())
    }

    /// Where the legs lead from each peer.
    pub fn ends(&self, legs: &[Leg]) -> Result<PeerEnds> {
        let Some((&(predicate, is_forward), earlier)) = legs.split_last() else {
            return Ok(Rc::new(self.objects.iter().map(|peer| vec![peer.0]).collect()));
        };
        if let Some(ends) = self.ends.borrow().get(legs) {
            return Ok(ends.clone());
        }
        self.survey.reasoner.budget.check()?;
        let (evaluator, mut all) = (self.survey.reasoner.evaluator(self.example.scenario), Vec::new());
        for starts in self.ends(earlier)?.iter() {
            let mut ends = Vec::new();
            for &start in starts {
                let pattern = if is_forward { [Some(start), None] } else { [None, Some(start)] };
                match evaluator.lookup(predicate, &pattern[..predicate.arity.into()]) {
                    Err(error) if error.kind() == ErrorKind::Invalid => {}
                    rows => ends.extend(rows?.iter().map(|row| row[if is_forward { row.len() - 1 } else { 0 }])),
                }
                if ends.len() >= MOST_ENDS {
                    break;
                }
            }
            all.push(ends);
        }
        Ok(self.ends.borrow_mut().entry(legs.to_vec()).or_insert(Rc::new(all)).clone())
    }

    /// Who has the trait that `has` sees in the ends of a path.
    pub fn spread(&self, ends: &PeerEnds, has: impl Fn(&[Value]) -> bool) -> Spread {
        let count = |verdict| {
            let own = self.objects.iter().zip(ends.iter()).filter(|(peer, _)| peer.1 == verdict);
            own.fold((0, 0), |(having, all), (_, ends)| (having + usize::from(has(ends)), all + 1))
        };
        let without = |(having, all): (usize, usize)| (all - having) as f64 / all.max(1) as f64;
        let (alike, peers) = count(None);
        let [accepted_without, rejected_without] =
            [Verdict::Accepted, Verdict::Rejected].map(|one| without(count(Some(one))));
        Spread { alike, peers, accepted_without, rejected_without }
    }
}

impl Spread {
    /// From 0 to 1: high if most of the peers lack the trait, and yet a few others have it.
    pub fn telling(&self) -> f64 {
        (self.peers - self.alike) as f64 / self.peers.max(1) as f64 * (self.alike as f64 / GENERAL).min(1.0)
    }
}
