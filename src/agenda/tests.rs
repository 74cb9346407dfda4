use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, prop_assert, prop_oneof, proptest};
use proptest::test_runner::{Config, RngSeed};
use rust_decimal::Decimal;

use super::graph::PreferenceGraph;
use super::matrix::{Annealing, Matrix};
use super::pace::Pace;
use super::*;
use crate::model::{Budget, ErrorKind, Limits};

fn percent(support: u32) -> Weight {
    Weight::of_support(Decimal::new(support.into(), 2)).unwrap()
}

fn opinions(items: usize, list: &[(Item, Item, u32)]) -> Opinions {
    let mut opinions = Opinions::new(items);
    list.iter().for_each(|&(before, after, support)| opinions.add(before, after, percent(support)).unwrap());
    opinions
}

/// Random opinions, of which about `hard` percent are hard. The hard ones form no cycle.
fn random(items: usize, count: usize, hard: u32, rng: &mut Rng) -> Opinions {
    let mut hidden: Vec<Item> = (0..items as Item).collect();
    rng.shuffle(&mut hidden);
    let pair = |_| {
        let (first, second) = (rng.usize(..items), rng.usize(..items));
        let support = if first < second && rng.u32(..50) < hard { 100 } else { rng.u32(..100) };
        (first != second).then_some((hidden[first], hidden[second], support))
    };
    opinions(items, &(0..count).filter_map(pair).collect::<Vec<_>>())
}

fn plan(opinions: &Opinions) -> Agenda {
    let agenda = opinions.plan(Effort::default(), &Budget::default()).unwrap();
    assert_is_an_order(opinions, &agenda.order);
    agenda
}

fn assert_is_an_order(opinions: &Opinions, order: &[Item]) {
    let mut items = order.to_vec();
    items.sort_unstable();
    assert_eq!(items, (0..opinions.items() as Item).collect::<Vec<_>>());
    assert!(opinions.penalty(order).is_finite(), "a hard opinion is broken");
}

fn assert_no_move_gains(opinions: &Opinions, order: &[Item]) {
    let penalty = opinions.penalty(order);
    for (from, to) in (0..order.len()).flat_map(|from| (0..order.len()).map(move |to| (from, to))) {
        let mut moved = order.to_vec();
        let item = moved.remove(from);
        moved.insert(to, item);
        assert!(opinions.penalty(&moved) > penalty - 1e-6, "moving {from} to {to} gains");
    }
}

fn permutations(items: usize) -> Vec<Vec<Item>> {
    (0..items).fold(vec![Vec::new()], |shorter, item| {
        let insertions = |order: &Vec<Item>| {
            (0..=item).map(|place| [&order[..place], &[item as Item], &order[place..]].concat()).collect::<Vec<_>>()
        };
        shorter.iter().flat_map(insertions).collect()
    })
}

/// The exact minimum penalty, by dynamic programming over subsets.
fn least_penalty(opinions: &Opinions) -> f64 {
    let mut least = vec![f64::INFINITY; 1 << opinions.items()];
    least[0] = 0.0;
    let mut added = vec![0.0; opinions.items()];
    for placed in 0..least.len() {
        added.fill(0.0);
        for opinion in opinions.primitives().iter().filter(|opinion| placed >> opinion.before & 1 == 0) {
            added[opinion.after as usize] += opinion.weight.penalty();
        }
        for item in (0..opinions.items()).filter(|item| placed >> item & 1 == 0) {
            least[placed | 1 << item] = least[placed | 1 << item].min(least[placed] + added[item]);
        }
    }
    least[least.len() - 1]
}

#[test]
fn pl_and_bel_are_those_of_dempsters_rule() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..150 {
        let items = rng.usize(1..=4);
        let opinions = random(items, rng.usize(..12), 10, &mut rng);
        let orders = permutations(items);
        // The mass of each set of orders, with a bit for each order.
        let mut masses = BTreeMap::from([((1_u32 << orders.len()) - 1, 1.0)]);
        for opinion in opinions.primitives() {
            let place = |order: &[Item], item| order.iter().position(|&other| other == item);
            let focus = (0..orders.len())
                .filter(|&n| place(&orders[n], opinion.before) < place(&orders[n], opinion.after))
                .fold(0, |focus, n| focus | 1 << n);
            let doubt = (-opinion.weight.penalty()).exp();
            for (set, mass) in std::mem::take(&mut masses) {
                *masses.entry(set & focus).or_default() += mass * (1.0 - doubt);
                *masses.entry(set).or_default() += mass * doubt;
            }
        }
        for (n, order) in orders.iter().enumerate() {
            let pl: f64 = masses.iter().filter(|&(set, _)| set >> n & 1 == 1).map(|(_, mass)| mass).sum();
            let bel = masses.get(&(1 << n)).copied().unwrap_or_default();
            let belief = opinions.belief(order);
            assert!((belief.pl() - pl).abs() < 1e-12 && (belief.bel() - bel).abs() < 1e-12, "{opinions:?} {order:?}");
        }
    }
}

