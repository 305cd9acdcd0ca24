// The search page. SEARCH_INDEX is written by mmre.book.site.search_index.
(() => {
  const MOST_HITS = 40;
  const EXCERPT_WORDS = 36;
  // Letters that are not a plain letter with an accent, as people type them.
  const SPELLINGS = { "ø": "o", "æ": "ae", "ß": "ss", "σ": "sigma", "μ": "mu", "β": "beta" };
  const SMALL_WORDS = new Set("a an and are do does for how i in is of or the to what".split(" "));
  const WEIGHTS = { title: 12, page: 4, part: 2, prose: 2, rest: 0.5 };
  const NUMBERED = /\b(tab|fig)(?:le|ure)?s?\.?[\s-]*(\d+)\b/i;

  function words(text) {
    const plain = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
    const spelled = plain.replace(/[^\0-~]/g, (letter) => SPELLINGS[letter] ?? letter);
    return spelled.match(/\d+(?:[.,]\d+)+|[\p{L}\d]+/gu) ?? [];
  }

  function stem(word) {
    return word.replace(/(?<=\p{L}{4})(ing|ed|es|s)$/u, "");
  }

  // A number or a short word must match whole. Any other may begin a longer word.
  function matches(word, term) {
    return word === term || (term.length > 3 && !/\d/.test(term) && word.startsWith(stem(term)));
  }

  // Zero unless every term is somewhere in the entry.
  function score(entry, terms) {
    const found = terms.map(() => 0);
    let phrases = 0;
    for (const [field, weight] of Object.entries(WEIGHTS)) {
      const all = words(entry[field]);
      terms.forEach((term, place) => {
        found[place] += weight * Math.log1p(all.filter((word) => matches(word, term)).length);
      });
      if (` ${all.join(" ")} `.includes(` ${terms.join(" ")} `)) phrases += weight;
    }
    return found.includes(0) ? 0 : found.reduce((sum, one) => sum + one, phrases);
  }

  function termsOf(query) {
    const telling = words(query).filter((word) => !SMALL_WORDS.has(word));
    return telling.length ? telling : words(query);
  }

  // A table or figure that is asked for by number comes first, and then what stands in for it.
  function precedence(entry, query) {
    const asked = query.match(NUMBERED);
    const own = entry.title.match(/^(In place of )?(Tab|Fig)(?:le|ure) (\d+)$/);
    if (!asked || !own || own[2].toLowerCase() !== asked[1].toLowerCase() || own[3] !== asked[2]) {
      return 0;
    }
    const others = termsOf(query.replace(NUMBERED, " "));
    const fitsTheRest = others.length > 0 && score(entry, others) > 0;
    return (own[1] ? 1 : 2) + (fitsTheRest ? 2 : 0);
  }

  // After those, a number finds only the places that mention it.
  function mentions(entry, query) {
    const asked = query.match(NUMBERED);
    if (!asked) return true;
    const mention = new RegExp(`\\b${asked[1]}(le|ure)s? ${asked[2]}\\b`, "i");
    return mention.test(`${entry.title} ${entry.prose}`);
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function excerpt(prose, terms) {
    const all = prose.split(" ");
    const isHit = (text) => words(text).some((word) => terms.some((term) => matches(word, term)));
    const first = all.findIndex(isHit);
    const start = first < EXCERPT_WORDS - 8 ? 0 : first - 10;
    const end = start + EXCERPT_WORDS;
    const marked = (text) => [isHit(text) ? element("mark", text) : text, " "];
    const shown = all.slice(start, end).flatMap(marked);
    return element("p", start ? "… " : "", ...shown, end < all.length ? "…" : "");
  }

  function item(entry, terms) {
    const link = element("a", entry.title);
    link.href = entry.address;
    const place = [entry.part, entry.title === entry.page ? "" : entry.page].filter(Boolean);
    return element("li", link, element("small", place.join(" › ")), excerpt(entry.prose, terms));
  }

  function show(query) {
    const terms = termsOf(query);
    const hits = (terms.length ? SEARCH_INDEX : [])
      .map((entry) => ({ entry, first: precedence(entry, query), score: score(entry, terms) }))
      .filter((hit) => hit.first || (hit.score && mentions(hit.entry, query)))
      .sort((a, b) => b.first - a.first || (a.first ? 0 : b.score - a.score));
    const items = hits.slice(0, MOST_HITS).map((hit) => item(hit.entry, terms));
    document.getElementById("search-hits").replaceChildren(...items);
    let count = `${hits.length} ${hits.length === 1 ? "result" : "results"}.`;
    if (hits.length > MOST_HITS) count = `The best ${MOST_HITS} of ${count}`;
    if (!hits.length) count = "Nothing in the book has all of these words.";
    if (!terms.length) count = "Type some words, or a number such as Table 12.";
    document.getElementById("search-count").textContent = count;
  }

  document.addEventListener("DOMContentLoaded", () => {
    const field = document.querySelector(".bd-search-container input");
    if (!field) return;
    field.value = new URLSearchParams(location.search).get("q") ?? "";
    field.addEventListener("input", () => show(field.value));
    field.focus();
    show(field.value);
  });
})();
