//! A command line that could not be read.

use std::path::Path;

use clap::ValueEnum;
use cycle::Error;

use crate::exit::Exit;
use crate::reports::{Delivery, Format, OutputArgs};

/// Prints help or a usage error. A script that asked for a report gets that too.
pub fn report_usage(usage: &clap::Error) -> Exit {
    let _ = usage.print();
    if !usage.use_stderr() {
        return Exit::Passed;
    }
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    if let Some(format) = wanted_format(&words) {
        let rendered = usage.render().to_string();
        let message =
            rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let error = Error::new(message, "`review-cycle help COMMAND` lists a command's flags");
        let output = OutputArgs { format, ..OutputArgs::default() };
        Delivery::new(&output, Path::new("")).publish_error(&error);
    }
    Exit::of_failure(command(&words) == Some("hook"))
}

fn wanted_format(words: &[String]) -> Option<Format> {
    let joined = words.iter().filter_map(|word| word.strip_prefix("--format="));
    let apart = words.windows(2).filter(|pair| pair[0] == "--format").map(|pair| &*pair[1]);
    joined.chain(apart).find_map(|name| Format::from_str(name, false).ok())
}

fn command(words: &[String]) -> Option<&str> {
    match words {
        [flag, _, rest @ ..] if flag == "-C" => command(rest),
        [flag, rest @ ..] if flag.starts_with('-') => command(rest),
        _ => words.first().map(String::as_str),
    }
}
