// Places operations in lanes, and paints them. A canvas stays quick with 100,000 bars in view.
const GUTTER = 84;
const TOP = 22;
const LANE = 38;
const BAR = 24;
const MAX_THREAD_LANES = 16;

// A scene is the bars of some operations, on an axis with one unit for each of their events.
function makeScene(shown) {
  const events = shown.flatMap(({start, end}) => (end < 0 ? [start] : [start, end]));
  const ranks = new Map(events.sort((a, b) => a - b).map((event, rank) => [event, rank]));
  const threads = [...new Set(shown.map(({thread}) => thread))].sort((a, b) => a - b);
  const packed = threads.length > MAX_THREAD_LANES;
  const length = events.length + (shown.some(({pending}) => pending) ? 2 : 0);
  const freeFrom = [];
  const bars = new Map();
  for (const operation of shown) {
    const from = ranks.get(operation.start) + 0.08;
    const pendingTo = packed ? from + 2.84 : length;
    const to = operation.pending ? pendingTo : ranks.get(operation.end) + 0.92;
    // Jepsen takes a new process after each time-out, so hundreds of threads must share lanes.
    let lane = packed ? freeFrom.findIndex((end) => end < from) : threads.indexOf(operation.thread);
    if (lane < 0) lane = freeFrom.length;
    freeFrom[lane] = to;
    const onward = operation.pending ? ' \u2192' : '';
    const label = packed ? `T${operation.thread} ${operation.text}${onward}` : operation.text;
    bars.set(operation, {operation, from, to, lane, label});
  }
  const labels = packed ? freeFrom.map(() => '') : threads.map((thread) => `thread ${thread}`);
  return {bars, length, labels, packed, points: effectPoints(bars)};
}

// Where each move of the legal order can take effect: inside its bar, and after the move before.
function effectPoints(bars) {
  const points = moves.map(({operation}) => ({bar: bars.get(operation)})).filter(({bar}) => bar);
  let latest = Infinity;
  for (const point of [...points].reverse()) {
    latest = point.latest = Math.min(latest - 0.001, point.bar.to - 0.2);
  }
  let previous = -Infinity;
  for (const point of points) {
    const wanted = Math.max(previous + 0.35, point.bar.from + 0.35);
    previous = point.at = Math.max(point.bar.from, Math.min(wanted, point.latest));
  }
  return points;
}

// Sizes a canvas for the screen's density. Returns its context, its width, and the theme's colours.
function prepare(canvas, height) {
  const width = canvas.clientWidth;
  canvas.style.height = `${height}px`;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = 'middle';
  const style = getComputedStyle(canvas);
  const known = new Map();
  const theme = (name) =>
      known.get(name) ?? known.set(name, style.getPropertyValue(`--${name}`)).get(name);
  return {context, width, theme};
}

const laneTop = (lane) => TOP + lane * LANE + (LANE - BAR) / 2 - 2;

function paintBar({context, width, theme}, bar, left, right, selected) {
  const role = roleOf(bar.operation);
  const top = laneTop(bar.lane);
  if (right - left < 4 && role !== 'culprit' && role !== 'involved' && !selected) {
    context.fillStyle = theme(`${role}-edge`);
    context.fillRect(left, top, Math.max(right - left, 0.5), BAR);
    return;
  }
  const from = Math.max(left, GUTTER - 8);
  const span = Math.max(Math.min(right, width + 8) - from, 4);
  context.beginPath();
  context.roundRect(from, top, span, BAR, 4);
  context.fillStyle = theme(role);
  context.fill();
  context.strokeStyle = theme(selected && role !== 'culprit' ? 'accent' : `${role}-edge`);
  context.lineWidth = selected ? 2.5 : 1;
  context.setLineDash(bar.operation.pending ? [5, 3] : []);
  context.stroke();
  context.setLineDash([]);
  const textLeft = Math.max(left, GUTTER) + 6;
  const room = Math.floor((from + span - textLeft - 2) / context.measureText('0').width);
  if (room < 4) return;
  context.fillStyle = theme('text');
  const label = bar.label.length > room ? `${bar.label.slice(0, room - 1)}\u2026` : bar.label;
  context.fillText(label, textLeft, top + BAR / 2);
}

