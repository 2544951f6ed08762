// Steps through the interleaving, beside the source. `select` shows an operation on the timeline.
// Returns functions that show the step of the fault, and the most telling step of an operation.
function showSteps(select) {
  const sources = new Map(data.sources);
  const isSwitch = (index) => index > 0 && steps[index].thread !== steps[index - 1].thread;
  let current = 0;

  // A call or a return has no line of its own, and takes that of its operation's nearest step.
  function placeOf(index) {
    const {file, thread, operation} = steps[index];
    if (file || !operation) return steps[index];
    const fits = (step) => step.file && step.thread === thread && step.operation === operation;
    return steps.slice(0, index).findLast(fits) ?? steps.slice(index).find(fits) ?? steps[index];
  }

  function showSource({file, line}) {
    const near = (sources.get(file) ?? []).filter(([number]) => Math.abs(number - line) <= 12);
    if (near.length === 0) {
      const why =
          file ? `The source of ${file} could not be read.` : 'This step has no source line.';
      byId('source').replaceChildren(element('p', 'muted', why));
      return;
    }
    const mark = fillTable(byId('source'), ['', file], near.map((cells) => ({cells})));
    mark(near.findIndex(([number]) => number === line));
  }

  function show(index) {
    if (!steps[index]) return;
    current = index;
    highlight(rowOf[index]);
    showSource(placeOf(index));
    byId('step-count').textContent = `${count(index + 1)} of ${count(steps.length)} steps`;
  }

  function go(index) {
    show(index);
    if (steps[current].operation) select(steps[current].operation);
  }

  const rows = [];
  const rowOf = [];
  const numbered = steps.some(({number}) => number);
  const begun = new Set();
  steps.forEach((step, index) => {
    const {thread, operation} = step;
    const resumes = isSwitch(index) && begun.has(operation);
    if (resumes) {
      rows.push(
          {cells: ['', thread, `resumes ${operation.called}`, ''], className: 'switch muted'});
    }
    if (operation) begun.add(operation);
    rowOf.push(rows.length);
    rows.push({
      cells: [
        numbered ? step.number || '' : index + 1,
        thread,
        element(
            'span', '', step.text, ...(step.remark ? [' ', element('b', '', step.remark)] : [])),
        step.file ? `${step.file.split('/').pop()}:${step.line}` : '',
      ],
      className: `${isSwitch(index) && !resumes ? 'switch' : ''} ${step.mark}`,
      choose: () => go(index),
    });
  });
  byId('steps-section').hidden = false;
  const highlight = fillTable(byId('steps'), ['#', 'Thread', 'Step', 'Where'], rows);

  const meanings = {
    culprit: 'where it fails',
    involved: 'part of the fault',
    preempted: 'the last step before a preemption',
  };
  for (const [mark, meaning] of Object.entries(meanings)) {
    if (!steps.some((step) => step.mark === mark)) continue;
    byId('step-legend').append(element('li', mark, meaning));
  }

  const nextSwitch = (from) => steps.findIndex((step, index) => index > from && isSwitch(index));
  byId('previous-step').onclick = () => go(current - 1);
  byId('next-step').onclick = () => go(current + 1);
  byId('next-switch').onclick = () => go(nextSwitch(current));
  show(faultStep >= 0 ? faultStep : Math.max(steps.findIndex(({file}) => sources.has(file)), 0));

  return {
    showFault: () => show(faultStep),
    follow(operation) {
      if (steps[current].operation === operation) return;
      const own = (step) => step.operation === operation;
      const candidates = [
        steps[faultStep]?.operation === operation ? faultStep : -1,
        steps.findIndex((step) => own(step) && step.mark), steps.findIndex(own)
      ];
      show(candidates.find((index) => index >= 0));
    },
  };
}
