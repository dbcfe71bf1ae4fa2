// Conveniences only: every answer works without this file.

// Longer than a double tap, so that its second half cannot land on a button that has just appeared.
const ARMING_MS = 600;

document.body.addEventListener("htmx:afterSettle", (event) => {
  if (event.target.id !== "decision") return;
  const { verb, elt } = event.detail.requestConfig;
  if (verb !== "post" && !elt.matches("[data-from-the-top]")) return;
  window.scrollTo(0, 0);
  event.target.querySelector("[data-result], h1").focus({ preventScroll: true });
});

document.body.addEventListener("htmx:afterSwap", (event) => {
  if (event.target.id !== "decision") return;
  const buttons = event.target.querySelectorAll("[data-answers] button");
  for (const button of buttons) button.disabled = true;
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), ARMING_MS);
});

for (const type of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.body.addEventListener(type, (event) => {
    const notice = event.target.closest("[data-answers]")?.querySelector("[data-unconfirmed]");
    if (!notice) return;
    event.stopPropagation(); // the shell's own notice would scroll away from the form
    notice.hidden = false;
    notice.scrollIntoView({ block: "nearest" });
  });
}

// The queue opens at the current item, and an update leaves it where it was.
const current = document.querySelector(".queue .is-current");
if (current) current.parentElement.scrollTop = current.offsetTop - current.parentElement.clientHeight / 2;

document.body.addEventListener("htmx:oobBeforeSwap", (event) => {
  if (event.target.id !== "queue-lists") return;
  const scrolled = event.target.querySelector("ul")?.scrollTop;
  queueMicrotask(() => document.querySelector(".queue ul")?.scrollTo(0, scrolled));
});
