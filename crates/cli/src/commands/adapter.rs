//! The adapters are part of the binary, since an installed one has no checkout.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    /// For any object with `add` and `in`
    #[value(alias = "py", alias = "python3")]
    Python,
    /// For any object with `add` and `has`
    #[value(alias = "js", alias = "javascript", alias = "nodejs")]
    Node,
    /// For Guava's BloomFilter
    #[value(alias = "guava")]
    Java,
}

impl Language {
    pub fn source(self) -> &'static str {
        match self {
            Self::Python => include_str!("../../adapters/filter.py"),
            Self::Node => include_str!("../../adapters/filter.mjs"),
            Self::Java => include_str!("../../adapters/GuavaFilter.java"),
        }
    }
}
