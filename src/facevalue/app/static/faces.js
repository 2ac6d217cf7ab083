// The faces that have been added, and the strip that shows them.

import { el, fill } from "../shared/dom.js";
import { call, callJson, complain, working } from "./api.js";

export const settings = await callJson("settings");

/** `all` in the order added, and the `current` one. A "change" event follows every change. */
export const faces = Object.assign(new EventTarget(), { all: [], current: null });

const strip = document.querySelector("#strip ul");
const picker = document.querySelector("#files");

/** Bring back this tab's faces after a reload. Only their ids were stored. */
export async function restore() {
  const ids = JSON.parse(sessionStorage.getItem("faces") ?? "[]");
  const found = await Promise.all(ids.map((id) => callJson(`faces/${id}`).catch(() => null)));
  add(found.filter(Boolean));
}

export function select(face) {
  const hadFocus = strip.contains(document.activeElement);
  faces.current = face ?? null;
  sessionStorage.setItem("faces", JSON.stringify(faces.all.map(({ id }) => id)));
  fill(strip, faces.all.map(thumbnail));
  faces.dispatchEvent(new Event("change"));
  const chosen = strip.querySelector("[aria-pressed=true]");
  chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus) chosen?.focus();
}

function add(cards, show = true) {
  faces.all.push(...cards.map((card) => ({ ...card, shift: {}, locks: {} })));
  select(show ? faces.all.at(-cards.length) : faces.current);
}

function remove(face) {
  const place = faces.all.indexOf(face);
  faces.all.splice(place, 1);
  select(face === faces.current ? (faces.all[place] ?? faces.all.at(-1)) : faces.current);
  call(`faces/${face.id}`, undefined, "DELETE").catch(complain);
}

function thumbnail(face) {
  const pressed = String(face === faces.current);
  return el(
    "li",
    {},
    el(
      "button",
      { class: "thumbnail", title: face.name, "aria-pressed": pressed, onclick: () => select(face) },
      el("img", { src: face.portrait, alt: face.name }),
    ),
    el("button", { class: "remove", "aria-label": "Remove", onclick: () => remove(face) }, "×"),
  );
}

async function upload(files) {
  let first = true;
  for (const file of [...files]) {
    await working(`Looking at ${file.name}…`, async () => {
      const limit = settings.max_upload;
      if (file.size > limit) throw new Error(`${file.name} is over the limit of ${limit / 1e6} MB`);
      add(await callJson(`photos?name=${encodeURIComponent(file.name)}`, file), first);
      first = false;
    });
  }
}

for (const button of document.querySelectorAll("[data-choose]")) {
  button.onclick = () => picker.click();
}
for (const button of document.querySelectorAll("[data-generate]")) {
  button.onclick = async () => {
    button.disabled = true;
    await working("Making a new face…", async () => add(await callJson("generated", {})));
    button.disabled = false;
  };
}
picker.onchange = () => {
  upload(picker.files);
  picker.value = "";
};
addEventListener("paste", (event) => upload(event.clipboardData.files));
addEventListener("dragstart", (event) => event.preventDefault());
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  upload(event.dataTransfer.files);
});
