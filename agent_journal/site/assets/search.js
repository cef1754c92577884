// Search and filters for the list of entries. pages.py writes the index that this reads.
(() => {
  "use strict";

  const FIRST_ROWS = 20;
  const MORE_ROWS = 100;
  const MAX_TERMS = 32;
  const PROMINENT = 4; // how much more a word counts in a title
  const PREFIX = 0.5; // how much a word counts that only starts with what was typed
  const VAGUE = 0.25; // how much a word such as "handle" counts
  const EVERYDAY = 0.55; // and one such as "limit"
  const CLOSE = 0.6; // An entry that lacks a word is listed if it has this much of the best score.
  const FILTERS = ["status", "kind", "workspace", "date"];
  const FOLDED = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", ς: "σ" };

  const index = window.journalIndex;
  const entries = index.entries.map(
    ([href, title, summary, label, day, id, kind, status, workspace, date]) => (
      { href, title, summary, label, day, id, kind, status, workspace, date }
    ),
  );
  const chunks = new RegExp(`[${index.unspaced}]+|(?:(?![${index.unspaced}])[\\p{L}\\p{N}_])+`, "gu");
  const isUnspaced = new RegExp(`^[${index.unspaced}]`, "u");
  const unspacedStops = new RegExp(plain(index.unspacedStopWords.join("|")), "gu");
  const irregular = new Map(index.irregular);
  const stopWords = new Set(index.stopWords);
  const vague = new Set(index.vagueWords.map(stem));
  const everyday = new Set(index.everydayWords.map(stem));
  const words = index.words.map(([word]) => word);
  const stems = words.map(stem);

  // Finding

  /** What a word shares with its plural and its other endings: "retries", "retried", "retry". */
  function stem(form) {
    const word = irregular.get(form) ?? form;
    if (word.length < 4) return word;
    return word
      .replace(/([^s])s$/, "$1")
      .replace(/(...)(?:ing|ed|e)$/, "$1")
      .replace(/(..)y$/, "$1i")
      .replace(/(..)([b-df-hj-np-tv-z])\2$/, "$1$2");
  }

  function fold(word) {
    return word.toLowerCase().replace(/[øłđıßς]/g, (letter) => FOLDED[letter]);
  }

  function plain(text) {
    return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  }

  /** The words of a query, spelled as search/words.py spells those of an entry. */
  function termsOf(query) {
    const found = plain(query).replace(unspacedStops, " ").match(chunks) ?? plain(query).match(chunks);
    const terms = (found ?? []).flatMap((chunk) => {
      if (isUnspaced.test(chunk)) {
        const signs = [...chunk];
        return signs.length > 1 ? signs.slice(1).map((sign, n) => signs[n] + sign) : signs;
      }
      const parts = chunk.replace(/([a-z0-9])([A-Z])/g, "$1_$2").split("_").filter(Boolean).map(fold);
      const whole = parts.join("");
      return parts.length > 1 && words.some((word) => word.startsWith(whole)) ? [whole] : parts;
    });
    const telling = terms.filter((term) => !stopWords.has(term) && !/^[a-z]$/.test(term));
    return [...new Set(telling.length ? telling : terms)].slice(0, MAX_TERMS);
  }

  /** For each entry, how well it has the term; 0 if it lacks it. A rare term weighs more. */
  function weigh(term) {
    const weights = new Float32Array(entries.length);
    const root = stem(term);
    let found = 0;
    words.forEach((word, n) => {
      const fit = stems[n] === root ? 1 : word.startsWith(term) ? PREFIX : 0;
      if (!fit) return;
      let entry = 0;
      for (const posting of index.words[n][1]) {
        entry += posting >> 1;
        found += weights[entry] === 0;
        weights[entry] = Math.max(weights[entry], fit * (posting & 1 ? PROMINENT : 1));
      }
    });
    const rarity = Math.log(1 + entries.length / (1 + found));
    const share = vague.has(root) ? VAGUE : everyday.has(root) ? EVERYDAY : 1;
    return weights.map((weight) => (share * rarity * weight) / (weight + 1.2));
  }

  // A key changes one term of a query, so the weights of the others are kept.
  let weighed = new Map();

  /** The entries that have the words. A vague word helps to order them, and finds none. */
  function find(query, isWanted) {
    const terms = termsOf(query);
    if (!terms.length) return { hits: query.trim() ? [] : entries.filter(isWanted) };
    const scores = new Float32Array(entries.length);
    const matched = new Uint8Array(entries.length);
    weighed = new Map(terms.map((term) => [term, weighed.get(term) ?? weigh(term)]));
    const telling = terms.filter((term) => !vague.has(stem(term)));
    const needed = telling.length ? telling : terms;
    for (const [term, weights] of weighed) {
      const counts = needed.includes(term);
      for (let n = 0; n < weights.length; n++) {
        scores[n] += weights[n];
        matched[n] += counts && weights[n] > 0;
      }
    }
    const hasAll = (n) => matched[n] === needed.length;
    const withdrawn = (n) => entries[n].status === "withdrawn";
    const some = [...entries.keys()].filter((n) => matched[n] && isWanted(entries[n]));
    some.sort((a, b) => hasAll(b) - hasAll(a) || scores[b] - scores[a] || withdrawn(a) - withdrawn(b));
    const isPartial = some.length > 0 && !hasAll(some[0]);
    const best = some.filter((n) => isPartial || hasAll(n) || scores[n] >= CLOSE * scores[some[0]]);
    return { hits: best.map((n) => entries[n]), isPartial };
  }

  // Showing

  const element = (id) => document.getElementById(id);
  const form = element("finder");
  const list = element("results");
  const fields = ["q", ...FILTERS].map((name) => form.elements[name]).filter(Boolean);
  let hits = [];

  function row(entry) {
    const item = element("row").content.firstElementChild.cloneNode(true);
    const part = (selector) => item.querySelector(selector);
    const look = index.looks[entry.status];
    part("a").href = entry.href;
    entry.title.split(/`([^`]+)`/).forEach((text, n) => {
      part("a").append(n % 2 ? Object.assign(document.createElement("code"), { textContent: text }) : text);
    });
    part(".badge").classList.add(look);
    part(".badge").append(entry.label);
    part("use").setAttribute("href", `#${look}`);
    part(".summary").textContent = entry.summary;
    part(".kind").textContent = entry.kind;
    part(".mono").textContent = entry.id + (entry.workspace === "default" ? "" : ` (${entry.workspace})`);
    part("time").textContent = entry.day;
    return item;
  }

  function showRows(count) {
    const start = list.children.length;
    list.append(...hits.slice(start, start + count).map(row));
    element("more").hidden = list.children.length === hits.length;
    return list.children[start];
  }

  function describe(isPartial, asked) {
    const { q, date } = asked;
    const filters = FILTERS.filter((name) => asked[name]).map((name) => `the ${name} ${asked[name]}`);
    if (!hits.length) return `No entry matches${filters.length ? ` with ${filters.join(" and ")}` : ""}.`;
    const found = `${hits.length.toLocaleString("en")} ${hits.length === 1 ? "entry" : "entries"}`;
    const when = date ? ` from ${date}` : "";
    if (isPartial) return `No entry has all of these words. ${found}${when} with some, the best first`;
    return `${found}${when}, the ${q.trim() ? "best" : "newest"} first`;
  }

  function update() {
    const asked = Object.fromEntries(fields.map((field) => [field.name, field.value]));
    const filters = FILTERS.filter((name) => asked[name]);
    const fits = (entry, name) => (name === "date" ? entry.date.startsWith(asked.date) : entry[name] === asked[name]);
    const found = find(asked.q, (entry) => filters.every((name) => fits(entry, name)));
    hits = found.hits;
    list.replaceChildren();
    showRows(FIRST_ROWS);
    element("pager")?.remove();
    element("count").textContent = describe(found.isPartial, asked);
    element("clear").hidden = !fields.some((field) => field.value);
  }

  /** Keeps the search in the address, and the place in the list for the way back to it. */
  function remember() {
    // A page such as failing.html starts with a filter set, so an emptied one has to be said too.
    const said = fields.filter((field) => field.value || field.querySelector("[selected]"));
    const query = new URLSearchParams(said.map((field) => [field.name, field.value])).toString();
    const place = hits.length ? { rows: list.children.length, top: scrollY } : null;
    history.replaceState(place, "", query ? `?${query}` : location.pathname);
  }

  let pause;
  function changed() {
    update();
    // Browsers limit how often an address may change.
    clearTimeout(pause);
    pause = setTimeout(remember, 300);
  }

  form.addEventListener("input", changed);
  form.addEventListener("focusout", remember);
  list.addEventListener("click", remember);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    list.querySelector("a")?.focus();
  });
  element("more").addEventListener("click", () => showRows(MORE_ROWS).querySelector("a").focus());
  element("clear").addEventListener("click", () => {
    for (const field of fields) field.value = "";
    changed();
    form.elements.q.focus();
  });
  document.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = step ? [form.elements.q, ...list.querySelectorAll("a")] : [];
    const at = stops.indexOf(event.target);
    if (at >= 0 && stops[at + step] && !event.isComposing) {
      event.preventDefault();
      stops[at + step].focus();
    }
  });

  const address = new URLSearchParams(location.search);
  const given = fields.filter((field) => address.has(field.name));
  for (const field of given) {
    const value = address.get(field.name);
    field.value = value;
    // No entry has that status or kind. The list has to say so, and not show all.
    if (field.selectedIndex === -1) field.add(new Option(value, value, false, true));
  }
  // Without a search the page's own list stands, with its numbered pages.
  const place = history.state;
  if (given.length || form.elements.q.value || place) update();
  if (place) {
    showRows(Math.max(place.rows - FIRST_ROWS, 0));
    scrollTo(0, place.top);
  }
  if (address.has("q")) form.elements.q.focus({ preventScroll: true });
})();
