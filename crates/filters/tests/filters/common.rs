use bloomlab_filters::*;

pub const SEED: u64 = 0x5eed_0123_4567_89ab;

/// The backend that `name:setting=value` names, and an order for it.
pub fn order(given: &str, n: u64, size: Size) -> (&'static Builtin, Order) {
    let (name, settings) = given.split_once(':').unwrap_or((given, ""));
    let backend = backend(name).unwrap();
    (backend, Order::new(n, size, Settings::parse(backend.info().settings, settings).unwrap()))
}

pub fn start(design: &dyn Design, keys: usize, simd: SimdLevel) -> Keyed<dyn Builder> {
    Keyed::new(design, Job { keys: keys as u64, seed: SEED, simd }).unwrap()
}

pub fn build(design: &dyn Design, members: Keys, simd: SimdLevel) -> Keyed<dyn Query> {
    let mut filter = start(design, members.len(), simd);
    filter.add(members).unwrap();
    filter.finish().unwrap()
}

pub fn answers(filter: &Keyed<dyn Query>, keys: Keys) -> Vec<bool> {
    // Stale answers must be overwritten.
    let mut answers: Vec<bool> = (0..keys.len()).map(|index| index % 2 == 0).collect();
    let present = filter.lookup(keys, Some(&mut answers)).unwrap();
    assert_eq!(present, answers.iter().filter(|&&answer| answer).count() as u64);
    answers
}

pub fn count(filter: &Keyed<dyn Query>, keys: Keys) -> u64 {
    filter.lookup(keys, None).unwrap()
}

pub fn ones(filter: &Keyed<dyn Query>) -> u64 {
    filter.filter.fill().unwrap().unwrap().ones
}
