use std::io::{Cursor, Read, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

use crate::exchange::testing::{facts, mutated, try_import};
use crate::exchange::{Imported, TableFormat, column_name, write_table};
use crate::model::{Cell, Declaration, ErrorKind, Kind, Quality, Result, Table, Value};
use crate::syntax::{Parser, PlainNames, Statement};

const CLEAN: &str = "id,tier,income,born\nann,gold,1200.5,1990-03-25\nzoë,silver,-80,2001-12-01\n";

/// `options` as they are typed.
fn read(path: &str, bytes: impl AsRef<[u8]>, options: &str) -> Result<Imported> {
    let text = format!("import \"{path}\" {options}.");
    let statement = Parser::new(&text, None).next(&PlainNames).unwrap().unwrap().statement;
    let Statement::Import { options, .. } = statement else { panic!("{text}") };
    try_import(path, bytes.as_ref(), &options)
}

fn csv(text: &str, options: &str) -> Vec<String> {
    facts(&read("t.csv", text, options).unwrap_or_else(|error| panic!("{error}\n{text}")))
}

/// A table with the given cells, which `|` divides, in column `v`.
fn with_cells(cells: &str) -> String {
    cells.split('|').enumerate().fold("id;v\n".to_owned(), |text, (row, cell)| text + &format!("r{row};{cell}\n"))
}

/// Such as `number 1|2`.
fn column(cells: &str, options: &str) -> String {
    let imported = read("t.csv", with_cells(cells), options).unwrap_or_else(|error| panic!("{cells}: {error}"));
    let values: Vec<Value> = imported.batches[1].rows().map(|(row, _)| row[1]).collect();
    assert!(values.iter().all(|value| value.kind() == values[0].kind()), "{cells}");
    format!("{} {}", values[0].kind(), Vec::from_iter(values.iter().map(Value::to_string)).join("|"))
}

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// The workbook with one of its parts changed.
fn repacked(workbook: &[u8], name: &str, mut change: impl FnMut(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    let mut out = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).unwrap();
        let (path, mut bytes) = (part.name().unwrap().to_string(), Vec::new());
        part.read_to_end(&mut bytes).unwrap();
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        out.start_file(&path, stored).unwrap();
        out.write_all(&if path.ends_with(name) { change(&bytes) } else { bytes }).unwrap();
    }
    out.finish().unwrap().into_inner()
}

#[test]
fn a_row_is_an_object_and_a_column_a_feature() {
    let imported = read("t.csv", "ID,Annual Income ($),note\n17,100,\n007,,\n", "as applicant key id").unwrap();
    assert_eq!(
        facts(&imported),
        ["annual_income(applicant_17, 100)", "applicant(applicant_007)", "applicant(applicant_17)"]
    );
    let blank = Declaration::Quality { feature: Value::name("note"), quality: Quality::Open };
    assert!(imported.declarations.contains(&(blank, 0)));
    let report = imported.report.rows.iter().map(|row| Vec::from_iter(row.iter().map(Cell::to_string)).join("|"));
    assert_eq!(
        Vec::from_iter(report),
        ["ID||key|2|0|applicant_17", "Annual Income ($)|annual_income|number|1|1|100", "note|note|name|0|2|"]
    );
}

#[test]
fn headers_become_names() {
    for (header, name) in
        [("INCOME ", "income"), ("cap-shape", "cap-shape"), ("Größe", "größe"), ("Net - 2024", "net_2024"), ("#", "#")]
    {
        assert_eq!(column_name(header), name);
    }
    assert_eq!(csv("id,Rate,Rate %\na,1,2\n", ""), ["rate(a, 1)", "rate_%(a, 2)", "t(a)"]);
}

#[test]
fn without_options_the_file_names_the_concept_and_id_or_position_the_rows() {
    assert_eq!(facts(&read("/x/Loan Cases.CSV", "Id,n\nann,1\n", "").unwrap()), ["loan_cases(ann)", "n(ann, 1)"]);
    assert_eq!(
        csv("Title\n\nname,n\nann,1\n\nann,2\n", "as car"),
        ["car(car_1)", "car(car_2)", "n(car_1, 1)", "n(car_2, 2)", "name(car_1, ann)", "name(car_2, ann)"]
    );
    assert_eq!(csv("name\nann\nBo Lee\n", "key name"), ["t(Bo Lee)", "t(ann)"]);
    assert_eq!(csv(",n\nann,1\n", "key column_1"), ["n(ann, 1)", "t(ann)"]);
}

