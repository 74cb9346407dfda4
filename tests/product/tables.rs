//! Tables in, and results out.

use std::fs;

use crate::support::{Base, Folder};

#[test]
fn a_table_that_is_sent_again_replaces_itself() {
    let folder = Folder::new();
    let path = folder.write("cases.csv", "Name,Income,tier\nann,100,a\nbo,900,a\ncy,50,b\ned,1,b\n");
    let mut base = Base::with(&format!("import {path} as applicant key name. phone(cy, 5)."));
    folder.write("cases.csv", "NAME,INCOME,tier\nann,200,a\nbo,,a\ndi,800,b\ned,1,b\n");
    let notes = base.run(&format!("import {path}.")).notes;
    assert!(notes.contains(&"Since the last import: 1 new row, 2 changed and 1 gone.".to_owned()), "{notes:?}");
    assert_eq!(base.column("?- applicant(?a), income(?a, ?i).", "i"), ["200", "800", "1"]);
    assert_eq!(base.column("?- phone(?a, _).", "a"), ["cy"]);
    assert!(base.run(&format!("import {path}.")).notes[0].ends_with("it states the same as before."));

    folder.write("cases.csv", "name,income\nann,high\n");
    assert!(base.refusal(&format!("import {path}.")).contains("holds numbers, but has \"high\" in row 2"));
    let notes = base.run(&format!("import {path} column income as name.")).notes.join(" ");
    assert!(
        notes.contains("\"INCOME\" held numbers, but now holds names") && notes.contains("\"tier\" is gone"),
        "{notes}"
    );
}

#[test]
fn another_file_takes_over_only_when_told_to() {
    let folder = Folder::new();
    let january = folder.write("january.csv", "no,income\n1,100\n2,5\n");
    let february = folder.write("february.jsonl", "{\"no\": 1, \"income\": 200}\n");
    let mut base = Base::with(&format!("import {january} as applicant key no."));
    assert!(
        base.refusal(&format!("import {february} as applicant key no.")).contains(&format!("`replacing {january}`"))
    );
    base.run(&format!("import {february} replacing {january}."));
    assert_eq!(base.column("?- income(applicant_1, ?i).", "i"), ["200"]);
    assert_eq!(base.column("?- applicant(?a).", "a"), ["applicant_1"]);
}

#[test]
fn one_second_value_in_a_long_table_is_refused() {
    let folder = Folder::new();
    let path = folder.write("t.csv", &(0..1100).fold("id,n\n".to_owned(), |text, row| text + &format!("r{row},1\n")));
    let mut base = Base::with("n(r5, 1). scenario other. n(r1000, 2). scenario shared.");
    assert!(base.refusal(&format!("import {path}.")).contains("t.csv:1002: `n(r1000, 1)` is a second value"));
    base.run(&format!("scenario other. retract n(r1000, 2). scenario shared. import {path}."));
}

#[test]
fn the_spellings_of_rdf_literals_are_not_counted_as_facts() {
    let folder = Folder::new();
    let graph = folder.write("g.ttl", "<urn:a> <urn:n> \"007\"^^<http://www.w3.org/2001/XMLSchema#int> .");
    let mut base = Base::with("");
    assert!(base.run(&format!("import {graph}.")).notes[0].contains(": 1 fact and"));
    assert_eq!(base.column("files.", "facts"), ["1"]);
    assert!(base.run(&format!("forget {graph}.")).notes[0].starts_with("Took back 1 fact and"));
}

#[test]
fn a_refused_import_leaves_the_earlier_one() {
    let folder = Folder::new();
    let path = folder.write("cases.csv", "id,income\nann,100\n");
    let mut base = Base::with(&format!("import {path}."));
    folder.write("cases.csv", "id,income\nann,200\nbo,ask\n");
    assert!(base.refusal(&format!("import {path}.")).contains("cases.csv:3: column \"income\" holds numbers"));
    assert_eq!(base.column("?- income(_, ?i).", "i"), ["100"]);
}

