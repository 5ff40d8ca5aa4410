//! Commands whose flags come as a program's keyword arguments.

use std::error::Error as _;
use std::ffi::OsString;

use anyhow::{Result, anyhow, bail};
use bloomlab_lab::Lab;
use bloomlab_notation::names::unknown;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser};
use itertools::Itertools;

use crate::answer::{Answer, Question};
use crate::commands::Study;
use crate::flags::Shared;
use crate::spelling::keyword;

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(subcommand)]
    study: Study,
    #[command(flatten)]
    shared: Shared,
}

/// A command with its options checked, ready to run.
pub struct Call {
    question: Box<dyn Question>,
    shared: Shared,
}

/// Each keyword argument of a command, with its help.
pub fn keywords(command: &str) -> Vec<(String, String)> {
    let describe = |arg: &Arg| {
        let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
        let default = arg.get_default_values().first().filter(|_| arg.get_action().takes_values());
        let default = default.map(|value| format!(" [default: {}]", value.display()));
        (name(arg), respelled(&help) + &default.unwrap_or_default())
    };
    options(&mut Flags::command(), command).iter().map(describe).collect()
}

impl Call {
    /// Takes each keyword with its values, as they would be typed. A switch is `True` or `False`.
    pub fn new(command: &str, given: &[(String, Vec<OsString>)]) -> Result<Self> {
        let mut parser = Flags::command();
        let options = options(&mut parser, command);
        let (mut words, mut operands) = (vec![OsString::from(command)], Vec::new());
        for (keyword, values) in given {
            let Some(arg) = options.iter().find(|arg| name(arg) == *keyword) else {
                let names = options.iter().map(name).collect_vec();
                bail!(unknown("option", keyword, names.iter().map(String::as_str)));
            };
            match (arg.get_action(), &values[..], arg.get_long()) {
                (_, [], _) => bail!("`{keyword}`: it needs at least one value"),
                (ArgAction::SetTrue, [value], Some(flag)) if value == "True" => {
                    words.push(format!("--{flag}").into());
                }
                (ArgAction::SetTrue, [value], _) if value == "False" => {}
                (ArgAction::SetTrue, ..) => bail!("`{keyword}`: it is True or False"),
                (ArgAction::Set, [_, _, ..], _) => {
                    bail!("`{keyword}`: it takes one value, not a list")
                }
                (.., Some(flag)) => words.extend(values.iter().map(|value| {
                    OsString::from_iter([format!("--{flag}=").as_ref(), value.as_os_str()])
                })),
                (.., None) => operands.extend(values.iter().map(|value| (arg.get_index(), value))),
            }
        }
        operands.sort_by_key(|&(place, _)| place);
        words.push("--".into());
        words.extend(operands.into_iter().map(|(_, value)| value.clone()));

        let flags = parser.try_get_matches_from(words).and_then(|it| Flags::from_arg_matches(&it));
        let Flags { study, shared } = flags.map_err(|error| anyhow!(reworded(&error, &options)))?;
        Ok(Self { question: study.into_question(), shared })
    }

    /// A lab with the threads, memory and program that were asked for.
    pub fn lab(&self) -> Result<Lab> {
        Ok(self.question.equip(self.shared.lab()?))
    }

    /// Does the work, in that lab.
    pub fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>> {
        self.question.answer(lab)
    }
}

/// A command's flags and operands, short of those that are about printing.
fn options(parser: &mut clap::Command, command: &str) -> Vec<Arg> {
    parser.build();
    let all = parser.find_subcommand(command).into_iter().flat_map(clap::Command::get_arguments);
    all.filter(|arg| !matches!(arg.get_long(), Some("format" | "help"))).cloned().collect()
}

fn name(arg: &Arg) -> String {
    keyword(arg.get_long().unwrap_or(arg.get_id().as_str()))
}

/// Help in which flags are spelled as keywords.
fn respelled(help: &str) -> String {
    let word = |word: &str| match word.strip_prefix("--") {
        Some(rest) => {
            let flag = rest.trim_end_matches(|c: char| !c.is_alphabetic());
            format!("`{}`{}", keyword(flag), &rest[flag.len()..])
        }
        None => word.into(),
    };
    help.split(' ').map(word).join(" ")
}

/// The parser's complaint, about keywords. It knows an option by its usage, such as `--fpr <P>`,
/// and a choice among options as `<--fpr <P>|--memory <SIZE>>`.
fn reworded(error: &clap::Error, options: &[Arg]) -> String {
    let texts = |kind| match error.get(kind) {
        Some(ContextValue::String(text)) => vec![text.clone()],
        Some(ContextValue::Strings(texts)) => texts.clone(),
        _ => Vec::new(),
    };
    let named = |kind| {
        let choice = |usage: &String| {
            let within = options.iter().filter(|arg| usage.contains(&arg.to_string()));
            within.map(|arg| format!("`{}`", name(arg))).join(" or ")
        };
        texts(kind).iter().map(choice).join(", and ")
    };
    let (option, choices) = (named(ContextKind::InvalidArg), texts(ContextKind::ValidValue));
    match (error.kind(), error.source()) {
        (ErrorKind::MissingRequiredArgument, _) => format!("give {option}"),
        (ErrorKind::ArgumentConflict, _) => {
            format!("{option} cannot be used with {}", named(ContextKind::PriorArg))
        }
        (_, Some(reason)) => format!("{option}: {reason}"),
        _ if !choices.is_empty() => format!("{option}: the choices are: {}", choices.join(", ")),
        (ErrorKind::InvalidValue, _) => format!("{option}: it cannot be empty"),
        (kind, _) => kind.to_string(),
    }
}
