//! The floor that a narrow hash sets.

use bloomlab_results::{Axis, Row, TOLERANCE, Verdict};

use super::{Conclusions, evidence, fails, matches, reservation};
use crate::axes::split;
use crate::format::{number, rate, round_rate, setting};
use crate::group::{highest, lowest, select};
use crate::prose::{self, list};

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    let n = |row: &Row| row.asked.n as f64;
    let name = |row: &Row| row.asked.hash.clone().unwrap_or_else(|| row.asked.backend.clone());
    let (narrow, wide): (Vec<&Row>, Vec<&Row>) =
        rows.iter().partition(|row| row.theory.narrow_hash_fpr.is_some());

    let mut limit = None;
    for cells in split(&narrow, &[Axis::Hash]) {
        let Some(last) = highest(&cells, n) else { continue };
        let (Some(bits), Some(predicted)) = (last.built.hash_bits, last.theory.narrow_hash_fpr)
        else {
            continue;
        };
        let digests = f64::from(bits).exp2();
        let floor = bloomlab_theory::hash_floor(last.asked.n, bits.into());
        let fit = if (last.judged.fpr_low..=last.judged.fpr_high).contains(&predicted) {
            "inside"
        } else {
            "outside"
        };
        out.find(
            format!("By formula, {}, a {bits}-bit hash, sets a floor of {} at n = {}, whatever the memory.", name(last), rate(floor), setting(last.asked.n)),
            format!("{} With the floor, 1 − (1 − 2^−{bits})^n, theory becomes {}, which is {fit} that interval.", evidence(last), rate(predicted)),
        );
        let onset = number(TOLERANCE * last.theory.fpr * digests);
        if let Some(first) = lowest(&select(&cells, |row| row.judged.verdict == Verdict::Worse), n)
        {
            out.find(
                format!(
                    "{} is first shown to be worse than theory at n = {}.",
                    name(first),
                    setting(first.asked.n)
                ),
                format!(
                    "By formula, the floor adds {} to a rate of {} from about n = {onset}.",
                    round_rate(TOLERANCE),
                    rate(last.theory.fpr)
                ),
            );
        }
        limit.get_or_insert(format!(
            "Keep n below {} × p × 2^{bits} with a {bits}-bit hash: about {onset} keys for p = {}. More memory does not lower the floor.",
            number(TOLERANCE), rate(last.theory.fpr)
        ));
    }

    let mut sound = Vec::new();
    for cells in split(&select(&wide, |row| row.asked.hash.is_some()), &[Axis::Hash]) {
        let Some(last) =
            highest(&select(&cells, matches), n).filter(|_| !cells.iter().any(|row| fails(row)))
        else {
            continue;
        };
        out.find(
            format!("{} still matches theory at n = {}.", name(last), setting(last.asked.n)),
            format!("Its verdicts: {}. {}", prose::tally(&cells), evidence(last)),
        );
        sound.extend(cells);
    }
    if !sound.is_empty() {
        out.recommend(format!(
            "Use a hash of 64 bits or more, such as {}.{}",
            list(sound.iter().map(|row| name(row))),
            reservation(&sound)
        ));
    }
    out.recommendations.extend(limit);
}
