//! What a user asks advice on.

use bloomlab_results::Grid;

/// The most keys that are sized by formula.
pub(crate) const MAX_ADVISED: u64 = 1_000_000_000_000_000;

/// What a filter has to achieve.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// At most this false-positive rate, in the least memory.
    Rate(f64),
    /// The lowest rate in at most this many bytes.
    Memory(u64),
}

/// What the user needs.
#[derive(Clone, Debug)]
pub struct Needs {
    /// The most keys to hold.
    pub n: u64,
    /// The fewest, if the count is not known. A filter that grows starts at this size.
    pub least_n: Option<u64>,
    /// The rate or the memory.
    pub goal: Goal,
    /// Whether keys will be removed.
    pub deletes: bool,
    /// Whether all keys are known before the first lookup.
    pub is_static: bool,
    /// Lookups of absent keys each second.
    pub queries_per_second: Option<f64>,
    /// The keys, and optionally the backends, hashes and budget. It has no sizes.
    pub grid: Grid,
    /// The source of randomness for the checks.
    pub seed: u64,
}

impl Needs {
    /// The rate to keep to, if that is the goal.
    pub fn target(&self) -> Option<f64> {
        if let Goal::Rate(target) = self.goal { Some(target) } else { None }
    }

    /// All but the grid and the seed, as the options that would ask for them again.
    pub(super) fn options(&self) -> Vec<(String, Option<String>)> {
        let least = self.least_n.map(|least| format!("{least}.."));
        let valued = [
            Some(("n", format!("{}{}", least.unwrap_or_default(), self.n))),
            Some(match self.goal {
                Goal::Rate(rate) => ("fpr", format!("{rate:?}")),
                Goal::Memory(bytes) => ("memory", bytes.to_string()),
            }),
            self.queries_per_second.map(|queries| ("qps", queries.to_string())),
        ];
        let valued = valued.into_iter().flatten().map(|(name, value)| (name.into(), Some(value)));
        let switches = [self.deletes.then_some("deletes"), self.is_static.then_some("static")];
        valued.chain(switches.into_iter().flatten().map(|name| (name.into(), None))).collect()
    }
}
