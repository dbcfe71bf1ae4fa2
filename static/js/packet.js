// What happens around an answer. Conveniences only: every answer works without this file.

// Longer than a double tap, so that its second half cannot land on a button that has just appeared.
const ARMING_MS = 600;
const FINGER_PX = 12;

const panels = () => [...document.querySelectorAll("[data-panel]")];
const headingOf = (panel) => panel.querySelector("[data-result], h1");

// State is kept in data attributes, because htmx resets the class of whatever it has just swapped in.
const armingTimers = new WeakMap();

function arm(element) {
  element.toggleAttribute("data-arming", true);
  clearTimeout(armingTimers.get(element));
  armingTimers.set(element, setTimeout(() => element.removeAttribute("data-arming"), ARMING_MS));
}

const armAll = () => document.querySelectorAll("[data-panel], #aftermath").forEach(arm);

// Keys go to one packet of the screen.
let currentId;
const currentPanel = () => document.getElementById(currentId) ?? panels()[0];

function makeCurrent(panel) {
  currentId = panel?.id;
  for (const each of panels()) each.toggleAttribute("data-current", each === panel);
}

function turnTo(panel) {
  headingOf(panel).focus({ preventScroll: true });
  const isFirstInView = panels().slice(0, panels().indexOf(panel)).every((each) => each.matches("[data-folded]"));
  if (isFirstInView) window.scrollTo(0, 0);
  else panel.scrollIntoView();
}

document.addEventListener("focusin", (event) => {
  const panel = event.target.closest("[data-panel]");
  if (panel) makeCurrent(panel);
});

// A note outlives its field: through an update, a refusal, or a look at another packet.
const drafts = new Map();

document.addEventListener("input", (event) => {
  if (event.target.matches("[data-answers] textarea")) drafts.set(event.target.id, event.target.value);
});

function restoreDrafts() {
  for (const field of document.querySelectorAll("[data-answers] textarea")) {
    if (drafts.has(field.id)) field.value = drafts.get(field.id);
    else if (field.value) drafts.set(field.id, field.value);
  }
}

// Where the reader was in a packet that is about to be brought up to date.
let kept;

document.body.addEventListener("htmx:beforeSwap", (event) => {
  const { target, requestConfig } = event.detail;
  if (!requestConfig.elt.matches("[data-poll]")) return;
  kept = {
    top: currentPanel()?.querySelector("article").getBoundingClientRect().top,
    focus: target.contains(document.activeElement) && document.activeElement.id,
    isFolded: target.matches("[data-folded]"),
  };
});

function stayInPlace(panel) {
  panel.toggleAttribute("data-folded", kept.isFolded && Boolean(panel.querySelector(".outcome")));
  makeCurrent(currentPanel());
  if (kept.focus !== false) (document.getElementById(kept.focus) ?? headingOf(panel)).focus({ preventScroll: true });
  if (window.scrollY) window.scrollBy(0, currentPanel().querySelector("article").getBoundingClientRect().top - kept.top);
}

// The link alone would add a step to the history, and leave the buttons live as they arrive.
document.addEventListener("click", (event) => {
  const bar = event.target.closest(".to-answers");
  if (!bar) return;
  event.preventDefault();
  const answers = document.querySelector(bar.hash);
  answers.focus({ preventScroll: true });
  answers.scrollIntoView();
  armAll();
});

let finger;
document.addEventListener("click", (event) => (finger = event.detail ? event.clientY : undefined), true);

// No button takes the place of the one that was tapped.
function clearOfFinger(panel) {
  const rows = [...panel.querySelectorAll(".outcome :is(.button, summary)")].map((each) => each.getBoundingClientRect());
  const under = rows.find(({ top, bottom }) => top - FINGER_PX < finger && finger < bottom + FINGER_PX);
  if (under) window.scrollBy(0, under.bottom + FINGER_PX - finger);
}

// htmx also tells of the parts that came along, such as the queue.
document.body.addEventListener("htmx:afterSwap", (event) => {
  const swapped = event.target;
  if (!swapped.matches("#decision, [data-panel]")) return;
  const { verb, elt } = event.detail.requestConfig;
  const isRecorded = verb === "post" && !swapped.querySelector("[data-refused]");
  if (isRecorded) drafts.delete(elt.querySelector("textarea")?.id);
  restoreDrafts();
  if (elt.matches("[data-poll]")) {
    arm(swapped);
    stayInPlace(swapped);
    return;
  }
  const following = isRecorded && swapped.id !== "decision" && document.getElementById(elt.dataset.leadsTo);
  if (following) {
    swapped.toggleAttribute("data-folded", true);
    arm(swapped);
    turnTo(following);
    return;
  }
  armAll();
  const panel = swapped.querySelector("[data-named]") ?? swapped;
  if (elt.matches("[data-quiet]")) makeCurrent(panel);
  else turnTo(panel);
  if (verb === "post") clearOfFinger(panel);
});

for (const type of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.body.addEventListener(type, (event) => {
    const notice = event.target.closest("[data-answers]")?.querySelector("[data-unconfirmed]");
    if (!notice) return;
    event.stopPropagation(); // the shell's own notice would scroll away from the form
    document.querySelector(":popover-open")?.hidePopover();
    notice.hidden = false;
    notice.scrollIntoView({ block: "nearest" });
    armAll();
  });
}

document.addEventListener("beforetoggle", (event) => event.target.matches("[data-answers] [popover]") && armAll(), true);

// A held key must not press a button over and over.
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.closest("button, a")) event.preventDefault();
});

armAll();
restoreDrafts();
makeCurrent(document.querySelector("[data-named]"));
if (currentPanel() !== panels()[0]) turnTo(currentPanel());
