//! What each type of contract says about one module importing another.

use serde_json::Value;

use super::modules::{Selection, child, is_within};
use super::settings::{flag, list};

pub enum Terms {
    Forbidden {
        sources: Selection,
        forbidden: Selection,
        is_direct_only: bool,
    },
    Independence(Selection),
    /// From the top down.
    Layers(Vec<Layer>),
    Protected {
        protected: Selection,
        allowed: Selection,
    },
}

pub struct Layer {
    modules: Vec<String>,
    are_independent: bool,
}

impl Terms {
    /// `container` is empty unless the layers are relative to one.
    pub fn read(kind: &str, contract: &Value, container: &str) -> Option<Self> {
        let as_packages = flag(&contract["as_packages"]).unwrap_or(true);
        let select = |key: &str| Selection { patterns: list(&contract[key]), as_packages };
        Some(match kind {
            "forbidden" => Self::Forbidden {
                sources: select("source_modules"),
                forbidden: select("forbidden_modules"),
                is_direct_only: flag(&contract["allow_indirect_imports"]) == Some(true),
            },
            "independence" => Self::Independence(select("modules")),
            "layers" => {
                let lines = list(&contract["layers"]);
                Self::Layers(lines.iter().map(|line| Layer::read(line, container)).collect())
            }
            "protected" => Self::Protected {
                protected: select("protected_modules"),
                allowed: select("allowed_importers"),
            },
            _ => return None,
        })
    }

    /// Whether a chain that breaks the terms may start at the module, which none passes through.
    pub fn starts(&self, module: &str) -> bool {
        match self {
            Self::Forbidden { sources, is_direct_only: false, .. } => {
                sources.owner(module).is_some()
            }
            _ => self.ends(module),
        }
    }

    /// Whether a search for such a chain stops at the module.
    pub fn ends(&self, module: &str) -> bool {
        match self {
            Self::Forbidden { is_direct_only: true, .. } | Self::Protected { .. } => true,
            Self::Forbidden { sources, forbidden, .. } => {
                forbidden.owner(module).or(sources.owner(module)).is_some()
            }
            Self::Independence(modules) => modules.owner(module).is_some(),
            Self::Layers(layers) => layer_of(layers, module).is_some(),
        }
    }

    /// Why `from` must not depend on `to`.
    pub fn objection(&self, from: &str, to: &str) -> Option<String> {
        match self {
            Self::Forbidden { sources, forbidden, .. } => {
                let (source, target) = (sources.owner(from)?, forbidden.owner(to)?);
                let overlap = source == target
                    || (sources.as_packages
                        && (is_within(source, target) || is_within(target, source)));
                (!overlap).then(|| format!("`{source}` must not import `{target}`"))
            }
            Self::Independence(modules) => independent(modules.owner(from)?, modules.owner(to)?),
            Self::Layers(layers) => {
                let ((own, lower), (other, upper)) =
                    (layer_of(layers, from)?, layer_of(layers, to)?);
                if other < own {
                    Some(format!("`{lower}` must not import `{upper}`, which lies above it"))
                } else {
                    independent(lower, upper)
                        .filter(|_| other == own && layers[own].are_independent)
                }
            }
            Self::Protected { protected, allowed } => {
                let target = protected.owner(to)?;
                let may = allowed.owner(from).is_some() || protected.owner(from) == Some(target);
                (!may).then(|| format!("`{from}` is not among those that may import `{target}`"))
            }
        }
    }

    /// The module right below `container` that holds `module`, if it is no layer.
    pub fn outside_layers<'m>(&self, container: &str, module: &'m str) -> Option<&'m str> {
        child(container, module).filter(|_| !self.ends(module))
    }
}

impl Layer {
    /// `a | b` are independent, `a : b` are not, and `(a)` need not exist.
    fn read(line: &str, container: &str) -> Self {
        let names = line.split(['|', ':']).map(|name| name.trim().trim_matches(['(', ')']));
        let whole = |name| format!("{container}.{name}").trim_start_matches('.').to_owned();
        Self { modules: names.map(whole).collect(), are_independent: line.contains('|') }
    }
}

fn layer_of<'l>(layers: &'l [Layer], module: &str) -> Option<(usize, &'l str)> {
    layers.iter().enumerate().find_map(|(index, layer)| {
        Some((index, layer.modules.iter().find(|it| is_within(it, module))?.as_str()))
    })
}

fn independent(from: &str, to: &str) -> Option<String> {
    (from != to).then(|| format!("`{from}` must not import `{to}`, as they are independent"))
}
