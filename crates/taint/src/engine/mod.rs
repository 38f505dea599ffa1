//! Follows request data to sinks.
//!
//! Each function is interpreted over abstract values. A call uses the callee's summary for the
//! shape of its arguments, in which their taint is replaced by numbered placeholders.

mod calls;
mod checks;
mod code;
mod context;
mod library;
mod names;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

pub use calls::Entries;
pub use checks::{Defence, UNSEEN_SINK};
use rustc_hash::FxHashMap;
use semantic::names::{ClassRef, Target};
use semantic::project::Project;
use syntax::file::{File, Place};
use syntax::ir::{ClassId, FunctionId, Name, Span, TOP_LEVEL};

use self::calls::Summaries;
use self::names::Namespace;
use crate::models::{CustomModels, Harm, Kinds, Models, Provenance};
use crate::regexes;
use crate::values::{Callee, Frame, Hit, Origin, Referent, Step, Value};

/// The work allowed for one entry point, in nodes evaluated and variables joined.
const MAX_STEPS: usize = 4_000_000;
/// A function may have this many times as many hits as a value has taints before they are merged.
const HITS_PER_TAINT: usize = 4;
/// Each step multiplies a doubt, so a longer path is too unlikely to report.
const MAX_DOUBTFUL_STEPS: usize = 5;
/// Enough for the deepest function that a front end accepts.
const STACK_BYTES_PER_CALL: usize = 32 << 20;

/// Request data that reaches a sink, or a misuse.
pub struct Flow<'p> {
    pub kind: &'static str,
    pub source: Place<'p>,
    /// The key under which the data came, if it is known.
    pub key: Name,
    /// It rests on an assumption that often fails.
    pub is_doubtful: bool,
    /// A check that the engine does not understand has looked the data over.
    pub is_vetted: bool,
    /// No data flows: the source and the sink are both the faulty code.
    pub is_misuse: bool,
    pub provenance: Provenance,
    pub steps: Vec<Step<'p>>,
    pub sink: Place<'p>,
    /// The library path of what is called at the sink.
    pub callee: Name,
    /// The sink, or the call that hands the finished string to a helper around the sink.
    pub site: Place<'p>,
}

#[derive(Default)]
pub struct Analysis<'p> {
    pub flows: Vec<Flow<'p>>,
    pub defences: Vec<Defence>,
    /// The entry points through which a flow runs.
    pub involved: Vec<(&'p File, FunctionId)>,
    /// Those with an entry point that took more than the allowed work.
    pub unfinished: Vec<&'p File>,
}

/// Runs entry points of one language, which share their summaries. `suspects` are sources too.
pub fn analyse<'p>(
    project: &'p Project<'p>,
    models: &CustomModels,
    files: &[&Entries<'p>],
    suspects: &[Defence],
    advance: impl Fn(),
) -> Analysis<'p> {
    let mut analysis = Analysis::default();
    let Some(first) = files.first() else { return analysis };
    let mut engine = Engine::new(project, models, first.file, suspects);
    for entries @ &Entries { file, .. } in files.iter().copied() {
        if !engine.run_entries(entries) {
            analysis.unfinished.push(file);
        }
        let places = engine
            .flows
            .iter()
            .flat_map(|it| it.steps.iter().map(|it| it.place).chain([it.source, it.site]));
        analysis.involved.extend(places.map(entry_around));
        analysis.flows.append(&mut engine.flows);
        advance();
    }
    Analysis { defences: engine.defences(), ..analysis }
}

fn entry_around(Place { file, span }: Place<'_>) -> (&File, FunctionId) {
    let mut around = file.module.scopes(file.module.function_at(span));
    (file, around.find(|id| file.module.functions[*id].is_entry()).unwrap_or(TOP_LEVEL))
}

type Implementations<'p> = Rc<[(ClassRef<'p>, Callee<'p>)]>;

