// Appended to a page under test: acts as a reader would, and notes what the page then shows.
const seen = [];
const note = (name, value) => seen.push(`${name}=${value}`);
const shown = (id) => document.getElementById(id).innerText.replace(/\s+/g, ' ').trim();
const chosen = (id) =>
    document.querySelector(`#${id} [aria-current]`).innerText.replace(/\s+/g, ' ').trim();
const press = (key) => document.activeElement.dispatchEvent(
    new KeyboardEvent('keydown', {key, bubbles: true, cancelable: true}));

// As a real click does, it moves the focus first.
function click(id) {
  document.getElementById(id).focus();
  document.getElementById(id).click();
}

// The first cells of the rows with a class.
const rowsOf = (id, className) => [...document.querySelectorAll(`#${id} tr.${className}`)].map(
    (row) => row.cells[0].innerText);

// Whether an element lies within the part of its panel that is scrolled into view.
function inView(selector) {
  const inner = document.querySelector(selector).getBoundingClientRect();
  const outer = document.querySelector(selector).closest('.panel').getBoundingClientRect();
  return inner.top >= outer.top && inner.bottom <= outer.bottom;
}

// Clicks the start of the top lane. A made-up pointer cannot be captured.
function clickTopLane() {
  const canvas = document.getElementById('timeline');
  const {left, top} = canvas.getBoundingClientRect();
  canvas.setPointerCapture = () => {};
  for (const type of ['pointerdown', 'pointerup']) {
    canvas.dispatchEvent(new PointerEvent(type, {clientX: left + 160, clientY: top + 40}));
  }
}

// Whether the timeline has, as it opens, a pixel in the colour of a CSS variable.
let pixels = null;
function painted(variable) {
  const canvas = document.getElementById('timeline');
  const wanted = parseInt(getComputedStyle(canvas).getPropertyValue(variable).trim().slice(1), 16);
  // Read once: Chromium warns of a second reading.
  pixels ??= new DataView(
      canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  for (let at = 0; at < pixels.byteLength; at += 4) {
    if (pixels.getUint32(at) >>> 8 === wanted) return true;
  }
  return false;
}

// The tooltips met along the top lane.
function hoverAlongTopLane() {
  const canvas = document.getElementById('timeline');
  const {left, top, width} = canvas.getBoundingClientRect();
  const tips = new Set();
  for (let x = 0; x < width; x += 20) {
    canvas.dispatchEvent(new PointerEvent('pointermove', {clientX: left + x, clientY: top + 40}));
    if (!document.getElementById('tooltip').hidden) tips.add(shown('tooltip'));
  }
  return [...tips].join(' | ');
}

function finish() {
  note('done', true);
  document.documentElement.replaceChildren(`\n${seen.join('\n')}\n`);
}
