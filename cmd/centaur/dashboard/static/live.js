// @ts-check
// Keeps the page current: asks for it again and again, and the server answers when it has changed.

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/** @param {number} ms */
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** @param {Element} element */
const keyOf = (element) => `${element.nodeName}#${element.getAttribute("id")}`;

/**
 * Changes a text from where it differs. It leaves it for later if that would change what the reader has selected.
 * @param {Text} node
 * @param {string} text
 */
function rewrite(node, text) {
  const old = node.data;
  let same = 0;
  while (same < old.length && old[same] === text[same]) same++;
  const selection = getSelection();
  const range = selection?.isCollapsed === false && selection.getRangeAt(0);
  if (range && range.intersectsNode(node) && same < (range.endContainer === node ? range.endOffset : old.length)) return;
  node.replaceData(same, old.length - same, text.slice(same));
}

/**
 * Makes a node like a fresh one, in place, so that focus, scrolling, selection and typed text stay.
 * @param {Node} node
 * @param {Node} fresh
 */
function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (!(node instanceof Element && fresh instanceof Element)) {
    if (node instanceof Text && fresh instanceof Text) rewrite(node, fresh.data);
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  // Elements are matched by tag and id. Moving one would take its focus away, so text gives way to them.
  const spare = Map.groupBy(node.children, keyOf);
  const pairs = [...fresh.childNodes].map((child) => ({ child, old: child instanceof Element && spare.get(keyOf(child))?.shift() }));
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = node.firstChild;
  const dropText = () => {
    while (next && !(next instanceof Element)) {
      const text = next;
      next = next.nextSibling;
      text.remove();
    }
  };
  for (const { child, old } of pairs) {
    if (old) dropText();
    if (next && (old === next || (child instanceof Text && next instanceof Text))) {
      morph(next, child);
      next = next.nextSibling;
    } else {
      node.insertBefore(old || child, next);
      if (old) morph(old, child);
    }
  }
  dropText();
}

const deciding = ".question, #approve-held, #run, #stop";

/** @returns {Map<string, DOMPoint>} where each card and each thing to decide is on the page */
function places() {
  return new Map([...app.querySelectorAll(`.column .card[id], ${deciding}`)].map((card) => {
    const { x, y } = card.getBoundingClientRect();
    return [card.id, new DOMPoint(x + scrollX, y + scrollY)];
  }));
}

/** @param {Document} page */
function show(page) {
  const before = places();
  const focused = document.activeElement?.getAttribute("id");
  document.title = page.title;
  morph(app, /** @type {HTMLElement} */ (page.getElementById("app")));
  if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
  for (const [id, now] of places()) {
    const element = /** @type {HTMLElement} */ (document.getElementById(id));
    const was = before.get(id);
    if (was && Math.hypot(was.x - now.x, was.y - now.y) < 1) continue;
    if (element.matches(deciding)) {
      // A click that was meant for what stood here a moment ago must not approve, start or stop anything.
      element.animate({ pointerEvents: ["none", "none"] }, 700);
    } else if (was && !matchMedia("(prefers-reduced-motion)").matches) {
      element.animate({ translate: [`${was.x - now.x}px ${was.y - now.y}px`, "0 0"] }, { duration: 260, easing: "ease-out" });
    }
  }
}

// A browser has few connections for one server, so a hidden tab holds none: it only looks now and then.
let request = new AbortController();
/** @type {(value?: unknown) => void} */
let wake = () => {};
function askAgain() {
  delete app.dataset.version;
  request.abort();
  wake();
}
document.addEventListener("visibilitychange", askAgain);

/**
 * Shows the same page for another query, and keeps what is typed and where it is scrolled. The event "stayed" follows.
 * @param {string | URL} address
 */
export function stay(address) {
  history.replaceState(null, "", address);
  askAgain();
}

async function follow() {
  let query = location.search;
  for (let failures = 0; ; ) {
    request = new AbortController();
    try {
      const address = new URL(location.href);
      address.searchParams.set("known", (!document.hidden && offline.hidden && app.dataset.version) || "");
      const response = await fetch(address, { cache: "no-store", signal: request.signal });
      show(new DOMParser().parseFromString(await response.text(), "text/html"));
      if (query !== location.search) document.dispatchEvent(new Event("stayed"));
      [query, failures] = [location.search, 0];
    } catch {
      if (request.signal.aborted) continue;
      failures++;
    }
    offline.hidden = failures < 5; // Firefox also ends the requests of a page that the reader is leaving
    if (request.signal.aborted) continue;
    await Promise.race([sleep(document.hidden || !offline.hidden ? 5000 : 50), new Promise((resolve) => (wake = resolve))]);
  }
}
follow();
