// Lines up the episodes of two runs, and finds where they part.
//
// A moment is the number of steps that one episode has taken, so its last moment has no step. A position is a point
// on the timeline that the panels share. Within one view the two are the same. Across views, one step may make
// several moves, as a walk in the text view does, so moments are lined up by the moves that they have used.

function haveOneView(panels) {
  return panels.every(({ entry }) => entry.view === panels[0].entry.view);
}

// Gives each panel its `positions`: the position of each of its moments.
function lineUp(panels) {
  const byStep = haveOneView(panels);
  const times = panels.map(({ record }) => record.moments.map(({ moves }, moment) => (byStep ? moment : moves)));
  const allTimes = [...new Set(times.flat())].sort((a, b) => a - b);
  const positionOfTime = new Map(allTimes.map((time, position) => [time, position]));
  panels.forEach((panel, index) => {
    panel.positions = times[index].map((time) => positionOfTime.get(time));
  });
}

// The moment that a panel shows at a position. The shorter episode stays at its end.
function momentAt({ positions }, position) {
  return positions.findLastIndex((own) => own <= position);
}

// The position of the step at which two panels part, or null if they never do. Within one view they part when their
// actions differ. Views spell the same action differently, so across views they part when their states differ.
function partingPosition([first, second]) {
  const byAction = haveOneView([first, second]);
  const whatLedTo = ({ record }, moment) => (byAction ? record.steps[moment - 1]?.action : record.moments[moment].state);
  const secondMoments = new Map(second.positions.map((position, moment) => [position, moment]));
  let lastTogether = 0;
  for (const [moment, position] of first.positions.entries()) {
    if (!secondMoments.has(position)) continue;
    if (whatLedTo(first, moment) !== whatLedTo(second, secondMoments.get(position))) return lastTogether;
    lastTogether = position;
  }
  const oneGoesOn = first.positions.at(-1) !== second.positions.at(-1);
  return oneGoesOn ? lastTogether : null;
}

// A position in words, such as "step 3", or "step 3 of A and step 11 of B".
function describePosition(panels, position) {
  if (haveOneView(panels)) return `step ${position}`;
  const describe = (panel) => {
    const moment = momentAt(panel, position);
    return `${moment < panel.record.steps.length ? `step ${moment}` : "the end"} of ${panel.run.letter}`;
  };
  return panels.map(describe).join(" and ");
}

function showComparison(panels) {
  const line = $("#comparison");
  line.hidden = panels.length < 2;
  if (line.hidden) return;
  const parting = partingPosition(panels);
  if (parting === null) line.replaceChildren("They never part.");
  else line.replaceChildren(button("", () => goToPosition(parting), `They part at ${describePosition(panels, parting)}`));
  if (!haveOneView(panels)) {
    const views = panels.map(({ run, entry }) => `${run.letter} had the ${entry.view} view`).join(" and ");
    line.append(` ${views}, so their states are compared, and not their actions.`);
  }
}
