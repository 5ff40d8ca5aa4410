//! A backend with a known fault, which shows as much of itself as a user's filter might.

use std::sync::Arc;

use bloomlab_filters::{
    Backend, Batch, BloomDesign, Builder, DEFAULT_HASH, Design, Erasing, Error, Fill, Geometry,
    Hasher, Info, Item, Job, Key, OpaqueDesign, Order, Query, Request,
};

use crate::stores::{self, Fault, Store};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tells {
    /// Its m, its k and its set bits.
    Fill,
    /// Its m and its k.
    Shape,
    /// The same, but k is always 7.
    FixedShape,
    /// Neither its size nor its layout.
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Planted {
    fault: Fault,
    tells: Tells,
    /// Whether it raises an error at a key past its capacity.
    pub is_strict: bool,
}

impl Planted {
    pub fn new(fault: Fault, tells: Tells) -> Self {
        Self { fault, tells, is_strict: false }
    }
}

impl Backend for Planted {
    fn info(&self) -> &Info {
        const INFO: Info = Info {
            erasing: Erasing::Safe,
            ..Info::opaque("planted", "a filter with a known fault")
        };
        &INFO
    }

    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        let (Self { fault, tells, is_strict }, mut request) = (*self, order.request());
        if tells == Tells::FixedShape {
            request = Request { k: Some(7), ..request };
        }
        let shape = stores::shape(fault, request)?;
        let build = move |job: Job| {
            Ok(Box::new(Subject {
                fault,
                hasher: DEFAULT_HASH.with_seed(job.seed),
                store: stores::new(fault, request, shape),
                m: if tells == Tells::Nothing { 0 } else { shape.m },
                tells_ones: tells == Tells::Fill,
                room: if is_strict { request.n } else { u64::MAX },
            }) as Box<dyn Builder>)
        };
        Ok(match tells {
            Tells::Nothing => Arc::new(OpaqueDesign::new(order, 0, build)?),
            _ => Arc::new(BloomDesign::new(Geometry::WHOLE_ARRAY.formula(shape), build)),
        })
    }
}

struct Subject {
    fault: Fault,
    hasher: Hasher,
    store: Box<dyn Store>,
    m: u64,
    tells_ones: bool,
    room: u64,
}

impl Subject {
    fn digest(&self, key: Key) -> u64 {
        let hash = |key: Key| self.hasher.digest(key).first;
        match (self.fault, key) {
            (Fault::Truncates(len), _) => {
                key.with_text(|text| hash(Key::Bytes(&text[..len.min(text.len())])))
            }
            (Fault::HashBits(bits), _) => hash(key) >> (64 - bits),
            (Fault::MergesNeighbours(one_in), Key::Unsigned(id)) => {
                hash(Key::Unsigned(id - id / one_in))
            }
            _ => hash(key),
        }
    }
}

impl Builder for Subject {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error> {
        for (place, key) in batch.keys.iter().enumerate() {
            self.room = self.room.checked_sub(1).ok_or(Error::Failed("at capacity".into()))?;
            let is_mangled =
                matches!(self.fault, Fault::ManglesText) && !key.with_text(<[u8]>::is_ascii);
            if !self.store.add(self.digest(key) ^ u64::from(is_mangled)) {
                refused.push(place);
            }
        }
        Ok(())
    }

    fn remove(&mut self, item: Item) -> Result<bool, Error> {
        let digest = self.digest(item.key);
        let is_present = self.store.has(digest);
        if is_present {
            self.store.remove(digest);
        }
        Ok(is_present)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl Query for Subject {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let found: Vec<bool> =
            batch.keys.iter().map(|key| self.store.has(self.digest(key))).collect();
        answers.into_iter().for_each(|answers| answers.copy_from_slice(&found));
        Ok(found.into_iter().map(u64::from).sum())
    }

    fn memory(&self) -> u64 {
        self.m
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        let ones = self.store.ones().filter(|_| self.tells_ones);
        Ok(ones.map(|ones| Fill { ones, positions: self.m }))
    }
}
