//! Comma lists.

/// The items of comma lists.
pub fn items(values: &[String]) -> impl Iterator<Item = &str> {
    values.iter().flat_map(|value| value.split(',')).map(str::trim).filter(|item| !item.is_empty())
}

/// The same for whole numbers. A comma that groups digits is refused, since it would silently turn
/// one large number into several small ones.
pub fn numbers(values: &[String]) -> Result<Vec<&str>, String> {
    let is_group = |item: &str| {
        item.len() == 3 && item.starts_with('0') && item.bytes().all(|byte| byte.is_ascii_digit())
    };
    if items(values).any(is_group) {
        return Err("a comma separates values; group digits with `_`, as in 1_000_000".into());
    }
    Ok(items(values).collect())
}