#[test]
fn the_readings_give_the_papers_figure_1() {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    for (reading, powers) in [(RankingScope::Model, [0, 1, 1, 2, 2, 3]), (RankingScope::Simple, [0, 1, 1, 1, 1, 2])] {
        let mut opinions = Opinions::new(3);
        opinions.rank(&[vec![0], vec![1], vec![2]], reading, percent(30)).unwrap();
        for (order, power) in orders.iter().zip(powers) {
            assert!((opinions.belief(order).pl() - 0.7_f64.powi(power)).abs() < 1e-12);
        }
    }
}

#[test]
fn the_weakest_opinion_of_figure_2s_loop_is_overruled() {
    let opinions = opinions(4, &[(0, 1, 20), (1, 2, 70), (2, 0, 60), (1, 3, 50), (2, 3, 50)]);
    let agenda = plan(&opinions);
    assert_eq!(agenda.order, [1, 2, 0, 3]);
    assert_eq!(opinions.followed(&agenda.order).collect::<Vec<_>>(), [false, true, true, true, true]);
}

#[test]
fn only_weight_1_is_hard() {
    let weight = |text: &str| Weight::of_support(text.parse().unwrap());
    assert!(weight("1.0").unwrap().is_hard());
    assert!(!weight("0.99999999999999999999").unwrap().is_hard());
    assert!(weight("0.00000000000000000001").unwrap().penalty() > 0.0);
    assert!(weight("1.01").is_err() && weight("-0.1").is_err());
}

/// Like [`random`], but a failing case shrinks to the fewest opinions that still fail.
fn any_opinions(most_items: usize, most_opinions: usize) -> impl Strategy<Value = Opinions> {
    (1..=most_items).prop_flat_map(move |items| {
        let hidden = Just(Vec::from_iter(0..items as Item)).prop_shuffle();
        let support = prop_oneof![4 => 0..100_u32, 1 => Just(100)];
        (hidden, vec((0..items, 0..items, support), 0..most_opinions)).prop_map(move |(hidden, list)| {
            let allowed =
                list.into_iter().filter(|&(first, second, support)| first < second || first > second && support < 100);
            opinions(
                items,
                &Vec::from_iter(allowed.map(|(first, second, support)| (hidden[first], hidden[second], support))),
            )
        })
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::with_cases(200) })]

    #[test]
    fn small_agendas_are_the_best_of_all_permutations(opinions in any_opinions(6, 25)) {
        let orders = permutations(opinions.items());
        let least = orders.iter().map(|order| opinions.penalty(order)).fold(f64::INFINITY, f64::min);
        let agenda = plan(&opinions);
        prop_assert!(agenda.optimal && (agenda.penalty - least).abs() < 1e-9);
    }
}

#[test]
fn the_exact_search_finds_the_best_order_from_any_start() {
    let (mut rng, budget) = (Rng::with_seed(3), Budget::default());
    for _ in 0..60 {
        let opinions = random(10, rng.usize(15..90), rng.u32(..10), &mut rng);
        let graph = PreferenceGraph::new(&opinions);
        let mut order = graph.hard_arcs().sorted(&graph.items().collect::<Vec<_>>(), |_, _| true);
        assert!(proof::prove(&graph, &mut order, usize::MAX, Pace::new(&budget, None)).unwrap());
        assert!((opinions.penalty(&order) - least_penalty(&opinions)).abs() < 1e-9);
    }
    let opinions = random(15, 100, 3, &mut rng);
    assert!((plan(&opinions).penalty - least_penalty(&opinions)).abs() < 1e-9);
}

#[test]
fn items_keep_their_given_order_where_opinions_allow() {
    assert_eq!(plan(&opinions(5, &[(3, 1, 50)])).order, [0, 3, 1, 2, 4]);
    assert_eq!(plan(&opinions(3, &[(2, 0, 50), (0, 2, 50), (1, 0, 0)])).order, [0, 1, 2]);
    assert_eq!(plan(&opinions(3, &[(0, 1, 50), (1, 2, 50), (2, 0, 50)])).order, [0, 1, 2]);
    assert!(plan(&Opinions::new(0)).order.is_empty());
}

#[test]
fn a_hard_cycle_is_named() {
    let opinions = opinions(6, &[(0, 1, 100), (3, 5, 100), (1, 2, 100), (2, 3, 100), (4, 0, 99), (3, 1, 100)]);
    assert_eq!(opinions.hard_cycle(), Some(vec![2, 3, 5]));
    let error = opinions.plan(Effort::default(), &Budget::default()).unwrap_err();
    assert!(error.message().ends_with("item 2 before item 3 before item 4 before item 2"), "{error}");
}

