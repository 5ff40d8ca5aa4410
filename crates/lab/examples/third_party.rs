//! Measures a filter from another crate: `cargo run --release -p bloomlab-lab --example third_party`.

use std::sync::Arc;

use bloomlab_filters::{Backend, BloomDesign, Design, Filter, Geometry, Info, Key, Order, Shape};
use bloomlab_lab::{Axis, Grid, Lab, Resources, RunOptions};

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

    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, bloomlab_filters::Error> {
        let Shape { m, k } = Geometry::WHOLE_ARRAY.shape(order.request())?;
        let m = m.next_multiple_of(64);
        Ok(Arc::new(BloomDesign::of_filter(
            Geometry::WHOLE_ARRAY.formula(Shape { m, k }),
            move |job| {
                Fastbloom(
                    fastbloom::BloomFilter::with_num_bits(m as usize)
                        .seed(&job.seed.into())
                        .hashes(k),
                )
            },
        )))
    }
}

fn main() -> Result<(), bloomlab_lab::Error> {
    let lab = Lab::new(Resources::default())?.with_backend(FastbloomBackend);
    let mut grid = Grid::default();
    let axes = [
        (Axis::Backend, "fastbloom,standard"),
        (Axis::Keys, "url"),
        (Axis::N, "100,100k"),
        (Axis::Fpr, "1%"),
    ];
    for (axis, values) in axes {
        lab.set_axis(&mut grid, axis, &[values.into()])?;
    }
    let measured = lab.measure(grid, &RunOptions::default())?;
    println!("{}", measured.conclusion());
    for row in &measured.rows {
        let (low, high) = (row.judged.fpr_low, row.judged.fpr_high);
        println!(
            "{}: {low:.5} to {high:.5} against {:.5}: {}",
            row.name(),
            row.theory.fpr,
            row.judged.verdict
        );
    }
    Ok(())
}
