//! Follows request data to sinks.
//!
//! Each function is interpreted over abstract values. A call uses the callee's summary for the
//! shape of its arguments, in which their taint is replaced by numbered placeholders.

mod calls;
mod conditions;
mod control;
mod entries;
mod expressions;
mod library;
mod members;
mod names;
mod state;
mod summary;
mod value;

use std::rc::Rc;

use rustc_hash::FxHashMap;
pub use value::{Step, StepKind};

use self::state::Frame;
use self::summary::{CallShape, Summary};
use self::value::{Taint, Value};
use crate::file::{File, Place};
use crate::ir::{Bindings, ClassId, FunctionId, Name};
use crate::models::Models;
use crate::project::Project;

/// The work allowed for one entry point, in nodes evaluated and variables copied.
const MAX_STEPS: usize = 4_000_000;
/// Each step multiplies a doubt, so a longer path is too unlikely to report.
const MAX_DOUBTFUL_STEPS: usize = 5;
const MAX_NESTING: usize = 4000;

/// Request data that reaches a sink.
pub struct Flow<'p> {
    pub kind: &'static str,
    pub source: Place<'p>,
    /// The key under which the data came, if it is known.
    pub key: Name,
    /// It rests on an assumption that often fails.
    pub is_doubtful: bool,
    pub steps: Vec<Step<'p>>,
    pub sink: Place<'p>,
    /// The library path of what is called at the sink.
    pub callee: Name,
    /// The sink, or the call that hands the finished string to a helper around the sink.
    pub site: Place<'p>,
}

pub struct Analysis<'p> {
    pub flows: Vec<Flow<'p>>,
    /// False if some function took more than the allowed work.
    pub is_complete: bool,
}

/// Runs every function of `file` as an entry point.
pub fn analyse<'p>(project: &'p Project<'p>, file: &'p File) -> Analysis<'p> {
    let mut engine = Engine {
        project,
        models: file.language.models(),
        summaries: FxHashMap::default(),
        bindings: FxHashMap::default(),
        statics: FxHashMap::default(),
        instances: FxHashMap::default(),
        flows: Vec::new(),
        steps: 0,
        nesting: 0,
        calls: 0,
        quiet_calls: 0,
    };
    let is_complete = engine.run_entries(file);
    Analysis { flows: engine.flows, is_complete }
}

struct Engine<'p> {
    project: &'p Project<'p>,
    models: &'static Models,
    /// `None` while the summary is being computed.
    summaries: FxHashMap<CallShape<'p>, Option<Rc<Summary<'p>>>>,
    bindings: FxHashMap<(&'p File, FunctionId), Rc<Bindings<'p>>>,
    statics: FxHashMap<(&'p File, FunctionId, Name), Option<Value<'p>>>,
    instances: FxHashMap<(&'p File, ClassId), Value<'p>>,
    flows: Vec<Flow<'p>>,
    steps: usize,
    nesting: usize,
    calls: usize,
    /// The calls in progress that were given nothing of interest.
    quiet_calls: usize,
}

/// Taint at a sink. In a summary it may still be a placeholder.
#[derive(Clone)]
struct Hit<'p> {
    kind: &'static str,
    taint: Taint<'p>,
    sink: Place<'p>,
    callee: Name,
    site: Place<'p>,
}

impl<'p> Engine<'p> {
    fn record(&self, frame: &mut Frame<'p>, hit: Hit<'p>) {
        let same = |known: &Hit<'p>| {
            (known.kind, known.site) == (hit.kind, hit.site) && known.taint.is_like(&hit.taint)
        };
        let harmless = hit.taint.cleared | frame.state.disarmed;
        if harmless & self.models.kind_named(hit.kind) == 0 && !frame.hits.iter().any(same) {
            frame.hits.push(hit);
        }
    }

    /// Reports the hits whose source is known, and returns those that depend on the caller.
    fn report(&mut self, hits: Vec<Hit<'p>>) -> Vec<Hit<'p>> {
        let mut open = Vec::new();
        for hit in hits {
            let value::Origin::Source(source) = hit.taint.origin else {
                open.push(hit);
                continue;
            };
            let Hit { kind, taint, sink, callee, site } = hit;
            if taint.is_doubtful && taint.steps.len() > MAX_DOUBTFUL_STEPS {
                continue;
            }
            let steps = taint.steps.to_vec();
            self.flows.push(Flow {
                kind,
                source,
                key: taint.key,
                is_doubtful: taint.is_doubtful,
                steps,
                sink,
                callee,
                site,
            });
        }
        open
    }
}