#[test]
fn columns_can_be_concepts_links_text_or_ignored() {
    let options = "column role as concept, firm as link to firm, note as text, secret as ignored";
    let imported = read("t.csv", "id,role,firm,note,secret\nann,clerk,17,ok,x\n", options).unwrap();
    assert_eq!(facts(&imported), ["clerk(ann)", "firm(ann, firm_17)", "note(ann, ok)", "t(ann)"]);
    assert_eq!(imported.batches.last().unwrap().values[1].kind(), Kind::Text);
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let quote_all =
        |separator: &str| CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', separator))).collect();
    let forms: Vec<String> = vec![
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', ";").replace("1200.5", "1.200,50 €"),
        CLEAN.replace("1200.5", "\"1,200.50\"").replace("-80", "(80)"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1),
        CLEAN.replace('\n', "\n,,,\n  \n\n"),
        quote_all("\",\""),
        quote_all("\" ; \""),
        CLEAN.replace("id,tier,income", " ID ,Tier,INCOME"),
        CLEAN.replace('ë', "e\u{308}"),
        CLEAN.replace("1990-03-25", "25/03/1990").replace("2001-12-01", "1/12/2001"),
        CLEAN.replace("1990-03-25", "3/25/1990 12:00:00 AM").replace("2001-12-01", "12/1/2001 0:00"),
        CLEAN.replace("1990-03-25", "\"March 25th, 1990\"").replace("2001-12-01", "01-DEC-2001"),
        CLEAN.replace("zoë", "id,tier,income,born\nzoë"),
        format!("Applicants 2024\n{CLEAN}"),
        format!("Applicants, March\n\n{}", CLEAN.replace(',', ";")),
        format!("Exported,2024-05-01,,\nBy,ann,,\n,,,\n{CLEAN}"),
        format!("# one\n# two, three\n{CLEAN}"),
        format!("sep=:\n{}", CLEAN.replace(',', ":")),
        format!("```csv\n{CLEAN}```\n"),
        CLEAN.lines().map(|line| format!(",{line}\n")).collect(),
    ];
    let clean = csv(CLEAN, "key id");
    assert_eq!(
        clean[..4],
        ["born(ann, 1990-03-25)", "born(zoë, 2001-12-01)", "income(ann, 1200.5)", "income(zoë, -80)"]
    );
    for form in &forms {
        assert_eq!(csv(form, "key id"), clean, "{form}");
        assert_eq!(csv(form, ""), clean, "{form}");
    }
    let utf16: Vec<u8> = format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(facts(&read("t.txt", utf16, "").unwrap()), clean);
    let latin = encoding_rs::WINDOWS_1252.encode(CLEAN).0;
    assert!(read("t.csv", &latin, "").unwrap_err().to_string().starts_with("t.csv:3: this line is not UTF-8"));
    assert_eq!(facts(&read("t.csv", &latin, "encoding \"windows-1252\"").unwrap()), clean);
}

#[test]
fn each_column_has_one_type() {
    for (cells, read_as) in [
        ("1 200,5|1'000|−3|7-|1,5e3", "number 1200.5|1000|-3|-7|1500"),
        ("1,234|12,34,567.5|$5|.5|１２", "number 1234|1234567.5|5|0.5|12"),
        ("1.234|1.234.567", "number 1234|1234567"),
        ("12%|0.5 %", "number 0.12|0.005"),
        ("007|12|0", "name 007|12|0"),
        ("80331|20095|01067|10115", "name 80331|20095|01067|10115"),
        ("12E3|1204|4410|5512", "name 12E3|1204|4410|5512"),
        ("1E3|12E+3|1.25E2", "number 1000|12000|125"),
        ("250.10|250.1", "number 250.1|250.1"),
        ("1|2|2|3 or more", "name 1|2|2|3 or more"),
        ("12345678901234567890|1", "name 12345678901234567890|1"),
        ("+4915112345678|+15551234", "name +4915112345678|+15551234"),
        ("=\"007\"|'=1+1", "name 007|=1+1"),
        ("2|3|4|5more", "name 2|3|4|5more"),
        ("1|2|other|other", "name 1|2|other|other"),
        ("a|b|c|17", "name a|b|c|17"),
        ("1.2.3|1.2.10", "name 1.2.3|1.2.10"),
        ("married|Married|single|MARRIED", "name married|married|single|married"),
        ("TRUE|False|true", "name true|false|true"),
        ("gold|Gold|gold.|gold|Aa|AA", "name gold|gold|gold|gold|Aa|AA"),
        ("\"a;\"\"b\"\"\nc\"|\"Big\" Joe|5\" nail", "name a;\"b\"\nc|\"Big\" Joe|5\" nail"),
        ("01.02.2024|2024/2/3|2024-02-04T00:00:00Z", "date 2024-02-01|2024-02-03|2024-02-04"),
        ("2024-02-01 09:30|2024-02-02|2024-02-03 0:00", "date 2024-02-01T09:30:00Z|2024-02-02|2024-02-03T00:00:00Z"),
        ("2/13/2024 12:05 AM|2/13/2024 1:05:09 p.m. EST", "date 2024-02-13T00:05:00Z|2024-02-13T13:05:09-05:00"),
        (
            "2024-02-01T09:30:00.25+0530|2024-02-01 09:30-08",
            "date 2024-02-01T09:30:00.25+05:30|2024-02-01T09:30:00-08:00",
        ),
        ("5|NA|n/a|#N/A|NULL|NaN|-|?|\\N|unknown|#DIV/0!|6", "number 5|6"),
        ("2024-02-01|NA|..|(X)|[c]", "date 2024-02-01"),
        ("male|NA|female|?|N/A|Null|unknown", "name male|female|Null|unknown"),
        ("DE|NA|ZA", "name DE|NA|ZA"),
        ("OK|NO|NA", "name OK|NO"),
        ("+|-|+", "name +|-|+"),
        ("$56.7k|$18K|-$1.2M|$3bn|$900", "number 56700|18000|-1200000|3000000000|900"),
        ("56.7k|18k|900", "number 56700|18000|900"),
        ("4K|8K", "name 4K|8K"),
        ("3m|3B", "name 3m|3B"),
        ("0.30000000000000004|2.9999999999999996|1e-40|0.1234567890123456", "number 0.3|3|0|0.1234567890123456"),
        ("5.551115123125783e-17", "number 0.0000000000000000555111512313"),
        ("mWh|MWh|MWh|kg", "name mWh|MWh|MWh|kg"),
        ("1|2|16a|16b|11a|3", "name 1|2|16a|16b|11a|3"),
        ("1.5|[18]|7|[5]|[20]|3", "name 1.5|[18]|7|[5]|[20]|3"),
        ("9|6|KG|PK|1|2|3|4|5|7|8|10|11|12", "name 9|6|KG|PK|1|2|3|4|5|7|8|10|11|12"),
        ("25/03/90|1/2/24|1/2/48", "date 1990-03-25|2024-02-01|1948-02-01"),
        ("2024-02-01 09:30 IST", "name 2024-02-01 09:30 IST"),
    ] {
        assert_eq!(column(cells, ""), read_as);
    }
}

