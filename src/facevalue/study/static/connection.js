// Talking to the server. Every request is safe to repeat, so each is sent until it is answered.

import { sleep } from "../shared/dom.js";

const TIMEOUT_MS = 15000;
const query = Object.fromEntries(new URLSearchParams(location.search));
const waiting = new Set(); // the requests that have failed more than once
let token = "";
let storage = { get: () => null, set: () => {} };
let tokenKey = "";

/** The server said no. `reason` says why in one word. */
export class Refusal extends Error {
  constructor({ error, reason }) {
    super(error);
    this.reason = reason;
  }
}

/** Find or make this participant's secret. One browser is one person, unless links name others. */
export function identify(study) {
  storage = openStorage(study);
  const named = Object.keys(query).find((name) => /^(prolific_pid|participant)$/i.test(name));
  tokenKey = named ? `token:${query[named]}` : "token";
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  keepToken(storage.get(tokenKey) ?? fresh);
}

/** Count one more showing of a trial. It is over 1 only after a reload. */
export function countShowing(trial) {
  const key = `showing:${token}`;
  const [last, count] = JSON.parse(storage.get(key) ?? "[]");
  const showings = last === trial ? count + 1 : 1;
  storage.set(key, JSON.stringify([trial, showings]));
  return showings;
}

export const getStudy = () => request("study");
export const getImage = (number) => request(`images/${number}`, undefined, "blob");
export const respond = (response) => request("responses", response);
export const sendSurvey = (answers) => request("survey", { answers });

/** `resume` or `join`. On a second device, the server hands over the first one's secret. */
export async function arrive(how) {
  const session = await request(how, { query });
  if (session.token) {
    keepToken(session.token);
    storage.set("token", token); // so that the plain link is no way to take part again
  }
  return session;
}

function keepToken(value) {
  token = value;
  storage.set(tokenKey, token);
}

function openStorage({ id, preview }) {
  try {
    const store = preview ? sessionStorage : localStorage;
    store.setItem(`facevalue:${id}`, "");
    return {
      get: (key) => store.getItem(`facevalue:${id}:${key}`),
      set: (key, value) => store.setItem(`facevalue:${id}:${key}`, value),
    };
  } catch {
    return storage; // the browser forbids storage: the study works, but a reload starts again
  }
}

async function request(path, body, reading = "json") {
  const mine = {};
  try {
    for (let attempt = 0; ; attempt++) {
      try {
        return await send(path, body, reading);
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
      if (attempt > 0) waiting.add(mine);
      showOffline();
      await sleep(Math.min(250 * 2 ** attempt, 3000) * (0.5 + Math.random()));
    }
  } finally {
    waiting.delete(mine);
    showOffline();
  }
}

async function send(path, body, reading) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), reading === "blob" ? 4 * TIMEOUT_MS : TIMEOUT_MS);
  try {
    const reply = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", "x-participant": token },
      body: body && JSON.stringify(body),
      signal: abort.signal,
    });
    if (reply.ok) return await reply[reading]();
    // A proxy's own errors are not JSON, or not ours, and pass: they are tried again.
    const problem = await reply.json();
    throw reply.status < 500 && problem.error ? new Refusal(problem) : new Error(reply.statusText);
  } finally {
    clearTimeout(timer);
  }
}

function showOffline() {
  document.querySelector("#offline").hidden = !waiting.size;
}
