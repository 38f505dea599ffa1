//! Code as patterns see it, so that neither an alias nor a temporary variable hides what it says.

use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{Assign, Definition, FunctionId, NodeKind, Span};
use syntax::text::pattern::{Pattern, patterns};

use crate::project::Project;
use crate::project::mentions::offsets;

/// Longer code is a whole function or file, in which every variable's value can be read anyway.
const MAX_INLINED_BYTES: usize = 400;

patterns! {
    unicode:
    /// A string, or a name with whatever shows it to be a member, a key or a callee.
    TOKEN = r#""[^"\n]*"|'[^'\n]*'|(?<member>\.\s*)?(?<name>[\w$]+)(?<after>\s*(?:[(:]|==?))?"#;
    JAVA_PACKAGE = r"\b(?:[a-z]\w*\.){2,}(?<class>[A-Z])";
}

impl<'p> Project<'p> {
    /// Whether the code matches, as it is written or as it is meant. `scope` is the function around it.
    pub fn reads_as(&'p self, place: Place<'p>, scope: FunctionId, pattern: &Pattern) -> bool {
        pattern.is_match(place.file.source.bare(place.span))
            || self.meant(place, scope).is_some_and(|code| pattern.is_match(code))
    }

    /// With original names for aliases, values for temporaries and types for what has no value yet.
    fn meant(&'p self, Place { file, span }: Place<'p>, scope: FunctionId) -> Option<String> {
        let written = file.source.bare(span);
        let is_part =
            written.len() <= MAX_INLINED_BYTES && !span.contains(file.module.functions[scope].span);
        let mut code = written.to_owned();
        if is_part {
            code = respelled(&code, |name, is_value| {
                self.stand_in(file, scope, name).filter(|_| is_value)
            });
        }
        if file.module.aliases.keys().any(|it| offsets(code.as_bytes(), it).next().is_some()) {
            code = respelled(&code, |name, _| Some(file.module.original(name)));
        }
        if file.language == Language::Java {
            code = JAVA_PACKAGE.replace_all(&code, "$class").into_owned();
        }
        (code != written).then_some(code)
    }

    fn stand_in(&'p self, file: &'p File, scope: FunctionId, name: &str) -> Option<&'p str> {
        match self.local(file, scope, name)?.definitions {
            [Definition::Param(param)] => Some(&param.ty.as_ref()?.name),
            [Definition::Assigned(_, Assign { ty: Some(ty), value, .. })] if value.is_nothing() => {
                Some(&ty.name)
            }
            _ => Some(file.source.bare(self.temporary(file, scope, name)?.0)),
        }
    }

    /// The value of a variable that is set once and read once, and where it is read.
    pub fn temporary(
        &'p self,
        file: &'p File,
        scope: FunctionId,
        name: &str,
    ) -> Option<(Span, Span)> {
        let binding = self.local(file, scope, name).filter(|it| it.scope == scope)?;
        let [Definition::Assigned(statement, assign)] = binding.definitions else { return None };
        let value = assign.value_of(name).filter(|it| {
            !matches!(it.kind, NodeKind::Import(_) | NodeKind::Function(_) | NodeKind::Class(_))
        })?;
        let later = Span::new(statement.span.end, file.module.functions[binding.scope].span.end);
        let mut uses = offsets(file.source.bare(later).as_bytes(), name);
        let start = later.start + uses.next().filter(|_| uses.next().is_none())? as u32;
        let read = Span::new(start, start + name.len() as u32);
        // What a method is called on is an object with a state, not a value on its way.
        (file.source.bare(Span::new(read.end, read.end + 1)) != ".").then_some((value.span, read))
    }
}

/// `other` is given each name that is no member, and whether it stands for a value.
fn respelled<'a>(code: &'a str, other: impl Fn(&'a str, bool) -> Option<&'a str>) -> String {
    let (mut respelled, mut done) = (String::new(), 0);
    for token in TOKEN.captures_iter(code).filter(|it| it.name("member").is_none()) {
        let Some(name) = token.name("name") else { continue };
        if let Some(text) =
            other(name.as_str(), token.name("after").is_none_or(|it| it.as_str().ends_with("==")))
        {
            respelled.extend([&code[done..name.start()], text]);
            done = name.end();
        }
    }
    respelled + &code[done..]
}
