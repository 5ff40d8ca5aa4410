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
