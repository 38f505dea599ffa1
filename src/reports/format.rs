//! The flags that choose a report.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Args, Clone, Default)]
pub struct OutputArgs {
    /// With `json`, standard output is one document and the rest goes to standard error
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the report to this file
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}
