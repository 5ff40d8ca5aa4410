use std::ops::RangeInclusive;

use anyhow::Result;
use bloomlab_lab::{Lab, Solution, Unknowns};
use bloomlab_notation::names::choose;
use bloomlab_notation::show::{bytes, exact_count, rate};
use bloomlab_notation::{list, read};
use bloomlab_theory::{MAX_K, Model};
use clap::Args;

use crate::answer::{Answer, Question, Rows};
use crate::spelling::{BadValue, Spelling};
use crate::tables::{optional, paragraph, table};

#[derive(Args, Clone)]
pub struct Theory {
    /// textbook, classic, exact, partitioned, blocked or split-block; a comma list for several
    #[arg(long, value_delimiter = ',', value_parser = model_name, default_value = "exact")]
    model: Vec<&'static str>,
    /// Keys; if left out, the most that keep to --fpr, or as many as --fill implies
    #[arg(long, allow_hyphen_values = true)]
    n: Vec<String>,
    /// Bits; if left out, the fewest that keep to --fpr
    #[arg(long, allow_hyphen_values = true)]
    m: Vec<String>,
    /// Probes per key, as a list or a range; if left out, the best, or the fewest that keep to --fpr
    #[arg(long, value_delimiter = ',', value_parser = |text: &str| read::range(text, MAX_K), allow_hyphen_values = true)]
    k: Vec<RangeInclusive<u32>>,
    /// The highest acceptable rate
    #[arg(long, value_name = "P", value_delimiter = ',', value_parser = read::rate, allow_hyphen_values = true)]
    fpr: Vec<f64>,
    /// The share of a filter's bits that are set, such as 0.52 or 52%
    #[arg(long, value_name = "SHARE", value_delimiter = ',', value_parser = read::rate, allow_hyphen_values = true)]
    fill: Vec<f64>,
    /// The size of a block; m is rounded up to whole blocks [default: 512, or 32·k for split-block]
    #[arg(long, value_name = "B", value_parser = read::count, allow_hyphen_values = true)]
    block_bits: Option<u64>,
}

fn model_name(text: &str) -> Result<&'static str, String> {
    choose("model", text, Model::NAMES)
}

fn numbers(
    option: &'static str,
    values: &[String],
    parse: fn(&str) -> Result<u64, String>,
) -> Result<Vec<u64>, BadValue> {
    let parsed = list::numbers(values).and_then(|items| items.into_iter().map(parse).collect());
    parsed.map_err(|reason| BadValue { option, reason })
}

impl Question for Theory {
    fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>> {
        let Self { model, n, m, k, fpr, fill, block_bits } = self.clone();
        let (n, m) = (numbers("n", &n, read::count)?, numbers("m", &m, read::bits)?);
        let k = k.into_iter().flatten().collect();
        Ok(Box::new(lab.solve(&Unknowns { model, block_bits, n, m, k, fpr, fill })?))
    }
}

impl Answer for Vec<Solution> {
    fn rows(&self) -> &dyn Rows {
        self
    }

    fn conclusion(&self) -> String {
        conclusion(self)
    }

    fn text(&self, _: Spelling) -> String {
        let table = table::<Solution>(
            self,
            &[],
            &[
                ("model", &|row| row.model.into()),
                ("n", &|row| row.n.to_string()),
                ("m", &|row| row.m.to_string()),
                ("k", &|row| row.k.to_string()),
                ("block bits", &|row| optional(row.block_bits, |bits| bits.to_string())),
                ("fpr", &|row| format!("{:e}", row.fpr)),
                ("fill", &|row| rate(row.fill)),
            ],
        );
        paragraph(&conclusion(self)) + "\n" + &table
    }
}

fn conclusion(rows: &[Solution]) -> String {
    let lowest = rows.iter().min_by(|a, b| a.fpr.total_cmp(&b.fpr)).expect("there is a model");
    let Solution { model, n, m, k, fpr, .. } = *lowest;
    let (keys, memory) = (exact_count(n), bytes(m.div_ceil(8)));
    let among = if rows.len() > 1 { ", the lowest here" } else { "" };
    format!(
        "By the {model} formula, {keys} keys in {memory} with k = {k} have a rate of {}{among}. \
         That assumes an ideal hash; nothing was measured.",
        rate(fpr)
    )
}
