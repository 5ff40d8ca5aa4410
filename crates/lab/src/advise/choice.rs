//! The advice in words: one choice and its runner-up, with the reason.

use bloomlab_notation::show::{bytes, count, rate, ratio, round_rate, setting};
use bloomlab_results::{Candidate, TargetMet};

use super::needs::{Goal, Needs};

/// `ranked` has the best first, and is not empty.
pub(super) fn conclusion(needs: &Needs, ranked: &[Candidate]) -> String {
    let best = &ranked[0];
    let (name, memory, keys) = (best.name(ranked), bytes(best.outlook.bytes), setting(needs.n));
    let only = ranked.len() == 1;
    let reason = match needs.goal {
        Goal::Rate(target) if only => {
            format!("{memory} keeps {keys} keys to {}", round_rate(target))
        }
        Goal::Rate(target) => {
            format!("{memory} is the least that keeps {keys} keys to {}", round_rate(target))
        }
        Goal::Memory(_) if only => {
            format!("{keys} keys get {} in {memory}", rate(best.row.theory.expected_fpr))
        }
        Goal::Memory(_) => format!(
            "{} is the lowest rate for {keys} keys, in {memory}",
            rate(best.row.theory.expected_fpr)
        ),
    };
    let doubt = match best.row.judged.target_met {
        Some(TargetMet::Unknown) => " by formula, which measuring did not confirm",
        _ => "",
    };
    let mut text = format!("Use {name}: {reason}{doubt}{}.", catch(best));
    if let Some(other) = runner_up(ranked) {
        text += &format!(
            " The runner-up is {}{}{}.",
            other.name(ranked),
            difference(needs, best, other),
            catch(other)
        );
    }
    text + &growing(needs, ranked).unwrap_or_default()
}

/// The next that offers something the best does not: what it gives up, or speed.
fn runner_up(ranked: &[Candidate]) -> Option<&Candidate> {
    let (best, mut others) = (&ranked[0], ranked[1..].iter());
    let offers_more = |other: &&Candidate| match best.outlook.gives_up {
        Some(_) if !best.outlook.fastest => other.outlook.gives_up.is_none(),
        _ => other.outlook.fastest,
    };
    others.clone().find(offers_more).or(others.next())
}

fn difference(needs: &Needs, best: &Candidate, other: &Candidate) -> String {
    let cost = match needs.goal {
        Goal::Rate(_) => bytes(other.outlook.bytes),
        Goal::Memory(_) => rate(other.row.theory.expected_fpr),
    };
    let speed = other.outlook.fastest.then(|| {
        format!(
            ", which looks keys up {} times as fast",
            ratio(best.outlook.ns_per_key / other.outlook.ns_per_key)
        )
    });
    format!(" at {cost}{}", speed.unwrap_or_default())
}

fn catch(candidate: &Candidate) -> String {
    candidate.outlook.gives_up.as_ref().map_or(String::new(), |phrase| format!(", but {phrase}"))
}

/// Where a filter that grows is the smaller, if the count is not known.
fn growing(needs: &Needs, ranked: &[Candidate]) -> Option<String> {
    let (least, grower) =
        (needs.least_n?, ranked.iter().find(|it| it.outlook.larger_from_n.is_some())?);
    let (name, from) = (grower.name(ranked), grower.outlook.larger_from_n?);
    let range = format!(
        "{} at {} keys and {} at {}",
        bytes(grower.outlook.bytes_at_least_n?),
        setting(least),
        bytes(grower.outlook.bytes),
        setting(needs.n)
    );
    Some(match from > least {
        true => format!(
            " If the count is likely to stay under {}, {name} is smaller: it takes {range}.",
            count(from)
        ),
        false => format!(" Growing does not pay over this range: {name} takes {range}."),
    })
}
