//! The docs say what the program does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Ran, Sandbox, in_repository};

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files =
        entries.flat_map(|path| if path.is_dir() { files_under(&path, extension) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files_under(&in_repository("docs"), "md").into_iter().chain([in_repository("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Runs `line` in a shell, where `suchas` is this build with `more` arguments.
fn in_shell(sandbox: &Sandbox, line: &str, more: &str) -> Ran {
    let script = format!("suchas() {{ '{}' \"$@\" {more}; }}\n{line}", env!("CARGO_BIN_EXE_suchas"));
    Command::new("sh").args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap().into()
}

/// A `console` block is a session in a fresh checkout. A line of `...` stands for any number of lines.
#[cfg(unix)]
#[test]
fn sessions_print_what_is_shown() {
    let mut commands = 0;
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        sandbox.write("corpus/sample.warc.wet", fs::read(in_repository("corpus/sample.warc.wet")).unwrap());
        let blocks = page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let ran = in_shell(&sandbox, command, "--format table");
            assert_eq!(ran.status, 0, "{path:?}: {ran:?}");
            let mut rest = ran.stdout.as_str();
            for part in shown.split("...").map(|part| part.trim_matches('\n')) {
                rest = rest
                    .split_once(part)
                    .unwrap_or_else(|| panic!("{path:?}: {command} printed\n{}", ran.stdout))
                    .1;
            }
            commands += 1;
        }
    }
    assert!(commands > 5);
}

/// The other examples need the network or a user's own files, so only their arguments are checked.
#[cfg(unix)]
#[test]
fn every_example_names_real_commands_and_options() {
    let sandbox = Sandbox::new();
    let mut texts: Vec<String> = pages().into_iter().map(|(_, page)| page).collect();
    let overview = sandbox.ok(&["--help"]);
    let listed =
        overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    for command in commands.chain(["events learn", "events extract"]) {
        let help = in_shell(&sandbox, &format!("suchas {command}"), "--help").stdout;
        assert!(help.contains("Example"), "suchas {command} --help has no example");
        texts.push(help);
    }
    let is_example = |line: &&str| {
        line.starts_with("suchas ") && (line.contains("--") || !line.ends_with('.') && line.len() < 70)
    };
    for line in texts.iter().flat_map(|text| text.lines()).map(str::trim).filter(is_example) {
        // Arguments are read from the left, so a wrong one is refused before `--help` is seen.
        let ran = in_shell(&sandbox, line.split(" > ").next().unwrap(), "--help");
        assert_eq!(ran.status, 0, "{line}: {}", ran.stderr);
    }
}

#[test]
fn links_between_pages_lead_somewhere() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{path:?} links to {target}");
        }
    }
}

#[test]
fn modules_import_only_from_those_above_them() {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let order: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).skip(1).collect();
    assert_eq!(
        order.len(),
        fs::read_dir(in_repository("src"))
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().is_dir())
            .count()
    );
    for (place, module) in order.iter().enumerate() {
        for path in files_under(&in_repository("src").join(module), "rs") {
            let source = fs::read_to_string(&path).unwrap();
            let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for import in code.split("crate::").skip(1) {
                let is_name = |c: char| c.is_alphanumeric() || c == '_';
                let import = if import.starts_with('{') {
                    import.split(';').next()
                } else {
                    import.split(|c| !is_name(c)).next()
                };
                let later =
                    import.unwrap().split(|c| !is_name(c)).find(|name| order[place + 1..].contains(name));
                assert_eq!(later, None, "{path:?} imports from below");
            }
        }
    }
}
