//! What a finding says: both sizes, and the linear form.

use super::code::{Code, Form};
use super::costs::{Cost, Kind};
use super::fault::Fault;

impl<'a> Fault<'a> {
    pub fn message(&self) -> String {
        let (operation, list) = (&self.operation, self.operation.subject.excerpt());
        let done = match operation.cost {
            Cost::Membership | Cost::Search | Cost::SearchEach => format!("`{list}` is searched"),
            Cost::Removal => format!("`{list}` is searched for an item to remove"),
            Cost::Seek => format!("`{list}` is walked from its start"),
            Cost::Insertion | Cost::Extraction => format!("the items of `{list}` are shifted"),
            Cost::Rebuild | Cost::Shrink | Cost::Copy => format!("all of `{list}` is copied"),
            Cost::RebuildEach => "the whole result is copied".to_owned(),
            Cost::Total => format!("all of `{list}` is read"),
            Cost::Sort => format!("`{list}` is sorted"),
        };
        let helper = operation.at.name().filter(|_| !operation.steps.is_empty());
        let through = helper.map(|it| format!(" by `{it}`")).unwrap_or_default();
        let work = if self.has_one_size() {
            "the square of that size"
        } else {
            "the product of the two sizes"
        };
        format!(
            "{done}{through} {}: the work is {work}, and linear with {}",
            self.how_often(),
            self.linear_form()
        )
    }

    fn has_one_size(&self) -> bool {
        let is_own = |it: Code<'a>| it.underlying().is_same(self.container());
        matches!(self.operation.cost, Cost::Rebuild | Cost::RebuildEach | Cost::Shrink)
            || self.driver().is_some_and(is_own)
    }

    /// The collection that decides how many passes there are.
    fn driver(&self) -> Option<Code<'a>> {
        match (self.main, self.operation.cost) {
            (Some(main), _) => main.over.map(|it| it.underlying().counted()),
            (None, Cost::RebuildEach) => Some(self.operation.subject),
            (None, _) => self.operation.keys.first().copied(),
        }
    }

    pub fn how_often(&self) -> String {
        match (self.main.map(|it| (it.form, it.code)), self.driver()) {
            (Some((Form::Recursion, function)), _) => {
                format!("in each recursive call of `{}`", function.function().name)
            }
            (Some((Form::Events, _)), Some(stream)) => {
                format!("for each part of `{}`", stream.excerpt())
            }
            (_, Some(count)) if count.kind() == Some(Kind::Single) => {
                format!("on each of `{}` passes", count.excerpt())
            }
            (_, Some(items)) => format!("for each item of `{}`", items.excerpt()),
            (_, None) => "on each pass of a loop".to_owned(),
        }
    }

    fn linear_form(&self) -> &'static str {
        let is_text = || matches!(self.operation.subject.kind(), Some(Kind::Text | Kind::Bytes));
        match self.operation.cost {
            Cost::Membership | Cost::SearchEach => "a set",
            Cost::Search => "a map",
            Cost::Removal => "a set or a map of counts",
            Cost::Seek => "one iterator",
            Cost::Insertion | Cost::Extraction if self.is_at_front() => "a deque",
            Cost::Insertion => "one insertion of all the items",
            Cost::Extraction => "one filter",
            Cost::Rebuild if is_text() => "a builder",
            Cost::Rebuild | Cost::RebuildEach => "one container that is added to",
            Cost::Shrink => "an index",
            Cost::Copy | Cost::Total => "a value that is kept between passes",
            Cost::Sort => "one sort at the end, or a heap",
        }
    }

    pub fn is_at_front(&self) -> bool {
        self.operation.keys.iter().all(|it| it.integer() == Some(0))
    }

    pub fn help(&self) -> String {
        let list = self.operation.subject.excerpt();
        match self.operation.cost {
            Cost::Membership | Cost::SearchEach => {
                format!("Build a set of `{list}` once, and look items up there.")
            }
            Cost::Search => format!(
                "Build a map of `{list}` once, by the key that is compared, and look items up there."
            ),
            Cost::Removal => format!(
                "Collect what is to go in a set, or in a map of counts if duplicates matter, and filter `{list}` once."
            ),
            Cost::Seek => format!(
                "Keep one iterator over `{list}` between the passes, or copy it into an array first."
            ),
            Cost::Insertion | Cost::Extraction if self.is_at_front() => {
                format!("Make `{list}` a deque, or work at its end and reverse it once.")
            }
            Cost::Insertion => {
                format!("Collect the new items, and insert them into `{list}` in one call.")
            }
            Cost::Extraction => format!("Filter `{list}` in one pass."),
            Cost::Rebuild => format!(
                "Add to `{list}` in place, or collect the parts and join them once after the loop."
            ),
            Cost::RebuildEach => format!("Add the items of `{list}` to one list."),
            Cost::Shrink => format!("Leave `{list}` whole, and advance an index or an iterator."),
            Cost::Copy | Cost::Total => format!(
                "Work the value out once before the loop, and bring it up to date as `{list}` grows."
            ),
            Cost::Sort => format!(
                "Sort `{list}` once after the loop, or keep it as a heap if each pass needs its least item."
            ),
        }
    }
}
