// The shop's status, read once a second from sign-in on, so that the charts have a past when they are opened.

import * as api from "./api.js";
import { useSettings } from "./format.js";
import { repeat } from "./view.js";

/** @import { Status } from "./types.js" */

const keptSamples = 120;

/** @typedef {{at: number, rate: number, lag: number, lagSeconds: number}} Sample */
/** @typedef {{status: Status, samples: Sample[], at: number, error?: unknown}} Pulse */

/** @type {Pulse} */
let pulse;
const beats = new EventTarget();

/** @param {Status} status */
export const worstLag = ({ projections }) => ({
  lag: Math.max(0, ...projections.map(p => p.lag)),
  lagSeconds: Math.max(0, ...projections.map(p => p.lagSeconds)),
});

/** Throws if the first reading fails. @param {AbortSignal} signal */
export async function startPulse(signal) {
  const status = await api.status();
  useSettings(status);
  pulse = { status, samples: [], at: Date.now() };
  repeat(1000, signal, takePulse);
}

async function takePulse() {
  try {
    const status = await api.status(), at = Date.now();
    const rate = Math.max(0, status.head - pulse.status.head) * 1000 / Math.max(1, at - pulse.at);
    pulse = { status, at, samples: [...pulse.samples, { at, rate, ...worstLag(status) }].slice(-keptSamples) };
    useSettings(status);
  } catch (error) {
    pulse = { ...pulse, error };
  }
  beats.dispatchEvent(new Event("beat"));
}

/** Calls a listener now, and after each reading. @param {AbortSignal} signal @param {(pulse: Pulse) => void} listener */
export function onPulse(signal, listener) {
  listener(pulse);
  beats.addEventListener("beat", () => listener(pulse), { signal });
}
