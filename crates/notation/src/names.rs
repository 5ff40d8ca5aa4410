//! Names, in any letter case, and the nearest valid one to a mistake.

/// Lower case, with a dash for an underscore.
pub fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}

/// The valid name that `given` spells, or a message with the nearest one.
pub fn choose<'a>(
    what: &str,
    given: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> Result<&'a str, String> {
    let valid: Vec<&str> = valid.into_iter().collect();
    let wanted = plain(given);
    valid
        .iter()
        .copied()
        .find(|name| plain(name) == wanted)
        .ok_or_else(|| unknown(what, given, valid))
}

/// Says that `given` is no `what`, with the nearest valid name and all the others.
pub fn unknown<'a>(what: &str, given: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let (given, valid): (_, Vec<&str>) = (shortened(given), valid.into_iter().collect());
    let (nearest, choices) = (nearest(&given, &valid).unwrap_or_default(), valid.join(", "));
    format!("unknown {what} `{given}`; did you mean `{nearest}`? The choices are: {choices}")
}

/// Whether `given` looks like a slip for a valid name, or like part of one, and not like a name of
/// its own.
pub fn is_slip(given: &str, valid: &[&str]) -> bool {
    let given = plain(&shortened(given));
    valid.iter().map(|name| plain(name)).any(|name| {
        strsim::damerau_levenshtein(&name, &given) <= given.len().div_ceil(4)
            || name.starts_with(&given)
            || name.split('-').any(|word| word == given)
    })
}

fn nearest<'a>(given: &str, valid: &[&'a str]) -> Option<&'a str> {
    let likeness = |name: &str| {
        let (name, given) = (plain(name), plain(given));
        strsim::jaro_winkler(&name, &given) + strsim::normalized_damerau_levenshtein(&name, &given)
    };
    valid.iter().copied().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// As much of a user's text as a message can quote.
pub fn shortened(text: &str) -> String {
    const MOST: usize = 60;
    text.chars().take(MOST).chain(text.chars().nth(MOST).map(|_| '…')).collect()
}
