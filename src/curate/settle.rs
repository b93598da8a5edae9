//! Which chain copies make up a candidate's complex.

use super::{
    Role,
    antibody::Antibody,
    complex::{Complex, Site, Solved},
    judge::{Case, Judge},
    protocol::{AssemblyMode, NonstandardRules},
    rules::{self, assembly::Surroundings},
    subject::{CopyId, Subject},
};
use crate::catalog::Chain;

impl<'a> Judge<'a> {
    /// Runs the assembly rule, and gives the true complex where it is to be repaired, else the
    /// complex as it was given.
    pub(super) fn settle(
        &self,
        case: &mut Case<'a>,
        solved: &Solved<'a>,
        antibody: &Antibody<'a>,
        listed: &[&'a Chain],
    ) -> Complex<'a> {
        let protocol = &self.plan.protocol;
        let mode = if self.is_audit { AssemblyMode::Exclude } else { protocol.assembly.mode };
        let given = given(&case.subject, listed);
        let survey = rules::assembly::survey(solved, &case.subject, antibody, listed);
        let survey = if mode == AssemblyMode::Off { survey.ok() } else { case.note(survey) };
        if let Some(survey) = survey.as_ref().filter(|_| mode != AssemblyMode::Off)
            && let Some(antigen) = case.note(survey.true_antigen(listed, &protocol.assembly))
        {
            let verdict = survey.needs_no_repair(&given, &antigen, &protocol.assembly);
            let repaired = verdict.is_err();
            if mode == AssemblyMode::Repair || case.note(verdict).is_some() {
                let complex = join(
                    solved,
                    antibody,
                    survey.light.clone(),
                    antigen,
                    Some(survey),
                    &protocol.nonstandard,
                );
                return Complex { repaired, ..complex };
            }
        }
        as_given(solved, antibody, listed, &given, survey.as_ref(), &protocol.nonstandard)
    }
}

/// The subject's antigen copies, less those of chains that are not `listed`.
fn given(subject: &Subject, listed: &[&Chain]) -> Vec<CopyId> {
    subject
        .antigens
        .iter()
        .filter(|id| listed.iter().any(|chain| chain.id == id.chain))
        .cloned()
        .collect()
}

/// The chains as deposited, or where a named operator puts them.
pub(crate) fn as_given<'a>(
    solved: &Solved<'a>,
    antibody: &Antibody<'a>,
    listed: &[&'a Chain],
    given: &[CopyId],
    survey: Option<&Surroundings<'a>>,
    rules: &NonstandardRules,
) -> Complex<'a> {
    let site = |id: &CopyId| match id.operator {
        None => {
            listed.iter().find(|chain| chain.id == id.chain).map(|chain| Site::deposited(chain))
        }
        Some(_) => survey?.named.iter().find(|site| site.id() == *id).cloned(),
    };
    join(solved, antibody, None, given.iter().filter_map(site).collect(), survey, rules)
}

fn join<'a>(
    solved: &Solved<'a>,
    antibody: &Antibody<'a>,
    light: Option<Site<'a>>,
    antigen: Vec<Site<'a>>,
    survey: Option<&Surroundings<'a>>,
    rules: &NonstandardRules,
) -> Complex<'a> {
    let chains = survey.iter().flat_map(|survey| &survey.chains);
    let left_out = chains.filter(|(chain, copies)| {
        antigen.iter().filter(|site| site.chain.id == chain.id).count() < *copies
    });
    let left_out = left_out.map(|(chain, _)| chain.id.as_str()).collect();
    let domains = antibody.domains().zip([(Role::Heavy, None), (Role::Light, light)]);
    let domains = domains.map(|(domain, (role, site))| {
        (role, site.unwrap_or(Site::deposited(domain.chain)), domain.range.clone())
    });
    let antigen =
        antigen.into_iter().map(|site| (Role::Antigen, site.clone(), 0..site.chain.sequence.len()));
    Complex {
        pieces: domains
            .chain(antigen)
            .map(|(role, site, range)| solved.piece(role, site, range, rules))
            .collect(),
        assembly: survey.and_then(|survey| survey.assembly),
        tally: survey.map(Surroundings::tally).unwrap_or_default(),
        repaired: false,
        left_out,
    }
}
