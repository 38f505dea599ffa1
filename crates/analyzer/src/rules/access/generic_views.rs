//! What a view of Django or its REST framework does by inheritance, with no code of its own.

use semantic::names::{Symbol, spelled};
use semantic::project::Project;
use semantic::routes::Endpoint;
use syntax::file::{File, Place};
use syntax::ir::{Class, Node, NodeKind};
use syntax::text::pattern::patterns;

patterns! {
    CHANGES = r"Update|Destroy|Delete|(^|\.)ModelViewSet$";
    TAKES_FIELDS = r"Update|Create|(^|\.)ModelViewSet$";
    CHOOSES = r"^(get_queryset|get_object|filter_queryset|test_func|check_object_permissions|dispatch|perform_\w+|update|destroy)$";
}

#[derive(Clone, Copy)]
pub struct GenericView<'p> {
    file: &'p File,
    class: &'p Class,
}

impl<'p> GenericView<'p> {
    pub fn of(endpoint: &Endpoint<'p>) -> Option<Self> {
        endpoint.view.map(|(file, class)| Self { file, class })
    }

    fn field(self, name: &str) -> Option<&'p Node> {
        self.class.fields.iter().find(|it| it.name == name)?.value.as_ref()
    }

    fn bases(self) -> impl Iterator<Item = String> {
        self.class.bases.iter().filter_map(spelled)
    }

    pub fn changes_records(self) -> bool {
        self.bases().any(|it| CHANGES.is_match(it))
    }

    /// Whether code of the project's own may narrow the records.
    pub fn chooses_records(self) -> bool {
        let mut methods = self.class.methods.iter().map(|it| &self.file.module.functions[*it].name);
        methods.any(|it| CHOOSES.is_match(it.as_str()))
            || self.field("filter_backends").is_some()
            || self.bases().any(|it| {
                it.ends_with("Mixin") && !it.contains("Model") && !it.contains("LoginRequired")
            })
    }

    /// With the model, if it looks records up among all of them.
    pub fn whole_table(self) -> Option<(Place<'p>, &'p str)> {
        let node = self.field("queryset").or(self.field("model"))?;
        let is_whole = !self.file.source.bare(node.span).contains("filter(");
        is_whole.then_some((Place { file: self.file, span: node.span }, node.root_name()?))
    }

    /// The model that it writes, and the code that lists the fields which a request may set.
    pub fn written_fields(self, project: &'p Project<'p>) -> Option<(&'p str, Place<'p>)> {
        self.bases().find(|it| TAKES_FIELDS.is_match(it))?;
        let (file, listing) = match self.field("serializer_class").or(self.field("form_class")) {
            None => (self.file, self.class),
            Some(named) => {
                let Symbol::Class((file, id)) = project.resolve(self.file, named) else {
                    return None;
                };
                (file, meta_of(file, id)?)
            }
        };
        let listing = Self { file, class: listing };
        let fields = Place { file, span: listing.field("fields")?.span };
        Some((listing.field("model")?.last_name()?, fields))
    }
}

fn meta_of(file: &File, id: usize) -> Option<&Class> {
    let (module, mut found) = (&file.module, None);
    module.walk_function(syntax::ir::TOP_LEVEL, &mut |node| {
        if matches!(node.kind, NodeKind::Class(own) if own == id) {
            found = Some(node.span);
        }
    });
    let is_inside = |it: &&Class| {
        it.fields
            .iter()
            .flat_map(|it| &it.value)
            .any(|it| found.is_some_and(|span| span.contains(it.span)))
    };
    module.classes.iter().filter(|it| it.name == "Meta").find(is_inside)
}
