//! The `suchas` command.

fn main() -> std::process::ExitCode {
    suchas::internal::run_command(std::env::args_os()).into()
}
