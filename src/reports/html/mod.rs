//! One page that needs no network and no script.

mod chart;
mod code;
mod findings;
mod overview;
mod timeline;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::document::{Document, Tone};
use super::workflow_commands::respell_brackets;
use crate::text::safe;

const STYLE: &str = include_str!("page.css");

pub fn render(document: &Document<'_>) -> String {
    // A browser hashes the style sheet with its line ends normalised, whatever the checkout did.
    let style = STYLE.replace('\r', "");
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        BASE64_STANDARD.encode(Sha256::digest(&style))
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title {
                    (document.headline())
                    @if let Some(score) = document.score() { ", " (score) }
                    " · review-cycle"
                }
                style { (PreEscaped(&style)) }
            }
            body {
                (overview::masthead(document))
                main {
                    (overview::verdict(document))
                    (findings::section(document))
                    @if let Some(history) = document.history { (timeline::section(history)) }
                    (overview::files(document))
                }
                footer { "Made by review-cycle " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    respell_brackets(&page.into_string(), "&#91;") + "\n"
}

/// Other people's text. What it has in backticks is set as code.
fn prose(text: &str) -> Markup {
    html! {
        @for (index, line) in text.lines().enumerate() {
            @if index > 0 { br; }
            @let line = safe(line);
            @if line.matches('`').count() % 2 == 1 { (line) } @else {
                @for (index, piece) in line.split('`').enumerate() {
                    @if index % 2 == 1 { code { (piece) } } @else { (piece) }
                }
            }
        }
    }
}

fn badge(tone: Tone, label: &str) -> Markup {
    html! { span.badge.(class(tone)) { (label) } }
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "good",
        Tone::Caution => "caution",
        Tone::Bad => "bad",
    }
}
