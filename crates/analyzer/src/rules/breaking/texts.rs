//! The rules about a published package's API, and their explanations.

use cycle::{Kind, Severity};

use super::breaks::BreakKind::{Removal, Requirement, Signature};
use super::findings;
use crate::rules::{Check, JointCheck, Rule};

static CHECK: JointCheck = JointCheck(|scope| {
    findings::check(
        scope,
        [(Removal, &REMOVAL), (Signature, &SIGNATURE), (Requirement, &REQUIREMENT)],
    )
});

pub static REMOVAL: Rule = Rule {
    name: "removed-public-name",
    kind: Kind::Breaking,
    severity: Severity::Critical,
    cwe: None,
    summary: "A published package no longer offers a name that its users can reach",
    fixable: true,
    explanation: r#"Code that uses the module, type, function, method or field stops working when its owner upgrades. Only
published packages are checked, by the path that users import, so a move that leaves a re-export is no break.
A removal has its migration if the name was already deprecated, if the change's changelog, changeset or
upgrade notes tell of it, or if the change bumps the major version. It is a warning where the name may not
have been meant for users, or may still be inherited.

A lost re-export or entry of `exports` is a removal too. So is a supertype that a type no longer extends or
implements, which is critical for a Java type of the repository and a warning otherwise.

If exactly one new name has the same code as the removed one, the fix brings the old name back as a deprecated
alias: a forwarding function or method, a re-export, or a second name for a type or a constant. There is no fix
where an alias would behave differently, as for a field or a variable that is written to.

## Faulty

```diff
# package.json
 { "name": "slugs", "version": "1.4.0", "main": "index.js" }
# index.js
-export function slugify(title) { return title.toLowerCase(); }
+export function toSlug(title) { return title.toLowerCase(); }
```

## Good

```diff
# package.json
 { "name": "slugs", "version": "1.4.0", "main": "index.js" }
# index.js
-export function slugify(title) { return title.toLowerCase(); }
+export function toSlug(title) { return title.toLowerCase(); }
+/** @deprecated Use `toSlug`. */
+export const slugify = toSlug;
```

## When to waive it

When the name was never released, or the package makes no promise of stability yet.
"#,
    check: Check::Joint(&CHECK),
};

pub static SIGNATURE: Rule = Rule {
    name: "changed-signature",
    kind: Kind::Breaking,
    severity: Severity::Critical,
    cwe: None,
    summary: "Calls that a published function accepted no longer work",
    fixable: false,
    explanation: r#"A parameter was removed, moved or made required, or a declared type changed in Go, Java or Rust. Old calls
then fail or, after a swap, silently do something else. The same goes for a call that must now be awaited or needs
an object or a mutable receiver, and for a Java class that becomes `final` or `sealed`.

In Java, any change to the erased types breaks compiled callers, even if their source would still compile. A
renamed Python parameter is critical if it is optional, since callers name those. In plain JavaScript, a lost last
parameter is a warning and a new one is no break. A constant that becomes a variable, and a variable that can no
longer be assigned, are warnings in Go, Java and Rust.

The change has its migration if the function or the parameter was already deprecated, if the change's notes tell
of it, or if the change bumps the major version.

## Faulty

```diff
# pyproject.toml
 [project]
 name = "slugs"
 version = "1.4.0"
# slugs/__init__.py
-def slugify(title, separator="-"):
+def slugify(title, limit=None, separator="-"):
     return separator.join(title.split())
```

## Good

```diff
# pyproject.toml
 [project]
 name = "slugs"
 version = "1.4.0"
# slugs/__init__.py
-def slugify(title, separator="-"):
+def slugify(title, separator="-", limit=None):
     return separator.join(title.split())
```

## When to waive it

When the old form was never released, or never worked.
"#,
    check: Check::Joint(&CHECK),
};

pub static REQUIREMENT: Rule = Rule {
    name: "new-required-member",
    kind: Kind::Breaking,
    severity: Severity::Critical,
    cwe: None,
    summary: "A published interface, trait or abstract class asks more of those who implement it",
    fixable: false,
    explanation: r#"Every implementation outside the repository lacks the new member, so it stops compiling or can no longer be
created. A type is exempt if it is sealed, as by a required member or a supertrait that users are not offered.
A library's interface that is newly embedded or extended counts as such a member: it is critical in Go, and a
warning where it may bring defaults. A new variant of an exhaustive Rust enum, a new field of a struct whose
fields are all public, and a new required option in TypeScript are warnings. The change has its migration if
its notes name the member, or if it bumps the major version.

## Faulty

```diff
# go.mod
 module example.com/cache
# store.go
 package cache
 type Store interface {
     Get(key string) []byte
+    Delete(key string)
 }
```

## Good

```diff
# go.mod
 module example.com/cache
# store.go
 package cache
 type Store interface {
     Get(key string) []byte
 }
+type Deleter interface {
+    Delete(key string)
+}
```

## When to waive it

When only the package itself implements the type. To say so in its documentation ("not intended to be
implemented") settles it for later changes too.
"#,
    check: Check::Joint(&CHECK),
};
