// How an article's claim came out, by the rules of the service's own counts.

// The order in which claims are listed, and in which one mark wins where several share a sentence.
export const WORST_FIRST = [
  "refuted",
  "failed",
  "cancelled",
  "running",
  "not_enough_information",
  "unchecked",
  "prejudged",
  "supported",
];

export function claimOutcome({ status, verdict, prejudgment, subclaims }) {
  if (prejudgment?.accepted) return "prejudged";
  if (!verdict) return WORST_FIRST.includes(status) ? status : "unchecked";
  const hasUncheckedPart = subclaims.some((part) => part.kind === "out_of_domain");
  const isOpen = verdict.label === "not_enough_information";
  return verdict.reason === "nothing_to_verify" || (isOpen && hasUncheckedPart) ? "unchecked" : verdict.label;
}

/** Skipped text that states a fact, and so counts against the score. */
export const isUncheckedFact = ({ reason }) =>
  ["max_claims", "out_of_domain", "not_english", "unreadable"].includes(reason);
