// Turns what a visitor does into the text view's commands, and shows the page that the server answers with.

const BOXES = ".site :is(input[type=text], input[type=search], textarea)";
const DRAFT = "afield draft";
const NO_SERVER = "The server does not answer, so nothing was done. Check that it is running, and try again.";
const TOO_LONG = "That text is too long, so nothing was done. Shorten it.";
const ASK_OR_FINISH = "Press “Ask the user” to send this as a question, or “Finish” to give it as your answer.";
const CHOOSING_KEYS = /^(\S|Arrow\w+|Home|End|PageUp|PageDown)$/;

// The text that the site last refused, as {id, value, reason}. It stays in its box, to be corrected.
let refused = null;
// Whether a key is changing a drop-down. More keys may follow, so the choice is not sent yet.
let isChoosingByKey = false;

function byId(id) {
  return document.getElementById(id);
}

function control(id) {
  return document.querySelector(`.site [data-id="${id}"]`);
}

function tell(message) {
  if (byId("notice")) byId("notice").textContent = message;
}

// Returns a command such as: fill("12", "blue").
function command(name, ...texts) {
  return `${name}(${texts.map((text) => JSON.stringify(text)).join(", ")})`;
}

// Typing in a box or a drop-down counts as one step, which is sent along with the next thing that the visitor does.
function unsentFields() {
  const boxes = [...document.querySelectorAll(BOXES)].filter(
    (box) => box.value !== box.dataset.sent && box.value.trim() !== box.dataset.sent,
  );
  const dropDowns = [...document.querySelectorAll(".site select")].filter(
    (select) => select.selectedIndex > -1 && select.selectedIndex !== sentIndex(select),
  );
  return [...boxes, ...dropDowns];
}

function sentIndex(select) {
  return Math.max(0, [...select.options].findLastIndex((option) => option.defaultSelected));
}

function commandOfField(field) {
  if (field.matches("select")) return command("select_option", field.dataset.id, field.selectedOptions[0].text);
  return command("fill", field.dataset.id, field.value);
}

function holdsRefusedText(field) {
  return field.dataset.id === refused?.id && field.value === refused.value;
}

// Requests are synchronous, so that whatever drives the browser finds the new page as soon as its click returns.
// Returns the page's HTML or, after telling the visitor that there is none, null.
function request(method, url, headers = {}, body = null) {
  const exchange = new XMLHttpRequest();
  exchange.open(method, url, false);
  for (const [name, value] of Object.entries(headers)) exchange.setRequestHeader(name, value);
  try {
    exchange.send(body);
  } catch {
    tell(NO_SERVER);
    return null;
  }
  if (exchange.status === 200) return exchange.responseText;
  tell(`The server refused that (error ${exchange.status}), so nothing was done.`);
  return null;
}

// Sends what these fields hold, and then the commands. Returns whether the site took them all.
function send(fields, ...commands) {
  const { address, version, maxLength } = byId("site").dataset;
  const all = [...fields.map(commandOfField), ...commands];
  if (all.some((one) => one.length > maxLength)) {
    tell(TOO_LONG);
    return false;
  }
  const unsent = valuesOf(unsentFields());
  // By the version, the server refuses commands for a page that has changed.
  const headers = { "Content-Type": "application/json", "Page-Version": version };
  const html = request("POST", address, headers, JSON.stringify(all));
  if (html === null) return false;
  showPage(html);
  if (shownUrl() !== location.href) {
    history.pushState(null, "", shownUrl());
    scrollTo(0, 0);
  }
  keepRefusedText(unsent);
  saveDraft();
  return !byId("notice")?.textContent;
}

// Acts on the site. A text that it has refused must be corrected first, or a form would be sent without it.
function act(...commands) {
  const fields = unsentFields();
  if (fields.some(holdsRefusedText)) {
    tell(refused.reason);
    control(refused.id).focus();
    return false;
  }
  return send(fields, ...commands);
}

// If the site refused a box's text, puts back that text and whatever was to be sent after it.
function keepRefusedText(unsent) {
  const id = byId("site")?.dataset.refusedId;
  if (!(id in unsent)) return;
  refused = { id, value: unsent[id], reason: byId("notice").textContent };
  restoreValues(unsent);
  control(id)?.focus();
}

function sendableFields() {
  return unsentFields().filter((field) => !holdsRefusedText(field));
}

// For a driver that looks at the page after each action, as BrowserGym does.
function sendTyping() {
  if (!sendableFields().length) return;
  const typed = document.activeElement.value;
  send(sendableFields());
  const box = document.activeElement;
  if (box.value && box.value === typed?.trim()) box.value = typed; // More words may follow a final space.
}

function valuesOf(fields) {
  return Object.fromEntries(fields.map((field) => [field.dataset.id, field.value]));
}

function restoreValues(values) {
  for (const [id, value] of Object.entries(values)) {
    if (control(id)) control(id).value = value;
  }
}

