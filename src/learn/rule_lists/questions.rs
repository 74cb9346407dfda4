//! `ask`: the labels that would teach the most, and the missing values that decisions hang on.

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gathering::gather;
use super::labels::labels_of;
use crate::learn::induction::most_telling;
use crate::model::{Confidence, Need, Result, Scenario, Value};
use crate::reduce::{Basis, Decision, Reasoner, RowSource};

pub struct Question {
    /// A position in the decisions.
    pub decision: usize,
    pub topic: Topic,
}

pub enum Topic {
    /// Asks for the object's outcome. `likely` has the probable values, the likeliest first; it is empty if nothing is
    /// learned.
    Outcome { likely: Vec<Value> },
    /// The value of a feature, for the decision's object or one that it is linked to.
    Missing(Need),
}

/// Up to `most` questions, alternating between labels and missing values, as neither can stand in for the other.
pub fn questions(
    reasoner: &Reasoner,
    scenario: Scenario,
    feature: Value,
    decisions: &[Decision],
    most: usize,
) -> Result<Vec<Question>> {
    // Shuffle to break ties. In name order, the questions would all come from one part of the table.
    let mut order: Vec<usize> = (0..decisions.len()).collect();
    Rng::with_seed(0).shuffle(&mut order);

    let mut wanting = order.clone();
    wanting.sort_by_key(|&at| decisions[at].needs.len());
    let mut asked = FxHashSet::default();
    let is_blank =
        |at: usize, need: &Need| decisions[at].unseen.iter().all(|fact| fact.topic() != (need.feature, need.subject));
    let needs = wanting.into_iter().flat_map(|at| decisions[at].needs.iter().map(move |&need| (at, need)));
    let needs = needs.filter(|&(at, need)| is_blank(at, &need) && asked.insert(need));
    let mut missing = needs.map(|(decision, need)| Question { decision, topic: Topic::Missing(need) });

    order.retain(|&at| {
        decisions[at].basis == Basis::Rules && matches!(decisions[at].source(), None | Some(RowSource::Listed(_)))
    });
    let labels = telling_labels(reasoner, scenario, feature, decisions, &order, most)?;
    let can_wait = |first: &Question| {
        decisions[first.decision].confidence == Confidence::Sure || decisions[first.decision].row.is_none()
    };
    let first_turn = usize::from(labels.first().is_none_or(can_wait));
    let mut labels = labels.into_iter();
    let turns = (first_turn..).map_while(|turn| match turn % 2 {
        0 => labels.next().or_else(|| missing.next()),
        _ => missing.next().or_else(|| labels.next()),
    });
    Ok(turns.take(most).collect())
}

/// Up to `most` of the `open` decisions for each list.
fn telling_labels(
    reasoner: &Reasoner,
    scenario: Scenario,
    feature: Value,
    decisions: &[Decision],
    open: &[usize],
    most: usize,
) -> Result<Vec<Question>> {
    /// An outcome with less than this chance is not worth naming.
    const LIKELY: f32 = 0.1;
    let objects = Vec::from_iter(open.iter().map(|&at| decisions[at].object));
    let mut questions = Vec::new();
    for (plan, positions) in reasoner.plans_for(scenario, feature, &objects, None)? {
        let open = positions.into_iter().map(|position| open[position]);
        let list = reasoner.knowledge.teachings.lists(feature).iter().find(|list| Some(list.concept) == plan.list);
        let labels = list.map(|list| labels_of(reasoner, scenario, feature, list.concept)).transpose()?;
        let (Some(list), Some(labels)) = (list, labels.filter(|labels| !labels.is_empty())) else {
            questions.extend(
                open.take(most).map(|decision| Question { decision, topic: Topic::Outcome { likely: Vec::new() } }),
            );
            continue;
        };
        // Ask first about objects with no blanks, whose labels teach more. A category that was never seen is not a
        // blank.
        let (blank, complete): (Vec<usize>, Vec<usize>) =
            open.partition(|&at| decisions[at].needs.len() > decisions[at].unseen.len());
        let decided = Vec::from_iter(labels.iter().map(|&(object, _)| object));
        let evidence = gather(reasoner, scenario, feature, &list.evidence, labels, &decided)?;
        let wanted = questions.len().saturating_add(most);
        for candidates in [complete, blank] {
            let positions = FxHashMap::from_iter(candidates.iter().map(|&at| (decisions[at].object, at)));
            let objects = Vec::from_iter(candidates.iter().map(|&at| decisions[at].object));
            if objects.is_empty() || questions.len() >= wanted {
                continue;
            }
            for doubt in most_telling(&evidence, &objects, wanted - questions.len(), &reasoner.budget)? {
                let likely = doubt
                    .probabilities
                    .iter()
                    .filter(|&&(_, chance)| chance >= LIKELY)
                    .map(|&(value, _)| value)
                    .collect();
                questions.push(Question { decision: positions[&doubt.object], topic: Topic::Outcome { likely } });
            }
        }
    }
    Ok(questions)
}
