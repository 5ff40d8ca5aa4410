//! Comma lists.

fn items(values: &[String]) -> impl Iterator<Item = &str> {
    values.iter().flat_map(|value| value.split(',')).map(str::trim).filter(|item| !item.is_empty())
}

/// The items of comma lists, of which there must be at least one.
pub fn of<T>(
    values: &[String],
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let parsed = items(values).map(parse).collect::<Result<Vec<T>, String>>()?;
    if parsed.is_empty() { Err("it needs at least one value".into()) } else { Ok(parsed) }
}

/// Comma lists of whole numbers. A comma that groups digits is refused, since it would silently
/// turn one large number into several small ones.
pub fn of_numbers(
    values: &[String],
    parse: fn(&str) -> Result<u64, String>,
) -> Result<Vec<u64>, String> {
    let is_group = |item: &str| {
        item.len() == 3 && item.starts_with('0') && item.bytes().all(|byte| byte.is_ascii_digit())
    };
    if items(values).any(is_group) {
        return Err("a comma separates values; group digits with `_`, as in 1_000_000".into());
    }
    of(values, parse)
}
