//! Charts as their readers see them: the words and the geometry of the SVG.

use std::sync::atomic::{AtomicUsize, Ordering};

use bloomlab_report::{File, Prediction, render, render_speed};
use bloomlab_results::{Analysis, Asked, Axis, ChartKind, ChartSpec, Row};
use itertools::{Itertools, iproduct};
use resvg::usvg::roxmltree::{Document, Node};

use crate::samples::{self, cell, measured, promised, reading, run, with};
use crate::{assert_says, text};

fn draw(specs: &[ChartSpec], rows: &[Row], theory: bloomlab_report::Theory) -> Vec<File> {
    let mut run = run("test", None);
    run.experiment.charts = specs.into();
    render(&run, rows, theory).unwrap()
}

fn spec(kind: ChartKind, x: Axis) -> ChartSpec {
    ChartSpec { kind, x: Some(x), ..ChartSpec::default() }
}

fn count(files: &[File]) -> usize {
    files.iter().filter(|file| file.name.ends_with(".svg")).count()
}

fn first(files: &[File]) -> Document<'_> {
    Document::parse(text(files, "chart-1.svg")).unwrap()
}

/// Every line of text, in the order drawn.
fn words(svg: &Document) -> Vec<String> {
    let texts = svg.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().into()).collect()
}

fn number(node: Node, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

fn corners(node: Node) -> Vec<(f64, f64)> {
    let numbers = node.attribute("points").unwrap().split([' ', ',']);
    numbers.map(|it| it.parse().unwrap()).tuples().collect()
}

/// The first shape that links to a row.
fn mark<'a>(svg: &'a Document, row: usize) -> Node<'a, 'a> {
    let href = format!("index.html#row-{row}");
    let link = svg.descendants().find(|node| node.attribute("href") == Some(&href));
    link.unwrap().first_element_child().unwrap()
}

fn centre(mark: Node) -> (f64, f64) {
    if mark.has_tag_name("circle") {
        return (number(mark, "cx"), number(mark, "cy"));
    }
    let (xs, ys): (Vec<_>, Vec<_>) = corners(mark).into_iter().unzip();
    (xs.iter().sum::<f64>() / xs.len() as f64, ys.iter().sum::<f64>() / ys.len() as f64)
}

/// The solid lines inside the first plot.
fn theory_lines(svg: &Document) -> Vec<Vec<(f64, f64)>> {
    let plot = svg.root_element().children().find(|node| node.has_tag_name("svg")).unwrap();
    plot.children()
        .filter(|it| it.attribute("stroke-dasharray") == Some("none"))
        .map(corners)
        .collect()
}

/// The rate at a height, by the markers of two rows on a logarithmic axis.
fn rate_at(y: f64, svg: &Document, rows: &[Row], [a, b]: [usize; 2]) -> f64 {
    let [(top, p), (bottom, q)] = [a, b].map(|i| (centre(mark(svg, i + 1)).1, rows[i].counted.fpr));
    p * (q / p).powf((y - top) / (bottom - top))
}

/// Parquet's rule at 1%: 9.68 bits per key, rounded up to a power of two.
fn parquet(n: u64) -> Row {
    let m = ((9.68 * n as f64) as u64).next_power_of_two();
    let row = promised(cell("parquet", n, (m as f64 + 0.5) / n as f64, 8), 0.01);
    reading(row.clone(), row.theory.fpr)
}

fn prediction(row: Row) -> Option<Prediction> {
    Some(Prediction { m: row.built.m, k: row.built.k, fpr: row.theory.fpr })
}

#[test]
fn theory_has_every_tooth_between_the_rows() {
    let (rows, calls) = ([31_600, 100_000, 2_000_000].map(parquet), AtomicUsize::new(0));
    let files = draw(&[spec(ChartKind::Rate, Axis::N)], &rows, &|asked: &Asked| {
        calls.fetch_add(1, Ordering::Relaxed);
        prediction(parquet(asked.n))
    });
    let svg = first(&files);
    let [line] = &theory_lines(&svg)[..] else { panic!("theory is one line") };
    let (left, right) = (centre(mark(&svg, 1)).0, centre(mark(&svg, 3)).0);
    let n_at = |x: f64| 31_600.0 * (2e6 / 31_600f64).powf((x - left) / (right - left));
    let peaks = line.iter().tuple_windows().filter(|(a, b)| b.1 - a.1 > 50.0).map(|(a, _)| a);

    // The filter is fullest just before it doubles, at 2^19 / 9.68 keys and so on.
    for (&(x, y), power) in peaks.zip_eq(19..=24) {
        assert!((n_at(x) * 9.68 / f64::from(1 << power) - 1.0).abs() < 0.005, "{}", n_at(x));
        assert!((rate_at(y, &svg, &rows, [0, 1]) / 0.0146 - 1.0).abs() < 0.02);
    }
    assert!(calls.into_inner() < 250);
}

