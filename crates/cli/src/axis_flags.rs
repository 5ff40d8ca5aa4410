//! A flag for each axis of a grid, from the table of axes.

use bloomlab_lab::{Error, Lab};
use bloomlab_results::{Axis, Grid, Kind};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

/// Which filters, on which keys.
const SUBJECT: [Axis; 7] = [
    Axis::Backend,
    Axis::Hash,
    Axis::Keys,
    Axis::Probes,
    Axis::Column,
    Axis::KeyType,
    Axis::Absent,
];

/// The flags of a whole grid, or of only its filters and keys, as they were typed.
pub struct AxisFlags<const WHOLE: bool>(Vec<(Axis, Vec<String>)>);

impl<const WHOLE: bool> AxisFlags<WHOLE> {
    /// The budget is a flag of the whole run, and `diagnose` is a command.
    pub fn axes() -> impl Iterator<Item = Axis> {
        let has_flag = |axis: &Axis| !matches!(axis, Axis::Budget | Axis::Diagnose);
        Axis::settable().filter(has_flag).filter(|axis| WHOLE || SUBJECT.contains(axis))
    }

    pub fn grid(&self, lab: &Lab) -> Result<Grid, Error> {
        let mut grid = Grid::default();
        self.0.iter().try_for_each(|(axis, values)| lab.set_axis(&mut grid, *axis, values))?;
        Ok(grid)
    }
}

fn flag(axis: Axis) -> Arg {
    let spec = axis.spec();
    let (placeholder, heading) = match spec.kind {
        Kind::Backend | Kind::Hash => ("NAME".into(), "Filters and keys"),
        Kind::Keys => ("SET|PATH".into(), "Filters and keys"),
        Kind::File => ("PATH".into(), "Filters and keys"),
        _ if matches!(axis, Axis::Model | Axis::BlockBits) => ("VALUE".into(), "Your own filter"),
        Kind::Choice(names) => (names.join("|"), "Filters and keys"),
        Kind::Text if SUBJECT.contains(&axis) => ("NAME".into(), "Filters and keys"),
        Kind::Text => ("TEXT".into(), "Sizes and work"),
        Kind::Bits => ("BITS".into(), "Sizes and work"),
        Kind::Rate => ("P".into(), "Sizes and work"),
        _ => ("N".to_owned(), "Sizes and work"),
    };
    Arg::new(axis.name())
        .long(axis.flag())
        .value_name(placeholder + if axis.is_list() { ",..." } else { "" })
        .action(if axis.is_list() { ArgAction::Append } else { ArgAction::Set })
        .allow_hyphen_values(!SUBJECT.contains(&axis))
        .help(spec.help)
        .help_heading(heading)
}

impl<const WHOLE: bool> Args for AxisFlags<WHOLE> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::axes().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const WHOLE: bool> FromArgMatches for AxisFlags<WHOLE> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |axis: Axis| Some((axis, matches.get_many::<String>(axis.name())?.cloned().collect()));
        Ok(Self(Self::axes().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
