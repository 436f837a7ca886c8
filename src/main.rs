//! The `suchas` command.

fn main() -> std::process::ExitCode {
    suchas::cli::run(std::env::args_os()).into()
}
