use bloomlab_filters::{Backend, Filter, Hash, Keys, Request, SimdLevel, Spec};

pub const SEED: u64 = 0x5eed_0123_4567_89ab;

pub fn build(
    backend: &dyn Backend,
    request: Request,
    hash: Hash,
    simd: SimdLevel,
) -> Box<dyn Filter> {
    let shape = backend.shape(request).unwrap();
    backend.build(&Spec { request, shape, hash, seed: SEED, simd }).unwrap()
}

pub fn answers(filter: &dyn Filter, keys: Keys) -> Vec<bool> {
    // Stale answers must be overwritten.
    let mut answers: Vec<bool> = (0..keys.len()).map(|index| index % 2 == 0).collect();
    filter.contains_batch(keys, &mut answers);
    answers
}