// The site has not seen what is still being typed, so the tab keeps it in case the page is reloaded.
function saveDraft() {
  if (!byId("site")) return;
  const draft = { page: pageKey(), values: valuesOf(unsentFields()), message: byId("answer")?.value };
  sessionStorage.setItem(DRAFT, JSON.stringify(draft));
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(DRAFT));
  if (!byId("site") || draft?.page !== pageKey()) return;
  restoreValues(draft.values);
  if (byId("answer")) byId("answer").value = draft.message;
}

function pageKey() {
  return `${shownUrl()} ${byId("site").dataset.version}`;
}

// Shows the page that the address bar names, as after Back or Forward.
function load() {
  const html = request("GET", location.href);
  if (html === null) return;
  showPage(html);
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
  const focused = document.activeElement;
  const message = byId("answer")?.value ?? "";
  const page = new DOMParser().parseFromString(html, "text/html");
  keepBrowserGymIds(page);
  document.title = page.title;
  document.body.replaceChildren(...page.body.children);
  if (byId("answer")) byId("answer").value = message;
  watchTaskBar();
  refocus(focused);
}

// Focuses the new page's copy of an element. If it has none, the keys go on from the start of its content.
function refocus(old) {
  const copy = old.id ? byId(old.id) : control(old.dataset.id);
  // The office's screens use an id again for another link or button.
  const isSame = copy?.tagName === old.tagName && (!old.matches("a, button") || copy.textContent === old.textContent);
  if (isSame) {
    copy.focus();
    if (copy.dataset.sent) copy.setSelectionRange(copy.value.length, copy.value.length);
    return;
  }
  const content = document.querySelector("[role=dialog], main");
  content?.setAttribute("tabindex", "-1");
  content?.focus({ preventScroll: true });
}

// BrowserGym numbers elements in the attribute `bid`. A control that stays on the page must keep its number.
function keepBrowserGymIds(page) {
  for (const old of document.querySelectorAll("[data-id][bid]")) {
    page.querySelector(`[data-id="${old.dataset.id}"]`)?.setAttribute("bid", old.getAttribute("bid"));
  }
}

// A site's messages stick just under the task bar, so the style sheet needs the bar's height.
const taskBarWatcher = new ResizeObserver(measureTaskBar);

function measureTaskBar() {
  document.documentElement.style.setProperty("--bar-height", `${byId("task")?.offsetHeight ?? 0}px`);
}

function watchTaskBar() {
  taskBarWatcher.disconnect();
  if (byId("task")) taskBarWatcher.observe(byId("task"));
  measureTaskBar();
}

function pressTaskButton(id) {
  const message = byId("answer").value;
  const commands = {
    ask: command("ask", message || "Which do you mean?"),
    infeasible: command("report_infeasible", message),
    finish: command("send_msg_to_user", message || "done"),
  };
  if (send(sendableFields(), commands[id]) && byId("answer")) {
    byId("answer").value = ""; // A question must not be sent later as the answer.
    saveDraft();
  }
}

// Enter never ends the episode, since the text may be a question that lacks its question mark.
function enterMessage() {
  if (/[?？؟]\s*$/.test(byId("answer").value)) pressTaskButton("ask");
  else tell(ASK_OR_FINISH);
}

// Enter in a field presses the button that submits: a dialog's first, or a form's last.
function enterField(field) {
  const form = field.closest("[role=form], [role=search], [role=dialog]");
  const buttons = [...(form?.querySelectorAll("button") ?? [])];
  const submit = form?.matches("[role=dialog]") ? buttons.at(0) : buttons.at(-1);
  if (submit) submit.click();
  else sendTyping();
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
  const clicked = event.target.closest("a[data-id], button, input[type=checkbox], input[type=radio]");
  if (!clicked) return;
  if (clicked.matches("a")) {
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (opensElsewhere && clicked.getAttribute("href") !== "#") return;
    event.preventDefault();
  }
  if (clicked.closest("#task")) pressTaskButton(clicked.id);
  else if (!act(command("click", clicked.dataset.id))) event.preventDefault(); // A tick must not change.
});

addEventListener("input", saveDraft);

addEventListener("change", ({ target }) => {
  if (target.matches("select") && !isChoosingByKey) act();
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isUnsentChoice = target.matches("select") && unsentFields().includes(target);
  // A space opens a drop-down's list, unless it comes in the middle of an option's name.
  const isChoosingKey = CHOOSING_KEYS.test(key) || (key === " " && isUnsentChoice);
  isChoosingByKey = target.matches("select") && isChoosingKey && !event.altKey;
  if (key !== "Enter" || event.isComposing || !(isUnsentChoice || target.matches("input"))) return;
  event.preventDefault(); // Otherwise the key goes on to whatever has the focus on the next page.
  if (isUnsentChoice) act();
  else if (target.id === "answer") enterMessage();
  else enterField(target);
});

addEventListener("keyup", ({ key }) => {
  isChoosingByKey = false;
  if (key === "Tab" && unsentFields().some((field) => field.matches("select"))) act();
});

correctAddressBar();
watchTaskBar();
restoreDraft();
