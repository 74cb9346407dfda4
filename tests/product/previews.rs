//! What `identifiers` and `clashes` tell of a file before it is read.

use crate::support::{Base, Folder};

#[test]
fn only_a_column_that_plainly_names_the_rows_is_offered_as_a_key() {
    let folder = Folder::new();
    for (table, keys) in [
        ("Breed,Tag no.\nHusky,D 1\nPug,D 2\n", &["Tag no."][..]),
        ("Dog,Weight\nD-001,3\nD-002,4\n", &["Dog"]),
        ("Case number,Staff\n17,3\n18,4\n", &["Case number"]),
        ("Code,id\nx1,a\nx2,b\n", &["id"]),
        ("Number of staff,Breed\n3,Husky\n4,Pug\n", &[]),
        ("Tag no.,Breed\nD-1,Husky\nD-1,Pug\n", &[]),
        ("Tag no.,Breed\nD-1,Husky\n,Pug\n", &[]),
    ] {
        let mut base = Base::with("");
        assert_eq!(
            base.column(&format!("identifiers import {}.", folder.write("t.csv", table)), "column"),
            keys,
            "{table}"
        );
        assert!(base.run("files.").table.rows.is_empty());
    }
}

#[test]
fn clashes_are_the_typed_facts_to_retract_before_a_file_can_be_read() {
    let folder = Folder::new();
    let import = format!("import {} as dog.", folder.write("t.csv", "id,age\na,\nb,\nc,\nd,\ne,\nf,1\n"));
    let mut base = Base::with(&format!("{import} age(a, 12). age(b, 5). no age(c). age(d, 7). scenario s. age(e, 3)."));
    folder.write("t.csv", "id,age\na,11\nb,5\nc,2\nd,\ne,4\nf,2\n");
    let clashes = format!("clashes {import}");
    let rows = base.run(&clashes).table.rows;
    let mut rows = Vec::from_iter(rows.iter().map(|row| format!("{}; {}; {}", row[0], row[1], row[2])));
    rows.sort();
    assert_eq!(rows, ["age(a, 12); age(a, 11); shared", "age(e, 3); age(e, 4); s", "no age(c); age(c, 2); shared"]);
    base.run(&format!("retract age(e, 3). scenario shared. retract age(a, 12). retract no age(c). {import}"));
    assert!(base.run(&clashes).table.rows.is_empty());
    assert!(base.refusal("clashes undo.").contains("goes before an `import` or a `load`"));
}
