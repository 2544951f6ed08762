// The timeline's behaviour: panning, zooming, hovering and choosing an operation.
const READABLE_SCALE = 64;  // Pixels per event at which the shortest bar holds its label.
const MAX_SCALE = 400;

class Timeline {
  // `onSelect` hears of each operation that is chosen.
  constructor(onSelect) {
    this.canvas = byId('timeline');
    this.onSelect = onSelect;
    this.whole = this.scene = makeScene(operations);
    this.view = {left: 0, scale: READABLE_SCALE};
    this.visible = [];
    this.selected = null;
    this.listenToPointer();
    this.listenToControls();
  }

  get room() {
    return Math.max(this.canvas.clientWidth - GUTTER, 1);
  }
  get fittingScale() {
    return this.room / (this.scene.length + 0.5);
  }

  // Shows a short history whole, and a long one around `operation`.
  open(operation) {
    const fits = this.fittingScale > READABLE_SCALE * 0.7;
    this.view.scale = fits ? Math.min(this.fittingScale, 2 * READABLE_SCALE) : READABLE_SCALE;
    const bar = this.scene.bars.get(operation);
    this.view.left = (operation.pending ? bar.from : bar.to) - 0.8 * this.room / this.view.scale;
    this.select(operation);
  }

  select(operation) {
    if (!this.scene.bars.has(operation)) {
      this.scene = this.whole;
      byId('only-excerpt').checked = false;
    }
    const bar = this.scene.bars.get(operation);
    const span = this.room / this.view.scale;
    const to = Math.min(bar.to, bar.from + span / 2);
    const hidden = bar.to < this.view.left + 1 || bar.from > this.view.left + span - 1;
    if (hidden) this.view.left = (bar.from + to - span) / 2;
    this.selected = operation;
    this.paint();
    const lanes = byId('lanes');
    const top = laneTop(bar.lane) - lanes.scrollTop;
    if (top < 0 || top + LANE > lanes.clientHeight) lanes.scrollTop += top - lanes.clientHeight / 2;
    byId('detail').replaceChildren(...describe(operation));
    this.onSelect(operation);
  }

  // `anchor`, in pixels from the gutter, stays where it is.
  zoom(factor, anchor = this.anchorOfSelection()) {
    const least = Math.min(this.fittingScale, READABLE_SCALE);
    const scale = Math.min(Math.max(this.view.scale * factor, least), MAX_SCALE);
    this.view.left += anchor / this.view.scale - anchor / scale;
    this.view.scale = scale;
    this.paint();
  }

  anchorOfSelection() {
    const at = (this.scene.bars.get(this.selected).to - this.view.left) * this.view.scale;
    return at >= 0 && at <= this.room ? at : this.room / 2;
  }

  pan(pixels) {
    this.view.left += pixels / this.view.scale;
    this.paint();
  }

  paint() {
    const last = this.scene.length + 0.25 - this.room / this.view.scale;
    this.view.left = Math.max(Math.min(this.view.left, last), -0.25);
    this.visible = paintTimeline(this.canvas, this.scene, this.view, this.selected);
    byId('overview').hidden = this.view.scale <= this.fittingScale && this.scene.length < 100;
    paintOverview(byId('overview'), this.scene, this.view);
    const held =
        operations.length < data.total ? ` (the page holds ${count(operations.length)})` : '';
    const lanes = this.scene.packed ? '. Threads share lanes: T3 is thread 3' : '';
    byId('range').textContent =
        `${count(this.visible.length)} of ${count(data.total)} operations in view${held}${lanes}`;
  }

  operationAt({offsetX, offsetY}) {
    const at = this.view.left + (offsetX - GUTTER) / this.view.scale;
    const slack = 1 / this.view.scale;
    const lane = Math.floor((offsetY - TOP) / LANE);
    const under = (bar) => bar.lane === lane && bar.from - slack <= at && at <= bar.to + slack;
    return offsetX < GUTTER ? undefined : this.visible.find(under)?.operation;
  }

  hover(event) {
    const operation = this.operationAt(event);
    const tooltip = byId('tooltip');
    tooltip.hidden = !operation;
    if (!operation) return;
    tooltip.replaceChildren(...describe(operation));
    tooltip.style.left = '0';
    tooltip.style.left =
        `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24))}px`;
    tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 4)}px`;
  }

  listenToPointer() {
    let drag = null;
    this.canvas.onpointerdown = (event) => {
      drag = {x: event.clientX, distance: 0};
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      if (!drag) return this.hover(event);
      byId('tooltip').hidden = true;
      this.pan(drag.x - event.clientX);
      drag = {x: event.clientX, distance: drag.distance + Math.abs(drag.x - event.clientX)};
    };
    this.canvas.onpointerup = (event) => {
      const clicked = drag && drag.distance < 4 && this.operationAt(event);
      drag = null;
      if (clicked) this.select(clicked);
    };
    this.canvas.onpointerleave = this.canvas.onpointercancel = () => {
      drag = null;
      byId('tooltip').hidden = true;
    };
    // A plain vertical wheel is left to scroll the page.
    this.canvas.addEventListener('wheel', (event) => {
      if (event.ctrlKey || event.metaKey) {
        this.zoom(Math.exp(-event.deltaY / 200), event.offsetX - GUTTER);
      } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        this.pan(event.deltaX || event.deltaY);
      } else {
        return;
      }
      event.preventDefault();
    }, {passive: false});
    byId('overview').onpointerdown = byId('overview').onpointermove = (event) => {
      if (!event.buttons) return;
      const at = (event.offsetX - GUTTER) / this.room * this.scene.length;
      this.view.left = at - this.room / this.view.scale / 2;
      this.paint();
    };
  }

  // Chooses the operation `step` places on in order of calls, stopping at the ends.
  moveAlong(step) {
    const shown = [...this.scene.bars.keys()];
    const index = shown.indexOf(this.selected) + step;
    this.select(shown[Math.min(Math.max(index, 0), shown.length - 1)]);
  }

  // Chooses the nearest operation in the lane `step` below.
  moveAcross(step) {
    const here = this.scene.bars.get(this.selected);
    const distance = (bar) => Math.abs(bar.from - here.from);
    const lane = [...this.scene.bars.values()].filter((bar) => bar.lane === here.lane + step);
    if (lane.length)
      this.select(lane.reduce((a, b) => (distance(b) < distance(a) ? b : a)).operation);
  }

  listenToControls() {
    const keys = {
      'ArrowLeft': () => this.moveAlong(-1),
      'ArrowRight': () => this.moveAlong(1),
      'ArrowUp': () => this.moveAcross(-1),
      'ArrowDown': () => this.moveAcross(1),
      'Home': () => this.moveAlong(-Infinity),
      'End': () => this.moveAlong(Infinity),
      '+': () => this.zoom(1.6),
      '=': () => this.zoom(1.6),
      '-': () => this.zoom(1 / 1.6),
      '0': () => this.zoom(0),
    };
    listenToKeys(this.canvas, keys);
    byId('zoom-in').onclick = keys['+'];
    byId('zoom-out').onclick = keys['-'];
    byId('fit').onclick = keys['0'];
    byId('only-excerpt').onchange = ({target}) => {
      this.scene = target.checked ? makeScene(excerpt) : this.whole;
      this.open(this.scene.bars.has(culprit) ? culprit : excerpt[0]);
    };
    addEventListener('resize', () => this.paint());
    matchMedia('(prefers-color-scheme: dark)').onchange = () => this.paint();
  }
}
