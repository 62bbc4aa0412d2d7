// A question that needs an answer before going on.
import { h } from "./dom.js";
import { t } from "./i18n.js";

let asked = 0;

/**
 * Gives the values of the fields among the children, or null if the reader cancels.
 * @param {string} title
 * @param {import("./dom.js").Child[]} [children]
 * @param {{confirm?: string, cancel?: string, danger?: boolean}} [options]
 * @returns {Promise<FormData | null>}
 */
export function ask(title, children = [], { confirm = t("OK"), cancel = t("Cancel"), danger = false } = {}) {
  const id = `question-${++asked}`;
  const form = h(
    "form",
    { method: "dialog", class: "stack" },
    h("h2", { id }, title),
    children,
    h(
      "div",
      { class: "row spread" },
      h("button", { type: "button", onclick: () => dialog.close() }, cancel),
      h("button", { class: danger ? "danger" : "primary", value: "confirmed" }, confirm),
    ),
  );
  const dialog = document.body.appendChild(h("dialog", { "aria-labelledby": id }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      resolve(dialog.returnValue === "confirmed" ? new FormData(form) : null);
      dialog.remove();
    });
  });
}