#[test]
fn an_ambiguous_cell_is_refused_with_the_option_that_settles_it() {
    for (cells, row, option, read_as) in [
        ("100|ask|300", 3, "missing \"ask\"", "number 100|300"),
        ("100|12o|300", 3, "skip 3", "number 100|300"),
        ("1|2|x|3", 4, "column v as name", "name 1|2|x|3"),
        ("950|02792|16118|40", 3, "column v as number", "number 950|2792|16118|40"),
        ("10|10|20|overdue", 5, "skip 5", "number 10|10|20"),
        ("12E3|120|44100|5", 2, "column v as name", "name 12E3|120|44100|5"),
        ("1|2|6M", 4, "column v as name", "name 1|2|6M"),
        ("5|1.234", 3, "decimal comma", "number 5|1234"),
        ("5|1,234", 3, "decimal point", "number 5|1234"),
        ("1.5|2.5|2,5", 4, "skip 4", "number 1.5|2.5"),
        ("1.5|080", 3, "column v as number", "number 1.5|80"),
        ("12|12%", 3, "column v as number", "number 12|0.12"),
        ("$1|2|£3", 4, "column v as name", "name $1|2|£3"),
        ("1|1e40", 3, "column v as name", "name 1|1e40"),
        ("01/02/2024", 2, "dates month_first", "date 2024-01-02"),
        ("25/03/49|1/2/24", 2, "years from 1950", "date 2049-03-25|2024-02-01"),
        ("13/01/2024|14/01/2024|01/15/2024", 4, "skip 4", "date 2024-01-13|2024-01-14"),
        ("2024-02-28|2024-02-30", 3, "skip 3", "date 2024-02-28"),
        ("2024-02-28|soon", 3, "missing \"soon\"", "date 2024-02-28"),
    ] {
        let error = read("t.csv", with_cells(cells), "").unwrap_err();
        assert_eq!(error.place().unwrap().line, row, "{error}");
        assert!(error.message().contains(&format!("`{option}`")), "{error}");
        assert_eq!(column(cells, option), read_as);
    }
}

