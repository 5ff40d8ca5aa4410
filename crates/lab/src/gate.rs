//! Rules that make a run fail. A gate passes only what was shown.

use bloomlab_results::{Row, TargetMet, Verdict};
use strum::{EnumString, VariantNames};

/// What to fail on. Every gate also catches a filter that loses keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Gate {
    /// A rate above its formula's.
    Worse,
    /// A target that is not shown to be met.
    MissedTarget,
    /// A verdict or a target that is left open.
    Inconclusive,
}

impl Gate {
    /// Whether the row fails this gate.
    pub fn catches(self, Row { judged, .. }: &Row) -> bool {
        judged.verdict == Verdict::Broken
            || match self {
                Self::Worse => judged.verdict == Verdict::Worse,
                Self::MissedTarget => judged.target_met != Some(TargetMet::Yes),
                Self::Inconclusive => {
                    judged.verdict == Verdict::Inconclusive
                        || judged.target_met == Some(TargetMet::Unknown)
                }
            }
    }
}
