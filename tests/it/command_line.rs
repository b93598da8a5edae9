//! What holds for every command.

use crate::support::Scratch;

#[test]
fn every_command_shows_an_example() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").out;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.contains(&"completions"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = scratch.run(&format!("{command} --help")).out;
        assert!(help.contains(&format!("  abag {command}")), "{help}");
    }
}

#[test]
fn wrong_usage_exits_with_two() {
    assert!(Scratch::new().exits(2, "completions nosuchshell").err.contains("bash"));
}
