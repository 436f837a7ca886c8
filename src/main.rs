//! The `suchas` command.

#[global_allocator]
static ALLOCATOR: suchas::internal::Allocator = suchas::internal::Allocator;

fn main() -> std::process::ExitCode {
    suchas::internal::run_command(std::env::args_os()).into()
}
