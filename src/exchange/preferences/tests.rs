use super::*;
use crate::agenda::Effort;
use crate::model::ErrorKind;

const TABLE: &str = "before,after,weight\nb,a,0.5\n\"c, d\",b,0.75\n";
const MATRIX: &str = "3\n7 0 2\n 5 0 0\n1 1\n0\n";
const BALLOTS: &str = "# DATA TYPE: toi\n# NUMBER ALTERNATIVES: 3\n# NUMBER VOTERS: 5\n# ALTERNATIVE NAME 2: two: 2\n\
                       3: 2,{1, 3}\n2: 3,2\n";

fn read(path: &str, text: &str) -> Result<Preferences> {
    read_preferences(text.as_bytes(), path, None, &Budget::default())
}

fn shown(path: &str, text: &str) -> Vec<String> {
    let Preferences { names, opinions, .. } = read(path, text).unwrap();
    let name = |item: u32| &names[item as usize];
    opinions
        .primitives()
        .iter()
        .map(|o| format!("{}>{} {:.2}", name(o.before), name(o.after), o.weight.penalty()))
        .collect()
}

#[test]
fn each_format_is_read() {
    assert_eq!(shown("a.csv", TABLE), ["b>a 0.69", "c, d>b 1.39"]);
    assert_eq!(shown("a.csv", "before,after,votes\na,b,12\n"), ["a>b 12.00"]);
    assert_eq!(shown("a.csv", "before,after\na,b\n"), ["a>b 1.00"]);
    assert_eq!(shown("a", MATRIX), ["1>3 2.00", "2>1 5.00", "3>1 1.00", "3>2 1.00"]);
    assert_eq!(shown("a.txt", &format!("A title\r\n{MATRIX}")), shown("a", MATRIX));
    assert_eq!(shown("a", BALLOTS), ["two: 2>1 3.00", "two: 2>3 3.00", "3>two: 2 2.00"]);
    assert_eq!(shown("a", &BALLOTS.replace("E N", "E\u{A0}N")), shown("a", BALLOTS));
    assert_eq!(read("a.toi", &BALLOTS.replace("2: 3,2", "")).unwrap().notes.len(), 1);
}

#[test]
fn a_table_is_read_as_people_save_it() {
    for text in [
        "\u{FEFF}Before;After;Weight\r\nb;a;0,5\r\n;;\r\nc, d;b;0,750\r\n",
        "Priorities\n\nweight\tnote\tAFTER\tbefore\n50%\tsure\ta\t b \n.75\t\tb\tc, d\n",
        "b,a,0.5\n\"c, d\",b,7.5e-1",
        "before,after,weight\nb,a,0.5\nbefore,after,weight\n\"c, d\",b,0.75\n",
    ] {
        assert_eq!(shown("a.csv", text), shown("-", TABLE), "{text}");
    }
}

#[test]
fn names_that_may_be_one_item_are_pointed_out() {
    for name in ["SAND", "sand.", "ｓａｎｄ"] {
        let notes = read("a.csv", &format!("sand,paint,0.5\nbuy,{name},0.5")).unwrap().notes;
        assert!(notes[0].text().starts_with(&format!("\"sand\" and \"{name}\" are taken as two items")));
    }
    assert!(read("a.csv", TABLE).unwrap().notes.is_empty());
}

#[test]
fn a_malformed_file_gets_its_line_and_cause() {
    for (path, text, start) in [
        ("a.csv", "", "a.csv: the file is empty"),
        ("a.csv", "from,to,weight\na,b,1", "a.csv:1: expected the columns"),
        ("a.csv", "before,after,wieght\na,b,1", "a.csv:1: there must be one column"),
        ("a.csv", "before,after,weight\n\na,b,1.5", "a.csv:3: a weight must be from 0 to 1"),
        ("a.csv", "before,after,weight\na,b,high", "a.csv:2: expected a number, but found \"high\""),
        ("a.csv", "before,after,weight\na,b,0,5", "a.csv:2: \"5\" is in no column"),
        ("a.csv", "before,after,weight\na,,0.5", "a.csv:2: this row has no `after`"),
        ("a.csv", "before,after,weight\na,a,0.5", "a.csv:2: an item cannot come before itself"),
        ("a.csv", "before;after;votes\na;b;1.200", "a.csv:2: \"1.200\" could be"),
        (
            "a.csv",
            "a,b,1\nb,a,1\nb,c,1",
            "a.csv:2: opinions of weight 1 form a cycle, which no order can follow: a before b",
        ),
        ("m", "2\n0 1\n1", "m:3: the file ends after 3 of"),
        ("m", "2\n0 1\n1 0\n4", "m:4: \"4\" comes after all"),
        ("m", "2\n0 x\n1 0", "m:2: expected a weight"),
        ("m", "2\n0 1\nNaN 0", "m:3: a weight that adds up"),
        ("p.soc", "1: 1,2", "p.soc:1: a PrefLib file needs"),
        ("p", "# NUMBER ALTERNATIVES: 2\n1: 1,3", "p:2: there is no alternative 3"),
        ("p", "# NUMBER ALTERNATIVES: 2\n1: 1,{2,1}", "p:2: alternative 1 is ranked twice"),
        ("p", "# NUMBER ALTERNATIVES: 2\n1: {1,2", "p:2: a `{` is not closed"),
        ("p", "# NUMBER ALTERNATIVES: 2\n1,2", "p:2: expected a ballot"),
    ] {
        let error = read(path, text).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn sizes_past_the_limits_are_refused_before_anything_is_built() {
    for text in ["4000000000\n1 2", "# NUMBER ALTERNATIVES: 4000000000\n"] {
        assert_eq!(read("a", text).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_damaged_file_is_refused_or_can_be_ordered() {
    const BYTES: &[u8] = b"0123,,;:{}#\n\r\"-.e \xff";
    let (mut rng, budget) = (fastrand::Rng::with_seed(1), Budget::default());
    for round in 0..6000 {
        let mut bytes = [TABLE, MATRIX, BALLOTS][round % 3].as_bytes().to_vec();
        for _ in 0..rng.u8(1..4) {
            let start = rng.usize(..bytes.len());
            let end = bytes.len().min(start + rng.usize(..3));
            bytes.splice(start..end, rng.bool().then(|| BYTES[rng.usize(..BYTES.len())]));
        }
        match read_preferences(&bytes, "a", None, &budget) {
            Ok(read) => {
                assert_eq!(read.opinions.plan(Effort::default(), &budget).unwrap().order.len(), read.names.len())
            }
            Err(error) => assert!(error.place().is_some_and(|place| place.line > 0), "{error}"),
        }
    }
}

#[test]
fn a_wrong_encoding_is_refused_with_the_command_line_option() {
    let error = read_preferences(b"before,after\nzo\xEB,bo\n", "p.csv", None, &Budget::default()).unwrap_err();
    assert!(error.message().contains("`--encoding \"windows-1252\"`"), "{error}");
}