#[test]
fn a_column_goes_by_any_spelling_of_its_header() {
    let folder = Folder::new();
    let path = folder.write("t.csv", "ID,Größe,cap-shape,Annual Income,HASCHILD\nann,170,flat,5,bo\n");
    let mut base = Base::with(&format!("hasChild(cy, di). import {path}. likes(ann, Größe)."));
    let query =
        "?- Größe(?a, 170), größe(?a, 170), 'cap-shape'(?a, flat), 'Annual Income'(?a, 5), annual_income(?a, 5).";
    assert_eq!(base.column(query, "a"), ["ann"]);
    assert_eq!(base.column("?- hasChild(_, ?c).", "c"), ["bo", "di"]);
    assert_eq!(base.column("?- likes(ann, ?x).", "x"), ["Größe"]);
}

#[test]
fn cells_name_imported_things_but_never_those_of_rdf_itself() {
    let folder = Folder::new();
    let graph = folder.write("g.ttl", "<http://example.org/Peru> a <http://example.org/Country>; <http://www.w3.org/2000/01/rdf-schema#label> 'a', 'b' .");
    let table = folder.write("t.csv", "id,home,label\nann,Peru,x\n");
    let mut base = Base::with(&format!("import {graph}. import {table}."));
    assert_eq!(base.column("?- home(?a, ?c), Country(?c).", "a"), ["ann"]);
    assert_eq!(base.column("?- label(_, ?l).", "l"), ["x"]);
}

#[test]
fn any_result_is_exported_and_reads_back() {
    let folder = Folder::new();
    let mut base = Base::with("owes(ann, -2.5). owes('=cmd()', 1200).");
    for name in ["r.csv", "r.tsv", "r.xlsx", "r.json", "r.jsonl"] {
        let path = folder.path(name);
        base.run(&format!("export {path} from ?- owes(?id, ?debt)."));
        let mut other = Base::with(&format!("import {path}."));
        assert_eq!(other.run("?- debt(?id, ?debt).").table, base.run("?- owes(?id, ?debt).").table, "{name}");
    }
    assert_eq!(folder.read("r.csv"), "id,debt\n'=cmd(),1200\nann,-2.5\n");
}

#[test]
fn a_failed_export_leaves_the_old_file() {
    let folder = Folder::new();
    let (table, graph) = (folder.write("r.csv", "old"), folder.write("g.rdf", "old"));
    let mut base = Base::with("'2024'(ann, 1).");
    base.refusal(&format!("export {table} from ?- ?x = 1 / 0."));
    base.refusal(&format!("export {table} from ?- ?x = 1. ?- unheard_of(?x)."));
    assert!(base.refusal(&format!("export {table}.")).contains("say which result"));
    assert!(base.refusal(&format!("export {graph}.")).contains("RDF/XML cannot express"));
    assert_eq!([folder.read("r.csv"), folder.read("g.rdf")], ["old", "old"]);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 2);
}

#[test]
fn a_blank_column_gives_compiled_rules_no_type() {
    let folder = Folder::new();
    let [blank, filled] =
        [("a.csv", "id,income\nann,\n"), ("b.csv", "id,income\nbo,100\n")].map(|(name, text)| folder.write(name, text));
    let compiled = |first: &str| {
        let mut base = Base::with(&format!("{first} import {filled} as claim."));
        base.run("outcome(?c, yes) :- claim(?c), income(?c, ?i), ?i > 50. outcome(?c, no) :- claim(?c), income(?c, ?i), ?i <= 50.");
        base.run(&format!("compile outcome to {} dialect sqlite.", folder.path("r.sql")));
        folder.read("r.sql")
    };
    assert_eq!(compiled(&format!("import {blank} as claim.")), compiled(""));
}

