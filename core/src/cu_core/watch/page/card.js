// One agent: who it is, its picture, its operations and its buttons.
import { forwardInput } from './input.js';
import { asSentence, copyOf, part, write } from './parts.js';

/**
 * As watch/roster.py, reports.py and screens.py define them.
 * @typedef {{name: string, detail: string, outcome: string, time: number}} Step
 * @typedef {{title: string, place: {kind: string} | null, steps: Step[], request: string | null}} Report
 * @typedef {{id: string, state: 'running' | 'thinking' | 'idle' | 'stopped', harness: string | null, subagent: string | null,
 *   caller: string | null, report: Report | null, questions: string[], control: 'agent' | 'pausing' | 'person'}} Agent
 * @typedef {{picture: string | null, caption: string, dialog: {type: string, message: string} | null,
 *   takes_input: boolean, problem: string}} Frame
 */

const PROBLEM_MS = 8000;
const STATES = {
  running: 'Working', thinking: 'Thinking', idle: 'Idle', stopped: 'Stopped',
  waiting: 'Needs you', pausing: 'Pausing', person: 'You have control',
};
/** @type {Record<string, string>} */
const WORDS = {
  getAXState: 'Read', createBrowserTab: 'Open a tab', new: 'Open a tab', goto: 'Go to an address', getTab: 'Pick a tab',
  getApp: 'Open an app', getScreenshot: 'Screenshot', setValue: 'Fill in', askUser: 'Ask you', info: 'Read the address',
  start: 'Start recording', save: 'Save a flow', run: 'Run a flow', unchanged: 'Check a read',
};

/** `tab.pressKey` gives "Press key". @param {string} operation */
function inWords(operation) {
  const name = operation.slice(operation.lastIndexOf('.') + 1);
  return WORDS[name] ?? name[0].toUpperCase() + name.slice(1).replace(/[A-Z]/g, letter => ` ${letter.toLowerCase()}`);
}

/** @param {Step} step */
function stepRow(step) {
  const row = copyOf('#step');
  row.dataset.outcome = step.outcome;
  part(row, '.mark').ariaLabel = step.outcome;
  part(row, '.name').title = step.name;
  write(part(row, '.name'), inWords(step.name));
  write(part(row, '.detail'), [step.detail, /^(ok|running)$/.test(step.outcome) ? '' : `(${step.outcome})`].join(' ').trim());
  write(part(row, 'time'), new Date(step.time * 1000).toLocaleTimeString([], { hourCycle: 'h23' }));
  return row;
}

export class Card {
  #root = copyOf('#card');
  #send;
  #observer;
  /** @type {Agent | undefined} */
  #agent;
  #isInSight = false;
  #isFed = false;
  #takesInput = true;
  #steps = '';
  #problemTimer = 0;

