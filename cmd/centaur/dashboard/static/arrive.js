// @ts-check
// Puts a page in order when the reader comes to it.

// After Back, a browser fills in what was last typed, which the page does not show the result of.
addEventListener("pageshow", () => {
  for (const form of document.forms) if (form.method === "get") form.reset();
});

// A picture that is wider than the page starts at the task that matters most, and not at an empty corner.
for (const picture of document.querySelectorAll(".picture")) {
  const first = ['[aria-current="true"]', ".blocked, .waiting", ".running", ".open", ".card"].map((kind) => picture.querySelector(`.card:is(${kind})`)).find(Boolean);
  const frame = picture.parentElement;
  if (!(first instanceof HTMLElement) || !frame) continue;
  frame.scrollLeft = first.offsetLeft + (first.offsetWidth - frame.clientWidth) / 2;
  if (first.ariaCurrent === "true") first.scrollIntoView({ block: "center" });
}
