// Suggests titles under the search box as someone types. The box works without it.

/** @typedef {{title: string, author: string | null, address: string}} Suggestion */

const PAUSE_MS = 120;

/** @param {Element} finder */
function suggestIn(finder) {
  const form = finder.querySelector("form");
  const box = /** @type {HTMLInputElement | null} */ (finder.querySelector("input[type=search]"));
  const list = finder.querySelector("ul");
  const announcer = finder.querySelector("[aria-live]");
  if (!form || !box || !list || !announcer) return;
  let latest = new AbortController();

  /** @param {Suggestion[]} suggestions */
  const show = (suggestions) => {
    list.replaceChildren(...suggestions.map(item));
    list.hidden = suggestions.length === 0;
    announcer.textContent = list.hidden ? "" : `Suggestions: ${suggestions.length}. The down arrow reaches them.`;
  };
  const close = () => {
    latest.abort();
    show([]);
  };

  box.addEventListener("input", () => {
    latest.abort();
    const { signal } = (latest = new AbortController());
    setTimeout(() => fetchSuggestions(form, signal).then(show, () => signal.aborted || show([])), PAUSE_MS);
  });
  finder.addEventListener("keydown", (event) => {
    const { key } = /** @type {KeyboardEvent} */ (event);
    if (list.hidden || !["ArrowDown", "ArrowUp", "Escape"].includes(key)) return;
    event.preventDefault();
    const stops = [box, ...list.querySelectorAll("a")];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    stops.at(key === "Escape" ? 0 : (at + (key === "ArrowDown" ? 1 : -1)) % stops.length)?.focus();
    if (key === "Escape") close();
  });
  for (const leaving of ["click", "focusin"]) {
    document.addEventListener(leaving, ({ target }) => finder.contains(/** @type {Node} */ (target)) || close());
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 * @returns {Promise<Suggestion[]>}
 */
async function fetchSuggestions(form, signal) {
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  return (await fetch("/suggest", { method: "POST", body, signal })).json();
}

/** @param {Suggestion} suggestion */
function item({ title, author, address }) {
  const link = Object.assign(document.createElement("a"), { href: address, textContent: `${title} ` });
  link.append(Object.assign(document.createElement("small"), { textContent: author }));
  const entry = document.createElement("li");
  entry.append(link);
  return entry;
}

document.querySelectorAll(".finder").forEach(suggestIn);
