//! The faults, and the three kinds of filter that they are planted in.

use bloomlab_filters::{Geometry, Request, Shape, Size, SizingError};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    None,
    /// Only this share of the array is used.
    Share(f64),
    /// Only this many positions are used, however large the array.
    Cap(u64),
    HashBits(u32),
    DoubleHashing,
    /// Only this many of a key's probes are distinct.
    DistinctProbes(u64),
    /// All of a key's probes fall in one block of this many bits.
    OneBlock(u64),
    /// The same, with a third more memory than the plain formula asks for.
    RoomyBlock(u64),
    /// Only this many bytes of a key's text are hashed.
    Truncates(usize),
    /// One in this many consecutive integers has the hash of the one before.
    MergesNeighbours(u64),

    /// This share of probes goes to the first tenth of the array, and the rest anywhere.
    Uneven(f64),
    /// A value of this many bits, modulo m.
    Modulo(u32),
    /// The mean of two positions.
    Averaged,
    /// This share of probes is clamped to position 0.
    Clamped(f64),
    /// Two probes share each slice, and the last slices go unused.
    SharedSlices,
    /// A slice for each probe, indexed by 16 bits of hash while it has under 2^15 positions.
    ShortSlices,

    /// It takes the memory for the best k, and then uses and reports this one.
    OwnK(u32),
    /// It makes this many probes, whatever it reports.
    SecretK(u64),
    /// A lookup makes only this many probes.
    TestsOnly(u64),
    /// It takes this share of the memory that it needs.
    Skimps(f64),

    /// One lookup in this many answers present unseen.
    SaysYes(u64),
    StartsFull,
    /// A lookup passes if any of its bits is set.
    AnyBit,
    /// It has another fault where its capacity, or else its m, is a multiple of this.
    AtCapacities(u64, &'static Fault),
    AtSizes(u64, &'static Fault),

    /// One key in this many is not stored.
    LosesOneIn(u64),
    OtherSeed,
    /// One position in this many cannot be set.
    EmptyMask(u64),
    /// An insert flips its bits.
    Toggles,
    /// Keys past this share of the capacity are dropped.
    StopsAt(f64),
    /// Text that is not ASCII is inserted under another encoding.
    ManglesText,
    RemovesByClearing,
    RemovesNothing,

    /// A cuckoo filter with this fingerprint width, which reports k = 2, and is sized for this load.
    /// When full it refuses keys, or else drops one.
    Cuckoo {
        bits: u32,
        load: f64,
        refuses: bool,
    },
    /// The chain of links at p, p/2 and so on, from this many keys, whatever it is sized for.
    ChainFrom(u64),
    /// Links that double, the first at this share of the rate, and each next at this share of the last.
    Chain {
        first: f64,
        tightening: f64,
    },
}

/// A filter of digests.
pub trait Store: Send + Sync {
    /// Says whether it took the key.
    fn add(&mut self, digest: u64) -> bool;
    fn has(&self, digest: u64) -> bool;
    fn remove(&mut self, _digest: u64) {}
    fn ones(&self) -> Option<u64> {
        None
    }
}

/// The m and k that it reports when new.
pub fn shape(fault: Fault, request: Request) -> Result<Shape, SizingError> {
    let plain = Geometry::WHOLE_ARRAY.shape(request)?;
    let is_by_rate = matches!(request.size, Some(Size::Rate(_)));
    Ok(match fault {
        Fault::OwnK(k) => Shape { k, ..plain },
        Fault::Skimps(share) => Shape { m: (share * plain.m as f64) as u64, ..plain },
        Fault::RoomyBlock(bits) if is_by_rate => {
            Shape { m: (plain.m * 4 / 3).next_multiple_of(bits), ..plain }
        }
        Fault::Cuckoo { bits, load, .. } => {
            let buckets = ((request.n as f64 / load / 4.0).ceil() as u64).next_power_of_two();
            Shape { m: buckets * 4 * u64::from(bits), k: 2 }
        }
        Fault::Chain { first, .. } => link(request.n, first * target(request)).shape,
        Fault::ChainFrom(keys) => link(keys, target(request)).shape,
        _ => plain,
    })
}

pub fn new(fault: Fault, request: Request, shape: Shape) -> Box<dyn Store> {
    let only_if = |is_so: bool, fault: &Fault| if is_so { *fault } else { Fault::None };
    match fault {
        Fault::AtCapacities(step, fault) => {
            new(only_if(request.n.is_multiple_of(step), fault), request, shape)
        }
        Fault::AtSizes(step, fault) => {
            new(only_if(shape.m.is_multiple_of(step), fault), request, shape)
        }
        Fault::Cuckoo { bits, refuses, .. } => {
            let buckets = vec![Vec::new(); (shape.m / 4 / u64::from(bits)) as usize];
            Box::new(Cuckoo { bits, refuses, buckets })
        }
        Fault::Chain { first, tightening } => {
            let rate = first * target(request);
            Box::new(Chain { links: vec![link(request.n, rate)], rate, tightening })
        }
        Fault::ChainFrom(n) => {
            new(Fault::Chain { first: 1.0, tightening: 0.5 }, Request { n, ..request }, shape)
        }
        _ => Box::new(Array::new(fault, request.n, shape)),
    }
}

fn target(request: Request) -> f64 {
    if let Some(Size::Rate(rate)) = request.size { rate } else { 0.01 }
}

/// Value number `index` of the splitmix64 stream that starts at `digest`.
fn stream(digest: u64, index: u64) -> u64 {
    let value = digest.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// A counter for each position, so that it can also delete.
struct Array {
    fault: Fault,
    shape: Shape,
    capacity: u64,
    added: u64,
    counts: Vec<u8>,
}

impl Array {
    fn new(fault: Fault, capacity: u64, shape: Shape) -> Self {
        let counts = vec![u8::from(matches!(fault, Fault::StartsFull)); shape.m as usize];
        Self { fault, shape, capacity, added: 0, counts }
    }

    fn probes(&self) -> u64 {
        if let Fault::SecretK(k) = self.fault { k } else { self.shape.k.into() }
    }

    fn position(&self, digest: u64, probe: u64) -> usize {
        let m = self.shape.m;
        let below =
            |end: u64, index| ((u128::from(stream(digest, index)) * u128::from(end)) >> 64) as u64;
        let is_among = |share: f64| (below(1000, 100 + probe) as f64) < 1000.0 * share;
        (match self.fault {
            Fault::Share(share) => below((share * m as f64) as u64, probe),
            Fault::Cap(cap) => below(cap.min(m), probe),
            Fault::DoubleHashing => (below(m, 0) + probe * below(m, 1)) % m,
            Fault::DistinctProbes(distinct) => below(m, probe % distinct),
            Fault::OneBlock(bits) | Fault::RoomyBlock(bits) => {
                below(m / bits, 100) * bits + below(bits.min(m), probe)
            }
            Fault::Uneven(share) if is_among(share) => below(m / 10, probe),
            Fault::Clamped(share) if is_among(share) => 0,
            Fault::Modulo(bits) => below(1 << bits, probe) % m,
            Fault::Averaged => (below(m, probe) + below(m, 100 + probe)) / 2,
            Fault::SharedSlices => {
                probe / 2 * (m / self.probes()) + below(m / self.probes(), probe)
            }
            Fault::ShortSlices => {
                let slice = m / self.probes();
                probe * slice
                    + below(if slice < 1 << 15 { 1 << 16 } else { 1 << 32 }, probe) % slice
            }
            _ => below(m, probe),
        }) as usize
    }
}

impl Store for Array {
    fn add(&mut self, digest: u64) -> bool {
        self.added += 1;
        let is_lost = match self.fault {
            Fault::LosesOneIn(keys) => digest.is_multiple_of(keys),
            Fault::StopsAt(share) => self.added as f64 > share * self.capacity as f64,
            _ => false,
        };
        for probe in 0..if is_lost { 0 } else { self.probes() } {
            let at = self.position(digest, probe);
            self.counts[at] = match self.fault {
                Fault::EmptyMask(each) if (at as u64).is_multiple_of(each) => 0,
                Fault::Toggles => self.counts[at] ^ 1,
                _ => self.counts[at].saturating_add(1),
            };
        }
        true
    }

    fn has(&self, digest: u64) -> bool {
        let (digest, probes) = match self.fault {
            Fault::OtherSeed => (!digest, self.probes()),
            Fault::TestsOnly(fewer) => (digest, fewer.min(self.probes())),
            Fault::SaysYes(one_in) if digest.is_multiple_of(one_in) => (digest, 0),
            _ => (digest, self.probes()),
        };
        let is_set = |probe| self.counts[self.position(digest, probe)] > 0;
        match self.fault {
            Fault::AnyBit => (0..probes).any(is_set),
            _ => (0..probes).all(is_set),
        }
    }

    fn remove(&mut self, digest: u64) {
        for probe in 0..self.probes() {
            let at = self.position(digest, probe);
            self.counts[at] = match self.fault {
                Fault::RemovesByClearing => 0,
                Fault::RemovesNothing => self.counts[at],
                _ => self.counts[at].saturating_sub(1),
            };
        }
    }

    fn ones(&self) -> Option<u64> {
        Some(self.counts.iter().filter(|&&count| count > 0).count() as u64)
    }
}

struct Cuckoo {
    bits: u32,
    refuses: bool,
    buckets: Vec<Vec<u64>>,
}

impl Cuckoo {
    fn place(&self, digest: u64) -> (usize, u64) {
        (
            stream(digest, 0) as usize % self.buckets.len(),
            1 + stream(digest, 1) % ((1 << self.bits) - 1),
        )
    }

    fn other(&self, bucket: usize, print: u64) -> usize {
        bucket ^ (stream(print, 0) as usize % self.buckets.len())
    }
}

impl Store for Cuckoo {
    fn add(&mut self, digest: u64) -> bool {
        let ((mut bucket, mut print), mut evicted) = (self.place(digest), Vec::new());
        for kick in 0..100 {
            let choices = [bucket, self.other(bucket, print)];
            if let Some(free) = choices.into_iter().find(|&it| self.buckets[it].len() < 4) {
                self.buckets[free].push(print);
                return true;
            }
            let slot = stream(digest, 2 + kick) as usize % 4;
            std::mem::swap(&mut print, &mut self.buckets[bucket][slot]);
            evicted.push((bucket, slot));
            bucket = self.other(bucket, print);
        }
        for (bucket, slot) in evicted.into_iter().rev().filter(|_| self.refuses) {
            std::mem::swap(&mut print, &mut self.buckets[bucket][slot]);
        }
        !self.refuses
    }

    fn has(&self, digest: u64) -> bool {
        let (bucket, print) = self.place(digest);
        [bucket, self.other(bucket, print)].iter().any(|&it| self.buckets[it].contains(&print))
    }

    /// Its slots in use.
    fn ones(&self) -> Option<u64> {
        Some(self.buckets.iter().map(|bucket| bucket.len() as u64).sum())
    }
}

struct Chain {
    links: Vec<Array>,
    rate: f64,
    tightening: f64,
}

fn link(capacity: u64, rate: f64) -> Array {
    let k = -rate.log2().round();
    let m = (-k * capacity as f64 / (1.0 - rate.powf(1.0 / k)).ln()).ceil();
    Array::new(Fault::None, capacity, Shape { m: m as u64, k: k as u32 })
}

impl Store for Chain {
    fn add(&mut self, digest: u64) -> bool {
        let last = &self.links[self.links.len() - 1];
        if last.added == last.capacity {
            self.rate *= self.tightening;
            self.links.push(link(2 * last.capacity, self.rate));
        }
        let number = self.links.len() - 1;
        self.links[number].add(stream(digest, number as u64))
    }

    fn has(&self, digest: u64) -> bool {
        self.links.iter().zip(0..).any(|(link, number)| link.has(stream(digest, number)))
    }
}
