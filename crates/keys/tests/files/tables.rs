//! CSV and TSV tables, and telling them from lines.

use proptest::prelude::*;

use super::*;

fn keys_of(name: &str, content: &str, column: Option<&str>) -> Result<Vec<String>, KeyError> {
    read(name, content, &options(column, KeyType::Text)).map(|file| texts(file.keys()))
}

fn emails(content: &str) -> Result<Vec<String>, KeyError> {
    keys_of("export", content, Some("Email"))
}

#[test]
fn a_column_is_found_however_the_table_was_saved() {
    for content in [
        "id,email\n1,a\n2,b\n",
        "\u{feff}\"E mail \";id\r\na;1,5\r\n;;;\r\nb;2,5\r\n",
        "id\tnote\tEMAIL\n1\t\ta\n2\t\"Al\" said, so\tb\n",
        "sep=|\nid|email\n1|a\n2|b\n",
        "Blocklist, March\n\nid;email\n1;a\n2;b\n",
        "Email\nid,email\n1,a\n2,b\n",
        "Email,,\nExported by,Ann,\n,,\nid,email,note\n1,a,\n2,b,\n3,,\n",
        "note, email\n\"x,\n\"\"y\"\"\", \"a\" \nz, b\n",
        "id,email\n1,a,\n2,b,\n",
        "id,email,\n1,a\n2,b\n",
        "id,email\n1,a\n\u{feff}id,email\n2,b\n",
        "id|email\n1|a\n2|b\n",
        "id\x01email\n1\x01a\n2\x01b\n",
        "| id | email |\n|---:|---|\n| 1 | a |\n| 2 | b |\n",
        " id | email\n----+------\n  1 | a\n  2 | b\n(2 rows)\n",
        " email\n------\n a\n b\n(2 rows)\n",
        "email,sent\na,1\nb,2\nTotal,3\n,\n",
        "id;email;sent\n1;a;1\n2;b;2\nSumme:;2;3,00 €\n",
        "A title\nemail\n\"a\"\nb\n",
    ] {
        assert_eq!(emails(content).expect(content), ["a", "b"], "{content}");
    }
    assert_eq!(emails("email\na,b\nc\n").unwrap(), ["a,b", "c"]);
}

#[test]
fn a_doubtful_table_is_refused() {
    for (content, phrase) in [
        ("id,e-mail\n1,a\n", "are `id`, `e-mail`; did you mean `e-mail`?"),
        ("Title\nid;name\n1;a\n2;b\n", "are `id`, `name`"),
        ("id,kind\n1,a\n2,b\n3,email\n4,c\n", "has no column"),
        ("id,kind,note\n1,email,x\n2,a,y\n", "has no column"),
        ("email,id,EMail\na,1,b\n", "columns 1 and 3 are both"),
        ("name,email\nAnn,a\nLee, Bo,b\n", "line 3: this row has 3"),
        ("name,email\nLee, Bo,b\nAnn,a\n", "line 2: this row has 3"),
        ("name,email,note\nAnn,a,\nLee, Bo,b,\n", "line 3: this row has 4"),
        ("name,email,note\nAnn,a,x\nb,y\n", "line 3: this row has 2"),
        ("email,name\na,\"Ann\nb,Bo\n", "line 2: a quote"),
        ("email,name\na,\"Ann\nb,\"Bo\"\n", "line 2: a quote"),
        ("id,email\n", "holds no keys"),
    ] {
        assert_refused(emails(content), phrase);
    }
}

#[test]
fn a_table_needs_a_column() {
    for (name, content) in [
        ("export", "id,email\n1,a\n"),
        ("export", "Title\n\nid\temail\n1\ta\n2\tb\n"),
        ("export", "sep=;\nid;email\n"),
        ("export", "id|email\n1|a\n2|b\n"),
        ("export", "id,email\n1,a\n2,b,c\n3,d\n"),
        ("EXPORT.CSV", "id,email\n1\n2\n"),
    ] {
        let phrase = "is a table with the columns `id`, `email`";
        assert_refused(keys_of(name, content, None), phrase);
    }
    let whole_lines = keys_of("export.csv", "1,a\n\"2\",b\n", Some("*")).unwrap();
    assert_eq!(whole_lines, ["1,a", "\"2\",b"]);
}

