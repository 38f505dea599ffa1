//! Splits a large change so that files which import each other are read together.

use std::collections::BTreeMap;

/// Groups of positions in `sizes`, each within `room` unless it has one file. Earlier `links` win.
pub(super) fn split(sizes: &[usize], links: &[(usize, usize)], room: usize) -> Vec<Vec<usize>> {
    let (mut leaders, mut totals) = (Vec::from_iter(0..sizes.len()), sizes.to_vec());
    for &(from, to) in links {
        let [a, b] = [from, to].map(|file| leader(&mut leaders, file));
        if a != b && totals[a] + totals[b] <= room {
            leaders[a.max(b)] = a.min(b);
            totals[a.min(b)] = totals[a] + totals[b];
        }
    }
    let mut clusters: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for file in 0..sizes.len() {
        clusters.entry(leader(&mut leaders, file)).or_default().push(file);
    }
    let mut groups: Vec<(usize, Vec<usize>)> = Vec::new();
    for (first, files) in clusters {
        match groups.iter_mut().rfind(|(total, _)| total + totals[first] <= room) {
            Some((total, group)) => {
                *total += totals[first];
                group.extend(files);
            }
            None => groups.push((totals[first], files)),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn leader(leaders: &mut [usize], mut file: usize) -> usize {
    while leaders[file] != file {
        leaders[file] = leaders[leaders[file]];
        file = leaders[file];
    }
    file
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn linked_files_share_a_part_as_far_as_it_has_room() {
        assert_eq!(split(&[4, 4, 4, 4], &[(0, 3), (2, 1), (0, 1)], 10), [[0, 3], [1, 2]]);
        assert_eq!(split(&[4, 30, 4], &[(0, 1)], 10), [vec![0, 2], vec![1]]);
    }
}
