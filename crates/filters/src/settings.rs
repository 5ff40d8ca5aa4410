//! Backend settings: the `max-bytes=8MiB` of `parquet:max-bytes=8MiB`.

use std::fmt;

use bloomlab_notation::names::{choose, shortened};
use bloomlab_notation::read;

/// One setting that a backend has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    /// Its name.
    pub name: &'static str,
    /// What it decides.
    pub about: &'static str,
    /// The real system's own name for it.
    pub system_name: Option<&'static str>,
    /// The numbers that it takes.
    pub numbers: Numbers,
    /// The words that it takes.
    pub words: &'static [&'static str],
    /// Its value unless one is given. For a real system, that system's.
    pub default: Value,
}

/// The numbers that a setting takes, from the least to the greatest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbers {
    /// None.
    None,
    /// A count.
    Count(u64, u64),
    /// A size in bytes.
    Bytes(u64, u64),
    /// A size in bits.
    Bits(u64, u64),
    /// A number between 0 and 1.
    Fraction,
}

/// The value of a setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// A count or a size.
    Number(u64),
    /// A number between 0 and 1.
    Fraction(f64),
    /// One of its words.
    Word(&'static str),
}

impl Setting {
    /// A setting that is one of some words, by default the first.
    pub const fn choice(
        name: &'static str,
        about: &'static str,
        words: &'static [&'static str],
    ) -> Self {
        let default = Value::Word(words[0]);
        Self { name, about, system_name: None, numbers: Numbers::None, words, default }
    }

    /// A setting that is a whole number.
    pub const fn number(
        name: &'static str,
        about: &'static str,
        numbers: Numbers,
        default: u64,
    ) -> Self {
        Self {
            name,
            about,
            system_name: None,
            numbers,
            words: &[],
            default: Value::Number(default),
        }
    }

    /// The same with the real system's name for it.
    pub const fn known_as(self, system_name: &'static str) -> Self {
        Self { system_name: Some(system_name), ..self }
    }

    /// The same, but it can also be one of these words.
    pub const fn or(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    /// A value in the shortest form that reads back as itself.
    pub fn show(&self, value: Value) -> String {
        let in_units = |number: u64, base: u64, units: [&str; 4]| {
            let power = (0..4).rfind(|&power| number > 0 && number.is_multiple_of(base.pow(power)));
            let power = power.unwrap_or(0);
            format!("{}{}", number / base.pow(power), units[power as usize])
        };
        match (value, self.numbers) {
            (Value::Word(word), _) => word.into(),
            (Value::Fraction(fraction), _) => fraction.to_string(),
            (Value::Number(n), Numbers::Bytes(..)) => in_units(n, 1024, ["", "KiB", "MiB", "GiB"]),
            (Value::Number(n), Numbers::Bits(..)) if n.is_power_of_two() => {
                format!("2^{}", n.ilog2())
            }
            (Value::Number(n), _) => in_units(n, 1000, ["", "k", "M", "G"]),
        }
    }

    fn parse(&self, text: &str) -> Result<Value, String> {
        let word = choose("value", text, self.words.iter().copied()).map(Value::Word);
        let is_wordy = !self.words.is_empty() && text.starts_with(char::is_alphabetic);
        let (number, least, most) = match self.numbers {
            Numbers::None => return word,
            _ if is_wordy => return word.map_err(|reason| reason + ", or a number"),
            Numbers::Fraction => return read::rate(text).map(Value::Fraction),
            Numbers::Count(least, most) => (read::count(text)?, least, most),
            Numbers::Bytes(least, most) => (read::bytes(text)?, least, most),
            Numbers::Bits(least, most) => (read::bits(text)?, least, most),
        };
        if (least..=most).contains(&number) {
            return Ok(Value::Number(number));
        }
        let [least, most] = [least, most].map(|end| self.show(Value::Number(end)));
        Err(format!("it must be from {least} to {most}"))
    }
}

/// A value for each setting of one backend. It displays as those that differ from the defaults,
/// each after a colon; `{:#}` gives them all.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings(Vec<(&'static Setting, Value)>);

impl Settings {
    /// The defaults.
    pub fn of(table: &'static [Setting]) -> Self {
        Self(table.iter().map(|setting| (setting, setting.default)).collect())
    }

    /// Reads `name=value:name=value`. What is left out has its default.
    pub fn parse(table: &'static [Setting], text: &str) -> Result<Self, String> {
        let (mut settings, mut seen) = (Self::of(table), Vec::new());
        for part in text.split(':').map(str::trim).filter(|part| !part.is_empty()) {
            if table.is_empty() {
                return Err(format!("it has no settings, so leave out `:{}`", shortened(part)));
            }
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            let name = choose("setting", name, table.iter().map(|setting| setting.name))?;
            let (setting, slot) = settings.entry(name).expect("it was chosen from the table");
            *slot = match value.trim() {
                "" => Err(format!("write it as {name}={}", setting.show(setting.default))),
                _ if seen.contains(&name) => Err("it is given twice".into()),
                value => setting.parse(value),
            }
            .map_err(|reason| format!("`{name}`: {reason}"))?;
            seen.push(name);
        }
        Ok(settings)
    }

    /// The value of a setting, or its default if this backend does not have it.
    pub fn get(&self, setting: &Setting) -> Value {
        let found = self.0.iter().find(|(own, _)| own.name == setting.name);
        found.map_or(setting.default, |&(_, value)| value)
    }

    /// A setting's whole number, unless it is a word.
    pub fn number(&self, setting: &Setting) -> Option<u64> {
        if let Value::Number(number) = self.get(setting) { Some(number) } else { None }
    }

    /// Whether a setting is this word.
    pub fn is(&self, setting: &Setting, word: &'static str) -> bool {
        self.get(setting) == Value::Word(word)
    }

    /// Changes a setting, if this backend has it.
    pub fn set(&mut self, setting: &Setting, value: Value) {
        if let Some((_, slot)) = self.entry(setting.name) {
            *slot = value;
        }
    }

    fn entry(&mut self, name: &str) -> Option<&mut (&'static Setting, Value)> {
        self.0.iter_mut().find(|(setting, _)| setting.name == name)
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wants_all = f.alternate();
        let mut shown = self.0.iter().filter(|(own, value)| wants_all || own.default != *value);
        shown.try_for_each(|(own, value)| write!(f, ":{}={}", own.name, own.show(*value)))
    }
}
