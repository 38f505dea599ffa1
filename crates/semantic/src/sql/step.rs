//! What a statement or a library call does to a database.

use std::collections::BTreeSet;

use syntax::ir::Span;

use super::column_type::ColumnType;

pub type Steps = Vec<(Span, Step)>;

/// Names are in lower case, without quotes or a schema. A part that is computed is in braces.
#[derive(Clone, PartialEq)]
pub enum Step {
    CreateTable(String),
    /// A table or a view that keeps no rows of its own.
    CreateView(String),
    RenameTable {
        from: String,
        to: String,
    },
    DropTable {
        table: String,
        if_exists: bool,
    },
    DropDatabase(String),
    Delete {
        table: String,
        conditions: Conditions,
    },
    /// `reads` has the names in the new value.
    Update {
        column: Column,
        reads: BTreeSet<String>,
        conditions: Conditions,
    },
    Insert(String),
    Copy(RowCopy),
    /// Code reads a table or a column of this name.
    Read(String),
    AddColumn(Column, Option<ColumnType>),
    /// The column that has just been added to a table must have a value, and is given none.
    Require(Column),
    /// A column that is computed from the others.
    AddGenerated(Column),
    Retype {
        column: Column,
        from: Option<ColumnType>,
        to: Option<ColumnType>,
    },
    RenameColumn(Column, String),
    DropColumn(Column),
}

/// What a row must satisfy, all of it.
pub type Conditions = BTreeSet<String>;

#[derive(Clone, PartialEq)]
pub struct RowCopy {
    pub from: String,
    pub to: String,
    /// The names that the statement holds; `None` if it takes every column.
    pub names: Option<BTreeSet<String>>,
    pub is_filtered: bool,
}

impl RowCopy {
    pub fn takes(&self, column: &str) -> bool {
        self.names.as_ref().is_none_or(|names| names.contains(column))
    }
}

#[derive(Clone, PartialEq)]
pub struct Column {
    pub table: String,
    pub name: String,
}

impl Column {
    pub fn new(table: &str, name: &str) -> Self {
        Self { table: plain_name(table), name: plain_name(name) }
    }
}

impl Step {
    pub fn empty(table: &str) -> Self {
        Self::Delete { table: plain_name(table), conditions: Conditions::new() }
    }

    pub fn rename_table(from: &str, to: &str) -> Self {
        Self::RenameTable { from: plain_name(from), to: plain_name(to) }
    }

    /// The step that follows this one if it adds a column which must have a value.
    pub fn required(&self) -> Option<Self> {
        if let Self::AddColumn(column, _) = self {
            Some(Self::Require(column.clone()))
        } else {
            None
        }
    }

    pub fn may_lose_data(&self) -> bool {
        match self {
            Self::Delete { conditions, .. } | Self::Update { conditions, .. } => {
                conditions.is_empty()
            }
            Self::DropTable { .. }
            | Self::DropDatabase(_)
            | Self::DropColumn(_)
            | Self::Retype { .. } => true,
            _ => false,
        }
    }
}

pub fn plain_name(name: &str) -> String {
    name.rsplit('.').next().unwrap_or(name).replace(['"', '`', '[', ']', '\''], "").to_lowercase()
}

pub fn is_computed(name: &str) -> bool {
    name.contains(['{', '%', '?'])
}
