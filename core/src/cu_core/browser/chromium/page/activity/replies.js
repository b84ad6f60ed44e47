// A message that the action sent to a socket or a worker is probably answered. Nothing says which message is the answer.
import { action, isInBackground, now, progress, wrap } from './causes.js';

const REPLY_MS = 1000;
const REPLY_AFTER_CHANGE_MS = 300;
const BURST_GAP_MS = 550; // A server's answer may be many messages.
const BURST_MS = 2000;
const UNFINISHED_REPLY_MS = 10000; // Past the service's own limit, so that it says what is pending.

/** @type {{action: number, sentAt: number, repliedAt: number, channel: EventTarget}} */
let exchange = null;
/** Sockets whose messages went on for longer than any answer does. */
const streams = new WeakSet();

/** @this {EventTarget} */
function noteReply() {
  if (exchange?.channel !== this) return;
  exchange.repliedAt = now();
  progress.wake();
}

/** @type {ProxyHandler<Function>['apply']} */
function send(real, channel, args) {
  const result = Reflect.apply(real, channel, args);
  if (!isInBackground() && !(channel instanceof Worker && exchange?.channel instanceof WebSocket && awaitsReply())) {
    // A channel that is sent something at each reply would never fall quiet.
    const isSame = exchange?.action === action.number && exchange.channel === channel && exchange.sentAt > action.lastInput;
    exchange = { action: action.number, sentAt: isSame ? exchange.sentAt : now(), repliedAt: 0, channel };
    channel.addEventListener('message', noteReply);
  }
  return result;
}
wrap(WebSocket.prototype, 'send', send);
wrap(Worker.prototype, 'postMessage', send);

export function awaitsReply(hasChanged = false, looksUnfinished = false) {
  if (exchange?.action !== action.number) return false;
  const { sentAt, repliedAt, channel } = exchange;
  if (looksUnfinished && channel instanceof WebSocket) return now() - sentAt < UNFINISHED_REPLY_MS;
  if (!repliedAt) return now() - sentAt < (hasChanged ? REPLY_AFTER_CHANGE_MS : REPLY_MS);
  if (channel instanceof Worker || streams.has(channel) || now() - repliedAt > BURST_GAP_MS) return false;
  if (now() - sentAt > BURST_MS) streams.add(channel);
  return true;
}
