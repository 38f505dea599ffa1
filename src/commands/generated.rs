//! What is generated from the program's own types: completions, the man page, JSON Schemas.

use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;
use clap_mangen::Man;
use cycle::Result;
use engine::OrFail;

use crate::args::{Cli, Described};
use crate::exit::Exit;
use crate::reports::json::Report;

fn print(bytes: &[u8]) -> Result<Exit> {
    crate::reports::print(bytes).map(|()| Exit::Passed)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "review-cycle", &mut script);
    // The script for bash spells a program's hyphen in two ways, and then never matches a command.
    let script = String::from_utf8_lossy(&script).replace("review__subcmd__cycle", "review__cycle");
    print(script.as_bytes())
}

pub fn schema(of: Described) -> Result<Exit> {
    let schema = match of {
        Described::Config => engine::configuration_schema(),
        Described::Output => schemars::schema_for!(Report),
    };
    print(format!("{:#}\n", schema.as_value()).as_bytes())
}

pub fn man() -> Result<Exit> {
    print(&man_page().or_fail("write", Path::new("the man page"))?)
}

/// One page, with a section for each command.
fn man_page() -> io::Result<Vec<u8>> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let (mut page, top) = (Vec::new(), Man::new(command.clone()));
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    sections(&command, &mut page)?;
    writeln!(
        page,
        ".SH EXIT STATUS\n.nf\n{}\n.fi",
        crate::args::EXIT_CODES.split_once('\n').unwrap_or_default().1
    )?;
    Ok(page)
}

fn sections(parent: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|it| !it.is_hide_set()) {
        let own = command.clone().mut_args(|it| {
            let is_everywhere = it.is_global_set() || it.get_id() == "help";
            if is_everywhere { it.hide(true) } else { it }
        });
        let (man, mut parts) = (Man::new(own), Vec::new());
        man.render_description_section(&mut parts)?;
        man.render_options_section(&mut parts)?;
        writeln!(page, ".SH \"{}\"", command.get_bin_name().unwrap_or_default())?;
        for line in String::from_utf8_lossy(&parts).lines() {
            match line.strip_prefix(".SH ") {
                Some("DESCRIPTION" | "OPTIONS") => {}
                Some(heading) => writeln!(page, ".SS {heading}")?,
                None => writeln!(page, "{line}")?,
            }
        }
        sections(command, page)?;
    }
    Ok(())
}
