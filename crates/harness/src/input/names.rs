//! Names, in any letter case, and the nearest valid one to a mistake.

use serde::de::{DeserializeOwned, IntoDeserializer};

/// Lower case, with a dash for an underscore.
pub(super) fn plain(name: &str) -> String {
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
    let valid: Vec<&str> = valid.into_iter().collect();
    let given = shortened(given);
    let likeness = |name: &&&str| {
        let (name, given) = (plain(name), plain(&given));
        (1e6 * (strsim::jaro_winkler(&name, &given)
            + strsim::normalized_damerau_levenshtein(&name, &given))) as u64
    };
    let nearest = valid.iter().rev().max_by_key(likeness).unwrap_or(&"");
    format!(
        "unknown {what} `{given}`; did you mean `{nearest}`? The choices are: {}",
        valid.join(", ")
    )
}

/// As much of a user's text as a message can quote.
pub(super) fn shortened(text: &str) -> String {
    const MOST: usize = 60;
    text.chars().take(MOST).chain(text.chars().nth(MOST).map(|_| '…')).collect()
}

/// The variant of a saved enum that `given` names. Its names come from its serde attributes.
pub(super) fn variant<T: DeserializeOwned>(what: &str, given: &str) -> Result<T, String> {
    let parse = |name: &str| T::deserialize(IntoDeserializer::<Variants>::into_deserializer(name));
    parse(given).or_else(|Variants(valid)| {
        parse(choose(what, given, valid.iter().copied())?).map_err(|error| error.to_string())
    })
}

/// A serde error that keeps the list of valid names.
#[derive(Debug, thiserror::Error)]
#[error("expected one of {0:?}")]
struct Variants(&'static [&'static str]);

impl serde::de::Error for Variants {
    fn custom<T>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, valid: &'static [&'static str]) -> Self {
        Self(valid)
    }
}
