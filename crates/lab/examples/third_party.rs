//! Measures a filter from another crate: `cargo run --release -p bloomlab-harness --example third_party`.

use bloomlab_filters::{Backend, Filter, Formula, Geometry, Info, Key, Request, Shape, Spec};
use bloomlab_harness::{Catalog, Engine, KeyFiles, Ledger, Plan, Settings, input};

struct Fastbloom(fastbloom::BloomFilter);

impl Filter for Fastbloom {
    fn insert(&mut self, key: Key) -> bool {
        self.0.insert(&key)
    }

    fn contains(&self, key: Key) -> bool {
        self.0.contains(&key)
    }

    fn ones(&self) -> Option<u64> {
        Some(self.0.iter().map(|word| u64::from(word.count_ones())).sum())
    }
}

struct FastbloomBackend;

impl Backend for FastbloomBackend {
    fn info(&self) -> &Info {
        const INFO: Info =
            Info::opaque("fastbloom", "the fastbloom crate, with its default hasher");
        &INFO
    }

    fn shape(&self, request: Request) -> Result<Shape, bloomlab_filters::Error> {
        let Shape { m, k } = Geometry::WHOLE_ARRAY.shape(request)?;
        Ok(Shape { m: m.next_multiple_of(64), k })
    }

    fn formula(&self, shape: Shape) -> Formula {
        Geometry::WHOLE_ARRAY.formula(shape)
    }

    fn build(&self, spec: &Spec) -> Result<Box<dyn Filter>, bloomlab_filters::Error> {
        let builder =
            fastbloom::BloomFilter::with_num_bits(spec.shape.m as usize).seed(&spec.seed.into());
        Ok(Box::new(Fastbloom(builder.hashes(spec.shape.k))))
    }
}

const EXPERIMENT: &str = r#"
[[grid]]
backend = ["fastbloom", "standard"]
keys = "url"
n = [100, "100k"]
fpr = "1%"
"#;

fn main() -> Result<(), bloomlab_harness::Error> {
    let catalog = Catalog::default().with(FastbloomBackend);
    let experiment = input::parse_experiment("fastbloom", EXPERIMENT, ".".as_ref(), &catalog)?;
    let engine = Engine::new(Settings::default())?;
    let plan = Plan::new(&experiment, &KeyFiles::default(), &catalog, &engine)?;
    for row in engine.run(&plan, &Ledger::unsaved())? {
        let (backend, n, verdict) = (row.backend, row.n, row.verdict.name());
        println!(
            "{backend}, n = {n}: {:.5} to {:.5} against {:.5}: {verdict}",
            row.fpr_low, row.fpr_high, row.theory_fpr
        );
    }
    Ok(())
}
