// Small helpers that make elements and words. What an agent or a scenario wrote is only ever set as text.

const $ = (selector, root = document) => root.querySelector(selector);

function element(tag, className, ...children) {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

function button(className, onClick, ...children) {
  const created = element("button", className, ...children);
  created.onclick = onClick;
  return created;
}

function titled(tag, className, title, ...children) {
  return element(tag, className, element("h3", "", title), ...children);
}

function faintText(...children) {
  return element("p", "faint", ...children);
}

// A lost episode's cause is null until the server has worked it out.
function causeTag(cause) {
  return element("span", cause === "won" ? "tag won" : "tag", cause ?? "lost…");
}

// Text with a square of a verdict's colour before it.
function swatch(verdict, text) {
  const span = element("span", "swatch", text);
  span.style.setProperty("--colour", `var(--${verdict})`);
  return span;
}

// Leaves a text alone if it is unchanged, so that it stays selected and a screen reader does not repeat it.
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

function withCommas(number) {
  return number.toLocaleString("en");
}

function plural(count, noun, nouns = `${noun}s`) {
  return count === 1 ? `1 ${noun}` : `${withCommas(count)} ${nouns}`;
}
