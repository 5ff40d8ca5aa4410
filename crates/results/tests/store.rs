//! Report folders keep what is theirs and leave alone what is not.

use std::assert_matches;
use std::fs;
use std::path::Path;

use bloomlab_results::*;
use proptest::prelude::*;

fn publish(folder: &Path, csv: &str, files: &[(&str, &[u8])]) -> Result<Kept, Error> {
    let run = Run {
        format_version: FORMAT_VERSION,
        results_digest: digest(csv.as_bytes()),
        ..Run::default()
    };
    Folder::claim(folder)?.publish(&run, csv.as_bytes(), files)
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_new_report_drops_old_charts_and_keeps_other_files() {
    let folder = tempfile::tempdir().unwrap();
    publish(folder.path(), "one", &[("old.svg", b"a")]).unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    publish(folder.path(), "two", &[("new.svg", b"b")]).unwrap();
    assert_eq!(
        names(folder.path()),
        [".bloomlab", "new.svg", "notes.txt", "results.csv", "run.json"]
    );
    assert!(Saved::open(folder.path()).unwrap().is_intact());
}

#[test]
fn a_file_that_is_not_ours_is_never_replaced() {
    for name in ["README.md", "results.csv", "run.json", "rate.svg"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "mine").unwrap();
        assert!(
            publish(folder.path(), "rows", &[("README.md", b"a"), ("rate.svg", b"b")]).is_err()
        );
        assert_eq!(names(folder.path()), [name]);
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"mine");
    }
}

#[test]
fn edits_to_our_own_page_are_kept_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let page = format!("{GENERATED_MARK}\n# Report\n");
    publish(folder.path(), "one", &[("README.md", page.as_bytes())]).unwrap();
    fs::write(folder.path().join("README.md"), format!("{page}My remark\n")).unwrap();
    let kept = publish(folder.path(), "two", &[("README.md", page.as_bytes())]).unwrap();
    assert!(fs::read_to_string(&kept.edited[0]).unwrap().ends_with("My remark\n"));
}

#[test]
fn a_replacement_cut_short_at_any_file_is_completed_by_the_next_reader() {
    let files = ["chart.svg", "results.csv", "run.json"];
    for moved in 0..=files.len() {
        let [folder, newer] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        publish(folder.path(), "old", &[("chart.svg", b"old")]).unwrap();
        publish(newer.path(), "new", &[("chart.svg", b"new")]).unwrap();
        let ready = folder.path().join(".bloomlab/ready");
        fs::create_dir_all(&ready).unwrap();
        for (index, name) in files.iter().enumerate() {
            let to = if index < moved { folder.path() } else { &ready };
            fs::copy(newer.path().join(name), to.join(name)).unwrap();
        }
        let saved = Saved::open(folder.path()).unwrap();
        assert!(saved.is_intact() && saved.csv == b"new");
        assert_eq!(names(folder.path()), files);
    }
}

#[test]
fn a_folder_has_one_writer_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let first = Folder::claim(folder.path()).unwrap();
    assert_matches!(Folder::claim(folder.path()).err(), Some(Error::Busy(_)));
    drop(first);
    assert!(Folder::claim(folder.path()).is_ok());
}

#[test]
fn a_journal_cut_at_any_byte_keeps_its_whole_entries() {
    let path = tempfile::tempdir().unwrap();
    let folder = Folder::claim(path.path()).unwrap();
    let file = path.path().join(".bloomlab/progress").join(digest(b"run"));
    for cut in 0..=24 {
        folder.forget_progress().unwrap();
        let (mut journal, _) = folder.journal::<u32>("run").unwrap();
        [123, 456].iter().for_each(|entry| journal.append(entry).unwrap());
        fs::File::options().write(true).open(&file).unwrap().set_len(cut).unwrap();
        let (mut journal, _) = folder.journal::<u32>("run").unwrap();
        journal.append(&7).unwrap();
        let expected = [&[123, 456][..cut as usize / 12], &[7]].concat();
        assert_eq!(folder.journal::<u32>("run").unwrap().1, expected);
    }
    assert!(folder.journal::<u32>("another run").unwrap().1.is_empty());
}

