// Steps through the interleaving, beside the source. `select` shows an operation on the timeline.
function showSteps(select) {
  const steps = data.steps.map(
      ([thread, text, file, line, index, number]) =>
          ({thread, text, file, line, number, operation: operations[index]}));
  const sources = new Map(data.sources);
  const isSwitch = (index) => index > 0 && steps[index].thread !== steps[index - 1].thread;
  let current = 0;

  function showSource({file, line}) {
    const near = (sources.get(file) ?? []).filter(([number]) => Math.abs(number - line) <= 12);
    if (near.length === 0) {
      const why = file ? `The source of ${file} could not be read.` :
                         'This step has no source line. Code built with -g has them.';
      byId('source').replaceChildren(element('p', 'muted', why));
      return;
    }
    const mark = fillTable(byId('source'), ['', file], near.map((cells) => ({cells})));
    mark(near.findIndex(([number]) => number === line));
  }

  function show(index) {
    if (!steps[index]) return;
    current = index;
    highlight(index);
    showSource(steps[index]);
    byId('step-count').textContent = `${count(index + 1)} of ${count(steps.length)} steps`;
  }

  function go(index) {
    show(index);
    if (steps[current].operation) select(steps[current].operation);
  }

  const rows = steps.map((step, index) => {
    const opens = index === 0 || isSwitch(index) || step.operation !== steps[index - 1].operation;
    const place = step.file ? `${step.file.split('/').pop()}:${step.line}` : '';
    return {
      cells: [
        step.number || index + 1, step.thread, (opens && step.operation?.text) || '', step.text,
        place,
      ],
      className: isSwitch(index) ? 'switch' : '',
      choose: () => go(index),
    };
  });
  byId('steps-section').hidden = false;
  const highlight = fillTable(byId('steps'), ['#', 'Thread', 'In', 'Step', 'Where'], rows);
  const nextSwitch = (from) => steps.findIndex((step, index) => index > from && isSwitch(index));
  byId('previous-step').onclick = () => go(current - 1);
  byId('next-step').onclick = () => go(current + 1);
  byId('next-switch').onclick = () => go(nextSwitch(current));
  show(Math.max(steps.findIndex(({file}) => sources.has(file)), 0));
}
