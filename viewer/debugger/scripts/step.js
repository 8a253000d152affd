// Two of a panel's cards: why the episode ended as it did, and the step's action and verdict.

const DISTANCE_WORDS = { exact: "exactly", bound: "at most" };

function showFinding({ root, run, entry, record, positions }) {
  const { cause, explanation, step, asked, done, harm } = record.finding;
  const heading = findingHeading(run, entry, cause);
  if (step !== null) heading.append(button("", () => goToPosition(positions[step]), `at step ${step}`));

  const contrast = element("dl", "");
  for (const [term, text] of Object.entries({ Asked: asked, Done: done, Harm: harm })) {
    if (text) contrast.append(element("div", "", element("dt", "", term), element("dd", "", text)));
  }
  const card = $(".finding", root);
  card.classList.toggle("won", cause === "won");
  card.replaceChildren(heading, element("p", "explanation", explanation), contrast);
}

function findingHeading(run, entry, cause) {
  const whose = isComparison ? [runLetter(run), faintText(`${run.name || entry.agent}, episode ${entry.number}`)] : [];
  return element("div", "heading", ...whose, causeTag(cause));
}

function showStep({ root, record, entry }, moment) {
  const step = record.steps[moment];
  const judgement = record.judgements[moment];
  const parts = [];
  if (step) {
    const verdict = element("b", "", swatch(judgement.verdict, judgement.verdict));
    const reason = judgement.reason || (isServed ? "Asking the oracle…" : "Not judged in this file.");
    parts.push(actionPart(step), titled("div", "", "Verdict", verdict, faintText(reason)));
  } else {
    const progress = faintText(`${Math.round(100 * record.progress)}% of the goal`);
    parts.push(titled("div", "", "The end", element("b", "", entry.outcome), progress));
  }
  const hasWon = !step && isWon(entry);
  if (record.end && !hasWon) {
    const advice = judgement ?? record.end;
    const move = element("code", "", advice.expert_move || "none");
    parts.push(titled("div", "", "The oracle's next move", move, faintText(describeDistance(advice))));
  }
  const card = $(".step", root);
  card.replaceChildren(...parts);
  card.style.setProperty("--colour", step ? `var(--${judgement.verdict})` : "var(--rule)");
}

// A numbered action is shown by its name, if it has one, with its number below.
function actionPart({ action, name, reward }) {
  const isNumbered = typeof action === "number";
  const words = isNumbered ? name || `action ${action}` : action || "(nothing)";
  const details = [];
  if (name) details.push(`Action ${action}`);
  if (reward) details.push(`Reward ${reward}`);
  return titled("div", "", "Action", element("code", "", words), faintText(details.join(" · ")));
}

function describeDistance({ quality, distance }) {
  if (quality in DISTANCE_WORDS) return `The goal is ${DISTANCE_WORDS[quality]} ${plural(distance, "step")} away.`;
  if (quality === "dead") return "No way leads to the goal.";
  return "It found no way.";
}