#[test]
fn a_corrected_typo_corrects_the_type_unless_something_rests_on_the_names() {
    let folder = Folder::new();
    let corrected = folder.write("new.csv", "id,n\na,1\nb,2\nc,5\n");
    let is_number = |old: &str, options: &str, taught: &str| {
        let path = folder.write("old.csv", &format!("id,n\na,1\nb,2\nc,{old}\n"));
        let mut base = Base::with(&format!("import {path} as p {options}. {taught}"));
        base.run(&format!("import {corrected} replacing {path}."));
        base.0.run("?- n(b, 2).").is_ok_and(|replies| replies[0].table.rows.len() == 1)
    };
    for typo in ["05", "5+"] {
        assert!(is_number(typo, "", ""));
        assert!(is_number(typo, "", "big(?x) :- n(?x, ?n), number(?n) > 1."));
        for taught in [
            "pair(?x) :- n(?x, '2').",
            "other(?x) :- n(?x, ?n), ?n != '2'.",
            "rare('2'). odd(?x) :- n(?x, ?n), rare(?n).",
            "task t(?x) \"T\". solution s(?x) \"S\". teach t(b) => s(b) because n(b, '2').",
        ] {
            assert!(!is_number(typo, "", taught), "{taught}");
        }
    }
    assert!(!is_number("5", "column n as name", ""));
}

#[test]
fn the_next_worksheet_may_take_the_place_of_the_last() {
    let folder = Folder::new();
    let table = folder.write("t.csv", "id,savings\nann,\nbo,\ncy,5\n");
    let sheet = folder.write("sheet.csv", "object,savings\nann,100\n");
    let mut base = Base::with(&format!("import {table} as claim. import {sheet}."));
    base.run(&format!("export {sheet} from missing savings."));
    assert!(!folder.read("sheet.csv").contains("ann"));
    base.run(&format!("import {sheet}."));
    assert_eq!(base.column("?- savings(ann, ?s).", "s"), ["100"]);
    assert!(base.refusal(&format!("export {table} from missing savings.")).contains("this base has read"));
}

#[test]
fn a_concept_takes_along_its_objects_and_no_names_that_look_like_them() {
    let folder = Folder::new();
    let files = [
        ("family.csv", "id,band,Child 1,Child 2,eldest\nann,plan_2,7,9,child_1\nbo,child_5,3,,child_9\n"),
        ("child.csv", "id,age\n1,4\n18,6\n"),
        ("plan.csv", "id,fee\nbasic,4\ngold,6\n"),
    ];
    let imports = String::from_iter(files.map(|(name, text)| format!("import {}. ", folder.write(name, text))));
    let rules = folder.write("rules.kb", "older(?f) :- child_1(?f, ?a), ?a > 5. new(child_18).");
    let both = folder.write("both.kb", "child_1(cy, 2). new(child_1).");
    let mut base = Base::with(&format!("{imports} load {rules}. load {both}."));
    assert!(base.refusal("rename child to pupil.").contains("`child_1` both as an object"));
    base.run(&format!("forget {both}. first(?f) :- child_1(?f, _), eldest(?f, child_1)."));
    base.run("rename child to pupil. rename plan to tariff.");
    for again in [String::new(), format!("{imports} load {rules}.")] {
        base.run(&format!("{again} ?- family(_)."));
        assert_eq!(base.column("?- band(_, ?b).", "b"), ["child_5", "plan_2"]);
        assert_eq!(base.column("?- eldest(_, ?e).", "e"), ["pupil_1", "pupil_9"]);
        assert_eq!(base.column("?- pupil(?p), new(?p).", "p"), ["pupil_18"]);
        assert_eq!(base.column("?- older(?f), first(?f), child_1(?f, 7), child_2(?f, 9).", "f"), ["ann"]);
    }
}

#[test]
fn one_refusal_has_every_cause_and_a_statement_that_works() {
    let folder = Folder::new();
    let rows = String::from_iter((0..40).map(|row| format!("r{row},{row},{row},01/02/2024\n")));
    let path = folder.write("t.csv", &format!("id,a,b,day\n{rows}x,pending,1,\ny,1,see \\ note,\nr1,1,1,\nz,1\n"));
    let mut base = Base::with("");
    let refusal = base.refusal(&format!("import {path} as claim missing \"tbc\"."));
    for cause in ["has 2 cells", "stands in rows 3 and 44", "\"pending\"", "note\" in row 43", "is either 2024-02-01"] {
        assert!(refusal.contains(cause), "{refusal}");
    }
    base.run(refusal.rsplit('`').nth(1).unwrap());
    assert_eq!(base.column("?- claim(?c).", "c").len(), 42);
    base.run(&format!("import {path} missing \"a\" skip 44 missing \"b\" skip 45."));
}

