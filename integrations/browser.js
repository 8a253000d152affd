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
  const changed = boxes.filter((box) => box.value !== box.defaultValue);
  return changed.map((box) => command("fill", box.dataset.id, box.value.slice(0, MAX_TEXT_LENGTH)));
}

function send(lastCommand) {
  // Synchronous, so that whatever drives the browser finds the new page as soon as its click returns.
  const request = new XMLHttpRequest();
  request.open("POST", location.pathname, false);
  request.setRequestHeader("Content-Type", "application/json");
  request.send(JSON.stringify([...pendingFills(), lastCommand]));
  if (request.status === 200) showPage(request.responseText);
}

// Replaces the page, and keeps the focus and what was typed as the answer.
function showPage(html) {
  const focusedId = document.activeElement.dataset.id;
  const answer = byId("answer").value;
  const page = new DOMParser().parseFromString(html, "text/html");
  if (page.title !== document.title) scrollTo(0, 0);
  document.title = page.title;
  document.body.replaceChildren(...page.body.children);
  if (byId("answer")) byId("answer").value = answer;
  document.querySelector(`[data-id="${focusedId}"]`)?.focus();
  enableBackButton();
}

function siteCanGoBack() {
  return byId("task")?.dataset.back === "1";
}

// The site keeps its own history. One entry in the browser's lets its Back button reach that.
function enableBackButton() {
  if (siteCanGoBack() && !history.state) history.pushState("back", "");
}

addEventListener("popstate", () => {
  if (siteCanGoBack() && !history.state) send(command("go_back"));
});

addEventListener("click", (event) => {
  const control = event.target.closest("a[data-id], button, input[type=checkbox], input[type=radio]");
  if (!control) return;
  if (control.matches("a")) event.preventDefault();
  if (control.id === "finish") send(command("send_msg_to_user", byId("answer").value || "done"));
  else if (control.id === "ask") send(command("ask", "Which do you mean?"));
  else send(command("click", control.dataset.id));
});

addEventListener("change", ({ target }) => {
  if (target.matches("select")) send(command("select_option", target.dataset.id, target.selectedOptions[0].text));
});

// Enter in a box presses the button that submits: a dialog's first, or a form's last.
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches("input")) return;
  const form = target.closest("[role=form], [role=search], [role=dialog], #task");
  if (!form) return;
  const buttons = [...form.querySelectorAll("button")];
  const submit = form.matches("[role=dialog]") ? buttons.at(0) : buttons.at(-1);
  submit?.click();
});

enableBackButton();
