// The current face: a quick preview while a slider moves, and the calibrated edit when it stops.

import { el, fill, sleep } from "../shared/dom.js";
import { call, callJson, latestOnly, showPicture, working } from "./api.js";
import { faces, settings } from "./faces.js";
import { TraitRow, signed } from "./trait-row.js";
import { showWhy } from "./why.js";

const PREVIEW_SIZE = 640;
const SETTLE_AFTER_MS = 120; // so that a run of key presses is searched once
const HINT = "Drag a trait to change the face. The band shows the typical error.";

const $ = (selector) => document.querySelector(selector);
const [after, before, wipe] = [$("#after"), $("#before"), $("#wipe")];

let face = null;
let revision = 0; // counts changes, so that a late reply to an earlier one is dropped
let original = null; // the unchanged picture, once it has come
let result = null; // the last calibrated edit of this face
let settled = true;
let dragging = null;
let searching = false;
let obstacle = ""; // why this face cannot be edited

const sliders = (size) => ({ shift: face.shift, locks: face.locks, close_up: face.close_up, size });
const isEdited = () => Object.keys(face.shift).length > 0;
const isHeld = (name) =>
  !(name in face.shift) && (face.locks[name] ?? (result?.held ?? settings.holds).includes(name));

const preview = latestOnly(async () => {
  if (!face || settled) return;
  const mine = face;
  const reply = await call(`faces/${face.id}/preview`, sliders(PREVIEW_SIZE));
  await showPicture(after, await reply.blob(), () => face === mine && !settled);
});

const settle = latestOnly(async () => {
  await sleep(SETTLE_AFTER_MS);
  if (!face || settled || dragging) return;
  const mine = revision;
  const made = isEdited() ? await calibrate() : null;
  if (mine !== revision) return;
  [result, settled] = [made, true];
  render();
  await showPicture(after, made?.image ?? original, () => mine === revision);
});

async function calibrate() {
  searching = true;
  render();
  try {
    return await callJson(`faces/${face.id}/edit`, sliders());
  } finally {
    searching = false;
    render();
  }
}

const rows = settings.traits.map((trait) => {
  const { name } = trait;
  return new TraitRow(trait, {
    onmove(shift) {
      dragging = name;
      delete face.shift[name]; // and set again, so that the trait moved last comes last
      if (shift) face.shift[name] = shift;
      changed();
    },
    onrelease: release,
    onlock() {
      face.locks[name] = !isHeld(name);
      delete face.shift[name];
      apply();
    },
  });
});

function release() {
  if (!dragging) return;
  dragging = null;
  render();
  settle();
}

function changed() {
  revision++;
  settled = false;
  render();
  preview();
}

function apply() {
  changed();
  settle();
}

async function open() {
  const mine = ++revision;
  [original, result, settled, obstacle, dragging] = [null, null, true, "", null];
  after.src = face.portrait;
  render();
  showTab($("#why").hidden ? "traits" : "why");
  try {
    const blob = await (await call(`faces/${face.id}/preview`, { close_up: face.close_up })).blob();
    for (const image of [before, after]) await showPicture(image, blob, () => mine === revision);
    if (mine !== revision) return;
    original = blob;
    if (isEdited()) apply();
  } catch (error) {
    if (mine === revision) obstacle = error.message;
  }
  render();
}

function render() {
  if (!face) return;
  const edited = isEdited();
  for (const row of rows) {
    const { name, sd } = row.trait;
    const moved = name in face.shift;
    const asked = !settled && (moved || name === dragging);
    row.show({
      score: face.scores[name],
      change: asked ? (face.shift[name] ?? 0) * sd : (result?.changes[name] ?? 0),
      moved,
      held: isHeld(name),
      limited: settled && Boolean(result?.limited.includes(name)),
      disabled: !original,
      dragging: name === dragging,
    });
  }
  const [last, amount] = Object.entries(face.shift).at(-1) ?? [];
  const span = edited && `${last}, ${signed(-Math.abs(amount))} to ${signed(Math.abs(amount))} SD`;
  offer("image", edited || face.generated, "PNG, full size");
  offer("continuum", edited, `Five PNGs: ${span}`);
  offer("animation", edited, `GIF: ${span}`);

  const comparing = edited && $("#compare").ariaPressed === "true";
  before.hidden = wipe.hidden = !comparing;
  $("#compare").disabled = !edited;
  $("#reset").disabled = !original || !(edited || Object.keys(face.locks).length);
  $("#close-up").ariaPressed = face.close_up;
  $("#close-up").disabled = Boolean(obstacle);
  $("#name").textContent = face.name;
  $("#state").textContent = stateLabel(edited);
  $("#state").classList.toggle("busy", !settled || !(original || obstacle));
  after.classList.toggle("waiting", !original && !obstacle);

  const notes = [obstacle, face.notes, ...(settled ? (result?.notes ?? []) : [])].filter(Boolean);
  const sentences = notes.map((note) => `${note[0].toUpperCase()}${note.slice(1)}.`);
  const held = result && `Held: ${result.held.join(", ") || "nothing"}.`;
  fill($("#notes"), notes.length ? el("span", { class: "warn" }, sentences.join(" ")) : held || HINT);
}

function stateLabel(edited) {
  if (!original) return obstacle ? "" : "Opening…";
  if (!settled) return searching && !dragging ? "Calibrating…" : "Preview";
  return edited ? "Edited · calibrated" : "";
}

function offer(kind, possible, detail) {
  const button = $(`[data-download=${kind}]`);
  button.disabled = !possible;
  button.querySelector("small").textContent = possible ? detail : "Move a slider first";
}

async function download(kind) {
  $("#downloads").open = false;
  const reply = await call(`faces/${face.id}/${kind}`, sliders());
  const name = decodeURIComponent(reply.headers.get("content-disposition").split("''")[1]);
  const href = URL.createObjectURL(await reply.blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function showTab(name) {
  for (const tab of ["traits", "why"]) {
    $(`#${tab}`).hidden = tab !== name;
    $(`#show-${tab}`).ariaSelected = tab === name;
  }
  $("#notes").hidden = name !== "traits";
  $("#marked").hidden = name !== "why";
  if (name === "why") showWhy(face);
}

function section(title, isFactor) {
  const members = rows.filter((row) => row.trait.factor === isFactor).map((row) => row.element);
  return members.length ? [el("h2", {}, title), ...members] : [];
}

fill($("#traits"), section("Factors, in SD", true), section("Traits, as people would rate them", false));
faces.addEventListener("change", () => {
  if (face === faces.current) return;
  face = faces.current;
  if (face) open();
  else revision++;
});
// A thumb that is let go where it started sends no "change".
for (const event of ["pointerup", "pointercancel"]) addEventListener(event, release);
addEventListener("click", (event) => {
  if (!$("#downloads").contains(event.target)) $("#downloads").open = false;
});
for (const button of document.querySelectorAll("[data-download]")) {
  const kind = button.dataset.download;
  button.onclick = () => working(`Making the ${kind}…`, () => download(kind));
}
$("#show-traits").onclick = () => showTab("traits");
$("#show-why").onclick = () => showTab("why");
$("#compare").onclick = ({ currentTarget: button }) => {
  button.ariaPressed = button.ariaPressed !== "true";
  showTab("traits");
  render();
};
$("#close-up").onclick = () => {
  face.close_up = !face.close_up;
  open();
};
$("#reset").onclick = () => {
  Object.assign(face, { shift: {}, locks: {} });
  apply();
};
wipe.querySelector("input").oninput = ({ target }) => {
  $("#explore-view .stage").style.setProperty("--wipe", `${target.value}%`);
};
