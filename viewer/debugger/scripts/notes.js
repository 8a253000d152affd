// The agent's notes.

// A note may be any JSON. A list is numbered, and a chat's message is shown under its role.
function noteElement(value) {
  if (typeof value !== "object" || value === null) return element("pre", "", String(value));
  if (Array.isArray(value)) return element("ol", "", ...value.map((item) => element("li", "", noteElement(item))));
  const isChatMessage = Object.keys(value).sort().join() === "content,role";
  if (isChatMessage) return element("div", "", element("b", "", String(value.role)), noteElement(value.content));
  return element("pre", "", JSON.stringify(value, null, 2));
}

function showNotes({ root, record }, moment) {
  // The notes at the last moment are those that the agent gave when the episode ended.
  const notesSoFar = [...record.steps.map((step) => step.notes), record.notes].slice(0, moment + 1);
  const { plan, lesson, prompt, reply, ...otherNotes } = notesSoFar[moment];
  if (record.graph) {
    // The graph's card shows these.
    delete otherNotes.parts;
    delete otherNotes.part_costs;
  }
  const cards = [];
  const addCard = (title, value) => {
    if (value !== undefined) cards.push(titled("section", "card", title, noteElement(value)));
  };

  addCard("reply", reply);

  const lessons = [];
  notesSoFar.forEach((notes, step) => {
    if ("lesson" in notes) lessons.push(element("li", "", element("b", "", `Step ${step}`), noteElement(notes.lesson)));
  });
  if (lessons.length) cards.push(titled("section", "card lessons", "Lessons so far", element("ul", "", ...lessons)));

  const planStep = notesSoFar.findLastIndex((notes) => "plan" in notes);
  addCard(planStep === moment ? "New plan" : `Plan, from step ${planStep}`, notesSoFar[planStep]?.plan);

  addCard("prompt", prompt);
  for (const [name, value] of Object.entries(otherNotes)) addCard(name, value);
  $(".notes", root).replaceChildren(...cards);
}