#[test]
fn urls_with_commas_are_lines() {
    let urls = ["http://x/a,b", "http://x/c", "http://x/d,e", "http://x/f;g"];
    for name in ["urls", "urls.csv"] {
        assert_eq!(keys_of(name, &urls.join("\n"), None).unwrap(), urls);
    }
}

#[test]
fn a_one_column_csv_loses_its_quotes() {
    let keys = keys_of("list.csv", "\"a,b\"\nc\n", None).unwrap();
    assert_eq!(keys, ["a,b", "c"]);
}

#[test]
fn only_a_last_row_of_numbers_is_totals() {
    assert_eq!(emails("email,sent\ntotal,5\nsum,2\na,1\n").unwrap(), ["total", "sum", "a"]);
    assert_eq!(emails("email,land\na,Spain\nTotal,France\n").unwrap(), ["a", "Total"]);
}

#[test]
fn a_header_is_no_key_even_if_nobody_names_it() {
    let ids = "1\n2\n3\n4\n5\n6\n7\n8\n";
    for (name, header, keys) in [
        ("a.csv", "id", "1\n2\n"),
        ("a.txt", "\nuser_id", "1\n2\n"),
        ("a.txt", "Kundennummer", ids),
        ("a.csv", "\u{feff}\"Name\"", "Ann\nBo\n"),
        ("a.txt", "URLs", "http://x/a,b\nhttp://x/c\n"),
        ("a.txt", " nick\n-----", "Ann\nBo\n"),
    ] {
        let file = read(name, format!("{header}\n{keys}"), &ReadOptions::default()).unwrap();
        assert_eq!(texts(file.keys()), keys.lines().collect::<Vec<_>>());
        assert!(file.skipped_header());
        assert_eq!(file.is_integer_text(), keys.starts_with('1'));
    }
    for (name, keys) in
        [("a.txt", "name\nnap\n"), ("a.csv", "Ann\nBo\n"), ("a.csv", "id\nurl\n"), ("a.csv", ids)]
    {
        let file = read(name, keys, &ReadOptions::default()).unwrap();
        assert_eq!((file.len(), file.skipped_header()), (keys.lines().count() as u64, false));
    }
    assert_eq!(keys_of("a.csv", "id\n1\n", Some("*")).unwrap(), ["id", "1"]);
    assert_refused(keys_of("a.csv", "id,\n1,\n2,\n", None), "is a table");
}

#[test]
fn a_list_that_quotes_every_key_loses_the_quotes() {
    assert_eq!(keys_of("list", "\"a\"\n\"b,c\"\n", None).unwrap(), ["a", "b,c"]);
    assert_eq!(keys_of("list", "\"a\"\nb\n", None).unwrap(), ["\"a\"", "b"]);
}

#[test]
fn an_optional_column_admits_a_list_and_never_a_faulty_table() {
    let options = ReadOptions { column_is_optional: true, ..options(Some("email"), KeyType::Text) };
    for name in ["probes", "probes.csv"] {
        let probes = |content: &str| read(name, content, &options).map(|file| texts(file.keys()));
        for content in ["a\nb\n", "email\na\nb\n", "id,email\n1,a\n2,b\n"] {
            assert_eq!(probes(content).unwrap(), ["a", "b"]);
        }
        assert_eq!(probes("http://x/a,b\nhttp://x/c,d,e\n").unwrap().len(), 2);
        for (content, phrase) in [
            ("id,email\n1,a\n2,b,c\n3\n4\n", "line 3: this row has 3"),
            ("id|email\n1|a|x\n", "line 2: this row has 3"),
            ("id,mail\n1,a\n2,b,c\n", "has no column `email`"),
            ("1,a@x\n2,b@x,c\n3,d@x\n", "has no column `email`"),
        ] {
            assert_refused(probes(content), phrase);
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_column_reads_back_what_the_csv_crate_wrote(
        cells in prop::collection::vec(("[x,;\t\" \n]{0,4}", "[a,;\t\" \n]{0,4}"), 1..20),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["note", "email"]).unwrap();
        let mut expected = Vec::new();
        for (row, (note, key)) in cells.iter().enumerate() {
            let key = format!("{key}{row}{key}");
            writer.write_record([note, &key]).unwrap();
            expected.push(key.trim().to_owned());
        }
        let content = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(emails(&content).unwrap(), expected);
    }
}
