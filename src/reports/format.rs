//! The flags that choose reports.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Args, Clone, Default)]
pub struct OutputArgs {
    /// With any but `text`, standard output is the report and the rest goes to standard error
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the report to this file
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a report in another format, such as `sarif=review.sarif` (repeatable)
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = report)]
    pub reports: Vec<(Format, PathBuf)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Gitlab,
    Markdown,
    Html,
}

fn report(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
    let (name, path) = parts.ok_or("give a format and a file, as in `sarif=review.sarif`")?;
    let format = Format::from_str(name, false).map_err(|_| {
        let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
        let known: Vec<String> = known.map(|it| it.get_name().to_owned()).collect();
        format!("`{name}` is none of {}", known.join(", "))
    })?;
    Ok((format, path.into()))
}
