//! Scores as pictures. Positions are attributes, since the page's policy allows no inline style.

use cycle::Score;
use engine::History;
use engine::record::Record;
use maud::{Markup, html};

/// More labels than this would overlap on a phone.
const MOST_LABELS: usize = 5;

pub fn dial(score: Score) -> Markup {
    let number = f64::from(score);
    html! {
        svg.dial viewBox="0 0 100 100" role="img" aria-label={ "Score " (score) } {
            circle.track cx="50" cy="50" r="44" {}
            @if number > 0.0 {
                circle.arc cx="50" cy="50" r="44" pathLength="10" stroke-dasharray={ (number) " 10" }
                    transform="rotate(-90 50 50)" {}
            }
            text.number x="50" y="55" { (number) }
            text x="50" y="72" { "of 10" }
        }
    }
}

/// `None` until there are two scores to compare.
pub fn scores(history: &History) -> Option<Markup> {
    let points = labelled_scores(history);
    let last = points.len().checked_sub(1).filter(|last| *last > 0)?;
    // Across in percent, so that the chart stretches and its text does not.
    let x = |index: usize| format!("{:.1}%", 10.0 + 80.0 * index as f64 / last as f64);
    let y = |score: Score| 94.0 - 7.0 * f64::from(score);
    let stride = last.div_ceil(MOST_LABELS - 1);
    let (threshold, floor) = (history.start.policy.threshold, y(Score::from_tenths(0)));
    let told: Vec<String> = points.iter().map(|(name, score)| format!("{name}: {score}")).collect();
    Some(html! {
        figure.chart {
            svg width="100%" height="116" role="img" aria-label=(told.join("; ")) {
                line.axis x1="0" x2="100%" y1=(floor) y2=(floor) {}
                line.threshold x1="0" x2="100%" y1=(y(threshold)) y2=(y(threshold)) {}
                @for (index, pair) in points.windows(2).enumerate() {
                    line.trend x1=(x(index)) y1=(y(pair[0].1)) x2=(x(index + 1)) y2=(y(pair[1].1)) {}
                }
                @for (index, (name, score)) in points.iter().enumerate() {
                    circle.reached[*score >= threshold] cx=(x(index)) cy=(y(*score)) r="5" {}
                    @if index == last || (index % stride == 0 && index + stride <= last) {
                        text.number x=(x(index)) y=(y(*score) - 10.0) { (f64::from(*score)) }
                        text x=(x(index)) y="111" { (name) }
                    }
                }
            }
            figcaption { "Score by review. Dashed: the threshold, " (f64::from(threshold)) "." }
        }
    })
}

fn labelled_scores(history: &History) -> Vec<(String, Score)> {
    let (mut points, mut next_name) = (Vec::new(), "Start".to_owned());
    for record in &history.records {
        match record {
            Record::CycleStarted { cycle, .. } => next_name = format!("Cycle {cycle}"),
            Record::Reviewed { review, .. } => {
                points.push((std::mem::replace(&mut next_name, "Again".to_owned()), review.score));
            }
            _ => {}
        }
    }
    points
}
