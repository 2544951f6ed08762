// The page's data, and what can be said of one operation. Data reaches the document only as text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const passed = document.body.dataset.outcome === 'passed';
const count = (number) => number.toLocaleString('en-US');

// In order of their calls. `start` and `end` count events; a pending operation's end is -1.
const operations = data.operations.map((fields) => {
  const [thread, start, end, called, outcome, line, call, ret, mayFail, unchecked] = fields;
  const drawn = {pending: end < 0, move: -1, involved: false, after: []};
  const text = called + outcome;
  return {thread, start, end, called, text, line, call, ret, mayFail, unchecked, ...drawn};
});
const steps = data.steps.map(([thread, text, file, line, index, number, mark, remark]) => {
  return {thread, text, file, line, number, mark, remark, operation: operations[index]};
});
const faultStep = steps.findLastIndex(({mark}) => mark === 'culprit');
const culprit = operations[data.culprit];
// With no culprit, as in a race or a crash, the operation in which the execution failed.
const failing = culprit ?? steps[faultStep]?.operation;
const moves = data.prefix.map(([index, state]) => ({operation: operations[index], state}));
const excerpt = data.excerpt.map((index) => operations[index]).sort((a, b) => a.start - b.start);
moves.forEach((move, index) => {
  move.operation.move = index;
});
// Marking every operation would single out none.
if (excerpt.length < operations.length)
  excerpt.forEach((operation) => {
    operation.involved = true;
  });
for (const {mark, operation} of culprit ? [] : steps) {
  if (operation && (mark === 'involved' || mark === 'culprit')) operation.involved = true;
}
for (const [before, after] of data.edges) {
  if (before >= 0 && after >= 0) operations[after].after.push(operations[before]);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// 'culprit', 'involved', 'legal' or 'other', which are also the names of colours.
function roleOf(operation) {
  if (operation === failing) return 'culprit';
  if (operation.involved) return 'involved';
  if (operation.move >= 0) return 'legal';
  if (operation.pending) return 'other';
  return passed || (culprit && (culprit.pending || operation.end < culprit.end)) ? 'legal' :
                                                                                   'other';
}

const stateBefore = (move) => (move === 0 ? data.firstState : moves[move - 1].state);
const moveNumber = (move) => count(data.movesLeftOut + move + 1);

// Whether it has a place in the legal order without its result, which comes only when that stops.
const stillRunning = (operation) => culprit && !culprit.pending && operation.end >= culprit.end;

function whyItStops() {
  if (data.deadlock) return 'It is blocked, but the model lets it go on.';
  const choices = data.possible && ` The model could have answered ${data.possible}.`;
  return `No order allows this result.${choices}`;
}

// A few lines on an operation, for the tooltip and the detail panel.
function describe(operation) {
  const facts = [`thread ${operation.thread}`];
  if (operation.line) facts.push(`line ${operation.line}`);
  facts.push(`called at ${operation.call}`);
  facts.push(operation.pending ? 'never returned' : `returned at ${operation.ret}`);
  if (operation.mayFail) facts.push('may fail');
  if (operation.unchecked) facts.push('result unchecked');
  const code = (text) => element('code', '', text);
  const lines =
      [[element('b', '', code(operation.text)), ' ', element('span', 'muted', facts.join(', '))]];
  if (operation === culprit) {
    lines.push([whyItStops()]);
    const state = stateBefore(moves.length);
    if (state && operation.move < 0)
      lines.push(['State where the legal order stops: ', code(state)]);
  }
  if (operation.move >= 0) {
    const caveat = stillRunning(operation) ? ', but still running, and so with any result' : '';
    lines.push([`Number ${moveNumber(operation.move)} in the legal order${caveat}.`]);
    const state = moves[operation.move].state;
    if (state)
      lines.push(['State before: ', code(stateBefore(operation.move)), ', after: ', code(state)]);
  } else if (roleOf(operation) === 'legal') {
    lines.push(['Legal. It is outside the part of the order whose states this page keeps.']);
  } else if (operation === failing && !culprit) {
    lines.push(['The execution failed in this operation.']);
  } else if (operation.pending && operation !== culprit) {
    lines.push(['It may have taken effect at any time after its call, or never.']);
  } else if (culprit && operation !== culprit) {
    lines.push(
        [data.key ? `Not in the legal order shown, which is of key ${data.key}.` :
                    'Not in the legal order shown.']);
  }
  for (const other of operation.after) {
    lines.push(['Happens after ', code(other.text), ` on thread ${other.thread}.`]);
  }
  return lines.map((parts) => element('div', '', ...parts));
}
