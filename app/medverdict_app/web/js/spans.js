// Cuts text where spans begin and end. The API counts code points, and JavaScript's strings do not.

/** Pieces that make up the text, each with the spans that cover it. Spans may overlap. */
export function cut(text, spans) {
  const characters = Array.from(text);
  const edges = new Set([0, characters.length, ...spans.flatMap((span) => [span.start, span.end])]);
  const sorted = [...edges].filter((edge) => edge >= 0 && edge <= characters.length).sort((a, b) => a - b);
  return sorted.slice(1).map((end, place) => {
    const start = sorted[place];
    const covering = spans.filter((span) => span.start <= start && end <= span.end);
    return { text: characters.slice(start, end).join(""), start, end, spans: covering };
  });
}

export const codePoints = (text) => Array.from(text).length;
