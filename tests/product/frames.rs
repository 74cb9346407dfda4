//! A frame's rows are decided in groups, and each must get what it would get as a stored object.

use fastrand::Rng;
use prentice::{Cell, Frame, FrameSettings};

use crate::support::Base;

const ROWS: usize = 150;

/// Many of its numbers are at a threshold, or a rounding error away from one.
fn frame(rng: &mut Rng) -> Frame {
    let mut frame = Frame::new(ROWS);
    let near = |rng: &mut Rng| match f64::from(rng.i8(-3..6)) * 0.1 {
        round if rng.bool() => round,
        round => round + [f64::NAN, 1e-17, -1e-16, 1e-14, -1e-14, 0.03][rng.usize(..6)],
    };
    frame.add_floats("Rent share", (0..ROWS).map(|_| near(rng)).collect()).unwrap();
    frame.add_short_floats("score", &Vec::from_iter((0..ROWS).map(|_| near(rng) as f32))).unwrap();
    let days = Vec::from_iter((1..6).map(|day| Cell::Date(jiff::civil::date(2024, 3, day))));
    let words = ["owner", "tenant", "NA", "Total", "7"].map(Cell::text).to_vec();
    for (header, values) in [("applied", days), ("tenure", words), ("children", (0..5).map(Cell::from).collect())] {
        frame.add_coded(header, values, (0..ROWS).map(|_| rng.i32(-1..5)).collect()).unwrap();
    }
    frame.add_floats("id", (0..ROWS).map(|row| (1000 + row) as f64).collect()).unwrap();
    frame
}

fn condition(rng: &mut Rng, var: &str) -> String {
    let (how, limit) = (["<", "<=", "=", "!=", ">"][rng.usize(..5)], ["-0.1", "0", "0.3"][rng.usize(..3)]);
    match rng.u8(..14) {
        0..3 => format!("rent_share(?a, {var}), {var} {how} {limit}"),
        3..6 => format!("score(?a, {var}), {var} {how} {limit}"),
        6 => format!("applied(?a, {var}), {var} {how} 2024-03-03"),
        7 => format!("children(?a, {var}), {var} {how} 2"),
        8 => "not tenure(?a, 'NA')".to_owned(),
        9 => "tenure(?a, '7')".to_owned(),
        10 => format!("score(?a, {var}), children(?a, ?c), {var} * ?c {how} {limit}"),
        11 => format!("score(?a, {var}), rent_share(?a, ?r), {var} {how} ?r"),
        12 => "tenure(?a, ?t), children(?a, ?c), length(?t) > ?c".to_owned(),
        _ => "count { ?other : tenure(?other, owner) } > 0".to_owned(),
    }
}

#[test]
fn a_frame_is_decided_as_its_stored_rows_are() {
    let mut shared = 0;
    for seed in 0..20 {
        let (mut rng, mut base) = (Rng::with_seed(seed), Base::with(""));
        let (frame, settings) = (frame(&mut rng), FrameSettings { concept: Some("applicant"), key: None });
        base.0.import_frame(&frame, settings, None, &[]).unwrap();
        let mut clause = |nth| {
            format!(
                "outcome(?a, v{nth}) :- applicant(?a), {}, {}.\n",
                condition(&mut rng, "?u"),
                condition(&mut rng, "?v")
            )
        };
        let rules = String::from_iter((0..3).map(&mut clause));
        let stored = base.run(&format!("{rules} decide outcome for applicant.")).table;

        let decided = base.0.decide_frame("outcome", &frame, settings, false).unwrap();
        for (cells, &position) in stored.rows.iter().zip(&decided.positions) {
            let (row, own) = (stored.row(cells), decided.decisions.row(&decided.decisions.rows[position as usize]));
            for column in ["value", "confidence", "leaning"] {
                assert_eq!(own.cell(column), row.cell(column), "seed {seed}, {}\n{rules}", row.text("object"));
            }
        }
        assert_eq!((stored.rows.len(), decided.positions.len()), (ROWS, ROWS));
        shared += ROWS - decided.decisions.rows.len();
    }
    assert!(shared > 500, "{shared}");
}
