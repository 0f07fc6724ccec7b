// Additions to Sphinx's search page: the lesson for a symptom that is described in a user's words, and excerpts.

import { element } from "./dom.js";
import { load } from "./site-data.js";

/** @typedef {{phrases: string[], page: string, title: string, excerpt: string}} Symptom */

const MOST_SYMPTOMS = 3;
const LEAST_MATCH = 0.4;
const LEAST_OF_A_PHRASE = 0.55;
const NEARLY_THE_BEST = 0.85;
const EXCERPT_LETTERS = 220;
/** They say what has the symptom, and not which it is. */
const SUBJECTS = "object body bodies thing robot box boxes cube ball part scene simulation sim keep just";

/** Stop words of Sphinx's that tell one symptom from another. */
const DIRECTIONS = ["through", "into", "out", "over", "up", "down", "above"];
/** @type {Record<string, string>} What the stemmer misses. */
const FORMS = { goes: "go", went: "go", fell: "fall", flew: "fly", blew: "blow", sank: "sink", sunk: "sink" };

/** With the stemmer and the stop words of Sphinx's own search. @param {string} text @param {string[]} kept */
function stemsOf(text, kept = []) {
  const stemmer = new Stemmer();
  const words = [...(text.toLowerCase().match(/[\p{L}\p{N}_']+/gu) ?? [])];
  const telling = words.filter((word) => kept.includes(word) || !stopwords.has(word));
  return [...new Set(telling.map((word) => stemmer.stemWord(Object.hasOwn(FORMS, word) ? FORMS[word] : word)))];
}

/** The best first. A word counts for more the fewer symptoms have it. @param {Symptom[]} symptoms @param {string} query */
function matching(symptoms, query) {
  const subjects = stemsOf(SUBJECTS);
  const telling = (/** @type {string} */ text) => stemsOf(text, DIRECTIONS).filter((stem) => !subjects.includes(stem));
  const phrases = symptoms.map((symptom) => symptom.phrases.map(telling).filter((stems) => stems.length));
  const users = (/** @type {string} */ stem) => phrases.filter((own) => own.flat().includes(stem)).length;
  const weight = (/** @type {string[]} */ stems) => stems.reduce((sum, stem) => sum + 1 / Math.sqrt(users(stem)), 0);
  const asked = telling(query).filter(users);
  const match = (/** @type {string[]} */ stems) => {
    const shared = weight(stems.filter((stem) => asked.includes(stem)));
    return shared < LEAST_OF_A_PHRASE * weight(stems) ? 0 : shared / Math.sqrt(weight(stems) * weight(asked));
  };
  const scored = symptoms.map((symptom, n) => ({ symptom, score: Math.max(...phrases[n].map(match)) }));
  scored.sort((a, b) => b.score - a.score);
  const least = Math.max(LEAST_MATCH, NEARLY_THE_BEST * scored[0]?.score);
  return scored
    .filter(({ score }) => score >= least)
    .map(({ symptom }) => symptom)
    .slice(0, MOST_SYMPTOMS);
}

/** From the paragraph with most of the query's words, which are marked. @param {string[]} paragraphs @param {string[]} stems */
function excerptOf(paragraphs, stems) {
  // A stem may end in a letter that the word lacks, as "fli" does.
  const starts = stems.map((stem) => stem.replace(/i$/, "[iy]"));
  const pattern = new RegExp(`((?<![\\p{L}])(?:${starts.join("|") || "$^"})[\\p{L}_]*)`, "giu");
  const hits = (/** @type {string} */ text) => starts.filter((start) => new RegExp(start, "i").test(text)).length;
  const worth = (/** @type {string} */ text) => hits(text) + Math.min(text.length / EXCERPT_LETTERS, 0.5);
  const text = paragraphs.reduce((best, each) => (worth(each) > worth(best) ? each : best), "");
  const first = text.search(pattern);
  const from = first < EXCERPT_LETTERS / 2 ? 0 : text.indexOf(" ", first - EXCERPT_LETTERS / 4) + 1;
  const to = text.indexOf(" ", from + EXCERPT_LETTERS);
  const cut = (from ? "… " : "") + (to < 0 ? text.slice(from) : `${text.slice(from, to)} …`);
  const parts = cut.split(pattern).map((part, n) => (n % 2 ? element("mark", {}, part) : part));
  return element("p", { class: "excerpt" }, ...parts);
}

/** @param {HTMLElement} holder */
export async function mountSearch(holder) {
  const query = new URLSearchParams(location.search).get("q");
  const results = document.getElementById("search-results");
  if (!query || !results) return;
  /** @type {{symptoms: Symptom[], paragraphs: Record<string, string[]>}} */
  const { symptoms, paragraphs } = await load(holder.dataset.search ?? "");
  for (const { phrases, page, title, excerpt } of matching(symptoms, query)) {
    const link = element("a", { href: page }, title);
    const words = element("span", { class: "excerpt" }, excerpt);
    holder.append(element("p", {}, element("b", {}, phrases[0]), ": read ", link, " first.", element("br"), words));
  }
  results.classList.toggle("after-symptoms", holder.hasChildNodes());
  const stems = stemsOf(query);
  const addExcerpts = () => {
    for (const item of results.querySelectorAll("li:not(:has(.excerpt))")) {
      const page = item.querySelector("a")?.getAttribute("href")?.split("#")[0] ?? "";
      item.append(excerptOf(paragraphs[page] ?? [], stems));
    }
  };
  addExcerpts();
  new MutationObserver(addExcerpts).observe(results, { childList: true, subtree: true });
}
