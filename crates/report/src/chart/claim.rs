//! The title of a chart: the one point that its rows make.

use bloomlab_results::{Axis, ChartKind, Row, Verdict};
use itertools::Itertools;

use crate::axes::{self, SIZES, split};
use crate::findings::{Outcome, Study, excess, goal, refused_share, rule_of_thumb_k};
use crate::group::{highest, lowest, select};
use crate::{format, prose, rates};

/// Families are compared near the rate that is asked for most.
const USUAL_RATE: f64 = 0.01;

/// More names than this are counted instead.
const MAX_NAMES: usize = 3;

/// What a chart of this kind shows of these rows, of which there is at least one. It names the
/// `lead` row, on which the report's first finding rests, in preference to others.
pub fn of(study: &Study, kind: ChartKind, rows: &[&Row], lead: Option<&Row>) -> String {
    let names = Names::of(study, rows);
    let particular = match kind {
        ChartKind::TradeOff => near_usual_rate(rows, &names).or_else(|| extremes(rows, &names)),
        ChartKind::Growth => growth(rows, &names),
        ChartKind::BestK => best_k(rows),
        ChartKind::FalseNegatives => Some(losses(rows, &names)),
        ChartKind::Rate | ChartKind::HeatMap | ChartKind::Target => None,
    };
    particular.unwrap_or_else(|| verdict(rows, &names, lead))
}

/// The first of the rows that do most harm.
pub fn worst<'a>(study: &Study, rows: &[&'a Row]) -> Option<&'a Row> {
    rows.iter().copied().rev().max_by_key(|row| harm(study, row))
}

/// A key that is greater for a row that does more harm.
pub fn harm(study: &Study, row: &Row) -> impl Ord + use<> {
    let outcome = Outcome::of(row);
    let (fails, is_usual) = (outcome >= Outcome::Worse, study.is_usual(row));
    // The bits of a positive number rank as the number does.
    let size = if outcome.is_fault() { excess(row) } else { row.counted.fpr / goal(row) };
    (fails && is_usual, outcome, is_usual, size.max(0.0).to_bits())
}

/// How the rows of one chart are told apart: by the filter, and by where it was measured.
struct Names<'a> {
    study: &'a Study<'a>,
    who: Vec<Axis>,
    place: Vec<Axis>,
}

impl<'a> Names<'a> {
    fn of(study: &'a Study, rows: &[&Row]) -> Self {
        let telling = axes::telling(rows, &axes::except(&[]));
        let place = telling
            .iter()
            .copied()
            .filter(|&axis| ![Axis::Backend, Axis::Hash, Axis::Label].contains(&axis));
        let hash = telling.contains(&Axis::Hash).then_some(Axis::Hash);
        Self {
            study,
            who: [Axis::Backend].into_iter().chain(hash).collect(),
            place: place.collect(),
        }
    }

    fn who(&self, row: &Row) -> String {
        self.study.filter(row)
    }

    /// The settings that single the row out, in brackets, but for those that are said anyway.
    fn place(&self, row: &Row, said: &[Axis]) -> String {
        let place = self.place.iter().copied().filter(|axis| !said.contains(axis)).collect_vec();
        match axes::describe(row, &place).as_str() {
            "" => String::new(),
            place => format!(" ({place})"),
        }
    }

    /// The filters whose rows all pass a test, and then the form of a verb that agrees with them.
    fn all(&self, rows: &[&Row], test: fn(&Row) -> bool, verb: [&str; 2]) -> Option<String> {
        let filters = split(rows, &self.who);
        let passed = filters.iter().filter(|rows| rows.iter().all(|row| test(row))).collect_vec();
        let who = match passed.len() {
            0 => return None,
            1..=MAX_NAMES => prose::list(passed.iter().map(|rows| self.who(rows[0]))),
            count if count == filters.len() => format!("All {count} filters"),
            count => format!("{count} of the {}", filters.len()),
        };
        Some(format!("{who} {}", verb[usize::from(passed.len() > 1)]))
    }
}

