//! Probes and members.

use bloomlab_keys::KeyType;
use bloomlab_results::Concern;

use super::*;

fn with_keys(name: &str, rule: &str, options: InspectOptions) -> Inspected {
    let folder = tempfile::tempdir().unwrap();
    inspect(name, InspectOptions { keys: key_file(folder.path(), rule), ..options })
}

fn only(column: &str) -> InspectOptions {
    InspectOptions { column: Some(column.into()), ..InspectOptions::default() }
}

#[test]
fn a_wrong_key_type_is_named() {
    let found = with_keys("guava/s1-long.bin", "{-4000..3999}", InspectOptions::default());
    assert!(found.rows[0].false_negatives > Some(7900) && found.is_unhealthy());
    assert!(found.inspection.advice[0].action.contains("present as int, so the key type"));

    let options = InspectOptions { key_type: Some(KeyType::Int), ..only("i32") };
    let found = with_keys("parquet/arrow-healthy.parquet", "{-1500..3199}", options);
    assert!(found.inspection.advice[0].action.contains("present as int32"));
}

#[test]
fn keys_that_were_never_added_are_not_blamed_on_their_type() {
    let found = with_keys("guava/s1-long.bin", "{5000..5999}", InspectOptions::default());
    let advice = &found.inspection.advice[0];
    assert!(advice.concern == Concern::LostKeys && !advice.action.contains("likely mistake"));
}

#[test]
fn a_key_need_be_in_only_one_row_group_or_table() {
    let found = with_keys("parquet/arrow-healthy.parquet", "user:{0..4699}", only("text"));
    assert!(found.rows.iter().all(|row| row.false_negatives == Some(0)));
    let found = with_keys("rocksdb/db", "user:{0000000..0199980..20}", InspectOptions::default());
    assert!(found.rows.iter().all(|row| row.false_negatives == Some(0)) && !found.is_unhealthy());
}

#[test]
fn keys_outside_every_table_are_lost() {
    let found = with_keys("rocksdb/db", "order:{0..99}", InspectOptions::default());
    assert!(found.inspection.advice[0].finding.starts_with("100 of the 100 keys"));
    assert!(found.is_unhealthy());
}

#[test]
fn every_kind_of_column_family_finds_its_keys() {
    let found =
        with_keys("rocksdb/families", "user:{000000000..000007980..20}", InspectOptions::default());
    assert!(found.rows.iter().any(|row| row.column_family.as_deref() == Some("reverse")));
    assert!(found.inspection.advice.iter().all(|advice| advice.concern != Concern::LostKeys));
}

#[test]
fn filters_that_pass_everything_prove_nothing() {
    let found = with_keys("parquet/arrow-saturated.parquet", "user:{0..99}", only("text"));
    assert!(found.inspection.caveats[0].contains("shows little in: text"));
}

#[test]
fn probes_that_are_members_are_dropped_if_known_and_noticed_if_not() {
    let folder = tempfile::tempdir().unwrap();
    let options = InspectOptions {
        probes: key_file(folder.path(), "user:{9000..19999}"),
        ..InspectOptions::default()
    };
    let found = inspect("guava/s1-string.bin", options.clone());
    assert_eq!(found.inspection.advice[0].concern, Concern::Unexpected);
    let found = with_keys("guava/s1-string.bin", "user:{0..9999}", options);
    assert_eq!((found.rows[0].queries, found.inspection.advice.len()), (Some(10_000), 0));
}

#[test]
fn columns_of_another_type_are_not_asked_and_no_key_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let probes = key_file(folder.path(), "secret:{0..99}");
    let options = InspectOptions { probes: probes.clone(), ..InspectOptions::default() };
    let found = inspect("parquet/arrow-healthy.parquet", options);
    assert!(
        found
            .rows
            .iter()
            .all(|row| row.queries.is_some() == (row.column.as_deref() == Some("text")))
    );
    assert!(found.inspection.caveats.iter().any(|it| it.ends_with("as int: i64, bare.")));
    assert!(!format!("{found:?}").contains("secret:"));

    let file = [sample("parquet/arrow-healthy.parquet")];
    let error = lab().inspect(&file, &InspectOptions { probes, ..only("i64") }).unwrap_err();
    assert!(error.to_string().contains("is not an integer"), "{error}");
}
