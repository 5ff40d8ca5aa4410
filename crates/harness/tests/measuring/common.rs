use bloomlab_harness::{Catalog, Engine, Error, KeyFiles, Ledger, Plan, Resources, input};
use bloomlab_results::Row;

/// Measures one grid, whose fields are separated by semicolons.
pub fn try_measure(catalog: &Catalog, seed: u64, grid: &str) -> Result<Vec<Row>, Error> {
    let text = format!("seed = {seed}\n[[grid]]\n{}", grid.replace(';', "\n"));
    let mut experiment = input::parse_experiment("test", &text, ".".as_ref(), catalog)?;
    let (files, engine) =
        (KeyFiles::take_from(&mut experiment), Engine::new(Resources::default())?);
    Plan::new(&experiment, &files, catalog, &engine)?.measure(&engine, &Ledger::unsaved())
}

pub fn measure(grid: &str) -> Vec<Row> {
    try_measure(&Catalog::default(), 1, grid).unwrap()
}

pub fn cell(grid: &str) -> Row {
    let [row] = measure(grid).try_into().unwrap();
    row
}

pub fn refusal(grid: &str) -> String {
    try_measure(&Catalog::default(), 1, grid).unwrap_err().to_string()
}

pub fn covers(row: &Row, rate: f64) -> bool {
    (row.judged.fpr_low..=row.judged.fpr_high).contains(&rate)
}

/// Whether the interval reaches a rate from elsewhere that is known to a tenth of itself.
pub fn agrees(row: &Row, rate: f64) -> bool {
    row.judged.fpr_low <= 1.1 * rate && 0.9 * rate <= row.judged.fpr_high
}

pub fn key_file(
    keys: impl IntoIterator<Item = impl std::fmt::Display>,
) -> (tempfile::NamedTempFile, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, keys.into_iter().map(|key| format!("{key}\n")).collect::<String>())
        .unwrap();
    let field = format!("keys = '{}'", file.path().display());
    (file, field)
}
