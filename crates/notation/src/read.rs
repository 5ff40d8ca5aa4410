//! Numbers as people type them: `100M`, `1e8`, `1_000_000`, `2^25`, `1%`, `64MiB`, `1..16`.

use std::ops::RangeInclusive;

use crate::names::shortened;

/// A whole number from 0 up. `k`, `M`, `G` or `B`, and `T` are powers of 1000.
pub fn count(text: &str) -> Result<u64, String> {
    whole(text, |suffix| {
        if suffix.eq_ignore_ascii_case("b") { Some(1_000_000_000) } else { multiple(suffix) }
    })
}

/// A whole number from 1 up.
pub fn positive(text: &str) -> Result<u64, String> {
    not_zero(count(text)?)
}

/// A size in bits, which may also be given in bytes: `2^25`, `1.6G`, `64MiB`.
pub fn bits(text: &str) -> Result<u64, String> {
    let suffix = split(text).1;
    if suffix.eq_ignore_ascii_case("b") || matches!(suffix, "Kb" | "Mb" | "Gb") {
        return Err(format!(
            "`{}` could mean bits or bytes; write `8M` for bits and `1MB` for bytes",
            shortened(text)
        ));
    }
    not_zero(whole(text, |suffix| {
        let suffix = suffix.to_ascii_lowercase();
        match suffix.strip_suffix("bits").or(suffix.strip_suffix("bit")) {
            Some(prefix) => multiple(prefix),
            None => in_bytes(&suffix).map(|bytes| bytes * 8).or_else(|| multiple(&suffix)),
        }
    })?)
}

/// A size in bytes: `512MiB`, `2GB`, `2G`.
pub fn bytes(text: &str) -> Result<u64, String> {
    let rounded = |(number, scale): (f64, u64)| (number * scale as f64) as u64;
    let (number, suffix) = split(text);
    let scale = in_bytes(&suffix.to_ascii_lowercase()).or_else(|| multiple(suffix));
    not_zero(real(number).zip(scale).map(rounded).ok_or_else(|| not_a_number(text))?)
}

/// A positive number that need not be whole.
pub fn positive_real(text: &str) -> Result<f64, String> {
    let (number, suffix) = split(text);
    let value = real(number).zip(multiple(suffix)).map(|(number, scale)| number * scale as f64);
    let value = value.filter(|value| value.is_finite()).ok_or_else(|| not_a_number(text))?;
    if value > 0.0 { Ok(value) } else { Err("it must be above 0".into()) }
}

/// A rate between 0 and 1: `0.01`, `1%`, `1e-6`, `2^-16`.
pub fn rate(text: &str) -> Result<f64, String> {
    match fraction(text)? {
        rate if rate > 0.0 && rate < 1.0 => Ok(rate),
        _ => Err(format!(
            "a rate lies between 0 and 1, such as 0.01 or 1%, not `{}`",
            shortened(text)
        )),
    }
}

/// A share from 0 to 1, both included: `0`, `0.1`, `90%`.
pub fn share(text: &str) -> Result<f64, String> {
    match fraction(text)? {
        share @ ..=1.0 => Ok(share),
        _ => Err(format!("a share is from 0 to 1, such as 0.1 or 10%, not `{}`", shortened(text))),
    }
}

fn fraction(text: &str) -> Result<f64, String> {
    let value = match text.trim().strip_suffix('%') {
        // Shifting the decimal point in the text keeps 0.07% equal to 0.0007, as dividing would not.
        Some(percent) => {
            real(&format!("{}e-2", percent.trim())).or_else(|| Some(real(percent)? / 100.0))
        }
        None => real(text),
    };
    value.ok_or_else(|| not_a_number(text))
}

/// One number from 1 to `most`, or an inclusive range of them: `7`, `1..16`.
pub fn range(text: &str, most: u32) -> Result<RangeInclusive<u32>, String> {
    let ends = text
        .split_once("..=")
        .or(text.split_once(".."))
        .or(text.split_once('-').filter(|ends| !ends.0.trim().is_empty()));
    let (first, last) = ends.unwrap_or((text, text));
    let end = |text: &str| match count(text)? {
        end if (1..=most.into()).contains(&end) => Ok(end as u32),
        end => Err(format!("it must be from 1 to {most}, not {end}")),
    };
    let range = end(first)?..=end(last)?;
    if range.is_empty() {
        Err(format!("the range `{}` runs backwards", shortened(text)))
    } else {
        Ok(range)
    }
}

fn whole(text: &str, scale: impl Fn(&str) -> Option<u64>) -> Result<u64, String> {
    let (number, suffix) = split(text);
    let scale = scale(suffix).ok_or_else(|| not_a_number(text))?;
    let too_large = || format!("`{}` is too large", shortened(text.trim()));
    // Integers are read exactly: a seed can have more digits than a float.
    if let Ok(exact) = number.replace('_', "").parse::<u64>() {
        return exact.checked_mul(scale).ok_or_else(too_large);
    }
    let value = real(number).ok_or_else(|| not_a_number(text))? * scale as f64;
    if value >= u64::MAX as f64 {
        Err(too_large())
    } else if (value - value.round()).abs() > value * 1e-15 {
        Err(format!("`{}` is not a whole number", shortened(text.trim())))
    } else {
        Ok(value.round() as u64)
    }
}

/// The number, and the letters after it.
fn split(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (number, suffix) =
        text.split_at(text.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len());
    (number.trim_end(), suffix)
}

/// A finite number from 0 up, or a power such as `2^25`.
fn real(text: &str) -> Option<f64> {
    let plain = |text: &str| {
        text.trim().replace('_', "").parse::<f64>().ok().filter(|value| value.is_finite())
    };
    let (base, exponent) = text.split_once('^').unwrap_or((text, "1"));
    let base = plain(base).filter(|base| base.is_sign_positive())?;
    Some(libm::pow(base, plain(exponent)?)).filter(|value| value.is_finite())
}

fn multiple(suffix: &str) -> Option<u64> {
    let suffix = suffix.to_ascii_lowercase();
    let (letter, base) = suffix
        .strip_suffix('i')
        .filter(|letter| !letter.is_empty())
        .map_or((&*suffix, 1000u64), |letter| (letter, 1024));
    ["", "k", "m", "g", "t"]
        .iter()
        .position(|&name| name == letter)
        .map(|power| base.pow(power as u32))
}

fn in_bytes(suffix: &str) -> Option<u64> {
    multiple(suffix.strip_suffix("bytes").or(suffix.strip_suffix('b'))?)
}

fn not_zero(value: u64) -> Result<u64, String> {
    if value > 0 { Ok(value) } else { Err("it must be at least 1".into()) }
}

fn not_a_number(text: &str) -> String {
    let quoted = shortened(text.trim());
    if quoted.starts_with('-') {
        format!("`{quoted}` is negative")
    } else {
        format!("`{quoted}` is not a number; write it like 1000, 1_000_000, 100M, 1e8, 2^25 or 9.6")
    }
}
