//! Short forms of numbers, for reports and terminal tables alike.
//!
//! Values have three significant digits. Bounds are rounded outward, so that a printed interval
//! never claims more than the measured one.

/// Stands for a value that is not a finite number.
const UNKNOWN: &str = "n/a";

/// A probability: a percentage down to 0.01%, and a power of ten below.
///
/// ```
/// use bloomlab_notation::show::rate;
/// assert_eq!(rate(0.0101), "1.01%");
/// assert_eq!(rate(5.8e-5), "5.80e-5");
/// ```
pub fn rate(p: f64) -> String {
    if p >= 1e-4 && (p * 100.0).is_finite() { format!("{}%", ratio(p * 100.0)) } else { ratio(p) }
}

/// A count: in full below a million (`27,000`), and rounded from there (`1.68M`, `4.3e12`).
pub fn count(n: u64) -> String {
    let x = n as f64;
    match n {
        0..1_000_000 => exact_count(n),
        1_000_000..999_500_000 => format!("{}M", number(x / 1e6)),
        _ => number(x),
    }
}

/// A size in binary units, such as `1.5 MiB`.
pub fn bytes(n: u64) -> String {
    const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = n.max(1).ilog2() / 10;
    let value = n as f64 / (1u64 << (10 * power)) as f64;
    let digits = if value < 1000.0 { number(value) } else { format!("{value:.0}") };
    format!("{digits} {}", UNITS[power as usize])
}

/// A ratio or any other plain number, without a sign for "times": `1.05`, `12.3`, `4,250`.
pub fn ratio(x: f64) -> String {
    if !x.is_finite() {
        return UNKNOWN.into();
    }
    if x == 0.0 {
        return "0".into();
    }
    // Rounding first finds the exponent of 9.996 as that of 10.0.
    let scientific = format!("{x:.2e}");
    match scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<i32>().ok()) {
        Some(exponent @ -3..=2) => format!("{x:.*}", (2 - exponent) as usize),
        Some(3..=5) if x > 0.0 => exact_count(scientific.parse().unwrap_or(x) as u64),
        _ => scientific,
    }
}

/// Every digit of a count, in groups of three.
pub fn exact_count(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", exact_count(n / 1000), n % 1000),
    }
}

/// A count that was asked for, and so must not be rounded: `100M`, `2^25` or `1,234,567`.
pub fn setting(n: u64) -> String {
    if n.to_string().trim_end_matches('0').len() <= 3 {
        count(n)
    } else if n.is_power_of_two() && n > 1_000_000 {
        format!("2^{}", n.ilog2())
    } else {
        exact_count(n)
    }
}

/// As [`ratio`], without trailing zeros: for settings and ticks, which are not measurements. A whole
/// number such as 1,024 keeps all its digits.
pub fn number(x: f64) -> String {
    if x.fract() == 0.0 && (1e3..1e6).contains(&x) {
        return count(x as u64);
    }
    without_trailing_zeros(&ratio(x))
}

/// As [`rate`], without trailing zeros.
pub fn round_rate(p: f64) -> String {
    without_trailing_zeros(&rate(p))
}

/// `low to high`, rounded outward.
pub fn span(low: f64, high: f64, show: fn(f64) -> String) -> String {
    format!("{} to {}", show(round_down(low)), show(round_up(high)))
}

fn without_trailing_zeros(text: &str) -> String {
    let (digits, suffix) = text.split_at(text.find(['e', '%']).unwrap_or(text.len()));
    match digits.contains('.') {
        true => format!("{}{suffix}", digits.trim_end_matches('0').trim_end_matches('.')),
        false => text.into(),
    }
}

/// Keeps a value such as 0.0105, which has no exact binary form, from moving a whole step.
const ROUNDING_SLACK: f64 = 1e-9;

/// The next number of three digits at or above `x`.
pub fn round_up(x: f64) -> f64 {
    to_three_digits(x, |digits| (digits - ROUNDING_SLACK).ceil())
}

fn round_down(x: f64) -> f64 {
    to_three_digits(x, |digits| (digits + ROUNDING_SLACK).floor())
}

fn to_three_digits(x: f64, round: fn(f64) -> f64) -> f64 {
    let step = 10f64.powf(x.log10().floor() - 2.0);
    let rounded = round(x / step) * step;
    if rounded.is_finite() { rounded } else { x }
}

/// `low to high` for the least and greatest of several values, or one value if they read the same.
pub fn range((low, high): (f64, f64), show: fn(f64) -> String) -> String {
    let (low, high) = (show(low), show(high));
    if low == high { low } else { format!("{low} to {high}") }
}

/// The first few of some names, and how many more there are.
pub fn few(names: impl Iterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 6;
    let mut names = names.fuse();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| name.to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), exact_count(more as u64)),
    }
}
