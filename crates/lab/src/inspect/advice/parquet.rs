//! Advice for Parquet columns. The writers share a formula, but neither options nor habits.

use bloomlab_filters::{Formula, Model, Size};
use bloomlab_notation::show;
use bloomlab_results::{Concern, Health, StoredAdvice, group_by};

use super::wording::{Case, Cure, Sized, round_rates, with_room};
use crate::inspect::examined::{Chunk, Examined, Library, Writer};
use crate::inspect::options::Target;
use crate::inspect::summary::Names;

/// A filter of the power of two that the formula gives, with no folding and no cap.
const FITTED: &str = "parquet-arrow:fold=false:keys-per-filter=all";

/// For a column that has some filters: a piece for each library whose files need one.
pub(super) fn for_column(column: &Case) -> Vec<StoredAdvice> {
    let advise = |case: Case| {
        case.cured(case.trouble("row group")?, cure(&case).unwrap_or_else(|| case.out_of_reach()))
    };
    let cases = if is_unfiltered(column) { Vec::new() } else { by_library(column) };
    cases.into_iter().filter_map(advise).collect()
}

/// One piece for all of a data set's columns that have no filter, with the largest as its example.
pub(super) fn for_unfiltered(cases: &[Case], names: &Names) -> Vec<StoredAdvice> {
    let bare = cases.iter().filter(|case| is_unfiltered(case) && !by_library(case).is_empty());
    let data_bytes = |case: &Case| {
        case.filters
            .iter()
            .filter_map(|it| chunk(it))
            .map(|it| u128::from(it.data_bytes))
            .sum::<u128>()
    };
    let advise = |columns: Vec<&Case>| {
        let largest =
            columns.iter().rev().flat_map(|case| by_library(case)).max_by_key(data_bytes)?;
        let (mut cure, example) = (cure(&largest)?, name(&largest));
        let (subject, finding, opening) = match &columns[..] {
            [only] => (
                only.subject.clone(),
                "it has no filter.".into(),
                "If queries pick single values of it".into(),
            ),
            _ => {
                let listed = show::few(columns.iter().map(|case| name(case)));
                let finding = format!("{} columns have no filter: {listed}.", columns.len());
                let opening = format!("If queries pick single values of one, such as {example}");
                (names.set(&largest.filters[0].scope), finding, opening)
            }
        };
        cure.action = format!("{opening}, s{}", &cure.action[1..]);
        Case { subject, ..largest.clone() }.cured((Concern::Unfiltered, finding), cure)
    };
    group_by(bare, |case| &case.filters[0].scope.set).into_iter().filter_map(advise).collect()
}

fn chunk(filter: &Examined) -> Option<Chunk> {
    if let Writer::Parquet(chunk) = filter.writer { Some(chunk) } else { None }
}

fn name<'a>(case: &Case<'a>) -> &'a str {
    case.filters[0].scope.name.as_deref().unwrap_or_default()
}

fn is_unfiltered(case: &Case) -> bool {
    case.filters.iter().all(|it| it.is(Health::Missing))
}

/// The chunks that have a filter or could use one, apart for each library.
fn by_library<'a>(column: &Case<'a>) -> Vec<Case<'a>> {
    let matters = |it: &&Examined| chunk(it).is_some_and(|chunk| chunk.can_gain || it.row.m > 0);
    let filters = column.filters.iter().copied().filter(matters);
    let groups = group_by(filters, |it| chunk(it).map(|chunk| chunk.library));
    let case = |filters| Case { filters, subject: column.subject.clone(), target: column.target };
    groups.into_iter().map(case).collect()
}

/// The action starts with "Set".
fn cure(case: &Case) -> Option<Cure> {
    let keys = || case.filters.iter().map(|it| it.keys().unwrap_or(0));
    let most_values = case.filters.iter().filter_map(|it| it.most_keys).max()?;
    let ndv = with_room(keys().max()?).min(most_values).max(1);
    let (fpp, column) = (fpp(case.target)?, name(case));
    let (shown, size) = (show::setting(ndv), Size::Rate(fpp));
    let fitted = |keys| Sized::new(FITTED, keys, size).map(|sized| sized.bytes());
    let mut bytes = keys().map(fitted).sum();
    let arrow =
        format!("bloom_filter_options={{{column:?}: {{\"ndv\": {ndv}, \"fpp\": {fpp:?}}}}}");

    let (mut action, options) = match chunk(case.filters[0])?.library {
        Library::Arrow => (format!("Set ndv to {shown} and fpp to {fpp:?}"), arrow),
        Library::Other => (
            format!(
                "Set the writer to {shown} distinct values at a rate of {fpp:?}, or use pyarrow"
            ),
            arrow,
        ),
        Library::Rust => {
            let parts: Vec<_> = column.split('.').map(|part| format!("{part:?}.into()")).collect();
            let path = format!("ColumnPath::new(vec![{}])", parts.join(", "));
            (
                format!("Set max_ndv (ndv before release 59) to {shown} and fpp to {fpp:?}"),
                format!(
                    ".set_column_bloom_filter_fpp({path}, {fpp:?})\
                     .set_column_bloom_filter_max_ndv({path}, {ndv})"
                ),
            )
        }
        // It gives every row group the full size, however few its values.
        Library::Java => {
            let sized = Sized::new("parquet", ndv, size)?;
            bytes = Some(sized.bytes() * case.filters.len() as u64);
            let cap = show::bytes(sized.bytes().max(1 << 20));
            (
                format!("Set expected.ndv to {shown}, fpp to {fpp:?} and max.bytes to {cap}"),
                sized.options()?.replace("COLUMN", column),
            )
        }
        // It sizes a filter by the chunk's dictionary, and writes none without one.
        Library::DuckDb => {
            let ratio = format!("BLOOM_FILTER_FALSE_POSITIVE_RATIO {fpp:?}");
            if case.filters.iter().any(|it| it.is(Health::Missing)) {
                let limit = with_room(most_values);
                let action = format!(
                    "Set DICTIONARY_SIZE_LIMIT to {}, which gives every column a dictionary and a filter",
                    show::setting(limit)
                );
                (action, format!("(FORMAT parquet, DICTIONARY_SIZE_LIMIT {limit}, {ratio})"))
            } else {
                (
                    format!("Set {}", ratio.replace(' ', " to ")),
                    format!("(FORMAT parquet, {ratio})"),
                )
            }
        }
    };
    action += ", and write the files again.";
    if case.filters.iter().any(|it| it.is(Health::Overfull) && it.known_keys().is_none()) {
        action += " Full filters hide their keys, so this takes every value to be distinct.";
    }
    if Sized::new(FITTED, ndv, size)?.rate() > case.target.limit() {
        action += " No filter can be over 128 MiB, so write smaller row groups too.";
    }
    Some(Cure { action, options: Some(options), bytes })
}

/// The writers' formula takes all blocks to be loaded evenly, so a filter that only just satisfies
/// it passes more than its fpp. This one keeps even such a filter within the limit.
fn fpp(target: Target) -> Option<f64> {
    const M: u64 = 1 << 20;
    let formula = Formula::new(Model::SplitBlock { block_bits: 256 }, M, 8);
    let most_keys = |fpp: f64| M as f64 / -8.0 * libm::log1p(-libm::pow(fpp, 1.0 / 8.0));
    round_rates(target.wanted()).find(|&fpp| formula.rate(most_keys(fpp) as u64) <= target.safe())
}
