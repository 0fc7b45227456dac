// @ts-check
// Puts a page in order when the reader comes to it.

// After Back, a browser fills in what was last typed, which the page does not show the result of.
addEventListener("pageshow", () => {
  for (const form of document.forms) if (form.method === "get") form.reset();
});

// A picture that is wider than the page starts at the task that matters most, and not at an empty corner.
for (const picture of document.querySelectorAll(".picture")) {
  const first = [".blocked, .waiting", ".running", ".open", ".card"].map((kind) => picture.querySelector(`.card:is(${kind})`)).find(Boolean);
  const frame = picture.parentElement;
  if (first instanceof HTMLElement && frame) frame.scrollLeft = first.offsetLeft + (first.offsetWidth - frame.clientWidth) / 2;
}

const revealChosen = () => document.querySelector('.picture [aria-current="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
revealChosen();
document.addEventListener("stayed", revealChosen);
