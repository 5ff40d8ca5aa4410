//! Cells that differ only in k share their work, and count as they would alone.

use crate::common::{cell, measure};

#[test]
fn a_sweep_over_k_has_the_counts_of_separate_runs() {
    for filter in [
        "backend = 'standard'; keys = 'url'; absent = 'between'",
        "backend = 'enhanced-double:index=modulo'; hash = 'java'; keys = 'snowflake'; absent = 'next'",
        "backend = 'independent'",
        "backend = 'counting'",
        "backend = 'standard'; delete = 500",
    ] {
        // One long trial is shared among threads, and several short ones are not.
        for work in [
            "n = 3000; trials = 3; queries_per_trial = 3000",
            "n = '600k'; trials = 1; queries_per_trial = 9000",
        ] {
            let grid = |k: &str| format!("{filter}; {work}; bits_per_key = 9; k = '{k}'");
            let together = measure(&grid("5,1,2,9"));
            for (row, k) in together.iter().zip(["5", "1", "2", "9"]) {
                let alone = cell(&grid(k));
                assert_eq!(
                    (&row.counted, &row.built),
                    (&alone.counted, &alone.built),
                    "{}",
                    grid(k)
                );
            }
        }
    }
}
