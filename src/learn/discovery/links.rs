//! The objects that a rule's own objects are linked to, such as an applicant's employer or a city's country.

use super::contrast::{Contrast, ContrastCase};
use super::known_candidates::may_explain;
use super::survey::Survey;
use crate::learn::version_space::VarNames;
use crate::model::{Atom, Literal, Predicate, Result, Term, Value, Var};

const MOST_LINKS_AWAY: usize = 2;
/// How many linked variables a contrast gets. The nearest come first.
const MOST_LINKED: usize = 12;
/// A link must lead somewhere for this share of the examples, and of the exceptions.
const COVERED: f64 = 0.8;
/// Each link makes it this much less likely that the cause lies with the object.
const FARTHER: f64 = 0.2;

/// A variable for the one object that some links lead to, from one of the rule's own.
#[derive(Clone)]
pub struct Link {
    pub var: Var,
    /// The links, from the rule's variable to this one.
    pub relations: Vec<Literal>,
    distance: usize,
}

/// Where one link leads from each binding of each case, the examples first.
type Ends = Vec<Option<Value>>;

impl Contrast {
    /// Adds a variable for each link that leads every case to at most one object, and binds it.
    pub fn follow_links(&mut self, survey: &Survey) -> Result<()> {
        let mut features = Vec::clone(&*survey.links(self.exceptions[0].case.scenario)?);
        features.retain(|&feature| may_explain(survey.reasoner, &self.rule, feature));
        let (mut names, mut starts) = (VarNames::of(&self.rule), self.own_vars());
        let mut known = Vec::from_iter(starts.iter().map(|&var| self.objects(var)));
        for distance in 1..=MOST_LINKS_AWAY {
            let steps = [true, false].map(|is_forward| features.iter().map(move |&feature| (feature, is_forward)));
            for from in std::mem::take(&mut starts) {
                for (feature, is_forward) in steps.clone().into_iter().flatten() {
                    for (concept, ends) in self.single_ends(survey, from, feature, is_forward)? {
                        let is_constant = ends.iter().all(|end| *end == ends[0]);
                        if is_constant || known.contains(&ends) || self.links.len() == MOST_LINKED {
                            continue;
                        }
                        let stem = match concept {
                            None if is_forward => feature,
                            None => self.concept_of(survey, &ends)?.unwrap_or(feature),
                            Some(concept) => concept,
                        };
                        let var = names.fresh(&stem.to_string());
                        let terms = if is_forward { [from, var] } else { [var, from] }.map(Term::Var);
                        let mut relations = self.path_to(from).to_vec();
                        relations.push(Literal::Atom(Atom::new(feature, terms)));
                        relations.extend(concept.map(|concept| Literal::Atom(Atom::new(concept, [Term::Var(var)]))));
                        let cases = self.examples.iter_mut().chain(&mut self.exceptions);
                        for (binding, end) in cases.flat_map(|one| &mut one.bindings).zip(&ends) {
                            binding.extend(end.map(|end| (var, end)));
                        }
                        self.links.push(Link { var, relations, distance });
                        starts.push(var);
                        known.push(ends);
                    }
                }
            }
        }
        Ok(())
    }

    /// The prior that the cause lies with this variable's object, relative to one of the rule's own.
    pub fn nearness(&self, var: Var) -> f64 {
        self.links.iter().find(|link| link.var == var).map_or(1.0, |link| FARTHER.powi(link.distance as i32))
    }

    fn objects(&self, var: Var) -> Ends {
        self.contrast_cases().flat_map(|(_, one)| &one.bindings).map(|binding| binding.get(&var).copied()).collect()
    }

    /// Where the feature leads from the variable, if that is one object for each. If it is several, as from a city to its
    /// province and its country, there is one result for each concept that leaves only one.
    fn single_ends(
        &self,
        survey: &Survey,
        from: Var,
        feature: Value,
        is_forward: bool,
    ) -> Result<Vec<(Option<Value>, Ends)>> {
        /// A link with more ends than this is not looked into.
        const MOST_ENDS: usize = 4;
        let mut all: Vec<Vec<(Value, _)>> = Vec::new();
        for (_, ContrastCase { case, bindings }) in self.contrast_cases() {
            survey.reasoner.budget.check()?;
            let evaluator = survey.reasoner.evaluator(case.scenario);
            for object in bindings.iter().map(|binding| binding.get(&from).copied()) {
                let pattern = if is_forward { [object, None] } else { [None, object] };
                let rows = object.map(|_| evaluator.lookup(Predicate::feature(feature), &pattern)).transpose()?;
                let ends =
                    Vec::from_iter(rows.iter().flat_map(|rows| rows.iter()).map(|row| row[usize::from(is_forward)]));
                let is_hopeless = all.len() == 2 * MOST_ENDS && all.iter().all(Vec::is_empty);
                if ends.len() > MOST_ENDS || is_hopeless {
                    return Ok(Vec::new());
                }
                let with_concepts = ends.into_iter().map(|end| Ok((end, survey.concepts(case.scenario, end)?)));
                all.push(with_concepts.collect::<Result<_>>()?);
            }
        }
        let mut filters = vec![None];
        if let Some(several) = all.iter().find(|ends| ends.len() > 1) {
            let ontology = survey.reasoner.knowledge.ontology();
            filters =
                several.iter().flat_map(|(_, concepts)| ontology.most_specific(concepts.to_vec())).map(Some).collect();
            filters.sort();
            filters.dedup();
        }
        let examples: usize = self.examples.iter().map(|one| one.bindings.len()).sum();
        let is_covered = |ends: &[Option<Value>]| ends.iter().flatten().count() as f64 >= COVERED * ends.len() as f64;
        let single = filters.into_iter().filter_map(|concept| {
            let each = all.iter().map(|ends| {
                let mut fitting =
                    ends.iter().filter(|end| concept.map_or(!end.1.is_empty(), |one| end.1.contains(&one)));
                Some(fitting.next().map(|end| end.0)).filter(|_| fitting.next().is_none())
            });
            let ends: Ends = each.collect::<Option<_>>()?;
            (is_covered(&ends[..examples]) && is_covered(&ends[examples..])).then_some((concept, ends))
        });
        Ok(single.collect())
    }

    /// A concept of the first of the objects, to name their variable after.
    fn concept_of(&self, survey: &Survey, ends: &Ends) -> Result<Option<Value>> {
        let Some(&first) = ends.iter().flatten().next() else { return Ok(None) };
        let concepts = survey.concepts(self.exceptions[0].case.scenario, first)?;
        Ok(survey.reasoner.knowledge.ontology().most_specific(concepts.to_vec()).first().copied())
    }
}
