//! Messages name options as their reader writes them.

use bloomlab_lab::Error;

/// How the user gave their options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `--bits-per-key`.
    Flags,
    /// `bits_per_key`, in backticks.
    Keywords,
}

/// A value that its option cannot take, where the parser of flags does not see that.
#[derive(Debug, thiserror::Error)]
#[error("{option}: {reason}")]
pub(crate) struct BadValue {
    pub option: &'static str,
    pub reason: String,
}

impl Spelling {
    /// Spells the options that `text` has in backticks, with underscores.
    pub(crate) fn spell(self, text: &str) -> String {
        let part = |(place, part): (usize, &str)| match (place % 2, self) {
            (0, _) => part.to_owned(),
            (_, Self::Flags) => format!("--{}", part.replace('_', "-")),
            (_, Self::Keywords) => format!("`{}`", keyword(part)),
        };
        text.split('`').enumerate().map(part).collect()
    }

    /// An error's cause and cure.
    pub fn explain(self, error: &anyhow::Error) -> String {
        let named = |option: &str| self.spell(&format!("`{option}`"));
        let cause = match (error.downcast_ref(), error.downcast_ref()) {
            (Some(Error::Harness(bloomlab_harness::Error::Value { axis, mistake })), _) => {
                format!("{}: {mistake}", named(axis.name()))
            }
            (_, Some(BadValue { option, reason })) => format!("{}: {reason}", named(option)),
            _ => error.to_string(),
        };
        let Some(remedy) = error.downcast_ref().and_then(Error::remedy) else { return cause };
        let separator = if cause.contains('\n') { "\n" } else { "; " };
        cause + separator + &self.spell(remedy)
    }
}

/// The keyword argument for a flag's name. Python keeps `from` for itself.
pub(crate) fn keyword(flag: &str) -> String {
    if flag == "from" { "from_".into() } else { flag.replace('-', "_") }
}
