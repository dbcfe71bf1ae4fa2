// Conveniences only: every page works without this file.

const openMenus = () => document.querySelectorAll("details.menu[open]");

for (const type of ["click", "focusin"]) {
  document.addEventListener(type, (event) => {
    for (const menu of openMenus()) menu.open = menu.contains(event.target);
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// htmx shows nothing when a request fails, and silence could pass for success.
for (const type of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(type, (event) => {
    const onlyReading = event.detail.requestConfig.verb === "get";
    const notice = document.createElement("p");
    notice.className = "notice notice--failure";
    notice.textContent = onlyReading
      ? "Sayso could not update this page. Reload it to see the latest."
      : "We could not confirm that. Reload the page to check its status.";
    document.getElementById("messages").replaceChildren(notice);
    if (!onlyReading) notice.scrollIntoView({ block: "nearest" });
  });
}
