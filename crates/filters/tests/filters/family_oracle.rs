//! What the cuckoo, quotient, ribbon and scalable filters must answer, from sets and not tables.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bloomlab_filters::*;
use bloomlab_theory::Scalable;

use crate::common::SEED;
use crate::oracle::{mix, multiplier};

fn scale(digest: u64, range: u64) -> u64 {
    (u128::from(digest) * u128::from(range) / (1 << 64)) as u64
}

/// The answers to `probes` of a filter that has taken `members`. Both are digests.
pub fn answers(
    name: &str,
    order: &Order,
    design: &dyn Design,
    members: &[u64],
    probes: &[u64],
) -> Vec<bool> {
    let memory = design.memory(members.len() as u64);
    let bits = u64::from(design.fingerprint_bits().unwrap_or(0));
    match name {
        "cuckoo" => by_class(members, probes, |digest| {
            let (buckets, fingerprint) =
                (memory / 4 / bits, scale(mix(digest), (1 << bits) - 1) + 1);
            let first = scale(digest, buckets);
            let second = (scale(mix(fingerprint ^ SEED), buckets) + buckets - first) % buckets;
            (fingerprint, first.min(second))
        }),
        "quotient" => {
            let slots = (memory - 64) * 8 / (8 * bits + 17);
            by_class(members, probes, |digest| {
                (mix(digest) % (1 << bits), (mix(digest) >> bits) % slots)
            })
        }
        "ribbon" if members.is_empty() => vec![false; probes.len()],
        "ribbon" => (0..)
            .find_map(|tries| {
                let seed = mix(SEED.wrapping_add(multiplier(tries)));
                ribbon(|digest| equation(mix(digest ^ seed), memory / bits, bits), members, probes)
            })
            .unwrap(),
        _ => scalable(order, members, probes),
    }
}

/// A probe is present if the filter cannot tell it from some member.
fn by_class(members: &[u64], probes: &[u64], class: impl Fn(u64) -> (u64, u64)) -> Vec<bool> {
    let held: HashSet<_> = members.iter().map(|&digest| class(digest)).collect();
    probes.iter().map(|&digest| held.contains(&class(digest))).collect()
}

/// The slots that must xor to a result.
type Equation = (BTreeSet<u64>, u64);

fn equation(mixed: u64, slots: u64, bits: u64) -> Equation {
    let [high, low, result] =
        [1, 2, 3].map(|i| mixed.wrapping_mul(multiplier(i)) ^ scale(mixed, multiplier(i)));
    let is_set = |&j: &u64| j == 0 || [low, high][j as usize / 64] >> (j % 64) & 1 == 1;
    let start = scale(mixed, slots - 127);
    ((0..128).filter(is_set).map(|j| start + j).collect(), (result >> 32) % (1 << bits))
}

/// Gaussian elimination, with every free slot 0.
fn ribbon(of: impl Fn(u64) -> Equation, members: &[u64], probes: &[u64]) -> Option<Vec<bool>> {
    let mut pivots: BTreeMap<u64, Equation> = BTreeMap::new();
    for &digest in members {
        let (mut slots, mut result) = of(digest);
        while let Some((others, theirs)) = slots.first().and_then(|first| pivots.get(first)) {
            (slots, result) = (&slots ^ others, result ^ theirs);
        }
        match slots.first() {
            Some(&first) => drop(pivots.insert(first, (slots, result))),
            None if result != 0 => return None,
            None => {}
        }
    }
    let mut values = BTreeMap::new();
    let residue = |values: &BTreeMap<u64, u64>, (slots, result): &Equation| {
        slots.iter().filter_map(|slot| values.get(slot)).fold(*result, |sum, value| sum ^ value)
    };
    for (&slot, equation) in pivots.iter().rev() {
        values.insert(slot, residue(&values, equation));
    }
    Some(probes.iter().map(|&digest| residue(&values, &of(digest)) == 0).collect())
}

fn scalable(order: &Order, members: &[u64], probes: &[u64]) -> Vec<bool> {
    let Some(Size::BitsPerKey(bits)) = order.size else { panic!("the oracle takes bits per key") };
    let first_rate = (-bits * 2f64.ln() * 2f64.ln()).exp();
    let mut plan =
        Scalable { capacity: order.request().n, first_rate, growth: 2, tightening: 0.85 }.links();
    let positions = |Shape { m, k }: Shape, digest: u64| {
        (0..k.into()).map(move |i| scale(digest.wrapping_mul(multiplier(i)), m))
    };
    let has = |links: &[(Shape, HashSet<u64>)], digest| {
        links.iter().any(|(shape, set)| positions(*shape, digest).all(|at| set.contains(&at)))
    };
    let (mut links, mut room) = (Vec::new(), 0);
    for &digest in members {
        if has(&links, digest) {
            continue;
        }
        if room == 0 {
            let (capacity, shape) = plan.next().unwrap();
            links.push((shape, HashSet::new()));
            room = capacity;
        }
        let (shape, set) = links.last_mut().unwrap();
        set.extend(positions(*shape, digest));
        room -= 1;
    }
    probes.iter().map(|&digest| has(&links, digest)).collect()
}