#[test]
fn options_hold_when_a_file_is_sent_again() {
    let folder = Folder::new();
    let path = folder.write("t.csv", "old,list,of,names\nno,passport,day,n\na,X1,01/02/2024,ask\ntest,X0,,0\n");
    let options = "as person key no header 2 skip 4 column passport as ignored dates month_first missing \"ask\"";
    let mut base = Base::with(&format!("import {path} {options}. dump {}.", folder.path("all.kb")));
    let mut restored = Base::with(&format!("load {}. rename person to client.", folder.path("all.kb")));
    assert!(base.run(&format!("import {path}.")).notes[0].ends_with("it states the same as before."));

    let next = folder.write("next.csv", "no,passport,day,n\na,X1,01/02/2024,ask\nb,X2,,5\ncy,X3,,7\n");
    for (base, concept) in [(&mut base, "person"), (&mut restored, "client")] {
        let notes = base.run(&format!("import {next} replacing {path}.")).notes.join(" ");
        assert!(notes.contains("column passport as ignored") && notes.contains("no longer skipped"), "{notes}");
        assert_eq!(base.column(&format!("?- {concept}(?p)."), "p"), ["a", "b", "cy"]);
        assert_eq!(base.column("?- day(_, ?d).", "d"), ["2024-01-02"]);
        base.refusal("?- passport(_, ?x).");
    }
    base.run(&format!("import {next} column passport as name."));
    assert_eq!(base.column("?- passport(a, ?x).", "x"), ["X1"]);
    assert!(base.refusal(&format!("forget {next}. import {next}.")).contains("`dates day_first`"));
}

#[test]
fn two_sheets_of_a_workbook_stand_side_by_side() {
    let folder = Folder::new();
    let save = |sheets: &[(&str, [[&str; 2]; 2])]| {
        let mut book = rust_xlsxwriter::Workbook::new();
        for (name, rows) in sheets {
            book.add_worksheet().set_name(*name).unwrap().write_row_matrix(0, 0, *rows).unwrap();
        }
        book.save(folder.0.path().join("b.xlsx")).unwrap();
    };
    let (path, firms) = (folder.path("b.xlsx"), ("Firms", [["id", "code"], ["17", "x"]]));
    save(&[firms, ("Staff", [["id", "code"], ["ann", "1"]])]);
    let mut base = Base::with(&format!("import {path} sheet firms as firm. import {path} sheet staff."));
    assert_eq!(base.column("?- code(_, ?c).", "c"), ["1", "x"]);

    save(&[firms, ("Staff", [["id", "code"], ["bo", "2"]])]);
    base.run(&format!("import {path}."));
    assert_eq!(base.column("?- staff(?s), firm(firm_17).", "s"), ["bo"]);
    assert!(base.refusal(&format!("import {path} key code.")).contains("say with `sheet`"));
    base.run(&format!("import {path} sheet staff replacing {path}."));
    assert_eq!(base.column("?- code(_, ?c).", "c"), ["2"]);
}

#[test]
fn a_link_finds_its_row_or_is_reported_and_unknown() {
    let folder = Folder::new();
    let firms = folder.write("firm.csv", "id,barred\n17,yes\n18,no\n");
    let staff = folder.write("staff.csv", "id,employer\na,17.0\nb,18.0\nc,99.0\n");
    let mut base = Base::with(&format!("import {firms}."));
    let notes = base.run(&format!("import {staff} column employer as link to firm.")).notes.join(" ");
    assert!(notes.contains("1 link to no firm: firm_99"), "{notes}");
    base.run("outcome(?s, refused) :- employer(?s, ?f), barred(?f, yes). outcome(?s, granted) :- staff(?s).");
    assert_eq!(base.column("decide outcome for staff.", "value"), ["refused", "granted", ""]);

    folder.write("firm.csv", "id,barred\n17,yes\n");
    assert!(base.run(&format!("import {firms}.")).notes.join(" ").contains("2 links to no firm"));
    assert_eq!(base.column("decide outcome for staff.", "value"), ["refused", "", ""]);
}

