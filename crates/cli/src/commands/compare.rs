use std::path::PathBuf;

use anyhow::Result;
use bloomlab_lab::{Comparison, Lab};
use bloomlab_notation::read;
use clap::Args;

use crate::answer::{Answer, Outcome, Question, Rows};
use crate::spelling::Spelling;

#[derive(Args)]
pub struct Compare {
    /// The earlier report, or a folder of reports
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// How far a rate may rise, as a share of the old rate
    #[arg(long, value_name = "SHARE", value_parser = read::share, default_value = "5%", allow_hyphen_values = true)]
    tolerance: f64,
}

impl Question for Compare {
    fn answer(&self, _: &Lab) -> Result<Box<dyn Answer>> {
        Ok(Box::new(bloomlab_lab::compare(&self.old, &self.new, self.tolerance)?))
    }
}

impl Answer for Comparison {
    fn rows(&self) -> &dyn Rows {
        &self.pairs
    }

    fn conclusion(&self) -> String {
        self.conclusion()
    }

    fn text(&self, _: Spelling) -> String {
        self.summary()
    }

    fn outcome(&self) -> Result<Outcome> {
        Ok(Outcome::passing_if(self.passes()))
    }
}