fn verdict(rows: &[&Row], names: &Names, lead: Option<&Row>) -> String {
    let study = names.study;
    // A chart of rates is titled by a rate, if one fails.
    let by_rate = select(rows, |row| matches!(Outcome::of(row), Outcome::Worse | Outcome::Missed));
    let row = lead
        .filter(|lead| by_rate.contains(lead))
        .or(worst(study, &by_rate))
        .or(worst(study, rows))
        .unwrap_or(rows[0]);
    let verb = match rows.iter().map(|row| row.asked.fpr.is_some()).all_equal_value() {
        Ok(true) => ["meets its target", "meet their target"],
        Ok(false) => ["matches theory", "match theory"],
        Err(_) => ["passes", "pass"],
    };
    let sound = names.all(rows, |row| Outcome::of(row) == Outcome::Fine, verb);
    match Outcome::of(row) {
        Outcome::Fine if rows.len() == 1 => {
            format!("{}, at {}", sound.unwrap_or_default(), format::measured(row))
        }
        Outcome::Fine => {
            let all = prose::share(rows.len(), rows.len(), "measurement");
            format!("{} in {all}", sound.unwrap_or_default())
        }
        Outcome::Open => {
            let open = select(rows, |row| Outcome::of(row) == Outcome::Open).len();
            let who = (split(rows, &names.who).len() == 1).then(|| names.who(row));
            format!(
                "{} to fail, but {} too uncertain to tell",
                who.map_or("No filter is shown".into(), |who| who + " is not shown"),
                prose::share(open, rows.len(), "measurement")
                    + if open == 1 { " is" } else { " are" }
            )
        }
        _ => {
            let fault = fault(row, names) + &further(row, &by_rate, names).unwrap_or_default();
            [fault].into_iter().chain(sound.or_else(|| safe_from(rows))).join("; ")
        }
    }
}

/// What is wrong with a row.
fn fault(row: &Row, names: &Names) -> String {
    let (reference, name) = reference(row);
    let what = match Outcome::of(row) {
        Outcome::Lost => format!("loses {} of its members", format::rate(row.counted.fnr)),
        Outcome::Refused if row.counted.refused == 0 => "can fail to build".into(),
        Outcome::Refused => format!("refuses {} of its keys", format::rate(refused_share(row))),
        Outcome::Patterned => format!(
            "gives a suspiciously low {}, where theory has {}",
            format::measured(row),
            format::rate(row.theory.fpr)
        ),
        _ => match format::multiple(row, reference) {
            Some(times) => format!("gives {}, {times} times its {name}", format::measured(row)),
            None => format!("gives {}", format::measured(row)),
        },
    };
    let outcome = Outcome::of(row);
    let said = if outcome == Outcome::Missed { &[Axis::Fpr][..] } else { &[] };
    let absent = prose::absent(row).filter(|_| outcome < Outcome::Refused);
    let absent = absent.map(|which| format!(", on {which}")).unwrap_or_default();
    format!("{} {what}{absent}{}", names.who(row), names.place(row, said))
}

/// The row that does most harm need not be the furthest off, which is the one that catches the eye.
fn further(row: &Row, failing: &[&Row], names: &Names) -> Option<String> {
    let times = |row: &Row| row.counted.fpr / reference(row).0;
    let alike = select(failing, |it| {
        names.who(it) == names.who(row) && Outcome::of(it) == Outcome::of(row)
    });
    let most = times(highest(&alike, times)?);
    (most > 1.2 * times(row))
        .then(|| format!(", and up to {} times elsewhere", format::ratio(most)))
}

/// The size from which on nothing fails. A miss that theory predicts may come back between the rows.
fn safe_from(rows: &[&Row]) -> Option<String> {
    let failing = select(rows, |row| Outcome::of(row).is_fault());
    let largest = failing.iter().map(|row| row.asked.n).max()?;
    let safe = rows.iter().map(|row| row.asked.n).filter(|&n| n > largest).min()?;
    let is_unforeseen = failing.iter().all(|row| row.judged.verdict == Verdict::Worse);
    is_unforeseen.then(|| format!("no failure is seen from n = {} up", format::setting(safe)))
}

fn losses(rows: &[&Row], names: &Names) -> String {
    let none = names.all(rows, |row| row.counted.false_negatives == 0, ["loses none", "lose none"]);
    match highest(&select(rows, |row| Outcome::of(row) == Outcome::Lost), |row| row.counted.fnr) {
        Some(row) => [fault(row, names)].into_iter().chain(none).join("; "),
        None => "No member is lost".into(),
    }
}

