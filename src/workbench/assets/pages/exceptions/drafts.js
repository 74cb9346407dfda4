// What the expert has filled in so far, which outlasts a change of filter, order or candidate.

/** @type {Map<string, {value: string, checked: boolean}>} */
const drafts = new Map();

/**
 * Gives a control what the last one with this `key` held, and keeps what it is given.
 * @template {HTMLInputElement | HTMLSelectElement} Control
 * @param {(string | null)[]} key
 * @param {Control} control
 */
export function drafted(key, control) {
  const id = JSON.stringify(key);
  const draft = drafts.get(id);
  if (draft) control.value = draft.value;
  if (draft && control instanceof HTMLInputElement) control.checked = draft.checked;
  const keep = () => drafts.set(id, { value: control.value, checked: "checked" in control && control.checked });
  for (const event of ["input", "change"]) control.addEventListener(event, keep);
  return control;
}

export const clearDrafts = () => drafts.clear();
