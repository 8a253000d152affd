// Turns what a visitor does into the text view's commands, and shows the page that the server answers with.

const MAX_TEXT_LENGTH = 1000;

function byId(id) {
  return document.getElementById(id);
}

// Returns a command such as: fill("12", "blue").
function command(name, ...texts) {
  return `${name}(${texts.map((text) => JSON.stringify(text)).join(", ")})`;
}

// Typing in a box counts as one step, which is sent along with the next thing that the visitor does.
function pendingFills() {
  const boxes = [...document.querySelectorAll(".site input:is([type=text], [type=search])")];
  const changed = boxes.filter((box) => box.value.trim() !== box.dataset.sent);
  return changed.map((box) => command("fill", box.dataset.id, box.value.slice(0, MAX_TEXT_LENGTH)));
}

// Requests are synchronous, so that whatever drives the browser finds the new page as soon as its click returns.
function send(...commands) {
  const { address, version } = byId("site").dataset;
  const request = new XMLHttpRequest();
  request.open("POST", address, false);
  request.setRequestHeader("Content-Type", "application/json");
  request.setRequestHeader("Page-Version", version); // The server refuses commands for a page that has changed.
  request.send(JSON.stringify([...pendingFills(), ...commands]));
  if (request.status !== 200) return;
  showPage(request.responseText);
  if (shownUrl() !== location.href) {
    history.pushState(null, "", shownUrl());
    scrollTo(0, 0);
  }
}

// For a driver that looks at the page after each action, as BrowserGym does.
function sendTyping() {
  if (!pendingFills().length) return;
  const typed = document.activeElement.value;
  send();
  const box = document.activeElement;
  if (box.value && box.value === typed?.trim()) box.value = typed; // More words may follow a final space.
}

// Shows the page that the address bar names, as after Back or Forward.
function load() {
  const request = new XMLHttpRequest();
  request.open("GET", location.href, false);
  request.send();
  if (request.status !== 200) return;
  showPage(request.responseText);
  correctAddressBar();
}

function shownUrl() {
  return new URL(byId("site")?.dataset.address ?? "", location.href).href;
}

// An address that was refused leaves the visit where it was.
function correctAddressBar() {
  if (shownUrl() !== location.href) history.replaceState(null, "", shownUrl());
}

// Replaces the page, and keeps the focus and what was typed as the message.
function showPage(html) {
  const focusedId = document.activeElement.dataset.id;
  const message = byId("answer")?.value ?? "";
  const page = new DOMParser().parseFromString(html, "text/html");
  keepBrowserGymIds(page);
  document.title = page.title;
  document.body.replaceChildren(...page.body.children);
  if (byId("answer")) byId("answer").value = message;
  const focused = document.querySelector(`[data-id="${focusedId}"]`);
  focused?.focus();
  if (focused?.dataset.sent) focused.setSelectionRange(focused.value.length, focused.value.length);
}

// BrowserGym numbers elements in the attribute `bid`. A control that stays on the page must keep its number.
function keepBrowserGymIds(page) {
  for (const old of document.querySelectorAll("[data-id][bid]")) {
    page.querySelector(`[data-id="${old.dataset.id}"]`)?.setAttribute("bid", old.getAttribute("bid"));
  }
}

function commandOfTaskButton(id) {
  const message = byId("answer").value;
  if (id === "finish") return command("send_msg_to_user", message || "done");
  byId("answer").value = ""; // A question must not be sent later as the answer.
  if (id === "ask") return command("ask", message || "Which do you mean?");
  return command("report_infeasible", message);
}

addEventListener("popstate", load);

addEventListener("pageshow", ({ persisted }) => {
  if (persisted) load();
});

addEventListener("click", (event) => {
  // The second click of a double-click lands on whatever the first one brought up, which nobody has seen.
  if (event.detail > 1) {
    event.preventDefault();
    return;
  }
  const control = event.target.closest("a[data-id], button, input[type=checkbox], input[type=radio]");
  if (!control) return;
  if (control.matches("a")) {
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (opensElsewhere && control.getAttribute("href") !== "#") return;
    event.preventDefault();
  }
  send(control.closest("#task") ? commandOfTaskButton(control.id) : command("click", control.dataset.id));
});

addEventListener("change", ({ target }) => {
  if (target.matches("select")) send(command("select_option", target.dataset.id, target.selectedOptions[0].text));
});

// Enter in a box presses the button that submits: a dialog's first, or a form's last.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault(); // Otherwise the key goes on to whatever has the focus on the next page.
  const form = event.target.closest("[role=form], [role=search], [role=dialog], #task");
  const buttons = [...(form?.querySelectorAll("button") ?? [])];
  const submit = form?.matches("[role=dialog]") ? buttons.at(0) : buttons.at(-1);
  if (submit) submit.click();
  else sendTyping();
});

correctAddressBar();
