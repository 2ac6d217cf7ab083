// The closing survey's fields.

import { el } from "../shared/dom.js";

export function field(question, maxLength) {
  const { name, kind, required } = question;
  const title = [question.question, !required && el("span", { class: "soft" }, " (optional)")];
  if (kind === "one" || kind === "many") {
    const input = kind === "one" ? { type: "radio", required } : { type: "checkbox" };
    const choices = question.choices.map((value) =>
      el("label", { class: "choice" }, el("input", { ...input, name, value }), value),
    );
    return el("fieldset", {}, el("legend", {}, ...title), el("div", {}, choices));
  }
  const input =
    kind === "number"
      ? el("input", { type: "number", name, required, min: 0, step: "any", inputmode: "decimal" })
      : el("textarea", { name, required, rows: 2, maxlength: maxLength });
  return el("label", { class: "field" }, el("span", {}, ...title), input);
}

export function readAnswers(form, questions) {
  const data = new FormData(form);
  const read = ({ name, kind }) => {
    if (kind === "many") return data.getAll(name);
    return kind === "number" && data.get(name) ? Number(data.get(name)) : data.get(name);
  };
  return Object.fromEntries(questions.map((question) => [question.name, read(question)]));
}