#[test]
fn theory_that_is_unknown_or_not_that_of_the_rows_is_never_joined() {
    let rows = [31_600, 100_000, 2_000_000].map(parquet);
    let another = |asked: &Asked| prediction(cell("standard", asked.n, 4.0, 3));
    for theory in [&another as bloomlab_report::Theory, &|_| None] {
        let files = draw(&[spec(ChartKind::Rate, Axis::N)], &rows, theory);
        let svg = first(&files);
        for (dash, row) in theory_lines(&svg).iter().zip_eq(1..=3) {
            let (x, y) = centre(mark(&svg, row));
            assert!(dash.iter().all(|end| (end.0 - x).abs() < 10.0 && (end.1 - y).abs() < 0.5));
        }
    }
}

#[test]
fn sizes_that_cannot_be_built_get_the_rate_of_the_next_smaller() {
    let whole = |bits: f64| {
        with(cell("standard", 1000, bits.floor(), 4), |it| it.asked.bits_per_key = Some(bits))
    };
    let rows = [6.0, 7.0, 9.0].map(|bits| measured(whole(bits), 1.0));
    let files = draw(&[spec(ChartKind::TradeOff, Axis::BitsPerKey)], &rows, &|asked: &Asked| {
        prediction(whole(asked.bits_per_key?))
    });
    let line = theory_lines(&first(&files)).concat();
    let steps = line.iter().tuple_windows().map(|(a, b)| (b.0 > a.0, b.1 > a.1)).collect_vec();
    assert_eq!(steps, [(true, false), (false, true)].repeat(3));
}

#[test]
fn series_share_a_line_only_if_they_share_a_formula() {
    let row = |backend: &str, n| cell(backend, n, 1e6 / n as f64, 8);
    let backends = ["standard", "double-hashing", "simd-blocked"];
    let rows = backends.into_iter().cartesian_product([50_000, 70_000, 100_000]);
    let fixed = |row| with(row, |it| (it.asked.m, it.asked.bits_per_key) = (Some(1_000_000), None));
    let rows = rows.map(|(backend, n)| measured(fixed(row(backend, n)), 1.0)).collect_vec();
    let files = draw(&[], &rows, &|asked: &Asked| prediction(row(&asked.backend, asked.n)));
    let svg = first(&files);
    assert_eq!(theory_lines(&svg).len(), 2);
    assert_says(&words(&svg).join(" "), &["theory (grey if shared)"]);
}

#[test]
fn markers_sit_at_their_true_x_and_no_two_series_look_alike() {
    let backend = |i| format!("parquet:max-bytes={i}MiB");
    let row = |(i, n)| {
        with(measured(cell("standard", n, 10.0, 7), 1.0), |it| it.asked.backend = backend(i))
    };
    let rows = (1..=12).cartesian_product([1000, 2000, 5000]).map(row).collect_vec();
    let files = draw(&[], &rows, &|_| None);
    let svg = first(&files);
    let xs = [1, 2, 3].map(|row| centre(mark(&svg, row)).0);
    assert!(((xs[2] - xs[0]) / (xs[1] - xs[0]) - 4.0).abs() < 0.01);
    assert!((0..36).all(|i| (centre(mark(&svg, i + 1)).0 - xs[i % 3]).abs() < 0.11));
    assert!((0..12).map(|i| mark(&svg, 3 * i + 1).attribute("fill")).all_unique());
    assert!((1..=12).all(|i| words(&svg).contains(&backend(i))));
}

#[test]
fn only_a_row_that_passes_is_green() {
    let row = |(keys, target, factor): (&str, f64, f64)| {
        let row = promised(cell("standard", 1000, 10.0, 7), target);
        measured(with(row, |row| row.asked.keys = keys.into()), factor)
    };
    // The second matches theory, and the third is far below both theory and its target.
    let rows = [("a", 0.01, 1.0), ("b", 0.005, 1.0), ("c", 0.01, 0.3)].map(row);
    for (kind, green) in [(ChartKind::HeatMap, [true, false, false]), (ChartKind::Rate, [false; 3])]
    {
        let files = draw(&[spec(kind, Axis::Keys)], &rows, &|_| None);
        let svg = first(&files);
        let is_green = |row| {
            let colour = u32::from_str_radix(&mark(&svg, row).attribute("fill").unwrap()[1..], 16);
            let [_, red, green, blue] = colour.unwrap().to_be_bytes();
            green > red && green > blue
        };
        assert_eq!([1, 2, 3].map(is_green), green);
        assert_says(&words(&svg).join(" "), &["suspiciously low"]);
    }
}

#[test]
fn an_axis_and_a_column_keep_to_one_style_of_number() {
    for (most_bits, suffix) in [(20.0, "%"), (99.0, "e-")] {
        let rows = [8.0, 14.0, most_bits]
            .map(|bits| measured(cell("standard", 100 * bits as u64, bits, 9), 1.0));
        let files = draw(&[spec(ChartKind::Rate, Axis::Backend)], &rows, &|_| None);
        let is_rate = |word: &&String| !word.contains(' ') && word.contains(['%', '-']);
        let words = words(&first(&files));
        let rates = words.iter().filter(is_rate).collect_vec();
        assert!(rates.len() > 4 && rates.iter().all(|rate| rate.contains(suffix)), "{rates:?}");
    }
}

