// The API's names, in a reader's words.

export const OUTCOMES = {
  supported: "Supported",
  refuted: "Refuted",
  not_enough_information: "Not Enough Information",
  failed: "Could not check",
  cancelled: "Cancelled",
  unchecked: "Not checked",
  prejudged: "Not checked: a model’s guess",
  queued: "Waiting",
  running: "Checking",
  completed: "No verdict",
};

export const STANCES = { supports: "For", neutral: "Neutral", refutes: "Against" };

// Strongest first.
export const DESIGNS = {
  guideline: "Guideline",
  systematic_review: "Systematic review",
  randomized_trial: "Randomised trial",
  observational: "Observational study",
  database: "Database entry",
  narrative_review: "Narrative review",
  preclinical: "Animal or cell study",
  case_report: "Case report",
  opinion: "Opinion",
  protocol: "Study protocol",
  web: "Web page",
  unknown: "Design unknown",
};

export const FLAGS = {
  retracted: "Retracted",
  concern: "Expression of concern",
  erratum: "Has an erratum",
  preprint: "Preprint",
};

export const REASONS = {
  no_evidence: "No study settles it",
  conflicting_evidence: "The studies disagree",
  indirect_evidence: "The evidence is indirect",
  low_confidence: "The evidence is not clear",
  nothing_to_verify: "Nothing to verify",
};

export const CERTAINTIES = { very_low: "Very low", low: "Low", moderate: "Moderate", high: "High" };

export const CITED = {
  supports: "supports it",
  refutes: "refutes it",
  neutral: "does not decide it",
  found: "was found, but not read",
  not_found: "was not found",
  retracted: "has been retracted",
  unchecked: "could not be looked up",
};

export const SKIP_REASONS = {
  max_claims: "Past the limit on claims",
  out_of_domain: "Not about health",
  not_english: "Not in English",
  unreadable: "Could not be read",
  irrelevant: "Not about the question",
  type_filter: "Not of a type asked for",
  no_statement: "States nothing to check",
  vague: "Too vague to check",
};

const SOURCES = {
  pubmed: "PubMed",
  europepmc: "Europe PMC",
  uniprot: "UniProt",
  clinicaltrials: "ClinicalTrials.gov",
  arxiv: "arXiv",
};

export const spoken = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

export const sourceName = (name) => (Object.hasOwn(SOURCES, name) ? SOURCES[name] : spoken(name));

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

// Rounding must not claim certainty.
export const confidence = (chance) => `${Math.round(Math.min(chance, 0.99) * 100)}%`;

export const moment = (timestamp) =>
  new Date(timestamp).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const duration = (ms) =>
  ms < 1 ? "<1 ms" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;

export const partName = (id) => `Part ${id.replace(/^s(?=\d)/, "")}`;

/** The explanation, less a first sentence that repeats the label, and less the id after a study's title. */
export function why(verdict) {
  const label = `${OUTCOMES[verdict.label]}. `.toLowerCase();
  const text = verdict.explanation.slice(
    verdict.explanation.toLowerCase().startsWith(label) ? label.length : 0,
  );
  return text.replace(/(^|[\s(])"([^"]*)"/g, "$1“$2”").replace(/(”(?:, \d{4})?), \w+:\S+\)/g, "$1)");
}
