// What each source was asked, and what it answered.

import { badge } from "./badges.js";
import { h } from "./dom.js";
import { count, sourceName } from "./words.js";

export const searchList = (searches) => searches.length > 0 && h("ul.searches", searches.map(searchRow));

function searchRow(search) {
  const notes = [
    search.error?.message,
    search.dropped_terms.length > 0 && `It did not know, and ignored: ${search.dropped_terms.join(", ")}`,
  ];
  return h(
    "li",
    h("span.source", sourceName(search.source)),
    h(
      "span.query",
      h("code", search.query),
      notes.filter(Boolean).map((note) => h("span.query-note", note)),
    ),
    search.status === "ok"
      ? h("span.hits", count(search.hits, "hit"), search.cached && ", cached")
      : badge("failed", "Failed"),
  );
}
