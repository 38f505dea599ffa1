//! The steps of a call to a migration library.

use rustc_hash::FxHashMap;
use syntax::ir::*;

use super::operands::Operands;
use crate::rules::data_loss::knowledge::{Action, KNOWLEDGE, SchemaCall};
use crate::rules::data_loss::selection::Selection;
use crate::rules::data_loss::values::Values;
use semantic::sql::{Column, Step};

pub struct SchemaCalls<'v, 'f> {
    operands: Operands<'v, 'f>,
    /// The table for which each variable stands.
    builders: FxHashMap<&'f str, String>,
}

fn model(chain: &Chain<'_>, index: usize) -> Option<&'static SchemaCall> {
    let name = chain.links[index].name;
    KNOWLEDGE.call.iter().find(|model| {
        model.on.iter().any(|it| it == name)
            && model
                .after
                .as_ref()
                .is_none_or(|it| chain.links[..index].iter().any(|link| link.name == it))
    })
}

impl<'v, 'f> SchemaCalls<'v, 'f> {
    pub fn new(values: &'v Values<'f>) -> Self {
        Self { operands: Operands(values), builders: FxHashMap::default() }
    }

    pub fn note_variable(&mut self, assign: &'f Assign) {
        let chain = Chain::of(&assign.value);
        if let Some(name) = assign.target.as_name() {
            match self.opened_in(&chain, chain.links.len()) {
                Some(table) => self.builders.insert(name, table),
                None => self.builders.remove(name.as_str()),
            };
        }
    }

    /// The table that the links before `end` have opened.
    fn opened_in(&self, chain: &Chain<'f>, end: usize) -> Option<String> {
        (0..end).rev().find_map(|index| {
            let model = model(chain, index)
                .filter(|it| matches!(it.does, Action::OpenTable | Action::CreateTable))?;
            Some(self.operands.name(argument(chain.links[index].call?, model, 0, 0)?))
        })
    }

    /// `None` if the link is no call of a migration library.
    pub fn read(&mut self, chain: &Chain<'f>, index: usize) -> Option<Vec<Step>> {
        let (link, operands) = (&chain.links[index], self.operands);
        let call = link.call?;
        let builder = chain.root.as_name().and_then(|it| self.builders.get(it.as_str())).cloned();
        let opened = self.opened_in(chain, index).or(builder);
        let Some(model) = model(chain, index) else {
            return self.column_builder(chain, call, &opened.filter(|_| index == 0)?);
        };
        let Some(first) =
            argument(call, model, 0, 0).or(call.arguments.first().map(|it| &it.value))
        else {
            return (model.does == Action::DropDatabase)
                .then(|| vec![Step::DropDatabase("the database".to_owned())]);
        };
        // SeaORM's manager is given a statement, which is read as any other chain.
        if Chain::of(operands.0.resolved(first)).calls().any(|(link, _)| link.name == "table") {
            return None;
        }
        let table = operands.name(first);
        Some(match model.does {
            Action::OpenTable | Action::CreateTable => {
                for argument in &call.arguments {
                    if let NodeKind::Function(id) = argument.value.kind
                        && let Some(param) = operands.0.file.module.functions[id].params.first()
                    {
                        self.builders.insert(&param.name, table.clone());
                    }
                }
                if model.does == Action::OpenTable {
                    Vec::new()
                } else {
                    self.creation(call, table)
                }
            }
            Action::RenameTable => {
                vec![Step::rename_table(&table, &operands.name(argument(call, model, 1, 0)?))]
            }
            Action::EmptyTable => vec![Step::empty(&table)],
            Action::DropDatabase => vec![Step::DropDatabase(table)],
            Action::DropTable => {
                let if_exists = link.name.ends_with("IfExists")
                    || chain.has("ifExists")
                    || chain.has("if_exists")
                    || call.keyword("if_exists").is_some();
                operands
                    .names(first)
                    .into_iter()
                    .map(|table| Step::DropTable { table, if_exists })
                    .collect()
            }
            _ => self.column_steps(
                call,
                model,
                opened.as_ref().unwrap_or(&table),
                usize::from(opened.is_some()),
            )?,
        })
    }

    fn creation(&self, call: &'f Call, table: String) -> Vec<Step> {
        let flag = |key| match &entry(call.keyword("options")?, key)?.kind {
            NodeKind::Constant(Constant::Bool(value)) => Some(*value),
            _ => None,
        };
        if flag("proxy") == Some(true) || flag("managed") == Some(false) {
            return vec![Step::CreateView(table)];
        }
        let listed =
            call.positional(0).and_then(|it| entry(self.operands.unwrapped(it), "columns"));
        let is_definition = |it: &&Argument| it.keyword.as_deref().is_none_or(|it| it == "fields");
        let given = call.arguments.iter().skip(1).filter(is_definition).map(|it| &it.value);
        let columns = listed.into_iter().chain(given).flat_map(|it| self.operands.definitions(it));
        let added = columns.map(|(name, ty)| Step::AddColumn(Column::new(&table, &name), ty));
        [Step::CreateTable(table.clone())].into_iter().chain(added).collect()
    }

    /// `shift` is 1 if the call is not given the table.
    fn column_steps(
        &self,
        call: &'f Call,
        model: &SchemaCall,
        table: &str,
        shift: usize,
    ) -> Option<Vec<Step>> {
        let operands = self.operands;
        let given = |index| argument(call, model, index, shift);
        let subject = given(1)?;
        let column = |name: &str| Column::new(table, name);
        let own = column(&operands.name(subject));
        Some(match model.does {
            Action::AddColumn => match given(2).filter(|_| operands.0.text(subject).is_some()) {
                Some(ty) => vec![Step::AddColumn(own, operands.column_type(ty))],
                None => operands
                    .definitions(subject)
                    .into_iter()
                    .map(|(name, ty)| Step::AddColumn(column(&name), ty))
                    .collect(),
            },
            Action::RenameColumn => vec![Step::RenameColumn(own, operands.name(given(2)?))],
            Action::AlterColumn => {
                let keyword = |index: usize| call.keyword(model.keywords.get(index)?);
                let to = given(2).or(subject.as_call().map(|_| subject));
                let from = keyword(3).and_then(|it| operands.column_type(it));
                let retype = to.map(|to| Step::Retype {
                    column: own.clone(),
                    from,
                    to: operands.column_type(to),
                });
                retype
                    .into_iter()
                    .chain(keyword(4).map(|it| Step::RenameColumn(own, operands.name(it))))
                    .collect()
            }
            _ => {
                let more = (1..)
                    .map_while(|index| call.positional(index))
                    .filter(|it| shift == 1 && it.as_text().is_some());
                let names = [subject].into_iter().chain(more).flat_map(|it| operands.names(it));
                names.map(|name| Step::DropColumn(column(&name))).collect()
            }
        })
    }

    /// Knex names a column's type by the method that adds it: `table.string("code", 20).alter()`.
    fn column_builder(&self, chain: &Chain<'f>, call: &'f Call, table: &str) -> Option<Vec<Step>> {
        let ty = Some(self.operands.called_type(chain.links[0].name, Some(call))?);
        let column = Column::new(table, &self.operands.name(call.positional(0)?));
        Some(vec![match chain.has("alter") {
            true => Step::Retype { column, from: None, to: ty },
            false => Step::AddColumn(column, ty),
        }])
    }

    /// The step of a query builder's chain that deletes every row of a table which it names.
    pub fn emptied(&self, chain: &Chain<'f>) -> Option<Step> {
        let selection =
            Selection::deleted_by(self.operands.0, chain).filter(|it| it.conditions.is_empty())?;
        if chain.has("objects") && chain.has("all") {
            let is_direct = chain
                .links
                .iter()
                .all(|it| it.name == "delete" || KNOWLEDGE.deletes.neutral.is_match(it.name));
            let value = self.operands.0.resolved(chain.root);
            let model = value
                .as_call()
                .and_then(|call| call.arguments.last())
                .map_or(chain.root, |it| &it.value);
            return is_direct.then(|| Step::empty(&self.operands.name(model)));
        }
        let (link, call) = chain.calls().next()?;
        let table = self.operands.0.text(call.positional(0)?)?;
        let is_query = KNOWLEDGE.names.reads.is_match(link.name)
            || matches!(link.name, "bulkDelete" | "deleteFrom");
        (is_query && selection.target.len() <= 2).then(|| Step::empty(&table))
    }
}

fn argument<'f>(
    call: &'f Call,
    model: &SchemaCall,
    index: usize,
    shift: usize,
) -> Option<&'f Node> {
    model.keywords.get(index).and_then(|it| call.keyword(it)).or(call.positional(index - shift))
}
