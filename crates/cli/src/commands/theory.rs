use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, bail};
use bloomlab_harness::MAX_CELLS;
use bloomlab_harness::input::{choose, number_list, numbers};
use bloomlab_theory::{Formula, Model};
use clap::Args;
use serde::Serialize;

use crate::flags::Shared;
use crate::tables;

#[derive(Args)]
pub struct Theory {
    /// textbook, classic, exact, partitioned, blocked or split-block; a comma list for several
    #[arg(long, value_delimiter = ',', value_parser = model_name, default_value = "exact")]
    model: Vec<&'static str>,
    /// Keys
    #[arg(long, required = true, allow_hyphen_values = true)]
    n: Vec<String>,
    /// Bits
    #[arg(long, required = true, allow_hyphen_values = true)]
    m: Vec<String>,
    /// Probes per key, as a list or a range
    #[arg(long, required = true, value_delimiter = ',', value_parser = numbers::k_range, allow_hyphen_values = true)]
    k: Vec<RangeInclusive<u32>>,
    /// The size of a block; m is rounded up to whole blocks [default: 512, or 32·k for split-block]
    #[arg(long, value_name = "B", value_parser = numbers::count, allow_hyphen_values = true)]
    block_bits: Option<u64>,
}

#[derive(Default, Serialize)]
struct TheoryRow {
    model: &'static str,
    n: u64,
    m: u64,
    k: u32,
    block_bits: Option<u64>,
    fpr: f64,
}

fn model_name(text: &str) -> Result<&'static str, String> {
    choose("model", text, Model::NAMES)
}

impl Theory {
    pub fn run(self, shared: &Shared) -> Result<()> {
        let ns = number_list(&self.n, numbers::count).map_err(|reason| anyhow!("--n: {reason}"))?;
        let ms = number_list(&self.m, numbers::bits).map_err(|reason| anyhow!("--m: {reason}"))?;
        let ks: Vec<u32> = self.k.iter().cloned().flatten().collect();
        if [self.model.len(), ns.len(), ms.len(), ks.len()]
            .into_iter()
            .fold(1, usize::saturating_mul)
            > MAX_CELLS
        {
            bail!("that is more than the limit of {MAX_CELLS} rows");
        }
        let mut rows = Vec::new();
        for name in &self.model {
            for (&n, &m) in ns.iter().flat_map(|n| ms.iter().map(move |m| (n, m))) {
                for &k in &ks {
                    let model =
                        Model::named(name, self.block_bits, k).expect("the name was checked");
                    let block_bits = model.block_bits();
                    let m = block_bits
                        .filter(|&bits| bits <= m)
                        .and_then(|bits| m.checked_next_multiple_of(bits))
                        .unwrap_or(m);
                    let formula = Formula::new(model, m, k).check().map_err(anyhow::Error::msg)?;
                    rows.push(TheoryRow { model: name, n, m, k, block_bits, fpr: formula.rate(n) });
                }
            }
        }
        shared.format.print(&rows, |rows| {
            tables::table::<TheoryRow>(
                rows,
                &[],
                &[
                    ("model", &|row| row.model.into()),
                    ("n", &|row| row.n.to_string()),
                    ("m", &|row| row.m.to_string()),
                    ("k", &|row| row.k.to_string()),
                    ("block bits", &|row| row.block_bits.iter().map(u64::to_string).collect()),
                    ("fpr", &|row| format!("{:e}", row.fpr)),
                ],
            )
        })
    }
}