#[test]
fn a_long_cycle_breaks_at_its_weakest_link() {
    let mut ring: Vec<Item> = (0..10_000).collect();
    Rng::with_seed(4).shuffle(&mut ring);
    let links: Vec<_> = (0..10_000).map(|n| (ring[n], ring[(n + 1) % 10_000], 11 + n as u32 % 90)).collect();
    let mut opinions = opinions(10_000, &links[1..]);
    opinions.add(ring[0], ring[1], percent(10)).unwrap();
    let agenda = plan(&opinions);
    assert!(agenda.optimal);
    assert_eq!(agenda.order, [&ring[1..], &ring[..1]].concat());
}

#[test]
fn every_local_search_keeps_hard_opinions_and_ends_where_no_move_gains() {
    let (mut rng, budget) = (Rng::with_seed(5), Budget::default());
    let pace = Pace::new(&budget, None);
    for hard in [0, 3, 20] {
        let opinions = random(36, 150, hard, &mut rng);
        let graph = PreferenceGraph::new(&opinions);
        let start = graph.hard_arcs().sorted(&graph.greedy_order(), |_, _| true);

        let mut sparse = start.clone();
        line::anneal(&graph, &mut sparse, 0.3, Some(10), &mut rng, pace).unwrap();
        let annealed = opinions.penalty(&sparse);
        cuts::mend(&graph, &mut sparse, usize::MAX, pace).unwrap();
        assert!(opinions.penalty(&sparse) <= annealed);
        line::descend(&graph, &mut sparse, pace).unwrap();

        let (matrix, annealing) = (Matrix::new(&graph, &mut rng), Annealing { window: 5..30, sweeps: 10, heat: 0.3 });
        let (mut dense, mut portable) = (start.clone(), start);
        let score = matrix.improve(&mut dense, annealing.clone(), &mut rng.clone(), pace);
        assert_eq!((matrix.improve_portably(&mut portable, annealing, &mut rng, pace), &portable), (score, &dense));

        for order in [sparse, dense] {
            assert_is_an_order(&opinions, &order);
            assert_no_move_gains(&opinions, &order);
        }
    }
}

#[test]
fn a_search_of_fixed_work_is_the_same_on_any_number_of_cores() {
    let opinions = random(30, 500, 1, &mut Rng::with_seed(6));
    let (graph, budget) = (PreferenceGraph::new(&opinions), Budget::default());
    let start: Vec<Item> = graph.items().collect();
    let search = |threads| {
        let evolve = || memetic::evolve(&graph, &start, Some(100), &mut Rng::with_seed(1), Pace::new(&budget, None));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(evolve).unwrap()
    };
    assert_is_an_order(&opinions, &search(1));
    assert_eq!(search(1), search(5));
}

#[test]
fn any_time_gives_an_order_that_keeps_hard_opinions() {
    let mut rng = Rng::with_seed(7);
    for (items, count, milliseconds) in [(60, 2000, 0), (60, 2000, 100), (400, 1500, 0), (400, 1500, 200)] {
        let opinions = random(items, count, 5, &mut rng);
        let effort = Effort { time: Some(Duration::from_millis(milliseconds)), seed: 1 };
        let agenda = opinions.plan(effort, &Budget::default()).unwrap();
        assert_is_an_order(&opinions, &agenda.order);
        assert!(!agenda.optimal);
    }
}

#[test]
fn a_cancelled_search_fails() {
    let budget = Budget::new(Limits::default(), Arc::new(AtomicBool::new(true)), Arc::default());
    let error = random(200, 5000, 0, &mut Rng::with_seed(8)).plan(Effort::default(), &budget).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn a_replan_searches_only_after_a_large_change() {
    let first = random(22, 110, 0, &mut Rng::with_seed(9));
    let agenda = plan(&first);
    let position = graph::positions(&agenda.order);
    let mut tail = Opinions::new(22);
    for opinion in first.primitives() {
        tail.add(position[opinion.before as usize], position[opinion.after as usize], opinion.weight).unwrap();
    }
    let replan = |tail: &Opinions| tail.replan(agenda.penalty, Effort::default(), &Budget::default()).unwrap();

    tail.add(21, 0, percent(1)).unwrap();
    let kept = replan(&tail);
    assert_eq!((kept.agenda.order, kept.searched), ((0..22).collect(), false));

    (0..11).for_each(|item| tail.add(21 - item, item, Weight::HARD).unwrap());
    let searched = replan(&tail);
    assert!(searched.searched && (searched.agenda.penalty - plan(&tail).penalty).abs() < 1e-9);
}
