//! A Markdown document as sections of plain text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub(super) struct Section {
    level: usize,
    pub title: String,
    pub blocks: Vec<Block>,
    pub children: Vec<Section>,
}

#[derive(Default)]
pub(super) struct Block {
    pub shape: Shape,
    /// Without markup or fenced code. A list item holds what is nested in it, a line each.
    pub text: String,
    /// The bold words that it starts with.
    pub lead: Option<String>,
}

#[derive(Default, PartialEq, Eq)]
pub(super) enum Shape {
    #[default]
    Paragraph,
    Item,
    /// Each cell, after its column's name.
    Row(Vec<(String, String)>),
}

impl Block {
    pub fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }
}

impl Section {
    pub fn of(markdown: &str) -> Self {
        let mut reader = Reader::default();
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        Parser::new_ext(markdown, options).for_each(|event| reader.take(event));
        reader.root
    }

    pub fn is_bare(&self) -> bool {
        self.blocks.is_empty() && self.children.is_empty()
    }

    /// With that of the sections inside it.
    pub fn text(&self) -> String {
        let blocks = self.blocks.iter().map(|block| block.text.clone());
        blocks.chain(self.children.iter().map(Self::text)).collect::<Vec<_>>().join("\n")
    }

    pub fn last(&self) -> &Self {
        self.children.last().map_or(self, Self::last)
    }

    /// The innermost open section whose level is under `level`.
    fn open(&mut self, level: usize) -> &mut Self {
        match self.children.len().checked_sub(1).filter(|at| self.children[*at].level < level) {
            Some(last) => self.children[last].open(level),
            None => self,
        }
    }
}

#[derive(Default)]
struct Reader {
    root: Section,
    block: Block,
    open_items: usize,
    is_in_code: bool,
    is_in_lead: bool,
    columns: Vec<String>,
    cells: Vec<String>,
}

impl Reader {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) | Event::Code(text) if !self.is_in_code => self.block.text += &text,
            Event::Html(html) => self.block.text += &super::words::TAG.replace_all(&html, ""),
            Event::SoftBreak | Event::HardBreak => self.block.text.push('\n'),
            Event::Start(Tag::CodeBlock(_)) => self.is_in_code = true,
            Event::End(TagEnd::CodeBlock) => self.is_in_code = false,
            Event::Start(Tag::Strong) => {
                self.is_in_lead = !self.block.text.contains(char::is_alphabetic);
            }
            Event::End(TagEnd::Strong) if self.is_in_lead => {
                self.block.lead = Some(self.block.text.trim().to_owned());
            }
            Event::Start(Tag::Item) => {
                self.open_items += 1;
                self.block.text.push('\n');
            }
            Event::End(TagEnd::Item) => {
                self.open_items -= 1;
                self.close(Shape::Item);
            }
            Event::End(TagEnd::Heading(level)) if self.open_items == 0 => {
                let (level, title) = (level as usize, self.take_text());
                self.root.open(level).children.push(Section { level, title, ..Section::default() });
            }
            Event::End(TagEnd::TableCell) if self.open_items == 0 => {
                let cell = self.take_text();
                self.cells.push(cell);
            }
            Event::End(TagEnd::TableHead) => self.columns = std::mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) if self.open_items == 0 => {
                self.block.text = self.cells.join(": ");
                let row = self.columns.iter().cloned().zip(self.cells.drain(..)).collect();
                self.close(Shape::Row(row));
            }
            Event::End(
                TagEnd::Paragraph
                | TagEnd::HtmlBlock
                | TagEnd::MetadataBlock(_)
                | TagEnd::Heading(_)
                | TagEnd::TableCell,
            ) => self.close(Shape::Paragraph),
            _ => {}
        }
    }

    fn take_text(&mut self) -> String {
        std::mem::take(&mut self.block).text.trim().to_owned()
    }

    fn close(&mut self, shape: Shape) {
        if self.open_items > 0 {
            return self.block.text.push('\n');
        }
        let (lead, text) = (self.block.lead.take(), self.take_text());
        if !text.is_empty() {
            self.root.open(usize::MAX).blocks.push(Block { shape, text, lead });
        }
    }
}
