//! Builds the [`Archive`] from the sources.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use rayon::prelude::*;

use super::article::LinkId;
use super::claim_result::ClaimResults;
use super::code::ArticleCode;
use super::destination::Targets;
use super::overruled::Overruled;
use super::references::Resolver;
use super::resolve::DefaultTranscript;
use super::{
    Archive, Article, ArticleId, CasePlace, Destination, Names, Sources, implied, orphans, transcript,
};
use crate::archive::route;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::slug;
use crate::content::{self, Document, DocumentKey, Purpose};

/// Who an archive is for, which decides what is in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Audience {
    Public,
    /// As the public would see it if the drafts were published.
    Reviewer,
    /// Drafts and every message, with those marked that the public would not see.
    Author,
}

pub fn link(sources: &Sources, audience: Audience, problems: &mut Vec<Diagnostic>) -> Archive {
    let (mut documents, mut ids) = written_documents(sources, audience, problems);
    let implied = implied_incidents(&documents, &ids, problems);
    for incident in &implied {
        ids.insert(incident.keys.own, ArticleId(documents.len()));
        documents.push(incident);
    }
    let names = Names::new(&sources.transcripts);
    let linker = Linker {
        sources,
        documents: &documents,
        names: &names,
        no_claim_results: Arc::default(),
        targets: OnceLock::new(),
        cases_by_incident: OnceLock::new(),
        ids,
        incident_transcripts: incident_transcripts(sources, &names),
    };
    let (articles, found): (Vec<_>, Vec<_>) = documents
        .par_iter()
        .enumerate()
        .map(|(index, document)| linker.article(ArticleId(index), document))
        .unzip();
    problems.extend(found.into_iter().flatten());

    let mut archive = Archive {
        config: Arc::clone(&sources.config),
        articles,
        ids: linker.ids,
        cases: Vec::new(),
        incidents: Vec::new(),
        listed_cases: Vec::new(),
        series: Vec::new(),
        introductions: Vec::new(),
        listed: Vec::new(),
        transcripts: transcript::all(&sources.transcripts.all, &names, &sources.config),
        tags: Vec::new(),
        pictures: BTreeMap::new(),
        picture_sizes: Arc::clone(&sources.picture_sizes),
        clue_index: OnceLock::new(),
        linking: OnceLock::new(),
        sections: OnceLock::new(),
        omits_drafts: audience == Audience::Public
            && sources.documents.iter().any(|document| document.front.draft),
        revision: crate::base::fingerprint::of(&(sources.revision, audience)),
    };
    orphans::limit(&mut archive.transcripts, &sources.config, problems);
    archive.gather(problems);
    archive.gather_code(sources.checkout.as_ref());
    archive.decide_what_is_published(audience, problems);
    archive
}

pub(super) type ArticleIds = HashMap<DocumentKey, ArticleId>;

/// The files that get a page.
fn written_documents<'a>(
    sources: &'a Sources,
    audience: Audience,
    problems: &mut Vec<Diagnostic>,
) -> (Vec<&'a Arc<Document>>, ArticleIds) {
    let mut documents: Vec<&Arc<Document>> = Vec::new();
    let mut ids = ArticleIds::with_capacity_and_hasher(sources.documents.len(), Default::default());
    for document in
        sources.documents.iter().filter(|document| audience != Audience::Public || !document.front.draft)
    {
        let first = *ids.entry(document.keys.own).or_insert(ArticleId(documents.len()));
        if let Some(other) = documents
            .get(first.0)
            .filter(|_| !document.slug.is_empty() || document.purpose == Purpose::Introduction)
        {
            let message = format!(
                "`{}` and `{}` would both be at `{}`",
                other.source.path,
                document.source.path,
                route::document(document)
            );
            let span = document.front.slug.as_ref().map_or(0..0, |own| own.span.clone());
            problems.push(
                document
                    .source
                    .diagnostic(Code::DuplicateSlug, span, message)
                    .hint("rename one, or give it its own `slug`"),
            );
        }
        documents.push(document);
    }
    (documents, ids)
}

/// The incidents that are only named.
fn implied_incidents(
    documents: &[&Arc<Document>],
    ids: &ArticleIds,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Arc<Document>> {
    let mut named: Vec<(&str, Vec<&Document>)> = Vec::new();
    let mut positions = HashMap::default();
    for case in documents {
        let has_file = |incident: &DocumentKey| ids.contains_key(incident);
        let incidents = case.keys.incidents();
        if incidents.first().is_none_or(has_file) {
            continue;
        }
        let Some(name) = &case.front.incident else { continue };
        let slug = slug::path(&name.redacted);
        if let Some(fault) = content::slug_fault(&slug) {
            let problem = case.source.diagnostic(Code::InvalidSlug, name.span.clone(), fault);
            problems.push(problem.hint("name the incident in a few words"));
        } else if !incidents.iter().any(has_file) {
            let position = *positions.entry(slug).or_insert(named.len());
            if position == named.len() {
                named.push((&name.redacted, Vec::new()));
            }
            named[position].1.push(case);
        }
    }
    let document =
        |(name, cases): (&str, Vec<_>)| Document::implied_incident(name, implied::title(name, &cases));
    named.into_iter().map(document).map(Arc::new).collect()
}

/// The transcript that each incident's file names. A draft's counts, so that publishing an
/// incident never changes what its cases cite.
fn incident_transcripts(sources: &Sources, names: &Names) -> HashMap<DocumentKey, DefaultTranscript> {
    let incidents = sources.documents.iter().filter(|document| document.purpose == Purpose::Incident);
    let transcript = |incident: &Arc<Document>| {
        Some((
            incident.keys.own,
            names
                .default_transcript(incident.front.transcript.as_ref()?.written.for_lookup())
                .unwrap_or(DefaultTranscript::Broken),
        ))
    };
    incidents.filter_map(transcript).collect()
}

struct Linker<'a> {
    sources: &'a Sources,
    documents: &'a [&'a Arc<Document>],
    names: &'a Names<'a>,
    no_claim_results: Arc<ClaimResults>,
    /// This and the next are costly in a large site, and many sites need neither.
    targets: OnceLock<Targets<'a>>,
    cases_by_incident: OnceLock<HashMap<DocumentKey, Vec<&'a Document>>>,
    ids: ArticleIds,
    incident_transcripts: HashMap<DocumentKey, DefaultTranscript>,
}