struct Engine<'p> {
    project: &'p Project<'p>,
    models: &'static Models,
    /// Those that the project added, which may also describe its own functions.
    own_models: Option<&'static Models>,
    suspects: Vec<Defence>,
    defended: BTreeMap<(&'p str, Span, Kinds), Defence>,
    types: FxHashMap<(&'p File, Name), Referent<'p>>,
    lineages: FxHashMap<ClassRef<'p>, Rc<[ClassRef<'p>]>>,
    open_lineages: usize,
    library_bases: FxHashMap<ClassRef<'p>, Rc<[String]>>,
    resemblances: RefCell<FxHashMap<Name, Kinds>>,
    /// Whether a file matches the pattern at this address.
    file_matches: RefCell<FxHashMap<(&'p File, usize), bool>>,
    growths: FxHashMap<(Name, bool), regexes::Growth>,
    implementations: FxHashMap<(ClassRef<'p>, Name), Implementations<'p>>,
    inspections: FxHashMap<Callee<'p>, Rc<checks::Inspection>>,
    summaries: Summaries<'p>,
    targets: FxHashMap<(&'p File, Namespace, Name), Option<Target<'p>>>,
    statics: FxHashMap<(&'p File, Namespace, Name), Option<Value<'p>>>,
    instances: FxHashMap<(&'p File, ClassId), Value<'p>>,
    flows: Vec<Flow<'p>>,

    /// Those whose providers are being called, which may depend on each other in a circle.
    injections: Vec<(&'p File, Span)>,
    steps: usize,
    /// The file whose entry points are being run.
    entry_file: &'p File,
    /// How many are in progress.
    calls: usize,
}

impl<'p> Engine<'p> {
    /// For the language of `file`.
    fn new(
        project: &'p Project<'p>,
        models: &CustomModels,
        file: &'p File,
        suspects: &[Defence],
    ) -> Self {
        let (models, own_models) = models.of(file.language);
        Self {
            project,
            models,
            own_models,
            suspects: suspects.to_vec(),
            defended: BTreeMap::new(),
            types: FxHashMap::default(),
            lineages: FxHashMap::default(),
            open_lineages: 0,
            library_bases: FxHashMap::default(),
            resemblances: RefCell::default(),
            file_matches: RefCell::default(),
            growths: FxHashMap::default(),
            implementations: FxHashMap::default(),
            inspections: FxHashMap::default(),
            summaries: Summaries::default(),
            targets: FxHashMap::default(),
            statics: FxHashMap::default(),
            instances: FxHashMap::default(),
            flows: Vec::new(),

            injections: Vec::new(),
            steps: 0,
            entry_file: file,
            calls: 0,
        }
    }

    /// For work on other code than the running function, to any depth.
    fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        stacker::maybe_grow(STACK_BYTES_PER_CALL, 8 * STACK_BYTES_PER_CALL, || work(self))
    }

    fn record(&self, frame: &mut Frame<'p>, hit: Hit<'p>) {
        // A response may repeat its request. Only an error's text is the server's own.
        let is_known = matches!(hit.taint.origin, Origin::Source(_));
        if hit.kind == "disclosure" && is_known && hit.taint.provenance != Provenance::Error {
            return;
        }
        let Some(mut taint) = hit.taint.after(&frame.state.checked) else { return };
        let harm = self.models.harm(hit.kind, taint.places, taint.cleared | frame.state.disarmed);
        taint.is_vetted |= harm == Harm::Hindered;
        let hit = Hit { taint, ..hit };
        if harm == Harm::None {
            return;
        }
        let count = frame.hits.len() / HITS_PER_TAINT;
        let mut here =
            frame.hits.iter_mut().filter(|it| (it.site, it.kind) == (hit.site, hit.kind));
        match here.find(|it| it.taint.is_like(&hit.taint) || it.taint.is_kin(&hit.taint, count)) {
            Some(known) if !known.taint.is_like(&hit.taint) => _ = known.taint.widen(hit.taint),
            Some(_) => {}
            None => frame.hits.push(hit),
        }
    }

    /// Reports the hits whose source is known, and returns those that depend on the caller.
    fn report(&mut self, hits: Vec<Hit<'p>>) -> Vec<Hit<'p>> {
        let mut open = Vec::new();
        for hit in hits {
            let Origin::Source(source) = hit.taint.origin else {
                open.push(hit);
                continue;
            };
            let Hit { kind, taint, sink, callee, site } = hit;
            if taint.is_doubtful && taint.steps.len() > MAX_DOUBTFUL_STEPS
                || self.is_by_design(kind, &taint)
            {
                continue;
            }
            let steps = taint.steps.to_vec();
            self.flows.push(Flow {
                kind,
                source,
                key: taint.key,
                is_doubtful: taint.is_doubtful,
                is_vetted: taint.is_vetted,
                is_misuse: false,
                provenance: taint.provenance,
                steps,
                sink,
                callee,
                site,
            });
        }
        open
    }
}
