//! The shell command that reproduces a report.

use bloomlab_results::{Grid, KeyType, Origin, Run};

use crate::prose::one_line;

/// The command line, quoted for a POSIX shell.
pub fn reproduce(run: &Run) -> String {
    let experiment = &run.experiment;
    let timings = run.machine.is_some();
    if timings && run.origin == Origin::BuiltIn {
        return "bloomlab bench --suite --out reports/speed".into();
    }
    let mut command = Command("bloomlab".into());
    if timings || run.origin == Origin::Flags {
        let grid = experiment.grids.first().cloned().unwrap_or_default();
        command.word(match (timings, grid.diagnose) {
            (true, _) => "bench",
            (_, true) => "diagnose",
            _ => "measure",
        });
        command.grid(&grid);
    } else {
        let folder = if experiment.name.starts_with('-') { "./" } else { "" };
        let extension = if run.origin == Origin::File { ".toml" } else { "" };
        command.word("sweep");
        command.word(&format!("{folder}{}{extension}", experiment.name));
        if run.quick {
            command.word("--quick");
        }
    }
    if experiment.grids.iter().any(|grid| grid.backend.iter().any(|name| name == "exec")) {
        // The program is never saved with a run, so the reader has to fill it in.
        command.0 += " --exec 'COMMAND'";
    }
    command.flag("seed", [experiment.seed]);
    command.flag("shard", run.shard.iter().map(|shard| format!("{}/{}", shard.index, shard.count)));
    command.0
}

struct Command(String);

impl Command {
    fn grid(&mut self, grid: &Grid) {
        let file = |name: &String| {
            if name == "stdin" { "-".into() } else { name.clone() }
        };
        self.flag("backend", grid.backend.iter().filter(|name| *name != "exec"));
        self.flag("hash", &grid.hash);
        self.flag("keys", grid.keys.iter().map(file));
        self.flag("probes", grid.probes.iter().map(file));
        self.flag("column", &grid.column);
        self.flag(
            "key-type",
            grid.key_type.map(|kind| match kind {
                KeyType::Text => "text",
                KeyType::Int => "int",
            }),
        );
        self.flag("n", &grid.n);
        self.flag("capacity", grid.capacity);
        self.flag("m", &grid.m);
        self.flag("bits-per-key", &grid.bits_per_key);
        self.flag("fpr", &grid.fpr);
        self.flag("k", &grid.k);
        self.flag("delete", &grid.delete);
        self.flag("trials", grid.trials);
        self.flag("queries-per-trial", grid.queries_per_trial);
        self.flag("budget", grid.budget);
        self.flag("model", &grid.model);
        self.flag("block-bits", grid.block_bits);
        self.flag("label", &grid.label);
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
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_.,/:%+@".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.into()
    } else if one_line(word) == word {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        // Only this form can spell a line break and still keep the command on one line.
        format!("$'{}'", word.as_bytes().escape_ascii())
    }
}
