//! Runs the rules about performance together, so that they share each file's outline.

use rayon::prelude::*;
use syntax::file::File;

use super::code::Program;
use super::costs::Family;
use super::{COPY, QUERY, SEARCH, SHIFT, quadratic, query_in_loop};
use crate::change::scope::Scope;
use crate::faults::candidate::Candidate;
use crate::faults::compare::introduced;
use crate::rules::Faults;

/// The files that one thread checks with the same outlines of what they import.
const BATCH: usize = 32;

/// In the order of [`Family`], and then the queries.
type ByRule<'p> = [Vec<Candidate<'p>>; 4];

pub fn all<'p>(scope: &Scope<'p>) -> Faults<'p> {
    let new = by_rule(scope, &scope.new.differing_from(&scope.old), |[old, new], file| {
        (quadratic::now(scope, old, new, file), query_in_loop::find(new, file))
    });
    if new.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let old = by_rule(scope, &scope.old.differing_from(&scope.new), |[old, _], file| {
        (quadratic::before(scope, old, file), query_in_loop::find(old, file))
    });
    let each = [&SEARCH, &SHIFT, &COPY, &QUERY].into_iter().zip(old).zip(new);
    each.flat_map(|((rule, old), new)| rule.claim(introduced(scope, &old, new))).collect()
}

/// `find` is given the old and the new program, and gives quadratic faults and repeated queries.
fn by_rule<'p>(
    scope: &Scope<'p>,
    files: &[&'p File],
    find: impl Fn(&[Program<'p>; 2], &'p File) -> (Vec<(Family, Candidate<'p>)>, Vec<Candidate<'p>>)
    + Sync,
) -> ByRule<'p> {
    let check = |batch: &[&'p File]| {
        let programs = [scope.old.project, scope.new.project].map(Program::new);
        Vec::from_iter(batch.iter().map(|it| find(&programs, it)))
    };
    let mut all = ByRule::default();
    for (quadratic, queries) in files.par_chunks(BATCH).flat_map_iter(check).collect::<Vec<_>>() {
        quadratic.into_iter().for_each(|(family, it)| all[family as usize].push(it));
        all[3].extend(queries);
    }
    all
}
