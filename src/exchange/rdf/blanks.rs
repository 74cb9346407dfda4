//! Canonical labels for blank nodes, which depend on a node's triples and not on where they stand in the file.
//!
//! Blank nodes that refer to one another form a cluster. Its nodes are put in a canonical order, and its triples are
//! hashed with the nodes' positions. So a label recurs only for the same position in the same cluster of the same file,
//! whatever else the file holds.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::{Triple, terms};
use crate::exchange::import::ImportJob;
use crate::model::{Datum, Result, Value};

/// A property, and whether it leads away from the node that has it.
type Arrow = (Value, bool);
type Hash = [u8; 8];

#[derive(Default)]
struct ClusterNode {
    /// Its triples with IRIs and literals, sorted; a literal with its spelling.
    fixed: Vec<(Arrow, Value, Option<Value>)>,
    /// Its triples with other blank nodes.
    links: Vec<(Arrow, usize)>,
}

/// Relabels the blank nodes of `triples`, which must be distinct.
pub fn label(triples: &mut [Triple], job: &ImportJob) -> Result<()> {
    let (numbers, mut nodes) = nodes_of(triples);
    let (mut clusters, mut copies) = (Vec::new(), FxHashMap::<Hash, usize>::default());
    let mut places = vec![None; nodes.len()];
    for start in 0..nodes.len() {
        if places[start].is_none() {
            job.budget.check()?;
            let (members, cluster) = take_cluster(start, &mut nodes, &mut places);
            let partition = Partition::discrete(&cluster);
            let hash = partition.hash(&cluster);
            *copies.entry(hash).or_default() += 1;
            clusters.push((hash, Vec::from_iter(partition.order.iter().map(|&place| members[place]))));
        }
    }
    let (mut labels, mut taken) = (vec![Value::UNKNOWN; nodes.len()], FxHashMap::<Hash, usize>::default());
    let file = job.context.blank_tag().map_or_else(|| new_blank_tag(job.path, 0), str::to_owned);
    for (hash, members) in clusters {
        // The number of identical copies is hashed too. If one of two copies changes, both get new labels, because
        // nothing tells which of the two the unchanged one was.
        let hash = hashed(&(hash, copies[&hash] as u64));
        let (count, tag) = (taken.entry(hash).or_default(), hex(&hash));
        for member in members {
            *count += 1;
            labels[member] = Value::new(Datum::Blank(&format!("b{count}_{file}{tag}")));
        }
    }
    for value in triples.iter_mut().flat_map(|triple| [&mut triple.subject, &mut triple.object]) {
        *value = numbers.get(value).map_or(*value, |&number| labels[number]);
    }
    Ok(())
}

/// The part of a blank node's label that stands for its file.
pub fn blank_tag_of(node: Value) -> Option<&'static str> {
    let Datum::Blank(label) = node.datum() else { return None };
    label.split_once('_')?.1.get(..8)
}

