//! How keys reach a filter.

use bloomlab_results::{KeyType, Row, Verdict};

use crate::common::{key_file, measure, refusal};

fn types(rows: &[Row]) -> Vec<(&str, KeyType)> {
    rows.iter().map(|row| (row.asked.backend_name(), row.asked.key_type)).collect()
}

#[test]
fn a_text_file_of_integers_is_measured_both_ways_where_they_differ() {
    let snowflake = |index: u64| {
        (400_000_000_000 + index / 32) << 22 | 1 << 17 | (index / 4 % 8) << 12 | index % 4
    };
    let (_file, keys) = key_file((0..100_000).map(snowflake));
    let rows = measure(&format!(
        "backend = 'simd-blocked,redis,masked-multiply'; hash = 'java'; {keys}; fpr = 0.01"
    ));
    use KeyType::{Int, Text};
    assert_eq!(
        types(&rows),
        [("simd-blocked", Text), ("simd-blocked", Int), ("redis", Text), ("masked-multiply", Int)]
    );
    assert!(rows[1].judged.verdict == Verdict::Worse && rows[1].counted.fpr > 0.2, "{:?}", rows[1]);
    assert_eq!(measure(&format!("{keys}; key_type = 'text'; fpr = 0.01")).len(), 1);
}

#[test]
fn generated_integers_arrive_as_each_system_takes_them_unless_a_type_is_given() {
    let grid = "backend = 'guava,redis'; keys = 'sequential'; n = 1000; fpr = 0.01; trials = 2; queries_per_trial = 10000";
    let (usual, each) =
        (measure(grid), measure(&format!("{grid}; key_type = 'text,int,int32,int-be,double'")));
    assert_eq!(types(&usual), [("guava", KeyType::Int), ("redis", KeyType::Text)]);
    assert_eq!(
        (each.len(), &each[1].counted, &each[5].counted),
        (10, &usual[0].counted, &usual[1].counted)
    );
    assert!(each[..5].windows(2).all(|pair| pair[0].built.fill != pair[1].built.fill));
}

#[test]
fn a_type_that_cannot_hold_the_keys_is_refused() {
    assert!(
        refusal("keys = 'snowflake'; key_type = 'int32'; n = 10; fpr = 0.01")
            .contains("exactly as int32")
    );
    assert!(
        refusal("keys = 'url'; key_type = 'int'; n = 10; fpr = 0.01").contains("exactly as int")
    );
    assert!(
        refusal("keys = 'sequential'; key_type = 'int-be'; hash = 'java'; n = 10; fpr = 0.01")
            .contains("not int-be")
    );
}
