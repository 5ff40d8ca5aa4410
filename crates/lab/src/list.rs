//! What there is to choose from.

use bloomlab_experiments::{EXPERIMENTS, Set};
use bloomlab_filters::{HASHES, Info, Settings};
use bloomlab_harness::input;
use bloomlab_keys::KeySet;
use serde::Serialize;

use crate::error::Error;
use crate::lab::Lab;

/// A backend, one of its settings, a hash, a key set or a built-in experiment.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Listed {
    /// `backend`, `setting`, `hash`, `keys` or `experiment`.
    pub kind: &'static str,
    /// Its name. That of a setting is `backend:setting`.
    pub name: String,
    /// What it is.
    pub description: String,
    /// A hash's width.
    pub bits: Option<u32>,
    /// Whether a hash takes a seed.
    pub seeded: Option<bool>,
    /// The real system whose bits a backend reproduces.
    pub matches: Option<&'static str>,
    /// What that model assumes under its defaults.
    pub caveat: Option<String>,
    /// A setting's default.
    pub default: Option<String>,
    /// The real system's own name for a setting.
    pub system_name: Option<&'static str>,
}

impl Lab {
    /// Everything that an experiment can name, kind by kind.
    pub fn list(&self) -> Result<Vec<Listed>, Error> {
        let mut items: Vec<Listed> = self.catalog.infos().map(backend).collect();
        items.extend(self.catalog.infos().flat_map(settings));
        items.extend(HASHES.iter().map(|hash| {
            let limit = if hash.integers_only { "; integers only" } else { "" };
            let item = item("hash", hash.name, format!("{}{limit}", hash.about));
            Listed { bits: Some(hash.bits), seeded: Some(hash.seeded), ..item }
        }));
        items.extend(KeySet::list().map(|(name, about)| item("keys", name, about.into())));
        for built_in in EXPERIMENTS {
            let title = input::parse_built_in(built_in.name, built_in.text)?.title;
            let set = if built_in.set == Set::Large { " (large set)" } else { "" };
            items.push(item("experiment", built_in.name, title + set));
        }
        Ok(items)
    }
}

fn item(kind: &'static str, name: &str, description: String) -> Listed {
    Listed { kind, name: name.into(), description, ..Listed::default() }
}

fn backend(info: &Info) -> Listed {
    Listed {
        matches: info.system.map(|system| system.version),
        caveat: info
            .system
            .map(|system| format!("Assumes {}.", (system.assumes)(&Settings::of(info.settings)))),
        ..item("backend", info.name, info.about.into())
    }
}

fn settings(info: &Info) -> impl Iterator<Item = Listed> {
    info.settings.iter().map(|setting| {
        let other = setting.words.iter().filter(|word| setting.show(setting.default) != **word);
        let words: String = other.map(|word| format!("; or `{word}`")).collect();
        Listed {
            default: Some(setting.show(setting.default)),
            system_name: setting.system_name,
            ..item(
                "setting",
                &format!("{}:{}", info.name, setting.name),
                format!("{}{words}", setting.about),
            )
        }
    })
}
