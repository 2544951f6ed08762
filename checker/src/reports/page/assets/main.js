// Builds the sections that this page has data for, and keeps their selections in step.
const highlighters = [];
let timeline = null;
const select = (operation) => timeline.select(operation);
const hasLines = operations.some(({line}) => line);

// A table in which some rows stand for an operation.
function showOperations(id, headings, rows) {
  byId(`${id}-section`).hidden = false;
  const highlight =
      fillTable(byId(id), headings, rows.map(({operation, cells, red}) => ({
                                               cells,
                                               className: red ? 'culprit' : '',
                                               choose: operation && (() => select(operation)),
                                             })));
  highlighters.push(
      (chosen) => highlight(rows.findLastIndex(({operation}) => operation === chosen)));
}

function showOrder() {
  byId('order-heading').textContent =
      (passed ? 'A legal order' : 'The longest legal order') + (data.key && ` of key ${data.key}`);
  byId('order-help').textContent = passed ?
      'Run one at a time in this order, the operations give the recorded results.' :
      'Run one at a time in this order, the operations give the recorded results, until the red row.';
  const start = data.movesLeftOut ? `(${count(data.movesLeftOut)} earlier)` : '(at the start)';
  const rows = [{cells: ['', '', start, data.firstState]}];
  moves.forEach(({operation, state}, index) => {
    const text = stillRunning(operation) ? `${operation.called} running` : operation.text;
    rows.push({operation, cells: [moveNumber(index), operation.thread, text, state]});
  });
  if (culprit) {
    const cells = ['stops', culprit.thread, culprit.text, whyItStops()];
    rows.push({operation: culprit, cells, red: true});
  }
  showOperations('order', ['#', 'Thread', 'Operation', 'Model\u2019s state after it'], rows);
}

function showExcerpt() {
  const rows = excerpt.map((operation) => ({
                             operation,
                             red: operation === culprit,
                             cells: [
                               hasLines ? operation.line : '', operation.thread, operation.text,
                               operation.call, operation.pending ? 'never' : operation.ret
                             ],
                           }));
  showOperations(
      'excerpt', [hasLines ? 'Line' : '', 'Thread', 'Operation', 'Called', 'Returned'], rows);
  byId('only-excerpt-label').hidden = false;
}

function showLegend() {
  const roles = new Set(operations.map(roleOf));
  if (moves.length) roles.add('point');
  if (operations.some(({pending}) => pending)) roles.add('pending');
  const meanings = {
    legal: passed ? 'legal' : 'legal so far',
    culprit: !culprit ? 'where it fails' :
        data.deadlock ? 'blocked, but could go on' :
                        'the impossible result',
    involved: 'part of the fault',
    other: culprit ? 'not reached' : 'operation',
    pending: 'never returned',
    point: 'takes effect, in the legal order',
  };
  for (const [role, meaning] of Object.entries(meanings)) {
    if (roles.has(role)) byId('legend').append(element('li', role, meaning));
  }
}

// The clipboard's own interface is missing from a page that is served without HTTPS.
async function copy(panel, button) {
  const bySelection = () => {
    getSelection().selectAllChildren(panel);
    return document.execCommand('copy');
  };
  const written = navigator.clipboard?.writeText(panel.textContent.trim());
  const copied = written ? await written.then(() => true, bySelection) : bySelection();
  button.textContent = copied ? 'Copied' : 'Selected: press Ctrl+C';
}

function showNote([heading, lines, copyable]) {
  const panel = element('pre', 'panel', lines.join('\n').trimEnd());
  panel.tabIndex = 0;
  const top = element('div', 'heading', element('h2', '', heading));
  if (copyable) {
    const button = element('button', '', 'Copy');
    button.onclick = () => copy(panel, button);
    top.append(element('div', 'tools', button));
  }
  byId('notes').append(element('section', '', top, panel));
}

function goToFailure() {
  if (failing) timeline.open(failing);
  stepper?.showFault();
}

byId('reasons').append(...data.reasons.map((reason) => element('p', '', reason)));
data.notes.forEach(showNote);
const stepper = steps.length ? showSteps(select) : null;
if (moves.length || culprit) showOrder();
if (excerpt.length && excerpt.length < operations.length) showExcerpt();
if (operations.length) {
  byId('timeline-section').hidden = false;
  byId('weak-memory').hidden = !data.weakMemory;
  showLegend();
  timeline = new Timeline((operation) => highlighters.forEach((highlight) => highlight(operation)));
  timeline.open(failing ?? moves[0]?.operation ?? operations[0]);
  if (stepper) highlighters.push(stepper.follow);
}
if (failing || faultStep >= 0) {
  byId('to-failure').hidden = false;
  byId('to-failure').onclick = goToFailure;
  for (const handlers of keyHandlers.values()) handlers.set('f', goToFailure).set('F', goToFailure);
}
byId(timeline ? 'timeline' : 'steps').focus({preventScroll: true, focusVisible: false});
lastSection = document.activeElement.closest('section');