// The dots hang on the bars' lower edges, clear of the labels.
function paintOrder({context, theme}, points, x) {
  const place = (point) => [x(point.at), laneTop(point.bar.lane) + BAR];
  context.strokeStyle = context.fillStyle = theme('accent');
  context.lineWidth = 1;
  context.globalAlpha = 0.35;
  context.beginPath();
  for (const point of points) context.lineTo(...place(point));
  context.stroke();
  context.globalAlpha = 1;
  for (const point of points) {
    context.beginPath();
    context.arc(...place(point), 3.5, 0, 2 * Math.PI);
    context.fill();
  }
}

function paintStop({context, width, theme}, at, height) {
  context.strokeStyle = context.fillStyle = theme('culprit-edge');
  context.lineWidth = 1.5;
  context.setLineDash([4, 3]);
  context.beginPath();
  context.moveTo(at, 4);
  context.lineTo(at, height);
  context.stroke();
  context.setLineDash([]);
  context.textAlign = at > width / 2 ? 'right' : 'left';
  context.fillText('no legal order from here on', at + (at > width / 2 ? -6 : 6), TOP / 2);
  context.textAlign = 'left';
}

// `view` is {left, scale}: the axis at the gutter's edge, and pixels per unit. Returns the bars in
// view.
function paintTimeline(canvas, scene, view, selected) {
  const height = TOP + scene.labels.length * LANE;
  const surface = prepare(canvas, height);
  const {context, width, theme} = surface;
  const x = (at) => GUTTER + (at - view.left) * view.scale;
  context.fillStyle = theme('stripe');
  for (let lane = 0; lane < scene.labels.length; lane += 2) {
    context.fillRect(0, TOP + lane * LANE, width, LANE);
  }
  context.font = `12px ${theme('mono')}`;
  const visible =
      [...scene.bars.values()].filter((bar) => x(bar.to) > GUTTER && x(bar.from) < width);
  const marked = (bar) => bar.operation.involved || bar.operation === failing;
  for (const bar of [...visible.filter((other) => !marked(other)), ...visible.filter(marked)]) {
    paintBar(surface, bar, x(bar.from), x(bar.to), bar.operation === selected);
  }
  if (view.scale > 8) paintOrder(surface, scene.points, x);
  context.font = '13px system-ui, sans-serif';
  const stop = scene.bars.get(culprit);
  if (stop && !culprit.pending) paintStop(surface, x(stop.to + 0.06), height);
  context.fillStyle = theme('panel');
  context.fillRect(0, 0, GUTTER, height);
  context.fillStyle = theme('muted');
  context.fillText('time \u2192', 10, TOP / 2);
  scene.labels.forEach(
      (label, lane) => context.fillText(label, 10, laneTop(lane) + BAR / 2, GUTTER - 14));
  return visible;
}

// The whole history as a strip, with the part in view framed.
function paintOverview(canvas, scene, view) {
  const height = 18;
  const {context, width, theme} = prepare(canvas, height);
  const x = (at) => GUTTER + at / scene.length * (width - GUTTER);
  const stop = scene.bars.get(culprit);
  context.font = '12px system-ui, sans-serif';
  context.fillStyle = theme('muted');
  context.fillText('overview', 10, height / 2);
  context.fillStyle = theme(passed ? 'legal' : 'other');
  context.fillRect(GUTTER, 0, width, height);
  context.fillStyle = theme('legal');
  if (stop) context.fillRect(GUTTER, 0, x(stop.to) - GUTTER, height);
  for (const operation
           of [...excerpt.filter(({involved}) => involved), ...(stop ? [culprit] : [])]) {
    context.fillStyle = theme(`${roleOf(operation)}-edge`);
    context.fillRect(Math.min(x(scene.bars.get(operation).to), width - 4) - 1, 0, 3, height);
  }
  const from = Math.min(Math.max(x(view.left), GUTTER), width - 9);
  const to = Math.min(x(view.left + (width - GUTTER) / view.scale), width - 1);
  context.strokeStyle = theme('accent');
  context.lineWidth = 2;
  context.strokeRect(from, 1, Math.max(to - from, 8), height - 2);
}