/// Of the filters that give about the usual rate, the thriftiest, beside the first of the others.
fn near_usual_rate(rows: &[&Row], names: &Names) -> Option<String> {
    let distance = |row: &Row| (row.counted.fpr / USUAL_RATE).ln().abs();
    let near = select(rows, |row| can_be_chosen(row) && distance(row) < 3f64.ln());
    let filters = split(&near, &names.who);
    let nearest = filters.iter().filter_map(|rows| lowest(rows, distance)).collect_vec();
    let overhead = |row: &Row| row.built.bits_per_key / -row.counted.fpr.log2();
    let best = lowest(&nearest, overhead)?;
    let other = *nearest.iter().find(|&&row| row != best)?;
    let bits = |row: &Row| format::ratio(row.built.bits_per_key);
    let is_swept = rows.len() > 2 * split(rows, &names.who).len();
    is_swept.then(|| {
        format!(
            "Near a rate of {}, {} does most with its memory: {} in {} bits per key; {} takes {} bits for {}",
            format::round_rate(USUAL_RATE),
            names.who(best),
            format::measured(best),
            bits(best),
            names.who(other),
            bits(other),
            format::measured(other)
        )
    })
}

/// The lowest and the highest rate, each with its memory.
fn extremes(rows: &[&Row], names: &Names) -> Option<String> {
    let rows = select(rows, can_be_chosen);
    let (best, last) = (lowest(&rows, rates::cited)?, highest(&rows, rates::cited)?);
    let gives = |row: &Row| {
        let rate = match rates::cited(row) > 0.0 {
            true => format::measured(row),
            false => "no false positives".into(),
        };
        let memory = format::memory(row);
        format!("{} gives {rate} in {memory}{}", names.who(row), names.place(row, &SIZES))
    };
    (rows.len() > 1).then(|| format!("{}; {}", gives(best), gives(last)))
}

/// What the filters come to at the highest load.
fn growth(rows: &[&Row], names: &Names) -> Option<String> {
    let filters = split(rows, &axes::except(&[Axis::N]));
    let fullest = filters.iter().filter_map(|rows| highest(rows, axes::load)).collect_vec();
    let load = axes::load(highest(&fullest, axes::load)?);
    let fullest = select(&fullest, |row| axes::load(row) > 0.97 * load);
    let holding = select(&fullest, can_be_chosen);
    let gives = |row: &Row| format!("{} gives {}", names.who(row), format::measured(row));
    let with_bits =
        |row| format!("{} in {} bits per key", gives(row), format::ratio(row.built.bits_per_key));
    let best = lowest(&holding, rates::cited).map(with_bits);
    let last = highest(&holding, rates::cited).filter(|_| holding.len() > 1).map(gives);
    let refusing = highest(&select(&fullest, |row| row.counted.refused > 0), refused_share);
    let refuses = |row| {
        format!("{} refuses {} of its keys", names.who(row), format::rate(refused_share(row)))
    };
    let parts = [best, last, refusing.map(refuses)].into_iter().flatten().collect_vec();
    (!parts.is_empty()).then(|| {
        format!("At {} times the keys planned, {}", format::number(load), prose::list(parts))
    })
}

fn best_k(rows: &[&Row]) -> Option<String> {
    let rows = select(rows, |row| row.built.k.is_some());
    let gap = |row: &Row| (f64::from(row.built.k.unwrap_or(0)) - rule_of_thumb_k(row)).abs();
    let largest = highest(&rows, |row| row.built.bits_per_key)?;
    let best = lowest(
        &select(&rows, |row| row.built.bits_per_key > 0.97 * largest.built.bits_per_key),
        |row| row.theory.fpr,
    )?;
    Some(format!(
        "The best k stays within {} of (m/n)·ln 2; at {} bits per key, k = {} gives {} in theory",
        format::number((gap(highest(&rows, gap)?) * 10.0).ceil() / 10.0),
        format::number(best.built.bits_per_key),
        best.built.k?,
        format::rate(best.theory.fpr)
    ))
}

/// Whether the row holds all its keys, and owes its rate to no lucky pattern in them.
fn can_be_chosen(row: &Row) -> bool {
    !matches!(Outcome::of(row), Outcome::Lost | Outcome::Refused | Outcome::Patterned)
}

/// The rate that the row is held to, and its name.
fn reference(row: &Row) -> (f64, String) {
    match row.asked.fpr.filter(|_| Outcome::of(row) != Outcome::Worse) {
        Some(target) => (target, format!("target of {}", format::round_rate(target))),
        None => (row.theory.fpr, "theory".into()),
    }
}