#[test]
fn a_doubtful_row_is_refused_with_the_option_that_settles_it() {
    for (text, cause, option, rows) in [
        ("id,n\na,1\nTotal,5\nb,2\n", "totals row", "column id as name", 3),
        ("id,n\na,1\nb,2\nAverage:,1.5\n", "totals row", "skip 4", 2),
        ("id;n\na;10,5\nb;20\nGesamtergebnis;30,5\n", "totals row", "skip 4", 2),
        ("id,n\n101,15\n102,20\nYhteensä,35\n", "totals row", "skip 4", 2),
        ("id,n\nann,120\nbo,345\ncy,211\nRazem,676\n", "totals row", "skip 5", 3),
        ("id,who,n,unit\n1,a,100,EUR\n2,b,250,EUR\n3,c,75,EUR\nAverage,,141.67,EUR\n", "totals row", "skip 5", 3),
        ("who,pay,age\na,1200,30\nb,2500,40\nc,3100,50\n,6800,40\n", "totals row", "skip 5", 3),
        ("who,pay,age\na,1200,30\nb,2500,41\nc,3100,50\nEveryone,6800,40.3\n", "totals row", "skip 5", 3),
        ("id,n\nann,120\nbo,345\ncy,211\nRazem,676\nŚrednia,225.33\n", "totals row", "skip 5, 6", 3),
        ("area,mean\nN,40\nS,20\nAll,28\n", "totals row", "skip 4", 2),
        ("id,from date,cover from date,cover to date\na,,,45352\n", "the date", "column cover_to_date as date", 1),
        ("id,paid on\na,45352\n", "the date", "column paid_on as date", 1),
        ("who,n\na,1\nb,2\n,3\n", "totals row", "skip 4", 2),
        ("id,n\n,2\na,1\n", "no key", "skip 2", 1),
        ("id,n\nzoë,1\nzoë,2\n", "\"zoë\" in column \"id\" stands in rows 2 and 3", "skip 3", 1),
        ("id,n,m\na,1,200,\nb,2,3\n", "has 4 cells", "skip 2", 1),
        ("id,n,m\na,1,2\nb,2", "has 2 cells", "skip 3", 1),
        ("town,10,25,50\nYork,1,9,4\n", "where the columns' names should be", "header 1", 1),
        ("id,town,n\na,York,1\nb,\",2\nc,\",3\n", "look like rows", "quotes in_line", 3),
        ("id,what\na,\"big\nb,5\"\n", "look like rows", "quotes across_lines", 1),
        ("id,n,what\na,1,\"big\nb,2,small\n", "does not close", "quotes in_line", 2),
        ("id,start date\na,45352\n", "the date 2024-03-01", "column start_date as date", 1),
    ] {
        let error = read("t.csv", text, "").unwrap_err();
        assert!(error.message().contains(cause) && error.message().contains(&format!("`{option}`")), "{error}");
        assert_eq!(read("t.csv", text, option).unwrap().batches[0].len(), rows, "{text}");
    }
}

#[test]
fn totals_and_remarks_are_left_out_with_a_note() {
    for (text, code, rows) in [
        ("id,n\na,1\nb,2\nTotal,3\n", "table_totals_left_out", 2),
        ("id,n\na,1\nb,2\nAll,3\n", "table_totals_left_out", 2),
        ("id,n,unit\na,10,EUR\nb,20,EUR\nTotal,30,EUR\nSource: us\n", "table_totals_left_out", 2),
        ("area,item,n\nN,a,1\nN,b,2\nN,Total,3\nS,a,4\nS,b,5\nS,Total,9\n", "table_totals_left_out", 4),
        ("who,n\na,1\nb,2\nSubtotal,3\nc,4\nd,5\nSubtotal,9\n", "table_totals_left_out", 4),
        ("id,n\na,1\nb,2\nFigures are not yet final,\n", "table_notes_left_out", 2),
        ("id,n\n1,1\n2,2\nPrinted by SAP,\n", "table_notes_left_out", 2),
        ("id,n,m\na,1,1\nb,2,5\n\nNotes:\n1. Rounded\nSource: the census, 2021\n", "table_notes_left_out", 2),
        ("id,n\na,1\n# checked up to here\nb,2\n", "table_notes_left_out", 2),
    ] {
        let imported = read("t.csv", text, "").unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(imported.batches[0].len(), rows, "{text}");
        assert!(imported.notes.iter().any(|note| note.code() == code), "{text}");
    }
}

#[test]
fn the_header_is_found_wherever_it_is() {
    for (text, columns, rows) in [
        ("id,score,age,score\na,3,30,4\n", "id|score|age|score_2", 1),
        ("39,clerk\n50,farmer\n", "column_1|column_2", 2),
        ("x,s,n,t\nb,s,y,t\nx,y,n,f\nx,s,w,t\n", "column_1|column_2|column_3|column_4", 4),
        (&String::from_iter(('a'..='t').map(|it| format!("ham,see {it}\n"))), "column_1|column_2", 20),
        ("country,2023,2024\nPeru,1,2\n", "country|2023|2024", 1),
        (",0,1\n0,0.5,7\n1,0.25,3\n", "column_1|0|1", 2),
        ("\"mpg\",\"cyl\"\n\"Fiat\",32,4\n\"Valiant\",18,6\n", "column_1|mpg|cyl", 2),
        ("# source: council, housing\nid,tenure\na,own\n", "id|tenure", 1),
        ("# made by hand\n# x,y\n1.5,2\n3,4\n", "# x|y", 2),
        ("Data Source,WDI,\n\nUpdated,2024-01-05,\n\nname,code,1960\nPeru,PE,5\n", "name|code|1960", 1),
        ("name,height,weight\n,cm,kg\nann,170,60\n", "name|height|weight", 1),
        ("Who,,What,\nname,town,n,m\na,b,1,2\n", "name|town|n|m", 1),
        (",Men,,Women,\nage,n,%,n,%\nold,1,2,3,5\n", "age|Men n|Men %|Women n|Women %", 1),
        (",a,a,b\n,x,y,x\nwho,,,\nann,1,5,2\n", "who|a x|a y|b x", 1),
        ("day  low high\n  1 -2.5  4\n  2  0    7 \n", "day|low|high", 2),
        (&format!("no,a,b,c\n,Response,Response,Response\n{}", "7,y,n,y\n".repeat(4)), "no|a|b|c", 4),
        (
            ",pay,hours\nUnit,$,h\nKind,raw,raw\nSince,1990,1995\n2024-01-01,5,6\n2024-02-01,7,9\n2024-03-01,7,9\n2024-04-01,1,2\n2024-05-01,1,2\n",
            "column_1|pay|hours",
            5,
        ),
        ("full name\nAnn Lee\nBo Ek\n", "full name", 2),
        ("id\twhat\tn\na\t\"big\t1\nb\t5\"\t2\n", "id|what|n", 2),
        ("id,home\na,\"1 Main St\nLeeds, UK\"\n", "id|home", 1),
        ("id,n,spare\na,1,\nb,2\n", "id|n|spare", 2),
    ] {
        let imported = read("t.csv", text, "").unwrap_or_else(|error| panic!("{error}\n{text}"));
        let names = Vec::from_iter(imported.report.column("column").map(Cell::to_string)).join("|");
        assert_eq!((&names[..], imported.batches[0].len()), (columns, rows), "{text}");
    }
    assert_eq!(csv("ann,clerk\n", "header none key column_1"), ["column_2(ann, clerk)", "t(ann)"]);
    assert_eq!(csv(",n\nann,1\n", ""), ["n(ann, 1)", "t(ann)"]);
    assert_eq!(csv("id,town\na,York\nb,\"\n", "quotes in_line")[2..], ["town(a, York)", "town(b, York)"]);
}

