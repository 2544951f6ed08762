// Tables whose rows can be chosen, and the keys that move within them.

// Each section that listens to keys, with its handlers by key.
const keyHandlers = new Map();
let lastSection = null;

// Keys go to the section that has the focus, be it on a button. From a button outside them all they
// go to the section last used. Panels that only scroll keep theirs.
document.addEventListener('focusin', ({target}) => {
  if (keyHandlers.has(target.closest('section'))) lastSection = target.closest('section');
});
document.addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches('body, pre, #source')) return;
  const own = keyHandlers.get(event.target.closest('section'));
  const handler = (own ?? keyHandlers.get(lastSection))?.get(event.key);
  if (!handler) return;
  event.preventDefault();
  handler();
});

function listenToKeys(container, handlers) {
  keyHandlers.set(container.closest('section'), new Map(Object.entries(handlers)));
}

// Fills `container` with a table. A row is {cells, className, choose}; those with `choose` can be
// reached by click and by arrow keys. Returns a function that highlights a row by its index.
function fillTable(container, headings, rows) {
  const nodes = rows.map((row) => {
    const node = element('tr', row.className, ...row.cells.map((cell) => element('td', '', cell)));
    if (row.choose) node.classList.add('choosable');
    node.onclick = row.choose;
    return node;
  });
  const body = element('tbody');
  for (const node of nodes) body.append(node);
  const head =
      element('thead', '', element('tr', '', ...headings.map((text) => element('th', '', text))));
  container.replaceChildren(element('table', '', head, body));

  // The row last highlighted. The arrows go on from it even while the selection is elsewhere.
  let current = -1;
  let highlighted = false;
  const first = (from) => rows.find((row, index) => row.choose && index >= from);
  const last = (to) => rows.findLast((row, index) => row.choose && index <= to);
  if (first(0)) {
    listenToKeys(container, {
      ArrowUp: () => (last(highlighted ? current - 1 : current) ?? first(0)).choose(),
      ArrowDown: () => (first(highlighted ? current + 1 : current) ?? last(Infinity)).choose(),
      Home: () => first(0).choose(),
      End: () => last(Infinity).choose(),
    });
  }
  return (index) => {
    nodes[current]?.removeAttribute('aria-current');
    const node = nodes[index];
    highlighted = Boolean(node);
    if (!node) return;
    const opening = current < 0;
    current = index;
    node.setAttribute('aria-current', 'true');
    // Not scrollIntoView, which would move the whole page as well.
    const top = node.offsetTop - container.scrollTop;
    if (opening || top < head.offsetHeight || top + node.offsetHeight > container.clientHeight) {
      container.scrollTop = node.offsetTop - container.clientHeight / 2;
    }
  };
}
