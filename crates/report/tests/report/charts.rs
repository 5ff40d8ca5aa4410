use bloomlab_report::render;
use bloomlab_results::{Analysis, Axis, ChartKind, ChartSpec, Row};

use crate::samples::{self, run};
use crate::{assert_says, text};

#[test]
fn every_chart_comes_in_both_formats_and_the_same_bytes_each_time() {
    for (run, rows) in samples::all() {
        let files = render(&run, &rows).unwrap();
        assert!(files == render(&run, &rows).unwrap());
        assert!(files.len() >= 4, "{} has no chart", run.experiment.name);
        for [svg, png] in files[2..].as_chunks().0 {
            assert!(
                svg.bytes.starts_with(b"<svg width=\"960\"") && png.bytes.starts_with(b"\x89PNG")
            );
            assert_says(text(&files, "README.md"), &[&format!("]({})", svg.name)]);
        }
    }
}

#[test]
fn rows_that_differ_in_another_setting_get_another_panel() {
    let mut rows = samples::hash_floor();
    rows.extend(samples::hash_floor().into_iter().map(|row| Row { keys: "email".into(), ..row }));
    let files = render(&run("test", None), &rows).unwrap();
    assert_says(
        text(&files, "chart-1.svg"),
        &[
            "\nurl keys\n",
            "\nemail keys\n",
            "\nmurmur3-32\n",
            "theory with hash collisions",
            "\n100M\n",
        ],
    );
}

#[test]
fn a_heat_map_marks_inconclusive_and_skipped_cells() {
    let files = render(&run("test", Some(Analysis::Hashes)), &samples::hashes()).unwrap();
    assert_says(text(&files, "chart-1.svg"), &["\n1.06 ?\n", "\n–\n", "\n121\n", "\n&lt; "]);
}

#[test]
fn a_chart_follows_its_spec_and_carries_the_warning_of_a_quick_run() {
    let mut run = run("test", None);
    run.quick = true;
    run.experiment.charts = vec![ChartSpec {
        title: Some("Lost".into()),
        kind: ChartKind::FalseNegatives,
        x: Some(Axis::Backend),
        label: Some("as published".into()),
        ..ChartSpec::default()
    }];
    let files = render(&run, &samples::variants()).unwrap();
    let chart = text(&files, "chart-1.svg");
    assert_says(chart, &["\nLost\n", "12.5% lost", "75.0% lost", "Quick run"]);
    assert!(files.len() == 4 && !chart.contains("simd-blocked"));
}

#[test]
fn a_hash_that_goes_with_the_backend_and_keys_does_not_split_the_chart() {
    let own = |row: Row| {
        if row.backend == "seeded-string" {
            Row { hash: Some("polynomial".into()), ..row }
        } else {
            row
        }
    };
    let integers = |row| Row { keys: "random-u64".into(), hash: Some("mix64".into()), ..row };
    let rows = samples::n_sweep().into_iter().chain(samples::n_sweep().into_iter().map(integers));
    let files = render(&run("test", None), &rows.map(own).collect::<Vec<_>>()).unwrap();
    assert_eq!(files.len(), 4);
    assert_says(
        text(&files, "chart-1.svg"),
        &["\nurl keys\n", "\nrandom-u64 keys\n", "by backend and keys"],
    );
}