#[test]
fn each_title_states_what_its_rows_show() {
    use ChartKind::*;
    let standard = |n| reading(promised(cell("standard", n, 9.6, 7), 0.01), 0.01);
    let promises = [standard(1000), standard(27_000), parquet(1000), parquet(27_000)];
    let refusing = samples::overfilling().into_iter().map(|row| {
        with(row, |it| {
            if it.asked.backend != "standard" && it.asked.n == 400_000 {
                it.counted.refused = 32 * 300_000
            }
        })
    });
    for (spec, rows, title) in [
        (
            spec(Target, Axis::N),
            promises.into(),
            "parquet gives 1.44%, 1.44 times its target of 1% (n = 27,000); standard meets its target",
        ),
        (
            spec(FalseNegatives, Axis::Delete),
            samples::deletion(),
            "standard loses 71.0% of its members (10 bits per key, 50,000 deleted); counting loses none",
        ),
        (
            spec(Growth, Axis::Load),
            refusing.collect(),
            "At 4 times the keys planned, standard gives 6",
        ),
        (
            spec(TradeOff, Axis::BitsPerKey),
            samples::layouts(),
            "Near a rate of 1%, fuse8 does most with its memory: 0.3",
        ),
        (
            spec(TradeOff, Axis::Backend),
            samples::variants(),
            "bitmap gives no false positives in 512 MiB; ",
        ),
        (
            spec(Rate, Axis::N),
            [standard(1000), standard(9000)].into(),
            "standard meets its target in both measurements",
        ),
    ] {
        let files = draw(&[spec], &rows, &|_| None);
        let words = words(&first(&files)).join(" ");
        assert!(words.starts_with(title), "{words}");
    }
}

#[test]
fn every_chart_fits_a_slide_in_both_formats_and_the_same_bytes_each_time() {
    let (speed, timings) = samples::speed();
    let reports = samples::all().into_iter().map(|(run, rows)| {
        let files = render(&run, &rows, &|_| None).unwrap();
        assert!(files == render(&run, &rows, &|_| None).unwrap());
        assert!((1..=2).contains(&count(&files)), "{} asks for no charts", run.experiment.name);
        files
    });
    for files in reports.chain([render_speed(&speed, &timings).unwrap()]) {
        for [svg, png] in files[2..].as_chunks().0 {
            let chart = Document::parse(text(&files, &svg.name)).unwrap();
            let [width, height] = ["width", "height"].map(|it| number(chart.root_element(), it));
            assert!(width == 960.0 && height <= 540.0 && png.bytes.starts_with(b"\x89PNG"));
            assert_says(text(&files, "README.md"), &[&format!("]({})", svg.name)]);
        }
    }
}

#[test]
fn a_small_run_over_many_settings_is_one_chart_of_all_its_rows() {
    let settings = iproduct!(
        ["standard", "parquet"],
        ["xxh3", "java", "crc32"],
        [1000, 9000],
        [8.0, 12.0],
        ["url", "uuid"]
    );
    let rows = settings.map(|(backend, hash, n, bits, keys)| {
        let row = with(samples::hashed(cell(backend, n, bits, 8), hash), |it| {
            it.asked.keys = keys.into()
        });
        measured(row, if (backend, hash, keys) == ("standard", "java", "url") { 3.0 } else { 1.0 })
    });
    let files = draw(&[], &rows.collect_vec(), &|_| None);
    let svg = first(&files);
    assert_eq!(
        (count(&files), svg.descendants().filter(|it| it.has_tag_name("a")).count()),
        (1, 48)
    );
    assert!(words(&svg)[0].starts_with("standard with java gives"));
}

#[test]
fn many_panels_get_a_chart_each() {
    let by_system = ChartSpec { panels: Some(Axis::Backend), ..spec(ChartKind::Target, Axis::N) };
    let files = draw(&[by_system], &samples::promises(), &|_| None);
    let title =
        |i| words(&Document::parse(text(&files, &format!("chart-{i}.svg"))).unwrap()).remove(0);
    let systems = (1..=count(&files)).map(|i| title(i).split(' ').next().unwrap().to_owned());
    assert_eq!(systems.sorted().join(" "), "guava parquet redis rocksdb spark");
}

#[test]
fn a_heat_map_marks_inconclusive_and_skipped_cells() {
    let files =
        render(&run("test", Some(Analysis::Hashes)), &samples::hashes(), &|_| None).unwrap();
    assert_says(&words(&first(&files)).join("\n"), &["× ?\n", "\n–\n", "\n121×\n", "\n< "]);
}

#[test]
fn a_chart_follows_its_spec_and_carries_the_warning_of_a_quick_run() {
    let mut run = run("test", None);
    run.quick = true;
    run.experiment.charts = vec![ChartSpec {
        title: Some("Lost".into()),
        label: Some("as published".into()),
        ..spec(ChartKind::FalseNegatives, Axis::Backend)
    }];
    let files = render(&run, &samples::variants(), &|_| None).unwrap();
    let words = words(&first(&files)).join("\n");
    assert_says(&words, &["Lost\ntutorial-int loses 75.0%", "12.5%\nlost", "Quick run"]);
    assert!(count(&files) == 1 && !words.contains("simd-blocked"));
}
