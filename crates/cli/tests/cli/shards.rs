//! `--shard` and `merge`.

use crate::scratch::{SMALL, Scratch};

#[test]
fn merged_shards_are_the_single_run_s_report() {
    let scratch = Scratch::new();
    let grid = "measure --backend standard,guava --n 100,2000 --fpr 1% --budget 300k";
    scratch.run(&format!("{grid} --out single"));
    // With more shards than cells, one is empty.
    for count in [2, 5] {
        let shards = (1..=count).rev().map(|index| {
            let folder = format!("{index}-of-{count}");
            scratch
                .run(&format!("{grid} --shard {index}/{count} --threads {index} --out {folder}"));
            scratch.run(&format!("verify {folder}"));
            folder
        });
        scratch.run(&format!("merge {} --out {count}", Vec::from_iter(shards).join(" ")));
        scratch.assert_holds(&count.to_string(), &scratch.files("single"));
    }
}

#[test]
fn shards_that_are_not_one_whole_run_are_refused_by_name() {
    let scratch = Scratch::new();
    for (folder, flags) in [
        ("one", "--k 3,4 --shard 1/2"),
        ("two", "--k 3,4 --shard 2/2"),
        ("copy", "--k 3,4 --shard 1/2"),
        ("seeded", "--k 3,4 --shard 2/2 --seed 2"),
        ("other", "--k 3,5 --shard 2/2"),
        ("thirds", "--k 3,4 --shard 2/3"),
        ("whole", "--k 3,4"),
    ] {
        scratch.run(&format!("measure {SMALL} {flags} --out {folder}"));
    }
    scratch.refuses("merge one two --out two", &["is one of the shards"]);
    scratch.edit("two/results.csv", ",1000,", ",1001,");
    for (shards, parts) in [
        ("one", &["missing shard 2/2"][..]),
        ("one copy", &["1/2 is repeated", "one and copy"]),
        ("one seeded", &["seeded", "the seed differs"]),
        ("one other", &["other", "the experiment differs"]),
        ("one thirds", &["thirds", "number of shards"]),
        ("one whole", &["whole is a whole report"]),
        ("one two", &["two", "has changed"]),
    ] {
        scratch.refuses(&format!("merge {shards} --out merged"), parts);
        assert!(!scratch.path("merged").exists());
    }
}
