// The timeline: a bar for each step's verdict, and a curve of the distance to the goal.

const VERDICTS = ["nearer", "exploring", "wasted", "loop", "refused", "mistake", "fatal", "doomed", "unknown"];
const BLAMED_VERDICTS = ["wasted", "loop", "refused", "mistake", "fatal"];
const DECISIVE_VERDICTS = ["mistake", "fatal"];
const INK = "#1c2430";
const HIGHLIGHT = "#1c243018";

// In CSS pixels.
const BAR_HEIGHT = 12;
const BLAMED_BAR_HEIGHT = 24;
const CURVE_TOP = 5;
const CURVE_MARGINS = 36;

function showLegend({ root, record }) {
  const title = record.end ? "Distance to the goal, and each step's verdict" : "Each step's verdict, without distances";
  $(".chart h3", root).textContent = title;
  const items = [];
  for (const verdict of VERDICTS) {
    const count = record.judgements.filter((judgement) => judgement.verdict === verdict).length;
    if (count) items.push(swatch(verdict, `${count} ${verdict}`));
  }
  if (record.judgements.some(({ quality }) => quality === "bound")) items.push("A dashed line is an upper bound.");
  $(".legend", root).replaceChildren(...items);
}

function showTimeline({ root, record, positions }, moment, positionCount) {
  const canvas = $(".timeline", root);
  canvas.classList.toggle("low", !record.end && !isServed);
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);

  // Each moment has a column.
  const unit = width / positionCount;
  const columns = positions.map((position, index) => {
    const columnWidth = ((positions[index + 1] ?? position + 1) - position) * unit;
    return { left: position * unit, width: columnWidth, middle: position * unit + columnWidth / 2 };
  });

  context.fillStyle = HIGHLIGHT;
  context.fillRect(columns[moment].left, 0, columns[moment].width, height);
  drawVerdictBars(context, record.judgements, columns, height);
  drawDistanceCurve(context, [...record.judgements, record.end ?? {}], moment, columns, height);
  context.fillStyle = INK;
  context.fillRect(columns[moment].middle - 0.5, 0, 1, height);
}

// Blamed steps have taller bars, so that they show without colour too.
function drawVerdictBars(context, judgements, columns, height) {
  const style = getComputedStyle(context.canvas);
  judgements.forEach(({ verdict }, index) => {
    const { left, width } = columns[index];
    const gap = width > 5 ? 1 : 0;
    let barWidth = Math.max(width - gap, 1);
    let barHeight = BLAMED_VERDICTS.includes(verdict) ? BLAMED_BAR_HEIGHT : BAR_HEIGHT;
    if (DECISIVE_VERDICTS.includes(verdict)) {
      barWidth = Math.max(barWidth, 3);
      barHeight = height;
    }
    context.fillStyle = style.getPropertyValue(`--${verdict}`);
    context.fillRect(left, height - barHeight, barWidth, barHeight);
  });
}

function drawDistanceCurve(context, states, moment, columns, height) {
  const maxDistance = states.reduce((max, { distance }) => Math.max(max, distance ?? 0), 1);
  const pointAt = (index) => [
    columns[index].middle,
    CURVE_TOP + (height - CURVE_MARGINS) * (1 - states[index].distance / maxDistance),
  ];
  context.strokeStyle = INK;
  context.fillStyle = INK;
  context.lineWidth = 1.5;
  states.forEach(({ distance, quality }, index) => {
    if (distance == null) return;
    const radius = index === moment ? 4 : Math.min(2, columns[index].width / 4);
    context.beginPath();
    context.arc(...pointAt(index), radius, 0, 2 * Math.PI);
    context.fill();

    if (states[index + 1]?.distance == null) return;
    context.setLineDash(quality === "exact" ? [] : [3, 3]);
    context.beginPath();
    context.moveTo(...pointAt(index));
    context.lineTo(...pointAt(index + 1));
    context.stroke();
  });
}
