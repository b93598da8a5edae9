//! Chooses among a model's spare copies by its own contacts, so that they buy no extra tries.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Layout, Model, Pose};
use crate::{
    geometry::Point,
    structure::{CONTACT_DISTANCE, Residue, Side, contacts},
};

/// Sorts first what touches most, and then what is nearest.
fn closeness(a: &[&Residue], b: &[&Residue]) -> (Reverse<usize>, u32) {
    let centre = |residues: &[&Residue]| {
        residues.iter().filter_map(|r| r.atoms.first()).map(|atom| atom.position).sum::<Point>()
            / residues.len().max(1) as f32
    };
    (Reverse(contacts(a, b, CONTACT_DISTANCE).len()), centre(a).distance(centre(b)).to_bits())
}

/// One pose for each whole antibody in the model.
pub(super) fn choose(layout: &Layout, model: &Model, part_count: usize) -> Vec<Pose> {
    let classes = |side| {
        layout.classes.iter().filter(move |class| class.side == side && !class.segments.is_empty())
    };
    let residues = |segment: usize| model.select(&layout.segments[segment]);
    let held =
        |pose: &Pose| pose.iter().flatten().flat_map(|&segment| residues(segment)).collect_vec();
    let fill = |pose: &mut Pose, parts: &[usize], segments: &[usize]| {
        parts.iter().zip(segments).for_each(|(&part, &segment)| pose[part] = Some(segment));
    };
    let mut poses = vec![vec![None; part_count]];
    for (index, class) in classes(Side::Antibody).enumerate() {
        if index == 0 {
            let copies = class.segments.chunks_exact(class.parts.len().min(class.segments.len()));
            poses = vec![vec![None; part_count]; copies.len()];
            poses
                .iter_mut()
                .zip(copies)
                .for_each(|(pose, segments)| fill(pose, &class.parts, segments));
        } else if poses.len() == 1 && class.segments.len() <= class.parts.len() {
            fill(&mut poses[0], &class.parts, &class.segments);
        } else {
            // A light chain belongs to one heavy chain, and the closest pairs are made first.
            let offers = poses.iter().map(held).enumerate().flat_map(|(pose, own)| {
                class
                    .segments
                    .iter()
                    .map(move |&segment| (closeness(&own, &residues(segment)), pose, segment))
            });
            let (mut given, mut taken) = (vec![Vec::new(); poses.len()], Vec::new());
            for (_, pose, segment) in offers.sorted() {
                if given[pose].len() < class.parts.len() && !taken.contains(&segment) {
                    given[pose].push(segment);
                    taken.push(segment);
                }
            }
            poses
                .iter_mut()
                .zip(&given)
                .for_each(|(pose, segments)| fill(pose, &class.parts, segments));
            poses.retain(|pose| pose[class.parts[0]].is_some());
        }
    }
    for pose in &mut poses {
        let antibody = held(pose);
        for class in classes(Side::Antigen) {
            let mut segments = class.segments.clone();
            if segments.len() > class.parts.len() {
                segments.sort_by_cached_key(|&segment| closeness(&antibody, &residues(segment)));
            }
            fill(pose, &class.parts, &segments);
        }
    }
    poses
}