#[test]
fn the_keys_of_unrelated_tables_are_one_object_only_when_told() {
    let folder = Folder::new();
    let [parts, rooms, desks] =
        [("part.csv", "id,price\nA1,5\n"), ("room.csv", "id,seats\nA1,8\n"), ("desk.csv", "id,at\nd,A1\n")]
            .map(|(name, text)| folder.write(name, text));
    let mut base = Base::with(&format!("import {parts}."));
    let refusal = base.refusal(&format!("import {rooms}."));
    base.run(refusal.rsplit('`').nth(1).unwrap());
    base.run(&format!("import {rooms}. import {desks} column at as link to room."));
    assert_eq!(base.column("?- at(d, ?r), seats(?r, 8), not part(?r).", "r"), ["room_A1"]);
    for second in [format!("import {rooms} keys shared."), format!("concept room < part. import {rooms}.")] {
        let mut base = Base::with(&format!("import {parts}. {second} import {parts}. import {rooms}."));
        assert_eq!(base.column("?- price(?x, 5), seats(?x, 8).", "x"), ["A1"]);
    }
}

#[test]
fn a_marker_is_learned_as_an_outcome_only_when_asked() {
    let folder = Folder::new();
    let rows = String::from_iter((0..30).map(|row| format!("r{row},{},{}\n", row % 3, ["AP", "RE", "NA"][row % 3])));
    let path = folder.write("t.csv", &format!("id,n,outcome\n{rows}"));
    let mut base = Base::with(&format!("import {path}."));
    assert!(base.refusal("learn outcome.").contains("may stand for a blank"));
    base.run(&format!("import {path} column outcome as name. learn outcome."));
}

#[test]
fn a_worksheet_keeps_its_accents_and_its_answers() {
    let folder = Folder::new();
    let (table, sheet) = (folder.write("t.csv", "id,savings\nzoë,\nbo,\ncy,5\n"), folder.path("sheet.csv"));
    let export = format!("export {sheet} from missing savings.");
    let mut base = Base::with(&format!("import {table} as claim. {export} {export}"));
    assert_eq!(folder.read("sheet.csv"), "\u{FEFF}object,savings\nbo,\nzoë,\n");
    for (answer, cause) in [("lots", "cannot be read"), ("7", "1 answer that was not imported")] {
        let filled = format!("object,savings\nbo,{answer}\n");
        folder.write("sheet.csv", &filled);
        assert!(base.refusal(&export).contains(cause));
        assert_eq!(folder.read("sheet.csv"), filled);
    }
    base.run(&format!("import {sheet}. {export}"));
    assert!(!folder.read("sheet.csv").contains("bo"));
}

#[test]
fn no_other_export_replaces_answers_that_were_not_imported() {
    let folder = Folder::new();
    let (table, sheet) = (folder.write("t.csv", "id,savings\nbo,\ncy,5\n"), folder.path("sheet.csv"));
    let mut base = Base::with(&format!("import {table} as claim. outcome(?c, paid) :- savings(?c, ?s), ?s < 9."));
    for (answer, cause) in [("7", "1 answer that was not imported"), ("lots", "cannot be read")] {
        let filled = format!("object,savings\nbo,{answer}\n");
        folder.write("sheet.csv", &filled);
        for result in ["decide outcome for claim.", "?- claim(?object)."] {
            assert!(base.refusal(&format!("export {sheet} from {result}")).contains(cause));
            assert_eq!(folder.read("sheet.csv"), filled);
        }
    }

    let export = |result: &str| format!("export {} from {result}", folder.path("earlier.csv"));
    let savings = export("?- savings(?object, ?savings).");
    for earlier in [&savings, &export("?- twice(?object, ?twice).")] {
        base.run(&format!("twice(?c, ?t) :- savings(?c, ?s), ?t = 2 * ?s. {earlier}"));
        base.run(&export("decide outcome for claim."));
    }
    base.run(&format!("{savings} retract savings(cy, 5)."));
    base.run(&savings);
    assert_eq!(folder.read("earlier.csv"), "object,savings\n");
}
