//! Fits a remedy to who has the filter. A finding's own is for those who can change its code. The
//! user of a real system needs a setting, another version or another library.

use std::sync::Arc;

use bloomlab_filters::{BACKENDS, Backend, Settings, Sizes, System};
use bloomlab_harness::{Chosen, Error, Setup};
use bloomlab_notation::show::{bytes, rate};
use bloomlab_results::{Diagnosis, Row, TOLERANCE};
use bloomlab_theory::Size;

use super::finding::{FEWEST_HITS, Finding};
use super::follow_ups::FollowUps;
use super::sizing::USUAL_RATE;

/// Settings that are measured before the search gives up.
const MOST_TRIED: usize = 4;

/// With no target, a setting serves if it comes within this factor of what the formula promised.
const NEAR_ENOUGH: f64 = 1.25;

pub(super) fn fit(
    follow_ups: &mut FollowUps,
    row: &Row,
    finding: Finding,
) -> Result<Finding, Error> {
    use Diagnosis::*;
    let info = *follow_ups.whole.setup.info();
    let from_outside = match finding.diagnosis {
        Healthy | FalseNegatives => return Ok(finding),
        Unknown if row.judged.limited_by.is_some() => return Ok(finding),
        KeyPattern => "hash each key with xxh3 or SHA-256 first, and give it the digest",
        NarrowHash | UnreachableBits => "split the keys over several smaller filters",
        _ => "use another library; `bloomlab advise` ranks filters for this need",
    };
    let remedy = match (info.system, finding.diagnosis) {
        (Some(_), KeyPattern) => format!("Its hash is fixed, so {from_outside}."),
        (Some(_), Undersized | Unknown) => {
            setting(follow_ups, row, &finding)?.unwrap_or(finding.remedy.clone())
        }
        (Some(_), _) => match setting(follow_ups, row, &finding)? {
            Some(setting) => format!("{setting} Or {from_outside}."),
            None => format!("No setting of it was found to mend that, so {from_outside}."),
        },
        (None, Undersized | Unknown) => return Ok(finding),
        _ if follow_ups.is_foreign() => {
            format!("{} If the code is not yours, {from_outside}.", finding.remedy)
        }
        (None, KeyPattern | NarrowHash) if info.hashing.is_chosen() => {
            "Use a 64-bit hash that mixes well, such as xxh3.".into()
        }
        (None, _) => return Ok(finding),
    };
    Ok(Finding { remedy, ..finding })
}

/// A way to configure a system, and what its model expects of that.
struct Candidate {
    setup: Setup,
    system: System,
    options: String,
    memory: u64,
    expected: f64,
}

/// The smallest setting that its model expects to serve, and that a measurement does not refute.
fn setting(
    follow_ups: &mut FollowUps,
    row: &Row,
    finding: &Finding,
) -> Result<Option<String>, Error> {
    let (goal, slack) = match (row.asked.fpr, finding.diagnosis) {
        (Some(target), _) if row.judged.fpr_high > target => (target, 1.0 + TOLERANCE),
        (None, Diagnosis::Undersized | Diagnosis::WrongK) => (USUAL_RATE, 1.0 + TOLERANCE),
        _ => (row.theory.fpr, NEAR_ENOUGH),
    };
    let own = follow_ups.whole.setup.clone();
    let Some(system) = own.info().system else { return Ok(None) };
    let today = (system.options)(&own.order());
    let mut candidates: Vec<_> =
        variants(&own, follow_ups.whole.design.keys_per_filter().is_none())
            .filter_map(candidate)
            .filter(|it| it.expected <= goal * slack)
            .filter(|it| it.options != today || it.system.version != system.version)
            .collect();
    candidates.sort_by_key(|it| it.memory);

    let (mut tried, mut least_memory) = (0, 0);
    for Candidate { setup, system: its, options, memory, expected } in candidates {
        if memory < least_memory || tried == MOST_TRIED {
            continue;
        }
        let is_same_backend = setup.info().name == own.info().name;
        let can_afford = follow_ups.can_afford(setup.asked.n);
        let found = if can_afford { follow_ups.glance(setup, goal)? } else { None };
        let result = match found {
            Some(found) if found.counted.refused > 0 || found.judged.fpr_low > goal * slack => {
                tried += 1;
                least_memory = if is_same_backend { memory + memory / 4 } else { least_memory };
                continue;
            }
            Some(found) if found.counted.false_positives >= 10 * FEWEST_HITS => {
                format!("gives {}", rate(found.counted.fpr))
            }
            _ => format!("should give {}", rate(expected)),
        };
        let action = match is_same_backend {
            true => "Use".into(),
            false => format!("Move to {}, with", its.version),
        };
        return Ok(Some(format!(
            "{action} `{options}`, which {result} in {}.",
            bytes(memory.div_ceil(8))
        )));
    }
    Ok(None)
}

/// The setup itself, the same in other versions of its system, and the same with more room.
fn variants(own: &Setup, can_reserve: bool) -> impl Iterator<Item = Setup> {
    let info = own.info();
    let maker = |system: Option<System>| system.and_then(|it| it.version.split(' ').next());
    let siblings = BACKENDS.iter().filter(move |other| {
        let other = other.info();
        maker(other.system) == maker(info.system)
            && other.name != info.name
            && (other.is_static, other.erasing, other.sizes == Sizes::Fixed)
                == (info.is_static, info.erasing, info.sizes == Sizes::Fixed)
    });
    let siblings = siblings.filter_map(|&backend| {
        let (known, given) = (backend.info().settings, own.chosen.settings.to_string());
        let settings = Settings::parse(known, given.trim_start_matches(':')).ok()?;
        Some(Setup { chosen: Chosen { backend: Arc::new(backend), settings }, ..own.clone() })
    });

    let planned = own.order().request().n;
    let asking = move |capacity: u64, size: Option<Size>| {
        let mut asked = own.asked.clone().with_size(size);
        asked.capacity = (capacity != planned).then_some(capacity).or(asked.capacity);
        Setup { asked, shape: None, ..own.clone() }
    };
    let size = own.asked.size().map(|size| match size {
        Size::Bits(m) => Size::BitsPerKey(m as f64 / planned as f64),
        size => size,
    });
    let tighter = (1..=16).map(move |step| {
        let size = size.map(|size| match size {
            Size::Rate(rate) => Size::Rate(rate / f64::from(1 << step)),
            Size::BitsPerKey(bits) => {
                Size::BitsPerKey(bits.floor() + f64::from(step * (step + 1) / 2))
            }
            size => size,
        });
        asking(planned, size)
    });
    let roomier = (0..=12)
        .filter(move |_| can_reserve)
        .map(move |step| asking(own.asked.n.max(planned) << step, size));
    [own.clone()].into_iter().chain(siblings).chain(tighter).chain(roomier)
}

fn candidate(mut setup: Setup) -> Option<Candidate> {
    let (system, mut order, n) = (setup.info().system?, setup.order(), setup.asked.n);
    (system.lift_caps)(&mut order);
    let design = setup.chosen.backend.design(&order).ok()?;
    // A system that counts its keys itself has no option for another capacity.
    let plain = bloomlab_filters::Order { capacity: None, ..order.clone() };
    let options = (system.options)(&order);
    if order.request().n != n && options == (system.options)(&plain)
        || design.room().is_some_and(|room| room < n)
    {
        return None;
    }
    setup.chosen.settings = order.settings;
    (setup.asked.delete, setup.asked.delete_absent) = (None, None);
    Some(Candidate {
        setup,
        system,
        options,
        memory: design.memory(n),
        expected: design.rate(n).expected,
    })
}
