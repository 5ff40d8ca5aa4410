//! The shell command that reproduces a report.

use bloomlab_results::{Axis, Grid, Inspection, Kind, Origin, PYTHON, Run, RunKind, Tree};

use crate::prose::one_line;

/// The command line, quoted for a POSIX shell.
pub fn reproduce(run: &Run) -> String {
    if let RunKind::Stored { inspection } = &run.kind {
        return inspect(inspection);
    }
    let experiment = &run.experiment;
    let timings = matches!(run.kind, RunKind::Speed { .. });
    if timings && run.origin == Origin::BuiltIn {
        return "bloomlab bench --suite --out reproduced".into();
    }
    let mut command = Command("bloomlab".into());
    if let Some(tree) = experiment.lsm.as_ref().filter(|_| run.origin == Origin::Flags) {
        command.tree(tree);
    } else if timings || run.origin == Origin::Flags {
        let grid = experiment.grids.first().cloned().unwrap_or_default();
        match &run.kind {
            RunKind::Advice { advice } => {
                command.word("advise");
                for (name, value) in &advice.needs {
                    command.word(&format!("--{name}"));
                    value.iter().for_each(|value| command.word(value));
                }
            }
            RunKind::Speed { .. } => command.word("bench"),
            _ => command.word(if grid.diagnose { "diagnose" } else { "measure" }),
        }
        command.grid(&grid);
    } else {
        let folder = if experiment.name.starts_with('-') { "./" } else { "" };
        let extension = if run.origin == Origin::File { ".toml" } else { "" };
        command.word("sweep");
        command.word(&format!("{folder}{}{extension}", experiment.name));
        if run.quick {
            command.word("--quick");
        }
        command.flag("budget", run.budget);
    }
    if experiment.grids.iter().any(|grid| grid.backend.iter().any(|name| name == "exec")) {
        // The program is never saved with a run, so the reader has to fill it in.
        command.0 += " --exec 'COMMAND'";
    }
    command
        .flag("seed", experiment.lsm.as_ref().is_none_or(|it| it.check).then_some(experiment.seed));
    command.flag("shard", run.shard.iter().map(|shard| format!("{}/{}", shard.index, shard.count)));
    command.flag("out", ["reproduced"]);
    if experiment
        .grids
        .iter()
        .any(|grid| grid.backend.iter().chain(&grid.hash).any(|it| it == PYTHON))
    {
        command.0 += " # as a call in Python, with your own filter or hash for `python`";
    }
    command.0
}

/// The paths are known only by their last names, so it has to be run beside them.
fn inspect(inspection: &Inspection) -> String {
    let mut command = Command("bloomlab inspect".into());
    for source in &inspection.sources {
        command.word(&format!("{}{source}", if source.starts_with('-') { "./" } else { "" }));
    }
    for (name, value) in &inspection.options {
        command.flag(&name.replace('_', "-"), [value]);
    }
    command.flag("out", ["reproduced"]);
    command.0
}

struct Command(String);

impl Command {
    fn grid(&mut self, grid: &Grid) {
        for (axis, mut values) in grid.typed() {
            match (axis, axis.spec().kind) {
                // It is the command's name.
                (Axis::Diagnose, _) => continue,
                (Axis::Backend, _) => values.retain(|name| name != "exec"),
                (_, Kind::Keys | Kind::File) => {
                    let piped = values.iter_mut().filter(|name| *name == "stdin");
                    piped.for_each(|name| *name = "-".into());
                }
                _ => {}
            }
            self.flag(&axis.flag(), values);
        }
    }

    fn tree(&mut self, tree: &Tree) {
        self.word("lsm");
        let typed = tree.levels.iter().filter(|_| tree.from.is_none());
        self.flag("levels", typed.map(|level| format!("{}x{}", level.runs, level.keys)));
        self.flag("from", &tree.from);
        self.flag("column", &tree.column);
        self.flag("bits-per-key", tree.bits_per_key);
        self.flag("memory", tree.memory);
        self.flag("absent-share", [tree.absent_share]);
        self.flag("backend", &tree.backend);
        if tree.check { self.flag("budget", tree.budget) } else { self.word("--no-check") }
    }

    /// Adds a flag with a comma list, unless there are no values.
    fn flag(&mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        if values.is_empty() {
            return;
        }
        let value = values.join(",");
        // After a space, a value with a leading dash would be read as another flag.
        let separator = if value.starts_with('-') && value != "-" { '=' } else { ' ' };
        self.0 += &format!(" --{name}{separator}{}", quote(&value));
    }

    fn word(&mut self, word: &str) {
        self.0 += &format!(" {}", quote(word));
    }
}

fn quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_.,/:%+@=".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.into()
    } else if one_line(word) == word {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        // Only this form can spell a line break and still keep the command on one line.
        format!("$'{}'", word.as_bytes().escape_ascii())
    }
}
