// The connection to `cu watch`, and one card for each agent that it lists.
import { Card } from './card.js';
import { part } from './parts.js';

const WRONG_TOKEN = 4401;
const RETRY_MS = 1000;
/** @type {Map<string, Card>} */
const cards = new Map();
/** @type {WebSocket | undefined} */
let socket;

/** The token leaves the address, so that it is in no bookmark or shared screen. It lasts as long as this tab. */
function token() {
  if (location.hash) sessionStorage.setItem('token', location.hash.slice(1));
  history.replaceState(null, '', location.pathname);
  return sessionStorage.getItem('token') ?? '';
}

/** @param {object} order */
const send = order => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(order));

/** @param {'live' | 'lost' | 'locked'} state */
function showConnection(state) {
  const status = part(document, '#connection');
  if (status.dataset.state !== state) status.textContent = { live: 'Live', lost: 'Disconnected', locked: 'Locked' }[state];
  status.dataset.state = state;
  part(document, '#lost').hidden = state !== 'lost';
  part(document, '#locked').hidden = state !== 'locked';
  part(document, '#nobody').hidden = state !== 'live' || cards.size > 0;
}

/** @param {import('./card.js').Agent[]} agents */
function showAgents(agents) {
  for (const [id, card] of cards) {
    if (agents.some(agent => agent.id === id)) continue;
    card.remove();
    cards.delete(id);
  }
  for (const agent of agents) {
    const card = cards.get(agent.id) ?? new Card(part(document, '#agents'), order => send({ ...order, agent: agent.id }));
    cards.set(agent.id, card);
    card.update(agent);
  }
  document.title = `${agents.some(agent => agent.questions.length || agent.report?.request) ? 'Needs you' : 'Agents'} · cu watch`;
}

function connect() {
  const key = token(), opened = socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
  opened.onopen = () => opened.send(key);
  opened.onmessage = event => {
    const message = JSON.parse(event.data);
    if (message.type === 'frame') cards.get(message.agent)?.showFrame(message);
    if (message.type === 'problem') cards.get(message.agent)?.complain(message.text);
    if (message.type !== 'agents') return;
    showAgents(message.agents);
    showConnection('live');
  };
  opened.onclose = ({ code }) => {
    showAgents([]);
    showConnection(code === WRONG_TOKEN && !location.hash ? 'locked' : 'lost');
    if (code !== WRONG_TOKEN || location.hash) setTimeout(connect, RETRY_MS);
    else socket = undefined;
  };
}

// A new address for the same port differs only in its token, so the browser loads nothing.
addEventListener('hashchange', () => (socket ? socket.close() : connect()));
document.addEventListener('visibilitychange', () => cards.forEach(card => card.followVisibility()));
connect();