#[test]
fn a_journal_is_trusted_only_up_to_a_changed_digit() {
    let path = tempfile::tempdir().unwrap();
    let folder = Folder::claim(path.path()).unwrap();
    let (mut journal, _) = folder.journal::<u32>("run").unwrap();
    [1_000_001, 2_000_002, 3_000_003].iter().for_each(|entry| journal.append(entry).unwrap());
    let file = path.path().join(".bloomlab/progress").join(digest(b"run"));
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("2000002", "2000009")).unwrap();
    assert_eq!(folder.journal::<u32>("run").unwrap().1, [1_000_001]);
}

#[test]
fn the_last_full_report_is_kept_aside_through_any_number_of_quick_ones() {
    let folder = tempfile::tempdir().unwrap();
    publish(folder.path(), "full", &[("chart.svg", b"a")]).unwrap();
    assert_eq!(publish(folder.path(), "full", &[("chart.svg", b"a")]).unwrap().previous, None);
    for csv in [&b"quick"[..], b"quicker"] {
        let run = Run {
            format_version: FORMAT_VERSION,
            quick: true,
            results_digest: digest(csv),
            ..Run::default()
        };
        Folder::claim(folder.path()).unwrap().publish(&run, csv, &[]).unwrap();
    }
    let previous = folder.path().join(".bloomlab/previous");
    assert_eq!(names(&previous), ["chart.svg", "results.csv", "run.json"]);
    assert_eq!(Saved::open(&previous).unwrap().csv, b"full");
}

#[test]
fn the_table_of_axes_agrees_with_grids_and_rows() {
    let keys = |record: Record| record.keys().cloned().collect::<Vec<_>>();
    assert_eq!(
        keys(record(&Grid::default())),
        Axis::settable().map(Axis::name).collect::<Vec<_>>()
    );

    let mut grid = Grid::default();
    for axis in Axis::settable().filter(|axis| axis.spec().column.is_some()) {
        let value = match axis.spec().kind {
            Kind::Choice(names) => names[0].into(),
            Kind::Backend | Kind::Hash | Kind::Keys | Kind::Text => "name".into(),
            Kind::Real | Kind::Rate => 0.5.into(),
            _ => 7.into(),
        };
        grid.set(axis, vec![value]);
    }
    let asked = grid.combinations().next().unwrap();
    assert!(grid.lists(&asked, |_| true) && record(&asked).values().all(|value| !value.is_null()));
    for axis in Axis::settable() {
        assert_eq!(asked.get(axis).is_some(), axis.spec().column.is_some(), "{axis}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rows_survive_csv_and_never_start_a_formula(keys in "[-=+@'\",\n a-c<|]{1,8}", n: u64, fpr in 0.0..1.0f64, exponent in -300..0) {
        let row = Row {
            asked: Asked { keys, n, ..Asked::default() },
            counted: Counted { fpr: fpr * 10f64.powi(exponent), ..Counted::default() },
            ..Row::default()
        };
        let csv = to_csv(std::slice::from_ref(&row));
        let line = csv::Reader::from_reader(&csv[..]).records().next().unwrap().unwrap();
        prop_assert!(!line.iter().any(|cell| cell.starts_with(['=', '+', '-', '@'])));
        prop_assert_eq!(parse_csv::<Row>(&csv).unwrap(), [row]);
    }

    #[test]
    fn a_damaged_report_is_an_error_or_not_intact(at in 0..10_000usize, byte: u8, in_run: bool) {
        let folder = tempfile::tempdir().unwrap();
        let mut csv = to_csv(&[Row::default()]);
        let run = Run { format_version: FORMAT_VERSION, results_digest: digest(&csv), ..Run::default() };
        let mut json = serde_json::to_vec(&run).unwrap();
        let damaged = if in_run { &mut json } else { &mut csv };
        let at = at % damaged.len();
        damaged[at] = byte;
        fs::write(folder.path().join(RESULTS_FILE), csv).unwrap();
        fs::write(folder.path().join(RUN_FILE), json).unwrap();
        if let Ok(rows) = Saved::open(folder.path()).and_then(|saved| saved.intact_rows::<Row>()) {
            prop_assert_eq!(rows, [Row::default()]);
        }
    }
}
