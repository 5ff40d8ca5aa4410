//! The `bloomlab` command.

fn main() -> std::process::ExitCode {
    bloomlab::main(std::env::args_os(), None).into()
}