pub fn new_blank_tag(path: &str, attempt: usize) -> String {
    hex(&hashed(&(path, attempt))[..4])
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn nodes_of(triples: &[Triple]) -> (FxHashMap<Value, usize>, Vec<ClusterNode>) {
    let (mut numbers, mut nodes) = (FxHashMap::default(), Vec::<ClusterNode>::new());
    for &Triple { subject, property, object, spelling, .. } in triples {
        // Stores have labels that were computed from an instant's day and spelling, and those must not change.
        let (object, spelling) = match object.as_instant() {
            Some(instant) => (Value::date(instant.day()), spelling.or_else(|| terms::spelled(object))),
            None => (object, spelling),
        };
        let [from, to] = [subject, object].map(|value| {
            let next = numbers.len();
            terms::is_blank(value).then(|| *numbers.entry(value).or_insert(next))
        });
        nodes.resize_with(numbers.len(), ClusterNode::default);
        for (own, other, value, is_outgoing) in [(from, to, object, true), (to, from, subject, false)] {
            match (own, other) {
                (Some(own), Some(other)) => nodes[own].links.push(((property, is_outgoing), other)),
                (Some(own), None) => nodes[own].fixed.push(((property, is_outgoing), value, spelling)),
                (None, _) => {}
            }
        }
    }
    nodes.iter_mut().for_each(|node| node.fixed.sort_unstable());
    (numbers, nodes)
}

/// Takes the connected component of `start`. Returns its nodes' numbers, and the nodes themselves with their links
/// renumbered to positions in that list, which are also recorded in `places`.
fn take_cluster(
    start: usize,
    nodes: &mut [ClusterNode],
    places: &mut [Option<usize>],
) -> (Vec<usize>, Vec<ClusterNode>) {
    let (mut members, mut cluster) = (vec![start], Vec::new());
    places[start] = Some(0);
    while let Some(&member) = members.get(cluster.len()) {
        let mut node = std::mem::take(&mut nodes[member]);
        for (_, other) in &mut node.links {
            *other = *places[*other].get_or_insert_with(|| {
                members.push(*other);
                members.len() - 1
            });
        }
        cluster.push(node);
    }
    (members, cluster)
}

fn hashed(contents: &impl serde::Serialize) -> Hash {
    let digest = Sha256::digest(serde_json::to_vec(contents).unwrap_or_default());
    std::array::from_fn(|at| digest[at])
}

/// An ordered partition of a cluster's nodes. Each cell holds nodes that cannot yet be told apart. It is refined by
/// Hopcroft's method, which takes `n log n` steps even on a long list of equal items.
struct Partition {
    order: Vec<usize>,
    /// For each node: its position in `order`, and the start of its cell.
    position: Vec<usize>,
    cell: Vec<usize>,
    /// Where each cell ends, indexed by its start.
    end: Vec<usize>,
    /// The worklist: cells that have yet to be used to split their neighbours.
    waiting: BTreeSet<usize>,
}

impl Partition {
    /// Refines the partition until each node has a cell of its own.
    fn discrete(nodes: &[ClusterNode]) -> Partition {
        let count = nodes.len();
        let mut partition = Partition {
            order: (0..count).collect(),
            position: (0..count).collect(),
            cell: vec![0; count],
            end: vec![count; count],
            waiting: BTreeSet::from([0]),
        };
        partition.split(0, nodes.iter().map(|node| &node.fixed).zip(0..).collect());
        partition.refine(nodes);
        for start in 0..count {
            // Refinement cannot tell these nodes apart, so single out any one of them and refine again.
            while partition.end[start] > start + 1 {
                partition.split(start, vec![((), partition.order[partition.end[start] - 1])]);
                partition.refine(nodes);
            }
        }
        partition
    }

    fn refine(&mut self, nodes: &[ClusterNode]) {
        while let Some(start) = self.waiting.pop_first() {
            let links = self.order[start..self.end[start]].iter().flat_map(|&node| &nodes[node].links);
            let mut touched = Vec::from_iter(links.map(|&(arrow, other)| (self.cell[other], other, arrow)));
            touched.sort_unstable();
            for in_cell in touched.chunk_by(|a, b| a.0 == b.0) {
                let by_node = in_cell.chunk_by(|a, b| a.1 == b.1);
                let keyed = by_node.map(|links| (Vec::from_iter(links.iter().map(|link| link.2)), links[0].1));
                self.split(in_cell[0].0, keyed.collect());
            }
        }
    }

    /// Moves some nodes of a cell to its end, into a cell for each key.
    fn split<K: Ord>(&mut self, start: usize, mut keyed: Vec<(K, usize)>) {
        keyed.sort_unstable();
        let mut next = self.end[start] - keyed.len();
        let mut parts = Vec::from_iter((next > start).then_some(start..next));
        for group in keyed.chunk_by(|a, b| a.0 == b.0) {
            parts.push(next..next + group.len());
            for (to, &(_, node)) in (next..).zip(group) {
                let from = self.position[node];
                self.order.swap(from, to);
                self.position[self.order[from]] = from;
                (self.position[node], self.cell[node]) = (to, next);
            }
            next += group.len();
        }
        // Hopcroft's trick: if the whole cell was already used as a splitter, its largest part need not be.
        let largest = parts.iter().max_by_key(|part| part.len()).filter(|_| !self.waiting.contains(&start));
        for part in &parts {
            self.end[part.start] = part.end;
            self.waiting.extend((Some(part) != largest).then_some(part.start));
        }
    }

    fn hash(&self, nodes: &[ClusterNode]) -> Hash {
        let described = self.order.iter().map(|&node| {
            let links = nodes[node].links.iter().map(|&(arrow, other)| (self.position[other] as u64, arrow));
            (&nodes[node].fixed, BTreeSet::from_iter(links))
        });
        hashed(&Vec::from_iter(described))
    }
}
