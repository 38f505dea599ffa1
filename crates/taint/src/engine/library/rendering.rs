//! Calls that fill in one of the repository's templates.

use syntax::file::File;
use syntax::languages::templates::RENDER;

use crate::engine::Engine;
use crate::values::{Frame, Given, Operand, Value};

impl<'p> Engine<'p> {
    pub(crate) fn render(&mut self, frame: &mut Frame<'p>, path: &str, given: &Given<'p>) {
        let Some(render) = self.models.render.first(path) else { return };
        if !given.arguments.iter().any(|it| it.value.is_tainted()) {
            return;
        }
        let (mut values, mut names) = (Value::default(), Vec::new());
        if let (true, [key, value]) = (render.keyed, &given.arguments[..]) {
            values.put(&key.value, value.value.clone());
            frame.file.module.walk_function(frame.function(), &mut |it| names.extend(it.as_text()));
        } else {
            for Operand { value, keyword, .. } in &given.arguments {
                names.extend(value.text().filter(|_| names.is_empty()));
                match keyword.filter(|it| *it != "context") {
                    Some(name) => values.set_field(name, value.clone()),
                    None => _ = values.join(&value.clone().restructured()),
                }
            }
            // As in `get_template("a.html").render(...)`.
            let loader = given.receiver.node.map(|it| self.project.value(frame.file, it).1);
            names.extend(loader.and_then(|it| it.as_call()?.positional(0)?.as_text()));
        }
        let templates: Vec<&'p File> =
            names.iter().filter_map(|it| self.project.template(&frame.file.path, it)).collect();
        for template in templates {
            let Some(id) = template.module.functions.iter().rposition(|it| it.name == RENDER)
            else {
                continue;
            };
            let arguments = vec![values.clone().into()];
            self.invoke(
                frame,
                (template, id),
                Given { arguments, ..Given::method_of(Value::default(), given.span) },
            );
        }
    }
}