#[test]
fn a_header_can_say_what_a_cell_means() {
    assert_eq!(csv("id,born\na,3/14/45\n", "")[0], "born(a, 1945-03-14)");
    assert_eq!(csv("id,start date\na,20240301\n", "")[0], "start_date(a, 2024-03-01)");
    assert_eq!(csv("id,region\na,EMEA\nb,NA\n", "")[1], "region(b, NA)");
}

#[test]
fn json_has_its_rows_in_many_shapes() {
    for text in [
        r#"{"id": {"0": "a", "1": "b"}, "v": {"0": 1, "1": 2}}"#,
        r#"{"v": {"a": 1, "b": 2}}"#,
        r#"{"0": {"id": "a", "v": 1}, "1": {"id": "b", "v": 2}}"#,
        r#"{"a": {"v": 1}, "b": {"v": 2}}"#,
        r#"{"id": ["a", "b"], "v": [1, 2]}"#,
        r#"{"columns": ["v"], "index": ["a", "b"], "data": [[1], [2]]}"#,
        r#"{"schema": {"fields": [{}, {}, {}]}, "data": [{"id": "a", "v": 1}, {"id": "b", "v": 2}]}"#,
        r#"{"ok": true, "result": {"count": 2, "records": [{"id": "a", "v": 1}, {"id": "b", "v": 2}]}}"#,
        r#"[["id", "v"], ["a", 1], ["b", 2]]"#,
    ] {
        assert_eq!(facts(&read("t.json", text, "").unwrap()), ["t(a)", "t(b)", "v(a, 1)", "v(b, 2)"], "{text}");
    }
    assert_eq!(facts(&read("t.json", r#"{"id": "a", "v": [1, 2]}"#, "").unwrap()), ["t(a)", "v(a, [1,2])"]);
}

#[test]
fn a_sheet_has_durations_and_instants() {
    let bytes = workbook(|sheet| {
        let [span, moment] = ["[h]:mm", "d.m.yyyy h:mm"].map(|code| Format::new().set_num_format(code));
        sheet.write_row(0, 0, ["id", "took", "at"]).unwrap().write_column(1, 0, ["a", "b"]).unwrap();
        sheet.write_column_with_format(1, 1, [0.375, 1.5625], &span).unwrap();
        sheet.write_column_with_format(1, 2, [45352.0, 45352.75], &moment).unwrap();
    });
    assert_eq!(
        facts(&read("t.xlsx", bytes, "").unwrap()).join(" "),
        "at(a, 2024-03-01T00:00:00Z) at(b, 2024-03-01T18:00:00Z) t(a) t(b) took(a, 9) took(b, 37.5)"
    );
}

#[test]
fn older_and_open_workbooks_are_read_alike() {
    let samples: [(&str, &[u8]); 2] = [
        ("t.xls", include_bytes!("../../../tests/sheets/t.xls")),
        ("t.ods", include_bytes!("../../../tests/sheets/t.ods")),
    ];
    for (path, bytes) in samples {
        assert_eq!(facts(&read(path, bytes, "").unwrap()), csv(CLEAN, ""), "{path}");
    }
}

#[test]
fn a_rare_word_among_numbers_is_a_stray_and_a_postcode_is_none() {
    let cells =
        Vec::from_iter((0..300).map(|row| if row % 100 == 0 { "ask".to_owned() } else { (row % 5).to_string() }));
    let error = read("t.csv", with_cells(&cells.join("|")), "").unwrap_err();
    assert!(error.message().contains("\"ask\" in row 2, \"ask\" in row 102, \"ask\" in row 202"), "{error}");
    assert!(csv("id,Zip\na,1010\nb,01067\nc,80331\nd,20095\n", "").contains(&"zip(b, 01067)".to_owned()));
}

#[test]
fn an_ordinary_row_may_equal_a_sum() {
    for text in [
        "id,n\nann,1\nbo,2\nchristopher,3\n",
        "id,net,gross\nann,1200,2400\nbo,345,690\ncy,1545,3090\n",
        "id,n\na,1\nb,1\nc,2\nd,4\ne,8\nf,16\n",
        "id,tier,n\na,x,10\nb,y,20\nc,,30\n",
        "id,n\nc1,120\nc2,345\nc3,211\nc4,676\n",
        "claim,loss,n\nc1,partial,1200\nc2,theft,3400\nc3,glass,400\nc4,total,5000\nc5,partial,220\n",
        "who,paid\nann,475\nbo,475\ncy,475\ndee,1425\ned,475\n",
        "what,n\nBill A,125.50\nBill B,310.25\nBill C,89.99\nPayment,525.74\nBill D,12.00\n",
        "test,n\nHemoglobin,13.5\nWBC,6.2\nPlatelets,250\nMean corpuscular volume,88\n",
        "title,year,n\nAlien,1979,8.5\nHeat,1995,8.3\nTotal Recall,1990,7.5\n",
        "id,age\nRavi,44\nSuma,31\nAnita,29\n",
        "probe,ergebnis,n\nA,positiv,10\nB,negativ,20\nC,kein Ergebnis,30\n",
        "country,n\nFrance,68\nSpain,48\nDemocratic Republic of the Congo,\n",
        "knee,age,days\npartial,61,3\npartial,55,2\ntotal,70,5\ntotal,66,6\n",
        "id,add on\na,12000\nb,29500\n",
        "id,sales to date\na,34000\nb,29500\n",
        "id,damage,n\na,total loss,1\nb,dent,2\nc,total loss,3\n",
    ] {
        assert_eq!(read("t.csv", text, "").unwrap().batches[0].len(), text.lines().count() - 1);
    }
}

#[test]
fn a_formula_over_its_own_column_makes_a_totals_row() {
    let with_formula = |formula: &str| {
        let bytes = workbook(|sheet| {
            sheet.write_column(0, 0, ["id", "a", "b", "c"]).unwrap().write(0, 1, "n").unwrap();
            sheet.write_column(1, 1, [1, 2]).unwrap();
            sheet.write_formula(3, 1, Formula::new(formula).set_result("7")).unwrap();
        });
        read("t.xlsx", bytes, "").unwrap().batches[0].len()
    };
    for formula in ["=SUBTOTAL(109,[n])", "=SUM($B$2:B3)", "=AVERAGE(B2:B3)"] {
        assert_eq!(with_formula(formula), 2, "{formula}");
    }
    for formula in ["=SUM(C4:E4)", "=SUM(C2:C4)", "=B3+1"] {
        assert_eq!(with_formula(formula), 3, "{formula}");
    }
}

#[test]
fn a_number_format_can_spell_an_identifier() {
    for (format, number, read_as) in [
        ("\"C-\"0000", 7.0, "name C-0007"),
        ("000\\-00\\-0000", 12345678.0, "name 012-34-5678"),
        ("00000-0000", 21341234.0, "name 02134-1234"),
        ("[$-409]00000", 14.0, "name 00014"),
        ("[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", 5551234567.0, "name (555) 123-4567"),
        ("\"C\"00", 7.0, "name C07"),
        ("000\\ 00", 1234.0, "name 012 34"),
        ("00", 8.0, "number 8"),
        ("0\\ 000", 800.0, "number 800"),
        ("0 000", 1500000.0, "number 1500000"),
        ("#,##0.00", 1200.0, "number 1200"),
        ("#\\ ##0", 1200.0, "number 1200"),
        ("00\" kg\"", 7.0, "number 7"),
        ("\"EUR \"0", 7.0, "number 7"),
    ] {
        let bytes = workbook(|sheet| {
            sheet
                .write(0, 0, "v")
                .unwrap()
                .write_with_format(1, 0, number, &Format::new().set_num_format(format))
                .unwrap();
        });
        let value = read("t.xlsx", bytes, "").unwrap().batches[1].values[1];
        assert_eq!(format!("{} {value}", value.kind()), read_as);
    }
}

#[test]
fn json_strings_never_merge_into_one_number() {
    let codes = "{\"v\": \"1.10\"}\n{\"v\": \"1.1\"}";
    assert!(read("t.jsonl", codes, "").unwrap_err().message().contains("`column v as name`"));
    assert_eq!(facts(&read("t.jsonl", codes, "column v as name").unwrap())[2..], ["v(t_1, 1.10)", "v(t_2, 1.1)"]);
    assert_eq!(
        facts(&read("t.jsonl", "{\"v\": 1.10}\n{\"v\": 1.1}", "").unwrap())[2..],
        ["v(t_1, 1.1)", "v(t_2, 1.1)"]
    );
}

#[test]
fn what_python_writes_for_no_number_is_a_blank() {
    let text = r#"[{"id": "a", "n": NaN, "t": "\" NaN"}, {"id": "b", "n": 1}, {"id": "c", "n": -Infinity}]"#;
    assert_eq!(facts(&read("t.json", text, "as r").unwrap()), ["n(b, 1)", "r(a)", "r(b)", "r(c)", "t(a, \" NaN)"]);
}

#[test]
fn no_advice_leaves_out_most_rows() {
    assert_eq!(csv("id,n\n,1\n", ""), ["n(t_1, 1)", "t(t_1)"]);
    for text in ["id,n\n,1\n,5\na,9\n", "id,n\na,1\na,5\na,9\n"] {
        let error = read("t.csv", text, "key id").unwrap_err();
        assert!(!error.message().contains("skip"), "{error}");
    }
}

#[test]
fn broken_files_are_refused_with_the_cause() {
    for (path, text, options, message) in [
        ("t.csv", "id,n\n\"a\nb\",1\nc,\"2\nd,3\n", "", "t.csv:4: the quote that opens in row 4"),
        ("t.csv", "id,n\na,\"1\nb,\"2\"\n", "", "t.csv:2: the quote that opens in row 2"),
        (
            "t.csv",
            "id,n\na,1\n",
            "key name",
            "t.csv:1: there is no column \"name\"; the columns in row 1 are \"id\" and \"n\"",
        ),
        ("t.csv", " \n,,\n", "", "t.csv: the file is empty"),
        ("t.xlsx", "id,n\n", "", "t.xlsx: this is no workbook"),
        ("t.jsonl", "{\"n\": 1}\n{\"n\": one}\n", "", "t.jsonl:2: \"{\\\"n\\\": one}\" is no JSON object"),
        ("t.jsonl", "{\"n\": 1, \"N\": 2}", "", "t.jsonl:1: row 1 has the field \"N\" twice"),
        ("t.json", "[{\"n\": 1},", "", "t.json: this file opens an array with `[`"),
        ("t.json", "[", "", "t.json: this file opens an array with `[`"),
        ("t.pdf", "", "", "t.pdf: the file's extension names no format"),
    ] {
        let error = read(path, text, options).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn json_objects_are_rows() {
    let rows =
        [r#"{"id": 7, "n": 1234567890123456789.5, "home": {"zip": "007"}}"#, r#"{"ok": true, "n": null, "id": "bo"}"#];
    for text in [rows.join("\n"), format!("[{}]", rows.join(",")), format!("[\n{}\n]\n", rows.join(",\n"))] {
        let wanted = ["home_zip(t_7, 007)", "n(t_7, 1234567890123456789.5)", "ok(bo, true)", "t(bo)", "t(t_7)"];
        assert_eq!(facts(&read("t.json", text, "").unwrap()), wanted);
    }
}

#[test]
fn a_sheet_is_read_as_it_is_shown() {
    let bytes = workbook(|sheet| {
        sheet.merge_range(0, 1, 0, 4, "Applicants", &Format::new()).unwrap();
        sheet.write_row(2, 1, ["id", "n", "born", "zip", "team"]).unwrap();
        sheet.write_column(3, 1, [17, 18]).unwrap().write_column(3, 2, [0.1 + 0.2, 1.234]).unwrap();
        let born = ExcelDateTime::from_ymd(1990, 3, 4).unwrap();
        sheet.write_with_format(3, 3, &born, &Format::new().set_num_format("mm/dd/yy")).unwrap();
        sheet.write_with_format(3, 4, 1234, &Format::new().set_num_format("00000")).unwrap();
        sheet.merge_range(3, 5, 4, 5, "red", &Format::new()).unwrap();
    });
    assert_eq!(
        facts(&read("t.xlsx", bytes, "").unwrap()).join(" "),
        "born(t_17, 1990-03-04) n(t_17, 0.3) n(t_18, 1.234) t(t_17) t(t_18) team(t_17, red) team(t_18, red) zip(t_17, 01234)"
    );
}

#[test]
fn a_workbook_that_leaves_a_doubt_is_refused() {
    let mut book = Workbook::new();
    for (name, id) in [("Jan", "ann"), ("Feb", "bo")] {
        book.add_worksheet().set_name(name).unwrap().write_column(0, 0, ["id", id]).unwrap();
    }
    let bytes = book.save_to_buffer().unwrap();
    assert!(read("t.xlsx", &bytes, "").unwrap_err().message().contains("`sheet \"Jan\"`"));
    assert_eq!(facts(&read("t.xlsx", &bytes, "sheet feb").unwrap()), ["t(bo)"]);
    book.worksheet_from_name("Jan").unwrap().write(0, 0, "Notes").unwrap();
    assert_eq!(facts(&read("t.xlsx", book.save_to_buffer().unwrap(), "key id").unwrap()), ["t(bo)"]);

    let written = workbook(|sheet| {
        sheet.write(0, 0, "n").unwrap().write_formula(1, 0, "=1-1").unwrap();
    });
    let edited =
        |part, from: &str, to| repacked(&written, part, |xml| String::from_utf8_lossy(xml).replace(from, to).into());
    let saved = edited("workbook.xml", "fullCalcOnLoad=\"1\"", "");
    assert_eq!(facts(&read("t.xlsx", saved, "").unwrap()), ["n(t_1, 0)", "t(t_1)"]);
    for bytes in [edited("sheet1.xml", "</f><v>0</v>", "</f><v></v>"), written.clone()] {
        assert!(read("t.xlsx", bytes, "").unwrap_err().message().contains("never calculated"));
    }
}

#[test]
fn input_past_the_limits_is_refused() {
    let long = "a".repeat(1 << 20);
    let shared = workbook(|sheet| {
        sheet.write_column(0, 0, vec![&long[..32_000]; 700]).unwrap();
    });
    let mut bomb = workbook(|_| {});
    // The size that the archive's directory gives for its last part.
    let entry = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    for (path, bytes) in [
        ("t.csv", format!("n\n{long}a").into_bytes()),
        ("t.csv", "n,".repeat(5000).into_bytes()),
        ("t.jsonl", format!("{{\"n\": \"{long}\"}}").into_bytes()),
        ("t.xlsx", shared),
        ("t.xlsx", bomb),
    ] {
        assert_eq!(read(path, bytes, "separator \",\"").unwrap_err().kind(), ErrorKind::Limit, "{path}");
    }
    let nested = format!("{}1{}", "{\"a\":".repeat(200), "}".repeat(200));
    assert!(read("t.jsonl", nested, "").unwrap_err().message().contains("recursion limit"));
}

#[test]
fn written_tables_are_read_back() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let mut table = Table::new(&["id", "word", "amount", "day"]);
        let mut wanted = Vec::new();
        for row in 0..rng.usize(1..8) {
            let word: String = (0..rng.usize(1..6))
                .map(|_| rng.choice(",;\"'\n\t|=@ é".chars().collect::<Vec<_>>()).unwrap())
                .collect();
            let cells = [
                Cell::Text(format!("{}x", word.trim_start())),
                Cell::Number(rust_decimal::Decimal::new(rng.i64(-999_999_999..999_999_999), rng.u32(..6)).normalize()),
                Cell::Date(jiff::civil::date(rng.i16(1800..2100), rng.i8(1..=12), rng.i8(1..=28))),
            ];
            let cells = cells.map(|cell| if rng.u8(..5) == 0 { Cell::Null } else { cell });
            let stated = table.columns[1..].iter().zip(&cells).filter(|(_, cell)| **cell != Cell::Null);
            wanted.extend(stated.map(|(name, cell)| format!("{name}(r{row}, {cell})")).chain([format!("t(r{row})")]));
            table.push([&[Cell::Text(format!("r{row}"))], &cells[..]].concat());
        }
        wanted.sort();
        for path in ["t.csv", "t.tsv", "t.xlsx", "t.json", "t.jsonl"] {
            let mut bytes = Vec::new();
            write_table(&table, TableFormat::of_path(path).unwrap(), &mut bytes).unwrap();
            assert_eq!(
                facts(&read(path, bytes, "decimal point quotes across_lines column word as name").unwrap()),
                wanted,
                "{path}"
            );
        }
    }
}

#[test]
fn damaged_files_are_refused_or_give_each_row_one_value_a_column() {
    let sheet = workbook(|sheet| {
        sheet.write_row(0, 0, ["id", "n", "born"]).unwrap().write_column(1, 0, ["ann", "bo"]).unwrap();
        sheet.merge_range(1, 1, 2, 1, "", &Format::new()).unwrap().write(1, 1, 1.5).unwrap();
        sheet.write_with_format(1, 2, 45352, &Format::new().set_num_format("d.m.yyyy")).unwrap();
    });
    let text = "Title\nid;n;born;note\nann;1.200,5 €;25 Mar 1990 0:00;\"a;\"\"b\"\nzoë;(8e1);1.12.2001;ß\n";
    let json = "{\"id\": \"ann\", \"n\": -1.5e3, \"a\": {\"b\": \"1/31/2024\"}}\n{\"id\": 2, \"n\": \"5\"}\n";
    let mut rng = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for round in 0..1500 {
        let (path, bytes) = match round % 20 {
            0 => ("t.xlsx", mutated(&sheet, &mut rng)),
            1 => ("t.xlsx", repacked(&sheet, "sheet1.xml", |xml| mutated(xml, &mut rng))),
            2..=8 => ("t.jsonl", mutated(json.as_bytes(), &mut rng)),
            _ => ("t.csv", mutated(text.as_bytes(), &mut rng)),
        };
        let Ok(imported) = read(path, bytes, "") else { continue };
        accepted += 1;
        for batch in &imported.batches {
            let subjects: Vec<Value> = batch.rows().map(|(row, _)| row[0]).collect();
            assert!(subjects.iter().eq(imported.batches[0].values.iter().filter(|object| subjects.contains(object))));
        }
    }
    assert!(accepted > 50, "{accepted}");
}
