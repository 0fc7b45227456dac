// @ts-check
// Posts forms without leaving the page, and answers the keys that the footer names.

import { stay } from "./live.js";

const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
let fading = 0;

/**
 * Says what came of an action. A failure stays until it is clicked away.
 * @param {string} text
 * @param {boolean} ok
 */
function say(text, ok) {
  Object.assign(toast, { textContent: text, className: ok ? "done" : "blocked", hidden: false });
  clearTimeout(fading);
  if (ok) fading = setTimeout(() => (toast.hidden = true), 5000);
}
toast.addEventListener("click", () => (toast.hidden = true));

/** @type {WeakSet<HTMLFormElement>} */
const posting = new WeakSet();

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const body = new URLSearchParams(/** @type {any} */ (new FormData(form, event.submitter)));
  if (form.matches("[data-stay]")) {
    event.preventDefault();
    stay(`${form.action}?${body}`);
  }
  if (form.method !== "post") return;
  event.preventDefault();
  if (posting.has(form)) return;
  posting.add(form);
  try {
    const response = await fetch(event.submitter?.getAttribute("formaction") ?? form.action, { method: "POST", body });
    say(await response.text(), response.ok);
    if (response.ok) form.reset();
  } catch {
    say("The dashboard did not answer. Is centaur serve still running?", false);
  }
  posting.delete(form);
});

document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[data-stay]");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  stay(link.href);
});

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Escape") {
    toast.hidden = true;
    target.blur();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, textarea, select")) return;
  const steps = all("[data-step]");
  const at = steps.indexOf(target);
  if (event.key === "j") steps[at + 1]?.focus();
  if (event.key === "k") steps[at - 1]?.focus();
  if (/^[1-9]$/.test(event.key)) all("nav a")[Number(event.key) - 1]?.click();
  if (event.key === "/") {
    event.preventDefault();
    const [search] = all("input[type=search]");
    if (search) search.focus();
    else location.assign("table#find"); // a browser focuses the field that an address names
  }
});