  /** @param {HTMLElement} parent @param {(order: object) => unknown} send */
  constructor(parent, send) {
    this.#send = send;
    parent.append(this.#root);
    /** @param {object} gesture */
    const perform = gesture => this.#isMine && send({ type: 'gesture', gesture });
    forwardInput(this.#root, perform, () => this.#isMine);
    this.#part('.control').onclick = () => send({ type: this.#agent?.control === 'agent' ? 'take' : 'give' });
    this.#part('.stop').onclick = () => send({ type: 'stop' });
    for (const where of ['back', 'reload']) this.#part(`.${where}`).onclick = () => perform({ type: 'go', where });
    this.#part('.zoom').onclick = () => (this.#part('.zoom').ariaPressed = String(this.#root.classList.toggle('zoomed')));
    this.#part('.dismiss').onclick = () => perform({ type: 'answer', accept: false });
    this.#part('.dialog').onsubmit = event => {
      event.preventDefault();
      perform({ type: 'answer', accept: true, text: this.#part('.reply').value });
    };
    this.#observer = new IntersectionObserver(entries => {
      this.#isInSight = entries[entries.length - 1].isIntersecting;
      this.followVisibility();
    });
    this.#observer.observe(this.#root);
  }

  /** @param {Agent} agent */
  update(agent) {
    const before = this.#agent?.control, { report } = this.#agent = agent;
    const needsYou = agent.questions.length || report?.request;
    const state = agent.control !== 'agent' ? agent.control : needsYou ? 'waiting' : agent.state;
    Object.assign(this.#root.dataset, { state, kind: report?.place?.kind ?? 'none' });
    const name = (agent.harness ?? (agent.caller ? 'MCP client' : 'Remote harness')) + (agent.subagent ? ' subagent' : '');
    this.#root.ariaLabel = name;
    write(this.#part('.harness'), name);
    write(this.#part('.state'), STATES[state]);
    write(this.#part('.title'), state === 'stopped' ? 'To let it go on, run: cu resume' : report?.title ?? '');
    write(this.#part('.control'), agent.control === 'agent' ? 'Take over' : 'Give back');
    this.#part('.control').disabled = agent.control === 'agent' && !report?.place;
    this.#part('.stop').disabled = agent.state === 'idle' || agent.state === 'stopped';
    this.#showQuestion(agent);
    this.#showSteps(report?.steps ?? []);
    this.#showControl();
    if (!report?.place) this.#showBlank(report ? 'No tab or window is in use yet.' : 'Only the built-in runtime on this machine gives a picture.');
    const hasJustTaken = this.#isMine && before !== 'person' && this.#root.contains(document.activeElement);
    if (hasJustTaken) this.#part('.keys').focus({ preventScroll: true });
    this.followVisibility();
  }

  /** @param {Frame} frame */
  showFrame(frame) {
    this.#send({ type: 'seen' });
    this.#takesInput = frame.takes_input;
    write(this.#part('.caption'), frame.caption);
    if (frame.problem) this.#showBlank(`No picture: ${frame.problem}`);
    if (frame.picture) {
      Object.assign(this.#part('.picture'), { src: `data:image/jpeg;base64,${frame.picture}`, hidden: false });
      this.#part('.blank').hidden = true;
    }
    this.#showControl();
    this.#showDialog(frame.dialog);
  }

  /** @param {string} text */
  complain(text) {
    Object.assign(this.#part('.problem'), { textContent: asSentence(text), hidden: false });
    clearTimeout(this.#problemTimer);
    this.#problemTimer = setTimeout(() => (this.#part('.problem').hidden = true), PROBLEM_MS);
  }

  /** Pictures are taken only while someone can see them. */
  followVisibility() {
    const wanted = this.#isInSight && !document.hidden && Boolean(this.#agent?.report?.place);
    if (wanted !== this.#isFed) this.#send({ type: wanted ? 'show' : 'hide' });
    this.#isFed = wanted;
  }

  remove() {
    this.#observer.disconnect();
    this.#send({ type: 'hide' });
    this.#root.remove();
  }

  get #isMine() {
    return this.#agent?.control === 'person' && this.#takesInput;
  }

  /** @param {string} selector */
  #part(selector) {
    return part(this.#root, selector);
  }

  #showControl() {
    const control = this.#agent?.control;
    this.#root.classList.toggle('mine', this.#isMine);
    for (const each of ['.keys', '.back', '.reload', '.reply', '.accept', '.dismiss']) this.#part(each).disabled = !this.#isMine;
    this.#part('.hint').hidden = control === 'agent';
    write(this.#part('.hint p'), control === 'pausing' ? 'Waiting for the agent to finish its action or its question.'
      : this.#takesInput ? 'Click, type and paste here. The agent waits, and sees none of it. Shift+Esc leaves the picture.'
        : 'The agent waits. This window is on your own screen, so use it there.');
  }

  /** @param {Agent} agent */
  #showQuestion({ questions, report }) {
    this.#part('.question').hidden = !(questions.length || report?.request);
    write(this.#part('.asked'), report?.request ? `The agent says: “${report.request}”` : questions.join('\n'));
    write(this.#part('.how'), report?.request ? 'Take over and do it here. Then choose Done where you were asked.'
      : 'Answer where you were asked: in your harness, or in a dialog. This page allows nothing.');
  }

  /** @param {Step[]} steps */
  #showSteps(steps) {
    if (this.#steps === (this.#steps = JSON.stringify(steps))) return;
    this.#part('.steps').replaceChildren(...steps.map(stepRow).reverse());
  }

  /** @param {Frame['dialog']} dialog */
  #showDialog(dialog) {
    const form = this.#part('.dialog'), wasShown = !form.hidden;
    form.hidden = !dialog;
    this.#part('.reply').hidden = dialog?.type !== 'prompt';
    this.#part('.dismiss').hidden = dialog?.type === 'alert';
    write(this.#part('.message'), dialog?.type === 'beforeunload' ? 'Leave this page? Changes may be lost.' : dialog?.message ?? '');
    if (wasShown === Boolean(dialog) || !this.#isMine) return;
    this.#part('.reply').value = '';
    this.#part(!dialog ? '.keys' : dialog.type === 'prompt' ? '.reply' : '.accept').focus({ preventScroll: true });
  }

  /** @param {string} text */
  #showBlank(text) {
    this.#part('.picture').hidden = true;
    Object.assign(this.#part('.blank'), { textContent: text, hidden: false });
  }
}
