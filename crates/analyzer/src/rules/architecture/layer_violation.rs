use std::collections::BTreeSet;

use cycle::{Kind, Severity};

use crate::candidate::{Candidate, Identity};
use crate::compare::introduced;
use crate::file::Place;
use crate::languages::Resolved;
use crate::rules::{Check, Rule};
use crate::scope::{Scope, Side};

pub static RULE: Rule = Rule {
    name: "layer-violation",
    kind: Kind::Architecture,
    severity: Severity::Critical,
    cwe: Some(1054),
    summary: "A layer now imports one that lies above it",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::Change(check),
};

const EXPLANATION: &str = r#"`architecture.layers` in review-cycle.toml lists the project's layers from the top down, and each may
import only those after it. An import in the other direction ties the lower layer to its callers, so it can
no longer be tested or reused without them. Imports for types and imports inside a function count too. A
file belongs to the first layer that matches it, and a file in no layer is free.

## Faulty

```toml
# review-cycle.toml
[architecture]
layers = ["api/**", "storage/**"]
```

```python
# api/session.py
def current_user(): ...

# storage/orders.py
from api.session import current_user

def owner():
    return current_user().id
```

## Good

```toml
# review-cycle.toml
[architecture]
layers = ["api/**", "storage/**"]
```

```python
# api/session.py
from storage.orders import owner

# storage/orders.py
def owner(user):
    return user.id
```

## When to waive it

While code is on its way from one layer to another. If the import is meant to stay, change the layers.
"#;

const HELP: &str =
    "Pass in what this layer needs, or move it down to a layer that both may import.";

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let new = violations(scope, &scope.new, |target| target);
    if new.is_empty() {
        return new;
    }
    let old = scope.old();
    introduced(scope, &violations(scope, old, |path| old.counterpart(path).unwrap_or(path)), new)
}

/// One for each file and each file above it that it imports.
fn violations<'p>(
    scope: &Scope<'p>,
    side: &Side<'p>,
    new_name: impl Fn(&'p str) -> &'p str,
) -> Vec<Candidate<'p>> {
    let layers = &scope.settings.layers;
    let layer_of = |path: &str| layers.iter().position(|(_, files)| files.is_match(path));
    let mut faults = Vec::new();
    for &file in &side.files {
        let Some(own) = layer_of(&file.path) else { continue };
        let mut seen = BTreeSet::new();
        for (import, resolved) in file.module.imports.iter().zip(side.project.imports(file)) {
            let Resolved::File { path, .. } = resolved else { continue };
            let Some(above) = layer_of(path).filter(|&it| it < own && seen.insert(path)) else {
                continue;
            };
            let (lower, upper) = (&layers[own].0, &layers[above].0);
            let message =
                format!("The layer `{lower}` imports {path} from `{upper}`, which lies above it");
            // An import of a package may resolve to another of its files on each side.
            let identity = Identity {
                code: format!("{lower} {}", new_name(path)),
                cause: format!("{lower} {}", import.specifier),
                origin: import.member.as_deref().unwrap_or(&import.specifier).to_owned(),
                function: import.member.as_deref().unwrap_or_default().to_owned(),
            };
            let place = Place { file, span: import.span };
            faults.push(Candidate { identity, ..Candidate::new(place, message, HELP.to_owned()) });
        }
    }
    faults
}
