//! A model's confidences, as AlphaFold 3 writes them.

use itertools::Itertools;
use serde_json::json;

use super::{Model, model::centre_of};

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl Model {
    /// The text of AlphaFold 3's `summary_confidences.json`.
    pub fn alphafold3_summary(&self) -> String {
        let by_pair = |same: f64, across: f64| {
            let sides = &self.is_antibody;
            let row =
                |a| sides.iter().map(|b| rounded(if a == b { same } else { across })).collect_vec();
            sides.iter().map(row).collect_vec()
        };
        let summary = json!({
            "chain_iptm": vec![rounded(self.iptm); self.chains().len()],
            "chain_pair_iptm": by_pair(0.88, self.iptm),
            "chain_pair_pae_min": by_pair(0.76, 20.0 * (1.0 - self.iptm)),
            "chain_ptm": vec![0.88; self.chains().len()],
            "fraction_disordered": 0.0,
            "has_clash": 0.0,
            "iptm": rounded(self.iptm),
            "ptm": rounded(self.ptm),
            "ranking_score": rounded(self.confidence()),
        });
        format!("{summary:#}")
    }

    /// The text of AlphaFold 3's `confidences.json`, with one token for each residue.
    pub fn alphafold3_confidences(&self) -> String {
        let tokens =
            self.chains().iter().flat_map(|c| c.residues.iter().map(move |r| (c, r))).collect_vec();
        let atoms =
            tokens.iter().flat_map(|(chain, r)| r.atoms.iter().map(move |atom| (chain, atom)));
        let centres = tokens.iter().map(|(_, residue)| centre_of(residue)).collect_vec();
        let contacts = centres.iter().map(|a| {
            centres
                .iter()
                .map(|b| if a.distance_squared(*b) < 64.0 { 1.0 } else { 0.0 })
                .collect_vec()
        });
        let fields = [
            (
                "atom_chain_ids",
                atoms.clone().map(|(chain, _)| format!("\"{}\"", chain.id)).join(","),
            ),
            ("atom_plddts", atoms.map(|(_, atom)| format!("{:.2}", atom.b_factor)).join(",")),
            ("contact_probs", matrix(contacts)),
            ("pae", matrix(self.pae())),
            (
                "token_chain_ids",
                tokens.iter().map(|(chain, _)| format!("\"{}\"", chain.id)).join(","),
            ),
            ("token_res_ids", tokens.iter().map(|(_, residue)| residue.number).join(",")),
        ];
        format!(
            "{{\n{}\n}}",
            fields.map(|(key, list)| format!("  \"{key}\": [{list}]")).join(",\n")
        )
    }
}

/// Rows of tenths under 32, whose few spellings are looked up: formatting each takes far longer.
fn matrix(rows: impl IntoIterator<Item = Vec<f32>>) -> String {
    let spellings =
        (0..320).map(|tenths| format!("{}.{},", tenths / 10, tenths % 10)).collect_vec();
    let row = |row: Vec<f32>| {
        let spell = |value: f32| spellings[((value * 10.0 + 0.5) as usize).min(319)].as_str();
        format!("[{}]", row.into_iter().map(spell).collect::<String>().trim_end_matches(','))
    };
    rows.into_iter().map(row).join(",")
}

#[cfg(test)]
mod tests {
    use crate::synthetic::*;

    #[test]
    fn the_confidences_are_json_that_holds_the_matrix() {
        let reference = Complex::new(Antibody::Nanobody, Antigen::Monomer, 1).structure();
        let model = Model::new(&reference, &["H"], Quality::displaced(4.0), 2);
        let mut file: serde_json::Value =
            serde_json::from_str(&model.alphafold3_confidences()).unwrap();
        let pae: Vec<Vec<f32>> = serde_json::from_value(file["pae"].take()).unwrap();
        assert!(pae == model.pae());
        assert_eq!(file["token_res_ids"].as_array().unwrap().len(), pae.len());
    }
}
