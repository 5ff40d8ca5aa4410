use bloomlab_report::{IndexEntry, render, render_index};
use bloomlab_results::*;

use crate::samples::{self, cell, measured, run};
use crate::{assert_says, readme, section, text};

const NASTY: &str = "=<script>alert(1)</script> a|b `c` [d](e)\n# it's \"f\"\u{1}";

#[test]
fn users_text_stays_text() {
    let nasty = || NASTY.to_string();
    let mut run = run(NASTY, Some(Analysis::Variants));
    run.experiment.question = nasty();
    run.skipped = vec![Skipped { what: nasty(), reason: nasty() }];
    run.backends = vec![BackendNote {
        name: nasty(),
        about: nasty(),
        matches: Some(nasty()),
        assumes: Some(nasty()),
        ..BackendNote::default()
    }];
    run.key_files =
        vec![KeyFileRecord { name: nasty(), column: Some(nasty()), keys: 1, digest: nasty() }];
    let rows = [nasty(), "plain".into()].map(|backend| {
        let mut row = measured(cell("standard", 100, 10.0, 7), 2.0);
        (row.asked.backend, row.asked.keys, row.asked.label) = (backend, nasty(), Some(nasty()));
        row
    });
    let index = render_index(&[IndexEntry {
        folder: nasty(),
        run: run.clone(),
        rows: rows.to_vec(),
        timings: Vec::new(),
    }])
    .unwrap();

    for file in render(&run, &rows, &|_| None)
        .unwrap()
        .iter()
        .chain(&index)
        .filter(|file| !file.name.ends_with(".png"))
    {
        let page = str::from_utf8(&file.bytes).unwrap();
        // A fenced command is shown as it stands.
        let page: String = page.split("```").step_by(2).collect();
        assert!(
            !page.contains("<script>alert") && !page.contains('\u{1}') && !page.contains("\n# it"),
            "{}",
            file.name
        );
        if file.name == "README.md" {
            assert_says(&page, &[r"a\|b \`c\` \[d\](e)"]);
            assert!(!page.contains("a|b") && !page.contains("\n="));
        }
    }
}

fn command(run: &Run) -> String {
    section(&readme(run, &[]), "Reproduce").lines().nth(3).unwrap().into()
}

#[test]
fn the_command_follows_the_origin() {
    let mut run = run("my test", None);
    assert_eq!(command(&run), "bloomlab sweep 'my test' --seed 1 --out reproduced");
    (run.origin, run.quick) = (Origin::File, true);
    assert_eq!(command(&run), "bloomlab sweep 'my test.toml' --quick --seed 1 --out reproduced");
    (run.origin, run.quick) = (Origin::Flags, false);
    run.experiment.grids = vec![Grid {
        backend: vec!["exec".into()],
        keys: vec!["stdin".into()],
        probes: Some("-it's.txt".into()),
        column: Some("a\nb".into()),
        bits_per_key: vec![8.0, 10.5],
        diagnose: true,
        ..Grid::default()
    }];
    assert_eq!(
        command(&run),
        r"bloomlab diagnose --keys - --probes='-it'\''s.txt' --column $'a\nb' --bits-per-key 8,10.5 --exec 'COMMAND' --seed 1 --out reproduced"
    );
    assert_eq!(command(&samples::speed().0), "bloomlab bench --suite --out reproduced");
}

#[test]
fn pages_are_marked_as_generated_and_warn_of_partial_runs() {
    let run = Run {
        quick: true,
        shard: Some(Shard { index: 2, count: 3, cells: Vec::new() }),
        ..run("test", None)
    };
    let rows = samples::n_sweep();
    let report = render(&run, &rows, &|_| None).unwrap();
    let index =
        render_index(&[IndexEntry { folder: "test".into(), run, rows, timings: Vec::new() }])
            .unwrap();
    for files in [&report, &index] {
        for (name, line) in [("README.md", 0), ("index.html", 1)] {
            assert_eq!(text(files, name).lines().nth(line), Some(GENERATED_MARK));
            assert_says(text(files, name), &["Quick run", "shard 2 of 3"]);
        }
    }
}

#[test]
fn markdown_links_to_the_index_and_to_rows_that_a_cut_table_keeps() {
    let row = |n| measured(cell("standard", n, 10.0, 7), 1.0 + n as f64 / 1000.0);
    let rows: Vec<Row> = (1000..1300).map(row).collect();
    let page = readme(&run("test", None), &rows);
    assert_says(&page, &["[All reports](../README.md)", "shows 200 of 300 rows"]);
    let link = section(&page, "Findings").split("](#row-").nth(1).unwrap();
    let number: usize = link.split(')').next().unwrap().parse().unwrap();
    assert!(number > 200 && page.contains(&format!(r#"<a id="row-{number}"></a>"#)));
    assert!(!readme(&Run::default(), &rows).contains("../README.md"));
}