impl<'a> Linker<'a> {
    fn targets(&self) -> &Targets<'a> {
        let implied = self.documents.iter().copied().filter(|document| !document.has_file());
        self.targets.get_or_init(|| {
            Targets::new(
                self.sources,
                self.sources.documents.iter().chain(implied).map(|document| &**document),
            )
        })
    }

    fn article(&self, id: ArticleId, document: &Arc<Document>) -> (Article, Vec<Diagnostic>) {
        let mut problems = Vec::new();
        let transcript = self.default_transcript(document, &mut problems);
        let mut resolver = Resolver::new(self.names, document, transcript);
        let mut article = Article {
            id,
            document: Arc::clone(document),
            date: document.date,
            transcript: if let DefaultTranscript::Found(transcript) = transcript {
                Some(transcript)
            } else {
                None
            },
            references: resolver.references(),
            destinations: self.destinations(document, &mut problems),
            coverage: OnceLock::new(),
            conclusions: OnceLock::new(),
            claim_results: Arc::clone(&self.no_claim_results),
            verdicts: Vec::new(),
            incident: document.keys.incidents().iter().find_map(|key| self.ids.get(key).copied()),
            place: None,
            cases: Vec::new(),
            last_word: id,
            row_times: Vec::new(),
            overruled: Overruled::default(),
            code: ArticleCode::default(),
            superseded_by: self.successor(document, &mut problems),
        };
        article.place = self.place(&article);
        article.settle_date(self.names, &self.sources.config.timezone);
        problems.extend(resolver.finish());
        (article, problems)
    }

    fn destinations(
        &self,
        document: &Document,
        problems: &mut Vec<Diagnostic>,
    ) -> BTreeMap<LinkId, Destination> {
        let mut destinations = BTreeMap::new();
        for (position, link) in document.body.links.iter().enumerate() {
            if let Some(destination) = self.targets().resolve(document, link, problems) {
                destinations.insert(LinkId(position), destination);
            }
        }
        destinations
    }

    fn default_transcript(&self, document: &Document, problems: &mut Vec<Diagnostic>) -> DefaultTranscript {
        if let Some(name) = &document.front.transcript {
            return self.names.default_transcript(name.written.for_lookup()).unwrap_or_else(|failure| {
                problems.push(failure.at(document, &name.span));
                DefaultTranscript::Broken
            });
        }
        let of_incident =
            document.keys.incidents().iter().find_map(|key| self.incident_transcripts.get(key).copied());
        let of_folder = || document.folders().find_map(|folder| self.names.default_transcript(folder).ok());
        of_incident
            .or_else(of_folder)
            .or_else(|| self.transcript_of_cases(document))
            .unwrap_or(DefaultTranscript::Nowhere)
    }

    /// A case is in a series if a folder that holds it is named like its transcript.
    fn place(&self, case: &Article) -> Option<CasePlace> {
        let transcript = case.transcript.filter(|_| case.document.purpose == Purpose::Case)?;
        let mut named = case.document.folders().filter_map(|folder| self.names.named(folder).ok()?);
        if named.any(|named| named == transcript) { CasePlace::of(case, transcript) } else { None }
    }

    /// An incident that names no transcript uses that of its cases, if they agree.
    fn transcript_of_cases(&self, incident: &Document) -> Option<DefaultTranscript> {
        if incident.purpose != Purpose::Incident || !incident.has_file() {
            return None;
        }
        let group = || {
            let mut cases: HashMap<_, Vec<&Document>> = HashMap::default();
            for case in &self.sources.documents {
                for incident in case.keys.incidents() {
                    cases.entry(*incident).or_default().push(case);
                }
            }
            cases
        };
        let cases = self.cases_by_incident.get_or_init(group).get(&incident.keys.own)?.iter();
        let mut transcripts = cases
            .map(|case| self.default_transcript(case, &mut Vec::new()))
            .filter(|transcript| *transcript != DefaultTranscript::Nowhere);
        transcripts.next().filter(|first| transcripts.all(|transcript| transcript == *first))
    }

    fn successor(&self, document: &Document, problems: &mut Vec<Diagnostic>) -> Option<ArticleId> {
        let name = document.front.superseded_by.as_ref()?;
        let slugs = name.spellings().map(|text| slug::path(text.trim_end_matches(".md")));
        for slug in &slugs {
            for purpose in [document.purpose, Purpose::Case, Purpose::Incident] {
                let key = DocumentKey::new(purpose, slug);
                if let Some(id) = self.ids.get(&key)
                    && key != document.keys.own
                    && (document.front.draft || !self.documents[id.0].front.draft)
                {
                    return Some(*id);
                }
            }
        }
        let message = format!("no other published case has the slug `{}`", name.redacted);
        let problem = document.source.diagnostic(Code::DeadSuccessor, name.span.clone(), message);
        let others =
            self.documents.iter().map(|other| other.slug.as_str()).filter(|slug| *slug != document.slug);
        let otherwise = "write the slug from the other case's address, after `cases/`";
        problems.push(problem.suggest(&slugs[0], others, otherwise));
        None
    }
}
