//! Biological assemblies, from operator expressions such as `(1-60)(X0)`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Block;
use crate::{
    geometry::Transform,
    structure::{Assembly, AssemblyPart, Operator, Problem, error::MAX_ASSEMBLY_COPIES},
};

/// An operator's id, then its items in the order of [`Transform::to_cols_array`].
pub(super) const OPERATOR_ITEMS: [&str; 13] = [
    "id",
    "matrix[1][1]",
    "matrix[2][1]",
    "matrix[3][1]",
    "matrix[1][2]",
    "matrix[2][2]",
    "matrix[3][2]",
    "matrix[1][3]",
    "matrix[2][3]",
    "matrix[3][3]",
    "vector[1]",
    "vector[2]",
    "vector[3]",
];
const MAX_FACTORS: usize = 8;
const TOO_MANY: Problem = Problem::TooMany("chain copies in assemblies", MAX_ASSEMBLY_COPIES);

pub(super) fn read(block: &Block) -> Result<Vec<Assembly>, Problem> {
    let known: FxHashMap<&str, Transform> = block
        .rows("pdbx_struct_oper_list", OPERATOR_ITEMS)
        .map(|[id, values @ ..]| {
            (id, Transform::from_cols_array(&values.map(|v| v.parse().unwrap_or(f32::NAN))))
        })
        .filter(|(_, transform)| transform.is_finite())
        .collect();
    let (mut assemblies, mut index_of) = (Vec::new(), FxHashMap::default());
    let mut index = |assemblies: &mut Vec<Assembly>, id| {
        *index_of.entry(id).or_insert_with(|| {
            assemblies.push(Assembly { id: str::to_owned(id), parts: Vec::new() });
            assemblies.len() - 1
        })
    };
    block.rows("pdbx_struct_assembly", ["id"]).for_each(|[id]| _ = index(&mut assemblies, id));
    let mut budget = MAX_ASSEMBLY_COPIES;
    for [id, expression, labels] in
        block.rows("pdbx_struct_assembly_gen", ["assembly_id", "oper_expression", "asym_id_list"])
    {
        let labels = labels.split(',').map(|label| label.trim().to_owned()).collect_vec();
        let factors = factors(expression, &mut budget)?;
        let copies =
            factors.iter().try_fold(labels.len(), |copies, ids| copies.checked_mul(ids.len()));
        budget = copies.and_then(|copies| budget.checked_sub(copies)).ok_or(TOO_MANY)?;
        let operators = factors.iter().multi_cartesian_product().filter_map(|ids| {
            let transform = ids.iter().try_fold(Transform::IDENTITY, |product, id| {
                Some(product * *known.get(id.as_str())?)
            })?;
            Some(Operator { id: ids.iter().join("x"), transform })
        });
        let index = index(&mut assemblies, id);
        assemblies[index].parts.push(AssemblyPart { labels, operators: operators.collect() });
    }
    assemblies.retain(|assembly| !assembly.parts.is_empty());
    Ok(assemblies)
}

/// The operator ids in each bracket, with ranges spelled out at the cost of `budget`.
fn factors(expression: &str, budget: &mut usize) -> Result<Vec<Vec<String>>, Problem> {
    let mut factors = Vec::new();
    for bracket in expression.split(['(', ')']).filter(|bracket| !bracket.trim().is_empty()) {
        let mut ids = Vec::new();
        for term in bracket.split(',').map(str::trim) {
            match term.split_once('-').and_then(|(from, to)| {
                Some(from.parse::<u32>().ok()?..to.parse::<u32>().ok()?.checked_add(1)?)
            }) {
                Some(range) => {
                    *budget = budget.checked_sub(range.len()).ok_or(TOO_MANY)?;
                    ids.extend(range.map(|id| id.to_string()));
                }
                None if term.len() <= 16 => ids.push(term.to_owned()),
                None => {}
            }
        }
        factors.push(ids);
    }
    if factors.len() > MAX_FACTORS {
        Err(Problem::TooMany("operators in one product", MAX_FACTORS))
    } else {
        Ok(factors)
    }
}
