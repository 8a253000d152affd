// Turns what a visitor does into the text view's actions, and shows the page that the server answers with.
const call = (name, ...texts) => `${name}(${texts.map((text) => JSON.stringify(text)).join(", ")})`;
const byId = (id) => document.getElementById(id);

function send(command) {
  // Typing counts as one step, when the next thing is done.
  const boxes = document.querySelectorAll(".site input:is([type=text], [type=search])");
  const typed = [...boxes].filter((box) => box.value !== box.defaultValue);
  const commands = [...typed.map((box) => call("fill", box.dataset.id, box.value.slice(0, 1000))), command];
  const focused = document.activeElement.dataset.id;
  const answer = byId("answer").value;

  // Synchronous, so that whatever drives the browser finds the new page as soon as its click returns.
  const request = new XMLHttpRequest();
  request.open("POST", location.pathname, false);
  request.setRequestHeader("Content-Type", "application/json");
  request.send(JSON.stringify(commands));
  if (request.status !== 200) return;

  const page = new DOMParser().parseFromString(request.responseText, "text/html");
  if (page.title !== document.title) scrollTo(0, 0);
  document.title = page.title;
  document.body.replaceChildren(...page.body.children);
  if (byId("answer")) byId("answer").value = answer;
  document.querySelector(`[data-id="${focused}"]`)?.focus();
  offerBack();
}

// The site keeps its own history. One entry in the browser's lets its Back button reach that.
function offerBack() {
  if (byId("task")?.dataset.back === "1" && !history.state) history.pushState("back", "");
}

addEventListener("click", (event) => {
  const control = event.target.closest("a[data-id], button, input[type=checkbox], input[type=radio]");
  if (!control) return;
  if (control.matches("a")) event.preventDefault();
  if (control.id === "finish") send(call("send_msg_to_user", byId("answer").value || "done"));
  else if (control.id === "ask") send(call("ask", "Which do you mean?"));
  else send(call("click", control.dataset.id));
});

addEventListener("change", ({ target }) => {
  if (target.matches("select")) send(call("select_option", target.dataset.id, target.selectedOptions[0].text));
});

addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches("input")) return;
  const form = target.closest("[role=form], [role=search], [role=dialog], #task");
  const buttons = [...(form?.querySelectorAll("button") ?? [])];
  buttons.at(form?.matches("[role=dialog]") ? 0 : -1)?.click();
});

addEventListener("popstate", () => {
  if (!history.state && byId("task")?.dataset.back === "1") send(call("go_back"));
});
offerBack();
