//! Tries each cause in turn.

use bloomlab_harness::{Cell, Conditions, Engine, Error, Ledger};
use bloomlab_results::{Diagnosis, Row, Verdict};
use bloomlab_theory::first_where;

use super::finding::{Finding, Outcome, against, held_to, measured};
use super::follow_ups::FollowUps;
use super::sample::Sample;
use super::{departure, hash_width, index, losses, probes, remedy, sizing, symptoms, target};

/// Above this rate, different faults look alike.
const READABLE_RATE: f64 = 0.3;

/// The cell's row with its diagnosis. It is measured again if it was held to a formula that the
/// filter does not follow.
pub(crate) fn diagnose(
    engine: &Engine,
    cell: &Cell,
    row: &Row,
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<Row, Error> {
    let follow_ups = &mut FollowUps::new(engine, cell, conditions, ledger);
    let (row, departure) = match departure::without_formula(follow_ups, row)? {
        Some((row, remark)) => (row, Some(remark)),
        None => (row.clone(), None),
    };
    let finding = match row.judged.verdict {
        Verdict::Broken => losses::explain(follow_ups, &row)?,
        _ if row.counted.refused > 0 => sizing::refused_keys(&row),
        Verdict::Worse => explain_excess(follow_ups, &row)?,
        _ if held_to(&row).is_none() => without_reference(follow_ups, &row)?,
        _ => sizing::by_formula(follow_ups, &row)?
            .unwrap_or_else(|| sizing::without_fault(cell, &row)),
    };
    let mut finding = remedy::fit(follow_ups, &row, finding)?;
    let remarks = departure.into_iter().chain(follow_ups.skipped());
    finding.evidence.extend(remarks.map(|remark| format!(" {remark}")));
    Ok(Row { diagnosed: finding.into(), ..row })
}

/// With no formula and no target, a filter can only be compared with itself.
fn without_reference(follow_ups: &mut FollowUps, row: &Row) -> Result<Finding, Error> {
    let mut finding = None;
    if let Some((random, _)) = follow_ups.on_random_keys(row.counted.fpr)? {
        finding = symptoms::keys_or_deletions(follow_ups, row, &random)?;
        if finding.is_none() && random.judged.fpr_low > sizing::USELESS_RATE {
            let (reason, remedy) =
                ("it is too small for any use", "Give it more memory for each key.");
            let undersized = Finding::new(Diagnosis::Undersized, reason, measured(row), remedy);
            finding = symptoms::always_positive(follow_ups, &random)?.or(Some(undersized));
        }
    }
    Ok(finding.unwrap_or_else(|| sizing::without_fault(&follow_ups.whole, row)))
}

fn explain_excess(follow_ups: &mut FollowUps, row: &Row) -> Result<Finding, Error> {
    let mut search = Search { follow_ups, lacks_hits: false, neighbour: None };
    let mut found = search.run(row)?;
    if found.is_none() && std::mem::take(&mut search.lacks_hits) {
        search.follow_ups.try_harder();
        found = search.run(row)?;
    }
    let finding = match found {
        Some(finding) => finding,
        None if row.counted.fpr > 0.995 && row.theory.fpr < sizing::USELESS_RATE => {
            symptoms::says_present(search.follow_ups, row)
        }
        None => sizing::by_formula(search.follow_ups, row)?.unwrap_or_else(|| search.unknown(row)),
    };
    Ok(match &search.neighbour {
        Some(neighbour) => symptoms::at_some_sizes(finding, neighbour, &against(neighbour)),
        None => finding,
    })
}

/// One pass over the causes of an excess.
struct Search<'a, 'b> {
    follow_ups: &'a mut FollowUps<'b>,
    /// Whether a test was left open because the budget held it to few hits.
    lacks_hits: bool,
    /// A filter of nearly the same size that has no excess.
    neighbour: Option<Row>,
}

impl Search<'_, '_> {
    fn run(&mut self, row: &Row) -> Result<Option<Finding>, Error> {
        let Some((random, formula)) = self.follow_ups.on_random_keys(row.counted.fpr)? else {
            return Ok(None);
        };
        if let Some(finding) = symptoms::keys_or_deletions(self.follow_ups, row, &random)? {
            return Ok(Some(finding));
        }
        if random.judged.verdict != Verdict::Worse {
            self.note(Outcome::Unclear);
            return Ok(None);
        }
        if self.neighbour.is_none() {
            self.neighbour = symptoms::neighbour_without_excess(self.follow_ups, &random)?;
            self.follow_ups.keeps_size = self.neighbour.is_some();
        }
        if let Some(finding) = symptoms::always_positive(self.follow_ups, &random)? {
            return Ok(Some(finding));
        }
        match formula {
            Some(formula) => self.in_array(Sample { row: random, formula }),
            None if self.neighbour.is_some() => Ok(None),
            None => target::explain(self.follow_ups, row, &random),
        }
    }

    /// Each cause but the first is named only once those before it are ruled out.
    fn in_array(&mut self, at: Sample) -> Result<Option<Finding>, Error> {
        let at = &readable(self.follow_ups, at)?;
        if at.row.judged.verdict != Verdict::Worse || at.row.counted.fpr >= 1.0 {
            return Ok(None);
        }
        self.follow_ups.take_starved();
        // A narrow hash would do the same harm at the next size.
        let narrow = match self.neighbour {
            Some(_) => Outcome::Excluded,
            None => hash_width::narrow_hash(self.follow_ups, at)?,
        };
        let narrow = self.note(narrow);
        if let Outcome::Found(finding) = narrow {
            return Ok(Some(finding));
        }
        let single = index::single_probe(self.follow_ups, at)?;
        let unreachable = index::unreachable_bits(self.follow_ups, at, single.as_ref())?;
        let is_open = match (narrow, self.note(unreachable)) {
            (_, Outcome::Found(finding)) => return Ok(Some(finding)),
            (Outcome::Excluded, Outcome::Excluded) => false,
            (Outcome::Excluded, Outcome::Unclear) => true,
            _ => return Ok(None),
        };
        let uneven = index::uneven_index(self.follow_ups, at, single.as_ref())?;
        let last = match self.note(uneven) {
            // Unused positions are the extreme of an uneven index. If the filter cannot be filled
            // far enough to tell the two apart, the milder name is still true.
            found @ Outcome::Found(_) if !is_open || self.follow_ups.skipped().is_some() => found,
            // A sound k = 1 clears the whole index.
            Outcome::Excluded if !is_open || single.is_some() => {
                probes::among_probes(self.follow_ups, at, single.as_ref())?
            }
            _ => return Ok(None),
        };
        Ok(match self.note(last) {
            Outcome::Found(finding) => Some(finding),
            Outcome::Excluded | Outcome::Unclear => None,
        })
    }

    fn note(&mut self, outcome: Outcome) -> Outcome {
        self.lacks_hits |= self.follow_ups.take_starved() && matches!(outcome, Outcome::Unclear);
        outcome
    }

    fn unknown(&self, row: &Row) -> Finding {
        let (why, remedy) = match self.lacks_hits {
            true => (
                "The follow-up measurements had too few hits to single out a cause.",
                format!(
                    "Run it again with a larger budget, of about {:.0e}.",
                    10.0 * self.follow_ups.whole.setup.budget as f64
                ),
            ),
            false => (
                "The follow-up measurements fit no one cause.",
                "Size it by measurement and not by its promise, or use another filter.".into(),
            ),
        };
        Finding::new(Diagnosis::Unknown, "", format!("{} {why}", measured(row)), remedy)
    }
}

/// The same filter with few enough keys for its rate to tell one fault from another.
fn readable(follow_ups: &mut FollowUps, mut at: Sample) -> Result<Sample, Error> {
    while at.row.counted.fpr > READABLE_RATE
        && at.row.asked.n >= 4
        && at.row.theory.fpr < at.row.judged.fpr_low
    {
        // With a large k, a quarter of the keys could leave too few hits to read.
        let (small, n) = (at.shrunk(at.share()), at.row.asked.n);
        let fewer = first_where(n / 4, n - n / 4, |n| small.rate(n) >= READABLE_RATE / 30.0);
        let lighter = follow_ups.sample(
            fewer.unwrap_or(n / 2),
            follow_ups.capacity(),
            READABLE_RATE / 100.0,
        )?;
        let Some(lighter) = lighter else { break };
        at = lighter;
    }
    Ok(at)
}
